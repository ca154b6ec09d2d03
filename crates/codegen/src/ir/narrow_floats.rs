//! Conversions of the floats that CLIF has no type for, and holds as integers.

use super::edit::Emit;
use crate::SmallFloat;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32};
use cranelift_codegen::ir::{InstBuilder, Value};

pub(crate) fn widen_bfloat(cursor: &mut FuncCursor, value: Value) -> Value {
    let wide = cursor.ins().uextend(I32, value);
    let bits = cursor.ins().ishl_imm_u(wide, 16);
    cursor.reinterpret(F32, bits)
}

/// Adds just under half a unit, or half where that makes the result even. A NaN is made quiet
/// instead, since rounding could carry its payload into the exponent.
pub(crate) fn round_to_bfloat(cursor: &mut FuncCursor, value: Value) -> Value {
    let bits = cursor.reinterpret(I32, value);
    let upper = cursor.ins().ushr_imm_u(bits, 16);
    let odd = cursor.ins().band_imm_u(upper, 1);
    let biased = cursor.ins().iadd(bits, odd);
    let rounded = cursor.ins().iadd_imm_u(biased, 0x7fff);
    let quiet = cursor.ins().bor_imm_u(bits, 0x40_0000);
    let is_nan = cursor.ins().fcmp(FloatCC::Unordered, value, value);
    let chosen = cursor.ins().select(is_nan, quiet, rounded);
    let result = cursor.ins().ushr_imm_u(chosen, 16);
    cursor.ins().ireduce(I16, result)
}

/// The bits of its mantissa, the bias of its exponent, and its largest finite value.
fn layout(format: SmallFloat) -> (i64, i64, f32) {
    match format {
        SmallFloat::E4m3 => (3, 7, 448.0),
        SmallFloat::E5m2 => (2, 15, 57344.0),
    }
}

/// Puts the fields in their places in an `f32`, which has the wrong bias unless the exponent is 0.
/// No denormal is computed with, so the kernel's modes don't matter.
pub(crate) fn widen_small(cursor: &mut FuncCursor, format: SmallFloat, value: Value) -> Value {
    let (mantissa, bias, _) = layout(format);
    let bits = cursor.ins().uextend(I32, value);
    let magnitude = cursor.ins().band_imm_u(bits, 0x7f);
    let placed = cursor.ins().ishl_imm_u(magnitude, 23 - mantissa);
    let normal = cursor.ins().iadd_imm_u(placed, (127 - bias) << 23);
    let steps = cursor.ins().fcvt_from_uint(F32, magnitude);
    let step = cursor.bits(F32, ((128 - bias - mantissa) << 23) as u128);
    let denormal = cursor.ins().fmul(steps, step);
    let denormal = cursor.reinterpret(I32, denormal);
    let is_denormal = cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, magnitude, 1 << mantissa);
    let finite = cursor.ins().select(is_denormal, denormal, normal);
    let first_special = if format == SmallFloat::E4m3 { 0x7f } else { 0x7c };
    let is_finite = cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, magnitude, first_special);
    let special = cursor.ins().bor_imm_u(placed, 0x7f80_0000);
    let unsigned = cursor.ins().select(is_finite, finite, special);
    let sign = cursor.ins().band_imm_u(bits, 0x80);
    let sign = cursor.ins().ishl_imm_u(sign, 24);
    let result = cursor.ins().bor(unsigned, sign);
    cursor.reinterpret(F32, result)
}

/// A normal result rounds as a bfloat does. For a denormal one the adder rounds: the last place of
/// the number that is added is the denormals' step.
pub(crate) fn round_to_small(cursor: &mut FuncCursor, format: SmallFloat, value: Value) -> Value {
    let (mantissa, bias, largest) = layout(format);
    let bits = cursor.reinterpret(I32, value);
    let magnitude = cursor.ins().band_imm_u(bits, 0x7fff_ffff);
    let largest = cursor.integer(I32, largest.to_bits().into());
    let clamped = cursor.ins().umin(magnitude, largest);
    let dropped = 23 - mantissa;
    let kept = cursor.ins().ushr_imm_u(clamped, dropped);
    let odd = cursor.ins().band_imm_u(kept, 1);
    let biased = cursor.ins().iadd(clamped, odd);
    let adjustment = cursor.integer(I32, (1 << (dropped - 1)) - 1 - ((127 - bias) << 23));
    let rounded = cursor.ins().iadd(biased, adjustment);
    let normal = cursor.ins().ushr_imm_u(rounded, dropped);
    let rounder = cursor.bits(F32, ((128 - bias + dropped) << 23) as u128);
    let clamped_float = cursor.reinterpret(F32, clamped);
    let sum = cursor.ins().fadd(clamped_float, rounder);
    let denormal = cursor.reinterpret(I32, sum);
    let is_denormal = cursor.ins().icmp_imm_u(IntCC::UnsignedLessThan, clamped, (128 - bias) << 23);
    let finite = cursor.ins().select(is_denormal, denormal, normal);
    let is_nan = cursor.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, magnitude, 0x7f80_0000);
    let nan = cursor.integer(I32, 0x7f);
    let unsigned = cursor.ins().select(is_nan, nan, finite);
    let sign = cursor.ins().ushr_imm_u(bits, 24);
    let sign = cursor.ins().band_imm_u(sign, 0x80);
    let result = cursor.ins().bor(unsigned, sign);
    cursor.ins().ireduce(I8, result)
}

/// Steps back from the nearest `f32` if that lies further from zero.
pub(crate) fn demote_to_odd(cursor: &mut FuncCursor, value: Value) -> Value {
    let nearest = cursor.ins().fdemote(F32, value);
    let back = cursor.ins().fpromote(F64, nearest);
    let (before, after) = (cursor.ins().fabs(value), cursor.ins().fabs(back));
    let [grew, inexact] = [FloatCC::GreaterThan, FloatCC::OrderedNotEqual].map(|test| {
        let holds = cursor.ins().fcmp(test, after, before);
        cursor.ins().uextend(I32, holds)
    });
    let bits = cursor.reinterpret(I32, nearest);
    let truncated = cursor.ins().isub(bits, grew);
    let odd = cursor.ins().bor(truncated, inexact);
    cursor.reinterpret(F32, odd)
}

/// Keeps the leading 24 bits, and sets the last of them if any below is set.
pub(crate) fn integer_to_odd(cursor: &mut FuncCursor, value: Value, signed: bool) -> Value {
    let ty = cursor.type_of(value);
    let magnitude = if signed { cursor.ins().iabs(value) } else { value };
    let below_leading = cursor.bits(ty, (1 << (ty.bits() - f32::MANTISSA_DIGITS)) - 1);
    let zeros = cursor.ins().clz(magnitude);
    let dropped = cursor.ins().ushr(below_leading, zeros);
    let rest = cursor.ins().band(magnitude, dropped);
    let sticky = cursor.ins().iadd(rest, dropped);
    let (marked, kept) = (cursor.ins().bor(magnitude, sticky), cursor.ins().bnot(dropped));
    let odd = cursor.ins().band(marked, kept);
    let single = cursor.ins().fcvt_from_uint(F32, odd);
    if !signed {
        return single;
    }
    let (is_negative, negated) = (cursor.is_negative(value), cursor.ins().fneg(single));
    cursor.ins().select(is_negative, negated, single)
}
