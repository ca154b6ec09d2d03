//! Machine IR: real instructions, at first on virtual registers in SSA form.
//!
//! | Form | Made by | Has |
//! |---|---|---|
//! | [`selection::Selection`] | Lowering | Virtual registers, and the lane's graph |
//! | [`Function`] | Masks | The wave's graph too, and the instructions that set EXEC |
//! | [`allocated::Kernel`] | Allocation | Physical registers, and only the wave's graph |
//!
//! Each can be printed and verified, and tests can parse it.
//!
//! A function's one list of instructions is seen through two graphs. [`Block`]s are the path of the
//! wave, and scalar registers are in SSA form on it. [`LaneBlock`]s are the path of one lane, and
//! vector registers are in SSA form on it. Neither graph has a critical edge, and both list their
//! blocks in reverse postorder with the entry first and each loop contiguous.
//!
//! Only instructions inside a lane block touch vector registers, and EXEC is that block's mask at
//! its start, at its end and around every instruction that names a virtual vector register. So a
//! copy or spill placed there is right for exactly the lanes that pass. SCC and a
//! [`Operand::Fixed`] VCC are never live from one block to the next.

pub(crate) mod allocated;
#[cfg(test)]
pub(crate) mod parse;
mod print;
#[cfg(test)]
pub(crate) mod random;
pub(crate) mod selection;
#[cfg(test)]
mod tests;
pub(crate) mod verify;

use std::fmt::Display;
use std::ops::Range;

use amdgpu_isa::{self as isa, Form, Mods, Op};
use cranelift_codegen::entity::{PrimaryMap, entity_impl};

use super::convention::Reserved;

/// A kernel as a machine pass leaves it.
pub(crate) trait Stage: Display {
    fn verify(&self, gpu: isa::Gpu) -> verify::Verdict;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bank {
    Scalar,
    Vector,
}

/// A virtual register of one or more dwords.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VReg(u32);
entity_impl!(VReg, "%");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub bank: Bank,
    /// In dwords: up to 16 for scalars and 32 for vectors.
    pub width: u8,
}

/// Consecutive dwords of a virtual register. A part starts as aligned within its register as the
/// GPU wants a tuple of its width to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub vreg: VReg,
    pub bank: Bank,
    pub offset: u8,
    pub width: u8,
}

