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
    /// For each item.
    transfers: Vec<Transfer>,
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
                if Transfer::of(item).is_dead(live, tracked) {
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
                live = Transfer::of(item).live_before(live);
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
        self.transfers.clear();
        self.transfers.extend(kernel.items.iter().map(Transfer::of));

        while let Some(from_end) = self.worklist.pop() {
            let id = BlockId::new(last - from_end);
            let block = &kernel.blocks[id];
            let mut live = self.live_out(block.exit);
            let items = block.items.start as usize..block.items.end as usize;
            for transfer in self.transfers[items].iter().rev() {
                if !transfer.is_dead(live, tracked) {
                    live = transfer.live_before(live);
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

/// What an item does to the live registers.
struct Transfer {
    reads: u128,
    writes: u128,
    only_writes: bool,
}

impl Transfer {
    #[inline(always)]
    fn of(item: &Item) -> Self {
        let only_writes = effects::only_writes_scalars(item);
        Self { reads: effects::reads(item), writes: effects::writes(item), only_writes }
    }

    fn is_dead(&self, live: u128, tracked: u128) -> bool {
        self.only_writes && self.writes & (live | !tracked) == 0
    }

    fn live_before(&self, live: u128) -> u128 {
        live & !self.writes | self.reads
    }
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
