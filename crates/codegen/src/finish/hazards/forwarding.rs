//! RDNA's hazards between vector instructions, where only other vector instructions are distance.
//!
//! | Trigger | Cure |
//! |---|---|
//! | A transcendental's result is read with at most 5 vector operations and 1 transcendental between | wait for the vector ALU's results |
//! | A WMMA's result is a factor of the next vector instruction, a WMMA | `v_nop` |
//! | The next vector instruction after `v_cmpx` is `v_permlane` | a move, as `v_nop` does not count |

use amdgpu_isa::{AluWait, Flags, Form, Format, Gpu, Inst, Op, Operand, Unit};
use smallvec::SmallVec;

use crate::finish::code::{Code, Filler, Pause, Step, reads, writes};
use crate::finish::dataflow::{Dataflow, Lattice};

pub(super) fn run(gpu: Gpu, code: &mut Code, flow: &mut Dataflow<Recent>) {
    if code.steps.iter().any(|step| trigger(gpu, &step.inst).is_some()) {
        flow.run(code, |recent, steps, pause, _| recent.issue(gpu, steps, pause));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    /// With how many more vector operations, and transcendentals, may pass before the read.
    Transcendental {
        result: Operand,
        operations: u8,
        transcendentals: u8,
    },
    Matrix {
        result: Operand,
    },
    Cmpx,
}

fn trigger(gpu: Gpu, inst: &Inst) -> Option<Trigger> {
    let (info, hazards, result) = (inst.op.info(), gpu.hazards(), inst.defs[0]);
    if !info.is(Flags::TRANSCENDENTAL | Flags::MATRIX | Flags::WRITES_EXEC) {
        None
    } else if hazards.trans_use && info.is(Flags::TRANSCENDENTAL) {
        Some(Trigger::Transcendental { result, operations: 5, transcendentals: 1 })
    } else if hazards.wmma_to_wmma && info.is(Flags::MATRIX) {
        Some(Trigger::Matrix { result })
    } else if hazards.cmpx_to_permlane && info.format == Format::Valu && info.is(Flags::WRITES_EXEC)
    {
        Some(Trigger::Cmpx)
    } else {
        None
    }
}

/// DPP reads its old result, for the lanes that it does not write.
fn keeps(inst: &Inst, registers: Operand) -> bool {
    matches!(inst.form, Form::Dpp | Form::FullDpp) && writes(inst, registers)
}

#[derive(Clone, Default)]
pub(super) struct Recent(SmallVec<[Trigger; 4]>);

impl Lattice for Recent {
    fn join(&mut self, other: &Self) -> bool {
        let before = self.0.len();
        for trigger in &other.0 {
            if !self.0.contains(trigger) {
                self.0.push(*trigger);
            }
        }
        self.0.len() != before
    }
}

impl Recent {
    fn issue(&mut self, gpu: Gpu, steps: &[Step], pause: &mut Pause) {
        let inst = &steps[0].inst;
        match inst.op.unit() {
            Unit::VectorAlu => {}
            // These wait for the vector ALU's results by themselves.
            Unit::Lds | Unit::VectorMemory => return self.finish_transcendentals(),
            Unit::ScalarAlu | Unit::ScalarMemory | Unit::Control => return,
        }
        (pause.alu_waits, pause.filler) = (0, None);
        for &trigger in &self.0 {
            match (trigger, inst.srcs) {
                (Trigger::Transcendental { result, .. }, _)
                    if steps
                        .iter()
                        .any(|step| reads(&step.inst, result) || keeps(&step.inst, result)) =>
                {
                    pause.alu_waits = AluWait::VectorVgpr as u16;
                }
                (Trigger::Matrix { result }, [left, right, ..])
                    if inst.op.is(Flags::MATRIX)
                        && (left.overlaps(result) || right.overlaps(result)) =>
                {
                    pause.filler = Some(Filler::Nop);
                }
                (Trigger::Cmpx, [Operand::Vector(source), ..]) if inst.op.permutes_rows() => {
                    pause.filler = Some(Filler::Move(source.first));
                }
                _ => {}
            }
        }
        if pause.alu_waits != 0 {
            self.finish_transcendentals();
        }
        self.pass(inst);
        if let Some(trigger) = trigger(gpu, inst) {
            self.0.push(trigger);
        }
    }

    fn finish_transcendentals(&mut self) {
        self.0.retain(|trigger| !matches!(trigger, Trigger::Transcendental { .. }));
    }

    fn pass(&mut self, inst: &Inst) {
        let is_transcendental = u8::from(inst.op.is(Flags::TRANSCENDENTAL));
        self.0.retain(|trigger| match trigger {
            Trigger::Transcendental { operations, transcendentals, .. } => {
                let is_still_near = *operations > 0 && *transcendentals >= is_transcendental;
                *operations = operations.saturating_sub(1);
                *transcendentals = transcendentals.saturating_sub(is_transcendental);
                is_still_near
            }
            Trigger::Matrix { .. } => false,
            Trigger::Cmpx => inst.op == Op::v_nop,
        });
    }
}
