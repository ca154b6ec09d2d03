//! An instruction in its place, and the registers that it touches.

use amdgpu_isa::{Decoded, EXEC, Flags, Inst, NULL, Op, Operand, Place, Unit};

/// One instruction, or a dual-issue pair, which counts as one.
pub struct Step {
    /// In bytes from the function's start.
    pub offset: usize,
    pub decoded: Decoded,
    /// Whether it is a call whose callee is part of the same graph.
    pub is_followed: bool,
}

impl Step {
    /// Whether it is a call to code that is checked by itself.
    pub fn calls_elsewhere(&self) -> bool {
        self.op() == Op::s_swappc_b64 && !self.is_followed
    }

    /// The instruction, or the first of a pair. Only plain vector arithmetic pairs.
    pub fn inst(&self) -> &Inst {
        &self.decoded.inst
    }

    pub fn op(&self) -> Op {
        self.inst().op
    }

    pub fn is_valu(&self) -> bool {
        self.op().unit() == Unit::VectorAlu
    }

    /// Whether it takes VGPRs to memory or LDS, or from there.
    pub fn is_vector_access(&self) -> bool {
        matches!(self.op().unit(), Unit::VectorMemory | Unit::Lds)
    }

    /// The registers that it names as sources. A load that keeps half of its result's register
    /// does not read that half: it only leaves it alone.
    pub fn reads(&self) -> impl Iterator<Item = Operand> {
        let sources =
            self.decoded.insts().flat_map(|inst| inst.srcs.iter().zip(inst.op.info().srcs));
        let is_load = self.op().is(Flags::LOAD);
        sources
            .filter(move |(_, kind)| !(is_load && kind.place == Place::Tied))
            .map(|(&src, _)| src)
            .filter(is_register)
    }

    /// The registers that it writes, EXEC included.
    pub fn writes(&self) -> impl Iterator<Item = Operand> {
        let exec = self.op().is(Flags::WRITES_EXEC).then_some(Operand::sgprs(EXEC, 2));
        self.decoded.insts().flat_map(|inst| inst.defs).filter(is_register).chain(exec)
    }

    pub fn reads_any_of(&self, registers: Operand) -> bool {
        self.reads().any(|read| read.overlaps(registers))
    }

    pub fn writes_any_of(&self, registers: Operand) -> bool {
        self.writes().any(|written| written.overlaps(registers))
    }
}

fn is_register(operand: &Operand) -> bool {
    match operand {
        Operand::Scalar(regs) => regs.first != NULL,
        Operand::Vector(_) | Operand::Accumulator(_) => true,
        _ => false,
    }
}
