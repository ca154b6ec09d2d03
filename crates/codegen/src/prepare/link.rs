//! Checks a module, and makes one function of a kernel and the helpers that it reaches.
//!
//! A function is checked when it is first needed, so a helper that no kernel calls may hold anything.

use super::check;
use crate::ir::edit::{cursor_at, instructions};
use crate::ir::inline::{Body, Inliner};
use crate::ir::symbols::{Callee, Symbols};
use crate::ir::verify::verify;
use crate::keyword::Keyword;
use crate::module::{MAX_WORKGROUP_SIZE, function_name};
use crate::{Error, ErrorKind, GpuOp, Kernel, Module, Options, Variable};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, Opcode};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The most bytes that a module's constants and globals may take together.
const MAX_VARIABLE_BYTES: u64 = 1 << 30;
const MAX_LDS_ALIGN: u32 = 1 << 16;
/// The loader aligns a code object to no more than this.
const MAX_DEVICE_ALIGN: u32 = 256;

/// A module's functions and variables by name.
#[derive(Default)]
pub(crate) struct Names<'m> {
    /// `None` where several functions have the name, which matters only if it is called.
    functions: FxHashMap<Cow<'m, str>, Option<(usize, &'m Function)>>,
    variables: FxHashMap<&'m str, (usize, &'m Variable)>,
    /// So many functions come first.
    kernels: usize,
}

impl<'m> Names<'m> {
    pub fn function(&self, name: &str) -> Result<Option<(usize, &'m Function)>, String> {
        let ambiguous = || format!("several functions are named `%{name}`");
        let found =
            self.functions.get(name).map(|found| found.ok_or_else(ambiguous)).transpose()?;
        // The host chooses a kernel's name, and one called `exp` must still be able to use `%exp`.
        Ok(found.filter(|&(index, _)| index >= self.kernels || GpuOp::from_name(name).is_none()))
    }

    pub fn variable(&self, name: &str) -> Option<(usize, &'m Variable)> {
        self.variables.get(name).copied()
    }
}

/// A checked module, and those of its helpers that have been checked so far.
pub(crate) struct Linker<'m> {
    pub(crate) module: &'m Module,
    pub(crate) options: &'m Options,
    names: Names<'m>,
    /// Indexed as [`Module::functions`].
    bodies: Vec<Option<Body<'m>>>,
}

enum Step {
    Inline(Inst, usize),
    /// Every call that came from this function's body has been inlined.
    Leave(usize),
}

impl<'m> Linker<'m> {
    pub fn new(module: &'m Module, options: &'m Options) -> Result<Self, Error> {
        let mut names = Names { kernels: module.kernels.len(), ..Names::default() };
        for (index, func) in module.functions().enumerate() {
            let is_kernel = index < module.kernels.len();
            let entry = names.functions.entry(function_name(func));
            if entry.and_modify(|found| *found = None).or_insert(Some((index, func))).is_none()
                && is_kernel
            {
                return Err(Error::new("another kernel has this name").in_function(func));
            }
        }
        for (index, variable) in module.variables.iter().enumerate() {
            if names.variables.insert(&variable.name, (index, variable)).is_some() {
                return Err(variable_error(variable, "is declared twice"));
            }
        }
        let mut total_bytes = 0u64;
        for variable in &module.variables {
            check_variable(variable, &names).map_err(|why| variable_error(variable, &why))?;
            let limit = if variable.kind.is_lds() { MAX_LDS_ALIGN } else { MAX_DEVICE_ALIGN };
            if variable.align > limit {
                let why = format!("has an alignment past the limit of {limit} bytes");
                return Err(variable_error(variable, &why).with_kind(ErrorKind::OverLimit));
            }
            total_bytes = total_bytes.saturating_add(variable.size);
            total_bytes = total_bytes.saturating_add(variable.align.into());
            if total_bytes > MAX_VARIABLE_BYTES {
                let why = format!("takes the module's variables past {MAX_VARIABLE_BYTES} bytes");
                return Err(variable_error(variable, &why).with_kind(ErrorKind::OverLimit));
            }
        }
        let bodies = module.functions().map(|_| None).collect();
        Ok(Self { module, options, names, bodies })
    }

    /// Sets `func` to the kernel at `index`, with every helper inlined.
    pub(crate) fn link(&mut self, index: usize, func: &mut Function) -> Result<Symbols, Error> {
        check_kernel(&self.module.kernels[index])?;
        let Body { func: source, mut symbols } = self.check(index)?;
        *func = source.into_owned();
        let mut inliner = Inliner::default();
        inliner.check_size(func)?;
        if symbols.needs.helpers {
            self.inline_helpers(index, func, &mut symbols, &mut inliner)?;
        }
        if symbols.needs.exits {
            return_at_exits(func, &symbols);
        }
        Ok(symbols)
    }

