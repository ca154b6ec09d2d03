//! Moves the data of a memory instruction, once its lanes' offsets are known to be valid.

use super::atomic::Update;
use crate::alu::Column;
use crate::mnemonic::Type;
use crate::races::Touch;
use crate::sanitize::{Access, Region, Sanitizer};
use crate::wave::{Row, Wave, lanes};

/// The half of a register that a `d16` load writes.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub shift: u32,
    /// The bits that it leaves alone. With ECC, memory writes whole registers.
    pub kept: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Load { half: Option<Half> },
    Store { shift: u32 },
    Atomic { update: Update, expected: Option<usize>, returned: Option<usize> },
}

/// What one lane moves at one address.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub direction: Direction,
    pub ty: Type,
    pub size: usize,
}

/// Lanes that access the same piece of memory.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub lanes: u64,
    /// The first register of the data.
    pub row: usize,
    pub reversed: bool,
}

impl Group {
    /// Visits each lane in turn, and returns those for which `visit` is true.
    #[inline]
    fn select(self, mut visit: impl FnMut(usize) -> bool) -> u64 {
        let (order, flip) =
            if self.reversed { (self.lanes.reverse_bits(), 63) } else { (self.lanes, 0) };
        lanes(order)
            .map(|lane| lane ^ flip)
            .fold(0, |mask, lane| mask | u64::from(visit(lane)) << lane)
    }
}

impl Transfer {
    pub fn writes(&self) -> bool {
        !matches!(self.direction, Direction::Load { .. })
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.direction, Direction::Atomic { .. })
    }

    /// What `lanes` did, for the race detector.
    pub fn touches(&self, lanes: u64, changed: u64) -> [(Touch, u64); 2] {
        match self.direction {
            Direction::Load { .. } => [(Touch::Read, lanes), (Touch::Read, 0)],
            Direction::Store { .. } => {
                [(Touch::Write, changed), (Touch::Rewrite, lanes & !changed)]
            }
            Direction::Atomic { .. } => [(Touch::Atomic, lanes), (Touch::Atomic, 0)],
        }
    }

    /// Gives the lanes the result of an access that is out of a buffer's range.
    pub fn return_zero(&self, group: Group, vectors: &mut [Row]) {
        let row = match self.direction {
            Direction::Load { .. } => group.row,
            Direction::Atomic { returned: Some(row), .. } => row,
            Direction::Atomic { .. } | Direction::Store { .. } => return,
        };
        let kept = match self.direction {
            Direction::Load { half: Some(half) } => half.kept,
            _ => 0,
        };
        for row in &mut vectors[row..][..self.size.div_ceil(4)] {
            lanes(group.lanes).for_each(|lane| row[lane] &= kept);
        }
    }

    /// What the sanitizer is told of these lanes.
    pub fn seen_as<'a>(&self, region: Region, lanes: u64, offsets: &'a Column) -> Access<'a> {
        let reads = !matches!(self.direction, Direction::Store { .. });
        Access { region, lanes, offsets, base: 0, size: self.size, reads, writes: self.writes() }
    }

    /// [`Self::run`], in view of the sanitizer if there is one.
    #[inline]
    pub fn run_watched(
        &self,
        sanitizer: Option<&mut Sanitizer>,
        group: Group,
        access: Access,
        (memory, unwritten): (&mut [u8], &[bool]),
        wave: &mut Wave,
    ) -> u64 {
        let Some(sanitizer) = sanitizer else {
            return self.run(group, access.offsets, memory, &mut wave.vectors);
        };
        if let (Direction::Store { shift }, Region::Lds) = (self.direction, access.region) {
            let rows = &wave.vectors[group.row..][..self.size.div_ceil(4)];
            let data =
                |lane: usize| rows.iter().rfold(0, |all, row| all << 32 | u128::from(row[lane]));
            sanitizer
                .check_lanes(wave, &access, |lane| data(lane) >> shift << (128 - 8 * self.size));
        }
        let undo = sanitizer.before(wave, &access, memory, unwritten);
        let changed = self.run(group, access.offsets, memory, &mut wave.vectors);
        undo.apply(memory);
        sanitizer.after(wave, &access, changed);
        changed
    }

    /// Returns the lanes that changed `memory`.
    pub fn run(
        &self,
        group: Group,
        offsets: &Column,
        memory: &mut [u8],
        vectors: &mut [Row],
    ) -> u64 {
        let (size, row) = (self.size, group.row);
        let bytes = |lane: usize| offsets[lane] as usize..offsets[lane] as usize + size;
        let word = |lane: usize, index: usize| {
            let start = offsets[lane] as usize + 4 * index;
            start..start + 4
        };
        match self.direction {
            Direction::Load { .. } if size >= 4 => {
                for (index, row) in vectors[row..][..size / 4].iter_mut().enumerate() {
                    for lane in lanes(group.lanes) {
                        let mut loaded = [0; 4];
                        loaded.copy_from_slice(&memory[word(lane, index)]);
                        row[lane] = u32::from_le_bytes(loaded);
                    }
                }
                0
            }
            Direction::Load { half } => {
                for lane in lanes(group.lanes) {
                    let value = self.ty.extend(little_endian(&memory[bytes(lane)])) as u32;
                    let register = &mut vectors[row][lane];
                    *register = half.map_or(value, |Half { shift, kept }| {
                        (*register & kept) | (value & 0xffff) << shift
                    });
                }
                0
            }
            Direction::Store { .. } if size >= 4 => group.select(|lane| {
                let rows = vectors[row..][..size / 4].iter().enumerate();
                rows.fold(false, |changed, (index, row)| {
                    changed | overwrite(&mut memory[word(lane, index)], &row[lane].to_le_bytes())
                })
            }),
            Direction::Store { shift } => group.select(|lane| {
                overwrite(
                    &mut memory[bytes(lane)],
                    &(vectors[row][lane] >> shift).to_le_bytes()[..size],
                )
            }),
            Direction::Atomic { update, expected, returned } => group.select(|lane| {
                let operand = |first: usize| {
                    vectors[first..][..size / 4]
                        .iter()
                        .rfold(0, |value, row| value << 32 | u64::from(row[lane]))
                };
                let old = little_endian(&memory[bytes(lane)]);
                let new = update(self.ty, old, operand(row), expected.map_or(0, operand));
                if let Some(first) = returned {
                    for (index, row) in vectors[first..][..size / 4].iter_mut().enumerate() {
                        row[lane] = (old >> (32 * index)) as u32;
                    }
                }
                overwrite(&mut memory[bytes(lane)], &new.to_le_bytes()[..size])
            }),
        }
    }
}

/// Returns whether anything changed.
#[inline]
fn overwrite(old: &mut [u8], new: &[u8]) -> bool {
    let changed = old != new;
    old.copy_from_slice(new);
    changed
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
