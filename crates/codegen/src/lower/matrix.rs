//! Emits the operations that are one instruction each: matrix products, conversions of small floats
//! and transposing loads. Their constants become modifiers, and one that doesn't fit gives `None`.

use amdgpu_isa::{self as isa, Form, Format, MfmaFields, Mods, Op, Part};
use smallvec::SmallVec;

use super::legalise::Operands;
use super::operands::{Place, Src};
use super::rules::{self, Address};
use super::{Lowering, dwords_of};
use crate::GpuOp;
use crate::ir::mir::{Bank, Effect, Kind, Operand, tied_source};

impl Lowering<'_> {
    /// The operands of the call being lowered: those in registers, and the constants.
    fn values_and_constants(&mut self, op: GpuOp) -> Option<(SmallVec<[Src; 5]>, [u8; 4])> {
        let args = self.source.func.dfg.inst_args(self.inst?);
        let mut positions = op.constant_operands().peekable();
        let (mut values, mut constants, mut count) = (SmallVec::new(), [0; 4], 0);
        for (index, &arg) in args.iter().enumerate() {
            let bits = rules::constructor_bits(self, arg);
            if positions.next_if_eq(&index).is_some() {
                constants[count] = self.builder.pool.constant(bits)?.try_into().ok()?;
                count += 1;
            } else {
                values.push(bits);
            }
        }
        Some((values, constants))
    }

    /// A matrix instruction takes only VGPRs, or zero as its addend.
    pub(super) fn matrix_product(&mut self, product: GpuOp, op: Op) -> Option<Src> {
        let (info, (values, constants)) = (op.info(), self.values_and_constants(product)?);
        let mods = match info.format {
            Format::Mfma => mfma_modifiers(op, constants)?,
            _ => wmma_modifiers(op, constants)?,
        };
        let builder = &mut self.builder;
        let mut srcs = Operands::new();
        for (index, value) in values.into_iter().enumerate() {
            let dwords = u32::from(info.source(index, mods.imm)?.value.dwords(64));
            // Only the size of its factors tells RDNA3's WMMA from RDNA4's.
            if value.len != dwords && !info.takes_formats() {
                return None;
            }
            let is_zero =
                || builder.pool.get(value).iter().all(|dword| dword.place == Place::Const(0));
            srcs.push(if index == 2 && tied_source(op, true).is_none() && is_zero() {
                Operand::Fixed(isa::Operand::ZERO)
            } else {
                builder.in_bank(Bank::Vector, value.slice(0, dwords))
            });
        }
        Some(builder.push_machine(op, Effect::None, &srcs, mods)[0])
    }

    pub(super) fn convert(&mut self, conversion: GpuOp, op: Op) -> Option<Src> {
        let (info, (mut values, constants)) = (op.info(), self.values_and_constants(conversion)?);
        let (mut mods, mut form, mut numbers) =
            (Mods::default(), Form::Full, constants.into_iter());
        let (source_parts, result_parts) = (info.parts & 0b0011, info.parts & 0b1100);
        let builder = &mut self.builder;
        if source_parts != 0 {
            let number = numbers.next().filter(|&number| number <= source_parts)?;
            if builder.gpu.has_form(op, Form::Sdwa) {
                let first = if source_parts == 1 { Part::Word0 } else { Part::Byte0 };
                (form, mods.sdwa.srcs[0]) =
                    (Form::Sdwa, Part::ALL[first as usize + usize::from(number)]);
            } else if builder.gpu.has_form(op, Form::Short) && source_parts == 0b11 {
                // RDNA4 has the two bits the other way round.
                mods.op_sel = number >> 1 | (number & 1) << 1;
            } else {
                mods.op_sel = number;
            }
        }
        if result_parts != 0 {
            let shift = result_parts.trailing_zeros();
            mods.op_sel |=
                numbers.next().filter(|&number| number <= result_parts >> shift)? << shift;
        }
        // An inline constant has no agreed parts.
        if info.srcs[0].value != isa::Value::F32 {
            let packed = builder.in_bank(Bank::Vector, values[0]).part()?;
            values[0] = builder.pool.register(packed, None);
        }
        let srcs = builder.legalise(op, &values, &mut mods);
        let (def, result) = builder.new_value(Bank::Vector, info.defs[0].value.dwords(64));
        builder.push(Kind::Machine(op, form), Effect::None, &[def], &srcs, mods);
        Some(result)
    }

    /// It moves as freely as a plain load does, though it is a call.
    pub(super) fn load_transposed(&mut self, op: Op, address: Address) -> Src {
        let inst = self.inst.expect("a load is being lowered");
        self.effect = Effect::Memory { reach: self.source.pointers.access(inst).reach.0 };
        let loaded = self.access(op, address, [Src::ABSENT; 2], true, 0);
        let dfg = &self.source.func.dfg;
        let padding = dwords_of(dfg.value_type(dfg.first_result(inst))) - loaded.len;
        let zeros = self.builder.pool.constants((0..padding).map(|_| 0));
        self.builder.pool.concat(&[loaded, zeros])
    }
}

fn mfma_modifiers(op: Op, constants: [u8; 4]) -> Option<Mods> {
    let (fields, [left, right]) = match constants {
        [cbsz, blgp, left, right] if op.info().takes_formats() => {
            (MfmaFields { cbsz, abid: 0, blgp }, [left, right])
        }
        [cbsz, abid, blgp, _] => (MfmaFields { cbsz, abid, blgp }, [0; 2]),
    };
    let (op_sel, op_sel_hi) = (left & 1 | (right & 1) << 1, left >> 1 | right & 2);
    let fits = MfmaFields::unpack(fields.pack()) == fields && left | right < 4;
    fits.then_some(Mods { imm: fields.pack(), op_sel, op_sel_hi, ..Mods::default() })
}

fn wmma_modifiers(op: Op, constants: [u8; 4]) -> Option<Mods> {
    let mods = Mods { op_sel_hi: 0b111, ..Mods::default() };
    match constants.map(|constant| constant != 0) {
        [left, right, clamp, _] if op.is(isa::Flags::SIGN_MODIFIERS) => {
            Some(Mods { neg: u8::from(left) | u8::from(right) << 1, clamp, ..mods })
        }
        [true, ..] => tied_source(op, true).map(|addend| Mods { op_sel: 1 << addend, ..mods }),
        _ => Some(mods),
    }
}
