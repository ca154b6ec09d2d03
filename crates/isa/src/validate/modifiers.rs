//! Whether an instruction's modifiers, offset and immediate are ones that its form has room for.

use std::ops::RangeInclusive;

use super::{Reason, require};
use crate::{CachePolicy, Dpp, Flags, Form, Format, Gpu, Inst, InstructionSet, Op, Operand};
use crate::{MfmaFields, Mods, Place, Sdwa, Unit, Value, cache};

#[inline]
pub fn check(gpu: Gpu, inst: &Inst, form: Form) -> Result<(), Reason> {
    let imm = inst.mods.imm;
    require(imm == 0 || immediates(gpu, inst.op).contains(&imm), Reason::Immediate(imm))?;
    let is_plain = Mods { imm: 0, ..inst.mods } == Mods::default()
        && (imm == 0 || inst.op.info().format != Format::Mfma);
    if is_plain { Ok(()) } else { check_fields(gpu, inst, form) }
}

fn check_fields(gpu: Gpu, inst: &Inst, form: Form) -> Result<(), Reason> {
    let (info, mods) = (inst.op.info(), &inst.mods);
    let only =
        |given: u8, allowed: u8, name| require(given & !allowed == 0, Reason::Modifier(name));
    if mods.cache != 0 {
        require(gpu.cache_bits(inst.op, mods.cache) == mods.cache, Reason::Modifier("cache"))?;
    }
    if mods.neg | mods.abs != 0 {
        let (neg, abs) = sign_masks(inst.op, form);
        only(mods.neg, neg, "neg")?;
        only(mods.abs, abs, "abs")?;
    }
    if mods.op_sel != 0 {
        only(mods.op_sel, op_sel_mask(gpu, inst, form), "op_sel")?;
    }
    let scales = if info.is_scaled() { 0b011 } else { 0 };
    only(mods.op_sel_hi, if info.format == Format::Packed { 7 } else { scales }, "op_sel_hi")?;
    if info.takes_formats() {
        let fields = MfmaFields::unpack(mods.imm);
        require(fields.abid == 0 && fields.factor_dwords().is_some(), Reason::Immediate(mods.imm))?;
    }
    let has_output_modifiers = matches!(form, Form::Full | Form::FullDpp | Form::Sdwa);
    only(mods.omod, if has_output_modifiers && info.accepts_omod() { 3 } else { 0 }, "omod")?;
    let sdwa_clamps = form == Form::Sdwa && !info.is_vector_compare();
    let clamps = has_output_modifiers && info.accepts_clamp() || sdwa_clamps;
    require(!mods.clamp || clamps, Reason::Modifier("clamp"))?;
    let is_dpp = matches!(form, Form::Dpp | Form::FullDpp);
    require(
        mods.dpp == Dpp::default() || is_dpp && has_pattern(gpu, mods.dpp),
        Reason::Modifier("dpp"),
    )?;
    require(
        mods.sdwa == Sdwa::default() || form == Form::Sdwa && has_parts(inst),
        Reason::Modifier("sdwa"),
    )
}

fn immediates(gpu: Gpu, op: Op) -> RangeInclusive<i32> {
    let info = op.info();
    match info.format {
        Format::Mfma => 0..=0x3ff,
        _ if matches!(op.unit(), Unit::ScalarMemory | Unit::VectorMemory | Unit::Lds) => {
            if info.srcs.is_empty() { 0..=0 } else { gpu.offsets(info.format) }
        }
        _ if !info.is(Flags::IMMEDIATE) => 0..=0,
        _ if info.has_signed_immediate() => -0x8000..=0x7fff,
        Format::Sopk | Format::Sopp => 0..=0xffff,
        Format::Sopc => 0..=0xf,
        _ => 0..=0xff,
    }
}

impl Gpu {
    /// Those of these [`cache`] bits that the operation takes.
    pub fn cache_bits(self, op: Op, bits: u8) -> u8 {
        let (info, policy) = (op.info(), self.features().cache_policy);
        let is_scalar = info.format == Format::Smem;
        let allowed = match policy {
            _ if !is_scalar && op.unit() != Unit::VectorMemory => 0,
            CachePolicy::ScopeField if is_scalar && info.srcs.is_empty() => 0,
            CachePolicy::ScopeField if info.srcs.is_empty() => cache::SCOPE,
            CachePolicy::ScopeBits if !is_scalar && info.srcs.is_empty() => cache::SC0 | cache::SC1,
            _ if info.srcs.is_empty() => 0,
            CachePolicy::GlcAndL2 | CachePolicy::ScopeBits if is_scalar => cache::GLC,
            CachePolicy::GlcAndDlc | CachePolicy::Glc if is_scalar => cache::GLC | cache::DLC,
            CachePolicy::GlcAndL2 => cache::GLC | cache::SLC,
            CachePolicy::ScopeBits => cache::SC0 | cache::NT | cache::SC1,
            CachePolicy::GlcAndDlc | CachePolicy::Glc if info.is(Flags::ATOMIC) => cache::SLC,
            CachePolicy::GlcAndDlc | CachePolicy::Glc => cache::GLC | cache::SLC | cache::DLC,
            CachePolicy::ScopeField if is_scalar => cache::SCOPE | 3,
            CachePolicy::ScopeField if info.is(Flags::ATOMIC) => cache::SCOPE | cache::NT,
            CachePolicy::ScopeField if info.is(Flags::LOAD) && bits & cache::HINT == 7 => {
                cache::SCOPE
            }
            CachePolicy::ScopeField => cache::SCOPE | cache::HINT,
        };
        let says_returns = u8::from(info.is(Flags::ATOMIC));
        bits & allowed & !says_returns
    }
}

