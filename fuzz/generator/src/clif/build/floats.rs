//! Each operation on floats. All but the conversions serve vectors too.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Opcode::*, Type, Value};

use super::Body;

impl Body<'_> {
    pub(super) fn float(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(14) {
            5 | 6 => {
                let [left, right, addend] = [(); 3].map(|()| self.modified(ty, depth));
                self.ins().fma(left, right, addend)
            }
            7 => {
                let opcode = self.choices.pick(&[Fneg, Fabs, Sqrt, Ceil, Floor, Trunc, Nearest]);
                let operand = self.modified(ty, depth);
                self.unary(opcode, ty, operand)
            }
            8 => {
                let [magnitude, sign] = self.operands(ty, depth);
                let sign = self.without_nan_bits(sign);
                self.ins().fcopysign(magnitude, sign)
            }
            // Neither of these is a negation: `0 - 0` is `+0`.
            9 => {
                let (zero, operand) = (self.constant(ty, 0), self.modified(ty, depth));
                let opcode = self.choices.pick(&[Fsub, Fadd]);
                self.binary(opcode, zero, operand)
            }
            10 => {
                let bits = self.operand(ty.as_int(), depth);
                self.bitcast(ty, bits)
            }
            11 | 12 if !ty.is_vector() => self.converted(ty, depth),
            13 if !ty.is_vector() => {
                let [left, right] = [(); 2].map(|()| self.modified(ty, depth));
                let condition = self.compare(left, right);
                self.ins().select(condition, left, right)
            }
            _ => {
                let opcode = self.choices.pick(&[Fadd, Fmul, Fsub, Fadd, Fmul, Fdiv, Fmin, Fmax]);
                let [left, right] = [(); 2].map(|()| self.modified(ty, depth));
                self.binary(opcode, left, right)
            }
        }
    }

    pub(super) fn float_type(&mut self) -> Type {
        self.choices.pick(&[F32, F64, F16][..2 + usize::from(self.has_rare_types)])
    }

    /// An operand, often under what a source modifier can do.
    fn modified(&mut self, ty: Type, depth: u32) -> Value {
        let mut value = self.operand(ty, depth);
        while self.choices.one_in(4) {
            let opcode = self.choices.pick(&[Fneg, Fabs]);
            value = self.unary(opcode, ty, value);
        }
        value
    }

    fn converted(&mut self, ty: Type, depth: u32) -> Value {
        let source = self.float_type();
        if source != ty {
            let operand = self.modified(source, depth);
            return self.unary(
                if source.bits() < ty.bits() { Fpromote } else { Fdemote },
                ty,
                operand,
            );
        }
        if self.has_rare_types && self.choices.one_in(3) {
            return self.lane_of(ty.by(128 / ty.bits()).expect("a 128-bit vector"), depth);
        }
        let source = self.choices.pick(&[I32, I64, I8, I16]);
        let opcode = self.choices.pick(&[FcvtFromSint, FcvtFromUint]);
        let operand = if self.choices.one_in(2) {
            self.narrow(source, depth)
        } else {
            self.operand(source, depth)
        };
        self.unary(opcode, ty, operand)
    }

    /// Turns each NaN into one number, since CLIF leaves a NaN's sign and payload open.
    pub(super) fn without_nan_bits(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if !ty.lane_type().is_float() {
            return value;
        }
        let is_nan = self.ins().fcmp(FloatCC::Unordered, value, value);
        let stand_in = self.constant(ty, u128::MAX / 0xff * 0x5a);
        if ty.is_vector() {
            let [stand_in, bits] = [stand_in, value].map(|float| self.bitcast(ty.as_int(), float));
            let merged = self.ins().bitselect(is_nan, stand_in, bits);
            self.bitcast(ty, merged)
        } else {
            self.ins().select(is_nan, stand_in, value)
        }
    }
}
