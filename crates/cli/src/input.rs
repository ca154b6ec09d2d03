//! Input files, and errors that show their lines.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use cranelift_amdgpu::{CodeObject, Compiler, Module, SourceLines, Target};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_code_object(path: &Path) -> Result<amdgpu_object::CodeObject> {
    amdgpu_object::CodeObject::parse(&read(path)?).with_context(|| path.display().to_string())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

pub fn is_code_object(path: &Path, bytes: &[u8]) -> bool {
    has_extension(path, "hsaco") || bytes.starts_with(b"\x7fELF")
}

/// CLIF, or LLVM IR if the file's name says so.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// The kernels to compile. Without any, all are.
    pub kernels: Vec<String>,
    pub with_lines: bool,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        Self::new(path, &read(path)?)
    }

    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let name = path.display();
        ensure!(!is_code_object(path, bytes), "{name} is a code object, not a .clif or .ll file");
        let text = String::from_utf8_lossy(bytes).into_owned();
        Ok(Self { path: path.to_owned(), text, kernels: Vec::new(), with_lines: false })
    }

    pub fn chosen(&self) -> Option<Vec<&str>> {
        (!self.kernels.is_empty()).then(|| self.kernels.iter().map(String::as_str).collect())
    }

    pub fn parse(&self, target: &Target) -> Result<Module> {
        // The translator tells the user what to do with bitcode.
        let is_llvm = has_extension(&self.path, "ll") || has_extension(&self.path, "bc");
        let mut module = if is_llvm {
            match self.chosen() {
                Some(names) => cranelift_amdgpu_llvm::translate_kernels(&self.text, target, &names),
                None => cranelift_amdgpu_llvm::translate(&self.text, target),
            }
        } else {
            Module::parse(&self.text)
        };
        if self.with_lines {
            let read =
                if is_llvm { cranelift_amdgpu_llvm::source_lines } else { SourceLines::of_clif };
            module = read(&self.path.display().to_string(), &self.text).describe(module);
        }
        module.map_err(|error| anyhow!(self.report(&error)))
    }

    pub fn compile(&self, target: &Target, compiler: &mut Compiler) -> Result<CodeObject> {
        let module = self.parse(target)?;
        let compiled = match self.chosen() {
            Some(names) => compiler.compile_kernels(&module, &names),
            None => compiler.compile(&module),
        };
        compiled.map_err(|error| anyhow!(self.report(&error)))
    }

    /// The error with its file, line, column and source text.
    pub fn report(&self, error: &cranelift_amdgpu::Error) -> String {
        error.report(&self.path.display().to_string(), &self.text)
    }
}
