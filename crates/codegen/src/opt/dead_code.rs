//! Removes the instructions and block parameters that no effect depends on.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Inst, Value, ValueDef};

use crate::analysis::graph::{Graph, Node};
use crate::ir::context::Context;
use crate::ir::edit::retain_params;
use crate::ir::effects::Effect;

#[derive(Default)]
pub(crate) struct DeadCode {
    is_live: SecondaryMap<Value, bool>,
    /// The instructions that nothing after them needs. The next iteration of a loop still may.
    unneeded: Vec<Inst>,
    /// Live values whose definitions are not marked yet.
    pending: Vec<Value>,
    /// What every jump passes, and where each node's arguments start.
    arguments: Vec<Value>,
    first_argument: SecondaryMap<Node, u32>,
    is_kept: Vec<bool>,
}

impl DeadCode {
    pub fn run(&mut self, cx: &mut Context) -> bool {
        self.sweep_backwards(cx);
        self.follow_back_edges(cx);
        let Context { func, graph, .. } = cx;
        let mut changed = false;
        for inst in self.unneeded.drain(..) {
            if !func.dfg.inst_results(inst).iter().any(|&result| self.is_live[result]) {
                func.layout.remove_inst(inst);
                changed = true;
            }
        }
        // The entry's parameters are the kernel's arguments.
        for (_, data) in graph.nodes.iter().filter(|&(node, _)| node != Graph::ENTRY) {
            let Some(block) = data.block else { continue };
            self.is_kept.clear();
            self.is_kept.extend(func.dfg.block_params(block).iter().map(|&it| self.is_live[it]));
            if self.is_kept.contains(&false) {
                retain_params(func, block, |index| self.is_kept[index]);
                let edges =
                    data.predecessors.iter().filter_map(|&it| graph.nodes[it].terminator.edge());
                edges.for_each(|edge| edge.retain(func, |index| self.is_kept[index]));
                changed = true;
            }
        }
        changed
    }

    fn sweep_backwards(&mut self, cx: &Context) {
        let Context { func, symbols, graph, .. } = cx;
        self.is_live.clear();
        self.is_live.resize(func.dfg.num_values());
        self.arguments.clear();
        for (node, data) in graph.nodes.iter().rev() {
            self.first_argument[node] = self.arguments.len() as u32;
            if let Some(edge) = data.terminator.edge() {
                for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func)))
                {
                    self.arguments.push(arg);
                    self.is_live[arg] |= self.is_live[param];
                }
            }
            for inst in data.insts(func).rev() {
                if func.dfg.inst_results(inst).iter().any(|&result| self.is_live[result])
                    || !Effect::of(func, symbols, inst).may_be_dropped()
                {
                    func.dfg.inst_args(inst).iter().for_each(|&arg| self.is_live[arg] = true);
                } else {
                    self.unneeded.push(inst);
                }
            }
        }
    }

    fn follow_back_edges(&mut self, cx: &Context) {
        let Context { func, graph, .. } = cx;
        let carried =
            graph.loops.keys().flat_map(|lp| func.dfg.block_params(graph.header_block(lp)));
        self.pending.extend(carried.filter(|&&param| self.is_live[param]));
        while let Some(value) = self.pending.pop() {
            match func.dfg.value_def(value) {
                ValueDef::Result(inst, _) => {
                    func.dfg.inst_args(inst).iter().for_each(|&arg| self.need(arg));
                }
                def => {
                    for &from in &graph.nodes[graph.home(func, value)].predecessors {
                        self.need(self.arguments[self.first_argument[from] as usize + def.num()]);
                    }
                }
            }
        }
    }

    fn need(&mut self, value: Value) {
        if !std::mem::replace(&mut self.is_live[value], true) {
            self.pending.push(value);
        }
    }
}
