//! Integer arithmetic and comparison, at any width up to 128 bits. Beyond that, see [`super::wide`].
//!
//! An odd width lives in the next CLIF type with its spare bits zero. So unsigned operations need
//! nothing, signed ones extend their operands first, and whatever can carry is masked afterwards.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, Value};

use super::Lowering;
use super::emit::Emitter;
use super::promises::promising_op;
use super::value::{Lanes, Lowered, Scalar, container};
use crate::error::Result;
use crate::syntax::{Flags, IntOp, Operand};
use crate::types::{Type, TypeId, space};

/// The number whose low `bits` bits are set.
pub fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

impl Emitter {
    /// Clears the spare bits above the low `bits`.
    #[inline(never)]
    pub fn wrap(&mut self, value: Value, bits: u32) -> Value {
        if bits == self.type_of(value).lane_bits() {
            return value;
        }
        let mask = self.like(value, mask(bits) as i128);
        self.ins().band(value, mask)
    }

    /// Fills the spare bits above the low `bits` with the sign.
    #[inline(never)]
    pub fn signed(&mut self, value: Value, bits: u32) -> Value {
        match self.type_of(value).lane_bits() - bits {
            0 => value,
            7 if bits == 1 => self.ins().bmask(ir::types::I8, value),
            spare => {
                let spare = self.constant(I32, spare.into());
                let raised = self.ins().ishl(value, spare);
                self.ins().sshr(raised, spare)
            }
        }
    }

    /// Truncates or zero-extends.
    #[inline(never)]
    pub fn resize(&mut self, value: Value, to: ir::Type) -> Value {
        match self.type_of(value).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Less => self.ins().uextend(to, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(to, value),
        }
    }

    /// Converts an integer of `from` bits to one of `to` bits.
    #[inline(never)]
    pub fn convert(&mut self, value: Value, from: u32, to: u32, signed: bool) -> Value {
        let ty = container(to);
        if to < from {
            let value = self.resize(value, ty);
            return self.wrap(value, to);
        }
        if !signed || to == from {
            return self.resize(value, ty);
        }
        let extended = if from == 1 && ty.bits() <= 64 {
            let (ones, zero) = (self.constant(ty, u64::MAX), self.constant(ty, 0));
            self.ins().select(value, ones, zero)
        } else {
            let value = self.signed(value, from);
            if container(from) == ty { value } else { self.ins().sextend(ty, value) }
        };
        self.wrap(extended, to)
    }

    #[inline(never)]
    pub fn shift_left(&mut self, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.constant(I32, amount.into());
        self.ins().ishl(value, amount)
    }

    pub fn shift_right(&mut self, value: Value, amount: u32) -> Value {
        if amount == 0 {
            return value;
        }
        let amount = self.constant(I32, amount.into());
        self.ins().ushr(value, amount)
    }

    /// A shift by the width or more is poison, so CLIF's wrapping is as good as any result.
    /// Division by zero is undefined, which the kernel's mode tells the back end.
    pub fn integer(&mut self, op: IntOp, bits: u32, left: Value, right: Value) -> Value {
        let unwrapped = match op {
            IntOp::Add | IntOp::Sub if bits == 1 => return self.ins().bxor(left, right),
            IntOp::Mul if bits == 1 => return self.ins().band(left, right),
            IntOp::And => return self.ins().band(left, right),
            IntOp::Or => return self.ins().bor(left, right),
            IntOp::Xor => return self.ins().bxor(left, right),
            IntOp::LShr => return self.ins().ushr(left, right),
            IntOp::UDiv => return self.ins().udiv(left, right),
            IntOp::URem => return self.ins().urem(left, right),
            IntOp::Add => self.ins().iadd(left, right),
            IntOp::Sub => self.ins().isub(left, right),
            IntOp::Mul => self.ins().imul(left, right),
            IntOp::Shl => self.ins().ishl(left, right),
            IntOp::AShr => {
                let left = self.signed(left, bits);
                self.ins().sshr(left, right)
            }
            IntOp::SDiv => {
                let (left, right) = (self.signed(left, bits), self.signed(right, bits));
                self.ins().sdiv(left, right)
            }
            IntOp::SRem => {
                let (left, right) = (self.signed(left, bits), self.signed(right, bits));
                self.ins().srem(left, right)
            }
        };
        self.wrap(unwrapped, bits)
    }

    #[inline(never)]
    pub fn compare(&mut self, condition: IntCC, bits: u32, left: Value, right: Value) -> Value {
        if condition == condition.unsigned() {
            return self.ins().icmp(condition, left, right);
        }
        let (left, right) = (self.signed(left, bits), self.signed(right, bits));
        self.ins().icmp(condition, left, right)
    }
}

