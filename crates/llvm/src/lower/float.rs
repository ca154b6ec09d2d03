//! Float arithmetic and comparison.
//!
//! LLVM grants licences instruction by instruction, and a kernel mode would grant them to all. So
//! they are used here: `contract` makes an `fma`, and `afn` and `!fpmath` a hardware reciprocal.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, F64, I16, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, MathFn};

use super::Lowering;
use super::emit::Emitter;
use super::value::{Lanes, Lowered, Scalar};
use crate::error::Result;
use crate::syntax::{Flags, FloatOp, Opcode, Operand, Term};
use crate::types::TypeId;

impl Emitter {
    /// A float as something that CLIF computes with: a bfloat becomes an `f32`.
    pub fn widen_bfloat(&mut self, value: Value) -> Value {
        if self.type_of(value) != I16 {
            return value;
        }
        let low = self.ins().uextend(I32, value);
        let high = self.shift_left(low, 16);
        self.bitcast(high, F32)
    }

    /// The nearest bfloat to an `f32` or an `f64`.
    pub fn round_to_bfloat(&mut self, mut value: Value) -> Value {
        if self.type_of(value) == F64 {
            value = self.gpu(GpuOp::FdemoteToOdd, F32, &[value]);
        }
        self.gpu(GpuOp::F32ToBf16, I16, &[value])
    }

    /// The bits of a float narrowed by rounding toward zero, and whether that changed it.
    pub fn demote_toward_zero(
        &mut self,
        value: Value,
        to: cranelift_amdgpu::cranelift_codegen::ir::Type,
    ) -> (Value, Value) {
        let from = self.type_of(value);
        let nearest = self.convert_float(value, to);
        let back = self.convert_float(nearest, from);
        let (before, after) = (self.ins().fabs(value), self.ins().fabs(back));
        let grew = self.ins().fcmp(FloatCC::GreaterThan, after, before);
        let step = self.ins().uextend(to.as_int(), grew);
        let bits = self.bitcast(nearest, to.as_int());
        (self.ins().isub(bits, step), self.ins().fcmp(FloatCC::OrderedNotEqual, after, before))
    }

    /// An `fma` of widened bfloats, which rounds to a bfloat as the exact result would.
    ///
    /// Their product has 16 bits. So the `f32` sum is falsely halfway between two bfloats only if it
    /// lost the whole addend, and is then nudged toward that.
    pub fn fma_of_bfloats(&mut self, [a, b, c]: [Value; 3]) -> Value {
        let (product, sum) = (self.ins().fmul(a, b), self.ins().fma(a, b, c));
        let [zero, one, nudge] = [0.0, 1.0, 2_f64.powi(-20)].map(|number| self.float(F32, number));
        let is_product = self.ins().fcmp(FloatCC::Equal, sum, product);
        let has_addend = self.ins().fcmp(FloatCC::NotEqual, c, zero);
        let is_lost = self.ins().band(is_product, has_addend);
        let direction = self.ins().fmul(sum, c);
        let nudge = self.ins().fcopysign(nudge, direction);
        let factor = self.ins().fadd(one, nudge);
        let nudged = self.ins().fmul(sum, factor);
        self.ins().select(is_lost, nudged, sum)
    }

    /// An `f32` quotient within 2.5 ULP. Scaling keeps the reciprocal clear of denormals.
    pub fn loose_divide(&mut self, dividend: Value, divisor: Value) -> Value {
        let [(top, top_exponent), (bottom, bottom_exponent)] = [dividend, divisor].map(|value| {
            (self.gpu_like(GpuOp::FrexpMant, &[value]), self.gpu(GpuOp::FrexpExp, I32, &[value]))
        });
        let reciprocal = self.gpu_like(GpuOp::NativeRcp, &[bottom]);
        let quotient = self.ins().fmul(top, reciprocal);
        let exponent = self.ins().isub(top_exponent, bottom_exponent);
        self.gpu_like(GpuOp::Ldexp, &[quotient, exponent])
    }
}

