//! Lets accesses that are a known distance apart share one address, and differ in their offsets.
//!
//! An access takes the address of one that dominates it. Where none does, as in a stencil whose
//! every tap has a guard, the address is computed where their paths part.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, Inst, Value};

use super::{add_term, base_first};
use crate::analysis::graph::{Graph, Node};
use crate::analysis::locations::{Base, BaseData, Location, Locations};
use crate::analysis::pointers::{Operation, Space};
use crate::ir::context::Context;
use crate::ir::edges::end_of;
use crate::ir::edit::cursor_at;
use crate::ir::memory::PlainAccess;
use crate::sort::SortCompactly;

/// So many addresses pay for building their common part anew.
const MIN_SEPARATE: u32 = 3;

/// An address in use, and how far it is from its base.
#[derive(Clone, Copy)]
struct Anchor {
    address: Value,
    offset: i64,
    node: Node,
}

#[derive(Clone, Copy, Default)]
struct Group {
    anchor: Option<Anchor>,
    /// How many anchors it takes, the first one's node, and the node that dominates them all.
    separate: u32,
    span: Option<(Node, Node)>,
}

#[derive(Default)]
pub(crate) struct Sharer {
    groups: SecondaryMap<Base, Group>,
    members: Vec<(PlainAccess, Base, Anchor)>,
}

impl Sharer {
    pub fn run(&mut self, cx: &mut Context, locations: &mut Locations) -> bool {
        self.gather(cx, locations);
        for (base, group) in self.groups.iter_mut() {
            let is_shared = |&(first, common): &(Node, Node)| {
                group.separate >= MIN_SEPARATE
                    && common != first
                    && cx.graph.loops_left(common, first).next().is_none()
            };
            let common = group.span.filter(is_shared).map(|(_, common)| common);
            group.anchor = common.and_then(|node| {
                let end = end_of(cx.func, cx.graph, node);
                rebuild(cx.func, &locations.bases[base], end, node)
            });
        }
        let mut changed = false;
        for (access, base, own) in self.members.drain(..) {
            let usable = |anchor: &Anchor| cx.graph.dominates(anchor.node, own.node);
            let anchor = self.groups[base].anchor.filter(usable).unwrap_or_else(|| {
                // With one index, the base takes no more to compute than the address did.
                let data = &locations.bases[base];
                let is_simple = own.offset != 0 && data.ty == I64 && data.terms.len() == 2;
                is_simple
                    .then(|| rebuild(cx.func, data, access.inst, own.node))
                    .flatten()
                    .unwrap_or(own)
            });
            self.groups[base].anchor = Some(anchor);
            let offset = i32::try_from(own.offset - anchor.offset + i64::from(access.offset));
            if let (Ok(offset), true) = (offset, anchor.address != access.address) {
                access.move_to(cx.func, anchor.address, offset);
                changed = true;
            }
        }
        changed | self.share_in_buffers(cx, locations)
    }

    /// Only the lowest offset is a useful anchor, since a negative distance fits no offset field.
    fn share_in_buffers(&mut self, cx: &mut Context, locations: &mut Locations) -> bool {
        let mut changed = false;
        for position in 0..locations.pointers.operations.len() {
            let operation @ Operation { node, .. } = locations.pointers.operations[position];
            let Some(access) = operation.buffer_access(cx.subject()) else { continue };
            let Location { base, offset, .. } = locations.in_buffer(cx.subject(), &access);
            let usable = |it: &Anchor| it.offset <= offset && cx.graph.dominates(it.node, node);
            match self.groups[base].anchor.filter(usable) {
                Some(anchor) if anchor.address == access.offset => {}
                Some(anchor) => {
                    access.move_to(cx.func, anchor.address, offset - anchor.offset);
                    changed = true;
                }
                None => {
                    self.groups[base].anchor = Some(Anchor { address: access.offset, offset, node })
                }
            }
        }
        changed
    }

    fn gather(&mut self, cx: &Context, locations: &mut Locations) {
        self.groups.clear();
        for position in 0..locations.pointers.operations.len() {
            let operation @ Operation { inst, node, .. } = locations.pointers.operations[position];
            let Some(access) = operation.plain_access(cx.func) else { continue };
            let location = locations.of(cx.subject(), &access);
            let is_whole =
                locations.bases[location.base].ty == cx.func.dfg.value_type(access.address);
            if !is_whole
                || !matches!(locations.pointers.access(inst).space, Space::Global | Space::Lds)
            {
                continue;
            }
            let offset = location.offset - i64::from(access.offset);
            let own = Anchor { address: access.address, offset, node };
            let group = &mut self.groups[location.base];
            if group.anchor.is_none_or(|anchor| !cx.graph.dominates(anchor.node, node)) {
                let (first, common) = group.span.unwrap_or((node, node));
                let span = Some((first, common_dominator(cx.graph, common, node)));
                *group = Group { anchor: Some(own), separate: group.separate + 1, span };
            }
            self.members.push((access, location.base, own));
        }
    }
}

/// Computes a base before an instruction of `node`.
fn rebuild(func: &mut Function, base: &BaseData, before: Inst, node: Node) -> Option<Anchor> {
    let (mut cursor, mut terms) = (cursor_at(func, before), base.terms.clone());
    terms.sort_compactly_by_key(base_first);
    let add = |sum, term| Some(add_term(&mut cursor, base.ty, sum, term));
    Some(Anchor { address: terms.into_iter().fold(None, add)?, offset: 0, node })
}

fn common_dominator(graph: &Graph, mut first: Node, second: Node) -> Node {
    while !graph.dominates(first, second) {
        first = graph.nodes[first].dominator;
    }
    first
}
