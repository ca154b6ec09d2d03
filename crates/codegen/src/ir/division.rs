//! One description of the integer divisions, whether plain CLIF or GPU operations.

use cranelift_codegen::ir::{Function, Inst, Opcode};

use super::symbols::Symbols;
use crate::GpuOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Division {
    pub is_signed: bool,
    pub is_remainder: bool,
    /// Whether it traps on a zero divisor and on overflow.
    pub is_checked: bool,
}

impl Division {
    #[inline]
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Self> {
        let opcode = func.dfg.insts[inst].opcode();
        let (is_signed, is_remainder) = match opcode {
            Opcode::Udiv => (false, false),
            Opcode::Urem => (false, true),
            Opcode::Sdiv => (true, false),
            Opcode::Srem => (true, true),
            Opcode::Call => match symbols.op_of(func, inst)? {
                GpuOp::UdivUnchecked => (false, false),
                GpuOp::UremUnchecked => (false, true),
                GpuOp::SdivUnchecked => (true, false),
                GpuOp::SremUnchecked => (true, true),
                _ => return None,
            },
            _ => return None,
        };
        let is_checked = opcode != Opcode::Call && !symbols.promises.unchecked_division;
        Some(Self { is_signed, is_remainder, is_checked })
    }

    /// How to write it: as an instruction, or else as a GPU operation.
    pub fn spelling(self, symbols: &Symbols) -> Result<Opcode, GpuOp> {
        let (opcode, op) = match (self.is_signed, self.is_remainder) {
            (false, false) => (Opcode::Udiv, GpuOp::UdivUnchecked),
            (false, true) => (Opcode::Urem, GpuOp::UremUnchecked),
            (true, false) => (Opcode::Sdiv, GpuOp::SdivUnchecked),
            (true, true) => (Opcode::Srem, GpuOp::SremUnchecked),
        };
        if self.is_checked || symbols.promises.unchecked_division { Ok(opcode) } else { Err(op) }
    }
}
