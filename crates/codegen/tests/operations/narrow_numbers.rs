//! Saturating arithmetic, 8-bit floats and rounding to odd.

use crate::number::{INTEGERS, Scalar};
use crate::{Bench, GPUS, LANES};

/// Each format's name, the bits of its mantissa, its bias and its largest finite code.
const FORMATS: [(&str, u64, i32, u64); 2] = [("e4m3", 3, 7, 0x7e), ("e5m2", 2, 15, 0x7b)];

fn magnitude(code: u64, mantissa: u64, bias: i32) -> f32 {
    let (exponent, fraction) = (code >> mantissa, code % (1 << mantissa));
    let significand = fraction + (exponent.min(1) << mantissa);
    significand as f32 * 2_f32.powi(exponent.max(1) as i32 - bias - mantissa as i32)
}

fn check_unary(bench: &mut Bench, name: &str, types: [&str; 2], cases: &[(u64, u64)]) {
    let declaration = format!("fn0 = %{name}({}) -> {}", types[0], types[1]);
    let mut kernel = bench.load(&declaration, &types[..1], "v99 = call fn0(v1)");
    for cases in cases.chunks(LANES) {
        let case = |lane: usize| cases[lane % cases.len()];
        let inputs: Vec<_> = (0..LANES).map(|lane| case(lane).0).collect();
        kernel.check(u64::MAX, &[&inputs], |lane| Some(case(lane).1.into()));
    }
}

#[test]
fn small_floats_widen_exactly_and_round_to_the_nearest() {
    let bench = &mut Bench::new(&GPUS);
    for (name, mantissa, bias, largest) in FORMATS {
        let bits = |code| u64::from(magnitude(code, mantissa, bias).to_bits());
        let mut widened: Vec<_> = (0..=largest).map(|code| (code, bits(code))).collect();
        widened.push(if name == "e4m3" { (0x7f, 0x7ff0_0000) } else { (0x7c, 0x7f80_0000) });
        widened.extend(widened.clone().iter().map(|(code, bits)| (code | 0x80, bits | 1 << 31)));
        check_unary(bench, &format!("f32_from_{name}"), ["i8", "f32"], &widened);

        let mut rounded =
            vec![(1, 0), (0x7f00_0000, largest), (0x7f80_0000, largest), (0x7f80_0001, 0x7f)];
        for code in 0..largest {
            let halfway =
                magnitude(code, mantissa, bias).midpoint(magnitude(code + 1, mantissa, bias));
            let halfway = u64::from(halfway.to_bits());
            rounded.extend([
                (bits(code), code),
                (halfway - 1, code),
                (halfway, code + code % 2),
                (halfway + 1, code + 1),
            ]);
        }
        rounded.extend(rounded.clone().iter().map(|(bits, code)| (bits | 1 << 31, code | 0x80)));
        check_unary(bench, &format!("f32_to_{name}"), ["f32", "i8"], &rounded);
    }
}

#[test]
fn rounding_to_odd_keeps_a_trace_of_what_is_lost() {
    let bench = &mut Bench::new(&GPUS);
    let (single, odd) =
        (|value: f32| u64::from(value.to_bits()), |value: f32| u64::from(value.to_bits() | 1));
    let (big, tiny) = (2_f32.powi(40), 2_f64.powi(-40));
    let doubles = [
        (1.0, single(1.0)),
        (1.0 + tiny, odd(1.0)),
        (tiny - 1.0, single(-1.0) - 1),
        (1e300, single(f32::MAX)),
    ];
    check_unary(
        bench,
        "fdemote_to_odd",
        ["f64", "f32"],
        &doubles.map(|(from, to)| (f64::to_bits(from), to)),
    );
    let unsigned = [
        (0, 0),
        (1 << 40, single(big)),
        ((1 << 40) + 1, odd(big)),
        ((1 << 40) - 1, single(big) - 1),
    ];
    check_unary(bench, "uint_to_odd", ["i64", "f32"], &unsigned);
    let signed = [(3, single(3.0)), (!(1 << 40), odd(-big)), (1 << 63, single(i64::MIN as f32))];
    check_unary(bench, "sint_to_odd", ["i64", "f32"], &signed);
}

#[test]
fn sums_and_differences_saturate() {
    let mut bench = Bench::new(&GPUS);
    for ty @ Scalar(name) in INTEGERS {
        for op in ["sadd", "uadd", "ssub", "usub"] {
            let declaration = format!("fn0 = %{op}_sat({name}, {name}) -> {name}");
            let mut kernel = bench.load(&declaration, &[name, name], "v99 = call fn0(v1, v2)");
            let [left, right] = [(); 2].map(|()| ty.samples(op, &mut bench.rng));
            let is_signed = op.starts_with('s');
            let number =
                |bits: u64| if is_signed { i128::from(ty.signed(bits)) } else { bits.into() };
            let most = i128::from(ty.mask() >> u32::from(is_signed));
            kernel.check(u64::MAX, &[&left, &right], |lane| {
                let exact = number(left[lane])
                    + number(right[lane]) * if op.ends_with("add") { 1 } else { -1 };
                Some(
                    exact.clamp(if is_signed { !most } else { 0 }, most) as u128
                        & u128::from(ty.mask()),
                )
            });
        }
    }
}
