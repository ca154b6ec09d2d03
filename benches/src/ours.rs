//! Our compiler, from LLVM IR text to a code object.

use amdgpu_isa::Gpu;
use anyhow::{Result, bail};
use cranelift_amdgpu::OptLevel;
use std::time::Duration;

pub fn compile(_name: &str, _text: &str, _gpu: Gpu, _level: OptLevel) -> Result<Vec<u8>> {
    bail!("the compiler is not connected yet")
}

pub fn compile_time(_text: &str, _gpu: Gpu) -> Result<Duration> {
    bail!("the compiler is not connected yet")
}
pub const PANICKED: &str = "the compiler panicked";
