//! Arithmetic, bit operations, comparisons and math functions.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Opcode, Value, types};
use cranelift_amdgpu::{GpuBuilder, GpuOp, MathFn, SaturatingOp};
use cubecl_core::ir::dialect::general::{BoolAndOp, BoolNotOp, BoolOrOp, SelectOp};
use cubecl_core::ir::dialect::{bitwise::*, cmp::*, math::*};

use super::numbers::{Held, Number, as_number};
use super::types::Scalar;
use super::{Item, Op, Result, Table, Walk, refuse};

/// Adds operations that differ only in the last argument of one of [`Walk`]'s methods.
macro_rules! alike {
    ($table:ident, $method:ident: $($kind:ty => $how:expr),* $(,)?) => {
        $($table.pure::<$kind>(|walk, op| walk.$method(op, $how)?.done());)*
    };
}
pub(super) use alike;

/// The bits of `%fclass` for both infinities.
const INFINITE: u64 = 1 << 2 | 1 << 9;

pub(super) fn register(table: &mut Table) {
    register_integers(table);
    register_floats(table);
    register_comparisons(table);
    table.pure::<SelectOp>(|walk, op| {
        let (condition, yes, no) =
            (walk.number(op, 0)?, walk.operand(op, 1)?, walk.operand(op, 2)?);
        walk.select(condition, yes, no).map(Some)
    });
}

fn register_integers(table: &mut Table) {
    use Opcode::*;
    alike!(table, integer_op:
        IAddOp => Iadd, ISubOp => Isub, IMulOp => Imul, SDivOp => Sdiv, UDivOp => Udiv, SRemOp => Srem, URemOp => Urem,
        SMulHiOp => Smulhi, UMulHiOp => Umulhi, SMinOp => Smin, UMinOp => Umin, SMaxOp => Smax, UMaxOp => Umax,
        BitwiseAndOp => Band, BitwiseOrOp => Bor, BitwiseXorOp => Bxor, BoolAndOp => Band, BoolOrOp => Bor,
        ShiftLeftOp => Ishl, ShiftRightOp => Ushr);
    alike!(table, integer_unary: SAbsOp => Iabs, SNegOp => Ineg, BitwiseNotOp => Bnot, ReverseBitsOp => Bitrev);
    alike!(table, count_bits: CountOnesOp => Popcnt, LeadingZerosBitsOp => Clz, TrailingZerosBitsOp => Ctz);
    alike!(table, saturating:
        SaturatingSAddOp => SaturatingOp::Sadd, SaturatingUAddOp => SaturatingOp::Uadd,
        SaturatingSSubOp => SaturatingOp::Ssub, SaturatingUSubOp => SaturatingOp::Usub);
    alike!(table, clamp: SClampOp => [Smin, Smax], UClampOp => [Umin, Umax]);
    table.pure::<BoolNotOp>(|walk, op| {
        let truth = walk.number(op, 0)?;
        walk.compare(IntCC::Equal, truth, Number::constant(truth.shape, 0)).done()
    });
    table.pure::<FindFirstSetOp>(|walk, op| {
        let (input, zeros) = (walk.number(op, 0)?, walk.count_bits(op, Ctz)?);
        let position = walk.integer(Iadd, zeros, Number::constant(zeros.shape, 1));
        let none = Number::constant(zeros.shape, 0);
        walk.map(Scalar::U32, [input, position, none], |walk, [x, yes, no]| {
            walk.builder.ins().select(x, yes, no)
        })
        .done()
    });
    table.pure::<SModFloorOp>(|walk, op| {
        let [dividend, divisor] = walk.numbers(op)?;
        let floored =
            walk.map(dividend.shape.scalar, [dividend, divisor], |Walk { builder, .. }, [x, y]| {
                let remainder = builder.ins().srem(x, y);
                let signs = builder.ins().bxor(remainder, y);
                let differ = builder.ins().icmp_imm_u(IntCC::SignedLessThan, signs, 0);
                let moved = builder.ins().iadd(remainder, y);
                let nonzero = builder.ins().select(differ, moved, remainder);
                builder.ins().select(remainder, nonzero, remainder)
            });
        floored.done()
    });
    table.pure::<Dp4aOp>(|walk, op| {
        let operands: [Number; 3] = walk.numbers(op)?;
        let sum = walk.map(operands[0].shape.scalar, operands, |walk, [a, b, c]| {
            let [a, b] = [a, b].map(|word| walk.bitcast(types::I8X4, word));
            walk.builder.gpu(GpuOp::Dot4I8, &[a, b, c])
        });
        sum.done()
    });
}

