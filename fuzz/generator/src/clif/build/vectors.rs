//! Each operation on 128-bit vectors.

use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Opcode::*, Type, Value};

use super::{Body, float_like};

impl Body<'_> {
    pub(super) fn vector(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(12) {
            8 => {
                let lane = self.operand(ty.lane_type(), depth);
                self.ins().splat(ty, lane)
            }
            9 | 10 => self.with_new_lanes(ty, depth),
            11 if ty.lane_type().is_int() => {
                let lane = self.operand(ty.lane_type(), depth);
                self.ins().scalar_to_vector(ty, lane)
            }
            7 if ty == F32X4 => {
                let opcode = self.choices.pick(&[FcvtFromSint, FcvtFromUint]);
                let operand = self.operand(I32X4, depth);
                self.unary(opcode, ty, operand)
            }
            _ if ty.lane_type().is_float() => self.float(ty, depth),
            5..=7 => self.rearranged(ty, depth),
            _ => self.lane_wise(ty, depth),
        }
    }

    pub(super) fn lane_of(&mut self, ty: Type, depth: u32) -> Value {
        let (vector, index) = (self.operand(ty, depth), self.choices.below(ty.lane_count()));
        self.ins().extractlane(vector, index as u8)
    }

    /// The lanes are often near each other, and from one other vector, so that a permute does it.
    fn with_new_lanes(&mut self, ty: Type, depth: u32) -> Value {
        let [mut vector, other] = self.operands(ty, depth);
        let reach = self.choices.pick(&[4, 16]).min(ty.lane_count());
        for _ in 0..self.choices.within(1..=4) {
            let [from, to] = [(); 2].map(|()| self.choices.below(reach) as u8);
            let lane = match self.choices.below(4) {
                0 | 1 => self.operand(ty.lane_type(), depth.min(1)),
                2 => self.ins().extractlane(other, from),
                _ => self.ins().extractlane(vector, from),
            };
            vector = self.ins().insertlane(vector, lane, to);
        }
        vector
    }

    fn lane_wise(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(8) {
            4 => {
                let opcode = self.choices.pick(&[Ishl, Ushr, Sshr]);
                let (vector, amount) = (self.operand(ty, depth), self.operand(I32, depth));
                self.binary(opcode, vector, amount)
            }
            5 => {
                let (opcode, operand) =
                    (self.choices.pick(&[Bnot, Ineg, Iabs, Popcnt]), self.operand(ty, depth));
                self.unary(opcode, ty, operand)
            }
            6 | 7 => {
                let compared =
                    if ty != I8X16 && self.choices.one_in(2) { float_like(ty) } else { ty };
                let [left, right] = self.operands(compared, depth);
                let mask = self.compare(left, right);
                let [chosen, other] = self.operands(ty, depth);
                if self.choices.one_in(2) {
                    mask
                } else {
                    self.ins().bitselect(mask, chosen, other)
                }
            }
            _ => {
                let opcodes = [
                    Iadd,
                    Isub,
                    Imul,
                    Band,
                    Bor,
                    Bxor,
                    Smin,
                    Smax,
                    Umin,
                    Umax,
                    UaddSat,
                    SaddSat,
                    UsubSat,
                    SsubSat,
                    IaddPairwise,
                ];
                // CLIF has no pairwise sum of 64-bit lanes, and the interpreter no `avg_round`.
                let count = opcodes.len() - usize::from(ty == I64X2);
                let opcode = self.choices.pick(&opcodes[..count]);
                let [left, right] = self.operands(ty, depth);
                self.binary(opcode, left, right)
            }
        }
    }

    /// An integer vector made from lanes in other places.
    fn rearranged(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(5) {
            1 if ty != I8X16 => {
                let source = ty.split_lanes().expect("narrower lanes exist");
                let opcode = self.choices.pick(&[SwidenLow, SwidenHigh, UwidenLow, UwidenHigh]);
                let operand = self.operand(source, depth);
                self.unary(opcode, source, operand)
            }
            2 if ty != I64X2 => {
                let [low, high] =
                    self.operands(ty.merge_lanes().expect("wider lanes exist"), depth);
                let opcode = self.choices.pick(&[Snarrow, Unarrow, Uunarrow]);
                self.binary(opcode, low, high)
            }
            3 | 4 => {
                let [first, second] = self.operands(I8X16, depth);
                let bytes = if self.choices.one_in(4) {
                    self.ins().swizzle(first, second)
                } else {
                    let indices = (0..16).map(|_| self.choices.below(32) as u8).collect();
                    let mask = self.builder.func.dfg.immediates.push(indices);
                    self.ins().shuffle(first, second, mask)
                };
                self.bitcast(ty, bytes)
            }
            _ => {
                let source = self.choices.pick(&[I8X16, I16X8, I32X4, I64X2]);
                let operand = self.operand(source, depth);
                self.bitcast(ty, operand)
            }
        }
    }
}
