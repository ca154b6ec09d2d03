//! Counts the registers that are live after each unit: scalars on the wave's graph, and vectors on
//! the lane's.
//!
//! A tuple counts as a register of its own, so the figures err a little on the high side.

use std::ops::{Add, AddAssign, Range, Sub, SubAssign};

use cranelift_codegen::entity::EntityRef;

use super::units::Units;
use crate::ir::mir::{Bank, Exit, Function, LaneExit, List, VReg};

/// A number of dwords in each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Load {
    pub scalar: i32,
    pub vector: i32,
}

impl Load {
    pub fn max(self, other: Self) -> Self {
        Self { scalar: self.scalar.max(other.scalar), vector: self.vector.max(other.vector) }
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.scalar <= limit.scalar && self.vector <= limit.vector
    }
}

impl Add for Load {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { scalar: self.scalar + other.scalar, vector: self.vector + other.vector }
    }
}

impl Sub for Load {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { scalar: self.scalar - other.scalar, vector: self.vector - other.vector }
    }
}

impl AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Load {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A virtual register, which is live after some of the units `start..end`.
#[derive(Clone, Copy, Default)]
pub(super) struct Life {
    pub start: u32,
    pub end: u32,
    /// Whether `start` defines it. If not, it is a parameter of the block that starts there.
    pub is_result: bool,
    pub size: Load,
    /// The block that defines it, and its last use there.
    home: u32,
    end_at_home: u32,
}

const NONE: u32 = u32::MAX;

/// A block of either graph.
struct Node {
    units: Range<u32>,
    params: List,
    args: List,
    /// The head of its list in [`Pressure::edges`].
    first_pred: u32,
    /// The last register found to be live on entry, and the unit until which it is.
    live_in: (Option<VReg>, u32),
}

#[derive(Default)]
pub(super) struct Pressure {
    lives: Vec<Life>,
    /// For each unit, what is live after it.
    pub after: Vec<Load>,
    nodes: Vec<Node>,
    /// A predecessor, and the next edge into the same block.
    edges: Vec<(u32, u32)>,
    /// Uses outside a register's own block: the register, the block and the unit.
    far_uses: Vec<(VReg, u32, u32)>,
    pending: Vec<(u32, u32)>,
}

impl Pressure {
    pub fn life(&self, register: VReg) -> &Life {
        &self.lives[register.index()]
    }

    pub fn peak(&self) -> Load {
        self.after.iter().fold(Load::default(), |peak, &load| peak.max(load))
    }

    pub fn measure(&mut self, function: &Function, units: &Units) {
        self.lives.clear();
        self.lives.extend(function.vregs.values().map(|shape| {
            let size = match shape.bank {
                Bank::Scalar => Load { scalar: shape.width.into(), vector: 0 },
                Bank::Vector => Load { scalar: 0, vector: shape.width.into() },
            };
            Life { size, ..Life::default() }
        }));
        // Until the end, this holds the change at each unit.
        self.after.clear();
        self.after.resize(units.count() + 1, Load::default());
        for bank in [Bank::Scalar, Bank::Vector] {
            self.build_graph(function, units, bank);
            self.scan_blocks(function, units, bank);
            self.follow_far_uses();
        }
        for life in self.lives.iter_mut().filter(|life| life.start < life.end_at_home) {
            life.end = life.end.max(life.end_at_home);
            self.after[life.start as usize] += life.size;
            self.after[life.end_at_home as usize] -= life.size;
        }
        let mut live = Load::default();
        for change in &mut self.after {
            live += *change;
            *change = live;
        }
    }

    fn build_graph(&mut self, function: &Function, units: &Units, bank: Bank) {
        let node = |insts: &Range<u32>, params| Node {
            units: units.unit_of[insts.start as usize]..units.unit_of[insts.end as usize],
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

    fn scan_blocks(&mut self, function: &Function, units: &Units, bank: Bank) {
        let registers =
            |list| function.list(list).iter().filter_map(|operand| Some(operand.part()?.vreg));
        let in_bank = |life: &Life| (life.size.scalar > 0) == (bank == Bank::Scalar);
        let Self { lives, nodes, far_uses, .. } = self;
        far_uses.clear();
        for (node, home) in nodes.iter().zip(0..) {
            for param in registers(node.params) {
                let life = &mut lives[param.index()];
                (life.home, life.start) = (home, node.units.start);
            }
            let mut read = |life: &mut Life, register, unit| match life.home == home {
                true => life.end_at_home = unit,
                false => far_uses.push((register, home, unit)),
            };
            for unit in node.units.clone() {
                for register in units.writes(unit as usize) {
                    let life = &mut lives[register.index()];
                    if in_bank(life) {
                        (life.home, life.start, life.is_result) = (home, unit, true);
                    }
                }
                for &register in units.reads(unit as usize) {
                    let life = &mut lives[register.index()];
                    if in_bank(life) {
                        read(life, register, unit);
                    }
                }
            }
            for arg in registers(node.args) {
                read(&mut lives[arg.index()], arg, node.units.end);
            }
        }
    }

    /// Makes each register live on every path from its definition to a use in another block.
    fn follow_far_uses(&mut self) {
        self.far_uses.sort_unstable_by_key(|far_use| far_use.0);
        for &(register, block, unit) in &self.far_uses {
            let life = &mut self.lives[register.index()];
            self.pending.push((block, unit));
            while let Some((block, until)) = self.pending.pop() {
                life.end = life.end.max(until);
                if block == life.home {
                    life.end_at_home = until;
                    continue;
                }
                let node = &mut self.nodes[block as usize];
                let is_new = node.live_in.0 != Some(register);
                let from = if is_new { node.units.start } else { node.live_in.1 };
                node.live_in = (Some(register), from.max(until));
                self.after[from as usize] += life.size;
                self.after[from.max(until) as usize] -= life.size;
                let mut edge = if is_new { node.first_pred } else { NONE };
                while let Some(&(pred, next)) = self.edges.get(edge as usize) {
                    self.pending.push((pred, self.nodes[pred as usize].units.end));
                    edge = next;
                }
            }
        }
    }
}
