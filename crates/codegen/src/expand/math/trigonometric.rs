//! Sine, cosine and tangent, for arguments of any size.
//!
//! The argument is reduced to a whole number of quarter turns and a rest of about ±π/4.

use super::algebraic::divide;
use super::constants::{COS, HALF_PI, SIN, TWO_OVER_PI};
use super::formula::{Bool, Int, Operand, Real, State};
use super::pair::Pair;
use cranelift_codegen::ir::types::{I32, I64};
use std::f64::consts::FRAC_2_PI;

pub fn sin(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    negate_if(x.bits().lt(0), sine(rest, quarters))
}

pub fn cos(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    sine(rest, quarters + 1)
}

pub fn tan(x: Real) -> Real {
    let (rest, quarters) = reduce(x.abs());
    let (sin, cos, is_odd) = (rest.odd_series(&SIN), cosine_near_zero(rest), (quarters & 1).ne(0));
    negate_if(x.bits().lt(0) ^ is_odd, divide(is_odd.select(cos, sin), is_odd.select(sin, cos)))
}

fn sine<'a>(rest: Real<'a>, quarters: Int<'a>) -> Real<'a> {
    let in_first_half = (quarters & 1).ne(0).select(cosine_near_zero(rest), rest.odd_series(&SIN));
    negate_if((quarters & 2).ne(0), in_first_half)
}

fn cosine_near_zero(x: Real) -> Real {
    let square = x * x;
    square.polynomial(&COS).fma(square, 1.0)
}

fn negate_if<'a>(condition: Bool<'a>, x: Real<'a>) -> Real<'a> {
    condition.select(-x, x)
}

/// Subtracts multiples of π/2 in three parts (Cody and Waite), while those are enough.
fn reduce(angle: Real) -> State {
    let quarters = (angle * FRAC_2_PI).nearest();
    let parts = angle.numbers(&HALF_PI).into_iter();
    let rest = parts.fold(angle, |rest, part| quarters.fma(-part, rest));
    let is_huge = angle.gt(angle.by_width(131_072.0, 1_073_741_824.0)) & angle.lt(f64::INFINITY);
    is_huge.branch(|| reduce_huge(angle), (rest, quarters.to_int()))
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
