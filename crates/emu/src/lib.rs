//! Internal to cranelift-amdgpu: runs AMD GPU code objects on the CPU, and checks them as it goes.
//!
//! A [`Device`] takes a code object from any compiler, and uses only what a GPU and its runtime
//! would: the bytes, the descriptor and the metadata. It is stricter than a GPU. Whatever would
//! work there only by luck, such as a missing wait or a register that nothing has set, is here a
//! [`Fault`] or a wrong result. docs/emulator.md lists the rules.

mod alu;
mod arrivals;
mod check;
mod device;
mod dispatch;
mod error;
mod execute;
mod garbage;
mod hostcall;
mod locate;
mod memory;
mod mnemonic;
mod observe;
mod program;
mod races;
mod sanitize;
mod scalar_cache;
mod start;
mod throughput;
mod timing;
mod waits;
mod wave;

pub use check::{Finding, FindingKind, check, check_llvm_22};
pub use device::{Device, Launch, Module, Stats};
pub use error::{Error, Fault, FaultKind};
pub use memory::MAX_BUFFER_BYTES;
pub use observe::LineCost;
pub use sanitize::{Mistake, Mistakes};
