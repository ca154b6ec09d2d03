//! What registers and memory hold before a kernel writes them.
//!
//! It is the same on every run, so that faults repeat, and differs from word to word, so that an
//! uninitialised value is neither zero nor uniform.

/// The garbage word with this number.
pub(crate) fn word(index: u32) -> u32 {
    let spread = index.wrapping_add(0x5bd1_e995).wrapping_mul(0x9e37_79b1);
    spread ^ (spread >> 15)
}

pub(crate) fn fill_words(words: &mut [u32], seed: u32) {
    for (index, slot) in words.iter_mut().enumerate() {
        *slot = word(seed.wrapping_add(index as u32));
    }
}

/// Makes `bytes` that long, and all garbage.
pub(crate) fn refill(bytes: &mut Vec<u8>, length: usize, seed: u32) {
    bytes.resize(length.next_multiple_of(4), 0);
    for (index, slot) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
        *slot = word(seed.wrapping_add(index as u32)).to_le_bytes();
    }
    bytes.truncate(length);
}
