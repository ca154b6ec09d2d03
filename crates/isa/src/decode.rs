//! Bytes to instructions.
//!
//! Any bytes give either an error or a legal instruction: one that the encoder accepts, whose
//! registers all exist.

use crate::layout::{self, Bits, Field, Memory, Tag};
use crate::layout::{cdna_smem, code, dpp, dual, full, scalar, sdwa, short};
use crate::{CachePolicy, OperandType, Part, Place, Regs, Unused, Value};
use crate::{Dpp, Flags, Form, Format, Gpu, Illegal, Inst, InstructionSet, M0, Op, Operand};

/// What one encoding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded {
    pub inst: Inst,
    /// The second half of a dual-issue pair.
    pub partner: Option<Inst>,
    /// In bytes.
    pub size: usize,
}

impl Decoded {
    /// The instruction, or both halves of a pair.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        std::iter::once(&self.inst).chain(&self.partner)
    }

    /// Where a branch at byte `address` goes. It may lie outside the code.
    pub fn branch_target(&self, address: usize) -> Option<i64> {
        let next = (address + self.size) as i64;
        self.inst.op.is(Flags::BRANCH).then(|| next + 4 * i64::from(self.inst.mods.imm))
    }
}

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    #[error("unknown or unsupported instruction {0:#010x}")]
    Unknown(u32),
    #[error(transparent)]
    Illegal(#[from] Illegal),
}

impl Gpu {
    /// Decodes the instruction at the start of `bytes`.
    pub fn decode(self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        let mut padded = [0; size_of::<Bits>()];
        let available = bytes.len().min(padded.len());
        padded[..available].copy_from_slice(&bytes[..available]);
        let mut decoder = Decoder { gpu: self, bits: Bits::from_le_bytes(padded), dwords: 1 };
        let halves = decoder.any();
        let has_literal = halves.iter().flat_map(|(inst, partner)| [Some(inst), partner.as_ref()]);
        let has_literal = has_literal.flatten().any(|inst| inst.literal().is_some());
        let size = 4 * (decoder.dwords + usize::from(has_literal));
        if size > bytes.len() {
            return Err(DecodeError::Truncated);
        }
        let (inst, partner) = halves.ok_or(DecodeError::Unknown(decoder.bits as u32))?;
        match &partner {
            Some(partner) => self.validate_dual(&inst, partner)?,
            None => self.validate(&inst)?,
        }
        Ok(Decoded { inst, partner, size })
    }
}

struct Decoder {
    gpu: Gpu,
    bits: Bits,
    /// The encoding's length, without the literal that may follow.
    dwords: usize,
}

impl Decoder {
    fn any(&mut self) -> Option<(Inst, Option<Inst>)> {
        let (gpu, bits) = (self.gpu, self.bits);
        let has = |tag: Tag| tag.matches(bits);
        let inst = if has(short::VOP2) {
            self.short()
        } else if let Some(&(format, _, opcode)) = scalar::FORMATS.iter().find(|row| has(row.1)) {
            self.scalar(gpu.find_op(format, opcode.get(bits))?)
        } else if has(full::packed_tag(gpu)) && full::PACKED_OPCODE.get(bits) == full::LOAD_SCALES {
            self.scaled_product()
        } else if has(full::packed_tag(gpu)) {
            let find = |format| gpu.find_op(format, full::PACKED_OPCODE.get(bits));
            self.full(find(Format::Packed).or_else(|| find(Format::Mfma))?)
        } else if has(full::vop3_tag(gpu)) {
            let op = gpu.find_op(Format::Valu, full::OPCODE.get(bits));
            self.full(op.filter(|op| !op.is(Flags::SHORT_ONLY))?)
        } else if has(dual::TAG) && gpu.features().dual_issue {
            self.dwords = 2;
            return Some((self.dual_half(0)?, Some(self.dual_half(1)?)));
        } else {
            let (format, layout) = layout::MEMORY_FORMATS
                .into_iter()
                .filter_map(|format| Some((format, gpu.memory_layout(format)?)))
                .find(|(_, layout)| has(layout.tag))?;
            let opcode = layout.opcode.get(bits) + layout.to_lds.get(bits) * layout::TO_LDS;
            self.memory(gpu.find_op(format, opcode)?, layout)
        };
        Some((inst?, None))
    }

