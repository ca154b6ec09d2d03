//! What a short look at an integer's definition tells about it. The look has a fixed depth.

use crate::ir::edit::definition;
use cranelift_codegen::ir::{Function, InstructionData, Opcode, Value};

const DEPTH: u32 = 6;

/// The value of an `iconst`, sign-extended.
pub(crate) fn constant(func: &Function, value: Value) -> Option<i64> {
    let (inst, _) = definition(func, value)?;
    let InstructionData::UnaryImm { imm, .. } = func.dfg.insts[inst] else { return None };
    Some(imm.sign_extend_from_width(func.dfg.value_type(value).bits()).bits())
}

/// The integers whose low `known` bits are those of `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LowBits {
    pub bits: i64,
    pub known: u32,
}

impl LowBits {
    const UNKNOWN: Self = Self { bits: 0, known: 0 };

    pub fn exactly(bits: i64) -> Self {
        Self { bits, known: 64 }
    }

    pub fn constant(self) -> Option<i64> {
        (self.known == 64).then_some(self.bits)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.known)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { bits: self.bits.wrapping_add(other.bits), known: self.known.min(other.known) }
    }

    pub fn negated(self) -> Self {
        Self { bits: self.bits.wrapping_neg(), ..self }
    }

    fn times(self, other: Self) -> Self {
        let known = (self.known + other.trailing_zeros()).min(other.known + self.trailing_zeros());
        Self { bits: self.bits.wrapping_mul(other.bits), known: known.min(64) }
    }

    /// What holds for the integers of both.
    pub fn join(self, other: Self) -> Self {
        let agreed = (self.bits ^ other.bits).trailing_zeros();
        Self { bits: self.bits, known: self.known.min(other.known).min(agreed) }
    }

    /// Describes `value`, sign-extended to 64 bits.
    pub fn of(func: &Function, value: Value) -> Self {
        Self::within(func, value, DEPTH)
    }

    fn within(func: &Function, value: Value, depth: u32) -> Self {
        if let Some(bits) = constant(func, value) {
            return Self::exactly(bits);
        }
        let width = func.dfg.value_type(value).bits();
        let Some((inst, opcode)) = definition(func, value).filter(|_| depth > 0 && width <= 64)
        else {
            return Self::UNKNOWN;
        };
        let args = func.dfg.inst_args(inst);
        let operand = |index: usize| Self::within(func, args[index], depth - 1);
        let found = match opcode {
            Opcode::Iadd => operand(0).plus(operand(1)),
            Opcode::Isub => operand(0).plus(operand(1).negated()),
            Opcode::Imul => operand(0).times(operand(1)),
            Opcode::Ishl => match constant(func, args[1]) {
                Some(shift) => operand(0).times(Self::exactly(1 << (shift as u32 % width))),
                None => Self::UNKNOWN,
            },
            Opcode::Band => Self {
                bits: 0,
                known: operand(0).trailing_zeros().max(operand(1).trailing_zeros()),
            },
            Opcode::Select => operand(1).join(operand(2)),
            Opcode::Sextend | Opcode::Ireduce => operand(0),
            Opcode::Uextend => {
                let narrow = operand(0);
                let mask = (1 << func.dfg.value_type(args[0]).bits()) - 1;
                Self { bits: narrow.bits & mask, ..narrow }
            }
            _ => Self::UNKNOWN,
        };
        match found.known >= width {
            true => Self::exactly(found.bits << (64 - width) >> (64 - width)),
            false => found,
        }
    }
}

/// An upper bound on the bits of the magnitude of `value`, read as signed.
pub(crate) fn magnitude_bits(func: &Function, value: Value) -> u32 {
    magnitude_within(func, value, DEPTH)
}

fn magnitude_within(func: &Function, value: Value, depth: u32) -> u32 {
    if let Some(number) = constant(func, value) {
        return 64 - number.unsigned_abs().leading_zeros();
    }
    let width = func.dfg.value_type(value).bits();
    let Some((inst, opcode)) = definition(func, value).filter(|_| depth > 0) else { return width };
    let args = func.dfg.inst_args(inst);
    let operand = |index: usize| magnitude_within(func, args[index], depth - 1);
    let bits = match opcode {
        Opcode::Uextend | Opcode::Sextend => func.dfg.value_type(args[0]).bits(),
        Opcode::Uload8 | Opcode::Sload8 | Opcode::Uload16 | Opcode::Sload16 => 16,
        Opcode::Uload32 | Opcode::Sload32 => 32,
        Opcode::Iadd | Opcode::Isub => operand(0).max(operand(1)) + 1,
        Opcode::Imul => operand(0) + operand(1),
        Opcode::Ishl => constant(func, args[1]).map_or(width, |by| operand(0) + by as u32 % width),
        Opcode::Band if constant(func, args[1]).is_some_and(|mask| mask >= 0) => operand(1),
        _ => width,
    };
    bits.min(width)
}
