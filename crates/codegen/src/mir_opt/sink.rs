//! Moves a loop counter's step past the loop's last test, when that test reads the old value.
//!
//! Needs a selection whose instructions have not been sorted. Leaves each one where it was, or in
//! the latch after it.
//!
//! Otherwise the old and the new value would need a register each, and a copy in every iteration.
//! The scheduler does as much within a block, but can't pass a branch.

use cranelift_codegen::entity::SecondaryMap;

use crate::analysis::graph::{Graph, LoopData};
use crate::ir::mir::selection::{Decision, Selection};
use crate::ir::mir::{Kind, Operand, VReg};

#[derive(Clone, Copy, Default)]
struct Usage {
    definer: Option<u32>,
    readers: u32,
    last_reader: u32,
}

#[derive(Default)]
pub(crate) struct Sinker {
    usage: SecondaryMap<VReg, Usage>,
}

impl Sinker {
    pub fn run(&mut self, selection: &mut Selection, graph: &Graph) {
        let follows_test = |lp: &&LoopData| {
            let latch = &graph.nodes[lp.latch];
            latch.predecessors[..] == [latch.dominator]
                && graph.nodes[latch.dominator].terminator.targets().len() == 2
        };
        let mut loops = graph.loops.values().filter(follows_test).peekable();
        if loops.peek().is_none() {
            return;
        }
        self.count(selection, graph);
        let func = &selection.func;
        let definer = |vreg: VReg| self.usage[vreg].definer.map(|index| index as usize);
        for lp in loops {
            let tester = graph.nodes[lp.latch].dominator;
            let params = func.registers(selection.nodes[lp.header].params);
            for (param, arg) in params.zip(func.registers(selection.nodes[lp.latch].args)) {
                let Some(copy) = definer(arg) else { continue };
                let &[Operand::Reg(stepped)] = func.list(func.insts[copy].srcs) else { continue };
                let Some(index) = definer(stepped.vreg) else { continue };
                let step = &func.insts[index];
                let is_alone = !step.reads_scc()
                    && !func.insts.get(index + 1).is_some_and(|next| next.reads_scc())
                    && func.registers(step.defs).count() == 1;
                if is_alone
                    && step.kind != Kind::Tuple
                    && selection.is_movable(step)
                    && selection.homes[index] == tester
                    && self.usage[stepped.vreg].readers == 1
                    && func.registers(step.srcs).any(|source| source == param)
                    && self.usage[param].last_reader as usize > index
                {
                    selection.homes[index] = lp.latch;
                }
            }
        }
    }

    fn count(&mut self, selection: &Selection, graph: &Graph) {
        let func = &selection.func;
        self.usage.clear();
        self.usage.resize(func.vregs.len());
        let mut read = |vreg: VReg, position: u32| {
            self.usage[vreg].readers += 1;
            self.usage[vreg].last_reader = position;
        };
        for (index, inst) in (0..).zip(&func.insts) {
            func.registers(inst.srcs).for_each(|vreg| read(vreg, index));
        }
        for node in graph.nodes.keys() {
            match selection.nodes[node].decision {
                Decision::Scc { test, .. } => {
                    func.registers(test.srcs).for_each(|vreg| read(vreg, u32::MAX))
                }
                Decision::Lanes { mask, .. } => {
                    mask.part().into_iter().for_each(|part| read(part.vreg, u32::MAX))
                }
                Decision::None => {}
            }
        }
        for (index, inst) in (0..).zip(&func.insts) {
            func.registers(inst.defs).for_each(|vreg| self.usage[vreg].definer = Some(index));
        }
    }
}
