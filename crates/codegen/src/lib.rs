//! An AMD GPU back end for Cranelift: CLIF in, HSA code object out.

#![warn(missing_docs)]

#[macro_use]
mod keyword;

mod analysis;
mod code_object;
mod compiler;
mod error;
mod expand;
mod finish;
mod gpu;
mod ir;
mod link;
mod lower;
mod masks;
mod mir_opt;
mod module;
mod opt;
mod options;
mod pipeline;
mod prepare;
mod regalloc;
mod schedule;
mod sort;
mod target;
mod text;
mod threads;

pub use cranelift_codegen;
pub use cranelift_frontend;

pub use code_object::{CodeObject, Resources};
pub use compiler::Compiler;
#[doc(hidden)]
pub use compiler::choose_kernels;
pub use error::{Error, ErrorKind};
pub use gpu::{
    AtomicMemory, AtomicOp, Axis, BufferAccess, Completion, Conversion, DotOp, Element, Fragment,
    GpuBuilder, GpuOp, Instruction, IntegerOp, Major, MathFn, MatrixOp, MatrixProduct, Order,
    Overflow, ReduceOp, SaturatingOp, Scope, SmallFloat, Stream, TransposedLoad,
};
#[doc(hidden)]
pub use ir::edit::expect_instructions;
pub use module::{
    Argument, ArgumentKind, Kernel, Mode, Module, SourceLines, SourcePlace, Variable, VariableKind,
};
pub use options::{OptLevel, Options};
pub use target::Target;
#[doc(hidden)]
pub use text::check_line_endings;

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/kernels.md")]
struct KernelsManual;
