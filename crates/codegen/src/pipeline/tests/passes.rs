//! One optional pass at a time, on a few lines of CLIF.
//!
//! The interpreter checks that memory ends the same, and a count of instructions shows what the pass did.

use super::*;
use crate::analysis::graph::Graph;
use crate::ir::memory::PlainAccess;

/// `v0` and `v1` point to buffers that may be the same one, and `v2` to its own. `v3` and `v4` are
/// small numbers. `v10` to `v14` are the `i32`s 0 to 4, and `v15` is the `i64` 4.
fn kernel(body: &str) -> String {
    let (preamble, body) = body.split_once("---").unwrap_or(("", body));
    let constants: String =
        (0..5).map(|number| format!("v1{number} = iconst.i32 {number}\n")).collect();
    format!(
        ";! kernel workgroup_size=1\n;! arg 0 pointer\n;! arg 1 pointer\n;! arg 2 pointer noalias
        function %k(i64, i64, i64, i32, i32) {{\n{preamble}
        block0(v0: i64, v1: i64, v2: i64, v3: i32, v4: i32):
        {constants}v15 = iconst.i64 4\n{body}\nreturn\n}}"
    )
}

const BUFFER_DWORDS: i32 = 128;

/// What the buffers hold afterwards.
fn memory_after(kernel: &Function, numbers: [i32; 2], overlap: bool) -> Outcome {
    let mut signature = Signature::new(CallConv::Fast);
    signature.returns = vec![AbiParam::new(types::I32); 3 * BUFFER_DWORDS as usize];
    let driver = calling(kernel, signature, |cursor, callee, _| {
        let slot =
            ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 12 * BUFFER_DWORDS as u32, 4);
        let slot = cursor.func.create_sized_stack_slot(slot);
        let [first, second, third] =
            [0, 4, 8].map(|start| cursor.ins().stack_addr(types::I64, slot, start * BUFFER_DWORDS));
        let (offsets, flags) = ((0..3 * BUFFER_DWORDS).map(|index| 4 * index), MemFlagsData::new());
        for offset in offsets.clone() {
            let value = cursor.ins().f32const(offset as f32 * 1.37);
            cursor.ins().store(flags, value, first, offset);
        }
        let [x, y] = numbers.map(|number| cursor.ins().iconst(types::I32, i64::from(number)));
        cursor.ins().call(callee, &[first, if overlap { first } else { second }, third, x, y]);
        let dwords: Vec<_> =
            offsets.map(|at| cursor.ins().load(types::I32, flags, first, at)).collect();
        cursor.ins().return_(&dwords);
    });
    interpret(&[&driver, kernel], &[])
}

/// Only these passes run, and the clean-up after them.
fn with_only(passes: &[&str], text: &str) -> Prepared {
    let runs = |pass: &&str| passes.contains(pass) || ["simplify", "dead-code"].contains(pass);
    let others: Vec<_> = Options::OPTIONAL_PASSES.iter().copied().filter(|it| !runs(it)).collect();
    try_prepare(&parse(text), "gfx942", &Options::new().without_passes(&others)).unwrap()
}

/// The measure without the pass and with it.
fn effect<T>(pass: &str, body: &str, measure: impl Fn(&Prepared) -> T) -> [T; 2] {
    let text = kernel(body);
    let (original, optimised) = (parse(&text), with_only(&[pass], &text));
    for (numbers, overlap) in [([0, 0], true), ([1, 0], false), ([7, 3], true), ([19, 20], false)] {
        let wanted = memory_after(original.kernels[0].function(), numbers, overlap);
        let found = memory_after(&optimised.func, numbers, overlap);
        assert!(wanted.is_some() && found == wanted, "{numbers:?}\n{}", optimised.func);
    }
    [measure(&with_only(&[], &text)), measure(&optimised)]
}

fn count(opcode: Opcode) -> impl Fn(&Prepared) -> usize {
    move |prepared| prepared.count(opcode)
}

fn in_loops(opcode: Opcode) -> impl Fn(&Prepared) -> usize {
    move |Prepared { func, .. }| {
        let mut graph = Graph::default();
        assert!(graph.compute(func).is_ok());
        let nodes = graph.nodes.values().filter(|node| node.innermost_loop.is_some());
        let insts = nodes.flat_map(|node| node.insts(func));
        insts.filter(|&inst| func.dfg.insts[inst].opcode() == opcode).count()
    }
}

/// A letter for each load, store, float addition and branch, in the layout's order.
fn order(prepared: &Prepared) -> String {
    let letter = |inst| match prepared.func.dfg.insts[inst].opcode() {
        Opcode::Load => Some('L'),
        Opcode::Store => Some('S'),
        Opcode::Fadd => Some('+'),
        Opcode::Brif => Some('?'),
        _ => None,
    };
    instructions(&prepared.func).filter_map(letter).collect()
}

