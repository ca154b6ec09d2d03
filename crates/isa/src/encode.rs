//! Instructions to bytes.
//!
//! Every instruction is validated first, so nothing here can truncate a field, and nothing is
//! appended on an error.

use crate::layout::{self, Bits, Memory, cdna_smem, code, dpp, dual, full, scalar, sdwa, short};
use crate::table::Short;
use crate::{Flags, Form, Format, Gpu, Illegal, Inst, InstructionSet, Op, Operand, Place, VCC};

impl Gpu {
    /// Appends an instruction's bytes.
    pub fn encode(self, inst: &Inst, out: &mut Vec<u8>) -> Result<(), Illegal> {
        self.validate(inst)?;
        let format = inst.op.info().format;
        let opcode = self.opcode(inst.op).unwrap_or_default();
        let bits = match (self.short_encoding_of(inst), self.memory_layout(format)) {
            (Some(encoding), _) => self.short_bits(inst, encoding),
            (_, Some(layout)) => self.memory_bits(inst, opcode, layout),
            _ if inst.op.info().is_scaled() => self.scaled_product_bits(inst, opcode),
            _ if matches!(format, Format::Valu | Format::Packed | Format::Mfma) => {
                self.full_bits(inst, opcode)
            }
            _ => self.scalar_bits(inst, opcode),
        };
        append(out, bits, self.dwords_before_literal(inst), inst.literal());
        Ok(())
    }

    /// Appends the bytes of a dual-issue pair. The halves' `form` is not looked at.
    pub fn encode_dual(
        self,
        first: &Inst,
        second: &Inst,
        out: &mut Vec<u8>,
    ) -> Result<(), Illegal> {
        self.validate_dual(first, second)?;
        let mut bits = dual::TAG.bits()
            | dual::FIRST_DEF.put(self.code(first.defs[0]))
            | dual::SECOND_DEF.put(self.code(second.defs[0]) >> 1);
        for (half, inst) in [first, second].into_iter().enumerate() {
            let info = inst.op.info();
            bits |= dual::OPCODE[half].put(info.dual_opcode.unwrap_or_default())
                | dual::SRC0[half].put(self.code(inst.srcs[0]))
                | dual::SRC1[half].put(self.code(inst.srcs[info.second_encoded_source()]));
        }
        append(out, bits, 2, first.literal().or(second.literal()));
        Ok(())
    }

    /// How many bytes [`encode`](Self::encode) appends for a legal instruction.
    #[inline]
    pub fn encoded_size(self, inst: &Inst) -> usize {
        4 * (self.dwords_before_literal(inst) + usize::from(inst.literal().is_some()))
    }

    #[inline]
    fn dwords_before_literal(self, inst: &Inst) -> usize {
        let info = inst.op.info();
        match (info.format, inst.form) {
            (Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp, _) => 1,
            (Format::Valu, Form::Short) => 1,
            (Format::Valu, Form::Full) if info.is(Flags::SHORT_ONLY) => 1,
            (Format::Valu, Form::FullDpp) => 3,
            (Format::Mfma, _) if info.is_scaled() => 4,
            (format, _) => self.memory_layout(format).map_or(2, |layout| layout.dwords),
        }
    }

    /// The 32-bit encoding that an instruction uses or extends.
    #[inline]
    pub(crate) fn short_encoding_of(self, inst: &Inst) -> Option<Short> {
        let is_full = matches!(inst.form, Form::Full | Form::FullDpp);
        if is_full && !inst.op.is(Flags::SHORT_ONLY) { None } else { self.short_encoding(inst.op) }
    }

    /// An operand's 9-bit code. A field that holds only VGPRs keeps the low 8 bits.
    #[inline(always)]
    fn code(self, operand: Operand) -> u32 {
        match operand {
            Operand::None => 0,
            Operand::Scalar(regs) => self.renumber_scalar(regs.first).into(),
            Operand::Vector(regs) | Operand::Accumulator(regs) => {
                code::FIRST_VGPR + u32::from(regs.first)
            }
            Operand::Inline(code) => code.into(),
            Operand::Literal(_) => code::LITERAL,
            Operand::SharedBase => code::SHARED_BASE,
            Operand::PrivateBase => code::PRIVATE_BASE,
            Operand::Scc => code::SCC,
        }
    }

