//! Moves a load up to the previous one from its address, past the stores that can't overlap it.
//!
//! An update in place alternates loads and stores, and would wait for each load in turn. The machine
//! IR can't tell the offsets apart, but merges and overlaps the loads once they stand together.

use cranelift_codegen::ir::{Inst, Value};
use rustc_hash::FxHashMap;

use crate::analysis::locations::{Base, Locations};
use crate::analysis::pointers::Operation;
use crate::ir::context::Context;
use crate::ir::edit::move_before;
use crate::ir::memory::PlainBufferAccess;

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

#[derive(PartialEq, Eq, Hash)]
enum Source {
    Address(Value),
    /// With the cache bits.
    Buffer(Base, Value),
}

pub(crate) fn run(cx: &mut Context, locations: &mut Locations) -> bool {
    let mut runs = FxHashMap::<Source, Run>::default();
    let (mut latest_store, mut changed) = (None, false);
    for position in 0..locations.pointers.operations.len() {
        let operation @ Operation { inst, node, .. } = locations.pointers.operations[position];
        let (source, bytes) =
            match (operation.plain_access(cx.func), operation.buffer_access(cx.subject())) {
                (Some(load), _) if load.stored.is_none() => {
                    (Source::Address(load.address), load.ty.bytes())
                }
                (_, Some(load)) if !load.stores => (
                    Source::Buffer(locations.in_buffer(cx.subject(), &load).base, load.cache),
                    load.bytes,
                ),
                (None, None) => continue,
                _ => {
                    latest_store = Some(position);
                    continue;
                }
            };
        let own = Run { position, last: inst, dwords: bytes.div_ceil(4) };
        let run = runs.entry(source).or_insert(own);
        let (passed, dwords) = (run.position + 1..position, run.dwords + own.dwords);
        let reach = locations.pointers.access(inst).reach.0;
        let is_held_back = latest_store.is_some_and(|store| {
            passed.contains(&store) && locations.pointers.operations[store].changes & reach != 0
        });
        // The load may be guarded by a trap.
        let blocks = |it: &Operation| it.changes | if it.may_trap { it.observes } else { 0 };
        let is_near = locations.pointers.operations[run.position].node == node;
        if is_held_back && is_near && dwords <= MAX_DWORDS && {
            let location = locations.of_inst(cx.subject(), inst).expect("it is a plain load");
            !locations.may_touch(cx.subject(), location, passed, blocks)
        } {
            let successor = cx.func.layout.next_inst(run.last).expect("a store follows");
            move_before(cx.func, inst, successor);
            follow_in_buffer(cx, locations, run.last, inst);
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

/// A buffer load may have passed the sum that was its offset, so it starts from the previous one's.
fn follow_in_buffer(cx: &mut Context, locations: &mut Locations, previous: Inst, moved: Inst) {
    let access = |inst| PlainBufferAccess::of(cx.func, cx.symbols, inst);
    let Some((previous, moved)) = access(previous).zip(access(moved)) else { return };
    let [from, to] = [previous, moved].map(|it| locations.in_buffer(cx.subject(), &it).offset);
    moved.move_to(cx.func, previous.offset, to - from);
}
