//! The path of one lane: CLIF's graph with its critical edges split and its loops found.
//!
//! Each loop's header has two predecessors, a preheader and a latch, and both end in a jump. Nodes
//! are numbered so that every edge but a latch's leads to a higher number, a loop's nodes are
//! consecutive, and so are those that a node dominates, apart from the exits of a loop.

use std::ops::Range;

use cranelift_codegen::entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use cranelift_codegen::ir::{Block, Function, Inst, Value, ValueDef};
use smallvec::SmallVec;

use super::order::Orderer;
use crate::ir::edges::Edge;
pub(crate) use crate::ir::mir::LaneBlockId as Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Copy, Debug)]
pub(crate) enum Terminator {
    Jump {
        target: Node,
        edge: Edge,
    },
    /// To the first target if the `brif`'s condition is not zero. Neither has another predecessor, nor
    /// parameters.
    Branch {
        brif: Inst,
        targets: [Node; 2],
    },
    Return,
    Trap,
}

impl Terminator {
    /// What a jump passes to its target.
    pub fn args(&self, func: &Function) -> impl Iterator<Item = Value> {
        let values = match self {
            Self::Jump { edge, .. } => Some(edge.values(func)),
            _ => None,
        };
        values.into_iter().flatten()
    }

    /// The CLIF edge that a jump stands for.
    pub fn edge(&self) -> Option<Edge> {
        if let Self::Jump { edge, .. } = *self { Some(edge) } else { None }
    }

    pub fn targets(&self) -> &[Node] {
        match self {
            Self::Jump { target, .. } => std::slice::from_ref(target),
            Self::Branch { targets, .. } => targets,
            Self::Return | Self::Trap => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct NodeData {
    /// None for a node that splits an edge.
    pub block: Option<Block>,
    pub terminator: Terminator,
    pub predecessors: SmallVec<[Node; 2]>,
    /// The entry is its own dominator.
    pub dominator: Node,
    pub innermost_loop: Option<Loop>,
    /// The ranks of this node and of those it dominates, in a preorder of the dominator tree.
    pub(crate) dominated: Range<u32>,
}

impl NodeData {
    pub fn insts<'f>(&self, func: &'f Function) -> impl DoubleEndedIterator<Item = Inst> + use<'f> {
        self.block.into_iter().flat_map(|block| func.layout.block_insts(block))
    }

    /// Whether all that it does is to pass constants and earlier values to another node.
    pub fn only_passes_values(&self, func: &Function) -> bool {
        self.terminator.args(func).next().is_some()
            && self.insts(func).all(|inst| {
                func.dfg.inst_args(inst).is_empty() && !func.dfg.insts[inst].opcode().is_call()
            })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LoopData {
    pub header: Node,
    pub latch: Node,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u16,
    /// The nodes outside the loop that a branch inside leads to.
    pub exits: SmallVec<[Node; 2]>,
}

/// What keeps a function from having a [`Graph`].
pub(crate) enum Irregularity {
    Irreducible,
    /// Groups of edges that enter one loop, or close one.
    SharedEdges(Vec<Vec<Edge>>),
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: PrimaryMap<Node, NodeData>,
    pub loops: PrimaryMap<Loop, LoopData>,
    pub(crate) node_of: SecondaryMap<Block, Option<Node>>,
    orderer: Orderer,
}

impl Graph {
    pub const ENTRY: Node = Node::FIRST;

    pub(crate) fn compute(&mut self, func: &Function) -> Result<(), Irregularity> {
        self.orderer.run(func, &mut self.nodes, &mut self.loops)?;
        self.find_exits();
        self.node_of.clear();
        for (node, data) in &self.nodes {
            data.block.into_iter().for_each(|block| self.node_of[block] = Some(node));
        }
        Ok(())
    }

    fn find_exits(&mut self) {
        for (_, data) in &self.nodes {
            for &target in data.terminator.targets() {
                let mut left = data.innermost_loop;
                while let Some(lp) = left.filter(|&lp| target > self.loops[lp].latch) {
                    self.loops[lp].exits.push(target);
                    left = self.loops[lp].parent;
                }
            }
        }
    }

    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        self.nodes[dominator].dominated.contains(&self.nodes[node].dominated.start)
    }

    pub fn contains(&self, lp: Loop, node: Node) -> bool {
        (self.loops[lp].header..=self.loops[lp].latch).contains(&node)
    }

    /// The loops around `node`, from the inside out.
    pub fn loops_around(&self, node: Node) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.nodes[node].innermost_loop, |&lp| self.loops[lp].parent)
    }

