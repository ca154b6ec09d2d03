//! Decides which of a kernel's helpers are inlined, and which are called.
//!
//! Inlining lets arrays stay in registers and values stay scalar, so it is the rule. A helper is
//! called if it asks to be, if it closes a cycle, or if its copies would add too much.

use rustc_hash::FxHashMap;

use crate::ir::inline::MAX_INSTRUCTIONS;

/// A helper of so many instructions, with its own calls inlined, is copied however often it is used.
const SMALL: usize = 1024;
/// A larger one is copied if the second and later copies add no more than this.
const GROWTH: usize = 16 * SMALL;
/// Both fall by this factor until the kernel is well within its limit.
const TIGHTENING: usize = 4;

/// What the decision needs to know about a function.
#[derive(Default)]
pub(super) struct Outline {
    pub instructions: usize,
    /// The callee of each call.
    pub calls: Vec<usize>,
    pub asks_to_be_called: bool,
    /// Whether it makes sense only with its arguments known.
    pub needs_its_caller: bool,
}

struct Node {
    outline: Outline,
    sites: usize,
    is_finished: bool,
    closes_cycle: bool,
}

pub(super) struct CallGraph {
    /// The functions that the kernel reaches, each before its callers unless they are on a cycle.
    /// The kernel is last.
    pub order: Vec<usize>,
    nodes: FxHashMap<usize, Node>,
}

impl CallGraph {
    pub fn explore(kernel: usize, mut outline_of: impl FnMut(usize) -> Outline) -> Self {
        let mut new_node = |function| Node {
            outline: outline_of(function),
            sites: 1,
            is_finished: false,
            closes_cycle: false,
        };
        let mut nodes = FxHashMap::from_iter([(kernel, new_node(kernel))]);
        let (mut order, mut path) = (Vec::new(), vec![(kernel, 0)]);
        while let Some((function, next)) = path.pop() {
            let Some(&callee) = nodes[&function].outline.calls.get(next) else {
                let calls = &nodes[&function].outline.calls;
                let inherits = calls.iter().any(|callee| nodes[callee].outline.needs_its_caller);
                let node = nodes.get_mut(&function).expect("it is on the path");
                node.outline.needs_its_caller |= inherits;
                node.is_finished = true;
                order.push(function);
                continue;
            };
            path.push((function, next + 1));
            if let Some(node) = nodes.get_mut(&callee) {
                node.sites += 1;
                node.closes_cycle |= !node.is_finished;
            } else {
                nodes.insert(callee, new_node(callee));
                path.push((callee, 0));
            }
        }
        Self { order, nodes }
    }

    /// The functions to call, in the graph's order. Without `by_cost`, only those that must be.
    pub fn choose_callees(&self, by_cost: bool) -> Vec<usize> {
        let mut divisor = 1;
        loop {
            let limits = by_cost.then_some((SMALL / divisor, GROWTH / divisor));
            let (callees, instructions) = self.callees_within(limits);
            divisor *= TIGHTENING;
            if instructions <= MAX_INSTRUCTIONS / 2 || divisor > SMALL {
                return callees;
            }
        }
    }

    /// Also gives the instructions of the kernel and the callees together.
    fn callees_within(&self, limits: Option<(usize, usize)>) -> (Vec<usize>, usize) {
        let mut added_by = FxHashMap::<usize, usize>::default();
        let (mut callees, mut total, mut size) = (Vec::new(), 0_usize, 0);
        for &function in &self.order {
            let Node { outline, sites, closes_cycle, .. } = &self.nodes[&function];
            let inlined = outline.calls.iter().filter_map(|callee| added_by.get(callee));
            size = inlined.fold(outline.instructions, |sum, &more| sum.saturating_add(more));
            let is_costly = limits.is_some_and(|(small, growth)| {
                size > small && size.saturating_mul(sites - 1) > growth
            });
            if *closes_cycle || outline.asks_to_be_called || is_costly && !outline.needs_its_caller
            {
                callees.push(function);
                total = total.saturating_add(size);
            } else {
                added_by.insert(function, size);
            }
        }
        (callees, total.saturating_add(size))
    }
}