    /// The code of a source that has a field, and 0 for any other.
    #[inline(always)]
    fn source_code(self, inst: &Inst, index: usize) -> u32 {
        let has_field = inst.op.info().srcs.get(index).is_some_and(|src| src.place.has_field());
        if has_field { self.code(inst.srcs[index]) } else { 0 }
    }

    fn scalar_bits(self, inst: &Inst, opcode: u32) -> Bits {
        let info = inst.op.info();
        let def = scalar::DEF.put(self.code(inst.defs[0]));
        let src0 = self.source_code(inst, 0);
        let src1 = self.source_code(inst, info.second_encoded_source());
        let imm = inst.mods.imm as u32;
        let operands = match info.format {
            Format::Sopp => scalar::IMM.put(imm),
            Format::Sopk => def | scalar::DEF.put(src0) | scalar::IMM.put(imm),
            Format::Sop1 => def | scalar::SRCS[0].put(src0 | imm),
            _ => def | scalar::SRCS[0].put(src0) | scalar::SRCS[1].put(src1 | imm),
        };
        let head = scalar::FORMATS.iter().find(|(format, ..)| *format == info.format);
        operands | head.map_or(0, |(_, tag, field)| tag.bits() | field.put(opcode))
    }

    fn short_bits(self, inst: &Inst, encoding: Short) -> Bits {
        let info = inst.op.info();
        let half = |bit: usize| u32::from(inst.mods.op_sel >> bit & 1) * code::HIGH_HALF;
        let second = info.second_encoded_source();
        // A swap has no source but its two results.
        let src0 = if info.is_swap() { self.code(inst.defs[1]) } else { self.source_code(inst, 0) };
        let src0 = src0 | half(0);
        let src1 = short::SRC1.put(self.source_code(inst, second) | half(second));
        let def = short::DEF.put(self.code(inst.defs[0]) | half(3));
        let bits = match encoding {
            Short::Vop1(opcode) => short::VOP1.bits() | short::VOP1_OPCODE.put(opcode) | def,
            Short::Vop2(opcode) => short::VOP2.bits() | short::VOP2_OPCODE.put(opcode) | def | src1,
            Short::Vopc(opcode) => short::VOPC.bits() | short::VOPC_OPCODE.put(opcode) | src1,
        };
        match inst.form {
            Form::Dpp => {
                let signs = scatter(dpp::NEG, inst.mods.neg) | scatter(dpp::ABS, inst.mods.abs);
                bits | short::SRC0.put(code::DPP) | (dpp_bits(inst, src0) | signs) << 32
            }
            Form::Sdwa => bits | short::SRC0.put(code::SDWA) | self.sdwa_bits(inst) << 32,
            _ => bits | short::SRC0.put(src0),
        }
    }

    fn sdwa_bits(self, inst: &Inst) -> Bits {
        let (info, mods) = (inst.op.info(), &inst.mods);
        let mut bits = sdwa::SRC0.put(self.code(inst.srcs[0]))
            | scatter(sdwa::SEXT, mods.sdwa.sext)
            | scatter(sdwa::NEG, mods.neg)
            | scatter(sdwa::ABS, mods.abs);
        for index in 0..info.srcs.len().min(2) {
            let is_scalar = !matches!(inst.srcs[index], Operand::Vector(_));
            bits |= sdwa::PART[index].put(mods.sdwa.srcs[index] as u8)
                | sdwa::IS_SCALAR[index].put(is_scalar);
        }
        bits | match inst.defs[0] {
            Operand::Scalar(mask) if mask.first != VCC => {
                sdwa::MASK.put(self.code(inst.defs[0])) | sdwa::HAS_MASK.put(true)
            }
            Operand::Vector(_) => {
                sdwa::DST_PART.put(mods.sdwa.dst as u8)
                    | sdwa::UNUSED.put(mods.sdwa.unused as u8)
                    | sdwa::CLAMP.put(mods.clamp)
                    | sdwa::OMOD.put(mods.omod)
            }
            _ => 0,
        }
    }

