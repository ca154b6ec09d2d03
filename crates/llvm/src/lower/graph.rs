//! The control-flow graph of an LLVM function: which blocks are reached, in what order to
//! translate them, and what each edge carries.

use crate::error::{Result, bail};
use crate::syntax::{Definition, Function, Instruction, Opcode, Operand, Syntax, Term};
use crate::types::TypeId;

pub struct Graph {
    /// The reachable blocks in reverse postorder, so each comes after its dominators.
    pub order: Vec<usize>,
    pub nodes: Vec<Node>,
    /// Sorted by edge, and then by phi.
    inputs: Vec<PhiInput>,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// Edges from reachable blocks.
    edges_in: u32,
    jumped_to: bool,
    /// Where one of those edges comes from.
    predecessor: usize,
    /// How many of its first instructions are phis.
    pub phis: usize,
}

impl Node {
    /// Whether the block only continues the one before it in the order, and so needs no CLIF
    /// block of its own. JITs emit many such blocks.
    pub fn continues(self) -> bool {
        self.edges_in == 1 && self.jumped_to
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhiInput {
    edge: (u32, u32),
    /// The phi's position in its block.
    pub phi: u32,
    /// An index into the module's operands.
    pub operand: u32,
}

/// The block that a label operand names.
pub fn label(syntax: &Syntax<'_>, operand: &Operand) -> Result<usize> {
    if let Term::Local(local) = operand.term
        && let Definition::Block(block) = syntax[local].definition
    {
        return Ok(block as usize);
    }
    bail!(operand.at, "expected the label of a block")
}

impl Graph {
    pub fn new(syntax: &Syntax<'_>, function: &Function) -> Result<Self> {
        let nodes = vec![Node::default(); function.blocks.len()];
        let mut graph = Self { order: Vec::with_capacity(nodes.len()), nodes, inputs: Vec::new() };
        graph.walk(syntax, function)?;
        graph.gather_phis(syntax, function)?;
        Ok(graph)
    }

    fn walk(&mut self, syntax: &Syntax<'_>, function: &Function) -> Result<()> {
        let exits = |block| syntax.operands(terminator(syntax, function, block).operands);
        // Each block on the path, with the operands not yet followed. Taking the last one first
        // leaves the blocks in the order in which they were most likely written.
        let mut path = vec![(0, exits(0))];
        while let Some((block, operands)) = path.last_mut() {
            let Some(operand) = operands.split_off_last() else {
                self.order.push(*block);
                path.pop();
                continue;
            };
            if operand.ty != TypeId::LABEL {
                continue;
            }
            let target = label(syntax, operand)?;
            if target == 0 {
                bail!(operand.at, "nothing may branch to the entry block");
            }
            let node = &mut self.nodes[target];
            node.edges_in += 1;
            node.predecessor = *block;
            node.jumped_to = exits(*block).len() == 1;
            if node.edges_in == 1 {
                path.push((target, exits(target)));
            }
        }
        self.order.reverse();
        Ok(())
    }

    fn gather_phis(&mut self, syntax: &Syntax<'_>, function: &Function) -> Result<()> {
        let is_phi = |instruction: &&Instruction| instruction.opcode == Opcode::Phi;
        for &block in &self.order {
            let instructions = syntax.instructions(&syntax.blocks[function.blocks.range()][block]);
            let count = if block == 0 { 0 } else { instructions.iter().take_while(is_phi).count() };
            if let Some(stray) = instructions[count..].iter().find(is_phi) {
                bail!(stray.at, "a `phi` must be at the top of a block that has predecessors");
            }
            self.nodes[block].phis = count;
            for (phi, instruction) in instructions[..count].iter().enumerate() {
                for operand in instruction.operands.range().step_by(2) {
                    let edge = (label(syntax, &syntax.operands[operand + 1])? as u32, block as u32);
                    self.inputs.push(PhiInput { edge, phi: phi as u32, operand: operand as u32 });
                }
            }
        }
        self.inputs.sort_unstable();
        // A phi repeats its entry for each case of a switch that leads to it.
        self.inputs.dedup_by_key(|input| (input.edge, input.phi));
        Ok(())
    }

    /// Whether `earlier` is `block`, or is found within a few steps back along only edges in.
    pub fn only_way_passes(&self, block: usize, earlier: usize) -> bool {
        const MAX_STEPS: usize = 8;
        let back = |&block: &usize| {
            let Node { edges_in, predecessor, .. } = self.nodes[block];
            (edges_in == 1).then_some(predecessor)
        };
        std::iter::successors(Some(block), back).take(MAX_STEPS).any(|block| block == earlier)
    }

    /// The input of phi number `phi` of block `to`, when it is entered from block `from`.
    pub fn input(&self, from: usize, to: usize, phi: usize) -> Option<usize> {
        let key = ((from as u32, to as u32), phi as u32);
        let found = self.inputs.binary_search_by_key(&key, |input| (input.edge, input.phi));
        Some(self.inputs[found.ok()?].operand as usize)
    }

    /// Marks the blocks that lie on a cycle. Walking the edges backwards in reverse postorder
    /// visits one strongly connected component at a time (Kosaraju's algorithm).
    pub fn cyclic_blocks(&self, syntax: &Syntax<'_>, function: &Function) -> Vec<bool> {
        let mut predecessors = vec![Vec::new(); self.nodes.len()];
        for &block in &self.order {
            let exits = syntax.operands(terminator(syntax, function, block).operands);
            for exit in exits.iter().filter(|exit| exit.ty == TypeId::LABEL) {
                label(syntax, exit).into_iter().for_each(|to| predecessors[to].push(block));
            }
        }
        let mut roots = vec![None; self.nodes.len()];
        let mut cyclic = vec![false; self.nodes.len()];
        for &root in &self.order {
            let mut pending = vec![root];
            roots[root].get_or_insert(root);
            while let Some(block) = pending.pop() {
                for from in std::mem::take(&mut predecessors[block]) {
                    if roots[from].is_none() {
                        pending.push(from);
                    }
                    cyclic[from] |= *roots[from].get_or_insert(root) == root;
                }
            }
        }
        cyclic
    }
}

pub fn terminator<'a>(
    syntax: &'a Syntax<'_>,
    function: &Function,
    block: usize,
) -> &'a Instruction {
    let end = syntax.blocks[function.blocks.range()][block].instructions.end;
    &syntax.instructions[end as usize - 1]
}
