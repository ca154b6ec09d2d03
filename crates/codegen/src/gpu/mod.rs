//! GPU operations: what a kernel needs and CLIF has no instruction for.
//!
//! Each is a call to a reserved name, so that a kernel stays valid CLIF. `table` declares them
//! all, `signature` checks a call against its row, and `builder` emits them. The families in `matrix`
//! and `conversions` are one instruction a member, and have tables of their own. `products` and
//! `fragments` hide how GPUs differ about matrices.

#[macro_use]
mod instructions;

mod builder;
mod conversions;
mod fragments;
mod matrix;
mod named;
mod parts;
mod products;
mod signature;
mod table;

pub use builder::GpuBuilder;
pub(crate) use builder::has_types;
pub use conversions::Conversion;
pub use matrix::{DotOp, MatrixOp, TransposedLoad};
pub use named::Instruction;
pub(crate) use parts::Linkage;
pub use parts::{
    AtomicMemory, AtomicOp, Axis, BufferAccess, Completion, IntegerOp, MathFn, Order, Overflow,
    ReduceOp, SaturatingOp, Scope, SmallFloat, Stream,
};
pub use products::{Element, Fragment, Major, MatrixProduct};
pub(crate) use signature::{Effect, Uniformity};
pub use table::GpuOp;
