//! Every pass by name, in order.

mod callees;
#[cfg(test)]
pub(crate) mod contracts;
mod origins;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::hash_map::Entry;
use std::fmt::{self, Display};
use std::sync::{Mutex, PoisonError};

use amdgpu_isa::Gpu;
use cranelift_codegen::ir::Function;
use rustc_hash::FxHashMap;

use crate::analysis::Subject;
use crate::analysis::graph::Graph;
use crate::analysis::locations::Locations;
use crate::analysis::pointers::Pointers;
use crate::analysis::ranges::Ranges;
use crate::analysis::uniformity::Uniformity;
use crate::expand::routines::Routines;
use crate::expand::{atomics, composites, waterfall, wide};
use crate::finish::{self, MachineCode, delay, dual_issue, scratch_setup, shrink};
use crate::ir::convention::Reserved;
use crate::ir::copy::Copier;
use crate::ir::mir::{Stage, allocated, selection::Selection};
use crate::ir::symbols::Symbols;
use crate::link::CompiledKernel;
use crate::lower::{Inputs, Lowerer, Source};
use crate::masks::Masker;
use crate::mir_opt::{self, merge::Merger, prune::Pruner, sink::Sinker};
use crate::opt::addresses::{share::Sharer, strength::StrengthReducer};
use crate::opt::memory::{defer, keep_in_register, lift, reuse::Reuser, widen};
use crate::opt::slots::{self, Indices, Promoter};
use crate::opt::{self, lds_addresses, rotate, short_division, thread, wave_atomics};
use crate::opt::{
    dead_code::DeadCode, if_convert::IfConverter, pair::Pairer, simplify::Simplifier,
    unroll::Unroller,
};
use crate::prepare::link::{Linker, Plan};
use crate::prepare::{check, control_flow, narrow_stack, operations};
use crate::regalloc::{self, Allocator, Limits};
use crate::schedule::{Footprint, Scheduler};
use crate::{Error, Kernel, Module, Options, Target};
use steps::Steps;

/// Leaving out any of these still gives right code, and -O0 leaves out all.
#[rustfmt::skip]
pub(crate) const OPTIONAL_PASSES: &[&str] = &[
    "promote", "simplify", "dead-code", "thread", "unroll", "lds-addresses", "if-convert", "rotate",
    "reuse", "share-addresses", "licm", "keep-in-register", "reduce-strength", "unroll-partly",
    "wave-atomics", "widen", "lift-loads", "defer-uses", "short-division", "pair-floats",
    "share-slots", "schedule",
];

/// How often unrolling and promotion may feed each other. Each round takes one level of a nest.
const MAX_ROUNDS: usize = 8;

/// Is told each pass's name as it finishes, and given the function as it is then.
pub(crate) type Hook<'a> = &'a mut dyn FnMut(&'static str, &dyn Display);

/// What a hook is given. Without the `inspect` feature, no printer is then linked in.
#[inline(always)]
fn dump(function: &dyn Display) -> &dyn Display {
    if cfg!(feature = "inspect") { function } else { &"" }
}

type SharedLinker<'a, 'b, 'module> = &'a Mutex<&'b mut Linker<'module>>;

/// One function to compile: a kernel, or one that it calls.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub target: Target,
    pub options: &'a Options,
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    /// Among the module's functions.
    pub index: usize,
    pub is_callee: bool,
    pub plan: Option<&'a Plan>,
}

/// Each pass's storage, and what the passes hand to each other.
#[derive(Default)]
pub(crate) struct Pipeline {
    clif: Clif,
    clif_passes: ClifPasses,
    machine_passes: MachinePasses,
}

/// The kernel while it is CLIF, and the analyses that outlast a pass.
struct Clif {
    func: Function,
    symbols: Symbols,
    graph: Graph,
    ranges: Ranges,
    locations: Locations,
    uniformity: Uniformity,
}

