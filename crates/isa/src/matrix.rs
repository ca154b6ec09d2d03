//! What the rows of matrix products leave to their modifiers.

use crate::{Flags, Format, Gpu, Info, InstructionSet, Op, OperandType, Value};

/// The three fields that an MFMA keeps in [`Mods::imm`](crate::Mods::imm).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MfmaFields {
    /// Two to this power blocks share one block of A. With `f8f6f4`, it is A's format.
    pub cbsz: u8,
    /// Which of those blocks they share.
    pub abid: u8,
    /// Which lanes B comes from. With `f8f6f4`, it is B's format. With `f64` from CDNA3 on, its bits
    /// negate A, B and C.
    pub blgp: u8,
}

impl MfmaFields {
    /// The formats are `fp8`, `bf8`, `fp6`, `bf6` and `fp4`, and a lane's 32 elements of each take this
    /// many registers.
    pub const DWORDS_BY_FORMAT: [u8; 5] = [8, 8, 6, 6, 4];

    pub fn unpack(imm: i32) -> Self {
        Self { cbsz: imm as u8 & 7, abid: imm as u8 >> 3 & 15, blgp: (imm >> 7) as u8 & 7 }
    }

    pub fn pack(self) -> i32 {
        i32::from(self.cbsz) | i32::from(self.abid) << 3 | i32::from(self.blgp) << 7
    }

    /// The registers of A and of B, if the fields are formats.
    pub(crate) fn factor_dwords(self) -> Option<[u8; 2]> {
        let dwords = |format| Self::DWORDS_BY_FORMAT.get(usize::from(format)).copied();
        Some([dwords(self.cbsz)?, dwords(self.blgp)?])
    }
}

impl Info {
    /// Whether this is an `f8f6f4` product.
    #[inline]
    pub fn takes_formats(&self) -> bool {
        self.format == Format::Mfma && self.srcs[0].value == Value::Tuple(8)
    }

    /// Whether this is a matrix product with scales, in the sources after C. Their bits of `op_sel`
    /// and `op_sel_hi` are the low and the high bit of the number of the byte that counts.
    #[inline]
    pub fn is_scaled(&self) -> bool {
        self.format == Format::Mfma && self.srcs.len() > 3
    }

    /// A source's type in an instruction with this immediate.
    #[inline]
    pub fn source(&self, index: usize, imm: i32) -> Option<OperandType> {
        let mut kind = *self.srcs.get(index)?;
        if self.takes_formats() && index < 2 {
            kind.value = Value::Tuple(MfmaFields::unpack(imm).factor_dwords()?[index]);
        }
        Some(kind)
    }
}

impl Gpu {
    /// How many passes of four cycles a matrix product with this immediate takes.
    #[inline]
    pub fn matrix_passes(self, op: Op, imm: i32) -> Option<u8> {
        let info = Some(op.info()).filter(|info| info.is(Flags::MATRIX))?;
        let has_bytes =
            || MfmaFields::unpack(imm).factor_dwords().is_some_and(|it| it.contains(&8));
        let passes = info.passes[self.features().instruction_set as usize];
        Some(passes << u8::from(info.takes_formats() && has_bytes()))
    }

    /// Whether [`MfmaFields::blgp`] negates the operation's sources.
    pub fn blgp_negates(self, op: Op) -> bool {
        op.info().srcs[0].value == Value::F64
            && self.features().instruction_set != InstructionSet::Cdna2
    }
}
