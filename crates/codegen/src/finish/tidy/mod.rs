//! Removes the scalar instructions and blocks that a kernel turns out not to need.
//!
//! Needs an allocated kernel. Leaves no unreachable block, and the others in their order.
//!
//! Masks are lowered without looking ahead, and critical edges are split before anyone knows
//! whether copies will land there. Once registers are assigned it is cheap to see which of that
//! work matters. A branch that skips code stays as long as any of that code does.

mod cmpx;
mod copies;
mod dead_writes;
mod effects;
mod graph;
mod saveexec;

use amdgpu_isa::Gpu;

use crate::ir::mir::allocated::Kernel;

/// When a branch goes, its masks die, which may empty the branch around it. Otherwise one round
/// finds all there is.
const MAX_ROUNDS: usize = 4;

#[derive(Default)]
pub(crate) struct Tidier {
    graph: graph::Simplifier,
    dead: dead_writes::Sweeper,
}

impl Tidier {
    pub fn run(&mut self, gpu: Gpu, kernel: &mut Kernel) {
        self.graph.run(kernel);
        let mut has_lost_a_branch = false;
        for _ in 0..MAX_ROUNDS {
            copies::run(gpu, kernel);
            let emptied_a_block = self.dead.run(gpu, kernel);
            has_lost_a_branch |= emptied_a_block && self.graph.run(kernel);
            if !has_lost_a_branch {
                break;
            }
        }
        saveexec::run(gpu, kernel);
    }
}
