//! The functions of OpenCL's and ROCm's math libraries that take a few instructions, or that are a
//! few of the compiler's own.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::types::{F16, F32, I8, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, MathFn};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::memory::Place;
use crate::lower::value::{Lanes, Lowered};
use crate::syntax::{Flags, FloatOp, Operand};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
pub enum LibraryFn {
    Arithmetic(FloatOp),
    /// Multiplies by this.
    Scale(f64),
    Logb,
    ReciprocalCbrt,
    /// The next float toward this.
    Step(f64),
    Fdim,
    /// The one whose magnitude compares so with the other's.
    ByMagnitude(FloatCC),
    NextAfter,
    Scalb,
    /// Of all the arguments, or its reciprocal.
    Length {
        is_reciprocal: bool,
    },
    Nan,
    // These give integers.
    Ilogb,
    Classify,
    SignBit,
    Compare(FloatCC),
    // These also store a result, through their last argument.
    Fract,
    Remquo,
    LgammaWithSign,
}

impl Emitter {
    fn is(&mut self, value: Value, condition: FloatCC, number: f64) -> Value {
        let number = self.float(self.type_of(value), number);
        self.ins().fcmp(condition, value, number)
    }

    fn or_number(&mut self, condition: Value, number: f64, otherwise: Value) -> Value {
        let number = self.float(self.type_of(otherwise), number);
        self.ins().select(condition, number, otherwise)
    }

    fn times(&mut self, value: Value, factor: f64) -> Value {
        let factor = self.float(self.type_of(value), factor);
        self.ins().fmul(value, factor)
    }

    fn over(&mut self, dividend: f64, value: Value) -> Value {
        let dividend = self.float(self.type_of(value), dividend);
        self.ins().fdiv(dividend, value)
    }

    fn math(&mut self, function: MathFn, operands: &[Value]) -> Value {
        self.gpu_like(GpuOp::Math(function), operands)
    }

    fn unbiased_exponent(&mut self, value: Value) -> Value {
        let exponent = self.gpu(GpuOp::FrexpExp, I32, &[value]);
        self.add_constant(exponent, -1)
    }

    fn next_after(&mut self, from: Value, to: Value) -> Value {
        let ty = self.type_of(from);
        let (bits, [up, down]) = (
            self.bitcast(from, ty.as_int()),
            [1, u64::MAX].map(|it| self.constant(ty.as_int(), it)),
        );
        let (rises, is_positive) = (
            self.ins().fcmp(FloatCC::LessThan, from, to),
            self.is(from, FloatCC::GreaterThan, 0.0),
        );
        let grows = self.ins().icmp(IntCC::Equal, rises, is_positive);
        let step = self.ins().select(grows, up, down);
        let (stepped, least) = (self.ins().iadd(bits, step), self.bitcast(up, ty));
        let (stepped, from_zero) = (self.bitcast(stepped, ty), self.ins().fcopysign(least, to));
        let is_zero = self.is(from, FloatCC::Equal, 0.0);
        let next = self.ins().select(is_zero, from_zero, stepped);
        let (is_there, has_nan) = (
            self.ins().fcmp(FloatCC::Equal, from, to),
            self.ins().fcmp(FloatCC::Unordered, from, to),
        );
        let next = self.ins().select(is_there, to, next);
        self.or_number(has_nan, f64::NAN, next)
    }

    fn library_unary(&mut self, function: LibraryFn, x: Value) -> Value {
        let ty = self.type_of(x);
        match function {
            LibraryFn::Scale(factor) => {
                let wide = self.convert_float(x, if ty == F16 { F32 } else { ty });
                let product = self.times(wide, factor);
                self.convert_float(product, ty)
            }
            LibraryFn::Logb => {
                let (exponent, size) = (self.unbiased_exponent(x), self.ins().fabs(x));
                let (exponent, is_finite) = (
                    self.ins().fcvt_from_sint(ty, exponent),
                    self.is(size, FloatCC::LessThan, f64::INFINITY),
                );
                let (result, is_zero) =
                    (self.ins().select(is_finite, exponent, size), self.is(x, FloatCC::Equal, 0.0));
                self.or_number(is_zero, f64::NEG_INFINITY, result)
            }
            LibraryFn::Step(toward) => {
                let toward = self.float(ty, toward);
                self.next_after(x, toward)
            }
            _ => {
                let root = self.math(MathFn::Cbrt, &[x]);
                self.over(1.0, root)
            }
        }
    }

