//! Lane masks: from the path of one lane to the path of the wave.
//!
//! Needs a sorted selection, and the uniformity that it was lowered with. Leaves a function with
//! both graphs, in which EXEC holds exactly the lanes that are in each lane block.
//!
//! The wave visits nodes in their order, each under the mask of the lanes that reach it. A uniform
//! branch stays a branch. A masked one goes to its first target with the lanes for it, and the
//! others wait. Where no lane may be active, a node is jumped over unless running it is harmless.
//!
//! Waiting lanes are kept in masks while those take a fair share of the SGPRs, and beyond that by
//! [`tags`]. So however deeply branches nest, few scalars are live, and allocation stays linear.
//!
//! The wave's graph has edges that no lane takes, so scalar parameters and gathered masks are put
//! in SSA form again here. The code is deliberately plain: dead mask updates and empty blocks are
//! dropped after register allocation, when it is known which edges need copies.

mod arrival;
mod tags;
#[cfg(test)]
mod tests;

use amdgpu_isa::{self as isa, Form, Gpu, Mods, Op, Unit};
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Node, Terminator};
use crate::analysis::uniformity::Uniformity;
use crate::ir::mir::selection::{Decision, Selection};
use crate::ir::mir::{
    Bank, Block, BlockId, Condition, Effect, Exit, Inst, Kind, LaneBlock, LaneExit, List, Operand,
};
use crate::sort::SortCompactly;
use arrival::{Arrival, Arrivals};

/// Jumping over fewer instructions than this takes longer than running them with no lanes.
const WORTH_SKIPPING: usize = 7;

/// Lanes that wait for a node hold one or two masks, and other values need SGPRs too.
const MASKS_PER_WAIT: u16 = 3;

/// A scalar that is set on the way to a node and read there. The walk puts these in SSA form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    /// The lanes that wait there. Absent means none.
    Lanes(Node),
    /// Its scalar parameter of that index. Absent means that no lane cares.
    Param(Node, u32),
}

/// The definitions that reach a place, sorted by variable.
type Definitions = SmallVec<[(Variable, Operand); 4]>;

type Variables = SmallVec<[Variable; 4]>;

/// An edge of the wave's graph whose target has no block yet.
#[derive(Clone)]
struct OpenEdge {
    from: BlockId,
    /// Whether it is the taken side, if `from` ends in a branch.
    side: Option<bool>,
    reaching: Definitions,
}

/// Keeps its storage from one kernel to the next.
#[derive(Default)]
pub(crate) struct Masker {
    arrivals: Arrivals,
    selected: Vec<Inst>,
    open_edges: SecondaryMap<Node, SmallVec<[OpenEdge; 2]>>,
    /// EXEC at the end of a node.
    saved: SecondaryMap<Node, Option<Operand>>,
    /// The nodes whose instructions may run with no lane active.
    may_run_empty: SecondaryMap<Node, bool>,
    /// For a loop's header, its block and the variables that are that block's parameters.
    headers: SecondaryMap<Node, Option<(BlockId, Variables)>>,
}

impl Masker {
    /// Gives `selection.func` both its graphs. `sgprs` is the most that the kernel may use.
    pub fn run(
        &mut self,
        gpu: Gpu,
        sgprs: u16,
        graph: &Graph,
        uniformity: &Uniformity,
        selection: &mut Selection,
    ) {
        let max_waiting = sgprs / (MASKS_PER_WAIT * u16::from(gpu.mask_dwords()));
        self.arrivals.compute(graph, uniformity, max_waiting.into());
        self.saved.clear();
        self.may_run_empty.clear();
        self.selected.clear();
        std::mem::swap(&mut self.selected, &mut selection.func.insts);

        let mut walk =
            Walk { gpu, graph, uniformity, selection, state: self, reaching: Definitions::new() };
        walk.start_block(0, List::default());
        for node in graph.nodes.keys() {
            walk.visit(node);
        }
        if !walk.state.open_edges[graph.end()].is_empty() {
            walk.join_edges(graph.end());
            walk.end_block(Exit::End);
        }
    }
}

struct Walk<'a> {
    gpu: Gpu,
    graph: &'a Graph,
    uniformity: &'a Uniformity,
    selection: &'a mut Selection,
    state: &'a mut Masker,
    /// At the end of the current block.
    reaching: Definitions,
}

