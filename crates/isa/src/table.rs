//! The instruction table: what is known about each operation.
//!
//! The rows are in `table/*.txt`, and the build script turns them into the types of this module.

use crate::{Form, Gpu, Inst, InstructionSet};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

impl Op {
    /// The operation's row.
    #[inline]
    pub fn info(self) -> &'static Info {
        &INFOS[self as usize]
    }

    /// The variant's name. [`Gpu::mnemonic`] gives what one GPU's assembler calls it.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Whether the row has any of `flags`.
    #[inline]
    pub fn is(self, flags: Flags) -> bool {
        self.info().is(flags)
    }

    /// Whether it is a `v_permlane16` or `v_permlanex16`, with scalar or vector selectors.
    pub fn permutes_rows(self) -> bool {
        matches!(self, Self::v_permlane16_b32 | Self::v_permlanex16_b32)
            || matches!(self, Self::v_permlane16_var_b32 | Self::v_permlanex16_var_b32)
    }

    /// The unit that executes it.
    #[inline]
    pub fn unit(self) -> Unit {
        self.info().digest.unit
    }

    pub(crate) fn with_dual_opcode(opcode: u8) -> Option<Self> {
        DUAL.iter().copied().find(|op| op.info().dual_opcode == Some(opcode))
    }
}

/// One row of the table.
#[derive(Debug)]
pub struct Info {
    pub name: &'static str,
    pub format: Format,
    pub defs: &'static [OperandType],
    pub srcs: &'static [OperandType],
    pub flags: Flags,
    /// The operation that gives the same result from the first two sources exchanged: itself, if
    /// it is commutative. A GPU may have only one of a pair.
    pub swapped: Option<Op>,
    /// The comparison that holds exactly when this one does not.
    pub inverse: Option<Op>,
    /// The same vector comparison as a `v_cmpx`.
    pub to_exec: Option<Op>,
    /// What a comparison tests.
    pub condition: Option<Condition>,
    /// The opcode as half of a dual-issue pair. Those from 16 up can only be the second half.
    pub dual_opcode: Option<u8>,
    /// The bits of `op_sel` with which a conversion picks a part of its source, among the low two,
    /// and of its result. Two bits number a byte, and one a half.
    pub parts: u8,
    pub(crate) passes: [u8; InstructionSet::COUNT],
    opcodes: [u16; InstructionSet::COUNT],
    pub(crate) digest: Digest,
}

/// What follows from the rest of a row, and is asked of every instruction.
#[derive(Debug)]
pub(crate) struct Digest {
    unit: Unit,
    tied_source: Option<u8>,
    mask_source: Option<u8>,
    mask_result: Option<u8>,
    /// For each result and source, how many VGPRs it takes, if that is all there is to know.
    pub vgpr_results: [u8; 2],
    pub vgpr_sources: [u8; Inst::MAX_SOURCES],
}

impl Digest {
    const EMPTY: Self = Self {
        unit: Unit::Control,
        tied_source: None,
        mask_source: None,
        mask_result: None,
        vgpr_results: [0; _],
        vgpr_sources: [0; _],
    };
}

impl OperandType {
    const fn plain_vgprs(self) -> u8 {
        let takes_vgprs = matches!(self.place, Place::Any | Place::Vgpr | Place::Data);
        let is_plain = !self.value.is_16_bit() && !matches!(self.value, Value::Mask);
        if takes_vgprs && is_plain { self.value.dwords(32) } else { 0 }
    }
}

impl Info {
    const fn digested(mut self) -> Self {
        let digest = &mut self.digest;
        digest.unit = self.format.unit();
        let mut index = self.srcs.len();
        while index > 0 {
            index -= 1;
            let source = self.srcs[index];
            if matches!(source.place, Place::Tied) {
                digest.tied_source = Some(index as u8);
            }
            if matches!(source.value, Value::Mask) {
                digest.mask_source = Some(index as u8);
            }
            // The width of a global address or an MFMA's factor depends on the rest of the instruction.
            if !matches!((self.format, index), (Format::Global, 0) | (Format::Mfma, _)) {
                digest.vgpr_sources[index] = source.plain_vgprs();
            }
        }
        index = self.defs.len();
        while index > 0 {
            index -= 1;
            if matches!(self.defs[index].value, Value::Mask) {
                digest.mask_result = Some(index as u8);
            }
            digest.vgpr_results[index] = self.defs[index].plain_vgprs();
        }
        self
    }

