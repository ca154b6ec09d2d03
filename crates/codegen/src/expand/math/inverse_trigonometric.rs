//! The inverses of sine, cosine and tangent.

use super::algebraic::{divide_widely, reciprocal, sqrt};
use super::constants::{ASIN, ATAN, HALF_PI, INVERSE_PI};
use super::formula::{Bool, Real};
use super::pair::Pair;

/// `quarters` quarter turns less `angle`.
fn short_of(quarters: f64, angle: Real) -> Real {
    let half_pi = angle.numbers(&HALF_PI);
    (-angle + quarters * half_pi[0]) + quarters * half_pi[1]
}

/// Whether `|x|` is under a half; and `asin |x|` if it is, or else half of `acos |x|`, which is
/// `asin √((1 - |x|) / 2)`.
fn folded_asin(x: Real) -> (Bool, Real) {
    let is_small = x.abs().lt(0.5);
    let square = is_small.select(x * x, x.abs().fma(-0.5, 0.5));
    let sine = is_small.select(x.abs(), sqrt(square));
    (is_small, (square * square.polynomial(&ASIN)).fma(sine, sine))
}

pub fn asin(x: Real) -> Real {
    let (is_small, angle) = folded_asin(x);
    is_small.select(angle, short_of(1.0, angle * 2.0)).copysign(x)
}

pub fn acos(x: Real) -> Real {
    let (is_small, angle) = folded_asin(x);
    let near_an_end = x.lt(0.0).select(short_of(2.0, angle * 2.0), angle * 2.0);
    is_small.select(short_of(1.0, angle.copysign(x)), near_an_end)
}

pub fn atan(x: Real) -> Real {
    let is_steep = x.abs().gt(1.0);
    let angle = is_steep.select(reciprocal(x.abs().at_most(1e30)), x.abs()).odd_series(&ATAN);
    is_steep.select(short_of(1.0, angle), angle).copysign(x)
}

pub fn atan2<'a>(y: Real<'a>, x: Real<'a>) -> Real<'a> {
    let is_steep = y.abs().gt(x.abs());
    let (short, long) = (is_steep.select(x, y).abs(), is_steep.select(y, x).abs());
    let ratio = divide_widely(short, long);
    let has_no_ratio = long.eq(0.0) | long.eq(f64::INFINITY);
    let slope = has_no_ratio.select(short.eq(f64::INFINITY).select(x.constant(1.0), 0.0), ratio);

    let in_octant = slope.odd_series(&ATAN);
    let in_quadrant = is_steep.select(short_of(1.0, in_octant), in_octant);
    let in_half = x.bits().lt(0).select(short_of(2.0, in_quadrant), in_quadrant);
    x.unordered(y).select(x + y, in_half.copysign(y))
}

pub fn in_half_turns(angle: Real) -> Real {
    let factor = Pair::constant(&INVERSE_PI, angle);
    angle.fma(factor.high, angle * factor.low)
}
