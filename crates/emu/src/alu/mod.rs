//! What each arithmetic operation computes, apart from where its operands are.
//!
//! An [`Alu`] maps sources to a result in every lane. Sources arrive in 64 bits: integers
//! extended as their type says, floats as their bits, with modifiers applied. The result is cut to
//! its type, or saturated, by the caller. So one definition serves all widths, the scalar and the
//! vector unit, and the packed, SDWA, DPP and dual forms. The reference is the pseudo-code in AMD's
//! instruction set manuals.

mod approximate;
mod compare;
mod convert;
mod divide;
mod dot;
mod float;
mod integer;
pub(crate) mod number;
mod small_convert;
pub(crate) mod small_float;

use amdgpu_isa::Mods;

use crate::mnemonic::{Mnemonic, Type};
use crate::wave::MAX_LANES;
use number::with_format;

pub(crate) use dot::small_dot;
pub(crate) use float::{Extreme, NanRule, extreme};
pub(crate) use small_convert::small_convert;

pub(crate) type Column = [u64; MAX_LANES];

/// The operands and results of one operation, for a wave.
pub(crate) struct Lanes {
    /// How many lanes are worth computing.
    pub count: usize,
    pub sources: [Column; 3],
    /// A bit a lane: a carry in, or a select's condition.
    pub conditions: u64,
    pub ieee_mode: bool,
    /// Whether a finite value that is too large for a narrow float becomes the largest.
    pub saturates: bool,
    pub results: Column,
    /// A bit a lane: a carry out, or a comparison's result.
    pub flags: u64,
    /// Room for three sources and the results of a [`WordLoop`].
    pub words: [Words; 4],
}

impl Default for Lanes {
    fn default() -> Self {
        let (sources, results) = ([[0; MAX_LANES]; 3], [0; MAX_LANES]);
        Self {
            count: 0,
            sources,
            conditions: 0,
            ieee_mode: true,
            saturates: false,
            results,
            flags: 0,
            words: [[0; 32]; 4],
        }
    }
}

/// One lane's view of [`Lanes`].
#[derive(Clone, Copy)]
struct Lane {
    index: usize,
    sources: [u64; 3],
    condition: bool,
    ieee_mode: bool,
}

/// What an operation does with denormal floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Denormals {
    ByMode,
    Flush,
    Keep,
}

/// How fast the hardware runs an operation, for the cycle model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rate {
    Full,
    /// Transcendentals, and multiplies of 32-bit integers.
    Quarter,
}

pub(crate) struct Alu {
    pub sources: [Type; 3],
    pub result: Type,
    /// Whether the last operand is a lane mask, which arrives as `conditions`.
    pub takes_condition: bool,
    /// Whether the `neg` and `abs` bits mean something else, and are already accounted for.
    pub owns_modifiers: bool,
    pub denormals: Denormals,
    pub rate: Rate,
    pub apply: Box<dyn Fn(&mut Lanes) + Send + Sync>,
    /// The same for operands that are whole, unsigned or f32 registers. Only the most frequent
    /// operations have it, since each is compiled twice.
    pub apply_to_words: Option<WordLoop>,
}

/// The lanes of one row that a [`WordLoop`] takes at a time.
pub(crate) type Words = [u32; 32];

/// Takes sources, conditions and room for the results, and returns the flags.
type WordLoop = Box<dyn Fn([&Words; 3], u32, &mut Words) -> u32 + Send + Sync>;

/// Masks from a table vectorise, and shifts by the lane's index do not.
pub(crate) const LANE_BITS: Words = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

impl Alu {
    /// The vector operation of this name.
    pub fn vector(name: Mnemonic, mods: &Mods) -> Option<Self> {
        use float::arithmetic;
        if let Some(predicate) = name.strip("cmp_").or(name.strip("cmpx_")) {
            compare::compare(predicate)
        } else if name.stem.starts_with("cvt") {
            convert::convert(name)
        } else if name.stem.starts_with("dot") {
            dot::dot(name, mods)
        } else if name.source.is_float() {
            with_format!(name.source, arithmetic(name, mods))
        } else {
            integer::vector(name, mods)
        }
    }

