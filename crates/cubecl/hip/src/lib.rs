//! What CubeCL and Burn use of `cubecl-hip`, on cranelift-amdgpu. A `[patch.crates-io]` selects it.

pub use cranelift_amdgpu_cubecl::AmdDevice;

/// Compiles with Cranelift, and launches through ROCr or on the emulator.
pub type HipRuntime = cranelift_amdgpu_cubecl::ClifRuntimeFor<AmdDevice>;
