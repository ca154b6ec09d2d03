//! Pairs independent vector operations, so that two issue as one instruction.
//!
//! A partner is looked for among the next few ALU instructions, and moves up to the first of the
//! pair. Nothing moves past a memory access, a branch or a change of EXEC.

use amdgpu_isa::{Flags, Form, Gpu, Inst, Op, Operand, Unit};

use super::code::{Code, Role, Step, reads, writes};
use super::shrink::swapped;
use crate::machine::Drain;

/// How many instructions ahead a partner may be.
const WINDOW: usize = 8;
/// Operations with a dual opcode from here up can only be the second half.
const FIRST_HALF_OPCODES: u8 = 16;
/// The register file has this many banks, and each half reads its first source, and its second,
/// from a bank that the other does not.
const BANKS: u8 = 4;

pub(super) fn run(gpu: Gpu, code: &mut Code) {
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
            && steps[1..index].iter().all(|passed| are_independent(&passed.inst, second))
            && let Some(halves) = arrange(first, second)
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

/// Decides which half is which, and exchanges sources to avoid a bank conflict.
fn arrange(first: &Inst, second: &Inst) -> Option<[Inst; 2]> {
    if !shares_scalar_sources(first, second) {
        return None;
    }
    let [first, second] = avoid_bank_conflicts(first, second)?;
    let can_lead = |inst: &Inst| inst.op.info().dual_opcode < Some(FIRST_HALF_OPCODES);
    if can_lead(&first) {
        Some([first, second])
    } else {
        // RDNA4 may write the leading half's result before the other half has read its sources.
        (can_lead(&second) && !reads(&first, second.defs[0])).then_some([second, first])
    }
}

fn avoid_bank_conflicts(first: &Inst, second: &Inst) -> Option<[Inst; 2]> {
    let commuted =
        |inst: &Inst| swapped(inst).filter(|it| matches!(it.srcs[1], Operand::Vector(_)));
    let fits = |pair: &[Inst; 2]| uses_other_banks(&pair[0], &pair[1]);
    Some([*first, *second])
        .filter(fits)
        .or_else(|| Some([*first, commuted(second)?]).filter(fits))
        .or_else(|| Some([commuted(first)?, *second]).filter(fits))
}

fn uses_other_banks(first: &Inst, second: &Inst) -> bool {
    // The addend of `v_fmamk` has the field of a second source, but is read as a third.
    let second_source = |inst: &Inst| inst.srcs[if inst.op == Op::v_fmamk_f32 { 2 } else { 1 }];
    differ_modulo(first.srcs[0], second.srcs[0], BANKS)
        && differ_modulo(second_source(first), second_source(second), BANKS)
        && has_other_parity(first.srcs[2], second.srcs[2])
}

fn has_other_parity(first: Operand, second: Operand) -> bool {
    differ_modulo(first, second, 2)
}

fn differ_modulo(first: Operand, second: Operand, modulus: u8) -> bool {
    match (first, second) {
        (Operand::Vector(first), Operand::Vector(second)) => {
            first.first % modulus != second.first % modulus
        }
        _ => true,
    }
}

/// A pair has room for one literal, and for two scalar sources with that literal among them.
fn shares_scalar_sources(first: &Inst, second: &Inst) -> bool {
    let mut seen = [Operand::None; 2];
    let mut count = 0;
    for src in first.srcs.into_iter().chain(second.srcs) {
        if matches!(src, Operand::None | Operand::Vector(_) | Operand::Inline(_))
            || seen.contains(&src)
        {
            continue;
        }
        if count == seen.len()
            || matches!((seen[0], src), (Operand::Literal(_), Operand::Literal(_)))
        {
            return false;
        }
        seen[count] = src;
        count += 1;
    }
    true
}
