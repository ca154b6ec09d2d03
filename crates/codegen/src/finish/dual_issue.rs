//! Pairs independent vector operations, so that two issue as one instruction.
//!
//! Needs shrunk code with no pauses yet. Leaves the halves of each pair side by side.
//!
//! A partner is looked for among the next few ALU instructions, and moves up to the first of the
//! pair. Nothing moves past a memory access, a branch or a change of EXEC.

use amdgpu_isa::{Flags, Form, Gpu, Inst, Operand, Unit};

use super::code::{Code, Role, Step, reads, writes};
use crate::ir::mir::Drain;

/// How many instructions ahead a partner may be.
const WINDOW: usize = 16;
/// Operations with a dual opcode from here up can only be the second half.
const LEADING_OPCODES: u8 = 16;

pub(crate) fn run(gpu: Gpu, code: &mut Code) {
    for block in code.blocks.values() {
        let mut steps = &mut code.steps[block.steps.clone()];
        while let Some(first) = steps.iter().position(|step| can_be_half(gpu, &step.inst)) {
            steps = &mut steps[first..];
            if let Some((partner, halves)) = find_partner(gpu, steps) {
                steps[1..=partner].rotate_right(1);
                steps[0].inst = halves[0].with_form(Form::Dual);
                steps[1].inst = halves[1].with_form(Form::Dual);
            }
            let width = steps[0].issue_width();
            steps = &mut steps[width..];
        }
    }
}

fn can_be_half(gpu: Gpu, inst: &Inst) -> bool {
    inst.form == Form::Short && gpu.has_form(inst.op, Form::Dual)
}

/// The index of a partner for `steps[0]`, and the two halves.
fn find_partner(gpu: Gpu, steps: &[Step]) -> Option<(usize, [Inst; 2])> {
    let first = &steps[0].inst;
    for (index, step) in steps.iter().enumerate().skip(1).take(WINDOW) {
        if is_barrier(gpu, step) {
            break;
        }
        let second = &step.inst;
        if can_be_half(gpu, second)
            && has_other_parity(first.defs[0], second.defs[0])
            && !reads(second, first.defs[0])
            && let Some(halves) = arrange(gpu, first, second)
            && steps[1..index].iter().all(|passed| are_independent(&passed.inst, second))
        {
            return Some((index, halves));
        }
    }
    None
}

fn is_barrier(gpu: Gpu, step: &Step) -> bool {
    step.role != Role::Plain
        || step.drain != Drain::default()
        || !matches!(step.unit(), Unit::VectorAlu | Unit::ScalarAlu)
        || step.inst.op.is(Flags::WRITES_EXEC | Flags::SIDE_EFFECTS | Flags::INDEXED)
        || writes(&step.inst, gpu.exec())
}

fn are_independent(earlier: &Inst, later: &Inst) -> bool {
    let result = later.defs[0];
    !reads(earlier, result)
        && !writes(earlier, result)
        && !earlier.defs.iter().any(|&def| reads(later, def))
}

/// Decides which half is which, and exchanges sources to avoid a conflict of register banks.
fn arrange(gpu: Gpu, first: &Inst, second: &Inst) -> Option<[Inst; 2]> {
    let can_lead = first.op.info().dual_opcode < Some(LEADING_OPCODES);
    // RDNA4 may write the leading half's result before the other half has read its sources.
    if !can_lead && reads(first, second.defs[0]) {
        return None;
    }
    let (leading, other) = if can_lead { (first, second) } else { (second, first) };
    let mut pair = [*leading, *other];
    for exchanges_leading in [false, true] {
        if exchanges_leading {
            exchange_sources(&mut pair[0])?;
            pair[1] = *other;
        }
        if is_legal(gpu, &pair) || exchange_sources(&mut pair[1]).is_some() && is_legal(gpu, &pair)
        {
            return Some(pair);
        }
    }
    None
}

/// Modifiers must be absent.
fn exchange_sources(inst: &mut Inst) -> Option<()> {
    inst.op = inst.op.info().swapped?;
    inst.srcs.swap(0, 1);
    Some(())
}

fn is_legal(gpu: Gpu, [leading, other]: &[Inst; 2]) -> bool {
    !(gpu.hazards().dual_source_parity && may_read_early(leading, other))
        && gpu.validate_dual(leading, other).is_ok()
}

/// See [`amdgpu_isa::Hazards::dual_source_parity`].
fn may_read_early(leading: &Inst, other: &Inst) -> bool {
    (0..2).any(|index| match (leading.srcs[index], other.srcs[index]) {
        sources @ (Operand::Vector(_), Operand::Vector(_)) => {
            !has_other_parity(sources.0, sources.1)
        }
        _ => false,
    })
}

/// A pair needs one even and one odd result. That rules out most candidates cheaply.
fn has_other_parity(first: Operand, second: Operand) -> bool {
    matches!((first, second), (Operand::Vector(first), Operand::Vector(second))
        if first.first % 2 != second.first % 2)
}
