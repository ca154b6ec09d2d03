//! Finds single instructions that a GPU gets wrong, and that LLVM 22 emits for some GPU.

use amdgpu_isa::{Flags, Gpu, Inst, Op, Operand, Value};
use amdgpu_object::Kernel;

use super::{FindingKind, Report, Step};

pub fn check(gpu: Gpu, steps: &[Step], kernel: Option<&Kernel>, report: &mut Report) {
    let hazards = gpu.hazards();
    for step in steps {
        let inst = step.inst();
        if hazards.dual_source_parity && has_sources_of_one_parity(step) {
            let problem = "has corresponding sources of the same parity, so one may be read early";
            report.at(FindingKind::Hazard, step, problem);
        }
        let problem = if hazards.shift_amount_in_last_vgpr && shifts_by_last_vgpr(inst, kernel) {
            "takes its amount from the last allocated VGPR, which this GPU gets wrong"
        } else if hazards.packed_f32_op_sel && has_faulty_op_sel(inst) {
            "takes a later source's high half for its low result, which this GPU gets wrong"
        } else if hazards.dot2_inline_factor && step.decoded.insts().any(has_inline_factor) {
            "has an inline factor, which this GPU does not read as a pair of that and 0"
        } else {
            continue;
        };
        report.at(FindingKind::Illegal, step, problem);
    }
}

fn has_sources_of_one_parity(step: &Step) -> bool {
    let Some(partner) = step.decoded.partner else { return false };
    step.inst().srcs[..2].iter().zip(partner.srcs).any(|sources| match sources {
        (Operand::Vector(ours), Operand::Vector(theirs)) => (ours.first ^ theirs.first) & 1 == 0,
        _ => false,
    })
}

fn shifts_by_last_vgpr(inst: &Inst, kernel: Option<&Kernel>) -> bool {
    let (Operand::Vector(amount), Some(kernel)) = (inst.srcs[0], kernel) else { return false };
    inst.op.is(Flags::WIDE_SHIFT)
        && amount.first % 8 == 7
        && u32::from(amount.first) + 1 >= kernel.metadata.vgprs
}

fn has_faulty_op_sel(inst: &Inst) -> bool {
    match inst.op {
        Op::v_pk_add_f32 | Op::v_pk_mul_f32 => inst.mods.op_sel & 0b11 == 0b10,
        Op::v_pk_fma_f32 => inst.mods.op_sel & 0b110 != 0,
        _ => false,
    }
}

fn has_inline_factor(inst: &Inst) -> bool {
    let is_misread = |factor: &Operand| match inst.op {
        _ if !matches!(factor, Operand::Inline(_)) => false,
        // It reads the constant as an `f32`, which changes nothing for an integer.
        Op::v_dot2_f32_f16 => {
            factor.constant_bits(Value::F32) != factor.constant_bits(Value::PackedF16)
        }
        Op::v_dot2acc_f32_f16 | Op::v_dot2_f32_bf16 => *factor != Operand::ZERO,
        _ => false,
    };
    inst.srcs[..2].iter().any(is_misread)
}
