//! Built-in functions of floats.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F32, F64, I8, I16, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, MathFn};

use super::integer::Sign;
use crate::error::{Result, bail};
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::integer::mask;
use crate::lower::memory::Place;
use crate::lower::value::{Lanes, Lowered, Scalar, container};
use crate::syntax::{Flags, Operand};
use crate::types::{Type, TypeId};

/// A function whose arguments and result are all floats of one type.
#[derive(Clone, Copy, PartialEq)]
pub enum FloatFn {
    Abs,
    Sqrt,
    ReciprocalSqrt,
    Floor,
    Ceil,
    Trunc,
    Nearest,
    Sign,
    Math(MathFn),
    Unary(GpuOp),
    CopySign,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    /// Within 2.5 ULP.
    Divide,
    /// A product in which zero times anything is zero.
    LegacyProduct,
    Step,
    Binary(GpuOp),
    Fma,
    /// Fused or not.
    MultiplyAdd,
    Median,
    Clamp,
    Mix,
    SmoothStep,
}

/// A function of a float that takes or returns something else as well.
#[derive(Clone, Copy, PartialEq)]
pub enum MixedFn {
    /// `llvm.powi`, which may be a row of products.
    LoosePower,
    /// Its second operand is an integer.
    ByInteger(MathFn),
    Ldexp,
    Exponent,
    Frexp,
    Modf,
    Both([MathFn; 2]),
    Class,
    /// C's test for these classes.
    Is(u32),
    ToInteger(FloatFn),
    Saturate(Sign),
    ToHalfBits,
    FromHalfBits,
    PackTowardZero,
}

impl Emitter {
    fn float_unary(&mut self, function: FloatFn, flags: Flags, value: Value) -> Value {
        // The hardware's `f64` forms have only half the bits, which is less than `afn` means.
        let native = flags.contains(Flags::APPROXIMATE) && self.type_of(value) != F64;
        match function {
            FloatFn::Floor => self.ins().floor(value),
            FloatFn::Ceil => self.ins().ceil(value),
            FloatFn::Trunc => self.ins().trunc(value),
            FloatFn::Nearest => self.ins().nearest(value),
            FloatFn::Sqrt if native => self.gpu_like(GpuOp::NativeSqrt, &[value]),
            FloatFn::Sqrt => self.ins().sqrt(value),
            FloatFn::ReciprocalSqrt if native => self.gpu_like(GpuOp::NativeRsq, &[value]),
            FloatFn::ReciprocalSqrt => self.reciprocal_sqrt(value),
            FloatFn::Math(function) => native
                .then(|| self.native_math(function, value))
                .flatten()
                .unwrap_or_else(|| self.gpu_like(GpuOp::Math(function), &[value])),
            FloatFn::Sign => {
                let [zero, one] = [0.0, 1.0].map(|number| self.float(self.type_of(value), number));
                let is_number = self.ins().fcmp(FloatCC::OrderedNotEqual, value, zero);
                let magnitude = self.ins().select(is_number, one, zero);
                self.ins().fcopysign(magnitude, value)
            }
            FloatFn::Unary(op) => self.gpu_like(op, &[value]),
            _ => self.ins().fabs(value),
        }
    }

    /// The hardware is within 1 ULP for `f32`, but takes a denormal as zero.
    pub(super) fn reciprocal_sqrt(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let one = self.float(ty, 1.0);
        if ty != F32 {
            let root = self.ins().sqrt(value);
            return self.ins().fdiv(one, root);
        }
        let smallest_normal = self.float(ty, f32::MIN_POSITIVE.into());
        let is_tiny = self.ins().fcmp(FloatCC::LessThan, value, smallest_normal);
        let [before, after] = [4096.0 * 4096.0, 4096.0].map(|scale| {
            let scale = self.float(ty, scale);
            self.ins().select(is_tiny, scale, one)
        });
        let scaled = self.ins().fmul(value, before);
        let root = self.gpu_like(GpuOp::NativeRsq, &[scaled]);
        self.ins().fmul(root, after)
    }

