//! The hazards that distance cures, which are nearly all CDNA's.
//!
//! Each instruction is one wait state. A trigger opens a *window*: for so many wait states, no
//! instruction of some kind may access some registers in some way. The cure is `s_nop` until the
//! window has closed. [`Opener`] lists the triggers, and the GPU's description has the lengths.

use amdgpu_isa::{Flags, Form, Format, Gpu, Inst, M0, Op, Operand, Part, Unit, Value};
use smallvec::SmallVec;

use crate::finish::code::{Code, Counts, Step, leaves_function, reads, writes};
use crate::finish::dataflow::{Dataflow, Lattice};

pub(super) fn run(gpu: Gpu, code: &mut Code, flow: &mut Dataflow<Windows>) {
    let hazards = gpu.hazards();
    let sets_denormal_mode = || code.steps.iter().any(|step| step.inst.op == Op::s_denorm_mode);
    // A GPU that interlocks its SGPRs needs wait states for the denormal mode at most.
    if hazards.valu_sgpr_to_vmem == 0
        && (hazards.float_atomic_to_denorm_mode == 0 || !sets_denormal_mode())
    {
        return;
    }
    let present = code.steps.iter().fold(0, |present, step| present | kinds_of(&step.inst));
    flow.run(code, |windows, steps, pause, _| {
        let step = &steps[0];
        if !windows.0.is_empty() {
            windows.pass(u8::from(pause.counts != Counts::NO_WAIT));
            // An `s_nop` from an earlier visit, or one that ends a clause, stays.
            pause.wait_states = pause.wait_states.max(windows.needed_by(step));
            windows.pass(pause.wait_states + u8::from(!step.is_marker()));
        }
        Opener { gpu, present, windows }.after(&step.inst);
    });
}

/// A set of kinds of instruction.
type Kinds = u16;
/// The vector ALU, except for MFMA.
const VALU: Kinds = 1;
const NOT_TRANSCENDENTAL: Kinds = 1 << 1;
const MFMA: Kinds = 1 << 2;
const VECTOR_MEMORY: Kinds = 1 << 3;
const LDS: Kinds = 1 << 4;
const DPP: Kinds = 1 << 5;
const READ_LANE: Kinds = 1 << 6;
const WRITE_LANE: Kinds = 1 << 7;
const LANE_SWAP: Kinds = 1 << 8;
const DIV_FMAS: Kinds = 1 << 9;
const M0_USER: Kinds = 1 << 10;
const HARDWARE_REGISTER: Kinds = 1 << 11;
const DENORMAL_MODE: Kinds = 1 << 12;
const F64_MFMA: Kinds = 1 << 14;
const F64_FMA: Kinds = 1 << 15;

fn kinds_of(inst: &Inst) -> Kinds {
    let info = inst.op.info();
    let special = match inst.op {
        // Anything may follow.
        _ if leaves_function(inst) => Kinds::MAX,
        Op::v_readlane_b32 | Op::v_readfirstlane_b32 => READ_LANE,
        Op::v_writelane_b32 => WRITE_LANE,
        Op::v_permlane16_swap_b32 | Op::v_permlane32_swap_b32 => LANE_SWAP,
        Op::v_div_fmas_f32 | Op::v_div_fmas_f64 => DIV_FMAS,
        Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32 => HARDWARE_REGISTER,
        Op::v_mfma_f64_16x16x4_f64 | Op::v_mfma_f64_4x4x4_4b_f64 => F64_MFMA,
        Op::v_fma_f64 | Op::v_fmac_f64 => F64_FMA,
        Op::s_denorm_mode => DENORMAL_MODE,
        Op::s_sendmsg => M0_USER,
        _ if info.is(Flags::INDEXED) || info.loads_to_lds() => M0_USER,
        _ if matches!(inst.form, Form::Dpp | Form::FullDpp) => DPP,
        _ => 0,
    };
    special
        | match info.format.unit() {
            Unit::VectorAlu if info.format == Format::Mfma => MFMA | NOT_TRANSCENDENTAL,
            Unit::VectorAlu if info.is(Flags::TRANSCENDENTAL) => VALU,
            Unit::VectorAlu => VALU | NOT_TRANSCENDENTAL,
            Unit::VectorMemory => VECTOR_MEMORY,
            Unit::Lds => LDS,
            Unit::ScalarAlu | Unit::ScalarMemory | Unit::Control => 0,
        }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// The instruction is affected whatever its operands are.
    Any,
    Read(Operand),
    Write(Operand),
    ReadOrWrite(Operand),
    LaneSelect(Operand),
    /// As a factor or its scale.
    Factor(Operand),
    /// As the third source, unless the same operation accumulates exactly that.
    Addend(Operand, Op),
    /// In any way, unless the same operation only accumulates or overwrites it.
    OutsideChain(Operand, Op),
}

