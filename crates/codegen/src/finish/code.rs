//! A kernel as the instructions that will be encoded, branches included.
//!
//! Waits and no-ops are not in the list. They are notes on the instruction that they precede, so
//! that adding one moves nothing, and several for one instruction merge by themselves.

use std::ops::Range;

use amdgpu_isa::{Form, Inst, NULL, Op, Operand, Unit};
use cranelift_codegen::entity::PrimaryMap;

use crate::ir::mir::{BlockId, Drain, LdsLoads};

#[derive(Default)]
pub(crate) struct Code {
    /// Block after block, in the order of their numbers.
    pub(super) steps: Vec<Step>,
    pub(super) blocks: PrimaryMap<BlockId, Block>,
    /// The order of the blocks in memory.
    pub(super) order: Vec<BlockId>,
}

/// Entered only at its start, but left at any [`Role::Branch`].
pub(super) struct Block {
    pub steps: Range<usize>,
    /// The next block in memory, if the wave can run on into it.
    pub falls_into: Option<BlockId>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub inst: Inst,
    pub role: Role,
    /// What the memory model wants finished before this step.
    pub drain: Drain,
    pub pause: Pause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Role {
    Plain,
    Branch(BlockId),
    /// Adds half the distance from the last `s_getpc_b64` to a variable. Until then the literal
    /// holds an offset into that variable.
    AddDistance {
        variable: u32,
        high: bool,
    },
    /// A relative move, whose operands are [wider than it encodes](super::indexed).
    Indexed,
    /// No instruction, only a place to wait.
    Marker,
    /// A marker that says when loads to LDS are needed.
    LdsLoads(LdsLoads),
    /// A marker on the way into the loop that has these blocks.
    LoopEntry {
        header: BlockId,
        latch: BlockId,
    },
}

/// What goes in front of an instruction, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pause {
    pub counts: Counts,
    pub wait_states: u8,
    /// The fields of `s_waitcnt_depctr` that wait, as a union of [`amdgpu_isa::AluWait`].
    pub alu_waits: u16,
    pub filler: Option<Filler>,
    /// The immediate of `s_delay_alu`, or 0 for none.
    pub delay: u16,
}

/// A vector instruction that changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Filler {
    Nop,
    /// Copies this VGPR to itself.
    Move(u8),
}

/// How many operations may still be pending in each counter. Where a GPU has one counter for two
/// kinds, `loads` stands for stores as well, and `lds` for scalar loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Counts {
    pub loads: u8,
    pub stores: u8,
    pub lds: u8,
    pub scalar: u8,
}

impl Counts {
    /// A count that does not wait.
    pub const ANY: u8 = u8::MAX;
    pub const NO_WAIT: Self =
        Self { loads: Self::ANY, stores: Self::ANY, lds: Self::ANY, scalar: Self::ANY };
}

impl Default for Counts {
    fn default() -> Self {
        Self::NO_WAIT
    }
}

impl Step {
    pub fn new(inst: Inst, role: Role) -> Self {
        Self { inst, role, drain: Drain::default(), pause: Pause::default() }
    }

    pub fn marker(role: Role) -> Self {
        Self::new(Inst::new(Op::s_nop, &[], &[]), role)
    }

    pub fn is_marker(&self) -> bool {
        matches!(self.role, Role::Marker | Role::LdsLoads(_) | Role::LoopEntry { .. })
    }

    pub fn unit(&self) -> Unit {
        self.inst.op.unit()
    }

    /// How many steps, from this one on, are one instruction. The first holds the pause.
    pub fn issue_width(&self) -> usize {
        if self.inst.form == Form::Dual { 2 } else { 1 }
    }
}

/// Whether it is a call or a return.
pub(super) fn leaves_function(inst: &Inst) -> bool {
    matches!(inst.op, Op::s_swappc_b64 | Op::s_setpc_b64)
}

/// Whether an instruction names a register of `operand` as a source.
#[inline]
pub(super) fn reads(inst: &Inst, operand: Operand) -> bool {
    inst.srcs.iter().any(|src| src.overlaps(operand))
}

/// Whether an instruction names a register of `operand` as a result.
#[inline]
pub(super) fn writes(inst: &Inst, operand: Operand) -> bool {
    inst.defs.iter().any(|def| def.overlaps(operand))
}

/// One bit for each scalar register among `operands`.
#[inline]
pub(super) fn scalar_bits(operands: &[Operand]) -> u128 {
    let mut bits = 0;
    for operand in operands {
        if let Operand::Scalar(regs) = operand
            && regs.first != NULL
        {
            bits |= u128::from((1u32 << regs.count) - 1) << regs.first;
        }
    }
    bits
}
