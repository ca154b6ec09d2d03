//! The bounds and known bits of each integer.
//!
//! One sweep over the graph finds them. A value's range comes from its definition, and is sharpened
//! below each branch that tests it. A loop's counter is bounded by its start and by the loop's tests.
//!
//! What is left after the sweep holds wherever a value is used, and stays true while passes move,
//! copy and add instructions. A value that is newer than the sweep may be anything.

mod range;
#[cfg(test)]
mod tests;
mod transfer;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Type, Value, types};

use super::counters::{self, Comparison};
use super::graph::{Graph, Loop, Node, Terminator};
use crate::ir::edit::{constant, definition};
use crate::ir::symbols::Symbols;
pub(crate) use range::{Range, low_mask};
pub(crate) use transfer::transfer;

/// How many of the latest comparisons are searched for one of the same two values.
const RECENT_COMPARISONS: usize = 8;
/// How deep in a condition's `and`s and `or`s its parts are still taken as facts.
const CONDITION_DEPTH: u32 = 4;

/// The bits of a type that has ranges.
#[inline]
pub(crate) fn width_of(ty: Type) -> Option<u32> {
    match ty {
        types::I32 => Some(32),
        types::I64 => Some(64),
        types::I8 => Some(8),
        types::I16 => Some(16),
        _ => None,
    }
}

/// Stands for a range that nothing has set.
const UNSET: Range = Range { min: 1, max: 0, zeros: 0, ones: 0 };

pub(crate) struct Ranges {
    ranges: SecondaryMap<Value, Range>,
    /// What each value's range was before the branch into a node sharpened it.
    sharpened: Vec<(Node, Value, Range)>,
    /// What holds in a node and in those that it dominates.
    comparisons: Vec<(Node, Comparison)>,
}

impl Default for Ranges {
    fn default() -> Self {
        let ranges = SecondaryMap::with_default(UNSET);
        Self { ranges, sharpened: Vec::new(), comparisons: Vec::new() }
    }
}

impl Ranges {
    pub fn clear(&mut self) {
        self.ranges.clear();
    }

    /// Before a sweep, which defines every other value before it reads it.
    pub fn forget_params(&mut self, func: &Function) {
        self.ranges.resize(func.dfg.num_values());
        let params = func.layout.blocks().flat_map(|block| func.dfg.block_params(block));
        params.for_each(|&param| self.ranges[param] = UNSET);
    }

    pub fn compute(&mut self, func: &Function, symbols: &Symbols, graph: &Graph) {
        self.forget_params(func);
        for (node, data) in &graph.nodes {
            self.enter(func, symbols, graph, node, |above| graph.dominates(above, node));
            for inst in data.insts(func) {
                self.define(func, symbols, inst);
            }
            self.pass_arguments(func, graph, node);
        }
        self.leave(|_| false);
    }

    #[inline]
    pub fn of(&self, func: &Function, value: Value) -> Range {
        let range = self.ranges[value];
        if range.min <= range.max { range } else { Self::evident(func, value) }
    }

    fn evident(func: &Function, value: Value) -> Range {
        let any = || width_of(func.dfg.value_type(value)).map_or(Range::ANY, Range::of_width);
        constant(func, value).map_or_else(any, Range::exactly)
    }

    /// The next step of a sweep, which has passed the arguments of every edge that leads here from
    /// above. `dominates` says whether an earlier node dominates this one.
    pub fn enter(
        &mut self,
        func: &Function,
        symbols: &Symbols,
        graph: &Graph,
        node: Node,
        dominates: impl Fn(Node) -> bool,
    ) {
        self.leave(dominates);
        if let Some(lp) = graph.loop_headed_by(node) {
            self.define_counters(func, symbols, graph, lp);
        } else if let Some((condition, holds)) = graph.condition_into(func, node) {
            self.assume(func, node, condition, holds, CONDITION_DEPTH);
        }
    }

