//! An AMD GPU back end for Cranelift: CLIF in, HSA code object out.

#![warn(missing_docs)]

#[macro_use]
mod keyword;

mod error;
mod finish;
mod gpu;
mod machine;
mod math;
mod mir;
mod module;
mod options;
mod regalloc;
#[cfg(test)]
mod sample_mir;
mod schedule;
mod text;

pub use cranelift_codegen;
pub use cranelift_frontend;

pub use error::Error;
pub use gpu::{AtomicOp, Axis, GpuBuilder, GpuOp, MathFn, MatrixOp, Order, ReduceOp, Scope};
pub use module::{Argument, ArgumentKind, Kernel, Mode, Module, Variable, VariableKind};
pub use options::{OptLevel, Options};
