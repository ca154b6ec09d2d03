//! The pipeline: every pass, in order.

use amdgpu_object::SgprLayout;
use cranelift_codegen::Context;

use crate::finish::{self, Finisher, MachineCode};
use crate::flow::{self, Graph, Uniformity};
use crate::link::{CompiledKernel, link};
use crate::lower::{Inputs, Lowerer, Selection, Source};
use crate::masks::Masker;
use crate::optimiser::Optimiser;
use crate::prepare::{Linker, Preparer};
use crate::regalloc::{Allocator, Limits};
use crate::schedule::{Footprint, Scheduler};
use crate::{
    CodeObject, Error, Kernel, Module, OptLevel, Options, Target, machine, scratch_setup,
    short_division,
};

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
    passes: Box<Passes>,
}

/// Each pass's storage, and what the passes hand to each other.
struct Passes {
    clif: Context,
    stages: Stages,
}

#[derive(Default)]
struct Stages {
    preparer: Preparer,
    optimiser: Optimiser,
    graph: Graph,
    uniformity: Uniformity,
    lowerer: Lowerer,
    selection: Selection,
    masker: Masker,
    scheduler: Scheduler,
    allocator: Allocator,
    allocated: machine::Kernel,
    finisher: Finisher,
}

impl Compiler {
    /// A compiler for `target`.
    pub fn new(target: Target, options: Options) -> Self {
        let passes = Box::new(Passes { clif: Context::new(), stages: Stages::default() });
        Self { target, options, passes }
    }

    /// Compiles all of the module's kernels into one code object. The same module, target and
    /// options always give the same bytes. After an error the compiler is as good as new.
    pub fn compile(&mut self, module: &Module) -> Result<CodeObject, Error> {
        self.compile_observed(module, &mut |_| {})
    }

    /// For this project's benchmarks: calls `done` with each pass's name as it finishes.
    #[doc(hidden)]
    pub fn compile_observed(
        &mut self,
        module: &Module,
        done: &mut dyn FnMut(&'static str),
    ) -> Result<CodeObject, Error> {
        let mut linker = Linker::new(module, &self.options)?;
        let mut compiled = Vec::with_capacity(module.kernels.len());
        for (index, kernel) in module.kernels.iter().enumerate() {
            let job = Job { target: self.target, options: &self.options, module, kernel, index };
            compiled.push(self.passes.run(job, &mut linker, done)?);
        }
        let object = link(self.target.0, module, &mut compiled)?;
        done("write");
        Ok(object)
    }
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Compiler");
        fields.field("target", &self.target).field("options", &self.options).finish_non_exhaustive()
    }
}

/// One kernel to compile.
#[derive(Clone, Copy)]
struct Job<'a> {
    target: Target,
    options: &'a Options,
    module: &'a Module,
    kernel: &'a Kernel,
    index: usize,
}

impl Passes {
    fn run(
        &mut self,
        job: Job,
        linker: &mut Linker,
        done: &mut dyn FnMut(&'static str),
    ) -> Result<CompiledKernel, Error> {
        let Job { target, options, module, kernel, index } = job;
        let Self { clif, stages } = self;
        let gpu = target.0;
        let optimise = options.opt_level() != OptLevel::None;
        let in_kernel = |error: Error| error.in_function(kernel.function());

        let mut symbols = stages.preparer.before_optimiser(linker, index, target, clif)?;
        done("prepare");
        let rewrite = optimise && (!kernel.is_preoptimised() || symbols.invite_optimiser());
        stages.optimiser.run(clif, rewrite).map_err(in_kernel)?;
        done("optimise");
        let pointers =
            stages.preparer.after_optimiser(linker, index, target, &mut clif.func, &mut symbols)?;
        done("address spaces");
        if optimise {
            short_division::add_short_cuts(&mut clif.func, &mut symbols);
        }
        flow::normalise(&mut clif.func, &mut stages.graph);
        done("normalise loops");

        let Stages { graph, uniformity, selection, .. } = stages;
        let source = Source {
            gpu,
            module,
            kernel,
            func: &clif.func,
            symbols: &symbols,
            pointers: &pointers,
        };
        uniformity.compute(&clif.func, graph, |inst| source.variation(inst));
        done("uniformity");
        let mut needs = stages.lowerer.run(source, graph, uniformity, selection)?;
        done("lower");
        stages.masker.run(gpu, graph, uniformity, selection);
        needs.inputs.bind(gpu, &mut selection.func);
        done("masks");
        if optimise {
            let footprint = Footprint {
                workgroup_size: kernel.max_workgroup_size(),
                lds_bytes: needs.lds_bytes,
            };
            stages.scheduler.run(&mut selection.func, gpu, footprint);
            done("schedule");
        }
        let layout = stages.allocate(job, &mut needs.inputs).map_err(in_kernel)?;
        done("allocate");

        let settings = finish::Settings {
            optimize: optimise,
            force_waits: options.forced_waits,
            stores_await_scalar_loads: needs.overwrites_scalar_loads,
        };
        let mut code = MachineCode::default();
        let allocated = &mut stages.allocated;
        stages.finisher.run(gpu, settings, allocated, &mut code).map_err(in_kernel)?;
        done("finish");
        Ok(CompiledKernel {
            code,
            needs,
            sgprs: layout.count().max(allocated.sgprs.into()),
            vgprs: allocated.vgprs.into(),
            scratch_bytes: allocated.scratch_bytes,
        })
    }
}

impl Stages {
    /// Setting up scratch memory by hand takes more inputs, which moves the others. So where only
    /// spills turn out to need it, allocation runs again.
    fn allocate(&mut self, job: Job, inputs: &mut Inputs) -> Result<SgprLayout, Error> {
        let gpu = job.target.0;
        let limits = Limits {
            sgprs: job.options.max_sgprs.min(gpu.features().sgprs as u16),
            vgprs: job
                .options
                .max_vgprs
                .min(gpu.vgpr_budget(job.kernel.max_workgroup_size()) as u16),
        };
        self.allocator.check = job.options.register_checks;
        let func = &mut self.selection.func;
        let mut sets_up_scratch = scratch_setup::is_manual(gpu) && func.stack_bytes > 0;
        loop {
            if sets_up_scratch {
                scratch_setup::INPUTS.into_iter().for_each(|input| inputs.sgprs.insert(input));
            }
            let layout = inputs.bind(gpu, func);
            let result = self.allocator.run(func, gpu, limits, &mut self.allocated);
            result.map_err(crate::regalloc::Error::into_public)?;
            if sets_up_scratch
                || !scratch_setup::is_manual(gpu)
                || self.allocated.scratch_bytes == 0
            {
                scratch_setup::insert(gpu, &layout, &mut self.allocated);
                return Ok(layout);
            }
            sets_up_scratch = true;
        }
    }
}
