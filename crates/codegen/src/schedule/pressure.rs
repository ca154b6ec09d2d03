//! Counts the registers that are live after each bundle: scalars on the wave's graph, and vectors
//! on the lane's.
//!
//! A tuple counts as a register of its own, so the figures err a little on the high side.

use std::mem::replace;
use std::ops::{Add, AddAssign, Range, Sub, SubAssign};

use cranelift_codegen::entity::EntityRef;

use super::bundles::Bundles;
use crate::ir::mir::{Bank, Exit, Function, LaneExit, List, VReg};

/// A number of dwords in each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Demand {
    pub scalar: i32,
    pub vector: i32,
}

impl Demand {
    pub fn max(self, other: Self) -> Self {
        Self { scalar: self.scalar.max(other.scalar), vector: self.vector.max(other.vector) }
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.scalar <= limit.scalar && self.vector <= limit.vector
    }
}

impl Add for Demand {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { scalar: self.scalar + other.scalar, vector: self.vector + other.vector }
    }
}

impl Sub for Demand {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { scalar: self.scalar - other.scalar, vector: self.vector - other.vector }
    }
}

impl AddAssign for Demand {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Demand {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A virtual register, which is live after some of the bundles `start..end`.
#[derive(Clone, Copy, Default)]
pub(super) struct LiveRange {
    pub start: u32,
    pub end: u32,
    /// Whether `start` defines it. If not, it is a parameter of the block that starts there.
    pub is_result: bool,
    pub size: Demand,
    bank: u8,
    /// The block that defines it, and its last use there.
    home: u32,
    end_at_home: u32,
    /// The head of its list in [`Pressure::nonlocal_uses`].
    last_nonlocal_use: u32,
}

const NONE: u32 = u32::MAX;

/// A block of either graph.
struct Node {
    bundles: Range<u32>,
    params: List,
    args: List,
    /// The head of its list in [`Pressure::edges`].
    first_pred: u32,
    /// The last register found to be live on entry, and the bundle until which it is.
    live_in: (u32, u32),
}

#[derive(Default)]
pub(super) struct Pressure {
    ranges: Vec<LiveRange>,
    /// For each bundle, what is live after it.
    pub after: Vec<Demand>,
    /// The wave's blocks, and then the lane's.
    nodes: Vec<Node>,
    /// For each bundle, its block in each graph.
    homes: Vec<[u32; 2]>,
    /// A predecessor, and the next edge into the same block.
    edges: Vec<(u32, u32)>,
    /// A register's last use in another block than its own: the block, the bundle and the next entry.
    nonlocal_uses: Vec<(u32, u32, u32)>,
    pending: Vec<(u32, u32)>,
}

impl Pressure {
    pub fn live_range(&self, register: VReg) -> &LiveRange {
        &self.ranges[register.index()]
    }

    pub fn registers(&self) -> usize {
        self.ranges.len()
    }

    pub fn peak(&self) -> Demand {
        self.after.iter().fold(Demand::default(), |peak, &after| peak.max(after))
    }

    pub fn measure(&mut self, function: &Function, bundles: &Bundles) {
        self.ranges.clear();
        self.ranges.extend(function.vregs.values().map(|shape| {
            let size = match shape.bank {
                Bank::Scalar => Demand { scalar: shape.width.into(), vector: 0 },
                Bank::Vector => Demand { scalar: 0, vector: shape.width.into() },
            };
            let (bank, last_nonlocal_use) = (shape.bank as u8, NONE);
            LiveRange { size, bank, last_nonlocal_use, ..LiveRange::default() }
        }));
        // Until the end, this holds the change at each bundle.
        self.after.clear();
        self.after.resize(bundles.count() + 1, Demand::default());
        self.build_graphs(function, bundles);
        self.scan_blocks(function, bundles);
        self.follow_nonlocal_uses();
        for range in self.ranges.iter_mut().filter(|range| range.start < range.end_at_home) {
            range.end = range.end.max(range.end_at_home);
            self.after[range.start as usize] += range.size;
            self.after[range.end_at_home as usize] -= range.size;
        }
        let mut live = Demand::default();
        for change in &mut self.after {
            live += *change;
            *change = live;
        }
    }

