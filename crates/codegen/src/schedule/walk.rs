//! Steps through a region's bundles in any order that their operands allow, and knows at each step
//! which can run next and what that would do to the pressure.

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;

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
        matches!(self.bundles.get(bundle).class, Class::Pure)
    }
}

/// The bundles of the region that have yet to read a register.
#[derive(Clone, Copy, Default)]
struct Readers {
    count: u32,
    /// Their numbers, combined by exclusive or. It is the last one's when one is left.
    combined: u32,
    /// What the last of them frees, which is nothing if the register outlives the region.
    frees: Demand,
}

#[derive(Clone, Copy)]
struct Node {
    /// How many of its inputs have yet to be computed, or [`NONE`] once it has run.
    missing: u32,
    /// The head of its list in [`Walk::edges`].
    first_edge: u32,
    /// What it would do to the pressure if it ran now.
    change: Demand,
}

/// Every walk must issue all its bundles, which takes each count of readers back to zero.
#[derive(Default)]
pub(super) struct Walk {
    start: usize,
    /// For each register.
    readers: Vec<Readers>,
    /// For each bundle of the region.
    nodes: Vec<Node>,
    /// A bundle that reads a result, and the next edge from the same producer.
    edges: Vec<(u32, u32)>,
}

impl Walk {
    pub fn start(&mut self, Region { bundles, pressure, range: region }: &Region) {
        self.start = region.start;
        self.edges.clear();
        self.nodes.clear();
        self.nodes
            .resize(region.len(), Node { missing: 0, first_edge: NONE, change: Demand::default() });
        self.readers.resize(self.readers.len().max(pressure.registers()), Readers::default());
        let (nodes, all_readers) = (&mut self.nodes[..], &mut self.readers[..]);
        for (index, bundle) in region.clone().enumerate() {
            let (mut missing, mut change) = (0, Demand::default());
            for &register in bundles.writes(bundle) {
                let range = pressure.live_range(register);
                if range.end as usize >= region.end {
                    change += range.size;
                }
            }
            for &register in bundles.reads(bundle) {
                let (range, readers) =
                    (pressure.live_range(register), &mut all_readers[register.index()]);
                if readers.count == 0 {
                    let dies = (range.end as usize) < region.end;
                    readers.frees = if dies { range.size } else { Demand::default() };
                    change -= readers.frees;
                } else if readers.count == 1 {
                    nodes[readers.combined as usize - region.start].change += readers.frees;
                }
                let producer = (range.start as usize).wrapping_sub(region.start);
                if range.is_result && producer <= index {
                    let node = &mut nodes[producer];
                    if readers.count == 0 {
                        node.change += readers.frees;
                    }
                    if producer < index {
                        let next = std::mem::replace(&mut node.first_edge, self.edges.len() as u32);
                        self.edges.push((bundle as u32, next));
                        missing += 1;
                    }
                }
                readers.count += 1;
                readers.combined ^= bundle as u32;
            }
            nodes[index].missing = missing;
            nodes[index].change += change;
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
        self.nodes[bundle - self.start].missing == 0
    }

    /// Whether no bundle but this one has yet to read `register`.
    pub fn is_left_to(&self, register: VReg, bundle: usize) -> bool {
        let Readers { count, combined, .. } = self.readers[register.index()];
        count == 0 || (count, combined as usize) == (1, bundle)
    }

    /// How many more registers are live after `bundle` than before, if it runs now.
    pub fn change(&self, bundle: usize) -> Demand {
        self.nodes[bundle - self.start].change
    }

    /// Runs `bundle`, and reports what that means for others.
    #[inline(always)]
    pub fn issue(&mut self, region: &Region, bundle: usize, mut report: impl FnMut(usize, Event)) {
        let (start, nodes) = (self.start, &mut self.nodes[..]);
        for &register in region.bundles.reads(bundle) {
            let readers = &mut self.readers[register.index()];
            readers.count -= 1;
            readers.combined ^= bundle as u32;
            if readers.count == 1 {
                nodes[readers.combined as usize - start].change -= readers.frees;
                report(readers.combined as usize, Event::IsLastReader);
            }
        }
        let node = &mut nodes[bundle - start];
        node.missing = NONE;
        let mut edge = node.first_edge;
        while let Some(&(reader, next)) = self.edges.get(edge as usize) {
            let node = &mut nodes[reader as usize - start];
            node.missing -= 1;
            report(reader as usize, Event::HasInput { is_ready: node.missing == 0 });
            edge = next;
        }
    }
}

/// What has become of a bundle because another has run.
#[derive(Clone, Copy)]
pub(super) enum Event {
    IsLastReader,
    HasInput { is_ready: bool },
}