/// Runs `body` for `v20` from 0 to `bound`, at least once. `v22` is `v0` plus four times that.
fn repeat(bound: &str, body: &str) -> String {
    format!(
        "jump block1(v10)\nblock1(v20: i32):
        v21 = uextend.i64 v20\nv23 = imul v21, v15\nv22 = iadd v0, v23\n{body}
        v24 = iadd v20, v11\nv25 = icmp slt v24, {bound}\nbrif v25, block1(v24), block2\nblock2:"
    )
}

/// The same, but tested at the top and stepped before the test.
fn while_below(bound: &str, body: &str) -> String {
    format!(
        "jump block1(v10)\nblock1(v20: i32):
        v24 = iadd v20, v11\nv25 = icmp slt v20, {bound}\nbrif v25, block2, block3\nblock2:
        v21 = uextend.i64 v20\nv23 = imul v21, v15\nv22 = iadd v0, v23\n{body}
        jump block1(v24)\nblock3:"
    )
}

#[test]
fn a_dominating_branch_decides_a_test() {
    let body = "v20 = icmp slt v3, v12\nbrif v20, block1, block3
        block1: v21 = icmp slt v3, v14\nbrif v21, block3, block2
        block2: store v3, v0\njump block3\nblock3:";
    assert_eq!(with_only(&[], &kernel(body)).count(Opcode::Store), 0);
}

#[test]
fn threading_skips_a_test_of_a_merged_truth() {
    let body = "brif v3, block1, block2(v10)\nblock1: v20 = load.i32 v0\njump block2(v20)
        block2(v21: i32): brif v21, block3, block4\nblock3: store v4, v1\njump block4\nblock4:";
    let has_params = |Prepared { func, .. }: &Prepared| {
        func.layout.blocks().skip(1).any(|block| func.dfg.num_block_params(block) > 0)
    };
    assert_eq!(effect("thread", body, has_params), [true, false]);
}

#[test]
fn counted_loops_unroll_fully() {
    let falling = "jump block1(v14)\nblock1(v20: i32): v21 = uextend.i64 v20\nv22 = iadd v0, v21
        istore8 v3, v22\nv23 = isub v20, v11\nbrif v23, block1(v23), block2\nblock2:";
    let branching = "v30 = icmp slt v20, v3\nbrif v30, block8, block9
        block8: store v20, v22\njump block9\nblock9:";
    assert_eq!(effect("unroll", &while_below("v13", "store v20, v22"), order), ["?S", "SSS"]);
    assert_eq!(effect("unroll", falling, count(Opcode::Istore8)), [1, 4]);
    assert_eq!(effect("unroll", &repeat("v13", branching), count(Opcode::Store)), [1, 3]);
    assert_eq!(effect("unroll", &repeat("v3", "store v20, v22"), order), ["S?", "S?"]);
}

#[test]
fn hints_lead_the_unroller() {
    let hinted = |hint: &str, bound: &str| {
        let body = repeat(bound, &format!("call fn0({hint})\nstore v20, v22"));
        let text = kernel(&format!("fn0 = %unroll(i32)---{body}"));
        with_only(&["unroll", "unroll-partly"], &text).count(Opcode::Store)
    };
    assert_eq!(hinted("v11", "v14"), 1);
    assert_eq!(hinted("v10", "v14"), 4);
    assert_eq!(hinted("v12", "v14"), 2);
    // The original loop does what is left over.
    assert_eq!(hinted("v14", "v3"), 4 + 1);
}

#[test]
fn long_loops_unroll_partly() {
    let body = |bound| {
        let body = repeat("v16", "v30 = load.i32 v22\nstore v30, v22+4");
        format!("v16 = iconst.i32 {bound}\n{body}")
    };
    assert_eq!(effect("unroll-partly", &body(96), in_loops(Opcode::Store)), [1, 16]);
    assert_eq!(effect("unroll-partly", &body(97), in_loops(Opcode::Store)), [1, 8 + 1]);
}

#[test]
fn rotation_leaves_one_test_and_one_counter() {
    let body = while_below("v3", "store v20, v22");
    assert_eq!(effect("rotate", &body, count(Opcode::Brif)), [1, 2]);
    let most_params = |Prepared { func, .. }: &Prepared| {
        func.layout.blocks().skip(1).map(|block| func.dfg.num_block_params(block)).max()
    };
    assert_eq!(effect("rotate", &body, most_params), [Some(1); 2]);
}

