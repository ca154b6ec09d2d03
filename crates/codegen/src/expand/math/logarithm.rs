//! The logarithms, the powers, and the inverse hyperbolic functions.
//!
//! `f32` logarithms use the hardware's. The rest write `x = m 2^e` with `m` within a factor of √2
//! of 1, and sum `ln m = 2 atanh((m - 1) / (m + 1))` in pairs of floats.

use super::algebraic::{divide, reciprocal, sqrt};
use super::constants::{ATANH, LN_2, LOG2_E, LOG10_2, LOG10_E, TWO_THIRDS};
use super::exponential::exp_of_pair;
use super::formula::{Int, Real, Table};
use super::pair::Pair;
use cranelift_codegen::ir::types::F32;
use std::f64::consts::{self, FRAC_1_SQRT_2};

pub fn log(x: Real) -> Real {
    if x.is_double() { or_special(x, ln(x, rough_tail).rounded()) } else { from_log2(x, &LN_2) }
}

pub fn log10(x: Real) -> Real {
    if x.is_double() { from_ln(x, &LOG10_E) } else { from_log2(x, &LOG10_2) }
}

pub fn log2(x: Real) -> Real {
    if x.is_double() {
        return from_ln(x, &LOG2_E);
    }
    // The instruction takes no denormals, so those are made 2³² times larger.
    let is_tiny = x.lt(f64::from(f32::MIN_POSITIVE));
    let raised = x.ldexp(is_tiny.select_int(x.int(32), 0));
    raised.native_log2() - is_tiny.select(x.constant(32.0), 0.0)
}

fn from_log2<'a>(x: Real<'a>, log_of_2: &Table) -> Real<'a> {
    let (log2, factor) = (log2(x), Pair::constant(log_of_2, x));
    log2.fma(factor.high, log2 * factor.low)
}

fn from_ln<'a>(x: Real<'a>, log_of_e: &Table) -> Real<'a> {
    or_special(x, ln(x, rough_tail).times(Pair::constant(log_of_e, x)).rounded())
}

/// `ln(high + low) = ln(high) + low / high`, where the pair is `1 + x` exactly.
pub fn log1p(x: Real) -> Real {
    let sum = Pair::sum(x.constant(1.0), x);
    let Pair { high, low } = ln(sum.high, rough_tail);
    or_special(sum.high, high + (low + divide(sum.low, sum.high))).copysign(x)
}

/// From here on, `√(x² ± 1)` is `x`, and `ln(1 + x)` is `ln x`.
fn huge(like: Real) -> f64 {
    like.by_width(1e9, 1e18)
}

/// `ln(1 + excess)`, or `ln 2x` where `x` is too large to be squared.
fn area<'a>(x: Real<'a>, excess: Real<'a>) -> Real<'a> {
    let is_huge = x.gt(huge(x));
    log1p(is_huge.select(x, excess)) + is_huge.select(x.constant(consts::LN_2), 0.0)
}

pub fn asinh(x: Real) -> Real {
    area(x.abs(), x.abs() + divide(x * x, sqrt(x.fma(x, 1.0)) + 1.0)).copysign(x)
}

pub fn acosh(x: Real) -> Real {
    let past = x - 1.0;
    x.lt(1.0).then_constant(f64::NAN, area(x, past + sqrt(past.fma(past, past * 2.0))))
}

pub fn atanh(x: Real) -> Real {
    let inside = log1p(divide(x.abs() * 2.0, -x.abs() + 1.0)) * 0.5;
    let beyond = x.abs().eq(1.0).select(x.constant(f64::INFINITY), f64::NAN);
    x.abs().lt(1.0).select(inside, beyond).copysign(x)
}

/// `ln |x|`, precise enough to be multiplied by any exponent whose power is finite.
pub fn precise_ln(x: Real) -> Pair {
    let Pair { high, low } = ln(x.abs(), precise_tail);
    Pair { high: or_special(x.abs(), high), low }
}

