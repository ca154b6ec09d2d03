//! Single machine instructions as operations, which is what inline assembly becomes.

use amdgpu_isa::{Flags, Format, Op, OperandType, Place, Unit, Value};
use cranelift_codegen::ir::types::{I32, I64};

use super::signature::Operand::{self, Is};
use super::signature::{Effect, Row, Uniformity};
use crate::keyword::Keyword;

/// An arithmetic instruction with one result, by AMD's name for it on RDNA3, or else on the GPUs
/// that have it: `v_sad_u8`, `s_brev_b32`.
///
/// Its operands are in the assembler's order, and last comes the result's old value if it reads
/// that. Each is an `i64` if it is two dwords or a lane mask, and else an `i32`. Scalar operands are
/// those of the first active lane. It is never merged or moved to another block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction(pub(crate) Op);

impl Keyword for Instruction {
    const ALL: &'static [Self] = &{
        let mut all = [Self(Op::s_nop); Op::ALL.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = Self(Op::ALL[index]);
            index += 1;
        }
        all
    };
    const IMPLIED: Option<Self> = None;

    fn word(self) -> &'static str {
        self.0.name()
    }
}

/// Every list of three operands: bit `n` of its index says whether operand `n` is wide.
static PARAMS: [[Operand; 3]; 8] = {
    let mut lists = [[Is(I32); 3]; 8];
    let mut cell = 0;
    while cell < 24 {
        if (cell / 3) >> (cell % 3) & 1 != 0 {
            lists[cell / 3][cell % 3] = Is(I64);
        }
        cell += 1;
    }
    lists
};

impl Instruction {
    /// The instruction with this name, if it only computes one result from its operands.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_word(name).filter(|instruction| instruction.is_arithmetic())
    }

    pub(super) fn is_arithmetic(self) -> bool {
        let info = self.0.info();
        let is_register = |operand: &OperandType| {
            use Place::{Any, Scalar, Sgpr, Tied, Vgpr};
            matches!(operand.place, Any | Vgpr | Sgpr | Scalar | Tied)
                && !matches!(operand.value, Value::Tuple(_))
        };
        let has_hidden_state = info.is(Flags::READS_SCC | Flags::READS_EXEC | Flags::WRITES_EXEC)
            || info.is(Flags::SIDE_EFFECTS | Flags::INDEXED | Flags::IMMEDIATE);
        let is_plain = match info.format {
            Format::Valu | Format::Packed => !info.is(Flags::SHORT_ONLY | Flags::MATRIX),
            Format::Sop1 | Format::Sop2 => info.tied_source().is_none(),
            _ => false,
        };
        is_plain
            && !has_hidden_state
            && (!info.is(Flags::CROSS_LANE) || self.is_uniform())
            && matches!((info.defs.len(), info.srcs.len()), (1, 1..=3))
            && info.defs.iter().chain(info.srcs).all(is_register)
    }

    fn is_uniform(self) -> bool {
        let info = self.0.info();
        self.0.unit() == Unit::ScalarAlu
            || info.is_vector_compare()
            || info.defs.iter().all(|result| result.place == Place::Sgpr)
    }

    pub(super) fn row(self) -> Row {
        let info = self.0.info();
        let is_wide = |operand: &OperandType| operand.value.dwords(64) > 1;
        let sources = &info.srcs[..info.srcs.len().min(3)];
        let widths =
            sources.iter().rfold(0, |bits, source| bits << 1 | usize::from(is_wide(source)));
        Row {
            params: &PARAMS[widths][..sources.len()],
            result: Some(Is(if info.defs.iter().any(is_wide) { I64 } else { I32 })),
            types: &[],
            vectors: false,
            optional: 0,
            effect: Effect::ReadsLanes,
            uniformity: if self.is_uniform() { Uniformity::Uniform } else { Uniformity::Divergent },
        }
    }
}