    fn full_bits(self, inst: &Inst, opcode: u32) -> Bits {
        let (info, mods) = (inst.op.info(), &inst.mods);
        let imm = mods.imm as u32;
        let writes_only_exec = info.is(Flags::WRITES_EXEC) && inst.defs[0] == Operand::None;
        let def = if writes_only_exec { self.exec() } else { inst.defs[0] };
        let mut bits = full::DEF.put(self.code(def))
            | full::SRCS[1].put(self.source_code(inst, 1))
            | full::SRCS[2].put(self.source_code(inst, 2))
            | full::CLAMP.put(mods.clamp)
            | full::NEG.put(mods.neg)
            | full::ABS.put(mods.abs);
        let src0 = self.source_code(inst, 0);
        bits |= match inst.form {
            Form::FullDpp => full::SRCS[0].put(code::DPP) | dpp_bits(inst, src0) << 64,
            _ => full::SRCS[0].put(src0),
        };
        let packed_head = || full::packed_tag(self).bits() | full::PACKED_OPCODE.put(opcode);
        bits | match info.format {
            Format::Packed => {
                // The bits of sources that have no halves to pick from are ones.
                let op_sel_hi = mods.op_sel_hi | !self.op_sel_hi_mask(inst.op);
                packed_head()
                    | full::PACKED_OP_SEL.put(mods.op_sel)
                    | full::OP_SEL_HI_0_AND_1.put(op_sel_hi)
                    | full::OP_SEL_HI_2.put(op_sel_hi >> 2)
            }
            Format::Mfma => {
                let files = full::IN_AGPRS.iter().zip([inst.srcs[0], inst.srcs[1], inst.defs[0]]);
                files.fold(packed_head(), |bits, (field, operand)| {
                    bits | field.put(matches!(operand, Operand::Accumulator(_)))
                }) | full::CBSZ_AND_ABID.put(imm)
                    | full::BLGP.put(imm >> 7)
            }
            _ => {
                let truth_table =
                    full::NEG.put(imm) | full::ABS.put(imm >> 3) | full::OMOD.put(imm >> 6);
                full::vop3_tag(self).bits()
                    | full::OPCODE.put(opcode)
                    | full::CARRY.put(self.code(inst.defs[1]))
                    | full::OP_SEL.put(mods.op_sel)
                    | full::OMOD.put(mods.omod)
                    | truth_table
            }
        }
    }

    fn scaled_product_bits(self, inst: &Inst, opcode: u32) -> Bits {
        let prefix = full::packed_tag(self).bits()
            | full::PACKED_OPCODE.put(full::LOAD_SCALES)
            | full::SRCS[0].put(self.code(inst.srcs[3]))
            | full::SRCS[1].put(self.code(inst.srcs[4]))
            | full::PACKED_OP_SEL.put(inst.mods.op_sel)
            | full::OP_SEL_HI_0_AND_1.put(inst.mods.op_sel_hi);
        prefix | (self.full_bits(inst, opcode) | full::USES_SCALES.put(true)) << 64
    }

