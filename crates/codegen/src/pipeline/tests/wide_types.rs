use super::*;
use crate::ir::edit::is_wide;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};

/// The promise that the lowering rules rely on.
pub(super) fn assert_only_bundles(func: &Function, target: Target) {
    use Opcode::*;
    for inst in instructions(func) {
        let values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
        let wide: Vec<_> =
            values.map(|&v| func.dfg.value_type(v)).filter(|&ty| is_wide(ty)).collect();
        let are_pairs = wide.iter().all(|ty| ty.lane_count() == 2 && target.packs(ty.lane_type()));
        let is_allowed = match func.dfg.insts[inst].opcode() {
            Load | Store | Bitcast => {
                wide.is_empty() || !crate::ir::edit::is_big_endian(func, inst)
            }
            Extractlane | Insertlane | Splat | ScalarToVector | Vconst | Select | Call => true,
            Iconcat | Isplit => true,
            Iadd | Isub | Imul | Smin | Smax | Umin | Umax | Ishl | Ushr | Sshr | Band | Bor
            | Bxor | Bnot | UaddSat | SaddSat | UsubSat | SsubSat | Fadd | Fsub | Fmul | Fma
            | Fneg | Fabs | Ineg | Iabs => are_pairs,
            _ => wide.is_empty(),
        };
        assert!(is_allowed, "{} remains in\n{func}", func.dfg.display_inst(inst));
    }
}

fn check_each(params: &[&str], result: &str, opcodes: &str) {
    let operands: Vec<_> = (0..params.len()).map(|index| format!("v{index}")).collect();
    for opcode in opcodes.split(", ") {
        check(&helper(params, result, &format!("v99 = {opcode} {}", operands.join(", "))));
    }
}

#[test]
fn integer_vectors() {
    for (ty, wider) in [("i8x16", "i16x8"), ("i16x8", "i32x4"), ("i32x4", "i64x2")] {
        check_each(&[ty, ty], ty, "iadd, imul, bxor, iadd_pairwise");
        // On i16x8 these become packed pairs, on which the interpreter lacks them.
        if ty != "i16x8" {
            check_each(&[ty, ty], ty, "smin, umax");
            check_each(&[ty], ty, "ineg, iabs");
        }
        check_each(&[ty, ty], ty, "uadd_sat, sadd_sat, usub_sat, ssub_sat, icmp slt, smulhi");
        check_each(&[ty], ty, "bnot, popcnt");
        check_each(&[ty, "i64"], ty, "ishl, sshr");
        check_each(&[ty], "i8", "vany_true, vall_true");
        check_each(&[ty], "i16", "vhigh_bits.i16");
        check_each(&[ty], wider, "swiden_low, uwiden_high");
        check_each(&[wider, wider], ty, "snarrow, unarrow, uunarrow");
    }
    check_each(&["i16x8", "i16x8"], "i16x8", "sqmul_round_sat");
    check_each(&["i8x16", "i8x16"], "i8x16", "swizzle");
}

#[test]
fn averages_round_up_without_overflow() {
    check_against(&helper(&["i8x16", "i8x16"], "i8x16", "v99 = avg_round v0, v1"), "", |args| {
        let [DataValue::V128(left), DataValue::V128(right)] = *args else { unreachable!() };
        let average =
            |lane: usize| (u16::from(left[lane]) + u16::from(right[lane])).div_ceil(2) as u8;
        Some(vec![DataValue::V128(std::array::from_fn(average))])
    });
}

#[test]
fn bitselect_takes_any_mask() {
    for ty in ["i8x16", "f32x4"] {
        let body = format!(
            "v3 = bitcast.{ty} little v0\nv4 = bitcast.{ty} little v1\nv5 = bitcast.{ty} little v2
            v6 = bitselect v3, v4, v5\nv99 = bitcast.i128 little v6"
        );
        check_against(&helper(&["i128"; 3], "i128", &body), "", |args| {
            let [DataValue::I128(mask), DataValue::I128(set), DataValue::I128(clear)] = *args
            else {
                unreachable!()
            };
            Some(vec![DataValue::I128(mask & set | !mask & clear)])
        });
    }
}

