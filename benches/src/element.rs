//! The scalar types that buffers hold.

use anyhow::{Result, bail};
use half::f16;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Float {
    F16,
    F32,
    F64,
}

impl Float {
    pub const ALL: [Self; 3] = [Self::F16, Self::F32, Self::F64];

    pub fn bytes(self) -> usize {
        2 << self as usize
    }

    /// Its name in CLIF and in the kernels.
    pub fn name(self) -> &'static str {
        ["f16", "f32", "f64"][self as usize]
    }

    pub fn llvm_name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    /// The bits of its mantissa, with the implied one.
    pub fn precision(self) -> i32 {
        [11, 24, 53][self as usize]
    }

    /// The power of two that is just too large for it.
    pub fn max_exponent(self) -> i32 {
        [16, 128, 1024][self as usize]
    }

    /// The bits of the nearest float.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f64(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Signed { bytes: usize },
    Unsigned { bytes: usize },
    Float(Float),
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::Signed { bytes } | Self::Unsigned { bytes } => bytes,
            Self::Float(float) => float.bytes(),
        }
    }

    /// Its name in the kernels.
    pub fn name(self) -> String {
        match self {
            Self::Signed { bytes } => format!("i{}", bytes * 8),
            Self::Unsigned { bytes } => format!("u{}", bytes * 8),
            Self::Float(float) => float.name().into(),
        }
    }

    pub fn show(self, bits: u64) -> String {
        match self {
            Self::Float(float) => format!("{:?}", float.decode(bits)),
            _ => format!("{bits:#x}"),
        }
    }
}

impl FromStr for Element {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let integers = [1, 2, 4, 8].map(|bytes| [Self::Signed { bytes }, Self::Unsigned { bytes }]);
        let mut all = integers.into_iter().flatten().chain(Float::ALL.map(Self::Float));
        let Some(element) = all.find(|element| element.name() == name) else {
            bail!("`{name}` is not a type")
        };
        Ok(element)
    }
}

/// The low `width` bytes of each word, little-endian.
pub fn pack(words: impl IntoIterator<Item = u64>, width: usize) -> Vec<u8> {
    words.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(width)).collect()
}

/// The little-endian word in up to eight bytes.
pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

pub fn unpack(bytes: &[u8], width: usize) -> Vec<u64> {
    bytes.chunks(width).map(word).collect()
}

/// Whether the error is within `tolerance`: relative above 1, and absolute below, where
/// cancellation may have left few correct digits.
pub fn is_close(expected: f64, actual: f64, tolerance: f64) -> bool {
    let allowed = tolerance * expected.abs().max(1.0);
    expected == actual || (expected.is_finite() && (expected - actual).abs() <= allowed)
}
