//! Packs the slots that found no AGPR into scratch memory, or for scalars into lanes.
//!
//! Slots that are moved together, to or from neighbouring registers, become neighbours too. One
//! wide access then does for them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{FIRST_SLOT, Placement};
use crate::regalloc::bank::Home;
use crate::regalloc::groups::Groups;
use crate::regalloc::program::Program;
use crate::regalloc::ranges::{Move, Point, Ranges, Source};
use crate::sort::SortCompactly;

/// The dwords of the widest access.
const MAX_RUN: usize = 4;

/// Gives each of `webs` a slot, and returns how many that takes.
pub(super) fn pack(
    webs: &[usize],
    program: &Program,
    ranges: &Ranges,
    groups: &Groups,
    placement: &mut Placement,
) -> u32 {
    let mut runs = runs(webs, program, ranges, groups, placement);
    let life = |run: &[usize]| {
        let spans = run.iter().flat_map(|&web| &groups.webs[web].spans);
        spans.fold((Point::MAX, 0), |(start, end), span| (span.start.min(start), span.end.max(end)))
    };
    runs.sort_compactly_by_key(|run| life(run));

    let (mut busy, mut count) = (BinaryHeap::<Reverse<(Point, u32, u32)>>::new(), 0);
    // The first slots of the free runs, by their lengths.
    let mut free = BTreeMap::<u32, Vec<u32>>::new();
    for run in runs {
        let ((start, end), length) = (life(&run), run.len() as u32);
        while let Some(&Reverse((_, first, length))) =
            busy.peek().filter(|Reverse((end, ..))| *end <= start)
        {
            busy.pop();
            free.entry(length).or_default().push(first);
        }
        let found =
            free.range_mut(length..).find_map(|(&room, firsts)| Some((firsts.pop()?, room)));
        let (first, room) = found.unwrap_or((count, length));
        if room > length {
            free.entry(room - length).or_default().push(first + length);
        }
        count = count.max(first + length);
        run.iter().zip(first..).for_each(|(&web, slot)| placement.homes[web] = FIRST_SLOT + slot);
        busy.push(Reverse((end, first, length)));
    }
    count
}

/// Deals `webs` out to runs that should lie side by side. Inner loops choose first.
fn runs(
    webs: &[usize],
    program: &Program,
    ranges: &Ranges,
    groups: &Groups,
    placement: &Placement,
) -> Vec<Vec<usize>> {
    let mut runs: Vec<_> = webs.iter().map(|&web| vec![web]).collect();
    let mut run_of = vec![None; groups.webs.len()];
    webs.iter().enumerate().for_each(|(run, &web)| run_of[web] = Some(run));

    // What must match for two moves to be one access, and then the register and the slot.
    let access = |copy: &Move| {
        let Source::Piece(from) = copy.from else { return None };
        let is_reload = run_of[groups.web_of(from)].is_some();
        let (register, slot) = if is_reload { (copy.to, from) } else { (from, copy.to) };
        let slot = groups.web_of(slot);
        if run_of[slot].is_none() || slot == groups.web_of(register) {
            return None;
        }
        let Home::Register(register) = placement.home(groups, register, copy.point | 1) else {
            return None;
        };
        let depth = Reverse(program.blocks[copy.block as usize].loop_depth);
        Some(((depth, copy.block, copy.position, is_reload), usize::from(register), slot))
    };
    let mut accesses: Vec<_> = ranges.moves.iter().filter_map(access).collect();
    accesses.sort_compactly();
    for pair in accesses.windows(2) {
        let [(place, register, low), (next_place, next_register, high)] = [pair[0], pair[1]];
        let (Some(first), Some(second)) = (run_of[low], run_of[high]) else { continue };
        if (place, register + 1) == (next_place, next_register)
            && first != second
            && (runs[first].last(), runs[second].first()) == (Some(&low), Some(&high))
            && runs[first].len() + runs[second].len() <= MAX_RUN
        {
            let moved = std::mem::take(&mut runs[second]);
            moved.iter().for_each(|&web| run_of[web] = Some(first));
            runs[first].extend(moved);
        }
    }
    runs.retain(|run| !run.is_empty());
    runs
}
