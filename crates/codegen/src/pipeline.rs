//! Every pass by name, in order.

#[cfg(test)]
mod tests;

use std::fmt::{self, Display};

use amdgpu_isa::Gpu;
use cranelift_codegen::Context;
use cranelift_codegen::settings::{self, Configurable, Flags};

use crate::analysis::graph::Graph;
use crate::analysis::pointers::{Origins, Pointers};
use crate::analysis::uniformity::Uniformity;
use crate::analysis::uses::Uses;
use crate::expand::routines::Routines;
use crate::expand::{atomics, int128, vectors, wide};
use crate::finish::{self, MachineCode, delay, dual_issue, scratch_setup, shrink};
use crate::ir::edit::{self, resolve_aliases};
use crate::ir::mir::{Stage, allocated, selection::Selection};
use crate::ir::symbols::Symbols;
use crate::link::CompiledKernel;
use crate::lower::{Inputs, Lowerer, Source};
use crate::masks::Masker;
use crate::mir_opt::{hoist::Hoister, merge::Merger, prune::Pruner, sink::Sinker};
use crate::opt::optimiser::Optimiser;
use crate::opt::{dead_code, lds_addresses, short_division, slots, unroll, wave_atomics};
use crate::prepare::link::Linker;
use crate::prepare::{check, control_flow, narrow_stack, operations};
use crate::regalloc::{Allocator, Limits};
use crate::schedule::{Footprint, Scheduler};
use crate::{Error, Kernel, Module, OptLevel, Options, Target};

/// Is told each pass's name as it finishes, and given the function as it is then.
pub(crate) type Hook<'a> = &'a mut dyn FnMut(&'static str, &dyn Display);

/// One kernel to compile.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub target: Target,
    pub options: &'a Options,
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub index: usize,
}

/// Each pass's storage, and what the passes hand to each other.
#[derive(Default)]
pub(crate) struct Pipeline {
    clif: ClifPasses,
    machine: MachinePasses,
}

impl Pipeline {
    pub fn run(
        &mut self,
        job: Job,
        linker: &mut Linker,
        done: Hook,
    ) -> Result<CompiledKernel, Error> {
        let (symbols, pointers) = self.clif.run(job, linker, done)?;
        let Job { target, module, kernel, .. } = job;
        let func = &self.clif.context.func;
        let source =
            Source { gpu: target.0, module, kernel, func, symbols: &symbols, pointers: &pointers };
        self.machine.run(job, source, &self.clif.graph, done)
    }
}

struct ClifPasses {
    context: Context,
    flags: Flags,
    routines: Routines,
    uses: Uses,
    optimiser: Optimiser,
    graph: Graph,
}

impl Default for ClifPasses {
    fn default() -> Self {
        let mut flags = settings::builder();
        flags.set("enable_verifier", "false").expect("Cranelift has this setting");
        Self {
            context: Context::new(),
            flags: Flags::new(flags),
            routines: Routines::default(),
            uses: Uses::default(),
            optimiser: Optimiser::default(),
            graph: Graph::default(),
        }
    }
}

