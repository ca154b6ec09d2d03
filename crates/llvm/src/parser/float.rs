//! Parses float literals: decimal, hexadecimal, encodings, infinities and NaNs.

use cranelift_amdgpu::cranelift_codegen::ir::immediates::Ieee64;

use super::Parser;
use crate::error::Result;
use crate::lexer::Token;
use crate::types::TypeId;

impl Parser<'_> {
    /// The encoding of the float at the cursor, which is left on its last token.
    pub(super) fn float(&mut self, ty: TypeId) -> Result<Option<u64>> {
        let word = self.cursor.text;
        let (bits, mantissa) = match ty {
            TypeId::HALF => (16, 10),
            TypeId::BFLOAT => (16, 7),
            TypeId::FLOAT => (32, 23),
            TypeId::DOUBLE => (64, 52),
            _ => return Ok(None),
        };
        let quiet = 1 << (mantissa - 1);
        let fraction = match word.strip_prefix(['+', '-']) {
            Some("inf") => Some(0),
            Some("qnan") => Some(quiet),
            Some("nan") => self.payload()?.filter(|&it| it < quiet).map(|it| it | quiet),
            Some("snan") => self.payload()?.filter(|it| (1..quiet).contains(it)),
            _ => {
                return Ok(match word.strip_prefix("f0x") {
                    Some(digits) => hexadecimal(digits).filter(|it| it.unbounded_shr(bits) == 0),
                    None => number(word, ty),
                });
            }
        };
        let sign = u64::from(word.starts_with('-')) << (bits - 1);
        let infinity = (1 << (bits - 1)) - (1 << mantissa);
        Ok(fraction.map(|fraction| sign | infinity | fraction))
    }

    /// What follows `+nan` in parentheses.
    fn payload(&mut self) -> Result<Option<u64>> {
        self.cursor.advance();
        self.cursor.expect(Token::OpenParen)?;
        let digits = self.cursor.word("a NaN's payload")?.strip_prefix("0x");
        Ok(digits.and_then(hexadecimal).filter(|_| self.cursor.token == Token::CloseParen))
    }
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// Hexadecimal with neither a letter nor an exponent is a double's encoding, whatever the type.
fn number(word: &str, ty: TypeId) -> Option<u64> {
    let value = match word.strip_prefix("0x") {
        _ if word.contains(['p', 'P']) => {
            f64::from_bits(word.to_ascii_lowercase().parse::<Ieee64>().ok()?.bits())
        }
        Some(digits) => match (digits.split_at_checked(1)?, ty) {
            (("H", digits), TypeId::HALF) | (("R", digits), TypeId::BFLOAT) => {
                return hexadecimal(digits).filter(|bits| bits >> 16 == 0);
            }
            _ => f64::from_bits(hexadecimal(digits)?),
        },
        None if ty == TypeId::FLOAT => return Some(word.parse::<f32>().ok()?.to_bits().into()),
        None => word.parse().ok()?,
    };
    let bits = value.to_bits();
    Some(match ty {
        // A conversion on the host would be free to change a NaN's payload.
        TypeId::FLOAT if value.is_nan() => {
            let payload = (bits >> 29) & 0x7f_ffff;
            (bits >> 63) << 31 | 0x7f80_0000 | if payload == 0 { 1 << 22 } else { payload }
        }
        TypeId::FLOAT => (value as f32).to_bits().into(),
        TypeId::HALF => half::f16::from_f64(value).to_bits().into(),
        TypeId::BFLOAT => half::bf16::from_f64(value).to_bits().into(),
        _ => bits,
    })
}
