//! Gives a loop a body that does several iterations, and tests once.
//!
//! Where the count is not a known multiple, the long body runs for as long as the counter is far
//! enough from its bound, and the original loop does the rest.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value};

use super::{Unroller, blocks_of};
use crate::analysis::Subject;
use crate::analysis::counters::{ExitTest, Recurrence, exit_tests, recurrences};
use crate::analysis::graph::Loop;
use crate::analysis::ranges::Range;
use crate::ir::context::Context;
use crate::ir::copy::{Copier, Reach};
use crate::ir::edges::{Edge, block_args, block_of};
use crate::ir::edit::{Emit, Values, cursor_at};
use crate::ir::promises::UnrollHint;

/// The most that the long body may cost, unasked and on request.
const COST: u32 = 150;
const HINTED_COST: u32 = 1 << 12;
/// The most iterations in it: where they divide the count, where some are left over, and on request.
const FACTOR: u32 = 16;
const RUN_TIME_FACTOR: u32 = 8;
const HINTED_FACTOR: u32 = 256;

struct Plan {
    lp: Loop,
    test: ExitTest,
    factor: u32,
    /// None if the factor divides the count.
    remainder: Option<Bounded>,
}

/// A counter with a constant stride, and the test that keeps it on one side of a fixed bound.
#[derive(Clone, Copy)]
struct Bounded {
    counter: Recurrence,
    /// What it gains in all iterations of the long body but the last.
    span: i64,
    condition: IntCC,
    bound: Value,
}

impl Unroller {
    pub fn partly(&mut self, cx: &mut Context, copier: &mut Copier) -> bool {
        let plans: Vec<_> =
            cx.graph.loops.keys().filter_map(|lp| self.plan_partly(cx.subject(), lp)).collect();
        if plans.is_empty() {
            return false;
        }
        for plan in &plans {
            block_of(cx.func, cx.graph, cx.graph.preheader(plan.lp));
        }
        plans.iter().for_each(|plan| unroll(cx, copier, plan));
        copier.finish(cx.func, cx.graph);
        true
    }

    fn plan_partly(&mut self, subject: Subject, lp: Loop) -> Option<Plan> {
        let Subject { func, symbols, graph, ranges, .. } = subject;
        let hint = symbols.promises.unroll[graph.header_block(lp)];
        let is_innermost =
            || graph.body(lp).all(|node| graph.nodes[node].innermost_loop == Some(lp));
        if hint == Some(UnrollHint::Never) || !graph.tests_at_bottom(func, lp) {
            return None;
        }
        let tester = graph.nodes[graph.loops[lp].latch].dominator;
        let is_last = |test: &ExitTest| test.is_whole && graph.nodes[test.exit].dominator == tester;
        let test =
            exit_tests(func, graph, lp).into_iter().find(is_last).filter(|_| is_innermost())?;
        let count = test.trip_count(func, symbols, graph, ranges, lp, u32::MAX - 1);
        let iterations = count.filter(|count| count.is_exact).map(|count| count.passes + 1);
        if iterations.is_none() && hint.is_none() {
            return None;
        }
        let size = self.estimator.size(
            subject,
            lp,
            if hint.is_some() { HINTED_COST } else { 4 * COST },
        )?;
        let fitting = |cost: u32| cost / size.cost.max(size.instructions / 4).max(1);
        let most = match hint {
            Some(UnrollHint::By(factor)) => factor.min(HINTED_FACTOR).min(fitting(HINTED_COST)),
            _ if iterations.is_some() => FACTOR.min(fitting(COST)),
            _ => RUN_TIME_FACTOR.min(fitting(2 * COST)),
        };
        let divisor = iterations.and_then(|count| (2..=most).rfind(|factor| count % factor == 0));
        let (factor, remainder) = match divisor {
            Some(factor) if 2 * factor >= most.min(RUN_TIME_FACTOR) || size.is_convergent => {
                (factor, None)
            }
            // Lanes with different counts would no longer meet in the same iterations.
            _ if size.is_convergent || most < 2 || hint.is_none() && !size.has_loads => {
                return None;
            }
            _ => {
                let factor = if hint.is_some() { most } else { most.min(RUN_TIME_FACTOR) };
                (factor, Some(bounded(subject, lp, test, factor)?))
            }
        };
        self.afford(size.instructions, factor).then_some(Plan { lp, test, factor, remainder })
    }
}

