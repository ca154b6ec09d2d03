//! GPU operations: what a kernel needs and CLIF has no instruction for.
//!
//! Each is a call to a reserved name, so that a kernel stays valid CLIF. `table` declares them
//! all, `signature` checks a call against its row, and `builder` emits them.

mod builder;
mod parts;
mod signature;
mod table;

pub use builder::GpuBuilder;
pub(crate) use builder::has_types;
pub use parts::{
    AtomicMemory, AtomicOp, Axis, BufferAccess, Completion, IntegerOp, MathFn, MatrixOp, Order,
    Overflow, ReduceOp, Scope,
};
pub(crate) use signature::{Effect, Uniformity};
pub use table::GpuOp;
