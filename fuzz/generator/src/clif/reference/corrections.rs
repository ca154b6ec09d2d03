//! Where the interpreter departs from what CLIF documents.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{DataFlowGraph, Inst, Opcode};

use super::{from_bits, sign_extend};

pub fn evaluate(
    dfg: &DataFlowGraph,
    inst: Inst,
    operand: impl Fn(usize) -> u128,
) -> Option<Vec<DataValue>> {
    let (opcode, ty) = (dfg.insts[inst].opcode(), dfg.ctrl_typevar(inst));
    let signed = |index| sign_extend(operand(index), ty);
    let exact = match opcode {
        // Only the quotient overflows, but the interpreter traps for the remainder too.
        Opcode::Srem if signed(1) == -1 => return Some(vec![from_bits(ty, 0)]),
        // The interpreter reports an overflow that the carry undoes.
        Opcode::SaddOverflowCin => signed(0) + signed(1) + i128::from(operand(2) != 0),
        Opcode::SsubOverflowBin => signed(0) - signed(1) - i128::from(operand(2) != 0),
        // The interpreter gives a vector only the first lane of a scalar.
        Opcode::Bitcast if ty.is_vector() => return Some(vec![from_bits(ty, operand(0))]),
        _ => return None,
    };
    let overflows = sign_extend(exact as u128, ty) != exact;
    Some(vec![from_bits(ty, exact as u128), DataValue::I8(overflows.into())])
}
