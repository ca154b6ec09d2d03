//! One description of every instruction that touches memory, whether plain CLIF or a GPU operation.

use crate::ir::edit::{Emit, Values, cursor_at, operands, replace_inst};
use crate::ir::symbols::Symbols;
use crate::{AtomicOp, GpuOp, Order, Scope};
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store(Value),
    Update(AtomicOp, Value),
    CompareAndSwap { expected: Value, replacement: Value },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryInst {
    pub address: Value,
    pub action: Action,
    pub atomic: Option<(Order, Scope)>,
}

impl MemoryInst {
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Self> {
        use InstructionData as Data;
        let clif = Some((Order::SeqCst, Scope::Device));
        let swap =
            |args: &[Value]| Action::CompareAndSwap { expected: args[1], replacement: args[2] };
        let (address, action, atomic) = match func.dfg.insts[inst] {
            Data::Load { arg, .. } => (arg, Action::Load, None),
            Data::Store { args, .. } => (args[1], Action::Store(args[0]), None),
            Data::LoadNoOffset { opcode: Opcode::AtomicLoad, arg, .. } => (arg, Action::Load, clif),
            Data::StoreNoOffset { args, .. } => (args[1], Action::Store(args[0]), clif),
            Data::AtomicRmw { op, args, .. } => {
                (args[0], Action::Update(AtomicOp::of_clif(op), args[1]), clif)
            }
            Data::AtomicCas { args, .. } => (args[0], swap(&args), clif),
            Data::Call { .. } => {
                let args = func.dfg.inst_args(inst);
                let (action, atomic) = match symbols.op_of(func, inst)? {
                    GpuOp::VolatileLoad => (Action::Load, None),
                    GpuOp::VolatileStore => (Action::Store(args[1]), None),
                    GpuOp::AtomicLoad(order, scope) => (Action::Load, Some((order, scope))),
                    GpuOp::AtomicStore(order, scope) => {
                        (Action::Store(args[1]), Some((order, scope)))
                    }
                    GpuOp::AtomicCas(order, scope) => (swap(args), Some((order, scope))),
                    GpuOp::AtomicRmw(op, order, scope)
                    | GpuOp::AtomicRmwIn(op, order, scope, _)
                    | GpuOp::VolatileAtomicRmw(op, order, scope, _) => {
                        (Action::Update(op, args[1]), Some((order, scope)))
                    }
                    _ => return None,
                };
                (args[0], action, atomic)
            }
            _ => return None,
        };
        Some(Self { address, action, atomic })
    }

    /// The operand that it puts in memory, or combines with it.
    pub fn stored(&self) -> Option<Value> {
        match self.action {
            Action::Load => None,
            Action::Store(value) | Action::Update(_, value) => Some(value),
            Action::CompareAndSwap { replacement, .. } => Some(replacement),
        }
    }
}

/// Gives an access another address, whose type may differ.
pub(crate) fn set_address(func: &mut Function, symbols: &mut Symbols, inst: Inst, address: Value) {
    let Some(op) = symbols.op_of(func, inst) else {
        // A store has its value first.
        let position = usize::from(!func.dfg.has_results(inst));
        func.dfg.inst_args_mut(inst)[position] = address;
        return;
    };
    let mut args = operands(func, inst);
    args[0] = address;
    let ty = func.dfg.inst_results(inst).first().map(|&result| func.dfg.value_type(result));
    let call = cursor_at(func, inst).call_op(symbols, op, &args, ty);
    let results = Values::from_slice(func.dfg.inst_results(call));
    replace_inst(func, inst, &results);
}
