//! The error function, its relatives and their inverses.

use super::algebraic::{divide, reciprocal, sqrt};
use super::constants::{ERF, ERF_TAIL, ERFCX, ERFINV, ERFINV_FAR, ERFINV_TAIL};
use super::exponential::{exp_of_pair, finite_exp2};
use super::formula::Real;
use super::logarithm::log;
use super::pair::Pair;
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

pub fn erf(x: Real) -> Real {
    let near = (x * x).polynomial(&ERF).fma(x, x);
    let log2_of_tail = (x.abs().at_most(x.by_width(4.0, 6.0)) - 1.0).polynomial(&ERF_TAIL);
    let tail = if x.is_double() { finite_exp2(log2_of_tail) } else { log2_of_tail.native_exp2() };
    x.abs().lt(1.0).select(near, (-tail + 1.0).copysign(x))
}

/// `erfcx` of a positive number. It falls like `1 / x`, and what is left without that is nearly flat
/// in a variable that maps all of the half-line to `[-1, 1]`.
fn scaled_tail(x: Real) -> Real {
    let near = x.at_most(1e18);
    let flat = divide(near - 4.0, near + 4.0).polynomial(&ERFCX);
    // Both are scaled down, so that the divisor's reciprocal is a normal number.
    let tail = divide(flat.fma(1.0 / 256.0, 1.0 / 256.0), x.fma(2.0 / 256.0, 1.0 / 256.0));
    x.eq(f64::INFINITY).then_constant(0.0, x.eq(0.0).then_constant(1.0, tail))
}

/// `e^(factor x²)`, for a factor that is a power of two or its negative.
fn gaussian(x: Real, factor: f64) -> Real {
    exp_of_pair(Pair::product(x * factor, x))
}

pub fn erfc(x: Real) -> Real {
    let tail = gaussian(x, -1.0) * scaled_tail(x.abs());
    x.lt(0.0).select(-tail + 2.0, tail)
}

pub fn erfcx(x: Real) -> Real {
    let tail = scaled_tail(x.abs());
    x.lt(0.0).select(gaussian(x, 1.0).fma(2.0, -tail), tail)
}

pub fn ncdf(x: Real) -> Real {
    let tail = gaussian(x, -0.5) * (scaled_tail(x.abs() * FRAC_1_SQRT_2) * 0.5);
    x.lt(0.0).select(tail, -tail + 1.0)
}

/// `erfinv(x)`, given `1 - x²` with all its precision. It is `x` times a smooth function of that
/// number's logarithm (Giles, "Approximating the erfinv function").
fn inverse<'a>(x: Real<'a>, one_less_square: Real<'a>) -> Real<'a> {
    let depth = -log(one_less_square);
    let tail = || {
        let root = sqrt(depth);
        let far = reciprocal(sqrt(root)).fma(8.0, -2.5).polynomial(&ERFINV_FAR).fma(root, root);
        let factor = root.lt(4.0).select((root - 3.25).polynomial(&ERFINV_TAIL), far);
        (depth.eq(f64::INFINITY).select(depth, factor), x.int(0))
    };
    x * depth.gt(6.25).branch(tail, ((depth - 3.125).polynomial(&ERFINV), x.int(0))).0
}

pub fn erfinv(x: Real) -> Real {
    inverse(x, (-x).fma(x, 1.0))
}

pub fn erfcinv(x: Real) -> Real {
    inverse(-x + 1.0, x * (-x + 2.0))
}

pub fn ncdfinv(x: Real) -> Real {
    inverse(x.fma(2.0, -1.0), x * 4.0 * (-x + 1.0)) * SQRT_2
}
