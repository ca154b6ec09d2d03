//! Follows scalar values through one block, and drops what only recomputes them.
//!
//! Three kinds of fact are kept: a register is a copy of another; a mask has no bit set outside
//! EXEC; SCC says whether a register is not zero. Mask operations are made to read originals, which
//! often leaves the copy dead.

use amdgpu_isa::{Flags, Form, Gpu, Inst, Mods, Op, Operand, Unit};
use smallvec::SmallVec;

use super::effects::{self, EXEC_BITS, Logic, SCC_BIT};
use crate::finish::code::scalar_bits;
use crate::ir::mir::allocated::{Exit, Item, Kernel};

/// Older copies are forgotten, which bounds the work for each instruction.
const MAX_COPIES: usize = 8;

pub(super) fn run(gpu: Gpu, kernel: &mut Kernel) {
    for block in kernel.blocks.values_mut() {
        let mut facts = Facts::new(gpu);
        let mut kept = block.items.start;
        for index in block.items.clone() {
            let item = &mut kernel.items[index as usize];
            if let Item::Inst(inst) = item {
                facts.read_originals(inst);
                // SCC is dead after the branch, so its sense can change.
                if index + 1 == block.items.end
                    && let Exit::Branch { condition, .. } = &mut block.exit
                    && condition.tests_scc()
                    && facts.tests_as_scc(inst, Logic::Equal)
                {
                    *condition = condition.inverse();
                    continue;
                }
                if facts.is_redundant(inst) {
                    continue;
                }
            }
            facts.learn(item);
            if kept != index {
                kernel.items[kept as usize] = kernel.items[index as usize];
            }
            kept += 1;
        }
        block.items.end = kept;
    }
}

struct Facts {
    exec: Operand,
    /// Each copy and its original.
    copies: SmallVec<[(Operand, Operand); MAX_COPIES]>,
    /// The registers of masks that have no bit set outside EXEC.
    within_exec: u128,
    /// SCC is set exactly if this is not zero.
    scc_tests: Option<Operand>,
}

impl Facts {
    fn new(gpu: Gpu) -> Self {
        Self { exec: gpu.exec(), copies: SmallVec::new(), within_exec: 0, scc_tests: None }
    }

    fn read_originals(&self, inst: &mut Inst) {
        if self.copies.is_empty() || Logic::of(inst.op).is_none() {
            return;
        }
        // Reading EXEC keeps nothing alive, and `saveexec` needs it.
        for src in inst.srcs[..2].iter_mut().filter(|src| **src != self.exec) {
            if let Some(&(_, original)) = self.copies.iter().find(|(copy, _)| copy == src) {
                *src = original;
            }
        }
    }

    fn is_redundant(&self, inst: &Inst) -> bool {
        let (def, src) = (inst.defs[0], inst.srcs[0]);
        match inst.op {
            Op::v_mov_b32 | Op::v_mov_b64 => {
                def == src && inst.form == Form::Full && inst.mods == Mods::default()
            }
            Op::s_mov_b32 | Op::s_mov_b64 => {
                def == src
                    || self.copies.iter().any(|&pair| pair == (def, src) || pair == (src, def))
            }
            _ => self.tests_as_scc(inst, Logic::NotEqual),
        }
    }

    /// Whether `inst` makes that comparison of zero with the register that SCC already tests.
    fn tests_as_scc(&self, inst: &Inst, comparison: Logic) -> bool {
        Logic::of(inst.op) == Some(comparison)
            && self.scc_tests == Some(inst.srcs[0])
            && inst.srcs[1] == Operand::ZERO
    }

    fn learn(&mut self, item: &mut Item) {
        let written = effects::writes(item);
        if written == 0 {
            return;
        }
        let Item::Inst(inst) = item else { return self.forget(written) };
        let def = inst.defs[0];
        let (original, is_within_exec) = (self.original_of(inst), self.gives_active_lanes(inst));
        if original == Some(def) {
            // Only its effect on SCC is left, and that is usually dead.
            let is_wide = matches!(def, Operand::Scalar(regs) if regs.count == 2);
            let compare = if is_wide { Op::s_cmp_lg_u64 } else { Op::s_cmp_lg_u32 };
            *inst = Inst::new(compare, &[], &[def, Operand::ZERO]);
            self.scc_tests = Some(def);
            return;
        }

        self.forget(written);
        if let Some(original) = original.filter(|original| !original.overlaps(def)) {
            if self.copies.len() == MAX_COPIES {
                self.copies.remove(0);
            }
            self.copies.push((def, original));
        }
        if is_within_exec && written & EXEC_BITS == 0 {
            self.within_exec |= scalar_bits(&[def]);
        }
        if leaves_scc_testing_result(inst) {
            self.scc_tests = Some(def);
        }
    }

    fn forget(&mut self, written: u128) {
        self.copies.retain(|&mut (copy, original)| scalar_bits(&[copy, original]) & written == 0);
        self.within_exec &= if written & EXEC_BITS == 0 { !written } else { 0 };
        self.scc_tests.take_if(|tested| (scalar_bits(&[*tested]) | SCC_BIT) & written != 0);
    }

    /// The register whose value `inst` only copies.
    fn original_of(&self, inst: &Inst) -> Option<Operand> {
        let [first, second, ..] = inst.srcs;
        let original = match Logic::of(inst.op)? {
            Logic::Move => first,
            Logic::And if inst.defs[0] == self.exec => return None,
            Logic::And if first == self.exec && self.is_within_exec(second) => second,
            Logic::And if second == self.exec && self.is_within_exec(first) => first,
            _ => return None,
        };
        matches!(original, Operand::Scalar(_)).then_some(original)
    }

    /// Whether the result is a mask with no bit set outside EXEC.
    fn gives_active_lanes(&self, inst: &Inst) -> bool {
        if inst.op.unit() == Unit::VectorAlu {
            return inst.op.info().is_vector_compare() && inst.form == Form::Full;
        }
        let within = |index: usize| self.is_within_exec(inst.srcs[index]);
        match Logic::of(inst.op) {
            Some(Logic::Move | Logic::AndNot) => within(0),
            Some(Logic::And) => within(0) || within(1),
            Some(Logic::Or | Logic::Xor) => within(0) && within(1),
            _ => false,
        }
    }

    fn is_within_exec(&self, operand: Operand) -> bool {
        let (Operand::Scalar(regs), Operand::Scalar(exec)) = (operand, self.exec) else {
            return false;
        };
        let bits = scalar_bits(&[operand]);
        regs == exec || regs.count == exec.count && bits != 0 && bits & !self.within_exec == 0
    }
}

fn leaves_scc_testing_result(inst: &Inst) -> bool {
    let turns_scc_into_a_number = Logic::of(inst.op) == Some(Logic::Select)
        && matches!(inst.srcs, [Operand::Inline(_), Operand::ZERO, ..])
        && inst.srcs[0] != Operand::ZERO;
    // After `saveexec` SCC tests EXEC, not the result.
    turns_scc_into_a_number || inst.op.is(Flags::SCC_NONZERO) && !inst.op.is(Flags::WRITES_EXEC)
}
