//! Registers and constants as text.

use std::fmt::{self, Formatter};

use crate::{
    EXEC, FLAT_SCRATCH, Gpu, M0, NULL, Operand, OperandType, Place, Regs, TTMP0, VCC, Value,
};

/// An operand whose GPU and type are known, which decide how some are spelled.
pub fn display(gpu: Gpu, operand: Operand, kind: OperandType) -> impl fmt::Display {
    fmt::from_fn(move |out| match operand {
        Operand::Scalar(Regs { first: first @ (FLAT_SCRATCH | 103), count })
            if u32::from(first) >= gpu.features().sgprs =>
        {
            pair(out, "flat_scratch", first, count)
        }
        Operand::Inline(248) if kind.value.dwords(32) == 2 && kind.value != Value::PackedF32 => {
            out.write_str("0.15915494309189532")
        }
        // The upper half is ignored, and the assembler has no way to set it.
        Operand::Literal(literal @ 0x1_0000..) if kind.value.is_16_bit() => {
            write!(out, "{:#x}", literal as u16)
        }
        // Left to itself, the assembler would pick the inline constant.
        Operand::Literal(literal)
            if kind.place != Place::Literal && could_be_inline(literal, kind.value) =>
        {
            write!(out, "lit({literal:#x})")
        }
        _ => write!(out, "{operand}"),
    })
}

fn could_be_inline(literal: u32, value: Value) -> bool {
    let bits = Operand::Literal(literal).constant_bits(value).unwrap_or_default();
    Operand::inline(bits, value).is_some() || Operand::inline(literal.into(), Value::B32).is_some()
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        const FLOATS: [&str; 9] =
            ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
        match *self {
            Self::None => out.write_str("off"),
            Self::Scalar(Regs { first, count }) => match first {
                VCC | 107 => pair(out, "vcc", first, count),
                EXEC | 127 => pair(out, "exec", first, count),
                M0 => out.write_str("m0"),
                NULL => out.write_str("null"),
                TTMP0..M0 => tuple(out, "ttmp", Regs { first: first - TTMP0, count }),
                _ => tuple(out, "s", Regs { first, count }),
            },
            Self::Vector(regs) => tuple(out, "v", regs),
            Self::Accumulator(regs) => tuple(out, "a", regs),
            Self::Inline(code @ 240..=248) => out.write_str(FLOATS[usize::from(code - 240)]),
            Self::Inline(code) => match self.constant_bits(Value::I64) {
                Some(bits) => write!(out, "{}", bits as i64),
                None => write!(out, "constant#{code}"),
            },
            Self::Literal(literal) => write!(out, "{literal:#x}"),
            Self::SharedBase => out.write_str("src_shared_base"),
            Self::PrivateBase => out.write_str("src_private_base"),
            Self::Scc => out.write_str("src_scc"),
        }
    }
}

fn pair(out: &mut Formatter<'_>, name: &str, first: u8, count: u8) -> fmt::Result {
    let half = if count == 1 { ["_lo", "_hi"][usize::from(first & 1)] } else { "" };
    write!(out, "{name}{half}")
}

fn tuple(out: &mut Formatter<'_>, prefix: &str, regs: Regs) -> fmt::Result {
    match regs.count {
        0 | 1 => write!(out, "{prefix}{}", regs.first),
        _ => write!(out, "{prefix}[{}:{}]", regs.first, regs.range().end - 1),
    }
}
