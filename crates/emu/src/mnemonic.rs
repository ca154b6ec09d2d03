//! Takes a mnemonic apart.
//!
//! AMD's names are regular: `v_cvt_f32_u32` is a unit, a stem, a result type and a source type. So
//! the emulator gives each stem its meaning once, for all types. It also means that it trusts
//! nothing in the instruction table but the names.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unsigned,
    Signed,
    Float,
    /// bfloat16.
    Brain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const U16: Self = Self { kind: Kind::Unsigned, bits: 16 };
    pub const U32: Self = Self { kind: Kind::Unsigned, bits: 32 };
    pub const U64: Self = Self { kind: Kind::Unsigned, bits: 64 };
    pub const I16: Self = Self { kind: Kind::Signed, bits: 16 };
    pub const I32: Self = Self { kind: Kind::Signed, bits: 32 };
    pub const F16: Self = Self { kind: Kind::Float, bits: 16 };
    pub const F32: Self = Self { kind: Kind::Float, bits: 32 };
    pub const F64: Self = Self { kind: Kind::Float, bits: 64 };
    pub const BF16: Self = Self { kind: Kind::Brain, bits: 16 };

    pub fn parse(word: &str) -> Option<Self> {
        let (letters, digits) = word.split_at(word.find(|next: char| next.is_ascii_digit())?);
        let kind = match letters {
            // A modifier gives `iu` its sign.
            "b" | "u" | "iu" => Kind::Unsigned,
            "i" => Kind::Signed,
            "f" => Kind::Float,
            "bf" if digits == "16" => Kind::Brain,
            _ => return None,
        };
        Some(Self { kind, bits: digits.parse().ok()? })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::Brain)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn mask(self) -> u64 {
        low_bits(self.bits)
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// Widens the low bits of `value` to 64, as this type's sign demands.
    pub fn extend(self, value: u64) -> u64 {
        if self.is_signed() { sign_extend(value, self.bits) } else { value & self.mask() }
    }

    /// The nearest value of this integer type.
    pub fn saturate(self, value: i64) -> u64 {
        let top = (self.mask() >> u32::from(self.is_signed())).min(i64::MAX as u64) as i64;
        value.clamp(if self.is_signed() { -top - 1 } else { 0 }, top) as u64
    }
}

/// `count` ones, or 64 if it is more.
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub(crate) fn sign_extend(value: u64, bits: u32) -> u64 {
    let unused = 64 - bits.min(64);
    (value.unbounded_shl(unused) as i64).unbounded_shr(unused) as u64
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mnemonic<'name> {
    /// `s`, `v`, `ds`, `global` and so on.
    pub unit: &'name str,
    pub stem: &'name str,
    /// The first type in the name, or `u32` if it has none.
    pub result: Type,
    /// The last type in the name.
    pub source: Type,
}

impl<'name> Mnemonic<'name> {
    pub fn parse(name: &'name str) -> Self {
        let (unit, rest) = name.split_once('_').unwrap_or((name, ""));
        let strip_type = |text: &'name str| {
            let (stem, last) = text.rsplit_once('_')?;
            Some((stem, Type::parse(last)?))
        };
        let (stem, source) = strip_type(rest).unwrap_or((rest, Type::U32));
        let (stem, result) = strip_type(stem).unwrap_or((stem, source));
        Self { unit, stem, result, source }
    }

    /// The same without a prefix of its stem, if it has that prefix.
    pub fn strip(self, prefix: &str) -> Option<Self> {
        Some(Self { stem: self.stem.strip_prefix(prefix)?, ..self })
    }
}
