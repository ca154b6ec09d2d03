//! Finds barriers that only part of a workgroup reaches.
//!
//! Work-items may return before a barrier, and in machine code that looks like skipping it. They
//! count as still running if they reach a later barrier, or make a store that the others make
//! after the barrier.

use rustc_hash::FxHashMap;

use super::Problem;
use crate::wave::MAX_WAVES;

/// The first barrier of a workgroup that some work-items missed.
struct Missed {
    barrier: u64,
    present: [u64; MAX_WAVES],
}

#[derive(Default)]
pub(super) struct Barriers {
    launched: [u64; MAX_WAVES],
    /// Each wave's lanes at the barrier that is filling, and that barrier's address.
    arrived: [(u64, u64); MAX_WAVES],
    missed: Option<Missed>,
    /// The lanes that have made each store since the last barrier that all reached, by its address
    /// and their wave. After a missed barrier, only those that missed it are added.
    stores: FxHashMap<(u64, usize), u64>,
    /// The stores of the work-items that were at the missed barrier, after it.
    later_stores: Vec<u64>,
}

impl Barriers {
    /// Takes each wave's lanes.
    pub fn new(launched: impl Iterator<Item = u64>) -> Self {
        let mut barriers = Self::default();
        barriers.launched.iter_mut().zip(launched).for_each(|(all, lanes)| *all = lanes);
        barriers
    }

    pub fn arrive(&mut self, wave: usize, lanes: u64, pc: u64) {
        self.arrived[wave] = (lanes & self.launched[wave], pc);
    }

    pub fn store(&mut self, wave: usize, lanes: u64, pc: u64) {
        let present = self.missed.as_ref().map_or(0, |missed| missed.present[wave]);
        *self.stores.entry((pc, wave)).or_default() |= lanes & !present;
        if let (Err(position), 1..) = (self.later_stores.binary_search(&pc), lanes & present) {
            self.later_stores.insert(position, pc);
        }
    }

    /// A problem comes with its two instructions.
    pub fn complete(&mut self) -> Option<(Problem, [u64; 2])> {
        let arrived = std::mem::take(&mut self.arrived);
        let mut places = arrived.iter().filter(|(lanes, _)| *lanes != 0).map(|&(_, pc)| pc);
        let (barrier, present) = (places.next()?, arrived.map(|(lanes, _)| lanes));
        let mut other = places.find(|&pc| pc != barrier);
        match &self.missed {
            Some(missed)
                if present.iter().zip(missed.present).any(|(now, then)| now & !then != 0) =>
            {
                other = Some(missed.barrier);
            }
            Some(_) => {}
            None if present == self.launched => self.stores.clear(),
            None => self.missed = Some(Missed { barrier, present }),
        }
        other.map(|other| (Problem::DifferentBarriers, [other, barrier]))
    }

    pub fn end_workgroup(&self) -> Option<(Problem, [u64; 2])> {
        let Missed { barrier, present } = self.missed.as_ref()?;
        let by_absent =
            self.stores.iter().filter(|((_, wave), lanes)| *lanes & !present[*wave] != 0);
        let stores = by_absent.map(|(&(pc, _), _)| pc);
        let shared = stores.filter(|pc| self.later_stores.binary_search(pc).is_ok()).min()?;
        Some((Problem::SkippedBarrier, [*barrier, shared]))
    }
}
