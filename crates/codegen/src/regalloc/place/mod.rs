//! Puts groups in the real files, and spilled values in whatever AGPRs are then free.
//!
//! The highest register in use decides how many waves fit, so each group goes as low as it can.

mod interference;
mod slots;
mod split;

use std::cmp::Reverse;

use amdgpu_isa::VCC;

use super::bank::Home;
use super::constraints::File;
use super::groups::{Group, Groups};
use super::program::{Program, Storage};
use super::ranges::{PieceId, Point, Ranges, Source};
use crate::sort::SortCompactly;
use interference::{Footprint, InterferenceMatrix, RegisterSet};
use split::{Hop, Splitter, Stay};

/// Homes are numbered from the registers on through the AGPRs to the slots.
const FIRST_ACCUMULATOR: u32 = 256;
const FIRST_SLOT: u32 = 512;
const UNPLACED: u32 = u32::MAX;
/// Enough for any group's index or any point, given the limit on values.
const INDEX_BITS: u32 = 28;

/// How groups are placed. Neither of the dense ways is always the denser.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Strategy {
    /// Widest first, spending registers to avoid waits and to allow dual issue.
    #[default]
    Spread,
    WidestFirst,
    EarliestFirst,
}

/// What is taken of one file.
#[derive(Default)]
pub(super) struct Occupied {
    /// One past the highest ordinary register in use.
    pub count: u16,
    matrix: InterferenceMatrix,
}

#[derive(Default)]
pub(super) struct Placement {
    pub registers: Occupied,
    pub accumulators: Occupied,
    /// The groups that did not fit.
    pub left_over: Vec<u32>,
    /// Whether a group may move from one place to another, and the moves of those that do.
    pub may_split: bool,
    pub hops: Vec<Hop>,
    /// For each web that does not move.
    homes: Vec<u32>,
    /// For the others, in order.
    stays: Vec<Stay>,
    strategy: Strategy,
    /// For each web, another whose register it would like.
    hints: Vec<u32>,
    /// For each web, the head of its list in `rivals`.
    first_rivals: Vec<u32>,
    /// A web whose parity another would like to avoid, and the next entry of that one's list.
    rivals: Vec<(u32, u32)>,
    /// Each is a sort key, with a group's index in its low [`INDEX_BITS`].
    queue: Vec<u64>,
    /// That of the group that is being placed.
    footprint: Footprint,
}

impl Placement {
    /// Returns whether everything fits in `file`.
    pub fn place(
        &mut self,
        program: &Program,
        ranges: &Ranges,
        groups: &Groups,
        file: &File,
        strategy: Strategy,
    ) -> bool {
        self.homes.clear();
        self.homes.resize(groups.webs.len(), UNPLACED);
        self.strategy = strategy;
        for occupied in [&mut self.registers, &mut self.accumulators] {
            occupied.count = 0;
            occupied.matrix.reset(ranges.point_count());
        }
        self.place_masks(program, ranges, groups, file);
        self.find_hints(program, ranges, groups);

        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        for (group, index) in groups.groups.iter().zip(0..) {
            let mut start = Point::MAX;
            for (_, id) in group.members() {
                let web = &groups.webs[id];
                if let Some(span) = web.spans.first()
                    && web.storage != Storage::Slot
                    && self.homes[id] == UNPLACED
                {
                    start = start.min(span.start);
                }
            }
            let narrowness = u64::from(u8::MAX - group.width() as u8);
            let key = match strategy {
                _ if start == Point::MAX => continue,
                _ if group.pinned => 0,
                Strategy::Spread | Strategy::WidestFirst => {
                    narrowness << INDEX_BITS | u64::from(start)
                }
                Strategy::EarliestFirst => u64::from(start + 1) << 8 | narrowness,
            };
            queue.push(key << INDEX_BITS | index);
        }
        queue.sort_unstable();
        self.left_over.clear();
        self.hops.clear();
        self.stays.clear();
        for index in queue.iter().map(index_in) {
            let group = &groups.groups[index as usize];
            if self.place_group(group, groups, file) {
                continue;
            }
            let (may_split, bases) =
                (self.may_split, self.bases(group, groups.storage(group), file));
            let mut splitter = Splitter { placement: self, program, ranges, groups, index, bases };
            if !may_split || splitter.run().is_none() {
                self.left_over.push(index);
            }
        }
        self.stays.sort_compactly_by_key(|stay| (stay.group, stay.start));
        self.queue = queue;
        self.left_over.is_empty()
    }