    /// Forgets what held only in nodes that no longer dominate.
    pub fn leave(&mut self, dominates: impl Fn(Node) -> bool) {
        while let Some((_, value, range)) = self.sharpened.pop_if(|(node, ..)| !dominates(*node)) {
            self.ranges[value] = range;
        }
        while self.comparisons.pop_if(|(node, _)| !dominates(*node)).is_some() {}
    }

    /// Gives the range of the result, if there is one that has a range.
    #[inline]
    pub fn define(&mut self, func: &Function, symbols: &Symbols, inst: Inst) -> Option<Range> {
        let &[result] = func.dfg.inst_results(inst) else { return None };
        let bits = width_of(func.dfg.value_type(result))?;
        let mut range = transfer(func, symbols, inst, bits, |value| self.of(func, value));
        if let InstructionData::IntCompare { cond, args: [left, right], .. } = func.dfg.insts[inst]
            && let Some(holds) = self.recall(Comparison { condition: cond, left, right })
        {
            range = Range::exactly(holds.into());
        }
        self.ranges[result] = range;
        Some(range)
    }

    /// Widens the ranges of the parameters that `node` jumps forward to.
    pub fn pass_arguments(&mut self, func: &Function, graph: &Graph, node: Node) {
        let Terminator::Jump { target, edge } = graph.nodes[node].terminator else { return };
        if target <= node {
            return;
        }
        for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
            if width_of(func.dfg.value_type(param)).is_some() {
                let (passed, so_far) = (self.of(func, arg), self.ranges[param]);
                self.ranges[param] = if so_far == UNSET { passed } else { so_far.join(passed) };
            }
        }
    }

    fn sharpen(&mut self, func: &Function, node: Node, value: Value, range: Range) {
        let (old, ty) = (self.of(func, value), func.dfg.value_type(value));
        // An address that equals a number doesn't point where that number would.
        let may_be_address = ty == types::I64 && range.constant().is_some_and(|number| number != 0);
        if range != old && !may_be_address && width_of(ty).is_some_and(|bits| range.fits(bits)) {
            self.sharpened.push((node, value, old));
            self.ranges[value] = range;
        }
    }

    fn assume(&mut self, func: &Function, node: Node, condition: Value, holds: bool, depth: u32) {
        let before = self.of(func, condition);
        let test = if holds { IntCC::NotEqual } else { IntCC::Equal };
        self.sharpen(func, node, condition, before.given(test, Range::exactly(0)));
        let Some((inst, opcode)) = definition(func, condition).filter(|_| depth > 0) else {
            return;
        };
        if let Some(comparison) = Comparison::of(func, inst, holds) {
            let Comparison { condition, left, right } = comparison;
            let (first, second) = (self.of(func, left), self.of(func, right));
            self.sharpen(func, node, left, first.given(condition, second));
            self.sharpen(func, node, right, second.given(condition.swap_args(), first));
            self.comparisons.push((node, comparison));
        } else if opcode == if holds { Opcode::Band } else { Opcode::Bor } {
            for &part in func.dfg.inst_args(inst) {
                self.assume(func, node, part, holds, depth - 1);
            }
        }
    }

    fn recall(&self, asked: Comparison) -> Option<bool> {
        let mut recent = self.comparisons.iter().rev().take(RECENT_COMPARISONS);
        recent.find_map(|&(_, known)| known.decides(asked))
    }

    /// The header's parameters have the ranges of their first values so far.
    fn define_counters(&mut self, func: &Function, symbols: &Symbols, graph: &Graph, lp: Loop) {
        let tests = counters::exit_tests(func, graph, lp);
        for recurrence in counters::recurrences(func, graph, lp) {
            let Some(bits) = width_of(func.dfg.value_type(recurrence.param)) else { continue };
            // The sweep has not been inside the loop yet.
            let invariant = |value| match graph.is_invariant(func, lp, value) {
                true => Some(self.of(func, value)),
                false => constant(func, value).map(Range::exactly),
            };
            let start = self.of(func, recurrence.param);
            let range = recurrence.range(func, symbols, start, bits, &tests, invariant);
            self.ranges[recurrence.param] = range;
        }
    }
}
