//! Where each field of each encoding lies. The encoder and the decoder both read it from here.
//!
//! An instruction is up to four dwords, held in one integer with the first dword lowest.

use crate::{Format, Gpu, InstructionSet, M0, NULL};

pub type Bits = u128;

/// Consecutive bits of an instruction.
#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    mask: u32,
}

/// Bits `high` down to `low`.
const fn bits(high: u32, low: u32) -> Field {
    Field { shift: low, mask: u32::MAX >> (31 - (high - low)) }
}

const fn bit(position: u32) -> Field {
    bits(position, position)
}

/// A field that an encoding lacks. It reads as zero.
const ABSENT: Field = Field { shift: 0, mask: 0 };

impl Field {
    /// The low bits of `value`, in place.
    #[inline]
    pub fn put(self, value: impl Into<u32>) -> Bits {
        Bits::from(value.into() & self.mask) << self.shift
    }

    #[inline]
    pub fn get(self, bits: Bits) -> u32 {
        (bits >> self.shift) as u32 & self.mask
    }

    pub fn byte(self, bits: Bits) -> u8 {
        self.get(bits) as u8
    }

    pub fn is_set(self, bits: Bits) -> bool {
        self.get(bits) != 0
    }

    pub fn get_signed(self, bits: Bits) -> i32 {
        let unused = self.mask.leading_zeros();
        (self.get(bits) << unused) as i32 >> unused
    }

    pub fn exists(self) -> bool {
        self.mask != 0
    }
}

/// The bits of the first dword that identify an encoding.
#[derive(Clone, Copy)]
pub struct Tag {
    value: u32,
    mask: u32,
}

/// The top `width` bits of `value`.
const fn tag(value: u32, width: u32) -> Tag {
    Tag { value, mask: !(u32::MAX >> width) }
}

impl Tag {
    /// Also requires the two bits at `shift` to hold `segment`.
    const fn with_segment(self, shift: u32, segment: u32) -> Self {
        Self { value: self.value | segment << shift, mask: self.mask | 3 << shift }
    }

    #[inline]
    pub fn bits(self) -> Bits {
        self.value.into()
    }

    pub fn matches(self, bits: Bits) -> bool {
        bits as u32 & self.mask == self.value
    }
}

/// The codes of sources that are not registers or inline constants.
pub mod code {
    pub const SHARED_BASE: u32 = 235;
    pub const PRIVATE_BASE: u32 = 237;
    pub const SDWA: u32 = 249;
    pub const DPP: u32 = 250;
    pub const SCC: u32 = 253;
    pub const LITERAL: u32 = 255;
    pub const FIRST_VGPR: u32 = 256;
    /// In a short form's VGPR number, selects the high half of a 16-bit operand.
    pub const HIGH_HALF: u32 = 128;
}

pub mod scalar {
    use super::*;

    pub const SRCS: [Field; 2] = [bits(7, 0), bits(15, 8)];
    pub const DEF: Field = bits(22, 16);
    pub const IMM: Field = bits(15, 0);

    /// Each format's tag and opcode. A later tag is a prefix of the earlier ones.
    pub const FORMATS: [(Format, Tag, Field); 5] = [
        (Format::Sop1, tag(0xbe80_0000, 9), bits(15, 8)),
        (Format::Sopc, tag(0xbf00_0000, 9), bits(22, 16)),
        (Format::Sopp, tag(0xbf80_0000, 9), bits(22, 16)),
        (Format::Sopk, tag(0xb000_0000, 4), bits(27, 23)),
        (Format::Sop2, tag(0x8000_0000, 2), bits(29, 23)),
    ];
}

/// VOP1, VOP2 and VOPC.
pub mod short {
    use super::*;

    pub const VOP1: Tag = tag(0x7e00_0000, 7);
    pub const VOPC: Tag = tag(0x7c00_0000, 7);
    pub const VOP2: Tag = tag(0, 1);
    pub const VOP1_OPCODE: Field = bits(16, 9);
    pub const VOPC_OPCODE: Field = bits(24, 17);
    pub const VOP2_OPCODE: Field = bits(30, 25);
    pub const SRC0: Field = bits(8, 0);
    pub const SRC1: Field = bits(16, 9);
    pub const DEF: Field = bits(24, 17);
}

/// VOP3, with the fields that VOP3P and MFMA put in the place of its modifiers.
pub mod full {
    use super::*;