    /// The function as one instruction, with its argument or its result scaled.
    fn native_math(&mut self, function: MathFn, value: Value) -> Option<Value> {
        let (before, op, after) = match function {
            MathFn::Exp2 => (1.0, GpuOp::NativeExp2, 1.0),
            MathFn::Exp => (LOG2_E, GpuOp::NativeExp2, 1.0),
            MathFn::Exp10 => (LOG2_10, GpuOp::NativeExp2, 1.0),
            MathFn::Log2 => (1.0, GpuOp::NativeLog2, 1.0),
            MathFn::Log => (1.0, GpuOp::NativeLog2, LN_2),
            MathFn::Log10 => (1.0, GpuOp::NativeLog2, LOG10_2),
            MathFn::Sin => (1.0 / TAU, GpuOp::NativeSin, 1.0),
            MathFn::Cos => (1.0 / TAU, GpuOp::NativeCos, 1.0),
            _ => return None,
        };
        let scale = |emit: &mut Self, value, factor: f64| {
            if factor == 1.0 {
                return value;
            }
            let factor = emit.float(emit.type_of(value), factor);
            emit.ins().fmul(value, factor)
        };
        let argument = scale(self, value, before);
        let result = self.gpu_like(op, &[argument]);
        Some(scale(self, result, after))
    }

    pub(super) fn float_binary(
        &mut self,
        function: FloatFn,
        flags: Flags,
        values: [Value; 2],
    ) -> Value {
        let [left, right] = values;
        let ty = self.type_of(left);
        // Without NaNs the two kinds of minimum agree, and the hardware has this one.
        let no_nans = flags.contains(Flags::NO_NANS);
        match function {
            FloatFn::Minimum if !no_nans => self.ins().fmin(left, right),
            FloatFn::Maximum if !no_nans => self.ins().fmax(left, right),
            FloatFn::MinNum | FloatFn::Minimum => self.gpu_like(GpuOp::FminNum, &values),
            FloatFn::MaxNum | FloatFn::Maximum => self.gpu_like(GpuOp::FmaxNum, &values),
            FloatFn::Divide if ty == F32 && flags.contains(Flags::APPROXIMATE) => {
                let reciprocal = self.gpu_like(GpuOp::NativeRcp, &[right]);
                self.ins().fmul(left, reciprocal)
            }
            FloatFn::Divide if ty == F32 => self.loose_divide(left, right),
            FloatFn::Divide => self.ins().fdiv(left, right),
            FloatFn::LegacyProduct => {
                let (zero, product) = (self.float(ty, 0.0), self.ins().fmul(left, right));
                let [left, right] =
                    values.map(|value| self.ins().fcmp(FloatCC::Equal, value, zero));
                let has_zero = self.ins().bor(left, right);
                self.ins().select(has_zero, zero, product)
            }
            FloatFn::Step => {
                let [zero, one] = [0.0, 1.0].map(|number| self.float(ty, number));
                let is_before = self.ins().fcmp(FloatCC::LessThan, right, left);
                self.ins().select(is_before, zero, one)
            }
            FloatFn::Binary(GpuOp::Math(MathFn::Powr))
                if flags.contains(Flags::APPROXIMATE) && ty != F64 =>
            {
                let logarithm = self.gpu_like(GpuOp::NativeLog2, &[left]);
                let product = self.ins().fmul(logarithm, right);
                self.gpu_like(GpuOp::NativeExp2, &[product])
            }
            FloatFn::Binary(op) => self.gpu_like(op, &values),
            _ => self.ins().fcopysign(left, right),
        }
    }