    /// The first source that is a lane mask.
    #[inline]
    pub fn mask_source(&self) -> Option<usize> {
        self.digest.mask_source.map(usize::from)
    }

    /// The first result that is a lane mask.
    #[inline]
    pub fn mask_result(&self) -> Option<usize> {
        self.digest.mask_result.map(usize::from)
    }

    /// Whether the row has any of `flags`.
    #[inline]
    pub const fn is(&self, flags: Flags) -> bool {
        self.flags.0 & flags.0 != 0
    }

    /// The source that must be the same register as the first result.
    #[inline]
    pub fn tied_source(&self) -> Option<usize> {
        self.digest.tied_source.map(usize::from)
    }

    /// Whether the result fills only half a register.
    pub fn has_16_bit_result(&self) -> bool {
        self.defs.first().is_some_and(|def| def.value.is_16_bit())
    }

    /// Whether this is a vector comparison, class tests included.
    #[inline]
    pub fn is_vector_compare(&self) -> bool {
        self.digest.mask_result == Some(0)
    }

    /// Whether this conversion writes a part of its result before it has read all its sources.
    #[inline]
    pub fn takes_several_passes(&self) -> bool {
        self.parts != 0 && self.name.starts_with("v_cvt_scalef32_sr_pk")
    }

    /// Whether SDWA can write a part of its result.
    pub(crate) fn has_sdwa_result(&self) -> bool {
        !self.is_vector_compare() && self.parts == 0
    }

    /// Whether a source takes the `neg` and `abs` modifiers.
    pub fn accepts_sign_modifiers(&self, source: usize) -> bool {
        let Some(src) = self.srcs.get(source) else { return false };
        let is_value = matches!(src.place, Place::Any | Place::Scalar)
            && self.format.unit() == Unit::VectorAlu
            && !self.is(Flags::SHORT_ONLY);
        is_value && (src.value.is_float() || self.is(Flags::SIGN_MODIFIERS))
    }

    /// Whether the row takes the `clamp` modifier.
    pub fn accepts_clamp(&self) -> bool {
        self.is(Flags::CLAMP) || self.has_float_result()
    }

    /// Whether the row takes an output multiplier.
    pub fn accepts_omod(&self) -> bool {
        self.format == Format::Valu && self.has_float_result()
    }

    /// Whether this is an atomic that returns the old value only if it is given a result.
    pub fn has_optional_result(&self) -> bool {
        self.is(Flags::ATOMIC) && self.format != Format::Lds
    }

    /// Whether this is an atomic whose result, if it is given one, is in its data's registers.
    #[inline]
    pub fn returns_in_place(&self) -> bool {
        self.is(Flags::ATOMIC) && self.format == Format::Buffer
    }

    /// Whether this is a load that writes LDS, at the address in M0, and no register.
    #[inline]
    pub fn loads_to_lds(&self) -> bool {
        self.is(Flags::LOAD) && self.defs.is_empty()
    }

    pub(crate) fn has_signed_immediate(&self) -> bool {
        self.is(Flags::BRANCH) || self.format == Format::Sopk && !self.is(Flags::UNSIGNED)
    }

    /// Whether it exchanges data between its two results.
    pub(crate) fn is_swap(&self) -> bool {
        matches!(self.srcs, [_, OperandType { place: Place::Tied, .. }]) && self.defs.len() == 2
    }

    /// The source in an encoding's second field: `v_fmamk` has its literal before that one.
    #[inline]
    pub(crate) fn second_encoded_source(&self) -> usize {
        1 + usize::from(self.srcs.get(1).is_some_and(|src| src.place == Place::Literal))
    }

    fn has_float_result(&self) -> bool {
        matches!(self.format, Format::Valu | Format::Packed)
            && !self.is(Flags::SHORT_ONLY)
            && self.defs.first().is_some_and(|def| def.value.is_float())
    }
}

/// A family of encodings with one opcode space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    /// VOP3, and the VOP1, VOP2 and VOPC that abbreviate it.
    Valu,
    /// VOP3P, which WMMA uses as well.
    Packed,
    Mfma,
    Lds,
    Flat,
    Global,
    Scratch,
    Buffer,
}

/// The part of the GPU that executes an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    ScalarAlu,
    /// Branches, waits, barriers and messages.
    Control,
    ScalarMemory,
    VectorAlu,
    Lds,
    /// Flat, global, scratch and buffer operations.
    VectorMemory,
}

