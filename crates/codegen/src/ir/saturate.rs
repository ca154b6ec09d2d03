//! Saturating sums and differences of scalars, which CLIF has only for vectors.

use super::edit::Emit;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value};

pub(crate) fn saturate(
    cursor: &mut FuncCursor,
    opcode: Opcode,
    left: Value,
    right: Value,
) -> Value {
    match opcode {
        Opcode::UaddSat => {
            let room = cursor.ins().bnot(left);
            let addend = cursor.ins().umin(right, room);
            cursor.ins().iadd(left, addend)
        }
        Opcode::UsubSat => {
            let larger = cursor.ins().umax(left, right);
            cursor.ins().isub(larger, right)
        }
        _ => {
            let (ty, adds) = (cursor.type_of(left), opcode == Opcode::SaddSat);
            let wrapped =
                if adds { cursor.ins().iadd(left, right) } else { cursor.ins().isub(left, right) };
            let overflowed = cursor.signed_overflow(adds, left, right, wrapped);
            // The true result has the sign of `left`.
            let sign = cursor.ins().sshr_imm_u(left, i64::from(ty.bits() - 1));
            let largest = cursor.bits(ty, u128::MAX >> (129 - ty.bits()));
            let limit = cursor.ins().bxor(sign, largest);
            cursor.ins().select(overflowed, limit, wrapped)
        }
    }
}
