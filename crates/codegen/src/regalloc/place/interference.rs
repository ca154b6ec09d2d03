//! Which physical registers are taken at each point, for placement to find a free one.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use crate::regalloc::groups::{Group, Groups};
use crate::regalloc::ranges::Point;

/// A set of the 256 registers of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RegisterSet([u64; 4]);

impl RegisterSet {
    pub fn single(register: usize) -> Self {
        let mut set = Self::default();
        set.insert(register);
        set
    }

    fn insert(&mut self, register: usize) {
        self.0[register / 64 % 4] |= 1 << (register % 64);
    }

    #[inline]
    pub fn below(end: usize) -> Self {
        Self(from_fn(|word| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word) as u32)))
    }

    /// The registers that are `phase` modulo `align`, which is a power of two.
    pub fn aligned(align: u8, phase: u8) -> Self {
        let pattern = match align {
            1 => u64::MAX,
            2 => u64::MAX / 0b11,
            _ => u64::MAX / 0b1111,
        };
        Self([pattern << phase; 4])
    }

    /// The set with each register's number lowered by `count`.
    #[inline]
    pub fn lowered(self, count: usize) -> Self {
        let word = |index: usize| u128::from(*self.0.get(index + count / 64).unwrap_or(&0));
        Self(from_fn(|index| ((word(index + 1) << 64 | word(index)) >> (count % 64)) as u64))
    }

    pub fn contains(self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    pub fn lowest(self) -> Option<usize> {
        self.find(|_| true)
    }

    /// The lowest register that `is_wanted`.
    #[inline]
    pub fn find(self, mut is_wanted: impl FnMut(usize) -> bool) -> Option<usize> {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                let register = 64 * index + word.trailing_zeros() as usize;
                if is_wanted(register) {
                    return Some(register);
                }
                word &= word - 1;
            }
        }
        None
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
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
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Not for RegisterSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

/// Points come in chunks of this many, which are the bits of a word.
const CHUNK: Point = u64::BITS;

/// Some points of one chunk, at which the register at `offset` from a base is wanted.
#[derive(Clone, Copy)]
struct Patch {
    offset: u32,
    chunk: u32,
    points: u64,
}

/// When each of some neighbouring registers is wanted.
#[derive(Default)]
pub(super) struct Footprint(Vec<Patch>);

impl Footprint {
    /// Becomes that of a group. If `spread`, each value lasts while its register is busy.
    #[inline]
    pub fn trace(&mut self, group: &Group, groups: &Groups, spread: bool) {
        self.clear();
        for (offset, web) in group.members() {
            let mut spans = &groups.webs[web].spans[..];
            while let [span, later @ ..] = spans {
                let lingers = spread && later.first().is_none_or(|next| next.start != span.end);
                let end = if lingers { span.end.max(span.busy_until) } else { span.end };
                self.add(offset, span.start..end);
                spans = later;
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, offset: usize, Range { mut start, end }: Range<Point>) {
        while start < end {
            let (offset, chunk) = (offset as u32, start / CHUNK);
            let stop = end.min((chunk + 1) * CHUNK);
            let points = u64::MAX >> (CHUNK - (stop - start)) << (start % CHUNK);
            match self.0.last_mut() {
                Some(last) if (last.offset, last.chunk) == (offset, chunk) => last.points |= points,
                _ => self.0.push(Patch { offset, chunk, points }),
            }
            start = stop;
        }
    }
}

/// The registers that are taken in a chunk.
#[derive(Clone, Copy, Default)]
struct Summary {
    throughout: RegisterSet,
    anywhere: RegisterSet,
}

/// The summaries rule out most registers at once, and the rest are tried one by one.
#[derive(Default)]
pub(super) struct InterferenceMatrix {
    summaries: Vec<Summary>,
    /// For each register up to the highest that is taken, a word for each chunk.
    points: Vec<u64>,
}

impl InterferenceMatrix {
    pub fn reset(&mut self, point_count: Point) {
        self.summaries.clear();
        self.summaries.resize(point_count.div_ceil(CHUNK) as usize, Summary::default());
        self.points.clear();
    }

    #[inline]
    pub fn take(&mut self, footprint: &Footprint, base: usize) {
        let chunks = self.summaries.len();
        for patch in &footprint.0 {
            let (register, chunk) = (base + patch.offset as usize, patch.chunk as usize);
            if self.points.len() <= register * chunks {
                self.points.resize((register + 8) * chunks, 0);
            }
            let (points, summary) =
                (&mut self.points[register * chunks + chunk], &mut self.summaries[chunk]);
            *points |= patch.points;
            summary.anywhere.insert(register);
            if *points == u64::MAX {
                summary.throughout.insert(register);
            }
        }
    }

    /// All the bases at which a footprint is free, and some at which it is not.
    #[inline]
    pub fn candidates(&self, footprint: &Footprint) -> RegisterSet {
        let [mut all, mut own] = [RegisterSet::default(); 2];
        let mut patches = &footprint.0[..];
        while let [patch, later @ ..] = patches {
            let summary = &self.summaries[patch.chunk as usize];
            own |= if patch.points == u64::MAX { summary.anywhere } else { summary.throughout };
            if later.first().is_none_or(|next| next.offset != patch.offset) {
                let own = std::mem::take(&mut own);
                all |= if patch.offset == 0 { own } else { own.lowered(patch.offset as usize) };
            }
            patches = later;
        }
        !all
    }

    #[inline]
    pub fn is_free(&self, footprint: &Footprint, base: usize) -> bool {
        footprint.0.iter().all(|patch| {
            let row = (base + patch.offset as usize) * self.summaries.len();
            self.points.get(row + patch.chunk as usize).is_none_or(|it| it & patch.points == 0)
        })
    }

    /// The lowest of `bases` at which a footprint is free.
    pub fn lowest_free(&self, footprint: &Footprint, bases: RegisterSet) -> Option<usize> {
        (bases & self.candidates(footprint)).find(|base| self.is_free(footprint, base))
    }

    /// Those of `bases` at which a footprint is free.
    pub fn free(&self, footprint: &Footprint, bases: RegisterSet) -> RegisterSet {
        let mut free = RegisterSet::default();
        (bases & self.candidates(footprint)).find(|base| {
            if self.is_free(footprint, base) {
                free.insert(base);
            }
            false
        });
        free
    }
}