impl Format {
    /// The unit that executes this format.
    #[inline]
    pub const fn unit(self) -> Unit {
        match self {
            Self::Sop1 | Self::Sop2 | Self::Sopc | Self::Sopk => Unit::ScalarAlu,
            Self::Sopp => Unit::Control,
            Self::Smem => Unit::ScalarMemory,
            Self::Valu | Self::Packed | Self::Mfma => Unit::VectorAlu,
            Self::Lds => Unit::Lds,
            Self::Flat | Self::Global | Self::Scratch | Self::Buffer => Unit::VectorMemory,
        }
    }
}

/// What an operand holds and where it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandType {
    pub value: Value,
    pub place: Place,
}

/// What an operand holds. This decides its width and what its constants mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    I16,
    F16,
    Bf16,
    B32,
    F32,
    /// 64 bits whose literal is zero-extended. A global address shrinks to 32 bits when there is a
    /// scalar base as well.
    B64,
    /// 64 bits whose literal is sign-extended.
    I64,
    F64,
    PackedI16,
    PackedF16,
    PackedBf16,
    PackedF32,
    /// One bit a lane.
    Mask,
    /// More than two dwords.
    Tuple(u8),
}

impl Value {
    /// How many registers hold it.
    #[inline]
    pub const fn dwords(self, wave_size: u32) -> u8 {
        match self {
            Self::B64 | Self::I64 | Self::F64 | Self::PackedF32 => 2,
            Self::Mask => (wave_size / 32) as u8,
            Self::Tuple(dwords) => dwords,
            _ => 1,
        }
    }

    /// Whether it fills only half a register.
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::I16 | Self::F16 | Self::Bf16)
    }

    /// Whether it is one float or a pair of them.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
            || matches!(self, Self::PackedF16 | Self::PackedBf16 | Self::PackedF32)
    }
}

/// Where an operand may be, in an operation's most general form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A VGPR, an SGPR or a constant.
    Any,
    Vgpr,
    Agpr,
    /// A VGPR, or an AGPR on GPUs that have them.
    Data,
    Sgpr,
    /// An SGPR or a constant.
    Scalar,
    /// Always a literal, even where an inline constant has its value.
    Literal,
    /// The same register as the result.
    Tied,
    Vcc,
    M0,
    /// Nowhere: this position is unused, and a later one is used.
    Absent,
}

/// The outcomes of comparing two numbers for which a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(u8);

impl Condition {
    /// Whether it holds for operands so ordered. `None` means that one is a NaN.
    pub fn holds(self, ordering: Option<std::cmp::Ordering>) -> bool {
        let outcome = ordering.map_or(3, |ordering| ordering as i8 + 1);
        self.0 >> outcome & 1 != 0
    }
}

/// A set of facts about an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const READS_SCC: Self = Self(1);
    pub const WRITES_SCC: Self = Self(1 << 1);
    /// A scalar operation that reads EXEC. Vector operations all do, and do not say so.
    pub const READS_EXEC: Self = Self(1 << 2);
    /// Writes EXEC without naming it as a result.
    pub const WRITES_EXEC: Self = Self(1 << 3);
    /// The first two sources may be exchanged.
    pub const COMMUTATIVE: Self = Self(1 << 4);
    pub const TRANSCENDENTAL: Self = Self(1 << 5);
    pub const LOAD: Self = Self(1 << 6);
    pub const STORE: Self = Self(1 << 7);
    pub const ATOMIC: Self = Self(1 << 8);
    /// Does something besides writing its results and memory.
    pub const SIDE_EFFECTS: Self = Self(1 << 9);
    /// The immediate is a distance in dwords from the next instruction.
    pub const BRANCH: Self = Self(1 << 10);
    pub const NO_FALLTHROUGH: Self = Self(1 << 11);
    /// Reads or writes other lanes than its own.
    pub const CROSS_LANE: Self = Self(1 << 12);
    pub const DOT: Self = Self(1 << 13);
    pub const MATRIX: Self = Self(1 << 14);
    /// An ALU or control operation that uses [`Mods::imm`](crate::Mods::imm).
    pub const IMMEDIATE: Self = Self(1 << 15);
    /// A SOPK immediate that is zero-extended.
    pub const UNSIGNED: Self = Self(1 << 16);
    /// An integer operation that can saturate.
    pub const CLAMP: Self = Self(1 << 17);
    /// Takes `neg` and `abs` though its sources are not floats.
    pub const SIGN_MODIFIERS: Self = Self(1 << 18);
    /// Has no VOP3 encoding, so [`Form::Full`] means the short one.
    pub const SHORT_ONLY: Self = Self(1 << 19);
    /// Has neither DPP nor SDWA.
    pub const NO_EXTENSION: Self = Self(1 << 20);
    /// A 64-bit shift, which reads at most one scalar source.
    pub const WIDE_SHIFT: Self = Self(1 << 21);
    /// `op_sel_hi` says which sources are f16 and not f32, and `abs` keeps its plain meaning.
    pub const MIXED: Self = Self(1 << 22);
    /// An LDS operation with two offsets.
    pub const TWO_ADDRESSES: Self = Self(1 << 23);
    /// M0 is added to a register's number.
    pub const INDEXED: Self = Self(1 << 24);
    /// SCC says whether the result is not zero.
    pub const SCC_NONZERO: Self = Self(1 << 25);
    /// Has 16-bit operands, but cannot pick their halves.
    pub const NO_OP_SEL: Self = Self(1 << 26);

    /// The union of two sets.
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

