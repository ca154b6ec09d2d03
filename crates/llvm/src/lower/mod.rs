//! Turns parsed LLVM IR into CLIF, checking its types and its dominance on the way.
//!
//! LLVM IR is in SSA form already, so one pass over the blocks in reverse postorder builds each
//! function directly. A vector or an aggregate becomes a list of scalars (see [`value`]).
//! It optimises nothing, but makes no slot that it can plainly do without (see [`locals`]). LLVM's
//! promises about integers are passed on to the compiler (see [`promises`]), and its licences for
//! floats are used here, since CLIF has them only for a kernel.

mod address;
mod assembly;
mod atomic;
mod buffer_pointer;
mod builtin;
mod bulk;
mod call;
mod cast;
mod control;
mod emit;
mod float;
mod graph;
mod integer;
mod kernel;
mod locals;
mod memory;
mod mode;
mod promises;
mod stack;
mod structured;
mod value;
mod variable;
mod variadic;
mod vector;
mod version_4;
mod wide;

use cranelift_amdgpu::cranelift_codegen::ir;
use cranelift_amdgpu::{ErrorKind, Module, Target};
use rustc_hash::FxHashSet;

use self::builtin::Builtins;
use self::control::BlockState;
use self::emit::Emitter;
use self::graph::Graph;
use self::locals::Locals;
use self::mode::FloatModes;
use self::value::{Binding, DistantUse, Lowered, Scalar};
use crate::error::{Result, error_of_kind, over_limit};
use crate::lexer::plain_name;
use crate::limits;
use crate::syntax::{Cast, Function, GlobalId, GlobalKind, Instruction, Opcode, Operand, Syntax};
use crate::types::Types;

/// Translates the kernels with these names, or else the whole module.
pub fn lower_module<'text>(
    syntax: &Syntax<'text>,
    types: &mut Types<'text>,
    target: &Target,
    names: Option<&[&str]>,
) -> Result<Module> {
    let kernels = choose_kernels(syntax, names)?;
    variable::refuse_constructors(syntax, types)?;
    let mut shared = Shared {
        needed: Needed::new(syntax, names.is_none()),
        builtins: Builtins::new(syntax),
        target: *target,
        kernel_wave_size: (kernels.iter().filter_map(|kernel| kernel.attributes.wave_size))
            .find(|&size| size != target.wave_size()),
        budget: limits::SCALARS_IN_MODULE,
        variable_bytes: 0,
    };
    let mut module = Module::new();
    add_needed(syntax, types, &mut shared, &mut module)?;
    for function in kernels {
        let mut add = || {
            module.add_kernel(Lowering::new(syntax, types, &mut shared, function)?.kernel()?);
            add_needed(syntax, types, &mut shared, &mut module)
        };
        add().map_err(|error| error.with_function(plain_name(syntax[function.global].name)))?;
    }
    if shared.needed.end_of_static_lds {
        module.add_variable(variable::end_of_static_lds());
    }
    if shared.needed.collective_slots {
        module.add_variable(builtin::collective_slots());
    }
    if shared.needed.assertion_format {
        module.add_variable(builtin::assertion_format());
    }
    if shared.needed.message_writer {
        module.add_helper(builtin::message_writer());
    }
    for entry in &syntax.printf_entries {
        module.add_printf_format(entry.clone());
    }
    module.assume_verified();
    Ok(module)
}

fn choose_kernels<'a>(syntax: &'a Syntax<'_>, names: Option<&[&str]>) -> Result<Vec<&'a Function>> {
    let wanted: Option<FxHashSet<&str>> = names.map(|names| names.iter().copied().collect());
    let is_wanted = |name: Option<&str>| {
        wanted.as_ref().is_none_or(|wanted| name.is_some_and(|name| wanted.contains(name)))
    };
    if let Some(refusal) = syntax.refusals.iter().find(|error| is_wanted(error.function())) {
        return Err(refusal.clone());
    }
    let mut kernels: Vec<_> = syntax.functions.iter().filter(|it| it.is_kernel).collect();
    if let Some(names) = names {
        let all: Vec<_> = kernels.iter().map(|it| plain_name(syntax[it.global].name)).collect();
        let chosen = cranelift_amdgpu::choose_kernels(&all, names)?;
        kernels = chosen.into_iter().map(|index| kernels[index]).collect();
    }
    if kernels.is_empty() {
        let kind =
            if syntax.globals.is_empty() { ErrorKind::BadInput } else { ErrorKind::Unsupported };
        let message = "there is no kernel: define one with `define amdgpu_kernel void @name(...)`";
        return Err(error_of_kind(kind, 0, message));
    }
    Ok(kernels)
}

