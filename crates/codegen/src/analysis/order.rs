//! Builds the nodes of a [`Graph`](super::Graph): splits edges, finds dominators and loops, and
//! numbers the nodes.
//!
//! The numbering is a preorder of the dominator tree, children in reverse postorder, in which
//! whatever lies outside a loop waits until the loop is complete.

use cranelift_codegen::entity::{EntityRef, PrimaryMap, SecondaryMap};
use cranelift_codegen::ir::{Block, Function, InstructionData, Opcode};
use smallvec::SmallVec;

use super::graph::{Irregularity, Loop, LoopData, Node, NodeData, Terminator};
use crate::ir::edges::Edge;
use crate::sort::SortCompactly;

type Nodes = PrimaryMap<Node, NodeData>;
type Loops = PrimaryMap<Loop, LoopData>;

/// Until the last step, nodes are numbered in order of discovery.
#[derive(Default)]
pub(crate) struct Orderer {
    found: Nodes,
    node_of: SecondaryMap<Block, Option<Node>>,
    edges_into: SecondaryMap<Block, u32>,
    reverse_postorder: Vec<Node>,
    rank: SecondaryMap<Node, u32>,
    preorder: Vec<Node>,
    number: SecondaryMap<Node, u32>,
    stack: Vec<(Node, usize)>,
}

impl Orderer {
    pub fn run(
        &mut self,
        func: &Function,
        nodes: &mut Nodes,
        loops: &mut Loops,
    ) -> Result<(), Irregularity> {
        self.discover(func);
        self.sort_topologically(func);
        self.find_dominators();
        self.find_loops(loops)?;
        self.number_nodes(loops);
        self.renumber(nodes, loops);
        Ok(())
    }

    fn add_node(&mut self, block: Option<Block>, terminator: Terminator) -> Node {
        self.found.push(NodeData {
            block,
            terminator,
            predecessors: SmallVec::new(),
            dominator: Node::FIRST,
            innermost_loop: None,
            dominated: 0..1,
        })
    }

    fn discover(&mut self, func: &Function) {
        self.found.clear();
        self.node_of.clear();
        self.edges_into.clear();
        for block in func.layout.blocks() {
            self.node_of[block] = Some(self.add_node(Some(block), Terminator::Return));
            for edge in Edge::leaving(func, block) {
                self.edges_into[edge.target(func)] += 1;
            }
        }
        for (index, block) in func.layout.blocks().enumerate() {
            let node = Node::new(index);
            let branch = func.layout.last_inst(block).expect("verified blocks are not empty");
            self.found[node].terminator = match func.dfg.insts[branch] {
                InstructionData::Jump { .. } => self.jump(func, Edge { branch, index: 0 }),
                InstructionData::Brif { .. } => Terminator::Branch {
                    brif: branch,
                    targets: [0, 1].map(|index| self.side(func, Edge { branch, index })),
                },
                data if data.opcode() == Opcode::Trap => Terminator::Trap,
                _ => Terminator::Return,
            };
        }
    }

    fn target(&self, func: &Function, edge: Edge) -> Node {
        self.node_of[edge.target(func)].expect("verified branches stay in the layout")
    }

    fn jump(&self, func: &Function, edge: Edge) -> Terminator {
        Terminator::Jump { target: self.target(func, edge), edge }
    }

    fn side(&mut self, func: &Function, edge: Edge) -> Node {
        let block = edge.target(func);
        if self.edges_into[block] == 1 && func.dfg.num_block_params(block) == 0 {
            return self.target(func, edge);
        }
        self.add_node(None, self.jump(func, edge))
    }

    /// Also records predecessors, so that unreachable ones are left out.
    fn sort_topologically(&mut self, func: &Function) {
        self.reverse_postorder.clear();
        self.stack.push((Node::FIRST, 0));
        while let Some((node, visited)) = self.stack.pop() {
            // What is visited last comes first in the end.
            let Some(next) = self.target_from_last(func, node, visited) else {
                self.reverse_postorder.push(node);
                continue;
            };
            self.stack.push((node, visited + 1));
            if self.found[next].predecessors.is_empty() {
                self.stack.push((next, 0));
            }
            self.found[next].predecessors.push(node);
        }
        self.reverse_postorder.reverse();
        for (rank, &node) in (0..).zip(&self.reverse_postorder) {
            self.rank[node] = rank;
        }
    }

    /// A side that only sets registers goes first. After the other, it would wait for its loads.
    fn target_from_last(&self, func: &Function, node: Node, index: usize) -> Option<Node> {
        let targets = self.found[node].terminator.targets();
        let position = targets.len().checked_sub(index + 1)?;
        let is_swapped =
            matches!(*targets, [_, second] if self.found[second].only_passes_values(func));
        Some(targets[position ^ usize::from(is_swapped)])
    }

