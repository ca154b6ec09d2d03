//! The MODE register, which `llvm.amdgcn.s.setreg` writes.
//!
//! Float arithmetic moves freely, so a kernel has one mode throughout. A write is accepted before
//! the kernel's first branch or use of a float, and afterwards only if it changes nothing.

use cranelift_amdgpu::Mode;

use super::Lowering;
use crate::error::{Result, unsupported};
use crate::syntax::{FunctionAttributes, Opcode, Operand, Term};

const REGISTER: u64 = 1;

/// Each mode's bits, and their value when it is on. When it is off they are the opposite.
const FIELDS: [(Mode, u32, u32); 3] = [
    (Mode::FlushF32Denormals, 0x30, 0),
    (Mode::FlushF16F64Denormals, 0xc0, 0),
    (Mode::SaturateSmallFloats, 1 << 23, 1 << 23),
];
/// Zero is rounding to nearest.
const ROUNDING: u32 = 0xf;

/// Whether each of [`FIELDS`] is on.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FloatModes([bool; 3]);

impl FloatModes {
    pub fn new(attributes: &FunctionAttributes) -> Self {
        let flushes = attributes.flush_denormals;
        Self([attributes.flush_f32_denormals.or(flushes), flushes, None].map(|it| it == Some(true)))
    }

    pub fn iter(self) -> impl Iterator<Item = Mode> {
        FIELDS.into_iter().zip(self.0).filter(|&(_, is_on)| is_on).map(|(field, _)| field.0)
    }

    /// `None` if no set of modes has these bits.
    fn with_bits(mut self, written: u32, value: u32) -> Option<Self> {
        let mut known = ROUNDING;
        for ((_, mask, on), is_on) in FIELDS.into_iter().zip(&mut self.0) {
            let old = if *is_on { on } else { on ^ mask };
            let new = (old & !written | value) & mask;
            *is_on = new == on;
            known |= if *is_on || new == on ^ mask { mask } else { 0 };
        }
        (written & !known == 0 && value & ROUNDING == 0).then_some(self)
    }
}

impl Lowering<'_, '_> {
    /// `field` packs the register's number, the first bit and the number of bits.
    pub(super) fn set_register(&mut self, field: u64, value: &Operand) -> Result<()> {
        let (at, register) = (self.emit.at, field & 63);
        if register != REGISTER {
            unsupported!(at, "`s.setreg` of hardware register {register} is not supported");
        }
        let Term::Bits(value) = value.term else {
            unsupported!(value.at, "`s.setreg` of the mode needs a literal");
        };
        let (shift, bits) = (field >> 6 & 31, (field >> 11 & 31) + 1);
        let written = (((1_u64 << bits) - 1) << shift) as u32;
        let Some(modes) = self.modes.with_bits(written, (value << shift) as u32 & written) else {
            unsupported!(
                at,
                "`s.setreg` of the mode may only flush or keep denormals, round to nearest, and set FP16_OVFL"
            );
        };
        if !self.function.is_kernel || (modes != self.modes && !self.is_before_any_float()) {
            unsupported!(at, "`s.setreg` can change the mode only at the start of a kernel");
        }
        self.modes = modes;
        Ok(())
    }

    fn is_before_any_float(&self) -> bool {
        let syntax = self.syntax;
        let entry = syntax.instructions(&syntax.blocks[self.function.blocks.start as usize]);
        entry.iter().take_while(|earlier| earlier.at < self.emit.at).all(|earlier| {
            let operands = syntax.operands(earlier.operands);
            match earlier.opcode {
                Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable => false,
                Opcode::Call if !self.shared.builtins.has(&operands[0]) => false,
                Opcode::Load(_) | Opcode::Store(_) | Opcode::GetElementPtr | Opcode::Alloca(_) => {
                    true
                }
                _ => !self.is_float(earlier.ty) && !operands.iter().any(|it| self.is_float(it.ty)),
            }
        })
    }
}