/// Translates the helpers and variables that have been asked for so far, and those that they need.
fn add_needed<'text>(
    syntax: &Syntax<'text>,
    types: &mut Types<'text>,
    shared: &mut Shared,
    module: &mut Module,
) -> Result<()> {
    while let Some(global) = shared.needed.next() {
        if let GlobalKind::Function(index) = syntax[global].kind {
            let function = &syntax.functions[index as usize];
            let helper = Lowering::new(syntax, types, shared, function)?.helper()?;
            if function.attributes.never_inlined {
                module.add_noinline_helper(helper);
            } else {
                module.add_helper(helper);
            }
        } else {
            let Shared { needed, variable_bytes, .. } = shared;
            module.add_variable(variable::define(syntax, types, global, needed, variable_bytes)?);
        }
    }
    Ok(())
}

/// What the functions of a module share.
struct Shared {
    needed: Needed,
    builtins: Builtins,
    target: Target,
    /// Another wave size that some kernel asks for, and so expects of its helpers.
    kernel_wave_size: Option<u32>,
    /// How many more scalars and instructions may be made.
    budget: usize,
    variable_bytes: u64,
}

/// The helpers and variables to translate. The others may hold what we don't support.
#[derive(Default)]
struct Needed {
    queue: Vec<GlobalId>,
    done: usize,
    queued: Vec<bool>,
    /// These four are not the module's own.
    end_of_static_lds: bool,
    collective_slots: bool,
    assertion_format: bool,
    message_writer: bool,
}

impl Needed {
    /// A whole module starts with the variables that the host can ask for.
    fn new(syntax: &Syntax<'_>, is_whole: bool) -> Self {
        let queued = vec![false; syntax.globals.len()];
        let mut needed = Self { queued, ..Self::default() };
        for (index, global) in syntax.globals.iter().enumerate().filter(|_| is_whole) {
            if matches!(&global.kind, GlobalKind::Variable(found) if variable::host_sees(found)) {
                needed.add(GlobalId(index as u32));
            }
        }
        needed
    }

    fn add(&mut self, global: GlobalId) {
        if !std::mem::replace(&mut self.queued[global.0 as usize], true) {
            self.queue.push(global);
        }
    }

    fn next(&mut self) -> Option<GlobalId> {
        self.queue.get(self.done).copied().inspect(|_| self.done += 1)
    }
}

/// The translation of one function.
struct Lowering<'a, 'text> {
    syntax: &'a Syntax<'text>,
    types: &'a mut Types<'text>,
    shared: &'a mut Shared,
    function: &'a Function,
    graph: Graph,
    locals: Locals,
    blocks: Vec<BlockState>,
    /// Which LLVM blocks lie on a cycle, once something has asked.
    cyclic: Option<Vec<bool>>,
    /// Likewise, the locals of the `alloca`s whose address may outlive an iteration.
    kept_allocas: Option<FxHashSet<u32>>,
    /// The LLVM block being translated.
    block: usize,
    emit: Emitter,
    /// The scalars of every value, each value's side by side.
    scalars: Vec<Scalar>,
    /// What each local of the function stands for, once it is defined.
    bindings: Vec<Option<Binding>>,
    distant_uses: Vec<DistantUse>,
    /// Where a kernel's arguments end.
    kernarg_bytes: u64,
    modes: FloatModes,
    /// The address of the first.
    variable_arguments: Option<Lowered>,
}

impl<'a, 'text> Lowering<'a, 'text> {
    fn new(
        syntax: &'a Syntax<'text>,
        types: &'a mut Types<'text>,
        shared: &'a mut Shared,
        function: &'a Function,
    ) -> Result<Self> {
        let graph = Graph::new(syntax, function)?;
        Ok(Self {
            locals: Locals::new(syntax, types, function, &graph),
            syntax,
            types,
            shared,
            function,
            graph,
            blocks: Vec::new(),
            cyclic: None,
            kept_allocas: None,
            block: 0,
            emit: Emitter::new(syntax[function.global].at, function.locals.len()),
            scalars: Vec::with_capacity(2 * function.locals.len()),
            bindings: vec![None; function.locals.len()],
            distant_uses: Vec::with_capacity(function.locals.len()),
            kernarg_bytes: 0,
            variable_arguments: None,
            modes: FloatModes::new(&function.attributes),
        })
    }