fn register_floats(table: &mut Table) {
    use MathFn::*;
    use Opcode::*;
    alike!(table, float_binary: FAddOp => Fadd, FSubOp => Fsub, FMulOp => Fmul, FDivOp => Fdiv, FMinNanOp => Fmin, FMaxNanOp => Fmax);
    alike!(table, float_unary: FAbsOp => Fabs, FNegOp => Fneg, SqrtOp => Sqrt, RoundOp => Nearest, FloorOp => Floor, CeilOp => Ceil, TruncOp => Trunc);
    alike!(table, math:
        ExpOp => Exp, Expm1Op => Expm1, LogOp => Log, Log1pOp => Log1p, ErfOp => Erf,
        SinOp => Sin, CosOp => Cos, TanOp => Tan, ArcSinOp => Asin, ArcCosOp => Acos, ArcTanOp => Atan,
        SinhOp => Sinh, CoshOp => Cosh, TanhOp => Tanh, ArcSinhOp => Asinh, ArcCoshOp => Acosh, ArcTanhOp => Atanh);
    alike!(table, float_pair:
        FMinOp => GpuOp::FminNum, FMaxOp => GpuOp::FmaxNum, PowfOp => GpuOp::Math(Pow),
        ArcTan2Op => GpuOp::Math(Atan2), HypotOp => GpuOp::Math(Hypot), FRemOp => GpuOp::Math(Fmod));
    alike!(table, scale: DegreesOp => 180.0 / std::f64::consts::PI, RadiansOp => std::f64::consts::PI / 180.0);
    table.pure::<FmaOp>(|walk, op| {
        walk.float_op(op, |walk, [a, b, c]| walk.builder.ins().fma(a, b, c))?.done()
    });
    table.pure::<RecipOp>(|walk, op| walk.float_op(op, |walk, [x]| walk.reciprocal(x))?.done());
    table.pure::<RsqrtOp>(|walk, op| {
        let result = walk.float_op(op, |walk, [x]| {
            let root = walk.builder.ins().sqrt(x);
            walk.reciprocal(root)
        });
        result?.done()
    });
    table.pure::<RhypotOp>(|walk, op| {
        let result = walk.float_op(op, |walk, sides: [Value; 2]| {
            let length = walk.builder.math(Hypot, &sides);
            walk.reciprocal(length)
        });
        result?.done()
    });
    table.pure::<FModFloorOp>(|walk, op| {
        let result = walk.float_op(op, |Walk { builder, .. }, [x, y]| {
            let quotient = builder.ins().fdiv(x, y);
            let floored = builder.ins().floor(quotient);
            let taken = builder.ins().fmul(y, floored);
            builder.ins().fsub(x, taken)
        });
        result?.done()
    });
    table.pure::<FClampOp>(|walk, op| {
        let result = walk.float_op(op, |Walk { builder, .. }, [x, least, most]| {
            let capped = builder.gpu(GpuOp::FminNum, &[x, most]);
            builder.gpu(GpuOp::FmaxNum, &[capped, least])
        });
        result?.done()
    });
    table.pure::<FClampNanOp>(|walk, op| {
        let result = walk.float_op(op, |Walk { builder, .. }, [x, least, most]| {
            let capped = builder.ins().fmin(x, most);
            builder.ins().fmax(capped, least)
        });
        result?.done()
    });
    table.pure::<PowiOp>(|walk, op| {
        let [base, exponent] = walk.numbers(op)?;
        if let Scalar::Signed(_) | Scalar::Unsigned(_) = base.shape.scalar {
            return walk.integer_power(base, exponent)?.done();
        }
        let (wide, exponent) =
            (walk.computable(base)?, walk.cast(exponent, Scalar::Signed(types::I32))?);
        let power = walk.map(wide.shape.scalar, [wide, exponent], |walk, operands| {
            walk.builder.math(Pown, &operands)
        });
        walk.cast(power, base.shape.scalar)?.done()
    });
}

