//! Which floats are never signalling NaNs. Arithmetic makes none, but memory may hold any bits.

use cranelift_codegen::ir::{Function, InstructionData, Opcode, Value};

use crate::GpuOp;
use crate::ir::symbols::Symbols;

/// Looks through at most `depth` instructions that only move bits.
pub(super) fn is_quiet(func: &Function, symbols: &Symbols, value: Value, depth: i64) -> bool {
    use Opcode::*;
    let Some(inst) = func.dfg.value_def(value).inst() else { return false };
    let all_quiet = |operands: &[Value]| {
        depth > 0 && operands.iter().all(|&operand| is_quiet(func, symbols, operand, depth - 1))
    };
    let operands = func.dfg.inst_args(inst);
    match func.dfg.insts[inst] {
        InstructionData::UnaryIeee16 { imm, .. } => !imm.is_nan(),
        InstructionData::UnaryIeee32 { imm, .. } => !imm.is_nan(),
        InstructionData::UnaryIeee64 { imm, .. } => !imm.is_nan(),
        InstructionData::Call { func_ref, .. } => matches!(
            symbols.op(func_ref),
            GpuOp::FminNum
                | GpuOp::FmaxNum
                | GpuOp::Fcanonicalize
                | GpuOp::Fract
                | GpuOp::Ldexp
                | GpuOp::NativeRcp
                | GpuOp::NativeRsq
                | GpuOp::NativeSqrt
                | GpuOp::NativeExp2
                | GpuOp::NativeLog2
                | GpuOp::NativeSin
                | GpuOp::NativeCos
        ),
        data => match data.opcode() {
            Fadd | Fsub | Fmul | Fdiv | Fma | Fmin | Fmax | Ceil | Floor | Trunc | Nearest
            | Fpromote | Fdemote | FcvtFromSint | FcvtFromUint => true,
            Fneg | Fabs | Splat | Insertlane | Extractlane => all_quiet(operands),
            Fcopysign => all_quiet(&operands[..1]),
            Select => all_quiet(&operands[1..]),
            _ => false,
        },
    }
}