    /// Translates the blocks, once the parameters are bound.
    fn body(&mut self) -> Result<ir::Function> {
        self.create_blocks()?;
        let blocks = &self.syntax.blocks[self.function.blocks.range()];
        for position in 0..self.graph.order.len() {
            self.enter_block(self.graph.order[position]);
            for instruction in self.syntax.instructions(&blocks[self.block]) {
                self.emit.at = instruction.at;
                if let (Some(value), Some(local)) =
                    (self.instruction(instruction)?, instruction.result)
                {
                    let value = self.bounded(value, instruction.max);
                    self.bind(local, value);
                }
                self.check_budget()?;
            }
        }
        self.check_dominance()?;
        if self.syntax.has_version_4_arguments {
            self.check_version_4_reads()?;
        }
        self.shared.budget -= self.spent();
        Ok(std::mem::replace(&mut self.emit.func, ir::Function::new()))
    }

    fn spent(&self) -> usize {
        self.scalars.len() + self.emit.func.dfg.num_values()
    }

    /// Counts work that leaves no values behind.
    fn charge(&mut self, scalars: usize) -> Result<()> {
        self.shared.budget = self.shared.budget.saturating_sub(scalars);
        self.check_budget()
    }

    fn check_budget(&self) -> Result<()> {
        if self.spent() > self.shared.budget {
            let limit = limits::SCALARS_IN_MODULE;
            over_limit!(self.emit.at, "the module passes the limit of {limit} scalar values");
        }
        Ok(())
    }

    /// Translates an instruction or a constant expression, and returns its result.
    fn instruction(&mut self, instruction: &Instruction) -> Result<Option<Lowered>> {
        let operands: &[Operand] = self.syntax.operands(instruction.operands);
        let result = match instruction.opcode {
            Opcode::Int(op) if self.is_wide(operands[0].ty) => self.wide_arithmetic(op, operands),
            Opcode::ICmp(condition) if self.is_wide(operands[0].ty) => {
                self.wide_compare(condition, operands)
            }
            Opcode::Cast(cast) if self.is_wide(operands[0].ty) || self.is_wide(instruction.ty) => {
                self.wide_cast(cast, &operands[0], instruction.ty)
            }
            Opcode::VaArg => self.next_argument(instruction.ty, operands),
            Opcode::Int(op) => self.integer_arithmetic(op, instruction.flags, operands),
            Opcode::Float(op) => self.float_arithmetic(op, instruction.flags, operands),
            Opcode::FNeg => self.negate(&operands[0]),
            Opcode::ICmp(condition) => self.integer_compare(condition, operands),
            Opcode::FCmp(condition) => self.float_compare(condition, operands),
            Opcode::FCmpConstant(result) => self.constant_compare(result, operands),
            Opcode::Alloca(_) | Opcode::Cast(Cast::AddressSpace)
                if let Some(address) = self.unused_address(instruction)? =>
            {
                Ok(address)
            }
            Opcode::Cast(cast) => (self.cast(cast, &operands[0], instruction.ty))
                .map(|value| self.with_known_sign(value, instruction.flags, &operands[0])),
            Opcode::Select => self.select(operands),
            Opcode::Freeze => self.freeze(&operands[0]),
            Opcode::GetElementPtr => self.element_address(instruction, operands),
            Opcode::Alloca(space) => self.alloca(instruction, space, operands.first()),
            Opcode::Load(None) => self.load(instruction, &operands[0]),
            Opcode::Load(Some(atomicity)) => self.atomic_load(instruction, atomicity, &operands[0]),
            Opcode::AtomicRmw(op, atomicity) => {
                self.atomic_rmw(op, atomicity, instruction.flags, instruction.align, operands)
            }
            Opcode::CmpXchg(atomicity) => self.compare_exchange(instruction, atomicity, operands),
            Opcode::ExtractElement => self.extract_element(operands),
            Opcode::InsertElement => self.insert_element(operands),
            Opcode::ShuffleVector => self.shuffle(operands),
            Opcode::ExtractValue => self.extract_value(operands),
            Opcode::InsertValue => self.insert_value(operands),
            Opcode::Call => return self.call(instruction, operands),
            _ => return self.statement(instruction, operands).map(|()| None),
        };
        result.map(Some)
    }

    /// Translates an instruction that defines nothing here.
    fn statement(&mut self, instruction: &Instruction, operands: &[Operand]) -> Result<()> {
        match instruction.opcode {
            Opcode::Store(None) => self.store(instruction, operands),
            Opcode::Store(Some(atomicity)) => self.atomic_store(instruction, atomicity, operands),
            Opcode::Fence(atomicity) => self.fence(atomicity, instruction.flags),
            Opcode::Br => self.branch(operands),
            Opcode::Switch => self.switch(operands),
            Opcode::Ret => self.ret(operands.first()),
            Opcode::Unreachable => self.unreachable(),
            // A phi is bound where its block is made or entered.
            _ => Ok(()),
        }
    }
}
