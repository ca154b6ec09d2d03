//! A program's dominators and loops. Its blocks are in reverse postorder with loops contiguous, so
//! a loop is the blocks from a header to its last latch.

use crate::regalloc::program::Program;

pub(super) struct Nest {
    pub dominators: Vec<usize>,
    /// For each block, the last block of the loop that it heads, or itself.
    pub ends: Vec<usize>,
    /// For each block, the header of its innermost loop.
    innermost: Vec<Option<usize>>,
}

impl Nest {
    pub fn of(program: &Program) -> Self {
        let mut nest = Self { dominators: Vec::new(), ends: Vec::new(), innermost: Vec::new() };
        let mut open: Vec<usize> = Vec::new();
        for block in 0..program.blocks.len() {
            let preds = program.preds(block).iter().map(|pred| pred.index());
            // Taking the latest first makes the common dominator only ever rise.
            let earlier = preds.clone().rev().filter(|&pred| pred < block);
            let dominator = earlier.reduce(|first, second| nest.common_dominator(first, second));
            nest.dominators.push(dominator.unwrap_or(0));

            while open.pop_if(|header| nest.ends[*header] < block).is_some() {}
            let latch = preds.filter(|&pred| pred >= block).max();
            nest.ends.push(latch.unwrap_or(block));
            open.extend(latch.map(|_| block));
            nest.innermost.push(open.last().copied());
        }
        nest
    }

    pub fn common_dominator(&self, mut first: usize, mut second: usize) -> usize {
        while first != second {
            let later = if first > second { &mut first } else { &mut second };
            *later = self.dominators[*later];
        }
        first
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.innermost[block] == Some(block)
    }

    /// The headers of the loops around `block`, innermost first.
    pub fn loops(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block], |&header| {
            // A header's dominator may be in a loop that ends before it.
            let mut outer = self.innermost[self.dominators[header]];
            while let Some(ended) = outer.filter(|&outer| self.ends[outer] < header) {
                outer = self.innermost[self.dominators[ended]];
            }
            outer
        })
    }

    pub fn leaves_loop(&self, from: usize, to: usize) -> bool {
        self.innermost[from].is_some_and(|header| !(header..=self.ends[header]).contains(&to))
    }
}
