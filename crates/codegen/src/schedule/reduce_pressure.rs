//! Reorders arithmetic in regions that need too many registers.
//!
//! Unrolled code often arrives with all its loads first and its sums last. Memory operations keep
//! their order here. Two orders for the rest are tried, and the one that needs the fewest registers
//! wins, or else the old one:
//!
//! - as it was, but whatever frees as many registers as it takes runs as soon as it can;
//! - the same, and whatever depends on a vector load runs right after the last load that it needs.

use std::ops::Range;

use cranelift_codegen::entity::SecondaryMap;

use super::bundles::{Bundles, Class};
use super::pressure::{Demand, Pressure};
use crate::ir::mir::VReg;

const NONE: u32 = u32::MAX;

/// The bundles of the region that have yet to read a register.
#[derive(Clone, Copy, Default)]
struct Readers {
    count: u32,
    /// Their numbers, combined by exclusive or. It is the last one's when one is left.
    combined: u32,
}

#[derive(Clone, Copy)]
struct Node {
    /// How many of its inputs have yet to be computed.
    missing: u32,
    is_done: bool,
    /// The head of its list in [`PressureReducer::edges`].
    first_edge: u32,
    /// The memory operation that it runs with in the eager order.
    batch: u32,
    follows_load: bool,
}

#[derive(Default)]
pub(super) struct PressureReducer {
    readers: SecondaryMap<VReg, Readers>,
    /// For each bundle of the region.
    nodes: Vec<Node>,
    /// A bundle that reads a result, and the next edge from the same producer.
    edges: Vec<(u32, u32)>,
    /// The order in which bundles run unless they are pulled forward.
    plan: Vec<u32>,
    result: Vec<u32>,
    candidates: Vec<u32>,
}

struct Region<'a> {
    bundles: &'a Bundles,
    pressure: &'a Pressure,
    range: Range<usize>,
}

impl Region<'_> {
    fn producers(&self, bundle: usize) -> impl Iterator<Item = usize> {
        let ranges =
            self.bundles.reads(bundle).iter().map(|&register| self.pressure.live_range(register));
        let starts = ranges.filter(|range| range.is_result).map(|range| range.start as usize);
        starts.filter(move |producer| (self.range.start..bundle).contains(producer))
    }

    fn is_pure(&self, bundle: usize) -> bool {
        self.bundles.get(bundle).class == Class::Pure
    }
}

impl PressureReducer {
    /// Returns whether anything moved, and if so sets `order`.
    pub fn run(
        &mut self,
        bundles: &Bundles,
        pressure: &Pressure,
        comfortable: Demand,
        order: &mut Vec<u32>,
    ) -> bool {
        if pressure.peak().is_within(comfortable) {
            return false;
        }
        order.clear();
        order.extend(0..bundles.count() as u32);
        let excess = |peak: Demand| {
            let over = (peak - comfortable).max(Demand::default());
            over.vector + over.scalar
        };
        for range in bundles.regions().filter(|range| range.len() > 2) {
            let region = Region { bundles, pressure, range: range.clone() };
            let demands = &pressure.after[range.clone()];
            let mut best =
                excess(demands.iter().fold(Demand::default(), |peak, &after| peak.max(after)));
            // No order changes what is live at the end.
            let least = excess(demands[demands.len() - 1]);
            for eager in [true, false] {
                if best <= least {
                    break;
                }
                self.link(&region);
                self.plan.clear();
                self.plan.extend(range.start as u32..range.end as u32);
                if eager {
                    self.plan_eagerly(&region);
                }
                let cost = excess(self.simulate(&region));
                if cost < best {
                    best = cost;
                    order[range.clone()].copy_from_slice(&self.result);
                }
            }
        }
        !order.is_sorted()
    }

