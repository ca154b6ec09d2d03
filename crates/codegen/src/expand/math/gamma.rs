//! The gamma function and its logarithm.
//!
//! A small argument is stepped down to within a half of zero, where `1 / x!` is a polynomial. A large
//! one takes Stirling's series, and a negative one is reflected: `Γ(-x) = -π / (x! sin πx)`.

use super::algebraic::{divide, divide_widely};
use super::constants::{INVERSE_FACTORIAL, STIRLING};
use super::exponential::exp_of_pair;
use super::formula::Real;
use super::logarithm::{log, log1p, precise_ln};
use super::pair::Pair;
use super::trigonometric::sinpi;
use std::f64::consts::{FRAC_1_PI, PI};

const LARGE: u8 = 8;

/// The product of those of `x - first`, `x - first - 1` and so on that `x` passes on its way to
/// within a half of zero. Each is exact.
fn steps_down(x: Real, first: u8) -> Real {
    let whole = x.nearest();
    (first..LARGE)
        .map(f64::from)
        .fold(x.constant(1.0), |product, step| whole.gt(step).select(product * (x - step), product))
}

/// `ln x!` for a positive `half`, and `ln Γ(x)` for a negative one.
fn stirling(x: Real, half: f64) -> Pair {
    let logarithm = precise_ln(x);
    let less_one = logarithm.plus_smaller(Pair { high: x.constant(-1.0), low: x.constant(0.0) });
    let series = divide(x.constant(1.0), x.at_most(1e18)).polynomial(&STIRLING);
    let root = logarithm.exactly_scaled(x.constant(half));
    less_one.scaled(x).plus_smaller(root.plus_smaller(Pair { high: series, low: x.constant(0.0) }))
}

pub fn tgamma(x: Real) -> Real {
    // From there on the result is infinite or zero.
    let size = x.abs().at_most(x.by_width(50.0, 200.0));
    let (is_large, is_negative) = (size.gt(f64::from(LARGE)), x.bits().lt(0));
    let fraction = size - size.nearest();
    let (above, below) =
        (steps_down(size, 0), fraction.polynomial(&INVERSE_FACTORIAL).fma(fraction, 1.0));
    let small = divide_widely(is_negative.select(below, above), is_negative.select(above, below));
    // The factorial, or its inverse, comes as two factors, because it leaves the range first.
    let root = exp_of_pair(stirling(size, 0.5).exactly_scaled(x.constant(0.5).copysign(x)));
    let dividend = is_large.select(root, small) * is_negative.select(x.constant(-PI), 1.0);
    let divisor = is_negative.select(sinpi(x.abs()), size);
    let gamma = divide_widely(dividend, divisor) * is_large.select(root, 1.0);
    let pole = x.eq(0.0).select(x.constant(f64::INFINITY).copysign(x), f64::NAN);
    divisor.eq(0.0).select(pole, gamma)
}

pub fn lgamma(x: Real) -> Real {
    let (size, is_negative) = (x.abs(), x.lt(0.0));
    // One rounding gives `Γ - 1`, so the zeros at 1 and 2 keep their precision.
    let fraction = size - size.nearest();
    let slope = fraction.polynomial(&INVERSE_FACTORIAL);
    let excess = (-fraction).fma(slope, steps_down(size, 1) - 1.0);
    let small = log1p(divide(excess, slope.fma(fraction, 1.0)));
    let large = stirling(size, -0.5);
    let large = size.gt(x.by_width(1e36, 1e305)).select((log(size) - 1.0) * size, large.rounded());
    let core = size.gt(f64::from(LARGE)).select(large, small);

    // Within a half of zero, `core` is that of `1 + |x|`.
    let is_stepped_up = size.nearest().eq(0.0);
    let reflection = sinpi(size).abs() * FRAC_1_PI * is_stepped_up.then_constant(1.0, size);
    let divisor = is_negative.select(reflection, is_stepped_up.select(size, 1.0));
    let logarithm = is_negative.negate(core) - log(divisor);
    let is_pole = size.eq(f64::INFINITY) | divisor.eq(0.0);
    is_pole.then_constant(f64::INFINITY, logarithm.eq(0.0).then_constant(0.0, logarithm))
}
