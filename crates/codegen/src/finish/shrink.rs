//! Gives each instruction its shortest encoding.
//!
//! Needs laid-out code in which each instruction suits its full form or a short one. Leaves every
//! instruction encodable.
//!
//! This is not only for size: on CDNA a literal fits nothing but a short form, and only short forms
//! can issue in pairs.

use amdgpu_isa::{Flags, Form, Format, Gpu, Inst, Mods, Op, Operand, OperandType, Place, Value};

use super::code::{Code, Role};

pub(crate) fn run(gpu: Gpu, code: &mut Code) {
    for step in code.steps.iter_mut().filter(|step| step.role == Role::Plain) {
        match step.inst.op.info().format {
            Format::Valu if step.inst.form == Form::Full => vector(gpu, &mut step.inst),
            Format::Sop1 | Format::Sop2 | Format::Sopc => {
                if let Some(shorter) = scalar(gpu, &step.inst) {
                    step.inst = shorter;
                }
            }
            _ => {}
        }
    }
}

fn vector(gpu: Gpu, inst: &mut Inst) {
    if inst.mods != Mods::default() || shorten(gpu, inst, inst.op) {
        return;
    }
    if let Some(swapped) = inst.op.info().swapped {
        inst.srcs.swap(0, 1);
        if !shorten(gpu, inst, swapped) {
            inst.srcs.swap(0, 1);
        }
    }
}

/// Makes `inst` a short form of `op`, if its operands suit one.
#[inline]
fn shorten(gpu: Gpu, inst: &mut Inst, op: Op) -> bool {
    let op = two_source_fma(op, inst).unwrap_or(op);
    let info = op.info();
    let fits = |(ty, &operand): (&OperandType, &Operand)| match operand {
        _ if ty.value == Value::Mask => operand == gpu.vcc() || operand == Operand::None,
        Operand::Vector(regs) => {
            regs.first < 128 || !ty.value.is_16_bit() || !gpu.features().true16
        }
        _ => ty.place != Place::Vgpr,
    };
    let is_short = gpu.has_form(op, Form::Short)
        && (matches!(inst.srcs[1], Operand::Vector(_) | Operand::None)
            || info.is(Flags::SHORT_ONLY) && info.srcs[1].place == Place::Literal)
        && info.defs.iter().zip(&inst.defs).all(fits)
        && info.srcs.iter().zip(&inst.srcs).all(fits);
    if is_short {
        (inst.op, inst.form) = (op, Form::Short);
    }
    is_short
}

/// A fused multiply-add whose third source needs no field: it is the result, or one is the literal.
fn two_source_fma(op: Op, inst: &Inst) -> Option<Op> {
    let (accumulating, literal_addend, literal_factor) = match op {
        Op::v_fma_f32 => (Op::v_fmac_f32, Some(Op::v_fmaak_f32), Some(Op::v_fmamk_f32)),
        Op::v_fma_f16 => (Op::v_fmac_f16, Some(Op::v_fmaak_f16), Some(Op::v_fmamk_f16)),
        Op::v_fma_f64 => (Op::v_fmac_f64, None, None),
        _ => return None,
    };
    match inst.srcs {
        [_, Operand::Vector(_), addend, ..] if addend == inst.defs[0] => Some(accumulating),
        [_, _, Operand::Literal(_), ..] => literal_addend,
        [_, Operand::Literal(_), ..] => literal_factor,
        _ => None,
    }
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
