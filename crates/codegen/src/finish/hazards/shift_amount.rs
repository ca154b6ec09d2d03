//! CDNA2's 64-bit shifts.
//!
//! Trigger: the amount is in the last VGPR of a group of 8, and the wave has no next group.
//! Cure: shift by a copy of the amount. That is done for every such VGPR, as they are few.

use amdgpu_isa::{Flags, Gpu, Inst, Op, Operand};

pub(in crate::finish) fn has_bad_shift_amount(gpu: Gpu, inst: &Inst) -> bool {
    gpu.hazards().shift_amount_in_last_vgpr
        && inst.op.is(Flags::WIDE_SHIFT)
        && matches!(inst.srcs[0], Operand::Vector(amount) if amount.first % 8 == 7)
}

pub(in crate::finish) fn rewrite_shift(shift: Inst, mut emit: impl FnMut(Inst)) {
    let (Operand::Vector(result), [Operand::Vector(amount), value, ..]) =
        (shift.defs[0], shift.srcs)
    else {
        return emit(shift);
    };
    let vgpr = |number| Operand::vgprs(number, 1);
    let shifted = |result, amount, value| Inst::new(shift.op, &[result], &[vgpr(amount), value]);
    if value != shift.defs[0] {
        // Pairs are aligned, so the result overlaps nothing that is still to be read.
        emit(Inst::new(Op::v_mov_b32, &[vgpr(result.first)], &[vgpr(amount.first)]));
        return emit(shifted(shift.defs[0], result.first, value));
    }

    // No register is known to be free, so low ones are borrowed and then swapped back.
    let swap = |first, second| {
        let pair = [vgpr(first), vgpr(second)];
        Inst::new(Op::v_swap_b32, &pair, &pair)
    };
    if result.overlaps(amount) {
        let (swaps, borrowed) =
            ([swap(0, result.first), swap(1, amount.first)], Operand::vgprs(0, 2));
        swaps.into_iter().chain([shifted(borrowed, 1, borrowed)]).chain(swaps).for_each(emit);
    } else {
        let borrowed = if result.first == 0 { 2 } else { 0 };
        let swap = swap(borrowed, amount.first);
        [swap, shifted(value, borrowed, value), swap].into_iter().for_each(emit);
    }
}
