//! Gives each instruction its shortest encoding.
//!
//! Needs laid-out code in which each instruction suits its full form or a short one. Leaves every
//! instruction encodable.
//!
//! This is not only for size: on CDNA a literal fits nothing but a short form, and only short forms
//! can issue in pairs.

use amdgpu_isa::{Flags, Form, Format, Gpu, Inst, Mods, Op, Operand, Place, Value};

use super::code::{Code, Role};

pub(crate) fn run(gpu: Gpu, code: &mut Code) {
    for step in code.steps.iter_mut().filter(|step| step.role == Role::Plain) {
        let shorter = match step.inst.op.info().format {
            Format::Valu if step.inst.form == Form::Full => vector(gpu, &step.inst),
            Format::Sop1 | Format::Sop2 | Format::Sopc => scalar(gpu, &step.inst),
            _ => None,
        };
        if let Some(shorter) = shorter {
            step.inst = shorter;
        }
    }
}

/// The same computation with its first two sources exchanged. Modifiers must be absent.
pub(super) fn swapped(inst: &Inst) -> Option<Inst> {
    let mut swapped = Inst { op: inst.op.info().swapped?, ..*inst };
    swapped.srcs.swap(0, 1);
    Some(swapped)
}

fn vector(gpu: Gpu, inst: &Inst) -> Option<Inst> {
    if inst.mods != Mods::default() {
        return None;
    }
    short_form(gpu, inst).or_else(|| short_form(gpu, &swapped(inst)?))
}

fn short_form(gpu: Gpu, inst: &Inst) -> Option<Inst> {
    let inst = two_source_fma(inst).unwrap_or(*inst);
    let info = inst.op.info();
    if !gpu.has_form(inst.op, Form::Short) {
        return None;
    }
    let operands = || info.defs.iter().zip(inst.defs).chain(info.srcs.iter().zip(inst.srcs));
    let operands_fit = operands().all(|(ty, operand)| match operand {
        _ if ty.value == Value::Mask => operand == gpu.vcc() || operand == Operand::None,
        Operand::Vector(regs) if ty.value.is_16_bit() => regs.first < 128 || !gpu.features().true16,
        Operand::Vector(_) => true,
        _ => ty.place != Place::Vgpr,
    });
    let second_fits = matches!(inst.srcs[1], Operand::Vector(_) | Operand::None)
        || info.is(Flags::SHORT_ONLY) && info.srcs[1].place == Place::Literal;
    (operands_fit && second_fits).then(|| inst.with_form(Form::Short))
}

/// A fused multiply-add whose third source needs no field: it is the result, or one is the literal.
fn two_source_fma(inst: &Inst) -> Option<Inst> {
    let (accumulating, literal_addend, literal_factor) = match inst.op {
        Op::v_fma_f32 => (Op::v_fmac_f32, Some(Op::v_fmaak_f32), Some(Op::v_fmamk_f32)),
        Op::v_fma_f16 => (Op::v_fmac_f16, Some(Op::v_fmaak_f16), Some(Op::v_fmamk_f16)),
        Op::v_fma_f64 => (Op::v_fmac_f64, None, None),
        _ => return None,
    };
    let op = match inst.srcs {
        [_, Operand::Vector(_), addend, ..] if addend == inst.defs[0] => accumulating,
        [_, _, Operand::Literal(_), ..] => literal_addend?,
        [_, Operand::Literal(_), ..] => literal_factor?,
        _ => return None,
    };
    Some(Inst { op, ..*inst })
}

/// Moves a literal that fits 16 bits into the instruction.
fn scalar(gpu: Gpu, inst: &Inst) -> Option<Inst> {
    let def = inst.defs[0];
    let (op, other, literal) = match inst.srcs {
        [other, Operand::Literal(literal), ..] => (inst.op, other, literal),
        [Operand::Literal(literal), Operand::None, ..] => (inst.op, Operand::None, literal),
        [Operand::Literal(literal), other, ..] => (inst.op.info().swapped?, other, literal),
        _ => return None,
    };
    let op = match op {
        Op::s_mov_b32 => Op::s_movk_i32,
        Op::s_add_i32 if other == def => Op::s_addk_i32,
        Op::s_mul_i32 if other == def => Op::s_mulk_i32,
        _ if matches!(other, Operand::Scalar(_)) => immediate_comparison(op, literal)?,
        _ => return None,
    };
    let imm = literal as i32;
    let fits = if op.is(Flags::UNSIGNED) {
        u16::try_from(imm).is_ok()
    } else {
        i16::try_from(imm).is_ok()
    };
    (fits && gpu.has(op)).then(|| Inst::new(op, &[def], &[other]).with_imm(imm))
}

fn immediate_comparison(op: Op, literal: u32) -> Option<Op> {
    let is_negative = (literal as i32) < 0;
    Some(match op {
        Op::s_cmp_eq_i32 | Op::s_cmp_eq_u32 if is_negative => Op::s_cmpk_eq_i32,
        Op::s_cmp_lg_i32 | Op::s_cmp_lg_u32 if is_negative => Op::s_cmpk_lg_i32,
        Op::s_cmp_eq_i32 | Op::s_cmp_eq_u32 => Op::s_cmpk_eq_u32,
        Op::s_cmp_lg_i32 | Op::s_cmp_lg_u32 => Op::s_cmpk_lg_u32,
        Op::s_cmp_gt_i32 => Op::s_cmpk_gt_i32,
        Op::s_cmp_ge_i32 => Op::s_cmpk_ge_i32,
        Op::s_cmp_lt_i32 => Op::s_cmpk_lt_i32,
        Op::s_cmp_le_i32 => Op::s_cmpk_le_i32,
        Op::s_cmp_gt_u32 => Op::s_cmpk_gt_u32,
        Op::s_cmp_ge_u32 => Op::s_cmpk_ge_u32,
        Op::s_cmp_lt_u32 => Op::s_cmpk_lt_u32,
        Op::s_cmp_le_u32 => Op::s_cmpk_le_u32,
        _ => return None,
    })
}
