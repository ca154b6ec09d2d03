//! Keeps the optimiser from sinking computations where that does harm.
//!
//! Cranelift computes a pure value in each block that needs it and doesn't have it yet. A chain of
//! sums that many guarded stores tap is so repeated in every one of them, which takes quadratic
//! time and code. And a sum that is needed only at the end keeps all its terms in registers.
//! An *anchor* is a use with a side effect, in the value's own block, and exists only while the
//! optimiser runs. The value may still be simplified, and may still leave a loop.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{
    Block, DataFlowGraph, Function, Inst, InstructionData, MemFlagsData, Opcode, Value,
};

/// It has a side effect but doesn't touch memory, and kernels may not use it.
const ANCHOR: Opcode = Opcode::SetPinnedReg;

/// Where the optimiser would compute a value.
#[derive(Clone, Copy, Default)]
enum Demand {
    #[default]
    Nowhere,
    In(Block),
    Repeated,
}

impl Demand {
    fn and(self, user: Block, dominators: &DominatorTree) -> Self {
        match self {
            Self::Nowhere => Self::In(user),
            Self::In(other) if dominators.block_dominates(user, other) => Self::In(user),
            Self::In(other) if dominators.block_dominates(other, user) => self,
            _ => Self::Repeated,
        }
    }
}

#[derive(Default)]
pub(super) struct Anchors {
    /// How many loaded values and parameters stay alive until a value is computed. If it is only
    /// one, sinking the value costs no register.
    terms: SecondaryMap<Value, u8>,
    demands: SecondaryMap<Value, Demand>,
    inserted: Vec<Inst>,
}

impl Anchors {
    pub fn insert(&mut self, func: &mut Function, dominators: &DominatorTree) {
        self.inserted.clear();
        if dominators.cfg_postorder().len() == 1 {
            return;
        }
        self.count_terms(func, dominators);
        self.demands.clear();
        self.demands.resize(func.dfg.num_values());
        for &block in dominators.cfg_postorder() {
            let mut next = func.layout.last_inst(block);
            let mut before = next.expect("a block has a terminator");
            while let Some(inst) = next {
                next = func.layout.prev_inst(inst);
                let mut home = block;
                if let Some(value) = pure_result(&func.dfg, inst) {
                    match self.demands[value] {
                        Demand::Nowhere => continue,
                        _ if func.dfg.inst_args(inst).is_empty() => continue,
                        Demand::In(user) if user == block || self.terms[value] <= 1 => home = user,
                        _ => {
                            let data = InstructionData::Unary { opcode: ANCHOR, arg: value };
                            let anchor = func.dfg.make_inst(data);
                            func.layout.insert_inst(anchor, before);
                            self.inserted.push(anchor);
                            before = anchor;
                        }
                    }
                }
                func.dfg.inst_values(inst).for_each(|operand| {
                    self.demands[operand] = self.demands[operand].and(home, dominators);
                });
            }
        }
    }

    pub fn remove(&self, func: &mut Function) {
        for &anchor in &self.inserted {
            if func.layout.inst_block(anchor).is_some() {
                func.layout.remove_inst(anchor);
            }
        }
    }

    fn count_terms(&mut self, func: &Function, dominators: &DominatorTree) {
        self.terms.clear();
        self.terms.resize(func.dfg.num_values());
        for &block in dominators.cfg_rpo() {
            // A kernel's arguments are there throughout.
            if Some(block) != func.layout.entry_block() {
                func.dfg.block_params(block).iter().for_each(|&param| self.terms[param] = 1);
            }
            for inst in func.layout.block_insts(block) {
                if let Some(value) = pure_result(&func.dfg, inst) {
                    let operands = func.dfg.inst_args(inst).iter();
                    self.terms[value] =
                        operands.fold(0, |sum: u8, &arg| sum.saturating_add(self.terms[arg]));
                } else {
                    func.dfg.inst_results(inst).iter().for_each(|&result| self.terms[result] = 1);
                }
            }
        }
    }
}

/// The result of an instruction that the optimiser places where it likes.
fn pure_result(dfg: &DataFlowGraph, inst: Inst) -> Option<Value> {
    let opcode = dfg.insts[inst].opcode();
    let may_move = |flags: MemFlagsData| flags.readonly() && flags.notrap() && flags.can_move();
    let is_movable_load = matches!(dfg.insts[inst],
        InstructionData::Load { opcode: Opcode::Load, flags, .. } if may_move(dfg.mem_flags[flags]));
    let is_fixed = (opcode.can_load() && !is_movable_load)
        || opcode.can_store()
        || opcode.can_trap()
        || opcode.is_call()
        || opcode.other_side_effects();
    match *dfg.inst_results(inst) {
        [result] if !is_fixed => Some(result),
        _ => None,
    }
}
