//! Rewrites `i128` operations as operations on `i64` halves, and `f128` ones as operations on bits.
//!
//! What is left only moves such values: `iconcat`, `isplit`, `bitcast`, `select`, memory accesses
//! and block parameters. A rewrite may use simpler `i128` operations, which are visited in turn.

use crate::ir::edit::resolve_aliases;
use crate::ir::edit::{Emit, Values, cursor_at, definition, is_big_endian, little_endian_flags};
use crate::ir::edit::{operands, replace_inst};
use crate::ir::symbols::Symbols;
use crate::{Error, GpuOp, Kernel, Mode};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F16, F32, F64, F128, I8, I32, I64, I128};
use cranelift_codegen::ir::{
    Block, Function, Inst, InstBuilder, InstructionData, Opcode, TrapCode, Type, Value,
};
use smallvec::smallvec;

const TWO_TO_THE_64: f64 = (1u128 << 64) as f64;

/// `order` has every block, each after its dominators. Gives the calls that stand for divisions.
pub(crate) fn split(
    func: &mut Function,
    symbols: &mut Symbols,
    kernel: &Kernel,
    order: &[Block],
) -> Result<Vec<Inst>, Error> {
    let mut divisions = Vec::new();
    for &block in order {
        let mut done = None;
        while let Some(inst) =
            done.map_or(func.layout.first_inst(block), |i| func.layout.next_inst(i))
        {
            let mut values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
            if values.any(|&value| matches!(func.dfg.value_type(value), I128 | F128)) {
                let cursor = cursor_at(func, inst);
                let mut splitter =
                    Splitter { cursor, symbols, kernel, inst, divisions: &mut divisions };
                if let Some(results) = splitter.rewrite().map_err(|error| error.at(func, inst))? {
                    replace_inst(func, inst, &results);
                    continue;
                }
            }
            done = Some(inst);
        }
    }
    resolve_aliases(func);
    Ok(divisions)
}

struct Splitter<'a> {
    cursor: FuncCursor<'a>,
    symbols: &'a mut Symbols,
    kernel: &'a Kernel,
    inst: Inst,
    divisions: &'a mut Vec<Inst>,
}

