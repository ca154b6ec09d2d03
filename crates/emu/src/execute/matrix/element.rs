//! A matrix in registers, and the values of its elements.

use amdgpu_isa::Operand;

use crate::alu::number::{Codec, Format};
use crate::alu::small_float::SmallFloat;
use crate::error::Checked;
use crate::execute::operand::Place;
use crate::mnemonic::{Type, low_bits};
use crate::wave::Wave;

#[derive(Clone, Copy)]
pub(super) enum Element {
    Integer(Type),
    Float(Type, Codec),
    Small(SmallFloat),
    /// An `f32` of which ten bits of mantissa count.
    Xf32,
}

impl Element {
    pub fn named(word: &str, fnuz: bool) -> Option<Self> {
        match Type::parse(word) {
            Some(ty) => {
                Some(Codec::of(ty).map_or(Self::Integer(ty), |codec| Self::Float(ty, codec)))
            }
            None if word == "xf32" => Some(Self::Xf32),
            None => SmallFloat::named(word, fnuz).map(Self::Small),
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Integer(ty) | Self::Float(ty, _) => ty.bits as usize,
            Self::Small(format) => format.bits() as usize,
            Self::Xf32 => 32,
        }
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Self::Integer(ty) => ty.extend(bits) as i64 as f64,
            Self::Float(_, codec) => (codec.widen)(bits),
            Self::Small(format) => format.widen(bits),
            Self::Xf32 => f32::widen(bits & !low_bits(13)),
        }
    }

    /// The bits of a sum. An integer wraps unless it is clamped.
    pub fn encode(self, sum: f64, clamps: bool) -> u64 {
        match self {
            Self::Float(_, codec) => (codec.narrow)(sum),
            Self::Integer(ty) if clamps => ty.saturate(sum as i64),
            _ => sum as i64 as u64,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    place: Place,
    pub element: Element,
    pub is_absolute: bool,
    /// Whether the even elements of each lane are negated, and the odd ones.
    pub is_negated: [bool; 2],
}

impl Matrix {
    pub fn new(operand: Operand, element: Element) -> Checked<Self> {
        let ty = if let Element::Float(ty, _) = element { ty } else { Type::U32 };
        Ok(Self {
            place: Place::of(operand, ty)?,
            element,
            is_absolute: false,
            is_negated: [false; 2],
        })
    }

    pub fn get(&self, wave: &Wave, lane: usize, index: usize) -> f64 {
        let width = self.element.bits();
        let (dword, shift) = (index * width / 32, index * width % 32);
        let bits = match self.place {
            Place::Vector(row) => wave.lane_value(row + dword, shift + width > 32, lane) >> shift,
            uniform => uniform.read(wave, width == 64, 0),
        };
        let value = self.element.value(bits & low_bits(width as u32));
        let value = if self.is_absolute { value.abs() } else { value };
        if self.is_negated[index % 2] { -value } else { value }
    }
}

/// Writes a lane's element of the matrix that starts in register `row`.
pub(super) fn put(wave: &mut Wave, row: usize, lane: usize, index: usize, width: usize, bits: u64) {
    let (dword, shift) = (row + index * width / 32, index * width % 32);
    let mask = low_bits(width as u32) << shift;
    for (part, words) in wave.vectors[dword..][..width.div_ceil(32)].iter_mut().enumerate() {
        let (mask, bits) = ((mask >> (32 * part)) as u32, (bits << shift >> (32 * part)) as u32);
        words[lane] = (words[lane] & !mask) | (bits & mask);
    }
}
