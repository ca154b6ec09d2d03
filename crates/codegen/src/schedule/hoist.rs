//! Moves each load up, with the arithmetic for its address, as far as registers allow.
//!
//! Loads choose in their order, so when registers are short each starts just as an earlier one's
//! are freed. Loads that land in one place are sorted by how many loads they depend on, so that all
//! which can be in flight together are issued before the first wait.

use super::pressure::{Life, Load, Pressure};
use super::units::{Class, Reach, Units};

/// How many units a load looks back. More would hide no more latency, and this keeps the pass linear.
const WINDOW: usize = 192;
/// The most units that move along with one load.
const MAX_ESCORT: usize = 24;

#[derive(Clone, Copy)]
struct Slot {
    /// The unit that this one comes before, which is itself if it has not moved.
    anchor: u32,
    /// The length of the longest chain of loads in the region that leads to it.
    level: u32,
    is_hoisted: bool,
    /// The last load that needed it.
    needed_by: u32,
}

#[derive(Default)]
pub(super) struct Hoister {
    slots: Vec<Slot>,
    /// The units that move with the current load, latest first, and what each adds to its cost.
    escort: Vec<(usize, Load)>,
}

impl Hoister {
    /// Sets `order` to the units in their new order.
    pub fn run(
        &mut self,
        units: &Units,
        pressure: &mut Pressure,
        target: Load,
        order: &mut Vec<u32>,
    ) {
        self.slots.clear();
        let unmoved = |anchor| Slot { anchor, level: 0, is_hoisted: false, needed_by: u32::MAX };
        self.slots.extend((0..units.count() as u32).map(unmoved));
        order.clear();
        order.extend(0..units.count() as u32);
        let is_load = |unit: usize| matches!(units.get(unit).class, Class::Load(_));
        for region in units.regions() {
            let Some(last_load) = region.clone().rfind(|&unit| is_load(unit)) else { continue };
            for unit in region.start..=last_load {
                let earlier =
                    producers(units, pressure, unit).filter(|&producer| producer >= region.start);
                let levels = earlier
                    .map(|producer| self.slots[producer].level + u32::from(is_load(producer)));
                self.slots[unit].level = levels.max().unwrap_or(0);
                if let Class::Load(reach) = units.get(unit).class {
                    let floor = region.start.max(unit.saturating_sub(WINDOW));
                    let anchor = self.climb(units, pressure, target, unit, reach, floor);
                    self.settle(pressure, anchor);
                }
            }
            order[region.start..=last_load].sort_by_key(|&unit| {
                let slot = self.slots[unit as usize];
                (slot.anchor, if slot.is_hoisted { slot.level } else { u32::MAX })
            });
        }
    }

    /// Finds the first unit that `load` can come before, and the escort that it needs for that.
    fn climb(
        &mut self,
        units: &Units,
        pressure: &Pressure,
        target: Load,
        load: usize,
        reach: Option<Reach>,
        mut floor: usize,
    ) -> usize {
        self.escort.clear();
        let (mut cost, mut position, mut joins) = (Load::default(), load, true);
        loop {
            if joins {
                let outlives = |life: &&Life| position == load || life.end as usize > load;
                let results =
                    units.writes(position).iter().map(|&register| pressure.life(register));
                let added =
                    results.filter(outlives).fold(Load::default(), |sum, life| sum + life.size);
                self.escort.push((position, added));
                cost += added;
                for producer in producers(units, pressure, position) {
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
            let (previous, class) = (position - 1, units.get(position - 1).class);
            let slot = self.slots[previous];
            joins = slot.needed_by == load as u32 && !slot.is_hoisted;
            let live = pressure.after[previous] + cost;
            let fits = (cost.scalar == 0 || live.scalar <= target.scalar)
                && (cost.vector == 0 || live.vector <= target.vector);
            let can_join = class == Class::Pure && self.escort.len() < MAX_ESCORT;
            if !fits || class.holds_back(reach) || (joins && !can_join) {
                return position;
            }
            position = previous;
        }
    }

    fn settle(&mut self, pressure: &mut Pressure, anchor: usize) {
        for &(unit, added) in &self.escort {
            (self.slots[unit].anchor, self.slots[unit].is_hoisted) = (anchor as u32, true);
            if added != Load::default() {
                pressure.after[anchor..unit].iter_mut().for_each(|live| *live += added);
            }
        }
    }
}

/// The other units whose results `unit` reads.
fn producers(units: &Units, pressure: &Pressure, unit: usize) -> impl Iterator<Item = usize> {
    let lives = units.reads(unit).iter().map(|&register| pressure.life(register));
    lives
        .filter(|life| life.is_result)
        .map(|life| life.start as usize)
        .filter(move |&producer| producer != unit)
}
