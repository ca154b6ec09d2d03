//! One description of every instruction that touches memory, whether plain CLIF or a GPU operation.

use crate::ir::edit::{Emit, Values, cursor_at, is_big_endian, operands, replace_inst};
use crate::ir::symbols::Symbols;
use crate::{AtomicOp, BufferAccess, GpuOp, Order, Scope};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{
    Function, Inst, InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value, types,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store(Value),
    Update(AtomicOp, Value),
    CompareAndSwap { expected: Value, replacement: Value },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryInst {
    /// Or a buffer resource.
    pub address: Value,
    pub action: Action,
    pub atomic: Option<(Order, Scope)>,
    /// For a buffer, the offset, the scalar offset and the cache bits.
    pub in_buffer: Option<[Value; 3]>,
}

impl MemoryInst {
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Self> {
        use InstructionData as Data;
        let clif = Some((Order::SeqCst, Scope::Device));
        let swap =
            |args: &[Value]| Action::CompareAndSwap { expected: args[0], replacement: args[1] };
        let (address, action, atomic) = match func.dfg.insts[inst] {
            Data::Load { arg, .. } => (arg, Action::Load, None),
            Data::Store { args, .. } => (args[1], Action::Store(args[0]), None),
            Data::LoadNoOffset { opcode: Opcode::AtomicLoad, arg, .. } => (arg, Action::Load, clif),
            Data::StoreNoOffset { args, .. } => (args[1], Action::Store(args[0]), clif),
            Data::AtomicRmw { op, args, .. } => {
                (args[0], Action::Update(AtomicOp::of_clif(op), args[1]), clif)
            }
            Data::AtomicCas { args, .. } => (args[0], swap(&args[1..]), clif),
            Data::Call { .. } => {
                let (op, args) = (symbols.op_of(func, inst)?, func.dfg.inst_args(inst));
                let in_buffer = op.accesses_buffer().then(|| [args[1], args[2], args[3]]);
                let first = if in_buffer.is_some() { 4 } else { 1 };
                let (action, atomic) = match op {
                    GpuOp::VolatileLoad | GpuOp::BufferLoad(_) => (Action::Load, None),
                    GpuOp::LoadTransposed(_) => (Action::Load, None),
                    GpuOp::LoadToLds(_) | GpuOp::BufferLoadToLds(_) => (Action::Load, None),
                    GpuOp::VolatileStore | GpuOp::BufferStore(_) => {
                        (Action::Store(args[first]), None)
                    }
                    GpuOp::AtomicLoad(order, scope) => (Action::Load, Some((order, scope))),
                    GpuOp::AtomicStore(order, scope) => {
                        (Action::Store(args[1]), Some((order, scope)))
                    }
                    GpuOp::AtomicCas(order, scope) | GpuOp::BufferAtomicCas(order, scope) => {
                        (swap(&args[first..]), Some((order, scope)))
                    }
                    GpuOp::AtomicRmw(op, order, scope)
                    | GpuOp::AtomicRmwIn(op, order, scope, _)
                    | GpuOp::BufferAtomicRmw(op, order, scope, _)
                    | GpuOp::VolatileAtomicRmw(op, order, scope, _) => {
                        (Action::Update(op, args[first]), Some((order, scope)))
                    }
                    _ => return None,
                };
                return Some(Self { address: args[0], action, atomic, in_buffer });
            }
            _ => return None,
        };
        Some(Self { address, action, atomic, in_buffer: None })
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

/// The order and the scope of a fence, in either spelling.
pub(crate) fn fence(func: &Function, symbols: &Symbols, inst: Inst) -> Option<(Order, Scope)> {
    match (symbols.op_of(func, inst), func.dfg.insts[inst].opcode()) {
        (Some(GpuOp::Fence(order, scope)), _) => Some((order, scope)),
        (_, Opcode::Fence) => Some((Order::SeqCst, Scope::Device)),
        _ => None,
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

/// A load or a store through a resource that is not volatile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainBufferAccess {
    pub inst: Inst,
    pub resource: Value,
    pub offset: Value,
    pub scalar_offset: Value,
    pub cache: Value,
    pub bytes: u32,
    pub stores: bool,
}

impl PlainBufferAccess {
    #[inline]
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Self> {
        let (op, args) = (symbols.op_of(func, inst)?, func.dfg.inst_args(inst));
        let (data, stores) = match op {
            GpuOp::BufferLoad(BufferAccess::Plain) => (func.dfg.first_result(inst), false),
            GpuOp::BufferStore(BufferAccess::Plain) => (args[4], true),
            _ => return None,
        };
        let [resource, offset, scalar_offset, cache] =
            std::array::from_fn(|index| func.dfg.resolve_aliases(args[index]));
        let bytes = func.dfg.value_type(data).bytes();
        Some(Self { inst, resource, offset, scalar_offset, cache, bytes, stores })
    }

    /// Gives it the offset `base + distance`, computed just before it.
    pub fn move_to(&self, func: &mut Function, base: Value, distance: i64) {
        let mut cursor = cursor_at(func, self.inst);
        let distance = (distance != 0).then(|| cursor.integer(types::I32, distance));
        let offset = distance.map_or(base, |distance| cursor.ins().iadd(base, distance));
        func.dfg.inst_args_mut(self.inst)[1] = offset;
    }
}

/// A load or a store that is neither atomic nor volatile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainAccess {
    pub inst: Inst,
    pub address: Value,
    pub offset: i32,
    /// The type in memory.
    pub ty: Type,
    pub stored: Option<Value>,
    pub flags: MemFlagsData,
}

impl PlainAccess {
    #[inline]
    pub fn of(func: &Function, inst: Inst) -> Option<Self> {
        use Opcode::*;
        let (opcode, address, stored, flags, offset) = match func.dfg.insts[inst] {
            InstructionData::Load { opcode, arg, flags, offset } => {
                (opcode, arg, None, flags, offset)
            }
            InstructionData::Store { opcode, args, flags, offset } => {
                (opcode, args[1], Some(args[0]), flags, offset)
            }
            _ => return None,
        };
        let value_type = func.dfg.value_type(stored.unwrap_or_else(|| func.dfg.first_result(inst)));
        let ty = match opcode {
            Load | Store => value_type,
            Uload8 | Sload8 | Istore8 => types::I8,
            Uload16 | Sload16 | Istore16 => types::I16,
            Uload32 | Sload32 | Istore32 => types::I32,
            _ => value_type.half_width()?,
        };
        let (offset, flags) = (offset.into(), func.dfg.mem_flags[flags]);
        Some(Self { inst, address, offset, ty, stored, flags })
    }

    /// Whether [`Self::contents`] and [`Self::finish_load`] describe what it does.
    pub fn is_simple(&self, func: &Function) -> bool {
        let is_whole = matches!(func.dfg.insts[self.inst].opcode(), Opcode::Load | Opcode::Store);
        (is_whole || !self.ty.is_vector()) && !is_big_endian(func, self.inst)
    }

    /// What the memory holds after it.
    pub fn contents(&self, cursor: &mut FuncCursor) -> Value {
        let dfg = &cursor.func.dfg;
        let value =
            self.stored.map_or_else(|| dfg.first_result(self.inst), |it| dfg.resolve_aliases(it));
        cursor.resize(self.ty, value, false)
    }

    /// Replaces a load with the bits that it would read, extended as it would.
    pub fn finish_load(&self, func: &mut Function, bits: Value) {
        use Opcode::{Sload8, Sload16, Sload32};
        let is_signed = matches!(func.dfg.insts[self.inst].opcode(), Sload8 | Sload16 | Sload32);
        let ty = func.dfg.value_type(func.dfg.first_result(self.inst));
        let mut cursor = cursor_at(func, self.inst);
        let value = cursor.reinterpret(self.ty, bits);
        let value = cursor.resize(ty, value, is_signed);
        replace_inst(func, self.inst, &[value]);
    }

    /// Gives it another address of the same type.
    pub fn move_to(&self, func: &mut Function, address: Value, at: i32) {
        match &mut func.dfg.insts[self.inst] {
            InstructionData::Load { arg, offset, .. }
            | InstructionData::Store { args: [_, arg], offset, .. } => {
                (*arg, *offset) = (address, at.into());
            }
            _ => unreachable!("it is a load or a store"),
        }
    }
}

/// The value that `inst` stores, or passes to another function.
pub(crate) fn published(func: &Function, symbols: &Symbols, inst: Inst) -> Option<Value> {
    match MemoryInst::of(func, symbols, inst) {
        Some(access) => access.stored(),
        None if symbols.op_of(func, inst)? == GpuOp::Linkage(crate::gpu::Linkage::Put) => {
            Some(func.dfg.inst_args(inst)[1])
        }
        None => None,
    }
}
