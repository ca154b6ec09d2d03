//! Removes dead writes of physical scalar registers, and moves out of a dying one.
//!
//! Masks and allocation make these after `mir_opt/prune` has run. There is no SSA form now, and EXEC
//! and SCC count too, so this takes liveness. A dead instruction keeps nothing alive, so a value
//! that only feeds itself around a loop goes too.

use amdgpu_isa::{Gpu, Inst};
use cranelift_codegen::entity::EntityRef;

use super::cmpx;
use super::effects::{self, Logic};
use crate::finish::code::scalar_bits;
use crate::finish::worklist::Worklist;
use crate::ir::mir::BlockId;
use crate::ir::mir::allocated::{Exit, Item, Kernel};
use crate::sort::SortCompactly;

#[derive(Default)]
pub(super) struct Sweeper {
    live_in: Vec<u128>,
    /// Every edge as (target, source), sorted.
    edges: Vec<(BlockId, BlockId)>,
    /// Holds blocks by their distance from the end, so that the last comes first.
    worklist: Worklist,
    /// For each item: what it reads, what it writes, and whether that is all it does.
    effects: Vec<(u128, u128, bool)>,
}

impl Sweeper {
    /// Returns whether any block that jumps on is empty afterwards.
    pub fn run(&mut self, gpu: Gpu, kernel: &mut Kernel) -> bool {
        let tracked = effects::tracked(gpu);
        self.live_in.clear();
        self.live_in.resize(kernel.blocks.len(), 0);
        let goes_back = |(id, exit): (BlockId, Exit)| exit.targets().any(|target| target <= id);
        if kernel.blocks.iter().map(|(id, block)| (id, block.exit)).any(goes_back) {
            self.settle_loops(kernel, tracked);
        }

        let mut any_empty = false;
        for (id, block) in kernel.blocks.iter_mut().rev() {
            let mut live = self.live_out(block.exit);
            let items = &mut kernel.items[block.items.start as usize..block.items.end as usize];
            // What stays moves towards the end of the block.
            let mut kept = items.len();
            for index in (0..items.len()).rev() {
                let (earlier, [item, ..]) = items.split_at_mut(index) else { continue };
                if is_dead(item, live, tracked) {
                    continue;
                }
                if let Item::Inst(inst) = item
                    && merge_move(inst, earlier, live, tracked)
                {
                    continue;
                }
                if let Item::Inst(inst) = item
                    && let Some(fused) = cmpx::fuse(gpu, inst, earlier, live)
                {
                    *inst = fused;
                }
                live = live_before(item, live);
                kept -= 1;
                if kept != index {
                    items[kept] = items[index];
                }
            }
            block.items.start += kept as u32;
            any_empty |= block.items.is_empty() && matches!(block.exit, Exit::Jump(_));
            self.live_in[id.index()] = live;
        }
        any_empty
    }

    fn settle_loops(&mut self, kernel: &Kernel, tracked: u128) {
        let last = kernel.blocks.len() - 1;
        self.edges.clear();
        self.worklist.reset(kernel.blocks.len());
        for (id, block) in kernel.blocks.iter() {
            self.edges.extend(block.exit.targets().map(|target| (target, id)));
            self.worklist.insert(id.index());
        }
        self.edges.sort_compactly();
        self.effects.clear();
        self.effects.extend(kernel.items.iter().map(|item| {
            (effects::reads(item), effects::writes(item), effects::only_writes_scalars(item))
        }));

        while let Some(from_end) = self.worklist.pop() {
            let id = BlockId::new(last - from_end);
            let block = &kernel.blocks[id];
            let mut live = self.live_out(block.exit);
            let items = block.items.start as usize..block.items.end as usize;
            for &(reads, writes, only_writes) in self.effects[items].iter().rev() {
                if !only_writes || writes & (live | !tracked) != 0 {
                    live = live & !writes | reads;
                }
            }
            if live != self.live_in[id.index()] {
                self.live_in[id.index()] = live;
                let first = self.edges.partition_point(|&(target, _)| target < id);
                for (_, source) in self.edges[first..].iter().take_while(|edge| edge.0 == id) {
                    self.worklist.insert(last - source.index());
                }
            }
        }
    }

    fn live_out(&self, exit: Exit) -> u128 {
        let tested = match exit {
            Exit::Branch { condition, .. } => effects::tested_by(condition),
            _ => 0,
        };
        exit.targets().fold(tested, |live, target| live | self.live_in[target.index()])
    }
}

#[inline(always)]
fn is_dead(item: &Item, live: u128, tracked: u128) -> bool {
    effects::only_writes_scalars(item) && effects::writes(item) & (live | !tracked) == 0
}

#[inline(always)]
fn live_before(item: &Item, live: u128) -> u128 {
    live & !effects::writes(item) | effects::reads(item)
}

/// Turns `t = a op b; d = t` into `d = a op b`, if `t` is dead. Returns whether the move can go.
fn merge_move(inst: &Inst, earlier: &mut [Item], live: u128, tracked: u128) -> bool {
    if Logic::of(inst.op) == Some(Logic::Move)
        && let Some(Item::Inst(previous)) = earlier.last_mut()
        && previous.defs[0] == inst.srcs[0]
        && Logic::of(previous.op).is_some()
        && scalar_bits(&previous.defs) & (live | !tracked) == 0
    {
        previous.defs[0] = inst.defs[0];
        return true;
    }
    false
}