#[test]
fn small_branches_become_selects_and_logic() {
    let diamond = |side| {
        format!(
            "brif v3, block1, block2(v4)\nblock1: v20 = {side}\njump block2(v20)
            block2(v21: i32): store v21, v0"
        )
    };
    let both = "brif v3, block1, block3\nblock1: v20 = icmp slt v4, v14\nbrif v20, block2, block3
        block2: store v3, v0\njump block3\nblock3:";
    assert_eq!(effect("if-convert", &diamond("imul v3, v4"), order), ["?S", "S"]);
    assert_eq!(effect("if-convert", &diamond("udiv v4, v3"), order), ["?S", "?S"]);
    assert_eq!(effect("if-convert", &diamond("load.i32 v1"), order), ["?LS", "?LS"]);
    assert_eq!(effect("if-convert", both, order), ["??S", "?S"]);
}

#[test]
fn loads_are_reused_past_stores_that_cannot_overlap() {
    let across = |between: &str| {
        let body = format!(
            "v20 = load.i32 v0\n{between}\nv21 = load.i32 v0
            v22 = iadd v20, v21\nstore v22, v2+64"
        );
        effect("reuse", &body, count(Opcode::Load))[1]
    };
    assert_eq!(["store v3, v2", "store v3, v0+4", "store v3, v0"].map(across), [1; 3]);
    assert_eq!(["store v3, v1", "istore8 v3, v0+3", "fence"].map(across), [2; 3]);
}

#[test]
fn overwritten_stores_go() {
    let across = |between: &str| {
        let body = format!("store v3, v0\nv20 = {between}\nstore v20, v0");
        effect("reuse", &body, count(Opcode::Store))[1]
    };
    assert_eq!(["load.i32 v2", "load.i32 v0+4", "load.i32 v1"].map(across), [1, 1, 2]);
}

#[test]
fn a_pointer_difference_in_an_index_is_not_the_base() {
    let body = "v20 = iadd v2, v15\nv21 = isub v20, v2\nv22 = iadd v0, v21
        store v3, v0+4\nstore v4, v22\nv23 = load.i32 v0+4\nstore v23, v2";
    assert_eq!(effect("reuse", body, count(Opcode::Load)), [1, 1]);
}

#[test]
fn invariants_leave_loops() {
    let copy =
        |from| repeat("v3", &format!("v30 = load.i32 {from}\nv31 = imul v30, v4\nstore v31, v22"));
    assert_eq!(effect("licm", &copy("v2"), order), ["LS?"; 2]);
    assert_eq!(effect("licm", &copy("v2"), in_loops(Opcode::Load)), [1, 0]);
    assert_eq!(effect("licm", &copy("v2"), in_loops(Opcode::Imul)), [1, 0]);
    assert_eq!(effect("licm", &copy("v1+4"), in_loops(Opcode::Load)), [1, 1]);
}

#[test]
fn an_accumulator_in_memory_stays_in_a_register() {
    let sum = |to| {
        repeat(
            "v3",
            &format!(
                "v30 = load.i32 v22\nv31 = load.i32 {to}\nv32 = iadd v30, v31\nstore v32, {to}"
            ),
        )
    };
    assert_eq!(effect("keep-in-register", &sum("v2"), in_loops(Opcode::Store)), [1, 0]);
    assert_eq!(effect("keep-in-register", &sum("v1+8"), in_loops(Opcode::Store)), [1, 1]);
}

#[test]
fn a_product_in_an_address_becomes_a_step() {
    let body = repeat(
        "v14",
        "v30 = uextend.i64 v3\nv31 = imul v23, v30\nv32 = iadd v2, v31\nstore v20, v32",
    );
    let text = kernel(&body);
    let products = in_loops(Opcode::Imul);
    assert_eq!(products(&with_only(&["licm"], &text)), 1);
    assert_eq!(products(&with_only(&["licm", "reduce-strength"], &text)), 0);
    let pointer = "v30 = uextend.i64 v3\n".to_owned()
        + &repeat("v14", "v31 = imul v21, v30\nv32 = iadd v2, v31\nistore8 v20, v32");
    assert_eq!(effect("reduce-strength", &pointer, products), [1, 0]);
}

