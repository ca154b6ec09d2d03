//! Quotients, roots, remainders and rounding.

use super::formula::{Real, State, repeat};
use cranelift_codegen::ir::types::F32;

/// `1 / x` within 1 ULP, where both are normal numbers.
pub fn reciprocal(x: Real) -> Real {
    let newton_steps = x.by_width(0, 2);
    (0..newton_steps).fold(x.native_rcp(), |guess, _| (-x).fma(guess, 1.0).fma(guess, guess))
}

/// The quotient, all but correctly rounded, with [`reciprocal`]'s condition on the divisor.
pub fn divide<'a>(dividend: Real<'a>, divisor: Real<'a>) -> Real<'a> {
    let inverse = reciprocal(divisor);
    let guess = dividend * inverse;
    (-guess).fma(divisor, dividend).fma(inverse, guess)
}

/// The quotient of any two finite numbers but zero.
pub fn divide_widely<'a>(dividend: Real<'a>, divisor: Real<'a>) -> Real<'a> {
    divide(dividend.mantissa(), divisor.mantissa()).ldexp(dividend.exponent() - divisor.exponent())
}

/// The square root within 1 ULP, of anything but an infinity or a number near the denormals.
pub fn sqrt(x: Real) -> Real {
    if !x.is_double() {
        return x.native_sqrt();
    }
    let inverse = x.native_rsq();
    let half_inverse = inverse * 0.5;
    let root = (0..2).fold(x * inverse, |root, _| (-root).fma(root, x).fma(half_inverse, root));
    x.eq(0.0).select(x, root)
}

pub fn cbrt(x: Real) -> Real {
    let third_of_exponent = (x.exponent().to_real(F32) * (1.0 / 3.0)).nearest().to_int();
    let reduced = x.abs().ldexp(third_of_exponent * -3);
    let guess = (reduced.convert(F32).native_log2() * (1.0 / 3.0)).native_exp2();
    let inverse_slope = (guess * guess * 3.0).native_rcp().convert(x.ty());
    let root = (0..x.by_width(1, 2)).fold(guess.convert(x.ty()), |root, _| {
        (-(root * root)).fma(root, reduced).fma(inverse_slope, root)
    });
    let is_own_root = x.eq(0.0) | x.abs().eq(f64::INFINITY);
    is_own_root.select(x, root.ldexp(third_of_exponent).copysign(x))
}

pub fn hypot<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let (x, y) = (x.abs(), y.abs());
    let exponent = x.gt(y).select(x, y).exponent();
    let [near_x, near_y] = [x, y].map(|side| side.ldexp(exponent.negate()));
    let length = sqrt(near_x.fma(near_x, near_y * near_y)).ldexp(exponent);
    (x.eq(f64::INFINITY) | y.eq(f64::INFINITY)).select(x.constant(f64::INFINITY), length)
}

/// Long division of the mantissas, in digits a few bits shorter than they are. A digit may be off
/// by one: the remainder stays smaller than the divisor, so that it is exact.
pub fn fmod<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let divisor = y.abs().mantissa();
    let inverse = reciprocal(divisor);
    let start = (x.abs().mantissa(), x.exponent() - y.exponent());
    let (signed, _) = repeat(start, |(remainder, bits_left)| {
        let bits = bits_left.min(x.by_width(20, 49));
        let dividend = remainder.ldexp(bits);
        let digit = (dividend * inverse).nearest();
        let bits_left = bits_left - bits;
        (((-digit).fma(divisor, dividend), bits_left), bits_left.gt(0))
    });
    let remainder = signed.lt(0.0).select(signed + divisor, signed).ldexp(y.exponent());
    x.abs().lt(y.abs()).select(x, remainder.copysign(x))
}

/// IEEE 754's remainder, and the low `bits` bits of its quotient's magnitude. Those come from
/// subtractions of the divisor's doublings, which are exact.
fn remainder_and_quotient<'a>(x: Real<'a>, y: Real<'a>, bits: i64) -> State<'a> {
    let doubled = |times: i64| y.abs() * (1 << times) as f64;
    let start = (fmod(x.abs(), doubled(bits)), x.int(0));
    let (rest, quotient) = (0..bits).rev().fold(start, |(rest, quotient), bit| {
        let fits = rest.ge(doubled(bit));
        (fits.select(rest - doubled(bit), rest), fits.select_int(quotient | 1 << bit, quotient))
    });
    let twice = rest * 2.0;
    let rounds_up = twice.gt(y.abs()) | (twice.eq(y.abs()) & (quotient & 1).ne(0));
    let rest = rounds_up.select(rest - y.abs(), rest);
    (x.bits().lt(0).negate(rest), rounds_up.select_int(quotient + 1, quotient) & ((1 << bits) - 1))
}

pub fn remainder<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    remainder_and_quotient(x, y, 1).0
}

pub fn quotient<'a>(x: Real<'a>, y: Real<'a>) -> Real<'a> {
    let magnitude = remainder_and_quotient(x, y, 7).1.to_real(x.ty());
    (x.bits().lt(0) ^ y.bits().lt(0)).negate(magnitude)
}

pub fn round(x: Real) -> Real {
    let whole = x.trunc();
    whole + (x - whole).abs().lt(0.5).select(x.constant(0.0), 1.0).copysign(x)
}