    fn link(&mut self, region: &Region) {
        let start = region.range.start;
        self.edges.clear();
        self.nodes.clear();
        for bundle in region.range.clone() {
            let mut node = Node {
                missing: 0,
                is_done: false,
                first_edge: NONE,
                batch: 0,
                follows_load: false,
            };
            for producer in region.producers(bundle) {
                let producer = &mut self.nodes[producer - start];
                self.edges.push((bundle as u32, producer.first_edge));
                producer.first_edge = self.edges.len() as u32 - 1;
                node.missing += 1;
                node.batch = node.batch.max(producer.batch);
                node.follows_load |= producer.follows_load;
            }
            if !region.is_pure(bundle) {
                node.batch = bundle as u32;
                let is_vector = |&register| region.pressure.live_range(register).size.vector > 0;
                node.follows_load = region.bundles.writes(bundle).iter().any(is_vector);
            }
            self.nodes.push(node);
            // A simulation takes every count back to zero.
            for &register in region.bundles.reads(bundle) {
                self.readers[register].count += 1;
                self.readers[register].combined ^= bundle as u32;
            }
        }
    }

    fn plan_eagerly(&mut self, region: &Region) {
        let start = region.range.start;
        // Addresses and constants wait for their first reader.
        for bundle in region.range.clone().rev() {
            let node = self.nodes[bundle - start];
            if region.is_pure(bundle) && !node.follows_load {
                let first = self.edges.get(node.first_edge as usize);
                let edges = std::iter::successors(first, |edge| self.edges.get(edge.1 as usize));
                let batches = edges.map(|edge| self.nodes[edge.0 as usize - start].batch);
                self.nodes[bundle - start].batch = batches.min().unwrap_or(NONE);
            }
        }
        self.plan.sort_by_key(|&bundle| self.nodes[bundle as usize - start].batch);
    }

    /// Runs the plan into `result`, and returns the most registers that are live.
    fn simulate(&mut self, region: &Region) -> Demand {
        let start = region.range.start;
        let (mut live, mut peak) =
            (Demand::default(), Demand { scalar: i32::MIN / 2, vector: i32::MIN / 2 });
        self.result.clear();
        for index in 0..self.plan.len() {
            let planned = self.plan[index];
            self.candidates.push(planned);
            while let Some(bundle) = self.candidates.pop() {
                let node = self.nodes[bundle as usize - start];
                if node.is_done
                    || node.missing > 0
                    || (bundle != planned && !region.is_pure(bundle as usize))
                {
                    continue;
                }
                let change = self.change(region, bundle as usize);
                if bundle == planned || change.is_within(Demand::default()) {
                    self.issue(region, bundle);
                    live += change;
                    peak = peak.max(live);
                }
            }
        }
        peak - live + region.pressure.after[region.range.end - 1]
    }

    /// How many more registers are live after `bundle` than before, if it runs now.
    fn change(&self, region: &Region, bundle: usize) -> Demand {
        let is_live_out =
            |register| region.pressure.live_range(register).end as usize >= region.range.end;
        let mut change = Demand::default();
        for &register in region.bundles.writes(bundle) {
            if is_live_out(register) || self.readers[register].count > 0 {
                change += region.pressure.live_range(register).size;
            }
        }
        for &register in region.bundles.reads(bundle) {
            if !is_live_out(register) && self.readers[register].count == 1 {
                change -= region.pressure.live_range(register).size;
            }
        }
        change
    }

    fn issue(&mut self, region: &Region, bundle: u32) {
        let start = region.range.start;
        self.result.push(bundle);
        self.nodes[bundle as usize - start].is_done = true;
        for &register in region.bundles.reads(bundle as usize) {
            let readers = &mut self.readers[register];
            readers.count -= 1;
            readers.combined ^= bundle;
            if readers.count == 1 {
                self.candidates.push(readers.combined);
            }
        }
        let mut edge = self.nodes[bundle as usize - start].first_edge;
        while let Some(&(reader, next)) = self.edges.get(edge as usize) {
            let node = &mut self.nodes[reader as usize - start];
            node.missing -= 1;
            if node.missing == 0 {
                self.candidates.push(reader);
            }
            edge = next;
        }
    }
}
