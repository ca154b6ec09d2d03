//! From a kernel on physical registers to machine code.
//!
//! The input says what the wave computes. These passes add what the hardware needs besides:
//! branch instructions, waits for memory, and distance between instructions that it does not
//! interlock.

pub(crate) mod broadcasts;
pub(crate) mod code;
mod dataflow;
pub(crate) mod delay;
pub(crate) mod dual_issue;
pub(crate) mod emit;
pub(crate) mod frame;
pub(crate) mod hazards;
mod indexed;
mod inspect;
mod islands;
pub(crate) mod layout;
mod lds_loads;
mod order;
pub(crate) mod scratch_setup;
pub(crate) mod shrink;
#[cfg(test)]
mod tests;
pub(crate) mod tidy;
pub(crate) mod waits;
mod worklist;

use amdgpu_isa::{Op, Tag};
use amdgpu_object::CodeFixup;

/// Choices that change the code but not its meaning.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    /// Adds dual issue and `s_delay_alu` where the GPU has them.
    pub optimize: bool,
    /// Waits for all memory operations before every instruction. If that cures a kernel, a wait
    /// was missing.
    pub force_waits: bool,
    /// The kernel overwrites memory that it has read with scalar loads. Nothing else keeps those
    /// ahead of a vector store.
    pub stores_await_scalar_loads: bool,
    /// Lists [`MachineCode::marks`].
    pub keeps_marks: bool,
    /// EXEC is right even where no instruction reads it. The sanitizer does, at barriers.
    pub keeps_exec: bool,
}

/// A finished kernel.
#[derive(Default)]
pub(crate) struct MachineCode {
    pub bytes: Vec<u8>,
    pub fixups: Vec<CodeFixup>,
    pub marks: Vec<Mark>,
}

/// An instruction that has a tag.
pub(crate) struct Mark {
    /// Where the waits before it begin.
    pub start: u32,
    pub offset: u32,
    pub op: Op,
    pub tag: Tag,
}
