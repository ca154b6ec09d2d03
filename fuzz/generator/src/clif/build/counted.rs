//! Counted loops, and what their bodies do with the counter.

use cranelift_amdgpu::{GpuBuilder, GpuOp};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Opcode::*, Type, Value};

use super::{Body, MAX_REPEATS};
use crate::clif::inputs::INPUT_ROW_BYTES;
use crate::counting::{Counting, Course, Limit, Step};

/// A loop's counter, and its least and greatest signed value in the body.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub value: Value,
    range: (i128, i128),
}

impl Body<'_> {
    pub(super) fn counted_loop(&mut self, depth: u32) {
        let bits = self.choices.pick(&[32, 32, 64, 16, 8]);
        let most_trips = (MAX_REPEATS / self.context.repeats).min(50);
        let (counting, course) = Counting::choose(&mut self.choices, bits, most_trips);
        let last = self.counted(counting, course, |body, count| {
            // Lanes that leave early would miss a barrier.
            if body.context.is_converged && body.choices.one_in(2) {
                body.context.labels.clear();
            } else {
                body.context.is_converged = false;
            }
            body.use_counter(count);
            match body.choices.below(4) {
                1 => body.statements(),
                2 | 3 => body.region(depth),
                _ => {}
            }
        });
        self.observe(last);
    }

    /// `for (i = 0; i < trips; i++) build(i)`
    pub(super) fn for_each(&mut self, trips: u32, build: impl FnOnce(&mut Self, Value)) {
        let (counting, course) = Counting::plain(32, trips);
        self.counted(counting, course, build);
    }

    /// Gives the counter as the loop leaves it.
    fn counted(
        &mut self,
        counting: Counting,
        course: Course,
        build: impl FnOnce(&mut Self, Value),
    ) -> Value {
        let (ty, outer) = (Type::int(counting.bits as u16).expect("a width"), self.context.clone());
        let [start, bound] = [counting.start, counting.bound].map(|limit| self.limit(ty, limit));
        let counter = self.builder.declare_var(ty);
        self.builder.def_var(counter, start);

        let [header, latch, exit] = [(); 3].map(|()| self.builder.create_block());
        self.ins().jump(header, &[]);
        self.enter(header);
        let count = self.builder.use_var(counter);
        if self.choices.one_in(3) {
            let factor = self.choices.pick(&[0, 1, 2, 3, 4, 8]);
            let factor = self.ins().iconst(I32, factor);
            self.builder.gpu_effect(GpuOp::Unroll, &[factor]);
        }
        if counting.tests_first {
            let first = self.builder.create_block();
            let tested = if counting.tests_next { self.step(counting, count) } else { count };
            self.test(counting, [tested, bound], first, exit);
            self.enter(first);
        }
        self.context.repeats *= course.most_trips.max(1);
        self.context.labels.extend([latch, exit]);
        self.context.counters.extend(course.in_body.map(|range| Counter { value: count, range }));
        build(self, count);
        self.ins().jump(latch, &[]);

        self.enter(latch);
        let next = self.step(counting, count);
        self.builder.def_var(counter, next);
        if counting.tests_first {
            self.ins().jump(header, &[]);
        } else {
            let tested = if counting.tests_next { next } else { count };
            self.test(counting, [tested, bound], header, exit);
        }
        self.enter(exit);
        self.context = outer;
        self.builder.use_var(counter)
    }

    fn limit(&mut self, ty: Type, Limit { constant, mask }: Limit) -> Value {
        if mask == 0 {
            return self.constant(ty, constant as u128);
        }
        let source = match self.choices.below(4) {
            0 | 1 => self.argument(I32).expect("some are numbers"),
            kind => {
                (self.is_uniform, self.context.is_converged) = (false, false);
                let outer = self.context.counters.last().filter(|_| kind == 2).map(|it| it.value);
                outer.unwrap_or_else(|| self.value(ty, 0))
            }
        };
        let source = self.resize(ty, source);
        let mut part = self.with_constant(Band, source, mask);
        // The compiler then knows nothing of the range.
        if self.choices.one_in(2) {
            let zero = self.resize(ty, self.opaque_zero());
            part = self.ins().bxor(part, zero);
        }
        self.with_constant(Iadd, part, constant)
    }

    fn step(&mut self, counting: Counting, count: Value) -> Value {
        let (opcode, amount) = match counting.step {
            Step::Add(step) => self.choices.pick(&[(Iadd, step), (Iadd, step), (Isub, -step)]),
            Step::ShiftLeft(amount) => (Ishl, amount),
            Step::ShiftRight(amount) => (Ushr, amount),
            Step::Divide(divisor) => (Sdiv, divisor),
        };
        self.with_constant(opcode, count, amount)
    }

    fn test(&mut self, counting: Counting, mut operands: [Value; 2], again: Block, exit: Block) {
        let mut code = counting.code;
        if self.choices.one_in(4) {
            code = code.swap_args();
            operands.reverse();
        }
        let (code, [taken, other]) =
            self.choices.pick(&[(code, [again, exit]), (code.complement(), [exit, again])]);
        let condition = self.ins().icmp(code, operands[0], operands[1]);
        self.ins().brif(condition, taken, &[], other, &[]);
    }

    /// An `i32` below `count` that follows the counter of a loop around, in a line where that fits.
    pub(super) fn counter_below(&mut self, count: u32) -> Option<Value> {
        let Counter { value, range: (least, greatest) } =
            self.choices.pick_recent(&self.context.counters)?;
        let Some(room) = (i128::from(count) - 1).checked_div(greatest - least).filter(|&it| it > 0)
        else {
            let value = self.resize(I32, value);
            return Some(self.with_constant(Urem, value, count.into()));
        };
        let value = match self.type_of(value) {
            I8 | I16 => self.ins().sextend(I32, value),
            _ => self.resize(I32, value),
        };
        let (stride, origin) = self.choices.pick(&[(1, least), (room, least), (-1, greatest)]);
        let spare = i128::from(count) - (greatest - least) * stride.abs();
        let scaled = self.with_constant(Imul, value, stride);
        let first = i128::from(self.choices.below(spare as u32));
        Some(self.with_constant(Iadd, scaled, first - origin * stride))
    }

    /// Makes each trip leave its mark.
    fn use_counter(&mut self, count: Value) {
        self.is_uniform = false;
        let index = self.choices.one_in(2).then(|| self.counter_below(INPUT_ROW_BYTES / 4));
        let term = match index.flatten() {
            Some(index) => {
                let address = self.element(self.input_row, I32, index);
                self.ins().uload32(MemFlagsData::trusted(), address, 0)
            }
            None => self.of_counter(count),
        };
        let local = self.choices.pick(&self.locals);
        if local.ty.is_int() && !local.is_boolean && !local.is_uniform {
            let (old, term) = (self.builder.use_var(local.variable), self.resize(local.ty, term));
            let turned = self.with_constant(Rotl, old, 1);
            let new = self.ins().iadd(turned, term);
            self.builder.def_var(local.variable, new);
        } else {
            self.observe(term);
        }
    }

    /// An `i64` that is a constant wherever the counter is.
    fn of_counter(&mut self, mut value: Value) -> Value {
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