    fn build_graphs(&mut self, function: &Function, bundles: &Bundles) {
        let node = |insts: &Range<u32>, params| Node {
            bundles: bundles.bundle_of[insts.start as usize]..bundles.bundle_of[insts.end as usize],
            params,
            args: List::default(),
            first_pred: NONE,
            live_in: (NONE, 0),
        };
        self.nodes.clear();
        self.edges.clear();
        self.nodes.extend(function.blocks.values().map(|block| node(&block.insts, block.params)));
        let first_lane = self.nodes.len();
        self.nodes.extend(function.lane_blocks.values().map(|it| node(&it.insts, it.params)));
        let none = List::default();
        for (id, block) in &function.blocks {
            match block.exit {
                Exit::Jump { target, args } => self.connect(0, id, &[target], args),
                Exit::Branch { taken, other, .. } => self.connect(0, id, &[taken, other], none),
                Exit::End => {}
            }
        }
        for (id, block) in &function.lane_blocks {
            match block.exit {
                LaneExit::Jump { target, args } => self.connect(first_lane, id, &[target], args),
                LaneExit::Branch(targets) => self.connect(first_lane, id, &targets, none),
                LaneExit::End => {}
            }
        }
        self.homes.clear();
        self.homes.resize(bundles.count(), [NONE; 2]);
        for (index, node) in self.nodes.iter().enumerate() {
            let homes = &mut self.homes[node.bundles.start as usize..node.bundles.end as usize];
            homes.iter_mut().for_each(|it| it[usize::from(index >= first_lane)] = index as u32);
        }
    }

    /// `first` is the node of the graph's first block.
    fn connect<Id: EntityRef>(&mut self, first: usize, from: Id, targets: &[Id], args: List) {
        self.nodes[first + from.index()].args = args;
        for target in targets {
            let first_pred = &mut self.nodes[first + target.index()].first_pred;
            let next = replace(first_pred, self.edges.len() as u32);
            self.edges.push(((first + from.index()) as u32, next));
        }
    }

    fn scan_blocks(&mut self, function: &Function, bundles: &Bundles) {
        let Self { nodes, homes, nonlocal_uses, .. } = self;
        let ranges = &mut self.ranges[..];
        nonlocal_uses.clear();
        let mut read = |range: &mut LiveRange, block, bundle| {
            if block == range.home {
                range.end_at_home = bundle;
            } else if let Some(last) = nonlocal_uses.get_mut(range.last_nonlocal_use as usize)
                && last.0 == block
            {
                last.1 = bundle;
            } else if block != NONE {
                let entry = nonlocal_uses.len() as u32;
                nonlocal_uses.push((block, bundle, replace(&mut range.last_nonlocal_use, entry)));
            }
        };
        for (node, home) in nodes.iter().zip(0..) {
            for param in function.registers(node.params) {
                let range = &mut ranges[param.index()];
                (range.home, range.start) = (home, node.bundles.start);
            }
        }
        for (homes, bundle) in homes.iter().zip(0..) {
            let home = |range: &LiveRange| homes[usize::from(range.bank % 2)];
            for register in bundles.writes(bundle as usize) {
                let range = &mut ranges[register.index()];
                if home(range) != NONE {
                    (range.home, range.start, range.is_result) = (home(range), bundle, true);
                }
            }
            for register in bundles.reads(bundle as usize) {
                let range = &mut ranges[register.index()];
                read(range, home(range), bundle);
            }
        }
        for (node, home) in nodes.iter().zip(0..) {
            for arg in function.registers(node.args) {
                read(&mut ranges[arg.index()], home, node.bundles.end);
            }
        }
    }

    /// Makes each register live on every path from its definition to a use in another block.
    fn follow_nonlocal_uses(&mut self) {
        for (range, register) in self.ranges.iter_mut().zip(0..) {
            let mut entry = range.last_nonlocal_use;
            while let Some(&(block, bundle, next)) = self.nonlocal_uses.get(entry as usize) {
                self.pending.push((block, bundle));
                entry = next;
            }
            while let Some((block, until)) = self.pending.pop() {
                range.end = range.end.max(until);
                if block == range.home {
                    range.end_at_home = until;
                    continue;
                }
                let node = &mut self.nodes[block as usize];
                let is_new = node.live_in.0 != register;
                let from = if is_new { node.bundles.start } else { node.live_in.1 };
                node.live_in = (register, from.max(until));
                self.after[from as usize] += range.size;
                self.after[from.max(until) as usize] -= range.size;
                let mut edge = if is_new { node.first_pred } else { NONE };
                while let Some(&(pred, next)) = self.edges.get(edge as usize) {
                    self.pending.push((pred, self.nodes[pred as usize].bundles.end));
                    edge = next;
                }
            }
        }
    }
}
