//! Expressions over bit-vectors. A truth is a vector of one bit.
//!
//! Building one folds constants and takes joined vectors apart, so a term without variables is
//! always a constant, and most that is plain to see never reaches the solver.

mod derived;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// The widest arithmetic that is folded.
const FOLDED_BITS: u32 = u128::BITS;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u128),
    Variable(Rc<str>),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// As in SMT-LIB, a division by 0 gives all ones, and leaves the dividend.
    Udiv,
    Urem,
    Shl,
    Lshr,
    Ashr,
    /// The high part comes first.
    Concat,
    /// From this bit on.
    Extract(u32),
    SignExtend,
    Select,
    Equal,
    Below,
    SignedBelow,
}

/// A bit-vector.
#[derive(Clone)]
pub struct Term(Rc<Node>);

struct Node {
    op: Op,
    args: Vec<Term>,
    width: u32,
    /// Stands for the whole structure, so that comparing terms walks nothing.
    digest: u128,
}

impl std::fmt::Debug for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.value() {
            Some(bits) => write!(out, "{bits:#x}/{}", self.width()),
            None => write!(out, "{:?}/{}{:?}", self.op(), self.width(), self.args()),
        }
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.0.digest == other.0.digest
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.digest.hash(hasher);
    }
}

fn mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(FOLDED_BITS.saturating_sub(width))
}

impl Term {
    fn node(op: Op, args: &[&Term], width: u32) -> Self {
        let mut hasher = DefaultHasher::new();
        (&op, args, width).hash(&mut hasher);
        let high = hasher.finish();
        high.hash(&mut hasher);
        let digest = u128::from(high) << 64 | u128::from(hasher.finish());
        Self(Rc::new(Node { op, args: args.iter().copied().cloned().collect(), width, digest }))
    }

    /// The low bits of a number.
    pub fn constant(width: u32, bits: u128) -> Self {
        Self::node(Op::Constant(bits & mask(width)), &[], width)
    }

    /// A signed number, at any width.
    pub fn number(width: u32, number: i128) -> Self {
        Self::constant(width.min(FOLDED_BITS), number as u128).sign_extend(width)
    }

    pub fn truth(holds: bool) -> Self {
        Self::constant(1, holds.into())
    }

