//! A set of integers, told by its bounds and its known bits, and arithmetic on such sets.
//!
//! All arithmetic is that of `i64`. An integer of a narrower type stands for its sign extension, so
//! its arithmetic is followed by [`Range::wrap`].

use cranelift_codegen::ir::condcodes::IntCC;

const SIGN: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub min: i64,
    pub max: i64,
    /// The bits that are clear in every member.
    pub zeros: u64,
    /// The bits that are set in every member.
    pub ones: u64,
}

impl Range {
    pub const ANY: Self = Self { min: i64::MIN, max: i64::MAX, zeros: 0, ones: 0 };
    pub const TRUTH: Self = Self { min: 0, max: 1, zeros: !1, ones: 0 };

    /// Lets the bounds and the bits sharpen each other. If they contradict each other the code
    /// can't be reached, and any answer will do.
    fn new(min: i64, max: i64, zeros: u64, ones: u64) -> Self {
        let unknown = !(zeros | ones);
        let mut min = min.max((ones | unknown & SIGN) as i64);
        let mut max = max.min((ones | unknown & !SIGN) as i64);
        let known_low_bits = unknown.wrapping_sub(1) & !unknown & !SIGN;
        min = min.saturating_add((ones.wrapping_sub(min as u64) & known_low_bits) as i64);
        max = max.saturating_sub(((max as u64).wrapping_sub(ones) & known_low_bits) as i64);
        if min >= max || zeros & ones != 0 {
            return Self::exactly(min);
        }
        let shared = !(u64::MAX >> (min ^ max).leading_zeros());
        Self { min, max, zeros: zeros | !min as u64 & shared, ones: ones | min as u64 & shared }
    }

    pub const fn exactly(number: i64) -> Self {
        Self { min: number, max: number, zeros: !number as u64, ones: number as u64 }
    }

    pub fn between(min: i64, max: i64) -> Self {
        Self::new(min, max, 0, 0)
    }

    pub fn with_bits(zeros: u64, ones: u64) -> Self {
        Self::new(i64::MIN, i64::MAX, zeros, ones)
    }

    /// Every integer of a type with so many bits.
    pub const fn of_width(bits: u32) -> Self {
        Self { min: i64::MIN >> (64 - bits), max: i64::MAX >> (64 - bits), zeros: 0, ones: 0 }
    }

    pub fn multiple_of(power_of_two: u64) -> Self {
        Self::with_bits(power_of_two - 1, 0)
    }

    fn unsigned_between(min: u64, max: u64) -> Self {
        if (min ^ max) & SIGN == 0 { Self::between(min as i64, max as i64) } else { Self::ANY }
    }

    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_within(self, min: i64, max: i64) -> bool {
        min <= self.min && self.max <= max
    }

    /// Whether every member is an integer of a type with so many bits.
    pub fn fits(self, bits: u32) -> bool {
        let all = Self::of_width(bits);
        self.is_within(all.min, all.max)
    }

