//! What an item does to the scalar registers.

use amdgpu_isa::{EXEC, Flags, Gpu, NULL, Op, Operand, Unit, VCC};

use crate::finish::code::scalar_bits;
use crate::ir::mir::allocated::Item;
use crate::ir::mir::{Condition, Pseudo};

/// In a set of scalar registers SCC takes the bit of `null`, which holds nothing.
pub(super) const SCC_BIT: u128 = 1 << NULL;
pub(super) const EXEC_BITS: u128 = 0b11 << EXEC;

pub(super) fn tested_by(condition: Condition) -> u128 {
    if condition.tests_scc() { SCC_BIT } else { EXEC_BITS }
}

#[inline(always)]
pub(super) fn reads(item: &Item) -> u128 {
    match item {
        Item::Inst(inst) => {
            let info = inst.op.info();
            let mut bits = 0;
            for source in &inst.srcs {
                match source {
                    Operand::Scalar(_) => bits |= scalar_bits(std::slice::from_ref(source)),
                    Operand::Scc => bits |= SCC_BIT,
                    _ => {}
                }
            }
            let is_vector =
                matches!(inst.op.unit(), Unit::VectorAlu | Unit::VectorMemory | Unit::Lds);
            if is_vector || info.is(Flags::READS_EXEC) {
                bits |= EXEC_BITS;
            }
            if info.is(Flags::READS_SCC) {
                bits |= SCC_BIT;
            }
            bits
        }
        Item::Pseudo { pseudo: Pseudo::TrapIf(condition), .. } => tested_by(*condition),
        Item::Pseudo { pseudo: Pseudo::Call(_, reserved), .. } => {
            scalar_bits(&[reserved.stack_top()]) | EXEC_BITS
        }
        Item::Pseudo { pseudo: Pseudo::Return(_), .. } => !SCC_BIT,
        Item::Pseudo { .. } => 0,
    }
}

#[inline(always)]
pub(super) fn writes(item: &Item) -> u128 {
    match item {
        Item::Inst(inst) => {
            let info = inst.op.info();
            let mut bits = scalar_bits(&inst.defs);
            if info.is(Flags::WRITES_SCC) {
                bits |= SCC_BIT;
            }
            if info.is(Flags::WRITES_EXEC) {
                bits |= EXEC_BITS;
            }
            bits
        }
        Item::Pseudo { pseudo: Pseudo::AddressOf(_), def, .. } => scalar_bits(&[*def]) | SCC_BIT,
        Item::Pseudo { pseudo: Pseudo::Call(_, reserved), .. } => {
            let lost = [reserved.return_address(), reserved.temporary(2), reserved.address()];
            scalar_bits(&lost) | SCC_BIT
        }
        Item::Pseudo { .. } => 0,
    }
}

/// Whether [`writes`] is all that the item does.
#[inline(always)]
pub(super) fn only_writes_scalars(item: &Item) -> bool {
    match item {
        Item::Inst(inst) => {
            matches!(inst.op.unit(), Unit::ScalarAlu | Unit::VectorAlu)
                && inst.defs.iter().all(|def| matches!(def, Operand::Scalar(_) | Operand::None))
                && !inst.op.is(Flags::SIDE_EFFECTS | Flags::INDEXED)
        }
        Item::Pseudo { pseudo, .. } => matches!(pseudo, Pseudo::AddressOf(_)),
    }
}

/// The registers that only [`reads`] reads. The hardware looks at the others unasked.
pub(super) fn tracked(gpu: Gpu) -> u128 {
    ((1 << gpu.features().sgprs) - 1) | 0b11 << VCC | SCC_BIT | EXEC_BITS
}

/// The scalar operations that masks are made with, in either width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Logic {
    Move,
    And,
    AndNot,
    Or,
    OrNot,
    Xor,
    Select,
    Equal,
    NotEqual,
}

impl Logic {
    pub fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::s_mov_b32 | Op::s_mov_b64 => Self::Move,
            Op::s_and_b32 | Op::s_and_b64 => Self::And,
            Op::s_and_not1_b32 | Op::s_and_not1_b64 => Self::AndNot,
            Op::s_or_b32 | Op::s_or_b64 => Self::Or,
            Op::s_or_not1_b32 | Op::s_or_not1_b64 => Self::OrNot,
            Op::s_xor_b32 | Op::s_xor_b64 => Self::Xor,
            Op::s_cselect_b32 | Op::s_cselect_b64 => Self::Select,
            Op::s_cmp_eq_u32 | Op::s_cmp_eq_i32 | Op::s_cmp_eq_u64 => Self::Equal,
            Op::s_cmp_lg_u32 | Op::s_cmp_lg_i32 | Op::s_cmp_lg_u64 => Self::NotEqual,
            _ => return None,
        })
    }
}