    pub fn variable(name: &str, width: u32) -> Self {
        if width == 0 {
            Self::constant(0, 0)
        } else {
            Self::node(Op::Variable(name.into()), &[], width)
        }
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn args(&self) -> &[Term] {
        &self.0.args
    }

    pub fn width(&self) -> u32 {
        self.0.width
    }

    pub fn digest(&self) -> u128 {
        self.0.digest
    }

    pub fn value(&self) -> Option<u128> {
        if let Op::Constant(bits) = self.op() { Some(*bits) } else { None }
    }

    pub fn signed_value(&self) -> Option<i128> {
        let unused = FOLDED_BITS.checked_sub(self.width())?;
        Some((self.value()? as i128).unbounded_shl(unused).unbounded_shr(unused))
    }

    pub fn is(&self, holds: bool) -> bool {
        self.value() == Some(holds.into())
    }

    fn is_all_ones(&self) -> bool {
        self.signed_value() == Some(-1)
    }

    pub fn not(&self) -> Self {
        match self.op() {
            _ if self.width() > FOLDED_BITS => self.by_parts(self, |part, _| part.not()),
            Op::Constant(bits) => Self::constant(self.width(), !bits),
            Op::Not => self.args()[0].clone(),
            _ => Self::node(Op::Not, &[self], self.width()),
        }
    }

    fn by_parts(&self, other: &Self, each: impl Fn(&Self, &Self) -> Self) -> Self {
        let part = |low, width| each(&self.extract(low, width), &other.extract(low, width));
        part(FOLDED_BITS, self.width() - FOLDED_BITS).concat(&part(0, FOLDED_BITS))
    }

    /// An operation on two vectors of one width.
    pub fn binary(&self, op: Op, other: &Self) -> Self {
        use Op::*;
        let width = self.width();
        assert_eq!(width, other.width(), "{op:?} of unlike widths");
        if let Some(folded) = self.fold(&op, other) {
            return folded;
        }
        // One order for what commutes, with a constant last.
        let key = |term: &Self| (term.value().is_some(), term.digest());
        if matches!(op, And | Or | Xor | Add | Mul | Equal) && key(self) > key(other) {
            return other.binary(op, self);
        }
        let amount = other.value().map(|amount| amount.min(width.into()) as u32);
        match (&op, other.value()) {
            (Equal, _) => self.equal(other),
            (Below | SignedBelow, _) if self == other => Self::truth(false),
            (Below, Some(0)) => Self::truth(false),
            (Below | SignedBelow, _) => Self::node(op, &[self, other], 1),
            (And | Or | Xor, _) if width > FOLDED_BITS => {
                self.by_parts(other, |left, right| left.binary(op.clone(), right))
            }
            (And | Mul, Some(0)) => other.clone(),
            (Or | Xor | Add | Sub, Some(0)) | (Mul | Udiv, Some(1)) => self.clone(),
            (And, _) if other.is_all_ones() || self == other => self.clone(),
            (Or, _) if other.is_all_ones() || self == other => other.clone(),
            (Xor, _) if other.is_all_ones() => self.not(),
            (Xor | Sub, _) if self == other => Self::constant(width, 0),
            (And, _) if let Some((bit, rest)) = self.as_mask(other).or(other.as_mask(self)) => {
                bit.select(rest, &Self::constant(width, 0))
            }
            (And, Some(bits)) if bits.wrapping_add(1).is_power_of_two() => {
                self.low(bits.count_ones()).zero_extend(width)
            }
            (Mul, Some(factor)) if factor.is_power_of_two() => {
                self.binary(Shl, &Self::constant(width, factor.ilog2().into()))
            }
            (Udiv, Some(divisor)) if divisor.is_power_of_two() => {
                self.binary(Lshr, &Self::constant(width, divisor.ilog2().into()))
            }
            (Urem, Some(divisor)) if divisor.is_power_of_two() => {
                self.low(divisor.ilog2()).zero_extend(width)
            }
            (Mul, _)
                if let Some((by, rest)) = self
                    .exponent()
                    .map(|by| (by, other))
                    .or(other.exponent().map(|by| (by, self))) =>
            {
                rest.binary(Shl, by)
            }
            (Udiv, _) if let Some(by) = other.exponent() => {
                other.is_zero().select(&self.like(-1), &self.binary(Lshr, by))
            }
            (Urem, _) if other.exponent().is_some() => self.and(&other.sub(&self.like(1))),
            (Shl, _) if let Some(by) = amount => {
                self.low(width - by).concat(&Self::constant(by, 0))
            }
            (Lshr, _) if let Some(by) = amount => self.extract(by, width - by).zero_extend(width),
            (Ashr, _) if let Some(by) = amount.map(|by| by.min(width - 1)) => {
                self.extract(by, width - by).sign_extend(width)
            }
            (Shl | Lshr | Ashr, _) if *self.op() == op && width >= 8 => {
                let ([shifted, first], all) =
                    ([0, 1].map(|index| &self.args()[index]), self.like(width.into()));
                let is_short = first.below(&all).and(&other.below(&all));
                is_short.select(
                    &Self::node(op.clone(), &[shifted, &first.add(other)], width),
                    &shifted.binary(op, &all),
                )
            }
            _ => Self::node(op, &[self, other], width),
        }
    }

    /// By how much this is 1 shifted left.
    fn exponent(&self) -> Option<&Self> {
        (*self.op() == Op::Shl && self.args()[0].value() == Some(1)).then(|| &self.args()[1])
    }

    /// The bit that this repeats, and `other`.
    fn as_mask<'a>(&'a self, other: &'a Self) -> Option<(&'a Self, &'a Self)> {
        let repeated =
            self.args().first().filter(|bit| *self.op() == Op::SignExtend && bit.width() == 1);
        repeated.map(|bit| (bit, other))
    }