impl Splitter<'_> {
    /// The values that replace the results, or `None` if the instruction stays.
    fn rewrite(&mut self) -> Result<Option<Values>, Error> {
        use Opcode::*;
        let data = self.cursor.func.dfg.insts[self.inst];
        let opcode = data.opcode();
        self.narrow_small_operands(opcode);
        let args = operands(self.cursor.func, self.inst);
        let results = self.cursor.func.dfg.inst_results(self.inst);
        let ty = self.cursor.type_of(results.first().copied().unwrap_or_else(|| args[0]));
        let has =
            |wanted| ty == wanted || args.iter().any(|&arg| self.cursor.type_of(arg) == wanted);
        let value = match opcode {
            Load | Store if is_big_endian(self.cursor.func, self.inst) => {
                return Ok(Some(self.big_endian_access(&args, ty, data)));
            }
            Load | Store | Bitcast | Iconcat | Select | SelectSpectreGuard => return Ok(None),
            Splat | ScalarToVector | Insertlane | Extractlane => return Ok(None),
            AtomicLoad | AtomicStore | AtomicRmw | AtomicCas => return Ok(None),
            Isplit => return Ok(self.concatenated(args[0])),
            Call => return Ok(self.operation(&args, ty).map(|value| smallvec![value])),
            _ if has(F128) => self.float_bits(data, &args)?,
            _ if !has(I128) => return Ok(None),
            UaddOverflow | SaddOverflow | UsubOverflow | SsubOverflow | UaddOverflowCin
            | SaddOverflowCin | UsubOverflowBin | SsubOverflowBin => {
                return Ok(Some(self.with_overflow(opcode, &args)));
            }
            Udiv | Sdiv | Urem | Srem => {
                self.divide(opcode, &args, !self.kernel.has_mode(Mode::UncheckedDivision))
            }
            FcvtToUint | FcvtToSint | FcvtToUintSat | FcvtToSintSat => {
                let traps = opcode.can_trap() && !self.kernel.has_mode(Mode::UncheckedConversion);
                self.truncate_float(args[0], matches!(opcode, FcvtToSint | FcvtToSintSat), traps)
            }
            FcvtFromUint | FcvtFromSint => self.round_to_float(args[0], ty, opcode == FcvtFromSint),
            _ => self.arithmetic(data, &args, ty)?,
        };
        Ok(Some(smallvec![value]))
    }

    /// A condition matters only as zero or not, and a shift's amount only in its low bits.
    fn narrow_small_operands(&mut self, opcode: Opcode) {
        use Opcode::*;
        let index = match opcode {
            Brif | Trapz | Trapnz | Select | SelectSpectreGuard | Bmask => 0,
            Ishl | Ushr | Sshr | Rotl | Rotr => 1,
            _ => return,
        };
        let operand = self.cursor.func.dfg.inst_args(self.inst)[index];
        if self.cursor.type_of(operand) == I128 {
            let (low, high) = self.halves(operand);
            let narrow = if index == 0 { self.cursor.ins().bor(low, high) } else { low };
            self.cursor.func.dfg.inst_args_mut(self.inst)[index] = narrow;
        }
    }

    fn concatenated(&self, value: Value) -> Option<Values> {
        let (inst, opcode) = definition(self.cursor.func, value)?;
        (opcode == Opcode::Iconcat).then(|| operands(self.cursor.func, inst))
    }

    fn halves(&mut self, value: Value) -> (Value, Value) {
        match self.concatenated(value) {
            Some(halves) => (halves[0], halves[1]),
            None => self.cursor.ins().isplit(value),
        }
    }

    /// Calls `emit` on the low halves of the `i128` operands, and then on the high ones.
    fn by_halves(
        &mut self,
        args: &[Value],
        mut emit: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> (Value, Value) {
        let split =
            |&arg| if self.cursor.type_of(arg) == I128 { self.halves(arg) } else { (arg, arg) };
        let (low, high): (Values, Values) = args.iter().map(split).unzip();
        (emit(self, &low), emit(self, &high))
    }

    fn big_endian_access(&mut self, args: &[Value], ty: Type, data: InstructionData) -> Values {
        let flags = little_endian_flags(self.cursor.func, self.inst);
        let (cursor, offset) = (&mut self.cursor, data.load_store_offset().unwrap_or(0));
        if let [value, address] = *args {
            let bits = cursor.reinterpret(I128, value);
            let swapped = cursor.ins().bswap(bits);
            cursor.ins().store(flags, swapped, address, offset);
            return Values::new();
        }
        let swapped = cursor.ins().load(I128, flags, args[0], offset);
        let bits = cursor.ins().bswap(swapped);
        smallvec![cursor.reinterpret(ty, bits)]
    }

    fn operation(&mut self, args: &[Value], ty: Type) -> Option<Value> {
        let op =
            self.symbols.op_of(self.cursor.func, self.inst).filter(|op| op.maps_over_lanes())?;
        let division = match op {
            GpuOp::SdivUnchecked => Opcode::Sdiv,
            GpuOp::UdivUnchecked => Opcode::Udiv,
            GpuOp::SremUnchecked => Opcode::Srem,
            GpuOp::UremUnchecked => Opcode::Urem,
            _ => {
                debug_assert_eq!(ty, I128, "the others move a value between lanes");
                let (low, high) =
                    self.by_halves(args, |this, args| this.cursor.op(this.symbols, op, args, I64));
                return Some(self.cursor.ins().iconcat(low, high));
            }
        };
        Some(self.divide(division, args, false))
    }

    fn float_bits(&mut self, data: InstructionData, args: &[Value]) -> Result<Value, Error> {
        use Opcode::*;
        let (cursor, opcode) = (&mut self.cursor, data.opcode());
        if let InstructionData::UnaryConst { constant_handle, .. } = data {
            let bytes = cursor.func.dfg.constants.get(constant_handle).iter();
            let bits = bytes.rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            return Ok(cursor.bits(F128, bits));
        }
        if !matches!(opcode, Fneg | Fabs | Fcopysign | Band | Bor | Bxor | Bnot | Bitselect) {
            let message = format!("arithmetic on f128 (`{opcode}`) is not supported on a GPU");
            return Err(Error::unsupported(message));
        }
        let args: Values = args.iter().map(|&arg| cursor.reinterpret(I128, arg)).collect();
        let sign = cursor.bits(I128, 1 << 127);
        let bits = match opcode {
            Fneg => cursor.ins().bxor(args[0], sign),
            Fabs => cursor.ins().band_not(args[0], sign),
            Fcopysign => cursor.ins().bitselect(sign, args[1], args[0]),
            _ => cursor.like(self.inst, I128, &args),
        };
        Ok(cursor.reinterpret(F128, bits))
    }

    fn arithmetic(
        &mut self,
        data: InstructionData,
        args: &[Value],
        ty: Type,
    ) -> Result<Value, Error> {
        use Opcode::*;
        let opcode = data.opcode();
        let on_halves = |this: &mut Self, args: &[Value]| this.cursor.like(this.inst, I64, args);
        let (low, high) = match opcode {
            Band | Bor | Bxor | Bnot | Bitselect | Bmask => self.by_halves(args, on_halves),
            Bswap | Bitrev => {
                let (low, high) = self.by_halves(args, on_halves);
                (high, low)
            }
            Uextend => (self.cursor.resize(I64, args[0], false), self.cursor.zero(I64)),
            Sextend => {
                let low = self.cursor.resize(I64, args[0], true);
                (low, self.cursor.ins().sshr_imm_u(low, 63))
            }
            Ireduce => {
                let (low, _) = self.halves(args[0]);
                return Ok(self.cursor.resize(ty, low, false));
            }
            Iadd | Isub | Imul => self.with_carry(opcode, args),
            Ishl | Ushr | Sshr => self.shift(opcode, args[0], args[1]),
            Popcnt | Clz | Ctz => (self.count(opcode, args[0]), self.cursor.zero(I64)),
            Icmp => return Ok(self.compare(data.cond_code().unwrap_or(IntCC::Equal), args)),
            _ => {
                let unsupported =
                    || Error::unsupported(format!("`{opcode}` is not supported for i128"));
                return from_simpler(&mut self.cursor, opcode, args).ok_or_else(unsupported);
            }
        };
        Ok(self.cursor.ins().iconcat(low, high))
    }

    fn with_carry(&mut self, opcode: Opcode, args: &[Value]) -> (Value, Value) {
        let ((left_low, left_high), (right_low, right_high)) =
            (self.halves(args[0]), self.halves(args[1]));
        let cursor = &mut self.cursor;
        let low = cursor.like(self.inst, I64, &[left_low, right_low]);
        if opcode == Opcode::Imul {
            let carried = cursor.ins().umulhi(left_low, right_low);
            let crossed =
                [cursor.ins().imul(left_low, right_high), cursor.ins().imul(left_high, right_low)];
            return (
                low,
                crossed.into_iter().fold(carried, |sum, part| cursor.ins().iadd(sum, part)),
            );
        }
        let lesser = if opcode == Opcode::Iadd { low } else { left_low };
        let carry = cursor.ins().icmp(IntCC::UnsignedLessThan, lesser, right_low);
        let carry = cursor.ins().uextend(I64, carry);
        let high = cursor.like(self.inst, I64, &[left_high, right_high]);
        (low, cursor.like(self.inst, I64, &[high, carry]))
    }

    fn with_overflow(&mut self, opcode: Opcode, args: &[Value]) -> Values {
        use Opcode::*;
        let (cursor, left, right) = (&mut self.cursor, args[0], args[1]);
        let adds =
            matches!(opcode, UaddOverflow | SaddOverflow | UaddOverflowCin | SaddOverflowCin);
        let carry = args.get(2).copied().unwrap_or_else(|| cursor.zero(I8));
        let carry = cursor.ins().icmp_imm_u(IntCC::NotEqual, carry, 0);
        let result =
            [right, cursor.ins().uextend(I128, carry)].into_iter().fold(left, |sum, term| {
                if adds { cursor.ins().iadd(sum, term) } else { cursor.ins().isub(sum, term) }
            });
        if matches!(opcode, SaddOverflow | SsubOverflow | SaddOverflowCin | SsubOverflowBin) {
            return smallvec![result, cursor.signed_overflow(adds, left, right, result)];
        }
        let lesser = if adds { result } else { left };
        let with = cursor.ins().icmp(IntCC::UnsignedLessThanOrEqual, lesser, right);
        let without = cursor.ins().icmp(IntCC::UnsignedLessThan, lesser, right);
        smallvec![result, cursor.ins().select(carry, with, without)]
    }

    /// `near` is the half that bits leave, and `far` the one that they enter.
    fn shift(&mut self, opcode: Opcode, value: Value, amount: Value) -> (Value, Value) {
        let (low, high) = self.halves(value);
        let (cursor, is_left) = (&mut self.cursor, opcode == Opcode::Ishl);
        let amount = cursor.resize(I32, amount, false);
        // Two steps make a shift by `64 - amount` that gives 0 when the amount is 0.
        let rest = cursor.ins().bnot(amount);
        let (kept, crossing) = if is_left {
            let step = cursor.ins().ushr_imm_u(low, 1);
            (cursor.ins().ishl(high, amount), cursor.ins().ushr(step, rest))
        } else {
            let step = cursor.ins().ishl_imm_u(high, 1);
            (cursor.ins().ushr(low, amount), cursor.ins().ishl(step, rest))
        };
        let far = cursor.ins().bor(kept, crossing);
        let near = cursor.like(self.inst, I64, &[if is_left { low } else { high }, amount]);
        let fill = if opcode == Opcode::Sshr {
            cursor.ins().sshr_imm_u(high, 63)
        } else {
            cursor.zero(I64)
        };
        let is_long = cursor.ins().band_imm_u(amount, 64);
        let (near, far) =
            (cursor.ins().select(is_long, fill, near), cursor.ins().select(is_long, near, far));
        if is_left { (near, far) } else { (far, near) }
    }

    fn count(&mut self, opcode: Opcode, value: Value) -> Value {
        let (low, high) = self.halves(value);
        let cursor = &mut self.cursor;
        let (first, second) = if opcode == Opcode::Clz { (high, low) } else { (low, high) };
        let counts = [first, second].map(|half| cursor.like(self.inst, I64, &[half]));
        let sum = cursor.ins().iadd(counts[0], counts[1]);
        if opcode == Opcode::Popcnt { sum } else { cursor.ins().select(first, counts[0], sum) }
    }

    fn compare(&mut self, condition: IntCC, args: &[Value]) -> Value {
        let ((left_low, left_high), (right_low, right_high)) =
            (self.halves(args[0]), self.halves(args[1]));
        let is_tied = self.cursor.ins().icmp(IntCC::Equal, left_high, right_high);
        let by_low = self.cursor.ins().icmp(condition.unsigned(), left_low, right_low);
        let by_high = self.cursor.ins().icmp(condition, left_high, right_high);
        self.cursor.ins().select(is_tied, by_low, by_high)
    }

    fn divide(&mut self, opcode: Opcode, args: &[Value], traps: bool) -> Value {
        let (cursor, signed) = (&mut self.cursor, matches!(opcode, Opcode::Sdiv | Opcode::Srem));
        if traps {
            cursor.ins().trapz(args[1], TrapCode::INTEGER_DIVISION_BY_ZERO);
        }
        if traps && opcode == Opcode::Sdiv {
            let least = cursor.bits(I128, 1 << 127);
            let differences = (cursor.ins().bxor(args[0], least), cursor.ins().bnot(args[1]));
            let either = cursor.ins().bor(differences.0, differences.1);
            cursor.ins().trapz(either, TrapCode::INTEGER_OVERFLOW);
        }
        let magnitudes =
            [args[0], args[1]].map(|arg| if signed { cursor.ins().iabs(arg) } else { arg });
        let call = super::routines::call_with_two_results(cursor, &magnitudes);
        self.divisions.push(call);
        let is_remainder = matches!(opcode, Opcode::Urem | Opcode::Srem);
        let magnitude = cursor.func.dfg.inst_results(call)[usize::from(is_remainder)];
        if !signed {
            return magnitude;
        }
        let sign = if is_remainder { args[0] } else { cursor.ins().bxor(args[0], args[1]) };
        let (is_negative, negated) = (cursor.is_negative(sign), cursor.ins().ineg(magnitude));
        cursor.ins().select(is_negative, negated, magnitude)
    }

    /// Converts the top 64 bits, the last of them set if any below is, so that it rounds once.
    fn round_to_float(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let magnitude = if signed { self.cursor.ins().iabs(value) } else { value };
        let zeros = self.cursor.ins().clz(magnitude);
        let normal = self.cursor.ins().ishl(magnitude, zeros);
        let (cursor, float) = (&mut self.cursor, if ty == F64 { F64 } else { F32 });
        let (low, high) = cursor.ins().isplit(normal);
        let sticky = cursor.ins().bor_imm_u(high, 1);
        let top = cursor.ins().select(low, sticky, high);
        let rounded = cursor.ins().fcvt_from_uint(float, top);
        let (bias, fraction_bits) = if float == F64 { (1023, 52) } else { (127, 23) };
        let (zeros, highest) = (
            cursor.ins().ireduce(float.as_int(), zeros),
            cursor.integer(float.as_int(), bias + 64),
        );
        let exponent = cursor.ins().isub(highest, zeros);
        let scale = cursor.ins().ishl_imm_u(exponent, fraction_bits);
        let scale = cursor.reinterpret(float, scale);
        let mut result = cursor.ins().fmul(rounded, scale);
        if signed {
            let (is_negative, negated) = (cursor.is_negative(value), cursor.ins().fneg(result));
            result = cursor.ins().select(is_negative, negated, result);
        }
        // An integer that `f32` has rounded is too large for `f16` anyway.
        if ty == F16 { cursor.ins().fdemote(F16, result) } else { result }
    }

    /// Saturates, after trapping if asked to.
    fn truncate_float(&mut self, value: Value, signed: bool, traps: bool) -> Value {
        let cursor = &mut self.cursor;
        let value =
            if cursor.type_of(value) == F64 { value } else { cursor.ins().fpromote(F64, value) };
        let limit = TWO_TO_THE_64 * TWO_TO_THE_64 / if signed { 2.0 } else { 1.0 };
        let compare = |cursor: &mut FuncCursor, condition, bound: f64| {
            let bound = cursor.ins().f64const(bound);
            cursor.ins().fcmp(condition, value, bound)
        };
        let is_above = compare(cursor, FloatCC::GreaterThanOrEqual, limit);
        let is_below = compare(
            cursor,
            FloatCC::LessThanOrEqual,
            if signed { (-limit).next_down() } else { -1.0 },
        );
        if traps {
            let is_nan = compare(cursor, FloatCC::Unordered, 0.0);
            cursor.ins().trapnz(is_nan, TrapCode::BAD_CONVERSION_TO_INTEGER);
            let is_outside = cursor.ins().bor(is_above, is_below);
            cursor.ins().trapnz(is_outside, TrapCode::INTEGER_OVERFLOW);
        }
        // Every step is exact: the high half came from a float, and the rest has fewer digits.
        let magnitude = cursor.ins().fabs(value);
        let (down, up) =
            (cursor.ins().f64const(TWO_TO_THE_64.recip()), cursor.ins().f64const(-TWO_TO_THE_64));
        let scaled = cursor.ins().fmul(magnitude, down);
        let whole = cursor.ins().trunc(scaled);
        let rest = cursor.ins().fma(whole, up, magnitude);
        let [low, high] = [rest, whole].map(|half| cursor.ins().fcvt_to_uint_sat(I64, half));
        let mut result = cursor.ins().iconcat(low, high);
        if signed {
            let (is_negative, negated) =
                (compare(cursor, FloatCC::LessThan, 0.0), cursor.ins().ineg(result));
            result = cursor.ins().select(is_negative, negated, result);
        }
        let largest = u128::MAX >> u32::from(signed);
        let (largest, least) = (cursor.bits(I128, largest), cursor.bits(I128, !largest));
        let capped = cursor.ins().select(is_above, largest, result);
        cursor.ins().select(is_below, least, capped)
    }
}

