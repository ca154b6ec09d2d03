//! Reduces the strength of addresses in loops.
//!
//! What a loop doesn't change of an address is added up before it. What follows the loop's counter
//! becomes a pointer that each iteration advances, where that is cheaper: it saves the products, and
//! for a uniform counter the scalar unit's 64-bit shift and extension.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{add_term, base_first};
use crate::analysis::Subject;
use crate::analysis::counters::{Recurrence, recurrences};
use crate::analysis::graph::{Loop, Node};
use crate::analysis::pointers::{Operation, Pointers, Space};
use crate::analysis::ranges::Range;
use crate::analysis::sums::{Extension, Sum, Term, Terms};
use crate::analysis::uniformity::{Uniformity, Variation};
use crate::ir::context::Context;
use crate::ir::edges::end_of;
use crate::ir::edit::{Emit, cursor_at, definition};
use crate::ir::memory::PlainAccess;
use crate::sort::SortCompactly;

/// Each takes up to two registers for the whole loop.
const MAX_POINTERS: u32 = 12;
/// How many of a header's parameters are searched for a counter.
const MAX_RECURRENCES: usize = 256;

/// A term that grows by the same amount in each iteration.
struct Progression {
    /// A factor of both that the loop doesn't change.
    scale: Option<Term>,
    start: Sum,
    step: Sum,
}

/// How to compute one address.
struct Plan {
    access: PlainAccess,
    lp: Loop,
    ty: Type,
    /// These make the base. It is a pointer that the loop advances if there are progressions.
    invariant: Terms,
    progressions: SmallVec<[Progression; 1]>,
    /// Tells bases apart.
    key: Terms,
    /// These are added at the access.
    rest: Terms,
    offset: i32,
}

#[derive(Default)]
pub(crate) struct StrengthReducer {
    uniformity: Uniformity,
    bases: FxHashMap<(Loop, Type, Terms), Value>,
    pointers_in: SecondaryMap<Loop, u32>,
}

impl StrengthReducer {
    pub fn run(&mut self, cx: &mut Context, pointers: &Pointers) -> bool {
        let subject = cx.subject();
        let candidate = |operation: &Operation| {
            let lp = cx.graph.nodes[operation.node].innermost_loop?;
            let access = operation.plain_access(cx.func)?;
            let wide = cx.func.dfg.value_type(access.address) == I64;
            let space = if wide { Space::Global } else { Space::Lds };
            let varies = !cx.graph.is_invariant(cx.func, lp, access.address);
            (varies && pointers.access(access.inst).space == space).then_some((
                access,
                operation.node,
                lp,
            ))
        };
        let candidates: Vec<_> = pointers.operations.iter().filter_map(candidate).collect();
        if candidates.is_empty() {
            return false;
        }
        self.uniformity.compute(cx.func, cx.graph, |inst| Variation::of(subject, pointers, inst));
        // Accesses that share an address follow the first of them.
        let mut moved = FxHashMap::<(Value, Node), Option<(Value, i32)>>::default();
        let mut plans = Vec::new();
        for &(access, node, lp) in &candidates {
            if moved.insert((access.address, node), None).is_none() {
                plans.extend(self.plan(subject, access, node, lp).map(|plan| (node, plan)));
            }
        }
        self.bases.clear();
        self.pointers_in.clear();
        for (node, plan) in plans {
            moved.insert(
                (plan.access.address, node),
                self.build(cx, &plan).map(|new| (new, plan.offset)),
            );
        }
        let mut changed = false;
        for (access, node, _) in candidates {
            if let Some((address, offset)) = moved[&(access.address, node)]
                && let Some(offset) = offset.checked_add(access.offset)
            {
                access.move_to(cx.func, address, offset);
                changed = true;
            }
        }
        changed
    }