    fn fold(&self, op: &Op, other: &Self) -> Option<Self> {
        let (signed, left, right) = (self.signed_value()?, self.value()?, other.value()?);
        let amount = right.min(FOLDED_BITS.into()) as u32;
        let bits = match op {
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            Op::Add => left.wrapping_add(right),
            Op::Sub => left.wrapping_sub(right),
            Op::Mul => left.wrapping_mul(right),
            Op::Udiv => left.checked_div(right).unwrap_or(u128::MAX),
            Op::Urem => left.checked_rem(right).unwrap_or(left),
            Op::Shl => left.unbounded_shl(amount),
            Op::Lshr => left.unbounded_shr(amount),
            Op::Ashr => signed.unbounded_shr(amount) as u128,
            Op::Equal => return Some(Self::truth(left == right)),
            Op::Below => return Some(Self::truth(left < right)),
            Op::SignedBelow => return Some(Self::truth(signed < other.signed_value()?)),
            _ => unreachable!("{op:?} is not binary"),
        };
        Some(Self::constant(self.width(), bits))
    }

    /// A constant comes last.
    fn equal(&self, other: &Self) -> Self {
        let width = self.width();
        let apart = |cut: u32| {
            let part = |low, width| self.extract(low, width).eq(&other.extract(low, width));
            [part(0, cut), part(cut, width - cut)]
        };
        if self == other {
            return Self::truth(true);
        }
        if width > FOLDED_BITS {
            return Self::all(apart(FOLDED_BITS));
        }
        match (self.op(), other.value()) {
            (_, Some(bit)) if width == 1 => {
                return if bit == 1 { self.clone() } else { self.not() };
            }
            (Op::SignExtend, Some(_)) => {
                let (narrow, cut) = (&self.args()[0], other.low(self.args()[0].width()));
                return narrow.eq(&cut).and(&cut.sign_extend(width).eq(other));
            }
            (Op::Select, Some(_)) if self.args()[1..].iter().all(|it| it.value().is_some()) => {
                return self.args()[0].select(&self.args()[1].eq(other), &self.args()[2].eq(other));
            }
            _ => {}
        }
        // Trying the joints of both would take exponential time.
        if let Some(joined) = [self, other].into_iter().find(|it| *it.op() == Op::Concat) {
            let parts = apart(joined.args()[1].width());
            if other.value().is_some() || parts.iter().any(|part| part.value().is_some()) {
                return Self::all(parts);
            }
        }
        Self::node(Op::Equal, &[self, other], 1)
    }

    /// `yes` if this truth holds, or else `no`.
    pub fn select(&self, yes: &Self, no: &Self) -> Self {
        assert_eq!((self.width(), yes.width()), (1, no.width()), "a choice of unlike widths");
        match (self.value(), yes.value(), no.value()) {
            (Some(0), ..) => no.clone(),
            (Some(_), ..) => yes.clone(),
            _ if yes == no => yes.clone(),
            _ if *self.op() == Op::Not => self.not().select(no, yes),
            (_, Some(1), Some(0)) => self.zero_extend(yes.width()),
            (_, Some(0), Some(1)) => self.not().zero_extend(yes.width()),
            _ => Self::node(Op::Select, &[self, yes, no], yes.width()),
        }
    }

