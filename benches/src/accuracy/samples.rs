//! Seeded arguments for the math functions, weighted towards the places where they go wrong.

use super::Second;
use crate::element::Float;
use fastrand::Rng;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG10_2};

/// The special values, in every pair for a binary function, and then `count` more. All are values
/// of `float`. A unary function of `f16` gets every argument if `count` allows.
pub fn arguments(name: &str, second: Second, float: Float, count: usize) -> Vec<[f64; 2]> {
    let is_binary = second != Second::None;
    if float == Float::F16 && !is_binary && count >= 1 << 16 {
        return (0..1 << 16).map(|bits| [float.decode(bits), 0.0]).collect();
    }
    let special = special_values(float);
    let mut samples: Vec<_> = match is_binary {
        true => special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect(),
        false => special.iter().chain(&hard_values(float)).map(|&x| [x, 0.0]).collect(),
    };
    let mut rng = Rng::with_seed(1);
    samples.extend((0..count).map(|_| {
        let x = draw(float, &mut rng);
        let y = match (name, rng.u8(..4)) {
            // Most pairs would overflow or underflow, so aim at results all over the range.
            ("pow" | "powr" | "pown", 0 | 1) => {
                f64::from(float.max_exponent()) * signed(&mut rng) / x.abs().log2()
            }
            ("pow" | "pown" | "rootn", 2) => rng.i32(-40..40).into(),
            (_, 0) => x * 8.0 * signed(&mut rng),
            _ => draw(float, &mut rng),
        };
        [x, y]
    }));
    // A signalling NaN would make `pow(1, NaN)` and `hypot(∞, NaN)` NaNs in the C library.
    let representable =
        |value: f64| if value.is_nan() { f64::NAN } else { float.decode(float.encode(value)) };
    let whole = |y: f64| {
        if second == Second::Integer { (y as i32).clamp(-LARGEST, LARGEST).into() } else { y }
    };
    const LARGEST: i32 = 1 << 30;
    let samples = samples.into_iter().map(|[x, y]| [x, whole(y)].map(representable));
    samples.filter(|[_, y]| second != Second::Integer || y.is_finite()).collect()
}

fn signed(rng: &mut Rng) -> f64 {
    if rng.bool() { rng.f64() } else { -rng.f64() }
}

fn draw(float: Float, rng: &mut Rng) -> f64 {
    let scale = |rng: &mut Rng, low: i32, high: i32| f64::from(rng.i32(low..=high)).exp2();
    match rng.u8(..8) {
        0 | 1 => float.decode(rng.u64(..)),
        2 => signed(rng),
        3 => 4.0 * signed(rng),
        4 => signed(rng) * scale(rng, 2, 10),
        5 => signed(rng) * scale(rng, -float.precision(), 34),
        6 => (1.0 + signed(rng) * scale(rng, -float.precision(), 0)).copysign(signed(rng)),
        _ => (signed(rng) * scale(rng, 1, 34)).round() * FRAC_PI_2,
    }
}

fn special_values(float: Float) -> Vec<f64> {
    let (smallest_normal, infinity) = (1 << (float.precision() - 1), float.encode(f64::INFINITY));
    let extremes = [1, smallest_normal - 1, smallest_normal, infinity - 1, infinity]
        .map(|bits| float.decode(bits));
    let largest_odd = f64::from(float.precision()).exp2() - 1.0;
    let magnitudes =
        [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, largest_odd, f64::NAN].into_iter().chain(extremes);
    magnitudes.flat_map(|value| [value, -value]).collect()
}

/// The neighbours of the formulas' thresholds, of overflow and underflow, and of the arguments
/// that come closest to a multiple of π/2.
fn hard_values(float: Float) -> Vec<f64> {
    let mut centres = vec![
        0.5,
        0.625,
        FRAC_1_SQRT_2,
        1.0,
        2.0,
        4.0,
        6.0,
        7.5,
        8.0,
        20.0,
        17f64.exp2(),
        30f64.exp2(),
    ];
    centres.extend([16_367_173.0 * 72f64.exp2(), 6_381_956_970_095_103.0 * 797f64.exp2()]);
    let top = float.max_exponent();
    for exponent in [top, top + 1, top - 2, top + float.precision() - 2] {
        centres.extend([1.0, LN_2, LOG10_2].map(|factor| f64::from(exponent) * factor));
    }
    let neighbours = |centre: f64| {
        (-2..=2).map(move |step| float.decode(float.encode(centre).wrapping_add_signed(step)))
    };
    centres.into_iter().flat_map(neighbours).flat_map(|value| [value, -value]).collect()
}
