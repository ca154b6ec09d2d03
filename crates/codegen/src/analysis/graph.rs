//! The path of one lane: CLIF's graph with its critical edges split and its loops found.
//!
//! Each loop's header has two predecessors, a preheader and a latch, and both end in a jump. Nodes
//! are numbered so that every edge but a latch's leads to a higher number, a loop's nodes are
//! consecutive, and so are those that a node dominates, apart from the exits of a loop.

use std::ops::Range;

use cranelift_codegen::entity::{EntityRef, PrimaryMap, entity_impl};
use cranelift_codegen::ir::{Block, BlockCall, Function, Value};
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
        call: BlockCall,
    },
    /// To the first target if `condition` is not zero. Neither has another predecessor, nor
    /// parameters.
    Branch {
        condition: Value,
        targets: [Node; 2],
    },
    Return,
    Trap,
}

impl Terminator {
    /// What a jump passes to its target.
    pub fn args(&self, func: &Function) -> impl Iterator<Item = Value> {
        let call = match self {
            Self::Jump { call, .. } => Some(call.args(&func.dfg.value_lists)),
            _ => None,
        };
        call.into_iter().flatten().filter_map(|arg| arg.as_value())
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
    /// Whether all that it does is to pass constants and earlier values to another node.
    pub fn only_passes_values(&self, func: &Function) -> bool {
        let mut insts = self.block.into_iter().flat_map(|block| func.layout.block_insts(block));
        self.terminator.args(func).next().is_some()
            && insts.all(|inst| {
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
    orderer: Orderer,
}

impl Graph {
    pub const ENTRY: Node = Node::FIRST;

    pub(crate) fn compute(&mut self, func: &Function) -> Result<(), Irregularity> {
        self.orderer.run(func, &mut self.nodes, &mut self.loops)?;
        self.find_exits();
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

    pub fn loop_depth(&self, node: Node) -> u16 {
        self.nodes[node].innermost_loop.map_or(0, |lp| self.loops[lp].depth)
    }

    /// A number past every node, which stands for the end of the kernel.
    pub fn end(&self) -> Node {
        Node::new(self.nodes.len())
    }
}