fn register_comparisons(table: &mut Table) {
    use IntCC::*;
    alike!(table, integer_comparison:
        IEqualOp => Equal, INotEqualOp => NotEqual, BoolEqualOp => Equal, BoolNotEqualOp => NotEqual,
        SLessThanOp => SignedLessThan, SLessThanOrEqualOp => SignedLessThanOrEqual,
        SGreaterThanOp => SignedGreaterThan, SGreaterThanOrEqualOp => SignedGreaterThanOrEqual,
        ULessThanOp => UnsignedLessThan, ULessThanOrEqualOp => UnsignedLessThanOrEqual,
        UGreaterThanOp => UnsignedGreaterThan, UGreaterThanOrEqualOp => UnsignedGreaterThanOrEqual);
    alike!(table, float_comparison:
        FEqualOp => FloatCC::Equal, FNotEqualOp => FloatCC::NotEqual,
        FLessThanOp => FloatCC::LessThan, FLessThanOrEqualOp => FloatCC::LessThanOrEqual,
        FGreaterThanOp => FloatCC::GreaterThan, FGreaterThanOrEqualOp => FloatCC::GreaterThanOrEqual);
    table.pure::<IsNanOp>(|walk, op| {
        let float = walk.computable(walk.number(op, 0)?)?;
        walk.map(Scalar::Bool, [float], |walk, [x]| {
            walk.builder.ins().fcmp(FloatCC::Unordered, x, x)
        })
        .done()
    });
    table.pure::<IsInfOp>(|walk, op| {
        let (float, classes) =
            (walk.computable(walk.number(op, 0)?)?, walk.bits(types::I32, INFINITE));
        walk.map(Scalar::Bool, [float], |walk, [x]| walk.builder.gpu(GpuOp::Fclass, &[x, classes]))
            .done()
    });
}

