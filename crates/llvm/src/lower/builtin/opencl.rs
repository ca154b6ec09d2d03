//! OpenCL's conversions, vector accesses, relational and geometric functions.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::float::FloatFn;
use super::integer::Sign;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::memory::Place;
use crate::lower::value::{Lanes, Lowered, Scalar};
use crate::syntax::{Cast, Flags, Operand};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq)]
pub enum OpenClFn {
    Convert(Conversion),
    Load(Format),
    Select,
    BitSelect,
    Any,
    All,
    Dot,
    Length,
    Distance,
    Normalize,
    Cross,
}

/// A `convert_*` function.
#[derive(Clone, Copy, PartialEq)]
pub struct Conversion {
    pub from: Sign,
    pub to: Sign,
    pub saturates: bool,
    /// How a float becomes whole, if not toward zero.
    pub rounding: Option<FloatFn>,
}

/// What `vload*` and `vstore*` find in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Same,
    Half,
}

impl Emitter {
    /// Limits an integer of `from` bits to what one of `to` bits can hold.
    fn limit(&mut self, mut value: Value, from: u32, to: u32, signs: Conversion) -> Value {
        if signs.from == Sign::Signed && signs.to == Sign::Signed {
            return if to < from { self.clamp_to_width(value, to, Sign::Signed) } else { value };
        }
        if signs.from == Sign::Signed {
            let zero = self.like(value, 0);
            value = self.ins().smax(value, zero);
        }
        let magnitude = to - u32::from(signs.to == Sign::Signed && to > 1);
        if magnitude < from { self.clamp_to_width(value, magnitude, Sign::Unsigned) } else { value }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn opencl_function(
        &mut self,
        function: OpenClFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let first = self.argument_at(arguments, 0)?;
        match function {
            OpenClFn::Convert(conversion) => self.convert(conversion, result, first),
            OpenClFn::Load(format) => {
                let stored = self.stored_type(format, result);
                let place = self.vector_place(arguments, stored)?;
                let value = self.read_value(place, stored)?;
                Ok(self.convert_floats(value, result))
            }
            OpenClFn::Select => {
                let (arms, conditions) =
                    (self.alike::<2>(arguments)?, self.argument_at(arguments, 2)?);
                let conditions = self.truths(conditions, arms[0].len > 1)?;
                let shape = self.types.shaped_like(first.ty, TypeId::I1);
                if conditions.ty != shape || self.lane_bits(first.ty) == 0 {
                    return Err(self.wrong_type(&arguments[2], "a condition for each lane"));
                }
                Ok(self.map(
                    first.ty,
                    [conditions, arms[1], arms[0]],
                    Lanes::Singly,
                    |emit, [condition, then, otherwise]| {
                        emit.ins().select(condition, then, otherwise)
                    },
                ))
            }
            OpenClFn::BitSelect => {
                self.integer_bits(first).map(drop).or_else(|_| self.float_type(first).map(drop))?;
                let inputs: [_; 3] = self.alike(arguments)?;
                Ok(self.map(first.ty, inputs, Lanes::Singly, |emit, values| {
                    let ty = emit.type_of(values[0]);
                    let [clear, set, mask] = values.map(|value| emit.bitcast(value, ty.as_int()));
                    let bits = emit.ins().bitselect(mask, set, clear);
                    emit.bitcast(bits, ty)
                }))
            }
            OpenClFn::Any | OpenClFn::All => {
                let truths = self.truths(first, true)?;
                let mut outcome = self.lane(truths, 0);
                for lane in 1..truths.len as usize {
                    let truth = self.lane(truths, lane);
                    let ins = self.emit.ins();
                    outcome = if function == OpenClFn::Any {
                        ins.bor(outcome, truth)
                    } else {
                        ins.band(outcome, truth)
                    };
                }
                let outcome = self.emit.resize(outcome, I32);
                Ok(self.unpack(TypeId::I32, outcome))
            }
            _ => self.geometric(function, arguments),
        }
    }

    /// Which lanes count as true: the negative ones `by_sign`, and otherwise all but zero.
    fn truths(&mut self, operand: &Operand, by_sign: bool) -> Result<Lowered> {
        let (bits, value) = (self.integer_bits(operand)?, self.operand(operand)?);
        let condition = if by_sign { IntCC::SignedLessThan } else { IntCC::NotEqual };
        let ty = self.types.shaped_like(operand.ty, TypeId::I1);
        Ok(self.map(ty, [value], Lanes::Singly, |emit, [value]| {
            let zero = emit.like(value, 0);
            emit.compare(condition, bits, value, zero)
        }))
    }

    fn convert(
        &mut self,
        conversion: Conversion,
        to: TypeId,
        operand: &Operand,
    ) -> Result<Lowered> {
        let is_integer = |ty| matches!(self.types.get(self.types.lanes(ty).1), Type::Int(_));
        let (from_integer, to_integer) = (is_integer(operand.ty), is_integer(to));
        let (from, signed) = (self.lane_bits(operand.ty), conversion.from == Sign::Signed);
        if !to_integer {
            return match from.cmp(&self.lane_bits(to)) {
                _ if from_integer => {
                    self.cast(if signed { Cast::SiToFp } else { Cast::UiToFp }, operand, to)
                }
                std::cmp::Ordering::Less => self.cast(Cast::FpExt, operand, to),
                std::cmp::Ordering::Equal => self.operand(operand),
                std::cmp::Ordering::Greater => self.cast(Cast::FpTrunc, operand, to),
            };
        }
        let mut value = self.operand(operand)?;
        let bits = self.result_bits(to, value)?;
        if !from_integer {
            self.float_type(operand)?;
            if let Some(rounding) = conversion.rounding {
                value =
                    self.float_function(rounding, Flags::empty(), std::slice::from_ref(operand))?;
            }
        }
        Ok(self.map(to, [value], Lanes::Singly, |emit, [value]| {
            match (from_integer, conversion.saturates) {
                (false, true) => emit.saturate(value, bits, conversion.to),
                (false, false) => emit.float_to_integer(value, bits, conversion.to == Sign::Signed),
                (true, saturates) => {
                    let value =
                        if saturates { emit.limit(value, from, bits, conversion) } else { value };
                    emit.convert(value, from, bits, signed)
                }
            }
        }))
    }

    fn stored_type(&mut self, format: Format, ty: TypeId) -> TypeId {
        let is_float = matches!(self.types.lanes(ty).1, TypeId::FLOAT | TypeId::DOUBLE);
        if format == Format::Half && is_float {
            self.types.shaped_like(ty, TypeId::HALF)
        } else {
            ty
        }
    }

    fn convert_floats(&mut self, value: Lowered, to: TypeId) -> Lowered {
        if value.ty == to {
            return value;
        }
        let lane = self.clif_type(to);
        self.map(to, [value], Lanes::Singly, |emit, [value]| emit.convert_float(value, lane))
    }

    /// The arguments are an index and a pointer. Vectors lie without padding, aligned as a lane is.
    fn vector_place(&mut self, arguments: &[Operand], ty: TypeId) -> Result<Place> {
        let [index] = self.scalar_arguments(arguments, [TypeId::I64])?;
        let (lanes, element) = self.types.lanes(ty);
        let (start, element) =
            (self.pointer(self.argument_at(arguments, 1)?)?, self.layout(element)?);
        let stride = self.emit.like(index, lanes as i128 * i128::from(element.size));
        let offset = self.emit.ins().imul(index, stride);
        Ok(self.indexed(Place::new(start, element.align), offset, element.align))
    }

    pub(super) fn vector_store(&mut self, format: Format, arguments: &[Operand]) -> Result<()> {
        let [value] = self.alike(arguments)?;
        let stored = self.stored_type(format, value.ty);
        let (value, place) =
            (self.convert_floats(value, stored), self.vector_place(&arguments[1..], stored)?);
        self.write_value(place, value);
        Ok(())
    }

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

    fn geometric(&mut self, function: OpenClFn, arguments: &[Operand]) -> Result<Lowered> {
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
