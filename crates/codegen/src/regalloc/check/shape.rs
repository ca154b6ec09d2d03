//! The checks that need no knowledge of what registers hold.

use amdgpu_isa::{self as isa, Flags, Op, VCC};
use rustc_hash::FxHashMap;

use super::names::is_copy;
use super::{Pair, Subject};
use crate::ir::mir::allocated::Item;
use crate::ir::mir::verify::{Verdict, require};
use crate::ir::mir::{Bank, Kind, Operand, takes_broadcasts, tied_source};
use crate::regalloc::emit::Purpose;

/// What a VGPR is used for. No VGPR may have two uses, since lanes on other paths rely on theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Use {
    PerLane,
    WholeWave(u8),
    SpilledScalars,
}

pub(super) fn check(subject: Subject) -> Verdict {
    check_order(subject)?;
    let mut uses = FxHashMap::default();
    for (index, item) in subject.kernel.items.iter().enumerate() {
        let blame = |fault| subject.blame(index, fault);
        let mut operands = Vec::new();
        match (subject.origins[index].purpose, item) {
            (Purpose::Inst, _) => {
                let (defs, srcs) = subject.operands(index);
                check_inst(subject, item, &defs, &srcs).map_err(blame)?;
                operands.extend(defs.iter().chain(&srcs).filter_map(|pair| match *pair {
                    (Operand::Reg(_), actual) => Some((actual, Use::PerLane)),
                    (Operand::WholeWave(index), actual) => Some((actual, Use::WholeWave(index))),
                    (Operand::Fixed(_), _) => None,
                }));
            }
            (purpose, Item::Inst(inst)) => {
                // Plain arithmetic gets its form later, and only then suits it.
                if inst.op.info().format == isa::Format::Valu && inst.form == isa::Form::Full {
                    check_files(inst).map_err(blame)?;
                } else {
                    subject.gpu.validate(inst).map_err(|fault| blame(fault.to_string()))?;
                }
                let used_for =
                    if purpose == Purpose::ScalarMove { Use::SpilledScalars } else { Use::PerLane };
                // A move may read a whole-wave register, and the flow check judges what it reads.
                operands.extend(inst.defs.map(|def| (def, used_for)));
            }
            _ => return Err(blame("allocation added a pseudo-instruction".into())),
        }
        for (operand, used_for) in operands {
            check_register(subject, operand).map_err(blame)?;
            let isa::Operand::Vector(registers) = operand else { continue };
            if registers
                .range()
                .any(|register| *uses.entry(register).or_insert(used_for) != used_for)
            {
                return Err(blame(format!("a register for {used_for:?} has another use")));
            }
        }
    }
    Ok(())
}

fn check_order(subject: Subject) -> Verdict {
    let Subject { function, kernel, origins, .. } = subject;
    let names_vector = |position: u32| {
        function.insts.get(position as usize).is_some_and(|inst| {
            let operands = function.list(inst.defs).iter().chain(function.list(inst.srcs));
            operands.filter_map(|operand| operand.part()).any(|part| part.bank == Bank::Vector)
        })
    };
    for (id, block) in &function.blocks {
        let mut expected = block
            .insts
            .clone()
            .filter(|&position| {
                let inst = &function.insts[position as usize];
                inst.kind != Kind::Entry && !is_copy(function, inst)
            })
            .peekable();
        let mut reached = block.insts.start;
        for index in kernel.blocks[id].items.clone().map(|index| index as usize) {
            let position = origins[index].position;
            let in_order =
                (reached..=*expected.peek().unwrap_or(&block.insts.end)).contains(&position);
            let in_place = match origins[index].purpose {
                Purpose::Inst => expected.next() == Some(position),
                Purpose::ScalarMove => true,
                Purpose::VectorMove(lane) => {
                    let (within, insts) =
                        (function.lane_blocks[lane].within, &function.lane_blocks[lane].insts);
                    let is_masked = [insts.start, insts.end].contains(&position)
                        || (insts.contains(&position)
                            && (names_vector(position) || names_vector(position - 1)));
                    within == id && is_masked
                }
            };
            if !in_order || !in_place {
                return Err(subject.blame(index, "this is out of place"));
            }
            reached = position + u32::from(origins[index].purpose == Purpose::Inst);
        }
        if let Some(position) = expected.next() {
            return Err(format!("instruction {position} is missing"));
        }
    }
    Ok(())
}

