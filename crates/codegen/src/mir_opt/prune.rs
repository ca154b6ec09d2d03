//! Dead-code elimination on virtual registers.
//!
//! Needs a selection whose instructions have not been sorted. Leaves no instruction, parameter or
//! input whose result nothing needs.
//!
//! The rules emit eagerly: both halves of a division, an address whole and in parts. This pass is
//! what lets them. It can't see the masks and copies that come later: `finish/tidy` removes those.

use amdgpu_isa::{self as isa, Flags, Gpu};
use cranelift_codegen::entity::EntityRef;

use crate::analysis::graph::{Graph, Node};
use crate::ir::mir::selection::{Decision, Selection};
use crate::ir::mir::{Effect, Function, Inst, Kind, List, Operand, VReg};

#[derive(Clone, Copy)]
enum Definer {
    Inst(u32),
    Param(Node, u32),
}

#[derive(Default)]
pub(crate) struct Pruner {
    definers: Vec<Definer>,
    /// For each register.
    live: Vec<bool>,
    needed: Vec<bool>,
    unvisited: Vec<VReg>,
}

impl Pruner {
    pub fn run(&mut self, selection: &mut Selection, graph: &Graph, gpu: Gpu) {
        self.find_definers(selection, graph);
        self.mark(selection, graph);
        self.drop_params(selection, graph);
        let inputs = selection.func.insts[0].defs;
        selection.func.insts[0].defs = self.keep_live(&mut selection.func, inputs, inputs);

        let mut needed = self.needed.iter();
        selection.homes.retain(|_| needed.next() == Some(&true));
        let mut needed = self.needed.iter();
        selection.func.insts.retain(|_| needed.next() == Some(&true));
        if gpu.features().null_register {
            self.discard_scalar_results(selection, graph, gpu);
        }
    }

    fn find_definers(&mut self, selection: &Selection, graph: &Graph) {
        let func = &selection.func;
        self.definers.clear();
        self.definers.resize(func.vregs.len(), Definer::Inst(0));
        for (index, inst) in (0..).zip(&func.insts) {
            func.registers(inst.defs)
                .for_each(|vreg| self.definers[vreg.index()] = Definer::Inst(index));
        }
        for node in graph.nodes.keys() {
            for (index, vreg) in (0..).zip(func.registers(selection.nodes[node].params)) {
                self.definers[vreg.index()] = Definer::Param(node, index);
            }
        }
    }

    fn mark(&mut self, selection: &Selection, graph: &Graph) {
        let func = &selection.func;
        self.live.clear();
        self.live.resize(func.vregs.len(), false);
        self.needed.clear();
        self.needed.resize(func.insts.len(), false);
        for (index, inst) in func.insts.iter().enumerate() {
            if has_effect(inst) {
                self.need_inst(func, index);
            }
        }
        for node in graph.nodes.keys() {
            match selection.nodes[node].decision {
                Decision::Scc { test, .. } => {
                    func.list(test.srcs).iter().for_each(|&src| self.need(src))
                }
                Decision::Lanes { mask, .. } => self.need(mask),
                Decision::None => {}
            }
        }
        while let Some(vreg) = self.unvisited.pop() {
            match self.definers[vreg.index()] {
                Definer::Inst(index) => self.need_inst(func, index as usize),
                Definer::Param(node, index) => {
                    for &from in &graph.nodes[node].predecessors {
                        self.need(func.list(selection.nodes[from].args)[index as usize]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn need(&mut self, operand: Operand) {
        if let Some(part) = operand.part()
            && !std::mem::replace(&mut self.live[part.vreg.index()], true)
        {
            self.unvisited.push(part.vreg);
        }
    }

    #[inline(always)]
    fn need_inst(&mut self, func: &Function, mut index: usize) {
        while !std::mem::replace(&mut self.needed[index], true) {
            let inst = &func.insts[index];
            func.list(inst.srcs).iter().for_each(|&src| self.need(src));
            // Whatever sets SCC for an instruction is emitted right before it.
            index -= usize::from(inst.reads_scc());
        }
    }

    fn drop_params(&self, selection: &mut Selection, graph: &Graph) {
        for (node, data) in &graph.nodes {
            let params = selection.nodes[node].params;
            if selection.func.registers(params).all(|vreg| self.live[vreg.index()]) {
                continue;
            }
            for &from in &data.predecessors {
                let args = &mut selection.nodes[from].args;
                *args = self.keep_live(&mut selection.func, *args, params);
            }
            selection.nodes[node].params = self.keep_live(&mut selection.func, params, params);
        }
    }

    /// Shortens `list` to the positions at which `params` has a live register.
    fn keep_live(&self, func: &mut Function, list: List, params: List) -> List {
        let mut end = list.start;
        for (position, param) in list.range().zip(params.range()) {
            if func.operands[param].part().is_some_and(|part| self.live[part.vreg.index()]) {
                func.operands[end as usize] = func.operands[position];
                end += 1;
            }
        }
        List { end, ..list }
    }

    /// An unwanted carry, or the result of a test, then takes no register.
    fn discard_scalar_results(&self, selection: &mut Selection, graph: &Graph, gpu: Gpu) {
        let tests = graph.nodes.keys().filter_map(|node| match &selection.nodes[node].decision {
            Decision::Scc { test, .. } => Some(test),
            _ => None,
        });
        for inst in selection.func.insts.iter().chain(tests) {
            let Kind::Machine(op, _) = inst.kind else { continue };
            let is_optional = op.unit() == isa::Unit::ScalarAlu || inst.defs.range().len() == 2;
            if is_optional
                && let Some(last) = selection.func.operands[inst.defs.range()].last_mut()
                && last.part().is_some_and(|part| !self.live[part.vreg.index()])
            {
                *last = Operand::Fixed(isa::Operand::sgprs(isa::NULL, gpu.mask_dwords()));
            }
        }
    }
}

fn has_effect(inst: &Inst) -> bool {
    match (inst.effect, inst.kind) {
        (Effect::Ordered, _) | (_, Kind::Entry) => true,
        (_, Kind::Machine(op, _)) => op.is(Flags::STORE),
        _ => false,
    }
}
