//! Finds LDS accesses of different waves that nothing orders.
//!
//! A barrier orders everything, and starts a new phase. Within a phase, atomics order waves as in
//! a vector-clock detector with one lock: each is taken as a release and an acquire. That claims
//! more order than there is, so it can hide a race but not invent one.
//!
//! Machine code has no atomic loads and stores, only plain ones, so two guesses are made. A read
//! of a word that an atomic has changed in this phase is an atomic load. A write to a word that
//! the same wave has changed atomically in this phase is an atomic store, as in an unlock.

use std::ops::Range;

use crate::alu::Column;
use crate::error::{Checked, FaultKind};
use crate::wave::{MAX_LANES, MAX_WAVES, lanes};

/// Bounds the memory of a long loop that only reads.
const MAX_DEFERRED_READS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    /// A write that leaves the bytes as they were, so that its order does not matter.
    Rewrite,
    Write,
    Atomic,
}

/// Some waves, and when the first of them made its access.
#[derive(Clone, Copy, Default)]
struct Accesses {
    waves: u32,
    since: u32,
}

impl Accesses {
    fn add(&mut self, wave: usize, now: u32) {
        if self.waves == 0 {
            self.since = now;
        }
        self.waves |= 1 << wave;
    }
}

/// What has happened in one phase to a word, or to a byte once the word is `split`.
#[derive(Clone, Copy, Default)]
struct History {
    phase: u64,
    /// Those that wrote the present value.
    writers: Accesses,
    readers: Accesses,
    atomic_waves: u32,
    split: bool,
}

#[derive(Default)]
struct Clocks {
    now: u32,
    /// When each wave last released.
    released: [u32; MAX_WAVES],
    /// For each wave, `released` as it was at that wave's last acquire.
    acquired: Vec<[u32; MAX_WAVES]>,
}

impl Clocks {
    /// Those of the accesses that are not ordered before what `wave` does now.
    #[inline]
    fn unordered(&self, accesses: Accesses, wave: usize) -> u32 {
        let others = accesses.waves & !(1 << wave);
        if others == 0 || self.now == 0 {
            return others;
        }
        lanes(others.into())
            .filter(|&other| self.acquired[wave][other] <= accesses.since)
            .fold(0, |waves, other| waves | 1 << other)
    }

    /// Records the access, or returns the waves that it conflicts with and what they did.
    #[inline]
    fn record(
        &mut self,
        history: &mut History,
        wave: usize,
        touch: Touch,
    ) -> Result<(), (u32, &'static str)> {
        let touch = match touch {
            Touch::Read if history.atomic_waves != 0 => {
                self.acquired[wave] = self.released;
                return Ok(());
            }
            Touch::Write | Touch::Rewrite if history.atomic_waves & (1 << wave) != 0 => {
                self.synchronise(wave);
                return Ok(());
            }
            touch => touch,
        };
        // One ordered writer is enough, since they all wrote the same value.
        let writers = self.unordered(history.writers, wave);
        if touch != Touch::Rewrite && writers != 0 && writers == history.writers.waves {
            return Err((writers, "a write"));
        }
        match touch {
            Touch::Read => history.readers.add(wave, self.now),
            Touch::Rewrite if history.writers.waves == 0 => {}
            Touch::Rewrite => history.writers.add(wave, self.now),
            Touch::Atomic => history.atomic_waves |= 1 << wave,
            Touch::Write => {
                if let readers @ 1.. = self.unordered(history.readers, wave) {
                    return Err((readers, "a read"));
                }
                let atomics = Accesses { waves: history.atomic_waves, since: 0 };
                if let atomics @ 1.. = self.unordered(atomics, wave) {
                    return Err((atomics, "an atomic"));
                }
                history.writers = Accesses { waves: 1 << wave, since: self.now };
                history.readers = Accesses::default();
            }
        }
        Ok(())
    }

    fn synchronise(&mut self, wave: usize) {
        self.now = self.now.saturating_add(1);
        self.released[wave] = self.now;
        self.acquired[wave] = self.released;
    }
}

