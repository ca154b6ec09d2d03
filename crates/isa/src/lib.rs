//! Internal to cranelift-amdgpu: AMD GPUs and their instructions.
//!
//! A [`Gpu`] is a row of named [`Features`]. An [`Op`] is a row of the one instruction table, in
//! `table/`, from which an [`Inst`] is encoded, decoded and printed. All of it is constant data.

mod constant;
mod decode;
mod encode;
mod gpu;
mod inst;
mod layout;
mod matrix;
mod print;
mod table;
mod validate;
mod wait;

pub use decode::{DecodeError, Decoded};
pub use gpu::*;
pub use inst::*;
pub use matrix::MfmaFields;
pub use table::{Condition, Flags, Format, Info, Op, OperandType, Place, Unit, Value};
pub use validate::{Illegal, Reason};
pub use wait::{AluWait, Waitcnt};
