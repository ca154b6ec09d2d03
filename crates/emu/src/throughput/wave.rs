//! When a wave's next instruction could issue, if no other wave were in its way.

use std::collections::VecDeque;

use amdgpu_isa::{AluWait, VCC};

use super::Event;
use super::costs::{Action, Cost, FIRST_VGPR, JUMP, Pipeline, Port, REGISTERS};
use crate::waits::{Counted, Counter};

/// When a register's value reaches each unit.
#[derive(Clone, Copy, Default)]
struct Register {
    vector_alu: u64,
    scalar_alu: u64,
    elsewhere: u64,
    /// When the vector ALU has done with it, so that a load may aim at it.
    released: u64,
}

pub(super) struct Wave<'trace> {
    /// What it has yet to issue.
    pub events: &'trace [Event],
    /// When it is done with its last instruction.
    pub clock: u64,
    registers: Vec<Register>,
    /// For each counter, when the operations in flight end.
    in_flight: [VecDeque<u64>; 4],
    /// When the latest results of the vector ALU and of the transcendental unit are ready.
    recent: [[u64; 4]; 2],
    /// When the last write lands that each [`AluWait`] is for.
    written: [u64; 4],
    /// The delays of the last `s_delay_alu`, each with the instructions that lie before its own.
    hints: [(u16, u16); 2],
}

fn index(kind: AluWait) -> usize {
    match kind {
        AluWait::ScalarSgpr => 0,
        AluWait::VectorVcc => 1,
        AluWait::VectorSgpr => 2,
        AluWait::VectorVgpr => 3,
    }
}

impl<'trace> Wave<'trace> {
    pub fn new(events: &'trace [Event], clock: u64) -> Self {
        Self {
            events,
            clock,
            registers: vec![Register::default(); REGISTERS],
            in_flight: Default::default(),
            recent: Default::default(),
            written: Default::default(),
            hints: Default::default(),
        }
    }

    /// When all its accesses have ended.
    pub fn drained(&self) -> u64 {
        self.in_flight.iter().flatten().copied().fold(self.clock, u64::max)
    }

    /// Moves the clock to when the next instruction, which costs `cost`, can ask for its port.
    pub fn prepare(&mut self, cost: &Cost, pipeline: Pipeline) {
        if self.events[0].follows_jump {
            self.clock += JUMP - pipeline.turn.max(3);
        }
        match &cost.action {
            Action::Hint(imm) => {
                self.hints = [(imm & 15, 0), (imm >> 7 & 15, imm >> 4 & 7)];
                return;
            }
            Action::Wait(limits) => {
                limits.iter().for_each(|&(counter, limit)| self.wait(counter, limit));
            }
            Action::WaitForAlu(kinds) => {
                let landings = kinds.iter().map(|&kind| self.written[index(kind)]);
                self.clock = landings.fold(self.clock, u64::max);
            }
            Action::Access { counted, .. } => {
                counted.iter().for_each(|counted| self.wait(counted.counter, counted.capacity - 1));
                let targets = cost.writes.iter().flat_map(|range| &self.registers[range.clone()]);
                self.clock = targets.map(|target| target.released).fold(self.clock, u64::max);
            }
            _ => {}
        }
        self.obey_hints();
        for range in &cost.reads {
            if cost.port == Port::Vector && pipeline.needs_hints && range.start >= FIRST_VGPR {
                continue;
            }
            for register in &self.registers[range.clone()] {
                self.clock = self.clock.max(match cost.port {
                    Port::Vector => register.vector_alu,
                    Port::Scalar if matches!(cost.action, Action::None) => register.scalar_alu,
                    _ => register.elsewhere,
                });
            }
        }
    }

    fn wait(&mut self, counter: Counter, limit: usize) {
        let in_flight = &mut self.in_flight[counter as usize];
        self.clock =
            in_flight.drain(..in_flight.len().saturating_sub(limit)).fold(self.clock, u64::max);
    }

    fn obey_hints(&mut self) {
        for (delay, before) in &mut self.hints {
            if *before > 0 {
                *before -= 1;
                continue;
            }
            // The delays for scalar results add nothing: the wave waits for those anyway.
            self.clock = self.clock.max(match usize::from(std::mem::take(delay)) {
                delay @ 1..5 => self.recent[0][delay - 1],
                delay @ 5..8 => self.recent[1][delay - 5],
                _ => 0,
            });
        }
    }

    /// Issues the next instruction at `now`, and returns when its port starts on it.
    pub fn issue(&mut self, cost: &Cost, now: u64, pipeline: Pipeline) -> u64 {
        self.events = &self.events[1..];
        let start = match (cost.port, &cost.action) {
            (Port::Vector, _) => self.run_vector(cost, now, pipeline),
            (Port::Scalar, Action::None) => self.run_scalar(cost, now, pipeline),
            _ => now,
        };
        self.clock = start + cost.holds_wave;
        start
    }

    pub fn count(&mut self, counted: &Counted, end: u64) {
        self.in_flight[counted.counter as usize].push_back(end);
    }

    fn run_vector(&mut self, cost: &Cost, now: u64, pipeline: Pipeline) -> u64 {
        let sources = || cost.reads.iter().flat_map(Clone::clone).filter(|&at| at >= FIRST_VGPR);
        let start = sources().map(|at| self.registers[at].vector_alu).fold(now, u64::max);
        let ready = start + cost.latency;
        let landed = ready + pipeline.vector_write_back;
        if pipeline.vector_write_back != 0 {
            sources().for_each(|at| self.registers[at].released = landed);
        }
        for range in &cost.writes {
            // A carry or a condition is forwarded to the next instruction.
            let (kind, vector_alu) = match range.start {
                FIRST_VGPR.. => (AluWait::VectorVgpr, ready),
                first if first == VCC.into() => (AluWait::VectorVcc, start + cost.busy),
                _ if cost.writes.len() > 1 => (AluWait::VectorSgpr, start + cost.busy),
                _ => (AluWait::VectorSgpr, ready),
            };
            self.written[index(kind)] = self.written[index(kind)].max(landed);
            let register =
                Register { vector_alu, scalar_alu: landed, elsewhere: landed, released: landed };
            self.registers[range.clone()].fill(register);
        }
        let recent = &mut self.recent[usize::from(cost.is_transcendental)];
        *recent = [ready, recent[0], recent[1], recent[2]];
        start
    }

    fn run_scalar(&mut self, cost: &Cost, now: u64, pipeline: Pipeline) -> u64 {
        let ready = now + cost.latency;
        let landed = ready + pipeline.scalar_write_back;
        for range in &cost.writes {
            let is_scc = range.end == FIRST_VGPR;
            let scalar_alu = if is_scc { now + cost.busy } else { ready };
            let register =
                Register { vector_alu: ready, scalar_alu, elsewhere: landed, released: 0 };
            self.registers[range.clone()].fill(register);
            if !is_scc {
                self.written[index(AluWait::ScalarSgpr)] = landed;
            }
        }
        now
    }
}