    fn float_ternary(&mut self, function: FloatFn, values: [Value; 3]) -> Value {
        let [first, second, third] = values;
        match function {
            FloatFn::Clamp => {
                let raised = self.gpu_like(GpuOp::FmaxNum, &[first, second]);
                self.gpu_like(GpuOp::FminNum, &[raised, third])
            }
            FloatFn::SmoothStep => {
                let [zero, one, minus_two, three] =
                    [0.0, 1.0, -2.0, 3.0].map(|number| self.float(self.type_of(first), number));
                let (gone, width) = (self.ins().fsub(third, first), self.ins().fsub(second, first));
                let part = self.ins().fdiv(gone, width);
                let part = self.float_ternary(FloatFn::Clamp, [part, zero, one]);
                let (square, slope) =
                    (self.ins().fmul(part, part), self.ins().fma(part, minus_two, three));
                self.ins().fmul(square, slope)
            }
            FloatFn::Mix => {
                let distance = self.ins().fsub(second, first);
                self.ins().fma(distance, third, first)
            }
            _ => self.gpu_like(GpuOp::Fmed3, &values),
        }
    }

    /// Squares and multiplies.
    fn constant_power(&mut self, base: Value, exponent: i32) -> Value {
        let one = self.float(self.type_of(base), 1.0);
        let (mut result, mut square, mut rest) = (None, base, exponent.unsigned_abs());
        while rest != 0 {
            if rest & 1 == 1 {
                result = Some(result.map_or(square, |result| self.ins().fmul(result, square)));
            }
            (square, rest) = (self.ins().fmul(square, square), rest >> 1);
        }
        let result = result.unwrap_or(one);
        if exponent < 0 { self.ins().fdiv(one, result) } else { result }
    }