fn bounded(subject: Subject, lp: Loop, test: ExitTest, factor: u32) -> Option<Bounded> {
    use IntCC::*;
    let Subject { func, graph, .. } = subject;
    recurrences(func, graph, lp).find_map(|counter| {
        let stays = test.stays.about(counter.next).or(test.stays.about(counter.param))?;
        let span = counter.stride(func)?.checked_mul((factor - 1).into())?;
        let condition = match stays.condition {
            NotEqual => NotEqual,
            SignedLessThan | SignedLessThanOrEqual if span > 0 => SignedLessThan,
            UnsignedLessThan | UnsignedLessThanOrEqual if span > 0 => UnsignedLessThan,
            SignedGreaterThan | SignedGreaterThanOrEqual if span < 0 => SignedGreaterThan,
            UnsignedGreaterThan | UnsignedGreaterThanOrEqual if span < 0 => UnsignedGreaterThan,
            _ => return None,
        };
        let fits = Range::exactly(span).fits(func.dfg.value_type(counter.param).bits() - 1);
        (fits && graph.is_invariant(func, lp, stays.right)).then_some(Bounded {
            counter,
            span,
            condition,
            bound: stays.right,
        })
    })
}

impl Bounded {
    /// What [`Self::has_room`] compares with. It stops at the end of the type, where nothing has room.
    fn limit(self, cursor: &mut FuncCursor) -> Value {
        let ty = cursor.type_of(self.bound);
        let (end, clamp) = match self.condition {
            IntCC::SignedLessThan => (Range::of_width(ty.bits()).min, Opcode::Smax),
            IntCC::UnsignedLessThan => (0, Opcode::Umax),
            IntCC::SignedGreaterThan => (Range::of_width(ty.bits()).max, Opcode::Smin),
            IntCC::UnsignedGreaterThan => (-1, Opcode::Umin),
            _ => return self.bound,
        };
        let (nearest, span) = (cursor.integer(ty, end + self.span), cursor.integer(ty, self.span));
        let (inst, dfg) = cursor.ins().Binary(clamp, ty, self.bound, nearest);
        let clamped = dfg.first_result(inst);
        cursor.ins().isub(clamped, span)
    }

    /// Whether the counter passes the test at `value`, and at each step up to the span's end.
    fn has_room(self, cursor: &mut FuncCursor, value: Value, limit: Value) -> Value {
        if self.condition != IntCC::NotEqual {
            return cursor.ins().icmp(self.condition, value, limit);
        }
        let [high, low] = if self.span > 0 { [limit, value] } else { [value, limit] };
        let distance = cursor.ins().isub(high, low);
        let span = cursor.integer(cursor.type_of(value), self.span.abs());
        cursor.ins().icmp(IntCC::UnsignedGreaterThan, distance, span)
    }
}

fn unroll(cx: &mut Context, copier: &mut Copier, &Plan { lp, test, factor, remainder }: &Plan) {
    let Context { func, symbols, graph, .. } = cx;
    let [entry, back] = graph.edges_into_header(lp);
    let (blocks, leaves) = (blocks_of(graph, lp), graph.edge_into(test.exit));
    let is_contained = remainder.is_none() && graph.loops[lp].exits.len() == 1;
    let reach = if is_contained { Reach::Contained } else { Reach::Escaping };
    let mut incoming = entry;
    for _ in 1..factor {
        let copy = copier.copy(func, symbols, &blocks, reach);
        incoming.retarget(func, copy);
        incoming = copier.edge_without_test(func, back, leaves);
    }
    let first = entry.target(func);
    let Some(bounded) = remainder else { return back.retarget(func, first) };

    let last = copier.copy(func, symbols, &blocks, reach);
    incoming.retarget(func, last);
    let mut cursor = cursor_at(func, entry.branch);
    let limit = bounded.limit(&mut cursor);
    let has_room = bounded.has_room(&mut cursor, bounded.counter.start, limit);
    let args = block_args(&entry.args(func));
    func.replace(entry.branch).brif(has_room, first, &args, blocks[0], &args);

    // The last copy's own test decides whether any iterations are left over.
    let args: Values = back.values(func).map(|arg| copier.value(arg)).collect();
    let Edge { branch, .. } = copier.edge(func, leaves);
    let (tester, after) = (func.layout.inst_block(branch), func.dfg.make_block());
    func.layout.split_block(after, branch);
    let mut cursor = FuncCursor::new(func).at_bottom(tester.expect("it was just copied"));
    let has_room = bounded.has_room(&mut cursor, copier.value(bounded.counter.next), limit);
    cursor.ins().brif(has_room, first, &block_args(&args), after, &[]);
}
