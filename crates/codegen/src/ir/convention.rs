//! The calling convention. `docs/calls.md` gives its reasons.
//!
//! A kernel that calls, or whose stack grows, sets aside the lowest registers of both files in all
//! its functions. The wave's inputs stay where they arrive, and allocation starts above the rest.

use amdgpu_isa::{Gpu, Operand};
use amdgpu_object::{InputSgprs, SgprLayout};

/// Every frame and every allocation on the stack starts at a multiple of this.
pub(crate) const STACK_ALIGN: u32 = 16;

/// What all the functions of one kernel agree on.
pub(crate) struct Convention {
    pub reserved: Reserved,
    pub inputs: InputSgprs,
    /// The indices of the variables that any of them names.
    pub variables: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reserved {
    /// The first SGPR after the inputs, which is even.
    first_sgpr: u8,
    /// The first VGPR after the work-item's IDs.
    first_vgpr: u8,
    /// How many VGPRs carry arguments and results.
    pub words: u8,
}

impl Reserved {
    pub fn new(gpu: Gpu, inputs: InputSgprs, words: u8) -> Self {
        let first_sgpr = SgprLayout::new(gpu, inputs).count().next_multiple_of(2) as u8;
        let first_vgpr = if gpu.features().packed_workitem_ids { 1 } else { 3 };
        Self { first_sgpr, first_vgpr, words }
    }

    pub fn return_address(self) -> Operand {
        Operand::sgprs(self.first_sgpr, 2)
    }

    /// Up to two dwords that no value is ever left in.
    pub fn temporary(self, dwords: u8) -> Operand {
        Operand::sgprs(self.first_sgpr + 2, dwords)
    }

    /// Another such dword, for an address in scratch memory.
    pub fn address(self) -> Operand {
        Operand::sgprs(self.first_sgpr + 4, 1)
    }

    /// No lane uses the scratch memory from this offset on.
    pub fn stack_top(self) -> Operand {
        Operand::sgprs(self.first_sgpr + 5, 1)
    }

    /// Where a callee's slots and spills start. A kernel's start at 0.
    pub fn frame_base(self) -> Operand {
        Operand::sgprs(self.first_sgpr + 6, 1)
    }

    /// Its lanes take SGPRs to and from scratch memory.
    pub fn carrier(self) -> Operand {
        Operand::vgprs(self.first_vgpr, 1)
    }

    pub fn word(self, index: u8) -> Operand {
        Operand::vgprs(self.first_vgpr + 1 + index, 1)
    }

    /// How many SGPRs are set aside. Like the next, it keeps the alignment of tuples.
    pub fn sgprs(self) -> u16 {
        u16::from(self.first_sgpr + 7).next_multiple_of(4)
    }

    pub fn vgprs(self) -> u16 {
        u16::from(self.first_vgpr + 1 + self.words).next_multiple_of(2)
    }
}
