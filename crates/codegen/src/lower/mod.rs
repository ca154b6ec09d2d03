//! Instruction selection: from normalised CLIF to machine instructions, node by node.
//!
//! The choices are made by the rules in `isle/`. This module walks the function in program order,
//! keeps what each value became, and answers the rules' questions.

mod accesses;
mod builder;
mod byte_origins;
mod byte_sums;
mod calls;
mod context;
#[cfg(test)]
mod contract_tests;
mod cross_lane;
mod demand;
mod hidden_arguments;
mod inputs;
mod known;
mod legalise;
mod matrix;
mod named;
mod operands;
mod quiet;
mod rules;
mod variables;

use amdgpu_isa::{Gpu, Mods, Op, Tag};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Inst, Opcode, Type, Value, types};
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Node, Terminator};
use crate::analysis::pointers::Pointers;
use crate::analysis::ranges::{Range, Ranges};
use crate::analysis::uniformity::Uniformity;
use crate::ir::convention::Convention;
use crate::ir::edit::constant;
use crate::ir::memory::fence;
use crate::ir::mir::selection::{Decision, Selection};
use crate::ir::mir::{Bank, Effect, List, Operand};
use crate::ir::symbols::Symbols;
use crate::{Error, GpuOp, Kernel, Module, gpu};
use builder::{Action, Builder, Recipe};
use demand::Demands;
pub(crate) use inputs::Inputs;
use known::Known;
use operands::{Dword, Place, Pool, Src};
use rules::{Cond, Output, Sum, Test};
pub(crate) use variables::Addresses;

/// A kernel that is ready to be lowered, with all that is known about it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub gpu: Gpu,
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub pointers: &'a Pointers,
    pub ranges: &'a Ranges,
    pub convention: Option<&'a Convention>,
}

/// What a value became.
#[derive(Clone, Copy, Default)]
struct Lowered {
    output: Output,
    /// Only for a value that feeds an address.
    sum: Option<Sum>,
    /// A copy in VGPRs, for users outside the divergent loop that holds the value.
    per_lane: Src,
}

/// Keeps its storage from one kernel to the next.
#[derive(Default)]
pub(crate) struct Lowerer {
    pool: Pool,
    memo: builder::Memo,
    demands: Demands,
    values: SecondaryMap<Value, Lowered>,
    selection: Selection,
}

/// What a lowered kernel needs from its descriptor and from later passes.
pub(crate) struct Needs {
    pub inputs: Inputs,
    pub addresses: Addresses,
    /// Whether a scalar load reads memory that a later store may write.
    pub overwrites_scalar_loads: bool,
}

impl Lowerer {
    /// Puts the kernel's instructions in `result`. What it returns can still consult the rules.
    pub fn run<'a>(
        &'a mut self,
        source: Source<'a>,
        graph: &'a Graph,
        uniformity: &'a Uniformity,
        result: &mut Selection,
    ) -> Result<Lowering<'a>, Error> {
        let Self { pool, memo, demands, values, selection: out } = self;
        std::mem::swap(out, result);
        pool.clear();
        memo.clear();
        out.clear();
        out.defined_in.resize(source.func.dfg.num_values() * 3 / 2);
        values.clear();
        values.resize(source.func.dfg.num_values());
        demands.compute(source.func, graph, uniformity, source.symbols);

        let gpu = source.gpu;
        let (node, tag) = (Graph::ENTRY, Tag::default());
        let mut builder = Builder { gpu, graph, uniformity, pool, out, memo, node, tag };
        let mut lowering = Lowering {
            source,
            inputs: Inputs::new(&mut builder, source, &demands.symbols)?,
            addresses: Addresses::new(source, &demands.symbols)?,
            builder,
            demands,
            values,
            inst: None,
            effect: Effect::None,
            terms: Vec::new(),
            scalar_reach: 0,
            overwrites_scalar_loads: false,
        };
        for node in graph.nodes.keys() {
            lowering.lower_node(node)?;
        }

        let out = &mut *lowering.builder.out;
        out.func.stack_bytes = lowering.addresses.stack_bytes;
        out.func.stack_align = lowering.addresses.stack_align;
        out.func.reserved = source.convention.map(|convention| convention.reserved);
        out.func.is_callee = source.symbols.needs.is_callee;
        std::mem::swap(out, result);
        Ok(lowering)
    }
}