    /// The operand with that 9-bit code.
    fn operand(&self, code: u32, kind: OperandType) -> Option<Operand> {
        let count = kind.value.dwords(self.gpu.wave_size());
        Some(match code {
            0..128 => Operand::sgprs(self.gpu.renumber_scalar(code as u8), count),
            128..=208 | 240..=248 => Operand::Inline(code as u8),
            code::SHARED_BASE => Operand::SharedBase,
            code::PRIVATE_BASE => Operand::PrivateBase,
            code::SCC => Operand::Scc,
            code::LITERAL => self.literal(),
            code::FIRST_VGPR.. if kind.place == Place::Agpr => {
                Operand::Accumulator(Regs { first: code as u8, count })
            }
            code::FIRST_VGPR.. => Operand::vgprs(code as u8, count),
            _ => return None,
        })
    }

    /// The operand in a field that can name only the registers of one file.
    fn register(&self, number: u32, kind: OperandType) -> Option<Operand> {
        let is_scalar = matches!(kind.place, Place::Sgpr | Place::Scalar);
        self.operand(if is_scalar { number } else { code::FIRST_VGPR | number }, kind)
    }

    fn literal(&self) -> Operand {
        Operand::Literal((self.bits >> (32 * self.dwords)) as u32)
    }

    /// Fills in the sources that have no field, once the results are known.
    fn complete(&self, mut inst: Inst) -> Option<Inst> {
        let mut tied = inst.defs.into_iter();
        for (src, kind) in inst.srcs.iter_mut().zip(inst.op.info().srcs) {
            match kind.place {
                Place::Tied => *src = tied.next()?,
                Place::Literal => *src = self.literal(),
                Place::Vcc => *src = self.gpu.vcc(),
                Place::M0 => *src = Operand::sgprs(M0, 1),
                _ => {}
            }
        }
        Some(inst)
    }

    fn scalar(&self, op: Op) -> Option<Inst> {
        let (info, bits) = (op.info(), self.bits);
        let mut inst = Inst::new(op, &[], &[]);
        if let Some(&kind) = info.defs.first() {
            inst.defs[0] = self.operand(scalar::DEF.get(bits), kind)?;
        }
        let fields = if info.format == Format::Sopk { [scalar::DEF; 2] } else { scalar::SRCS };
        let mut fields = fields.into_iter();
        for (src, &kind) in inst.srcs.iter_mut().zip(info.srcs) {
            if kind.place.has_field() {
                *src = self.operand(fields.next()?.get(bits), kind)?;
            }
        }
        inst.mods.imm = match info.format {
            _ if !info.is(Flags::IMMEDIATE) => 0,
            Format::Sopk | Format::Sopp if info.has_signed_immediate() => {
                scalar::IMM.get_signed(bits)
            }
            Format::Sopk | Format::Sopp => scalar::IMM.get(bits) as i32,
            _ => fields.next()?.get(bits) as i32,
        };
        self.complete(inst)
    }

    fn short(&mut self) -> Option<Inst> {
        let (gpu, bits) = (self.gpu, self.bits);
        let opcode = if short::VOP1.matches(bits) {
            Some(short::VOP1_OPCODE.get(bits)).filter(|&low| low < 0x80)? + gpu.first_vop1()
        } else if short::VOPC.matches(bits) {
            short::VOPC_OPCODE.get(bits)
        } else {
            0x100 + short::VOP2_OPCODE.get(bits)
        };
        let mut inst = Inst::new(gpu.find_op(Format::Valu, opcode)?, &[], &[]);
        let mut codes = [short::SRC0.get(bits), code::FIRST_VGPR | short::SRC1.get(bits)];
        let extension = bits >> 32;
        match codes[0] {
            code::DPP => {
                inst.form = Form::Dpp;
                inst.mods.dpp = dpp_pattern(extension);
                inst.mods.neg = gather(dpp::NEG, extension);
                inst.mods.abs = gather(dpp::ABS, extension);
                codes[0] = code::FIRST_VGPR | dpp::SRC0.get(extension);
            }
            code::SDWA => {
                inst.form = Form::Sdwa;
                codes[0] = code::FIRST_VGPR | sdwa::SRC0.get(extension);
                for (code, is_scalar) in codes.iter_mut().zip(sdwa::IS_SCALAR) {
                    *code -= code::FIRST_VGPR * is_scalar.get(extension);
                }
            }
            _ => inst.form = Form::Short,
        }
        self.dwords += usize::from(inst.form != Form::Short);
        self.short_operands(&mut inst, short::DEF.get(bits), codes)?;
        if inst.form == Form::Sdwa {
            self.sdwa_modifiers(&mut inst, extension)?;
        }
        self.complete(inst)
    }

