//! The one path through a function, where constant arguments decide all its branches.
//!
//! Device libraries are full of such functions, as `get_local_id(0)` is.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, InstructionData, Opcode, Value};

use super::ranges::{Range, transfer, width_of};
use crate::gpu;
use crate::ir::symbols::{Callee, Symbols};

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Any instruction but a branch.
    Run(Inst),
    Pass {
        arg: Value,
        param: Value,
    },
}

#[derive(Default)]
pub(crate) struct Path {
    /// From the last to the first, once the path is found.
    steps: Vec<Step>,
    constants: SecondaryMap<Value, Option<i64>>,
    is_entered: SecondaryMap<Block, bool>,
    is_used: SecondaryMap<Value, bool>,
}

impl Path {
    /// Says whether the arguments lead to a `return`, through no block twice.
    pub fn follow(
        &mut self,
        func: &Function,
        symbols: &Symbols,
        arguments: impl Iterator<Item = Option<i64>>,
    ) -> bool {
        self.steps.clear();
        self.constants.clear();
        self.is_entered.clear();
        let mut block = func.layout.entry_block().expect("a checked function has a block");
        for (&param, number) in func.dfg.block_params(block).iter().zip(arguments) {
            self.constants[param] = number;
        }
        while !std::mem::replace(&mut self.is_entered[block], true) {
            let last = func.layout.last_inst(block).expect("a block has a terminator");
            for inst in func.layout.block_insts(block).take_while(|&inst| inst != last) {
                self.evaluate(func, symbols, inst);
                self.steps.push(Step::Run(inst));
            }
            if func.dfg.insts[last].opcode() == Opcode::Return {
                self.steps.push(Step::Run(last));
                self.keep_needed_steps(func, symbols);
                return true;
            }
            let Some(call) = self.destination(func, last) else { break };
            block = call.block(&func.dfg.value_lists);
            let args = call.args(&func.dfg.value_lists).filter_map(|arg| arg.as_value());
            for (arg, &param) in args.zip(func.dfg.block_params(block)) {
                self.constants[param] = self.constant(func, arg);
                self.steps.push(Step::Pass { arg, param });
            }
        }
        false
    }

    /// Without what only the branches used.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().rev()
    }

    fn constant(&self, func: &Function, value: Value) -> Option<i64> {
        self.constants[func.dfg.resolve_aliases(value)]
    }

    fn evaluate(&mut self, func: &Function, symbols: &Symbols, inst: Inst) {
        use InstructionData::{Binary, IntCompare, Unary, UnaryImm};
        let is_constant = |&arg: &Value| self.constant(func, arg).is_some();
        if let UnaryImm { .. } | Unary { .. } | Binary { .. } | IntCompare { .. } =
            func.dfg.insts[inst]
            && func.dfg.inst_args(inst).iter().all(is_constant)
            && let &[result] = func.dfg.inst_results(inst)
            && let Some(bits) = width_of(func.dfg.value_type(result))
        {
            let of = |arg| self.constant(func, arg).map_or(Range::ANY, Range::exactly);
            self.constants[result] = transfer(func, symbols, inst, bits, of).constant();
        }
    }

    fn destination(&self, func: &Function, branch: Inst) -> Option<BlockCall> {
        Some(match func.dfg.insts[branch] {
            InstructionData::Jump { destination, .. } => destination,
            InstructionData::Brif { arg, blocks, .. } => {
                blocks[usize::from(self.constant(func, arg)? == 0)]
            }
            InstructionData::BranchTable { arg, table, .. } => {
                let (table, index) = (&func.dfg.jump_tables[table], self.constant(func, arg)?);
                *table.as_slice().get(index as u32 as usize).unwrap_or(&table.default_block())
            }
            _ => return None,
        })
    }

    fn keep_needed_steps(&mut self, func: &Function, symbols: &Symbols) {
        let is_used = &mut self.is_used;
        is_used.clear();
        self.steps.reverse();
        self.steps.retain(|step| {
            let (is_needed, args) = match step {
                Step::Pass { arg, param } => (is_used[*param], std::slice::from_ref(arg)),
                &Step::Run(inst) => {
                    let is_needed = func.dfg.inst_results(inst).iter().any(|&it| is_used[it]);
                    (is_needed || !only_computes(func, symbols, inst), func.dfg.inst_args(inst))
                }
            };
            if is_needed {
                args.iter().for_each(|&arg| is_used[func.dfg.resolve_aliases(arg)] = true);
            }
            is_needed
        });
    }
}

/// Covers what selects a path. The function may still call others, so it has no effects yet.
fn only_computes(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    match symbols.callee_of(func, inst) {
        Some(Callee::Op(op)) => op.effect() == gpu::Effect::Pure,
        _ => matches!(func.dfg.insts[inst].opcode(), Opcode::Iconst | Opcode::Icmp),
    }
}
