//! The words of LDS that loads from memory have yet to write.
//!
//! As with registers, such a load's data is stored at once, but no wave may touch it until a wait
//! by the load's own wave proves that it has arrived. Words that it leaves as they were don't count.

use crate::alu::Column;
use crate::error::{Checked, FaultKind};
use crate::races::{RaceDetector, Touch};
use crate::wave::{Wave, lanes};

pub(crate) struct Arrival {
    pub wave: usize,
    /// How many of its wave's loads have been issued, this one included.
    pub number: u64,
    pub lanes: u64,
    pub addresses: Column,
    pub size: usize,
}

#[derive(Default)]
pub(crate) struct Arrivals {
    pending: Vec<Arrival>,
    /// For each word of LDS, how many of those will write it.
    writers: Vec<u16>,
}

fn words(address: u64, size: usize) -> std::ops::Range<usize> {
    address as usize / 4..(address as usize + size).div_ceil(4)
}

impl Arrival {
    fn words(&self) -> impl Iterator<Item = usize> {
        lanes(self.lanes).flat_map(|lane| words(self.addresses[lane], self.size))
    }
}

impl Arrivals {
    pub fn clear(&mut self) {
        self.pending.clear();
        self.writers.clear();
    }

    pub fn add(&mut self, arrival: Arrival, lds_bytes: usize) {
        self.writers.resize(lds_bytes.div_ceil(4), 0);
        arrival.words().for_each(|word| self.writers[word] += 1);
        self.pending.push(arrival);
    }

    /// Ends the loads that `wave` has waited for. Other waves see them only after a later barrier.
    pub fn settle(&mut self, wave: &Wave, races: &mut RaceDetector) -> Checked {
        let is_done = |it: &mut Arrival| it.wave == wave.index && wave.waits.has_loaded(it.number);
        for arrival in self.pending.extract_if(.., is_done) {
            arrival.words().for_each(|word| self.writers[word] -= 1);
            races.touch(
                wave.index,
                Touch::Write,
                arrival.lanes,
                &arrival.addresses,
                arrival.size,
            )?;
        }
        Ok(())
    }

    /// The access lies inside LDS.
    pub fn must_have_arrived(&self, among: u64, addresses: &Column, size: usize) -> Checked {
        if self.pending.is_empty() {
            return Ok(());
        }
        let is_early = |&lane: &usize| words(addresses[lane], size).any(|it| self.writers[it] != 0);
        lanes(among).find(is_early).map_or(Ok(()), |lane| {
            let address = addresses[lane];
            let message = format_args!(
                "LDS at {address:#x} is used before a wait for the load that writes it"
            );
            Err(FaultKind::MissingWait.because(message).in_lane(lane))
        })
    }
}
