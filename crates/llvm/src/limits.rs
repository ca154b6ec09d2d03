//! Bounds on the input, far above real use. They keep recursion shallow, and stop a few lines of
//! text from asking for gigabytes. `docs/llvm.md` lists them.

/// Bytes of text.
pub const TEXT_BYTES: usize = 1 << 28;

/// Levels of types within types, or of constants within constants.
pub const NESTING: u32 = 64;

/// Bits in an integer that is computed with.
pub const INTEGER_BITS: u32 = 4096;

/// Scalars in one vector, array or struct that is held as a value rather than in memory.
pub const SCALARS_IN_VALUE: u64 = 4096;

/// Scalars in all the values of a module, and CLIF instructions made for it.
pub const SCALARS_IN_MODULE: usize = 1 << 22;

/// Bytes in all the global variables of a module.
pub const VARIABLE_BYTES: u64 = 1 << 28;