impl Lowering<'_, '_> {
    /// Whether a type is a float, or a vector of them.
    pub(super) fn is_float(&self, ty: TypeId) -> bool {
        matches!(
            self.types.lanes(ty).1,
            TypeId::HALF | TypeId::BFLOAT | TypeId::FLOAT | TypeId::DOUBLE
        )
    }

    /// The type of a float operand, or of its lanes.
    pub(super) fn float_type(&self, operand: &Operand) -> Result<TypeId> {
        if !self.is_float(operand.ty) {
            return Err(self.wrong_type(operand, "a float"));
        }
        Ok(self.types.lanes(operand.ty).1)
    }

    /// Like [`Self::map`] for floats of one type, with bfloats computed as `f32`.
    #[inline]
    pub(super) fn map_floats<const INPUTS: usize>(
        &mut self,
        inputs: [Lowered; INPUTS],
        lanes: Lanes,
        mut compute: impl FnMut(&mut Emitter, [Value; INPUTS]) -> Value,
    ) -> Lowered {
        let is_bfloat = self.types.lanes(inputs[0].ty).1 == TypeId::BFLOAT;
        self.map(inputs[0].ty, inputs, lanes, |emit, mut values| {
            if is_bfloat {
                values = values.map(|value| emit.widen_bfloat(value));
            }
            let result = compute(emit, values);
            if is_bfloat { emit.round_to_bfloat(result) } else { result }
        })
    }

    pub(super) fn negate(&mut self, operand: &Operand) -> Result<Lowered> {
        self.float_type(operand)?;
        let value = self.operand(operand)?;
        Ok(self.negated(value))
    }

    pub(super) fn negated(&mut self, value: Lowered) -> Lowered {
        self.map(value.ty, [value], Lanes::InPairs, |emit, [value]| {
            if emit.type_of(value) != I16 {
                return emit.ins().fneg(value);
            }
            let sign = emit.constant(I16, 0x8000);
            emit.ins().bxor(value, sign)
        })
    }

    pub(super) fn float_arithmetic(
        &mut self,
        op: FloatOp,
        flags: Flags,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let element = self.float_type(&operands[0])?;
        let inputs = self.pair(operands)?;
        if matches!(op, FloatOp::Add | FloatOp::Sub)
            && flags.contains(Flags::CONTRACT)
            && let Some(fused) = self.fuse(op, operands, inputs)?
        {
            return Ok(fused);
        }
        let minus_zero = Scalar::Constant(1 << (self.clif_type(element).bits() - 1));
        Ok(match op {
            // This is how negation was written before `fneg`.
            FloatOp::Sub
                if self.scalars[inputs[0].range()].iter().all(|&lane| lane == minus_zero) =>
            {
                self.negated(inputs[1])
            }
            FloatOp::Add => {
                self.map_floats(inputs, Lanes::InPairs, |emit, [a, b]| emit.ins().fadd(a, b))
            }
            FloatOp::Sub => {
                self.map_floats(inputs, Lanes::InPairs, |emit, [a, b]| emit.ins().fsub(a, b))
            }
            FloatOp::Mul => {
                self.map_floats(inputs, Lanes::InPairs, |emit, [a, b]| emit.ins().fmul(a, b))
            }
            FloatOp::Div => self.divide(flags, operands, inputs),
            FloatOp::Rem => self.map_floats(inputs, Lanes::Singly, |emit, values| {
                emit.gpu_like(GpuOp::Math(MathFn::Fmod), &values)
            }),
        })
    }

