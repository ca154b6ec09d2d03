//! Internal to cranelift-amdgpu: AMD GPUs and their instructions.
//!
//! A [`Gpu`] is a row of named [`Features`]. An [`Op`] is a row of the one instruction table, in
//! `table/`, from which an [`Inst`] is encoded, decoded and printed. All of it is constant data.

mod constant;
mod gpu;
mod inst;
mod table;
mod wait;

pub use gpu::*;
pub use inst::*;
pub use table::{Condition, Flags, Format, Info, Op, OperandType, Place, Unit, Value};
pub use wait::{AluWait, Waitcnt};
