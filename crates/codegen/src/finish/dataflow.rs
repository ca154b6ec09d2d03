//! Forward data flow along the path of the wave, for the passes that decide pauses.
//!
//! What a block may meet at its start only ever grows, so the iteration ends. A block's pauses are
//! decided anew at each visit, and its last visit has seen every path.

use cranelift_codegen::entity::EntityRef;

use super::code::{Code, Pause, Role, Step};
use super::worklist::Worklist;
use crate::ir::mir::BlockId;

/// What earlier instructions have left unfinished. The default is nothing.
pub(super) trait Lattice: Clone + Default {
    /// Adds what another path leaves unfinished, and says whether that was news.
    fn join(&mut self, other: &Self) -> bool;
}

#[derive(Default)]
pub(super) struct Dataflow<State> {
    at_start: Vec<State>,
    worklist: Worklist,
}

impl<State: Lattice> Dataflow<State> {
    /// `issue` sees one instruction: a step, or the two of a dual-issue pair. It overwrites its own
    /// part of the pause, and moves the state past the pause and the instruction.
    pub fn run(&mut self, code: &mut Code, issue: impl Fn(&mut State, &[Step], &mut Pause, &Code)) {
        self.at_start.clear();
        self.at_start.resize(code.blocks.len(), State::default());
        self.worklist.reset(code.blocks.len());
        (0..code.blocks.len()).for_each(|index| self.worklist.insert(index));

        while let Some(index) = self.worklist.pop() {
            let block = &code.blocks[BlockId::new(index)];
            let (mut next, end, falls_into) =
                (block.steps.start, block.steps.end, block.falls_into);
            let mut state = self.at_start[index].clone();
            while next < end {
                let step = &code.steps[next];
                let (mut pause, width, role) = (step.pause, step.issue_width(), step.role);
                issue(&mut state, &code.steps[next..next + width], &mut pause, code);
                code.steps[next].pause = pause;
                next += width;
                if let Role::Branch(target) = role {
                    self.reach(target, &state);
                }
            }
            if let Some(target) = falls_into {
                self.reach(target, &state);
            }
        }
    }

    fn reach(&mut self, block: BlockId, state: &State) {
        if self.at_start[block.index()].join(state) {
            self.worklist.insert(block.index());
        }
    }
}
