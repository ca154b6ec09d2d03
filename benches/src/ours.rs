//! Our compiler, from LLVM IR text to a code object.

use crate::tools::mean_time;
use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use anyhow::{Result, anyhow};
use cranelift_amdgpu::{Compiler, Error, OptLevel, Options, Target};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// Unlike a refusal, this is always a failure.
#[derive(Debug, thiserror::Error)]
#[error("the compiler panicked")]
pub struct Panicked;

/// The front end and a compiler for one GPU.
pub struct Ours {
    pub target: Target,
    pub compiler: Compiler,
}

impl Ours {
    pub fn new(gpu: Gpu, level: OptLevel) -> Result<Self> {
        Self::with_options(gpu, Options::new().with_opt_level(level))
    }

    pub fn with_options(gpu: Gpu, options: Options) -> Result<Self> {
        let target: Target = gpu.target_id().parse()?;
        Ok(Self { target, compiler: Compiler::new(target, options) })
    }

    pub fn compile(&mut self, text: &str) -> Result<Vec<u8>, Error> {
        let module = cranelift_amdgpu_llvm::translate(text, &self.target)?;
        Ok(self.compiler.compile(&module)?.into_bytes())
    }

    pub fn compile_kernel(&mut self, text: &str, name: &str) -> Result<Vec<u8>, Error> {
        let module = cranelift_amdgpu_llvm::translate_kernels(text, &self.target, &[name])?;
        Ok(self.compiler.compile(&module)?.into_bytes())
    }
}

/// One file's code object. A panic is an error, so that the other files are still tried.
pub fn compile(text: &str, gpu: Gpu, level: OptLevel) -> Result<Vec<u8>> {
    compile_with(text, gpu, Options::new().with_opt_level(level))
}

pub fn compile_with(text: &str, gpu: Gpu, options: Options) -> Result<Vec<u8>> {
    let mut ours = Ours::with_options(gpu, options)?;
    let outcome = catch_unwind(AssertUnwindSafe(|| ours.compile(text))).map_err(|_| Panicked)?;
    outcome.map_err(|error| match error.line_and_column(text) {
        Some((line, _)) => anyhow!("line {line}: {error}"),
        None => error.into(),
    })
}

/// What a checker finds in a code object.
pub fn findings(
    code_object: &[u8],
    check: fn(&CodeObject) -> Vec<amdgpu_emu::Finding>,
) -> Result<Vec<String>> {
    Ok(check(&CodeObject::parse(code_object)?).iter().map(ToString::to_string).collect())
}

pub fn compile_time(text: &str, gpu: Gpu, options: Options) -> Result<Duration> {
    let mut ours = Ours::with_options(gpu, options)?;
    mean_time(|| Ok(ours.compile(text)?))
}
