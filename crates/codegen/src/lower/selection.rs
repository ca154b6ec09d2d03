//! The instructions that the rules selected, node by node, before there is a wave's graph.

use std::ops::Range;

use cranelift_codegen::entity::{EntitySet, SecondaryMap};

use super::hoist::is_movable;
use crate::flow::{Graph, Node};
use crate::mir::{self, Inst, List, Operand, VReg};

/// What decides a node's branch. The first target is taken where the outcome equals `holds`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Decision {
    #[default]
    None,
    /// The SCC that this instruction sets. It is in no node's list, since it must come last.
    Scc {
        test: Inst,
        holds: bool,
    },
    Lanes {
        mask: Operand,
        holds: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeCode {
    /// Set once the instructions are sorted by node.
    pub insts: Range<u32>,
    /// Of both banks.
    pub params: List,
    /// For the parameters of the node that this one jumps to.
    pub args: List,
    pub decision: Decision,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// It has no blocks yet.
    pub func: mir::Function,
    pub nodes: SecondaryMap<Node, NodeCode>,
    /// The node of each instruction, until they are sorted.
    pub(super) homes: Vec<Node>,
    /// The node that defines each register, until then.
    pub(super) defined_in: SecondaryMap<VReg, Node>,
    /// Results that must stay in their node: arguments of jumps, and what depends on other lanes.
    pub(super) pinned: EntitySet<VReg>,
    /// How many low bits of an LDS address register are known to be zero.
    pub(super) alignment: SecondaryMap<VReg, u8>,
}

impl Selection {
    pub(super) fn clear(&mut self) {
        self.func.clear();
        self.nodes.clear();
        self.homes.clear();
        self.defined_in.clear();
        self.pinned.clear();
        self.alignment.clear();
    }

    pub(super) fn add(&mut self, node: Node, inst: Inst) {
        self.func.insts.push(inst);
        self.homes.push(node);
        self.define(inst.defs, node);
    }

    pub(super) fn define(&mut self, registers: List, node: Node) {
        self.func.registers(registers).for_each(|vreg| self.defined_in[vreg] = node);
    }

    /// Moves instructions to the end of a node that dominates them, if all of them can go there.
    pub(super) fn lift(&mut self, graph: &Graph, insts: Range<usize>, to: Node) -> bool {
        let group = &self.func.insts[insts.clone()];
        let defs = || group.iter().flat_map(|inst| self.func.registers(inst.defs));
        let is_ready =
            |vreg| graph.dominates(self.defined_in[vreg], to) || defs().any(|def| def == vreg);
        let can_move = |inst: &Inst| {
            is_movable(&self.func, inst) && self.func.registers(inst.srcs).all(is_ready)
        };
        if !group.iter().all(can_move) || defs().any(|vreg| self.pinned.contains(vreg)) {
            return false;
        }
        for index in insts {
            // A move of an operand may have gone further up on its own.
            self.homes[index] = self.homes[index].min(to);
            self.define(self.func.insts[index].defs, self.homes[index]);
        }
        true
    }

    pub(super) fn take_last(&mut self) -> Inst {
        self.homes.pop();
        self.func.insts.pop().expect("an instruction was just emitted")
    }
}
