//! Finds loops that have no branch but their test, and a counter that runs between constants.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, BlockCall, Function, Inst, InstructionData, Opcode, Value};
use smallvec::SmallVec;

use crate::analysis::arithmetic::constant;
use crate::ir::edit::{Values, definition, operands};

/// Bounds the search from each test.
const MAX_BLOCKS: usize = 16;

/// For each block, the branch of each edge into it.
pub(super) type Predecessors = SecondaryMap<Block, SmallVec<[Inst; 2]>>;

pub(super) fn predecessors(func: &Function) -> Predecessors {
    let mut found = Predecessors::with_capacity(func.dfg.num_blocks());
    for branch in func.layout.blocks().filter_map(|block| func.layout.last_inst(block)) {
        for call in destinations(func, branch) {
            found[call.block(&func.dfg.value_lists)].push(branch);
        }
    }
    found
}

pub(super) fn destinations(func: &Function, branch: Inst) -> &[BlockCall] {
    func.dfg.insts[branch].branch_destination(&func.dfg.jump_tables, &func.dfg.exception_tables)
}

/// What `branch` passes to `target`, which is one of its destinations.
pub(super) fn arguments(func: &Function, branch: Inst, target: Block) -> Values {
    let pool = &func.dfg.value_lists;
    let calls = destinations(func, branch).iter().filter(|call| call.block(pool) == target);
    let values = calls.take(1).flat_map(|call| call.args(pool)).filter_map(|arg| arg.as_value());
    values.map(|value| func.dfg.resolve_aliases(value)).collect()
}

pub(super) struct CountedLoop {
    /// In the order in which they run. Only the first, the header, has parameters.
    pub blocks: SmallVec<[Block; 4]>,
    /// How many of them run before the test.
    pub before_test: usize,
    pub test: Inst,
    /// Which of the test's destinations is outside the loop.
    pub exit: usize,
    /// The branches to the header from outside and from inside.
    pub entry: Inst,
    pub latch: Inst,
    pub counter: Counter,
}

/// It rises from 0 or more, and never reaches its sign bit.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    /// Its place among the header's parameters.
    pub index: usize,
    pub start: i64,
    pub step: i64,
    /// How often the test decides to go on.
    pub laps: i64,
}

impl Counter {
    pub fn after(self, laps: i64) -> i64 {
        self.start + laps * self.step
    }
}

impl CountedLoop {
    /// The loop whose test ends `tester`.
    pub fn find(func: &Function, predecessors: &Predecessors, tester: Block) -> Option<Self> {
        let test = func.layout.last_inst(tester)?;
        let InstructionData::Brif { arg, blocks: sides, .. } = func.dfg.insts[test] else {
            return None;
        };
        let compare = definition(func, arg)?.0;
        let InstructionData::IntCompare { cond, args, .. } = func.dfg.insts[compare] else {
            return None;
        };
        let (tested, bound) = (func.dfg.resolve_aliases(args[0]), constant(func, args[1])?);
        let (exit, mut blocks) = (0..2).find_map(|exit| {
            Some((exit, path(func, sides[1 - exit].block(&func.dfg.value_lists), tester)?))
        })?;

        let is_plain = |&block: &Block| {
            predecessors[block].len() == 1 && func.dfg.num_block_params(block) == 0
        };
        let position = blocks.iter().position(|block| !is_plain(block))?;
        blocks.rotate_left(position);
        let (header, latch) = (blocks[0], func.layout.last_inst(blocks[blocks.len() - 1])?);
        let entry = match predecessors[header][..] {
            [entry, back] | [back, entry] if back == latch && entry != latch => entry,
            _ => return None,
        };
        if !blocks[1..].iter().all(is_plain) {
            return None;
        }

        let (initial, next) = (arguments(func, entry, header), arguments(func, latch, header));
        let params = func.dfg.block_params(header);
        let index = (0..params.len()).find(|&i| tested == params[i] || tested == next[i])?;
        let (start, step) =
            (constant(func, initial[index])?, step(func, params[index], next[index])?);
        let first = if tested == params[index] { start } else { start.checked_add(step)? };
        let laps = laps(if exit == 1 { cond } else { cond.complement() }, first, step, bound)?;
        // The counter is stepped once more than the test goes on.
        let last = step.checked_mul(laps.checked_add(1)?)?.checked_add(start)?;
        let fits = start >= 0 && last >> (func.dfg.value_type(tested).bits() - 1) == 0;
        let (before_test, counter) =
            (blocks.len() - position, Counter { index, start, step, laps });
        fits.then_some(Self { blocks, before_test, test, exit, entry, latch, counter })
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    /// One lap's instructions, without branches.
    pub fn body(&self, func: &Function) -> impl Iterator<Item = Inst> {
        let insts = self.blocks.iter().flat_map(|&block| func.layout.block_insts(block));
        insts.filter(|&inst| !func.dfg.insts[inst].opcode().is_terminator())
    }
}

/// The blocks from `first` to `last`, if plain jumps lead there.
fn path(func: &Function, first: Block, last: Block) -> Option<SmallVec<[Block; 4]>> {
    let mut blocks = SmallVec::from_elem(first, 1);
    while let Some(&block) = blocks.last().filter(|&&block| block != last) {
        match func.dfg.insts[func.layout.last_inst(block)?] {
            InstructionData::Jump { destination, .. } if blocks.len() < MAX_BLOCKS => {
                blocks.push(destination.block(&func.dfg.value_lists));
            }
            _ => return None,
        }
    }
    Some(blocks)
}

fn step(func: &Function, counter: Value, next: Value) -> Option<i64> {
    let (inst, Opcode::Iadd) = definition(func, next)? else { return None };
    match operands(func, inst)[..] {
        [old, step] | [step, old] if old == counter => constant(func, step).filter(|&it| it > 0),
        _ => None,
    }
}

/// How many of `first`, `first + step` and so on compare with `bound` as `cond` says.
fn laps(cond: IntCC, first: i64, step: i64, bound: i64) -> Option<i64> {
    let distance = bound.checked_sub(first).filter(|&distance| distance >= 0)?;
    match cond {
        IntCC::NotEqual => (distance % step == 0).then_some(distance / step),
        IntCC::SignedLessThan | IntCC::UnsignedLessThan => {
            Some(distance / step + i64::from(distance % step != 0))
        }
        IntCC::SignedLessThanOrEqual | IntCC::UnsignedLessThanOrEqual => {
            (distance / step).checked_add(1)
        }
        _ => None,
    }
}