    /// The scalar operation of this name, and what it does to SCC.
    pub fn scalar(name: Mnemonic) -> Option<(Self, SccRule)> {
        if let Some(predicate) = name.strip("cmp_").or(name.strip("cmpk_")) {
            Some((compare::compare(predicate)?, SccRule::Flag))
        } else if name.source.is_float() || name.result.is_float() {
            Some((Self::vector(name, &Mods::default())?, SccRule::Unchanged))
        } else {
            integer::scalar(name)
        }
    }

    /// An operation with the types in its name, from what one lane does.
    #[inline]
    fn general(name: Mnemonic, lane: impl Fn(Lane) -> (u64, bool) + Send + Sync + 'static) -> Self {
        let apply = move |lanes: &mut Lanes| {
            let Lanes { sources: [first, second, third], conditions, ieee_mode, .. } = lanes;
            let mut flags = 0;
            for index in 0..lanes.count.min(MAX_LANES) {
                let sources = [first[index], second[index], third[index]];
                let condition = (*conditions >> index) & 1 != 0;
                let (result, flag) =
                    lane(Lane { index, sources, condition, ieee_mode: *ieee_mode });
                lanes.results[index] = result;
                flags |= u64::from(flag) << index;
            }
            lanes.flags = flags;
        };
        Self::from_loop(name, Box::new(apply))
    }

    fn from_loop(name: Mnemonic, apply: Box<dyn Fn(&mut Lanes) + Send + Sync>) -> Self {
        Self {
            sources: [name.source; 3],
            result: name.result,
            takes_condition: false,
            owns_modifiers: false,
            denormals: Denormals::ByMode,
            rate: Rate::Full,
            apply,
            apply_to_words: None,
        }
    }

    /// One that needs only its sources, and gives only a result.
    #[inline]
    fn plain(name: Mnemonic, lane: impl Fn([u64; 3]) -> u64 + Send + Sync + 'static) -> Self {
        Self::general(name, move |inputs| (lane(inputs.sources), false))
    }

    /// As [`Self::general`], with a loop over 32-bit words too. The lane must not ask for its index
    /// or the mode.
    #[inline]
    fn frequent(
        name: Mnemonic,
        lane: impl Fn(Lane) -> (u64, bool) + Copy + Send + Sync + 'static,
    ) -> Self {
        let apply =
            move |[first, second, third]: [&Words; 3], conditions: u32, results: &mut Words| {
                let mut flags = 0;
                for (index, &bit) in LANE_BITS.iter().enumerate() {
                    let sources = [first[index].into(), second[index].into(), third[index].into()];
                    let (result, flag) = lane(Lane {
                        index,
                        sources,
                        condition: conditions & bit != 0,
                        ieee_mode: true,
                    });
                    results[index] = result as u32;
                    flags |= if flag { bit } else { 0 };
                }
                flags
            };
        Self { apply_to_words: Some(Box::new(apply)), ..Self::general(name, lane) }
    }

    /// As [`Self::plain`], with a loop over 32-bit words too.
    #[inline]
    fn common(
        name: Mnemonic,
        lane: impl Fn([u64; 3]) -> u64 + Copy + Send + Sync + 'static,
    ) -> Self {
        Self::frequent(name, move |inputs| (lane(inputs.sources), false))
    }

    /// One that gives only a flag.
    #[inline]
    fn test(name: Mnemonic, lane: impl Fn([u64; 3]) -> bool + Send + Sync + 'static) -> Self {
        Self::general(name, move |inputs| (0, lane(inputs.sources)))
    }

    fn source(mut self, index: usize, ty: Type) -> Self {
        self.sources[index] = ty;
        self
    }

    fn typed(self, result: Type, source: Type) -> Self {
        Self { result, sources: [source; 3], ..self }
    }

    fn conditional(self) -> Self {
        Self { takes_condition: true, ..self }
    }

    fn denormals(self, denormals: Denormals) -> Self {
        Self { denormals, ..self }
    }

    fn slow(self) -> Self {
        Self { rate: Rate::Quarter, ..self }
    }
}

/// What a scalar operation leaves in SCC.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SccRule {
    Unchanged,
    NonZero,
    /// The operation's flag.
    Flag,
}

/// The `index`th field of `bits` bits.
fn field(value: u64, index: u32, bits: u32) -> u64 {
    (value >> (index * bits)) & crate::mnemonic::low_bits(bits)
}

fn pack_halves(low: u64, high: u64) -> u64 {
    (low & 0xffff) | (high & 0xffff) << 16
}
