//! Keeps a location that a loop stores to in a register: it is loaded before the loop, and stored
//! at each exit.
//!
//! The loop must surely store there, or the new store might race with another work-item's.

use std::ops::Range;

use smallvec::SmallVec;

use crate::analysis::graph::Loop;
use crate::analysis::locations::{Location, Locations};
use crate::analysis::pointers::Operation;
use crate::ir::context::Context;
use crate::ir::edges::{block_of, end_of};
use crate::ir::edit::{Emit, cursor_at, resolve_aliases};
use crate::ir::memory::PlainAccess;
use crate::ir::ssa::Variables;
use cranelift_codegen::ir::InstBuilder;

/// The most memory operations in a loop that is looked at, and the most dwords kept for one.
const MAX_OPERATIONS: usize = 256;
const MAX_DWORDS: u32 = 64;
/// Each exit gets a store.
const MAX_EXITS: usize = 4;

pub(crate) fn run(cx: &mut Context, locations: &mut Locations) -> bool {
    let mut variables = Variables::default();
    let mut changed = false;
    // Outer loops go first, and take the accesses of their inner loops along.
    for lp in cx.graph.loops.keys().rev() {
        let span = locations.pointers.span(cx.graph, lp);
        if locations.pointers.changed_by(lp) == 0
            || span.len() > MAX_OPERATIONS
            || !(1..=MAX_EXITS).contains(&cx.graph.loops[lp].exits.len())
            || locations.pointers.operations[span.clone()].iter().any(|it| it.may_trap)
        {
            continue;
        }
        let mut dwords = 0;
        for position in span.clone() {
            let Some(store) = sure_store(cx, lp, locations.pointers.operations[position]) else {
                continue;
            };
            let location = locations.of(cx.subject(), &store);
            dwords += location.bytes.div_ceil(4);
            if dwords <= MAX_DWORDS
                && let Some(accesses) = only_accesses(cx, locations, location, span.clone())
            {
                rewrite(cx, &mut variables, lp, store, &accesses);
                changed = true;
            }
        }
    }
    if changed {
        variables.connect(cx.func, cx.graph);
        resolve_aliases(cx.func);
        locations.invalidate();
    }
    changed
}

fn plain_access(cx: &Context, operation: Operation) -> Option<PlainAccess> {
    operation.plain_access(cx.func).filter(|access| access.is_simple(cx.func))
}

/// A store that every iteration makes, to one address.
fn sure_store(cx: &Context, lp: Loop, operation: Operation) -> Option<PlainAccess> {
    let Context { func, graph, .. } = cx;
    let store = plain_access(cx, operation).filter(|access| access.stored.is_some())?;
    let is_sure = graph.nodes[operation.node].innermost_loop == Some(lp)
        && graph.always_runs(lp, operation.node);
    (is_sure && graph.is_invariant(func, lp, store.address)).then_some(store)
}

/// The accesses of just this location, if nothing else in the span may touch it.
fn only_accesses(
    cx: &Context,
    locations: &mut Locations,
    location: Location,
    span: Range<usize>,
) -> Option<SmallVec<[PlainAccess; 4]>> {
    let mut accesses = SmallVec::new();
    for position in span {
        let operation = locations.pointers.operations[position];
        let touches = |operation: &Operation| operation.changes | operation.observes;
        if locations.may_touch(cx.subject(), location, position..position + 1, touches) {
            let is_same = |access: &PlainAccess| locations.of(cx.subject(), access) == location;
            accesses.push(plain_access(cx, operation).filter(is_same)?);
        }
    }
    Some(accesses)
}

fn rewrite(
    cx: &mut Context,
    variables: &mut Variables,
    lp: Loop,
    store: PlainAccess,
    accesses: &[PlainAccess],
) {
    let Context { func, graph, .. } = cx;
    let PlainAccess { address, offset, ty, flags, .. } = store;
    let variable = variables.declare(ty, 1);
    let before = end_of(func, graph, graph.preheader(lp));
    let mut cursor = cursor_at(func, before);
    let initial = cursor.ins().load(ty, flags, address, offset);
    variables.write(&cursor, variable, initial);
    for access in accesses {
        let mut cursor = cursor_at(func, access.inst);
        if access.stored.is_some() {
            let bits = access.contents(&mut cursor);
            let value = cursor.reinterpret(ty, bits);
            variables.write(&cursor, variable, value);
            func.layout.remove_inst(access.inst);
        } else {
            let value = variables.read(&mut cursor, variable);
            access.finish_load(func, value);
        }
    }
    for exit in graph.loops[lp].exits.clone() {
        let block = block_of(func, graph, exit);
        let first = func.layout.first_inst(block).expect("a block has a terminator");
        let mut cursor = cursor_at(func, first);
        let value = variables.read(&mut cursor, variable);
        cursor.ins().store(flags, value, address, offset);
    }
}