impl Default for Clif {
    fn default() -> Self {
        let (symbols, graph, ranges, locations, uniformity) = Default::default();
        Self { func: Function::new(), symbols, graph, ranges, locations, uniformity }
    }
}

impl Pipeline {
    /// Compiles a kernel, and the functions that it turns out to call.
    pub fn run(
        &mut self,
        job: Job,
        linker: SharedLinker,
        done: Hook,
    ) -> Result<CompiledKernel, Error> {
        let kernel = self.function(job, linker, done)?;
        let Some(plan) = job.plan else { return Ok(kernel) };
        let variables = job.module.variables().len();
        let mut wanted: Vec<_> = callees::called_by(&kernel, variables).collect();
        let mut compiled = FxHashMap::default();
        while let Some(index) = wanted.pop() {
            if let Entry::Vacant(entry) = compiled.entry(index) {
                let callee = self.function(Job { index, is_callee: true, ..job }, linker, done)?;
                wanted.extend(callees::called_by(entry.insert(callee), variables));
            }
        }
        let in_order = plan.callees.iter().filter_map(|index| compiled.remove_entry(index));
        let whole = callees::join(kernel, in_order.collect(), variables);
        let (needed, limit) = (whole.scratch_bytes, job.target.0.features().max_scratch_bytes);
        if needed > limit {
            let error = regalloc::Error::TooMuchScratch { needed, limit };
            return Err(error.into_public().in_function(job.kernel.function()));
        }
        Ok(whole)
    }

    fn function(
        &mut self,
        job: Job,
        linker: SharedLinker,
        done: Hook,
    ) -> Result<CompiledKernel, Error> {
        self.clif_passes.run(job, linker, &mut self.clif, done)?;
        let Job { module, kernel, .. } = job;
        let Clif { func, symbols, graph, ranges, locations, uniformity } = &self.clif;
        let subject = Subject { module, kernel, func, symbols, graph, ranges };
        self.machine_passes.run(job, subject, &locations.pointers, uniformity, done)
    }
}

#[derive(Default)]
struct ClifPasses {
    promoter: Promoter,
    simplifier: Simplifier,
    dead_code: DeadCode,
    copier: Copier,
    unroller: Unroller,
    if_converter: IfConverter,
    reuser: Reuser,
    sharer: Sharer,
    hoister: opt::hoist::Hoister,
    strength_reducer: StrengthReducer,
    routines: Routines,
    pairer: Pairer,
}

impl ClifPasses {
    fn run(
        &mut self,
        job: Job,
        linker: SharedLinker,
        clif: &mut Clif,
        done: Hook,
    ) -> Result<(), Error> {
        clif.symbols = (linker.lock().unwrap_or_else(PoisonError::into_inner)).link(
            job.index,
            job.is_callee,
            job.plan,
            &mut clif.func,
        )?;
        clif.symbols.needs.sanitizer = job.options.sanitizer();
        done("link", dump(&clif.func));
        let steps = &mut Steps::new(job, clif, done);
        steps.always("control-flow", control_flow::run)?;
        steps.always("operations", |cx| operations::run(cx, job.target))?;
        steps.always("narrow-stack", narrow_stack::run)?;
        if job.options.optimises() {
            self.shape(steps)?;
            self.optimise_memory(steps)?;
        }
        self.expand(job, steps)?;
        steps.on_memory("widen", true, widen::run)?;
        steps.on_memory("lift-loads", true, lift::run)?;
        steps.on_values("defer-uses", true, defer::run)?;
        steps.optional("short-division", true, short_division::run)?;
        let pairs = job.target.has_packed_f32() && !job.kernel.is_preoptimised();
        steps.on_values("pair-floats", pairs, |cx| self.pairer.run(cx))?;
        steps.optional("share-slots", steps.needs().stack, slots::share::run)?;
        steps.last("waterfall", steps.needs().buffers, waterfall::run)
    }

