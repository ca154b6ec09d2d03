//! Which registers are taken when, with updates and queries in logarithmic time.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use super::ranges::Point;

/// A set of the 256 registers of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RegisterSet {
    low: u128,
    high: u128,
}

impl RegisterSet {
    pub fn single(register: usize) -> Self {
        match register {
            ..128 => Self { low: 1 << register, high: 0 },
            _ => Self { low: 0, high: 1 << (register - 128) },
        }
    }

    pub fn below(end: usize) -> Self {
        let ones = |count: usize| !u128::MAX.unbounded_shl(count as u32);
        Self { low: ones(end), high: ones(end.saturating_sub(128)) }
    }

    /// The registers that are `phase` modulo `align`, which is a power of two.
    pub fn aligned(align: u8, phase: u8) -> Self {
        let pattern = match align {
            1 => u128::MAX,
            2 => u128::MAX / 0b11,
            _ => u128::MAX / 0b1111,
        };
        Self { low: pattern << phase, high: pattern << phase }
    }

    /// The set with each register's number lowered by `count`, which is below 128.
    pub fn lowered(self, count: usize) -> Self {
        let carried = self.high.unbounded_shl(128 - count as u32);
        Self { low: self.low >> count | carried, high: self.high >> count }
    }

    pub fn contains(self, register: usize) -> bool {
        register < 256 && self & Self::single(register) != Self::default()
    }

    pub fn lowest(self) -> Option<usize> {
        match self {
            Self { low: 0, high: 0 } => None,
            Self { low: 0, high } => Some(128 + high.trailing_zeros() as usize),
            Self { low, .. } => Some(low.trailing_zeros() as usize),
        }
    }
}

impl BitOr for RegisterSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self { low: self.low | other.low, high: self.high | other.high }
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self { low: self.low & other.low, high: self.high & other.high }
    }
}

impl Not for RegisterSet {
    type Output = Self;
    fn not(self) -> Self {
        Self { low: !self.low, high: !self.high }
    }
}

/// Two stretches overlap exactly if one holds the other's first point, so two segment trees
/// answer every query. Node 1 is the root, and the leaves are the points.
#[derive(Default)]
pub(super) struct Occupancy {
    /// Registers that are taken throughout a node's points.
    covering: Vec<RegisterSet>,
    /// Registers that become taken at one of a node's points.
    starting: Vec<RegisterSet>,
}

impl Occupancy {
    pub fn reset(&mut self, points: Point) {
        for tree in [&mut self.covering, &mut self.starting] {
            tree.clear();
            tree.resize(2 * points as usize, RegisterSet::default());
        }
    }

    pub fn take(&mut self, registers: RegisterSet, points: Range<Point>) {
        let leaves = self.leaves(points);
        for_ancestors(leaves.start, |node| self.starting[node] |= registers);
        for_cover(leaves, |node| self.covering[node] |= registers);
    }

    /// The registers that are taken at any of `points`.
    pub fn taken(&self, points: Range<Point>) -> RegisterSet {
        let leaves = self.leaves(points);
        let mut taken = RegisterSet::default();
        for_ancestors(leaves.start, |node| taken |= self.covering[node]);
        for_cover(leaves, |node| taken |= self.starting[node]);
        taken
    }

    fn leaves(&self, points: Range<Point>) -> Range<usize> {
        let first = self.covering.len() / 2;
        first + points.start as usize..first + points.end as usize
    }
}

fn for_ancestors(mut node: usize, mut visit: impl FnMut(usize)) {
    while node > 0 {
        visit(node);
        node /= 2;
    }
}

/// Visits the fewest nodes whose points are exactly those of `leaves`.
fn for_cover(leaves: Range<usize>, mut visit: impl FnMut(usize)) {
    let Range { mut start, mut end } = leaves;
    while start < end {
        if start % 2 == 1 {
            visit(start);
        }
        if end % 2 == 1 {
            visit(end - 1);
        }
        (start, end) = (start.div_ceil(2), end / 2);
    }
}
