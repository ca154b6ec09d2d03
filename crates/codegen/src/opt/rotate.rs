//! Moves a loop's test from its top to its bottom, and leaves a copy in front as a guard.
//!
//! An iteration then takes one branch. And the body surely runs once the loop is entered, so its
//! loads may be hoisted.

use cranelift_codegen::ir::{Function, InstBuilder};

use crate::analysis::Subject;
use crate::analysis::counters::recurrences;
use crate::analysis::graph::{Graph, Loop, LoopData, Node, Terminator};
use crate::ir::context::Context;
use crate::ir::copy::{Copier, Reach};
use crate::ir::edges::{block_of, end_of};
use crate::ir::edit::{Values, cursor_at};
use crate::ir::effects::{cost, is_convergent};
use crate::ir::promises::Promises;

/// The most that the copied header may cost.
const MAX_HEADER_COST: u32 = 24;

pub(crate) fn run(cx: &mut Context, copier: &mut Copier) -> bool {
    let body = |lp| Some((lp, body_after_test(cx.subject(), lp)?));
    let loops: Vec<_> = cx.graph.loops.keys().filter_map(body).collect();
    if loops.is_empty() {
        return false;
    }
    let Context { func, symbols, graph, .. } = cx;
    // An edge out of a header is about to have a twin, so it must not lead straight into a loop.
    for &(lp, body) in &loops {
        block_of(func, graph, graph.preheader(lp));
        step_at_latch(func, &mut symbols.promises, graph, lp);
        let hint = symbols.promises.unroll[graph.header_block(lp)].take();
        symbols.promises.unroll[block_of(func, graph, body)] = hint;
    }
    for (lp, _) in loops {
        let guard = copier.copy(func, symbols, &[graph.header_block(lp)], Reach::Escaping);
        let [entry, _] = graph.edges_into_header(lp);
        entry.retarget(func, guard);
    }
    copier.finish(func, graph);
    true
}

/// A counter that is stepped before its test would be carried twice, as it is and as it will be.
fn step_at_latch(func: &mut Function, promises: &mut Promises, graph: &mut Graph, lp: Loop) {
    let LoopData { header, latch, .. } = graph.loops[lp];
    let counters: Vec<_> = recurrences(func, graph, lp).collect();
    let mut passed = Values::new();
    for counter in counters {
        let is_early = counter.stride(func).is_some() && graph.home(func, counter.next) == header;
        passed.push(match counter.step(func).filter(|_| is_early) {
            Some(step) => {
                let end = end_of(func, graph, latch);
                let next = cursor_at(func, end).ins().iadd(counter.param, step.operand);
                let inst = func.dfg.value_def(next).unwrap_inst();
                promises.no_wrap[inst] = promises.no_wrap[step.inst];
                next
            }
            None => counter.next,
        });
    }
    let [_, back] = graph.edges_into_header(lp);
    back.set_values(func, &passed);
}

/// The node that becomes the header, if the loop is worth rotating.
fn body_after_test(subject: Subject, lp: Loop) -> Option<Node> {
    let Subject { func, symbols, graph, .. } = subject;
    let header = &graph.nodes[graph.loops[lp].header];
    let Terminator::Branch { targets, .. } = header.terminator else { return None };
    let body = match targets.map(|target| graph.contains(lp, target)) {
        [true, false] => targets[0],
        [false, true] => targets[1],
        _ => return None,
    };
    let is_cheap = || {
        let total = header.insts(func).try_fold(0, |total, inst| {
            let total = total + cost(func, symbols, inst);
            (total <= MAX_HEADER_COST && !is_convergent(func, symbols, inst)).then_some(total)
        });
        total.is_some()
    };
    (!graph.tests_at_bottom(func, lp) && is_cheap()).then_some(body)
}
