//! Gives `stack_addr.i32`, which CLIF for 32-bit CPUs uses, its meaning on a GPU.
//!
//! The value is the slot's offset in scratch. An `i32` address is otherwise in LDS, so each access
//! through such a value gets a flat address instead.

use crate::analysis::pointers::Origins;
use crate::ir::edit::{Emit, cursor_at, instructions};
use crate::ir::memory::{MemoryInst, set_address};
use crate::ir::symbols::Symbols;
use crate::{Error, GpuOp};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData};

pub(crate) fn widen_addresses(
    func: &mut Function,
    symbols: &mut Symbols,
    origins: &Origins,
) -> Result<(), Error> {
    for inst in instructions(func).collect::<Vec<_>>() {
        if let InstructionData::StackAddr { stack_slot, offset, .. } = func.dfg.insts[inst]
            && func.dfg.ctrl_typevar(inst) == I32
        {
            let flat = cursor_at(func, inst).ins().stack_addr(I64, stack_slot, offset);
            func.replace(inst).ireduce(I32, flat);
        } else if let Some(MemoryInst { address, .. }) = MemoryInst::of(func, symbols, inst)
            && func.dfg.value_type(address) == I32
            && origins.may_be_on_stack(address)
        {
            if !origins.is_on_stack(address) {
                let message =
                    "this i32 address may be in LDS or on the stack: use `stack_addr.i64`";
                return Err(Error::unsupported(message).at(func, inst));
            }
            let flat = cursor_at(func, inst).op(symbols, GpuOp::ScratchToFlat, &[address], I64);
            set_address(func, symbols, inst, flat);
        }
    }
    func.dfg.resolve_all_aliases();
    Ok(())
}
