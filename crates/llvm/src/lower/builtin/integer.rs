//! Built-in functions of integers, at any width, and reductions of vectors.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::float::FloatFn;
use crate::error::{Result, bail};
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::integer::mask;
use crate::lower::value::{Lanes, Lowered, Scalar, container};
use crate::syntax::{Flags, IntOp, Operand};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// A function whose arguments are integers of one type.
#[derive(Clone, Copy, PartialEq)]
pub enum IntFn {
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// The position, from the top, of the first bit that differs from the sign; or -1.
    LeadingSignBits,
    SwapBytes,
    ReverseBits,
    Min(Sign),
    Max(Sign),
    Rotate,
    HighProduct(Sign),
    Saturating(IntOp, Sign),
    SaturatingShift(Sign),
    CarrylessProduct,
    Overflowing(IntOp, Sign),
    /// -1, 0 or 1.
    ThreeWay(Sign),
    /// The product of the low 24 bits of two `i32`s, plus the third if there is one.
    Product24(Sign),
    Clamp(Sign),
    FunnelLeft,
    FunnelRight,
    AlignBytes,
    /// The sum of the distances between the bytes of two `i32`s, plus a third.
    ByteDistance,
    Ternary(GpuOp),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Arithmetic(IntOp),
    Min(Sign),
    Max(Sign),
    /// In order, from a start value.
    FloatSum,
    FloatProduct,
    Float(FloatFn),
}

impl Emitter {
    fn extend(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        if sign == Sign::Signed { self.signed(value, bits) } else { value }
    }

    fn integer_unary(&mut self, function: IntFn, bits: u32, value: Value) -> Value {
        let spare = self.type_of(value).lane_bits() - bits;
        match function {
            IntFn::CountOnes => self.ins().popcnt(value),
            IntFn::LeadingZeros => {
                let zeros = self.ins().clz(value);
                self.add_constant(zeros, -i64::from(spare))
            }
            IntFn::TrailingZeros if spare == 0 => self.ins().ctz(value),
            IntFn::TrailingZeros => {
                let stop = self.like(value, (1_u128 << bits) as i128);
                let stopped = self.ins().bor(value, stop);
                self.ins().ctz(stopped)
            }
            IntFn::LeadingSignBits => {
                let copies = self.ins().cls(value);
                let all_sign = self.compare_constant(IntCC::Equal, copies, (bits - 1).into());
                let (none, position) = (self.like(value, -1), self.add_constant(copies, 1));
                self.ins().select(all_sign, none, position)
            }
            IntFn::SwapBytes if bits <= 8 => value,
            IntFn::SwapBytes => {
                let swapped = self.ins().bswap(value);
                self.shift_right(swapped, spare)
            }
            IntFn::ReverseBits => {
                let reversed = self.ins().bitrev(value);
                self.shift_right(reversed, spare)
            }
            _ => {
                let value = self.signed(value, bits);
                let magnitude = self.ins().iabs(value);
                self.wrap(magnitude, bits)
            }
        }
    }

    pub(super) fn extreme(
        &mut self,
        greatest: bool,
        sign: Sign,
        bits: u32,
        values: [Value; 2],
    ) -> Value {
        let [left, right] = values.map(|value| self.extend(value, bits, sign));
        let chosen = match (greatest, sign) {
            (false, Sign::Unsigned) => return self.ins().umin(left, right),
            (true, Sign::Unsigned) => return self.ins().umax(left, right),
            (false, Sign::Signed) => self.ins().smin(left, right),
            (true, Sign::Signed) => self.ins().smax(left, right),
        };
        self.wrap(chosen, bits)
    }

