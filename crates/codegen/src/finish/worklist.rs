//! The blocks that a data-flow analysis has yet to visit.
//!
//! The lowest index always comes first. Loops are contiguous, so a loop settles before the code
//! after it is looked at, and that code is usually visited once.

#[derive(Default)]
pub(super) struct Worklist {
    words: Vec<u64>,
    /// No word below this one has a bit set.
    first_word: usize,
}

impl Worklist {
    /// Empties the list, and makes room for indices below `count`.
    pub fn reset(&mut self, count: usize) {
        self.words.clear();
        self.words.resize(count.div_ceil(64), 0);
        self.first_word = 0;
    }

    pub fn insert(&mut self, index: usize) {
        self.words[index / 64] |= 1 << (index % 64);
        self.first_word = self.first_word.min(index / 64);
    }

    pub fn pop(&mut self) -> Option<usize> {
        self.first_word += self.words[self.first_word..].iter().position(|&word| word != 0)?;
        let word = &mut self.words[self.first_word];
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(self.first_word * 64 + bit)
    }
}
