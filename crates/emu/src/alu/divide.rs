//! The three helpers around a division by Newton's method.
//!
//! `div_scale` moves the operands away from the ends of the exponent range, `div_fmas` does the
//! last step and moves the quotient back, and `div_fixup` supplies the special cases.
//!
//! The manuals' pseudo-code cannot be taken literally in three places, because it would not divide:
//! it scales a huge denominator up, has `div_fmas` scale in one direction only, and looks for
//! overflow in the denominator. What is here is the reading under which the sequence that AMD's
//! compiler emits is correctly rounded.

use super::number::Format;
use super::{Alu, Denormals};
use crate::mnemonic::Mnemonic;

pub(super) fn step<Float: Format>(name: Mnemonic) -> Option<Alu> {
    Some(match name.stem {
        "div_scale" => Alu::general(name, |lane| scale::<Float>(lane.sources)),
        "div_fmas" => Alu::general(name, |lane| {
            let result = if lane.condition { fma_unscaled::<Float> } else { Float::fma };
            (result(lane.sources), false)
        })
        .conditional()
        .denormals(Denormals::Keep),
        "div_fixup" | "div_fixup_legacy" => Alu::plain(name, fix_up::<Float>),
        _ => return None,
    })
}

fn scale_exponent<Float: Format>() -> i32 {
    if Float::BITS == 64 { 128 } else { 64 }
}

/// Scales `value`, which is one of the other two. The flag says that the quotient changes.
fn scale<Float: Format>([value, denominator, numerator]: [u64; 3]) -> (u64, bool) {
    if Float::magnitude(denominator) == 0 || Float::magnitude(numerator) == 0 {
        return (Float::DEFAULT_NAN, false);
    }
    let by = scale_exponent::<Float>();
    let huge_quotient = if Float::BITS == 64 { 768 } else { 96 };
    let is_tiny = |exact: f64| exact.abs() < Float::widen(Float::MIN_NORMAL);
    let tiny_reciprocal = is_tiny(Float::widen(denominator).recip());
    let tiny_quotient = is_tiny(Float::widen(numerator) / Float::widen(denominator));
    let tiny_numerator = Float::exponent(numerator) <= if Float::BITS == 64 { 53 } else { 23 };
    let both = |exponent| (Float::ldexp(value, exponent), false);
    let only = |operand, exponent| (if value == operand { both(exponent).0 } else { value }, true);
    if Float::exponent(numerator) - Float::exponent(denominator) >= huge_quotient {
        return only(denominator, by);
    }
    match (Float::exponent(denominator) == 0, tiny_reciprocal, tiny_quotient) {
        (true, ..) => both(by),
        (_, true, true) => only(denominator, -by),
        (_, true, false) => both(-by),
        (_, false, true) => only(numerator, by),
        _ if tiny_numerator => both(by),
        _ => (value, false),
    }
}

/// A multiply-add whose result is scaled back before it is rounded.
fn fma_unscaled<Float: Format>(sources @ [lhs, rhs, quotient]: [u64; 3]) -> u64 {
    let by = scale_exponent::<Float>();
    let sum = Float::fma(sources);
    if Float::exponent(quotient) > Float::BIAS {
        return Float::ldexp(sum, by);
    }
    // Rounding a second time, to a denormal, goes wrong only if the first made a tie.
    let rounded = Float::ldexp(sum, -by);
    let lost = Float::widen(sum) - Float::widen(Float::ldexp(rounded, by));
    if lost.abs() != Float::widen(Float::ldexp(1, by - 1)) {
        return rounded;
    }
    let gap = Float::widen(quotient) - Float::widen(sum);
    // Scaled up, so that the error of the first rounding cannot underflow.
    let error =
        libm::scalbn(Float::widen(lhs), by).mul_add(Float::widen(rhs), libm::scalbn(gap, by));
    match (error == 0.0, (error < 0.0) == (sum & Float::SIGN != 0)) {
        (true, _) => rounded,
        (false, true) => Float::ldexp(sum + 1, -by),
        (false, false) => Float::ldexp(sum - 1, -by),
    }
}

fn fix_up<Float: Format>([quotient, denominator, numerator]: [u64; 3]) -> u64 {
    if let Some(nan) = [numerator, denominator].into_iter().find(|&value| Float::is_nan(value)) {
        return nan | Float::QUIET;
    }
    let sign = (numerator ^ denominator) & Float::SIGN;
    let (top, bottom) = (Float::magnitude(numerator), Float::magnitude(denominator));
    let underflows =
        Float::exponent(top) - Float::exponent(bottom) < -Float::BIAS - Float::MANTISSA as i32;
    if top == bottom && (top == 0 || top == Float::INFINITY) {
        Float::DEFAULT_NAN
    } else if bottom == 0 || top == Float::INFINITY {
        sign | Float::INFINITY
    } else if bottom == Float::INFINITY || top == 0 || underflows {
        sign
    } else {
        // An overflow on the way leaves a NaN.
        sign | Float::magnitude(quotient).min(Float::INFINITY)
    }
}
