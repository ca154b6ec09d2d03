//! The instructions that the rules selected, node by node, before there is a wave's graph.

use std::ops::Range;

use amdgpu_isa::{Flags, Format, Op, Unit};
use cranelift_codegen::entity::{EntityRef, EntitySet, SecondaryMap};

use crate::analysis::graph::{Graph, Node};
use crate::ir::mir::{self, Effect, Function, Inst, Kind, List, Operand, Pseudo, VReg};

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
    /// Set by [`Selection::sort`].
    pub insts: Range<u32>,
    /// Of both banks.
    pub params: List,
    /// For the parameters of the node that this one jumps to.
    pub args: List,
    pub decision: Decision,
}

/// An LDS instruction with two offsets, from a base that first has `rebase` added.
#[derive(Clone, Copy)]
pub(crate) enum TwoAddress {
    At { op: Op, rebase: i64, first: i64, second: i64 },
}

/// What the rules say about memory instructions, for a pass that replaces some.
pub(crate) trait AccessForms {
    fn is_narrow(&self, access: Op) -> bool;
    /// The load or store of that many bytes.
    fn wide(&mut self, format: Format, stores: bool, bytes: i64) -> Op;
    fn two_address(&mut self, stores: bool, size: i64, low: i64, high: i64) -> Option<TwoAddress>;
}

#[derive(Default)]
pub(crate) struct Selection {
    /// It has no blocks yet.
    pub func: mir::Function,
    pub nodes: SecondaryMap<Node, NodeCode>,
    /// The node of each instruction. To move one is to change this, and a node runs its
    /// instructions in the order of their indices.
    pub(crate) homes: Vec<Node>,
    /// The node that defines each register, until they are sorted.
    pub(crate) defined_in: SecondaryMap<VReg, Node>,
    /// Results that must stay in their node: arguments of jumps, and what depends on other lanes.
    pub(crate) pinned: EntitySet<VReg>,
    /// How many low bits of an LDS address register are known to be zero.
    pub(crate) alignment: SecondaryMap<VReg, u8>,
    order: Vec<u32>,
    sorted: Vec<Inst>,
}

/// A selection with its graph, which is what it takes to print or verify one.
pub(crate) struct Selected<'a> {
    pub selection: &'a Selection,
    pub graph: &'a Graph,
}

impl Selected<'_> {
    pub fn insts_by_node(&self) -> Vec<Vec<&Inst>> {
        let mut nodes = vec![Vec::new(); self.graph.nodes.len()];
        for (inst, home) in self.selection.func.insts.iter().zip(&self.selection.homes) {
            nodes[home.index()].push(inst);
        }
        nodes
    }
}

impl Selection {
    pub(crate) fn clear(&mut self) {
        self.func.clear();
        self.nodes.clear();
        self.homes.clear();
        self.defined_in.clear();
        self.pinned.clear();
        self.alignment.clear();
    }

    pub(crate) fn on<'a>(&'a self, graph: &'a Graph) -> Selected<'a> {
        Selected { selection: self, graph }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, node: Node, inst: Inst) {
        self.func.insts.push(inst);
        self.homes.push(node);
        self.define(inst.defs, node);
    }

    #[inline(always)]
    pub(crate) fn define(&mut self, registers: List, node: Node) {
        self.func.registers(registers).for_each(|vreg| self.defined_in[vreg] = node);
    }

    /// Moves instructions to the end of a node that dominates them, if all of them can go there.
    pub(crate) fn lift(&mut self, graph: &Graph, insts: Range<usize>, to: Node) -> bool {
        let group = &self.func.insts[insts.clone()];
        let defs = || group.iter().flat_map(|inst| self.func.registers(inst.defs));
        let is_ready =
            |vreg| graph.dominates(self.defined_in[vreg], to) || defs().any(|def| def == vreg);
        let can_move =
            |inst: &Inst| self.is_movable(inst) && self.func.registers(inst.srcs).all(is_ready);
        if !group.iter().all(can_move) {
            return false;
        }
        for index in insts {
            // A move of an operand may have gone further up on its own.
            self.homes[index] = self.homes[index].min(to);
            self.define(self.func.insts[index].defs, self.homes[index]);
        }
        true
    }

    pub(crate) fn take_last(&mut self) -> Inst {
        self.homes.pop();
        self.func.insts.pop().expect("an instruction was just emitted")
    }

    /// Whether it computes the same in any node that its operands reach.
    pub(crate) fn is_movable(&self, inst: &Inst) -> bool {
        is_pure(&self.func, inst)
            && !self.func.registers(inst.defs).any(|vreg| self.pinned.contains(vreg))
    }

    /// Puts each node's instructions side by side, by a stable counting sort.
    pub(crate) fn sort(&mut self, graph: &Graph) {
        graph.nodes.keys().for_each(|node| self.nodes[node].insts = 0..0);
        self.homes.iter().for_each(|&home| self.nodes[home].insts.end += 1);
        let mut start = 0;
        for node in graph.nodes.keys() {
            start += std::mem::replace(&mut self.nodes[node].insts, start..start).end;
        }
        self.order.clear();
        self.order.resize(self.homes.len(), 0);
        for (&home, index) in self.homes.iter().zip(0..) {
            let end = &mut self.nodes[home].insts.end;
            self.order[*end as usize] = index;
            *end += 1;
        }
        if self.homes.is_sorted() {
            return;
        }
        self.sorted.clear();
        self.sorted.extend(self.order.iter().map(|&index| self.func.insts[index as usize]));
        std::mem::swap(&mut self.sorted, &mut self.func.insts);
        self.homes.clear();
        for node in graph.nodes.keys() {
            self.homes.resize(self.nodes[node].insts.end as usize, node);
        }
    }
}

fn is_pure(func: &Function, inst: &Inst) -> bool {
    let is_changing = |operand: &Operand| match operand {
        Operand::Fixed(amdgpu_isa::Operand::Scalar(regs)) => regs.first != amdgpu_isa::NULL,
        Operand::WholeWave(_) => true,
        _ => false,
    };
    let is_arithmetic = match inst.kind {
        Kind::Machine(op, _) => {
            matches!(op.unit(), Unit::ScalarAlu | Unit::VectorAlu)
                // The rules read a first lane with no effect only where all lanes agree.
                && (op == Op::v_readfirstlane_b32 || !op.is(Flags::CROSS_LANE | Flags::MATRIX))
        }
        Kind::Tuple | Kind::Pseudo(Pseudo::AddressOf(_)) => true,
        Kind::Entry | Kind::Pseudo(_) => false,
    };
    is_arithmetic
        && inst.effect == Effect::None
        && !func.list(inst.defs).iter().any(is_changing)
        && !func.list(inst.srcs).iter().any(is_changing)
}
