//! Conversions of bfloat16, which CLIF has no type for and holds as an `i16`.

use super::edit::Emit;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, I16, I32};
use cranelift_codegen::ir::{InstBuilder, Value};

pub(crate) fn to_f32(cursor: &mut FuncCursor, value: Value) -> Value {
    let wide = cursor.ins().uextend(I32, value);
    let bits = cursor.ins().ishl_imm_u(wide, 16);
    cursor.reinterpret(F32, bits)
}

/// Adds just under half a unit, or half where that makes the result even. A NaN is made quiet
/// instead, since rounding could carry its payload into the exponent.
pub(crate) fn from_f32(cursor: &mut FuncCursor, value: Value) -> Value {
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
