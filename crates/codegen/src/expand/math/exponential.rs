//! The exponentials, and the functions that are made of them.

use super::algebraic::reciprocal;
use super::constants::{EXP2, EXPM1, LN_2, LOG2_10, LOG2_E, SINH, TANH};
use super::formula::{Real, State, Table};
use super::pair::Pair;

/// Past this, every exponential has overflowed or underflowed.
pub fn limit(like: Real) -> f64 {
    like.by_width(160.0, 1100.0)
}

fn clamped(x: Real) -> Real {
    x.at_most(limit(x)).at_least(-limit(x))
}

/// `2^x` for `|x|` up to a half.
fn exp2_near_zero(x: Real) -> Real {
    if x.is_double() { x.polynomial(&EXP2).fma(x, 1.0) } else { x.native_exp2() }
}

/// Splits `x log₂(base)` into a fraction, which keeps its precision, and a whole number.
fn reduce<'a>(x: Real<'a>, log2_base: &Table) -> State<'a> {
    let factor = Pair::constant(log2_base, x);
    let whole = (x * factor.high).nearest();
    (x.fma(factor.low, x.fma(factor.high, -whole)), whole.to_int())
}

fn power<'a>(x: Real<'a>, log2_base: &Table) -> Real<'a> {
    let (fraction, whole) = reduce(x, log2_base);
    exp2_near_zero(fraction).ldexp(whole)
}

pub fn exp(x: Real) -> Real {
    power(clamped(x), &LOG2_E)
}

pub fn exp10(x: Real) -> Real {
    power(clamped(x), &LOG2_10)
}

pub fn exp2(x: Real) -> Real {
    if x.is_double() {
        return finite_exp2(clamped(x));
    }
    // The instruction gives no denormals, so those are computed 2⁶⁴ times too large.
    let is_tiny = x.lt(-126.0);
    let raised = (x + is_tiny.select(x.constant(64.0), 0.0)).native_exp2();
    raised.ldexp(is_tiny.select_int(x.int(-64), 0))
}

pub fn finite_exp2(x: Real) -> Real {
    let whole = x.nearest();
    exp2_near_zero(x - whole).ldexp(whole.to_int())
}

/// `e^x`. The low part is ignored where the high one decides alone, since it may be a NaN there.
pub fn exp_of_pair(x: Pair) -> Real {
    let low = x.high.abs().lt(limit(x.high)).select(x.low, 0.0);
    let (fraction, whole) = reduce(clamped(x.high), &LOG2_E);
    exp2_near_zero(low.fma(std::f64::consts::LOG2_E, fraction)).ldexp(whole)
}

/// With `x = n ln 2 + r`, this is `2^n (e^r - 1) + (2^n - 1)`.
pub fn expm1(x: Real) -> Real {
    let (bounded, ln_2) = (clamped(x), Pair::constant(&LN_2, x));
    let whole = (bounded * std::f64::consts::LOG2_E).nearest();
    let rest = (-whole).fma(ln_2.low, (-whole).fma(ln_2.high, bounded));
    let near_zero = (rest * rest.polynomial(&EXPM1)).fma(rest, rest);
    // 2^n may overflow where the result doesn't. From 2⁶⁴ on, the 1 is lost anyway.
    let first_scaling = whole.to_int().min(64);
    let scale = x.constant(1.0).ldexp(first_scaling);
    scale.fma(near_zero, scale - 1.0).ldexp(whole.to_int() - first_scaling).copysign(x)
}

/// `(e^|x| + sign e^-|x|) / 2`. Halving comes first, because `e^|x|` overflows sooner.
fn mean_of_exponentials(x: Real, sign: f64) -> Real {
    let (fraction, whole) = reduce(x.abs().at_most(limit(x)), &LOG2_E);
    let half = exp2_near_zero(fraction).ldexp(whole - 1);
    reciprocal(half.at_most(1e18)).fma(0.25 * sign, half)
}

pub fn sinh(x: Real) -> Real {
    x.abs().lt(1.0).select(x.odd_series(&SINH), mean_of_exponentials(x, -1.0)).copysign(x)
}

pub fn cosh(x: Real) -> Real {
    mean_of_exponentials(x, 1.0)
}

pub fn tanh(x: Real) -> Real {
    let growth = power(x.abs().at_most(20.0) * 2.0, &LOG2_E);
    let far = reciprocal(growth + 1.0).fma(-2.0, 1.0);
    x.abs().lt(0.625).select(x.odd_series(&TANH), far).copysign(x)
}
