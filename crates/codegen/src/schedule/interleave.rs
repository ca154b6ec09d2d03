//! Fills the stalls of one chain of instructions with those of others.
//!
//! It plays a region in its order, with a clock. Whenever the next bundle would stall, the first later
//! one that would not is pulled forward, if the registers that are spare on the way allow it. So the
//! pressure never passes the target, and code without stalls stays as it is. Where operations can
//! issue in pairs, a partner is pulled up too. Memory operations keep their order.

use std::num::NonZero;

use amdgpu_isa::Gpu;

use super::bundles::Class;
use super::hide_latency::LatencyHider;
use super::loop_carried::Replacements;
use super::pressure::Demand;
use super::timing::{Pipe, Timing};
use super::walk::{Event, Region, Walk};
use crate::ir::mir::Function;

/// How many bundles that would not stall are tried for their registers.
const ATTEMPTS: usize = 8;
/// How much later than the vector ALU other units of RDNA see its results.
const WRITE_BACK: u32 = 13;
/// How long a fence is taken to wait for accesses from before its region, as at the top of a loop that
/// loads its next tile.
const EARLIER_ACCESSES: u32 = 64;
const NONE: u32 = u32::MAX;

/// What the function's regions have in common.
pub(super) struct Setting<'a> {
    pub gpu: Gpu,
    pub function: &'a Function,
    pub hider: &'a LatencyHider,
    pub replaces: &'a Replacements,
    pub target: Demand,
}

/// A bundle, at its place in the old order.
#[derive(Clone, Copy)]
struct Entry {
    bundle: u32,
    timing: Timing,
    /// When its operands are ready.
    earliest: u32,
    /// Whether it is a load, or has moved up for one.
    is_urgent: bool,
}

#[derive(Default)]
pub(super) struct Interleaver {
    entries: Vec<Entry>,
    /// For each bundle of the region, its place.
    places: Vec<u32>,
    /// For each place, what will be live after it if nothing more is pulled forward.
    live: Vec<Demand>,
    /// One bit for each place whose bundle has its operands, and has yet to run.
    ready: Vec<u64>,
    /// The first place whose bundle has yet to run.
    head: usize,
    /// The same among those that keep their order.
    next_ordered: usize,
    clock: u32,
    /// When each pipe is free.
    pipes: [u32; Pipe::COUNT],
}

impl Interleaver {
    /// Rearranges `order`, which holds the bundles of `region`.
    pub fn run(&mut self, setting: &Setting, region: &Region, walk: &mut Walk, order: &mut [u32]) {
        self.start(setting, region, walk, order);
        let mut wants_partner = false;
        for slot in order {
            let partner = wants_partner.then(|| self.partner(setting, region, walk)).flatten();
            let place = partner.unwrap_or_else(|| self.choose(setting, region, walk));
            let Entry { bundle, timing, .. } = self.entries[place];
            self.clock -= u32::from(partner.is_some());
            self.issue(setting, region, walk, place);
            if timing.issue != 0 {
                wants_partner = timing.pipe == Pipe::Dual && partner.is_none();
            }
            *slot = bundle;
        }
    }

    fn start(&mut self, setting: &Setting, region: &Region, walk: &mut Walk, order: &[u32]) {
        walk.start(region);
        self.entries.clear();
        self.live.clear();
        self.places.resize(order.len(), NONE);
        self.ready.clear();
        self.ready.resize(order.len().div_ceil(64) + 2, 0);
        for (place, &number) in order.iter().enumerate() {
            let bundle = number as usize;
            let insts = &setting.function.insts[region.bundles.insts(bundle)];
            let anchor = setting.hider.anchor(bundle);
            self.entries.push(Entry {
                bundle: number,
                timing: Timing::of(setting.gpu, setting.function, insts),
                earliest: 0,
                is_urgent: anchor.is_some()
                    || matches!(region.bundles.get(bundle).class, Class::Load(_)),
            });
            self.live.push(region.pressure.after[anchor.unwrap_or(bundle)]);
            self.places[bundle - region.range.start] = place as u32;
            self.ready[place / 64] |= u64::from(walk.is_ready(bundle)) << (place % 64);
        }
        (self.head, self.next_ordered, self.clock, self.pipes) = (0, 0, 0, [0; Pipe::COUNT]);
        self.pipes[Pipe::Fence as usize] = EARLIER_ACCESSES;
        self.find_next_ordered(region);
    }

    fn find_next_ordered(&mut self, region: &Region) {
        let is_pure = |entry: &&Entry| region.is_pure(entry.bundle as usize);
        self.next_ordered += self.entries[self.next_ordered..].iter().take_while(is_pure).count();
    }

    /// When the bundle at `place` can issue.
    fn time(&self, place: usize) -> u32 {
        let Entry { timing, earliest, .. } = self.entries[place];
        match timing.pipe {
            // An access waits in its unit's queue, not in the wave.
            Pipe::Lds | Pipe::Memory => earliest,
            pipe => earliest.max(self.pipes[pipe as usize]),
        }
    }

