//! HSA code objects: the ELF files in which AMD GPU kernels are loaded.
//!
//! [`CodeObject::parse`] reads versions 4 to 6, whoever made them.

mod descriptor;
mod metadata;
mod read;

pub use descriptor::{Denormals, Descriptor, InputSgpr, InputSgprs};
pub use metadata::{Access, AddressSpace, Argument, ArgumentKind, Hidden, KernelMetadata};
pub use read::{
    CodeObject, Kernel, ReadError, Relocation, RelocationKind, Segment, Symbol, SymbolKind,
};
