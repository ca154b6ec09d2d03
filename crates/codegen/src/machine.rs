//! A kernel after register allocation: physical instructions on the path of the wave.
//!
//! It has no waits for loaded values, no hazard fixes and no branch instructions yet.

use std::ops::Range;

use amdgpu_isa as isa;
use cranelift_codegen::entity::{PrimaryMap, entity_impl};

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

/// A step that becomes instructions only when the kernel is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pseudo {
    /// Waits for whichever of these operations may still be in flight.
    Drain(Drain),
    /// Traps if the condition holds, and otherwise changes nothing.
    TrapIf(Condition),
    /// Puts the address of the code object's variable of this index, plus `mods.imm`, in a scalar
    /// pair. Destroys SCC.
    AddressOf(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    /// A plain ALU operation has [`isa::Form::Full`] here; its operands suit that form, or else
    /// the short one.
    Inst(isa::Inst),
    Pseudo {
        pseudo: Pseudo,
        def: isa::Operand,
        imm: i32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Jump(BlockId),
    Branch { condition: Condition, taken: BlockId, other: BlockId },
    End,
}

impl Exit {
    pub fn targets(self) -> impl Iterator<Item = BlockId> {
        let targets = match self {
            Self::Jump(target) => [Some(target), None],
            Self::Branch { taken, other, .. } => [Some(taken), Some(other)],
            Self::End => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub fn retarget(&mut self, replacement: impl Fn(BlockId) -> BlockId) {
        match self {
            Self::Jump(target) => *target = replacement(*target),
            Self::Branch { taken, other, .. } => {
                (*taken, *other) = (replacement(*taken), replacement(*other));
            }
            Self::End => {}
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub items: Range<u32>,
    pub exit: Exit,
    pub loop_depth: u16,
}

#[derive(Default)]
pub(crate) struct Kernel {
    pub items: Vec<Item>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// One past the highest ordinary SGPR in use; VCC is not counted.
    pub sgprs: u16,
    pub vgprs: u16,
    /// Per lane, for stack slots and spills together.
    pub scratch_bytes: u32,
}

impl Kernel {
    pub fn items_of(&self, block: &Block) -> &[Item] {
        &self.items[block.items.start as usize..block.items.end as usize]
    }
}
