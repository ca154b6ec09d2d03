//! Float arithmetic that is exact or correctly rounded.

use amdgpu_isa::Mods;

use super::number::{Codec, Format};
use super::{Alu, Denormals, approximate, divide, pack_halves};
use crate::mnemonic::{Mnemonic, Type};

fn unary<Float: Format>(name: Mnemonic, exact: fn(f64) -> f64) -> Alu {
    Alu::plain(name, move |[value, ..]| {
        let quieted = value | Float::QUIET;
        if Float::is_nan(value) { quieted } else { Float::narrow(exact(Float::widen(value))) }
    })
}

fn binary<Float: Format>(
    name: Mnemonic,
    exact: impl Fn(f64, f64) -> f64 + Copy + Send + Sync + 'static,
) -> Alu {
    Alu::common(name, move |[lhs, rhs, _]| {
        Float::narrow(exact(Float::widen(lhs), Float::widen(rhs)))
    })
}

pub(super) fn arithmetic<Float: Format>(name: Mnemonic, mods: &Mods) -> Option<Alu> {
    let codec = Codec::of(name.source)?;
    let is_zero = |value| Float::magnitude(value) == 0;
    let is_finite = |value| Float::magnitude(value) < Float::INFINITY;
    Some(match name.stem {
        "add" => binary::<Float>(name, |lhs, rhs| lhs + rhs),
        "sub" => binary::<Float>(name, |lhs, rhs| lhs - rhs),
        "subrev" => binary::<Float>(name, |rhs, lhs| lhs - rhs),
        "mul" => binary::<Float>(name, |lhs, rhs| lhs * rhs),
        "mul_dx9_zero" => {
            binary::<Float>(name, |lhs, rhs| if lhs == 0.0 || rhs == 0.0 { 0.0 } else { lhs * rhs })
        }
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_legacy" => Alu::common(name, Float::fma),
        "fma_dx9_zero" | "fmac_dx9_zero" => {
            Alu::plain(name, move |sources @ [lhs, rhs, addend]| {
                if is_zero(lhs) || is_zero(rhs) { addend } else { Float::fma(sources) }
            })
        }
        "mad" | "mac" | "madak" | "madmk" | "mad_legacy" => {
            Alu::plain(name, move |[lhs, rhs, addend]| {
                let product = codec.flush(Float::narrow(Float::widen(lhs) * Float::widen(rhs)));
                Float::narrow(Float::widen(product) + Float::widen(addend))
            })
            .denormals(Denormals::Flush)
        }
        "fma_mix" | "fma_mixlo" | "fma_mixhi" => mixed::<Float>(name, mods)?,
        "floor" => unary::<Float>(name, f64::floor),
        "ceil" => unary::<Float>(name, f64::ceil),
        "trunc" => unary::<Float>(name, f64::trunc),
        "rndne" => unary::<Float>(name, f64::round_ties_even),
        "fract" => Alu::plain(name, |[value, ..]| {
            let fraction = Float::narrow(Float::widen(value) - Float::widen(value).floor());
            // A tiny negative number would round up to 1.
            fraction - u64::from(fraction == Float::narrow(1.0))
        }),
        "ldexp" => Alu::plain(name, |[value, exponent, _]| Float::ldexp(value, exponent as i32))
            .source(1, if Float::BITS == 16 { Type::I16 } else { Type::I32 }),
        "frexp_mant" => unary::<Float>(name, |value| libm::frexp(value).0),
        "frexp_exp" => Alu::plain(name, move |[value, ..]| {
            if is_finite(value) { libm::frexp(Float::widen(value)).1 as u64 } else { 0 }
        }),
        "pack" => Alu::plain(name, |[low, high, _]| pack_halves(low, high)),
        "cubeid" | "cubesc" | "cubetc" | "cubema" => {
            let part = ["cubeid", "cubesc", "cubetc"].iter().position(|&stem| stem == name.stem);
            Alu::plain(name, move |direction| {
                Float::narrow(cube_map(direction.map(Float::widen))[part.unwrap_or(3)])
            })
        }
        _ => {
            return extremes::<Float>(name)
                .or_else(|| divide::step::<Float>(name))
                .or_else(|| approximate::function::<Float>(name));
        }
    })
}

