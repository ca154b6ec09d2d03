//! Tells the hardware which vector instructions would stall, with `s_delay_alu`.
//!
//! Needs code with its waits and hazard cures. Leaves only hints changed.
//!
//! A stalled instruction blocks the vector ALU for every wave. The hint lets another wave run
//! instead. It never changes a result, so each block is looked at alone.

use amdgpu_isa::{AluWait, Flags, Operand, Unit};
use smallvec::SmallVec;

use super::code::{Code, Counts, Pause, Step, reads};
use crate::schedule::timing::Timing;

/// A hint holds two delays, and how many instructions lie from the first's to the second's.
const SKIP_SHIFT: u16 = 4;
const SECOND_SHIFT: u16 = 7;
const MAX_SKIP: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipe {
    Vector,
    Transcendental,
    Scalar,
}

impl Pipe {
    /// The code that waits for a result with so many `younger` ones from this pipe, if one does.
    fn delay(self, younger: u8) -> Option<u16> {
        let codes = match self {
            Self::Vector => 1..5,
            Self::Transcendental => 5..8,
            Self::Scalar => 9..10,
        };
        codes.into_iter().nth(younger.into())
    }
}

/// An instruction whose results are not ready yet.
struct InFlight {
    results: [Operand; 2],
    pipe: Pipe,
    younger: u8,
    /// Cycles until they are.
    remaining: u16,
}

pub(crate) fn run(code: &mut Code) {
    for block in code.blocks.values() {
        let steps = &mut code.steps[block.steps.clone()];
        let mut in_flight = Pipeline::default();
        // The step whose hint has room for another delay, and the instructions since.
        let mut roomy: Option<(usize, usize)> = None;
        let mut index = 0;
        while index < steps.len() {
            let width = steps[index].issue_width();
            if steps[index].pause != Pause::default() || steps[index].is_marker() {
                in_flight.pause(steps[index].pause);
                roomy = None;
            }
            match (in_flight.issue(&steps[index..index + width]), roomy) {
                ([0, _], _) => {}
                ([delay, 0], Some((earlier, skip))) => {
                    steps[earlier].pause.delay |=
                        (skip as u16) << SKIP_SHIFT | delay << SECOND_SHIFT;
                    roomy = None;
                }
                ([first, second], _) => {
                    steps[index].pause.delay = first | second << SECOND_SHIFT;
                    roomy = (second == 0).then_some((index, 0));
                }
            }
            roomy = roomy.filter(|&(_, skip)| skip < MAX_SKIP).map(|(at, skip)| (at, skip + 1));
            index += width;
        }
    }
}

/// Oldest first.
#[derive(Default)]
struct Pipeline(SmallVec<[InFlight; 10]>);

impl Pipeline {
    fn pause(&mut self, pause: Pause) {
        let awaits_scalar_alu = AluWait::ScalarSgpr as u16;
        // A wait for LDS is often over at once. The others outlast the vector ALU.
        if pause.counts.loads != Counts::ANY || pause.alu_waits & !awaits_scalar_alu != 0 {
            self.0.clear();
        }
        self.pass(u16::from(pause != Pause::default()));
    }

    fn pass(&mut self, cycles: u16) {
        self.0.retain(|earlier| {
            earlier.remaining = earlier.remaining.saturating_sub(cycles);
            earlier.remaining != 0
        });
    }

    /// Returns up to two delays that the instruction needs, or zeros.
    fn issue(&mut self, steps: &[Step]) -> [u16; 2] {
        let inst = &steps[0].inst;
        let (pipe, delays, issue, latency) = match inst.op.unit() {
            Unit::VectorAlu => {
                let is_transcendental = inst.op.is(Flags::TRANSCENDENTAL);
                let pipe = if is_transcendental { Pipe::Transcendental } else { Pipe::Vector };
                let Timing { issue, latency, .. } = Timing::rdna_vector(inst.op);
                (pipe, self.wait_for_sources(steps), issue, latency)
            }
            unit => {
                // Other units wait for the vector ALU by themselves, and for longer than it takes.
                let awaits_vector_alu =
                    self.0.iter().any(|it| it.pipe != Pipe::Scalar && it.is_read_by(steps));
                if awaits_vector_alu || unit == Unit::Control && !steps[0].is_marker() {
                    self.0.clear();
                }
                if unit != Unit::ScalarAlu {
                    self.pass(1);
                    return [0; 2];
                }
                (Pipe::Scalar, [0; 2], 1, 2)
            }
        };
        self.0.iter_mut().for_each(|earlier| earlier.younger += u8::from(earlier.pipe == pipe));
        // A carry is left out, since the next instruction can use it.
        let results = [inst.defs[0], steps.get(1).map_or(Operand::None, |half| half.inst.defs[0])];
        self.0.push(InFlight { results, pipe, younger: 0, remaining: latency });
        self.pass(issue);
        delays
    }

    fn wait_for_sources(&mut self, steps: &[Step]) -> [u16; 2] {
        let mut delays = [0; 2];
        for delay in &mut delays {
            let awaited = self.0.iter().filter(|it| it.is_read_by(steps));
            let Some(last) = awaited.max_by_key(|it| it.remaining) else { break };
            let Some(code) = last.pipe.delay(last.younger) else { break };
            *delay = code;
            let (pipe, younger, remaining) = (last.pipe, last.younger, last.remaining);
            // A pipe finishes in order.
            self.0.retain(|other| other.pipe != pipe || other.younger < younger);
            self.pass(remaining);
        }
        delays
    }
}

impl InFlight {
    fn is_read_by(&self, steps: &[Step]) -> bool {
        let is_read = |&result: &Operand| {
            result != Operand::None && steps.iter().any(|step| reads(&step.inst, result))
        };
        self.results.iter().any(is_read)
    }
}
