//! From a kernel's definition to a code object.

use cranelift_amdgpu::{Compiler, ErrorKind, Options, Target};
use cranelift_amdgpu_runtime::Stats;
use cubecl_environment::backtrace::BackTrace;
use cubecl_server::compiler::CompilationError;
use cubecl_server::kernel::{BufferIOAttr, KernelDefinition};
use cubecl_server::server::{LaunchError, ResourceLimitError};

use crate::translate::{Refusal, Translator};

/// A compiler for the server.
pub trait Codegen: Send + 'static {
    /// One for a GPU whose cubes can have so much shared memory.
    fn new(target: Target, shared_bytes: usize) -> Self;

    /// `log` is given the source, if there is a `log`.
    fn compile(
        &mut self,
        kernel: KernelDefinition,
        log: Option<&dyn Fn(String)>,
    ) -> Result<Compiled, LaunchError>;

    /// Is told what the emulator counted in a launch.
    fn ran(&mut self, _: Stats) {}
}

/// A kernel that takes the address of each buffer, and then that of its scalars and metadata.
pub struct Compiled {
    /// With only that kernel.
    pub code_object: Vec<u8>,
    /// What it does with each buffer.
    pub io: Vec<BufferIOAttr>,
    /// The LDS that its launches must add.
    pub dynamic_lds_bytes: u32,
}

/// This project's compiler.
pub struct Cranelift {
    translator: Translator,
    compiler: Compiler,
    shared_bytes: usize,
}

impl Codegen for Cranelift {
    fn new(target: Target, shared_bytes: usize) -> Self {
        // All of CubeCL's buffers are the device's own, and the CLIF is ours.
        let options = Options::new()
            .with_device_memory_atomics(true)
            .with_verifier(cfg!(debug_assertions))
            .with_sanitizer(crate::device::sanitizes());
        Self {
            translator: Translator::new(target),
            compiler: Compiler::new(target, options),
            shared_bytes,
        }
    }

    fn compile(
        &mut self,
        kernel: KernelDefinition,
        log: Option<&dyn Fn(String)>,
    ) -> Result<Compiled, LaunchError> {
        let backtrace = BackTrace::capture;
        let errors = kernel.body.pop_errors();
        if !errors.is_empty() {
            return Err(CompilationError::Validation {
                reason: errors.join("\n"),
                backtrace: backtrace(),
            }
            .into());
        }
        let translation = self.translator.run(&kernel).map_err(|Refusal(cause)| {
            let reason = format!("in the kernel `{}`: {cause}", kernel.settings.kernel_name);
            CompilationError::UnsupportedInstruction { reason, backtrace: backtrace() }
        })?;
        let (requested, max) = (translation.shared_bytes, self.shared_bytes);
        if requested > max {
            return Err(ResourceLimitError::SharedMemory {
                requested,
                max,
                backtrace: backtrace(),
            }
            .into());
        }
        if let Some(log) = log {
            log(translation.module.to_string());
        }
        let object = self.compiler.compile(&translation.module).map_err(|error| {
            let (reason, backtrace) = (error.to_string(), backtrace());
            match error.kind() {
                ErrorKind::Unsupported => {
                    CompilationError::UnsupportedInstruction { reason, backtrace }
                }
                _ => CompilationError::Generic { reason, backtrace },
            }
        })?;
        Ok(Compiled { code_object: object.into_bytes(), io: translation.io, dynamic_lds_bytes: 0 })
    }
}
