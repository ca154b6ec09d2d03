use super::*;
use crate::analysis::pointers::{Access, Space};
use crate::ir::memory::MemoryInst;

const DECLARATIONS: &str = "
    ;! lds %tile size=64
    ;! lds %other size=64
    ;! arg 0 pointer noalias
    ;! arg 1 pointer noalias readonly
    ;! arg 2 pointer
    function %k(i64, i64, i64, i32) {
    ss0 = explicit_slot 4096
    gv0 = symbol %tile
    gv1 = symbol %other
    fn0 = %lds_to_flat(i32) -> i64
    fn1 = %flat(i64) -> i64
    fn2 = %global(i64) -> i64
    fn3 = %barrier()
    block0(v0: i64, v1: i64, v2: i64, v3: i32):
    v4 = stack_addr.i64 ss0
    v5 = symbol_value.i32 gv0
    v6 = call fn0(v5)
    v7 = uextend.i64 v3
    v8 = symbol_value.i32 gv1";

fn prepare_body(body: &str, level: OptLevel) -> Prepared {
    prepare(&parse(&format!("{DECLARATIONS}\n{body}\nreturn\n}}")), level)
}

fn accesses(body: &str) -> Vec<Access> {
    let Prepared { func, symbols, pointers } = prepare_body(body, OptLevel::None);
    let insts = instructions(&func).filter(|&inst| MemoryInst::of(&func, &symbols, inst).is_some());
    insts.map(|inst| pointers.access(inst)).collect()
}

#[test]
fn spaces_follow_arithmetic_and_memory() {
    use Space::*;
    let cases = [
        ("v9 = iadd v2, v7", Global),
        ("v9 = iadd v7, v4", Scratch),
        ("v9 = isub v6, v7", Lds),
        ("v10 = stack_addr.i32 ss0\nv9 = iadd v10, v3", Scratch),
        ("v9 = select v3, v4, v2", Flat),
        ("v9 = select v3, v4, v6", Flat),
        ("v9 = select v4, v2, v0", Global),
        ("v9 = bxor v4, v7", Flat),
        ("v10 = isub v2, v4\nv9 = iadd v4, v10", Flat),
        ("v10, v11 = isplit v4\nv9 = iconcat v10, v11", Flat),
        ("v9 = call fn1(v2)", Flat),
        ("v10 = call fn1(v2)\nv9 = call fn2(v10)", Global),
        ("v9 = load.i64 v4", Global),
        ("store v4, v2\nv9 = load.i64 v0", Flat),
        ("store v4, v2\nv10 = sload32 v0\nv9 = iadd v2, v10", Global),
        ("store v6, v2\nv10 = load.i32 v2\nv11 = load.i32 v2+4\nv9 = iconcat v10, v11", Flat),
        (
            "jump block1(v4)\nblock1(v9: i64): v10 = iadd v9, v7\nbrif v3, block1(v10), block2\nblock2:",
            Scratch,
        ),
        ("jump block1(v4)\nblock1(v9: i64): brif v3, block1(v2), block2\nblock2:", Flat),
    ];
    for (body, space) in cases {
        assert_eq!(
            accesses(&format!("{body}\nstore v3, v9")).last().unwrap().space,
            space,
            "{body}"
        );
    }
    assert!(!accesses("v9 = select v3, v6, v2\nstore v3, v9")[0].may_be_scratch);
}

#[test]
fn only_accesses_that_may_meet_overlap() {
    let overlap = |body: &str, first: &str, second: &str| {
        let found = accesses(&format!("{body}\nstore v3, {first}\nstore v3, {second}"));
        found[found.len() - 2].reach.0 & found[found.len() - 1].reach.0 != 0
    };
    assert!(!overlap("", "v0", "v2") && !overlap("", "v5", "v8") && !overlap("", "v4", "v2"));
    assert!(overlap("", "v5", "v6") && overlap("", "v3", "v8") && overlap("", "v7", "v2"));
    assert!(overlap("v9 = select v3, v0, v2", "v9", "v0"));
    assert!(overlap("v9 = select v3, v0, v2", "v9", "v2"));
    assert!(!overlap("v9 = load.i64 v2", "v9", "v0"));
    assert!(overlap("store v0, v2\nv9 = load.i64 v2", "v9", "v0"));
}

#[test]
fn a_load_is_unchanging_until_something_may_write() {
    let cases = [
        ("v9 = load.i32 v2\nstore v3, v2", true),
        ("store v3, v7\nv9 = load.i32 v2", false),
        ("store v3, v7\nv9 = load.i32 readonly v2", true),
        ("store v3, v0\nstore v3, v5\nv9 = load.i32 v2", true),
        ("store v3, v2\nfence\nv9 = load.i32 v1", true),
        ("fence\nv9 = load.i32 v2", false),
        ("call fn3()\nv9 = load.i32 v2\nstore v3, v0", true),
        ("call fn3()\nv9 = load.i32 v2\nstore v3, v2", false),
        (
            "jump block1\nblock1: v9 = load.i32 v2\nbrif v3, block2, block3\nblock2: store v3, v2\njump block1\nblock3:",
            false,
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(accesses(body).iter().any(|access| access.unchanging), expected, "{body}");
    }
}

#[test]
fn flat_pointers_into_lds_become_32_bit() {
    let body = "v9 = iconst.i64 4
        v10 = imul v7, v9
        v11 = iadd v6, v10
        jump block1(v11)
        block1(v12: i64):
        v13 = load.i32 v12
        v14 = iadd v12, v9
        store v13, v14+4
        v15 = atomic_rmw.i32 xchg v14, v3
        brif v15, block1(v14), block2
        block2:";
    let func = prepare_body(body, OptLevel::Speed).func;
    let mut values = instructions(&func).flat_map(|inst| func.dfg.inst_values(inst));
    assert!(values.all(|value| func.dfg.value_type(value) != types::I64), "{func}");
}
