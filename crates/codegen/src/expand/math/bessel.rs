//! Bessel functions of order 0 and 1.
//!
//! Near zero they are series in `x²`. Further out, `J` and `Y` are the cosine and sine of one phase
//! times one modulus, and `I` grows like `e^x / √x`; what is left of those is a polynomial in `1 / x`.

use super::algebraic::{divide, divide_widely, sqrt};
use super::constants::*;
use super::exponential::exp;
use super::formula::{Real, Table};
use super::logarithm::log;
use super::trigonometric::shifted_sine;
use std::f64::consts::FRAC_2_PI;

pub struct Order {
    is_odd: bool,
    j: &'static Table,
    y: &'static Table,
    modulus: &'static Table,
    phase: &'static Table,
    i: &'static Table,
    i_far: &'static Table,
}

pub const ORDER_0: Order = Order {
    is_odd: false,
    j: &J0,
    y: &Y0,
    modulus: &MODULUS0,
    phase: &PHASE0,
    i: &I0,
    i_far: &I0_FAR,
};

pub const ORDER_1: Order = Order {
    is_odd: true,
    j: &J1,
    y: &Y1,
    modulus: &MODULUS1,
    phase: &PHASE1,
    i: &I1,
    i_far: &I1_FAR,
};

/// `scale / x`, moved to `[-1, 1]` for the `x` from half of `scale` on.
fn inverted(x: Real, scale: f64) -> Real {
    divide(x.constant(scale), x.at_most(1e18)) - 1.0
}

impl Order {
    /// An even function as it is, or an odd one from its value at `|x|`.
    fn signed<'a>(&self, x: Real<'a>, value: Real<'a>) -> Real<'a> {
        if self.is_odd { x.bits().lt(0).negate(value) } else { value }
    }

    fn series<'a>(&self, x: Real<'a>, coefficients: &Table) -> Real<'a> {
        let even = (x * x).polynomial(coefficients);
        if self.is_odd { even * x } else { even }
    }

    /// `Y`, or a quarter turn on, `J`.
    fn wave<'a>(&self, x: Real<'a>, more_quarters: i64) -> Real<'a> {
        let inverse = inverted(x, 8.0);
        let shift = inverse.polynomial(self.phase);
        let sine = shifted_sine(x, shift, more_quarters - i64::from(self.is_odd));
        let wave = divide(inverse.polynomial(self.modulus), sqrt(x)) * sine;
        x.eq(f64::INFINITY).then_constant(0.0, wave)
    }

    pub fn j<'a>(&self, x: Real<'a>) -> Real<'a> {
        self.signed(x, x.abs().gt(4.0).select(self.wave(x.abs(), 1), self.series(x.abs(), self.j)))
    }

    pub fn y<'a>(&self, x: Real<'a>) -> Real<'a> {
        let mut near = (self.series(x, self.j) * FRAC_2_PI).fma(log(x), self.series(x, self.y));
        if self.is_odd {
            near = near - divide_widely(x.constant(FRAC_2_PI), x);
        }
        x.gt(4.0).select(self.wave(x, 0), x.eq(0.0).then_constant(f64::NEG_INFINITY, near))
    }

    pub fn i<'a>(&self, x: Real<'a>) -> Real<'a> {
        // The exponential comes as two factors, because it overflows first.
        let size = x.abs().at_most(1000.0);
        let root = exp(size * 0.5);
        let far = divide(inverted(size, 16.0).polynomial(self.i_far), sqrt(size)) * root * root;
        self.signed(x, size.gt(8.0).select(far, self.series(size, self.i)))
    }
}
