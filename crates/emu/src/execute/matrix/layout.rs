//! Which lane holds which element, as AMD's Matrix Instruction Calculator has it.
//!
//! A lane holds part of one row of A and the same part of one column of B, so the order of the terms
//! matters only where scales or two formats tell them apart.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// RDNA3: both halves of the wave hold all of A and B. D's rows alternate between the halves,
    /// one element to a register.
    Replicated,
    /// RDNA4: each half holds half of the terms, and eight rows of D.
    Halved,
    /// CDNA: each group of lanes holds its share of the terms. D's rows go round the groups in fours.
    Grouped,
    /// CDNA with `f64`, whose rows go round singly.
    GroupedSingly,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub family: Family,
    pub lanes: usize,
    /// The rows and columns of one block of D.
    pub side: usize,
    pub terms: usize,
    pub blocks: usize,
}

/// No load fetches more of a lane's consecutive terms than this.
const RUN_BITS: usize = 128;

impl Layout {
    /// The rows of A in all blocks. Each has one lane in every group, and so has each column of B.
    pub fn lines(self) -> usize {
        self.side * self.blocks
    }

    /// How many elements of A, or of B, a lane holds.
    pub fn factors_per_lane(self) -> usize {
        if self.family == Family::Replicated {
            self.terms
        } else {
            self.terms * self.lines() / self.lanes
        }
    }

    pub fn results_per_lane(self) -> usize {
        self.side * self.lines() / self.lanes
    }

    /// The term that is a lane's element `index`, of so many bits. Thirty-two bytes are two runs,
    /// and all groups' first runs come first.
    pub fn term(self, lane: usize, index: usize, bits: usize) -> usize {
        let (group, groups, count) =
            (lane / self.lines(), self.lanes / self.lines(), self.factors_per_lane());
        let run = if bits == 8 { count.min(RUN_BITS / bits) } else { count };
        if self.family == Family::Replicated {
            index
        } else {
            (index / run * groups + group) * run + index % run
        }
    }

    /// The block and the row of D that is a lane's element `index`. The column is `lane % side`.
    pub fn result(self, lane: usize, index: usize) -> (usize, usize) {
        let (group, groups) = (lane / self.side, self.lanes / self.side);
        match self.family {
            Family::Replicated => (0, 2 * index + group),
            Family::Halved => (0, 8 * group + index),
            Family::Grouped => {
                let row = (index / 4 * groups + group) * 4 + index % 4;
                (row / self.side, row % self.side)
            }
            Family::GroupedSingly => (group % self.blocks, index * groups + group / self.blocks),
        }
    }
}

/// The lane whose B stands in for a lane's own under `blgp`.
pub(super) fn lane_of_b(pattern: u8, lane: usize) -> usize {
    match usize::from(pattern) {
        0 => lane,
        half @ (1 | 2) => 32 * (half - 1) + lane % 32,
        3 => (lane + 16) % 64,
        quarter => 16 * (quarter - 4) + lane % 16,
    }
}