    pub(super) fn saturate(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        let (value, ty) = (self.widen_bfloat(value), container(bits));
        let converted = match sign {
            Sign::Signed => self.ins().fcvt_to_sint_sat(ty, value),
            Sign::Unsigned => self.ins().fcvt_to_uint_sat(ty, value),
        };
        if bits == ty.bits() { converted } else { self.clamp_to_width(converted, bits, sign) }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn float_function(
        &mut self,
        function: FloatFn,
        flags: Flags,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use FloatFn::*;
        let element = self.float_type(self.argument_at(arguments, 0)?)?;
        let packs = matches!(function, Abs | MinNum | MaxNum);
        let lanes = if packs { Lanes::InPairs } else { Lanes::Singly };
        Ok(match function {
            // These only touch the sign, even of a NaN.
            Abs | CopySign if element == TypeId::BFLOAT => {
                let [value] = self.alike(arguments)?;
                let sign = if function == Abs {
                    self.single(element, Scalar::Constant(0))
                } else {
                    self.alike::<2>(arguments)?[1]
                };
                self.map(value.ty, [value, sign], Lanes::Singly, |emit, [value, sign]| {
                    let sign_bit = emit.constant(I16, 0x8000);
                    emit.ins().bitselect(sign_bit, sign, value)
                })
            }
            Abs | Sqrt | ReciprocalSqrt | Floor | Ceil | Trunc | Nearest | Sign | Math(_)
            | Unary(_) => {
                let inputs = self.alike(arguments)?;
                self.map_floats(inputs, lanes, |emit, [value]| {
                    emit.float_unary(function, flags, value)
                })
            }
            CopySign | MinNum | MaxNum | Minimum | Maximum | Divide | LegacyProduct | Step
            | Binary(_) => {
                let inputs = self.alike(arguments)?;
                self.map_floats(inputs, lanes, |emit, values| {
                    emit.float_binary(function, flags, values)
                })
            }
            Fma if element == TypeId::BFLOAT => {
                let inputs = self.alike(arguments)?;
                self.map_floats(inputs, Lanes::Singly, Emitter::fma_of_bfloats)
            }
            // Every supported GPU fuses at full speed, so `fmuladd` always does.
            Fma | MultiplyAdd => {
                let inputs = self.alike(arguments)?;
                self.fma(inputs)
            }
            Median | Clamp | Mix | SmoothStep => {
                let inputs = self.alike(arguments)?;
                self.map_floats(inputs, lanes, |emit, values| emit.float_ternary(function, values))
            }
        })
    }

    /// The width of a call's integer result, which has a lane for each of `input`'s.
    pub(super) fn result_bits(&self, result: TypeId, input: Lowered) -> Result<u32> {
        let (lanes, element) = self.types.lanes(result);
        match self.types.get(element) {
            Type::Int(bits) if lanes == input.len as usize => Ok(bits),
            _ => bail!(self.emit.at, "this function can't return `{}`", self.types.show(result)),
        }
    }

    pub(super) fn mixed_function(
        &mut self,
        function: MixedFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        if function == MixedFn::FromHalfBits {
            let [bits] = self.scalar_arguments(arguments, [TypeId::I16])?;
            let (half, ty) = (
                self.emit.bitcast(bits, F16),
                if result == TypeId::DOUBLE { result } else { TypeId::FLOAT },
            );
            let wide = self.emit.convert_float(half, self.clif_type(ty));
            return Ok(self.unpack(ty, wide));
        }
        self.float_type(self.argument_at(arguments, 0)?)?;
        let [value] = self.alike(arguments)?;
        Ok(match function {
            MixedFn::LoosePower | MixedFn::ByInteger(_) | MixedFn::Ldexp => {
                self.scale_or_raise(function, value, self.argument_at(arguments, 1)?)?
            }
            MixedFn::Exponent => self.exponent(value, result)?,
            MixedFn::Frexp | MixedFn::Modf | MixedFn::Both(_) => {
                let parts = self.two_results(function, value, result)?;
                // C returns the second one through a pointer.
                let Some(pointer) = arguments.get(1) else { return Ok(self.pair_of(parts)) };
                let place = Place::new(self.pointer(pointer)?, self.layout(parts[1].ty)?.align);
                self.write_value(place, parts[1]);
                parts[0]
            }
            MixedFn::Class => {
                let classes = self.value(self.argument_at(arguments, 1)?, TypeId::I32)?;
                self.classify(value, classes)?
            }
            MixedFn::Is(classes) => {
                let classes = self.emit.constant(I32, classes.into());
                let (found, bits) =
                    (self.classify(value, classes)?, self.result_bits(result, value)?);
                // In OpenCL, true is all ones in a vector.
                self.map(result, [found], Lanes::Singly, |emit, [found]| {
                    emit.convert(found, 1, bits, value.len > 1)
                })
            }
            MixedFn::ToInteger(rounding) => {
                let bits = self.result_bits(result, value)?;
                let rounded = self.float_function(rounding, Flags::empty(), arguments)?;
                self.map(result, [rounded], Lanes::Singly, |emit, [value]| {
                    emit.float_to_integer(value, bits, true)
                })
            }
            MixedFn::Saturate(sign) => {
                let bits = self.result_bits(result, value)?;
                self.map(result, [value], Lanes::Singly, |emit, [value]| {
                    emit.saturate(value, bits, sign)
                })
            }
            MixedFn::ToHalfBits | MixedFn::FromHalfBits => {
                self.map(TypeId::I16, [value], Lanes::Singly, |emit, [value]| {
                    let half = emit.convert_float(value, F16);
                    emit.bitcast(half, I16)
                })
            }
            MixedFn::PackTowardZero => {
                let halves = self.scalar_arguments(arguments, [TypeId::FLOAT; 2])?.map(|value| {
                    let (bits, _) = self.emit.demote_toward_zero(value, F16);
                    Scalar::Value(self.emit.bitcast(bits, F16))
                });
                let ty = self.types.derive(|types| types.intern(Type::Vector(2, TypeId::HALF)));
                self.collect(ty, halves.into_iter())
            }
        })
    }

    fn scale_or_raise(
        &mut self,
        function: MixedFn,
        value: Lowered,
        exponent: &Operand,
    ) -> Result<Lowered> {
        let (bits, exponents) = (self.integer_bits(exponent)?, self.operand(exponent)?);
        if exponents.len != 1 && exponents.len != value.len {
            return Err(self.wrong_type(exponent, "an exponent for each lane"));
        }
        // Each product adds an error, and OpenCL's bound allows only a few.
        let multiplies = |power| {
            function == MixedFn::LoosePower
                || function == MixedFn::ByInteger(MathFn::Pown) && power <= 8
        };
        if let (TypeId::I32, Scalar::Constant(power)) = (exponent.ty, self.scalar(exponents, 0))
            && multiplies(power)
        {
            return Ok(self.map_floats([value], Lanes::Singly, |emit, [base]| {
                emit.constant_power(base, power as i32)
            }));
        }
        let is_bfloat = self.types.lanes(value.ty).1 == TypeId::BFLOAT;
        Ok(self.map(value.ty, [value, exponents], Lanes::Singly, |emit, [value, exponent]| {
            let (value, mut exponent) = (emit.widen_bfloat(value), emit.signed(exponent, bits));
            if bits > 32 {
                exponent = emit.clamp_to_width(exponent, 32, Sign::Signed);
            }
            let exponent = emit.convert(exponent, bits, 32, true);
            let op = match function {
                MixedFn::Ldexp => GpuOp::Ldexp,
                MixedFn::ByInteger(function) => GpuOp::Math(function),
                _ => GpuOp::Math(MathFn::Pown),
            };
            let result = emit.gpu_like(op, &[value, exponent]);
            if is_bfloat { emit.round_to_bfloat(result) } else { result }
        }))
    }

    fn exponent(&mut self, value: Lowered, result: TypeId) -> Result<Lowered> {
        let bits = self.result_bits(result, value)?;
        Ok(self.map(result, [value], Lanes::Singly, |emit, [value]| {
            let value = emit.widen_bfloat(value);
            let exponent = emit.gpu(GpuOp::FrexpExp, I32, &[value]);
            emit.convert(exponent, 32, bits, true)
        }))
    }

    fn two_results(
        &mut self,
        function: MixedFn,
        value: Lowered,
        result: TypeId,
    ) -> Result<[Lowered; 2]> {
        let mut apply = |function| {
            self.map_floats([value], Lanes::Singly, |emit, [value]| {
                emit.float_unary(function, Flags::empty(), value)
            })
        };
        Ok(match function {
            MixedFn::Both(functions) => functions.map(FloatFn::Math).map(apply),
            MixedFn::Modf => {
                let whole = apply(FloatFn::Trunc);
                let fraction =
                    self.map_floats([value, whole], Lanes::Singly, |emit, [value, whole]| {
                        // Subtracting would make a NaN of an infinity.
                        let is_whole = emit.ins().fcmp(FloatCC::Equal, value, whole);
                        let (zero, rest) =
                            (emit.float(emit.type_of(value), 0.0), emit.ins().fsub(value, whole));
                        let rest = emit.ins().select(is_whole, zero, rest);
                        emit.ins().fcopysign(rest, value)
                    });
                [fraction, whole]
            }
            _ => {
                let significand = apply(FloatFn::Unary(GpuOp::FrexpMant));
                let integers = match self.types.fields(result) {
                    [_, exponent] => exponent.ty,
                    _ => self.types.shaped_like(value.ty, TypeId::I32),
                };
                [significand, self.exponent(value, integers)?]
            }
        })
    }

    /// LLVM numbers the classes as the hardware does.
    fn classify(&mut self, value: Lowered, classes: Value) -> Result<Lowered> {
        let result = self.types.shaped_like(value.ty, TypeId::I1);
        Ok(self.map(result, [value], Lanes::Singly, |emit, [value]| {
            let value = emit.widen_bfloat(value);
            emit.gpu(GpuOp::Fclass, I8, &[value, classes])
        }))
    }
}

impl Emitter {
    /// Saturates an integer to the range of a narrower one, and leaves the spare bits zero.
    pub(super) fn clamp_to_width(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        if sign == Sign::Unsigned {
            let most = self.like(value, mask(bits) as i128);
            return self.ins().umin(value, most);
        }
        let most = (mask(bits) >> 1) as i128;
        let (most, least) = (self.like(value, most), self.like(value, !most));
        let lowered = self.ins().smin(value, most);
        let clamped = self.ins().smax(lowered, least);
        self.wrap(clamped, bits)
    }
}
