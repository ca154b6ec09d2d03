//! Turns a decoded instruction into a [`Step`], which checks and runs it.
//!
//! All that depends only on the instruction is worked out once, into a closure. The checks that
//! every instruction needs, of register counts and pending loads, are here, so that no kind of
//! instruction can forget them.

mod address;
mod atomic;
mod control;
mod cross_lane;
mod dpp;
mod matrix;
mod memory;
mod operand;
mod resource;
mod scalar;
mod transfer;
mod transpose;
mod vector;

use amdgpu_isa::{Decoded, Features, Gpu, Inst, NULL, Operand};

use crate::alu::Lanes;
use crate::arrivals::Arrivals;
use crate::error::{Checked, FaultKind, Violation};
use crate::hostcall::Host;
use crate::memory::Memory;
use crate::mnemonic::Mnemonic;
use crate::races::RaceDetector;
use crate::sanitize::Sanitizer;
use crate::throughput::Recorder;
use crate::timing::IssueCosts;
use crate::waits::{Counted, Counter, Registers};
use crate::wave::{FIRST_AGPR, RegisterCounts, SCALAR_REGISTERS, Wave};
pub(crate) use control::wait_limits;
pub(crate) use resource::ADDS_LANE;

/// What instructions are prepared for.
pub(crate) struct Machine {
    gpu: Gpu,
    features: &'static Features,
    costs: IssueCosts,
}

impl Machine {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, features: gpu.features(), costs: IssueCosts::new(gpu.features()) }
    }
}

/// What the waves of a workgroup have in common.
#[derive(Default)]
pub(crate) struct Shared {
    pub memory: Memory,
    pub lds: Vec<u8>,
    pub races: RaceDetector,
    pub arrivals: Arrivals,
    /// Set by each write that changes a byte.
    pub changed: bool,
    /// Whether the lanes of a memory access go from last to first.
    pub reversed: bool,
    pub check_lds_bounds: bool,
    pub recorder: Option<Recorder>,
    pub sanitizer: Option<Box<Sanitizer>>,
    /// For a kernel that may call the host.
    pub host: Option<Host>,
}

/// All that an instruction can touch.
pub(crate) struct Context<'turn> {
    pub wave: &'turn mut Wave,
    pub shared: &'turn mut Shared,
    /// Working space for the ALU.
    pub lanes: &'turn mut [Lanes; 2],
}

type Effect = Box<dyn Fn(&mut Context) -> Checked + Send + Sync>;

/// What an instruction does, and what it costs.
struct Prepared {
    effect: Effect,
    cycles: u32,
    /// A flat access is counted twice.
    counting: [Option<Counted>; 2],
}

impl Prepared {
    fn new(cycles: u32, effect: impl Fn(&mut Context) -> Checked + Send + Sync + 'static) -> Self {
        Self { effect: Box::new(effect), cycles, counting: [None; 2] }
    }

    fn nothing(cycles: u32) -> Self {
        Self::new(cycles, |_| Ok(()))
    }

    fn counted(self, counting: [Option<Counted>; 2]) -> Self {
        Self { counting, ..self }
    }
}

fn unknown(inst: &Inst) -> Box<Violation> {
    FaultKind::Unsupported.because(format_args!("`{}` is not emulated", inst.op.name()))
}

fn prepare(machine: &Machine, inst: &Inst) -> Checked<Prepared> {
    let name = Mnemonic::parse(inst.op.name());
    match (name.unit, name.stem) {
        ("s", "load") => memory::scalar_load(machine, inst, name.source),
        ("s", _) => match control::prepare(machine, inst, name)? {
            Some(prepared) => Ok(prepared),
            None => scalar::prepare(machine, inst, name),
        },
        ("v", "nop") => Ok(Prepared::nothing(machine.costs.vector)),
        ("v", stem) if stem.starts_with("wmma") || stem.starts_with("mfma") => {
            matrix::prepare(machine, inst)
        }
        // RDNA4's transcendentals from and to SGPRs.
        ("v", stem) if stem.starts_with("s_") => {
            scalar::prepare(machine, inst, Mnemonic { stem: &stem[2..], ..name })
        }
        ("v", _) => match cross_lane::vector(machine, inst, name)? {
            Some(prepared) => Ok(prepared),
            None => vector::prepare(machine, inst, name),
        },
        _ => memory::prepare(machine, inst, name),
    }
}

pub(crate) struct Step {
    prepared: Prepared,
    bytes: u64,
    needs: RegisterCounts,
    /// The registers that no load may still be about to write.
    touched: Vec<Registers>,
    /// The registers that this instruction writes later, when its memory access returns.
    loaded: Registers,
    /// The counter whose pending loads this one is sure to follow.
    follows: Option<Counter>,
}