/// The sources that can have `neg`, and those that can have `abs`.
fn sign_masks(op: Op, form: Form) -> (u8, u8) {
    let info = op.info();
    let signed = sources_where(|index| info.accepts_sign_modifiers(index));
    match form {
        Form::Short => (0, 0),
        _ if info.format == Format::Packed && info.is(Flags::SIGN_MODIFIERS) => (0b011, 0),
        _ if info.format == Format::Packed && info.is(Flags::MATRIX) => {
            let has_bytes = info.srcs[0].value == Value::B64;
            if has_bytes { (0b100, 0b100) } else { (0b111, 0b111) }
        }
        Form::Dpp | Form::Sdwa => (signed & 0b011, signed & 0b011),
        _ if info.defs.len() == 2 => (signed, 0),
        _ => (signed, signed),
    }
}

fn sources_where(test: impl Fn(usize) -> bool) -> u8 {
    (0..3).map(|index| u8::from(test(index)) << index).sum()
}

fn op_sel_mask(gpu: Gpu, inst: &Inst, form: Form) -> u8 {
    let (op, info) = (inst.op, inst.op.info());
    let is_full = matches!(form, Form::Full | Form::FullDpp);
    match op {
        // Fetch inactive lanes, and bound control.
        _ if op.permutes_rows() => 0b011,
        // Which half of each accumulator holds the matrix.
        Op::v_wmma_f16_16x16x16_f16 | Op::v_wmma_bf16_16x16x16_bf16 => 0b100,
        Op::v_swap_b16 => 0b1001,
        _ if info.is_scaled() => 0b011,
        // Where there is SDWA, that picks the part.
        _ if info.parts != 0 && gpu.has_form(op, Form::Sdwa) => 0,
        _ if info.parts != 0 && !info.srcs[0].value.is_16_bit() => u8::from(is_full) * info.parts,
        _ if info.parts > 1 => info.parts,
        _ if info.format == Format::Packed => {
            gpu.op_sel_hi_mask(op) & sources_where(|index| index < info.srcs.len())
        }
        _ if info.format != Format::Valu || info.is(Flags::NO_OP_SEL) => 0,
        _ if gpu.features().true16 || is_full && gpu.short_encoding(op).is_none() => {
            let has_halves = |index: usize| {
                info.srcs
                    .get(index)
                    .is_some_and(|src| src.value.is_16_bit() && src.place.has_field())
                    && (!gpu.features().true16 || matches!(inst.srcs[index], Operand::Vector(_)))
            };
            sources_where(has_halves)
                | u8::from(info.has_16_bit_result() && matches!(inst.defs[0], Operand::Vector(_)))
                    << 3
        }
        _ => 0,
    }
}

impl Gpu {
    /// The bits of `op_sel_hi` that mean something for a VOP3P operation. The others are ignored.
    pub fn op_sel_hi_mask(self, op: Op) -> u8 {
        let info = op.info();
        let has_halves = matches!(
            info.srcs[0].value,
            Value::PackedI16 | Value::PackedF16 | Value::PackedBf16 | Value::PackedF32
        );
        let dots_are_plain = matches!(
            self.features().instruction_set,
            InstructionSet::Cdna3 | InstructionSet::Cdna4
        );
        if info.is(Flags::DOT) && dots_are_plain || !has_halves && !info.is(Flags::MIXED) {
            return 0;
        }
        sources_where(|index| info.srcs.get(index).is_some_and(|src| src.place == Place::Any))
    }
}

fn has_pattern(gpu: Gpu, dpp: Dpp) -> bool {
    let has_row_bcast = gpu.features().dpp_row_bcast;
    let exists = match dpp.control {
        0..Dpp::ROW_SHL | Dpp::ROW_MIRROR | Dpp::ROW_HALF_MIRROR => true,
        Dpp::ROW_SHL..Dpp::WAVE_SHL => dpp.control & 15 != 0,
        Dpp::WAVE_SHL | Dpp::WAVE_ROL | Dpp::WAVE_SHR | Dpp::WAVE_ROR => has_row_bcast,
        Dpp::ROW_BCAST15 | Dpp::ROW_BCAST31 => has_row_bcast,
        Dpp::ROW_SHARE..Dpp::ROW_XMASK => true,
        Dpp::ROW_XMASK..0x170 => !has_row_bcast,
        _ => false,
    };
    exists && dpp.row_mask | dpp.bank_mask < 16 && !(dpp.fetch_inactive && has_row_bcast)
}

fn has_parts(inst: &Inst) -> bool {
    let (info, given, plain) = (inst.op.info(), inst.mods.sdwa, Sdwa::default());
    let integers = sources_where(|index| {
        index < 2 && index < info.srcs.len() && !info.accepts_sign_modifiers(index)
    });
    given.sext & !integers == 0
        && (given.sext == 0 || info.parts == 0)
        && (info.srcs.len() > 1 || given.srcs[1] == plain.srcs[1])
        && (info.has_sdwa_result() || (given.dst, given.unused) == (plain.dst, plain.unused))
}