impl Walk<'_> {
    fn visit(&mut self, node: Node) {
        if node != Graph::ENTRY {
            self.join_edges(node);
        }
        let may_be_empty = self.set_exec(node);
        self.reaching.retain(|(Variable::Lanes(to) | Variable::Param(to, _), _)| *to != node);
        if may_be_empty && !self.is_harmless(node) {
            self.skip_if_empty(node);
        } else {
            self.state.may_run_empty[node] = may_be_empty;
        }
        self.copy_body(node);
        if node == Graph::ENTRY && self.state.arrivals.has_tags(self.graph) {
            self.start_tags();
        }
        if self.state.arrivals.needs_saved_exec(node) {
            let exec = Operand::Fixed(self.gpu.exec());
            self.state.saved[node] = Some(self.new_mask(Op::s_mov_b32, &[exec]));
        }
        self.leave(node);
    }

    /// Returns whether no lane may be active then.
    fn set_exec(&mut self, node: Node) -> bool {
        let exec = Operand::Fixed(self.gpu.exec());
        match self.state.arrivals.of(node) {
            Arrival::Direct => {
                let predecessors = &self.graph.nodes[node].predecessors;
                predecessors.iter().any(|&from| self.state.may_run_empty[from])
            }
            Arrival::Side { of: branch } => {
                let (op, srcs) = self.side_mask(branch, node);
                self.mask_instruction(op, exec, &srcs);
                true
            }
            Arrival::Rejoin { after } => {
                self.mask_instruction(Op::s_mov_b32, exec, &[self.saved_exec(after)]);
                self.state.may_run_empty[after]
            }
            Arrival::Gather => {
                let lanes = definition_of(&self.reaching, Variable::Lanes(node));
                let none = Operand::Fixed(isa::Operand::ZERO);
                self.mask_instruction(Op::s_mov_b32, exec, &[lanes.unwrap_or(none)]);
                true
            }
            Arrival::Tagged => {
                self.activate_tagged(node);
                true
            }
        }
    }

    fn saved_exec(&self, node: Node) -> Operand {
        self.state.saved[node].expect("the arrivals said that it would be needed")
    }

    /// The instruction that computes the lanes which go from a masked branch to `side`.
    fn side_mask(&self, branch: Node, side: Node) -> (Op, [Operand; 2]) {
        let Decision::Lanes { mask, holds } = self.selection.nodes[branch].decision else {
            unreachable!("a masked branch is decided by a mask")
        };
        let is_first = self.graph.nodes[branch].terminator.targets()[0] == side;
        let op = if holds == is_first { Op::s_and_b32 } else { Op::s_and_not1_b32 };
        (op, [self.saved_exec(branch), mask])
    }

    fn body(&self, node: Node) -> &[Inst] {
        let insts = &self.selection.nodes[node].insts;
        &self.state.selected[insts.start as usize..insts.end as usize]
    }

    /// Scalar instructions run without lanes too. That must not fault, trap, signal a barrier, steer
    /// the wave, or change a parameter that other lanes rely on.
    fn is_harmless(&self, node: Node) -> bool {
        let code = &self.selection.nodes[node];
        let is_arithmetic = |inst: &Inst| match inst.kind {
            Kind::Machine(op, _) => {
                (op.unit() == Unit::VectorAlu
                    || op.unit() == Unit::ScalarAlu && inst.effect != Effect::Ordered)
                    && !op.is(isa::Flags::MATRIX | isa::Flags::SIDE_EFFECTS)
            }
            kind => kind == Kind::Tuple,
        };
        let steers = match self.graph.nodes[node].terminator {
            Terminator::Jump { target, .. } => {
                self.graph.loop_headed_by(target).is_some()
                    || self.in_bank(code.args, Bank::Scalar).next().is_some()
            }
            // One jump passes over everything that a branch leads to.
            Terminator::Branch { .. } => true,
            Terminator::Return | Terminator::Trap => false,
        };
        let body = self.body(node);
        !steers
            && body.iter().all(is_arithmetic)
            && body.iter().filter(|inst| inst.kind != Kind::Tuple).count() < WORTH_SKIPPING
    }

    fn skip_if_empty(&mut self, node: Node) {
        let from = self.current_block();
        let body = BlockId::new(from.index() + 1);
        self.end_block(Exit::Branch {
            condition: Condition::NoLaneActive,
            taken: from,
            other: body,
        });
        self.open_edge(from, Some(true), self.uniformity.next_waiting(self.graph, node));
        self.start_block(self.graph.loop_depth(node), List::default());
    }

    fn copy_body(&mut self, node: Node) {
        let code = self.selection.nodes[node].clone();
        let [params, args] = [code.params, code.args].map(|list| {
            let vectors: SmallVec<[Operand; 8]> = self.in_bank(list, Bank::Vector).collect();
            self.selection.func.new_list(&vectors)
        });
        let exit = match self.graph.nodes[node].terminator {
            Terminator::Jump { target, .. } => LaneExit::Jump { target, args },
            Terminator::Branch { targets, .. } => LaneExit::Branch(targets),
            Terminator::Return | Terminator::Trap => LaneExit::End,
        };
        let (within, start) = (self.current_block(), self.position());
        let func = &mut self.selection.func;
        func.insts.extend(&self.state.selected[code.insts.start as usize..code.insts.end as usize]);
        func.lane_blocks.push(LaneBlock {
            within,
            insts: start..func.insts.len() as u32,
            params,
            exit,
        });
    }

    fn leave(&mut self, node: Node) {
        let first_waiting = self.uniformity.next_waiting(self.graph, node);
        let code = self.selection.nodes[node].clone();
        match (self.graph.nodes[node].terminator, code.decision) {
            (Terminator::Jump { target, .. }, _) => {
                let args: SmallVec<[Operand; 8]> = self.in_bank(code.args, Bank::Scalar).collect();
                for (index, arg) in (0..).zip(args) {
                    define(&mut self.reaching, Variable::Param(target, index), arg);
                }
                if target <= node {
                    return self.close_loop(target);
                }
                match self.state.arrivals.of(target) {
                    Arrival::Gather => {
                        self.gather(target, Op::s_mov_b32, &[Operand::Fixed(self.gpu.exec())])
                    }
                    Arrival::Tagged => self.tag_active(target),
                    _ => {}
                }
                self.jump(first_waiting.min(target));
            }
            (Terminator::Branch { targets, .. }, Decision::Scc { test, holds }) => {
                self.selection.func.insts.push(test);
                let from = self.current_block();
                let condition = if holds { Condition::SccSet } else { Condition::SccClear };
                self.end_block(Exit::Branch { condition, taken: from, other: from });
                self.open_edge(from, Some(true), targets[0]);
                self.open_edge(from, Some(false), targets[1]);
            }
            (Terminator::Branch { targets, .. }, _) => {
                for target in targets {
                    let (op, srcs) = self.side_mask(node, target);
                    match self.state.arrivals.of(target) {
                        Arrival::Gather => self.gather(target, op, &srcs),
                        // Whichever node comes next sets EXEC anew.
                        Arrival::Tagged => {
                            self.mask_instruction(op, Operand::Fixed(self.gpu.exec()), &srcs);
                            self.tag_active(target);
                        }
                        _ => {}
                    }
                }
                self.jump(first_waiting.min(targets[0]).min(targets[1]));
            }
            (Terminator::Return | Terminator::Trap, _) => self.jump(first_waiting),
        }
    }

    /// Adds the lanes that an instruction computes to those that wait at `target`.
    fn gather(&mut self, target: Node, op: Op, srcs: &[Operand]) {
        let lanes = match (definition_of(&self.reaching, Variable::Lanes(target)), srcs) {
            (None, _) => self.new_mask(op, srcs),
            (Some(waiting), &[more]) => self.new_mask(Op::s_or_b32, &[waiting, more]),
            (Some(waiting), _) => {
                let more = self.new_mask(op, srcs);
                self.new_mask(Op::s_or_b32, &[waiting, more])
            }
        };
        define(&mut self.reaching, Variable::Lanes(target), lanes);
    }

    fn jump(&mut self, target: Node) {
        let from = self.current_block();
        self.end_block(Exit::End);
        if target != self.graph.end() {
            self.open_edge(from, None, target);
        }
    }

    fn close_loop(&mut self, header: Node) {
        let (target, variables) =
            self.state.headers[header].take().expect("a header precedes its latch");
        let reaching = std::mem::take(&mut self.reaching);
        let args = self.arguments(&reaching, &variables);
        self.end_block(Exit::Jump { target, args });
    }

    fn open_edge(&mut self, from: BlockId, side: Option<bool>, target: Node) {
        self.state.open_edges[target].push(OpenEdge {
            from,
            side,
            reaching: self.reaching.clone(),
        });
    }

    /// Starts the block for `node`, with a parameter for whatever its edges disagree about.
    fn join_edges(&mut self, node: Node) {
        let edges = std::mem::take(&mut self.state.open_edges[node]);
        let is_end = node == self.graph.end();
        let depth = if is_end { 0 } else { self.graph.loop_depth(node) };
        let varying = if is_end { SmallVec::new() } else { self.varying_variables(node, &edges) };
        self.reaching.clone_from(&edges[0].reaching);

        if let ([edge], true) = (edges.as_slice(), varying.is_empty())
            && (is_end || self.graph.loop_headed_by(node).is_none())
        {
            // A block that only falls into this node can simply go on.
            let blocks = &self.selection.func.blocks;
            if edge.side.is_some()
                || edge.from != self.current_block()
                || blocks[edge.from].loop_depth != depth
            {
                self.connect(edge, self.next_block(), List::default());
                self.start_block(depth, List::default());
            }
            return;
        }

        // An edge needs a block of its own if it leaves a branch, or has a value to make up.
        let is_split = |edge: &&OpenEdge| {
            edge.side.is_some()
                || varying.iter().any(|&variable| definition_of(&edge.reaching, variable).is_none())
        };
        let target =
            BlockId::new(self.next_block().index() + edges.iter().filter(is_split).count());
        for edge in &edges {
            if is_split(&edge) {
                self.connect(edge, self.next_block(), List::default());
                let depth = depth.min(self.selection.func.blocks[edge.from].loop_depth);
                self.start_block(depth, List::default());
                let args = self.arguments(&edge.reaching, &varying);
                self.end_block(Exit::Jump { target, args });
            } else {
                let args = self.arguments(&edge.reaching, &varying);
                self.connect(edge, target, args);
            }
        }

        let params: SmallVec<[Operand; 8]> =
            varying.iter().map(|&variable| self.param(node, variable)).collect();
        for (&variable, &param) in varying.iter().zip(&params) {
            define(&mut self.reaching, variable, param);
        }
        let params = self.selection.func.new_list(&params);
        self.start_block(depth, params);
        if !is_end && self.graph.loop_headed_by(node).is_some() {
            self.state.headers[node] = Some((target, varying));
        }
    }

    fn varying_variables(&self, node: Node, edges: &[OpenEdge]) -> Variables {
        let own = self.in_bank(self.selection.nodes[node].params, Bank::Scalar);
        let mut varying: Variables =
            (0..).zip(own).map(|(index, _)| Variable::Param(node, index)).collect();
        if let Some(lp) =
            self.graph.loop_headed_by(node).filter(|&lp| self.uniformity.is_divergent_loop(lp))
        {
            let gathers = |&&exit: &&Node| self.state.arrivals.of(exit) == Arrival::Gather;
            varying.extend(
                self.graph.loops[lp]
                    .exits
                    .iter()
                    .filter(gathers)
                    .map(|&exit| Variable::Lanes(exit)),
            );
        }
        for pair in edges.windows(2).filter(|pair| pair[0].reaching != pair[1].reaching) {
            let all = pair.iter().flat_map(|edge| &edge.reaching).map(|&(variable, _)| variable);
            varying.extend(all.filter(|&variable| {
                definition_of(&pair[0].reaching, variable)
                    != definition_of(&pair[1].reaching, variable)
            }));
        }
        varying.sort_compactly();
        varying.dedup();
        varying
    }

    /// The register that holds `variable` from the start of `node` on.
    fn param(&mut self, node: Node, variable: Variable) -> Operand {
        match variable {
            Variable::Param(to, index) if to == node => self.scalar_param(node, index),
            _ => self.new_register_for(variable),
        }
    }

    fn scalar_param(&self, node: Node, index: u32) -> Operand {
        let mut params = self.in_bank(self.selection.nodes[node].params, Bank::Scalar);
        params.nth(index as usize).expect("each argument has a parameter")
    }

    fn new_register_for(&mut self, variable: Variable) -> Operand {
        let width = match variable {
            Variable::Lanes(_) => self.gpu.mask_dwords(),
            Variable::Param(node, index) => {
                self.scalar_param(node, index).part().map_or(1, |part| part.width)
            }
        };
        Operand::Reg(self.selection.func.new_reg(Bank::Scalar, width))
    }

    /// What is absent is made up in the current block: no lanes, or an undefined value.
    fn arguments(&mut self, reaching: &Definitions, wanted: &[Variable]) -> List {
        let args: SmallVec<[Operand; 8]> = (wanted.iter())
            .map(|&variable| {
                definition_of(reaching, variable).unwrap_or_else(|| self.default_value(variable))
            })
            .collect();
        self.selection.func.new_list(&args)
    }

    fn default_value(&mut self, variable: Variable) -> Operand {
        let register = self.new_register_for(variable);
        let dword = match variable {
            Variable::Lanes(_) => Operand::Fixed(isa::Operand::ZERO),
            Variable::Param(..) => Operand::NONE,
        };
        let width = register.part().map_or(1, |part| part.width);
        let dwords = SmallVec::<[Operand; 4]>::from_elem(dword, width.into());
        self.selection.func.push(Kind::Tuple, &[register], &dwords, Mods::default());
        register
    }

    fn connect(&mut self, edge: &OpenEdge, target: BlockId, args: List) {
        match (&mut self.selection.func.blocks[edge.from].exit, edge.side) {
            (Exit::Branch { taken, .. }, Some(true)) => *taken = target,
            (Exit::Branch { other, .. }, Some(false)) => *other = target,
            (exit, _) => *exit = Exit::Jump { target, args },
        }
    }

    fn in_bank(&self, list: List, bank: Bank) -> impl Iterator<Item = Operand> {
        let operands = self.selection.func.list(list).iter().copied();
        operands.filter(move |operand| operand.part().is_some_and(|part| part.bank == bank))
    }

    /// Takes the 32-bit operation, and emits the one for this wave size.
    fn mask_instruction(&mut self, op: Op, def: Operand, srcs: &[Operand]) {
        let op = match op {
            _ if self.gpu.mask_dwords() == 1 => op,
            Op::s_and_b32 => Op::s_and_b64,
            Op::s_and_not1_b32 => Op::s_and_not1_b64,
            Op::s_or_b32 => Op::s_or_b64,
            _ => Op::s_mov_b64,
        };
        self.selection.func.push(Kind::Machine(op, Form::Full), &[def], srcs, Mods::default());
    }

    fn new_mask(&mut self, op: Op, srcs: &[Operand]) -> Operand {
        let mask = Operand::Reg(self.selection.func.new_reg(Bank::Scalar, self.gpu.mask_dwords()));
        self.mask_instruction(op, mask, srcs);
        mask
    }

    fn position(&self) -> u32 {
        self.selection.func.insts.len() as u32
    }

    fn next_block(&self) -> BlockId {
        self.selection.func.blocks.next_key()
    }

    fn current_block(&self) -> BlockId {
        BlockId::new(self.next_block().index() - 1)
    }

    fn start_block(&mut self, loop_depth: u16, params: List) {
        let insts = self.position()..self.position();
        self.selection.func.blocks.push(Block { insts, params, exit: Exit::End, loop_depth });
    }

    /// A target that has no block yet is filled in by [`Self::connect`].
    fn end_block(&mut self, exit: Exit) {
        let (block, end) = (self.current_block(), self.position());
        let block = &mut self.selection.func.blocks[block];
        (block.insts.end, block.exit) = (end, exit);
    }
}

fn definition_of(reaching: &Definitions, variable: Variable) -> Option<Operand> {
    reaching
        .binary_search_by_key(&variable, |&(variable, _)| variable)
        .ok()
        .map(|index| reaching[index].1)
}

fn define(reaching: &mut Definitions, variable: Variable, operand: Operand) {
    match reaching.binary_search_by_key(&variable, |&(variable, _)| variable) {
        Ok(index) => reaching[index].1 = operand,
        Err(index) => reaching.insert(index, (variable, operand)),
    }
}
