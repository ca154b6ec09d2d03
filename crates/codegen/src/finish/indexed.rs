//! Relative moves, which read or write the register of a tuple that a scalar picks.
//!
//! Until they are encoded they name the whole tuple, so that waits and hazards cover all of it. RDNA
//! has instructions for them that take the index from M0. CDNA has a mode in which a plain move does.

use amdgpu_isa::{Form, Gpu, Inst, M0, Op, Operand};

/// The bits of the mode that index the first source, and the result.
const INDEXES_SOURCE: i32 = 1;
const INDEXES_RESULT: i32 = 8;

/// What goes before a move, the move without its index, and what goes after it.
pub(super) fn expand(gpu: Gpu, inst: &Inst) -> (Inst, Inst, Option<Inst>) {
    let (index, m0) = (inst.srcs[1], Operand::sgprs(M0, 1));
    let mut relative = inst.with_form(Form::Short);
    relative.srcs[1] = m0;
    if gpu.has(inst.op) {
        return (Inst::new(Op::s_mov_b32, &[m0], &[index]), relative, None);
    }
    let mode = if inst.op == Op::v_movrels_b32 { INDEXES_SOURCE } else { INDEXES_RESULT };
    let on = Inst::new(Op::s_set_gpr_idx_on, &[], &[index]).with_imm(mode);
    (on, relative, Some(Inst::new(Op::s_set_gpr_idx_off, &[], &[])))
}

/// The instruction that is encoded for a move, which names the tuple's first register.
pub(super) fn narrow(gpu: Gpu, inst: &Inst) -> Inst {
    let [result, source] = [inst.defs[0], inst.srcs[0]].map(|operand| match operand {
        Operand::Vector(regs) => Operand::vgprs(regs.first, 1),
        other => other,
    });
    let narrow = match gpu.has(inst.op) {
        true => Inst::new(inst.op, &[result], &[source, inst.srcs[1]]),
        false => Inst::new(Op::v_mov_b32, &[result], &[source]),
    };
    narrow.with_form(Form::Short)
}
