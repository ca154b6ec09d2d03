//! Loads and launches AMD GPU code objects, on a real GPU or on an emulator that checks them.
//!
//! ```no_run
//! use cranelift_amdgpu_runtime::{Device, Launch};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let device = Device::emulator("gfx1100")?; // Or `Device::gpu(0)`.
//! let program = device.load(&std::fs::read("fill.hsaco")?)?;
//! let buffer = device.allocate(1024)?;
//! let launch = Launch::new([4, 1, 1], [64, 1, 1]);
//! program.kernel("fill")?.run(&launch, &[(&buffer).into(), 7_u32.into()])?;
//! println!("{:?}", buffer.to_vec()?);
//! # Ok(())
//! # }
//! ```
//!
//! A device does its work in order: a copy sees the results of every launch before it, and memory
//! is not freed under a running kernel. Work that should overlap goes to a [`Queue`]. All handles can be shared between threads.

#![warn(missing_docs)]

mod backend;
mod buffer;
mod device;
mod emulator;
mod error;
mod launch;
mod program;
mod properties;
mod queue;
mod rocr;

pub use buffer::Buffer;
pub use device::Device;
pub use error::{Error, ErrorKind};
pub use launch::{Arg, Checks, Launch, LineCost, Stats};
pub use program::{Kernel, Program};
pub use properties::Properties;
pub use queue::{Event, Queue};

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/runtime.md")]
struct Manual;