    /// Sets the operands of a short form or of half a dual-issue pair.
    fn short_operands(&self, inst: &mut Inst, def: u32, codes: [u32; 2]) -> Option<()> {
        let (info, features) = (inst.op.info(), self.gpu.features());
        let mut operand = |code: u32, kind: OperandType, op_sel_bit: usize| {
            let has_halves = features.true16 && kind.value.is_16_bit() && code >= code::FIRST_VGPR;
            let half = if has_halves { code & code::HIGH_HALF } else { 0 };
            inst.mods.op_sel |= u8::from(half != 0) << op_sel_bit;
            self.operand(code - half, kind)
        };
        for (index, &kind) in info.defs.iter().enumerate() {
            inst.defs[index] = match (kind.value, kind.place) {
                (Value::Mask, _) if !self.gpu.has_mask_result(inst.op) => Operand::None,
                (Value::Mask, _) => self.gpu.vcc(),
                (_, Place::Sgpr) => self.operand(def, kind)?,
                _ if index == 0 => operand(code::FIRST_VGPR | def, kind, 3)?,
                _ => operand(codes[0], kind, 0)?,
            };
        }
        let mut codes = codes.into_iter();
        for (index, &kind) in info.srcs.iter().enumerate() {
            if kind.value == Value::Mask {
                inst.srcs[index] = self.gpu.vcc();
            } else if kind.place.has_field() {
                inst.srcs[index] = operand(codes.next()?, kind, index)?;
            }
        }
        Some(())
    }

    fn sdwa_modifiers(&self, inst: &mut Inst, extension: Bits) -> Option<()> {
        let (info, mods) = (inst.op.info(), &mut inst.mods);
        let part = |field: Field| Part::ALL.get(field.get(extension) as usize).copied();
        mods.sdwa.sext = gather(sdwa::SEXT, extension);
        mods.neg = gather(sdwa::NEG, extension);
        mods.abs = gather(sdwa::ABS, extension);
        for index in 0..info.srcs.len().min(2) {
            mods.sdwa.srcs[index] = part(sdwa::PART[index])?;
        }
        if !info.is_vector_compare() {
            mods.sdwa.dst = part(sdwa::DST_PART)?;
            mods.sdwa.unused = *Unused::ALL.get(sdwa::UNUSED.get(extension) as usize)?;
            mods.clamp = sdwa::CLAMP.is_set(extension);
            mods.omod = sdwa::OMOD.byte(extension);
        } else if sdwa::HAS_MASK.is_set(extension) && inst.defs[0] != Operand::None {
            inst.defs[0] = self.operand(sdwa::MASK.get(extension), info.defs[0])?;
        }
        Some(())
    }

    fn dual_half(&self, half: usize) -> Option<Inst> {
        let bits = self.bits;
        let op = Op::with_dual_opcode(dual::OPCODE[half].byte(bits))?;
        let mut inst = Inst::new(op, &[], &[]).with_form(Form::Dual);
        let first_def = dual::FIRST_DEF.get(bits);
        let def = [first_def, dual::SECOND_DEF.get(bits) << 1 | !first_def & 1][half];
        let codes = [dual::SRC0[half].get(bits), code::FIRST_VGPR | dual::SRC1[half].get(bits)];
        self.short_operands(&mut inst, def, codes)?;
        self.complete(inst)
    }

