//! The one variable, stack slot or argument that each address is computed from, for the sanitizer.
//!
//! Unlike [`super::pointers`], this follows addresses through stack slots, where unoptimised code
//! keeps them, and gives up on whatever has more than one base.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, StackSlot, Value};

use super::Subject;
use super::graph::Terminator;
use crate::ir::edit::constant;
use crate::ir::memory::{Action, MemoryInst, published};
use crate::{ArgumentKind, GpuOp};

/// Loops that haven't settled by then are not worth the time.
const MAX_SWEEPS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Base {
    #[default]
    Unreached,
    /// A number, or an address from outside.
    None,
    Slot(StackSlot),
    Variable(usize),
    Argument(usize),
    Several,
}

impl Base {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unreached, only) | (only, Self::Unreached) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

#[derive(Default)]
pub(crate) struct Bases {
    of: SecondaryMap<Value, Base>,
    /// Of what has been stored in each slot.
    held: SecondaryMap<StackSlot, Base>,
    /// Whether a slot's address has been stored or passed, so that unknown stores may reach it.
    has_escaped: SecondaryMap<StackSlot, bool>,
    is_stale: bool,
}

impl Bases {
    pub fn new(subject: Subject) -> Self {
        let Subject { func, kernel, symbols, .. } = subject;
        let mut bases = Self::default();
        let entry = func.layout.entry_block().expect("a checked function has a block");
        for (index, &param) in func.dfg.block_params(entry).iter().enumerate() {
            let is_pointer =
                !symbols.needs.is_callee && kernel.argument(index).kind == ArgumentKind::Pointer;
            bases.of[param] = if is_pointer { Base::Argument(index) } else { Base::None };
        }
        for _ in 0..MAX_SWEEPS {
            bases.sweep(subject);
            if !std::mem::take(&mut bases.is_stale) {
                return bases;
            }
        }
        Self::default()
    }

    pub fn of(&self, value: Value) -> Base {
        self.of[value]
    }

    fn learn(&mut self, value: Value, base: Base) {
        let joined = self.of[value].join(base);
        self.is_stale |= std::mem::replace(&mut self.of[value], joined) != joined;
    }

    fn sweep(&mut self, subject: Subject) {
        let Subject { func, graph, .. } = subject;
        for data in graph.nodes.values() {
            for inst in data.insts(func) {
                let base = self.step(subject, inst);
                func.dfg.inst_results(inst).iter().for_each(|&result| self.learn(result, base));
            }
            let Terminator::Jump { edge, .. } = data.terminator else { continue };
            for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
                self.learn(param, self.of[arg]);
            }
        }
    }

    fn step(&mut self, Subject { func, symbols, .. }: Subject, inst: Inst) -> Base {
        if let Some(Base::Slot(slot)) = published(func, symbols, inst).map(|value| self.of[value]) {
            self.is_stale |= !std::mem::replace(&mut self.has_escaped[slot], true);
        }
        if let Some(memory) = MemoryInst::of(func, symbols, inst) {
            return self.access(memory);
        }
        let args = func.dfg.inst_args(inst);
        let operand = |index: usize| self.of[args[index]];
        match (func.dfg.insts[inst], symbols.op_of(func, inst)) {
            (InstructionData::StackAddr { stack_slot, .. }, _) => Base::Slot(stack_slot),
            (InstructionData::UnaryGlobalValue { global_value, .. }, _) => {
                symbols.symbol(global_value).variable().map_or(Base::None, Base::Variable)
            }
            (_, Some(GpuOp::ScratchToFlat | GpuOp::LdsToFlat | GpuOp::Flat | GpuOp::Global))
            | (_, Some(GpuOp::BufferResource)) => operand(0),
            (data, _) => match data.opcode() {
                Opcode::Select => operand(1).join(operand(2)),
                _ if args.iter().any(|&arg| self.of[arg] == Base::Unreached) => Base::Unreached,
                Opcode::Icmp => Base::None,
                Opcode::Ireduce | Opcode::Uextend => operand(0),
                Opcode::Iadd if operand(1) == Base::None => operand(0),
                Opcode::Iadd if operand(0) == Base::None => operand(1),
                Opcode::Isub if constant(func, args[1]).is_some() => operand(0),
                _ if args.iter().all(|&arg| self.of[arg] == Base::None) => Base::None,
                _ => Base::Several,
            },
        }
    }

    fn access(&mut self, memory: MemoryInst) -> Base {
        let slot = match self.of[memory.address] {
            Base::Slot(slot) => slot,
            Base::Unreached => return Base::Unreached,
            _ => return Base::None,
        };
        if let Some(stored) = memory.stored() {
            let joined = self.held[slot].join(self.of[stored]);
            self.is_stale |= std::mem::replace(&mut self.held[slot], joined) != joined;
        }
        match self.held[slot] {
            Base::Unreached | Base::None => Base::None,
            _ if self.has_escaped[slot] || memory.action != Action::Load => Base::Several,
            held => held,
        }
    }
}
