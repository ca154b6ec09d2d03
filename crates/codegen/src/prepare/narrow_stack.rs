//! Gives `stack_addr.i32`, which CLIF for 32-bit CPUs uses, its meaning on a GPU.
//!
//! The value is the slot's offset in scratch. An `i32` address is otherwise in LDS, so each access
//! through such a value gets a flat address instead.

use crate::analysis::pointers::Origins;
use crate::ir::context::Context;
use crate::ir::edit::{Emit, cursor_at, instructions, resolve_aliases};
use crate::ir::memory::{MemoryInst, set_address};
use crate::{Error, GpuOp};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData};

pub(crate) fn run(cx: &mut Context) -> Result<bool, Error> {
    if !cx.symbols.needs.narrow_stack {
        return Ok(false);
    }
    let origins = Origins::new(cx.subject());
    let Context { func, symbols, .. } = cx;
    for inst in instructions(func).collect::<Vec<_>>() {
        if let InstructionData::StackAddr { stack_slot, offset, .. } = func.dfg.insts[inst]
            && func.dfg.ctrl_typevar(inst) == I32
        {
            let flat = cursor_at(func, inst).ins().stack_addr(I64, stack_slot, offset);
            func.replace(inst).ireduce(I32, flat);
        } else if let Some(MemoryInst { address, .. }) = MemoryInst::of(func, symbols, inst)
            && func.dfg.value_type(address) == I32
            && origins.of(address).may_be_on_stack()
        {
            if !origins.of(address).is_on_stack() {
                let message =
                    "this i32 address may be in LDS or on the stack: use `stack_addr.i64`";
                return Err(Error::unsupported(message).at(func, inst));
            }
            let flat = cursor_at(func, inst).op(symbols, GpuOp::ScratchToFlat, &[address], I64);
            set_address(func, symbols, inst, flat);
        }
    }
    resolve_aliases(func);
    Ok(true)
}