/// The operations that other `i128` operations express.
fn from_simpler(cursor: &mut FuncCursor, opcode: Opcode, args: &[Value]) -> Option<Value> {
    use Opcode::*;
    Some(match opcode {
        Ineg => {
            let zero = cursor.zero(I128);
            cursor.ins().isub(zero, args[0])
        }
        Iabs => {
            let (is_negative, negated) = (cursor.is_negative(args[0]), cursor.ins().ineg(args[0]));
            cursor.ins().select(is_negative, negated, args[0])
        }
        Smin | Smax | Umin | Umax => {
            let less = if matches!(opcode, Smin | Smax) {
                IntCC::SignedLessThan
            } else {
                IntCC::UnsignedLessThan
            };
            let is_less = cursor.ins().icmp(less, args[0], args[1]);
            let first = usize::from(matches!(opcode, Smax | Umax));
            cursor.ins().select(is_less, args[first], args[1 - first])
        }
        Rotl | Rotr => {
            let back = cursor.ins().ineg(args[1]);
            let (left, right) = if opcode == Rotl { (args[1], back) } else { (back, args[1]) };
            let parts = (cursor.ins().ishl(args[0], left), cursor.ins().ushr(args[0], right));
            cursor.ins().bor(parts.0, parts.1)
        }
        Cls => {
            let sign = cursor.ins().sshr_imm_u(args[0], 127);
            let positive = cursor.ins().bxor(args[0], sign);
            let (zeros, one) = (cursor.ins().clz(positive), cursor.bits(I128, 1));
            cursor.ins().isub(zeros, one)
        }
        Umulhi => high_product(cursor, args[0], args[1]),
        // Reading a negative factor as unsigned adds the other factor to the high half.
        Smulhi => [(0, 1), (1, 0)].into_iter().fold(
            cursor.ins().umulhi(args[0], args[1]),
            |high, (own, other)| {
                let sign = cursor.ins().sshr_imm_u(args[own], 127);
                let excess = cursor.ins().band(sign, args[other]);
                cursor.ins().isub(high, excess)
            },
        ),
        _ => return None,
    })
}

/// Long multiplication with 64-bit digits. No partial sum overflows.
fn high_product(cursor: &mut FuncCursor, left: Value, right: Value) -> Value {
    let digits = |cursor: &mut FuncCursor, value| {
        let (low, high) = cursor.ins().isplit(value);
        [low, high].map(|half| cursor.ins().uextend(I128, half))
    };
    let (left, right) = (digits(cursor, left), digits(cursor, right));
    let multiply_add = |cursor: &mut FuncCursor, left, right, addend| {
        let product = cursor.ins().imul(left, right);
        cursor.ins().iadd(product, addend)
    };
    let lowest = cursor.ins().imul(left[0], right[0]);
    let [_, carry] = digits(cursor, lowest);
    let first = multiply_add(cursor, left[1], right[0], carry);
    let [middle, first_carry] = digits(cursor, first);
    let second = multiply_add(cursor, left[0], right[1], middle);
    let [_, second_carry] = digits(cursor, second);
    let highest = multiply_add(cursor, left[1], right[1], first_carry);
    cursor.ins().iadd(highest, second_carry)
}
