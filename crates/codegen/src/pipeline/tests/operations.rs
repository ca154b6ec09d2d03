use super::*;
use crate::ir::symbols::Symbol;
use crate::{Axis, GpuOp};

#[test]
fn helpers_are_inlined_with_their_loops_traps_and_tail_calls() {
    let prepared = check(
        "function %f(i32, i32) -> i32 tail {
         fn0 = %gcd(i32, i32) -> i32, i32 tail
         fn1 = %twice(i32) -> i32 tail
         block0(v0: i32, v1: i32):
             v2, v3 = call fn0(v0, v1)
             v4, v5 = call fn0(v3, v0)
             v6 = udiv v5, v2
             return_call fn1(v6)
         }
         function %gcd(i32, i32) -> i32, i32 tail {
         fn0 = %twice(i32) -> i32 tail
         block0(v0: i32, v1: i32):
             brif v1, block1(v0, v1), block3
         block2:
             v5 = call fn0(v2)
             return v3, v5
         block1(v2: i32, v3: i32):
             v4 = urem v2, v3
             brif v4, block1(v3, v4), block2
         block3:
             trapz v0, user1
             return v0, v1
         }
         function %twice(i32) -> i32 tail {
         ss0 = explicit_slot 4
         block0(v0: i32):
             v1 = stack_addr.i64 ss0
             store v0, v1
             v2 = load.i32 v1
             v3 = iadd v2, v0
             return v3
         }",
    );
    assert_eq!((prepared.count(Opcode::Call), prepared.count(Opcode::Load)), (0, 0));
}

#[test]
fn a_helper_shadows_an_operation_but_a_kernel_does_not() {
    let kernel = parse("function %barrier() {\nfn0 = %barrier()\nblock0: call fn0()\nreturn\n}");
    assert_eq!(prepare(&kernel, OptLevel::Speed).calls(), ["barrier"]);
    let caller = helper(&["f32"], "f32", "fn0 = %exp(f32) -> f32 --- v99 = call fn0(v0)");
    check(&(caller + &helper(&["f32"], "f32", "v99 = fneg v0").replace("%f", "%exp")));
}

#[test]
fn inputs_are_merged_and_folded() {
    let Prepared { func, symbols, .. } = prepare(
        &parse(
            ";! kernel workgroup_size=64
             function %k(i64) {
             fn0 = %workitem_id_x() -> i32
             fn1 = %workitem_id_y() -> i32
             fn2 = %workgroup_size_x() -> i32
             fn3 = %wave_size() -> i32
             block0(v0: i64):
                 v1 = call fn0()
                 v2 = call fn0()
                 v3 = call fn1()
                 v4 = call fn2()
                 v5 = call fn3()
                 v6 = iadd v3, v4
                 v7 = iadd v6, v5
                 store v1, v0
                 store v2, v0+4
                 store v7, v0+8
                 return
             }",
        ),
        OptLevel::Speed,
    );
    let text = func.to_string();
    assert!(text.matches("symbol_value").count() == 1 && text.contains("iconst.i32 96"), "{text}");
    let global = func.global_values.keys().next().unwrap();
    assert_eq!(symbols.symbol(global), Symbol::Input(GpuOp::WorkitemId(Axis::X)));
}

#[test]
fn modes_apply_only_when_asked_for() {
    let module = parse(
        "function %f(f32, f32, f32) -> f32, f32, f32 {
         block0(v0: f32, v1: f32, v2: f32):
             v3 = fmul v0, v1
             v4 = fsub v3, v2
             v5 = fsub v2, v3
             v6 = fdiv v0, v1
             return v4, v5, v6
         }",
    );
    let (subject, mut module) = (&module.helpers[0], with_kernel_for(&module, &module.helpers[0]));
    let shape =
        |prepared: &Prepared| [Opcode::Fma, Opcode::Fdiv].map(|opcode| prepared.count(opcode));
    assert_eq!(shape(&prepare(&module, OptLevel::Speed)), [0, 1]);

    let kernel = module.kernels.remove(0).with_mode(crate::Mode::Fuse);
    let prepared = prepare(
        module.add_kernel(kernel.with_mode(crate::Mode::ApproximateDivision)),
        OptLevel::Speed,
    );
    assert_eq!(shape(&prepared), [2, 0]);
    let reciprocal = helper(&["f32"], "f32", "v1 = f32const 0x1.0\nv99 = fdiv v1, v0");
    let models = parse(&reciprocal.replace("%f", "%native_rcp")).helpers;
    let floats = |floats: [f32; 3]| floats.map(|float| DataValue::F32(float.into())).to_vec();
    let results = launch(&prepared.func, subject, &models, &floats([3.0, 4.0, 5.0]));
    assert_eq!(results, Some(floats([7.0, -7.0, 0.75])));
}

#[test]
fn bfloat16_rounds_to_even_and_keeps_nans() {
    let body = "fn0 = %f32_to_bf16(f32) -> i16\nfn1 = %bf16_to_f32(i16) -> f32
        --- v1 = bitcast.f32 v0\nv2 = call fn0(v1)\nv3 = call fn1(v2)\nv99 = bitcast.i32 v3";
    let module = parse(&helper(&["i32"], "i32", body));
    let prepared = prepare(&with_kernel_for(&module, &module.helpers[0]), OptLevel::Speed);
    let cases = [
        (0x3f80_8000, 0x3f80),
        (0x3f81_8000, 0x3f82),
        (0x3f80_8001, 0x3f81),
        (0x7f7f_ffff, 0x7f80),
        (0x7f80_0001, 0x7fc0),
        (0x7fff_ffff, 0x7fff),
    ];
    for (bits, rounded) in cases {
        let results = launch(&prepared.func, &module.helpers[0], &[], &[DataValue::I32(bits)]);
        assert_eq!(results, Some(vec![DataValue::I32(rounded << 16)]), "{bits:x}");
    }
}

#[test]
fn operations_map_over_lanes() {
    let calls = |declaration: &str, ty: &str, operands: &str| {
        let body = format!("fn0 = {declaration} -> {ty} --- v99 = call fn0({operands})");
        let module = parse(&helper(&[ty, "i32"], ty, &body));
        prepare(&with_kernel_for(&module, &module.helpers[0]), OptLevel::Speed).calls()
    };
    assert_eq!(calls("%shuffle_xor(i8x8, i32)", "i8x8", "v0, v1"), ["shuffle_xor"; 2]);
    assert_eq!(calls("%broadcast(i128, i32)", "i128", "v0, v1"), ["broadcast"; 2]);
    assert_eq!(calls("%reduce_add(i8x4)", "i8x4", "v0"), ["reduce_add"; 4]);
    assert_eq!(calls("%fmin_num(f16x4, f16x4)", "f16x4", "v0, v0"), ["fmin_num"; 2]);
    assert!(!calls("%sin(f32x2)", "f32x2", "v0").contains(&"sin".into()));
}
