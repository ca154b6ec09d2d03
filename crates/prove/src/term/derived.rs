//! Operations that are spelled in the basic ones.

use super::{Op, Term};

macro_rules! shorthands {
    ($($name:ident = $op:ident),*) => {$(
        pub fn $name(&self, other: &Self) -> Self {
            self.binary(Op::$op, other)
        }
    )*};
}

#[allow(clippy::should_implement_trait, reason = "the operators' traits would take terms by value")]
impl Term {
    shorthands!(
        and = And,
        or = Or,
        xor = Xor,
        add = Add,
        sub = Sub,
        mul = Mul,
        eq = Equal,
        below = Below,
        signed_below = SignedBelow
    );

    pub fn all(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().fold(Self::truth(true), |all, truth| all.and(&truth))
    }

    pub fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }

    pub fn signed_at_most(&self, other: &Self) -> Self {
        other.signed_below(self).not()
    }

    /// A number of this one's width.
    pub fn like(&self, number: i128) -> Self {
        Self::number(self.width(), number)
    }

    pub fn is_zero(&self) -> Self {
        self.eq(&self.like(0))
    }

    pub fn low(&self, width: u32) -> Self {
        self.extract(0, width)
    }

    pub fn sign(&self) -> Self {
        self.extract(self.width() - 1, 1)
    }

    pub fn zero_extend(&self, width: u32) -> Self {
        Self::constant(width - self.width(), 0).concat(self)
    }

    /// Cut or extended to a width.
    pub fn resize(&self, width: u32, is_signed: bool) -> Self {
        match width <= self.width() {
            true => self.low(width),
            false if is_signed => self.sign_extend(width),
            false => self.zero_extend(width),
        }
    }

    /// These side by side, the first lowest.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::constant(0, 0), |low, high| high.concat(&low))
    }

    /// Its parts of a width, the lowest first.
    pub fn split(&self, width: u32) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..self.width() / width).map(move |index| self.extract(index * width, width))
    }

    pub fn negate(&self) -> Self {
        self.like(0).sub(self)
    }

    fn negate_if(&self, condition: &Self) -> Self {
        condition.select(&self.negate(), self)
    }

    /// `Udiv` or `Urem` on signed numbers, rounding toward zero.
    pub fn divide_signed(&self, op: Op, divisor: &Self) -> Self {
        let is_negative =
            if op == Op::Udiv { self.sign().xor(&divisor.sign()) } else { self.sign() };
        let [dividend, divisor] = [self, divisor].map(|it| it.negate_if(&it.sign()));
        dividend.binary(op, &divisor).negate_if(&is_negative)
    }

    /// By an amount below the width.
    pub fn rotate_right(&self, amount: &Self) -> Self {
        let rest = self.like(self.width().into()).sub(amount);
        self.binary(Op::Lshr, amount).or(&self.binary(Op::Shl, &rest))
    }

    /// The parts of a width, in the opposite order.
    pub fn reverse(&self, width: u32) -> Self {
        Self::join(self.split(width).rev())
    }

    pub fn leading_zeros(&self) -> Self {
        let bits = self.split(1).zip((0..self.width()).rev());
        let count = |number: u32| Self::constant(8, number.into());
        let found =
            bits.fold(count(self.width()), |later, (bit, above)| bit.select(&count(above), &later));
        found.resize(self.width(), false)
    }

    /// Halves are counted apart, so that the solver sees one count in another.
    pub fn count_ones(&self) -> Self {
        fn count(bits: &Term) -> Term {
            match bits.width() {
                1 => bits.zero_extend(8),
                width => count(&bits.low(width / 2))
                    .add(&count(&bits.extract(width / 2, width - width / 2))),
            }
        }
        count(self).resize(self.width(), false)
    }
}
