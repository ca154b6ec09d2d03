//! The meaning of each vector operation, in scalar operations on lanes.

use super::Rewriter;
use crate::Error;
use crate::ir::edit::{Emit, Values, definition};
use crate::ir::saturate::saturate;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Type, Value};

impl Rewriter<'_> {
    /// The lanes of the result, whose type is `ty`.
    pub(super) fn by_lanes(
        &mut self,
        opcode: Opcode,
        args: &[Value],
        ty: Type,
    ) -> Result<Values, Error> {
        use Opcode::*;
        let lane = ty.lane_type();
        Ok(match opcode {
            VanyTrue | VallTrue | VhighBits => {
                Values::from_slice(&[self.summarise(opcode, args[0], ty)])
            }
            Shuffle => self.shuffle(args),
            Swizzle | X86Pshufb => self.swizzle(opcode, args),
            SwidenLow | SwidenHigh | UwidenLow | UwidenHigh => {
                let lanes = self.lanes(args[0]);
                let (low, high) = lanes.split_at(lanes.len() / 2);
                let half = if matches!(opcode, SwidenLow | UwidenLow) { low } else { high };
                let signed = matches!(opcode, SwidenLow | SwidenHigh);
                half.iter().map(|&value| self.cursor.resize(lane, value, signed)).collect()
            }
            Snarrow | Unarrow | Uunarrow => {
                let lanes = self.joined_lanes(args).into_iter();
                lanes.map(|value| narrow(&mut self.cursor, opcode, lane, value)).collect()
            }
            IaddPairwise => {
                let lanes = self.joined_lanes(args);
                lanes.chunks(2).map(|pair| self.cursor.ins().iadd(pair[0], pair[1])).collect()
            }
            X86Pmaddubsw => {
                let products = self.map(args, I8, |this, bytes| {
                    let signed = this.cursor.ins().sextend(I16, bytes[0]);
                    let unsigned = this.cursor.ins().uextend(I16, bytes[1]);
                    this.cursor.ins().imul(signed, unsigned)
                });
                products
                    .chunks(2)
                    .map(|pair| saturate(&mut self.cursor, SaddSat, pair[0], pair[1]))
                    .collect()
            }
            Fvdemote => {
                let mut lanes = self.map(args, F64, |this, x| this.cursor.ins().fdemote(F32, x[0]));
                lanes.resize(4, self.cursor.zero(F32));
                lanes
            }
            FvpromoteLow => {
                let lanes = self.lanes(args[0]);
                lanes[..2].iter().map(|&value| self.cursor.ins().fpromote(F64, value)).collect()
            }
            _ => {
                // Cranelift's verifier lets a conversion change the number of lanes.
                if self.cursor.type_of(args[0]).lane_count() != ty.lane_count() {
                    return Err(Error::new(format!(
                        "`{opcode}` needs as many lanes in its result as in its operand"
                    )));
                }
                self.map_as(args, Type::lane_type, |this, args| this.one_lane(opcode, args, lane))
            }
        })
    }

    fn joined_lanes(&mut self, args: &[Value]) -> Values {
        args.iter().flat_map(|&arg| self.lanes(arg)).collect()
    }

    fn one_lane(&mut self, opcode: Opcode, args: &[Value], lane: Type) -> Value {
        use Opcode::*;
        let cursor = &mut self.cursor;
        match opcode {
            Icmp | Fcmp => {
                let holds = cursor.like(self.inst, cursor.type_of(args[0]), args);
                cursor.ins().bmask(lane, holds)
            }
            UaddSat | SaddSat | UsubSat | SsubSat => saturate(cursor, opcode, args[0], args[1]),
            AvgRound => {
                let either = cursor.ins().bor(args[0], args[1]);
                let different = cursor.ins().bxor(args[0], args[1]);
                let half = cursor.ins().ushr_imm_u(different, 1);
                cursor.ins().isub(either, half)
            }
            SqmulRoundSat | X86Pmulhrsw => {
                let wide = lane.double_width().unwrap_or(lane);
                let [left, right] = [args[0], args[1]].map(|arg| cursor.resize(wide, arg, true));
                let product = cursor.ins().imul(left, right);
                let rounded = cursor.ins().iadd_imm_u(product, 1i64 << (lane.bits() - 2));
                let scaled = cursor.ins().sshr_imm_u(rounded, i64::from(lane.bits() - 1));
                match opcode {
                    SqmulRoundSat => narrow(cursor, Snarrow, lane, scaled),
                    _ => cursor.resize(lane, scaled, true),
                }
            }
            Blendv => {
                let mask = cursor.reinterpret(lane.as_int(), args[0]);
                let top_bit = cursor.is_negative(mask);
                cursor.ins().select(top_bit, args[1], args[2])
            }
            // Too large and NaN give the least integer, as too small does when saturating.
            X86Cvtt2dq => {
                let converted = cursor.ins().fcvt_to_sint_sat(lane, args[0]);
                let least = cursor.bits(lane, 1 << (lane.bits() - 1));
                let float = cursor.type_of(args[0]);
                let limit = cursor.ins().fcvt_from_uint(float, least);
                let fits = cursor.ins().fcmp(FloatCC::LessThan, args[0], limit);
                cursor.ins().select(fits, converted, least)
            }
            _ => cursor.like(self.inst, lane, args),
        }
    }

    /// A lane of a comparison's mask becomes the condition of a `select`.
    pub(super) fn select_by_mask(&mut self, args: &[Value], ty: Type) -> Values {
        let (lane, integer) = (ty.lane_type(), ty.lane_type().as_int());
        let masks = self.parts(args[0], integer);
        let choices = self.lanes(args[1]).into_iter().zip(self.lanes(args[2]));
        let cursor = &mut self.cursor;
        let choose = |(mask, (set, clear))| match definition(cursor.func, mask) {
            Some((bmask, Opcode::Bmask)) => {
                let condition = cursor.func.dfg.inst_args(bmask)[0];
                cursor.ins().select(condition, set, clear)
            }
            _ => {
                let [set, clear] = [set, clear].map(|value| cursor.reinterpret(integer, value));
                let bits = cursor.ins().bitselect(mask, set, clear);
                cursor.reinterpret(lane, bits)
            }
        };
        masks.into_iter().zip(choices).map(choose).collect()
    }

    fn summarise(&mut self, opcode: Opcode, vector: Value, ty: Type) -> Value {
        let lane = self.cursor.type_of(vector).lane_type().as_int();
        let lanes = self.parts(vector, lane);
        let cursor = &mut self.cursor;
        let (zero, mut summary) =
            (cursor.zero(lane), cursor.integer(ty, (opcode == Opcode::VallTrue).into()));
        for (index, value) in lanes.into_iter().enumerate() {
            let is_set = cursor.ins().icmp(IntCC::NotEqual, value, zero);
            summary = match opcode {
                Opcode::VanyTrue => cursor.ins().bor(summary, is_set),
                Opcode::VallTrue => cursor.ins().band(summary, is_set),
                _ if index as u32 >= ty.bits() => break,
                _ => {
                    let top_bit = cursor.is_negative(value);
                    let top_bit = cursor.resize(ty, top_bit, false);
                    let placed = cursor.ins().ishl_imm_u(top_bit, index as i64);
                    cursor.ins().bor(summary, placed)
                }
            };
        }
        summary
    }

    /// Moves the largest groups of bytes that the mask keeps together.
    fn shuffle(&mut self, args: &[Value]) -> Values {
        let InstructionData::Shuffle { imm, .. } = self.cursor.func.dfg.insts[self.inst] else {
            unreachable!("only `shuffle` comes here");
        };
        let mask = self.cursor.func.dfg.immediates[imm].clone().into_vec();
        let moves_whole = |size: u8| {
            let is_run = |group: &[u8]| {
                group[0].is_multiple_of(size) && group.iter().copied().eq(group[0]..group[0] + size)
            };
            mask.chunks(size.into()).all(is_run)
        };
        let size = [4, 2].into_iter().find(|&size| moves_whole(size)).unwrap_or(1);
        let part = Type::int(8 * u16::from(size)).unwrap_or(I8);
        let sources: Values = args.iter().flat_map(|&arg| self.parts(arg, part)).collect();
        mask.iter().step_by(size.into()).map(|&byte| sources[usize::from(byte / size)]).collect()
    }

    fn swizzle(&mut self, opcode: Opcode, args: &[Value]) -> Values {
        let table = self.parts(args[0], I64);
        let zeroing_bits = if opcode == Opcode::Swizzle { 0xf0 } else { 0x80 };
        self.map(&args[1..], I8, |this, index| {
            let cursor = &mut this.cursor;
            let is_high = cursor.ins().band_imm_u(index[0], 8);
            let half = cursor.ins().select(is_high, table[1], table[0]);
            let shift = cursor.ins().ishl_imm_u(index[0], 3);
            let shifted = cursor.ins().ushr(half, shift);
            let (byte, zero) = (cursor.ins().ireduce(I8, shifted), cursor.zero(I8));
            let is_outside = cursor.ins().band_imm_u(index[0], zeroing_bits);
            cursor.ins().select(is_outside, zero, byte)
        })
    }
}

/// Clamps `value` to the range of `lane`, and converts it.
fn narrow(cursor: &mut FuncCursor, opcode: Opcode, lane: Type, value: Value) -> Value {
    let wide = cursor.type_of(value);
    let largest = u128::MAX >> (128 - lane.bits() + u32::from(opcode == Opcode::Snarrow));
    let high = cursor.bits(wide, largest);
    let clamped = if opcode == Opcode::Uunarrow {
        cursor.ins().umin(value, high)
    } else {
        let low = cursor.bits(wide, if opcode == Opcode::Snarrow { !largest } else { 0 });
        let capped = cursor.ins().smin(value, high);
        cursor.ins().smax(capped, low)
    };
    cursor.ins().ireduce(lane, clamped)
}