    pub const OPCODE: Field = bits(25, 16);
    pub const DEF: Field = bits(7, 0);
    pub const CARRY: Field = bits(14, 8);
    pub const ABS: Field = bits(10, 8);
    pub const OP_SEL: Field = bits(14, 11);
    pub const CLAMP: Field = bit(15);
    pub const SRCS: [Field; 3] = [bits(40, 32), bits(49, 41), bits(58, 50)];
    pub const OMOD: Field = bits(60, 59);
    pub const NEG: Field = bits(63, 61);

    pub const PACKED_OPCODE: Field = bits(22, 16);
    pub const PACKED_OP_SEL: Field = bits(13, 11);
    pub const OP_SEL_HI_0_AND_1: Field = bits(60, 59);
    pub const OP_SEL_HI_2: Field = bit(14);

    pub const CBSZ_AND_ABID: Field = bits(14, 8);
    pub const BLGP: Field = bits(63, 61);
    /// Whether A, B, and C with the result are in AGPRs.
    pub const IN_AGPRS: [Field; 3] = [bit(59), bit(60), bit(15)];

    /// The opcode of the VOP3P prefix that holds a product's scales.
    pub const LOAD_SCALES: u32 = 0x2c;
    /// What the table adds to the opcode of a scaled product.
    pub const SCALED_OPCODE: u32 = 0x80;
    /// The lowest bit of `abid`, which tells a product to use the scales.
    pub const USES_SCALES: Field = bit(11);

    pub fn vop3_tag(gpu: Gpu) -> Tag {
        tag(if gpu.features().instruction_set.is_cdna() { 0xd000_0000 } else { 0xd400_0000 }, 6)
    }

    /// On CDNA, VOP3's tag is a prefix of this one.
    pub fn packed_tag(gpu: Gpu) -> Tag {
        tag(if gpu.features().instruction_set.is_cdna() { 0xd380_0000 } else { 0xcc00_0000 }, 9)
    }
}

/// The dword that DPP appends.
pub mod dpp {
    use super::*;

    pub const SRC0: Field = bits(7, 0);
    pub const CONTROL: Field = bits(16, 8);
    pub const FETCH_INACTIVE: Field = bit(18);
    pub const BOUND_CTRL: Field = bit(19);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Field = bits(27, 24);
    pub const ROW_MASK: Field = bits(31, 28);
}

/// The dword that SDWA appends.
pub mod sdwa {
    use super::*;

    pub const SRC0: Field = bits(7, 0);
    pub const DST_PART: Field = bits(10, 8);
    pub const UNUSED: Field = bits(12, 11);
    pub const CLAMP: Field = bit(13);
    pub const OMOD: Field = bits(15, 14);
    /// A comparison has these two in the place of the four above.
    pub const MASK: Field = bits(14, 8);
    pub const HAS_MASK: Field = bit(15);
    pub const PART: [Field; 2] = [bits(18, 16), bits(26, 24)];
    pub const SEXT: [Field; 2] = [bit(19), bit(27)];
    pub const NEG: [Field; 2] = [bit(20), bit(28)];
    pub const ABS: [Field; 2] = [bit(21), bit(29)];
    pub const IS_SCALAR: [Field; 2] = [bit(23), bit(31)];
}

/// VOPD. Each array has the field of the first half, and then that of the second.
pub mod dual {
    use super::*;

    pub const TAG: Tag = tag(0xc800_0000, 6);
    pub const OPCODE: [Field; 2] = [bits(25, 22), bits(21, 17)];
    pub const SRC0: [Field; 2] = [bits(8, 0), bits(40, 32)];
    pub const SRC1: [Field; 2] = [bits(16, 9), bits(48, 41)];
    pub const FIRST_DEF: Field = bits(63, 56);
    /// Without its lowest bit, which is the opposite of the first result's.
    pub const SECOND_DEF: Field = bits(55, 49);
}

/// One memory format of one family.
pub struct Memory {
    pub tag: Tag,
    pub dwords: usize,
    pub opcode: Field,
    pub offset: Field,
    pub def: Field,
    pub srcs: [Field; 4],
    /// How many low bits of each source's number are left out.
    pub dropped_bits: [u32; 4],
    /// What a scalar source's field holds when there is none.
    pub no_scalar: u32,
    /// Says whether there is a vector address, where that is optional.
    pub has_vector_address: Field,
    pub in_agprs: Field,
    /// Where each bit of [`Mods::cache`](crate::Mods::cache) goes.
    pub cache: [Field; 5],
    /// Makes a load go to LDS. The table has it as [`TO_LDS`] in the opcode.
    pub to_lds: Field,
    /// Bits that select what is not supported: GDS, indexed buffers.
    pub unsupported: Bits,
}