/// The lowering of one kernel. The rules see it through [`context`].
pub(crate) struct Lowering<'a> {
    source: Source<'a>,
    builder: Builder<'a>,
    demands: &'a Demands,
    values: &'a mut SecondaryMap<Value, Lowered>,
    inputs: Inputs,
    addresses: Addresses,
    /// The instruction being lowered, and the effect of any access that it becomes.
    inst: Option<Inst>,
    effect: Effect,
    /// What is left of a sum that is being added up again.
    terms: Vec<rules::Term>,
    /// What the scalar loads so far may have read.
    scalar_reach: u64,
    overwrites_scalar_loads: bool,
}

impl Lowering<'_> {
    pub fn into_needs(self) -> Needs {
        let Self { inputs, addresses, overwrites_scalar_loads, .. } = self;
        Needs { inputs, addresses, overwrites_scalar_loads }
    }

    fn lower_node(&mut self, node: Node) -> Result<(), Error> {
        let func = self.source.func;
        let data = &self.builder.graph.nodes[node];
        self.builder.node = node;
        if let Some(block) = data.block {
            if node == Graph::ENTRY {
                self.load_arguments(func.dfg.block_params(block));
            } else {
                self.define_params(func.dfg.block_params(block));
            }
            for inst in func.layout.block_insts(block) {
                let opcode = func.dfg.insts[inst].opcode();
                if !opcode.is_branch() && opcode != Opcode::Return {
                    self.lower_inst(inst)?;
                }
            }
        }
        self.inst = None;
        let last = data.block.and_then(|block| func.layout.last_inst(block));
        self.builder.tag = last.map_or(Tag::default(), |inst| Tag::new(inst.as_u32()));
        match data.terminator {
            Terminator::Jump { target, .. } => self.pass_args(&data.terminator, target),
            Terminator::Branch { brif, .. } => self.decide(func.dfg.inst_args(brif)[0]),
            Terminator::Return | Terminator::Trap => {}
        }
        Ok(())
    }

    fn lower_inst(&mut self, inst: Inst) -> Result<(), Error> {
        let func = self.source.func;
        self.inst = Some(inst);
        self.effect = self.effect_of(inst);
        self.builder.tag = Tag::new(inst.as_u32());
        // A fence may need no instruction, and the sanitizer must see it.
        if self.source.symbols.needs.sanitizer && fence(func, self.source.symbols, inst).is_some() {
            self.builder.push_machine(Op::s_nop, Effect::Ordered, &[], Mods::default());
        }
        let output = rules::constructor_lower(self, inst).ok_or_else(|| self.unsupported(inst))?;
        match (func.dfg.inst_results(inst), output) {
            ([], _) => {}
            (&[value, second], Output::Flagged { bits, flag }) => {
                self.define(value, Output::Bits { bits });
                self.define(second, Output::Truth { cond: flag });
            }
            (&[value, other], Output::Two { first, second }) => {
                self.define(value, Output::Bits { bits: first });
                self.define(other, Output::Bits { bits: second });
            }
            (&[value, ..], _) => {
                self.define(value, output);
                if self.demands.of[value].feeds_address {
                    self.values[value].sum = rules::constructor_lower_sum(self, inst);
                }
            }
        }
        Ok(())
    }

    fn effect_of(&self, inst: Inst) -> Effect {
        let Source { func, symbols, .. } = self.source;
        let opcode = func.dfg.insts[inst].opcode();
        let is_plain_access =
            |op: GpuOp| matches!(op.effect(), gpu::Effect::Load | gpu::Effect::Store);
        if (opcode.is_call() || opcode.other_side_effects())
            && !symbols.op_of(func, inst).is_some_and(is_plain_access)
        {
            Effect::Ordered
        } else if opcode.is_call() || opcode.can_load() || opcode.can_store() {
            Effect::Memory { reach: self.source.pointers.access(inst).reach.0 }
        } else {
            Effect::None
        }
    }

    fn unsupported(&self, inst: Inst) -> Error {
        let func = self.source.func;
        let name = match self.source.symbols.operation(func, inst) {
            Some(op) => format!("%{op}"),
            None => func.dfg.insts[inst].opcode().to_string(),
        };
        let first = func.dfg.inst_results(inst).iter().chain(func.dfg.inst_args(inst)).next();
        let types = match (self.source.symbols.op_of(func, inst), func.dfg.inst_args(inst)) {
            (Some(GpuOp::LoadToLds(_) | GpuOp::BufferLoadToLds(_)), &[.., size]) => {
                format!(" of {} bytes", constant(func, size).unwrap_or_default())
            }
            _ => {
                first.map_or(String::new(), |&value| format!(" of {}", func.dfg.value_type(value)))
            }
        };
        let gpu = self.source.gpu.name();
        Error::unsupported(format!("`{name}`{types} is not supported on {gpu}")).at(func, inst)
    }

    fn define(&mut self, value: Value, output: Output) {
        self.values[value].output = output;
        let demand = self.demands.of[value];
        if let (Output::Bits { bits }, 2..) = (output, demand.uses) {
            self.builder.mark_shared(bits);
        }
        if demand.outlives_loop {
            let bits = rules::constructor_bits(self, value);
            self.values[value].per_lane = self.per_lane(bits);
        }
    }

    /// A lane that has left a loop keeps its VGPRs, while the SGPRs go on changing.
    fn per_lane(&mut self, bits: Src) -> Src {
        let dwords: SmallVec<[Src; 4]> = (0..bits.len)
            .map(|index| bits.slice(index, 1))
            .map(|dword| match self.builder.pool.get(dword) {
                [Dword { place: Place::Reg { bank: Bank::Scalar, .. }, .. }] => {
                    self.builder.build(Recipe::new(Action::Copy(Bank::Vector), &[dword]))
                }
                _ => dword,
            })
            .collect();
        self.builder.pool.concat(&dwords)
    }

    /// Floats and vectors go to VGPRs even if uniform, as that is where their instructions work.
    fn bank_of(&self, param: Value, node: Node) -> Bank {
        let Builder { graph, uniformity, .. } = self.builder;
        let is_scalar = self.source.func.dfg.value_type(param).is_int()
            && uniformity.is_uniform(graph, param, node);
        if is_scalar { Bank::Scalar } else { Bank::Vector }
    }

    fn define_params(&mut self, params: &[Value]) {
        let mut registers = SmallVec::<[Operand; 8]>::new();
        for &param in params {
            let ty = self.source.func.dfg.value_type(param);
            let bank = self.bank_of(param, self.builder.node);
            let (register, mut bits) = self.builder.new_value(bank, dwords_of(ty) as u8);
            bits = self.with_range(bits, param);
            registers.push(register);
            self.define(param, Output::Bits { bits });
        }
        let out = &mut *self.builder.out;
        out.nodes[self.builder.node].params = out.func.new_list(&registers);
        out.define(out.nodes[self.builder.node].params, self.builder.node);
    }

    /// A parameter's register is its own, so what is known of it holds wherever that is read.
    fn with_range(&mut self, bits: Src, param: Value) -> Src {
        let Source { func, ranges, .. } = self.source;
        let (range, pool) = (ranges.of(func, param), &mut *self.builder.pool);
        match func.dfg.value_type(param) {
            ty if is_passed_extended(ty) => pool.with_fact(bits, Known::of(range.unsigned(8))),
            types::I32 => pool.with_fact(bits, Known::of(range)),
            types::I64 => {
                let high = Known::of(range.shift_right_signed(Range::exactly(32)));
                let halves = [(0, Known::of(range)), (1, high)];
                let halves = halves.map(|(index, fact)| pool.with_fact(bits.slice(index, 1), fact));
                pool.concat(&halves)
            }
            _ => bits,
        }
    }

    fn pass_args(&mut self, jump: &Terminator, target: Node) {
        let func = self.source.func;
        let Some(block) = self.builder.graph.nodes[target].block else { return };
        let mut args = SmallVec::<[Operand; 8]>::new();
        for (arg, &param) in jump.args(func).zip(func.dfg.block_params(block)) {
            let mut bits = if is_passed_extended(func.dfg.value_type(arg)) {
                rules::constructor_unsigned(self, arg)
            } else {
                rules::constructor_bits(self, arg)
            };
            let bank = self.bank_of(param, target);
            if bank == Bank::Scalar {
                bits = rules::constructor_to_sgpr(self, bits).0;
            }
            if bank == Bank::Vector && bits.len == 1 && self.builder.pool.constant(bits).is_some() {
                bits = self.set_before_branch(bits, target).unwrap_or(bits);
            }
            args.push(self.argument(bank, bits));
        }
        let out = &mut *self.builder.out;
        out.nodes[self.builder.node].args = out.func.new_list(&args);
    }

    /// If one side of a masked branch only passes on a constant, all lanes may as well set it, and
    /// the other side's then overwrite it. That saves a change of EXEC.
    fn set_before_branch(&mut self, constant: Src, target: Node) -> Option<Src> {
        let Builder { graph, uniformity, node, .. } = self.builder;
        let (side, join) = (&graph.nodes[node], &graph.nodes[target]);
        let branch = side.dominator;
        let applies = uniformity.is_masked(branch)
            && join.dominator == branch
            && join.innermost_loop == graph.nodes[branch].innermost_loop
            && side.predecessors[..] == [branch]
            && side.only_passes_values(self.source.func);
        applies.then(|| {
            self.builder.node = branch;
            let register = rules::constructor_set_vgpr(self, constant);
            self.builder.node = node;
            register
        })
    }

    /// A register of its own, since an argument must be a whole one. Copies cost nothing where the
    /// allocator can rename.
    fn argument(&mut self, bank: Bank, bits: Src) -> Operand {
        let copy = self.builder.copy(bank, bits);
        self.builder.pin(copy);
        self.builder.in_bank(bank, copy)
    }

    fn decide(&mut self, condition: Value) {
        let node = self.builder.node;
        let masked = self.builder.uniformity.is_masked(node);
        let decision = match rules::constructor_branch_condition(self, condition, masked) {
            Cond::Scalar { test, holds } => {
                self.emit_test(test);
                Decision::Scc { test: self.builder.out.take_last(), holds }
            }
            Cond::Lanes { mask, holds } => {
                Decision::Lanes { mask: self.builder.in_bank(Bank::Scalar, mask.0), holds }
            }
        };
        self.builder.out.nodes[node].decision = decision;
        self.builder.out.nodes[node].args = List::default();
    }

    fn emit_test(&mut self, Test::Scc { op, a, b }: Test) {
        let mut mods = Mods::default();
        let srcs = self.builder.legalise(op, &[a.0, b.0], &mut mods);
        self.builder.push_machine(op, Effect::None, &srcs, mods);
    }
}

fn dwords_of(ty: Type) -> u32 {
    ty.bytes().div_ceil(4)
}

/// Most `i8` parameters are truth values, which are then ready for a compare.
fn is_passed_extended(ty: Type) -> bool {
    ty == types::I8
}
