//! Jump threading: an edge whose arguments decide the branches after it goes straight on.
//!
//! Front ends write `a && b` as a truth that is merged and then tested, and leave a scope through
//! one block that switches on where to go next. Both make an integer of what a lane mask says. The
//! few instructions on the way are copied. No edge passes a loop's header, so loops keep one entry.

use cranelift_codegen::ir::{Function, Value};
use smallvec::SmallVec;

use crate::analysis::Subject;
use crate::analysis::graph::{Node, Terminator};
use crate::analysis::ranges::{Range, transfer, width_of};
use crate::ir::context::Context;
use crate::ir::copy::{Copier, Reach};
use crate::ir::edges::Edge;
use crate::ir::edit::constant;
use crate::ir::effects::Effect;

/// The most instructions, branches included, that are copied for one edge.
const MAX_INSTRUCTIONS: usize = 16;

/// An edge, and the edge that it then takes out of each block on its way.
struct Thread {
    start: Edge,
    way: SmallVec<[Edge; 4]>,
}

pub(crate) fn run(cx: &mut Context, copier: &mut Copier) -> bool {
    let threads: Vec<_> =
        cx.graph.nodes.keys().filter_map(|node| follow(cx.subject(), node)).collect();
    if threads.is_empty() {
        return false;
    }
    for Thread { start, way } in threads {
        let mut incoming = start;
        for taken in way {
            let block = cx.func.layout.inst_block(taken.branch).expect("it was found there");
            // Another thread may have led the block's own edge away.
            if incoming.target(cx.func) != block {
                break;
            }
            let copy = copier.copy(cx.func, cx.symbols, &[block], Reach::Escaping);
            incoming.retarget(cx.func, copy);
            incoming = copier.edge(cx.func, taken).always_take(cx.func);
        }
    }
    copier.finish(cx.func, cx.graph);
    true
}

fn follow(subject: Subject, from: Node) -> Option<Thread> {
    let Subject { func, symbols, graph, .. } = subject;
    let start = graph.nodes[from].terminator.edge()?;
    start.values(func).find(|&arg| constant(func, arg).is_some())?;
    let mut known = Known { subject, values: SmallVec::new() };
    let (mut node, mut way, mut decided, mut copied) = (from, SmallVec::new(), 0, 0);
    loop {
        let data = &graph.nodes[node];
        let (edge, next) = match data.terminator {
            Terminator::Jump { target, edge } => {
                known.pass(func, edge);
                (edge, target)
            }
            Terminator::Branch { brif, targets } => {
                let Some(holds) = known.of(func.dfg.inst_args(brif)[0]).truth() else { break };
                decided = way.len() + 1;
                (Edge { branch: brif, index: usize::from(!holds) }, targets[usize::from(!holds)])
            }
            Terminator::Return | Terminator::Trap => break,
        };
        way.extend(data.block.filter(|_| node != from).map(|_| edge));
        node = next;
        let mut insts = graph.nodes[node].insts(func);
        let may_copy = |inst| {
            copied += 1;
            known.define(inst);
            copied <= MAX_INSTRUCTIONS
                && matches!(Effect::of(func, symbols, inst), Effect::Pure | Effect::Terminator)
        };
        if graph.loop_headed_by(node).is_some() || !insts.all(may_copy) {
            break;
        }
    }
    way.truncate(decided);
    (decided > 0).then_some(Thread { start, way })
}

/// What is known along one way, beyond what is known everywhere.
struct Known<'a> {
    subject: Subject<'a>,
    values: SmallVec<[(Value, Range); 16]>,
}

impl Known<'_> {
    fn of(&self, value: Value) -> Range {
        let found = self.values.iter().find(|&&(known, _)| known == value);
        found.map_or_else(|| self.subject.ranges.of(self.subject.func, value), |&(_, range)| range)
    }

    fn pass(&mut self, func: &Function, edge: Edge) {
        for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
            if self.values.len() < MAX_INSTRUCTIONS && self.of(arg).constant().is_some() {
                self.values.push((param, self.of(arg)));
            }
        }
    }

    fn define(&mut self, inst: cranelift_codegen::ir::Inst) {
        let Subject { func, symbols, .. } = self.subject;
        if let &[result] = func.dfg.inst_results(inst)
            && let Some(bits) = width_of(func.dfg.value_type(result))
        {
            self.values.push((result, transfer(func, symbols, inst, bits, |value| self.of(value))));
        }
    }
}
