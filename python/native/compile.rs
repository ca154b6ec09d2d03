//! Compilers and code objects.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cranelift_amdgpu::{self as compiler, Error, Module, OptLevel, Options, SourceLines, Target};
use pyo3::prelude::*;

use crate::error::{from_compiler, without_gil};

/// Compiles for one GPU. Threads may share it, and then compile at the same time.
#[pyclass(frozen, module = "cranelift_amdgpu")]
pub struct Compiler {
    target: Target,
    options: Options,
    with_lines: bool,
    /// Each call takes one out, so that threads don't wait and a panic leaves none half updated.
    idle: Mutex<Vec<compiler::Compiler>>,
}

#[pymethods]
impl Compiler {
    #[new]
    #[pyo3(signature = (target, *, optimise=true, pcie_atomics=false, device_memory_atomics=false, source_lines=false, sanitize=false, threads=1))]
    fn new(
        target: &str,
        optimise: bool,
        pcie_atomics: bool,
        device_memory_atomics: bool,
        source_lines: bool,
        sanitize: bool,
        threads: usize,
    ) -> PyResult<Self> {
        let target = target
            .parse()
            .map_err(|error: Error| from_compiler(error.kind(), error.to_string()))?;
        let options = Options::new()
            .with_opt_level(if optimise { OptLevel::Speed } else { OptLevel::None })
            .with_pcie_atomics(pcie_atomics)
            .with_device_memory_atomics(device_memory_atomics)
            .with_sanitizer(sanitize)
            .with_threads(threads);
        Ok(Self { target, options, with_lines: source_lines || sanitize, idle: Mutex::default() })
    }

    fn compile_clif(&self, python: Python, text: &str) -> PyResult<CodeObject> {
        without_gil(python, || self.compile(text, Module::parse(text), SourceLines::of_clif))
    }

    fn compile_llvm(&self, python: Python, text: &str) -> PyResult<CodeObject> {
        without_gil(python, || {
            let module = cranelift_amdgpu_llvm::translate(text, &self.target);
            self.compile(text, module, cranelift_amdgpu_llvm::source_lines)
        })
    }
}

impl Compiler {
    fn compile(
        &self,
        text: &str,
        module: Result<Module, Error>,
        lines: fn(&str, &str) -> SourceLines,
    ) -> PyResult<CodeObject> {
        let module = if self.with_lines { lines("<input>", text).describe(module) } else { module };
        let idle = self.idle().pop();
        let mut compiler =
            idle.unwrap_or_else(|| compiler::Compiler::new(self.target, self.options.clone()));
        let compiled = module.and_then(|module| compiler.compile(&module));
        self.idle().push(compiler);
        compiled
            .map(CodeObject)
            .map_err(|error| from_compiler(error.kind(), error.report("<input>", text)))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<compiler::Compiler>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A linked code object. `bytes(code)` is the ELF file.
#[pyclass(frozen, module = "cranelift_amdgpu")]
pub struct CodeObject(compiler::CodeObject);

#[pymethods]
impl CodeObject {
    fn __bytes__(&self) -> &[u8] {
        self.0.bytes()
    }

    #[getter]
    fn kernels(&self) -> Vec<Resources> {
        let resources = self.0.kernels().iter().map(|kernel| Resources {
            name: kernel.name.clone(),
            sgprs: kernel.sgprs,
            vgprs: kernel.vgprs,
            lds_bytes: kernel.lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            code_bytes: kernel.code_bytes,
            occupancy: kernel.occupancy,
        });
        resources.collect()
    }
}

/// What a compiled kernel needs of the GPU.
#[derive(Debug)]
#[pyclass(frozen, get_all, module = "cranelift_amdgpu")]
pub struct Resources {
    name: String,
    sgprs: u32,
    vgprs: u32,
    lds_bytes: u32,
    scratch_bytes: u32,
    code_bytes: u32,
    occupancy: u32,
}

#[pymethods]
impl Resources {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}
