//! OpenCL's products and lengths of vectors.

use cranelift_amdgpu::cranelift_codegen::ir::InstBuilder;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::FloatCC;

use super::opencl::OpenClFn;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::value::{Lanes, Lowered, Scalar};
use crate::syntax::Operand;
use crate::types::TypeId;

impl Lowering<'_, '_> {
    fn dot_product(&mut self, [left, right]: [Lowered; 2]) -> Lowered {
        let element = self.types.lanes(left.ty).1;
        let lanes = |index| [left, right].map(|vector| vector.part(element, index, 1));
        let first = self.map_floats(lanes(0), Lanes::Singly, |emit, [left, right]| {
            emit.ins().fmul(left, right)
        });
        (1..left.len as usize)
            .map(lanes)
            .fold(first, |sum, [left, right]| self.fma([left, right, sum]))
    }

    /// A vector times a power of two that keeps its squares in range, and that power's inverse.
    fn scale_for_squaring(&mut self, vector: Lowered) -> [Lowered; 2] {
        let sum = self.dot_product([vector; 2]);
        let half_range: f64 = match sum.ty {
            TypeId::HALF => 1024.0,
            TypeId::DOUBLE => 2_f64.powi(600),
            _ => 2_f64.powi(86),
        };
        let [scale, inverse] = [half_range, half_range.recip()].map(|when_small| {
            self.map_floats([sum], Lanes::Singly, |emit, [sum]| {
                let ty = emit.type_of(sum);
                let [low, high] =
                    [half_range.recip(), f64::INFINITY].map(|bound| emit.float(ty, bound));
                let is_small = emit.ins().fcmp(FloatCC::LessThan, sum, low);
                let is_large = emit.ins().fcmp(FloatCC::Equal, sum, high);
                let [small, large, one] =
                    [when_small, when_small.recip(), 1.0].map(|factor| emit.float(ty, factor));
                let otherwise = emit.ins().select(is_large, large, one);
                emit.ins().select(is_small, small, otherwise)
            })
        });
        [self.product([vector, scale]), inverse]
    }

    fn product(&mut self, factors: [Lowered; 2]) -> Lowered {
        self.map_floats(factors, Lanes::Singly, |emit, [left, right]| emit.ins().fmul(left, right))
    }

    pub(super) fn geometric(
        &mut self,
        function: OpenClFn,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        self.float_type(&arguments[0])?;
        let vector = match function {
            OpenClFn::Dot => return self.alike(arguments).map(|vectors| self.dot_product(vectors)),
            OpenClFn::Cross => return self.cross_product(arguments),
            OpenClFn::Distance => {
                let points = self.alike(arguments)?;
                self.map_floats(points, Lanes::InPairs, |emit, [from, to]| {
                    emit.ins().fsub(from, to)
                })
            }
            _ => self.alike::<1>(arguments)?[0],
        };
        let [scaled, inverse] = self.scale_for_squaring(vector);
        let sum = self.dot_product([scaled; 2]);
        if function != OpenClFn::Normalize {
            let length = self.map_floats([sum], Lanes::Singly, |emit, [sum]| emit.ins().sqrt(sum));
            return Ok(self.product([length, inverse]));
        }
        // Beside an infinite element, which counts as 1, the finite ones count as 0.
        let scaled = self.map_floats([scaled, sum], Lanes::Singly, |emit, [element, sum]| {
            let ty = emit.type_of(sum);
            let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|it| emit.float(ty, it));
            let magnitude = emit.ins().fabs(element);
            let [is_infinite, has_infinite] =
                [magnitude, sum].map(|it| emit.ins().fcmp(FloatCC::Equal, it, infinity));
            let unit = emit.ins().select(is_infinite, one, zero);
            let unit = emit.ins().fcopysign(unit, element);
            emit.ins().select(has_infinite, unit, element)
        });
        let sum = self.dot_product([scaled; 2]);
        // The zero vector stays as it is.
        let factor = self.map_floats([sum], Lanes::Singly, |emit, [sum]| {
            let (zero, factor) = (emit.float(emit.type_of(sum), 0.0), emit.reciprocal_sqrt(sum));
            let is_zero = emit.ins().fcmp(FloatCC::Equal, sum, zero);
            emit.ins().select(is_zero, zero, factor)
        });
        Ok(self.product([scaled, factor]))
    }

    fn cross_product(&mut self, arguments: &[Operand]) -> Result<Lowered> {
        let [left, right] = self.alike(arguments)?;
        if !matches!(left.len, 3 | 4) {
            return Err(self.wrong_type(&arguments[0], "a vector of 3 or 4 floats"));
        }
        let mut turned = |vector: Lowered, by: usize| {
            let lanes = [0, 1, 2].map(|lane| self.scalar(vector, (lane + by) % 3));
            self.collect(
                vector.ty,
                lanes.into_iter().chain([Scalar::Constant(0)]).take(vector.len as usize),
            )
        };
        let inputs = [turned(left, 1), turned(right, 2), turned(left, 2), turned(right, 1)];
        Ok(self.map_floats(inputs, Lanes::Singly, |emit, [a, b, c, d]| {
            let (plus, minus) = (emit.ins().fmul(a, b), emit.ins().fmul(c, d));
            emit.ins().fsub(plus, minus)
        }))
    }
}