impl Walk<'_> {
    pub(super) fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = self.builder.func.dfg.value_type(left);
        let (inst, dfg) = self.builder.ins().Binary(opcode, ty, left, right);
        dfg.first_result(inst)
    }

    fn unary(&mut self, opcode: Opcode, value: Value) -> Value {
        let ty = self.builder.func.dfg.value_type(value);
        let (inst, dfg) = self.builder.ins().Unary(opcode, ty, value);
        dfg.first_result(inst)
    }

    fn integer_op(&mut self, op: Op, opcode: Opcode) -> Result<Number> {
        let [left, right] = self.numbers(op)?;
        let is_arithmetic_shift = opcode == Opcode::Ushr && left.shape.scalar.is_signed();
        Ok(self.integer(if is_arithmetic_shift { Opcode::Sshr } else { opcode }, left, right))
    }

    /// Every slice adds an offset, most often 0, and an array leaves memory only if its indices
    /// are constants. So those are folded here.
    pub(super) fn integer(&mut self, opcode: Opcode, left: Number, right: Number) -> Number {
        use Opcode::*;
        let constant = |bits| Number::constant(left.shape, bits);
        match (opcode, left.bits(), right.bits()) {
            (Iadd, Some(x), Some(y)) => constant(x.wrapping_add(y)),
            (Isub, Some(x), Some(y)) => constant(x.wrapping_sub(y)),
            (Imul, Some(x), Some(y)) => constant(x.wrapping_mul(y)),
            (Udiv, Some(x), Some(y @ 1..)) => constant(x / y),
            (Urem, Some(x), Some(y @ 1..)) => constant(x % y),
            (Iadd | Isub | Bor | Ishl | Ushr, _, Some(0)) | (Imul | Udiv, _, Some(1)) => left,
            (Iadd | Bor, Some(0), _) | (Imul, Some(1), _) => right,
            (Band, Some(1), _) if left.shape.scalar == Scalar::Bool => right,
            (Band, _, Some(1)) if left.shape.scalar == Scalar::Bool => left,
            (Imul | Band, Some(0), _) | (Imul | Band, _, Some(0)) | (Urem, _, Some(1)) => {
                constant(0)
            }
            (Iadd | Isub | Imul | Smin | Smax | Umin | Umax | Band | Bor | Bxor, ..) => {
                self.map_packed([left, right], |walk, [x, y]| walk.binary(opcode, x, y))
            }
            _ => {
                self.map(left.shape.scalar, [left, right], |walk, [x, y]| walk.binary(opcode, x, y))
            }
        }
    }

    /// The exponent is unsigned and the result wraps, as in Rust's `wrapping_pow`.
    fn integer_power(&mut self, mut factor: Number, exponent: Number) -> Result<Number> {
        let exponent = self.cast(exponent, Scalar::U32)?;
        let (one, zero) = (Number::constant(factor.shape, 1), Number::constant(exponent.shape, 0));
        let bits = exponent.bits().map_or(32, |known| u64::BITS - known.leading_zeros());
        let mut power = one;
        for bit in 0..bits {
            let masked =
                self.integer(Opcode::Band, exponent, Number::constant(zero.shape, 1 << bit));
            let is_set = self.compare(IntCC::NotEqual, masked, zero);
            let taken = as_number(self.select(is_set, Item::Number(factor), Item::Number(one))?)?;
            power = self.integer(Opcode::Imul, power, taken);
            factor = self.integer(Opcode::Imul, factor, factor);
        }
        Ok(power)
    }

    fn integer_unary(&mut self, op: Op, opcode: Opcode) -> Result<Number> {
        let input = self.number(op, 0)?;
        Ok(self.map(input.shape.scalar, [input], |walk, [x]| walk.unary(opcode, x)))
    }

    fn count_bits(&mut self, op: Op, opcode: Opcode) -> Result<Number> {
        let count = self.integer_unary(op, opcode)?;
        self.cast(count, Scalar::U32)
    }

    fn saturating(&mut self, op: Op, how: SaturatingOp) -> Result<Number> {
        Ok(self.map_packed(self.numbers::<2>(op)?, |walk, operands| {
            walk.builder.gpu(GpuOp::Saturating(how), &operands)
        }))
    }

    fn clamp(&mut self, op: Op, [lesser, greater]: [Opcode; 2]) -> Result<Number> {
        let [input, least, most] = self.numbers(op)?;
        let capped = self.integer(lesser, input, most);
        Ok(self.integer(greater, capped, least))
    }

    /// A float of a type that CLIF computes with.
    pub(super) fn computable(&mut self, float: Number) -> Result<Number> {
        if matches!(float.shape.scalar, Scalar::Float(_)) {
            Ok(float)
        } else {
            self.cast(float, Scalar::F32)
        }
    }

    /// `emit` takes scalars and vectors. Narrow floats are computed as `f32`, and rounded.
    pub(super) fn float<const N: usize>(
        &mut self,
        mut operands: [Number; N],
        emit: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Number> {
        let scalar = operands[0].shape.scalar;
        for operand in &mut operands {
            *operand = self.computable(*operand)?;
        }
        let result = self.map_packed(operands, emit);
        self.cast(result, scalar)
    }

    fn float_op<const N: usize>(
        &mut self,
        op: Op,
        emit: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Result<Number> {
        self.float(self.numbers(op)?, emit)
    }

    fn float_binary(&mut self, op: Op, opcode: Opcode) -> Result<Number> {
        self.float_op(op, |walk, [x, y]| walk.binary(opcode, x, y))
    }

    fn float_unary(&mut self, op: Op, opcode: Opcode) -> Result<Number> {
        self.float_op(op, |walk, [x]| walk.unary(opcode, x))
    }

    fn math(&mut self, op: Op, function: MathFn) -> Result<Number> {
        self.float_op(op, |walk, [x]| walk.builder.math(function, &[x]))
    }

    fn float_pair(&mut self, op: Op, function: GpuOp) -> Result<Number> {
        self.float_op(op, |walk, operands: [Value; 2]| walk.builder.gpu(function, &operands))
    }

    fn scale(&mut self, op: Op, factor: f64) -> Result<Number> {
        self.float_op(op, |walk, [x]| {
            let factor = walk.float_like(x, factor);
            walk.builder.ins().fmul(x, factor)
        })
    }

    fn reciprocal(&mut self, value: Value) -> Value {
        let one = self.float_like(value, 1.0);
        self.builder.ins().fdiv(one, value)
    }

    pub(super) fn float_like(&mut self, model: Value, float: f64) -> Value {
        let ty = self.builder.func.dfg.value_type(model);
        self.value(Number::float(Scalar::Float(ty.lane_type()).by(ty.lane_count()), float))
    }

    fn integer_comparison(&mut self, op: Op, condition: IntCC) -> Result<Number> {
        let [left, right] = self.numbers(op)?;
        Ok(self.compare(condition, left, right))
    }

    pub(super) fn compare(&mut self, condition: IntCC, left: Number, right: Number) -> Number {
        self.map(Scalar::Bool, [left, right], |walk, [x, y]| {
            walk.builder.ins().icmp(condition, x, y)
        })
    }

    /// As on CubeCL's other runtimes, 8-bit floats are equal if their bits are.
    fn float_comparison(&mut self, op: Op, condition: FloatCC) -> Result<Number> {
        let [left, right] = self.numbers(op)?;
        match (left.shape.scalar, condition) {
            (Scalar::Small(_) | Scalar::Opaque, FloatCC::Equal) => {
                Ok(self.compare(IntCC::Equal, left, right))
            }
            (Scalar::Small(_) | Scalar::Opaque, FloatCC::NotEqual) => {
                Ok(self.compare(IntCC::NotEqual, left, right))
            }
            _ => {
                let floats = [self.computable(left)?, self.computable(right)?];
                Ok(self.map(Scalar::Bool, floats, |walk, [x, y]| {
                    walk.builder.ins().fcmp(condition, x, y)
                }))
            }
        }
    }

    pub(super) fn select(&mut self, condition: Number, yes: Item, no: Item) -> Result<Item> {
        if let Some(bits) = condition.bits() {
            return Ok(if bits == 0 { no } else { yes });
        }
        let (Item::Number(yes), Item::Number(no)) = (yes, no) else {
            return refuse("only numbers can be selected");
        };
        let emit = |walk: &mut Self, [condition, yes, no]: [Value; 3]| {
            walk.builder.ins().select(condition, yes, no)
        };
        let has_one_condition =
            condition.shape.lanes == 1 || matches!(condition.held, Held::Splat(_));
        Ok(Item::Number(if has_one_condition && yes.shape.scalar.ty().bits() < 32 {
            let operands = [self.lane(condition, 0), self.value(yes), self.value(no)];
            Number::whole(yes.shape, emit(self, operands))
        } else {
            self.map(yes.shape.scalar, [condition, yes, no], emit)
        }))
    }
}
