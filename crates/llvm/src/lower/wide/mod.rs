//! Integers of over 128 bits, which bit-fields, `_BitInt` and mixed overflow checks produce.
//!
//! Such a value is a list of 32-bit [`limbs`], of which the last may be narrower. So it is loaded,
//! stored and passed on as a struct of those would be, and only what computes with it is here.

mod functions;
mod limbs;

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F64, I16, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use self::limbs::Limbs;
use super::Lowering;
use super::cast::BitString;
use super::value::{Lowered, Scalar};
use crate::error::Result;
use crate::syntax::{Cast, IntOp, Operand};
use crate::types::{Type, TypeId, limb_widths};

impl Lowering<'_, '_> {
    #[inline]
    pub(super) fn is_wide(&self, ty: TypeId) -> bool {
        matches!(self.types.get(ty), Type::WideInt(_))
    }

    /// The bits of an integer, a float or a vector of those, or else 0.
    fn total_bits(&self, ty: TypeId) -> u32 {
        match self.types.get(self.types.lanes(ty).1) {
            Type::WideInt(bits) => bits,
            Type::Pointer(_) => 0,
            _ => self.lane_bits(ty).saturating_mul(self.types.lanes(ty).0 as u32),
        }
    }

    /// Any value's bits in `count` limbs, which cuts or extends it.
    fn limbs(&mut self, value: Lowered, count: usize, signed: bool) -> Limbs {
        let bits = self.total_bits(value.ty);
        let string = match self.is_wide(value.ty) {
            true => (limb_widths(bits).enumerate())
                .map(|(index, width)| {
                    (self.materialize(self.scalar(value, index), self.types.limb(width)), width)
                })
                .collect(),
            false => self.bit_string(value),
        };
        let whole = self.emit.regroup(&string, limb_widths(bits).map(|_| 32));
        let mut limbs: Limbs = whole.into_iter().map(|(limb, _)| limb).collect();
        let mut fill = self.emit.constant(I32, 0);
        if let Some(last) = limbs.last_mut().filter(|_| signed) {
            *last = self.emit.signed(*last, (bits - 1) % 32 + 1);
            fill = self.emit.sign_limb(&limbs);
        }
        limbs.resize(count, fill);
        limbs
    }

    /// The low bits of some limbs as a value of type `ty`.
    fn narrow_limbs(&mut self, limbs: &[Value], ty: TypeId) -> Lowered {
        let string: BitString = limbs.iter().map(|&limb| (limb, 32)).collect();
        let Type::WideInt(bits) = self.types.get(ty) else {
            return self.read_bit_string(&string, ty);
        };
        let limbs = self.emit.regroup(&string, limb_widths(bits));
        self.collect(ty, limbs.into_iter().map(|(limb, _)| Scalar::Value(limb)))
    }

    /// Two operands of one type, each with `spare` more limbs than it needs.
    fn limb_pair(
        &mut self,
        operands: &[Operand],
        spare: usize,
        signed: bool,
    ) -> Result<[Limbs; 2]> {
        Ok(self.pair(operands)?.map(|value| self.limbs(value, value.len as usize + spare, signed)))
    }

    pub(super) fn wide_arithmetic(&mut self, op: IntOp, operands: &[Operand]) -> Result<Lowered> {
        use IntOp::*;
        let divides = matches!(op, UDiv | SDiv | URem | SRem);
        let signed = matches!(op, AShr | SDiv | SRem);
        let [left, right] = self.limb_pair(operands, divides.into(), signed)?;
        let (both, emit) = ([&left[..], &right], &mut self.emit);
        let result = match op {
            And | Or | Xor => {
                emit.zip_limbs(both, |emit, left, right| emit.integer(op, 32, left, right))
            }
            Add | Sub => emit.add_limbs(both, op == Sub),
            Mul => emit.multiply_limbs(both),
            Shl => emit.shift_limbs_left(&left, right[0]),
            LShr | AShr => {
                let fill = if signed { emit.sign_limb(&left) } else { emit.constant(I32, 0) };
                emit.shift_limbs_right(&left, fill, right[0])
            }
            UDiv | SDiv | URem | SRem => {
                let signs = both.map(|limbs| emit.sign_limb(limbs));
                let magnitudes = [0, 1].map(|index| emit.apply_sign(both[index], signs[index]));
                let [quotient, remainder] = emit.divide_limbs([&magnitudes[0], &magnitudes[1]]);
                match op {
                    URem | SRem => emit.apply_sign(&remainder, signs[0]),
                    _ => {
                        let sign = emit.ins().bxor(signs[0], signs[1]);
                        emit.apply_sign(&quotient, sign)
                    }
                }
            }
        };
        Ok(self.narrow_limbs(&result, operands[0].ty))
    }

