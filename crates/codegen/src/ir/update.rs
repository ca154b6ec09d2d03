//! What each atomic update computes, as plain instructions.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I16;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::edit::{Emit, Values};
use super::narrow_floats;
use super::symbols::Symbols;
use crate::{AtomicOp, GpuOp};

/// What memory holds after the update, if it held `old`.
pub(crate) fn apply(
    cursor: &mut FuncCursor,
    symbols: &mut Symbols,
    op: AtomicOp,
    old: Value,
    value: Value,
) -> Value {
    let ty = cursor.type_of(old);
    if op.is_float() && ty.lane_type() == I16 {
        return apply_to_bfloats(cursor, symbols, op, [old, value]);
    }
    match op {
        AtomicOp::Add => cursor.ins().iadd(old, value),
        AtomicOp::Sub => cursor.ins().isub(old, value),
        AtomicOp::And => cursor.ins().band(old, value),
        AtomicOp::Or => cursor.ins().bor(old, value),
        AtomicOp::Xor => cursor.ins().bxor(old, value),
        AtomicOp::Nand => {
            let both = cursor.ins().band(old, value);
            cursor.ins().bnot(both)
        }
        AtomicOp::Smin => cursor.ins().smin(old, value),
        AtomicOp::Smax => cursor.ins().smax(old, value),
        AtomicOp::Umin => cursor.ins().umin(old, value),
        AtomicOp::Umax => cursor.ins().umax(old, value),
        AtomicOp::Xchg => value,
        AtomicOp::Inc => {
            let (zero, one) = (cursor.bits(ty, 0), cursor.bits(ty, 1));
            let next = cursor.ins().iadd(old, one);
            let fits = cursor.ins().icmp(IntCC::UnsignedLessThan, old, value);
            cursor.ins().select(fits, next, zero)
        }
        // Zero wraps to the largest value, so the minimum covers both cases.
        AtomicOp::Dec => {
            let one = cursor.bits(ty, 1);
            let previous = cursor.ins().isub(old, one);
            cursor.ins().umin(previous, value)
        }
        AtomicOp::UsubCond | AtomicOp::UsubSat => {
            let fits = cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, old, value);
            let difference = cursor.ins().isub(old, value);
            let otherwise = if op == AtomicOp::UsubCond { old } else { cursor.bits(ty, 0) };
            cursor.ins().select(fits, difference, otherwise)
        }
        AtomicOp::Fadd | AtomicOp::FlushingFadd => cursor.ins().fadd(old, value),
        AtomicOp::Fminimum => cursor.ins().fmin(old, value),
        AtomicOp::Fmaximum => cursor.ins().fmax(old, value),
        AtomicOp::Fmin => cursor.op(symbols, GpuOp::FminNum, &[old, value], ty),
        AtomicOp::Fmax => cursor.op(symbols, GpuOp::FmaxNum, &[old, value], ty),
    }
}

fn apply_to_bfloats(
    cursor: &mut FuncCursor,
    symbols: &mut Symbols,
    op: AtomicOp,
    operands: [Value; 2],
) -> Value {
    let ty = cursor.type_of(operands[0]);
    let lane = |lane| {
        let [old, value] = operands.map(|operand| {
            let bits =
                if ty.is_vector() { cursor.ins().extractlane(operand, lane) } else { operand };
            narrow_floats::widen_bfloat(cursor, bits)
        });
        let new = apply(cursor, symbols, op, old, value);
        narrow_floats::round_to_bfloat(cursor, new)
    };
    let lanes: Values = (0..ty.lane_count() as u8).map(lane).collect();
    cursor.vector(&lanes)
}
