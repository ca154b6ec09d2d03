//! Fuses `mask = a < b; exec = exec & mask` into `v_cmpx`, where the mask has no other use.
//!
//! The scalar ALU then need not wait for the vector ALU. Only RDNA gains: on CDNA a vector write of
//! EXEC needs more wait states than it saves.

use amdgpu_isa::{Flags, Form, Gpu, Inst, Operand};

use super::effects::{self, EXEC_BITS, Logic, SCC_BIT};
use crate::finish::code::{reads, scalar_bits};
use crate::ir::mir::allocated::Item;

/// How far back the comparison is looked for, and then a copy of EXEC.
const WINDOW: usize = 24;

/// The `v_cmpx` that can replace `inst`, after which `live` is needed. The comparison is then dead.
pub(super) fn fuse(gpu: Gpu, inst: &Inst, earlier: &[Item], live: u128) -> Option<Inst> {
    let exec = gpu.exec();
    if inst.defs[0] != exec || gpu.features().cmpx_has_result || live & SCC_BIT != 0 {
        return None;
    }
    let [first, second, ..] = inst.srcs;
    let (active, mask, is_inverted) = match Logic::of(inst.op)? {
        Logic::And if second == exec => (second, first, false),
        Logic::And => (first, second, false),
        Logic::AndNot => (first, second, true),
        _ => return None,
    };
    let mask_bits = scalar_bits(&[mask]);
    if mask_bits == 0 || mask_bits & (live | EXEC_BITS) != 0 || active == mask {
        return None;
    }
    let (compare, between) = last_write(earlier, mask_bits | EXEC_BITS)?;
    let op = if is_inverted { compare.op.info().inverse? } else { compare.op };
    let op = op.info().to_exec.filter(|&op| gpu.has(op))?;
    let can_move_down = compare.defs[0] == mask
        && compare.form == Form::Full
        && !reads(compare, mask)
        && !compare.srcs.contains(&Operand::Scc)
        && between.iter().all(|item| match item {
            Item::Inst(passed) => {
                !reads(passed, mask)
                    && !passed.op.is(Flags::SIDE_EFFECTS | Flags::INDEXED)
                    && !passed.defs.iter().any(|&def| reads(compare, def))
            }
            Item::Pseudo { .. } => false,
        });
    (can_move_down && holds_exec(active, exec, earlier)).then_some(Inst {
        op,
        defs: [Operand::None; 2],
        ..*compare
    })
}

fn holds_exec(register: Operand, exec: Operand, earlier: &[Item]) -> bool {
    register == exec
        || last_write(earlier, scalar_bits(&[register]) | EXEC_BITS).is_some_and(|(write, _)| {
            Logic::of(write.op) == Some(Logic::Move)
                && [(exec, register), (register, exec)].contains(&(write.defs[0], write.srcs[0]))
        })
}

/// The last instruction that writes any of `registers`, and what follows it.
fn last_write(items: &[Item], registers: u128) -> Option<(&Inst, &[Item])> {
    let recent = &items[items.len().saturating_sub(WINDOW)..];
    let index = recent.iter().rposition(|item| effects::writes(item) & registers != 0)?;
    match &recent[index..] {
        [Item::Inst(inst), later @ ..] => Some((inst, later)),
        _ => None,
    }
}