    /// This above `low`.
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width() + low.width();
        let source = |term: &Self| match term.op() {
            Op::Extract(from) => Some((term.args()[0].clone(), *from)),
            _ => None,
        };
        match (self.value(), low.value(), source(self), source(low)) {
            _ if low.width() == 0 => self.clone(),
            _ if self.width() == 0 => low.clone(),
            (Some(0), Some(bottom), ..) => Self::constant(width, bottom),
            (Some(top), Some(bottom), ..) if width <= FOLDED_BITS => {
                Self::constant(width, top << low.width() | bottom)
            }
            (.., Some((upper, above)), Some((lower, from)))
                if upper == lower && above == from + low.width() =>
            {
                lower.extract(from, width)
            }
            _ if width <= FOLDED_BITS && *self == low.sign().sign_extend(self.width()) => {
                low.sign_extend(width)
            }
            _ => Self::node(Op::Concat, &[self, low], width),
        }
    }

    /// So many bits, from bit `low` on.
    pub fn extract(&self, low: u32, width: u32) -> Self {
        assert!(low + width <= self.width(), "bits past the end");
        let args = self.args();
        match self.op() {
            _ if width == self.width() => self.clone(),
            _ if width == 0 => Self::constant(0, 0),
            Op::Constant(bits) => Self::constant(width, bits.unbounded_shr(low)),
            Op::Extract(from) => args[0].extract(from + low, width),
            Op::Concat => match args[1].width() {
                cut if low >= cut => args[0].extract(low - cut, width),
                cut if low + width <= cut => args[1].extract(low, width),
                cut => args[0].low(low + width - cut).concat(&args[1].extract(low, cut - low)),
            },
            Op::SignExtend => {
                let from = low.min(args[0].width() - 1);
                args[0].extract(from, width.min(args[0].width() - from)).sign_extend(width)
            }
            Op::Add | Op::Sub | Op::Mul if low == 0 && width >= 8 => {
                args[0].low(width).binary(self.op().clone(), &args[1].low(width))
            }
            _ => Self::node(Op::Extract(low), &[self], width),
        }
    }

    pub fn sign_extend(&self, width: u32) -> Self {
        match (self.op(), self.signed_value()) {
            _ if width == self.width() => self.clone(),
            (_, Some(number)) if width <= FOLDED_BITS || number >= 0 => {
                Self::constant(width, number as u128)
            }
            (_, Some(_)) => {
                Self::constant(width - FOLDED_BITS, 0).not().concat(&self.sign_extend(FOLDED_BITS))
            }
            (Op::SignExtend, _) => self.args()[0].sign_extend(width),
            (Op::Concat, _) if self.args()[0].value() == Some(0) => {
                self.args()[1].zero_extend(width)
            }
            _ => Self::node(Op::SignExtend, &[self], width),
        }
    }

    /// The same term, with each variable for which `value` has one replaced.
    pub fn substitute(
        &self,
        value: &impl Fn(&Term) -> Option<Term>,
        done: &mut FxHashMap<Term, Term>,
    ) -> Self {
        if self.args().is_empty() {
            return self
                .value()
                .map_or_else(|| value(self), |_| None)
                .unwrap_or_else(|| self.clone());
        }
        if let Some(known) = done.get(self) {
            return known.clone();
        }
        let args: Vec<_> = self.args().iter().map(|arg| arg.substitute(value, done)).collect();
        let result = match self.op() {
            _ if args == self.args() => self.clone(),
            Op::Not => args[0].not(),
            Op::Concat => args[0].concat(&args[1]),
            Op::Extract(low) => args[0].extract(*low, self.width()),
            Op::SignExtend => args[0].sign_extend(self.width()),
            Op::Select => args[0].select(&args[1], &args[2]),
            op => args[0].binary(op.clone(), &args[1]),
        };
        done.insert(self.clone(), result.clone());
        result
    }

    /// Every distinct part of these terms, each after its operands.
    pub fn parts<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<Term> {
        let (mut seen, mut parts) = (rustc_hash::FxHashSet::default(), Vec::new());
        let mut stack: Vec<_> = terms.into_iter().map(|term| (term, false)).collect();
        while let Some((term, is_ready)) = stack.pop() {
            if is_ready {
                parts.push(term.clone());
            } else if seen.insert(term.digest()) {
                stack.push((term, true));
                stack.extend(term.args().iter().map(|arg| (arg, false)));
            }
        }
        parts
    }
}
