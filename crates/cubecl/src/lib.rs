//! A [CubeCL](https://github.com/tracel-ai/cubecl) runtime for AMD GPUs, with no LLVM in the process.
//!
//! ```
//! use cranelift_amdgpu_cubecl::{ClifDevice, ClifRuntime};
//! use cubecl_server::runtime::Runtime;
//!
//! let client = ClifRuntime::client(&ClifDevice::Emulator("gfx1100".parse()?));
//! assert_eq!(client.properties().hardware.plane_size_max, 32);
//! # Ok::<(), cranelift_amdgpu::Error>(())
//! ```
//!
//! `translate` turns a kernel into CLIF, `compile` has that compiled, and `server` keeps CubeCL's
//! memory and streams on a device of `cranelift-amdgpu-runtime`.

#![warn(missing_docs)]

mod compile;
mod device;
mod features;
mod server;
mod translate;

pub use cranelift_amdgpu::Target;
pub use cubecl_server::device::AmdDevice;
pub use device::{ClifDevice, ClifRuntime, ClifRuntimeFor};

/// For this project's benchmarks, which put another compiler behind the same server.
#[doc(hidden)]
pub mod harness {
    pub use crate::compile::{Codegen, Compiled, Cranelift};
    pub use crate::server::Server;
    pub use cranelift_amdgpu_runtime::Stats;
}
