//! The wait counters, and the registers that memory has yet to write.
//!
//! A load's value is stored at once, but its registers stay untouchable until a wait proves that it
//! has returned. A counter proves only how many operations are outstanding, so the proof assumes
//! the worst: those that may overtake others are all done, and those that may be overtaken are not.

use std::collections::VecDeque;
use std::ops::Range;

use amdgpu_isa::{Counters, Features};

use crate::error::{Checked, FaultKind, Violation};
use crate::timing::{LDS_LATENCY, SCALAR_MEMORY_LATENCY, VECTOR_MEMORY_LATENCY};
use crate::wave::{FIRST_AGPR, SCALAR_REGISTERS};

/// Registers in one numbering: the scalar ones, and then the vector rows.
pub(crate) type Registers = Range<usize>;

const MAX_VECTOR_COUNT: u8 = 63;
const REGISTERS: usize = SCALAR_REGISTERS + 2 * FIRST_AGPR;

/// The counters under their RDNA4 names. Older GPUs use fewer of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counter {
    Load,
    Store,
    Lds,
    Scalar,
}

const COUNTER_NAMES: [&str; 4] =
    ["vector memory", "store", "LDS or scalar memory", "scalar memory"];

/// How an operation is counted.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    pub counter: Counter,
    /// Whether it finishes in order with the other such operations of its counter.
    pub in_order: bool,
    /// Whether it also writes its registers in that order.
    pub writes_in_order: bool,
    /// The counter's maximum, at which the hardware stops issuing.
    pub capacity: usize,
    pub latency: u64,
}

impl Counted {
    fn new(counter: Counter, capacity: u8, latency: u64) -> Self {
        Self { counter, in_order: true, writes_in_order: true, capacity: capacity.into(), latency }
    }

    pub fn vector_memory(features: &Features, returns: bool) -> Self {
        let is_load = returns || features.counters == Counters::Shared;
        let counter = if is_load { Counter::Load } else { Counter::Store };
        let writes_in_order = features.loads_write_in_order;
        Self { writes_in_order, ..Self::new(counter, MAX_VECTOR_COUNT, VECTOR_MEMORY_LATENCY) }
    }

    pub fn lds(features: &Features) -> Self {
        Self::new(Counter::Lds, features.max_lds_count, LDS_LATENCY)
    }

    pub fn flat(features: &Features, returns: bool) -> [Self; 2] {
        let both = [Self::vector_memory(features, returns), Self::lds(features)];
        both.map(|counted| Self { in_order: features.flat_in_order, ..counted })
    }

    pub fn scalar_memory(features: &Features) -> Self {
        let counter =
            if features.counters == Counters::Split { Counter::Scalar } else { Counter::Lds };
        let counted = Self::new(counter, features.max_scalar_count, SCALAR_MEMORY_LATENCY);
        Self { in_order: false, writes_in_order: false, ..counted }
    }
}

struct InFlight {
    destination: Registers,
    done_at: u64,
}

#[derive(Default)]
struct Queue {
    in_order: VecDeque<InFlight>,
    unordered: VecDeque<InFlight>,
    /// The address of each scalar load among those.
    scalar_reads: Vec<u64>,
}

pub(crate) struct Scoreboard {
    queues: [Queue; 4],
    /// For each register, how many operations of each counter will write it.
    writers: Box<[[u8; 4]; REGISTERS]>,
    /// The sum of all those counts.
    pending_writes: usize,
    /// How many operations have entered the vector loads' queue that finishes in order.
    pub loads_issued: u64,
}

impl Default for Scoreboard {
    fn default() -> Self {
        Self {
            queues: Default::default(),
            writers: Box::new([[0; 4]; REGISTERS]),
            pending_writes: 0,
            loads_issued: 0,
        }
    }
}

impl Scoreboard {
    pub fn reset(&mut self) {
        for counter in [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar] {
            self.wait(counter, 0, &mut 0);
        }
    }