    pub(super) fn wide_compare(
        &mut self,
        condition: IntCC,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let [left, right] = self.limb_pair(operands, 0, condition != condition.unsigned())?;
        let outcome = self.emit.compare_limbs(condition, [&left, &right]);
        Ok(self.unpack(TypeId::I1, outcome))
    }

    /// A cast of which at least one side is wide.
    pub(super) fn wide_cast(
        &mut self,
        cast: Cast,
        operand: &Operand,
        to: TypeId,
    ) -> Result<Lowered> {
        let mut value = self.operand(operand)?;
        self.count_scalars(to)?;
        let [from_kind, to_kind] = [value.ty, to].map(|ty| self.types.get(ty));
        let is_integer = |kind| matches!(kind, Type::Int(_) | Type::WideInt(_));
        let is_float =
            |kind| matches!(kind, Type::Half | Type::BFloat | Type::Float | Type::Double);
        let (from, bits) = (self.total_bits(value.ty), self.total_bits(to));
        let resizes = is_integer(from_kind) && is_integer(to_kind);
        match cast {
            Cast::Bits if from == bits => {}
            Cast::Trunc if resizes && bits < from => {}
            Cast::ZExt | Cast::SExt if resizes && bits > from => {}
            Cast::PtrToInt if matches!(from_kind, Type::Pointer(_)) => {
                value = self.cast(cast, operand, TypeId::I64)?;
            }
            Cast::IntToPtr if matches!(to_kind, Type::Pointer(..=5)) => {
                let (limbs, address) = (self.limbs(value, 2, false), self.bits_type(to));
                let address = self.narrow_limbs(&limbs, address);
                return Ok(self.bits_to_pointers(address, to));
            }
            Cast::UiToFp | Cast::SiToFp if is_float(to_kind) => {
                return Ok(self.wide_to_float(value, cast == Cast::SiToFp, to));
            }
            Cast::FpToUi | Cast::FpToSi if is_float(from_kind) => {
                return Ok(self.float_to_wide(value, to));
            }
            _ => return self.refuse_cast(operand, to),
        }
        let limbs = self.limbs(value, bits.div_ceil(32) as usize, cast == Cast::SExt);
        Ok(self.narrow_limbs(&limbs, to))
    }

    fn wide_to_float(&mut self, value: Lowered, signed: bool, to: TypeId) -> Lowered {
        let (limbs, ty) = (self.limbs(value, value.len as usize + 1, signed), self.clif_type(to));
        let emit = &mut self.emit;
        let sign = emit.sign_limb(&limbs);
        let magnitude = emit.apply_sign(&limbs, sign);
        let (leading, dropped) = emit.leading_bits(&magnitude);
        let rounded = emit.integer_to_float(leading, 64, false, ty);
        // Scaling what is already rounded is exact, or else overflows.
        let wide = if matches!(ty, F16 | I16) { emit.convert_float(rounded, F64) } else { rounded };
        let scaled = emit.gpu_like(GpuOp::Ldexp, &[wide, dropped]);
        let negated = emit.ins().fneg(scaled);
        let result = emit.ins().select(sign, negated, scaled);
        let result = emit.convert_float(result, ty);
        self.unpack(to, result)
    }

    /// A float out of range gives poison, so one way serves both signs.
    fn float_to_wide(&mut self, value: Lowered, to: TypeId) -> Lowered {
        let (float, count) = (self.lane(value, 0), self.total_bits(to).div_ceil(32));
        let emit = &mut self.emit;
        let double = emit.convert_float(float, F64);
        let (exponent, zero) = (emit.gpu(GpuOp::FrexpExp, I32, &[double]), emit.constant(I32, 0));
        let excess = emit.add_constant(exponent, -64);
        let excess = emit.ins().smax(excess, zero);
        let (magnitude, down) = (emit.ins().fabs(double), emit.ins().ineg(excess));
        let leading = emit.gpu_like(GpuOp::Ldexp, &[magnitude, down]);
        let leading = emit.ins().fcvt_to_uint(I64, leading);
        let limbs = emit.regroup(&[(leading, 64)].into_iter().collect(), (0..count).map(|_| 32));
        let limbs: Limbs = limbs.into_iter().map(|(limb, _)| limb).collect();
        let magnitude = emit.shift_limbs_left(&limbs, excess);
        let bits = emit.bitcast(double, I64);
        let sign = emit.ins().sshr_imm_u(bits, 63);
        let sign = emit.resize(sign, I32);
        let limbs = emit.apply_sign(&magnitude, sign);
        self.narrow_limbs(&limbs, to)
    }
}
