//! Lowers a program's pressure to a budget, before anything is allocated.
//!
//! Leaves a program in which no more values are in registers than the budget allows, unless one
//! step needs more. Values in registers are still in SSA form. Those in slots are not, and
//! regalloc2 never sees them.
//!
//! | Part | Does |
//! |---|---|
//! | [`next_use`] | Finds how far each value is from its next use |
//! | [`accumulators`] | Gives AGPRs to values that mostly meet matrix and memory instructions |
//! | [`rebuild`] | Computes cheap values again at their uses |
//! | [`plan`] | Decides which values are in registers where |
//! | [`rewrite`] | Adds the stores, reloads and parameters that this takes |

mod accumulators;
mod nest;
mod next_use;
mod plan;
mod profile;
mod rebuild;
mod rewrite;

use super::program::Program;
use crate::ir::mir::Function;
use nest::Nest;
use next_use::NextUses;
use plan::Plan;
use profile::Profile;

/// How many values may be in registers at once.
pub(super) struct Budget {
    /// For each block. With none, no value outlasts a step in a register.
    pub registers: Vec<u32>,
    pub accumulators: u32,
    /// How many steps before its use a value may be reloaded.
    pub lookahead: u32,
}

pub(super) fn run(function: &Function, program: &mut Program, budget: &Budget) {
    let nest = Nest::of(program);
    let mut uses = NextUses::of(program, &nest);
    let (mut profile, mut added) = (Profile::of(program, &uses, budget), Vec::new());
    if budget.accumulators > 0 {
        accumulators::run(program, &mut profile, budget.accumulators, &mut added);
    }
    rebuild::run(function, program, &mut profile, &mut added);
    if !added.is_empty() {
        program.insert(added);
        uses = NextUses::of(program, &nest);
    }
    let plan = Plan::new(program, &nest, &uses, budget);
    rewrite::run(program, &nest, &uses, &plan);
}
