//! The types of numbers that are typed on the command line, or printed after a run.

use std::str::FromStr;

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
    Bfloat,
}

/// A type such as `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    name: &'static str,
    kind: Kind,
    pub bytes: usize,
}

const fn element(name: &'static str, kind: Kind, bytes: usize) -> Element {
    Element { name, kind, bytes }
}

const ELEMENTS: [Element; 14] = [
    Element::BYTE,
    element("u16", Kind::Unsigned, 2),
    element("u32", Kind::Unsigned, 4),
    element("u64", Kind::Unsigned, 8),
    element("u128", Kind::Unsigned, 16),
    element("i8", Kind::Signed, 1),
    element("i16", Kind::Signed, 2),
    element("i32", Kind::Signed, 4),
    element("i64", Kind::Signed, 8),
    element("i128", Kind::Signed, 16),
    element("f16", Kind::Float, 2),
    element("bf16", Kind::Bfloat, 2),
    element("f32", Kind::Float, 4),
    element("f64", Kind::Float, 8),
];

impl FromStr for Element {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        ELEMENTS.into_iter().find(|element| element.name == name).ok_or_else(|| {
            let names = ELEMENTS.map(|element| element.name).join(", ");
            format!("`{name}` is no type; the types are {names}")
        })
    }
}

impl Element {
    pub const BYTE: Self = element("u8", Kind::Unsigned, 1);

    /// The little-endian bytes of numbers that are separated by commas.
    pub fn parse_list(self, list: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        for text in list.split(',') {
            self.append(text.trim(), &mut bytes)?;
        }
        Ok(bytes)
    }

    /// Appends one number's little-endian bytes.
    pub fn append(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
        let bits = match self.kind {
            Kind::Unsigned | Kind::Signed => self.integer_bits(text),
            Kind::Float | Kind::Bfloat => self.float_bits(text),
        };
        let bits = bits.ok_or_else(|| format!("`{text}` is not a value of type {}", self.name))?;
        bytes.extend_from_slice(&bits.to_le_bytes()[..self.bytes]);
        Ok(())
    }

    /// Hexadecimal gives a bit pattern, so `i8:0xff` is -1.
    fn integer_bits(self, text: &str) -> Option<u128> {
        let unused = 128 - 8 * self.bytes;
        let fits = |bits: &u128| bits << unused >> unused == *bits;
        if let Some(digits) = text.strip_prefix("0x") {
            u128::from_str_radix(digits, 16).ok().filter(fits)
        } else if self.kind == Kind::Unsigned {
            text.parse().ok().filter(fits)
        } else {
            let value: i128 = text.parse().ok()?;
            (value << unused >> unused == value).then_some(value as u128)
        }
    }

    fn float_bits(self, text: &str) -> Option<u128> {
        let wide: f64 = text.parse().ok()?;
        let (half, bfloat) =
            (f16::from_f32(round_to_odd(wide)), bf16::from_f32(round_to_odd(wide)));
        let (bits, is_infinite) = match (self.kind, self.bytes) {
            (Kind::Bfloat, _) => (bfloat.to_bits().into(), bfloat.is_infinite()),
            (_, 2) => (half.to_bits().into(), half.is_infinite()),
            (_, 4) => {
                text.parse().map(|value: f32| (value.to_bits().into(), value.is_infinite())).ok()?
            }
            _ => (wide.to_bits().into(), wide.is_infinite()),
        };
        let overflowed = is_infinite && text.contains(|character: char| character.is_ascii_digit());
        (!overflowed).then_some(bits)
    }

    /// The numbers in `bytes`, separated by spaces.
    pub fn format_list(self, bytes: &[u8]) -> String {
        bytes
            .chunks_exact(self.bytes)
            .map(|number| self.format(number))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn format(self, number: &[u8]) -> String {
        let bits = number.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let unused = 128 - 8 * self.bytes;
        // `Debug` gives very large and very small floats an exponent.
        let float =
            |value: &dyn std::fmt::Debug| format!("{value:?}").trim_end_matches(".0").to_owned();
        match (self.kind, self.bytes) {
            (Kind::Unsigned, _) => bits.to_string(),
            (Kind::Signed, _) => ((bits << unused) as i128 >> unused).to_string(),
            (Kind::Bfloat, _) => float(&bf16::from_bits(bits as u16)),
            (Kind::Float, 2) => float(&f16::from_bits(bits as u16)),
            (Kind::Float, 4) => float(&f32::from_bits(bits as u32)),
            (Kind::Float, _) => float(&f64::from_bits(bits as u64)),
        }
    }

    /// Its name in NumPy, if NumPy has it.
    pub fn numpy_name(self) -> Option<String> {
        let letter = match self.kind {
            Kind::Unsigned => 'u',
            Kind::Signed => 'i',
            Kind::Float => 'f',
            Kind::Bfloat => return None,
        };
        let order = if self.bytes == 1 { '|' } else { '<' };
        (self.bytes <= 8).then(|| format!("{order}{letter}{}", self.bytes))
    }
}

/// Rounds toward zero, and sets the last bit if that lost anything, so that rounding again to fewer
/// bits is right. The `half` crate's own conversions from `f64` can round twice.
fn round_to_odd(wide: f64) -> f32 {
    let nearest = wide as f32;
    let (before, after) = (wide.abs(), f64::from(nearest.abs()));
    f32::from_bits((nearest.to_bits() - u32::from(after > before)) | u32::from(after != before))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn echo(name: &str, list: &str) -> Result<String, String> {
        let element: Element = name.parse()?;
        Ok(element.format_list(&element.parse_list(list)?))
    }

    #[test]
    fn numbers_print_as_they_were_typed() {
        assert_eq!(echo("i8", "-128, 127,0xff").unwrap(), "-128 127 -1");
        assert_eq!(echo("u64", "18446744073709551615").unwrap(), "18446744073709551615");
        assert_eq!(echo("f32", "0.1,-0,100,1e30,-inf,nan").unwrap(), "0.1 -0 100 1e30 -inf NaN");
        assert_eq!(echo("f16", "1.5,65504").unwrap(), "1.5 65504");
    }

    #[test]
    fn a_number_just_past_halfway_rounds_up() {
        assert_eq!(echo("f16", "2049,2049.000001,-2050.999999").unwrap(), "2048 2050 -2050");
        assert_eq!(echo("bf16", "257,257.0000001,nan").unwrap(), "256 258 NaN");
    }

    #[test]
    fn numbers_that_do_not_fit_are_refused() {
        for (name, text) in [
            ("i8", "128"),
            ("u8", "-1"),
            ("u16", "0x10000"),
            ("f16", "1e6"),
            ("i32", "1.5"),
            ("u8", ""),
        ] {
            assert_eq!(echo(name, text), Err(format!("`{text}` is not a value of type {name}")));
        }
    }
}
