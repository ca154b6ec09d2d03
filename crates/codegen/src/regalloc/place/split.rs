//! Places a group for which no registers are free throughout, by moving it along the way.
//!
//! The group has the same registers at both ends of an edge, so edges need no code.
//! Within a block it stays where it is for as long as it can, and then hops to whatever is free
//! for longest. That takes a move for each dword, which is far less than a spill would.

use std::cmp::Reverse;
use std::ops::Range;

use super::Placement;
use super::interference::RegisterSet;
use crate::analysis::sets::DisjointSets;
use crate::regalloc::bank::Home;
use crate::regalloc::groups::{Group, Groups};
use crate::regalloc::program::{Program, Storage, span};
use crate::regalloc::ranges::{Point, Ranges};
use crate::sort::SortCompactly;

/// A move of one dword, which comes just before a step.
pub(in crate::regalloc) struct Hop {
    pub step: usize,
    pub to: Home,
    pub from: Home,
}

/// From `start` on, the first home of a group.
pub(super) struct Stay {
    pub group: u32,
    pub start: Point,
    pub home: u32,
}

/// The time that a group spends in one block.
struct Visit {
    block: usize,
    points: Range<Point>,
    enters: bool,
    leaves: bool,
}

pub(super) struct Splitter<'a> {
    pub placement: &'a mut Placement,
    pub program: &'a Program,
    pub ranges: &'a Ranges,
    pub groups: &'a Groups,
    pub index: u32,
    /// The registers at which the group may start.
    pub bases: RegisterSet,
}

impl<'a> Splitter<'a> {
    /// After a failure, some registers stay taken.
    pub fn run(&mut self) -> Option<()> {
        let visits = self.visits();
        let ends = self.ends(&visits);
        let mut choices = vec![self.bases; 2 * visits.len()];
        for (index, Visit { points, .. }) in visits.iter().enumerate() {
            let at_ends =
                [points.start..points.start + 1, points.end.saturating_sub(2)..points.end];
            for (end, points) in ends[index].into_iter().zip(at_ends) {
                let Some(end) = end else { continue };
                choices[end] = self.free(points, choices[end]);
            }
        }
        // Where the choice allows, a visit has no hop. Inner loops choose first.
        let mut order: Vec<_> = (0..visits.len()).collect();
        order.sort_compactly_by_key(|&index| {
            Reverse(self.program.blocks[visits[index].block].loop_depth)
        });
        for index in order {
            let own = ends[index];
            let throughout = self.free(visits[index].points.clone(), self.bases);
            let shared = own.iter().flatten().fold(throughout, |all, &end| all & choices[end]);
            let mut allowed = [self.bases; 2];
            for (side, end) in own.into_iter().enumerate() {
                let Some(end) = end else { continue };
                choices[end] = RegisterSet::single(shared.lowest().or(choices[end].lowest())?);
                allowed[side] = choices[end];
            }
            self.cross(&visits[index], allowed)?;
        }
        Some(())
    }

    /// Numbers the start and the end of each visit that are on edges, alike where they must agree.
    fn ends(&self, visits: &[Visit]) -> Vec<[Option<usize>; 2]> {
        let mut ends = DisjointSets::default();
        ends.reset(2 * visits.len());
        for (visit, index) in visits.iter().zip(0..).filter(|(visit, _)| visit.leaves) {
            for succ in self.program.blocks[visit.block].succs() {
                if let Ok(next) = visits.binary_search_by_key(&succ.index(), |visit| visit.block)
                    && visits[next].enters
                {
                    ends.join(2 * index + 1, 2 * next as u32);
                }
            }
        }
        let number = |(visit, index): (&Visit, u32)| {
            [(visit.enters, 2 * index), (visit.leaves, 2 * index + 1)]
                .map(|(is_on_edge, end)| is_on_edge.then(|| ends.find(end) as usize))
        };
        visits.iter().zip(0..).map(number).collect()
    }