/// An f32 multiply-add, of which `op_sel_hi` says which sources are f16.
fn mixed<Float: Format>(name: Mnemonic, mods: &Mods) -> Option<Alu> {
    let types =
        [0, 1, 2].map(|at| if (mods.op_sel_hi >> at) & 1 != 0 { Type::F16 } else { Type::F32 });
    let codecs = [Codec::of(types[0])?, Codec::of(types[1])?, Codec::of(types[2])?];
    let alu = Alu::plain(name, move |sources| {
        let singles = [0, 1, 2].map(|at| f32::narrow((codecs[at].widen)(sources[at])));
        Float::narrow(f32::widen(f32::fma(singles)))
    });
    Some(Alu { sources: types, ..alu })
}

/// The face that a direction points at, the two coordinates on it, and twice the major axis.
fn cube_map([right, up, forward]: [f64; 3]) -> [f64; 4] {
    let flip = |value: f64, axis: f64| if axis < 0.0 { -value } else { value };
    let face = |first: f64, axis: f64| first + f64::from(u8::from(axis < 0.0));
    if forward.abs() >= right.abs() && forward.abs() >= up.abs() {
        [face(4.0, forward), flip(right, forward), -up, 2.0 * forward]
    } else if up.abs() >= right.abs() {
        [face(2.0, up), right, flip(forward, up), 2.0 * up]
    } else {
        [face(0.0, right), flip(-forward, right), -up, 2.0 * right]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extreme {
    Min,
    Max,
}

/// Which NaN operands a minimum or maximum returns. It passes over the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NanRule {
    /// IEEE 754-2008's `minNum`, which is the rule in IEEE mode.
    Signalling,
    /// IEEE 754-2019's `minimumNumber`.
    Neither,
    /// IEEE 754-2019's `minimum`.
    Both,
}

pub(crate) fn extreme<Float: Format>(which: Extreme, rule: NanRule, lhs: u64, rhs: u64) -> u64 {
    let (lhs_nan, rhs_nan) = (Float::is_nan(lhs), Float::is_nan(rhs));
    if !lhs_nan && !rhs_nan {
        let first = (Float::order(lhs) < Float::order(rhs)) == (which == Extreme::Min);
        return if first { lhs } else { rhs };
    }
    let signalling = [lhs, rhs].into_iter().find(|&value| Float::is_signalling(value));
    match (rule, signalling) {
        (NanRule::Signalling | NanRule::Both, Some(nan)) => nan | Float::QUIET,
        _ if lhs_nan && rhs_nan => lhs | Float::QUIET,
        _ if lhs_nan == (rule == NanRule::Both) => lhs,
        _ => rhs,
    }
}

/// Minima, maxima and medians. RDNA4 has no IEEE mode, and its `_num` forms act as if it were off.
fn extremes<Float: Format>(name: Mnemonic) -> Option<Alu> {
    use Extreme::{Max, Min};
    let stem = name.stem.strip_suffix("_num").unwrap_or(name.stem);
    let propagates = stem.contains("imum");
    let rule = move |ieee_mode| match (propagates, ieee_mode) {
        (true, _) => NanRule::Both,
        (false, true) => NanRule::Signalling,
        (false, false) => NanRule::Neither,
    };
    let (inner, outer) = match stem {
        "min" | "minimum" => (Min, None),
        "max" | "maximum" => (Max, None),
        "min3" | "minimum3" => (Min, Some(Min)),
        "max3" | "maximum3" => (Max, Some(Max)),
        "minmax" | "minimummaximum" => (Min, Some(Max)),
        "maxmin" | "maximumminimum" => (Max, Some(Min)),
        "med3" => {
            return Some(Alu::general(name, move |lane| {
                let pick =
                    |which, lhs, rhs| extreme::<Float>(which, rule(lane.ieee_mode), lhs, rhs);
                let [first, second, third] = lane.sources;
                let (low, high) = (pick(Min, first, second), pick(Max, first, second));
                if lane.sources.into_iter().any(Float::is_nan) {
                    return (pick(Min, low, third), false);
                }
                (pick(Max, low, pick(Min, high, third)), false)
            }));
        }
        _ => return None,
    };
    Some(Alu::general(name, move |lane| {
        let pick = |which, lhs, rhs| extreme::<Float>(which, rule(lane.ieee_mode), lhs, rhs);
        let [first, second, third] = lane.sources;
        let pair = pick(inner, first, second);
        (outer.map_or(pair, |outer| pick(outer, pair, third)), false)
    }))
}
