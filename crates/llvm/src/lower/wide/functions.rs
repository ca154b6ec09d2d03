//! LLVM's integer intrinsics on wide integers.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::limbs::Limbs;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::builtin::{IntFn, Sign};
use crate::lower::value::Lowered;
use crate::syntax::{IntOp, Operand};
use crate::types::TypeId;

impl Lowering<'_, '_> {
    pub(in crate::lower) fn wide_function(
        &mut self,
        function: IntFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use IntFn::*;
        let (ty, bits) = (arguments[0].ty, self.total_bits(arguments[0].ty));
        let less = |sign| {
            if sign == Sign::Signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan }
        };
        let limbs = match function {
            Abs | CountOnes | LeadingZeros | TrailingZeros | SwapBytes | ReverseBits => {
                let value = self.operand(&arguments[0])?;
                let limbs = self.limbs(value, value.len as usize, function == Abs);
                self.wide_unary(function, bits, limbs)
            }
            Min(sign) | Max(sign) | ThreeWay(sign) => {
                self.argument_at(arguments, 1)?;
                let [left, right] = self.limb_pair(arguments, 0, sign == Sign::Signed)?;
                let is_less = self.emit.compare_limbs(less(sign), [&left, &right]);
                match function {
                    Min(_) => self.emit.select_limbs(is_less, [&left, &right]),
                    Max(_) => self.emit.select_limbs(is_less, [&right, &left]),
                    _ => {
                        let is_greater = self.emit.compare_limbs(less(sign), [&right, &left]);
                        let order = self.emit.ins().isub(is_greater, is_less);
                        let width = self.integer_bits(&Operand { ty: result, ..arguments[0] })?;
                        let order = self.emit.convert(order, I8.bits(), width, true);
                        return Ok(self.unpack(self.types.lanes(result).1, order));
                    }
                }
            }
            Overflowing(op, sign) => {
                let (wrapped, overflowed, _) = self.wide_checked(op, sign, arguments)?;
                let overflowed = self.unpack(TypeId::I1, overflowed);
                return Ok(self.pair_of([wrapped, overflowed]));
            }
            Saturating(op, sign) => {
                let (wrapped, overflowed, is_negative) = self.wide_checked(op, sign, arguments)?;
                let wrapped = self.limbs(wrapped, wrapped.len as usize, false);
                let mut bound = vec![self.emit.ins().bnot(is_negative); wrapped.len()];
                if let Some(last) = bound.last_mut().filter(|_| sign == Sign::Signed) {
                    *last = self.emit.ins().bxor_imm_u(*last, 1 << ((bits - 1) % 32));
                }
                self.emit.select_limbs(overflowed, [&bound, &wrapped])
            }
            FunnelLeft | FunnelRight => {
                self.wide_funnel(function == FunnelLeft, bits, arguments)?
            }
            _ => return Err(self.unsupported_type(&arguments[0], "an integer of at most 128 bits")),
        };
        Ok(self.narrow_limbs(&limbs, ty))
    }

    fn wide_unary(&mut self, function: IntFn, bits: u32, limbs: Limbs) -> Limbs {
        let (emit, spare) = (&mut self.emit, 32 * limbs.len() as u32 - bits);
        let count = match function {
            IntFn::Abs => {
                let sign = emit.sign_limb(&limbs);
                return emit.apply_sign(&limbs, sign);
            }
            IntFn::CountOnes => limbs.iter().fold(emit.constant(I32, 0), |sum, &limb| {
                let ones = emit.ins().popcnt(limb);
                emit.ins().iadd(sum, ones)
            }),
            IntFn::LeadingZeros => {
                let zeros = emit.leading_zeros(&limbs);
                emit.add_constant(zeros, -i64::from(spare))
            }
            IntFn::TrailingZeros => {
                let zeros = emit.count_zeros(&limbs, |emit, limb| emit.ins().ctz(limb));
                let most = emit.constant(I32, bits.into());
                emit.ins().umin(zeros, most)
            }
            _ => {
                let turn = |&limb| match function {
                    IntFn::SwapBytes => emit.ins().bswap(limb),
                    _ => emit.ins().bitrev(limb),
                };
                let turned: Limbs = limbs.iter().rev().map(turn).collect();
                let (zero, spare) = (emit.constant(I32, 0), emit.constant(I32, spare.into()));
                return emit.shift_limbs_right(&turned, zero, spare);
            }
        };
        vec![count]
    }

    /// The wrapped result, whether it differs from the true one, and that one's sign as a limb.
    fn wide_checked(
        &mut self,
        op: IntOp,
        sign: Sign,
        arguments: &[Operand],
    ) -> Result<(Lowered, Value, Value)> {
        self.argument_at(arguments, 1)?;
        let (ty, signed) = (arguments[0].ty, sign == Sign::Signed);
        let spare = if op == IntOp::Mul { self.count_scalars(ty)? } else { 1 };
        let [left, right] = self.limb_pair(arguments, spare, signed)?;
        let exact = match op {
            IntOp::Mul => self.emit.multiply_limbs([&left, &right]),
            _ => self.emit.add_limbs([&left, &right], op == IntOp::Sub),
        };
        let wrapped = self.narrow_limbs(&exact, ty);
        let extended = self.limbs(wrapped, exact.len(), signed);
        Ok((wrapped, self.emit.limbs_differ([&exact, &extended]), self.emit.sign_limb(&exact)))
    }

    fn wide_funnel(&mut self, leftwards: bool, bits: u32, arguments: &[Operand]) -> Result<Limbs> {
        let [high, low, amount] =
            self.alike(arguments)?.map(|it| self.limbs(it, it.len as usize, false));
        let emit = &mut self.emit;
        let (width, zero) = (emit.constant(I32, bits.into()), emit.constant(I32, 0));
        // The remainder of the whole amount, by Horner's rule.
        let base = emit.constant(I32, (1 << 32) % u64::from(bits));
        let amount = amount.iter().rfold(zero, |rest, &limb| {
            let (scaled, limb) = (emit.ins().imul(rest, base), emit.ins().urem(limb, width));
            let sum = emit.ins().iadd(scaled, limb);
            emit.ins().urem(sum, width)
        });
        let rest = emit.ins().isub(width, amount);
        let (up, down) = if leftwards { (amount, rest) } else { (rest, amount) };
        let (upper, lower) =
            (emit.shift_limbs_left(&high, up), emit.shift_limbs_right(&low, zero, down));
        let joined =
            emit.zip_limbs([&upper, &lower], |emit, upper, lower| emit.ins().bor(upper, lower));
        Ok(emit.select_limbs(amount, [&joined, if leftwards { &high } else { &low }]))
    }
}
