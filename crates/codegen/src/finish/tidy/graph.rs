//! Simplifies the graph: jumps go past empty blocks, a branch with one target becomes a jump,
//! unreachable blocks go, and a block joins the one before it when nothing else leads there.
//!
//! The blocks that remain keep their order, so loops stay contiguous.

use std::mem;

use cranelift_codegen::entity::{EntityRef, PrimaryMap};

use crate::ir::mir::BlockId;
use crate::ir::mir::allocated::{Block, Exit, Item, Kernel};

#[derive(Default)]
pub(super) struct Simplifier {
    /// Where a jump to each block really leads, and later each block's new number.
    replacement: Vec<BlockId>,
    /// Edges from reachable blocks. The launch counts as one into the entry.
    predecessors: Vec<u32>,
    unvisited: Vec<BlockId>,
    items: Vec<Item>,
    blocks: PrimaryMap<BlockId, Block>,
}

impl Simplifier {
    /// Returns whether a branch went away, which may leave its condition dead.
    pub fn run(&mut self, kernel: &mut Kernel) -> bool {
        if kernel.blocks.len() == 1 {
            return false;
        }
        let removed_a_branch = self.thread_jumps(kernel);
        self.count_predecessors(kernel);
        self.merge_blocks(kernel);
        removed_a_branch
    }

    /// Goes from last to first, so that one visit sees through a whole nest of empty branches.
    fn thread_jumps(&mut self, kernel: &mut Kernel) -> bool {
        let mut removed_a_branch = false;
        self.replacement.clear();
        self.replacement.extend(kernel.blocks.keys());
        for (id, block) in kernel.blocks.iter_mut().rev() {
            block.exit.retarget(|target| self.replacement[target.index()]);
            if let Exit::Branch { taken, other, .. } = block.exit
                && taken == other
            {
                block.exit = Exit::Jump(taken);
                removed_a_branch = true;
            }
            if let Exit::Jump(target) = block.exit
                && block.items.is_empty()
            {
                self.replacement[id.index()] = target;
            }
        }
        // Back edges were seen before their targets.
        for block in kernel.blocks.values_mut() {
            block.exit.retarget(|target| self.replacement[target.index()]);
        }
        removed_a_branch
    }

    fn count_predecessors(&mut self, kernel: &Kernel) {
        self.predecessors.clear();
        self.predecessors.resize(kernel.blocks.len(), 0);
        self.predecessors[0] = 1;
        self.unvisited.push(BlockId::new(0));
        while let Some(id) = self.unvisited.pop() {
            for target in kernel.blocks[id].exit.targets() {
                self.predecessors[target.index()] += 1;
                if self.predecessors[target.index()] == 1 {
                    self.unvisited.push(target);
                }
            }
        }
    }

    fn merge_blocks(&mut self, kernel: &mut Kernel) {
        self.items.clear();
        self.blocks.clear();
        for (id, block) in kernel.blocks.iter() {
            let predecessors = self.predecessors[id.index()];
            if predecessors == 0 {
                continue;
            }
            let start = self.items.len() as u32;
            self.items.extend_from_slice(kernel.items_of(block));
            let end = self.items.len() as u32;
            match self.blocks.last_mut() {
                Some((_, previous)) if predecessors == 1 && previous.exit == Exit::Jump(id) => {
                    previous.items.end = end;
                    previous.exit = block.exit;
                }
                _ => {
                    let moved = Block { items: start..end, ..*block };
                    self.replacement[id.index()] = self.blocks.push(moved);
                }
            }
        }
        for block in self.blocks.values_mut() {
            block.exit.retarget(|target| self.replacement[target.index()]);
        }
        mem::swap(&mut kernel.items, &mut self.items);
        mem::swap(&mut kernel.blocks, &mut self.blocks);
    }
}
