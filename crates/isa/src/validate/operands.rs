//! Whether each operand of an instruction is one that its row and its form allow.

use super::{Reason, require};
use crate::{EXEC, FLAT_SCRATCH, M0, NULL, TTMP0, VCC};
use crate::{Flags, Form, Format, Gpu, Inst, InstructionSet, Op, Operand, OperandType, Place};
use crate::{Regs, Unit, Value};

#[inline]
pub fn check(gpu: Gpu, inst: &Inst, form: Form) -> Result<(), Reason> {
    let info = inst.op.info();
    let checker = Checker { gpu, inst, form };
    // Most operands are absent, or VGPRs of the one width that their row asks for.
    let is_plain = |operand: Operand, vgprs: u8, is_wanted: bool| match operand {
        Operand::Vector(regs) => regs.count == vgprs && vgprs != 0 && checker.vectors_exist(regs),
        Operand::None => !is_wanted,
        _ => false,
    };
    for (index, &def) in inst.defs.iter().enumerate() {
        let is_legal = is_plain(def, info.digest.vgpr_results[index], index < info.defs.len())
            || info.defs.get(index).is_some_and(|&kind| checker.result(def, kind));
        require(is_legal, Reason::Result(index as u8, def))?;
    }
    for (index, &src) in inst.srcs.iter().enumerate() {
        let is_legal = is_plain(src, info.digest.vgpr_sources[index], index < info.srcs.len())
            || checker.source(index);
        require(is_legal, Reason::Source(index as u8, src))?;
    }
    match info.format {
        Format::Mfma => checker.accumulator(),
        Format::Scratch => checker.scratch_address().and_then(|()| checker.data_in_one_file()),
        Format::Buffer if info.returns_in_place() => require(
            inst.defs[0] == Operand::None || inst.defs[0] == inst.srcs[1],
            Reason::Combination("its result must be in its data's registers"),
        ),
        Format::Lds | Format::Flat | Format::Global | Format::Buffer => checker.data_in_one_file(),
        _ => Ok(()),
    }
}

/// A 16-bit literal may be zero- or sign-extended.
fn fits(literal: u32, value: Value) -> bool {
    !value.is_16_bit() || (-0x8000..=0xffff).contains(&(literal as i32))
}

struct Checker<'a> {
    gpu: Gpu,
    inst: &'a Inst,
    form: Form,
}

