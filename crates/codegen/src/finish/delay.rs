//! Tells the hardware which vector instructions would stall, with `s_delay_alu`.
//!
//! Needs code with its waits and hazard cures. Leaves only hints changed.
//!
//! A stalled instruction blocks the vector ALU for every wave. The hint lets another wave run
//! instead. It never changes a result, so each block is looked at alone.

use std::ops::Range;

use amdgpu_isa::{AluWait, Flags, NULL, Operand, Unit};

use super::code::{Code, Counts, Pause, Step};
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
    fn delay(self, younger: u32) -> Option<u16> {
        let codes = match self {
            Self::Vector => 1..5,
            Self::Transcendental => 5..8,
            Self::Scalar => 9..10,
        };
        codes.into_iter().nth(younger as usize)
    }
}

/// No result takes as long as this many instructions.
const DEPTH: u32 = 16;
const SCALAR_REGISTERS: usize = 128;

/// An instruction whose results may not be ready yet.
#[derive(Clone, Copy)]
struct InFlight {
    pipe: Pipe,
    /// How many its pipe had taken, with it.
    ordinal: u32,
    ready_at: u32,
}

pub(crate) fn run(code: &mut Code) {
    let mut pipeline = Pipeline::new();
    for block in code.blocks.values() {
        let steps = &mut code.steps[block.steps.clone()];
        pipeline.drain();
        // The step whose hint has room for another delay, and the instructions since.
        let mut roomy: Option<(usize, usize)> = None;
        let mut index = 0;
        while index < steps.len() {
            let width = steps[index].issue_width();
            if steps[index].pause != Pause::default() || steps[index].is_marker() {
                pipeline.pause(steps[index].pause);
                roomy = None;
            }
            match (pipeline.issue(&steps[index..index + width]), roomy) {
                (None, _) => {}
                (Some(delay), Some((earlier, skip))) => {
                    steps[earlier].pause.delay |=
                        (skip as u16) << SKIP_SHIFT | delay << SECOND_SHIFT;
                    roomy = None;
                }
                (Some(delay), None) => {
                    (steps[index].pause.delay, roomy) = (delay, Some((index, 0)))
                }
            }
            roomy = roomy.filter(|&(_, skip)| skip < MAX_SKIP).map(|(at, skip)| (at, skip + 1));
            index += width;
        }
    }
}

struct Pipeline {
    clock: u32,
    /// The number of the latest instruction. The last few are in `recent`, modulo its length.
    latest: u32,
    recent: [InFlight; DEPTH as usize],
    /// For each scalar and then each vector register, the number of its latest writer.
    writers: [u32; SCALAR_REGISTERS + Operand::VECTOR_REGISTERS],
    /// For each pipe, how many instructions it has taken, and how many have surely finished.
    taken: [u32; 3],
    finished: [u32; 3],
}

fn registers(operand: Operand) -> Range<usize> {
    match (operand, operand.vector_range()) {
        (Operand::Scalar(regs), _) if regs.first != NULL => regs.range(),
        (_, Some(range)) => SCALAR_REGISTERS + range.start..SCALAR_REGISTERS + range.end,
        _ => 0..0,
    }
}

impl Pipeline {
    fn new() -> Self {
        let recent = [InFlight { pipe: Pipe::Scalar, ordinal: 0, ready_at: 0 }; _];
        Self { clock: 0, latest: DEPTH, recent, writers: [0; _], taken: [0; _], finished: [0; _] }
    }

    fn drain(&mut self) {
        self.finished = self.taken;
    }

    fn pause(&mut self, pause: Pause) {
        let awaits_scalar_alu = AluWait::ScalarSgpr as u16;
        // A wait for LDS is often over at once. The others outlast the vector ALU.
        if pause.counts.loads != Counts::ANY || pause.alu_waits & !awaits_scalar_alu != 0 {
            self.drain();
        }
        self.clock += u32::from(pause != Pause::default());
    }

    /// Returns the delay that the instruction needs.
    fn issue(&mut self, steps: &[Step]) -> Option<u16> {
        let inst = &steps[0].inst;
        let (pipe, delay, issue, latency) = match inst.op.unit() {
            Unit::VectorAlu => {
                let is_transcendental = inst.op.is(Flags::TRANSCENDENTAL);
                let pipe = if is_transcendental { Pipe::Transcendental } else { Pipe::Vector };
                let Timing { issue, latency, .. } = Timing::rdna_vector(inst.op);
                (pipe, self.wait_for_sources(steps), issue, latency)
            }
            unit => {
                // Other units wait for the vector ALU by themselves, and for longer than it takes.
                let awaits_vector_alu = self.slowest(steps, |pipe| pipe != Pipe::Scalar).is_some();
                if awaits_vector_alu || unit == Unit::Control && !steps[0].is_marker() {
                    self.drain();
                }
                if unit != Unit::ScalarAlu {
                    self.clock += 1;
                    return None;
                }
                (Pipe::Scalar, None, 1, 2)
            }
        };
        self.latest += 1;
        self.taken[pipe as usize] += 1;
        let (ordinal, ready_at) = (self.taken[pipe as usize], self.clock + u32::from(latency));
        self.recent[(self.latest % DEPTH) as usize] = InFlight { pipe, ordinal, ready_at };
        // A carry is left out, since the next instruction can use it.
        for register in steps.iter().flat_map(|step| registers(step.inst.defs[0])) {
            self.writers[register] = self.latest;
        }
        self.clock += u32::from(issue);
        delay
    }

    fn wait_for_sources(&mut self, steps: &[Step]) -> Option<u16> {
        let InFlight { pipe, ordinal, ready_at } = self.slowest(steps, |_| true)?;
        let delay = pipe.delay(self.taken[pipe as usize] - ordinal)?;
        // A pipe finishes in order.
        (self.finished[pipe as usize], self.clock) = (ordinal, ready_at);
        Some(delay)
    }

    /// Of the sources that are still in a pipe that `counts`, the one that is ready last.
    #[inline(always)]
    fn slowest(&self, steps: &[Step], counts: impl Fn(Pipe) -> bool) -> Option<InFlight> {
        let mut slowest = None;
        for step in steps {
            for &source in &step.inst.srcs {
                for &number in &self.writers[registers(source)] {
                    let writer = &self.recent[(number % DEPTH) as usize];
                    if self.latest - number < DEPTH
                        && writer.ready_at > self.clock
                        && writer.ordinal > self.finished[writer.pipe as usize]
                        && counts(writer.pipe)
                    {
                        slowest = slowest.max(Some((writer.ready_at, number)));
                    }
                }
            }
        }
        slowest.map(|(_, number)| self.recent[(number % DEPTH) as usize])
    }
}