    /// The wrapped result, and whether it differs from the true one.
    fn overflowing(
        &mut self,
        op: IntOp,
        sign: Sign,
        bits: u32,
        values: [Value; 2],
    ) -> (Value, Value) {
        let [left, right] = values.map(|value| self.extend(value, bits, sign));
        let (result, overflowed) = match (op, sign) {
            (IntOp::Add, Sign::Signed) => self.ins().sadd_overflow(left, right),
            (IntOp::Add, Sign::Unsigned) => self.ins().uadd_overflow(left, right),
            (IntOp::Sub, Sign::Signed) => self.ins().ssub_overflow(left, right),
            (IntOp::Sub, Sign::Unsigned) => self.ins().usub_overflow(left, right),
            // CLIF's checked products stop at 64 bits.
            (_, Sign::Signed) if bits > 64 => {
                let (low, high) = (self.ins().imul(left, right), self.ins().smulhi(left, right));
                let sign_of_low = self.ins().sshr_imm_u(low, 127);
                (low, self.ins().icmp(IntCC::NotEqual, high, sign_of_low))
            }
            (_, Sign::Unsigned) if bits > 64 => {
                let high = self.ins().umulhi(left, right);
                (self.ins().imul(left, right), self.compare_constant(IntCC::NotEqual, high, 0))
            }
            (_, Sign::Signed) => self.ins().smul_overflow(left, right),
            (_, Sign::Unsigned) => self.ins().umul_overflow(left, right),
        };
        if bits == container(bits).bits() {
            return (result, overflowed);
        }
        let wrapped = self.wrap(result, bits);
        let extended = self.extend(wrapped, bits, sign);
        let lost_bits = self.ins().icmp(IntCC::NotEqual, extended, result);
        (wrapped, self.ins().bor(overflowed, lost_bits))
    }

    /// The extreme on the side of `value`'s sign.
    fn bound(&mut self, value: Value, bits: u32, sign: Sign) -> Value {
        if sign == Sign::Unsigned {
            return self.like(value, mask(bits) as i128);
        }
        let (most, negative) =
            (self.like(value, (mask(bits) >> 1) as i128), self.shift_right(value, bits - 1));
        self.ins().iadd(most, negative)
    }

    fn saturating(&mut self, op: IntOp, sign: Sign, bits: u32, values: [Value; 2]) -> Value {
        let [left, right] = values;
        match (op, sign) {
            (IntOp::Sub, Sign::Unsigned) => {
                let larger = self.ins().umax(left, right);
                self.ins().isub(larger, right)
            }
            (_, Sign::Unsigned) => {
                let complement = self.ins().bnot(right);
                let room = self.wrap(complement, bits);
                let fitting = self.ins().umin(left, room);
                self.ins().iadd(fitting, right)
            }
            (_, Sign::Signed) => {
                // An overflow always goes the way of the left operand's sign.
                let (result, overflowed) = self.overflowing(op, sign, bits, values);
                let bound = self.bound(left, bits, sign);
                self.ins().select(overflowed, bound, result)
            }
        }
    }

    fn integer_binary(&mut self, function: IntFn, bits: u32, values: [Value; 2]) -> Value {
        let [left, right] = values;
        match function {
            IntFn::Min(sign) => self.extreme(false, sign, bits, values),
            IntFn::Max(sign) => self.extreme(true, sign, bits, values),
            IntFn::Saturating(op, sign) => self.saturating(op, sign, bits, values),
            IntFn::SaturatingShift(sign) => {
                let shifted = self.integer(IntOp::Shl, bits, left, right);
                let back = if sign == Sign::Signed { IntOp::AShr } else { IntOp::LShr };
                let restored = self.integer(back, bits, shifted, right);
                let (fits, bound) =
                    (self.ins().icmp(IntCC::Equal, restored, left), self.bound(left, bits, sign));
                self.ins().select(fits, shifted, bound)
            }
            IntFn::CarrylessProduct => {
                let product = (0..bits).fold(self.like(left, 0), |sum, bit| {
                    let only = self.like(right, (1_u128 << bit) as i128);
                    let factor = self.ins().band(right, only);
                    let term = self.ins().imul(left, factor);
                    self.ins().bxor(sum, term)
                });
                self.wrap(product, bits)
            }
            IntFn::HighProduct(Sign::Signed) => self.ins().smulhi(left, right),
            IntFn::HighProduct(Sign::Unsigned) => self.ins().umulhi(left, right),
            _ => self.funnel(true, bits, [left, left, right]),
        }
    }

