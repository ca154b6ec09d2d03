//! Replaces a load with what an earlier load or store of that location had, and removes a store
//! that another overwrites before anything can see it. It keeps the locations valid.
//!
//! Every edge but a latch's leads forward. So whatever lies on a path between two operations lies
//! between them in the graph's order, or in a loop that holds only the second.

use rustc_hash::FxHashMap;

use crate::analysis::locations::{Base, Location, Locations};
use crate::analysis::pointers::Operation;
use crate::ir::context::Context;
use crate::ir::edit::{cursor_at, resolve_aliases};
use crate::ir::memory::PlainAccess;

#[derive(Clone, Copy)]
struct Earlier {
    access: PlainAccess,
    position: usize,
    /// No operation before this position changes the location, on the way from the access.
    checked: usize,
}

#[derive(Default)]
pub(crate) struct Reuser {
    /// The latest access of each location and size.
    latest: FxHashMap<(Base, i64, u32), Earlier>,
}

impl Reuser {
    pub fn run(&mut self, cx: &mut Context, locations: &mut Locations) -> bool {
        self.latest.clear();
        let operations = &locations.pointers.operations;
        let written = operations.iter().fold(0, |all, operation| all | operation.changes);
        let mut changed = false;
        for position in 0..operations.len() {
            let operation @ Operation { inst, node, .. } = locations.pointers.operations[position];
            let Some(access) = operation.plain_access(cx.func).filter(|it| it.is_simple(cx.func))
            else {
                continue;
            };
            let location = locations.of(cx.subject(), &access);
            let this = Earlier { access, position, checked: position + 1 };
            let earlier =
                self.latest.entry((location.base, location.offset, location.bytes)).or_insert(this);
            let from = locations.pointers.operations[earlier.position].node;
            if earlier.position == position || !cx.graph.dominates(from, node) {
                *earlier = this;
            } else if access.stored.is_some() {
                let between = earlier.position + 1..position;
                if earlier.access.stored.is_some()
                    && from == node
                    && !locations.may_touch(cx.subject(), location, between, |it| it.observes)
                {
                    cx.func.layout.remove_inst(earlier.access.inst);
                    changed = true;
                }
                *earlier = this;
            } else if access.flags.readonly()
                || locations.pointers.access(inst).reach.0 & written == 0
                || is_intact(cx, locations, location, earlier, position)
            {
                let bits = earlier.access.contents(&mut cursor_at(cx.func, inst));
                access.finish_load(cx.func, bits);
                earlier.checked = position;
                changed = true;
            } else {
                *earlier = this;
            }
        }
        if changed {
            resolve_aliases(cx.func);
        }
        changed
    }
}

fn is_intact(
    cx: &Context,
    locations: &mut Locations,
    location: Location,
    earlier: &Earlier,
    position: usize,
) -> bool {
    let pointers = &locations.pointers;
    let [from, to] = [earlier.position, position].map(|index| pointers.operations[index].node);
    let entered = cx.graph.loops_left(to, from).last();
    let end = entered.map_or(position, |lp| pointers.span(cx.graph, lp).end);
    !locations.may_change(cx.subject(), location, earlier.checked..end)
}