impl Part {
    pub fn is_aligned(self, gpu: isa::Gpu) -> bool {
        self.offset.is_multiple_of(match self.bank {
            Bank::Scalar => gpu.sgpr_alignment(self.width),
            Bank::Vector => gpu.vgpr_alignment(self.width),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub(crate) enum Operand {
    /// Definitions, block parameters and block arguments always name a whole register.
    Reg(Part),
    /// A constant, a special register, or nothing.
    Fixed(isa::Operand),
    /// One of a few VGPRs that no lane's values ever live in, for code that writes inactive lanes.
    WholeWave(u8),
}

impl Operand {
    pub const NONE: Self = Self::Fixed(isa::Operand::None);

    pub fn part(self) -> Option<Part> {
        match self {
            Self::Reg(part) => Some(part),
            _ => None,
        }
    }

    /// How many dwords it gives to a tuple.
    pub fn width(&self) -> u8 {
        match self {
            Self::Reg(part) => part.width,
            Self::Fixed(isa::Operand::Scalar(regs)) => regs.count,
            _ => 1,
        }
    }

    pub fn is_vcc(&self) -> bool {
        matches!(self, Self::Fixed(isa::Operand::Scalar(regs)) if regs.first & !1 == isa::VCC)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub(crate) enum Kind {
    /// Operands are in the order of [`isa::Inst`], less any absent ones at the end. A plain ALU
    /// operation has [`Form::Full`] whatever it will be encoded as; its operands suit that form,
    /// or else the short one.
    Machine(Op, Form),
    /// The first instruction. Each definition arrives in the fixed register of the same index
    /// among the sources, which a selection does not have yet.
    Entry,
    /// Defines a register as its sources laid end to end; with one source it is a copy. A source
    /// is a part (of either bank for a vector result), a 32-bit constant, or [`Operand::NONE`] for
    /// a dword that nobody reads. It leaves SCC alone.
    Tuple,
    /// Passes through register allocation as it is. Only [`Pseudo::AddressOf`] has an operand.
    Pseudo(Pseudo),
}

/// Whether a source of two dwords may be given as one register, which then stands for both.
#[inline]
pub(crate) fn takes_broadcasts(op: Op) -> bool {
    matches!(op, Op::v_pk_add_f32 | Op::v_pk_mul_f32 | Op::v_pk_fma_f32)
}

/// On every GPU, `v_movrels_b32` takes a tuple and a scalar index. `v_movreld_b32` takes a dword, the
/// index and a tuple, and gives that tuple with the dword in it.
#[inline]
pub(crate) fn is_relative_move(op: Op) -> bool {
    matches!(op, Op::v_movrels_b32 | Op::v_movreld_b32)
}

/// The two registers that it exchanges lanes between are one operand, in and out, until layout.
#[inline]
pub(crate) fn is_row_swap(op: Op) -> bool {
    matches!(op, Op::v_permlane16_swap_b32 | Op::v_permlane32_swap_b32)
}

/// The source that is in the result's registers. RDNA3's 16-bit sums fill only half of each, and the
/// other halves are to be C's.
#[inline]
pub(crate) fn tied_source(op: Op, has_result: bool) -> Option<usize> {
    match op {
        Op::v_movreld_b32 | Op::v_wmma_f16_16x16x16_f16 | Op::v_wmma_bf16_16x16x16_bf16 => Some(2),
        _ if op.info().returns_in_place() => has_result.then_some(1),
        _ => op.info().tied_source(),
    }
}

/// A run of [`Function::operands`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub start: u32,
    pub end: u32,
}

impl List {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// How freely an instruction may be moved, merged or dropped, beyond what its operands say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Arithmetic, or a load of memory that nothing writes.
    None,
    /// A plain load or store. Each bit stands for some memory that it may touch, so two accesses
    /// with no bit in common never overlap.
    Memory { reach: u64 },
    /// Volatile and atomic accesses, fences, barriers and traps. They keep their order with each
    /// other and with `Memory`, and are never dropped.
    Ordered,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub kind: Kind,
    pub effect: Effect,
    pub mods: Mods,
    pub defs: List,
    pub srcs: List,
}

impl Inst {
    pub fn reads_scc(&self) -> bool {
        match self.kind {
            Kind::Machine(op, _) => op.is(isa::Flags::READS_SCC),
            Kind::Pseudo(Pseudo::TrapIf(Condition::SccSet | Condition::SccClear)) => true,
            _ => false,
        }
    }

    pub fn writes_scc(&self) -> bool {
        match self.kind {
            Kind::Machine(op, _) => op.is(isa::Flags::WRITES_SCC),
            kind => matches!(kind, Kind::Pseudo(Pseudo::AddressOf(_) | Pseudo::Call(..))),
        }
    }
}

/// A block on the path of the wave. Blocks are numbered in the order they will be laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct BlockId(u32);
entity_impl!(BlockId, "wave");

/// What a branch can test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    SccSet,
    SccClear,
    NoLaneActive,
    AnyLaneActive,
}

impl Condition {
    pub fn inverse(self) -> Self {
        match self {
            Self::SccSet => Self::SccClear,
            Self::SccClear => Self::SccSet,
            Self::NoLaneActive => Self::AnyLaneActive,
            Self::AnyLaneActive => Self::NoLaneActive,
        }
    }

    pub fn tests_scc(self) -> bool {
        matches!(self, Self::SccSet | Self::SccClear)
    }
}

/// The kinds of earlier memory operation that the memory model wants finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Drain {
    /// Vector memory loads, and atomics that return a value.
    pub loads: bool,
    /// Vector memory stores, and other atomics.
    pub stores: bool,
    /// LDS accesses, also through flat instructions.
    pub lds: bool,
    pub scalar_loads: bool,
}

/// When the loads to LDS so far must have finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LdsLoads {
    /// Before the next access to LDS, or drain of it.
    Guard,
    /// When a `Wait` asks for the group that this ends.
    Mark,
    /// Now, but for so many of the last groups and what has followed them.
    Wait(u8),
}

/// A step that becomes instructions only when the kernel is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pseudo {
    /// Waits for whichever of these operations may still be in flight.
    Drain(Drain),
    LdsLoads(LdsLoads),
    /// Traps if the condition holds, and otherwise changes nothing.
    TrapIf(Condition),
    /// Puts the address of the code object's variable of this index, plus `mods.imm`, in a scalar
    /// pair. Destroys SCC.
    AddressOf(u32),
    /// Calls the function that has this index after the variables. Destroys SCC.
    Call(u32, Reserved),
    /// Ends a callee's epilogue.
    Return(Reserved),
}

/// How the wave leaves a block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    Jump {
        target: BlockId,
        args: List,
    },
    /// Each target has no other predecessor, and so no parameters.
    Branch {
        condition: Condition,
        taken: BlockId,
        other: BlockId,
    },
    End,
}

