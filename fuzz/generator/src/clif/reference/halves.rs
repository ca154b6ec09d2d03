//! f16 arithmetic, which the interpreter lacks, done in f64 and rounded once.

use std::cmp::Ordering;

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F16, F32};
use cranelift_codegen::ir::{DataFlowGraph, Inst, InstructionData, Opcode, Type};
use half::f16;

use super::{from_bits, sign_extend};

/// The result, if the instruction computes on f16.
pub fn evaluate(
    dfg: &DataFlowGraph,
    inst: Inst,
    operand: impl Fn(usize) -> u128,
) -> Option<DataValue> {
    let (data, &[result]) = (dfg.insts[inst], dfg.inst_results(inst)) else { return None };
    let (ty, source) = (dfg.value_type(result), dfg.value_type(*dfg.inst_args(inst).first()?));
    if ty.lane_type() != F16 && source.lane_type() != F16 {
        return None;
    }
    let lane_of = |bits: u128, ty: Type, lane: u32| bits >> (lane * ty.lane_bits()) & ones(ty);
    let bits = match data {
        InstructionData::BinaryImm8 { imm, .. } => lane_of(operand(0), source, imm.into()),
        InstructionData::TernaryImm8 { imm, .. } => {
            operand(0) & !(ones(ty) << (16 * imm)) | operand(1) << (16 * imm)
        }
        _ if data.opcode() == Opcode::Splat => u128::MAX / ones(ty) * operand(0),
        _ if data.opcode() == Opcode::Bitcast => operand(0),
        _ => {
            let mut bits = 0;
            for lane in 0..ty.lane_count() {
                let result =
                    one_lane(data, ty, source, |index| lane_of(operand(index), source, lane))?;
                bits |= (result & ones(ty)) << (lane * ty.lane_bits());
            }
            bits
        }
    };
    Some(from_bits(ty, bits))
}

fn ones(ty: Type) -> u128 {
    u128::MAX >> (128 - ty.lane_bits())
}

fn one_lane(
    data: InstructionData,
    ty: Type,
    source: Type,
    bits: impl Fn(usize) -> u128,
) -> Option<u128> {
    const SIGN: u128 = 0x8000;
    let float = |index| match source.lane_type() {
        F16 => f16::from_bits(bits(index) as u16).to_f64(),
        F32 => f32::from_bits(bits(index) as u32).into(),
        _ => f64::from_bits(bits(index) as u64),
    };
    let exact = match data.opcode() {
        Opcode::Fneg => return Some(bits(0) ^ SIGN),
        Opcode::Fabs => return Some(bits(0) & !SIGN),
        Opcode::Fcopysign => return Some(bits(0) & !SIGN | bits(1) & SIGN),
        Opcode::Fcmp => {
            let holds = holds(data.fp_cond_code()?, float(0).partial_cmp(&float(1)));
            return Some(u128::from(holds) * if ty.is_vector() { u128::MAX } else { 1 });
        }
        Opcode::FcvtToUintSat => return Some((float(0) as u128).min(ones(ty))),
        Opcode::FcvtToSintSat => {
            let most = (ones(ty) >> 1) as i128;
            return Some((float(0) as i128).clamp(-most - 1, most) as u128);
        }
        Opcode::Fpromote if ty == F32 => return Some((float(0) as f32).to_bits().into()),
        Opcode::Fpromote => return Some(float(0).to_bits().into()),
        Opcode::Fdemote => float(0),
        Opcode::FcvtFromUint => bits(0) as f64,
        Opcode::FcvtFromSint => sign_extend(bits(0), source) as f64,
        Opcode::Fadd => float(0) + float(1),
        Opcode::Fsub => float(0) - float(1),
        Opcode::Fmul => float(0) * float(1),
        Opcode::Fdiv => float(0) / float(1),
        Opcode::Fma => float(0).mul_add(float(1), float(2)),
        Opcode::Sqrt => float(0).sqrt(),
        Opcode::Ceil => float(0).ceil(),
        Opcode::Floor => float(0).floor(),
        Opcode::Trunc => float(0).trunc(),
        Opcode::Nearest => float(0).round_ties_even(),
        Opcode::Fmin | Opcode::Fmax if float(0).is_nan() || float(1).is_nan() => f64::NAN,
        Opcode::Fmin => std::cmp::min_by(float(0), float(1), f64::total_cmp),
        Opcode::Fmax => std::cmp::max_by(float(0), float(1), f64::total_cmp),
        _ => return None,
    };
    Some(round(exact).to_bits().into())
}

/// Goes through f32 rounded to odd, which keeps a tie apart from its neighbours.
fn round(exact: f64) -> f16 {
    let nearest = exact as f32;
    let bits = nearest.to_bits();
    let odd = match f64::from(nearest).abs().partial_cmp(&exact.abs()) {
        Some(Ordering::Greater) => (bits - 1) | 1,
        Some(Ordering::Less) => bits | 1,
        _ => bits,
    };
    f16::from_f32(f32::from_bits(odd))
}

fn holds(code: FloatCC, ordering: Option<Ordering>) -> bool {
    use FloatCC::*;
    let Some(ordering) = ordering else {
        return matches!(code, Unordered | NotEqual | UnorderedOrEqual)
            || matches!(code, UnorderedOrLessThan | UnorderedOrLessThanOrEqual)
            || matches!(code, UnorderedOrGreaterThan | UnorderedOrGreaterThanOrEqual);
    };
    match code {
        Ordered => true,
        Unordered => false,
        Equal | UnorderedOrEqual => ordering.is_eq(),
        NotEqual | OrderedNotEqual => ordering.is_ne(),
        LessThan | UnorderedOrLessThan => ordering.is_lt(),
        LessThanOrEqual | UnorderedOrLessThanOrEqual => ordering.is_le(),
        GreaterThan | UnorderedOrGreaterThan => ordering.is_gt(),
        GreaterThanOrEqual | UnorderedOrGreaterThanOrEqual => ordering.is_ge(),
    }
}
