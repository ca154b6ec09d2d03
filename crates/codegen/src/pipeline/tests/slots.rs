use super::*;
use std::fmt::Write;

/// How many loads are left. The kernel around the helper has none.
fn loads_left(params: &[&str], result: &str, body: &str) -> usize {
    let prepared = check(&helper(params, result, body));
    let func = &prepared.func;
    instructions(func).filter(|&inst| func.dfg.insts[inst].opcode().can_load()).count()
}

#[test]
fn mixed_widths_and_types_stay_in_registers() {
    let body = "ss0 = explicit_slot 24 --- v2 = stack_addr.i64 ss0
        store v0, v2
        store v1, v2+16
        istore8 v1, v2+5
        v3 = sload16.i64 v2+4
        v4 = load.f32 v2+12
        store v4, v2+20
        v5 = load.i64 v2+16
        v99 = iadd v3, v5";
    assert_eq!(loads_left(&["i32x4", "i64"], "i64", body), 0);
}

#[test]
fn a_small_array_with_a_computed_index_stays_in_registers() {
    let body = |size| {
        format!(
            "ss0 = explicit_slot {size} --- v3 = stack_addr.i64 ss0
             store v0, v3
             v4 = iconst.i64 12
             v5 = band v1, v4
             v6 = iadd v3, v5
             istore32 v2, v6
             v7 = iconst.i64 8
             v8 = band v2, v7
             v9 = iadd v8, v3
             v99 = load.i64 v9"
        )
    };
    assert_eq!(loads_left(&["i32x4", "i64", "i64"], "i64", &body(16)), 0);
    assert_eq!(loads_left(&["i32x4", "i64", "i64"], "i64", &body(1024)), 1);
}

#[test]
fn a_pointer_may_walk_its_slot_or_be_kept_in_another() {
    let body = "ss0 = explicit_slot 16
        ss1 = explicit_slot 8 --- v1 = stack_addr.i64 ss0
        v2 = stack_addr.i64 ss1
        store v0, v1
        v3 = stack_addr.i64 ss0+12
        store v3, v2
        v4 = iconst.i32 0
        jump block1(v4)
        block1(v5: i32):
        v6 = load.i64 v2
        v7 = load.i32 v6
        v8 = rotl v5, v7
        v99 = iadd v8, v7
        v9 = iconst.i64 4
        v10 = isub v6, v9
        store v10, v2
        v11 = icmp ugt v6, v1
        brif v11, block1(v99), block2
        block2:";
    assert_eq!(loads_left(&["i32x4"], "i32", body), 0);
}

#[test]
fn slots_that_meet_stay_in_memory() {
    let body = "ss0 = explicit_slot 4
        ss1 = explicit_slot 4 --- v3 = stack_addr.i64 ss0
        v4 = stack_addr.i64 ss1
        store v0, v3
        store v1, v4
        v5 = select v2, v3, v4
        v99 = load.i32 v5";
    assert_eq!(loads_left(&["i32", "i32", "i8"], "i32", body), 1);
}

#[test]
fn a_branch_that_writes_nothing_gets_no_parameter() {
    let body = "ss0 = explicit_slot 4 --- v1 = stack_addr.i64 ss0
        v2 = iconst.i32 1
        store v0, v1
        jump block1
        block1: brif v0, block2, block3
        block2: jump block3
        block3: v3 = load.i32 v1
        v99 = ishl v3, v2
        store v99, v1
        brif v99, block1, block4
        block4:";
    let func = check(&helper(&["i32"], "i32", body)).func;
    let params = func.layout.blocks().skip(1).map(|block| func.dfg.num_block_params(block));
    assert_eq!(params.sum::<usize>(), 1, "{func}");
}

/// Each block updates the slot, and then goes anywhere until the fuel in `ss1` is used up.
#[test]
fn random_graphs_of_loads_and_stores() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..25 {
        let mut body = "ss0 = explicit_slot 16\nss1 = explicit_slot 4 --- v1 = stack_addr.i64 ss0
            v2 = stack_addr.i64 ss1\nv3 = iconst.i32 12\nv4 = iconst.i32 1\nv5 = iconst.i32 3
            store v0, v1\nstore v3, v2\njump block1\n"
            .to_owned();
        let blocks = rng.u32(2..7);
        for block in 1..=blocks {
            let (ty, size) = [("i8", 1), ("i16", 2), ("i32", 4), ("i64", 8)][rng.usize(..4)];
            let [from, to] = [(); 2].map(|()| rng.u32(..16 / size) * size);
            let [first, second, third] = [(); 3].map(|()| rng.u32(1..=blocks));
            let v = format!("v{block}0");
            write!(
                body,
                "block{block}: {v}0 = load.{ty} v1+{from}\n{v}1 = bnot {v}0\nstore {v}1, v1+{to}
                 {v}2 = load.i32 v2\n{v}3 = isub {v}2, v4\nstore {v}3, v2
                 brif {v}3, block{block}0, block99
                 block{block}0: {v}4 = uload8.i32 v1+{from}\n{v}5 = band {v}4, v5
                 br_table {v}5, block{first}, [block{second}, block{third}, block{first}]\n"
            )
            .unwrap();
        }
        body += "block99: v99 = load.i128 v1";
        assert_eq!(loads_left(&["i128"], "i128", &body), 0);
    }
}

/// The text form can't share a table, but a builder can.
#[test]
fn two_branches_may_share_a_jump_table() {
    let mut module = parse(
        "function %k(i64, i32) {
         ss0 = explicit_slot 8
         block0(v0: i64, v1: i32): v2 = stack_addr.i64 ss0\nbrif v1, block1, block2
         block1: store v0, v2\nbr_table v1, block3, []
         block2: store v1, v2\nbr_table v1, block3, []
         block3: v3 = load.i64 v2\nstore v3, v0\nreturn
         }",
    );
    let func = &mut module.kernels[0].function;
    let [first, second] = [1, 2].map(|n| func.layout.last_inst(ir::Block::from_u32(n)).unwrap());
    func.dfg.insts[second] = func.dfg.insts[first];
    assert_eq!(prepare(&module, OptLevel::Speed).count(Opcode::Load), 0);
}