    /// Cleans up after other passes.
    fn tidy(&mut self, steps: &mut Steps, wanted: bool) -> Result<(), Error> {
        steps.optional("simplify", wanted, |cx| self.simplifier.run(cx))?;
        steps.on_values("dead-code", wanted, |cx| self.dead_code.run(cx)).map(drop)
    }

    fn thread(&mut self, steps: &mut Steps, wanted: bool) -> Result<bool, Error> {
        steps.optional("thread", wanted, |cx| thread::run(cx, &mut self.copier))
    }

    /// Makes values of stack slots, and settles which loops and branches there are.
    fn shape(&mut self, steps: &mut Steps) -> Result<(), Error> {
        let is_raw = !steps.cx.kernel.is_preoptimised();
        self.unroller.reset();
        let mut may_promote = true;
        for round in 0..MAX_ROUNDS {
            let wanted = may_promote && steps.needs().stack;
            let promoted =
                steps.optional("promote", wanted, |cx| self.promoter.run(cx, Indices::Constant))?;
            // Most threads are plain to see, and those share the first clean-up.
            self.thread(steps, is_raw && round == 0)?;
            self.tidy(steps, promoted || round == 0)?;
            let threaded = self.thread(steps, is_raw)?;
            self.tidy(steps, threaded)?;
            let unrolled =
                steps.optional("unroll", is_raw, |cx| self.unroller.fully(cx, &mut self.copier))?;
            self.tidy(steps, unrolled)?;
            may_promote = unrolled || promoted && self.promoter.may_free_more();
            if !may_promote {
                break;
            }
        }
        let wanted = steps.needs().stack;
        let mut changed =
            steps.optional("promote", wanted, |cx| self.promoter.run(cx, Indices::Any))?;
        changed |=
            steps.optional("lds-addresses", steps.needs().lds_apertures, lds_addresses::run)?;
        changed |= steps.optional("if-convert", is_raw, |cx| self.if_converter.run(cx))?;
        let rotated = steps.optional("rotate", is_raw, |cx| rotate::run(cx, &mut self.copier))?;
        self.tidy(steps, changed || rotated)?;
        steps.refresh_ranges(rotated);
        Ok(())
    }

    fn optimise_memory(&mut self, steps: &mut Steps) -> Result<(), Error> {
        let is_raw = !steps.cx.kernel.is_preoptimised();
        let reused = steps.on_memory("reuse", is_raw, |cx, memory| self.reuser.run(cx, memory))?;
        self.tidy(steps, reused)?;
        // A side of a branch may have lost its only load.
        let converted = steps.optional("if-convert", reused, |cx| self.if_converter.run(cx))?;
        self.tidy(steps, converted)?;

        let has_loops = !steps.cx.graph.loops.is_empty();
        self.share_addresses(steps, true)?;
        steps.on_memory("licm", has_loops, |cx, memory| self.hoister.run(cx, memory))?;
        let mut changed =
            steps.on_memory("keep-in-register", has_loops && is_raw, keep_in_register::run)?;
        changed |= steps.on_memory("reduce-strength", has_loops, |cx, memory| {
            self.strength_reducer.run(cx, &memory.pointers)
        })?;
        steps.on_values("dead-code", changed, |cx| self.dead_code.run(cx))?;
        let unrolled = steps
            .optional("unroll-partly", is_raw, |cx| self.unroller.partly(cx, &mut self.copier))?;
        self.tidy(steps, unrolled)?;
        steps.refresh_ranges(unrolled);
        self.share_addresses(steps, unrolled)
    }

    fn share_addresses(&mut self, steps: &mut Steps, wanted: bool) -> Result<(), Error> {
        let shared =
            steps.on_memory("share-addresses", wanted, |cx, memory| self.sharer.run(cx, memory))?;
        steps.on_values("dead-code", shared, |cx| self.dead_code.run(cx)).map(drop)
    }