    fn full(&mut self, op: Op) -> Option<Inst> {
        let (info, bits) = (op.info(), self.bits);
        let mut inst = Inst::new(op, &[], &[]);
        let mut codes = full::SRCS.map(|field| field.get(bits));
        self.dwords = 2;
        if codes[0] == code::DPP {
            self.dwords = 3;
            inst.form = Form::FullDpp;
            inst.mods.dpp = dpp_pattern(bits >> 64);
            codes[0] = code::FIRST_VGPR | dpp::SRC0.get(bits >> 64);
        }
        for ((def, &kind), field) in
            inst.defs.iter_mut().zip(info.defs).zip([full::DEF, full::CARRY])
        {
            if self.gpu.has_mask_result(op) {
                *def = self.register(field.get(bits), kind)?;
            }
        }
        for (index, code) in codes.into_iter().enumerate().take(info.srcs.len()) {
            let kind = info.source(index, mfma_fields(bits))?;
            if kind.place.has_field() {
                inst.srcs[index] = self.operand(code, kind)?;
            }
        }
        self.full_modifiers(&mut inst);
        self.complete(inst)
    }

    fn scaled_product(&mut self) -> Option<Inst> {
        let (gpu, prefix, bits) = (self.gpu, self.bits, self.bits >> 64);
        let op = gpu.find_op(Format::Mfma, full::SCALED_OPCODE | full::PACKED_OPCODE.get(bits));
        let op = op.filter(|_| full::packed_tag(gpu).matches(bits))?;
        // Where the bit is clear this sets it, and the product is then illegal.
        let mut inst =
            Self { gpu, bits: bits ^ full::USES_SCALES.put(true), dwords: 2 }.full(op)?;
        self.dwords = 4;
        for (index, field) in [(3, full::SRCS[0]), (4, full::SRCS[1])] {
            inst.srcs[index] = self.operand(field.get(prefix), op.info().srcs[index])?;
        }
        inst.mods.op_sel = full::PACKED_OP_SEL.byte(prefix);
        inst.mods.op_sel_hi = full::OP_SEL_HI_0_AND_1.byte(prefix);
        Some(inst)
    }

    fn full_modifiers(&self, inst: &mut Inst) {
        let (info, bits, mods) = (inst.op.info(), self.bits, &mut inst.mods);
        if info.format == Format::Mfma {
            mods.imm = mfma_fields(bits);
            for (src, in_agprs) in inst.srcs.iter_mut().zip(full::IN_AGPRS) {
                move_to_agprs(src, in_agprs.is_set(bits));
            }
            move_to_agprs(&mut inst.defs[0], full::IN_AGPRS[2].is_set(bits));
            return;
        }
        mods.clamp = full::CLAMP.is_set(bits);
        mods.neg = full::NEG.byte(bits);
        if info.format == Format::Packed {
            let op_sel_hi = full::OP_SEL_HI_0_AND_1.byte(bits) | full::OP_SEL_HI_2.byte(bits) << 2;
            mods.op_sel_hi = op_sel_hi & self.gpu.op_sel_hi_mask(inst.op);
            mods.op_sel = full::PACKED_OP_SEL.byte(bits);
            mods.abs = full::ABS.byte(bits);
            return;
        }
        mods.omod = full::OMOD.byte(bits);
        // A carry-out takes the place of these two.
        if info.defs.len() < 2 {
            mods.abs = full::ABS.byte(bits);
            mods.op_sel = full::OP_SEL.byte(bits);
        }
        if info.is(Flags::IMMEDIATE) {
            mods.imm = i32::from(mods.omod << 6 | mods.abs << 3 | mods.neg);
            (mods.omod, mods.abs, mods.neg) = (0, 0, 0);
        }
    }

