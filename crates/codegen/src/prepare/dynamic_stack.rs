//! `%stack_alloc`, `%stack_save` and `%stack_restore`, as arithmetic on a variable.
//!
//! Each lane has its own scratch memory and so its own end of the stack, which is an ordinary value.
//! The wave's register only ever rises to the highest of them, so that a callee's frame is clear of
//! every lane's allocations, whether or not that lane takes part in the call.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Function, InstBuilder, MemFlagsData, Opcode, StackSlotData, StackSlotKind, Value,
};

use crate::gpu::Linkage;
use crate::ir::convention::STACK_ALIGN;
use crate::ir::edit::{Emit, cursor_at, instructions, operands, replace_inst, resolve_aliases};
use crate::ir::symbols::Symbols;
use crate::{GpuOp, ReduceOp};

/// Makes a function free its allocations when it returns, which it must still do once inlined.
pub(super) fn free_on_return(func: &mut Function, symbols: &mut Symbols) {
    let is_return = |&inst: &_| func.dfg.insts[inst].opcode() == Opcode::Return;
    let returns: Vec<_> = instructions(func).filter(is_return).collect();
    let start = at_entry(func).op(symbols, GpuOp::StackSave, &[], I64);
    for inst in returns {
        cursor_at(func, inst).call_op(symbols, GpuOp::StackRestore, &[start], None);
    }
    symbols.needs.saves_stack = true;
}

fn at_entry(func: &mut Function) -> FuncCursor<'_> {
    let entry = func.layout.entry_block().expect("a checked function has a block");
    FuncCursor::new(func).at_first_insertion_point(entry)
}

pub(super) fn run(func: &mut Function, symbols: &mut Symbols) {
    let with_op = |inst| Some((inst, symbols.op_of(func, inst)?));
    let calls: Vec<_> = instructions(func).filter_map(with_op).collect();
    let flags = MemFlagsData::trusted();
    // Without allocations there is nothing to save.
    let variable = symbols.needs.dynamic_stack.then(|| {
        let slot =
            func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 4, 2));
        let cursor = &mut at_entry(func);
        let start = cursor.op(symbols, GpuOp::Linkage(Linkage::StackTop), &[], I32);
        let address = cursor.ins().stack_addr(I64, slot, 0);
        cursor.ins().store(flags, start, address, 0);
        address
    });
    for (inst, op) in calls {
        let (args, cursor) = (operands(func, inst), &mut cursor_at(func, inst));
        let result = match (op, variable) {
            (GpuOp::StackAlloc, Some(variable)) => {
                let top = cursor.ins().load(I32, flags, variable, 0);
                let (start, least) =
                    (round_up(cursor, top, args[1]), cursor.integer(I32, STACK_ALIGN.into()));
                let end = cursor.ins().iadd(start, args[0]);
                let end = round_up(cursor, end, least);
                cursor.ins().store(flags, end, variable, 0);
                if symbols.needs.calls {
                    let highest = cursor.op(symbols, GpuOp::Reduce(ReduceOp::Umax), &[end], I32);
                    cursor.call_op(symbols, GpuOp::Linkage(Linkage::RaiseStack), &[highest], None);
                }
                Some(cursor.op(symbols, GpuOp::ScratchToFlat, &[start], I64))
            }
            (GpuOp::StackSave, Some(variable)) => {
                let top = cursor.ins().load(I32, flags, variable, 0);
                Some(cursor.op(symbols, GpuOp::ScratchToFlat, &[top], I64))
            }
            (GpuOp::StackRestore, Some(variable)) => {
                let top = cursor.ins().ireduce(I32, args[0]);
                cursor.ins().store(flags, top, variable, 0);
                None
            }
            (GpuOp::StackSave, None) => Some(cursor.integer(I64, 0)),
            (GpuOp::StackRestore, None) => None,
            _ => continue,
        };
        replace_inst(cursor.func, inst, result.as_slice());
    }
    resolve_aliases(func);
}

fn round_up(cursor: &mut FuncCursor, offset: Value, power_of_two: Value) -> Value {
    let (one, mask) = (cursor.integer(I32, 1), cursor.ins().ineg(power_of_two));
    let slack = cursor.ins().isub(power_of_two, one);
    let raised = cursor.ins().iadd(offset, slack);
    cursor.ins().band(raised, mask)
}