pub const TO_LDS: u32 = 0x100;

/// CDNA's scalar loads say which of their two offsets they have.
pub mod cdna_smem {
    use super::*;

    pub const HAS_IMMEDIATE: Field = bit(17);
    pub const HAS_BOTH: Field = bit(14);
}

const CDNA_LDS: Memory = Memory {
    tag: tag(0xd800_0000, 6),
    dwords: 2,
    opcode: bits(24, 17),
    offset: bits(15, 0),
    def: bits(63, 56),
    srcs: [bits(39, 32), bits(47, 40), bits(55, 48), ABSENT],
    dropped_bits: [0; 4],
    no_scalar: 0,
    has_vector_address: ABSENT,
    in_agprs: bit(25),
    cache: [ABSENT; 5],
    to_lds: ABSENT,
    unsupported: 1 << 16,
};
const RDNA_LDS: Memory =
    Memory { opcode: bits(25, 18), in_agprs: ABSENT, unsupported: 1 << 17, ..CDNA_LDS };

const CDNA_SMEM: Memory = Memory {
    tag: tag(0xc000_0000, 6),
    offset: bits(52, 32),
    def: bits(12, 6),
    srcs: [bits(5, 0), bits(63, 57), ABSENT, ABSENT],
    dropped_bits: [1, 0, 0, 0],
    cache: [bit(16), ABSENT, ABSENT, ABSENT, ABSENT],
    unsupported: 0,
    ..RDNA_LDS
};
const RDNA2_SMEM: Memory = Memory {
    tag: tag(0xf400_0000, 6),
    no_scalar: 125,
    cache: [bit(16), ABSENT, bit(14), ABSENT, ABSENT],
    ..CDNA_SMEM
};
const RDNA3_SMEM: Memory =
    Memory { no_scalar: 124, cache: [bit(14), ABSENT, bit(13), ABSENT, ABSENT], ..RDNA2_SMEM };
const RDNA4_SMEM: Memory = Memory {
    opcode: bits(18, 13),
    offset: bits(55, 32),
    cache: [bit(23), bit(24), ABSENT, bit(21), bit(22)],
    ..RDNA3_SMEM
};

const CDNA_FLAT: Memory = Memory {
    tag: tag(0xdc00_0000, 6),
    opcode: bits(24, 18),
    offset: bits(12, 0),
    srcs: [bits(39, 32), bits(47, 40), bits(54, 48), ABSENT],
    no_scalar: 127,
    in_agprs: bit(55),
    cache: [bit(16), bit(17), ABSENT, ABSENT, bit(25)],
    to_lds: bit(13),
    unsupported: 0,
    ..CDNA_LDS
};
const CDNA3_SCRATCH: Memory = Memory { has_vector_address: bit(13), to_lds: ABSENT, ..CDNA_FLAT };
const RDNA2_FLAT: Memory = Memory {
    offset: bits(11, 0),
    no_scalar: 125,
    in_agprs: ABSENT,
    cache: [bit(16), bit(17), bit(12), ABSENT, ABSENT],
    ..CDNA_FLAT
};
/// RDNA2's scalar address field, when a scratch access has no address at all.
pub const RDNA2_NO_ADDRESS: u32 = 127;
const RDNA3_FLAT: Memory = Memory {
    offset: bits(12, 0),
    no_scalar: 124,
    cache: [bit(14), bit(15), bit(13), ABSENT, ABSENT],
    to_lds: ABSENT,
    ..RDNA2_FLAT
};
const RDNA3_SCRATCH: Memory = Memory { has_vector_address: bit(55), ..RDNA3_FLAT };
const RDNA4_FLAT: Memory = Memory {
    tag: tag(0xec00_0000, 6),
    dwords: 3,
    opcode: bits(21, 14),
    offset: bits(95, 72),
    def: bits(39, 32),
    srcs: [bits(71, 64), bits(62, 55), bits(6, 0), ABSENT],
    cache: [bit(52), bit(53), bit(54), bit(50), bit(51)],
    ..RDNA3_FLAT
};
const RDNA4_SCRATCH: Memory = Memory { has_vector_address: bit(49), ..RDNA4_FLAT };

