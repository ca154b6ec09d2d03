//! Lets stack slots that are never in use together share their memory.
//!
//! A slot is in use from its first access to its last, in the graph's order, which every lane
//! follows. Its contents may also go round a loop, so that span takes in the loops around each
//! access, except those in which a `%discard` comes before all of them. A slot whose address is
//! stored, passed to a callee or mixed with another's is left alone.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, StackSlot, Value};

use crate::GpuOp;
use crate::analysis::Subject;
use crate::analysis::graph::{Graph, Node, Terminator};
use crate::ir::context::Context;
use crate::ir::memory::{MemoryInst, published};
use crate::sort::SortCompactly;

/// How many of the slots that are free are searched for one of the right size.
const MAX_CANDIDATES: usize = 16;

/// A node, and a place among the function's instructions.
type Point = (Node, u32);

#[derive(Clone, Copy, Default)]
struct Lifetime {
    span: Option<(Point, Point)>,
    /// Where its contents were first discarded, as long as that comes before every access.
    discarded_in: Option<Node>,
}

pub(crate) fn run(cx: &mut Context) -> bool {
    let mut survey = Survey::default();
    survey.run(cx.subject());
    let shareable = survey.lifetimes.iter().filter(|&(slot, _)| !survey.escaped.contains(slot));
    let mut spans: Vec<_> =
        shareable.filter_map(|(slot, lifetime)| Some((lifetime.span?, slot))).collect();
    spans.sort_compactly();

    let slots = &mut cx.func.sized_stack_slots;
    let mut host_of = SecondaryMap::<StackSlot, Option<StackSlot>>::new();
    // Each slot that stays, with the end of its latest guest's span.
    let mut hosts: Vec<(StackSlot, Point)> = Vec::new();
    for ((start, end), slot) in spans {
        let free = hosts.iter_mut().rev().take(MAX_CANDIDATES).filter(|(_, until)| *until < start);
        let Some((host, until)) =
            free.min_by_key(|(host, _)| slots[*host].size.abs_diff(slots[slot].size))
        else {
            hosts.push((slot, end));
            continue;
        };
        (*until, host_of[slot]) = (end, Some(*host));
        slots[*host].size = slots[*host].size.max(slots[slot].size);
        slots[*host].align_shift = slots[*host].align_shift.max(slots[slot].align_shift);
    }
    for inst in survey.addresses {
        if let InstructionData::StackAddr { stack_slot, .. } = &mut cx.func.dfg.insts[inst] {
            *stack_slot = host_of[*stack_slot].unwrap_or(*stack_slot);
        }
    }
    host_of.values().any(Option::is_some)
}

#[derive(Default)]
struct Survey {
    /// The slot whose address went into each value.
    slot_of: SecondaryMap<Value, Option<StackSlot>>,
    lifetimes: SecondaryMap<StackSlot, Lifetime>,
    escaped: EntitySet<StackSlot>,
    addresses: Vec<Inst>,
}

impl Survey {
    fn run(&mut self, subject: Subject) {
        let Subject { func, graph, .. } = subject;
        let mut position = 0;
        for (node, data) in &graph.nodes {
            for inst in data.insts(func) {
                position += 1;
                self.visit(subject, inst, (node, position));
            }
            let Terminator::Jump { target, edge } = data.terminator else { continue };
            for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
                let known = self.slot_of[param];
                self.slot_of[param] = self.common_slot(&[arg, param]);
                // The loop has been looked at without it.
                if target <= node && known.is_none() {
                    self.escaped.extend(self.slot_of[arg]);
                }
            }
        }
    }

    fn common_slot(&mut self, values: &[Value]) -> Option<StackSlot> {
        let mut slots = values.iter().filter_map(|&value| self.slot_of[value]);
        let first = slots.next()?;
        self.escaped.extend(slots.filter(|&other| other != first).flat_map(|other| [first, other]));
        Some(first)
    }

    fn visit(&mut self, subject: Subject, inst: Inst, point: Point) {
        let Subject { func, symbols, .. } = subject;
        let mut slot = self.common_slot(func.dfg.inst_args(inst));
        if let InstructionData::StackAddr { stack_slot, .. } = func.dfg.insts[inst] {
            self.addresses.push(inst);
            slot = Some(stack_slot);
        }
        let Some(slot) = slot else { return };
        self.escaped.extend(published(func, symbols, inst).and_then(|value| self.slot_of[value]));
        if MemoryInst::of(func, symbols, inst).is_some() {
            self.note_access(subject, slot, point);
        } else if symbols.op_of(func, inst) == Some(GpuOp::Discard) {
            // Any other address might point elsewhere.
            let is_own = func.dfg.value_def(func.dfg.inst_args(inst)[0]).inst();
            let lifetime = &mut self.lifetimes[slot];
            if is_own.is_some_and(|it| func.dfg.insts[it].opcode() == Opcode::StackAddr)
                && lifetime.span.is_none()
            {
                lifetime.discarded_in = Some(point.0);
            }
        } else if func.dfg.insts[inst].opcode() != Opcode::Icmp {
            func.dfg
                .inst_results(inst)
                .iter()
                .for_each(|&result| self.slot_of[result] = Some(slot));
        }
    }

    fn note_access(&mut self, subject: Subject, slot: StackSlot, point: Point) {
        let (graph, node, lifetime) = (subject.graph, point.0, &mut self.lifetimes[slot]);
        let fresh_from = match lifetime.discarded_in {
            Some(discard) if graph.dominates(discard, node) => discard,
            // Earlier accesses have relied on it.
            Some(_) => return self.escaped.extend([slot]),
            None => Graph::ENTRY,
        };
        let around = graph.loops_left(node, fresh_from).last().map(|lp| &graph.loops[lp]);
        let (start, end) =
            around.map_or((point, point), |lp| ((lp.header, 0), (lp.latch, u32::MAX)));
        let (first, last) = lifetime.span.unwrap_or((start, end));
        lifetime.span = Some((first.min(start), last.max(end)));
    }
}
