//! Loop-invariant code motion, for the instructions that CLIF does not show.
//!
//! Needs a selection whose instructions have not been sorted. Leaves each one where it was, or in a
//! preheader that its operands reach.
//!
//! CLIF's own invariants have left their loops already. What remains is what the rules added, such
//! as constants, copies between banks and parts of expansions. A moved value holds a register for
//! the whole loop, so each outermost loop has an allowance.

use cranelift_codegen::entity::SecondaryMap;

use crate::analysis::graph::{Graph, Loop, Node};
use crate::ir::mir::selection::Selection;
use crate::ir::mir::{Bank, Inst};

const SCALAR_ALLOWANCE: u32 = 32;
const VECTOR_ALLOWANCE: u32 = 12;

#[derive(Default)]
pub(crate) struct Hoister {
    /// Dwords of each bank that were moved out of a loop or one inside it.
    spent: SecondaryMap<Loop, [u32; 2]>,
}

impl Hoister {
    pub fn run(&mut self, selection: &mut Selection, graph: &Graph) {
        if graph.loops.is_empty() {
            return;
        }
        self.spent.clear();
        let func = &selection.func;
        let mut start = 0;
        // An instruction that reads SCC moves with the one that sets it.
        for group in func.insts.chunk_by(|_, next| next.reads_scc()) {
            let mut node = selection.homes[start];
            let defs = || group.iter().flat_map(|inst| func.registers(inst.defs));
            let may_leave = |lp: Loop| {
                let mut sources = group.iter().flat_map(|inst| func.registers(inst.srcs));
                sources.all(|vreg| selection.defined_in[vreg] < graph.loops[lp].header)
            };
            if graph.nodes[node].innermost_loop.is_some_and(may_leave)
                && group.iter().all(|inst| selection.is_movable(inst))
            {
                node = self.destination(selection, graph, group, node);
                selection.homes[start..start + group.len()].fill(node);
                defs().for_each(|vreg| selection.defined_in[vreg] = node);
            }
            start += group.len();
        }
    }

    fn destination(
        &mut self,
        selection: &Selection,
        graph: &Graph,
        group: &[Inst],
        home: Node,
    ) -> Node {
        let func = &selection.func;
        let sources = group.iter().flat_map(|inst| func.registers(inst.srcs));
        let latest = sources.map(|vreg| selection.defined_in[vreg]).max().unwrap_or(Graph::ENTRY);
        let mut node = home;
        for lp in graph.loops_around(home) {
            // What only some iterations compute may not be worth a register.
            if latest >= graph.loops[lp].header || !graph.dominates(node, graph.loops[lp].latch) {
                break;
            }
            node = graph.preheader(lp);
        }
        if node == home {
            return home;
        }

        let outermost = graph.loops_around(home).last().expect("the instruction is in a loop");
        let mut spent = self.spent[outermost];
        for vreg in group.iter().flat_map(|inst| func.registers(inst.defs)) {
            spent[func.vregs[vreg].bank as usize] += u32::from(func.vregs[vreg].width);
        }
        if spent[Bank::Scalar as usize] > SCALAR_ALLOWANCE
            || spent[Bank::Vector as usize] > VECTOR_ALLOWANCE
        {
            return home;
        }
        self.spent[outermost] = spent;
        node
    }
}