impl Access {
    fn is_made_by(self, inst: &Inst) -> bool {
        let is_factor =
            |regs| [0, 1, 3, 4].into_iter().any(|index| inst.srcs[index].overlaps(regs));
        match self {
            Self::Any => true,
            Self::Read(regs) => reads(inst, regs),
            Self::Write(regs) => writes(inst, regs),
            Self::LaneSelect(regs) => inst.srcs[1].overlaps(regs),
            Self::Factor(regs) => is_factor(regs),
            Self::Addend(regs, op) => {
                inst.srcs[2].overlaps(regs) && (inst.srcs[2], inst.op) != (regs, op)
            }
            Self::OutsideChain(regs, op) if op == inst.op => is_factor(regs),
            Self::ReadOrWrite(regs) | Self::OutsideChain(regs, _) => {
                reads(inst, regs) || writes(inst, regs)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Window {
    remaining: u8,
    kinds: Kinds,
    access: Access,
}

#[derive(Clone, Default)]
pub(super) struct Windows(SmallVec<[Window; 8]>);

impl Lattice for Windows {
    fn join(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for theirs in &other.0 {
            let is_same =
                |ours: &&mut Window| ours.kinds == theirs.kinds && ours.access == theirs.access;
            match self.0.iter_mut().filter(|ours| is_same(ours)).max_by_key(|ours| ours.remaining) {
                Some(ours) if ours.remaining >= theirs.remaining => continue,
                Some(ours) => ours.remaining = theirs.remaining,
                None => self.0.push(*theirs),
            }
            changed = true;
        }
        changed
    }
}

impl Windows {
    fn needed_by(&self, step: &Step) -> u8 {
        let kinds = kinds_of(&step.inst);
        let is_met = |access: Access| access.is_made_by(&step.inst) || leaves_function(&step.inst);
        let met = self.0.iter().filter(|it| it.kinds & kinds != 0 && is_met(it.access));
        met.map(|window| window.remaining).max().unwrap_or(0)
    }

    fn pass(&mut self, wait_states: u8) {
        if wait_states != 0 {
            self.0.retain(|window| {
                window.remaining = window.remaining.saturating_sub(wait_states);
                window.remaining != 0
            });
        }
    }
}

struct Opener<'a> {
    gpu: Gpu,
    /// The kinds that the kernel has at all. No window is opened for the others.
    present: Kinds,
    windows: &'a mut Windows,
}

impl Opener<'_> {
    #[inline]
    fn open(&mut self, length: u8, kinds: Kinds, access: Access) {
        if length != 0 && kinds & self.present != 0 {
            self.windows.0.push(Window { remaining: length, kinds, access });
        }
    }

    fn after(&mut self, inst: &Inst) {
        let hazards = self.gpu.hazards();
        match inst.op.unit() {
            Unit::VectorAlu => self.after_vector_alu(inst),
            Unit::VectorMemory | Unit::Lds => self.after_memory(inst),
            Unit::ScalarAlu if writes(inst, Operand::sgprs(M0, 1)) => {
                self.open(hazards.salu_m0_to_use, M0_USER, Access::Any);
            }
            Unit::ScalarAlu if matches!(inst.op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) => {
                self.open(hazards.setreg_to_access, HARDWARE_REGISTER, Access::Any);
            }
            Unit::ScalarAlu | Unit::ScalarMemory | Unit::Control => {}
        }
    }

    fn after_memory(&mut self, inst: &Inst) {
        let hazards = self.gpu.hazards();
        if inst.defs[0] != Operand::None {
            self.open(hazards.vgpr_to_dpp, DPP, Access::ReadOrWrite(inst.defs[0]));
        }
        if inst.op.unit() == Unit::Lds {
            return;
        }
        if let data @ (Operand::Vector(regs) | Operand::Accumulator(regs)) = inst.srcs[1]
            && regs.count > 2
        {
            self.open(hazards.wide_store_to_valu_write, VALU | MFMA, Access::Write(data));
        }
        // Only those on floats matter, but the mode is seldom set.
        if inst.op.is(Flags::ATOMIC) {
            self.open(hazards.float_atomic_to_denorm_mode, DENORMAL_MODE, Access::Any);
        }
    }

    fn after_vector_alu(&mut self, inst: &Inst) {
        let hazards = self.gpu.hazards();
        for def in inst.defs {
            match def {
                Operand::Scalar(_) => {
                    self.open(hazards.valu_sgpr_to_vmem, VECTOR_MEMORY, Access::Read(def));
                    let lane_select = Access::LaneSelect(def);
                    self.open(
                        hazards.valu_sgpr_to_lane_select,
                        READ_LANE | WRITE_LANE,
                        lane_select,
                    );
                    self.open(hazards.valu_vcc_to_div_fmas, DIV_FMAS, Access::Read(def));
                    self.open(hazards.valu_sgpr_to_valu, VALU, Access::Read(def));
                }
                Operand::Vector(_) | Operand::Accumulator(_) => self.after_vector_result(inst, def),
                _ => {}
            }
        }
        if inst.op.is(Flags::WRITES_EXEC) || writes(inst, self.gpu.exec()) {
            self.open(hazards.valu_sgpr_to_vmem, VECTOR_MEMORY, Access::Any);
            self.open(hazards.valu_sgpr_to_valu, VALU, Access::Read(self.gpu.exec()));
            self.open(hazards.valu_exec_to_dpp, DPP, Access::Any);
            self.open(hazards.valu_exec_to_lane_access, READ_LANE | WRITE_LANE, Access::Any);
            self.open(hazards.valu_exec_to_mfma, MFMA, Access::Any);
            self.open(hazards.cmpx_to_permlane_swap, LANE_SWAP, Access::Any);
        }
    }

    fn after_vector_result(&mut self, inst: &Inst, result: Operand) {
        let hazards = self.gpu.hazards();
        if let Some(passes) = self.gpu.matrix_passes(inst.op, inst.mods.imm) {
            return self.after_mfma(inst, passes);
        }
        // DPP keeps the old result in the lanes that it does not write.
        self.open(hazards.vgpr_to_dpp, DPP, Access::ReadOrWrite(result));
        self.open(hazards.valu_vgpr_to_readlane, READ_LANE, Access::Read(result));
        self.open(hazards.valu_vgpr_to_mfma, MFMA, Access::Read(result));
        self.open(hazards.valu_vgpr_to_permlane_swap, LANE_SWAP, Access::Read(result));
        if inst.op.is(Flags::TRANSCENDENTAL) {
            self.open(hazards.trans_to_valu, NOT_TRANSCENDENTAL, Access::Read(result));
        }
        if inst.op.is(Flags::DOT) {
            let users = VALU | MFMA | VECTOR_MEMORY | LDS;
            self.open(hazards.dot_to_valu, users, Access::OutsideChain(result, inst.op));
        }
        if writes_in_parts(inst) {
            self.open(hazards.partial_write_to_valu, VALU | MFMA, Access::ReadOrWrite(result));
        }
    }

    fn after_mfma(&mut self, inst: &Inst, passes: u8) {
        let (hazards, factor) = (self.gpu.hazards(), inst.op.info().srcs[0].value);
        let extra = match factor {
            Value::F64 => &hazards.mfma_f64,
            Value::F32 => &hazards.mfma_f32,
            _ => &hazards.mfma,
        };
        let (result, others) = (inst.defs[0], VALU | VECTOR_MEMORY | LDS);
        self.open(passes + extra.result, others, Access::ReadOrWrite(result));
        self.open(passes + extra.result, MFMA, Access::Factor(result));
        self.open(passes + extra.addend, MFMA, Access::Addend(result, inst.op));
        self.open(passes + hazards.mfma_to_f64_addend, F64_MFMA, Access::Addend(result, inst.op));
        if extra.reads_addend_late && inst.srcs[2] != result {
            self.open(passes - 1, others, Access::Write(inst.srcs[2]));
        }
        if passes == 2 {
            self.open(hazards.short_mfma_chain, MFMA, Access::Read(result));
        }
        if factor == Value::F64 {
            self.after_f64_mfma(inst, passes);
        }
    }

    /// It runs on the vector ALU. The figures are the same on every GPU.
    fn after_f64_mfma(&mut self, inst: &Inst, passes: u8) {
        let (result, is_small) = (inst.defs[0], inst.op == Op::v_mfma_f64_4x4x4_4b_f64);
        self.open(if is_small { 9 } else { 18 }, VECTOR_MEMORY | LDS, Access::Read(result));
        self.open(2, F64_FMA, Access::Any);
        if is_small {
            self.open(passes, MFMA, Access::Read(result));
        }
        // The product itself is one of the wait states.
        let rest = self.gpu.hazards().valu_over_f64_mfma_to_memory.saturating_sub(1);
        self.open(rest, VECTOR_MEMORY | LDS, Access::Any);
    }
}

/// Whether the result has to be shifted into its place in the register. Packed results count,
/// because LLVM keeps the same distance after them.
fn writes_in_parts(inst: &Inst) -> bool {
    const HIGH_RESULT: u8 = 1 << 3;
    let info = inst.op.info();
    match inst.form {
        Form::Sdwa => inst.mods.sdwa.dst != Part::Dword,
        _ if info.format == Format::Packed => {
            inst.mods.op_sel_hi & 1 != 0 || info.tied_source().is_some()
        }
        // gfx950 forwards no part of what a scaled conversion narrows, wherever that goes.
        _ if info.parts & HIGH_RESULT != 0 => {
            inst.mods.op_sel & info.parts != 0 || info.name.starts_with("v_cvt_scale")
        }
        _ => inst.mods.op_sel & HIGH_RESULT != 0,
    }
}
