//! The shapes that lowering rules look for, and their near misses.

use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Opcode, Opcode::*, Type, Value};

use super::Body;
use crate::edges;

/// An inner and an outer operation that one instruction may do.
const FUSABLE: &[[Opcode; 2]] = &[
    [Iadd, Iadd],
    [Imul, Iadd],
    [Ishl, Iadd],
    [Iadd, Ishl],
    [Ishl, Bor],
    [Band, Bor],
    [Bor, Bor],
    [Bxor, Bxor],
    [Bxor, Iadd],
    [Smin, Smax],
    [Smax, Smin],
    [Smin, Smin],
    [Smax, Smax],
    [Umin, Umax],
    [Umax, Umin],
    [Umin, Umin],
    [Umax, Umax],
    [Ushr, Band],
    [Band, Ushr],
    [Ishl, Sshr],
    [Ishl, Ushr],
];

impl Body<'_> {
    pub(super) fn pattern(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(14) {
            3 if self.choices.one_in(2) => self.shift_to_an_edge(ty, depth),
            4 | 5 => self.narrow_product(ty, depth),
            6 => self.funnel_shift(ty, depth),
            7 => {
                let [left, right] = self.operands(ty, depth);
                let condition = self.compare(left, right);
                self.ins().select(condition, left, right)
            }
            8 => {
                let [left, right] = self.operands(ty, depth);
                let opcode = self.choices.pick(&[Band, Bor, Bxor]);
                if self.choices.one_in(2) {
                    let inverted = self.ins().bnot(right);
                    return self.binary(opcode, left, inverted);
                }
                let combined = self.binary(opcode, left, right);
                self.ins().bnot(combined)
            }
            9 => {
                let [dividend, divisor] = [(); 2].map(|()| self.narrow(ty, depth));
                self.divide(dividend, divisor)
            }
            10 => {
                let dividend = match self.choices.one_in(3) {
                    true => self.narrow(ty, depth),
                    false => self.operand(ty, depth),
                };
                let divisor = edges::divisor(&mut self.choices, ty.bits());
                let divisor = self.constant(ty, divisor as u128);
                self.divide(dividend, divisor)
            }
            11 => {
                let [left, right] = [(); 2].map(|()| self.narrow(ty, depth));
                let opcode =
                    self.choices.pick(&[Iadd, Isub, Bor, Smin, Umax, Umulhi, Smulhi, Sshr]);
                let result = self.binary(opcode, left, right);
                let compared = self.compare(left, right);
                if self.choices.one_in(2) { result } else { self.resize(ty, compared) }
            }
            12 => {
                let (value, condition) = (self.operand(ty, depth), self.condition(depth));
                let one_or_zero = self.resize(ty, condition);
                self.ins().iadd(value, one_or_zero)
            }
            13 if ty == I32 => self.sum_of_byte_products(depth),
            _ => {
                let mut value = self.operand(ty, depth);
                for opcode in self.choices.pick(FUSABLE) {
                    let other = self.partner(opcode, ty, depth);
                    value = self.binary(opcode, value, other);
                    self.recent.push((value, self.is_uniform));
                }
                value
            }
        }
    }

    /// A second operand, often a constant of the kind that rules want with that operation.
    fn partner(&mut self, opcode: Opcode, ty: Type, depth: u32) -> Value {
        let position = self.choices.within(0..=ty.bits());
        match opcode {
            _ if self.choices.one_in(2) => self.operand(ty, depth),
            Ishl | Ushr | Sshr => self.constant(ty, position.into()),
            Band => self.constant(ty, (1 << position) - 1),
            _ => self.edge_constant(ty),
        }
    }

    /// A value of which the compiler can know that it has few significant bits.
    pub(super) fn narrow(&mut self, ty: Type, depth: u32) -> Value {
        let width = self.choices.pick(&[8, 16, 23, 24, 25, 31, 32, 33]).min(ty.bits() - 1);
        let (value, spare) = (self.operand(ty, depth), i128::from(ty.bits() - width));
        match self.choices.below(6) {
            0 => self.with_constant(Band, value, (1 << width) - 1),
            1 => self.with_constant(Ushr, value, spare),
            2 => self.with_constant(Sshr, value, spare),
            3 => {
                let raised = self.with_constant(Ishl, value, spare);
                self.with_constant(Sshr, raised, spare)
            }
            _ => {
                let source = self.choices.pick(&[I8, I16, I32, I32]);
                let value = self.operand(source, depth);
                self.resize(ty, value)
            }
        }
    }

    /// Shifts a few bits up until they just fit in a narrower width, or just don't.
    fn shift_to_an_edge(&mut self, ty: Type, depth: u32) -> Value {
        let edge = self.choices.pick(&[16, 24, 32, 32]).min(ty.bits());
        let (width, value) = (self.choices.within(1..=edge - 1), self.operand(ty, depth));
        let bits = self.with_constant(Band, value, (1 << width) - 1);
        let amount = edge - width + self.choices.below(3) - 1;
        self.with_constant(Ishl, bits, amount.into())
    }

    fn narrow_product(&mut self, ty: Type, depth: u32) -> Value {
        let left = self.narrow(ty, depth);
        let right =
            if self.choices.one_in(4) { self.edge_constant(ty) } else { self.narrow(ty, depth) };
        let product = self.ins().imul(left, right);
        match self.choices.below(4) {
            0 => product,
            1 => self.with_constant(Ushr, product, (ty.bits() / 2).into()),
            _ => {
                let addend = self.operand(ty, depth);
                self.ins().iadd(product, addend)
            }
        }
    }

    /// A dot product, unless a byte is out of place or extended the other way.
    fn sum_of_byte_products(&mut self, depth: u32) -> Value {
        let [mut sum, left, right] = self.operands(I32, depth);
        let is_signed = self.choices.one_in(2);
        for index in 0..self.choices.within(4..=5) {
            let [first, second] = [left, right].map(|dword| {
                let index = (index + u32::from(self.choices.one_in(24))) % 4;
                let shifted = self.with_constant(Ushr, dword, (8 * index).into());
                let byte = self.ins().ireduce(I8, shifted);
                let opcode = if is_signed != self.choices.one_in(24) { Sextend } else { Uextend };
                self.unary(opcode, I32, byte)
            });
            let product = self.ins().imul(first, second);
            sum = self.ins().iadd(sum, product);
        }
        sum
    }

    /// Amounts wrap, so with an amount of 0 this is an `or` and not a funnel shift.
    fn funnel_shift(&mut self, ty: Type, depth: u32) -> Value {
        let [high, low] = self.operands(ty, depth);
        let amount = self.partner(Ishl, ty, depth);
        let width = self.constant(ty, ty.bits().into());
        let rest = self.ins().isub(width, amount);
        let (high, low) = (self.ins().ishl(high, amount), self.ins().ushr(low, rest));
        self.ins().bor(high, low)
    }
}
