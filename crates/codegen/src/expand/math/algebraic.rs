//! Quotients, roots, remainders and rounding.

use super::formula::{Real, repeat};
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

pub fn round(x: Real) -> Real {
    let whole = x.trunc();
    whole + (x - whole).abs().lt(0.5).select(x.constant(0.0), 1.0).copysign(x)
}
