//! The hardware's approximations, made about as bad as AMD's manuals allow.
//!
//! The real tables are not published. Code that is right here relies only on the documented
//! accuracy: 1 ULP in f32, half an ULP in f16, and 2⁻²³ in f64. Exact results stay exact.

use std::f64::consts::TAU;

use super::number::Format;
use super::{Alu, Denormals};
use crate::garbage;
use crate::mnemonic::{Mnemonic, Type, low_bits};

pub(super) fn function<Float: Format>(name: Mnemonic) -> Option<Alu> {
    let exact: fn(f64) -> f64 = match name.stem {
        "rcp" | "rcp_iflag" => f64::recip,
        "rsq" => |value| value.sqrt().recip(),
        "sqrt" => f64::sqrt,
        "exp" => libm::exp2,
        "log" => libm::log2,
        "sin" => sine_of_turns,
        "cos" => |turns| sine_of_turns(0.25 - (turns - turns.round()).abs()),
        "trig_preop" => return Some(Alu::plain(name, two_over_pi).source(1, Type::U32).slow()),
        _ => return None,
    };
    let is_reciprocal = name.stem.starts_with("rcp");
    let alu = Alu::plain(name, move |[value, ..]| {
        if Float::is_nan(value) {
            return value | Float::QUIET;
        }
        let result = exact(Float::widen(value));
        // Newton's method cannot round the reciprocal of an all-ones mantissa correctly unless it
        // starts there. Division works on GPUs, so their tables must get this one right.
        let all_ones = !value & (Float::MIN_NORMAL - 1) == 0;
        match Float::BITS {
            _ if result.is_nan() => Float::DEFAULT_NAN,
            _ if is_reciprocal && all_ones => Float::narrow(result),
            32 => either_neighbour::<Float>(result, value),
            64 => round_to_single_precision(result),
            _ => Float::narrow(result),
        }
    });
    let flushes = Float::BITS == 32 && !matches!(name.stem, "sin" | "cos");
    Some(alu.denormals(if flushes { Denormals::Flush } else { Denormals::ByMode }).slow())
}

/// Rounds up or down, as a hash of the argument decides.
fn either_neighbour<Float: Format>(exact: f64, argument: u64) -> u64 {
    let nearest = Float::narrow(exact);
    let magnitude = Float::magnitude(nearest);
    let is_normal = Float::MIN_NORMAL < magnitude && magnitude < Float::INFINITY - 1;
    let error = Float::widen(nearest).abs() - exact.abs();
    match is_normal && error != 0.0 && garbage::word(argument as u32) >> 31 != 0 {
        false => nearest,
        true if error > 0.0 => nearest - 1,
        true => nearest + 1,
    }
}

/// Keeps 23 significant bits.
fn round_to_single_precision(exact: f64) -> u64 {
    let (mantissa, exponent) = libm::frexp(exact);
    libm::scalbn(libm::scalbn(mantissa, 23).round(), exponent - 23).to_bits()
}

/// Reduces to a quarter turn first, so that the zeros are exact.
fn sine_of_turns(turns: f64) -> f64 {
    let reduced = if turns.abs() < 0.5 { turns } else { turns - turns.round() };
    let folded = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    libm::sin(folded * TAU)
}

/// The first 1,216 bits of 2/π, of which the hardware holds 1,201.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab & !0x7fff,
];

/// A 53-bit segment of 2/π, starting from the first bit that matters when multiplied by `value`.
fn two_over_pi([value, segment, _]: [u64; 3]) -> u64 {
    let exponent = f64::exponent(value);
    let skipped = (segment as i32 & 31) * 53 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = word(skipped / 64) << 64 | word(skipped / 64 + 1);
    let bits = (window >> (128 - 53 - skipped % 64)) as u64 & low_bits(53);
    let scale = -53 - skipped + if exponent >= 1968 { 128 } else { 0 };
    libm::scalbn(bits as f64, scale).to_bits()
}
