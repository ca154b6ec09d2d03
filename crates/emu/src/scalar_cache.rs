//! The scalar cache, which vector stores do not update.
//!
//! A scalar load may therefore miss a store that came before it. Here it always does, if the store
//! was by its own wave or by its workgroup before a barrier: the cases where a compiler must use a
//! vector load. Other stores race with the load, and are seen, as a vector load would see them.

use std::ops::Range;

/// Who is running. A wave has a new stamp after each barrier, and stamps only grow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamps {
    /// The first one since the cache was last empty.
    filled: u64,
    /// That of wave 0, now.
    phase: u64,
    wave: u64,
}

impl Stamps {
    pub fn barrier(&mut self) {
        self.phase += crate::wave::MAX_WAVES as u64;
    }

    pub fn invalidate(&mut self) {
        self.barrier();
        self.filled = self.phase;
    }

    pub fn switch_to(&mut self, wave: usize) {
        self.wave = wave as u64;
    }
}

/// A buffer's overwritten words. It takes no room until a kernel writes the buffer.
#[derive(Default)]
pub(crate) struct StaleWords {
    /// Who last wrote each word.
    writers: Vec<u64>,
    /// What it held when the cache was filled.
    values: Vec<[u8; 4]>,
}

impl StaleWords {
    /// Called before `written` is overwritten in `bytes`.
    #[inline]
    pub fn remember(&mut self, stamps: Stamps, bytes: &[u8], written: Range<usize>) {
        if self.writers.is_empty() {
            let words = bytes.len().div_ceil(4);
            (self.writers, self.values) = (vec![0; words], vec![[0; 4]; words]);
        }
        for word in written.start / 4..written.end.div_ceil(4) {
            if self.writers[word] < stamps.filled {
                let tail = &bytes[word * 4..];
                let partial = || std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0));
                self.values[word] = tail.first_chunk().copied().unwrap_or_else(partial);
            }
            self.writers[word] = stamps.phase + stamps.wave;
        }
    }

    /// Puts the old values in `loaded`, which was read from `start` on.
    pub fn restore(&self, stamps: Stamps, start: usize, loaded: &mut [u8]) {
        for (byte, offset) in loaded.iter_mut().zip(start..self.values.len() * 4) {
            let writer = self.writers[offset / 4];
            if writer == stamps.phase + stamps.wave
                || (stamps.filled..stamps.phase).contains(&writer)
            {
                *byte = self.values[offset / 4][offset % 4];
            }
        }
    }
}