const CDNA_BUFFER: Memory = Memory {
    tag: tag(0xe000_0000, 6),
    offset: bits(11, 0),
    def: bits(47, 40),
    srcs: [bits(39, 32), bits(47, 40), bits(52, 48), bits(63, 56)],
    dropped_bits: [0, 0, 2, 0],
    no_scalar: 0,
    has_vector_address: bit(12),
    cache: [bit(14), bit(17), ABSENT, ABSENT, bit(15)],
    to_lds: bit(16),
    unsupported: 1 << 13,
    ..CDNA_FLAT
};
const RDNA2_BUFFER: Memory = Memory {
    opcode: bits(25, 18),
    in_agprs: ABSENT,
    cache: [bit(14), bit(54), bit(15), ABSENT, ABSENT],
    unsupported: 1 << 13 | 1 << 55,
    ..CDNA_BUFFER
};
const RDNA3_BUFFER: Memory = Memory {
    has_vector_address: bit(54),
    cache: [bit(14), bit(12), bit(13), ABSENT, ABSENT],
    to_lds: ABSENT,
    unsupported: 1 << 53 | 1 << 55,
    ..RDNA2_BUFFER
};
const RDNA4_BUFFER: Memory = Memory {
    tag: tag(0xc400_0000, 6),
    srcs: [bits(71, 64), bits(39, 32), bits(47, 41), bits(6, 0)],
    has_vector_address: bit(62),
    unsupported: 1 << 22 | 1 << 63,
    ..RDNA4_FLAT
};
/// The data format that RDNA4's untyped buffer accesses must name.
pub const RDNA4_BUFFER_FORMAT: Bits = 1 << 55;

/// The memory formats, in the order of the rows below.
pub const MEMORY_FORMATS: [Format; 6] =
    [Format::Smem, Format::Lds, Format::Flat, Format::Global, Format::Scratch, Format::Buffer];

const fn family(
    [smem, lds, flat, global, scratch, buffer]: [Memory; 6],
    segment_shift: u32,
) -> [Memory; 6] {
    [
        smem,
        lds,
        Memory { tag: flat.tag.with_segment(segment_shift, 0), ..flat },
        Memory { tag: global.tag.with_segment(segment_shift, 2), ..global },
        Memory { tag: scratch.tag.with_segment(segment_shift, 1), ..scratch },
        buffer,
    ]
}

const CDNA_PLAIN_FLAT: Memory = Memory { no_scalar: 0, ..CDNA_FLAT };
static CDNA2: [Memory; 6] =
    family([CDNA_SMEM, CDNA_LDS, CDNA_PLAIN_FLAT, CDNA_FLAT, CDNA_FLAT, CDNA_BUFFER], 14);
static CDNA3: [Memory; 6] =
    family([CDNA_SMEM, CDNA_LDS, CDNA_PLAIN_FLAT, CDNA_FLAT, CDNA3_SCRATCH, CDNA_BUFFER], 14);
static RDNA2: [Memory; 6] =
    family([RDNA2_SMEM, RDNA_LDS, RDNA2_FLAT, RDNA2_FLAT, RDNA2_FLAT, RDNA2_BUFFER], 14);
static RDNA3: [Memory; 6] =
    family([RDNA3_SMEM, RDNA_LDS, RDNA3_FLAT, RDNA3_FLAT, RDNA3_SCRATCH, RDNA3_BUFFER], 16);
static RDNA4: [Memory; 6] =
    family([RDNA4_SMEM, RDNA_LDS, RDNA4_FLAT, RDNA4_FLAT, RDNA4_SCRATCH, RDNA4_BUFFER], 24);

impl Gpu {
    /// The layout of a memory format.
    #[inline]
    pub(crate) fn memory_layout(self, format: Format) -> Option<&'static Memory> {
        let family = match self.features().instruction_set {
            InstructionSet::Cdna2 => &CDNA2,
            InstructionSet::Cdna3 | InstructionSet::Cdna4 => &CDNA3,
            InstructionSet::Rdna2 => &RDNA2,
            InstructionSet::Rdna3 | InstructionSet::Rdna3_5 => &RDNA3,
            InstructionSet::Rdna4 => &RDNA4,
        };
        MEMORY_FORMATS.iter().position(|&known| known == format).map(|index| &family[index])
    }

    /// Maps a scalar register's number to its code, or back: RDNA3 exchanged M0 and null.
    #[inline]
    pub(crate) fn renumber_scalar(self, number: u8) -> u8 {
        let is_exchanged = self.features().instruction_set >= InstructionSet::Rdna3;
        if is_exchanged && matches!(number, M0 | NULL) { M0 + NULL - number } else { number }
    }
}
