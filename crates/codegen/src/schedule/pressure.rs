//! Counts the registers that are live after each bundle: scalars on the wave's graph, and vectors
//! on the lane's.
//!
//! A tuple counts as a register of its own, so the figures err a little on the high side.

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
    /// The block that defines it, and its last use there.
    home: u32,
    end_at_home: u32,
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
    live_in: (Option<VReg>, u32),
}

#[derive(Default)]
pub(super) struct Pressure {
    ranges: Vec<LiveRange>,
    /// For each bundle, what is live after it.
    pub after: Vec<Demand>,
    nodes: Vec<Node>,
    /// A predecessor, and the next edge into the same block.
    edges: Vec<(u32, u32)>,
    /// Uses outside a register's own block: the register, the block and the bundle.
    nonlocal_uses: Vec<(VReg, u32, u32)>,
    pending: Vec<(u32, u32)>,
}

impl Pressure {
    pub fn live_range(&self, register: VReg) -> &LiveRange {
        &self.ranges[register.index()]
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
            LiveRange { size, ..LiveRange::default() }
        }));
        // Until the end, this holds the change at each bundle.
        self.after.clear();
        self.after.resize(bundles.count() + 1, Demand::default());
        for bank in [Bank::Scalar, Bank::Vector] {
            self.build_graph(function, bundles, bank);
            self.scan_blocks(function, bundles, bank);
            self.follow_nonlocal_uses();
        }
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

    fn build_graph(&mut self, function: &Function, bundles: &Bundles, bank: Bank) {
        let node = |insts: &Range<u32>, params| Node {
            bundles: bundles.bundle_of[insts.start as usize]..bundles.bundle_of[insts.end as usize],
            params,
            args: List::default(),
            first_pred: NONE,
            live_in: (None, 0),
        };
        self.nodes.clear();
        self.edges.clear();
        if bank == Bank::Scalar {
            self.nodes
                .extend(function.blocks.values().map(|block| node(&block.insts, block.params)));
            for (id, block) in &function.blocks {
                match block.exit {
                    Exit::Jump { target, args } => self.connect(id, &[target], args),
                    Exit::Branch { taken, other, .. } => {
                        self.connect(id, &[taken, other], List::default())
                    }
                    Exit::End => {}
                }
            }
        } else {
            self.nodes.extend(
                function.lane_blocks.values().map(|block| node(&block.insts, block.params)),
            );
            for (id, block) in &function.lane_blocks {
                match block.exit {
                    LaneExit::Jump { target, args } => self.connect(id, &[target], args),
                    LaneExit::Branch(targets) => self.connect(id, &targets, List::default()),
                    LaneExit::End => {}
                }
            }
        }
    }

    fn connect<Id: EntityRef>(&mut self, from: Id, targets: &[Id], args: List) {
        self.nodes[from.index()].args = args;
        for target in targets {
            let first_pred = &mut self.nodes[target.index()].first_pred;
            let next = std::mem::replace(first_pred, self.edges.len() as u32);
            self.edges.push((from.index() as u32, next));
        }
    }

    fn scan_blocks(&mut self, function: &Function, bundles: &Bundles, bank: Bank) {
        let registers =
            |list| function.list(list).iter().filter_map(|operand| Some(operand.part()?.vreg));
        let in_bank = |range: &LiveRange| (range.size.scalar > 0) == (bank == Bank::Scalar);
        let Self { ranges, nodes, nonlocal_uses, .. } = self;
        nonlocal_uses.clear();
        for (node, home) in nodes.iter().zip(0..) {
            for param in registers(node.params) {
                let range = &mut ranges[param.index()];
                (range.home, range.start) = (home, node.bundles.start);
            }
            let mut read = |range: &mut LiveRange, register, bundle| match range.home == home {
                true => range.end_at_home = bundle,
                false => nonlocal_uses.push((register, home, bundle)),
            };
            for bundle in node.bundles.clone() {
                for register in bundles.writes(bundle as usize) {
                    let range = &mut ranges[register.index()];
                    if in_bank(range) {
                        (range.home, range.start, range.is_result) = (home, bundle, true);
                    }
                }
                for &register in bundles.reads(bundle as usize) {
                    let range = &mut ranges[register.index()];
                    if in_bank(range) {
                        read(range, register, bundle);
                    }
                }
            }
            for arg in registers(node.args) {
                read(&mut ranges[arg.index()], arg, node.bundles.end);
            }
        }
    }

    /// Makes each register live on every path from its definition to a use in another block.
    fn follow_nonlocal_uses(&mut self) {
        self.nonlocal_uses.sort_unstable_by_key(|nonlocal_use| nonlocal_use.0);
        for &(register, block, bundle) in &self.nonlocal_uses {
            let range = &mut self.ranges[register.index()];
            self.pending.push((block, bundle));
            while let Some((block, until)) = self.pending.pop() {
                range.end = range.end.max(until);
                if block == range.home {
                    range.end_at_home = until;
                    continue;
                }
                let node = &mut self.nodes[block as usize];
                let is_new = node.live_in.0 != Some(register);
                let from = if is_new { node.bundles.start } else { node.live_in.1 };
                node.live_in = (Some(register), from.max(until));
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
