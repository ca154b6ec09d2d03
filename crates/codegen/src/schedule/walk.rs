//! Steps through a region's bundles in any order that their operands allow, and knows at each step
//! which can run next and what that would do to the pressure.

use std::ops::Range;

use cranelift_codegen::entity::SecondaryMap;

use super::bundles::{Bundles, Class};
use super::pressure::{Demand, Pressure};
use crate::ir::mir::VReg;

const NONE: u32 = u32::MAX;

pub(super) struct Region<'a> {
    pub bundles: &'a Bundles,
    pub pressure: &'a Pressure,
    pub range: Range<usize>,
}

impl Region<'_> {
    /// The other bundles of the region whose results `bundle` reads.
    pub fn producers(&self, bundle: usize) -> impl Iterator<Item = usize> {
        let ranges =
            self.bundles.reads(bundle).iter().map(|&register| self.pressure.live_range(register));
        let starts = ranges.filter(|range| range.is_result).map(|range| range.start as usize);
        starts.filter(move |producer| (self.range.start..bundle).contains(producer))
    }

    pub fn is_product(&self, bundle: usize) -> bool {
        self.bundles.get(bundle).is_product
    }

    pub fn is_pure(&self, bundle: usize) -> bool {
        self.bundles.get(bundle).class == Class::Pure
    }
}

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
    /// The head of its list in [`Walk::edges`].
    first_edge: u32,
}

/// Every walk must issue all its bundles, which takes each count of readers back to zero.
#[derive(Default)]
pub(super) struct Walk {
    start: usize,
    readers: SecondaryMap<VReg, Readers>,
    /// For each bundle of the region.
    nodes: Vec<Node>,
    /// A bundle that reads a result, and the next edge from the same producer.
    edges: Vec<(u32, u32)>,
}

impl Walk {
    pub fn start(&mut self, region: &Region) {
        self.start = region.range.start;
        self.edges.clear();
        self.nodes.clear();
        for bundle in region.range.clone() {
            let mut node = Node { missing: 0, is_done: false, first_edge: NONE };
            for producer in region.producers(bundle) {
                let producer = &mut self.nodes[producer - self.start];
                self.edges.push((bundle as u32, producer.first_edge));
                producer.first_edge = self.edges.len() as u32 - 1;
                node.missing += 1;
            }
            self.nodes.push(node);
            for &register in region.bundles.reads(bundle) {
                let readers = &mut self.readers[register];
                readers.count += 1;
                readers.combined ^= bundle as u32;
            }
        }
    }

    /// The bundles of the region that read a result of `bundle`.
    pub fn consumers(&self, bundle: usize) -> impl Iterator<Item = usize> {
        let first = self.edges.get(self.nodes[bundle - self.start].first_edge as usize);
        std::iter::successors(first, |edge| self.edges.get(edge.1 as usize))
            .map(|edge| edge.0 as usize)
    }

    /// Whether `bundle` has yet to run, and has its operands.
    pub fn is_ready(&self, bundle: usize) -> bool {
        let node = self.nodes[bundle - self.start];
        !node.is_done && node.missing == 0
    }

    /// Whether no bundle but this one has yet to read `register`.
    pub fn is_left_to(&self, register: VReg, bundle: usize) -> bool {
        let Readers { count, combined } = self.readers[register];
        count == 0 || (count, combined as usize) == (1, bundle)
    }

    /// The only bundle that has yet to read `register`.
    pub fn last_reader(&self, register: VReg) -> Option<u32> {
        let Readers { count, combined } = self.readers[register];
        (count == 1).then_some(combined)
    }

    /// How many more registers are live after `bundle` than before, if it runs now.
    pub fn change(&self, region: &Region, bundle: usize) -> Demand {
        let mut change = Demand::default();
        for &register in region.bundles.writes(bundle) {
            let range = region.pressure.live_range(register);
            if range.end as usize >= region.range.end || self.readers[register].count > 0 {
                change += range.size;
            }
        }
        for &register in region.bundles.reads(bundle) {
            let range = region.pressure.live_range(register);
            if (range.end as usize) < region.range.end && self.readers[register].count == 1 {
                change -= range.size;
            }
        }
        change
    }

    /// Runs `bundle`, and reports each of its consumers, with whether that is now ready.
    pub fn issue(&mut self, region: &Region, bundle: usize, mut report: impl FnMut(usize, bool)) {
        self.nodes[bundle - self.start].is_done = true;
        for &register in region.bundles.reads(bundle) {
            let readers = &mut self.readers[register];
            readers.count -= 1;
            readers.combined ^= bundle as u32;
        }
        let mut edge = self.nodes[bundle - self.start].first_edge;
        while let Some(&(reader, next)) = self.edges.get(edge as usize) {
            let node = &mut self.nodes[reader as usize - self.start];
            node.missing -= 1;
            report(reader as usize, node.missing == 0);
            edge = next;
        }
    }
}
