//! HSA code objects: the ELF files in which AMD GPU kernels are loaded.
//!
//! [`CodeObject::parse`] reads versions 4 to 6, whoever made them. [`write()`] makes version 5.

mod descriptor;
mod inputs;
mod launch;
mod lines;
mod listing;
mod metadata;
pub mod printf;
mod read;
mod sites;
mod write;

pub use descriptor::{Denormals, Descriptor};
pub use inputs::{InputSgpr, InputSgprs, SgprLayout};
pub use launch::{DEFAULT_STACK_BYTES, LaunchError, LaunchShape};
pub use lines::{Frame, Lines, Place, Row};
pub use metadata::{Access, AddressSpace, Argument, ArgumentKind, Hidden, KernelMetadata};
pub use read::{
    CodeObject, Kernel, ReadError, Relocation, RelocationKind, Segment, Symbol, SymbolKind,
};
pub use sites::{Base, Site, SiteScope};
pub use write::{CodeFixup, DataPointer, KernelSpec, VariableSpec, WriteError, write};