#[test]
fn float_vectors() {
    for (ty, integers) in [("f32x4", "i32x4"), ("f64x2", "i64x2")] {
        check_each(&[ty, ty], ty, "fadd, fdiv, fmin, fcopysign");
        check_each(&[ty], ty, "sqrt, nearest, fneg");
        check_each(&[ty, ty], integers, "fcmp le");
        check_each(&[ty], integers, &format!("fcvt_to_sint_sat.{integers}"));
    }
    check_each(&["f64x2"], "f32x4", "fvdemote");
    check_each(&["f32x4"], "f64x2", "fvpromote_low");
}

#[test]
fn shuffles_of_bytes_halves_and_dwords() {
    for mask in [
        "31 0 5 5 17 3 2 1 8 9 10 11 30 29 16 15",
        "2 3 16 17 4 5 30 31 0 1 0 1 8 9 20 21",
        "28 29 30 31 0 1 2 3 16 17 18 19 8 9 10 11",
    ] {
        check(&helper(&["i8x16", "i8x16"], "i8x16", &format!("v99 = shuffle v0, v1, [{mask}]")));
    }
}

#[test]
fn a_vector_loop_becomes_scalar() {
    let prepared = check(&helper(
        &["f32x4", "f32x4"],
        "f32x4",
        "v2 = iconst.i32 3
         v3 = vconst.f32x4 [0x1.0 0x2.0 0x3.0 0x4.0]
         jump block1(v0, v2)
         block1(v4: f32x4, v5: i32):
         v6 = fmul v4, v3
         v7 = fcmp lt v6, v1
         v8 = bitcast.f32x4 v7
         v99 = bitselect v8, v6, v1
         v9 = iconst.i32 1
         v10 = isub v5, v9
         brif v10, block1(v99, v10), block2
         block2:",
    ));
    let counts = [Opcode::Extractlane, Opcode::Insertlane, Opcode::Bitselect, Opcode::Vconst];
    assert_eq!(counts.map(|opcode| prepared.count(opcode)), [8, 3, 0, 0], "{}", prepared.func);
}

#[test]
fn lanes_survive_changes_of_shape() {
    check(&helper(
        &["i16x8", "i8", "i64x2"],
        "i128",
        "v3 = iadd v0, v0
         v4 = bitcast.i8x16 little v3
         v5 = insertlane v4, v1, 5
         v6 = extractlane v5, 6
         v7 = insertlane v5, v6, 15
         v8 = bitcast.i64x2 little v7
         v9 = isub v8, v2
         v10 = select v1, v9, v2
         v99 = bitcast.i128 little v10",
    ));
}

#[test]
fn big_endian_lanes() {
    let text = helper(&["i32x4"], "i16x8", "v99 = bitcast.i16x8 big v0");
    check_against(&text, "", |args| {
        let DataValue::V128(mut bytes) = args[0] else { unreachable!() };
        bytes.chunks_mut(4).for_each(|lane| lane.rotate_left(2));
        Some(vec![DataValue::V128(bytes)])
    });
    let body = "ss0 = explicit_slot 16 --- v1 = stack_addr.i64 ss0
                store big v0, v1
                v99 = load.i32x4 big v1";
    check_against(&helper(&["i16x8"], "i32x4", body), "", |args| {
        let DataValue::V128(mut bytes) = args[0] else { unreachable!() };
        bytes.chunks_mut(4).for_each(|lane| lane.rotate_left(2));
        Some(vec![DataValue::V128(bytes)])
    });
}

#[test]
fn a_matrix_accumulator_stays_whole() {
    let module = parse(
        "function %k(i64, f16x16) {
         fn0 = %wmma_f32_16x16x16_f16(f16x16, f16x16, f32x8) -> f32x8
         block0(v0: i64, v1: f16x16):
             v2 = load.f32x8 v0
             v5 = fadd v1, v1
             jump block1(v2)
         block1(v3: f32x8):
             v4 = call fn0(v5, v1, v3)
             brif v0, block1(v4), block2
         block2:
             store v4, v0
             return
         }",
    );
    let prepared = prepare(&module, OptLevel::Speed);
    let params = prepared.func.dfg.block_param_types(ir::Block::from_u32(1));
    assert_eq!((params.collect(), prepared.count(Opcode::Fadd)), (vec![types::F32X8], 8));
}

