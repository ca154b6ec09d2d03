//! Moves a load up to the previous one from its address, past the stores that can't overlap it.
//!
//! An update in place alternates loads and stores, and would wait for each load in turn. The machine
//! IR can't tell the offsets apart, but merges and overlaps the loads once they stand together.

use cranelift_codegen::ir::{Inst, Value};
use rustc_hash::FxHashMap;

use crate::analysis::locations::Locations;
use crate::analysis::pointers::Operation;
use crate::ir::context::Context;
use crate::ir::edit::move_before;

/// How many registers the loads of one run may take.
const MAX_DWORDS: u32 = 16;

/// Loads from one address that stand together.
#[derive(Clone, Copy)]
struct Run {
    /// Where the last one stands among the operations.
    position: usize,
    last: Inst,
    dwords: u32,
}

pub(crate) fn run(cx: &mut Context, locations: &mut Locations) -> bool {
    let mut runs = FxHashMap::<Value, Run>::default();
    let (mut latest_store, mut changed) = (None, false);
    for position in 0..locations.pointers.operations.len() {
        let operation @ Operation { inst, node, .. } = locations.pointers.operations[position];
        let Some(access) = operation.plain_access(cx.func) else { continue };
        if access.stored.is_some() {
            latest_store = Some(position);
            continue;
        }
        let own = Run { position, last: inst, dwords: access.ty.bytes().div_ceil(4) };
        let run = runs.entry(access.address).or_insert(own);
        let (passed, dwords) = (run.position + 1..position, run.dwords + own.dwords);
        let reach = locations.pointers.access(inst).reach.0;
        let is_held_back = latest_store.is_some_and(|store| {
            passed.contains(&store) && locations.pointers.operations[store].changes & reach != 0
        });
        // The load may be guarded by a trap.
        let blocks = |it: &Operation| it.changes | if it.may_trap { it.observes } else { 0 };
        let is_near = locations.pointers.operations[run.position].node == node;
        if is_held_back && is_near && dwords <= MAX_DWORDS && {
            let location = locations.of(cx.subject(), &access);
            !locations.may_touch(cx.subject(), location, passed, blocks)
        } {
            let successor = cx.func.layout.next_inst(run.last).expect("a store follows");
            move_before(cx.func, inst, successor);
            (run.last, run.dwords, changed) = (inst, dwords, true);
        } else {
            *run = own;
        }
    }
    if changed {
        locations.invalidate();
    }
    changed
}