    /// Gives the busiest slots the free AGPRs. Returns how many slots the others take.
    pub fn place_slots(
        &mut self,
        program: &Program,
        ranges: &Ranges,
        groups: &Groups,
        file: &File,
    ) -> u32 {
        let mut traffic = vec![0; groups.webs.len()];
        for copy in &ranges.moves {
            let Source::Piece(from) = copy.from else { continue };
            let (from, to) = (groups.web_of(from), groups.web_of(copy.to));
            for web in [from, to].into_iter().filter(|_| from != to) {
                traffic[web] += program.blocks[copy.block as usize].weight();
            }
        }
        let is_slot = |&web: &usize| {
            groups.webs[web].storage == Storage::Slot && !groups.webs[web].spans.is_empty()
        };
        let mut webs: Vec<_> = (0..groups.webs.len()).filter(is_slot).collect();
        if file.accumulators > 0 {
            webs.sort_compactly_by_key(|&web| {
                (Reverse(traffic[web]), groups.webs[web].spans[0].start)
            });
            let group = |web: usize| &groups.groups[groups.webs[web].group as usize];
            webs.retain(|&web| !self.place_group(group(web), groups, file));
        }
        slots::pack(&webs, program, ranges, groups, self)
    }

    /// Where a piece is at a point at which it is live.
    #[inline]
    pub fn home(&self, groups: &Groups, piece: PieceId, point: Point) -> Home {
        let web = groups.web_of(piece);
        if self.homes[web] != UNPLACED {
            return decode(self.homes[web]);
        }
        let (group, offset) = (groups.webs[web].group, groups.webs[web].offset);
        let begun = self.stays.partition_point(|stay| (stay.group, stay.start) <= (group, point));
        decode(self.stays[begun - 1].home + u32::from(offset))
    }

    /// A slot is placed only among the AGPRs.
    fn occupied(&self, storage: Storage) -> &Occupied {
        if storage == Storage::Register { &self.registers } else { &self.accumulators }
    }

    /// Notes that the registers below `end` are in use.
    fn extend(&mut self, storage: Storage, end: usize) {
        let is_register = storage == Storage::Register;
        let occupied = if is_register { &mut self.registers } else { &mut self.accumulators };
        occupied.count = occupied.count.max(end as u16);
    }

    /// The registers at which a group may start.
    #[inline]
    fn bases(&self, group: &Group, storage: Storage, file: &File) -> RegisterSet {
        let limit = if storage == Storage::Register { file.limit } else { file.accumulators };
        let count = (limit as usize + 1).saturating_sub(group.width());
        // In a full file, tuples of both parities would leave gaps that no pair fits.
        let packs = self.may_split && self.strategy != Strategy::EarliestFirst && group.width() > 1;
        RegisterSet::below(if group.pinned { count.min(1) } else { count })
            & RegisterSet::aligned(group.align.max(1 + u8::from(packs)), group.phase)
    }

    fn place_group(&mut self, group: &Group, groups: &Groups, file: &File) -> bool {
        let storage = groups.storage(group);
        self.footprint.trace(group, groups, self.strategy == Strategy::Spread);
        let Some(base) = self.choose(group, storage, file) else { return false };
        self.take(group, storage, base);
        self.extend(storage, base + group.width());
        true
    }

    /// A base for the group whose footprint was traced last.
    fn choose(&self, group: &Group, storage: Storage, file: &File) -> Option<usize> {
        let matrix = &self.occupied(storage).matrix;
        let candidates = self.bases(group, storage, file) & matrix.candidates(&self.footprint);
        let is_free = |base: usize| matrix.is_free(&self.footprint, base);
        // How many more rivals would like the base to be odd than even.
        let mut odd_votes = 0;
        for (offset, web) in group.members() {
            if let Some(&home) = self.homes.get(self.hints[web] as usize)
                && let Some(base) = (home as usize).checked_sub(offset)
                && candidates.contains(base)
                && is_free(base)
            {
                return Some(base);
            }
            let mut entry = self.first_rivals.get(web).copied().unwrap_or(UNPLACED);
            while let Some(&(rival, next)) = self.rivals.get(entry as usize) {
                let home = self.homes[rival as usize];
                if home != UNPLACED {
                    odd_votes += if (home as usize + offset).is_multiple_of(2) { 1 } else { -1 };
                }
                entry = next;
            }
        }
        let lowest = candidates.find(is_free)?;
        let phase = u8::from(odd_votes > 0);
        if odd_votes == 0 || lowest % 2 == usize::from(phase) {
            return Some(lowest);
        }
        // Dual issue is worth a register that is not far above the lowest.
        let near = lowest + 1..=lowest.max(self.registers.count.into()) + 1;
        let others = candidates & RegisterSet::aligned(2, phase);
        let other = others.find(|base| base > lowest && is_free(base));
        Some(other.filter(|base| near.contains(base)).unwrap_or(lowest))
    }