    /// Whether the load that brought [`Self::loads_issued`] to `number` is sure to have finished.
    pub fn has_loaded(&self, number: u64) -> bool {
        number + self.queues[Counter::Load as usize].in_order.len() as u64 <= self.loads_issued
    }

    pub fn has_pending_writes(&self) -> bool {
        self.pending_writes != 0
    }

    #[inline]
    pub fn must_be_ready(&self, registers: Registers) -> Checked {
        for register in registers {
            if self.writers[register] != [0; 4] {
                return Err(self.missing_wait(register));
            }
        }
        Ok(())
    }

    /// A load may aim at registers that an earlier one has yet to write, if it cannot overtake it.
    pub fn may_overwrite(&self, registers: Registers, counter: Counter) -> Checked {
        let unordered = &self.queues[counter as usize].unordered;
        for register in registers {
            let mut others = self.writers[register];
            let ours = std::mem::take(&mut others[counter as usize]);
            let overtakes =
                ours != 0 && unordered.iter().any(|op| op.destination.contains(&register));
            if others != [0; 4] || overtakes {
                return Err(self.missing_wait(register));
            }
        }
        Ok(())
    }

    #[cold]
    fn missing_wait(&self, register: usize) -> Box<Violation> {
        let counter = self.writers[register].iter().position(|&count| count != 0).unwrap_or(0);
        let (file, number) = match register.checked_sub(SCALAR_REGISTERS) {
            None => ('s', register),
            Some(row @ ..FIRST_AGPR) => ('v', row),
            Some(row) => ('a', row - FIRST_AGPR),
        };
        FaultKind::MissingWait.because(format_args!(
            "{file}{number} is used before a wait for the {} operation that loads it",
            COUNTER_NAMES[counter]
        ))
    }

    pub fn issue(&mut self, counted: Counted, destination: Registers, clock: &mut u64) {
        let Counted { counter, in_order, capacity, latency, .. } = counted;
        let queue = &mut self.queues[counter as usize];
        if in_order {
            self.loads_issued += u64::from(counter == Counter::Load);
            self.pending_writes -=
                retire(&mut queue.in_order, capacity - 1, &mut self.writers, counter, clock);
        } else if destination.is_empty() {
            // A full counter proves nothing about these, so a loop could pile them up for ever.
            queue.unordered.pop_back_if(|last| last.destination.is_empty());
        }
        let list = if in_order { &mut queue.in_order } else { &mut queue.unordered };
        for register in destination.clone() {
            self.writers[register][counter as usize] += 1;
        }
        self.pending_writes += destination.len();
        list.push_back(InFlight { destination, done_at: *clock + latency });
    }

    pub fn note_scalar_read(&mut self, counter: Counter, address: u64) {
        self.queues[counter as usize].scalar_reads.push(address);
    }

    /// Where the scalar loads in flight start. What follows may be only padding, or a gap between
    /// two loads that were merged.
    pub fn scalar_reads(&self) -> impl Iterator<Item = u64> {
        self.queues.iter().flat_map(|queue| &queue.scalar_reads).copied()
    }

    /// Stalls until at most `outstanding` operations of `counter` are left.
    pub fn wait(&mut self, counter: Counter, outstanding: usize, clock: &mut u64) {
        let queue = &mut self.queues[counter as usize];
        self.pending_writes -=
            retire(&mut queue.in_order, outstanding, &mut self.writers, counter, clock);
        if outstanding == 0 {
            queue.scalar_reads.clear();
            self.pending_writes -=
                retire(&mut queue.unordered, 0, &mut self.writers, counter, clock);
        }
    }
}

/// Ends all but the last `keep` operations, and returns how many registers they wrote.
fn retire(
    list: &mut VecDeque<InFlight>,
    keep: usize,
    writers: &mut [[u8; 4]; REGISTERS],
    counter: Counter,
    clock: &mut u64,
) -> usize {
    let mut written = 0;
    for operation in list.drain(..list.len().saturating_sub(keep)) {
        *clock = operation.done_at.max(*clock);
        written += operation.destination.len();
        for register in operation.destination {
            writers[register][counter as usize] -= 1;
        }
    }
    written
}
