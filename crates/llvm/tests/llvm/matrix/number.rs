//! The types of elements, by the names that instructions give them.

#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub name: &'a str,
    /// Whether the 8-bit floats are gfx942's.
    fnuz: bool,
}

impl<'a> Number<'a> {
    pub fn new(name: &'a str, gpu: &str) -> Self {
        Self { name, fnuz: gpu == "gfx942" && matches!(name, "fp8" | "bf8") }
    }

    pub fn bits(self) -> usize {
        self.name.trim_start_matches(char::is_alphabetic).parse().unwrap()
    }

    pub fn is_integer(self) -> bool {
        self.name.starts_with(['i', 'u'])
    }

    /// The bits of the mantissa, and the exponent's bias.
    fn fields(self) -> (u32, i32) {
        let (mantissa, bias) = match self.name {
            "f64" => (52, 1023),
            "f32" | "xf32" => (23, 127),
            "f16" => (10, 15),
            "bf16" => (7, 127),
            "fp8" => (3, 7),
            "bf8" => (2, 15),
            "fp6" => (3, 1),
            "bf6" => (2, 3),
            _ => (1, 1),
        };
        (mantissa, bias + i32::from(self.fnuz))
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The encoding of the largest finite float.
    pub fn largest(self) -> u64 {
        match self.name {
            _ if self.fnuz => 0x7f,
            "fp8" => 0x7e,
            "fp6" | "bf6" | "fp4" => self.sign() - 1,
            _ => self.sign() - 1 - (1 << self.fields().0),
        }
    }

    /// A float's value, as if every encoding were a number.
    pub fn finite(self, bits: u64) -> f64 {
        let (mantissa, bias) = self.fields();
        let exponent = ((bits & (self.sign() - 1)) >> mantissa) as i32;
        let fraction = (bits & ((1 << mantissa) - 1)) as f64 / (1u64 << mantissa) as f64;
        let value = (fraction + f64::from(exponent > 0)) * 2f64.powi(exponent.max(1) - bias);
        if bits & self.sign() == 0 { value } else { -value }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match (bits & (self.sign() - 1)).saturating_sub(self.largest()) {
            0 if self.fnuz && bits == 0x80 => f64::NAN,
            0 => self.finite(bits),
            1 if self.name != "fp8" => self.finite(bits) * f64::INFINITY,
            _ => f64::NAN,
        }
    }

    /// The greatest encoding whose value is at most `magnitude`, up to one past the largest.
    pub fn below(self, magnitude: f64) -> u64 {
        let top = (self.largest() + 1).min(self.sign() - 1);
        let bits = (0..self.bits() - 1).rev().map(|bit| 1 << bit);
        bits.fold(0, |code, bit| {
            if code | bit <= top && self.finite(code | bit) <= magnitude {
                code | bit
            } else {
                code
            }
        })
    }

    /// Of a value that the type holds exactly.
    pub fn encode(self, value: f64) -> u64 {
        if self.is_integer() {
            return value as i64 as u64;
        }
        let code = self.below(value.abs());
        assert_eq!(self.finite(code), value.abs(), "as {}", self.name);
        code | if value < 0.0 { self.sign() } else { 0 }
    }

    /// The LLVM type of so many, with the smallest packed in integers.
    pub fn llvm(self, count: usize) -> String {
        let (element, count) = match self.name {
            "f64" => ("double", count),
            "f32" | "xf32" => ("float", count),
            "f16" => ("half", count),
            "bf16" => ("bfloat", count),
            _ => ("i32", (count * self.bits()).div_ceil(32)),
        };
        if count == 1 { element.into() } else { format!("<{count} x {element}>") }
    }
}
