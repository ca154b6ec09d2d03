//! Roughly how long instructions take, in turns of their wave: a cycle on RDNA, and four on CDNA.

use amdgpu_isa::{Flags, Form, Format, Gpu, Mods, Op, Unit, Value};

use crate::ir::mir::{Function, Inst, Kind, LdsLoads, Operand, Pseudo};

/// What an instruction competes with, besides its wave's turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pipe {
    #[default]
    Scalar,
    Vector,
    /// Can be half of a dual-issue pair.
    Dual,
    Transcendental,
    Matrix,
    /// A barrier or a part of a fence, which waits for the accesses before it.
    Fence,
    Lds,
    Memory,
}

impl Pipe {
    pub const COUNT: usize = Self::Memory as usize + 1;

    pub fn is_vector_alu(self) -> bool {
        matches!(self, Self::Vector | Self::Dual | Self::Transcendental | Self::Matrix)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    pub pipe: Pipe,
    /// Until the wave can issue again. It is 0 for a tuple, which is mostly no instruction.
    pub issue: u16,
    /// Until the pipe takes another instruction.
    pub busy: u16,
    /// Until the result can be used without a stall, a no-op or a hint.
    pub latency: u16,
}

impl Timing {
    /// Of instructions that run one after another.
    pub(super) fn of(gpu: Gpu, function: &Function, insts: &[Inst]) -> Self {
        let mut timings = insts.iter().map(|inst| Self::of_one(gpu, function, inst));
        let first = timings.next().unwrap_or_default();
        timings.fold(first, |all, next| Self {
            pipe: if next.pipe.is_vector_alu() { Pipe::Vector } else { all.pipe },
            issue: all.issue.saturating_add(next.issue),
            busy: 0,
            latency: all.latency.max(all.issue.saturating_add(next.latency)),
        })
    }

    fn of_one(gpu: Gpu, function: &Function, inst: &Inst) -> Self {
        let fence = Self { pipe: Pipe::Fence, issue: 1, ..Self::default() };
        let (op, form) = match inst.kind {
            Kind::Machine(op, form) => (op, form),
            Kind::Pseudo(Pseudo::Drain(_) | Pseudo::LdsLoads(LdsLoads::Wait(_))) => return fence,
            _ => return Self::default(),
        };
        let is_wave64 = gpu.wave_size() == 64;
        let turns = |cycles: u16| if is_wave64 { cycles.div_ceil(4) } else { cycles };
        let dwords = || function.list(inst.defs).first().map_or(1, Operand::width).into();
        let (pipe, busy, latency) = match op.unit() {
            Unit::VectorAlu if is_wave64 => return Self::cdna_vector(gpu, op, inst.mods),
            Unit::VectorAlu => return Self::on_rdna(gpu, op, form, inst.mods),
            Unit::Control => return fence,
            Unit::VectorMemory if !op.is(Flags::LOAD | Flags::STORE | Flags::ATOMIC) => {
                return fence;
            }
            Unit::ScalarAlu => (Pipe::Scalar, 0, turns(2)),
            Unit::ScalarMemory => (Pipe::Scalar, 0, turns(40)),
            Unit::Lds => (Pipe::Lds, dwords(), turns(64)),
            Unit::VectorMemory => (Pipe::Memory, dwords(), turns(320)),
        };
        Self { pipe, issue: 1, busy, latency }
    }

    /// Nothing stalls here, but a hazard costs a no-op.
    fn cdna_vector(gpu: Gpu, op: Op, mods: Mods) -> Self {
        let (info, hazards) = (op.info(), gpu.hazards());
        let (pipe, busy, wait_states) = if let Some(passes) = gpu.matrix_passes(op, mods.imm) {
            (Pipe::Matrix, passes, passes + hazards.mfma.result)
        } else if info.defs.iter().any(|def| def.value == Value::Mask) && info.defs.len() == 1 {
            (Pipe::Vector, 0, hazards.valu_sgpr_to_valu)
        } else if info.is(Flags::TRANSCENDENTAL) {
            (Pipe::Vector, 0, hazards.trans_to_valu)
        } else if info.format == Format::Packed && mods.op_sel_hi & 1 != 0 || info.parts > 3 {
            (Pipe::Vector, 0, hazards.partial_write_to_valu)
        } else {
            (Pipe::Vector, 0, 0)
        };
        Self { pipe, issue: 1, busy: busy.into(), latency: 1 + u16::from(wait_states) }
    }

    fn on_rdna(gpu: Gpu, op: Op, form: Form, mods: Mods) -> Self {
        let (info, plain) = (op.info(), Self::rdna_vector(op));
        let can_pair = gpu.features().dual_issue
            && (info.dual_opcode.is_some() || op == Op::v_fma_f32)
            && form == Form::Full
            && mods == Mods::default();
        if let Some(passes) = gpu.matrix_passes(op, 0) {
            let cycles = plain.issue.min(4 * u16::from(passes));
            Self { issue: cycles, busy: cycles, latency: cycles + 4, ..plain }
        } else if can_pair {
            Self { pipe: Pipe::Dual, ..plain }
        } else if info.is_vector_compare() && gpu.hazards().sgpr_rewrite {
            // The wait for a rewritten SGPR is long, and one covers all the masks before it.
            Self { latency: 17, ..plain }
        } else {
            plain
        }
    }

    /// Of RDNA's vector ALU itself.
    pub fn rdna_vector(op: Op) -> Self {
        let info = op.info();
        let first_source = info.srcs.first().map(|source| source.value);
        let (pipe, issue, busy, latency) = match (op, first_source) {
            _ if info.is(Flags::MATRIX) => (Pipe::Matrix, 16, 16, 20),
            (_, Some(Value::F64)) => (Pipe::Vector, 16, 0, 22),
            _ if info.is(Flags::TRANSCENDENTAL) => (Pipe::Transcendental, 1, 4, 10),
            (Op::v_mul_lo_u32 | Op::v_mul_hi_u32 | Op::v_mul_hi_i32, _)
            | (Op::v_mad_u64_u32 | Op::v_mad_i64_i32, _) => (Pipe::Vector, 4, 0, 8),
            _ if info.is(Flags::WIDE_SHIFT) => (Pipe::Vector, 2, 0, 6),
            _ => (Pipe::Vector, 1, 0, 5),
        };
        Self { pipe, issue, busy, latency }
    }
}