#[derive(Default)]
pub(crate) struct RaceDetector {
    enabled: bool,
    phase: u64,
    clocks: Clocks,
    words: Vec<History>,
    bytes: Vec<History>,
    /// Whether this phase has had anything but reads.
    disturbed: bool,
    /// Until then its reads are only listed, and most lists are thrown away at the next barrier.
    deferred: Vec<WaveAccess>,
}

#[derive(Clone, Copy)]
struct WaveAccess {
    wave: usize,
    lanes: u64,
    addresses: [u32; MAX_LANES],
    size: usize,
}

impl RaceDetector {
    pub fn start_workgroup(&mut self, enabled: bool, waves: usize, lds_bytes: usize) {
        self.enabled = enabled && waves > 1 && lds_bytes > 0;
        if self.enabled {
            self.words.resize(lds_bytes.div_ceil(4), History::default());
            self.clocks.acquired.resize(waves, [0; MAX_WAVES]);
            self.barrier();
        }
    }

    pub fn barrier(&mut self) {
        self.phase += 1;
        self.disturbed = false;
        self.deferred.clear();
        if self.clocks.now != 0 {
            self.clocks.now = 0;
            self.clocks.released.fill(0);
            self.clocks.acquired.fill([0; MAX_WAVES]);
        }
    }

    /// `wave` has done an atomic, in any memory.
    pub fn synchronise(&mut self, wave: usize) -> Checked {
        if self.enabled {
            self.catch_up()?;
            self.clocks.synchronise(wave);
        }
        Ok(())
    }

    /// Notes an access by some lanes, which lies inside LDS.
    pub fn touch(
        &mut self,
        wave: usize,
        touch: Touch,
        lanes: u64,
        addresses: &Column,
        size: usize,
    ) -> Checked {
        if !self.enabled || lanes == 0 {
            return Ok(());
        }
        let access =
            WaveAccess { wave, lanes, addresses: addresses.map(|address| address as u32), size };
        if touch == Touch::Read && !self.disturbed && self.deferred.len() < MAX_DEFERRED_READS {
            self.deferred.push(access);
            return Ok(());
        }
        self.catch_up()?;
        self.record(&access, touch)
    }

    fn catch_up(&mut self) -> Checked {
        self.disturbed = true;
        while let Some(read) = self.deferred.pop() {
            self.record(&read, Touch::Read)?;
        }
        Ok(())
    }

    fn record(&mut self, access: &WaveAccess, touch: Touch) -> Checked {
        let mut previous = None;
        for lane in lanes(access.lanes) {
            let address = access.addresses[lane] as usize;
            if previous.replace(address) == Some(address) {
                continue;
            }
            if let Err((waves, what)) =
                self.touch_words(access.wave, address..address + access.size, touch)
            {
                let other = waves.trailing_zeros();
                let message = format_args!(
                    "LDS race at {address:#x}: no barrier separates this from {what} by wave {other}"
                );
                return Err(FaultKind::Race.because(message).in_lane(lane));
            }
        }
        Ok(())
    }

    #[inline]
    fn touch_words(
        &mut self,
        wave: usize,
        range: Range<usize>,
        touch: Touch,
    ) -> Result<(), (u32, &'static str)> {
        let word_count = self.words.len();
        for word in range.start / 4..range.end.div_ceil(4) {
            let history = &mut self.words[word];
            if history.phase != self.phase {
                *history = History { phase: self.phase, ..History::default() };
            }
            let part = range.start.max(word * 4)..range.end.min(word * 4 + 4);
            if part.len() == 4 && !history.split {
                self.clocks.record(history, wave, touch)?;
                continue;
            }
            if !history.split {
                self.bytes.resize(word_count * 4, History::default());
                self.bytes[word * 4..][..4].fill(*history);
                history.split = true;
            }
            for byte in &mut self.bytes[part] {
                self.clocks.record(byte, wave, touch)?;
            }
        }
        Ok(())
    }
}
