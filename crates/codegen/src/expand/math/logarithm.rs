//! The logarithms, and `pow`.
//!
//! `f32` logarithms use the hardware's. The rest write `x = m 2^e` with `m` within a factor of √2
//! of 1, and sum `ln m = 2 atanh((m - 1) / (m + 1))` in pairs of floats.

use super::algebraic::{divide, reciprocal};
use super::constants::{ATANH, LN_2, LOG2_E, LOG10_2, LOG10_E, TWO_THIRDS};
use super::exponential::exp_of_pair;
use super::formula::{Real, Table};
use super::pair::Pair;
use cranelift_codegen::ir::types::F32;
use std::f64::consts::FRAC_1_SQRT_2;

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

pub fn pow<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let Pair { high, low } = ln(x.abs(), precise_tail);
    let logarithm = Pair { high: or_special(x.abs(), high), low };
    signed_power(x, y, exp_of_pair(logarithm.scaled(y)))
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
