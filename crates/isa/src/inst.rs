//! One machine instruction, in a shape that is the same on every GPU.
//!
//! Operands that a short encoding leaves implicit are always spelled out: VCC as a compare's
//! result or a select's condition, and the destination as the last source of `v_fmac`. Only SCC
//! and EXEC stay implicit, as flags of the table row.
//!
//! | Kind | `defs` | `srcs` |
//! |---|---|---|
//! | ALU | result, carry-out | as the assembler lists them |
//! | scalar load | data | base, offset register |
//! | LDS | data | address, data, second data |
//! | global, flat, scratch | data | vector address, data, scalar address |
//! | buffer | data | vector offset, data, resource, scalar offset |
//!
//! An atomic returns its old value when `defs[0]` is set, except in LDS, where that is another
//! operation. An absent operand is [`Operand::None`]. A load that keeps half of its destination
//! names it again as its data source, and a load to LDS has M0 there.
//! `ds_cmpstore` takes the new value and then the expected one,
//! on every GPU. `v_cmpx` has a result only where [`Features::cmpx_has_result`] says so.
//!
//! [`Features::cmpx_has_result`]: crate::Features::cmpx_has_result

use crate::Op;

/// An instruction with physical operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub form: Form,
    pub defs: [Operand; 2],
    pub srcs: [Operand; Self::MAX_SOURCES],
    pub mods: Mods,
}

impl Inst {
    /// A scaled matrix product has this many.
    pub const MAX_SOURCES: usize = 5;

    /// An instruction in its full form, without modifiers. Operands not given are absent.
    ///
    /// # Panics
    ///
    /// If there are more than two results or five sources.
    #[inline]
    pub fn new(op: Op, defs: &[Operand], srcs: &[Operand]) -> Self {
        let mut inst = Self {
            op,
            form: Form::Full,
            defs: [Operand::None; 2],
            srcs: [Operand::None; Self::MAX_SOURCES],
            mods: Mods::default(),
        };
        inst.defs[..defs.len()].copy_from_slice(defs);
        inst.srcs[..srcs.len()].copy_from_slice(srcs);
        inst
    }

    /// The same instruction with an offset or immediate.
    #[inline]
    pub fn with_imm(mut self, imm: i32) -> Self {
        self.mods.imm = imm;
        self
    }

    /// The value of its literal. A legal instruction has at most one.
    #[inline]
    pub fn literal(&self) -> Option<u32> {
        self.srcs.iter().find_map(|src| match *src {
            Operand::Literal(literal) => Some(literal),
            _ => None,
        })
    }

    /// The same instruction in another form.
    #[inline]
    pub fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }
}

/// Which of an operation's encodings is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// The most general one: VOP3 for vector ALU operations that have it.
    Full,
    /// VOP1, VOP2 or VOPC.
    Short,
    /// The short form with its first source taken from another lane, as [`Mods::dpp`] says.
    Dpp,
    /// The same for VOP3.
    FullDpp,
    /// The short form on parts of registers, as [`Mods::sdwa`] says.
    Sdwa,
    /// Half of a dual-issue pair. Halves come in twos, and both read before either writes.
    Dual,
}

impl Form {
    /// Every form.
    pub const ALL: [Self; 6] =
        [Self::Full, Self::Short, Self::Dpp, Self::FullDpp, Self::Sdwa, Self::Dual];
}

/// Consecutive registers of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Regs {
    pub first: u8,
    pub count: u8,
}

impl Regs {
    /// The registers' numbers.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        usize::from(self.first)..usize::from(self.first) + usize::from(self.count)
    }

    /// Whether a register is in both.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.range().start < other.range().end && other.range().start < self.range().end
    }
}

/// A source or destination.
///
/// This and the compiler's other hot enums have a plain tag of their own. With a hidden one, each
/// match decodes it, and each copy goes in ragged pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Operand {
    None,
    /// SGPRs, and the special registers that share their numbering: [`VCC`], [`EXEC`] and so on.
    Scalar(Regs),
    Vector(Regs),
    Accumulator(Regs),
    /// An inline constant, by its operand code. Its value depends on the operand's type.
    Inline(u8),
    Literal(u32),
    /// The flat address at which LDS starts. Must be read as 64 bits.
    SharedBase,
    /// The flat address at which scratch memory starts. Must be read as 64 bits.
    PrivateBase,
    /// SCC as a source: 0 or 1.
    Scc,
}

impl Operand {
    /// `count` scalar registers.
    #[inline]
    pub const fn sgprs(first: u8, count: u8) -> Self {
        Self::Scalar(Regs { first, count })
    }

    /// `count` VGPRs.
    #[inline]
    pub const fn vgprs(first: u8, count: u8) -> Self {
        Self::Vector(Regs { first, count })
    }

    /// How many VGPRs and AGPRs can be named.
    pub const VECTOR_REGISTERS: usize = 512;

    /// The vector registers that it names, with the AGPRs numbered after the VGPRs.
    #[inline]
    pub fn vector_range(self) -> Option<std::ops::Range<usize>> {
        let (first, regs) = match self {
            Self::Vector(regs) => (0, regs.range()),
            Self::Accumulator(regs) => (Self::VECTOR_REGISTERS / 2, regs.range()),
            _ => return None,
        };
        Some(first + regs.start..first + regs.end)
    }

    /// Whether both name some register.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Scalar(ours), Self::Scalar(theirs)) => {
                ours.first != NULL && ours.overlaps(theirs)
            }
            (Self::Vector(ours), Self::Vector(theirs))
            | (Self::Accumulator(ours), Self::Accumulator(theirs)) => ours.overlaps(theirs),
            _ => false,
        }
    }
}

