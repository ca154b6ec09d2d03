//! Operations within a lane: dot products, bit fields, packed pairs and float helpers.

use crate::number::{FLOATS, Scalar};
use crate::{Bench, GPUS};

type Model = fn(u32, u32, u32) -> u32;

/// The sum of the products of the fields of two dwords.
fn dot(left: u32, right: u32, bits: u32, signed: bool) -> u32 {
    let field = |dword: u32, index: u32| {
        let top = dword << (index * bits);
        if signed { ((top as i32) >> (32 - bits)) as u32 } else { top >> (32 - bits) }
    };
    (0..32 / bits).fold(0, |sum, i| sum.wrapping_add(field(left, i).wrapping_mul(field(right, i))))
}

fn bit_field(value: i64, offset: u32, width: u32, signed: bool) -> u32 {
    let top = (value >> (offset % 32)).unbounded_shl(64 - width % 32);
    (if signed { top >> 32 } else { (top as u64 >> 32) as i64 } >> (32 - width % 32)) as u32
}

#[test]
fn operations_on_dwords() {
    let cases: [(&str, &[&str], Model); 10] = [
        ("dot2_i16", &["i16x2", "i16x2", "i32"], |a, b, c| dot(a, b, 16, true).wrapping_add(c)),
        ("dot2_u16", &["i16x2", "i16x2", "i32"], |a, b, c| dot(a, b, 16, false).wrapping_add(c)),
        ("dot4_i8", &["i8x4", "i8x4", "i32"], |a, b, c| dot(a, b, 8, true).wrapping_add(c)),
        ("dot4_u8", &["i8x4", "i8x4", "i32"], |a, b, c| dot(a, b, 8, false).wrapping_add(c)),
        ("ubfe", &["i32"; 3], |a, b, c| bit_field(a.into(), b, c, false)),
        ("sbfe", &["i32"; 3], |a, b, c| bit_field((a as i32).into(), b, c, true)),
        ("mul_u24", &["i32"; 2], |a, b, _| (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff)),
        ("mul_i24", &["i32"; 2], |a, b, _| {
            ((a as i32) << 8 >> 8).wrapping_mul((b as i32) << 8 >> 8) as u32
        }),
        ("funnel_shift_right", &["i32"; 3], |a, b, c| {
            ((u64::from(a) << 32 | u64::from(b)) >> (c % 32)) as u32
        }),
        ("udiv_unchecked", &["i32"; 2], |a, b, _| a / b),
    ];
    let mut bench = Bench::new(&GPUS);
    for (op, params, model) in cases {
        for _ in GPUS {
            let body = format!("v99 = call fn0({})", ["v1", "v2", "v3"][..params.len()].join(", "));
            let mut kernel =
                bench.load(&format!("fn0 = %{op}({}) -> i32", params.join(", ")), params, &body);
            let inputs = [(); 3].map(|()| Scalar("i32").samples(op, &mut bench.rng));
            kernel.check(u64::MAX, &inputs.each_ref().map(Vec::as_slice), |lane| {
                let [first, second, third] = inputs.each_ref().map(|values| values[lane] as u32);
                Some(model(first, second, third).into())
            });
        }
    }
}

/// Three inputs of four halves each, and the same as numbers.
fn halves(bench: &mut Bench) -> ([Vec<u64>; 3], impl Fn(usize, usize, usize) -> f64 + use<>) {
    let inputs = [(); 3].map(|()| {
        let columns = [(); 4].map(|()| Scalar("f16").samples("fadd", &mut bench.rng));
        (0..crate::LANES)
            .map(|lane| (0..4).map(|i| columns[i][lane] << (16 * i)).sum())
            .collect::<Vec<u64>>()
    });
    let copy = inputs.clone();
    (inputs, move |input: usize, lane: usize, half: usize| {
        Scalar("f16").float(copy[input][lane] >> (16 * half))
    })
}

#[test]
fn halves_in_pairs() {
    type FloatModel = fn(f64, f64, f64) -> f64;
    let cases: [(&str, FloatModel); 9] = [
        ("fadd v1, v2", |a, b, _| a + b),
        ("fsub v1, v2", |a, b, _| a - b),
        ("fmul v1, v2", |a, b, _| a * b),
        ("fdiv v1, v2", |a, b, _| a / b),
        ("fma v1, v2, v3", f64::mul_add),
        ("fneg v1", |a, _, _| -a),
        ("fabs v1", |a, _, _| a.abs()),
        ("fmax v1, v2", |a, b, _| a.max(b)),
        ("call fn0(v1, v2)", |a, b, _| a.min(b)),
    ];
    let mut bench = Bench::new(&GPUS);
    for (inst, model) in cases.repeat(2) {
        let mut kernel = bench.load(
            "fn0 = %fmin_num(f16x4, f16x4) -> f16x4",
            &["f16x4"; 3],
            &format!("v99 = {inst}"),
        );
        let (inputs, number) = halves(&mut bench);
        kernel.check(u64::MAX, &inputs.each_ref().map(Vec::as_slice), |lane| {
            let result =
                |half| model(number(0, lane, half), number(1, lane, half), number(2, lane, half));
            Some(
                (0..4)
                    .map(|half| u128::from(Scalar("f16").encode(result(half))) << (16 * half))
                    .sum(),
            )
        });
    }
    for _ in GPUS {
        let body = "v20 = fpromote.f32 v3\nv99 = call fn0(v1, v2, v20)";
        let mut kernel = bench.load(
            "fn0 = %dot2_f16(f16x2, f16x2, f32) -> f32",
            &["f16x2", "f16x2", "f16"],
            body,
        );
        let (inputs, number) = halves(&mut bench);
        kernel.check(u64::MAX, &inputs.each_ref().map(Vec::as_slice), |lane| {
            let products: f64 =
                (0..2).map(|half| number(0, lane, half) * number(1, lane, half)).sum();
            Some(Scalar("f32").encode(products + number(2, lane, 0)).into())
        });
    }
}

#[test]
fn float_helpers() {
    type FloatModel = fn(f64, f64) -> f64;
    let cases: [(&str, &str, FloatModel); 6] = [
        ("fmax_num(T, T)", "v1, v2", f64::max),
        ("fract(T)", "v1", |x, _| x - x.floor()),
        ("fcanonicalize(T)", "v1", |x, _| x),
        ("frexp_mant(T)", "v1", |x, _| libm::frexp(x).0),
        ("ldexp(T, i32)", "v1, v20", |x, _| x / 8.0),
        ("fmuladd(T, T, T)", "v1, v2, v1", |x, y| x * y + x),
    ];
    let mut bench = Bench::new(&GPUS);
    for (op, operands, model) in cases {
        for scalar @ Scalar(ty) in FLOATS {
            let body = format!("v20 = iconst.i32 -3\nv99 = call fn0({operands})");
            let mut kernel =
                bench.load(&format!("fn0 = %{} -> {ty}", op.replace('T', ty)), &[ty; 2], &body);
            let [first, second] = [(); 2].map(|()| scalar.samples(op, &mut bench.rng));
            kernel.check(u64::MAX, &[&first, &second], |lane| {
                Some(
                    scalar
                        .encode(model(scalar.float(first[lane]), scalar.float(second[lane])))
                        .into(),
                )
            });
        }
    }
}