fn check_inst(subject: Subject, item: &Item, defs: &[Pair], srcs: &[Pair]) -> Verdict {
    for pair in defs.iter().chain(srcs) {
        let matches = match *pair {
            (Operand::Reg(part), isa::Operand::Scalar(regs)) => {
                (part.bank, part.width) == (Bank::Scalar, regs.count)
            }
            (Operand::Reg(part), isa::Operand::Vector(regs) | isa::Operand::Accumulator(regs)) => {
                (part.bank, part.width) == (Bank::Vector, regs.count)
            }
            (Operand::WholeWave(_), isa::Operand::Vector(regs)) => regs.count == 1,
            (wanted, actual) => wanted == Operand::Fixed(actual),
        };
        require(matches, "an operand has the wrong kind")?;
    }
    let Item::Inst(inst) = item else { return Ok(()) };
    let (result, hazards) = (inst.defs[0], subject.gpu.hazards());
    require(!result.overlaps(inst.defs[1]), "the results overlap")?;
    check_files(inst)?;
    if let Some(tied) = tied_source(inst.op, inst.defs[0] != isa::Operand::None) {
        require(inst.srcs[tied] == result, "the tied source is not the result")?;
    }
    let overlaps = inst.srcs.map(|source| source.overlaps(result));
    if inst.op.is(Flags::MATRIX) {
        let accumulates = inst.srcs[2] == result;
        require(
            !overlaps[0] && !overlaps[1] && (accumulates || !overlaps[2]),
            "the result overlaps a source",
        )?;
    }
    if hazards.mad64_overlap && matches!(inst.op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32) {
        require(!overlaps.contains(&true), "the result overlaps a source")?;
    }
    if subject.gpu.may_replay() && inst.op.unit() == isa::Unit::ScalarMemory {
        let is_wide = inst.op.info().defs.first().is_some_and(|def| def.value.dwords(64) > 1);
        require(!(is_wide && overlaps.contains(&true)), "a wide load overwrites its address")?;
    }
    if hazards.packed_f32_op_sel && takes_broadcasts(inst.op) {
        let is_odd = |source: &isa::Operand| matches!(source, isa::Operand::Vector(regs) | isa::Operand::Scalar(regs) if regs.first % 2 == 1);
        require(!inst.srcs[1..].iter().any(is_odd), "a later source is the high half of a pair")?;
    }
    if hazards.shift_amount_in_last_vgpr && inst.op.is(Flags::WIDE_SHIFT) {
        let is_last = matches!(inst.srcs[0], isa::Operand::Vector(regs) if regs.first % 8 == 7);
        require(!is_last, "the shift amount is in the last register of eight")?;
    }
    Ok(())
}

/// AGPRs are only where the instruction has a bit to say so, and one bit may speak for several.
fn check_files(inst: &isa::Inst) -> Verdict {
    let info = inst.op.info();
    let is_agpr = |operand: &isa::Operand| matches!(operand, isa::Operand::Accumulator(_));
    let mut operands = inst.defs.iter().zip(info.defs).chain(inst.srcs.iter().zip(info.srcs));
    require(
        operands.clone().all(|(operand, ty)| !is_agpr(operand) || ty.place == isa::Place::Data),
        "an AGPR is where none can be",
    )?;
    let is_vgpr = |operand: &isa::Operand| matches!(operand, isa::Operand::Vector(_));
    let mixes = match inst.op.is(Flags::MATRIX) {
        true => {
            [inst.defs[0], inst.srcs[2]].iter().any(is_agpr)
                && [inst.defs[0], inst.srcs[2]].iter().any(is_vgpr)
        }
        false => {
            operands.clone().any(|(operand, _)| is_agpr(operand))
                && operands.any(|(operand, ty)| is_vgpr(operand) && ty.place == isa::Place::Data)
        }
    };
    require(!mixes, "operands that share a file are in both")
}

fn check_register(subject: Subject, operand: isa::Operand) -> Verdict {
    let Subject { gpu, kernel, .. } = subject;
    let (regs, count, align) = match operand {
        _ if operand == gpu.exec() => return Ok(()),
        isa::Operand::Scalar(regs) if regs.first >= VCC => {
            (regs, u16::from(VCC) + 2, gpu.sgpr_alignment(regs.count))
        }
        isa::Operand::Scalar(regs) => (regs, kernel.sgprs, gpu.sgpr_alignment(regs.count)),
        isa::Operand::Vector(regs) => (regs, kernel.vgprs, gpu.vgpr_alignment(regs.count)),
        isa::Operand::Accumulator(regs) => (regs, kernel.agprs, gpu.vgpr_alignment(regs.count)),
        _ => return Ok(()),
    };
    require(regs.range().end <= count.into(), "a register is past the declared count")?;
    require(regs.first.is_multiple_of(align), "a tuple is misaligned")
}
