//! Unrolls loops, which JITs leave to the compiler.
//!
//! In a short loop a wave waits for each load in turn. Unrolled, the loads issue together and
//! neighbours merge, and an array that the counter indexes can live in registers. [`Unroller::fully`]
//! removes loops, innermost first, and [`Unroller::partly`] gives longer bodies to those that are
//! left. Copies go in front of the original blocks, which stay as the last iteration.

mod full;
mod partial;
mod size;

use cranelift_codegen::ir::Block;
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Loop};
use size::Estimator;

/// How many instructions may be copied in one kernel, which keeps compile time linear.
const BUDGET: u32 = 1 << 16;

#[derive(Default)]
pub(crate) struct Unroller {
    estimator: Estimator,
    budget: u32,
}

impl Unroller {
    /// Starts on a new kernel.
    pub fn reset(&mut self) {
        self.budget = BUDGET;
    }

    fn afford(&mut self, instructions: u32, copies: u32) -> bool {
        let left = instructions.checked_mul(copies).and_then(|all| self.budget.checked_sub(all));
        left.inspect(|&left| self.budget = left).is_some()
    }
}

fn blocks_of(graph: &Graph, lp: Loop) -> SmallVec<[Block; 8]> {
    graph.body(lp).filter_map(|node| graph.nodes[node].block).collect()
}
