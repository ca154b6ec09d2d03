//! Puts groups in the real file, and packs spill slots.
//!
//! The highest register in use decides how many waves fit, so each group goes as low as it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use amdgpu_isa::VCC;
use smallvec::SmallVec;

use super::constraints::File;
use super::groups::{Group, Groups};
use super::interference::{InterferenceMatrix, RegisterSet};
use super::program::Program;
use super::ranges::{Point, Ranges};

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

#[derive(Default)]
pub(super) struct Placement {
    /// For each web, its register, or its slot if it is in memory.
    pub homes: Vec<u32>,
    /// One past the highest ordinary register in use.
    pub registers: u16,
    pub slots: u32,
    strategy: Strategy,
    matrix: InterferenceMatrix,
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
        self.registers = 0;
        self.strategy = strategy;
        self.matrix.reset(ranges.point_count());
        self.place_masks(program, ranges, groups, file);
        self.find_hints(program, ranges, groups);

        let mut queue = std::mem::take(&mut self.queue);
        queue.clear();
        for (group, index) in groups.groups.iter().zip(0..).filter(|(group, _)| group.width() > 0) {
            let waiting = group
                .members()
                .filter(|&(_, web)| self.homes[web] == UNPLACED && !groups.webs[web].in_memory);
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
        let fits = queue
            .iter()
            .all(|&(_, group)| self.place_group(&groups.groups[group as usize], groups, file));
        self.queue = queue;
        self.slots = 0;
        if groups.spilling {
            self.pack_slots(groups);
        }
        fits
    }

    fn place_group(&mut self, group: &Group, groups: &Groups, file: &File) -> bool {
        let bases = (file.limit as usize + 1).saturating_sub(group.width());
        let free = RegisterSet::below(if group.pinned { bases.min(1) } else { bases })
            & RegisterSet::aligned(group.align, group.phase)
            & !self.blocked(group, groups);
        let wanted = group.members().find_map(|(offset, web)| {
            let home = *self.homes.get(self.hints[web] as usize)? as usize;
            home.checked_sub(offset).filter(|&base| free.contains(base))
        });
        let Some(lowest) = free.lowest() else { return false };
        let base = wanted.or_else(|| self.alternate(group, free, lowest)).unwrap_or(lowest);
        self.take(group, groups, base);
        self.registers = self.registers.max((base + group.width()) as u16);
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
        (base <= lowest.max(self.registers.into()) + 1).then_some(base)
    }

    /// The registers at which `group` cannot start.
    fn blocked(&self, group: &Group, groups: &Groups) -> RegisterSet {
        let mut blocked = RegisterSet::default();
        for (offset, web) in group.members() {
            let stretches = groups.webs[web].stretches(self.strategy == Strategy::Spread);
            let taken = stretches
                .fold(RegisterSet::default(), |all, points| all | self.matrix.taken(points));
            blocked |= if offset == 0 { taken } else { taken.lowered(offset) };
        }
        blocked
    }

    fn take(&mut self, group: &Group, groups: &Groups, base: usize) {
        for (offset, web) in group.members() {
            self.homes[web] = (base + offset) as u32;
            for points in groups.webs[web].stretches(self.strategy == Strategy::Spread) {
                self.matrix.take(base + offset, points);
            }
        }
    }

    /// Gives VCC to as many lane masks as it can: those that end first choose first.
    fn place_masks(&mut self, program: &Program, ranges: &Ranges, groups: &Groups, file: &File) {
        let vcc = VCC as usize;
        for &(first, last) in &program.vcc_taken {
            let points = ranges.step_points[first as usize]..ranges.step_points[last as usize] + 2;
            self.matrix.take(vcc, points.clone());
            self.matrix.take(vcc + 1, points);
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

    fn pack_slots(&mut self, groups: &Groups) {
        let spilled = groups.webs.iter().enumerate().filter(|(_, web)| web.in_memory);
        let mut lives: Vec<(Point, Point, usize)> = spilled
            .filter_map(|(index, web)| {
                Some((web.spans.first()?.start, web.spans.last()?.end, index))
            })
            .collect();
        lives.sort_unstable();
        let (mut busy, mut free) = (BinaryHeap::new(), BinaryHeap::new());
        for (start, end, web) in lives {
            while let Some(&Reverse((_, slot))) =
                busy.peek().filter(|Reverse((end, _))| *end <= start)
            {
                busy.pop();
                free.push(Reverse(slot));
            }
            let Reverse(slot) = free.pop().unwrap_or(Reverse(self.slots));
            self.slots = self.slots.max(slot + 1);
            self.homes[web] = slot;
            busy.push(Reverse((end, slot)));
        }
    }
}
