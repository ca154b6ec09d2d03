//! Conversions to and from small floats, and those that round by a random number.
//!
//! A name is `v_cvt`, any of `scalef32`, `sr` and `pk`, the result's type and the source's. The
//! sources are the value or the two, then the random number, then the scale. A widening conversion
//! multiplies by the scale's power of two, and a narrowing one divides.

use super::number::Format;
use super::small_float::{Rounding, SmallFloat, scale_of};
use super::{Alu, Denormals, Lanes, field};
use crate::mnemonic::{Kind, Mnemonic, Type};

#[derive(Clone, Copy)]
enum Float {
    Single,
    Small(SmallFloat),
}

impl Float {
    fn named(word: &str, fnuz: bool) -> Option<Self> {
        if word == "f32" {
            Some(Self::Single)
        } else {
            SmallFloat::up_to_16_bits(word, fnuz).map(Self::Small)
        }
    }

    fn bits(self) -> u32 {
        if let Self::Small(format) = self { format.bits() } else { 32 }
    }

    fn widen(self, bits: u64) -> f64 {
        if let Self::Small(format) = self { format.widen(bits) } else { f32::widen(bits) }
    }

    fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        if let Self::Small(format) = self {
            format.narrow(value, rounding)
        } else {
            f32::narrow(value)
        }
    }
}

/// The operation with this whole mnemonic. Its result and its first source are as wide as their
/// elements together, and the caller picks that part of their registers.
pub(crate) fn small_convert(mnemonic: &str, fnuz: bool) -> Option<Alu> {
    let words: Vec<&str> = mnemonic.strip_prefix("v_cvt_")?.split('_').collect();
    let [ref modes @ .., to, from] = words[..] else { return None };
    let (to, from) = (Float::named(to, fnuz)?, Float::named(from, fnuz)?);
    let [is_scaled, is_random, is_pair] =
        ["scalef32", "sr", "pk"].map(|mode| modes.contains(&mode));
    if !is_random && to.bits().min(from.bits()) > 8 {
        return None;
    }
    let count = 1 + u32::from(is_pair);
    let has_two_sources = is_pair && !is_random && from.bits() == 32;
    let scale_at = 1 + usize::from(has_two_sources || is_random);
    let convert = move |sources: [u64; 3], saturates| {
        let scale = if is_scaled { scale_of((sources[scale_at] >> 23) as u8) } else { 1.0 };
        let scale = if to.bits() < from.bits() { scale.recip() } else { scale };
        let values = if has_two_sources { sources[0] | sources[1] << 32 } else { sources[0] };
        let mut random = is_random.then_some(sources[1] as u32);
        (0..count).fold(0, |result, at| {
            let value = from.widen(field(values, at, from.bits())) * scale;
            let rounding = Rounding { random, saturates };
            random = random.map(next_random);
            result | to.narrow(value, rounding) << (at * to.bits())
        })
    };
    let apply = move |lanes: &mut Lanes| {
        for lane in 0..lanes.count {
            let sources = [0, 1, 2].map(|at| lanes.sources[at][lane]);
            lanes.results[lane] = convert(sources, lanes.saturates);
        }
    };
    let bits = |bits| Type { kind: Kind::Unsigned, bits };
    let first = match from.bits() {
        32 if has_two_sources || !is_pair => Type::F32,
        16 if !is_pair => Mnemonic::parse(mnemonic).source,
        width => bits(count * width),
    };
    let alu = Alu::from_loop(Mnemonic::parse(mnemonic), Box::new(apply));
    Some(alu.typed(bits(count * to.bits()), Type::F32).source(0, first).denormals(Denormals::Keep))
}

/// `v_prng_b32`.
fn next_random(random: u32) -> u32 {
    random << 1 ^ if random >> 31 != 0 { 197 } else { 0 }
}