    fn plan(&self, subject: Subject, access: PlainAccess, node: Node, lp: Loop) -> Option<Plan> {
        let Subject { func, graph, .. } = subject;
        let ty = func.dfg.value_type(access.address);
        let Sum { terms, offset } =
            Sum::split_by_loop(subject, ty, Term::whole(access.address), lp);
        let offset = i32::try_from(offset).ok()?;
        let is_divergent = |term: &Term| !self.uniformity.is_uniform(graph, term.value, node);
        let (mut invariant, varying): (Terms, Terms) =
            terms.iter().copied().partition(|term| graph.is_invariant(func, lp, term.value));
        invariant.sort_compactly_by_key(base_first);

        let progressions = varying.iter().map(|&term| progression(subject, ty, lp, term));
        let progressions = progressions.collect::<Option<SmallVec<[_; 1]>>>().unwrap_or_default();
        // The hardware adds a 32-bit index to a uniform base.
        let index = || terms.iter().filter(|term| is_divergent(term));
        let has_product = progressions.iter().any(|progression| progression.scale.is_some());
        let is_pointer =
            matches!(varying[..], [Term { extension: Extension::None, factor: 1, .. }])
                && invariant.iter().all(is_divergent);
        let saves = has_product
            || ty == I64
                && !is_pointer
                && !varying.iter().any(is_divergent)
                && !fits_index(subject, index().chain(&varying));
        if saves && !progressions.is_empty() && graph.dominates(node, graph.loops[lp].latch) {
            let keeps_index =
                ty == I64 && !varying.iter().any(is_divergent) && fits_index(subject, index());
            let (rest, invariant): (Terms, Terms) =
                invariant.iter().copied().partition(|term| keeps_index && is_divergent(term));
            let key = invariant.iter().chain(&varying).copied().collect();
            return Some(Plan { access, lp, ty, invariant, progressions, key, rest, offset });
        }
        // An index that is no longer whole takes a 64-bit add for each of its parts.
        let costs_more = ty == I64 && (varying.len() > 1 || !varying.iter().all(is_divergent));
        if invariant.len() < 2 || costs_more && !fits_index(subject, index().chain(&varying)) {
            return None;
        }
        let (key, progressions) = (invariant.clone(), SmallVec::new());
        Some(Plan { access, lp, ty, invariant, progressions, key, rest: varying, offset })
    }

    fn build(&mut self, cx: &mut Context, plan: &Plan) -> Option<Value> {
        let key = (plan.lp, plan.ty, plan.key.clone());
        let base = match self.bases.get(&key) {
            Some(&base) => base,
            None if self.pointers_in[plan.lp] == MAX_POINTERS => return None,
            None => {
                self.pointers_in[plan.lp] += 1;
                *self.bases.entry(key).or_insert(build_base(cx, plan))
            }
        };
        let mut cursor = cursor_at(cx.func, plan.access.inst);
        Some(
            plan.rest
                .iter()
                .fold(base, |sum, &term| add_term(&mut cursor, plan.ty, Some(sum), term)),
        )
    }
}

/// Whether the terms surely add up to an unsigned 32-bit number.
fn fits_index<'a>(subject: Subject, terms: impl Iterator<Item = &'a Term>) -> bool {
    let Subject { func, ranges, .. } = subject;
    let mut total = Range::exactly(0);
    for term in terms {
        let scaled = ranges.of(func, term.value).multiply(Range::exactly(term.factor));
        total = if scaled.min >= 0 { total.add(scaled) } else { Range::ANY };
    }
    total.is_within(0, u32::MAX.into())
}

fn progression(subject: Subject, ty: Type, lp: Loop, term: Term) -> Option<Progression> {
    let Subject { func, graph, .. } = subject;
    let Some((inst, Opcode::Imul)) = definition(func, term.value) else {
        return linear(subject, ty, lp, term);
    };
    let (extension, args) = (term.extension_of_operands(subject, inst)?, func.dfg.inst_args(inst));
    let fixed = args.iter().position(|&arg| graph.is_invariant(func, lp, arg))?;
    let scale = Some(Term { value: args[fixed], extension, factor: 1 });
    Some(Progression {
        scale,
        ..linear(subject, ty, lp, Term { value: args[1 - fixed], extension, ..term })?
    })
}

