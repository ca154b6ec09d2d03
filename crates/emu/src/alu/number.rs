//! The float formats behind one trait, with correctly rounded conversions.
//!
//! Values travel as their bits in a `u64`. Most operations go through `f64`, which is exact for
//! every narrower format and has enough spare bits that rounding twice changes no sum or product.

use half::{bf16, f16};

pub(crate) trait Format: 'static {
    const BITS: u32;
    /// Stored mantissa bits.
    const MANTISSA: u32;

    const SIGN: u64 = 1 << (Self::BITS - 1);
    const MIN_NORMAL: u64 = 1 << Self::MANTISSA;
    const INFINITY: u64 = Self::SIGN - Self::MIN_NORMAL;
    const QUIET: u64 = Self::MIN_NORMAL / 2;
    /// What an invalid operation gives.
    const DEFAULT_NAN: u64 = Self::SIGN | Self::INFINITY | Self::QUIET;
    const BIAS: i32 = (Self::INFINITY >> (Self::MANTISSA + 1)) as i32;

    fn widen(bits: u64) -> f64;

    /// Rounds to nearest even.
    fn narrow(value: f64) -> u64;

    fn fma([lhs, rhs, addend]: [u64; 3]) -> u64 {
        Self::narrow(sum_to_odd(Self::widen(lhs) * Self::widen(rhs), Self::widen(addend)))
    }

    fn magnitude(bits: u64) -> u64 {
        bits & (Self::SIGN - 1)
    }

    fn is_nan(bits: u64) -> bool {
        Self::magnitude(bits) > Self::INFINITY
    }

    fn is_signalling(bits: u64) -> bool {
        Self::is_nan(bits) && bits & Self::QUIET == 0
    }

    /// The exponent field.
    fn exponent(bits: u64) -> i32 {
        (Self::magnitude(bits) >> Self::MANTISSA) as i32
    }

    fn ldexp(bits: u64, exponent: i32) -> u64 {
        Self::narrow(libm::scalbn(Self::widen(bits), exponent))
    }

    /// A key that sorts numbers by value, with −0 below +0.
    fn order(bits: u64) -> i64 {
        let magnitude = Self::magnitude(bits) as i64;
        if bits & Self::SIGN == 0 { magnitude } else { !magnitude }
    }
}

impl Format for f64 {
    const BITS: u32 = 64;
    const MANTISSA: u32 = 52;

    #[inline]
    fn widen(bits: u64) -> f64 {
        f64::from_bits(bits)
    }

    #[inline]
    fn narrow(value: f64) -> u64 {
        value.to_bits()
    }

    #[inline]
    fn fma([lhs, rhs, addend]: [u64; 3]) -> u64 {
        Self::widen(lhs).mul_add(Self::widen(rhs), Self::widen(addend)).to_bits()
    }
}

impl Format for f32 {
    const BITS: u32 = 32;
    const MANTISSA: u32 = 23;

    #[inline]
    fn widen(bits: u64) -> f64 {
        f32::from_bits(bits as u32).into()
    }

    #[inline]
    fn narrow(value: f64) -> u64 {
        (value as f32).to_bits().into()
    }

    #[inline]
    fn fma([lhs, rhs, addend]: [u64; 3]) -> u64 {
        let float = |bits| f32::from_bits(bits as u32);
        float(lhs).mul_add(float(rhs), float(addend)).to_bits().into()
    }
}

impl Format for f16 {
    const BITS: u32 = 16;
    const MANTISSA: u32 = 10;

    fn widen(bits: u64) -> f64 {
        f16::from_bits(bits as u16).to_f32().into()
    }

    fn narrow(value: f64) -> u64 {
        f16::from_f32(single_to_odd(value)).to_bits().into()
    }
}

impl Format for bf16 {
    const BITS: u32 = 16;
    const MANTISSA: u32 = 7;

    fn widen(bits: u64) -> f64 {
        bf16::from_bits(bits as u16).to_f32().into()
    }

    fn narrow(value: f64) -> u64 {
        bf16::from_f32(single_to_odd(value)).to_bits().into()
    }
}

/// Rounds toward zero.
pub(crate) fn truncate<Float: Format>(value: f64) -> u64 {
    let nearest = Float::narrow(value);
    nearest - u64::from(Float::widen(nearest).abs() > value.abs())
}

/// Rounding to odd keeps what a later rounding to fewer bits needs to be right. `half`'s own
/// conversions from `f64` round twice.
fn single_to_odd(value: f64) -> f32 {
    let truncated = truncate::<f32>(value);
    let inexact = f32::widen(truncated) != value && !value.is_nan();
    f32::from_bits(truncated as u32 | u32::from(inexact))
}

/// The sum, rounded to odd. The error term is Knuth's two-sum.
fn sum_to_odd(lhs: f64, rhs: f64) -> f64 {
    let sum = lhs + rhs;
    let rhs_part = sum - lhs;
    let error = (lhs - (sum - rhs_part)) + (rhs - rhs_part);
    match (sum.to_bits() & 1, error) {
        (0, error) if error > 0.0 => sum.next_up(),
        (0, error) if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// Calls a function that is generic over [`Format`] for a [`Type`](crate::mnemonic::Type). It
/// returns `None` from the caller if that is not a float.
macro_rules! with_format {
    ($type:expr, $function:ident($($argument:expr),*)) => {
        match $type {
            $crate::mnemonic::Type::F16 => $function::<half::f16>($($argument),*),
            $crate::mnemonic::Type::BF16 => $function::<half::bf16>($($argument),*),
            $crate::mnemonic::Type::F32 => $function::<f32>($($argument),*),
            $crate::mnemonic::Type::F64 => $function::<f64>($($argument),*),
            _ => return None,
        }
    };
}
pub(crate) use with_format;

/// [`Format`]'s conversions, for a type that is known only at run time.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    pub widen: fn(u64) -> f64,
    pub narrow: fn(f64) -> u64,
    sign: u64,
    infinity: u64,
}

impl Codec {
    pub fn of(ty: crate::mnemonic::Type) -> Option<Self> {
        fn codec<Float: Format>() -> Codec {
            let (sign, infinity) = (Float::SIGN, Float::INFINITY);
            Codec { widen: Float::widen, narrow: Float::narrow, sign, infinity }
        }
        Some(with_format!(ty, codec()))
    }

    /// Replaces a denormal with the zero of its sign.
    #[inline]
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity == 0 { bits & self.sign } else { bits }
    }
}
