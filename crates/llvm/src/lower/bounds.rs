//! Upper bounds of integers, and the absence of wrapping that follows from them.
//!
//! Clang marks its additions `nsw`, but JITs and older files often don't. A work-item's ID plus a
//! small constant can't wrap either way, and knowing that lets the constant leave an address's
//! index.

use super::Lowering;
use super::value::Lowered;
use crate::syntax::{Cast, Flags, Instruction, IntOp, Opcode, Operand, Term};
use crate::types::Type;

#[derive(Clone, Copy)]
pub struct Facts {
    /// The largest unsigned value, or `u32::MAX` if nothing smaller is known.
    pub max: u32,
    /// Its instruction's flags, and those that the bounds imply.
    pub flags: Flags,
    /// Whether it is made of loop counters and literals alone, and so constant once loops unroll.
    pub is_counted: bool,
}

impl Facts {
    pub const NONE: Self = Self { max: u32::MAX, flags: Flags::empty(), is_counted: false };
}

impl Lowering<'_, '_> {
    /// An operand's largest unsigned value, where it is known to fit in 32 bits.
    pub(super) fn max(&self, operand: &Operand) -> Option<u64> {
        let max = match operand.term {
            Term::Bits(bits) => bits,
            _ => self.binding(operand)?.facts.max.into(),
        };
        (max < u32::MAX.into()).then_some(max)
    }

    pub(super) fn facts(&self, instruction: &Instruction, result: Lowered) -> Facts {
        let mut facts = Facts {
            max: instruction.max.unwrap_or(u32::MAX),
            flags: instruction.flags,
            is_counted: false,
        };
        let Type::Int(bits @ ..=64) = self.types.get(result.ty) else { return facts };
        let largest = u64::MAX >> (64 - bits);
        let operands = self.syntax.operands(instruction.operands);
        facts.is_counted = matches!(instruction.opcode, Opcode::Int(_))
            && operands.iter().all(|it| matches!(it.term, Term::Bits(_)) || self.is_counted(it));
        let max = match instruction.opcode {
            Opcode::Int(op) => self.arithmetic_max(op, operands).filter(|&max| max <= largest),
            Opcode::Cast(Cast::ZExt | Cast::Trunc) => self.max(&operands[0]),
            Opcode::Cast(Cast::SExt) => self.non_negative_max(&operands[0]),
            Opcode::Call => self.shared.builtins.max(&operands[0]),
            _ => None,
        };
        if let (Opcode::Int(IntOp::Add | IntOp::Mul | IntOp::Shl), Some(max)) =
            (instruction.opcode, max)
        {
            facts.flags |= Flags::NO_UNSIGNED_WRAP;
            if max <= largest >> 1 {
                facts.flags |= Flags::NO_SIGNED_WRAP;
            }
        }
        facts.max = max.unwrap_or(largest).min(largest).min(facts.max.into()) as u32;
        facts
    }

    pub(super) fn is_counted(&self, operand: &Operand) -> bool {
        self.binding(operand).is_some_and(|binding| binding.facts.is_counted)
    }

    /// A loop's counter starts as a literal, and the test that follows compares it with another.
    pub(super) fn facts_of_phi(&self, phi: &Instruction, terminator: &Instruction) -> Facts {
        let is_literal = |operand: &Operand| matches!(operand.term, Term::Bits(_));
        let condition = self.syntax.operands(terminator.operands).first();
        let test = condition.and_then(|condition| self.syntax.producer(condition));
        let is_counted = match test.map(|test| self.syntax.operands(test.operands)) {
            Some([Operand { term: Term::Local(tested), .. }, bound]) => {
                phi.result == Some(*tested)
                    && is_literal(bound)
                    && self.syntax.operands(phi.operands).iter().any(is_literal)
            }
            _ => false,
        };
        Facts { is_counted, ..Facts::NONE }
    }

    /// The bound of an integer whose sign bit is known to be clear.
    pub(super) fn non_negative_max(&self, operand: &Operand) -> Option<u64> {
        let bits = self.types.scalar_bits(operand.ty)?;
        self.max(operand).filter(|max| max.checked_shr(bits - 1).is_none_or(|sign| sign == 0))
    }

    /// A bound on the result before it wraps.
    fn arithmetic_max(&self, op: IntOp, operands: &[Operand]) -> Option<u64> {
        let (left, right) = (self.max(&operands[0]), self.max(&operands[1]));
        let constant = right.filter(|_| matches!(operands[1].term, Term::Bits(_)));
        match op {
            IntOp::Add | IntOp::Or | IntOp::Xor => Some(left? + right?),
            IntOp::Mul => Some(left? * right?),
            IntOp::Shl => Some(left? << right.filter(|&amount| amount < 32)?),
            IntOp::LShr => left?.checked_shr(constant.unwrap_or(0) as u32),
            IntOp::UDiv => left?.checked_div(constant.unwrap_or(1)),
            IntOp::And | IntOp::URem => left.into_iter().chain(right).min(),
            _ => None,
        }
    }
}
