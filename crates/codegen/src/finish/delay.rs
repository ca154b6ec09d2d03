//! Tells the hardware which vector instructions would stall, with `s_delay_alu`.
//!
//! Needs code with its waits and hazard cures. Leaves only hints changed.
//!
//! A stalled instruction blocks the vector ALU for every wave. The hint lets another wave run
//! instead. It never changes a result, so each block is looked at alone.

use amdgpu_isa::{Flags, Operand, Unit};
use smallvec::SmallVec;

use super::code::{Code, Pause, Step, reads};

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
    /// How many instructions after its own a result is late for.
    fn latency(self) -> u8 {
        match self {
            Self::Vector => 4,
            Self::Transcendental => 9,
            Self::Scalar => 1,
        }
    }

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
    remaining: u8,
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
                (in_flight, roomy) = (Pipeline::default(), None);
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
    /// Returns up to two delays that the instruction needs, or zeros.
    fn issue(&mut self, steps: &[Step]) -> [u16; 2] {
        let inst = &steps[0].inst;
        let pipe = match inst.op.unit() {
            Unit::VectorAlu if inst.op.is(Flags::TRANSCENDENTAL) => Pipe::Transcendental,
            Unit::VectorAlu => Pipe::Vector,
            Unit::ScalarAlu => Pipe::Scalar,
            // Vector memory waits for the ALU by itself, and the rest ends a run of arithmetic.
            _ => {
                self.0.clear();
                return [0; 2];
            }
        };
        let delays = if pipe == Pipe::Scalar { [0; 2] } else { self.wait_for_sources(steps) };
        self.0.retain(|earlier| {
            earlier.younger += u8::from(earlier.pipe == pipe);
            earlier.remaining -= 1;
            earlier.remaining != 0
        });
        let results = [inst.defs[0], steps.get(1).map_or(inst.defs[1], |half| half.inst.defs[0])];
        self.0.push(InFlight { results, pipe, younger: 0, remaining: pipe.latency() });
        delays
    }

    fn wait_for_sources(&mut self, steps: &[Step]) -> [u16; 2] {
        let is_read = |result: &Operand| {
            *result != Operand::None && steps.iter().any(|step| reads(&step.inst, *result))
        };
        let mut delays = [0; 2];
        for delay in &mut delays {
            let Some(found) = self.0.iter().rfind(|it| it.results.iter().any(is_read)) else {
                break;
            };
            let (pipe, younger) = (found.pipe, found.younger);
            let Some(code) = pipe.delay(younger) else { break };
            *delay = code;
            // A pipe finishes in order.
            self.0.retain(|other| other.pipe != pipe || other.younger < younger);
        }
        delays
    }
}
