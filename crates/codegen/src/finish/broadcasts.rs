//! Gives packed `f32` arithmetic the register pairs that it must name.
//!
//! Until here, a source whose halves are equal is one register, so that allocation can put it
//! anywhere. It becomes the pair that holds it, of which both halves select the same one.

use amdgpu_isa::{Gpu, Op, Operand, Regs};

use crate::ir::mir::allocated::{Item, Kernel};
use crate::ir::mir::takes_broadcasts;

pub(crate) fn run(gpu: Gpu, kernel: &mut Kernel) {
    if !gpu.has(Op::v_pk_fma_f32) {
        return;
    }
    for item in &mut kernel.items {
        let Item::Inst(inst) = item else { continue };
        if !takes_broadcasts(inst.op) {
            continue;
        }
        for (index, source) in inst.srcs.iter_mut().enumerate() {
            let (regs, count) = match source {
                Operand::Vector(regs @ Regs { count: 1, .. }) => (regs, &mut kernel.vgprs),
                Operand::Scalar(regs @ Regs { count: 1, .. }) => (regs, &mut kernel.sgprs),
                _ => continue,
            };
            inst.mods.op_sel |= (regs.first & 1) << index;
            inst.mods.op_sel_hi |= (regs.first & 1) << index;
            *regs = Regs { first: regs.first & !1, count: 2 };
            *count = (*count).max(regs.range().end as u16);
        }
    }
}