    fn funnel(&mut self, leftwards: bool, bits: u32, [high, low, amount]: [Value; 3]) -> Value {
        if bits == 1 {
            return if leftwards { high } else { low };
        }
        if bits == container(bits).bits() && high == low {
            return if leftwards {
                self.ins().rotl(high, amount)
            } else {
                self.ins().rotr(high, amount)
            };
        }
        if bits == 32 && !leftwards {
            return self.gpu_like(GpuOp::FunnelShiftRight, &[high, low, amount]);
        }
        // Shifting by one and then by the rest never shifts by the whole width.
        let (width, last) = (self.like(amount, bits.into()), self.like(amount, (bits - 1).into()));
        let amount = if bits.is_power_of_two() {
            self.ins().band(amount, last)
        } else {
            self.ins().urem(amount, width)
        };
        let rest = self.ins().isub(last, amount);
        let (upper, lower) = if leftwards {
            let low = self.shift_right(low, 1);
            (self.ins().ishl(high, amount), self.ins().ushr(low, rest))
        } else {
            let high = self.shift_left(high, 1);
            (self.ins().ishl(high, rest), self.ins().ushr(low, amount))
        };
        let joined = self.ins().bor(upper, lower);
        self.wrap(joined, bits)
    }

    fn integer_ternary(&mut self, function: IntFn, bits: u32, values: [Value; 3]) -> Value {
        let [first, second, third] = values;
        match function {
            IntFn::Ternary(op) => self.gpu_like(op, &values),
            IntFn::Clamp(sign) => {
                let raised = self.extreme(true, sign, bits, [first, second]);
                self.extreme(false, sign, bits, [raised, third])
            }
            IntFn::AlignBytes => {
                let amount = self.shift_left(third, 3);
                self.funnel(false, bits, [first, second, amount])
            }
            IntFn::ByteDistance => (0..bits / 8).fold(third, |sum, byte| {
                let [left, right] =
                    [first, second].map(|word| self.field(word, 8 * byte, 8, Sign::Unsigned));
                let difference = self.ins().isub(left, right);
                let distance = self.ins().iabs(difference);
                self.ins().iadd(sum, distance)
            }),
            _ => self.funnel(function == IntFn::FunnelLeft, bits, values),
        }
    }