/// One of the three 32-bit encodings of the vector ALU, with its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Short {
    Vop1(u32),
    Vop2(u32),
    Vopc(u32),
}

impl Gpu {
    /// Whether this GPU has the operation.
    #[inline]
    pub fn has(self, op: Op) -> bool {
        self.opcode(op).is_some()
    }

    /// Whether this GPU has the operation in that form.
    #[inline]
    pub fn has_form(self, op: Op, form: Form) -> bool {
        match form {
            Form::Full => self.has(op),
            Form::Short => self.short_encoding(op).is_some(),
            Form::Dual => {
                op.info().dual_opcode.is_some() && self.features().dual_issue && self.has(op)
            }
            Form::Dpp | Form::FullDpp | Form::Sdwa => self.has(op) && self.has_extension(op, form),
        }
    }

    fn has_extension(self, op: Op, form: Form) -> bool {
        let (info, features) = (op.info(), self.features());
        let is_narrow = |operand: &OperandType| operand.value.dwords(32) == 1;
        let extends = || {
            !info.is(Flags::NO_EXTENSION | Flags::MATRIX)
                && (info.defs.iter().chain(info.srcs).all(is_narrow)
                    || form == Form::Sdwa && info.parts != 0)
        };
        let is_short = || self.short_encoding(op).is_some();
        match form {
            Form::Dpp => {
                is_short() && extends() && (features.full_dpp || !info.is_vector_compare())
            }
            Form::FullDpp => {
                features.full_dpp
                    && info.format == Format::Valu
                    && !info.is(Flags::SHORT_ONLY)
                    && extends()
            }
            _ => features.sdwa && is_short() && extends() && info.tied_source().is_none(),
        }
    }

    /// What this GPU's assembler calls the operation, without a suffix for the encoding.
    pub fn mnemonic(self, op: Op) -> &'static str {
        let [start, end] = SPELLINGS[op as usize][self.features().instruction_set as usize];
        &WORDS[start.into()..end.into()]
    }

    #[inline]
    pub(crate) fn opcode(self, op: Op) -> Option<u32> {
        let opcode = op.info().opcodes[self.features().instruction_set as usize];
        (opcode != u16::MAX).then_some(opcode.into())
    }

    /// VOP3's opcodes start with those of VOPC, VOP2 and VOP1, in that order.
    #[inline]
    pub(crate) fn short_encoding(self, op: Op) -> Option<Short> {
        let opcode = self.opcode(op).filter(|_| op.info().format == Format::Valu)?;
        match opcode {
            0..0x100 => Some(Short::Vopc(opcode)),
            0x100..0x140 => Some(Short::Vop2(opcode - 0x100)),
            _ => opcode.checked_sub(self.first_vop1()).filter(|&low| low < 0x80).map(Short::Vop1),
        }
    }

    pub(crate) fn first_vop1(self) -> u32 {
        if self.features().instruction_set.is_cdna() { 0x140 } else { 0x180 }
    }

    /// False for a `v_cmpx` that writes only EXEC, and true for all else.
    #[inline]
    pub(crate) fn has_mask_result(self, op: Op) -> bool {
        self.features().cmpx_has_result
            || !(op.is(Flags::WRITES_EXEC) && op.unit() == Unit::VectorAlu)
    }

    pub(crate) fn find_op(self, format: Format, opcode: u32) -> Option<Op> {
        let sorted = BY_OPCODE[self.features().instruction_set as usize];
        let start = sorted.partition_point(|&op| self.opcode(op) < Some(opcode));
        let candidates = sorted[start..].iter().take_while(|&&op| self.opcode(op) == Some(opcode));
        candidates.copied().find(|op| op.info().format == format)
    }
}
