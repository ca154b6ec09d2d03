//! Conversions, and the regrouping of bits that `bitcast` and bit-packed memory need.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, I16};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::emit::Emitter;
use super::value::{Lanes, Lowered, Scalar, container};
use crate::error::{Result, bail};
use crate::syntax::{Cast, Operand};
use crate::types::{Type, TypeId, space};

/// Integers, each with its width, that are together one string of bits from the lowest up.
pub type BitString = SmallVec<[(Value, u32); 8]>;

impl Emitter {
    /// Cuts a string of bits into integers of new widths. Bits past its end are zero.
    pub fn regroup(&mut self, source: &BitString, widths: impl Iterator<Item = u32>) -> BitString {
        let (mut index, mut taken) = (0, 0);
        let mut result = BitString::new();
        for width in widths {
            let (mut sum, mut filled) = (None, 0);
            while let Some(&(value, bits)) = source.get(index).filter(|_| filled < width) {
                let count = (bits - taken).min(width - filled);
                let lowered = self.shift_right(value, taken);
                let mut part = self.resize(lowered, container(width));
                if taken + count < bits && filled + count < container(width).bits() {
                    part = self.wrap(part, count);
                }
                let part = self.shift_left(part, filled);
                sum = Some(sum.map_or(part, |sum| self.ins().bor(sum, part)));
                filled += count;
                taken += count;
                if taken == bits {
                    (index, taken) = (index + 1, 0);
                }
            }
            result.push((sum.unwrap_or_else(|| self.constant(container(width), 0)), width));
        }
        result
    }

    /// Converts between float types, where `i16` stands for bfloat.
    pub fn convert_float(&mut self, value: Value, to: ir::Type) -> Value {
        let value = self.widen_bfloat(value);
        match self.type_of(value) {
            _ if to == I16 => self.round_to_bfloat(value),
            from if from == to => value,
            from if from.bits() < to.bits() => self.ins().fpromote(to, value),
            _ => self.ins().fdemote(to, value),
        }
    }

    pub fn integer_to_float(
        &mut self,
        value: Value,
        bits: u32,
        signed: bool,
        to: ir::Type,
    ) -> Value {
        if to == I16 {
            let wide = match bits {
                ..=f32::MANTISSA_DIGITS => self.integer_to_float(value, bits, signed, F32),
                _ => self.integer_to_odd_single(value, bits, signed),
            };
            return self.round_to_bfloat(wide);
        }
        if bits == 1 {
            let (set, clear) =
                (self.float(to, if signed { -1.0 } else { 1.0 }), self.float(to, 0.0));
            return self.ins().select(value, set, clear);
        }
        if !signed {
            return self.ins().fcvt_from_uint(to, value);
        }
        let value = self.signed(value, bits);
        self.ins().fcvt_from_sint(to, value)
    }

    /// An `f32` that rounds to fewer bits as the integer would.
    pub fn integer_to_odd_single(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let value = if signed { self.signed(value, bits) } else { value };
        self.gpu(if signed { GpuOp::SintToOdd } else { GpuOp::UintToOdd }, F32, &[value])
    }

    /// A float out of range gives poison, which the kernel's mode tells the back end.
    pub fn float_to_integer(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let value = self.widen_bfloat(value);
        let converted = match signed {
            true => self.ins().fcvt_to_sint(container(bits), value),
            false => self.ins().fcvt_to_uint(container(bits), value),
        };
        self.wrap(converted, bits)
    }
}

/// What a cast's two types must be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer(u32),
    Float(u32),
    Pointer(u32),
    Other,
}

impl Lowering<'_, '_> {
    fn class(&self, ty: TypeId) -> Class {
        let element = self.types.lanes(ty).1;
        match (self.types.get(element), self.types.scalar_bits(element)) {
            (Type::Int(bits), _) => Class::Integer(bits),
            (Type::Pointer(space), _) => Class::Pointer(space),
            (_, Some(bits)) => Class::Float(bits),
            (_, None) => Class::Other,
        }
    }

