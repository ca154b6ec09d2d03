//! Moves each load up, with the arithmetic for its address, as far as registers allow.
//!
//! Loads choose in their order, so when registers are short each starts just as an earlier one's
//! are freed. Loads that land in one place are sorted by how many loads they depend on, so that all
//! which can be in flight together are issued before the first wait.
//!
//! A load to LDS keeps its place, and only its address moves. It usually follows a barrier, and can
//! then start as soon as that ends.

use super::bundles::{Bundles, Class, Reach};
use super::pressure::{Demand, LiveRange, Pressure};

/// How many bundles a load looks back. More would hide no more latency, and this keeps the pass linear.
const WINDOW: usize = 192;
/// The most bundles that move along with one load.
const MAX_SLICE: usize = 24;

#[derive(Clone, Copy)]
struct Slot {
    /// The bundle that this one comes before, which is itself if it has not moved.
    anchor: u32,
    /// The length of the longest chain of loads in the region that leads to it.
    level: u32,
    is_hoisted: bool,
    /// The last load that needed it.
    needed_by: u32,
}

#[derive(Default)]
pub(super) struct LatencyHider {
    slots: Vec<Slot>,
    /// The bundles that move with the current load, latest first, and what each adds to its cost.
    slice: Vec<(usize, Demand)>,
}

impl LatencyHider {
    /// Sets `order` to the bundles in their new order.
    pub fn run(
        &mut self,
        bundles: &Bundles,
        pressure: &mut Pressure,
        target: Demand,
        order: &mut Vec<u32>,
    ) {
        self.slots.clear();
        let unmoved = |anchor| Slot { anchor, level: 0, is_hoisted: false, needed_by: u32::MAX };
        self.slots.extend((0..bundles.count() as u32).map(unmoved));
        order.clear();
        order.extend(0..bundles.count() as u32);
        let is_load =
            |bundle: usize| matches!(bundles.get(bundle).class, Class::Load(_) | Class::LoadToLds);
        for region in bundles.regions() {
            let Some(last_load) = region.clone().rfind(|&bundle| is_load(bundle)) else { continue };
            for bundle in region.start..=last_load {
                let earlier = producers(bundles, pressure, bundle)
                    .filter(|&producer| producer >= region.start);
                let levels = earlier
                    .map(|producer| self.slots[producer].level + u32::from(is_load(producer)));
                self.slots[bundle].level = levels.max().unwrap_or(0);
                let (reach, staying) = match bundles.get(bundle).class {
                    Class::Load(reach) => (reach, 0),
                    Class::LoadToLds => (None, 1),
                    _ => continue,
                };
                let floor = region.start.max(bundle.saturating_sub(WINDOW));
                let anchor = self.climb(bundles, pressure, target, bundle, reach, floor);
                self.slice.drain(..staying);
                self.settle(pressure, anchor);
            }
            order[region.start..=last_load].sort_by_key(|&bundle| {
                let slot = self.slots[bundle as usize];
                (slot.anchor, if slot.is_hoisted { slot.level } else { u32::MAX })
            });
        }
    }

    /// The bundle that `bundle` has moved up to, if it has.
    pub fn anchor(&self, bundle: usize) -> Option<usize> {
        let slot = self.slots[bundle];
        slot.is_hoisted.then_some(slot.anchor as usize)
    }

    /// Finds the first bundle that `load` can come before, and the slice of its address that must go too.
    fn climb(
        &mut self,
        bundles: &Bundles,
        pressure: &Pressure,
        target: Demand,
        load: usize,
        reach: Option<Reach>,
        mut floor: usize,
    ) -> usize {
        self.slice.clear();
        let (mut cost, mut position, mut joins) = (Demand::default(), load, true);
        let stays = bundles.get(load).class == Class::LoadToLds;
        loop {
            if joins {
                let outlives = |range: &&LiveRange| {
                    position == load || range.end as usize + usize::from(stays) > load
                };
                let results =
                    bundles.writes(position).iter().map(|&register| pressure.live_range(register));
                let added =
                    results.filter(outlives).fold(Demand::default(), |sum, range| sum + range.size);
                self.slice.push((position, added));
                cost += added;
                for producer in producers(bundles, pressure, position) {
                    let slot = &mut self.slots[producer];
                    slot.needed_by = load as u32;
                    if slot.is_hoisted {
                        floor = floor.max(slot.anchor as usize);
                    }
                }
            }
            if position <= floor {
                return position;
            }
            let (previous, class) = (position - 1, bundles.get(position - 1).class);
            let slot = self.slots[previous];
            joins = slot.needed_by == load as u32 && !slot.is_hoisted;
            let live = pressure.after[previous] + cost;
            let fits = (cost.scalar == 0 || live.scalar <= target.scalar)
                && (cost.vector == 0 || live.vector <= target.vector);
            let can_join = class == Class::Pure && self.slice.len() < MAX_SLICE;
            if !fits || class.holds_back(reach) || (joins && !can_join) {
                return position;
            }
            position = previous;
        }
    }

    fn settle(&mut self, pressure: &mut Pressure, anchor: usize) {
        for &(bundle, added) in &self.slice {
            (self.slots[bundle].anchor, self.slots[bundle].is_hoisted) = (anchor as u32, true);
            if added != Demand::default() {
                pressure.after[anchor..bundle].iter_mut().for_each(|live| *live += added);
            }
        }
    }
}

/// The other bundles whose results `bundle` reads.
fn producers(bundles: &Bundles, pressure: &Pressure, bundle: usize) -> impl Iterator<Item = usize> {
    let ranges = bundles.reads(bundle).iter().map(|&register| pressure.live_range(register));
    ranges
        .filter(|range| range.is_result)
        .map(|range| range.start as usize)
        .filter(move |&producer| producer != bundle)
}
