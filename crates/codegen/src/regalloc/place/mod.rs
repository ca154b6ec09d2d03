//! Puts groups in the real files, and spilled values in whatever AGPRs are then free.
//!
//! The highest register in use decides how many waves fit, so each group goes as low as it can.

mod interference;
mod slots;
mod split;

use std::cmp::Reverse;

use amdgpu_isa::VCC;
use smallvec::SmallVec;

use super::bank::Home;
use super::constraints::File;
use super::groups::{Group, Groups};
use super::program::{Program, Storage};
use super::ranges::{PieceId, Point, Ranges, Source};
use interference::{InterferenceMatrix, RegisterSet};
use split::{Hop, Splitter, Stay};

/// Homes are numbered from the registers on through the AGPRs to the slots.
const FIRST_ACCUMULATOR: u32 = 256;
const FIRST_SLOT: u32 = 512;
const UNPLACED: u32 = u32::MAX;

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
    /// For each web, some others whose parity it would like to avoid.
    other_parity: Vec<SmallVec<[u32; 4]>>,
    /// Groups, after their sort keys.
    queue: Vec<(u64, u32)>,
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
        for (group, index) in groups.groups.iter().zip(0..).filter(|(group, _)| group.width() > 0) {
            let waiting = group.members().filter(|&(_, web)| {
                self.homes[web] == UNPLACED && groups.webs[web].storage != Storage::Slot
            });
            let starts = waiting.filter_map(|(_, web)| Some(groups.webs[web].spans.first()?.start));
            let Some(start) = starts.min() else { continue };
            let narrowness = u64::from(u8::MAX - group.width() as u8);
            let key = match strategy {
                _ if group.pinned => 0,
                Strategy::Spread | Strategy::WidestFirst => narrowness << 32 | u64::from(start),
                Strategy::EarliestFirst => u64::from(start + 1) << 8 | narrowness,
            };
            queue.push((key, index));
        }
        queue.sort_by_key(|entry| entry.0);
        self.left_over.clear();
        self.hops.clear();
        self.stays.clear();
        for &(_, index) in &queue {
            let group = &groups.groups[index as usize];
            if self.place_group(group, groups, file) {
                continue;
            }
            let (may_split, bases) = (self.may_split, self.bases(group, groups, file));
            let mut splitter = Splitter { placement: self, program, ranges, groups, index, bases };
            if !may_split || splitter.run().is_none() {
                self.left_over.push(index);
            }
        }
        self.stays.sort_by_key(|stay| (stay.group, stay.start));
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
            webs.sort_by_key(|&web| (Reverse(traffic[web]), groups.webs[web].spans[0].start));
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

    /// The same, with the file's first home.
    fn occupied_mut(&mut self, storage: Storage) -> (&mut Occupied, u32) {
        match storage {
            Storage::Register => (&mut self.registers, 0),
            Storage::Accumulator | Storage::Slot => (&mut self.accumulators, FIRST_ACCUMULATOR),
        }
    }

    /// The registers at which a group may start.
    fn bases(&self, group: &Group, groups: &Groups, file: &File) -> RegisterSet {
        let is_register = groups.storage(group) == Storage::Register;
        let limit = if is_register { file.limit } else { file.accumulators };
        let count = (limit as usize + 1).saturating_sub(group.width());
        // In a full file, tuples of both parities would leave gaps that no pair fits.
        let packs = self.may_split && self.strategy != Strategy::EarliestFirst && group.width() > 1;
        RegisterSet::below(if group.pinned { count.min(1) } else { count })
            & RegisterSet::aligned(group.align.max(1 + u8::from(packs)), group.phase)
    }

    fn place_group(&mut self, group: &Group, groups: &Groups, file: &File) -> bool {
        let free = self.bases(group, groups, file) & !self.blocked(group, groups);
        let wanted = group.members().find_map(|(offset, web)| {
            let home = *self.homes.get(self.hints[web] as usize)? as usize;
            home.checked_sub(offset).filter(|&base| free.contains(base))
        });
        let Some(lowest) = free.lowest() else { return false };
        let base = wanted.or_else(|| self.alternate(group, free, lowest)).unwrap_or(lowest);
        self.take(group, groups, base);
        let (occupied, _) = self.occupied_mut(groups.storage(group));
        occupied.count = occupied.count.max((base + group.width()) as u16);
        true
    }

    /// A base among `free` with the parity that dual issue wants, if it is not far above `lowest`.
    fn alternate(&self, group: &Group, free: RegisterSet, lowest: usize) -> Option<usize> {
        let mut votes = [0; 2];
        for (offset, web) in group.members() {
            let homes = self.other_parity.get(web)?.iter().map(|&other| self.homes[other as usize]);
            for home in homes.filter(|&home| home != UNPLACED) {
                votes[(home as usize + offset + 1) % 2] += 1;
            }
        }
        let phase = (votes[0] != votes[1]).then_some(votes[1] > votes[0])?;
        let base = (free & RegisterSet::aligned(2, phase.into())).lowest()?;
        (base <= lowest.max(self.registers.count.into()) + 1).then_some(base)
    }

    /// The registers at which `group` cannot start.
    fn blocked(&self, group: &Group, groups: &Groups) -> RegisterSet {
        let mut blocked = RegisterSet::default();
        let matrix = &self.occupied(groups.storage(group)).matrix;
        for (offset, web) in group.members() {
            let stretches = groups.webs[web].stretches(self.strategy == Strategy::Spread);
            let taken =
                stretches.fold(RegisterSet::default(), |all, points| all | matrix.taken(points));
            blocked |= if offset == 0 { taken } else { taken.lowered(offset) };
        }
        blocked
    }

    fn take(&mut self, group: &Group, groups: &Groups, base: usize) {
        let (storage, spreads) = (groups.storage(group), self.strategy == Strategy::Spread);
        for (offset, web) in group.members() {
            let (occupied, first) = self.occupied_mut(storage);
            for points in groups.webs[web].stretches(spreads) {
                occupied.matrix.take(base + offset, points);
            }
            self.homes[web] = first + (base + offset) as u32;
        }
    }

    /// Gives VCC to as many lane masks as it can: those that end first choose first.
    fn place_masks(&mut self, program: &Program, ranges: &Ranges, groups: &Groups, file: &File) {
        let vcc = VCC as usize;
        for &(first, last) in &program.vcc_taken {
            let points = ranges.step_points[first as usize]..ranges.step_points[last as usize] + 2;
            self.registers.matrix.take(vcc, points.clone());
            self.registers.matrix.take(vcc + 1, points);
        }
        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        for &mask in &program.masks {
            let web = &groups.webs[groups.web_of(ranges.piece_of[mask as usize])];
            let group = &groups.groups[web.group as usize];
            if group.width() == file.gpu.mask_dwords() as usize && group.phase == 0 && !group.pinned
            {
                queue.extend(web.spans.last().map(|span| (u64::from(span.end), web.group)));
            }
        }
        queue.sort_unstable();
        queue.dedup();
        for &(_, group) in &queue {
            let group = &groups.groups[group as usize];
            if !self.blocked(group, groups).contains(vcc) {
                self.take(group, groups, vcc);
            }
        }
        self.queue = queue;
    }

    fn find_hints(&mut self, program: &Program, ranges: &Ranges, groups: &Groups) {
        self.hints.clear();
        self.hints.resize(groups.webs.len(), UNPLACED);
        self.other_parity.clear();
        if self.strategy == Strategy::Spread && !program.dual_issue_operands.is_empty() {
            self.other_parity.resize(groups.webs.len(), SmallVec::new());
            for &(first, second) in &program.dual_issue_operands {
                let [first, second] =
                    [first, second].map(|dword| groups.web_of(ranges.piece_of[dword as usize]));
                self.other_parity[first].push(second as u32);
                self.other_parity[second].push(first as u32);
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

fn decode(home: u32) -> Home {
    match home {
        FIRST_SLOT.. => Home::Slot(home - FIRST_SLOT),
        FIRST_ACCUMULATOR.. => Home::Accumulator((home - FIRST_ACCUMULATOR) as u8),
        _ => Home::Register(home as u8),
    }
}
