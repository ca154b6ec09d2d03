//! Floats of 8, 6 and 4 bits, and rounding by a random number.
//!
//! The formats are those of OCP's 8-bit and microscaling specifications, and CDNA3's FNUZ pair.

/// Which encodings are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The top exponent has the infinities and NaNs.
    Ieee,
    /// All ones is a NaN, of either sign.
    TopIsNan,
    /// FNUZ: the only NaN takes the place of −0, and the bias is one more.
    MinusZeroIsNan,
    None,
}

#[derive(Clone, Copy)]
pub(crate) struct SmallFloat {
    exponent_bits: u32,
    mantissa_bits: u32,
    specials: Specials,
}

#[derive(Clone, Copy)]
pub(super) struct Rounding {
    /// Its top bits are added below the last place, which is then cut off. Without it, ties go to even.
    pub random: Option<u32>,
    /// Whether a finite value that is too large gives the largest number.
    pub saturates: bool,
}

impl SmallFloat {
    /// The format that a mnemonic calls so, on a GPU with or without FNUZ floats.
    pub fn named(word: &str, fnuz: bool) -> Option<Self> {
        let (exponent_bits, mantissa_bits, specials) = match word {
            "fp8" if fnuz => (4, 3, Specials::MinusZeroIsNan),
            "bf8" if fnuz => (5, 2, Specials::MinusZeroIsNan),
            "fp8" => (4, 3, Specials::TopIsNan),
            "bf8" => (5, 2, Specials::Ieee),
            "fp6" => (2, 3, Specials::None),
            "bf6" => (3, 2, Specials::None),
            "fp4" => (2, 1, Specials::None),
            _ => return None,
        };
        Some(Self { exponent_bits, mantissa_bits, specials })
    }

    /// The same, or one of the 16-bit formats.
    pub(super) fn up_to_16_bits(word: &str, fnuz: bool) -> Option<Self> {
        let (exponent_bits, mantissa_bits) = match word {
            "f16" => (5, 10),
            "bf16" => (8, 7),
            _ => return Self::named(word, fnuz),
        };
        Some(Self { exponent_bits, mantissa_bits, specials: Specials::Ieee })
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.mantissa_bits
    }

    fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The exponent of the denormals, and of the least normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - i32::from(self.specials == Specials::MinusZeroIsNan)
    }

    /// The encoding of the largest number.
    fn largest(self) -> u64 {
        let reserved = match self.specials {
            Specials::Ieee => 1 << self.mantissa_bits,
            Specials::TopIsNan => 1,
            Specials::MinusZeroIsNan | Specials::None => 0,
        };
        self.sign() - 1 - reserved
    }

    /// Takes the format's bits from the low end.
    pub fn widen(self, bits: u64) -> f64 {
        let (is_negative, magnitude) = (bits & self.sign() != 0, bits & (self.sign() - 1));
        let value = match self.specials {
            Specials::MinusZeroIsNan if is_negative && magnitude == 0 => f64::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => f64::INFINITY,
            _ if magnitude > self.largest() => f64::NAN,
            _ => {
                let binades = (magnitude >> self.mantissa_bits).saturating_sub(1);
                let units = magnitude - (binades << self.mantissa_bits);
                let exponent = self.least_exponent() + binades as i32 - self.mantissa_bits as i32;
                libm::scalbn(units as f64, exponent)
            }
        };
        if is_negative { -value } else { value }
    }

    pub(super) fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        let magnitude =
            if value.is_finite() { self.round(value.abs(), rounding.random) } else { u64::MAX };
        let is_too_large = magnitude > self.largest();
        match self.specials {
            _ if is_too_large && value.is_finite() && rounding.saturates => sign | self.largest(),
            Specials::MinusZeroIsNan if is_too_large => self.sign(),
            Specials::MinusZeroIsNan if magnitude == 0 => 0,
            Specials::Ieee if value.is_nan() => {
                sign | (self.largest() + 1) | 1 << (self.mantissa_bits - 1)
            }
            Specials::Ieee | Specials::TopIsNan => sign | magnitude.min(self.largest() + 1),
            Specials::MinusZeroIsNan | Specials::None => sign | magnitude.min(self.largest()),
        }
    }

    /// The encoding of a magnitude, as if the exponent had no upper end.
    fn round(self, magnitude: f64, random: Option<u32>) -> u64 {
        let exponent = libm::ilogb(magnitude).max(self.least_exponent());
        let units = libm::scalbn(magnitude, self.mantissa_bits as i32 - exponent);
        // As many random bits count as an `f32` has below the last place.
        let spare = 23 - self.mantissa_bits;
        let units = match random {
            Some(random) => {
                (units + libm::scalbn((random >> (32 - spare)).into(), -(spare as i32))).floor()
            }
            None => units.round_ties_even(),
        };
        units as u64 + (((exponent - self.least_exponent()) as u64) << self.mantissa_bits)
    }
}

/// The power of two that a biased 8-bit exponent stands for.
pub(crate) fn scale_of(exponent: u8) -> f64 {
    if exponent == u8::MAX { f64::NAN } else { libm::scalbn(1.0, i32::from(exponent) - 127) }
}
