//! One machine instruction, in a shape that is the same on every GPU.
//!
//! Operands that a short encoding leaves implicit are always spelled out: VCC as a compare's
//! result or a select's condition, and the destination as the last source of `v_fmac`. Only SCC
//! and EXEC stay implicit, as flags of the table row.
//!
//! | Kind | `defs` | `srcs` |
//! |---|---|---|
//! | ALU | result, carry-out | as the assembler lists them |
//! | scalar load | data | base, offset register |
//! | LDS | data | address, data, second data |
//! | global, flat, scratch | data | vector address, data, scalar address |
//!
//! An atomic returns its old value when `defs[0]` is set, except in LDS, where that is another
//! operation. An absent operand is [`Operand::None`].

use crate::Op;

/// An instruction with physical operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub form: Form,
    pub defs: [Operand; 2],
    pub srcs: [Operand; 4],
    pub mods: Mods,
}

/// Which of an operation's encodings is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The most general one: VOP3 for vector ALU operations that have it.
    Full,
    /// VOP1, VOP2 or VOPC.
    Short,
}

/// Consecutive registers of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Regs {
    pub first: u8,
    pub count: u8,
}

/// A source or destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    /// SGPRs, and the special registers that share their numbering: [`VCC`], [`EXEC`] and so on.
    Scalar(Regs),
    Vector(Regs),
    Accumulator(Regs),
    /// An inline constant, by its operand code. Its value depends on the operand's type.
    Inline(u8),
    Literal(u32),
    /// The flat address at which LDS starts. Must be read as 64 bits.
    SharedBase,
    /// The flat address at which scratch memory starts. Must be read as 64 bits.
    PrivateBase,
}

// The encoder maps these to each GPU's own numbers.
pub const VCC: u8 = 106;
pub const TTMP0: u8 = 108;
pub const M0: u8 = 124;
pub const NULL: u8 = 125;
pub const EXEC: u8 = 126;

/// Everything about an instruction that is not an operand. Zero is the plain form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mods {
    /// A memory offset, or a 16-bit immediate. Two-address LDS operations hold `offset0` in bits
    /// 7:0 and `offset1` in bits 15:8.
    pub imm: i32,
    /// One bit a source.
    pub neg: u8,
    /// One bit a source. For packed operations, negates the high half instead.
    pub abs: u8,
    pub op_sel: u8,
    pub op_sel_hi: u8,
    pub omod: u8,
    pub clamp: bool,
    /// Cache-policy bits, without the one that makes an atomic return.
    pub cache: u8,
}