    fn memory(&mut self, op: Op, layout: &Memory) -> Option<Inst> {
        let (info, bits) = (op.info(), self.bits);
        self.dwords = layout.dwords;
        if bits & layout.unsupported != 0 {
            return None;
        }
        let mut inst = Inst::new(op, &[], &[]);
        let is_signed = *self.gpu.offsets(info.format).start() < 0;
        inst.mods.imm =
            if is_signed { layout.offset.get_signed(bits) } else { layout.offset.get(bits) as i32 };
        inst.mods.cache = gather(layout.cache, bits);
        if info.srcs.is_empty() && self.gpu.features().cache_policy == CachePolicy::GlcAndL2 {
            // LLVM sets a later family's scope bit on `buffer_wbl2`. Here it means nothing.
            inst.mods.cache = 0;
        }
        let mut def = info.defs.first();
        if info.has_optional_result() {
            def = def.filter(|_| inst.mods.cache & 1 != 0);
            inst.mods.cache &= !1;
        }
        if let Some(&kind) = def {
            inst.defs[0] = self.register(layout.def.get(bits), kind)?;
        }

        let numbers = self.memory_sources(&mut inst, layout);
        for ((src, &kind), number) in inst.srcs.iter_mut().zip(info.srcs).zip(numbers) {
            if let Some(number) = number.filter(|_| kind.place.has_field()) {
                *src = self.register(number, kind)?;
            }
        }
        if let (Format::Global, [Operand::Vector(address), _, Operand::Scalar(_), ..]) =
            (info.format, &mut inst.srcs)
        {
            address.count = 1;
        }
        for data in inst.defs.iter_mut().chain(&mut inst.srcs[1..]) {
            move_to_agprs(data, layout.in_agprs.is_set(bits));
        }
        self.complete(inst)
    }

    /// The register numbers of the sources that a memory instruction has.
    fn memory_sources(&self, inst: &mut Inst, layout: &Memory) -> [Option<u32>; 4] {
        let (bits, set) = (self.bits, self.gpu.features().instruction_set);
        let mut numbers = [0, 1, 2, 3]
            .map(|index| Some(layout.srcs[index].get(bits) << layout.dropped_bits[index]));
        let format = inst.op.info().format;
        match format {
            Format::Lds if self.gpu.takes_expected_value_first(inst.op) => numbers.swap(1, 2),
            Format::Smem if set.is_cdna() => {
                let has_immediate = cdna_smem::HAS_IMMEDIATE.is_set(bits);
                let offset =
                    (!has_immediate).then(|| std::mem::take(&mut inst.mods.imm) as u32 & 127);
                numbers[1] = if cdna_smem::HAS_BOTH.is_set(bits) { numbers[1] } else { offset };
            }
            Format::Smem if numbers[1] == Some(layout.no_scalar) => numbers[1] = None,
            Format::Scratch
                if set == InstructionSet::Rdna2 && numbers[2] == Some(layout::RDNA2_NO_ADDRESS) =>
            {
                (numbers[0], numbers[2]) = (None, None);
            }
            Format::Global | Format::Scratch if numbers[2] == Some(layout.no_scalar) => {
                numbers[2] = None
            }
            _ => {}
        }
        let has_vector_address = if layout.has_vector_address.exists() {
            layout.has_vector_address.is_set(bits)
        } else {
            format != Format::Scratch || numbers[2].is_none()
        };
        numbers[0] = numbers[0].filter(|_| has_vector_address);
        numbers
    }
}

fn mfma_fields(bits: Bits) -> i32 {
    (full::CBSZ_AND_ABID.get(bits) | full::BLGP.get(bits) << 7) as i32
}

fn dpp_pattern(extension: Bits) -> Dpp {
    Dpp {
        control: dpp::CONTROL.get(extension) as u16,
        row_mask: dpp::ROW_MASK.byte(extension),
        bank_mask: dpp::BANK_MASK.byte(extension),
        bound_ctrl: dpp::BOUND_CTRL.is_set(extension),
        fetch_inactive: dpp::FETCH_INACTIVE.is_set(extension),
    }
}

/// Collects one-bit fields, the first lowest.
fn gather<const N: usize>(fields: [Field; N], bits: Bits) -> u8 {
    fields.iter().rev().fold(0, |flags, field| flags << 1 | field.byte(bits))
}

fn move_to_agprs(operand: &mut Operand, in_agprs: bool) {
    if let (Operand::Vector(regs), true) = (*operand, in_agprs) {
        *operand = Operand::Accumulator(regs);
    }
}