    #[inline]
    fn take(&mut self, group: &Group, storage: Storage, base: usize) {
        let first = self.take_footprint(storage, base);
        for (offset, web) in group.members() {
            self.homes[web] = first + offset as u32;
        }
    }

    /// Returns the home of the base.
    #[inline]
    fn take_footprint(&mut self, storage: Storage, base: usize) -> u32 {
        let (occupied, first) = match storage {
            Storage::Register => (&mut self.registers, 0),
            Storage::Accumulator | Storage::Slot => (&mut self.accumulators, FIRST_ACCUMULATOR),
        };
        occupied.matrix.take(&self.footprint, base);
        first + base as u32
    }

    /// Gives VCC to as many lane masks as it can: those that end first choose first.
    fn place_masks(&mut self, program: &Program, ranges: &Ranges, groups: &Groups, file: &File) {
        let vcc = VCC as usize;
        self.footprint.clear();
        for &(first, last) in &program.vcc_taken {
            let points = ranges.step_points[first as usize]..ranges.step_points[last as usize] + 2;
            self.footprint.add(0, points.clone());
            self.footprint.add(1, points);
        }
        self.take_footprint(Storage::Register, vcc);
        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        for &mask in &program.masks {
            let web = &groups.webs[groups.web_of(ranges.piece_of[mask as usize])];
            let group = &groups.groups[web.group as usize];
            if group.width() == file.gpu.mask_dwords() as usize && group.phase == 0 && !group.pinned
            {
                let end = web.spans.last().map(|span| u64::from(span.end));
                queue.extend(end.map(|end| end << INDEX_BITS | u64::from(web.group)));
            }
        }
        queue.sort_unstable();
        queue.dedup();
        for group in queue.iter().map(index_in) {
            let group = &groups.groups[group as usize];
            let storage = groups.storage(group);
            self.footprint.trace(group, groups, self.strategy == Strategy::Spread);
            if self.occupied(storage).matrix.is_free(&self.footprint, vcc) {
                self.take(group, storage, vcc);
            }
        }
        self.queue = queue;
    }

    fn find_hints(&mut self, program: &Program, ranges: &Ranges, groups: &Groups) {
        self.hints.clear();
        self.hints.resize(groups.webs.len(), UNPLACED);
        self.first_rivals.clear();
        self.rivals.clear();
        if self.strategy == Strategy::Spread && !program.dual_issue_operands.is_empty() {
            self.first_rivals.resize(groups.webs.len(), UNPLACED);
            for &(first, second) in &program.dual_issue_operands {
                let [first, second] =
                    [first, second].map(|dword| groups.web_of(ranges.piece_of[dword as usize]));
                for (web, rival) in [(first, second), (second, first)] {
                    let entry = self.rivals.len() as u32;
                    let next = std::mem::replace(&mut self.first_rivals[web], entry);
                    self.rivals.push((rival as u32, next));
                }
            }
        }
        for &(source, result) in &program.affinities {
            let [source, result] =
                [source, result].map(|dword| groups.web_of(ranges.piece_of[dword as usize]));
            self.hints[result] = source as u32;
            // A tuple is placed before the single registers that lead up to it.
            if groups.groups[groups.webs[result].group as usize].width() > 1 {
                self.hints[source] = result as u32;
            }
        }
    }
}

fn index_in(entry: &u64) -> u32 {
    (entry % (1 << INDEX_BITS)) as u32
}

fn decode(home: u32) -> Home {
    match home {
        FIRST_SLOT.. => Home::Slot(home - FIRST_SLOT),
        FIRST_ACCUMULATOR.. => Home::Accumulator((home - FIRST_ACCUMULATOR) as u8),
        _ => Home::Register(home as u8),
    }
}
