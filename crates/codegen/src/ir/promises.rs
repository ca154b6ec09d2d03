//! What a kernel's author has said that CLIF has no place for.
//!
//! It is kept beside the function, so that the instructions stay plain CLIF for every pass.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Inst};

bitflags::bitflags! {
    /// How an `iadd`, `isub`, `imul` or `ishl` doesn't wrap. On a `bor`, both say that it is a sum.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct NoWrap: u8 {
        const SIGNED = 1;
        const UNSIGNED = 2;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnrollHint {
    Fully,
    Never,
    By(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Promises {
    /// A pass that copies an instruction copies this too, and one that changes it makes a new one.
    pub no_wrap: SecondaryMap<Inst, NoWrap>,
    /// By the loop's header.
    pub unroll: SecondaryMap<Block, Option<UnrollHint>>,
    pub unchecked_division: bool,
    pub unchecked_conversion: bool,
    /// The most work-items that a workgroup has along each axis.
    pub workgroup_extents: [u32; 3],
    pub wave_size: u32,
}