impl Step {
    pub fn new(machine: &Machine, Decoded { inst, partner, size }: &Decoded) -> Checked<Self> {
        let prepared = match partner {
            Some(partner) => vector::prepare_dual(machine, [inst, partner])?,
            None => prepare(machine, inst)?,
        };
        let is_load = prepared.counting[0].is_some();
        let follows = match prepared.counting {
            [Some(counted), None] if counted.writes_in_order => Some(counted.counter),
            _ => None,
        };
        let mut step = Self {
            prepared,
            bytes: *size as u64,
            needs: RegisterCounts::default(),
            touched: Vec::new(),
            loaded: 0..0,
            follows,
        };
        for inst in std::iter::once(inst).chain(partner) {
            // The memory unit merges a half into its register, so that is no read.
            let merged = inst.op.info().tied_source().is_some() && is_load;
            let sources =
                inst.srcs.iter().enumerate().filter(|&(index, _)| !(merged && index == 1));
            for &operand in sources.map(|(_, operand)| operand) {
                let registers = step.note(machine, operand);
                step.touched.extend(registers);
            }
            for &operand in &inst.defs {
                match step.note(machine, operand) {
                    Some(registers) if is_load => step.loaded = registers,
                    registers => step.touched.extend(registers),
                }
            }
        }
        Ok(step)
    }

    /// Counts an operand's registers as needed, and returns them.
    fn note(&mut self, machine: &Machine, operand: Operand) -> Option<Registers> {
        let (needed, first, range) = match operand {
            Operand::Scalar(regs) if regs.first == NULL => return None,
            Operand::Scalar(regs) if u32::from(regs.first) >= machine.features.sgprs => {
                return Some(regs.range());
            }
            Operand::Scalar(regs) => (&mut self.needs.sgprs, 0, regs.range()),
            Operand::Vector(regs) => (&mut self.needs.vgprs, SCALAR_REGISTERS, regs.range()),
            Operand::Accumulator(regs) => {
                (&mut self.needs.agprs, SCALAR_REGISTERS + FIRST_AGPR, regs.range())
            }
            _ => return None,
        };
        *needed = range.end.max(*needed);
        Some(first + range.start..first + range.end)
    }

    #[inline]
    pub fn run(&self, context: &mut Context) -> Checked {
        let wave = &mut *context.wave;
        wave.declared.must_hold(&self.needs)?;
        if wave.waits.has_pending_writes() {
            self.touched
                .iter()
                .try_for_each(|registers| wave.waits.must_be_ready(registers.clone()))?;
        }
        wave.issued_at = wave.pc;
        wave.pc += self.bytes;
        wave.clock += u64::from(self.prepared.cycles);
        if self.prepared.counting[0].is_some() {
            match self.follows {
                Some(counter) => wave.waits.may_overwrite(self.loaded.clone(), counter)?,
                None => wave.waits.must_be_ready(self.loaded.clone())?,
            }
            for counted in self.prepared.counting.into_iter().flatten() {
                wave.waits.issue(counted, self.loaded.clone(), &mut wave.clock);
            }
        }
        (self.prepared.effect)(context)
    }
}

#[cfg(test)]
mod tests {
    use amdgpu_isa::{Op, OperandType, Place, Unit, Value};

    use super::*;

    /// Low registers of the right file. Nothing is run, so they may overlap.
    fn operand(gpu: Gpu, op: Op, ty: &OperandType) -> Operand {
        let count = ty.value.dwords(gpu.wave_size());
        let is_vector = !op.name().starts_with("s_") && op.unit() != Unit::ScalarAlu;
        let is_scalar = ty.value == Value::Mask || matches!(ty.place, Place::Sgpr | Place::Scalar);
        if is_vector && !is_scalar { Operand::vgprs(0, count) } else { Operand::sgprs(0, count) }
    }

    #[test]
    fn every_row_of_the_instruction_table_has_a_meaning() {
        let mut failures = Vec::new();
        for gpu in Gpu::representatives() {
            for &op in Op::ALL.iter().filter(|&&op| gpu.has(op)) {
                let operands = |types: &[OperandType]| -> Vec<_> {
                    types.iter().map(|ty| operand(gpu, op, ty)).collect()
                };
                let inst = Inst::new(op, &operands(op.info().defs), &operands(op.info().srcs));
                if let Err(violation) = prepare(&Machine::new(gpu), &inst) {
                    failures.push(format!("{} on {gpu}: {}", op.name(), violation.message));
                }
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
    }
}