impl Checker<'_> {
    #[inline]
    fn result(&self, def: Operand, kind: OperandType) -> bool {
        let (gpu, op) = (self.gpu, self.inst.op);
        match def {
            Operand::None => op.info().has_optional_result() || !gpu.has_mask_result(op),
            _ if kind.value == Value::Mask && !gpu.has_mask_result(op) => false,
            _ if kind.value == Value::Mask && self.implies_vcc() => {
                def == gpu.vcc()
                    || self.form == Form::Sdwa
                        && op.info().is_vector_compare()
                        && self.register(def, kind)
            }
            Operand::Scalar(regs) if op.unit() == Unit::ScalarMemory && regs.first >= M0 => false,
            Operand::Scalar(Regs { first: M0, .. }) if op.unit() == Unit::VectorAlu => false,
            Operand::Scalar(Regs { first: EXEC.., .. }) if op.is(Flags::TRANSCENDENTAL) => false,
            _ => self.register(def, kind),
        }
    }

    #[inline(never)]
    fn source(&self, index: usize) -> bool {
        let (inst, info) = (self.inst, self.inst.op.info());
        let src = inst.srcs[index];
        let Some(mut kind) = info.source(index, inst.mods.imm) else { return src == Operand::None };
        match kind.place {
            Place::Tied => return src == inst.defs[if info.is_swap() { index } else { 0 }],
            Place::Literal => {
                return matches!(src, Operand::Literal(literal) if fits(literal, kind.value));
            }
            Place::Vcc => return src == self.gpu.vcc(),
            Place::M0 => return src == Operand::sgprs(M0, 1),
            Place::Absent => return src == Operand::None,
            Place::Sgpr if kind.value == Value::Mask && self.implies_vcc() => {
                return src == self.gpu.vcc();
            }
            _ if inst.op == Op::s_waitcnt_vscnt => return src == Operand::sgprs(NULL, 1),
            _ if inst.op == Op::s_barrier_signal => {
                return matches!(src, Operand::Inline(128..=208));
            }
            Place::Any if self.must_be_vgpr(index) => kind.place = Place::Vgpr,
            _ => {}
        }
        if info.format == Format::Global && index == 0 && inst.srcs[2] != Operand::None {
            kind.value = Value::B32;
        }
        let takes_constants =
            matches!(kind.place, Place::Any | Place::Scalar) && self.takes_constants();
        match src {
            Operand::None => matches!(
                (info.format, index),
                (Format::Smem, 1)
                    | (Format::Global, 2)
                    | (Format::Scratch, 0 | 2)
                    | (Format::Buffer, 0)
            ),
            Operand::Inline(_) => {
                (takes_constants || info.is(Flags::MATRIX) && index == 2)
                    && src.constant_bits(kind.value).is_some()
            }
            Operand::Literal(literal) => {
                takes_constants && fits(literal, kind.value) && self.takes_literal(index)
            }
            Operand::SharedBase | Operand::PrivateBase => {
                takes_constants && kind.value.dwords(32) == 2
            }
            Operand::Scc => takes_constants && kind.value.dwords(32) == 1,
            // In an address, null is how the encoding says that there is no register.
            Operand::Scalar(Regs { first: NULL | EXEC.., .. })
                if info.format != Format::Buffer
                    && matches!(inst.op.unit(), Unit::ScalarMemory | Unit::VectorMemory) =>
            {
                false
            }
            _ => self.register(src, kind),
        }
    }

    fn implies_vcc(&self) -> bool {
        matches!(self.form, Form::Short | Form::Dpp | Form::Sdwa)
    }

    fn must_be_vgpr(&self, index: usize) -> bool {
        match self.form {
            Form::Short => index == 1,
            Form::Dpp => true,
            Form::FullDpp => index < 2,
            _ => false,
        }
    }

    /// RDNA4's buffer offset is a register, or null.
    fn takes_constants(&self) -> bool {
        self.inst.op.info().format != Format::Buffer
            || self.gpu.features().instruction_set < InstructionSet::Rdna4
    }

    fn takes_literal(&self, index: usize) -> bool {
        let op = self.inst.op;
        let selects_lane = matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32) && index == 1;
        matches!(self.form, Form::Full | Form::Short)
            && op.info().format != Format::Buffer
            && !selects_lane
    }

    #[inline(always)]
    fn register(&self, operand: Operand, kind: OperandType) -> bool {
        let count = kind.value.dwords(self.gpu.wave_size());
        match (operand, kind.place) {
            (Operand::Scalar(regs), Place::Any | Place::Scalar | Place::Sgpr) => {
                regs.count == count && self.scalars_exist(regs)
            }
            (Operand::Vector(regs), Place::Any | Place::Vgpr | Place::Data) => {
                // The top bit of a short form's register number picks the half.
                let is_half =
                    kind.value.is_16_bit() && self.gpu.features().true16 && self.implies_vcc();
                regs.count == count && self.vectors_exist(regs) && !(is_half && regs.first >= 128)
            }
            (Operand::Accumulator(regs), Place::Agpr | Place::Data) => {
                regs.count == count && self.vectors_exist(regs) && self.gpu.features().agprs
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn vectors_exist(&self, regs: Regs) -> bool {
        regs.range().end <= Gpu::VGPRS as usize
            && (regs.first & (self.gpu.vgpr_alignment(regs.count) - 1) == 0
                || self.inst.op == Op::ds_read_b96_tr_b6
                    && matches!(self.inst.defs[0], Operand::Vector(_)))
    }

    #[inline]
    fn scalars_exist(&self, regs: Regs) -> bool {
        let features = self.gpu.features();
        let end = match regs.first {
            first if u32::from(first) < features.sgprs => features.sgprs as u8,
            FLAT_SCRATCH | 103 => FLAT_SCRATCH + 2,
            VCC | 107 => VCC + 2,
            TTMP0..M0 => M0,
            M0 => M0 + 1,
            NULL => return features.null_register && regs.count <= 2,
            EXEC | 127 => EXEC + 2,
            _ => return false,
        };
        regs.range().end <= end.into()
            && regs.first & (self.gpu.sgpr_alignment(regs.count) - 1) == 0
    }

    fn accumulator(&self) -> Result<(), Reason> {
        let (def, addend) = (self.inst.defs[0], self.inst.srcs[2]);
        let same_file = std::mem::discriminant(&def) == std::mem::discriminant(&addend);
        require(
            same_file || matches!(addend, Operand::Inline(_)),
            Reason::Combination("C and the result must be in one register file"),
        )?;
        let is_small = self.inst.op.info().defs[0].value.dwords(64) <= 4;
        require(
            is_small || def == addend || !def.overlaps(addend),
            Reason::Combination("C must not partly overlap the result"),
        )
    }

    fn scratch_address(&self) -> Result<(), Reason> {
        let scratch = &self.gpu.features().scratch;
        let is_legal = match (self.inst.srcs[0], self.inst.srcs[2]) {
            (Operand::None, Operand::None) => scratch.without_address,
            (Operand::Vector(_), Operand::Scalar(_)) => scratch.sgpr_plus_vgpr,
            _ => true,
        };
        require(is_legal, Reason::Combination("this GPU needs exactly one address register"))
    }

    fn data_in_one_file(&self) -> Result<(), Reason> {
        let data = [self.inst.defs[0], self.inst.srcs[1], self.inst.srcs[2]];
        let mixes = data.iter().any(|operand| matches!(operand, Operand::Accumulator(_)))
            && data.iter().any(|operand| matches!(operand, Operand::Vector(_)));
        require(!mixes, Reason::Combination("its data must be all VGPRs or all AGPRs"))
    }
}
