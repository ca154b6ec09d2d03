//! Removes the instructions and block parameters that no effect depends on.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Value, ValueDef};

use crate::analysis::graph::{Graph, Node};
use crate::ir::context::Context;
use crate::ir::edit::retain_params;
use crate::ir::effects::Effect;

#[derive(Default)]
pub(crate) struct DeadCode {
    live: EntitySet<Value>,
    pending: Vec<Value>,
    /// What every jump passes, and where each node's arguments start.
    arguments: Vec<Value>,
    first_argument: SecondaryMap<Node, u32>,
    is_kept: Vec<bool>,
}

impl DeadCode {
    pub fn run(&mut self, cx: &mut Context) -> bool {
        self.mark(cx);
        let Context { func, symbols, graph, .. } = cx;
        let mut changed = false;
        for (node, data) in &graph.nodes {
            let Some(block) = data.block else { continue };
            let mut next = func.layout.first_inst(block);
            while let Some(inst) = next {
                next = func.layout.next_inst(inst);
                if !func.dfg.inst_results(inst).iter().any(|&result| self.live.contains(result))
                    && Effect::of(func, symbols, inst).may_be_dropped()
                {
                    func.layout.remove_inst(inst);
                    changed = true;
                }
            }
            self.is_kept.clear();
            self.is_kept
                .extend(func.dfg.block_params(block).iter().map(|&it| self.live.contains(it)));
            // The entry's parameters are the kernel's arguments.
            if node != Graph::ENTRY && self.is_kept.contains(&false) {
                retain_params(func, block, |index| self.is_kept[index]);
                let edges =
                    data.predecessors.iter().filter_map(|&it| graph.nodes[it].terminator.edge());
                edges.for_each(|edge| edge.retain(func, |index| self.is_kept[index]));
                changed = true;
            }
        }
        changed
    }

    fn mark(&mut self, cx: &Context) {
        let Context { func, symbols, graph, .. } = cx;
        self.live.clear();
        self.arguments.clear();
        for (node, data) in &graph.nodes {
            self.first_argument[node] = self.arguments.len() as u32;
            self.arguments.extend(data.terminator.args(func));
            for inst in data.insts(func) {
                if !Effect::of(func, symbols, inst).may_be_dropped() {
                    func.dfg.inst_args(inst).iter().for_each(|&arg| self.need(arg));
                }
            }
        }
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
        if self.live.insert(value) {
            self.pending.push(value);
        }
    }
}
