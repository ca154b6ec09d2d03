//! Fuses `saved = exec; exec = exec op mask` into one `saveexec`.
//!
//! This comes last, because neither half of a fused instruction can be removed alone.

use amdgpu_isa::{Gpu, Inst, Op, Operand};

use super::effects::{self, EXEC_BITS, Logic};
use crate::finish::code::scalar_bits;
use crate::ir::mir::allocated::{Item, Kernel};

/// How far ahead of a copy of EXEC its change is looked for.
const WINDOW: usize = 16;

pub(super) fn run(gpu: Gpu, kernel: &mut Kernel) {
    let exec = gpu.exec();
    for block in kernel.blocks.values_mut() {
        let items = &mut kernel.items[block.items.start as usize..block.items.end as usize];
        let mut kept = 0;
        for index in 0..items.len() {
            if let [Item::Inst(save), later @ ..] = &mut items[index..]
                && save.srcs[0] == exec
                && Logic::of(save.op) == Some(Logic::Move)
                && fuse(save.defs[0], exec, later)
            {
                continue;
            }
            if kept != index {
                items[kept] = items[index];
            }
            kept += 1;
        }
        block.items.end = block.items.start + kept as u32;
    }
}

/// Has the next change of EXEC write `saved`, if it can. Returns whether it does.
fn fuse(saved: Operand, exec: Operand, later: &mut [Item]) -> bool {
    for item in later.iter_mut().take(WINDOW) {
        if let Item::Inst(change) = item
            && change.defs[0] == exec
            && let Some((fused, mask)) = saving_form(change, [exec, saved])
        {
            *change = Inst::new(fused, &[saved], &[mask]);
            return true;
        }
        let (read, written) = (effects::reads(item), effects::writes(item));
        if (read | written) & scalar_bits(&[saved]) != 0 || written & EXEC_BITS != 0 {
            return false;
        }
    }
    false
}

/// The `saveexec` operation that sets EXEC as `inst` does, and its source. Both of `copies` hold EXEC.
fn saving_form(inst: &Inst, copies: [Operand; 2]) -> Option<(Op, Operand)> {
    let (mask, exec_is_first) = match inst.srcs {
        [first, second, ..] if copies.contains(&first) => (second, true),
        [first, second, ..] if copies.contains(&second) => (first, false),
        _ => return None,
    };
    if mask.overlaps(copies[1]) {
        return None;
    }
    let fused = match (inst.op, exec_is_first) {
        (Op::s_and_b32, _) => Op::s_and_saveexec_b32,
        (Op::s_and_b64, _) => Op::s_and_saveexec_b64,
        (Op::s_or_b32, _) => Op::s_or_saveexec_b32,
        (Op::s_or_b64, _) => Op::s_or_saveexec_b64,
        (Op::s_and_not1_b32, true) => Op::s_and_not0_saveexec_b32,
        (Op::s_and_not1_b64, true) => Op::s_and_not0_saveexec_b64,
        (Op::s_and_not1_b32, false) => Op::s_and_not1_saveexec_b32,
        (Op::s_and_not1_b64, false) => Op::s_and_not1_saveexec_b64,
        _ => return None,
    };
    Some((fused, mask))
}
