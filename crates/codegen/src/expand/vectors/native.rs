//! Which vector instructions the rules lower as they are. Everything that splits or pairs lanes, or
//! decides whether to, asks here.

use crate::Target;
use crate::ir::edit::is_big_endian;
use cranelift_codegen::ir::types::{F16, F32, I16};
use cranelift_codegen::ir::{Function, Inst, Opcode, Type};

/// Whether an instruction only moves a vector, or a lane of one.
pub(crate) fn only_moves(func: &Function, inst: Inst) -> bool {
    use Opcode::*;
    match func.dfg.insts[inst].opcode() {
        Load | Store | Bitcast => !is_big_endian(func, inst),
        Vconst | Splat | ScalarToVector | Extractlane | Insertlane => true,
        Select | SelectSpectreGuard => true,
        _ => false,
    }
}

/// Whether one packed instruction does this to two lanes.
pub(crate) fn has_packed_form(target: Target, opcode: Opcode, lane: Type) -> bool {
    use Opcode::*;
    match opcode {
        Fadd | Fsub | Fmul | Fma | Fneg => lane == F16 || lane == F32 && target.has_packed_f32(),
        Fabs => lane == F16,
        Iadd | Isub | Imul | Ineg | Iabs | Smin | Smax | Umin | Umax => lane == I16,
        UaddSat | SaddSat | UsubSat | SsubSat => lane == I16,
        Ishl | Ushr | Sshr | Band | Bor | Bxor | Bnot => lane == I16,
        _ => false,
    }
}

impl Target {
    /// Whether any instruction computes on two lanes of this type. It is for this project's front
    /// ends, which hold lanes apart: pairing others would only give the back end more to split.
    #[doc(hidden)]
    pub fn packs(&self, lane: Type) -> bool {
        has_packed_form(*self, if lane.is_float() { Opcode::Fadd } else { Opcode::Iadd }, lane)
    }
}
