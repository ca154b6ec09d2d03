//! One bank's view of a function: its own graph, and only the instructions that touch the bank.
//!
//! Every dword of a virtual register is a [`Value`] of its own. Pressure is then exact, the parts
//! of a wide load die one by one, and building a tuple is only a matter of naming: its dwords
//! *are* its sources. That an operand's dwords lie side by side is left to placement.

mod builder;
mod edit;

use std::ops::Range;

use amdgpu_isa as isa;
use cranelift_codegen::entity::{EntityRef, entity_impl};

use super::constraints::File;
use super::survey::Survey;
use crate::ir::mir::{BlockId, Function};

/// One dword, defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(u32);
entity_impl!(Value);

/// What kind of place holds a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Storage {
    #[default]
    Register,
    Accumulator,
    /// Only copies name it. It becomes a lane of a VGPR, a free AGPR or scratch memory.
    Slot,
}

/// Where a dword comes from when it is not in a register of this bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum External {
    /// A constant or a special register.
    Fixed(isa::Operand),
    /// A dword of the scalar or whole-wave operand of this index in [`Function::operands`].
    Operand {
        index: u32,
        dword: u8,
    },
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Action {
    /// The function's instruction at the step's position.
    Inst,
    /// The same, if it reads memory into this bank.
    Load,
    /// Copies one value to another.
    Copy,
    /// Repeats the function's instruction at this position, which has one source and one result.
    Rebuild(u32),
    /// Gives one value its contents.
    Set(External),
    /// Leaves the block. Its uses are the arguments of the jump.
    Exit,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub action: Action,
    /// The index of the function's instruction that this step is, or comes just before.
    pub position: u32,
    /// Runs of [`Program::dwords`]; the definitions follow the uses.
    pub uses: Range<u32>,
    pub defs: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Use,
    /// A use that no result of the instruction may overlap.
    LateUse,
    /// A use in the very registers of the first result, which is the next operand.
    Tied,
    /// A use that is either as [`Role::Tied`], or else as [`Role::LateUse`].
    TiedOrLate,
    Def,
    /// A definition that arrives in this register.
    Arrival(u8),
}

/// A register operand that not just any register will do for.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConstrainedOperand {
    pub step: u32,
    /// Index in [`Program::dwords`].
    pub first: u32,
    pub width: u8,
    pub align: u8,
    pub role: Role,
}

impl ConstrainedOperand {
    pub fn dwords(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.width as usize
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// The block of the wave that holds this one.
    pub within: BlockId,
    pub loop_depth: u16,
    /// Ends with an [`Action::Exit`].
    pub steps: Range<u32>,
    /// A run of [`Program::dwords`].
    pub params: Range<u32>,
    succs: [regalloc2::Block; 2],
    succ_count: u8,
    preds: Range<u32>,
}

impl Block {
    pub fn succs(&self) -> &[regalloc2::Block] {
        &self.succs[..self.succ_count as usize]
    }

    /// How often it runs, if each loop has eight iterations.
    pub fn weight(&self) -> u64 {
        1 << (3 * self.loop_depth.min(6))
    }
}

#[derive(Default)]
pub(super) struct Program {
    pub blocks: Vec<Block>,
    pub steps: Vec<Step>,
    pub dwords: Vec<Value>,
    /// In the order of their steps.
    pub constrained: Vec<ConstrainedOperand>,
    /// Every register operand: its index in [`Function::operands`], and its first in `dwords`.
    pub operands: Vec<(u32, u32)>,
    /// Indices in `dwords` of lane masks that a short encoding could name if they were in VCC.
    pub masks: Vec<u32>,
    /// Runs of `dwords` that may be AGPRs, if the file has any.
    pub flexible: Vec<Range<u32>>,
    /// Pairs of indices in `dwords` that give a shorter instruction if they share a register.
    pub affinities: Vec<(u32, u32)>,
    /// Pairs of operands, likewise, whose instructions can issue as one if they differ in parity.
    pub dual_issue_operands: Vec<(u32, u32)>,
    /// Stretches of steps over which instructions name VCC themselves.
    pub vcc_taken: Vec<(u32, u32)>,
    preds: Vec<regalloc2::Block>,
    values: Vec<ValueInfo>,
    /// For each virtual register, where its dwords start in `names`.
    name_starts: Vec<u32>,
    names: Vec<Value>,
}

#[derive(Clone, Copy, Default)]
struct ValueInfo {
    /// What sets it, if that can be repeated anywhere.
    constant: Option<External>,
    in_tuple: bool,
    storage: Storage,
}

pub(super) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Program {
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn constant(&self, value: Value) -> Option<External> {
        self.values[value.index()].constant
    }

    pub fn storage(&self, value: Value) -> Storage {
        self.values[value.index()].storage
    }

    pub fn args(&self, block: usize) -> &[Value] {
        &self.dwords[span(&self.steps[self.blocks[block].steps.end as usize - 1].uses)]
    }

    /// Each argument of a jump, with its parameter.
    pub fn passed(&self) -> impl Iterator<Item = (Value, Value)> {
        self.blocks.iter().enumerate().flat_map(|(index, block)| {
            let params =
                block.succs().first().map_or(0..0, |to| span(&self.blocks[to.index()].params));
            self.args(index).iter().copied().zip(self.dwords[params].iter().copied())
        })
    }

    /// The most values that a block names both before and after one of its steps, or has yet to
    /// read from other blocks. That is quick to find, and never above the true pressure.
    pub fn local_pressure(&self) -> usize {
        let (mut peak, mut live_in) = (0, vec![0u32; self.value_count()]);
        for (block, index) in self.blocks.iter().zip(1..) {
            let mut live = 0;
            for step in self.steps[span(&block.steps)].iter().rev() {
                for value in &self.dwords[span(&step.defs)] {
                    live -= usize::from(live_in[value.index()] == index);
                }
                for value in &self.dwords[span(&step.uses)] {
                    live +=
                        usize::from(std::mem::replace(&mut live_in[value.index()], index) != index);
                }
                peak = peak.max(live);
            }
        }
        peak
    }

    pub fn preds(&self, block: usize) -> &[regalloc2::Block] {
        &self.preds[span(&self.blocks[block].preds)]
    }

    pub fn build(&mut self, function: &Function, survey: &Survey, file: &File) {
        self.blocks.clear();
        self.steps.clear();
        self.dwords.clear();
        self.constrained.clear();
        self.operands.clear();
        self.masks.clear();
        self.flexible.clear();
        self.affinities.clear();
        self.dual_issue_operands.clear();
        self.vcc_taken.clear();
        self.values.clear();
        self.names.clear();
        self.name_starts.clear();
        self.name_starts.resize(function.vregs.len(), u32::MAX);

        builder::translate(self, function, survey, file);
        self.link_predecessors();
    }

    fn link_predecessors(&mut self) {
        let edges = |block: &Block| block.succs.into_iter().take(block.succ_count as usize);
        for index in 0..self.blocks.len() {
            for succ in edges(&self.blocks[index]) {
                self.blocks[succ.index()].preds.end += 1;
            }
        }
        let mut total = 0;
        for block in &mut self.blocks {
            let count = block.preds.end;
            block.preds = total..total;
            total += count;
        }
        self.preds.clear();
        self.preds.resize(total as usize, regalloc2::Block::invalid());
        for index in 0..self.blocks.len() {
            for succ in edges(&self.blocks[index]) {
                let preds = &mut self.blocks[succ.index()].preds;
                self.preds[preds.end as usize] = regalloc2::Block::new(index);
                preds.end += 1;
            }
        }
    }
}