    /// Makes an `fma` of a sum or a difference with a product that may also be contracted.
    fn fuse(
        &mut self,
        op: FloatOp,
        operands: &[Operand],
        inputs: [Lowered; 2],
    ) -> Result<Option<Lowered>> {
        for side in [0, 1] {
            let Some(product) = self.syntax.producer(&operands[side]) else { continue };
            // A product from another block may be outside a loop, where it is cheaper left alone.
            let is_near =
                self.binding(&operands[side]).is_some_and(|it| it.block == self.emit.block);
            let contracts = product.flags.contains(Flags::CONTRACT);
            if product.opcode != Opcode::Float(FloatOp::Mul) || !contracts || !is_near {
                continue;
            }
            let [mut factor, other_factor] = self.pair(self.syntax.operands(product.operands))?;
            let mut addend = inputs[1 - side];
            match (op, side) {
                (FloatOp::Sub, 0) => addend = self.negated(addend),
                (FloatOp::Sub, _) => factor = self.negated(factor),
                _ => {}
            }
            return Ok(Some(self.fma([factor, other_factor, addend])));
        }
        Ok(None)
    }

    pub(super) fn fma(&mut self, inputs: [Lowered; 3]) -> Lowered {
        self.map_floats(inputs, Lanes::InPairs, |emit, [a, b, c]| emit.ins().fma(a, b, c))
    }

    fn divide(&mut self, flags: Flags, operands: &[Operand], inputs: [Lowered; 2]) -> Lowered {
        let element = self.types.lanes(operands[0].ty).1;
        let number = |operand: &Operand| match (operand.term, operand.ty) {
            (Term::Bits(bits), TypeId::HALF) => Some(half::f16::from_bits(bits as u16).to_f64()),
            (Term::Bits(bits), TypeId::FLOAT) => Some(f32::from_bits(bits as u32).into()),
            (Term::Bits(bits), TypeId::DOUBLE) => Some(f64::from_bits(bits)),
            _ => None,
        };
        let reciprocal = number(&operands[1]).map(f64::recip).filter(|reciprocal| {
            let exact = number(&operands[1]).is_some_and(|divisor| divisor.to_bits() << 12 == 0);
            let normal = match element {
                TypeId::HALF => half::f16::from_f64(*reciprocal).is_normal(),
                TypeId::FLOAT => (*reciprocal as f32).is_normal(),
                _ => reciprocal.is_normal(),
            };
            normal && (exact || flags.intersects(Flags::RECIPROCAL | Flags::APPROXIMATE))
        });
        self.map_floats(inputs, Lanes::Singly, |emit, [dividend, divisor]| {
            let ty = emit.type_of(dividend);
            let factor = match reciprocal {
                Some(reciprocal) => emit.float(ty, reciprocal),
                // The hardware's `f64` reciprocal has only half the bits.
                None if flags.contains(Flags::APPROXIMATE) && ty != F64 => {
                    emit.gpu_like(GpuOp::NativeRcp, &[divisor])
                }
                None if flags.contains(Flags::LOOSE) && ty == F32 => {
                    return emit.loose_divide(dividend, divisor);
                }
                None => return emit.ins().fdiv(dividend, divisor),
            };
            if number(&operands[0]) == Some(1.0) {
                factor
            } else {
                emit.ins().fmul(dividend, factor)
            }
        })
    }

    pub(super) fn float_compare(
        &mut self,
        condition: FloatCC,
        operands: &[Operand],
    ) -> Result<Lowered> {
        self.float_type(&operands[0])?;
        let inputs = self.pair(operands)?;
        let result = self.types.shaped_like(operands[0].ty, TypeId::I1);
        Ok(self.map(result, inputs, Lanes::Singly, |emit, values| {
            let [left, right] = values.map(|value| emit.widen_bfloat(value));
            emit.ins().fcmp(condition, left, right)
        }))
    }

    pub(super) fn constant_compare(
        &mut self,
        holds: bool,
        operands: &[Operand],
    ) -> Result<Lowered> {
        self.float_type(&operands[0])?;
        let [left, _] = self.pair(operands)?;
        let result = self.types.shaped_like(left.ty, TypeId::I1);
        Ok(self.collect(result, left.range().map(|_| Scalar::Constant(holds.into()))))
    }
}