#[test]
fn neighbours_share_an_address_unless_the_index_may_wrap() {
    let body = |index| {
        format!(
            "v20 = {index}\nv21 = iadd v20, v11\nv22 = uextend.i64 v20\nv23 = uextend.i64 v21
            v24 = iadd v0, v22\nv25 = iadd v0, v23\nistore8 v3, v24\nistore8 v4, v25"
        )
    };
    let addresses = |Prepared { func, .. }: &Prepared| {
        let accesses = instructions(func).filter_map(|inst| PlainAccess::of(func, inst));
        accesses.map(|access| access.address).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!(effect("share-addresses", &body("ushr v3, v11"), addresses), [2, 1]);
    assert_eq!(effect("share-addresses", &body("bxor v3, v4"), addresses), [2, 2]);
}

#[test]
fn narrow_neighbours_become_one_access() {
    let body = |between| {
        format!(
            "v20 = load.i16 v0\n{between}\nv21 = load.i16 v0+2\nv22 = imul v20, v21\nstore v22, v2"
        )
    };
    assert_eq!(effect("widen", &body("store v3, v0+4"), count(Opcode::Load)), [2, 1]);
    assert_eq!(effect("widen", &body("store v3, v1"), count(Opcode::Load)), [2, 2]);
}

#[test]
fn loads_pass_the_stores_of_an_update_in_place() {
    let body =
        |to| format!("v20 = load.i32 v0\nstore v20, {to}\nv21 = load.i32 v0+4\nstore v21, v0+12");
    assert_eq!(effect("lift-loads", &body("v0+8"), order), ["LSLS", "LLSS"]);
    assert_eq!(effect("lift-loads", &body("v0+4"), order)[1], "LSLS");
    assert_eq!(effect("lift-loads", &body("v1+4"), order)[1], "LSLS");
}

#[test]
fn guarded_loads_overlap() {
    let body = |guard| {
        format!("v20 = f32const 0x1.0\nbrif v3, block1, block2(v20)
            block1: v21 = load.f32 v0\njump block2(v21)
            block2(v22: f32): v23 = fadd v22, v20\nv27 = fcmp gt v23, v20\nbrif {guard}, block3, block4(v20)
            block3: v24 = load.f32 v1+4\njump block4(v24)
            block4(v25: f32): v26 = fadd v23, v25\nstore v26, v2")
    };
    assert_eq!(effect("defer-uses", &body("v4"), order), ["?L+?L+S", "?L?L++S"]);
    assert_eq!(effect("defer-uses", &body("v27"), order)[1], "?L+?L+S");
}

#[test]
fn floats_pair_where_that_takes_no_moves() {
    let body = |second| {
        format!(
            "v20 = load.f32 v0+4\nv21 = load.f32 {second}\nv22 = load.f32 v1+8
            jump block1(v10, v22, v22)\nblock1(v30: i32, v31: f32, v32: f32):
            v33 = fma v20, v22, v31\nv34 = fma v21, v22, v32\nv35 = iadd v30, v11
            v36 = icmp slt v35, v3\nbrif v36, block1(v35, v33, v34), block2
            block2: store v33, v2\nstore v34, v2+4"
        )
    };
    assert_eq!(effect("pair-floats", &body("v0+8"), count(Opcode::Fma)), [2, 1]);
    assert_eq!(effect("pair-floats", &body("v0+40"), count(Opcode::Fma)), [2, 2]);
    let dependent = "v20 = load.f32 v0+4\nv21 = fmul v20, v20\nv22 = fmul v21, v21\nstore v21, v2\nstore v22, v2+4";
    assert_eq!(effect("pair-floats", dependent, count(Opcode::Fmul)), [2, 2]);
}

#[test]
fn slots_share_memory_only_when_their_uses_do_not_overlap() {
    let body = |accesses| {
        format!("ss0 = explicit_slot 256\nss1 = explicit_slot 256---v20 = uextend.i64 v3
            v21 = stack_addr.i64 ss0\nv22 = iadd v21, v20\nv23 = stack_addr.i64 ss1\nv24 = iadd v23, v20
            store v3, v22\n{accesses}\nv26 = load.i32 v24\nv27 = isub v25, v26\nstore v27, v0")
    };
    let slots = |Prepared { func, .. }: &Prepared| {
        let slot = |inst| func.dfg.insts[inst].stack_slot();
        instructions(func).filter_map(slot).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!(effect("share-slots", &body("v25 = load.i32 v22\nstore v4, v24"), slots), [2, 1]);
    assert_eq!(effect("share-slots", &body("store v4, v24\nv25 = load.i32 v22"), slots), [2, 2]);
}

#[test]
fn constant_arguments_inline_one_path() {
    let helper = "function %pick(i32, i64) -> i32 {\nblock0(v0: i32, v1: i64):
        br_table v0, block2, [block1, block3(v0)]\nblock1: v2 = load.i32 v1\njump block3(v2)
        block2: v3 = load.i32 v1+4\njump block3(v3)\nblock3(v4: i32): return v4\n}\n";
    let linked = |which| {
        let body =
            format!("fn0 = %pick(i32, i64) -> i32---v20 = call fn0({which}, v0)\nstore v20, v2");
        let prepared = prepare(&parse(&(helper.to_owned() + &kernel(&body))), OptLevel::None);
        let loads =
            instructions(&prepared.func).filter_map(|it| PlainAccess::of(&prepared.func, it));
        loads.filter(|it| it.stored.is_none()).map(|load| load.offset).collect::<Vec<_>>()
    };
    assert_eq!(["v10", "v11", "v14", "v3"].map(linked), [vec![0], vec![], vec![4], vec![0, 4]]);
}
