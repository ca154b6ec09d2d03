//! Which values are the same in every active lane, and which way the wave goes.
//!
//! The two questions depend on each other, so one sweep answers both. It follows partial
//! linearisation (Moll and Hack, PLDI 2018): each node knows the later nodes at which lanes may be
//! *waiting*, and the wave always goes on to the lowest-numbered one. Three things follow:
//!
//! - A parameter is divergent if lanes can arrive while others already wait there.
//! - A loop is divergent if lanes can leave it while others stay.
//! - Outside a divergent loop, whatever was computed inside is divergent: lanes left at different
//!   times.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{BlockCall, Function, Inst, Value};

use super::Subject;
use super::graph::{Graph, Loop, Node, Terminator};
use super::node_sets::{NodeSet, NodeSets};
use super::pointers::Pointers;
use crate::{GpuOp, gpu};

/// How an instruction's results vary between lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Variation {
    Divergent,
    Uniform,
    LikeOperands,
}

impl Variation {
    #[inline(always)]
    pub fn of(subject: Subject, pointers: &Pointers, inst: Inst) -> Self {
        let opcode = subject.func.dfg.insts[inst].opcode();
        match subject.symbols.operation(subject.func, inst).map(GpuOp::uniformity) {
            Some(gpu::Uniformity::Uniform) => Self::Uniform,
            Some(gpu::Uniformity::Divergent) => Self::Divergent,
            Some(gpu::Uniformity::Operands) => Self::LikeOperands,
            None if !opcode.can_load() => Self::LikeOperands,
            // Each lane has its own scratch memory at one address.
            None if opcode.other_side_effects() || pointers.access(inst).may_be_scratch => {
                Self::Divergent
            }
            None => Self::LikeOperands,
        }
    }
}

#[derive(Default)]
pub(crate) struct Uniformity {
    divergent: SecondaryMap<Value, bool>,
    defined_in: SecondaryMap<Value, Node>,
    divergent_loops: EntitySet<Loop>,
    /// The innermost divergent loop at or around each loop.
    scope: SecondaryMap<Loop, Option<Loop>>,
    /// Loops about which something was learnt after their header was passed.
    stale: EntitySet<Loop>,
    waiting: SecondaryMap<Node, NodeSet>,
    sets: NodeSets,
    masked: EntitySet<Node>,
    waited_at: EntitySet<Node>,
}

impl Uniformity {
    pub fn compute(&mut self, func: &Function, graph: &Graph, varies: impl Fn(Inst) -> Variation) {
        self.divergent.clear();
        self.divergent.resize(func.dfg.num_values());
        self.defined_in.clear();
        self.defined_in.resize(func.dfg.num_values());
        self.divergent_loops.clear();
        self.stale.clear();
        self.waiting.clear();
        self.waiting.resize(graph.nodes.len());
        self.sets.reset(graph.nodes.len());
        self.masked.clear();
        self.waited_at.clear();

        let mut node = Graph::ENTRY;
        while node != graph.end() {
            if let Some(lp) = graph.loop_headed_by(node) {
                self.enter_loop(graph, lp);
            }
            self.visit_values(func, graph, node, &varies);
            self.visit_terminator(func, graph, node);
            node = match graph.nodes[node].innermost_loop {
                Some(lp) if graph.loops[lp].latch == node && self.stale.contains(lp) => {
                    graph.loops[lp].header
                }
                _ => node.successor(),
            };
        }
    }

    /// Whether all lanes that are active in `user` agree about `value`.
    #[inline(always)]
    pub fn is_uniform(&self, graph: &Graph, value: Value, user: Node) -> bool {
        !self.divergent[value] && !self.outlives_loop(graph, self.defined_in[value], user)
    }

    pub fn defined_in(&self, value: Value) -> Node {
        self.defined_in[value]
    }

    /// Whether lanes leave a divergent loop on the way from `definer` to `user`. A scalar register
    /// then holds only what the last lanes to leave saw.
    #[inline(always)]
    pub fn outlives_loop(&self, graph: &Graph, definer: Node, user: Node) -> bool {
        if definer == user {
            return false;
        }
        let scope = graph.nodes[definer].innermost_loop.and_then(|lp| self.scope[lp]);
        scope.is_some_and(|lp| !graph.contains(lp, user))
    }

    pub fn is_divergent_loop(&self, lp: Loop) -> bool {
        self.divergent_loops.contains(lp)
    }

