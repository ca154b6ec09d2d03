//! The rules that an instruction breaks by itself, though it can be encoded.

use amdgpu_isa::{Flags, Format, Gpu, Op, Operand};
use amdgpu_object::{Descriptor, InputSgpr, Kernel};

use super::waits::DEALLOCATE_VGPRS;
use super::{FindingKind, Report, Step};

/// `kernel` is `None` for a function, whose resources are its callers'.
pub fn check(gpu: Gpu, steps: &[Step], kernel: Option<&Kernel>, report: &mut Report) {
    let mut previous = None;
    for step in steps {
        if let Some(problem) = forbidden(gpu, step, previous) {
            report.at(FindingKind::Illegal, step, problem);
        }
        if let Some(problem) = kernel.and_then(|kernel| undeclared(gpu, step, kernel)) {
            report.at(FindingKind::Undeclared, step, problem);
        }
        previous = Some(step.op());
    }
}

fn forbidden(gpu: Gpu, step: &Step, previous: Option<Op>) -> Option<&'static str> {
    let (inst, features) = (step.inst(), gpu.features());
    let format = inst.op.info().format;
    let overlaps = |sources: &[Operand]| sources.iter().any(|src| src.overlaps(inst.defs[0]));
    match inst.op {
        Op::v_mad_u64_u32 | Op::v_mad_i64_i32
            if features.hazards.mad64_overlap
                && overlaps(&[inst.srcs[0], inst.srcs[1], low_half(inst.srcs[2])]) =>
        {
            Some("has a result that overlaps a source, which this GPU gets wrong")
        }
        op if op.is(Flags::MATRIX) && format == Format::Packed && overlaps(&inst.srcs[..2]) => {
            Some("has a result that overlaps A or B")
        }
        op if op.name().contains("_sr_pk_") && overlaps(&inst.srcs[..3]) => {
            Some("has a result that overlaps a source, which it reads twice")
        }
        Op::s_sendmsg if features.dealloc_vgprs_message && inst.mods.imm == DEALLOCATE_VGPRS => {
            (previous != Some(Op::s_nop)).then_some("frees the VGPRs without an s_nop before it")
        }
        _ if format == Format::Scratch
            && inst.mods.imm < 0
            && !features.scratch.negative_offsets =>
        {
            Some("has a negative offset, which faults on this GPU")
        }
        _ => None,
    }
}

/// Where only the low half of a sum is wanted, LLVM lets the addend's high half be anything.
fn low_half(addend: Operand) -> Operand {
    match addend {
        Operand::Vector(regs) => Operand::vgprs(regs.first, 1),
        other => other,
    }
}

fn undeclared(gpu: Gpu, step: &Step, kernel: &Kernel) -> Option<String> {
    let (descriptor, metadata, features) = (&kernel.descriptor, &kernel.metadata, gpu.features());
    // Inputs exist even if the metadata forgets to count them.
    let inputs = InputSgpr::SYSTEM.into_iter().filter(|&input| descriptor.enables(input)).count();
    let sgprs = metadata.sgprs.max(descriptor.user_sgpr_count() + inputs as u32);
    let allocated = descriptor.vgpr_granules() * Descriptor::VGPR_GRANULE;
    let first_agpr =
        if features.agprs { descriptor.accum_offset().min(allocated) } else { allocated };
    step.reads().chain(step.writes()).find_map(|operand| {
        let (regs, declared) = match operand {
            Operand::Vector(regs) => (regs, first_agpr.min(metadata.vgprs)),
            Operand::Accumulator(regs) => (regs, (allocated - first_agpr).min(metadata.agprs)),
            Operand::Scalar(regs) if u32::from(regs.first) < features.sgprs => (regs, sgprs),
            _ => return None,
        };
        (regs.range().end > declared as usize).then(|| {
            format!("uses {operand}, but the kernel declares only {declared} such registers")
        })
    })
}