pub fn pow<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    signed_power(x, y, exp_of_pair(precise_ln(x).scaled(y)))
}

pub fn powr<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    x.lt(0.0).then_constant(f64::NAN, exp_of_pair(precise_ln(x).scaled(y)))
}

pub fn pown<'a>(x: Real<'a>, n: Int<'a>) -> Real<'a> {
    let magnitude = exp_of_pair(precise_ln(x).times(Pair::from_int(n, x)));
    n.eq(0).then_constant(1.0, (n & 1).ne(0).select(magnitude.copysign(x), magnitude))
}

pub fn rootn<'a>(x: Real<'a>, n: Int<'a>) -> Real<'a> {
    let magnitude = exp_of_pair(precise_ln(x).times(Pair::from_int(n, x).reciprocal()));
    let even_root = (x.lt(0.0) | n.eq(0)).then_constant(f64::NAN, magnitude);
    (n & 1).ne(0).select(magnitude.copysign(x), even_root)
}

/// `x^y` with C's special cases, given `magnitude = e^(y ln |x|)`.
pub fn signed_power<'a>(x: Real<'a>, y: Real<'a>, magnitude: Real<'a>) -> Real<'a> {
    let half = y * 0.5;
    let is_odd = y.trunc().eq(y) & half.trunc().ne(half);
    let is_complex = x.lt(0.0) & x.gt(f64::NEG_INFINITY) & y.trunc().ne(y);
    let is_one = x.eq(1.0) | y.eq(0.0) | (x.eq(-1.0) & y.abs().eq(f64::INFINITY));
    let signed = is_odd.select(magnitude.copysign(x), magnitude);
    is_one.select(x.constant(1.0), is_complex.select(x.constant(f64::NAN), signed))
}

/// `logarithm` if `x` is positive and finite. Otherwise the hardware's answer is right in any base.
fn or_special<'a>(x: Real<'a>, logarithm: Real<'a>) -> Real<'a> {
    let special = x.mantissa().convert(F32).native_log2().convert(x.ty());
    (x.gt(0.0) & x.lt(f64::INFINITY)).select(logarithm, special)
}

/// `ln x` for a positive, finite `x`. `tail` gives `2 atanh(s) - 2s`.
fn ln<'a>(x: Real<'a>, tail: fn(Pair<'a>) -> Pair<'a>) -> Pair<'a> {
    let doublings = x.mantissa().lt(FRAC_1_SQRT_2).select_int(x.int(1), 0);
    let mantissa = x.mantissa().ldexp(doublings);
    let exponent = (x.exponent() - doublings).to_real(x.ty());

    // With f = m - 1, which is exact, the quotient s = f / (2 + f) misses by (f - 2s - sf) / (2 + f).
    let excess = mantissa - 1.0;
    let inverse = reciprocal(mantissa + 1.0);
    let high = excess * inverse;
    let low = (-high).fma(excess, high.fma(-2.0, excess)) * inverse;

    let series = Pair { high: high * 2.0, low: low * 2.0 }.plus_smaller(tail(Pair { high, low }));
    Pair::constant(&LN_2, x).scaled(exponent).plus_smaller(series)
}

/// The tail is under a hundredth of the sum, so a logarithm needs it only in working precision.
fn rough_tail(ratio: Pair) -> Pair {
    let square = ratio.high * ratio.high;
    let factor = square.polynomial(&ATANH).fma(square, 2.0 / 3.0);
    Pair { high: ratio.high * square * factor, low: square.constant(0.0) }
}

/// `pow` multiplies the logarithm's error by up to 745, so it needs more.
fn precise_tail(ratio: Pair) -> Pair {
    let square = ratio.times(ratio);
    let two_thirds = Pair::constant(&TWO_THIRDS, ratio.high);
    let factor = two_thirds.plus_smaller(square.scaled(square.high.polynomial(&ATANH)));
    ratio.times(square).times(factor)
}
