//! Which physical registers are taken at each point, for placement to find a free one.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use crate::regalloc::ranges::Point;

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

/// Points are also taken in chunks of this many, so that long stretches cost less.
const CHUNK: usize = 64;

/// The state of 64 registers, one bit each. It is empty until one of them is taken.
#[derive(Default)]
struct Plane {
    points: Vec<u64>,
    chunks: Vec<Chunk>,
}

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// Taken for the whole chunk, which its points do not repeat.
    throughout: u64,
    anywhere: u64,
}

#[derive(Default)]
pub(super) struct InterferenceMatrix {
    planes: [Plane; 4],
    point_count: usize,
}

impl InterferenceMatrix {
    pub fn reset(&mut self, point_count: Point) {
        self.point_count = point_count as usize;
        for plane in &mut self.planes {
            plane.points.clear();
            plane.chunks.clear();
        }
    }

    #[inline]
    pub fn take(&mut self, register: usize, points: Range<Point>) {
        let (plane, bit) = (&mut self.planes[register / 64], 1 << (register % 64));
        if plane.points.is_empty() {
            plane.points.resize(self.point_count, 0);
            plane.chunks.resize(self.point_count.div_ceil(CHUNK), Chunk::default());
        }
        for part in split(points) {
            let chunk = &mut plane.chunks[part.start / CHUNK];
            chunk.anywhere |= bit;
            match part.len() {
                CHUNK => chunk.throughout |= bit,
                _ => plane.points[part].iter_mut().for_each(|point| *point |= bit),
            }
        }
    }

    /// The registers that are taken at any of `points`.
    #[inline]
    pub fn taken(&self, points: Range<Point>) -> RegisterSet {
        let mut words = [0; 4];
        for (word, plane) in words.iter_mut().zip(&self.planes) {
            if plane.points.is_empty() {
                continue;
            }
            for part in split(points.clone()) {
                let chunk = plane.chunks[part.start / CHUNK];
                *word |= match part.len() {
                    CHUNK => chunk.anywhere,
                    _ => plane.points[part].iter().fold(chunk.throughout, |all, point| all | point),
                };
            }
        }
        let [first, second, third, fourth] = words.map(u128::from);
        RegisterSet { low: first | second << 64, high: third | fourth << 64 }
    }
}

/// Cuts `points` at the ends of chunks.
fn split(points: Range<Point>) -> impl Iterator<Item = Range<usize>> {
    let (mut start, end) = (points.start as usize, points.end as usize);
    std::iter::from_fn(move || {
        let part = start..end.min((start / CHUNK + 1) * CHUNK);
        start = part.end;
        (!part.is_empty()).then_some(part)
    })
}