    /// The loops that hold `from` but not `to`, from the inside out.
    pub fn loops_left(&self, from: Node, to: Node) -> impl Iterator<Item = Loop> {
        self.loops_around(from).take_while(move |&lp| !self.contains(lp, to))
    }

    /// The loop whose header `node` is.
    pub fn loop_headed_by(&self, node: Node) -> Option<Loop> {
        self.nodes[node].innermost_loop.filter(|&lp| self.loops[lp].header == node)
    }

    pub fn preheader(&self, lp: Loop) -> Node {
        self.nodes[self.loops[lp].header].dominator
    }

    /// From the preheader, and from the latch.
    pub fn edges_into_header(&self, lp: Loop) -> [Edge; 2] {
        let edge = |node: Node| self.nodes[node].terminator.edge().expect("jumps lead to a header");
        [self.preheader(lp), self.loops[lp].latch].map(edge)
    }

    pub fn header_block(&self, lp: Loop) -> Block {
        self.nodes[self.loops[lp].header].block.expect("only a block has several predecessors")
    }

    /// The nodes of a loop, with those of the loops in it.
    pub fn body(&self, lp: Loop) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (self.loops[lp].header.index()..=self.loops[lp].latch.index()).map(Node::new)
    }

    /// Every block, each after its dominators.
    pub fn blocks(&self) -> Vec<Block> {
        self.nodes.values().filter_map(|node| node.block).collect()
    }

    /// The node that defines a value.
    #[inline]
    pub fn home(&self, func: &Function, value: Value) -> Node {
        let block = match func.dfg.value_def(value) {
            ValueDef::Result(inst, _) => func.layout.inst_block(inst),
            def => Some(def.unwrap_block()),
        };
        block.and_then(|block| self.node_of[block]).expect("a value in use is in the graph")
    }

    /// Whether a value that the loop uses is defined before it.
    pub fn is_invariant(&self, func: &Function, lp: Loop, value: Value) -> bool {
        self.home(func, value) < self.loops[lp].header
    }

    /// For a side of a branch: the condition, and whether it holds there.
    pub fn condition_into(&self, func: &Function, node: Node) -> Option<(Value, bool)> {
        match self.nodes[self.nodes[node].dominator].terminator {
            Terminator::Branch { brif, targets } if targets.contains(&node) => {
                Some((func.dfg.inst_args(brif)[0], targets[0] == node))
            }
            _ => None,
        }
    }

    /// Whether each iteration runs `node`, which is in no inner loop, before any test can end it.
    pub fn always_runs(&self, lp: Loop, node: Node) -> bool {
        let LoopData { latch, ref exits, .. } = self.loops[lp];
        self.dominates(node, latch)
            && exits.first().is_none_or(|&exit| node <= self.nodes[exit].dominator)
    }

    /// Whether the last thing that an iteration does is to decide on another.
    pub fn tests_at_bottom(&self, func: &Function, lp: Loop) -> bool {
        let latch = &self.nodes[self.loops[lp].latch];
        let sides = self.nodes[latch.dominator].terminator.targets();
        latch.predecessors.len() == 1
            && latch.insts(func).nth(1).is_none()
            && sides.iter().any(|&side| !self.contains(lp, side))
    }

    /// The edge of a branch into one of its sides.
    pub fn edge_into(&self, side: Node) -> Edge {
        let Terminator::Branch { brif, targets } =
            self.nodes[self.nodes[side].dominator].terminator
        else {
            unreachable!("{side} is no side of a branch");
        };
        Edge { branch: brif, index: usize::from(targets[1] == side) }
    }

    pub fn loop_depth(&self, node: Node) -> u16 {
        self.nodes[node].innermost_loop.map_or(0, |lp| self.loops[lp].depth)
    }

    /// A number past every node, which stands for the end of the kernel.
    pub fn end(&self) -> Node {
        Node::new(self.nodes.len())
    }
}
