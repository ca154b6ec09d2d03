//! Constants as operands, and back.
//!
//! What an inline constant or a literal means depends on the operand's type. Both directions are
//! here so that they cannot drift apart: a constant is offered only if it reads back as itself.

use crate::{Operand, Value};

/// The code of the integer 0. Up to 64 follow, and then -1 to -16.
const ZERO: u8 = 128;
/// The code of the first float: 0.5, -0.5, 1, -1, 2, -2, 4, -4, 1/2π.
const FIRST_FLOAT: u8 = 240;

const F16: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BF16: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const F32: [u64; 9] = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];
const F64: [u64; 9] = [
    0.5f64.to_bits(),
    (-0.5f64).to_bits(),
    1f64.to_bits(),
    (-1f64).to_bits(),
    2f64.to_bits(),
    (-2f64).to_bits(),
    4f64.to_bits(),
    (-4f64).to_bits(),
    0x3fc4_5f30_6dc9_c882,
];

impl Value {
    /// How many bits a constant supplies. In a tuple, each dword gets the same ones.
    const fn constant_width(self) -> u32 {
        match self {
            Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::B64 | Self::I64 | Self::F64 | Self::Mask => 64,
            _ => 32,
        }
    }

    const fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.constant_width())
    }

    const fn inline_floats(self) -> &'static [u64; 9] {
        match self {
            Self::F16 | Self::PackedF16 => &F16,
            Self::Bf16 | Self::PackedBf16 => &BF16,
            Self::B64 | Self::I64 | Self::F64 | Self::Mask => &F64,
            _ => &F32,
        }
    }
}

impl Operand {
    /// The inline constant 0, of any type.
    pub const ZERO: Self = Self::Inline(ZERO);

    /// The inline constant for an integer from -16 to 64.
    #[inline]
    pub const fn small_integer(integer: i64) -> Option<Self> {
        match integer {
            0..=64 => Some(Self::Inline(ZERO + integer as u8)),
            -16..0 => Some(Self::Inline(ZERO + 64 + -integer as u8)),
            _ => None,
        }
    }

    /// The inline constant that reads as `bits`. Bits above the type's width are ignored.
    ///
    /// A packed operand reads as one dword, from which `op_sel` and `op_sel_hi` pick: for the same
    /// constant in both halves, ask for the low half alone and clear the `op_sel_hi` bit. For a
    /// 32-lane mask, pass its bits sign-extended.
    #[inline]
    pub fn inline(bits: u64, value: Value) -> Option<Self> {
        if value == Value::PackedF32 && bits >> 32 != 0 {
            return None;
        }
        let unused = 64 - value.constant_width();
        Self::small_integer((bits << unused) as i64 >> unused).or_else(|| {
            let floats = value.inline_floats();
            let index = floats.iter().position(|&float| float == value.truncate(bits))?;
            let has_floats = !matches!(value, Value::I16 | Value::Mask);
            has_floats.then_some(Self::Inline(FIRST_FLOAT + index as u8))
        })
    }

    /// An inline constant that reads as `bits`, or else a literal that does.
    ///
    /// 64-bit integer literals are offered only below 2³¹, where it does not matter how they are
    /// extended. Whether an instruction has room for a literal is another question.
    #[inline]
    pub fn constant(bits: u64, value: Value) -> Option<Self> {
        Self::inline(bits, value).or(match value {
            Value::F64 if bits as u32 == 0 => Some(Self::Literal((bits >> 32) as u32)),
            Value::B64 | Value::I64 if bits >> 31 == 0 => Some(Self::Literal(bits as u32)),
            Value::F64 | Value::B64 | Value::I64 => None,
            Value::Mask | Value::PackedF32 | Value::Tuple(_) => None,
            _ => Some(Self::Literal(value.truncate(bits) as u32)),
        })
    }

    /// What a constant reads as, zero-extended from the type's width. `None` for anything else.
    #[inline]
    pub fn constant_bits(self, value: Value) -> Option<u64> {
        let bits = match self {
            Self::Inline(code @ ZERO..=192) => u64::from(code - ZERO),
            Self::Inline(code @ 193..=208) => (192 - i64::from(code)) as u64,
            Self::Inline(code @ FIRST_FLOAT..=248) => {
                value.inline_floats()[usize::from(code - FIRST_FLOAT)]
            }
            Self::Literal(literal) => match value {
                Value::F64 => u64::from(literal) << 32,
                Value::I64 => literal as i32 as u64,
                _ => literal.into(),
            },
            _ => return None,
        };
        Some(value.truncate(bits))
    }
}