impl Exit {
    pub fn without_args(self) -> allocated::Exit {
        match self {
            Self::Jump { target, .. } => allocated::Exit::Jump(target),
            Self::Branch { condition, taken, other } => {
                allocated::Exit::Branch { condition, taken, other }
            }
            Self::End => allocated::Exit::End,
        }
    }
}

/// A block on the path of the wave.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub insts: Range<u32>,
    /// Scalar registers.
    pub params: List,
    pub exit: Exit,
    pub loop_depth: u16,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct LaneBlockId(u32);
entity_impl!(LaneBlockId, "lane");

impl LaneBlockId {
    pub const FIRST: Self = Self(0);

    pub fn successor(self) -> Self {
        Self(self.0 + 1)
    }
}

/// How a lane leaves a lane block.
#[derive(Clone, Copy, Debug)]
pub(crate) enum LaneExit {
    Jump {
        target: LaneBlockId,
        args: List,
    },
    /// Each target has no other predecessor, and so no parameters.
    Branch([LaneBlockId; 2]),
    End,
}

/// A block on the path of one lane.
#[derive(Clone, Debug)]
pub(crate) struct LaneBlock {
    /// The block that holds `insts`. It may hold several lane blocks, in their order.
    pub within: BlockId,
    /// May be empty, and still marks the place where EXEC is this block's mask.
    pub insts: Range<u32>,
    /// Vector registers.
    pub params: List,
    pub exit: LaneExit,
}

#[derive(Default)]
pub(crate) struct Function {
    pub vregs: PrimaryMap<VReg, Shape>,
    pub operands: Vec<Operand>,
    /// In the order of `blocks`, with no gaps.
    pub insts: Vec<Inst>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub lane_blocks: PrimaryMap<LaneBlockId, LaneBlock>,
    /// How many [`Operand::WholeWave`] registers are in use.
    pub whole_wave_vgprs: u8,
    /// Bytes of scratch memory per lane that stack slots take, from the frame's start. Spills go above.
    pub stack_bytes: u32,
    pub stack_align: u32,
    /// If the kernel has a calling convention.
    pub reserved: Option<Reserved>,
    pub is_callee: bool,
}

impl Function {
    pub fn clear(&mut self) {
        self.vregs.clear();
        self.operands.clear();
        self.insts.clear();
        self.blocks.clear();
        self.lane_blocks.clear();
        self.whole_wave_vgprs = 0;
        (self.stack_bytes, self.stack_align) = (0, 0);
        (self.reserved, self.is_callee) = (None, false);
    }

    pub fn new_reg(&mut self, bank: Bank, width: u8) -> Part {
        let vreg = self.vregs.push(Shape { bank, width });
        Part { vreg, bank, offset: 0, width }
    }

    #[inline(always)]
    pub fn new_list(&mut self, operands: &[Operand]) -> List {
        let start = self.operands.len() as u32;
        // Most lists are too short to be worth a call of `memcpy`.
        operands.iter().for_each(|&operand| self.operands.push(operand));
        List { start, end: self.operands.len() as u32 }
    }

    /// The virtual registers that a list names.
    pub fn registers(&self, list: List) -> impl Iterator<Item = VReg> {
        self.list(list).iter().filter_map(|operand| Some(operand.part()?.vreg))
    }

    #[inline(always)]
    pub fn list(&self, list: List) -> &[Operand] {
        &self.operands[list.range()]
    }

    pub fn push(&mut self, kind: Kind, defs: &[Operand], srcs: &[Operand], mods: Mods) {
        let (defs, srcs) = (self.new_list(defs), self.new_list(srcs));
        self.insts.push(Inst { kind, effect: Effect::None, mods, defs, srcs });
    }
}