impl ClifPasses {
    fn run(
        &mut self,
        job: Job,
        linker: &mut Linker,
        done: Hook,
    ) -> Result<(Symbols, Pointers), Error> {
        let Job { target, options, module, kernel, index } = job;
        let optimise = options.opt_level() != OptLevel::None;
        self.context.clear();
        let mut symbols = linker.link(index, &mut self.context.func, &self.flags)?;
        done("link", &self.context.func);
        let needs = symbols.needs;
        let splits = needs.wide_types && wide::needs_splitting(&self.context.func);
        if needs.helpers || needs.stack || splits || needs.lds_apertures {
            self.clean_up()?;
        }
        if needs.narrow_stack {
            let origins =
                Origins::compute(&self.context.func, &symbols, module, kernel, &mut self.uses);
            narrow_stack::widen_addresses(&mut self.context.func, &mut symbols, &origins)?;
        }
        if optimise {
            self.promote_slots(&mut symbols);
            done("promote", &self.context.func);
            if !kernel.is_preoptimised() && unroll::has_work(&self.context.func, &symbols) {
                self.clean_up()?;
                unroll::run(&mut self.context.func, &symbols);
                // Indices that were counters are constants now.
                self.clean_up()?;
                self.promote_slots(&mut symbols);
                done("unroll", &self.context.func);
            }
        }
        // Promoted slots may have become vectors.
        if splits || (needs.stack && symbols.needs.wide_types) {
            self.split_wide_types(&mut symbols, kernel, target)?;
            done("wide-types", &self.context.func);
        }
        let func = &mut self.context.func;
        operations::simplify(func, &mut symbols, kernel, target);
        if needs.lds_apertures && optimise {
            resolve_aliases(func);
            let origins = Origins::compute(func, &symbols, module, kernel, &mut self.uses);
            lds_addresses::narrow(func, &mut symbols, &origins);
        }
        if symbols.needs.routines {
            self.routines.inline(func, &mut symbols, kernel, &self.flags)?;
        }
        if needs.stack || splits || needs.lds_apertures {
            dead_code::remove(func, &symbols, &mut self.uses);
        }
        resolve_aliases(func);
        done("operations", func);

        let rewrite = optimise && (!kernel.is_preoptimised() || symbols.invite_optimiser());
        let optimised = self.optimiser.run(&mut self.context, rewrite);
        optimised.map_err(|error| error.in_function(kernel.function()))?;
        let func = &mut self.context.func;
        done("simplify", func);

        if symbols.needs.atomics {
            let pointers = Pointers::compute(func, &symbols, module, kernel, &mut self.uses);
            if optimise {
                control_flow::normalise(func, &mut self.graph);
                wave_atomics::combine(func, &mut symbols, kernel, &self.graph, &pointers);
                done("wave-atomics", func);
            }
            let hardware = atomics::Hardware { target, kernel, options };
            atomics::expand(func, &mut symbols, &pointers, &hardware)?;
            done("atomics", func);
        }
        // The optimiser's rules make some operations on vectors and `i128` anew.
        if symbols.needs.wide_types && wide::needs_splitting(func) {
            let order = edit::reverse_postorder(func);
            vectors::split(func, &mut symbols, &order, target)?;
            int128::split(func, &mut symbols, kernel, &order)?;
            dead_code::remove(func, &symbols, &mut self.uses);
        }
        if symbols.needs.constant_operands {
            check::constant_operands(func, &symbols)?;
        }
        let pointers = Pointers::compute(func, &symbols, module, kernel, &mut self.uses);
        if optimise {
            short_division::add_short_cuts(func, &mut symbols);
        }
        control_flow::normalise(func, &mut self.graph);
        done("control-flow", func);
        Ok((symbols, pointers))
    }

    /// Drops unreachable blocks and trivial parameters, and leaves the graph and dominators valid.
    fn clean_up(&mut self) -> Result<(), Error> {
        let context = &mut self.context;
        resolve_aliases(&mut context.func);
        context.flowgraph();
        let result = context.eliminate_unreachable_code(&self.flags);
        let result = result.and_then(|()| context.remove_constant_phis(&self.flags));
        resolve_aliases(&mut context.func);
        result.map_err(|error| Error::internal(error).in_function(&context.func))
    }

    fn promote_slots(&mut self, symbols: &mut Symbols) {
        for _ in 0..slots::MAX_ROUNDS {
            if !(symbols.needs.stack && slots::promote(&mut self.context, symbols, &mut self.uses))
            {
                return;
            }
        }
    }

