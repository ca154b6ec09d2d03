//! A kernel after register allocation: physical instructions on the path of the wave.
//!
//! It has no waits for loaded values, no hazard fixes and no branch instructions yet.

use std::ops::Range;

use amdgpu_isa::{self as isa, Op, Operand};
use cranelift_codegen::entity::PrimaryMap;

use super::{BlockId, Condition, Pseudo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Item {
    /// A plain ALU operation has [`isa::Form::Full`] here; its operands suit that form, or else
    /// the short one.
    Inst(isa::Inst),
    Pseudo {
        pseudo: Pseudo,
        def: isa::Operand,
        imm: i32,
        tag: isa::Tag,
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
    pub agprs: u16,
    /// The VGPRs from here on are written in inactive lanes too.
    pub first_whole_wave: u16,
    /// Per lane, for stack slots and spills together.
    pub scratch_bytes: u32,
    /// The slots of spilled SGPRs, and those of VGPRs that are in scratch memory.
    pub spills: [u32; 2],
}

impl Kernel {
    /// Puts instructions before all others.
    pub fn prepend(&mut self, insts: Vec<isa::Inst>) {
        let added = insts.len() as u32;
        self.items.splice(0..0, insts.into_iter().map(Item::Inst));
        for (index, block) in self.blocks.values_mut().enumerate() {
            block.items.start += if index == 0 { 0 } else { added };
            block.items.end += added;
        }
    }

    pub fn items_of(&self, block: &Block) -> &[Item] {
        &self.items[block.items.start as usize..block.items.end as usize]
    }
}

/// Loads or stores up to four vector registers at a scalar address, if there is one, plus an offset.
pub(crate) fn scratch_access(
    data: Operand,
    base: Operand,
    offset: i32,
    is_load: bool,
) -> isa::Inst {
    let (load, store) = match data.vector_range().map(|range| range.len()) {
        Some(1) => (Op::scratch_load_b32, Op::scratch_store_b32),
        Some(2) => (Op::scratch_load_b64, Op::scratch_store_b64),
        Some(3) => (Op::scratch_load_b96, Op::scratch_store_b96),
        _ => (Op::scratch_load_b128, Op::scratch_store_b128),
    };
    let inst = match is_load {
        true => isa::Inst::new(load, &[data], &[Operand::None, Operand::None, base]),
        false => isa::Inst::new(store, &[], &[Operand::None, data, base]),
    };
    inst.with_imm(offset)
}

pub(crate) fn constant(bits: u32) -> Operand {
    Operand::small_integer(bits.into()).unwrap_or(Operand::Literal(bits))
}
