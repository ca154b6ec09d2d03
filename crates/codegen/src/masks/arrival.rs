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
}

#[derive(Default)]
pub(super) struct Arrivals {
    arrivals: SecondaryMap<Node, Arrival>,
    saves: EntitySet<Node>,
    /// Nodes so far, with the farthest place that a lane can go from there. Later entries go less
    /// far, so the first entry at or after a node has the maximum from that node on.
    farthest: Vec<(Node, Node)>,
}

impl Arrivals {
    pub fn of(&self, node: Node) -> Arrival {
        self.arrivals[node]
    }

    pub fn needs_saved_exec(&self, node: Node) -> bool {
        self.saves.contains(node)
    }

    pub fn compute(&mut self, graph: &Graph, uniformity: &Uniformity) {
        self.saves.clear();
        self.farthest.clear();
        for (node, data) in &graph.nodes {
            self.arrivals[node] = self.classify(graph, uniformity, node);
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
        let outermost_left = graph.loops_left(data.dominator, node).last();
        let after = outermost_left.map_or(data.dominator, |lp| graph.preheader(lp));
        let first = self.farthest.partition_point(|&(earlier, _)| earlier < after);
        if self.farthest[first].1 <= node { Arrival::Rejoin { after } } else { Arrival::Gather }
    }
}
