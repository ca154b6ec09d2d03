//! Has packed `f32` arithmetic take a repeated dword straight from the wide load that brings it.
//!
//! Lowering puts such a dword in a tuple of its own, because it cannot know that `merge` will make it
//! half of an aligned pair. Needs a merged selection, and leaves those tuples for `prune`.

use amdgpu_isa::{Gpu, Op};
use cranelift_codegen::entity::SecondaryMap;

use crate::ir::mir::{Bank, Function, Kind, Operand, Part, VReg};

/// Returns whether anything has changed.
pub(crate) fn run(func: &mut Function, gpu: Gpu) -> bool {
    if !gpu.has(Op::v_pk_fma_f32) {
        return false;
    }
    let mut lone_dwords = SecondaryMap::<VReg, Option<Part>>::new();
    let mut changed = false;
    for inst in &mut func.insts {
        let sources = &mut func.operands[inst.srcs.range()];
        match (inst.kind, &*sources) {
            (Kind::Tuple, &[Operand::Reg(dword), Operand::NONE])
                if (dword.bank, dword.width) == (Bank::Vector, 1)
                    && dword.offset | 1 < func.vregs[dword.vreg].width =>
            {
                if let Some(tuple) = func.operands[inst.defs.start as usize].part() {
                    lone_dwords[tuple.vreg] = Some(dword);
                }
            }
            (Kind::Machine(Op::v_pk_add_f32 | Op::v_pk_mul_f32 | Op::v_pk_fma_f32, _), _) => {
                for (index, source) in sources.iter_mut().enumerate() {
                    let dword = source.part().and_then(|tuple| lone_dwords[tuple.vreg]);
                    let Some(dword) = dword else { continue };
                    let high = dword.offset % 2;
                    let repeats_low = (inst.mods.op_sel | inst.mods.op_sel_hi) >> index & 1 == 0;
                    if !repeats_low || high == 1 && index > 0 && gpu.hazards().packed_f32_op_sel {
                        continue;
                    }
                    *source = Operand::Reg(Part { offset: dword.offset - high, width: 2, ..dword });
                    inst.mods.op_sel |= high << index;
                    inst.mods.op_sel_hi |= high << index;
                    changed = true;
                }
            }
            _ => {}
        }
    }
    changed
}
