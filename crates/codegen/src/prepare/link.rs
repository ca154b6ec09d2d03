//! Makes one function of a kernel and the helpers that it inlines, and one of each that it calls.

use amdgpu_isa::Gpu;
use amdgpu_object::{InputSgpr, InputSgprs};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, Inst};
use rustc_hash::FxHashSet;

use super::bodies::Bodies;
use super::call_graph::{CallGraph, Outline};
use super::calls::{self, Passing};
use super::declarations::{check_kernel, check_variables};
use super::names::Names;
use super::{check, dynamic_stack};
use crate::ir::convention::{Convention, Reserved};
use crate::ir::edit::instructions;
use crate::ir::inline::{Body, Inliner};
use crate::ir::symbols::{Callee, Needs, Symbols};
use crate::sort::SortCompactly;
use crate::{Axis, Error, GpuOp, Module, Options};

/// The most VGPRs that carry arguments. They are set aside in every function.
const MAX_WORDS: usize = 16;

pub(crate) struct Linker<'m> {
    module: &'m Module,
    bodies: Bodies<'m>,
}

/// For a kernel that has real calls, or a stack that grows.
pub(crate) struct Plan {
    pub convention: Convention,
    /// The functions that are called, each before its callers unless they are on a cycle.
    pub callees: Vec<usize>,
    is_called: FxHashSet<usize>,
    /// Of all the functions together.
    needs: Needs,
}

impl<'m> Linker<'m> {
    pub fn new(module: &'m Module, options: &'m Options) -> Result<Self, Error> {
        let names = Names::new(module)?;
        check_variables(&names)?;
        Ok(Self { module, bodies: Bodies::new(names, options) })
    }

    /// The index of a function of the module that a variable points to.
    pub fn function_named(&self, name: &str) -> Option<usize> {
        self.bodies.names.in_module(name).ok()?
    }

    /// The metadata's entries for the `%printf`s of the functions so far.
    pub fn formats(&self) -> impl Iterator<Item = &String> {
        self.bodies.formats.iter()
    }

    pub fn plan(&mut self, gpu: Gpu, kernel: usize) -> Result<Option<Plan>, Error> {
        check_kernel(&self.module.kernels[kernel])?;
        let mut needs = self.bodies.get(kernel)?.symbols.needs;
        if !needs.helpers && !needs.dynamic_stack {
            return Ok(None);
        }
        let graph = CallGraph::explore(kernel, |function| {
            let asks_to_be_called = self.module.is_never_inlined(function);
            // Its error counts only if inlining gets that far.
            let Ok(Body { func, symbols }) = self.bodies.get(function) else {
                return Outline::default();
            };
            needs.include(symbols.needs);
            Outline {
                instructions: func.dfg.num_insts(),
                calls: calls_of(func, symbols).map(|(_, callee)| callee).collect(),
                asks_to_be_called,
                needs_its_caller: symbols.needs.constant_operands
                    && check::constant_operands(func, symbols).is_err(),
            }
        });
        let callees = graph.choose_callees(!needs.narrow_stack);
        if needs.narrow_stack && !callees.is_empty() {
            let message = "`stack_addr.i32` is not supported where a helper is not inlined";
            return Err(
                Error::unsupported(message).in_function(self.module.kernels[kernel].function())
            );
        }
        if callees.is_empty() && !needs.dynamic_stack {
            return Ok(None);
        }
        let convention = self.agree(gpu, &graph.order, &callees, &mut needs);
        Ok(Some(Plan { convention, is_called: callees.iter().copied().collect(), callees, needs }))
    }

