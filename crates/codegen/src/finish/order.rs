//! Chooses the order of blocks in memory, so that the common path takes few branches.
//!
//! Blocks keep the order they came in, with two exceptions:
//! - The copies on an edge that skips code when no lane is active go to the end of the kernel.
//!   Otherwise the skipped code would have to jump over them.
//! - A block that only leads from a loop's last test back to its header goes in front of the
//!   header. Entering the loop then takes a jump, and each iteration takes one branch, not two.

use cranelift_codegen::entity::EntityRef;

use crate::ir::mir::allocated::{Exit, Kernel};
use crate::ir::mir::{BlockId, Condition};
use crate::sort::SortCompactly;

/// A block's place, relative to the block of this number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(usize, Side);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    At,
}

#[derive(Default)]
pub(super) struct Orderer {
    predecessors: Vec<u32>,
    places: Vec<(Place, BlockId)>,
}

impl Orderer {
    pub fn run(&mut self, kernel: &Kernel) -> impl Iterator<Item = BlockId> {
        self.predecessors.clear();
        self.predecessors.resize(kernel.blocks.len(), 0);
        for target in kernel.blocks.values().flat_map(|block| block.exit.targets()) {
            self.predecessors[target.index()] += 1;
        }
        self.places.clear();
        self.places.extend(kernel.blocks.keys().map(|id| (Place(id.index(), Side::At), id)));
        for id in kernel.blocks.keys() {
            if let Some(edge) = self.skip_edge(kernel, id) {
                self.places[edge.index()].0 = Place(kernel.blocks.len(), Side::At);
            }
            if let Some((latch, header)) = self.back_edge(kernel, id) {
                self.places[latch.index()].0 = Place(header.index(), Side::Before);
            }
        }
        self.places.sort_compactly();
        self.places.iter().map(|&(_, id)| id)
    }

    /// The block that `from` goes to when it skips code, if that block is only a detour.
    fn skip_edge(&self, kernel: &Kernel, from: BlockId) -> Option<BlockId> {
        let (edge, skipped) = match kernel.blocks[from].exit {
            Exit::Branch { condition: Condition::NoLaneActive, taken, other } => (taken, other),
            Exit::Branch { condition: Condition::AnyLaneActive, taken, other } => (other, taken),
            _ => return None,
        };
        let Exit::Jump(join) = kernel.blocks[edge].exit else { return None };
        let stays_in_loop = kernel.blocks[edge].loop_depth == kernel.blocks[from].loop_depth;
        let is_detour = from < edge && from < skipped && skipped < join && edge < join;
        (self.predecessors[edge.index()] == 1 && stays_in_loop && is_detour).then_some(edge)
    }

    /// The latch and header, if `test` chooses between that latch and the code after the loop.
    fn back_edge(&self, kernel: &Kernel, test: BlockId) -> Option<(BlockId, BlockId)> {
        let Exit::Branch { taken, other, .. } = kernel.blocks[test].exit else { return None };
        let latch = BlockId::new(test.index() + 1);
        if (taken.min(other), taken.max(other).index()) != (latch, test.index() + 2) {
            return None;
        }
        let Exit::Jump(header) = kernel.blocks[latch].exit else { return None };
        // The entry has to come first.
        let can_move =
            header <= test && header.index() != 0 && self.predecessors[latch.index()] == 1;
        can_move.then_some((latch, header))
    }
}
