//! What each instruction occupies, and when its results can be used. All figures are cycles.

use std::ops::Range;

use amdgpu_isa::{
    AluWait, Decoded, EXEC, Flags, Format, Gpu, Inst, NULL, Op, Operand, Unit, VCC, Value,
};

use crate::execute::wait_limits;
use crate::mnemonic::{Mnemonic, Type};
use crate::waits::{Counted, Counter};

pub(super) const VECTOR_MEMORY_LATENCY: u64 = 320;
/// From the end of an access's turn at the banks.
pub(super) const LDS_LATENCY: u64 = 31;
pub(super) const SCALAR_MEMORY_LATENCY: u64 = 30;
/// From a taken branch to its target.
pub(super) const JUMP: u64 = 9;
/// From the last wave's arrival.
pub(super) const BARRIER: u64 = 14;

/// What differs between CDNA, which runs a wave 16 lanes at a time, and RDNA.
#[derive(Clone, Copy)]
pub(super) struct Pipeline {
    /// A wave issues at most once in this many cycles.
    pub turn: u64,
    /// How much later than to its own unit a vector result is visible to the others.
    pub vector_write_back: u64,
    /// The same for a scalar result, which the vector ALU also gets early.
    pub scalar_write_back: u64,
    /// Whether a wave whose VGPRs are late blocks the vector ALU, unless `s_delay_alu` holds it back.
    pub needs_hints: bool,
}

impl Pipeline {
    pub fn new(gpu: Gpu) -> Self {
        let needs_hints = gpu.has(Op::s_delay_alu);
        match gpu.wave_size() {
            64 => Self { turn: 4, vector_write_back: 0, scalar_write_back: 0, needs_hints },
            _ => Self { turn: 1, vector_write_back: 13, scalar_write_back: 7, needs_hints },
        }
    }
}

/// What a SIMD's waves compete for. Each takes one instruction at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Port {
    /// No port: the wave's own business, such as a wait.
    Internal,
    Scalar,
    Branch,
    Vector,
    /// RDNA's transcendental unit, or CDNA's matrix unit. Their instructions also pass [`Self::Vector`].
    Side,
    Lds,
    VectorMemory,
}

pub(super) const PORTS: usize = Port::VectorMemory as usize + 1;

/// Registers in one numbering: the scalar ones, SCC, VGPRs and AGPRs.
pub(super) type Registers = Range<usize>;

const SCC: usize = 128;
pub(super) const FIRST_VGPR: usize = SCC + 1;
pub(super) const REGISTERS: usize = FIRST_VGPR + 2 * Gpu::VGPRS as usize;

/// What an instruction does to time, besides using its ports.
pub(super) enum Action {
    None,
    /// Joins the queue of LDS or of the vector cache for at least this long, or none for a scalar load.
    Access {
        counted: Vec<Counted>,
        least_cycles: u64,
    },
    Wait(Vec<(Counter, usize)>),
    /// Waits until these kinds of write have landed.
    WaitForAlu(Vec<AluWait>),
    /// The immediate of `s_delay_alu`.
    Hint(u16),
    Barrier {
        signals: bool,
        waits: bool,
    },
    ReleaseVgprs,
}

pub(super) struct Cost {
    pub bytes: u64,
    pub port: Port,
    /// How long it keeps the port.
    pub busy: u64,
    /// How long it keeps [`Port::Side`].
    pub side_busy: u64,
    /// Until its wave can issue again.
    pub holds_wave: u64,
    /// Until its own unit can use its results.
    pub latency: u64,
    pub is_transcendental: bool,
    pub reads: Vec<Registers>,
    pub writes: Vec<Registers>,
    pub action: Action,
}

impl Cost {
    pub fn new(gpu: Gpu, decoded: &Decoded) -> Self {
        let (inst, turn) = (&decoded.inst, Pipeline::new(gpu).turn);
        let mut cost = Self {
            bytes: decoded.size as u64,
            port: Port::Internal,
            busy: turn,
            side_busy: 0,
            holds_wave: turn,
            latency: turn,
            is_transcendental: inst.op.is(Flags::TRANSCENDENTAL),
            reads: decoded.insts().flat_map(reads).collect(),
            writes: decoded.insts().flat_map(writes).collect(),
            action: Action::None,
        };
        let name = Mnemonic::parse(inst.op.name());
        match inst.op.unit() {
            Unit::VectorAlu if turn == 1 => cost.rdna_vector(gpu, inst, name),
            Unit::VectorAlu => cost.cdna_vector(gpu, inst),
            Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory => cost.access(gpu, inst),
            Unit::ScalarAlu | Unit::Control => cost.scalar(gpu, inst, name),
        }
        cost
    }

    fn rdna_vector(&mut self, gpu: Gpu, inst: &Inst, name: Mnemonic) {
        let (op, types) = (inst.op, [name.result, name.source]);
        self.port = Port::Vector;
        (self.busy, self.side_busy, self.latency) = if let Some(passes) = gpu.matrix_passes(op, 0) {
            let cycles = 4 * u64::from(passes);
            (cycles, 0, cycles + 4)
        } else if types.contains(&Type::F64) {
            (16, 0, if self.is_transcendental { 24 } else { 22 })
        } else if name.stem.starts_with("s_") {
            (1, 1, 7)
        } else if self.is_transcendental {
            (1, 4, 10)
        } else if is_wide_multiply(name) {
            (4, 0, 8)
        } else if name.source.bits == 64 {
            (2, 0, 6)
        } else {
            (1, 0, 5)
        };
    }