/// For a term that is one counter, plus what the loop doesn't change.
fn linear(subject: Subject, ty: Type, lp: Loop, whole: Term) -> Option<Progression> {
    let Subject { func, graph, ranges, .. } = subject;
    let split = |term| {
        let mut sum = Sum::split_by_loop(subject, ty, term, lp);
        let position = sum.terms.iter().position(|it| !graph.is_invariant(func, lp, it.value))?;
        let varying = sum.terms.remove(position);
        sum.terms.iter().all(|it| graph.is_invariant(func, lp, it.value)).then_some((varying, sum))
    };
    let (counter, mut start) = split(whole)?;
    let Recurrence { start: first, next, .. } =
        recurrences(func, graph, lp).take(MAX_RECURRENCES).find(|it| it.param == counter.value)?;
    // The step that ends the loop may go below zero.
    let is_signed = counter.extension == Extension::Zero && ranges.of(func, counter.value).min >= 0;
    let extension = if is_signed { Extension::Sign } else { counter.extension };
    let (again, step) = split(Term { value: next, extension, ..counter })?;
    let initial = Sum::split_by_loop(subject, ty, Term { value: first, ..counter }, lp);
    start.terms.extend(initial.terms);
    start.offset = start.offset.wrapping_add(initial.offset);
    (again == counter).then_some(Progression { scale: None, start, step })
}

fn build_base(cx: &mut Context, plan: &Plan) -> Value {
    let Context { func, graph, .. } = cx;
    let Plan { lp, ty, .. } = *plan;
    let (preheader, latch) = (graph.preheader(lp), graph.loops[lp].latch);
    let before = end_of(func, graph, preheader);
    let mut cursor = cursor_at(func, before);
    let base =
        plan.invariant.iter().fold(None, |sum, &term| Some(add_term(&mut cursor, ty, sum, term)));
    let mut total = |first: Option<Value>, part: fn(&Progression) -> &Sum| {
        let parts =
            plan.progressions.iter().filter_map(|it| scaled(&mut cursor, ty, part(it), it.scale));
        let parts: SmallVec<[Value; 2]> = first.into_iter().chain(parts).collect();
        let sum = parts.into_iter().reduce(|sum, part| cursor.ins().iadd(sum, part));
        sum.unwrap_or_else(|| cursor.zero(ty))
    };
    let start = total(base, |progression| &progression.start);
    if plan.progressions.is_empty() {
        return start;
    }
    let step = total(None, |progression| &progression.step);
    let pointer = func.dfg.append_block_param(graph.header_block(lp), ty);
    // A latch that is only an edge stays one, so that the loop keeps its single branch.
    let stepper =
        if graph.tests_at_bottom(func, lp) { graph.nodes[latch].dominator } else { latch };
    let end = end_of(func, graph, stepper);
    let next = cursor_at(func, end).ins().iadd(pointer, step);
    let [entry, back] = graph.edges_into_header(lp);
    entry.append(func, start);
    back.append(func, next);
    pointer
}

/// None for zero.
fn scaled(cursor: &mut FuncCursor, ty: Type, sum: &Sum, scale: Option<Term>) -> Option<Value> {
    let terms = sum.terms.iter().fold(None, |total, &term| Some(add_term(cursor, ty, total, term)));
    let offset = (sum.offset != 0).then(|| cursor.integer(ty, sum.offset));
    let total =
        terms.into_iter().chain(offset).reduce(|left, right| cursor.ins().iadd(left, right))?;
    let scale = scale.map(|scale| add_term(cursor, ty, None, scale));
    Some(scale.map_or(total, |scale| cursor.ins().imul(scale, total)))
}
