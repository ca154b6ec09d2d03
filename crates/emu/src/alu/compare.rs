//! Comparisons. A predicate is the set of outcomes for which it holds.

use super::number::{Format, with_format};
use super::{Alu, Denormals};
use crate::mnemonic::{Kind, Mnemonic, Type};

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

/// `name`'s stem is the predicate alone.
pub(super) fn compare(name: Mnemonic) -> Option<Alu> {
    if name.stem == "class" {
        return Some(with_format!(name.source, class(name)));
    }
    let outcomes = outcomes(name.stem)?;
    if name.source.is_float() {
        return Some(with_format!(name.source, floats(name, outcomes)));
    }
    // Flipping the sign bit makes signed numbers sort as unsigned ones.
    let bias = if name.source.is_signed() { name.source.sign_bit() } else { 0 };
    if name.source.bits <= 32 {
        let alu = Alu::frequent(name, move |lane| {
            let [lhs, rhs, _] = lane.sources;
            (0, holds(outcomes, (lhs ^ bias) as u32, (rhs ^ bias) as u32))
        });
        return Some(alu.typed(Type::U32, Type { kind: Kind::Unsigned, ..name.source }));
    }
    Some(Alu::test(name, move |[lhs, rhs, _]| holds(outcomes, lhs ^ bias, rhs ^ bias)))
}

fn outcomes(predicate: &str) -> Option<u8> {
    Some(match predicate {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => LESS | EQUAL | GREATER,
        "u" => UNORDERED,
        "t" | "tru" => !0,
        negated => !outcomes(negated.strip_prefix('n')?)?,
    })
}

#[inline]
fn holds<Value: PartialOrd>(outcomes: u8, lhs: Value, rhs: Value) -> bool {
    let (less, equal, greater) = (lhs < rhs, lhs == rhs, lhs > rhs);
    let when = |outcome: u8, happened: bool| happened & (outcomes & outcome != 0);
    when(LESS, less)
        | when(EQUAL, equal)
        | when(GREATER, greater)
        | when(UNORDERED, !(less | equal | greater))
}

fn floats<Float: Format>(name: Mnemonic, outcomes: u8) -> Alu {
    Alu::frequent(name, move |lane| {
        let [lhs, rhs, _] = lane.sources;
        (0, holds(outcomes, Float::widen(lhs), Float::widen(rhs)))
    })
}

/// The mask's bits are the two kinds of NaN, and then the classes from −∞ up to +∞.
fn class<Float: Format>(name: Mnemonic) -> Alu {
    let mask_type = if Float::BITS == 16 { Type::U16 } else { Type::U32 };
    let alu = Alu::test(name, |[value, mask, _]| {
        let magnitude = Float::magnitude(value);
        let rank = [1, Float::MIN_NORMAL, Float::INFINITY];
        let rank = rank.iter().filter(|&&least| magnitude >= least).count();
        let bit = match (Float::is_nan(value), value & Float::SIGN != 0) {
            (true, _) => usize::from(!Float::is_signalling(value)),
            (false, true) => 5 - rank,
            (false, false) => 6 + rank,
        };
        (mask >> bit) & 1 != 0
    });
    alu.source(1, mask_type).denormals(Denormals::Keep)
}
