//! Casts, which round once, and reinterpreted bits.

use std::cmp::Ordering;

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F32, F64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, Value};
use cranelift_amdgpu::{GpuBuilder, GpuOp};
use cubecl_core::ir::dialect::general::{CastOp, ReinterpretCastOp};

use super::numbers::{Held, Number};
use super::types::{Scalar, Shape};
use super::{Item, Result, Table, Walk, refuse};

pub(super) fn register(table: &mut Table) {
    table.pure::<CastOp>(|walk, op| {
        let shape = walk.result_shape(op)?;
        let cast = walk.cast(walk.number(op, 0)?, shape.scalar)?;
        walk.splat(cast, shape.lanes).done()
    });
    table.pure::<ReinterpretCastOp>(|walk, op| match walk.operand(op, 0)? {
        Item::Number(number) => {
            let (shape, value) = (walk.result_shape(op)?, walk.value(number));
            Number::whole(shape, walk.bitcast(shape.ty(), value)).done()
        }
        // A pointer's type is looked up where it is used.
        pointer @ Item::Pointer(_) => Ok(Some(pointer)),
        _ => refuse("only numbers and pointers into arrays can be reinterpreted"),
    });
}

impl Number {
    /// For one of CLIF's float types.
    pub fn float(shape: Shape, float: f64) -> Self {
        let bits = match shape.scalar.ty() {
            F16 => half::f16::from_f64(float).to_bits().into(),
            F32 => (float as f32).to_bits().into(),
            _ => float.to_bits(),
        };
        Self::constant(shape, bits)
    }
}

impl Walk<'_> {
    pub(super) fn bitcast(&mut self, ty: ir::Type, value: Value) -> Value {
        if self.builder.func.dfg.value_type(value) == ty {
            return value;
        }
        self.builder.ins().bitcast(
            ty,
            MemFlagsData::new().with_endianness(Endianness::Little),
            value,
        )
    }

    pub(super) fn cast(&mut self, number: Number, to: Scalar) -> Result<Number> {
        let Shape { scalar: from, lanes } = number.shape;
        let keeps_bits = from.is_integer() && to.is_integer() && to != Scalar::Bool;
        Ok(match number.held {
            _ if from == to || keeps_bits && from.ty() == to.ty() => {
                Number { shape: to.by(lanes), ..number }
            }
            _ if from == Scalar::Opaque || to == Scalar::Opaque => {
                return refuse("floats of 4 or 6 bits, and UE8M0, can't be converted on AMD GPUs");
            }
            Held::Constant(0) => Number::constant(to.by(lanes), 0),
            Held::Constant(bits) if keeps_bits && !from.is_signed() => {
                Number::constant(to.by(lanes), bits)
            }
            Held::Splat(value) => {
                Number { shape: to.by(lanes), held: Held::Splat(self.convert(value, from, to)) }
            }
            _ => self.map(to, [number], |walk, [lane]| walk.convert(lane, from, to)),
        })
    }

    /// A scalar as a CLIF value of another type.
    pub(super) fn value_as(&mut self, number: Number, to: Scalar) -> Result<Value> {
        self.cast(number, to).map(|number| self.value(number))
    }

    fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        use Scalar::*;
        let ins = self.builder.ins();
        match (from, to) {
            _ if from == to => value,
            (Bfloat, _) => {
                let wide = self.builder.gpu(GpuOp::Bf16ToF32, &[value]);
                self.convert(wide, Scalar::F32, to)
            }
            (Small(format), _) => {
                let wide = self.builder.gpu(GpuOp::F32FromSmall(format), &[value]);
                self.convert(wide, Scalar::F32, to)
            }
            (_, Bfloat | Small(_)) => {
                let single = self.single_to_round(value, from);
                let round = if let Small(format) = to {
                    GpuOp::F32ToSmall(format)
                } else {
                    GpuOp::F32ToBf16
                };
                self.builder.gpu(round, &[single])
            }
            (Float(_), Bool) => {
                let zero = self.float_like(value, 0.0);
                self.builder.ins().fcmp(FloatCC::NotEqual, value, zero)
            }
            (_, Bool) => ins.icmp_imm_u(IntCC::NotEqual, value, 0),
            (Float(from), Float(to)) if from.bits() < to.bits() => ins.fpromote(to, value),
            (Float(_), Float(to)) => ins.fdemote(to, value),
            (Float(_), Signed(to)) => ins.fcvt_to_sint_sat(to, value),
            (Float(_), _) => ins.fcvt_to_uint_sat(to.ty(), value),
            (Bool, Float(_)) => {
                let [one, zero] =
                    [1.0, 0.0].map(|float| self.value(Number::float(to.by(1), float)));
                self.builder.ins().select(value, one, zero)
            }
            (Signed(_), Float(to)) => ins.fcvt_from_sint(to, value),
            (_, Float(to)) => ins.fcvt_from_uint(to, value),
            _ => match from.ty().bits().cmp(&to.ty().bits()) {
                Ordering::Equal => value,
                Ordering::Greater => ins.ireduce(to.ty(), value),
                Ordering::Less if from.is_signed() => ins.sextend(to.ty(), value),
                Ordering::Less => ins.uextend(to.ty(), value),
            },
        }
    }

    /// An `f32` that rounds to a narrower float as the value would.
    fn single_to_round(&mut self, value: Value, from: Scalar) -> Value {
        let op = match from {
            Scalar::Float(F64) => GpuOp::FdemoteToOdd,
            Scalar::Signed(ty) if ty.bits() >= 32 => GpuOp::SintToOdd,
            Scalar::Unsigned(ty) if ty.bits() >= 32 => GpuOp::UintToOdd,
            _ => return self.convert(value, from, Scalar::F32),
        };
        self.builder.gpu(op, &[value])
    }
}