    /// Works out what must be the same in all of a kernel's `functions`, before any is compiled.
    fn agree(
        &mut self,
        gpu: Gpu,
        functions: &[usize],
        callees: &[usize],
        needs: &mut Needs,
    ) -> Convention {
        let (mut inputs, mut variables) = (InputSgprs::default(), Vec::new());
        let scratch = crate::finish::scratch_setup::inputs(gpu).iter().copied();
        for input in scratch.chain([InputSgpr::KernargPointer, InputSgpr::WorkgroupIdX]) {
            inputs.insert(input);
        }
        for &function in functions {
            let Ok(Body { symbols, .. }) = self.bodies.get(function) else { continue };
            variables.extend(symbols.globals.values().filter_map(|symbol| (*symbol)?.variable()));
            for callee in symbols.callees.values().flatten() {
                match callee {
                    Callee::Op(GpuOp::DispatchPtr) => inputs.insert(InputSgpr::DispatchPointer),
                    Callee::Op(GpuOp::WorkgroupId(Axis::Y)) => {
                        inputs.insert(InputSgpr::WorkgroupIdY)
                    }
                    Callee::Op(GpuOp::WorkgroupId(Axis::Z)) => {
                        inputs.insert(InputSgpr::WorkgroupIdZ)
                    }
                    Callee::Op(GpuOp::Flat) => needs.lds_apertures = true,
                    _ => {}
                }
            }
        }
        variables.sort_compactly();
        variables.dedup();
        let signatures =
            callees.iter().map(|&callee| &self.bodies.names.function(callee).signature);
        let wanted = signatures.map(|it| calls::words_needed(it, needs.exits)).max().unwrap_or(0);
        let words = wanted.min(MAX_WORDS);
        Convention { reserved: Reserved::new(gpu, inputs, words as u8), inputs, variables }
    }

    /// Sets `func` to the function at `index`, with the helpers inlined that the plan doesn't call.
    pub fn link(
        &mut self,
        index: usize,
        is_callee: bool,
        plan: Option<&Plan>,
        func: &mut Function,
    ) -> Result<Symbols, Error> {
        let body = self.bodies.get(index)?.clone();
        let mut symbols = body.symbols;
        *func = body.func.into_owned();
        let mut inliner = Inliner::default();
        inliner.check_size(func)?;
        if symbols.needs.helpers {
            self.inline_helpers(plan, func, &mut symbols, &mut inliner)?;
        }
        symbols.needs.is_callee = is_callee;
        if let Some(Plan { needs, convention, .. }) = plan.filter(|plan| !plan.callees.is_empty()) {
            // Addresses of the stack and of LDS may now come from the other functions.
            symbols.needs.calls = true;
            symbols.needs.stack |= needs.stack;
            symbols.needs.lds_apertures |= needs.lds_apertures;
            let registers = convention.reserved.words.into();
            calls::run(func, &mut symbols, Passing { registers, reports_exits: needs.exits });
        }
        if symbols.needs.exits {
            return_at_exits(func, &mut symbols);
        }
        if symbols.needs.saves_stack {
            dynamic_stack::run(func, &mut symbols);
        }
        Ok(symbols)
    }

    /// Works from the last call to the first, so that splitting a block moves each instruction once.
    fn inline_helpers(
        &mut self,
        plan: Option<&Plan>,
        func: &mut Function,
        symbols: &mut Symbols,
        inliner: &mut Inliner,
    ) -> Result<(), Error> {
        let mut calls: Vec<_> = calls_of(func, symbols).collect();
        while let Some((call, callee)) = calls.pop() {
            if plan.is_none_or(|plan| !plan.is_called.contains(&callee)) {
                let copies =
                    inliner.inline(func, symbols, call, callee, self.bodies.get(callee)?)?;
                calls.extend(copies.filter_map(|inst| helper_call(func, symbols, inst)));
            }
        }
        Ok(())
    }
}

fn calls_of(func: &Function, symbols: &Symbols) -> impl Iterator<Item = (Inst, usize)> {
    let insts = symbols.needs.helpers.then(|| instructions(func)).into_iter().flatten();
    insts.filter_map(|inst| helper_call(func, symbols, inst))
}

fn helper_call(func: &Function, symbols: &Symbols, inst: Inst) -> Option<(Inst, usize)> {
    match symbols.callee_of(func, inst)? {
        Callee::Function(callee) => Some((inst, callee)),
        Callee::Op(_) => None,
    }
}

/// What follows an exit in its block becomes a block that nothing reaches.
fn return_at_exits(func: &mut Function, symbols: &mut Symbols) {
    let is_exit = |&inst: &Inst| symbols.op_of(func, inst) == Some(GpuOp::Exit);
    let exits: Vec<_> = instructions(func).filter(is_exit).collect();
    for exit in exits.into_iter().rev() {
        let (block, rest) = (func.layout.inst_block(exit), func.dfg.make_block());
        func.layout.split_block(rest, exit);
        func.layout.remove_inst(exit);
        let block = block.expect("it was in the function");
        calls::exit(&mut FuncCursor::new(func).at_bottom(block), symbols);
    }
}
