//! Estimates how many registers are live after each unit.
//!
//! A register counts from its definition to its last use in layout order, and on to the end of any
//! loop that it is carried into. That needs no data-flow analysis, and errs on the high side.

use std::ops::{Add, AddAssign, Sub, SubAssign};

use cranelift_codegen::entity::EntityRef;

use super::units::Units;
use crate::mir::{Bank, Exit, Function, LaneExit, List, VReg};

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

/// A virtual register, which is live after the units `start..end`.
#[derive(Clone, Copy, Default)]
pub(super) struct Life {
    pub start: u32,
    pub end: u32,
    /// Whether `start` defines it. If not, it is a parameter of the block that starts there.
    pub is_result: bool,
    pub size: Load,
}

#[derive(Default)]
pub(super) struct Pressure {
    lives: Vec<Life>,
    /// For each unit, what is live after it.
    pub after: Vec<Load>,
    /// For each block that heads a loop, the unit after the loop.
    loop_ends: Vec<u32>,
    /// The first unit and the end of the loops around the current unit, outermost first.
    open_loops: Vec<(u32, u32)>,
    /// Jumps' arguments, after the unit that follows the jump.
    jumps: Vec<(u32, List)>,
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
        self.survey_edges(function, units);

        self.open_loops.clear();
        let mut next_jump = 0;
        for (id, block) in &function.blocks {
            let [start, end] =
                [block.insts.start, block.insts.end].map(|inst| units.unit_of[inst as usize]);
            while self.open_loops.pop_if(|open| open.1 <= start).is_some() {}
            if self.loop_ends[id.index()] > start {
                self.open_loops.push((start, self.loop_ends[id.index()]));
            }
            for unit in start..end {
                for register in units.writes(unit as usize) {
                    let life = &mut self.lives[register.index()];
                    (life.start, life.is_result) = (unit, true);
                }
                for &register in units.reads(unit as usize) {
                    self.note_use(register, unit);
                }
            }
            while let Some(&(unit, args)) = self.jumps.get(next_jump).filter(|jump| jump.0 <= end) {
                for part in function.list(args).iter().filter_map(|arg| arg.part()) {
                    self.note_use(part.vreg, unit);
                }
                next_jump += 1;
            }
        }

        self.after.clear();
        self.after.resize(units.count() + 1, Load::default());
        for life in self.lives.iter().filter(|life| life.start < life.end) {
            self.after[life.start as usize] += life.size;
            self.after[life.end as usize] -= life.size;
        }
        let mut live = Load::default();
        for change in &mut self.after {
            live += *change;
            *change = live;
        }
    }

    fn survey_edges(&mut self, function: &Function, units: &Units) {
        let unit_at = |inst: u32| units.unit_of[inst as usize];
        let mut start = |params: List, inst: u32| {
            for part in function.list(params).iter().filter_map(|param| param.part()) {
                self.lives[part.vreg.index()].start = unit_at(inst);
            }
        };
        self.loop_ends.clear();
        self.loop_ends.resize(function.blocks.len(), 0);
        self.jumps.clear();
        for (id, block) in &function.blocks {
            start(block.params, block.insts.start);
            if let Exit::Jump { target, args } = block.exit {
                self.jumps.push((unit_at(block.insts.end), args));
                if target <= id {
                    self.loop_ends[target.index()] = unit_at(block.insts.end);
                }
            }
        }
        for block in function.lane_blocks.values() {
            start(block.params, block.insts.start);
            if let LaneExit::Jump { args, .. } = block.exit {
                self.jumps.push((unit_at(block.insts.end), args));
            }
        }
        self.jumps.sort_by_key(|jump| jump.0);
    }

    fn note_use(&mut self, register: VReg, unit: u32) {
        let life = &mut self.lives[register.index()];
        let entered = self.open_loops.partition_point(|open| open.0 <= life.start);
        life.end = life.end.max(self.open_loops.get(entered).map_or(unit, |open| open.1));
    }
}