    /// Whether every member is true, as a condition, or none is.
    pub fn truth(self) -> Option<bool> {
        match self {
            Self { min: 0, max: 0, .. } => Some(false),
            _ => (self.min > 0 || self.max < 0 || self.ones != 0).then_some(true),
        }
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The least and the greatest member in unsigned order, which sign extension keeps.
    pub fn unsigned_bounds(self) -> (u64, u64) {
        match (self.min ^ self.max) < 0 {
            true => (self.ones, !self.zeros),
            false => (self.min as u64, self.max as u64),
        }
    }

    /// Both facts hold.
    pub fn meet(self, other: Self) -> Self {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        Self::new(min, max, self.zeros | other.zeros, self.ones | other.ones)
    }

    /// One of the two facts holds.
    pub fn join(self, other: Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Self { min, max, zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// The low `bits` of each member, sign-extended.
    #[inline]
    pub fn wrap(self, bits: u32) -> Self {
        if self.fits(bits) {
            return self;
        }
        let extend = |number: i64| number << (64 - bits) >> (64 - bits);
        let (min, max) = (extend(self.min), extend(self.max));
        let stays_whole = self.max.abs_diff(self.min) >> bits == 0 && min <= max;
        let Self { min, max, .. } =
            if stays_whole { Self { min, max, ..self } } else { Self::of_width(bits) };
        Self::new(min, max, extend(self.zeros as i64) as u64, extend(self.ones as i64) as u64)
    }

    /// The members, which fit `bits`, zero-extended from there.
    pub fn unsigned(self, bits: u32) -> Self {
        if self.min >= 0 || bits == 64 {
            return self;
        }
        let mask = low_mask(bits);
        let (min, max) = self.unsigned_bounds();
        Self::new((min & mask) as i64, (max & mask) as i64, self.zeros | !mask, self.ones & mask)
    }

    /// The results of an operation that is promised to stay between these bounds.
    pub fn promised_within(self, min: i64, max: i64) -> Self {
        let is_possible = self.min <= max && min <= self.max;
        if is_possible { self.meet(Self { min, max, zeros: 0, ones: 0 }) } else { self }
    }

    fn bounded(bounds: Option<(i64, i64)>, zeros: u64, ones: u64) -> Self {
        let (min, max) = bounds.unwrap_or((i64::MIN, i64::MAX));
        Self::new(min, max, zeros, ones)
    }

    pub fn add(self, other: Self) -> Self {
        self.add_with_carry(other, 0)
    }

    pub fn subtract(self, other: Self) -> Self {
        self.add_with_carry(other.not(), 1)
    }

    /// A bit of the sum is known where both operands' are, and the carry into it is the same for
    /// the least and the greatest operands.
    fn add_with_carry(self, other: Self, carry: u8) -> Self {
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry.into());
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry.into());
        let operands = (self.zeros | self.ones) & (other.zeros | other.ones);
        let known =
            operands & !((greatest ^ self.zeros ^ other.zeros) ^ (least ^ self.ones ^ other.ones));
        let sum = |left: i64, right| left.checked_add(right)?.checked_add(carry.into());
        let bounds = sum(self.min, other.min).zip(sum(self.max, other.max));
        Self::bounded(bounds, !least & known, least & known)
    }

    pub fn multiply(self, other: Self) -> Self {
        let known = |range: Self| (range.zeros | range.ones).trailing_ones();
        let low = low_mask(
            (known(self) + other.trailing_zeros()).min(known(other) + self.trailing_zeros()),
        );
        let product = self.ones.wrapping_mul(other.ones);
        Self::bounded(self.corners(other, i64::checked_mul), !product & low, product & low)
    }

    /// The bounds of an operation that is monotonic in each operand.
    fn corners(self, other: Self, op: impl Fn(i64, i64) -> Option<i64>) -> Option<(i64, i64)> {
        let (first, second) = (op(self.min, other.min)?, op(self.min, other.max)?);
        let (third, fourth) = (op(self.max, other.min)?, op(self.max, other.max)?);
        Some((first.min(second).min(third.min(fourth)), first.max(second).max(third.max(fourth))))
    }

    /// The high half of the unsigned product of two integers with so many bits.
    pub fn high_product(self, other: Self, bits: u32) -> Self {
        let high = |left: u64, right: u64| ((u128::from(left) * u128::from(right)) >> bits) as u64;
        let [left, right] = [self, other].map(|range| range.unsigned(bits).unsigned_bounds());
        Self::unsigned_between(high(left.0, right.0), high(left.1, right.1))
    }

    /// Division by zero gives any result, here and below.
    pub fn divide_signed(self, divisor: Self) -> Self {
        match divisor.min > 0 || divisor.max < 0 {
            true => Self::bounded(self.corners(divisor, i64::checked_div), 0, 0),
            false => Self::ANY,
        }
    }

    pub fn divide_unsigned(self, divisor: Self) -> Self {
        match (self.unsigned_bounds(), divisor.unsigned_bounds()) {
            (_, (0, _)) => Self::ANY,
            ((min, max), (least, most)) => Self::unsigned_between(min / most, max / least),
        }
    }

    pub fn remainder_signed(self, divisor: Self) -> Self {
        match (self.constant(), divisor.constant()) {
            _ if divisor.min <= 0 => Self::ANY,
            (Some(dividend), Some(divisor)) => Self::exactly(dividend % divisor),
            _ => Self::between(
                self.min.clamp(1 - divisor.max, 0),
                self.max.clamp(0, divisor.max - 1),
            ),
        }
    }

    pub fn remainder_unsigned(self, divisor: Self) -> Self {
        match (self.unsigned_bounds(), divisor.unsigned_bounds()) {
            (_, (0, _)) => Self::ANY,
            ((min, max), (least, most)) if min == max && least == most => {
                Self::exactly((min % least) as i64)
            }
            ((_, max), (_, most)) => Self::unsigned_between(0, max.min(most - 1)),
        }
    }

    pub fn not(self) -> Self {
        Self { min: !self.max, max: !self.min, zeros: self.ones, ones: self.zeros }
    }

    pub fn and(self, other: Self) -> Self {
        let bound = |range: Self| if range.min >= 0 { range.max } else { i64::MAX };
        // Sign bits that both operands repeat are repeated in the result.
        let min = i64::MIN >> (self.min.min(other.min).min(-1).leading_ones() - 1);
        let max = bound(self).min(bound(other)).min(self.max.max(other.max));
        Self::new(min, max, self.zeros | other.zeros, self.ones & other.ones)
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub fn xor(self, other: Self) -> Self {
        let width = self.signed_width().max(other.signed_width());
        let (known, ones) =
            ((self.zeros | self.ones) & (other.zeros | other.ones), self.ones ^ other.ones);
        let Self { min, max, .. } = Self::of_width(width);
        Self::new(min, max, !ones & known, ones & known)
    }

    /// The fewest bits that hold every member as a signed integer.
    pub fn signed_width(self) -> u32 {
        let magnitude = |number: i64| number ^ number >> 63;
        65 - (magnitude(self.min) | magnitude(self.max)).leading_zeros()
    }

    /// The amounts of all shifts lie from 0 to 63.
    pub fn shift_left(self, amount: Self) -> Self {
        let shift = |number: i64, by| Some(number << by).filter(|shifted| shifted >> by == number);
        let (zeros, ones) = match amount.constant() {
            Some(by) => (self.zeros << by | low_mask(by as u32), self.ones << by),
            None => (low_mask(self.trailing_zeros() + amount.min as u32), 0),
        };
        Self::bounded(self.corners(amount, shift), zeros, ones)
    }

    pub fn shift_right_signed(self, amount: Self) -> Self {
        let shift = |bits: u64| amount.constant().map_or(0, |by| (bits as i64 >> by) as u64);
        let bounds = self.corners(amount, |number, by| Some(number >> by));
        Self::bounded(bounds, shift(self.zeros), shift(self.ones))
    }

    pub fn shift_right_unsigned(self, amount: Self) -> Self {
        let (min, max) = self.unsigned_bounds();
        let bounds = Self::unsigned_between(min >> amount.max, max >> amount.min);
        match amount.constant() {
            Some(by) => Self::new(bounds.min, bounds.max, !(!self.zeros >> by), self.ones >> by),
            None => bounds,
        }
    }

    pub fn min_signed(self, other: Self) -> Self {
        let Self { min, zeros, ones, .. } = self.join(other);
        Self::new(min, self.max.min(other.max), zeros, ones)
    }

    pub fn max_signed(self, other: Self) -> Self {
        self.not().min_signed(other.not()).not()
    }

    pub fn min_unsigned(self, other: Self) -> Self {
        let (left, right) = (self.unsigned_bounds(), other.unsigned_bounds());
        self.join(other).meet(Self::unsigned_between(left.0.min(right.0), left.1.min(right.1)))
    }

    pub fn max_unsigned(self, other: Self) -> Self {
        self.not().min_unsigned(other.not()).not()
    }

    /// The outcome of a comparison, if it is the same for all members.
    pub fn compare(self, condition: IntCC, other: Self) -> Option<bool> {
        use IntCC::*;
        fn is_less<T: Ord>(left: (T, T), right: (T, T)) -> Option<bool> {
            if left.1 < right.0 { Some(true) } else { (left.0 >= right.1).then_some(false) }
        }
        let not = |outcome: Option<bool>| outcome.map(|holds| !holds);
        match condition {
            Equal if self.zeros & other.ones | self.ones & other.zeros != 0 => Some(false),
            Equal if self.max < other.min || other.max < self.min => Some(false),
            Equal => self.constant().and(other.constant()).map(|_| true),
            NotEqual => not(self.compare(Equal, other)),
            SignedLessThan => is_less((self.min, self.max), (other.min, other.max)),
            UnsignedLessThan => is_less(self.unsigned_bounds(), other.unsigned_bounds()),
            SignedGreaterThan => other.compare(SignedLessThan, self),
            UnsignedGreaterThan => other.compare(UnsignedLessThan, self),
            SignedLessThanOrEqual => not(other.compare(SignedLessThan, self)),
            UnsignedLessThanOrEqual => not(other.compare(UnsignedLessThan, self)),
            SignedGreaterThanOrEqual => not(self.compare(SignedLessThan, other)),
            UnsignedGreaterThanOrEqual => not(self.compare(UnsignedLessThan, other)),
        }
    }

    /// The members that compare so with some member of `other`. There must be one.
    pub fn given(self, condition: IntCC, other: Self) -> Self {
        use IntCC::*;
        let (mut min, mut max) = (self.min, self.max);
        let is_strict = matches!(
            condition,
            SignedLessThan | SignedGreaterThan | UnsignedLessThan | UnsignedGreaterThan
        );
        let (below, above) = (
            other.max.saturating_sub(is_strict.into()),
            other.min.saturating_add(is_strict.into()),
        );
        match condition {
            Equal => return self.meet(other),
            NotEqual if other.constant() == Some(min) => min = min.saturating_add(1),
            NotEqual if other.constant() == Some(max) => max = max.saturating_sub(1),
            SignedLessThan | SignedLessThanOrEqual => max = max.min(below),
            SignedGreaterThan | SignedGreaterThanOrEqual => min = min.max(above),
            UnsignedLessThan | UnsignedLessThanOrEqual if other.min >= 0 => {
                (min, max) = (min.max(0), max.min(below));
            }
            UnsignedGreaterThan | UnsignedGreaterThanOrEqual if min >= 0 && other.min >= 0 => {
                min = min.max(above);
            }
            _ => return self,
        }
        Self::new(min, max, self.zeros, self.ones)
    }
}

pub(crate) fn low_mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(bits)).unwrap_or(0)
}