    fn check(&self, index: usize) -> Result<Body<'m>, Error> {
        let module = self.module;
        let func = match module.kernels.get(index) {
            Some(kernel) => kernel.function(),
            None => &module.helpers[index - module.kernels.len()],
        };
        if self.options.verifier() && (!module.verified || cfg!(debug_assertions)) {
            verify(func)?;
        }
        let symbols = check::resolve(func, &self.names)?;
        Ok(Body { func: with_plain_terminators(func), symbols })
    }

    /// Works from the last call to the first, so that splitting a block moves each instruction once.
    fn inline_helpers(
        &mut self,
        kernel: usize,
        func: &mut Function,
        symbols: &mut Symbols,
        inliner: &mut Inliner,
    ) -> Result<(), Error> {
        let step = |func: &Function, symbols: &Symbols, inst| match symbols.callee_of(func, inst)? {
            Callee::Function(callee) => Some(Step::Inline(inst, callee)),
            Callee::Op(_) => None,
        };
        let mut steps: Vec<_> = instructions(func).filter_map(|i| step(func, symbols, i)).collect();
        let mut open = rustc_hash::FxHashSet::from_iter([kernel]);
        while let Some(next) = steps.pop() {
            let (call, callee) = match next {
                Step::Inline(call, callee) => (call, callee),
                Step::Leave(callee) => {
                    open.remove(&callee);
                    continue;
                }
            };
            let body = match self.bodies[callee].take() {
                Some(body) => body,
                None => self.check(callee)?,
            };
            let body = self.bodies[callee].insert(body);
            if !open.insert(callee) {
                let name = function_name(&body.func);
                let message =
                    format!("`%{name}` calls itself, and a GPU kernel can't use recursion");
                return Err(Error::unsupported(message).at(func, call));
            }
            let copies = inliner.inline(func, symbols, call, callee, body)?;
            steps.push(Step::Leave(callee));
            steps.extend(copies.filter_map(|inst| step(func, symbols, inst)));
        }
        Ok(())
    }
}

/// Once inlined, a tail call is a call and a return. And passes edit a branch's arguments in place,
/// so no two branches may share a jump table.
fn with_plain_terminators(original: &Function) -> Cow<'_, Function> {
    let (mut func, mut tables) = (Cow::Borrowed(original), EntitySet::new());
    for inst in original.layout.blocks().filter_map(|block| original.layout.last_inst(block)) {
        if let InstructionData::Call { opcode: Opcode::ReturnCall, func_ref, .. } =
            original.dfg.insts[inst]
        {
            let mut cursor = cursor_at(func.to_mut(), inst);
            let call = cursor.ins().call(func_ref, original.dfg.inst_args(inst));
            let results = cursor.func.dfg.inst_results(call).to_vec();
            cursor.func.replace(inst).return_(&results);
        } else if let InstructionData::BranchTable { arg, table, .. } = original.dfg.insts[inst]
            && !tables.insert(table)
        {
            let (func, mut copy) = (func.to_mut(), original.dfg.jump_tables[table].clone());
            for call in copy.all_branches_mut() {
                *call = call.deep_clone(&mut func.dfg.value_lists);
            }
            let table = func.create_jump_table(copy);
            func.replace(inst).br_table(arg, table);
        }
    }
    func
}

/// What follows an exit in its block becomes a block that nothing reaches.
fn return_at_exits(func: &mut Function, symbols: &Symbols) {
    let is_exit = |&inst: &Inst| symbols.op_of(func, inst) == Some(GpuOp::Exit);
    let exits: Vec<_> = instructions(func).filter(is_exit).collect();
    for exit in exits.into_iter().rev() {
        let (rest, next) = (func.dfg.make_block(), func.layout.next_inst(exit));
        func.layout.split_block(rest, next.expect("a call does not end its block"));
        func.replace(exit).return_(&[]);
    }
}

fn check_kernel(kernel: &Kernel) -> Result<(), Error> {
    let fault = |message: String| Err(Error::new(message).in_function(kernel.function()));
    if kernel.name().is_empty() || kernel.name().contains('\0') {
        return fault("a kernel's name can't be empty or hold a NUL".into());
    }
    if !kernel.function().signature.returns.is_empty() {
        return fault("a kernel returns nothing: it stores its results through pointers".into());
    }
    let size = kernel.max_workgroup_size();
    if !(1..=MAX_WORKGROUP_SIZE).contains(&size) {
        let kind = if size == 0 { ErrorKind::BadInput } else { ErrorKind::OverLimit };
        return fault(format!("a workgroup has 1 to {MAX_WORKGROUP_SIZE} work-items, not {size}"))
            .map_err(|error| error.with_kind(kind));
    }
    let least = kernel.min_occupancy().unwrap_or(1);
    if least == 0 || kernel.max_occupancy().is_some_and(|most| most < least) {
        return fault("an occupancy is at least 1, and its minimum at most its maximum".into());
    }
    kernel.kernarg_layout().map(drop)
}

fn variable_error(variable: &Variable, reason: &str) -> Error {
    let message = format!("{} `%{}` {reason}", variable.kind.word(), variable.name);
    Error::new(message).with_source_loc(variable.location)
}

fn check_variable(variable: &Variable, names: &Names) -> Result<(), String> {
    let &Variable { size, align, .. } = variable;
    if variable.name.is_empty() || variable.name.contains('\0') {
        return Err("needs a name that isn't empty and holds no NUL".into());
    }
    if !align.is_power_of_two() {
        return Err("needs a power of two as its alignment".into());
    }
    if variable.kind.is_lds() && !(variable.bytes.is_empty() && variable.pointers.is_empty()) {
        return Err("can't have initial contents: LDS starts as garbage".into());
    }
    if variable.bytes.len() as u64 > size {
        return Err(format!("has {} bytes of data, but its size is {size}", variable.bytes.len()));
    }
    for pointer in &variable.pointers {
        if pointer.offset.saturating_add(8) > size {
            return Err(format!("has no room for an address at offset {}", pointer.offset));
        }
        if names.variable(&pointer.target).is_none_or(|(_, target)| target.kind.is_lds()) {
            return Err(format!("points to `%{}`, which is no constant or global", pointer.target));
        }
    }
    Ok(())
}