// The encoder maps these to each GPU's own numbers.
/// Only on CDNA, where it follows the last SGPR.
pub const FLAT_SCRATCH: u8 = 102;
pub const VCC: u8 = 106;
pub const TTMP0: u8 = 108;
pub const M0: u8 = 124;
pub const NULL: u8 = 125;
pub const EXEC: u8 = 126;

/// Everything about an instruction that is not an operand. Zero is the plain form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mods {
    /// A memory offset, or a 16-bit immediate. Two-address LDS operations hold `offset0` in bits
    /// 7:0 and `offset1` in bits 15:8. MFMA holds its [`MfmaFields`](crate::MfmaFields), and
    /// `v_bitop3` its truth table.
    pub imm: i32,
    /// One bit a source.
    pub neg: u8,
    /// One bit a source. For packed operations, negates the high half instead.
    pub abs: u8,
    /// Picks high halves: bits 2:0 for the sources, and bit 3 for a 16-bit result. With
    /// [`Features::true16`](crate::Features::true16), short forms have it too.
    pub op_sel: u8,
    /// Which half of each source feeds a packed result's high half. As in the hardware, the usual
    /// value is a one for every source, and not zero.
    pub op_sel_hi: u8,
    /// Multiplies the result: 1 by two, 2 by four, 3 by a half.
    pub omod: u8,
    pub clamp: bool,
    /// Bits from [`cache`], without the one that makes an atomic return.
    pub cache: u8,
    pub dpp: Dpp,
    pub sdwa: Sdwa,
    pub tag: Tag,
}

/// A compiler's note of where an instruction came from. It is not encoded.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag(u32);

impl Tag {
    /// For code that stands for several places at once.
    pub const NOWHERE: Self = Self(u32::MAX);

    pub fn new(number: u32) -> Self {
        Self(number + 1)
    }

    pub fn is_set(self) -> bool {
        self.0 != 0
    }

    /// None for the default and for [`Self::NOWHERE`].
    pub fn number(self) -> Option<u32> {
        self.0.checked_sub(1).filter(|_| self.0 != Self::NOWHERE.0)
    }
}

/// All tags are equal, so that they can't change the code.
impl PartialEq for Tag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Tag {}

impl std::hash::Hash for Tag {
    fn hash<Hasher: std::hash::Hasher>(&self, _: &mut Hasher) {}
}

/// The bits of [`Mods::cache`]. Which apply depends on the [`CachePolicy`](crate::CachePolicy).
pub mod cache {
    pub const GLC: u8 = 1;
    pub const SLC: u8 = 2;
    pub const DLC: u8 = 4;

    pub const SC0: u8 = 1;
    pub const NT: u8 = 2;
    pub const SC1: u8 = 16;

    /// The field of RDNA4's temporal hint.
    pub const HINT: u8 = 7;
    /// The field of RDNA4's scope. Zero is the compute unit.
    pub const SCOPE: u8 = 3 << 3;
    pub const SCOPE_SE: u8 = 1 << 3;
    pub const SCOPE_DEV: u8 = 2 << 3;
    pub const SCOPE_SYS: u8 = 3 << 3;
}

/// Which lane each lane takes its first source from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// Below 0x100, two bits for each lane of a quad. Otherwise one of the constants here.
    pub control: u16,
    /// The rows of 16 lanes that are written.
    pub row_mask: u8,
    /// The groups of 4 lanes in each row that are written.
    pub bank_mask: u8,
    /// A lane whose source is missing reads zero, where it would otherwise not be written.
    pub bound_ctrl: bool,
    /// Inactive lanes can be read. RDNA only.
    pub fetch_inactive: bool,
}

impl Dpp {
    /// Plus a distance of 1 to 15, as are the next two.
    pub const ROW_SHL: u16 = 0x100;
    pub const ROW_SHR: u16 = 0x110;
    pub const ROW_ROR: u16 = 0x120;
    /// CDNA only, as are the next three.
    pub const WAVE_SHL: u16 = 0x130;
    pub const WAVE_ROL: u16 = 0x134;
    pub const WAVE_SHR: u16 = 0x138;
    pub const WAVE_ROR: u16 = 0x13c;
    pub const ROW_MIRROR: u16 = 0x140;
    pub const ROW_HALF_MIRROR: u16 = 0x141;
    /// CDNA only, as is the next.
    pub const ROW_BCAST15: u16 = 0x142;
    pub const ROW_BCAST31: u16 = 0x143;
    /// Plus a lane of the row. CDNA calls it `row_newbcast`.
    pub const ROW_SHARE: u16 = 0x150;
    /// Plus a mask. RDNA only.
    pub const ROW_XMASK: u16 = 0x160;

    /// A pattern that writes all rows and banks.
    pub const fn new(control: u16) -> Self {
        Self { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: false, fetch_inactive: false }
    }
}

/// The parts of registers that an SDWA instruction works on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub dst: Part,
    pub unused: Unused,
    pub srcs: [Part; 2],
    /// One bit a source: its part is sign-extended.
    pub sext: u8,
}

/// A part of a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Part {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
}

impl Part {
    /// Every part, in the order of their codes.
    pub const ALL: [Self; 7] =
        [Self::Byte0, Self::Byte1, Self::Byte2, Self::Byte3, Self::Word0, Self::Word1, Self::Dword];
}

/// What becomes of the rest of an SDWA destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unused {
    #[default]
    Zero,
    /// Bits above the part copy its sign, and those below are zero.
    SignExtend,
    Preserve,
}

impl Unused {
    /// Every choice, in the order of their codes.
    pub const ALL: [Self; 3] = [Self::Zero, Self::SignExtend, Self::Preserve];
}
