//! OpenCL's conversions, vector accesses, shuffles, and functions of conditions and of pointers.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::float::FloatFn;
use super::integer::Sign;
use super::rounding::Direction;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::memory::Place;
use crate::lower::value::{Lanes, Lowered};
use crate::syntax::{Flags, Operand};
use crate::types::{Type, TypeId, space};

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
    Shuffle,
    /// A flat pointer as one in this address space, or null if it isn't there.
    Narrow(u32),
    FenceFor,
}

/// A `convert_*` function.
#[derive(Clone, Copy, PartialEq)]
pub struct Conversion {
    pub from: Sign,
    pub to: Sign,
    pub saturates: bool,
    /// By default, toward zero for an integer and to nearest for a float.
    pub rounding: Option<Direction>,
}

/// What `vload*` and `vstore*` find in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Same,
    /// In the aligned forms, a vector of three takes the room of four.
    Half {
        rounding: Direction,
        is_aligned: bool,
    },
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
                let place = self.vector_place(format, arguments, stored)?;
                let value = self.read_value(place, stored)?;
                Ok(self.convert_floats(value, result, Direction::Nearest))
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
            OpenClFn::Shuffle => self.shuffle_by_mask(result, arguments),
            OpenClFn::Narrow(_) | OpenClFn::FenceFor => self.by_aperture(function, first),
            _ => self.geometric(function, arguments),
        }
    }

    /// The last argument picks lanes from the one or two before it, modulo their number.
    fn shuffle_by_mask(&mut self, result: TypeId, arguments: &[Operand]) -> Result<Lowered> {
        let (mask, sources) = (
            self.argument_at(arguments, arguments.len().clamp(2, 3) - 1)?,
            &arguments[..arguments.len().min(3) - 1],
        );
        let element = self.types.lanes(result).1;
        let mut lanes = Vec::new();
        for index in 0..sources.len() {
            let vector = self.lanes_of(sources, index, element)?;
            lanes.extend(vector.into_iter().map(|lane| self.materialize(lane, element)));
        }
        let (_, indices) = (self.integer_bits(mask)?, self.operand(mask)?);
        if !lanes.len().is_power_of_two()
            || lanes.len() > 32
            || indices.len as usize != self.types.lanes(result).0
        {
            return Err(self.wrong_type(mask, "an index for each lane, into 2 to 32 lanes"));
        }
        self.charge(lanes.len() * indices.len as usize)?;
        Ok(self.map(result, [indices], Lanes::Singly, |emit, [index]| {
            let (index, mut left) = (emit.resize(index, I32), lanes.clone());
            for bit in 0..lanes.len().ilog2() {
                let is_odd = emit.ins().band_imm_u(index, 1 << bit);
                left = left
                    .chunks(2)
                    .map(|pair| emit.ins().select(is_odd, pair[1], pair[0]))
                    .collect();
            }
            left[0]
        }))
    }

    fn by_aperture(&mut self, function: OpenClFn, pointer: &Operand) -> Result<Lowered> {
        let flat = self.value(pointer, TypeId::FLAT_POINTER)?;
        let [in_lds, on_stack] =
            [GpuOp::IsLds, GpuOp::IsScratch].map(|op| self.emit.gpu(op, I8, &[flat]));
        let OpenClFn::Narrow(to) = function else {
            let [local, global] = [1, 2].map(|flag| self.emit.constant(I32, flag));
            let flags = self.emit.ins().select(in_lds, local, global);
            return Ok(self.unpack(TypeId::I32, flags));
        };
        let (null, in_either) = (self.emit.constant(I64, 0), self.emit.ins().bor(in_lds, on_stack));
        let kept = match to {
            space::LDS => self.emit.ins().select(in_lds, flat, null),
            space::PRIVATE => self.emit.ins().select(on_stack, flat, null),
            _ => self.emit.ins().select(in_either, null, flat),
        };
        let kept = self.unpack(TypeId::FLAT_POINTER, kept);
        let (narrow, ty) =
            (self.change_space(kept, 0, space::FLAT, to)?, self.types.intern(Type::Pointer(to)));
        Ok(self.single(ty, narrow))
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
        let mut value = self.operand(operand)?;
        if !to_integer {
            let is_number =
                self.is_float(value.ty) || from_integer && matches!(from, 8 | 16 | 32 | 64);
            if !is_number || !self.is_float(to) || self.types.lanes(to).0 != value.len as usize {
                return self.refuse_cast(operand, to);
            }
            let (rounding, lane) =
                (conversion.rounding.unwrap_or(Direction::Nearest), self.clif_type(to));
            return Ok(match from_integer {
                true => self.map(to, [value], Lanes::Singly, |emit, [it]| {
                    emit.round_integer(it, signed, lane, rounding)
                }),
                false => self.convert_floats(value, to, rounding),
            });
        }
        let bits = self.result_bits(to, value)?;
        if !from_integer {
            self.float_type(operand)?;
            if let Some(direction @ (Direction::Nearest | Direction::Outward(_))) =
                conversion.rounding
            {
                let rounding = match direction {
                    Direction::Nearest => FloatFn::Nearest,
                    Direction::UP => FloatFn::Ceil,
                    _ => FloatFn::Floor,
                };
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
        if format != Format::Same && is_float {
            self.types.shaped_like(ty, TypeId::HALF)
        } else {
            ty
        }
    }

    fn convert_floats(&mut self, value: Lowered, to: TypeId, rounding: Direction) -> Lowered {
        if value.ty == to {
            return value;
        }
        let lane = self.clif_type(to);
        self.map(to, [value], Lanes::Singly, |emit, [value]| emit.demote(value, lane, rounding))
    }

    /// The arguments are an index and a pointer. Vectors lie without padding, aligned as a lane is.
    fn vector_place(&mut self, format: Format, arguments: &[Operand], ty: TypeId) -> Result<Place> {
        let [index] = self.scalar_arguments(arguments, [TypeId::I64])?;
        let (mut lanes, element) = self.types.lanes(ty);
        if let Format::Half { is_aligned: true, .. } = format {
            lanes = lanes.next_power_of_two();
        }
        let (start, element) =
            (self.pointer(self.argument_at(arguments, 1)?)?, self.layout(element)?);
        let stride = self.emit.like(index, lanes as i128 * i128::from(element.size));
        let offset = self.emit.ins().imul(index, stride);
        Ok(self.indexed(Place::new(start, element.align), offset, element.align))
    }

    pub(super) fn vector_store(&mut self, format: Format, arguments: &[Operand]) -> Result<()> {
        let [value] = self.alike(arguments)?;
        let stored = self.stored_type(format, value.ty);
        let rounding =
            if let Format::Half { rounding, .. } = format { rounding } else { Direction::Nearest };
        let value = self.convert_floats(value, stored, rounding);
        let place = self.vector_place(format, &arguments[1..], stored)?;
        self.write_value(place, value);
        Ok(())
    }
}
