//! Replaces a loop whose count is known by a copy of its body for each iteration.

use cranelift_codegen::entity::EntitySet;

use super::{Unroller, blocks_of};
use crate::analysis::Subject;
use crate::analysis::counters::{ExitTest, TripCount, exit_tests};
use crate::analysis::graph::Loop;
use crate::ir::context::Context;
use crate::ir::copy::{Copier, Reach};
use crate::ir::edges::block_of;
use crate::ir::promises::UnrollHint;

/// The most that all iterations may cost: as a rule, where much of them folds, where an array can
/// then leave memory, and on request. These are LLVM's thresholds for AMD GPUs.
const COST: u32 = 300;
const FOLDING_COST: u32 = 1000;
const SLOT_COST: u32 = 2700;
const HINTED_COST: u32 = 1 << 14;
/// The most iterations, unasked and on request.
const ITERATIONS: u32 = 256;
const HINTED_ITERATIONS: u32 = 4096;
/// The most iterations where each keeps its test, and nothing else speaks for unrolling.
const TESTED_ITERATIONS: u32 = 4;
/// What costs nothing in the end still takes time to copy.
const INSTRUCTIONS_PER_COST: u32 = 8;

struct Plan {
    lp: Loop,
    test: ExitTest,
    count: TripCount,
}

impl Unroller {
    /// A loop around one that is unrolled waits for the next round, when its size is known.
    pub fn fully(&mut self, cx: &mut Context, copier: &mut Copier) -> bool {
        let (mut plans, mut waiting) = (Vec::new(), EntitySet::new());
        for (lp, data) in &cx.graph.loops {
            let plan = (!waiting.contains(lp)).then(|| self.plan_fully(cx.subject(), lp)).flatten();
            if plan.is_some() || waiting.contains(lp) {
                waiting.extend(data.parent);
            }
            plans.extend(plan);
        }
        if plans.is_empty() {
            return false;
        }
        // The way into one loop may be the way out of another, which is about to have twins.
        for plan in &plans {
            block_of(cx.func, cx.graph, cx.graph.preheader(plan.lp));
        }
        plans.iter().for_each(|plan| unroll(cx, copier, plan));
        copier.finish(cx.func, cx.graph);
        true
    }

    fn plan_fully(&mut self, subject: Subject, lp: Loop) -> Option<Plan> {
        let Subject { func, symbols, graph, ranges, .. } = subject;
        let hint = symbols.promises.unroll[graph.header_block(lp)];
        let limit = match hint {
            None => ITERATIONS,
            Some(UnrollHint::Fully) => HINTED_ITERATIONS,
            Some(UnrollHint::By(factor)) => factor.min(HINTED_ITERATIONS),
            Some(UnrollHint::Never) => return None,
        };
        let counted = |test: ExitTest| {
            Some((test, test.trip_count(func, symbols, graph, ranges, lp, limit)?))
        };
        let counts = exit_tests(func, graph, lp).into_iter().filter_map(counted);
        let (test, mut count) = counts.min_by_key(|(_, count)| count.passes)?;
        count.is_exact &= test.is_whole;
        let iterations = count.passes + u32::from(graph.tests_at_bottom(func, lp));
        let most = if hint.is_some() { HINTED_COST } else { SLOT_COST };
        let size =
            self.estimator.size(subject, lp, most * INSTRUCTIONS_PER_COST / count.passes.max(1))?;
        let most = match size {
            _ if hint.is_some() || size.indexes_slot => most,
            _ if !count.is_exact && iterations > TESTED_ITERATIONS => return None,
            _ if size.folds_much => FOLDING_COST,
            _ => COST,
        };
        let each = size.cost.max(size.instructions / INSTRUCTIONS_PER_COST);
        let is_small = iterations <= 1 || each.saturating_mul(iterations) <= most;
        (is_small && iterations <= limit && self.afford(size.instructions, count.passes))
            .then_some(Plan { lp, test, count })
    }
}

fn unroll(cx: &mut Context, copier: &mut Copier, &Plan { lp, test, count }: &Plan) {
    let Context { func, symbols, graph, .. } = cx;
    let [mut incoming, back] = graph.edges_into_header(lp);
    let (blocks, leaves) = (blocks_of(graph, lp), graph.edge_into(test.exit));
    let has_one_exit = count.is_exact && graph.loops[lp].exits.len() == 1;
    let reach = if has_one_exit { Reach::Contained } else { Reach::Escaping };
    for _ in 0..count.passes {
        let first = copier.copy(func, symbols, &blocks, reach);
        incoming.retarget(func, first);
        incoming = match count.is_exact {
            true => copier.edge_without_test(func, back, leaves),
            false => copier.edge(func, back),
        };
    }
    leaves.always_take(func);
    symbols.promises.unroll[blocks[0]] = None;
}