    /// Whether the branch that ends `node` is taken by masking lanes rather than by jumping.
    pub fn is_masked(&self, node: Node) -> bool {
        self.masked.contains(node)
    }

    /// Whether lanes ever wait at `node` while the wave is elsewhere.
    pub fn is_waited_at(&self, node: Node) -> bool {
        self.waited_at.contains(node)
    }

    /// The first node after `node` at which lanes may be waiting, or the graph's end.
    pub fn next_waiting(&self, graph: &Graph, node: Node) -> Node {
        self.sets.lowest(self.waiting[node]).unwrap_or(graph.end())
    }

    fn enter_loop(&mut self, graph: &Graph, lp: Loop) {
        let data = &graph.loops[lp];
        self.stale.remove(lp);
        if self.is_divergent_loop(lp) {
            self.scope[lp] = Some(lp);
            for &exit in &data.exits {
                self.waited_at.insert(exit);
                self.waiting[data.header] = self.sets.with(self.waiting[data.header], exit);
            }
        } else {
            self.scope[lp] = data.parent.and_then(|parent| self.scope[parent]);
        }
    }

    fn visit_values(
        &mut self,
        func: &Function,
        graph: &Graph,
        node: Node,
        varies: impl Fn(Inst) -> Variation,
    ) {
        let Some(block) = graph.nodes[node].block else { return };
        for &param in func.dfg.block_params(block) {
            self.defined_in[param] = node;
        }
        for inst in func.layout.block_insts(block) {
            let results = func.dfg.inst_results(inst);
            if results.is_empty() {
                continue;
            }
            let divergent = match varies(inst) {
                Variation::Divergent => true,
                Variation::Uniform => false,
                Variation::LikeOperands => {
                    func.dfg.inst_args(inst).iter().any(|&arg| !self.is_uniform(graph, arg, node))
                }
            };
            for &result in results {
                self.defined_in[result] = node;
                self.divergent[result] |= divergent;
            }
        }
    }

    fn visit_terminator(&mut self, func: &Function, graph: &Graph, node: Node) {
        let first_waiting = self.next_waiting(graph, node);
        // The wave may also pass over this node, if no lane is here.
        self.go_on(node, &[]);
        match graph.nodes[node].terminator {
            Terminator::Jump { target, edge } => {
                let joins = self.sets.contains(self.waiting[node], target);
                let learnt = self.pass_args(func, graph, node, edge.call(func), joins);
                if target > node {
                    self.go_on(node, &[target]);
                } else if learnt {
                    self.stale.insert(graph.loop_headed_by(target).expect("a latch closes a loop"));
                }
            }
            Terminator::Branch { brif, targets } => {
                let condition = func.dfg.inst_args(brif)[0];
                let last_target = targets[0].max(targets[1]);
                if self.is_uniform(graph, condition, node) && first_waiting > last_target {
                    targets.iter().for_each(|&target| self.go_on(node, &[target]));
                    return;
                }
                self.masked.insert(node);
                self.go_on(node, &targets);
                for lp in graph.loops_left(node, last_target) {
                    if self.divergent_loops.insert(lp) {
                        self.stale.insert(lp);
                    }
                }
            }
            Terminator::Return | Terminator::Trap => {}
        }
    }

    /// Returns whether a parameter became divergent.
    fn pass_args(
        &mut self,
        func: &Function,
        graph: &Graph,
        node: Node,
        call: BlockCall,
        joins: bool,
    ) -> bool {
        let pool = &func.dfg.value_lists;
        let mut learnt = false;
        for (&param, arg) in func.dfg.block_params(call.block(pool)).iter().zip(call.args(pool)) {
            if joins || arg.as_value().is_some_and(|arg| !self.is_uniform(graph, arg, node)) {
                learnt |= !std::mem::replace(&mut self.divergent[param], true);
            }
        }
        learnt
    }

    /// The wave leaves `node` with its lanes bound for `targets`.
    fn go_on(&mut self, node: Node, targets: &[Node]) {
        let waiting = targets.iter().fold(self.waiting[node], |set, &it| self.sets.with(set, it));
        let Some(next) = self.sets.lowest(waiting) else { return };
        for &target in targets.iter().filter(|&&target| target != next) {
            self.waited_at.insert(target);
        }
        let others = self.sets.without(waiting, next);
        self.waiting[next] = self.sets.union(self.waiting[next], others);
    }
}
