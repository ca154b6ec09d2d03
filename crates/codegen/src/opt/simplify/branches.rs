//! Which edges can be taken, and the dominators of the graph that has only those.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, InstructionData, Value};
use smallvec::SmallVec;

use crate::analysis::counters::recurrences;
use crate::analysis::graph::{Graph, Node, Terminator};
use crate::ir::context::Context;
use crate::ir::edges::{Edge, bind_params, normalise};
use crate::ir::edit::{Values, retain_params};

#[derive(Clone, Copy, Default)]
struct NodeState {
    /// None until an edge that can be taken leads here.
    dominator: Option<Node>,
    edges_in: u32,
    dominates_current: bool,
}

#[derive(Default)]
pub(super) struct Paths {
    nodes: SecondaryMap<Node, NodeState>,
    /// The current node and its dominators.
    dominators: Vec<Node>,
    /// The edges that their branches always take.
    decided: Vec<Edge>,
    /// Whether another walk would find more in a loop. There may be aliases then.
    pub loops_changed: bool,
}

impl Paths {
    pub fn reset(&mut self, graph: &Graph) {
        self.nodes.clear();
        self.nodes.resize(graph.nodes.len());
        self.nodes[Graph::ENTRY].dominates_current = true;
        self.nodes[Graph::ENTRY].dominator = Some(Graph::ENTRY);
        self.dominators.clear();
        self.dominators.push(Graph::ENTRY);
        self.loops_changed = false;
    }

    /// Whether `node` dominates the current one.
    pub fn dominates(&self, node: Node) -> bool {
        self.nodes[node].dominates_current
    }

    fn is_reached(&self, node: Node) -> bool {
        self.nodes[node].dominator.is_some()
    }

    /// `node` and its dominators, as far as they don't dominate the current node, and the first that does.
    fn climb(&self, mut node: Node, mut visit: impl FnMut(Node)) -> Node {
        while !self.dominates(node) {
            visit(node);
            node = self.nodes[node].dominator.expect("it was reached");
        }
        node
    }

    /// Makes `node` the current one, if it can be reached.
    pub fn enter(&mut self, node: Node) -> bool {
        if !self.is_reached(node) {
            return false;
        }
        let mut new = SmallVec::<[Node; 4]>::new();
        let common = self.climb(node, |node| new.push(node));
        while let Some(left) = self.dominators.pop_if(|last| *last != common) {
            self.nodes[left].dominates_current = false;
        }
        for node in new.into_iter().rev() {
            self.nodes[node].dominates_current = true;
            self.dominators.push(node);
        }
        true
    }

    /// Follows the edges that the current node can take.
    pub fn leave(&mut self, cx: &mut Context, node: Node) {
        let Context { func, graph, ranges, .. } = cx;
        match graph.nodes[node].terminator {
            Terminator::Jump { target, .. } if target <= node => {
                self.nodes[target].edges_in += 1;
                let lp = graph.loop_headed_by(target).expect("a latch closes a loop");
                self.loops_changed |= recurrences(func, graph, lp)
                    .any(|it| it.next == it.param || it.next == it.start);
            }
            Terminator::Jump { target, .. } => {
                ranges.pass_arguments(func, graph, node);
                self.reach(node, target);
            }
            Terminator::Branch { brif, targets } => {
                let taken = ranges.of(func, func.dfg.inst_args(brif)[0]).truth();
                match taken.map(|holds| usize::from(!holds)) {
                    Some(index) => {
                        self.decided.push(Edge { branch: brif, index });
                        self.reach(node, targets[index]);
                    }
                    None => targets.into_iter().for_each(|target| self.reach(node, target)),
                }
            }
            Terminator::Return | Terminator::Trap => {}
        }
    }

    fn reach(&mut self, from: Node, target: Node) {
        let dominator = self.nodes[target].dominator.map_or(from, |old| self.climb(old, |_| ()));
        self.nodes[target].dominator = Some(dominator);
        self.nodes[target].edges_in += 1;
    }

    /// Makes an alias of each parameter that only ever gets one value. Says whether there was one.
    pub fn remove_trivial_params(&self, func: &mut Function, graph: &Graph, node: Node) -> bool {
        let data = &graph.nodes[node];
        let has_params =
            |&block: &Block| node != Graph::ENTRY && func.dfg.num_block_params(block) > 0;
        let Some(block) = data.block.filter(has_params) else { return false };
        let params = Values::from_slice(func.dfg.block_params(block));
        let sources =
            data.predecessors.iter().filter(|&&from| from >= node || self.is_reached(from));
        let edges = || sources.clone().filter_map(|&from| graph.nodes[from].terminator.edge());
        // The parameter itself stands for "nothing yet", and None for "several".
        let mut only: SmallVec<[Option<Value>; 16]> = params.iter().copied().map(Some).collect();
        for edge in edges() {
            for ((arg, &param), only) in edge.values(func).zip(&params).zip(&mut only) {
                let arg = func.dfg.resolve_aliases(arg);
                if arg != param && *only != Some(arg) {
                    *only = (*only == Some(param)).then_some(arg);
                }
            }
        }
        if only.iter().all(Option::is_none) {
            return false;
        }
        retain_params(func, block, |index| only[index].is_none());
        edges().for_each(|edge| edge.retain(func, |index| only[index].is_none()));
        for (param, only) in params.into_iter().zip(only) {
            only.into_iter().for_each(|value| func.dfg.change_to_alias(param, value));
        }
        true
    }

    /// After the walk, makes jumps of the decided branches and joins the blocks that only follow
    /// each other. Says whether there were any.
    pub fn rewrite_branches(&mut self, cx: &mut Context) -> bool {
        let Context { func, graph, .. } = cx;
        let mut changed = !self.decided.is_empty();
        self.decided.drain(..).for_each(|edge| _ = edge.always_take(func));
        for (node, data) in &graph.nodes {
            let is_left = |&block: &Block| func.layout.is_block_inserted(block);
            let Some(block) = data.block.filter(is_left) else { continue };
            if !self.is_reached(node) {
                func.layout.remove_block_and_insts(block);
                continue;
            }
            while let Some(edge) = jump_from(func, block)
                && let Some(next) = graph.node_of[edge.target(func)]
                && self.nodes[next].edges_in == 1
            {
                self.loops_changed |= append_target(func, block, edge);
                changed = true;
            }
        }
        if changed {
            normalise(func, graph);
        }
        changed
    }
}

fn jump_from(func: &Function, block: Block) -> Option<Edge> {
    let branch = func.layout.last_inst(block)?;
    matches!(func.dfg.insts[branch], InstructionData::Jump { .. })
        .then_some(Edge { branch, index: 0 })
}

/// Says whether the target had parameters, which are aliases now.
fn append_target(func: &mut Function, block: Block, jump: Edge) -> bool {
    let target = jump.target(func);
    let had_params = bind_params(func, jump);
    func.layout.remove_inst(jump.branch);
    while let Some(inst) = func.layout.first_inst(target) {
        func.layout.remove_inst(inst);
        func.layout.append_inst(inst, block);
    }
    func.layout.remove_block(target);
    had_params
}
