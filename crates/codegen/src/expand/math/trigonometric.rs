//! Sine, cosine and tangent, for arguments of any size.
//!
//! The argument is reduced to a whole number of quarter turns and a rest of about ±π/4.

use super::algebraic::divide;
use super::constants::{COS, HALF_PI, SIN, TWO_OVER_PI};
use super::formula::{Int, Operand, Real, State};
use super::pair::Pair;
use cranelift_codegen::ir::types::{I32, I64};
use std::f64::consts::FRAC_2_PI;

pub fn sin(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    x.bits().lt(0).negate(sine(rest, quarters))
}

pub fn cos(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    sine(rest, quarters + 1)
}

pub fn sin_and_cos(x: Real) -> [Real; 2] {
    let (rest, quarters) = reduce(x.abs());
    let (sin, cos) = (rest.odd_series(&SIN), cosine_near_zero(rest));
    [x.bits().lt(0).negate(turned(sin, cos, quarters)), turned(sin, cos, quarters + 1)]
}

pub fn tan(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    let (sin, cos, is_odd) = (rest.odd_series(&SIN), cosine_near_zero(rest), (quarters & 1).ne(0));
    (x.bits().lt(0) ^ is_odd).negate(divide(is_odd.select(cos, sin), is_odd.select(sin, cos)))
}

pub fn sinpi(x: Real) -> Real {
    x.bits().lt(0).negate(sine_of_half_turns(x.abs(), 0))
}

pub fn cospi(x: Real) -> Real {
    sine_of_half_turns(x.abs(), 1)
}

pub fn tanpi(x: Real) -> Real {
    let (sin, cos) = (sinpi(x), cospi(x));
    cos.eq(0.0).select(sin * f64::INFINITY, cos.abs().eq(1.0).select(sin * cos, divide(sin, cos)))
}

/// The sine of `πx` and some quarter turns more, where `x` is not negative. A zero is positive.
fn sine_of_half_turns(x: Real, more_quarters: i64) -> Real {
    let in_turn = (x * 0.5).trunc().fma(-2.0, x);
    let quarters = (in_turn * 2.0).nearest();
    let (rest, half_pi) = (in_turn.fma(2.0, -quarters), Pair::constant(&HALF_PI, x));
    let sine = sine(rest.fma(half_pi.high, rest * half_pi.low), quarters.to_int() + more_quarters);
    sine.eq(0.0).then_constant(0.0, sine)
}

/// The sine of `angle + shift` and some quarter turns more. `shift` is small, and is not lost beside
/// a large angle.
pub fn shifted_sine<'a>(angle: Real<'a>, shift: Real<'a>, more_quarters: i64) -> Real<'a> {
    let (rest, quarters) = reduce(angle);
    let (rest, carried) = reduce_small(rest + shift);
    sine(rest, quarters + carried + more_quarters)
}

fn sine<'a>(rest: Real<'a>, quarters: Int<'a>) -> Real<'a> {
    let cos = cosine_near_zero(rest);
    turned(rest.odd_series(&SIN), cos, quarters)
}

/// The sine of an angle and some quarter turns more.
fn turned<'a>(sin: Real<'a>, cos: Real<'a>, quarters: Int<'a>) -> Real<'a> {
    (quarters & 2).ne(0).negate((quarters & 1).ne(0).select(cos, sin))
}

fn cosine_near_zero(x: Real) -> Real {
    let square = x * x;
    square.polynomial(&COS).fma(square, 1.0)
}

/// Subtracts multiples of π/2 in three parts (Cody and Waite).
fn reduce_small(angle: Real) -> State {
    let quarters = (angle * FRAC_2_PI).nearest();
    let parts = angle.numbers(&HALF_PI).into_iter();
    (parts.fold(angle, |rest, part| quarters.fma(-part, rest)), quarters.to_int())
}

fn reduce(angle: Real) -> State {
    let reduced = reduce_small(angle);
    let is_huge = angle.gt(angle.by_width(131_072.0, 1_073_741_824.0)) & angle.lt(f64::INFINITY);
    is_huge.branch(|| reduce_huge(angle), reduced)
}

/// Multiplies the mantissa by only those bits of 2/π that affect the product modulo 4 (Payne and
/// Hanek). The product is in fixed point, with two bits before the point.
fn reduce_huge(angle: Real) -> State {
    let (fraction_bits, bias) = angle.by_width((23, 127), (52, 1023));
    let bits = angle.bits();
    let mantissa = (bits & ((1 << fraction_bits) - 1) | 1 << fraction_bits).resize(I64);
    // The table's bit 62 is worth 2. Each doubling of the mantissa's unit moves the window one on.
    let start = (bits >> fraction_bits).resize(I32) + (62 - bias - fraction_bits);
    let last_start = 62 + bias - fraction_bits;
    let window = bits_of_two_over_pi(start, last_start as usize, angle.by_width(2, 3));

    let mut top = mantissa * window[0] + mantissa.mul_high(window[1]);
    let mut below_top = None;
    // An `f64` can be within 2⁻⁶¹ of a multiple of π/2, so it needs a second word of the product.
    if let Some(&third) = window.get(2) {
        let carried = mantissa.mul_high(third);
        let next = mantissa * window[1] + carried;
        top = top + next.below(carried).select_int(1.beside(top), 0);
        below_top = Some((next >> 1).to_real(angle.ty()));
    }
    let quarters = ((top + (1 << 61)) >> 62).resize(I32);
    let leading = (top << 2).to_real(angle.ty());
    let fraction = below_top.map_or(leading, |next| next.fma(2f64.powi(-61), leading));
    let (fraction, half_pi) = (fraction * 2f64.powi(-64), Pair::constant(&HALF_PI, angle));
    (fraction.fma(half_pi.high, fraction * half_pi.low), quarters)
}

/// `count` words of 2/π from the bit `start` on. Selects shift the table by each power of two in
/// turn, so that it needs no memory.
fn bits_of_two_over_pi(start: Int, last_start: usize, count: usize) -> Vec<Int> {
    let wide_start = start.resize(I64);
    let table = &TWO_OVER_PI[..=last_start / 64 + count];
    let mut words: Vec<_> = table.iter().map(|&word| (word as i64).beside(wide_start)).collect();
    for bit in (0..=(last_start / 64).ilog2()).rev() {
        let (distance, is_set) = (1 << bit, (start & (64 << bit)).ne(0));
        for index in 0..words.len() - distance {
            words[index] = is_set.select_int(words[index + distance], words[index]);
        }
        words.truncate(count + distance);
    }
    // Shifts count modulo 64, so the right shift by `64 - start` is made in two steps.
    let (left, right) = (start, start.negate() - 1);
    words.windows(2).map(|pair| pair[0] << left | pair[1] >> 1 >> right).collect()
}