    fn library_binary(&mut self, function: LibraryFn, [x, y]: [Value; 2]) -> Value {
        match function {
            LibraryFn::Fdim => {
                let (difference, is_none) =
                    (self.ins().fsub(x, y), self.ins().fcmp(FloatCC::LessThanOrEqual, x, y));
                self.or_number(is_none, 0.0, difference)
            }
            LibraryFn::ByMagnitude(condition) => {
                let tie =
                    if condition == FloatCC::LessThan { GpuOp::FminNum } else { GpuOp::FmaxNum };
                let (sizes, tie) =
                    ([x, y].map(|value| self.ins().fabs(value)), self.gpu_like(tie, &[x, y]));
                [(x, 0), (y, 1)].into_iter().fold(tie, |otherwise, (value, side)| {
                    let wins = self.ins().fcmp(condition, sizes[side], sizes[1 - side]);
                    self.ins().select(wins, value, otherwise)
                })
            }
            LibraryFn::Scalb => {
                // An infinite or undefined power is a plain factor.
                let nearest = self.ins().nearest(y);
                let (whole, power, size) = (
                    self.ins().fcvt_to_sint_sat(I32, nearest),
                    self.math(MathFn::Exp2, &[y]),
                    self.ins().fabs(y),
                );
                let (scaled, product) =
                    (self.gpu_like(GpuOp::Ldexp, &[x, whole]), self.ins().fmul(x, power));
                let is_finite = self.is(size, FloatCC::LessThan, f64::INFINITY);
                self.ins().select(is_finite, scaled, product)
            }
            _ => self.next_after(x, y),
        }
    }

    /// The `i32` of the first case that holds.
    fn first_of(&mut self, cases: &[(Value, i32)], otherwise: Value) -> Value {
        cases.iter().rfold(otherwise, |otherwise, &(holds, number)| {
            let number = self.constant(I32, number as u64);
            self.ins().select(holds, number, otherwise)
        })
    }

    fn classes<const COUNT: usize>(&mut self, x: Value, masks: [u64; COUNT]) -> [Value; COUNT] {
        masks.map(|mask| {
            let mask = self.constant(I32, mask);
            self.gpu(GpuOp::Fclass, I8, &[x, mask])
        })
    }
}

impl Lowering<'_, '_> {
    pub(super) fn library_function(
        &mut self,
        function: LibraryFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use LibraryFn::*;
        let first = self.argument_at(arguments, 0)?;
        if function == Nan {
            let (payload, ty) = (self.operand(first)?, self.clif_type(result));
            if !self.is_float(result)
                || self.result_bits(first.ty, payload)? != ty.bits()
                || self.types.lanes(result).0 != payload.len as usize
            {
                return self.refuse_cast(first, result);
            }
            return Ok(self.map(result, [payload], Lanes::Singly, |emit, [payload]| {
                let quiet = emit.float(ty, f64::NAN);
                let (quiet, payload) =
                    (emit.bitcast(quiet, ty.as_int()), emit.wrap(payload, ty.bits() - 1));
                let bits = emit.ins().bor(quiet, payload);
                emit.bitcast(bits, ty)
            }));
        }
        if self.float_type(first)? == TypeId::BFLOAT {
            return Err(self.unsupported_type(first, "a `half`, a `float` or a `double`"));
        }
        let [x] = self.alike(arguments)?;
        Ok(match function {
            Arithmetic(op) => {
                self.alike::<2>(arguments)?;
                self.float_arithmetic(op, Flags::empty(), arguments)?
            }
            Scale(_) | Logb | ReciprocalCbrt | Step(_) => {
                self.map_floats([x], Lanes::Singly, |emit, [x]| emit.library_unary(function, x))
            }
            Fdim | ByMagnitude(_) | NextAfter | Scalb => {
                let inputs = self.alike(arguments)?;
                self.map_floats(inputs, Lanes::Singly, |emit, values| {
                    emit.library_binary(function, values)
                })
            }
            Length { is_reciprocal } => self.length(is_reciprocal, arguments)?,
            Ilogb | Classify | SignBit | Compare(_) => {
                self.describe_float(function, result, arguments)?
            }
            Nan | Fract | Remquo | LgammaWithSign => {
                let [value, stored] = self.with_second_result(function, arguments)?;
                let pointer =
                    self.argument_at(arguments, if function == Remquo { 2 } else { 1 })?;
                let place = Place::new(
                    self.pointer(pointer)?,
                    self.layout(self.types.lanes(stored.ty).1)?.align,
                );
                self.write_value(place, stored);
                value
            }
        })
    }