    /// The places whose bundles have their operands, among the next 128. That keeps the pass linear.
    fn candidates(&self) -> impl Iterator<Item = usize> {
        let word = |index: usize| u128::from(self.ready[self.head / 64 + index]);
        let skipped = self.head % 64;
        let mut window = (word(0) | word(1) << 64) >> skipped | word(2) << 64 << (64 - skipped);
        // Nothing else holds up a load.
        let is_urgent = self.entries[self.head].is_urgent;
        std::iter::from_fn(move || {
            let place = self.head + NonZero::new(window)?.trailing_zeros() as usize;
            window &= window - 1;
            (!is_urgent || self.entries[place].is_urgent).then_some(place)
        })
    }

    /// The first bundle that would not stall, or else the one that stalls least.
    fn choose(&self, setting: &Setting, region: &Region, walk: &Walk) -> usize {
        let (mut best, mut best_time) = (self.head, self.time(self.head));
        if best_time <= self.clock {
            return best;
        }
        let mut attempts = 0;
        for place in self.candidates() {
            let time = self.time(place);
            if time >= best_time {
                continue;
            }
            if self.may_pull(setting, region, walk, place) {
                (best, best_time) = (place, time);
            } else {
                attempts += 1;
            }
            if best_time <= self.clock || attempts == ATTEMPTS {
                break;
            }
        }
        best
    }

    /// A bundle that can issue together with the last one.
    fn partner(&self, setting: &Setting, region: &Region, walk: &Walk) -> Option<usize> {
        self.candidates().take(ATTEMPTS).find(|&place| {
            self.entries[place].timing.pipe == Pipe::Dual
                && self.time(place) < self.clock
                && self.may_pull(setting, region, walk, place)
        })
    }

    fn may_pull(&self, setting: &Setting, region: &Region, walk: &Walk, place: usize) -> bool {
        let bundle = self.entries[place].bundle as usize;
        if place == self.head {
            return true;
        }
        // A fence would make the arithmetic that it passes wait for the whole workgroup.
        let is_fence = self.entries[place].timing.pipe == Pipe::Fence;
        if is_fence || place != self.next_ordered && !region.is_pure(bundle) {
            return false;
        }
        let mut replaced =
            region.bundles.writes(bundle).iter().filter_map(|&new| setting.replaces[new].expand());
        if replaced.any(|old| !walk.is_left_to(old, bundle)) {
            return false;
        }
        let change = walk.change(bundle);
        change.is_within(Demand::default()) || {
            let passed = self.live[self.head..place].iter();
            let peak = passed.fold(Demand::default(), |peak, &live| peak.max(live)) + change;
            (change.scalar <= 0 || peak.scalar <= setting.target.scalar)
                && (change.vector <= 0 || peak.vector <= setting.target.vector)
        }
    }

    fn issue(&mut self, setting: &Setting, region: &Region, walk: &mut Walk, place: usize) {
        let Entry { bundle, timing, .. } = self.entries[place];
        if place != self.head
            && let change = walk.change(bundle as usize)
            && change != Demand::default()
        {
            self.live[self.head..place].iter_mut().for_each(|live| *live += change);
        }
        self.live[place] = Demand { scalar: i32::MIN / 2, vector: i32::MIN / 2 };
        self.ready[place / 64] &= !(1 << (place % 64));

        // A tuple only passes on the time of its sources.
        let start = self.time(place).max(if timing.issue == 0 { 0 } else { self.clock });
        self.clock =
            self.clock.max(if timing.issue == 0 { 0 } else { start }) + u32::from(timing.issue);
        let served = start.max(self.pipes[timing.pipe as usize]);
        if timing.busy != 0 {
            self.pipes[timing.pipe as usize] = served + u32::from(timing.busy);
        }
        if matches!(timing.pipe, Pipe::Lds | Pipe::Memory) {
            let drained = &mut self.pipes[Pipe::Fence as usize];
            *drained = (served + u32::from(timing.latency)).max(*drained);
        }
        let writes_back = timing.pipe.is_vector_alu() && setting.gpu.wave_size() == 32;
        walk.issue(region, bundle as usize, |consumer, event| {
            let Event::HasInput { is_ready } = event else { return };
            let place = self.places[consumer - region.range.start] as usize;
            let entry = &mut self.entries[place];
            let is_elsewhere = entry.timing.issue != 0 && !entry.timing.pipe.is_vector_alu();
            let extra = if writes_back && is_elsewhere { WRITE_BACK } else { 0 };
            entry.earliest = entry.earliest.max(served + u32::from(timing.latency) + extra);
            self.ready[place / 64] |= u64::from(is_ready) << (place % 64);
        });

        if place == self.next_ordered {
            self.next_ordered += 1;
            self.find_next_ordered(region);
        }
        // All before the head have run, so the first that has not is ready.
        if place == self.head {
            let mut words = self.ready.iter().enumerate().skip(place / 64);
            let first = words.find(|(_, word)| **word != 0);
            self.head =
                first.map_or(place, |(index, word)| index * 64 + word.trailing_zeros() as usize);
        }
    }
}