    pub(super) fn cast(&mut self, cast: Cast, operand: &Operand, to: TypeId) -> Result<Lowered> {
        use Class::{Float, Integer, Pointer};
        let value = self.operand(operand)?;
        let count = self.count_scalars(to)?;
        let is_in_buffer = |ty| self.class(ty) == Pointer(space::BUFFER);
        if is_in_buffer(value.ty) || is_in_buffer(to) {
            return self.cast_buffer_pointer(cast, value, to);
        }
        let same_shape = count == value.len as usize;
        let clif = self.clif_type(to);
        Ok(match (cast, self.class(value.ty), self.class(to)) {
            (Cast::Bits, Integer(from) | Float(from), Integer(bits) | Float(bits))
                if from * value.len == bits * count as u32 =>
            {
                self.reinterpret(value, to)
            }
            _ if !same_shape => return self.refuse_cast(operand, to),
            (Cast::Bits, Pointer(from), Pointer(space)) if from == space => {
                Lowered { ty: to, ..value }
            }
            (Cast::Trunc, Integer(from), Integer(bits)) if bits < from => {
                self.resize_integers(value, to, false)
            }
            (Cast::ZExt | Cast::SExt, Integer(from), Integer(bits)) if bits > from => {
                self.resize_integers(value, to, cast == Cast::SExt)
            }
            (Cast::FpTrunc | Cast::FpExt, Float(from), Float(bits))
                if bits != from && (bits < from) == (cast == Cast::FpTrunc) =>
            {
                self.map(to, [value], Lanes::Singly, |emit, [value]| {
                    emit.convert_float(value, clif)
                })
            }
            (Cast::FpToUi | Cast::FpToSi, Float(_), Integer(bits)) => {
                self.map(to, [value], Lanes::Singly, |emit, [value]| {
                    emit.float_to_integer(value, bits, cast == Cast::FpToSi)
                })
            }
            (Cast::UiToFp | Cast::SiToFp, Integer(bits), Float(_)) => {
                self.map(to, [value], Lanes::Singly, |emit, [value]| {
                    emit.integer_to_float(value, bits, cast == Cast::SiToFp, clif)
                })
            }
            (Cast::PtrToInt, Pointer(_), Integer(_)) => {
                // An integer that goes into another address is not that address's base.
                let bits = self.pointers_to_bits(value);
                let bits = if self.lane_bits(bits.ty) > 64 { bits } else { self.frozen(bits) };
                self.resize_integers(bits, to, false)
            }
            (Cast::IntToPtr, Integer(_), Pointer(_)) => {
                let bits = self.bits_type(to);
                let bits = self.resize_integers(value, bits, false);
                self.bits_to_pointers(bits, to)
            }
            (Cast::AddressSpace, Pointer(from), Pointer(space)) => {
                let start = self.scalars.len();
                for lane in 0..count {
                    let pointer = self.change_space(value, lane, from, space)?;
                    self.scalars.push(pointer);
                }
                self.since(to, start)
            }
            _ => return self.refuse_cast(operand, to),
        })
    }

    pub(super) fn refuse_cast(&self, operand: &Operand, to: TypeId) -> Result<Lowered> {
        let (from, to) = (self.types.show(operand.ty), self.types.show(to));
        bail!(self.emit.at, "this kind of cast can't turn `{from}` into `{to}`")
    }

    /// The width of a scalar, or of a vector's lanes.
    pub(super) fn lane_bits(&self, ty: TypeId) -> u32 {
        self.types.scalar_bits(self.types.lanes(ty).1).unwrap_or(0)
    }

    fn resize_integers(&mut self, value: Lowered, to: TypeId, signed: bool) -> Lowered {
        let (from, bits) = (self.lane_bits(value.ty), self.lane_bits(to));
        self.map(to, [value], Lanes::Singly, |emit, [value]| {
            emit.convert(value, from, bits, signed)
        })
    }

    /// Reads the bits of integers or floats as others, which have as many bits in all.
    pub(super) fn reinterpret(&mut self, value: Lowered, to: TypeId) -> Lowered {
        let (from, bits) = (self.lane_bits(value.ty), self.lane_bits(to));
        let (count, lane) = (self.types.lanes(to).0, self.clif_type(to));
        if from == bits && lane == self.clif_type(value.ty) {
            return Lowered { ty: to, ..value };
        }
        if from != container(from).bits() || bits != lane.bits() {
            let source = self.bit_string(value);
            return self.read_bit_string(&source, to);
        }
        // One CLIF `bitcast` for each lane of the wider type.
        let (taken, given) = ((bits / from).max(1) as usize, (from / bits).max(1));
        let start = self.scalars.len();
        for group in 0..count / given as usize {
            let packed = self.pack(value.part(value.ty, group * taken, taken));
            let cast = self.emit.bitcast(packed, lane.by(given).unwrap_or(lane));
            self.push_lanes(cast);
        }
        self.since(to, start)
    }

    pub(super) fn bit_string(&mut self, value: Lowered) -> BitString {
        let bits = self.lane_bits(value.ty);
        let as_integer = |index| {
            let lane = self.lane(value, index);
            (self.emit.bitcast(lane, container(bits)), bits)
        };
        (0..value.len as usize).map(as_integer).collect()
    }

    pub(super) fn read_bit_string(&mut self, source: &BitString, to: TypeId) -> Lowered {
        let widths = std::iter::repeat_n(self.lane_bits(to), self.types.lanes(to).0);
        let start = self.scalars.len();
        for (integer, _) in self.emit.regroup(source, widths) {
            let lane = self.emit.bitcast(integer, self.clif_type(to));
            self.scalars.push(Scalar::Value(lane));
        }
        self.since(to, start)
    }
}
