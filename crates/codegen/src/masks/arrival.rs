//! How the wave knows which lanes are active at each node.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};

use crate::analysis::graph::{Graph, Node, Terminator};
use crate::analysis::uniformity::Uniformity;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Arrival {
    /// The lanes that were active stay so.
    #[default]
    Direct,
    /// Those lanes of a masked branch that chose this side.
    Side { of: Node },
    /// Every lane that left that node comes here, so its mask is restored.
    Rejoin { after: Node },
    /// Each edge adds its lanes to a mask.
    Gather,
    /// Each edge writes this node's number into its lanes of a VGPR. That takes more instructions
    /// than a mask, but one register serves all nodes, however many have lanes waiting.
    Tagged,
}

#[derive(Default)]
pub(super) struct Arrivals {
    arrivals: SecondaryMap<Node, Arrival>,
    saves: EntitySet<Node>,
    /// Nodes so far, with the farthest place that a lane can go from there. Later entries go less
    /// far, so the first entry at or after a node has the maximum from that node on.
    farthest: Vec<(Node, Node)>,
    /// For each mask that lanes may wait in, the last node to use it, in ascending order.
    masks: Vec<Node>,
}

impl Arrivals {
    pub fn of(&self, node: Node) -> Arrival {
        self.arrivals[node]
    }

    pub fn needs_saved_exec(&self, node: Node) -> bool {
        self.saves.contains(node)
    }

    pub fn has_tags(&self, graph: &Graph) -> bool {
        graph.nodes.keys().any(|node| self.of(node) == Arrival::Tagged)
    }

    /// Lanes wait in masks for at most `max_waiting` nodes at a time.
    pub fn compute(&mut self, graph: &Graph, uniformity: &Uniformity, max_waiting: usize) {
        self.masks.clear();
        self.masks.resize(max_waiting, Graph::ENTRY);
        self.saves.clear();
        self.farthest.clear();
        for (node, data) in &graph.nodes {
            self.arrivals[node] = self.classify(graph, uniformity, node);
            if uniformity.is_waited_at(node) && !self.reserve_mask(graph, node) {
                self.arrivals[node] = Arrival::Tagged;
            }
            if let Arrival::Rejoin { after } = self.arrivals[node] {
                self.saves.insert(after);
            }
            if uniformity.is_masked(node) {
                self.saves.insert(node);
            }

            // A trap ends the whole wave, so it loses no lanes that anything later could miss.
            let farthest = match data.terminator {
                Terminator::Return => graph.end(),
                _ => data.terminator.targets().iter().copied().max().unwrap_or(node),
            };
            while self.farthest.pop_if(|(_, earlier)| *earlier <= farthest).is_some() {}
            self.farthest.push((node, farthest));
        }
    }

    fn classify(&self, graph: &Graph, uniformity: &Uniformity, node: Node) -> Arrival {
        let data = &graph.nodes[node];
        if let [branch] = data.predecessors[..]
            && uniformity.is_masked(branch)
            && graph.loops_left(branch, node).next().is_none()
        {
            return Arrival::Side { of: branch };
        }
        if !uniformity.is_waited_at(node) {
            return Arrival::Direct;
        }
        let after = start_of_wait(graph, node);
        let first = self.farthest.partition_point(|&(earlier, _)| earlier < after);
        if self.farthest[first].1 <= node { Arrival::Rejoin { after } } else { Arrival::Gather }
    }

    /// Returns whether a mask is free for as long as lanes may wait at `node`. Waits that end first
    /// choose first, which favours short ones and inner ones.
    fn reserve_mask(&mut self, graph: &Graph, node: Node) -> bool {
        let start = start_of_wait(graph, node);
        let free = self.masks.partition_point(|&last_user| last_user <= start);
        if free > 0 {
            self.masks.remove(free - 1);
            self.masks.push(node);
        }
        free > 0
    }
}

/// The last node that every lane bound for `node` passes together with the others.
fn start_of_wait(graph: &Graph, node: Node) -> Node {
    let dominator = graph.nodes[node].dominator;
    graph.loops_left(dominator, node).last().map_or(dominator, |lp| graph.preheader(lp))
}
