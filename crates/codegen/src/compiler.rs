//! The compiler, as its users see it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::link::link;
use crate::pipeline::{Hook, Job, Pipeline};
use crate::prepare::link::Linker;
use crate::{CodeObject, Error, Kernel, Module, Options, Target, threads};

/// Compiles modules for one GPU.
///
/// It keeps its working storage, so the second kernel compiles faster than the first. Compilers
/// share nothing: give each thread its own.
///
/// ```
/// use cranelift_amdgpu::{Compiler, Module, Options};
///
/// let module = Module::parse(
///     "function %answer(i64) {
///      block0(v0: i64):
///          v1 = iconst.i32 42
///          store v1, v0
///          return
///      }",
/// )?;
/// let mut compiler = Compiler::new("gfx1100".parse()?, Options::new());
/// let object = compiler.compile(&module)?;
/// assert_eq!(object.kernels()[0].name, "answer");
/// assert!(object.bytes().starts_with(b"\x7fELF"));
/// # Ok::<(), cranelift_amdgpu::Error>(())
/// ```
pub struct Compiler {
    target: Target,
    options: Options,
    /// One for each thread that has been used.
    pipelines: Vec<Pipeline>,
}

impl Compiler {
    /// A compiler for `target`.
    pub fn new(target: Target, options: Options) -> Self {
        Self { target, options, pipelines: Vec::new() }
    }

    /// Compiles all of the module's kernels into one code object. The same module, target and
    /// options always give the same bytes. After an error the compiler is as good as new.
    pub fn compile(&mut self, module: &Module) -> Result<CodeObject, Error> {
        self.compile_chosen(module, None, self.options.threads, &mut |_, _| {})
    }

    /// Compiles only the kernels with these names, so the others may hold what is unsupported.
    pub fn compile_kernels(
        &mut self,
        module: &Module,
        names: &[&str],
    ) -> Result<CodeObject, Error> {
        self.compile_chosen(module, Some(names), self.options.threads, &mut |_, _| {})
    }

    /// For this project's benchmarks: calls `done` with each pass's name as it finishes.
    #[doc(hidden)]
    pub fn compile_observed(
        &mut self,
        module: &Module,
        done: &mut dyn FnMut(&'static str),
    ) -> Result<CodeObject, Error> {
        let object = self.compile_chosen(module, None, 1, &mut |pass, _| done(pass))?;
        done("write");
        Ok(object)
    }

    /// For this project's command line: calls `done` with each pass's name as it finishes, and the
    /// function as it is then. Neither the names nor the text stay the same between releases.
    #[doc(hidden)]
    #[cfg(feature = "inspect")]
    pub fn compile_with_dumps(
        &mut self,
        module: &Module,
        names: Option<&[&str]>,
        done: &mut dyn FnMut(&'static str, &dyn std::fmt::Display),
    ) -> Result<CodeObject, Error> {
        self.compile_chosen(module, names, 1, done)
    }

    fn compile_chosen(
        &mut self,
        module: &Module,
        names: Option<&[&str]>,
        threads: usize,
        done: Hook,
    ) -> Result<CodeObject, Error> {
        self.compile_and_link(module, names, threads, done).map_err(|error| match &module.lines {
            Some(lines) => error.with_source_lines(lines),
            None => error,
        })
    }

    fn compile_and_link(
        &mut self,
        module: &Module,
        names: Option<&[&str]>,
        threads: usize,
        done: Hook,
    ) -> Result<CodeObject, Error> {
        let mut linker = Linker::new(module, &self.options)?;
        let all: Vec<_> = module.kernels.iter().map(Kernel::name).collect();
        let chosen =
            names.map_or(Ok((0..all.len()).collect()), |names| choose_kernels(&all, names))?;
        let kernels: Vec<_> = chosen.iter().map(|&index| &module.kernels[index]).collect();
        let Self { target, ref options, ref mut pipelines } = *self;
        let job = |(&index, &kernel)| Job {
            target,
            options,
            module,
            kernel,
            index,
            is_callee: false,
            plan: None,
        };
        let jobs: Vec<_> = chosen.iter().zip(&kernels).map(job).collect();
        let threads = threads.min(jobs.len());
        pipelines.resize_with(pipelines.len().max(threads), Pipeline::default);
        let mut compiled = threads::compile(&mut pipelines[..threads], &jobs, &mut linker, done)?;
        link(self.target.0, module, &linker, &kernels, &mut compiled)
    }
}

/// For this project's front ends: the positions of the kernels with these names, in ascending order.
#[doc(hidden)]
pub fn choose_kernels(all: &[impl AsRef<str>], names: &[&str]) -> Result<Vec<usize>, Error> {
    let positions: FxHashMap<&str, usize> = all.iter().map(AsRef::as_ref).zip(0..).collect();
    let position = |name: &&str| {
        positions.get(name).copied().ok_or_else(|| {
            let all: Vec<_> = all.iter().map(AsRef::as_ref).collect();
            Error::new(format!("there is no kernel `{name}`; the kernels are: {}", all.join(", ")))
        })
    };
    let chosen = names.iter().map(position).collect::<Result<BTreeSet<_>, _>>()?;
    if chosen.is_empty() {
        return Err(Error::new("no kernel was chosen"));
    }
    Ok(chosen.into_iter().collect())
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Compiler");
        fields.field("target", &self.target).field("options", &self.options).finish_non_exhaustive()
    }
}
