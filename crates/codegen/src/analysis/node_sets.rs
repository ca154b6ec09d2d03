//! Sets of a graph's nodes that share their parts, so that a changed copy takes logarithmic time.
//!
//! A set is a binary tree over the nodes' numbers, with 64 of them in each leaf.

use super::graph::Node;

/// A leaf's bits, or else the position of a subtree's halves. Zero is empty at any height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NodeSet(u64);

const EMPTY: NodeSet = NodeSet(0);

#[derive(Default)]
pub(crate) struct NodeSets {
    halves: Vec<[NodeSet; 2]>,
    height: u32,
}

impl NodeSets {
    /// Forgets all sets. The new ones hold numbers below `nodes`.
    pub fn reset(&mut self, nodes: usize) {
        self.halves.clear();
        self.halves.push([EMPTY; 2]);
        self.height = nodes.div_ceil(64).next_power_of_two().ilog2();
    }

    pub fn contains(&self, set: NodeSet, node: Node) -> bool {
        let descend = |set: NodeSet, height| self.halves[set.0 as usize][side(node, height)];
        (1..=self.height).rev().fold(set, descend).0 & bit(node) != 0
    }

    pub fn lowest(&self, mut set: NodeSet) -> Option<Node> {
        let mut leaf = 0;
        for _ in 0..self.height {
            let [low, high] = self.halves[set.0 as usize];
            (set, leaf) = if low == EMPTY { (high, 2 * leaf + 1) } else { (low, 2 * leaf) };
        }
        (set != EMPTY).then(|| Node::from_u32(64 * leaf + set.0.trailing_zeros()))
    }

    pub fn with(&mut self, set: NodeSet, node: Node) -> NodeSet {
        self.edit_leaf(set, node, self.height, &|bits| bits | bit(node))
    }

    pub fn without(&mut self, set: NodeSet, node: Node) -> NodeSet {
        self.edit_leaf(set, node, self.height, &|bits| bits & !bit(node))
    }

    pub fn union(&mut self, first: NodeSet, second: NodeSet) -> NodeSet {
        self.unite(first, second, self.height)
    }

    fn edit_leaf(
        &mut self,
        set: NodeSet,
        node: Node,
        height: u32,
        edit: &impl Fn(u64) -> u64,
    ) -> NodeSet {
        if height == 0 {
            return NodeSet(edit(set.0));
        }
        let (mut halves, side) = (self.halves[set.0 as usize], side(node, height));
        halves[side] = self.edit_leaf(halves[side], node, height - 1, edit);
        self.join(halves, [set, EMPTY])
    }

    fn unite(&mut self, first: NodeSet, second: NodeSet, height: u32) -> NodeSet {
        if height == 0 || first == second || first == EMPTY || second == EMPTY {
            return NodeSet(first.0 | second.0);
        }
        let [left, right] = [first, second].map(|set| self.halves[set.0 as usize]);
        let halves = [0, 1].map(|side| self.unite(left[side], right[side], height - 1));
        self.join(halves, [first, second])
    }

    /// The subtree with these halves, which may be a known one.
    fn join(&mut self, halves: [NodeSet; 2], known: [NodeSet; 2]) -> NodeSet {
        known.into_iter().find(|set| self.halves[set.0 as usize] == halves).unwrap_or_else(|| {
            self.halves.push(halves);
            NodeSet(self.halves.len() as u64 - 1)
        })
    }
}

fn bit(node: Node) -> u64 {
    1 << (node.as_u32() % 64)
}

fn side(node: Node, height: u32) -> usize {
    (node.as_u32() >> (5 + height)) as usize & 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn they_behave_as_ordered_sets() {
        let (mut rng, mut sets) = (fastrand::Rng::with_seed(3), NodeSets::default());
        for nodes in [1, 64, 65, 700] {
            sets.reset(nodes);
            let mut made = vec![(EMPTY, BTreeSet::new())];
            for _ in 0..2000 {
                let [(set, model), (other, more)] =
                    [(); 2].map(|()| &made[rng.usize(..made.len())]);
                let (node, mut model) = (Node::from_u32(rng.u32(..nodes as u32)), model.clone());
                let set = match rng.u8(..3) {
                    0 => model.pop_first().map_or(*set, |lowest| sets.without(*set, lowest)),
                    1 if model.insert(node) => sets.with(*set, node),
                    _ => {
                        model.extend(more);
                        sets.union(*set, *other)
                    }
                };
                assert_eq!(sets.lowest(set), model.first().copied());
                assert_eq!(sets.contains(set, node), model.contains(&node));
                made.push((set, model));
            }
        }
    }
}