impl Lowering<'_, '_> {
    /// The width of an integer operand, or of its lanes.
    pub(super) fn integer_bits(&self, operand: &Operand) -> Result<u32> {
        match self.types.get(self.types.lanes(operand.ty).1) {
            Type::Int(bits) => Ok(bits),
            _ => Err(self.wrong_type(operand, "an integer")),
        }
    }

    /// Two operands of one type.
    pub(super) fn pair(&mut self, operands: &[Operand]) -> Result<[Lowered; 2]> {
        self.expect_type(&operands[1], operands[0].ty)?;
        Ok([self.operand(&operands[0])?, self.operand(&operands[1])?])
    }

    pub(super) fn integer_arithmetic(
        &mut self,
        op: IntOp,
        flags: Flags,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let bits = self.integer_bits(&operands[0])?;
        let [left, right] = self.pair(operands)?;
        if let Some(promising) = promising_op(op, flags, &operands[1]) {
            return Ok(self.map(left.ty, [left, right], Lanes::Singly, |emit, values| {
                emit.gpu_like(promising, &values)
            }));
        }
        let lanes = match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor => {
                Lanes::InPairs
            }
            // CLIF shifts every lane of a vector by one amount.
            IntOp::Shl | IntOp::LShr | IntOp::AShr if self.is_splat(right) => {
                let amount = self.lane(right, 0);
                let shift =
                    |emit: &mut Emitter, [left]: [Value; 1]| emit.integer(op, bits, left, amount);
                return Ok(self.map(left.ty, [left], Lanes::InPairs, shift));
            }
            _ => Lanes::Singly,
        };
        Ok(self.map(left.ty, [left, right], lanes, |emit, [left, right]| {
            emit.integer(op, bits, left, right)
        }))
    }

    fn is_splat(&self, value: Lowered) -> bool {
        self.scalars[value.range()].windows(2).all(|pair| pair[0] == pair[1])
    }

    pub(super) fn integer_compare(
        &mut self,
        condition: IntCC,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let mut inputs = self.pair(operands)?;
        if self.types.get(operands[0].ty) == Type::Pointer(space::BUFFER) {
            return self.compare_buffer_pointers(condition, inputs);
        }
        if matches!(self.types.get(self.types.lanes(operands[0].ty).1), Type::Pointer(_)) {
            inputs = inputs.map(|pointers| self.pointers_to_bits(pointers));
        }
        let bits = self.integer_bits(&Operand { ty: inputs[0].ty, ..operands[0] })?;
        let result = self.types.shaped_like(operands[0].ty, TypeId::I1);
        Ok(self.map(result, inputs, Lanes::Singly, |emit, [left, right]| {
            emit.compare(condition, bits, left, right)
        }))
    }

    pub(super) fn select(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let [then, otherwise] = self.pair(&operands[1..])?;
        let per_lane = operands[0].ty != TypeId::I1;
        if per_lane {
            let conditions = self.types.shaped_like(then.ty, TypeId::I1);
            self.expect_type(&operands[0], conditions)?;
        }
        let condition = self.operand(&operands[0])?;
        if !per_lane && then.ty != TypeId::I1 {
            let condition = self.lane(condition, 0);
            return Ok(self.choose(condition, [then, otherwise]));
        }
        let start = self.scalars.len();
        for lane in 0..then.len as usize {
            let chosen = self.select_lane(condition, [then, otherwise], lane);
            self.scalars.push(Scalar::Value(chosen));
        }
        Ok(self.since(then.ty, start))
    }

    /// One of two whole values of any type.
    pub(super) fn choose(&mut self, condition: Value, arms: [Lowered; 2]) -> Lowered {
        let mut pieces = smallvec::SmallVec::<[Value; 8]>::new();
        for arm in arms {
            self.split_into_pieces(arm, |piece| pieces.push(piece));
        }
        let ((thens, otherwises), start) = (pieces.split_at(pieces.len() / 2), self.scalars.len());
        for (&then, &otherwise) in thens.iter().zip(otherwises) {
            let chosen = self.emit.ins().select(condition, then, otherwise);
            self.push_lanes(chosen);
        }
        self.since(arms[0].ty, start)
    }

    /// LLVM writes `a && b` and `a || b` as selects, to stop poison. Ours is still 0 or 1.
    fn select_lane(&mut self, condition: Lowered, arms: [Lowered; 2], lane: usize) -> Value {
        let condition = self.lane(condition, lane);
        let is_logic = self.types.lanes(arms[0].ty).1 == TypeId::I1;
        let [then, otherwise] = arms.map(|arm| self.lane(arm, lane));
        match arms.map(|arm| self.scalar(arm, lane)) {
            [_, Scalar::Constant(0)] if is_logic => self.emit.ins().band(condition, then),
            [Scalar::Constant(1), _] if is_logic => self.emit.ins().bor(condition, otherwise),
            _ => self.emit.ins().select(condition, then, otherwise),
        }
    }
}