    /// One sweep over forward edges is exact for a reducible graph, and any other is refused next.
    fn find_dominators(&mut self) {
        let (found, rank, passed_for) = (&mut self.found, &self.rank, &mut self.number);
        passed_for.clear();
        for &node in &self.reverse_postorder[1..] {
            let forward = found[node].predecessors.iter().filter(|&&from| rank[from] < rank[node]);
            let common = forward.copied().reduce(|mut left, mut right| {
                // What an earlier predecessor's walk has passed lies below `left` already.
                while left != right && passed_for[right] != rank[node] {
                    let later = if rank[left] > rank[right] { &mut left } else { &mut right };
                    passed_for[*later] = rank[node];
                    *later = found[*later].dominator;
                }
                left
            });
            found[node].dominator = common.expect("the search came here by a forward edge");
        }

        // Until it is given its place, a node's range holds only the size of its subtree.
        for &node in self.reverse_postorder[1..].iter().rev() {
            let dominator = found[node].dominator;
            found[dominator].dominated.end += found[node].dominated.end;
        }
        let next_child = &mut self.number;
        next_child[Node::FIRST] = 1;
        self.preorder.clear();
        self.preorder.resize(self.reverse_postorder.len(), Node::FIRST);
        for &node in &self.reverse_postorder[1..] {
            let (dominator, size) = (found[node].dominator, found[node].dominated.end);
            let start = next_child[dominator];
            next_child[dominator] += size;
            next_child[node] = start + 1;
            found[node].dominated = start..start + size;
            self.preorder[start as usize] = node;
        }
    }

    /// Inner loops come before the loops that hold them.
    fn find_loops(&mut self, loops: &mut Loops) -> Result<(), Irregularity> {
        loops.clear();
        let mut shared = Vec::new();
        for &header in self.reverse_postorder.iter().rev() {
            let data = &self.found[header];
            let closes = |from: &Node| self.rank[*from] >= self.rank[header];
            let Some(&latch) = data.predecessors.iter().find(|from| closes(from)) else { continue };
            let (back, forward): (SmallVec<[Node; 2]>, SmallVec<[Node; 2]>) =
                data.predecessors.iter().copied().partition(closes);
            if back.iter().any(|&from| !data.dominated.contains(&self.found[from].dominated.start))
            {
                return Err(Irregularity::Irreducible);
            }
            for group in [back, forward].iter().filter(|group| group.len() > 1) {
                shared.push(
                    group.iter().filter_map(|&from| self.found[from].terminator.edge()).collect(),
                );
            }
            loops.push(LoopData { header, latch, parent: None, depth: 1, exits: SmallVec::new() });
        }
        if !shared.is_empty() {
            return Err(Irregularity::SharedEdges(shared));
        }
        for lp in loops.keys() {
            self.claim_body(lp, loops);
        }
        for lp in loops.keys().rev() {
            if let Some(parent) = loops[lp].parent {
                loops[lp].depth = loops[parent].depth.saturating_add(1);
            }
        }
        Ok(())
    }

    /// Walks back from the latch, stepping over the loops that are already complete.
    fn claim_body(&mut self, lp: Loop, loops: &mut Loops) {
        self.found[loops[lp].header].innermost_loop = Some(lp);
        self.stack.push((loops[lp].latch, 0));
        while let Some((node, _)) = self.stack.pop() {
            let Some(mut outermost) = self.found[node].innermost_loop else {
                self.found[node].innermost_loop = Some(lp);
                self.stack.extend(self.found[node].predecessors.iter().map(|&from| (from, 0)));
                continue;
            };
            while let Some(parent) = loops[outermost].parent {
                outermost = parent;
            }
            if outermost != lp {
                loops[outermost].parent = Some(lp);
                self.stack.push((self.found[loops[outermost].header].dominator, 0));
            }
        }
    }

    fn number_nodes(&mut self, loops: &Loops) {
        // Slot 0 is the code outside every loop.
        let slot = |lp: Option<Loop>| lp.map_or(0, |lp| lp.index() + 1);
        let mut size: SmallVec<[u32; 16]> = SmallVec::from_elem(0, loops.len() + 1);
        for &node in &self.preorder {
            size[slot(self.found[node].innermost_loop)] += 1;
        }
        for (lp, data) in loops {
            size[slot(data.parent)] += size[slot(Some(lp))];
        }
        let mut next: SmallVec<[u32; 16]> = SmallVec::from_elem(0, size.len());
        for &node in &self.preorder {
            let own = slot(self.found[node].innermost_loop);
            if let Some(lp) = self.found[node].innermost_loop.filter(|&lp| loops[lp].header == node)
            {
                let parent = slot(loops[lp].parent);
                next[own] = next[parent];
                next[parent] += size[own];
            }
            self.number[node] = next[own];
            next[own] += 1;
        }
    }

    fn renumber(&mut self, nodes: &mut Nodes, loops: &mut Loops) {
        let renumber = |node: &mut Node| *node = Node::from_u32(self.number[*node]);
        self.preorder.sort_compactly_by_key(|&node| self.number[node]);
        nodes.clear();
        for &node in &self.preorder {
            let mut data = NodeData {
                predecessors: std::mem::take(&mut self.found[node].predecessors),
                dominated: self.found[node].dominated.clone(),
                ..self.found[node]
            };
            match &mut data.terminator {
                Terminator::Jump { target, .. } => renumber(target),
                Terminator::Branch { targets, .. } => targets.iter_mut().for_each(renumber),
                Terminator::Return | Terminator::Trap => {}
            }
            data.predecessors.iter_mut().for_each(renumber);
            renumber(&mut data.dominator);
            nodes.push(data);
        }
        for data in loops.values_mut() {
            renumber(&mut data.header);
            renumber(&mut data.latch);
        }
    }
}