    fn cdna_vector(&mut self, gpu: Gpu, inst: &Inst) {
        self.port = Port::Vector;
        if let Some(passes) = gpu.matrix_passes(inst.op, inst.mods.imm) {
            self.side_busy = 4 * u64::from(passes);
            self.latency = self.side_busy;
            // The vector ALU itself multiplies f64, and from CDNA3 on f32.
            let factor = inst.op.info().srcs[0].value;
            let shares_alu =
                factor == Value::F64 || factor == Value::F32 && gpu.has(Op::v_mfma_i32_16x16x32_i8);
            self.busy = if shares_alu { self.side_busy } else { 8 };
        } else if self.is_transcendental {
            (self.busy, self.holds_wave, self.latency) = (16, 16, 16);
        }
    }

    fn access(&mut self, gpu: Gpu, inst: &Inst) {
        let features = gpu.features();
        let returns = inst.defs[0] != Operand::None || inst.op.is(Flags::LOAD);
        let (port, counted) = match inst.op.info().format {
            Format::Smem => (Port::Scalar, vec![Counted::scalar_memory(features)]),
            Format::Lds => (Port::Lds, vec![Counted::lds(features)]),
            Format::Flat => (Port::VectorMemory, Counted::flat(features, returns).into()),
            _ => (Port::VectorMemory, vec![Counted::vector_memory(features, returns)]),
        };
        // Addresses and data reach the unit over one bus, 32 dwords in a cycle.
        let vgprs = self.reads.iter().filter(|registers| registers.start >= FIRST_VGPR);
        let sent = vgprs.map(|registers| registers.len() as u64).sum::<u64>();
        self.port = port;
        // Cache control has no operands, and only RDNA4 counts it.
        if sent > 0 || returns || inst.op.info().format != Format::Buffer {
            let least_cycles = sent * u64::from(gpu.wave_size() / 32);
            self.action = Action::Access { counted, least_cycles };
        }
    }

    fn scalar(&mut self, gpu: Gpu, inst: &Inst, name: Mnemonic) {
        const DEALLOCATE_VGPRS: u16 = 3;
        let imm = inst.mods.imm as u16;
        let barrier = |signals, waits| Action::Barrier { signals, waits };
        match name.stem {
            "delay_alu" => (self.action, self.holds_wave) = (Action::Hint(imm), 0),
            "nop" => self.holds_wave *= u64::from(imm & 15) + 1,
            "sleep" => self.holds_wave += 64 * u64::from(imm & 127),
            "barrier" => self.action = barrier(true, true),
            "barrier_signal" => self.action = barrier(true, false),
            "barrier_wait" => self.action = barrier(false, true),
            "sendmsg" if imm == DEALLOCATE_VGPRS => self.action = Action::ReleaseVgprs,
            "waitcnt_depctr" => {
                use AluWait::{ScalarSgpr, VectorSgpr, VectorVcc, VectorVgpr};
                let mut kinds = vec![ScalarSgpr, VectorVcc, VectorSgpr, VectorVgpr];
                kinds.retain(|kind| kind.is_in(imm.into()));
                (self.action, self.holds_wave) = (Action::WaitForAlu(kinds), 0);
            }
            stem if inst.op.is(Flags::BRANCH) => {
                self.port = Port::Branch;
                self.holds_wave = self.holds_wave.max(3);
                let tested = [("vcc", VCC), ("exec", EXEC)];
                let tested = tested.into_iter().filter(|(word, _)| stem.contains(word));
                self.reads.extend(tested.filter_map(|(_, first)| number(Operand::sgprs(first, 1))));
            }
            stem => match wait_limits(gpu, stem, imm.into()) {
                Some(limits) => self.action = Action::Wait(limits),
                None if inst.op.unit() == Unit::ScalarAlu => {
                    let is_float = name.result.is_float() || name.source.is_float();
                    self.port = Port::Scalar;
                    self.latency = self.latency.max(if is_float { 4 } else { 2 });
                }
                None => {}
            },
        }
    }
}

fn is_wide_multiply(name: Mnemonic) -> bool {
    matches!(name.stem, "mul_lo" | "mul_hi") && name.source.bits == 32
        || name.stem.starts_with("mad") && name.result.bits == 64
}

fn number(operand: Operand) -> Option<Registers> {
    let (first, range) = match operand {
        Operand::Scalar(regs) if regs.first != NULL => (0, regs.range()),
        Operand::Scc => (SCC, 0..1),
        Operand::Vector(regs) => (FIRST_VGPR, regs.range()),
        Operand::Accumulator(regs) => (FIRST_VGPR + Gpu::VGPRS as usize, regs.range()),
        _ => return None,
    };
    Some(first + range.start..first + range.end)
}

fn reads(inst: &Inst) -> impl Iterator<Item = Registers> {
    let is_vector = matches!(inst.op.unit(), Unit::VectorAlu | Unit::Lds | Unit::VectorMemory);
    let exec = (is_vector || inst.op.is(Flags::READS_EXEC)).then_some(Operand::sgprs(EXEC, 1));
    let scc = inst.op.is(Flags::READS_SCC).then_some(Operand::Scc);
    inst.srcs.into_iter().chain(exec).chain(scc).filter_map(number)
}

fn writes(inst: &Inst) -> impl Iterator<Item = Registers> {
    let exec = inst.op.is(Flags::WRITES_EXEC).then_some(Operand::sgprs(EXEC, 1));
    let scc = inst.op.is(Flags::WRITES_SCC).then_some(Operand::Scc);
    inst.defs.into_iter().chain(exec).chain(scc).filter_map(number)
}
