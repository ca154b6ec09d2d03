//! Numbers at the edges of encodings and of arithmetic. Constants and inputs both come from here,
//! so that they are often equal or adjacent.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::{F16, F32, F64, I128};
use half::f16;

use crate::choices::Choices;

/// Offsets around the limits of each kind of memory instruction.
pub const OFFSETS: &[i32] = &[
    0, 4, 8, 256, 1016, 1024, 2040, 2048, 4088, 4096, 16_320, 65_528, 65_536, 0xf_fff8, 0x10_0000,
    0x7f_fff8, 0x80_0000, -8, -2048, -2056, -4096, -4104, -0x80_0008,
];

/// The inline constants, and values that conversions and roundings turn on.
const FLOATS: &[f64] = &[
    0.0,
    0.5,
    1.0,
    2.0,
    4.0,
    0.5 * std::f64::consts::FRAC_1_PI,
    1.5,
    2.5,
    3.0,
    255.0,
    65_504.0,
    65_520.0,
    f64::INFINITY,
    f64::NAN,
];

/// The bits of a value of any type.
pub fn value(choices: &mut Choices, ty: Type) -> u128 {
    let lane = ty.lane_type();
    let mut bits = scalar(choices, lane);
    let (first, is_splat) = (bits, ty.is_vector() && choices.one_in(3));
    for index in 1..ty.lane_count() {
        bits |= if is_splat { first } else { scalar(choices, lane) } << (index * lane.bits());
    }
    bits
}

fn scalar(choices: &mut Choices, ty: Type) -> u128 {
    let bits = if ty.is_float() { float(choices, ty).into() } else { integer(choices, ty.bits()) };
    bits & u128::MAX >> (I128.bits() - ty.bits())
}

fn integer(choices: &mut Choices, bits: u32) -> u128 {
    let nearby = |choices: &mut Choices| choices.pick(&[0, -1, 1]) as u128;
    match choices.below(11) {
        0 | 1 => (i128::from(choices.below(5)) - 1) as u128,
        2 => (i128::from(choices.below(84)) - 17) as u128,
        3 => (1u128 << choices.below(bits)).wrapping_add(nearby(choices)),
        4 | 5 => {
            let power = 1u128 << choices.pick(&[bits - 1, 7, 8, 15, 16, 23, 24, 31, 32, 63]);
            let signed = if choices.one_in(2) { power.wrapping_neg() } else { power };
            signed.wrapping_add(nearby(choices))
        }
        6 if bits >= 32 => integer(choices, bits / 2) << (bits / 2) | half_of(choices, bits),
        7 if bits >= 16 => {
            let same_width = Type::int(bits.min(64) as u16).expect("a power of two");
            float(choices, float_like(same_width)).into()
        }
        8 => u128::from(choices.bits() >> choices.below(64)),
        // Next to a tie between two floats.
        9 if bits >= 32 => {
            let top = 1u128 << choices.within(25..=bits - 1);
            (top | top >> choices.pick(&[8, 24, 53])).wrapping_add(nearby(choices))
        }
        _ => u128::from(choices.bits()) << 64 | u128::from(choices.bits()),
    }
}

fn half_of(choices: &mut Choices, bits: u32) -> u128 {
    integer(choices, bits / 2) & ((1 << (bits / 2)) - 1)
}

fn float(choices: &mut Choices, ty: Type) -> u64 {
    let encode = |value: f64| match ty {
        F16 => f16::from_f64(value).to_bits().into(),
        F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let magnitude: u64 = match choices.below(8) {
        0..=2 => encode(choices.pick(FLOATS)),
        3 => encode(f64::from(choices.below(2000)) / 8.0),
        // Next to zero, the largest number and the ends of the integers.
        4 => {
            let power = f64::from(choices.pick(&[7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64]));
            let anchor = encode(choices.pick(&[power.exp2(), power.exp2(), 0.0, f64::INFINITY]));
            anchor.wrapping_add_signed(choices.pick(&[0, -1, 1]))
        }
        // Next to a tie between two narrower floats, where rounding twice goes wrong.
        5 => {
            let unit = choices.pick(&[-11.0f64, -24.0, -8.0]).exp2();
            let tie = 1.0 + f64::from(2 * choices.below(8) + 1) * unit;
            encode(tie).wrapping_add_signed(choices.pick(&[0, -1, 1]))
        }
        6 => encode(f64::from_bits(1f64.to_bits() | choices.bits() >> 12) * 100.0),
        _ => choices.bits(),
    };
    magnitude ^ u64::from(choices.one_in(3)) << (ty.bits() - 1)
}

/// The float type of the same shape as an integer type.
pub fn float_like(ty: Type) -> Type {
    let lane = match ty.lane_bits() {
        16 => F16,
        32 => F32,
        _ => F64,
    };
    lane.by(ty.lane_count()).expect("the shape exists")
}

/// Any number of up to `bits` but 0 and -1, since each divisor has its own reciprocal.
pub fn divisor(choices: &mut Choices, bits: u32) -> i128 {
    let power = 1i128 << choices.below(bits.min(65) - 1);
    let size = match choices.below(4) {
        0 => choices.pick(&[3, 5, 6, 7, 10, 14, 25, 100, 641, 1000]),
        1 => power + i128::from(choices.below(3)) - 1,
        _ => power + i128::from(choices.bits()) % power,
    };
    let number = (if choices.one_in(4) { -size } else { size }) << (128 - bits) >> (128 - bits);
    if matches!(number, 0 | -1) { 3 } else { number }
}
