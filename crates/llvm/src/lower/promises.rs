//! LLVM's promises about integers, as the GPU operations that carry them to the optimiser.
//!
//! Only those that can make an address cheaper are passed on. Dropping a promise is always right.

use cranelift_amdgpu::{Axis, GpuOp, IntegerOp, Overflow};

use super::Lowering;
use super::value::{Lanes, Lowered, Scalar};
use crate::error::Result;
use crate::syntax::{Flags, IntOp, Opcode, Operand, Term};
use crate::types::{Type, TypeId};

/// The operation for an instruction with these flags and this second operand. Arithmetic that is as
/// wide as an address wraps as the address does, so it needs no promise.
pub fn promising_op(op: IntOp, flags: Flags, right: &Operand) -> Option<GpuOp> {
    let op = match (op, right.ty) {
        (IntOp::Add, TypeId::I32) => IntegerOp::Iadd,
        (IntOp::Sub, TypeId::I32) => IntegerOp::Isub,
        (IntOp::Mul, TypeId::I32) => IntegerOp::Imul,
        (IntOp::Shl, TypeId::I32) => IntegerOp::Ishl,
        (IntOp::Or, TypeId::I32 | TypeId::I64) if matches!(right.term, Term::Bits(_)) => {
            return flags.contains(Flags::DISJOINT).then_some(GpuOp::BorDisjoint);
        }
        _ => return None,
    };
    let promised =
        [Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP].map(|flag| flags.contains(flag));
    Some(GpuOp::NoWrap(
        op,
        match promised {
            [true, true] => Overflow::Either,
            [true, false] => Overflow::Signed,
            [false, true] => Overflow::Unsigned,
            [false, false] => return None,
        },
    ))
}

impl Lowering<'_, '_> {
    /// The value with its `range`. The compiler knows that of a work-item's ID itself.
    #[inline]
    pub(super) fn bounded(&mut self, value: Lowered, max: Option<u32>) -> Lowered {
        let is_useful =
            |&max: &u32| matches!(value.ty, TypeId::I32 | TypeId::I64) && max <= i32::MAX as u32;
        let Some(max) = max.filter(is_useful) else { return value };
        let integer = self.lane(value, 0);
        let is_id = |axis| self.emit.is_input(integer, GpuOp::WorkitemId(axis));
        if [Axis::X, Axis::Y, Axis::Z].into_iter().any(is_id) {
            return value;
        }
        let bound = self.emit.like(integer, max.into());
        let bounded = self.emit.gpu_like(GpuOp::AtMost, &[integer, bound]);
        self.single(value.ty, Scalar::Value(bounded))
    }

    /// `zext nneg` is a sign extension too, which matters for a sum that only promises `nsw`.
    pub(super) fn with_known_sign(
        &mut self,
        value: Lowered,
        flags: Flags,
        operand: &Operand,
    ) -> Lowered {
        if !flags.contains(Flags::NON_NEGATIVE) {
            return value;
        }
        let is_signed_sum = self.syntax.producer(operand).is_some_and(|sum| {
            sum.opcode == Opcode::Int(IntOp::Add) && sum.flags == Flags::NO_SIGNED_WRAP
        });
        let applies = is_signed_sum && operand.ty == TypeId::I32;
        self.bounded(value, applies.then_some(i32::MAX as u32))
    }

    /// Undefined values are zeros here, so only a broken promise makes poison.
    pub(super) fn freeze(&mut self, operand: &Operand) -> Result<Lowered> {
        let value = self.operand(operand)?;
        let is_integer = matches!(self.types.get(self.types.lanes(value.ty).1), Type::Int(..=64));
        Ok(if is_integer && matches!(operand.term, Term::Local(_)) {
            self.frozen(value)
        } else {
            value
        })
    }

    /// Integers of which the optimiser assumes nothing.
    pub(super) fn frozen(&mut self, value: Lowered) -> Lowered {
        self.map(value.ty, [value], Lanes::Singly, |emit, values| {
            emit.gpu_like(GpuOp::Freeze, &values)
        })
    }
}