    /// Rewrites what the GPU lacks.
    fn expand(&mut self, job: Job, steps: &mut Steps) -> Result<(), Error> {
        let Job { target, kernel, options, .. } = job;
        let (needs, hardware) = (steps.needs(), atomics::Hardware { target, kernel, options });
        let mut changed = steps.on_memory("wave-atomics", needs.atomics, wave_atomics::run)?;
        changed |= steps.always_on_memory("atomics", needs.atomics, |cx, memory| {
            atomics::run(cx, &memory.pointers, &hardware)
        })?;
        changed |= steps.always("wide-types", |cx| wide::run(cx, target, &mut self.routines))?;
        changed |= steps.always("composites", |cx| Ok(composites::run(cx, target)))?;
        changed |= steps.always("math", |cx| self.routines.run(cx))?;
        self.tidy(steps, changed)?;
        if needs.constant_operands {
            // An operand that the instruction encodes may be a constant only after inlining.
            if !options.runs("simplify") {
                steps.always("simplify", |cx| Ok(self.simplifier.run(cx)))?;
            }
            check::constant_operands(steps.cx.func, steps.cx.symbols)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct MachinePasses {
    lowerer: Lowerer,
    selection: Selection,
    pruner: Pruner,
    hoister: mir_opt::hoist::Hoister,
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
        subject: Subject,
        pointers: &Pointers,
        uniformity: &Uniformity,
        done: Hook,
    ) -> Result<CompiledKernel, Error> {
        let Job { options, kernel, .. } = job;
        let selection = &mut self.selection;
        let (gpu, optimise) = (job.target.0, options.optimises());
        let Subject { module, func, symbols, graph, ranges, .. } = subject;
        let convention = job.plan.map(|plan| &plan.convention);
        let source = Source { gpu, module, kernel, func, symbols, pointers, ranges, convention };
        let in_kernel = |error: Error| error.in_function(kernel.function());
        let mut after = |pass, stage: &dyn Stage| {
            done(pass, dump(stage));
            let verdict = if cfg!(debug_assertions) { stage.verify(gpu) } else { Ok(()) };
            verdict.map_err(|fault| in_kernel(Error::internal(format!("after {pass}, {fault}"))))
        };

        let mut rules = self.lowerer.run(source, graph, uniformity, selection)?;
        after("lower", &selection.on(graph))?;
        self.pruner.run(selection, graph, gpu);
        after("prune", &selection.on(graph))?;
        self.hoister.run(selection, graph);
        after("hoist", &selection.on(graph))?;
        self.sinker.run(selection, graph);
        after("sink", &selection.on(graph))?;
        selection.sort(graph);
        if !options.sanitizer() {
            self.merger.run(selection, graph, gpu, &mut rules);
        }
        after("merge", &selection.on(graph))?;
        let mut needs = rules.into_needs();
        needs.inputs.keep_live(&selection.func);

        let limits = register_limits(job, needs.addresses.lds_bytes, selection.func.reserved);
        let free = limits.without(selection.func.reserved);
        self.masker.run(gpu, free.sgprs, graph, uniformity, selection);
        needs.inputs.bind(gpu, &mut selection.func);
        after("masks", &selection.func)?;
        if options.runs("schedule") {
            let footprint = Footprint {
                workgroup_size: kernel.max_workgroup_size(),
                lds_bytes: needs.addresses.lds_bytes,
                limits: free,
                max_waves: kernel.max_occupancy().unwrap_or(u32::MAX),
            };
            self.scheduler.run(&mut selection.func, gpu, footprint);
            after("schedule", &selection.func)?;
        }
        self.allocate(job, limits, &mut needs.inputs).map_err(in_kernel)?;
        after("regalloc", &self.allocated)?;
        finish::frame::run(gpu, &self.selection.func, &mut self.allocated);
        after("frame", &self.allocated)?;

        let settings = finish::Settings {
            optimize: optimise,
            force_waits: options.forced_waits,
            stores_await_scalar_loads: needs.overwrites_scalar_loads,
            keeps_marks: module.lines.is_some() || options.sanitizer(),
            keeps_exec: options.sanitizer(),
        };
        let allocated = &mut self.allocated;
        let code = self.finishing.run(gpu, settings, allocated, &mut after).map_err(in_kernel)?;
        done("emit", dump(&fmt::from_fn(|out| out.write_str(&gpu.listing(&code.bytes, "label")))));
        let lines = module.lines.as_ref().map(|lines| origins::rows(subject, lines, &code.marks));
        let sites = || origins::sites(subject, &needs.addresses, &code.marks);
        Ok(CompiledKernel {
            lines: lines.unwrap_or_default(),
            sites: options.sanitizer().then(sites),
            code,
            needs,
            sgprs: allocated.sgprs.into(),
            vgprs: allocated.vgprs.into(),
            agprs: allocated.agprs.into(),
            spills: allocated.spills,
            scratch_bytes: allocated.scratch_bytes,
            has_dynamic_stack: symbols.needs.dynamic_stack,
        })
    }

    /// Setting up scratch memory by hand takes more inputs, which moves the others. So where only
    /// spills turn out to need it, allocation runs again.
    fn allocate(&mut self, job: Job, limits: Limits, inputs: &mut Inputs) -> Result<(), Error> {
        let gpu = job.target.0;
        self.allocator.settings = regalloc::Settings {
            check: job.options.register_checks,
            shows_every_value: job.options.regalloc2_sees_all,
        };
        let func = &mut self.selection.func;
        let setup_inputs = scratch_setup::inputs(gpu);
        let mut sets_up_scratch = func.stack_bytes > 0 || job.plan.is_some();
        loop {
            if sets_up_scratch {
                setup_inputs.iter().for_each(|&input| inputs.sgprs.insert(input));
            }
            let layout = inputs.bind(gpu, func);
            let result = self.allocator.run(func, gpu, limits, &mut self.allocated);
            result.map_err(regalloc::Error::into_public)?;
            if sets_up_scratch || setup_inputs.is_empty() || self.allocated.scratch_bytes == 0 {
                if !job.is_callee {
                    scratch_setup::insert(gpu, &layout, &mut self.allocated);
                }
                return Ok(());
            }
            sets_up_scratch = true;
        }
    }
}

fn register_limits(
    Job { target: Target(gpu), options, kernel, .. }: Job,
    lds_bytes: u32,
    reserved: Option<Reserved>,
) -> Limits {
    let size = kernel.max_workgroup_size();
    // Like LLVM, don't spill for an occupancy that is out of reach anyway.
    let is_possible = |&waves: &u32| waves <= gpu.occupancy(0, 0, lds_bytes, size);
    let waves = kernel.min_occupancy().filter(is_possible).unwrap_or(1);
    let vectors = gpu.vector_allocation_limit(size).min(gpu.vgprs_for_occupancy(waves));
    let agprs = if gpu.features().agprs { vectors.saturating_sub(Gpu::VGPRS) } else { 0 };
    let (sgprs, vgprs) = reserved.map_or((0, 0), |it| (it.sgprs(), it.vgprs()));
    Limits {
        sgprs: options.max_sgprs.saturating_add(sgprs).min(gpu.sgprs_for_occupancy(waves) as u16),
        vgprs: options.max_vgprs.saturating_add(vgprs).min(vectors.min(Gpu::VGPRS) as u16),
        agprs: options.max_agprs.min(agprs as u16),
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
        after: &mut impl FnMut(&'static str, &dyn Stage) -> Result<(), Error>,
    ) -> Result<MachineCode, Error> {
        let code = &mut self.code;
        let tune_issue = settings.optimize && gpu.features().dual_issue;

        finish::broadcasts::run(gpu, kernel);
        after("broadcasts", kernel)?;
        if !settings.keeps_exec {
            self.tidier.run(gpu, kernel);
        }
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
        self.emitter.run(gpu, settings, code, &mut output)?;
        Ok(output)
    }
}