    /// The sides are halved for a reciprocal, which is not zero even if the length overflows.
    fn length(&mut self, is_reciprocal: bool, arguments: &[Operand]) -> Result<Lowered> {
        let (scale, ty) = (if is_reciprocal { 0.5 } else { 1.0 }, arguments[0].ty);
        let mut length = None;
        for index in 0..arguments.len() {
            let [side] = self.arguments(&arguments[index..], [ty])?;
            let side =
                self.map_floats([side], Lanes::Singly, |emit, [side]| emit.times(side, scale));
            length = Some(length.map_or(side, |length| {
                self.map_floats([length, side], Lanes::Singly, |emit, sides| {
                    emit.math(MathFn::Hypot, &sides)
                })
            }));
        }
        let length = length.expect("there is an argument");
        Ok(self.map_floats([length], Lanes::Singly, |emit, [it]| {
            if is_reciprocal { emit.over(scale, it) } else { it }
        }))
    }

    fn describe_float(
        &mut self,
        function: LibraryFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        const NAN_INFINITE_ZERO_DENORMAL: [u64; 4] = [0x3, 0x204, 0x60, 0x90];
        let inputs = match function {
            LibraryFn::Compare(_) => self.alike(arguments)?,
            _ => [self.alike::<1>(arguments)?[0]; 2],
        };
        let (bits, is_vector) = (self.result_bits(result, inputs[0])?, inputs[0].len > 1);
        Ok(self.map(result, inputs, Lanes::Singly, |emit, [x, y]| {
            let holds = match function {
                LibraryFn::Compare(condition) => emit.ins().fcmp(condition, x, y),
                LibraryFn::SignBit => {
                    let encoding = emit.bitcast(x, emit.type_of(x).as_int());
                    emit.compare_constant(IntCC::SignedLessThan, encoding, 0)
                }
                _ => {
                    let [nan, infinite, zero, denormal] =
                        emit.classes(x, NAN_INFINITE_ZERO_DENORMAL);
                    let number = if function == LibraryFn::Ilogb {
                        let exponent = emit.unbiased_exponent(x);
                        emit.first_of(
                            &[(nan, i32::MAX), (infinite, i32::MAX), (zero, i32::MIN)],
                            exponent,
                        )
                    } else {
                        let normal = emit.constant(I32, 4);
                        emit.first_of(&[(nan, 0), (infinite, 1), (zero, 2), (denormal, 3)], normal)
                    };
                    return emit.convert(number, 32, bits, true);
                }
            };
            // In OpenCL, true is all ones in a vector.
            emit.convert(holds, 1, bits, is_vector)
        }))
    }

    fn with_second_result(
        &mut self,
        function: LibraryFn,
        arguments: &[Operand],
    ) -> Result<[Lowered; 2]> {
        let ([x], integers) =
            (self.alike(arguments)?, self.types.shaped_like(arguments[0].ty, TypeId::I32));
        Ok(match function {
            LibraryFn::Remquo => {
                let inputs: [_; 2] = self.alike(arguments)?;
                let quotient = self.map(integers, inputs, Lanes::Singly, |emit, operands| {
                    let quotient = emit.math(MathFn::Quotient, &operands);
                    emit.ins().fcvt_to_sint_sat(I32, quotient)
                });
                [
                    self.map_floats(inputs, Lanes::Singly, |emit, it| {
                        emit.math(MathFn::Remainder, &it)
                    }),
                    quotient,
                ]
            }
            LibraryFn::LgammaWithSign => {
                // Below zero, Γ has the sign of sin πx. OpenCL asks for 0 at the poles.
                let sign = self.map(integers, [x], Lanes::Singly, |emit, [x]| {
                    let (sine, one) = (emit.math(MathFn::Sinpi, &[x]), emit.constant(I32, 1));
                    let cases = [
                        (x, FloatCC::GreaterThan, 1),
                        (sine, FloatCC::LessThan, -1),
                        (sine, FloatCC::Equal, 0),
                    ];
                    let cases = cases
                        .map(|(value, condition, sign)| (emit.is(value, condition, 0.0), sign));
                    emit.first_of(&cases, one)
                });
                [self.map_floats([x], Lanes::Singly, |emit, x| emit.math(MathFn::Lgamma, &x)), sign]
            }
            _ => {
                let fraction = self.map_floats([x], Lanes::Singly, |emit, [x]| {
                    let (fraction, size) = (emit.gpu_like(GpuOp::Fract, &[x]), emit.ins().fabs(x));
                    let is_infinite = emit.is(size, FloatCC::Equal, f64::INFINITY);
                    let (is_zero, fraction) = (
                        emit.is(x, FloatCC::Equal, 0.0),
                        emit.or_number(is_infinite, 0.0, fraction),
                    );
                    let (has_sign, signed) =
                        (emit.ins().bor(is_zero, is_infinite), emit.ins().fcopysign(fraction, x));
                    emit.ins().select(has_sign, signed, fraction)
                });
                [fraction, self.map_floats([x], Lanes::Singly, |emit, [x]| emit.ins().floor(x))]
            }
        })
    }
}
