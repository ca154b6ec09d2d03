//! Each operation on scalar integers.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Opcode, Opcode::*, Type, Value};

use super::{Body, float_like};

const ARITHMETIC: &[Opcode] = &[Iadd, Iadd, Isub, Imul, Band, Bor, Bxor, Smin, Smax, Umin, Umax];
const OVERFLOWING: &[Opcode] =
    &[UaddOverflow, SaddOverflow, UsubOverflow, SsubOverflow, UmulOverflow, SmulOverflow];
const CARRYING: &[Opcode] = &[UaddOverflowCin, SaddOverflowCin, UsubOverflowBin, SsubOverflowBin];

impl Body<'_> {
    pub(super) fn integer(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(20) {
            6..=8 => {
                let opcode = self.choices.pick(&[Ishl, Ushr, Sshr, Ishl, Ushr, Rotl, Rotr]);
                let amount_type = self.choices.pick(&[I32, I32, I8, I16, I64]);
                let (value, amount) = (self.operand(ty, depth), self.operand(amount_type, depth));
                self.binary(opcode, value, amount)
            }
            9 | 10 => {
                let opcodes = [Bnot, Ineg, Iabs, Clz, Ctz, Cls, Popcnt, Bitrev, Bswap];
                let opcode = self.choices.pick(&opcodes[..opcodes.len() - usize::from(ty == I8)]);
                let operand = self.operand(ty, depth);
                self.unary(opcode, ty, operand)
            }
            11..=13 => self.resized(ty, depth),
            14 => {
                let condition = self.condition(depth);
                if self.choices.one_in(2) {
                    self.ins().bmask(ty, condition)
                } else {
                    self.resize(ty, condition)
                }
            }
            15 => {
                let [mask, chosen, other] = self.operands(ty, depth);
                self.ins().bitselect(mask, chosen, other)
            }
            16 if ty != I128 => {
                let [dividend, divisor] = self.operands(ty, depth);
                self.divide(dividend, divisor)
            }
            17 if ty != I128 => self.converted_float(ty, depth),
            18 if ty != I128 => {
                let [left, right] = self.operands(ty, depth);
                let opcode = self.choices.pick(&[Umulhi, Smulhi]);
                self.binary(opcode, left, right)
            }
            19 => self.overflowing(ty, depth),
            _ => {
                let [left, right] = self.operands(ty, depth);
                let opcode = self.choices.pick(ARITHMETIC);
                self.binary(opcode, left, right)
            }
        }
    }

    /// An integer of another type, made to fit.
    pub(super) fn resized(&mut self, ty: Type, depth: u32) -> Value {
        let source = self.any_type();
        if source.is_vector() && source.lane_type().is_int() {
            let lane = self.lane_of(source, depth);
            return self.resize(ty, lane);
        }
        let operand = self.operand(source.lane_type().as_int(), depth);
        self.resize(ty, operand)
    }

    pub(super) fn resize(&mut self, ty: Type, value: Value) -> Value {
        let opcode = match self.type_of(value).bits() {
            bits if bits == ty.bits() => return value,
            bits if bits > ty.bits() => Ireduce,
            _ => self.choices.pick(&[Uextend, Sextend]),
        };
        self.unary(opcode, ty, value)
    }

    /// Nearly always makes the divisor one that does not trap.
    pub(super) fn divide(&mut self, dividend: Value, mut divisor: Value) -> Value {
        let (ty, opcode) = (self.type_of(dividend), self.choices.pick(&[Udiv, Sdiv, Urem, Srem]));
        if !self.choices.one_in(16) {
            let [zero, minus_one, least, three] =
                [0, u128::MAX, 1 << (ty.bits() - 1), 3].map(|bits| self.constant(ty, bits));
            let mut traps = self.ins().icmp(IntCC::Equal, divisor, zero);
            if opcode == Sdiv {
                let is_least = self.ins().icmp(IntCC::Equal, dividend, least);
                let is_minus_one = self.ins().icmp(IntCC::Equal, divisor, minus_one);
                let overflows = self.ins().band(is_least, is_minus_one);
                traps = self.ins().bor(traps, overflows);
            }
            divisor = self.ins().select(traps, three, divisor);
        }
        self.binary(opcode, dividend, divisor)
    }

    fn converted_float(&mut self, ty: Type, depth: u32) -> Value {
        if ty != I8 && (ty != I16 || self.has_rare_types) && self.choices.one_in(3) {
            let float = self.operand(float_like(ty), depth);
            let float = self.without_nan_bits(float);
            return self.bitcast(ty, float);
        }
        let source = self.float_type();
        let float = self.operand(source, depth);
        let may_trap = source != F16 && self.choices.one_in(16);
        let opcodes =
            if may_trap { [FcvtToSint, FcvtToUint] } else { [FcvtToSintSat, FcvtToUintSat] };
        let opcode = self.choices.pick(&opcodes);
        self.unary(opcode, ty, float)
    }

    fn overflowing(&mut self, ty: Type, depth: u32) -> Value {
        let [left, right] = self.operands(ty, depth);
        // CLIF has no overflowing multiplication of i128.
        let opcode = self.choices.pick(&OVERFLOWING[..if ty == I128 { 4 } else { 6 }]);
        let (inst, dfg) = if ty != I128 && self.choices.one_in(3) {
            let (opcode, carry) = (self.choices.pick(CARRYING), self.condition(depth));
            self.ins().Ternary(opcode, ty, left, right, carry)
        } else {
            self.ins().Binary(opcode, ty, left, right)
        };
        let (result, overflowed) = (dfg.inst_results(inst)[0], dfg.inst_results(inst)[1]);
        let overflowed = self.resize(ty, overflowed);
        if self.choices.one_in(2) { overflowed } else { self.ins().iadd(result, overflowed) }
    }
}