#[test]
fn integers_of_128_bits() {
    let ty = "i128";
    check_each(&[ty, ty], ty, "iadd, isub, imul, band, smin, umax, ishl, ushr, sshr, rotl, rotr");
    check_each(&[ty, ty], ty, "udiv, sdiv, urem, srem");
    check_each(&[ty], ty, "ineg, iabs, bnot, clz, ctz, cls, popcnt, bswap, bitrev, bmask.i128");
    check_each(&[ty, ty], "i8", "icmp eq, icmp ne, icmp slt, icmp uge, icmp sle");
    check_each(&[ty, ty, ty], ty, "select, bitselect");
    check_each(&[ty, "i8"], ty, "sshr, rotl");
    check_each(&["i16", ty], "i16", "ishl");
    check_each(&["i16"], ty, "sextend.i128, uextend.i128, bmask.i128");
    for opcode in ["uadd_overflow", "sadd_overflow", "usub_overflow", "ssub_overflow"] {
        check(&helper(&[ty, ty], "i8", &format!("v2, v99 = {opcode} v0, v1")));
    }
}

#[test]
fn conversions_of_128_bits_agree_with_the_host() {
    let integer = |value: &DataValue| match *value {
        DataValue::I128(integer) => integer,
        _ => unreachable!(),
    };
    type ToFloat = fn(i128) -> DataValue;
    let cases: [(_, _, ToFloat); 4] = [
        ("fcvt_from_sint.f32", "f32", |n| DataValue::F32(Ieee32::with_float(n as f32))),
        ("fcvt_from_uint.f32", "f32", |n| DataValue::F32(Ieee32::with_float(n as u128 as f32))),
        ("fcvt_from_sint.f64", "f64", |n| DataValue::F64(Ieee64::with_float(n as f64))),
        ("fcvt_from_uint.f64", "f64", |n| DataValue::F64(Ieee64::with_float(n as u128 as f64))),
    ];
    for (opcode, ty, convert) in cases {
        let text = helper(&["i128"], ty, &format!("v99 = {opcode} v0"));
        check_against(&text, "", |args| Some(vec![convert(integer(&args[0]))]));
    }
    type FromFloat = fn(f32) -> Option<i128>;
    let cases: [(_, FromFloat); 4] = [
        ("fcvt_to_sint_sat", |x| Some(x as i128)),
        ("fcvt_to_uint_sat", |x| Some(x as u128 as i128)),
        ("fcvt_to_sint", |x| {
            (i128::MIN as f32..i128::MAX as f32).contains(&x).then_some(x as i128)
        }),
        ("fcvt_to_uint", |x| (x > -1.0 && x.is_finite()).then_some(x as u128 as i128)),
    ];
    for (opcode, convert) in cases {
        let text = helper(&["f32"], "i128", &format!("v99 = {opcode}.i128 v0"));
        check_against(&text, "", |args| {
            let DataValue::F32(float) = args[0] else { unreachable!() };
            Some(vec![DataValue::I128(convert(f32::from_bits(float.bits()))?)])
        });
    }
}

#[test]
fn high_products_of_128_bits() {
    // Shift and add, one bit at a time.
    let high = |left: u128, right: u128| {
        (0..128).fold(0u128, |high, bit| {
            let (sum, carry) = high.overflowing_add(left * (right >> bit & 1));
            sum >> 1 | u128::from(carry) << 127
        })
    };
    for signed in [false, true] {
        let body = if signed { "v99 = smulhi v0, v1" } else { "v99 = umulhi v0, v1" };
        check_against(&helper(&["i128", "i128"], "i128", body), "", |args| {
            let [DataValue::I128(left), DataValue::I128(right)] = *args else { unreachable!() };
            let magnitude = |n: i128| if signed { n.unsigned_abs() } else { n as u128 };
            let mut result = high(magnitude(left), magnitude(right));
            if signed && (left < 0) != (right < 0) {
                result = (!result).wrapping_add((left.wrapping_mul(right) == 0).into());
            }
            Some(vec![DataValue::I128(result as i128)])
        });
    }
}
