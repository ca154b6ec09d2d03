//! Hides operations from the optimiser's rules, where those rules are wrong.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::F16;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode};

/// The operations that Cranelift 0.135 gets wrong on some types. It takes every f16 constant as
/// equal to zero when it folds `fmin` and `fmax`. On a vector of less than 128 bits it panics
/// wherever a rule needs a constant, as for `x - x`.
const MISHANDLED: &[Opcode] = {
    use Opcode::*;
    &[Fmin, Fmax, Iadd, Isub, Imul, Band, Bor, Bxor, Ishl, Ushr, Sshr, Smin, Smax, Umin, Umax, Ineg]
};

/// A pure operation in a format that it never has, so that no rule matches it. The optimiser still
/// merges and moves it. The immediate is an index in [`MISHANDLED`].
const DISGUISE: Opcode = Opcode::X86Pmulhrsw;

/// Returns whether there was anything to disguise.
pub(super) fn apply(func: &mut Function) -> bool {
    let mut found = false;
    for inst in (0..func.dfg.num_insts()).map(Inst::new) {
        let (opcode, args) = match func.dfg.insts[inst] {
            InstructionData::Binary { opcode, args } => (opcode, args),
            InstructionData::Unary { opcode: Opcode::Ineg, arg } => (Opcode::Ineg, [arg; 2]),
            _ => continue,
        };
        let ty = func.dfg.value_type(args[0]);
        if (ty.is_vector() || ty == F16)
            && let Some(index) = MISHANDLED.iter().position(|&listed| listed == opcode)
        {
            let imm = index as u8;
            func.dfg.insts[inst] = InstructionData::TernaryImm8 { opcode: DISGUISE, args, imm };
            found = true;
        }
    }
    found
}

pub(super) fn remove(func: &mut Function) {
    for inst in (0..func.dfg.num_insts()).map(Inst::new) {
        if let InstructionData::TernaryImm8 { opcode: DISGUISE, args, imm } = func.dfg.insts[inst] {
            func.dfg.insts[inst] = match MISHANDLED[usize::from(imm)] {
                Opcode::Ineg => InstructionData::Unary { opcode: Opcode::Ineg, arg: args[0] },
                opcode => InstructionData::Binary { opcode, args },
            };
        }
    }
}