    fn group(&self) -> &'a Group {
        &self.groups.groups[self.index as usize]
    }

    fn visits(&self) -> Vec<Visit> {
        let bounds = &self.ranges.block_points;
        let mut parts = Vec::new();
        for span in self.group().members().flat_map(|(_, web)| &self.groups.webs[web].spans) {
            let first = bounds.partition_point(|&start| start <= span.start) - 1;
            for block in (first..).take_while(|&block| bounds[block] < span.end) {
                parts.push((block, span.start.max(bounds[block]), span.end.min(bounds[block + 1])));
            }
        }
        parts.sort_compactly();
        let visit = |parts: &[(usize, Point, Point)]| {
            let (block, start, _) = parts[0];
            let end = parts.iter().map(|part| part.2).fold(start, Point::max);
            let (enters, leaves) = (start == bounds[block], end == bounds[block + 1]);
            Visit { block, points: start..end, enters, leaves }
        };
        parts.chunk_by(|first, second| first.0 == second.0).map(visit).collect()
    }

    /// Takes the bases at which the visit may start and end.
    fn cross(&mut self, visit: &Visit, [mut allowed, last]: [RegisterSet; 2]) -> Option<()> {
        let steps = span(&self.program.blocks[visit.block].steps);
        let points = &self.ranges.step_points[steps.clone()];
        let (mut start, end) = (visit.points.start, visit.points.end);
        // The steps that a hop may come before.
        let mut hops =
            points.partition_point(|&it| it < start)..points.partition_point(|&it| it < end);
        let mut previous = None;
        loop {
            let finish = self.lowest_free(start..end, allowed & last);
            // Both places are taken at the point of a hop, so that hops need no order.
            let mut until = |point: Point| self.lowest_free(start..point + 1, allowed);
            let (base, hop) = match finish {
                Some(base) => (base, None),
                None => {
                    let count = points[hops.clone()].partition_point(|&it| until(it).is_some());
                    let hop = hops.start + count.checked_sub(1)?;
                    (until(points[hop])?, Some(hop))
                }
            };
            let home = self.stay(start..hop.map_or(end, |hop| points[hop] + 1), base);
            if let Some((hop, from)) = previous {
                self.hop(steps.start + hop, home, from);
            }
            let Some(hop) = hop else { return Some(()) };
            (previous, allowed, start, hops.start) =
                (Some((hop, home)), self.bases, points[hop], hop + 1);
        }
    }

    /// Each member's offset, and the parts of `points` at which it is live.
    fn lives(&self, points: Range<Point>) -> impl Iterator<Item = (usize, Range<Point>)> + use<'a> {
        let groups = self.groups;
        self.group().members().flat_map(move |(offset, web)| {
            let (spans, Range { start, end }) = (&groups.webs[web].spans, points.clone());
            let later = &spans[spans.partition_point(|span| span.end <= start)..];
            let within = later.iter().take_while(move |span| span.start < end);
            within.map(move |span| (offset, span.start.max(start)..span.end.min(end)))
        })
    }

    /// Makes the placement's footprint the group's at `points`. Returns the file that it is in.
    fn trace(&mut self, points: Range<Point>) -> Storage {
        self.placement.footprint.clear();
        self.lives(points)
            .for_each(|(offset, points)| self.placement.footprint.add(offset, points));
        self.groups.storage(self.group())
    }

    fn free(&mut self, points: Range<Point>, bases: RegisterSet) -> RegisterSet {
        let storage = self.trace(points);
        self.placement.occupied(storage).matrix.free(&self.placement.footprint, bases)
    }

    fn lowest_free(&mut self, points: Range<Point>, bases: RegisterSet) -> Option<usize> {
        let storage = self.trace(points);
        self.placement.occupied(storage).matrix.lowest_free(&self.placement.footprint, bases)
    }

    /// Returns the group's first home.
    fn stay(&mut self, points: Range<Point>, base: usize) -> u32 {
        let (start, storage) = (points.start, self.trace(points));
        let home = self.placement.take_footprint(storage, base);
        self.placement.extend(storage, base + self.group().width());
        self.placement.stays.push(Stay { group: self.index, start, home });
        home
    }

    fn hop(&mut self, step: usize, to: u32, from: u32) {
        let point = self.ranges.step_points[step];
        for (offset, _) in self.lives(point..point + 1) {
            let [to, from] = [to, from].map(|home| super::decode(home + offset as u32));
            self.placement.hops.push(Hop { step, to, from });
        }
    }
}
