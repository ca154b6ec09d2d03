use super::*;

const OPS: [&str; 11] =
    ["add", "sub", "and", "nand", "or", "xor", "xchg", "umin", "umax", "smin", "smax"];

/// The interpreter has one address space, in which these are what the operations do. The load
/// is wrong on purpose, as if another lane had got in after it, so that the first swap fails.
fn models(word: &str) -> String {
    format!(
        "function %atomic_load_relaxed(i64) -> {word} {{
         block0(v0: i64): v1 = load.{word} v0\nv2 = bnot v1\nreturn v2\n}}
         function %atomic_cas(i64, {word}, {word}) -> {word} {{
         block0(v0: i64, v1: {word}, v2: {word}): v3 = atomic_cas v0, v1, v2\nreturn v3\n}}
         function %atomic_xchg(i64, {word}) -> {word} {{
         block0(v0: i64, v1: {word}): v2 = atomic_rmw.{word} xchg v0, v1\nreturn v2\n}}
         function %global(i64) -> i64 {{\nblock0(v0: i64): return v0\n}}"
    )
}

/// Memory after `atomic` on its second element, with the old value folded in.
fn subject(ty: &str, size: u32, atomic: &str, is_global: bool) -> String {
    let address = if is_global { "v5 = call fn0(v4)" } else { "v5 -> v4" };
    let body = format!(
        "ss0 = explicit_slot 32, align = 16\nfn0 = %global(i64) -> i64 --- v3 = stack_addr.i64 ss0
         store v0, v3\nstore v0, v3+16\nv4 = stack_addr.i64 ss0+{size}\n{address}
         v6 = {atomic}\nstore v6, v3\nv7 = load.i128 v3\nv8 = load.i128 v3+16\nv99 = bxor v7, v8"
    );
    helper(&["i128", ty, ty], "i128", &body)
}

fn check_atomic(ty: &str, size: u32, atomic: &str, is_global: bool) {
    let models = models(if size == 8 { "i64" } else { "i32" });
    let original = parse(&subject(ty, size, atomic, false));
    let text = subject(ty, size, atomic, is_global);
    let prepared = check_against(&text, &models, |args| interpret(&[&original.helpers[0]], args));
    assert_eq!(prepared.count(Opcode::AtomicRmw) + prepared.count(Opcode::AtomicCas), 0);
}

#[test]
fn atomics_on_the_stack_are_plain() {
    for (ty, size) in [("i8", 1), ("i128", 16)] {
        for op in OPS {
            check_atomic(ty, size, &format!("atomic_rmw.{ty} {op} v5, v1"), false);
        }
        check_atomic(ty, size, "atomic_cas v5, v1, v2", false);
    }
}

#[test]
fn narrow_and_big_endian_atomics_and_nand_are_loops() {
    for (ty, size, flags) in [("i8", 1, ""), ("i16", 2, "big"), ("i64", 8, "big")] {
        for op in OPS {
            check_atomic(ty, size, &format!("atomic_rmw.{ty} {flags} {op} v5, v1"), true);
        }
        check_atomic(ty, size, &format!("atomic_cas {flags} v5, v1, v2"), true);
    }
    check_atomic("i32", 4, "atomic_rmw.i32 nand v5, v1", true);
}

#[test]
fn increment_and_decrement_wrap() {
    type Step = fn(u8, u8) -> u8;
    let cases: [(_, Step); 2] = [
        ("inc", |old, limit| if old >= limit { 0 } else { old + 1 }),
        ("dec", |old, limit| if old == 0 || old > limit { limit } else { old - 1 }),
    ];
    for (op, expected) in cases {
        let body = format!(
            "ss0 = explicit_slot 1\nfn0 = %atomic_{op}(i64, i8) -> i8 --- v2 = stack_addr.i64 ss0
             store v0, v2\nv3 = call fn0(v2, v1)\nv99 = load.i8 v2"
        );
        check_against(&helper(&["i8", "i8"], "i8", &body), "", |args| {
            let [DataValue::I8(old), DataValue::I8(limit)] = *args else { unreachable!() };
            Some(vec![DataValue::I8(expected(old as u8, limit as u8) as i8)])
        });
    }
}

#[test]
fn the_gpu_and_the_options_decide_what_is_native() {
    let calls = |op: &str, address: &str, ty: &str, gpu: &str, pcie: bool| {
        let module = parse(&format!(
            ";! kernel workgroup_size=1\nfunction %k({address}, {ty}) {{\nfn0 = %{op}({address}, {ty}) -> {ty}
             block0(v0: {address}, v1: {ty}): v2 = call fn0(v0, v1)\nreturn\n}}"
        ));
        try_prepare(&module, gpu, &Options::new().with_pcie_atomics(pcie))
            .unwrap()
            .calls()
            .join(" ")
    };
    let swap_loop = "atomic_load_relaxed atomic_cas";
    assert_eq!(calls("atomic_or", "i64", "i32", "gfx1100", false), "atomic_or");
    assert_eq!(calls("atomic_or", "i64", "i32", "gfx1100", true), swap_loop);
    assert_eq!(calls("atomic_or", "i32", "i32", "gfx1100", true), "atomic_or");
    assert_eq!(calls("atomic_add", "i64", "i64", "gfx1100", true), "atomic_add");
    assert_eq!(calls("atomic_fadd", "i64", "f32", "gfx1100", false), "atomic_fadd");
    assert_eq!(calls("atomic_fadd", "i64", "f32", "gfx90a", false), swap_loop);
    assert_eq!(calls("atomic_fadd", "i64", "f64", "gfx1100", false), swap_loop);
    assert_eq!(calls("atomic_fadd", "i64", "f64", "gfx942", false), "atomic_fadd");
    assert_eq!(
        calls("atomic_fmin_release_system", "i64", "f32", "gfx1100", false),
        "atomic_load_relaxed_system fmin_num atomic_cas_release_system"
    );
}

#[test]
fn a_flat_atomic_tests_the_aperture() {
    let module = parse(&helper(
        &["i64", "i16"],
        "i16",
        "ss0 = explicit_slot 4 --- v2 = stack_addr.i64 ss0
         v3 = select v1, v0, v2
         v99 = atomic_rmw.i16 add v3, v1",
    ));
    let prepared = prepare(&with_kernel_for(&module, &module.helpers[0]), OptLevel::Speed);
    let calls = ["is_scratch", "scratch_to_flat", "atomic_load_relaxed", "atomic_cas"];
    assert_eq!(prepared.calls(), calls);
}
