//! What an instruction does besides computing its results, and roughly what it costs.

use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, types};

use super::division::Division;
use super::edit::constant;
use super::symbols::Symbols;
use crate::{GpuOp, MathFn, gpu};

/// Roughly how many instructions a division or a math function becomes.
const LONG_OPERATION: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// It may be moved, merged, dropped, and run where it wasn't asked for.
    Pure,
    /// It may be merged with an earlier one.
    MayTrap,
    /// It may be dropped, but its result depends on which lanes run it.
    ReadsLanes,
    Load,
    Store,
    /// An atomic or volatile access, a fence or a barrier.
    Ordered,
    Terminator,
}

impl Effect {
    #[inline(always)]
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Self {
        use Opcode::*;
        match func.dfg.insts[inst].opcode() {
            Iadd | Isub | Imul | Ishl | Ushr | Band | Bor | Bxor | Icmp | Select | Iconst => {
                Self::Pure
            }
            Uextend | Sextend | Ireduce | Fadd | Fsub | Fmul | Fma | Extractlane => Self::Pure,
            Load => Self::Load,
            Store => Self::Store,
            Jump | Brif => Self::Terminator,
            _ => Self::of_rarer(func, symbols, inst),
        }
    }

    fn of_rarer(func: &Function, symbols: &Symbols, inst: Inst) -> Self {
        use InstructionData as Data;
        let promises = &symbols.promises;
        match func.dfg.insts[inst] {
            Data::Load { .. } => Self::Load,
            Data::Store { .. } => Self::Store,
            Data::Call { func_ref, .. } => match symbols.op(func_ref).effect() {
                gpu::Effect::Pure => Self::Pure,
                gpu::Effect::ReadsLanes => Self::ReadsLanes,
                gpu::Effect::Load => Self::Load,
                gpu::Effect::Store => Self::Store,
                gpu::Effect::Memory => Self::Ordered,
            },
            Data::Binary { args: [_, divisor], .. } => match Division::of(func, symbols, inst) {
                Some(Division { is_checked: true, .. }) => match constant(func, divisor) {
                    None | Some(0 | -1) => Self::MayTrap,
                    Some(_) => Self::Pure,
                },
                _ => Self::Pure,
            },
            Data::Unary { opcode: Opcode::FcvtToSint | Opcode::FcvtToUint, .. } => {
                if promises.unchecked_conversion { Self::Pure } else { Self::MayTrap }
            }
            data => match data.opcode() {
                opcode if opcode.is_terminator() => Self::Terminator,
                opcode if opcode.can_trap() => Self::MayTrap,
                opcode if opcode.other_side_effects() || opcode.can_load() => Self::Ordered,
                _ => Self::Pure,
            },
        }
    }

    pub fn may_be_dropped(self) -> bool {
        matches!(self, Self::Pure | Self::ReadsLanes | Self::Load)
    }
}

/// Whether it matters which lanes run it together.
pub(crate) fn is_convergent(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    use GpuOp::{Barrier, BarrierSignal, BarrierUnfenced, BarrierWait, WaveBarrier};
    symbols.op_of(func, inst).is_some_and(|op| {
        op.effect() == gpu::Effect::ReadsLanes
            || matches!(op, Barrier | BarrierUnfenced | BarrierSignal | BarrierWait | WaveBarrier)
            || matches!(op, GpuOp::LoadTransposed(_) | GpuOp::Linkage(_))
    })
}

/// About how many machine instructions it becomes.
pub(crate) fn cost(func: &Function, symbols: &Symbols, inst: Inst) -> u32 {
    use Opcode::*;
    let opcode = func.dfg.insts[inst].opcode();
    let result = func.dfg.inst_results(inst).first().map(|&result| func.dfg.value_type(result));
    let is_double = result.is_some_and(|ty| ty.lane_type() == types::F64);
    let each = match opcode {
        Iconst | F16const | F32const | F64const | Vconst | SymbolValue | Jump => return 0,
        Ireduce | Uextend | Bitcast | Fneg | Fabs | Extractlane | Insertlane | Splat => return 0,
        Load | Store => return func.dfg.ctrl_typevar(inst).bytes().div_ceil(16),
        Fdiv | Sqrt | Sdiv | Udiv | Srem | Urem => LONG_OPERATION,
        Call => match symbols.op_of(func, inst) {
            Some(GpuOp::AtMost | GpuOp::Freeze | GpuOp::Flat | GpuOp::Global) => return 0,
            Some(GpuOp::Matrix(_) | GpuOp::BufferLoad(_)) => return 1,
            Some(GpuOp::Convert(_) | GpuOp::LoadTransposed(_)) => return 1,
            // The hardware has these, but for denormals.
            Some(GpuOp::Math(MathFn::Exp2 | MathFn::Log2)) if !is_double => 4,
            Some(GpuOp::Math(_) | GpuOp::Reduce(_) | GpuOp::Scan(_) | GpuOp::ExclusiveScan(_)) => {
                LONG_OPERATION
            }
            _ if Division::of(func, symbols, inst).is_some() => LONG_OPERATION,
            _ => 1,
        },
        _ => 1,
    };
    each * result.map_or(1, |ty| ty.lane_count())
}