    fn memory_bits(self, inst: &Inst, opcode: u32, layout: &Memory) -> Bits {
        let (info, set) = (inst.op.info(), self.features().instruction_set);
        let returns = info.has_optional_result() && inst.defs[0] != Operand::None;
        let cache = inst.mods.cache | u8::from(returns);
        let is_agpr = |operand| matches!(operand, Operand::Accumulator(_));
        let mut bits = layout.tag.bits()
            | layout.opcode.put(opcode)
            | layout.to_lds.put(opcode / layout::TO_LDS)
            | layout.def.put(self.code(inst.defs[0]))
            | layout.in_agprs.put(is_agpr(inst.defs[0]) || is_agpr(inst.srcs[1]))
            | layout.has_vector_address.put(inst.srcs[0] != Operand::None);
        if cache != 0 {
            bits |= scatter(layout.cache, cache);
        }

        let mut codes = [0, 1, 2, 3].map(|index| self.source_code(inst, index));
        let mut offset = inst.mods.imm as u32;
        let lacks = |index: usize| inst.srcs[index] == Operand::None;
        match info.format {
            Format::Lds if self.takes_expected_value_first(inst.op) => codes.swap(1, 2),
            Format::Smem if info.srcs.is_empty() => {}
            Format::Smem if set.is_cdna() && !lacks(1) && offset == 0 => {
                offset = std::mem::take(&mut codes[1]);
            }
            Format::Smem if set.is_cdna() => {
                bits |= cdna_smem::HAS_IMMEDIATE.put(true) | cdna_smem::HAS_BOTH.put(!lacks(1));
            }
            Format::Smem if lacks(1) => codes[1] = layout.no_scalar,
            Format::Scratch if set == InstructionSet::Rdna2 && lacks(0) && lacks(2) => {
                codes[2] = layout::RDNA2_NO_ADDRESS;
            }
            Format::Flat | Format::Global | Format::Scratch if lacks(2) => {
                codes[2] = layout.no_scalar;
            }
            Format::Buffer if set == InstructionSet::Rdna4 => bits |= layout::RDNA4_BUFFER_FORMAT,
            _ => {}
        }
        for (index, code) in codes.into_iter().enumerate() {
            bits |= layout.srcs[index].put(code >> layout.dropped_bits[index]);
        }
        bits | layout.offset.put(offset)
    }

    /// Whether this is `ds_cmpst`, which has the data of RDNA3's `ds_cmpstore` in reverse.
    pub(crate) fn takes_expected_value_first(self, op: Op) -> bool {
        let is_compare_and_store = matches!(
            op,
            Op::ds_cmpstore_b32
                | Op::ds_cmpstore_b64
                | Op::ds_cmpstore_rtn_b32
                | Op::ds_cmpstore_rtn_b64
        );
        is_compare_and_store && self.features().instruction_set < InstructionSet::Rdna3
    }
}

impl Place {
    /// Whether an encoding has a field for the operand.
    #[inline]
    pub(crate) fn has_field(self) -> bool {
        !matches!(self, Self::Literal | Self::Tied | Self::Vcc | Self::M0 | Self::Absent)
    }
}

fn dpp_bits(inst: &Inst, src0: u32) -> Bits {
    let pattern = inst.mods.dpp;
    dpp::SRC0.put(src0)
        | dpp::CONTROL.put(pattern.control)
        | dpp::FETCH_INACTIVE.put(pattern.fetch_inactive)
        | dpp::BOUND_CTRL.put(pattern.bound_ctrl)
        | dpp::BANK_MASK.put(pattern.bank_mask)
        | dpp::ROW_MASK.put(pattern.row_mask)
}

/// Spreads the bits of `flags` over one-bit fields.
fn scatter<const N: usize>(fields: [layout::Field; N], flags: u8) -> Bits {
    fields.iter().enumerate().fold(0, |bits, (index, field)| bits | field.put(flags >> index))
}

#[inline]
fn append(out: &mut Vec<u8>, bits: Bits, dwords: usize, literal: Option<u32>) {
    let bits = bits | Bits::from(literal.unwrap_or(0)).unbounded_shl(32 * dwords as u32);
    let end = out.len() + 4 * (dwords + usize::from(literal.is_some()));
    // A copy of fixed size, cut back, is faster than one of varying size.
    out.extend_from_slice(&bits.to_le_bytes());
    out.truncate(end);
}