    fn split_wide_types(
        &mut self,
        symbols: &mut Symbols,
        kernel: &Kernel,
        target: Target,
    ) -> Result<(), Error> {
        let func = &mut self.context.func;
        let order = edit::reverse_postorder(func);
        vectors::split(func, symbols, &order, target)?;
        let divisions = int128::split(func, symbols, kernel, &order)?;
        if !divisions.is_empty() {
            self.routines.inline_divisions(func, symbols, divisions, &self.flags)?;
            self.clean_up()?;
            let order = edit::reverse_postorder(&self.context.func);
            int128::split(&mut self.context.func, symbols, kernel, &order)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct MachinePasses {
    uniformity: Uniformity,
    lowerer: Lowerer,
    selection: Selection,
    pruner: Pruner,
    hoister: Hoister,
    sinker: Sinker,
    merger: Merger,
    masker: Masker,
    scheduler: Scheduler,
    allocator: Allocator,
    allocated: allocated::Kernel,
    finishing: FinishingPasses,
}

impl MachinePasses {
    fn run(
        &mut self,
        job: Job,
        source: Source,
        graph: &Graph,
        done: Hook,
    ) -> Result<CompiledKernel, Error> {
        let Job { options, kernel, .. } = job;
        let Self { uniformity, selection, .. } = self;
        let (gpu, optimise) = (source.gpu, options.opt_level() != OptLevel::None);
        let in_kernel = |error: Error| error.in_function(kernel.function());
        let mut after = |pass, stage: &dyn Stage| {
            done(pass, stage);
            let verdict = if cfg!(debug_assertions) { stage.verify(gpu) } else { Ok(()) };
            verdict.map_err(|fault| in_kernel(Error::internal(format!("after {pass}, {fault}"))))
        };

        uniformity.compute(source.func, graph, |inst| source.variation(inst));
        let mut rules = self.lowerer.run(source, graph, uniformity, selection)?;
        after("lower", &selection.on(graph))?;
        self.pruner.run(selection, graph, gpu);
        after("prune", &selection.on(graph))?;
        self.hoister.run(selection, graph);
        after("hoist", &selection.on(graph))?;
        self.sinker.run(selection, graph);
        after("sink", &selection.on(graph))?;
        selection.sort(graph);
        self.merger.run(selection, graph, gpu, &mut rules);
        after("merge", &selection.on(graph))?;
        let mut needs = rules.into_needs();
        needs.inputs.keep_live(&selection.func);

        self.masker.run(gpu, register_limits(job).sgprs, graph, uniformity, selection);
        needs.inputs.bind(gpu, &mut selection.func);
        after("masks", &selection.func)?;
        if optimise {
            let footprint = Footprint {
                workgroup_size: kernel.max_workgroup_size(),
                lds_bytes: needs.lds_bytes,
            };
            self.scheduler.run(&mut selection.func, gpu, footprint);
            after("schedule", &selection.func)?;
        }
        self.allocate(job, &mut needs.inputs).map_err(in_kernel)?;
        after("regalloc", &self.allocated)?;

        let settings = finish::Settings {
            optimize: optimise,
            force_waits: options.forced_waits,
            stores_await_scalar_loads: needs.overwrites_scalar_loads,
        };
        let allocated = &mut self.allocated;
        let code = self.finishing.run(gpu, settings, allocated, &mut after).map_err(in_kernel)?;
        done("emit", &fmt::from_fn(|out| out.write_str(&gpu.listing(&code.bytes, "label"))));
        Ok(CompiledKernel {
            code,
            needs,
            sgprs: allocated.sgprs.into(),
            vgprs: allocated.vgprs.into(),
            scratch_bytes: allocated.scratch_bytes,
        })
    }

    /// Setting up scratch memory by hand takes more inputs, which moves the others. So where only
    /// spills turn out to need it, allocation runs again.
    fn allocate(&mut self, job: Job, inputs: &mut Inputs) -> Result<(), Error> {
        let gpu = job.target.0;
        let limits = register_limits(job);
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
                return Ok(());
            }
            sets_up_scratch = true;
        }
    }
}

fn register_limits(Job { target: Target(gpu), options, kernel, .. }: Job) -> Limits {
    Limits {
        sgprs: options.max_sgprs.min(gpu.features().sgprs as u16),
        vgprs: options.max_vgprs.min(gpu.vgpr_budget(kernel.max_workgroup_size()) as u16),
    }
}

#[derive(Default)]
pub(crate) struct FinishingPasses {
    tidier: finish::tidy::Tidier,
    layout: finish::layout::Layout,
    code: finish::code::Code,
    waits: finish::waits::Waits,
    hazards: finish::hazards::Hazards,
    emitter: finish::emit::Emitter,
}

impl FinishingPasses {
    pub fn run(
        &mut self,
        gpu: Gpu,
        settings: finish::Settings,
        kernel: &mut allocated::Kernel,
        after: &mut dyn FnMut(&'static str, &dyn Stage) -> Result<(), Error>,
    ) -> Result<MachineCode, Error> {
        let code = &mut self.code;
        let tune_issue = settings.optimize && gpu.features().dual_issue;

        self.tidier.run(gpu, kernel);
        after("tidy", kernel)?;
        self.layout.run(gpu, kernel, code);
        after("layout", code)?;
        shrink::run(gpu, code);
        after("shrink", code)?;
        if tune_issue {
            dual_issue::run(gpu, code);
            after("dual-issue", code)?;
        }
        self.waits.run(gpu, settings, code);
        after("waits", code)?;
        self.hazards.run(gpu, code);
        after("hazards", code)?;
        if tune_issue {
            delay::run(code);
            after("delay", code)?;
        }
        let mut output = MachineCode::default();
        self.emitter.run(gpu, code, &mut output)?;
        Ok(output)
    }
}