    /// Bits of an integer, extended to its whole type.
    pub(super) fn field(&mut self, value: Value, first: u32, bits: u32, sign: Sign) -> Value {
        let lowered = self.shift_right(value, first);
        if sign == Sign::Signed { self.signed(lowered, bits) } else { self.wrap(lowered, bits) }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn integer_function(
        &mut self,
        function: IntFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use IntFn::*;
        let first = self.argument_at(arguments, 0)?;
        let (ty, bits) = (first.ty, self.integer_bits(first)?);
        let lanes =
            if matches!(function, Abs | Min(_) | Max(_)) { Lanes::InPairs } else { Lanes::Singly };
        if matches!(
            function,
            LeadingSignBits | HighProduct(_) | AlignBytes | ByteDistance | Ternary(_)
        ) && bits != container(bits).bits()
        {
            return Err(self.unsupported_type(first, "an integer of 8, 16, 32 or 64 bits"));
        }
        Ok(match function {
            Abs | CountOnes | LeadingZeros | TrailingZeros | LeadingSignBits | SwapBytes
            | ReverseBits => {
                let inputs = self.alike(arguments)?;
                self.map(ty, inputs, lanes, |emit, [value]| {
                    emit.integer_unary(function, bits, value)
                })
            }
            Min(_) | Max(_) | Rotate | HighProduct(_) | Saturating(..) | SaturatingShift(_)
            | CarrylessProduct => {
                let inputs = self.alike(arguments)?;
                self.map(ty, inputs, lanes, |emit, values| {
                    emit.integer_binary(function, bits, values)
                })
            }
            Clamp(_) | FunnelLeft | FunnelRight | AlignBytes | ByteDistance | Ternary(_) => {
                let inputs @ [high, low, amount] = self.alike(arguments)?;
                match (function, ty, self.scalar(amount, 0)) {
                    // One instruction, which only shifts to the right.
                    (FunnelLeft, TypeId::I32, Scalar::Constant(amount @ 1..32))
                        if self.scalar(high, 0) != self.scalar(low, 0) =>
                    {
                        let amount = self.emit.constant(I32, 32 - amount);
                        self.map(ty, [high, low], lanes, |emit, [high, low]| {
                            emit.funnel(false, 32, [high, low, amount])
                        })
                    }
                    _ => self.map(ty, inputs, lanes, |emit, values| {
                        emit.integer_ternary(function, bits, values)
                    }),
                }
            }
            Overflowing(op, sign) => {
                let (inputs, mut flags) = (self.alike(arguments)?, Vec::new());
                let results = self.map(ty, inputs, lanes, |emit, values| {
                    let (result, overflowed) = emit.overflowing(op, sign, bits, values);
                    flags.push(Scalar::Value(overflowed));
                    result
                });
                let flag_type = self.types.shaped_like(ty, TypeId::I1);
                let flags = self.collect(flag_type, flags.into_iter());
                self.pair_of([results, flags])
            }
            ThreeWay(sign) => {
                let inputs: [_; 2] = self.alike(arguments)?;
                let width = self.result_bits(result, inputs[0])?;
                let less = if sign == Sign::Signed {
                    IntCC::SignedLessThan
                } else {
                    IntCC::UnsignedLessThan
                };
                self.map(result, inputs, lanes, |emit, [left, right]| {
                    let (above, below) = (
                        emit.compare(less, bits, right, left),
                        emit.compare(less, bits, left, right),
                    );
                    let order = emit.ins().isub(above, below);
                    emit.convert(order, I8.bits(), width, true)
                })
            }
            Product24(sign) => self.product_24(sign, result, arguments)?,
        })
    }

    fn product_24(&mut self, sign: Sign, result: TypeId, arguments: &[Operand]) -> Result<Lowered> {
        let words = self.types.shaped_like(result, TypeId::I32);
        let factors: [_; 2] = self.arguments(arguments, [words; 2])?;
        let width = self.result_bits(result, factors[0])?;
        let product = self.map(result, factors, Lanes::Singly, |emit, factors| {
            let [left, right] = factors.map(|factor| {
                let factor = emit.field(factor, 0, 24, sign);
                emit.convert(factor, 32, width, sign == Sign::Signed)
            });
            emit.integer(IntOp::Mul, width, left, right)
        });
        let Some(addend) = arguments.get(2..).filter(|rest| !rest.is_empty()) else {
            return Ok(product);
        };
        let [addend] = self.arguments(addend, [result])?;
        Ok(self.map(result, [product, addend], Lanes::Singly, |emit, [product, addend]| {
            emit.integer(IntOp::Add, width, product, addend)
        }))
    }

    pub(super) fn reduce_vector(
        &mut self,
        reduction: Reduction,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let has_start = matches!(reduction, Reduction::FloatSum | Reduction::FloatProduct);
        let operand = self.argument_at(arguments, has_start.into())?;
        let (vector, element) = (self.operand(operand)?, self.types.lanes(operand.ty).1);
        let bits = match reduction {
            Reduction::Arithmetic(_) | Reduction::Min(_) | Reduction::Max(_) => {
                self.integer_bits(operand)?
            }
            _ => self.float_type(operand).map(|ty| self.lane_bits(ty))?,
        };
        let lane = |vector: Lowered, index| vector.part(element, index, 1);
        if !has_start && arguments.len() != 1 {
            bail!(self.emit.at, "this reduction takes one argument");
        }
        let mut total =
            if has_start { self.arguments(arguments, [element])?[0] } else { lane(vector, 0) };
        for index in usize::from(!has_start)..vector.len as usize {
            let inputs = [total, lane(vector, index)];
            let combine = |emit: &mut Emitter, values @ [left, right]: [Value; 2]| match reduction {
                Reduction::Arithmetic(op) => emit.integer(op, bits, left, right),
                Reduction::Min(sign) => emit.extreme(false, sign, bits, values),
                Reduction::Max(sign) => emit.extreme(true, sign, bits, values),
                Reduction::FloatSum => emit.ins().fadd(left, right),
                Reduction::FloatProduct => emit.ins().fmul(left, right),
                Reduction::Float(function) => emit.float_binary(function, Flags::empty(), values),
            };
            total = self.map_floats(inputs, Lanes::Singly, combine);
        }
        Ok(total)
    }
}
