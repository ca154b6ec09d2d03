//! Loops whose counter runs between constants, which the compiler unrolls, and their near misses.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Opcode, Value};

use super::Body;

impl Body<'_> {
    pub(super) fn counted_loop(&mut self, depth: u32) {
        use IntCC::*;
        let ty = self.choices.pick(&[I32, I32, I64, I16, I8]);
        let codes = [UnsignedLessThan, SignedLessThan, NotEqual, SignedLessThanOrEqual];
        let (code, step) = (self.choices.pick(&codes), self.choices.pick(&[1, 1, 2, 3]));
        let laps = self.choices.pick(&[1, 2, 3, 4, 5, 16, 21, 32][..if depth > 0 { 4 } else { 8 }]);
        // Only a test for equality ends a loop whose counter wraps.
        let start = match self.choices.below(8) {
            6 if code == NotEqual => (1 << (ty.bits() - 1)) - 2,
            7 if code != UnsignedLessThan => -3,
            choice => i128::from(choice / 3),
        };
        let slack = if code == NotEqual { 0 } else { self.choices.below(2).into() };
        let bound = self.constant(ty, (start + laps * step + slack) as u128);
        let (counter, start) = (self.builder.declare_var(ty), self.constant(ty, start as u128));
        self.builder.def_var(counter, start);

        let [header, body, exit] = [(); 3].map(|()| self.builder.create_block());
        self.ins().jump(header, &[]);
        self.enter(header);
        let count = self.builder.use_var(counter);
        let next = self.with_constant(Opcode::Iadd, count, step);
        self.builder.def_var(counter, next);
        let (tests_first, tested) = (self.choices.one_in(2), self.choices.pick(&[count, next]));
        if !tests_first {
            self.lap(count, depth);
        }
        let again = if tests_first { body } else { header };
        let (code, [taken, other]) = match self.choices.one_in(3) {
            true => (code.complement(), [exit, again]),
            false => (code, [again, exit]),
        };
        let condition = self.ins().icmp(code, tested, bound);
        self.ins().brif(condition, taken, &[], other, &[]);
        if tests_first {
            self.enter(body);
            self.lap(count, depth);
            self.ins().jump(header, &[]);
        }
        self.enter(exit);
        self.observe(tested);
    }

    fn lap(&mut self, count: Value, depth: u32) {
        self.is_uniform = false;
        self.recent.push((count, true));
        let mut term = self.of_counter(count);
        if self.choices.one_in(2) {
            let (offset, row) = (self.with_constant(Opcode::Band, term, 0x3c), self.input_row);
            let address = self.ins().iadd(row, offset);
            term = self.ins().uload32(MemFlagsData::trusted(), address, 0);
        }
        let local = self.choices.pick(&self.locals);
        if local.ty.is_int() && !local.is_boolean && !local.is_uniform {
            let (old, term) = (self.builder.use_var(local.variable), self.resize(local.ty, term));
            let turned = self.with_constant(Opcode::Rotl, old, 1);
            let new = self.ins().iadd(turned, term);
            self.builder.def_var(local.variable, new);
        } else {
            self.observe(term);
        }
        match self.choices.below(4) {
            2 => self.statements(),
            3 if depth > 0 => self.counted_loop(depth - 1),
            _ => {}
        }
    }

    /// An `i64` that is a constant in each lap.
    fn of_counter(&mut self, mut value: Value) -> Value {
        use Opcode::*;
        for _ in 0..self.choices.below(4) {
            let ty = self.choices.pick(&[I32, I64, I8]);
            let (resized, other) = (self.resize(ty, value), self.edge_constant(ty));
            value = match self.choices.pick(&[Iadd, Isub, Imul, Band, Bor, Ishl, Ushr, Select]) {
                Select => {
                    let condition = self.compare(resized, other);
                    self.ins().select(condition, resized, other)
                }
                opcode => self.binary(opcode, resized, other),
            };
        }
        self.resize(I64, value)
    }
}
