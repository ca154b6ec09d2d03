//! Functions of integers that are plain arithmetic at twice the width: fixed-point products and
//! quotients, and OpenCL's means, distances and saturating sums of products.

use cranelift_amdgpu::cranelift_codegen::ir::InstBuilder;

use super::integer::Sign;
use crate::error::{Result, bail};
use crate::lower::Lowering;
use crate::lower::value::{Lanes, Lowered, container};
use crate::syntax::{IntOp, Operand};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
pub enum WideningFn {
    /// With the number of bits after the point as the third argument, and whether it saturates.
    FixedProduct(bool),
    FixedQuotient(bool),
    /// Rounded up, or down.
    Mean(bool),
    Distance,
    HighProductPlus,
    SaturatingProductPlus,
    /// The two as the halves of one.
    Join,
}

impl Lowering<'_, '_> {
    pub(super) fn widening_function(
        &mut self,
        function: WideningFn,
        sign: Sign,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use WideningFn::*;
        let (bits, is_signed) =
            (self.integer_bits(self.argument_at(arguments, 0)?)?, sign == Sign::Signed);
        if bits > 64 {
            return Err(self.unsupported_type(&arguments[0], "an integer of up to 64 bits"));
        }
        let [first, second] = self.alike(arguments)?;
        let third = match function {
            HighProductPlus | SaturatingProductPlus => self.alike::<3>(arguments)?[2],
            _ => first,
        };
        let scale = match function {
            FixedProduct(_) | FixedQuotient(_) => self.immediate_at(arguments, 2)?,
            _ => 0,
        };
        if scale > bits.into() {
            bail!(arguments[2].at, "an `i{bits}` can't have {scale} bits after its point");
        }
        let (wide, kept) = (container(2 * bits).bits(), self.result_bits(result, first)?);
        let (shift, divide) =
            if is_signed { (IntOp::AShr, IntOp::SDiv) } else { (IntOp::LShr, IntOp::UDiv) };
        Ok(self.map(result, [first, second, third], Lanes::Singly, |emit, values| {
            let [a, b, c] = values.map(|value| emit.convert(value, bits, wide, is_signed));
            let [one, width, scale] =
                [1, bits.into(), scale.into()].map(|it: i128| emit.like(a, it));
            let mut apply = |op, left, right| emit.integer(op, wide, left, right);
            let exact = match function {
                FixedQuotient(_) => {
                    let dividend = apply(IntOp::Shl, a, scale);
                    apply(divide, dividend, b)
                }
                Mean(rounds_up) => {
                    let sum = apply(IntOp::Add, a, b);
                    let sum = if rounds_up { apply(IntOp::Add, sum, one) } else { sum };
                    apply(shift, sum, one)
                }
                Distance => {
                    let difference = apply(IntOp::Sub, a, b);
                    emit.ins().iabs(difference)
                }
                Join => {
                    let (high, low) = (apply(IntOp::Shl, a, width), emit.wrap(b, bits));
                    emit.ins().bor(high, low)
                }
                FixedProduct(_) | HighProductPlus | SaturatingProductPlus => {
                    let product = apply(IntOp::Mul, a, b);
                    let kept = apply(
                        shift,
                        product,
                        if function == HighProductPlus { width } else { scale },
                    );
                    if matches!(function, FixedProduct(_)) {
                        kept
                    } else {
                        apply(IntOp::Add, kept, c)
                    }
                }
            };
            let saturates = matches!(
                function,
                FixedProduct(true) | FixedQuotient(true) | SaturatingProductPlus
            );
            let exact = if saturates { emit.clamp_to_width(exact, bits, sign) } else { exact };
            emit.convert(exact, wide, kept, false)
        }))
    }
}
