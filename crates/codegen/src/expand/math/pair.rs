//! Arithmetic on unevaluated sums of two floats, which carry about twice the precision.

use super::algebraic::reciprocal;
use super::formula::{Int, Real, Table};

/// `high + low`, where `low` is of the order of `high`'s rounding error.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Real<'a>,
    pub low: Real<'a>,
}

impl<'a> Pair<'a> {
    /// The table's first two parts, in the type of `like`.
    pub fn constant(table: &Table, like: Real<'a>) -> Self {
        let parts = like.numbers(table);
        Self { high: like.constant(parts[0]), low: like.constant(parts[1]) }
    }

    /// An integer in the type of `like`, which may be too narrow to hold it alone.
    pub fn from_int(number: Int<'a>, like: Real<'a>) -> Self {
        let high = number.to_real(like.ty());
        Self { high, low: (number - high.to_int()).to_real(like.ty()) }
    }

    /// The exact sum.
    pub fn sum(left: Real<'a>, right: Real<'a>) -> Self {
        let high = left + right;
        let from_right = high - left;
        Self { high, low: (left - (high - from_right)) + (right - from_right) }
    }

    /// The exact sum, where `large` is zero or has no smaller an exponent than `small`.
    pub fn ordered_sum(large: Real<'a>, small: Real<'a>) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }

    /// The exact product. Its high part is an `fma` so that it can't fuse with a later addition.
    pub fn product(left: Real<'a>, right: Real<'a>) -> Self {
        let high = left.fma(right, 0.0);
        Self { high, low: left.fma(right, -high) }
    }

    pub fn scaled(self, factor: Real<'a>) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.fma(factor, low) }
    }

    pub fn times(self, other: Self) -> Self {
        let Self { high, low } = self.scaled(other.high);
        Self { high, low: self.high.fma(other.low, low) }
    }

    pub fn reciprocal(self) -> Self {
        let high = reciprocal(self.high);
        Self { high, low: (-self.low).fma(high, (-self.high).fma(high, 1.0)) * high }
    }

    /// The product with a power of two, or its negative.
    pub fn exactly_scaled(self, factor: Real<'a>) -> Self {
        Self { high: self.high * factor, low: self.low * factor }
    }

    /// The sum, with the condition of [`Self::ordered_sum`].
    pub fn plus_smaller(self, small: Self) -> Self {
        let Self { high, low } = Self::ordered_sum(self.high, small.high);
        Self { high, low: low + (self.low + small.low) }
    }

    pub fn rounded(self) -> Real<'a> {
        self.high + self.low
    }
}
