//! The instructions that name the registers of the calling convention.

use amdgpu_isa::{self as isa, Form, Mods, Op};

use super::Lowering;
use super::inputs::Input;
use super::known::Known;
use super::operands::Src;
use crate::ir::convention::{Reserved, STACK_ALIGN};
use crate::ir::mir::{Bank, Effect, Kind, Operand, Pseudo};

impl Lowering<'_> {
    fn reserved(&self) -> Reserved {
        self.source.convention.expect("linking saw a call or an allocation").reserved
    }

    fn ordered(&mut self, op: Op, def: Operand, srcs: &[Operand]) {
        let kind = Kind::Machine(op, Form::Full);
        self.builder.push(kind, Effect::Ordered, &[def], srcs, Mods::default());
    }

    pub(super) fn write_word(&mut self, index: i64, word: Src) {
        let source = self.builder.legalise(Op::v_mov_b32, &[word], &mut Mods::default());
        self.ordered(Op::v_mov_b32, Operand::Fixed(self.reserved().word(index as u8)), &source);
    }

    pub(super) fn read_word(&mut self, index: i64) -> Src {
        let (def, word) = self.builder.new_value(Bank::Vector, 1);
        self.ordered(Op::v_mov_b32, def, &[Operand::Fixed(self.reserved().word(index as u8))]);
        word
    }

    pub(super) fn call(&mut self, function: i64) {
        let symbol = self.source.module.variables().len() as u32 + function as u32;
        self.pseudo(Pseudo::Call(symbol, self.reserved()));
    }

    pub(super) fn raise_stack(&mut self, top: Src) {
        let (register, top) =
            (Operand::Fixed(self.reserved().stack_top()), self.builder.in_bank(Bank::Scalar, top));
        self.ordered(Op::s_max_u32, register, &[register, top]);
    }

    /// An offset in scratch memory, as a reserved register holds it when the function's body starts.
    pub(super) fn offset_in(&mut self, register: fn(Reserved) -> isa::Operand) -> Src {
        let input = Input::Reserved(register(self.reserved()));
        let offset = self.inputs.register(&mut self.builder, input);
        let limit = self.source.gpu.features().max_scratch_bytes;
        let fact = Known::multiple_of(STACK_ALIGN).and_also(Known::at_most(limit));
        self.builder.pool.with_fact(offset, fact)
    }
}
