//! The statements that an optimiser looks for, and their near misses.

use cranelift_amdgpu::{GpuBuilder, GpuOp};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Opcode::*, Type, Value};

use super::{Body, MAX_REPEATS};
use crate::clif::inputs::INPUT_ROW_BYTES;

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    code: IntCC,
    left: Value,
    right: Value,
}

impl Body<'_> {
    /// What this adds to the context dominates the rest of the region.
    pub(super) fn idiom(&mut self, depth: u32) {
        self.is_uniform = false;
        match self.choices.below(if depth == 0 { 9 } else { 20 }) {
            0 => {}
            1 | 2 => self.keep_place(),
            3 | 4 => self.store_between_accesses(),
            5 => self.guarded_load(),
            6 => self.load_in_empty_loop(),
            7 => self.float_pairs(),
            8 => self.branch_on_flag(),
            9..=12 => self.counted_loop(depth - 1),
            13..=15 => self.decide(depth - 1),
            16 | 17 => self.with_array(depth - 1),
            _ => self.visit(depth - 1),
        }
    }

    /// Branches, and merges what `side` builds for a true and for a false condition.
    pub(super) fn either(
        &mut self,
        condition: Value,
        ty: Type,
        side: impl Fn(&mut Self, bool) -> Value,
    ) -> Value {
        let [taken, other, join] = [(); 3].map(|()| self.builder.create_block());
        self.ins().brif(condition, taken, &[], other, &[]);
        for (block, is_true) in [(taken, true), (other, false)] {
            self.enter(block);
            let value = self.nested(|body| {
                body.context.is_converged = false;
                side(body, is_true)
            });
            self.ins().jump(join, &[value.into()]);
        }
        self.enter(join);
        self.builder.append_block_param(join, ty)
    }

    /// `a && b` or `a || b`, with a branch.
    pub(super) fn short_circuit(&mut self) -> Value {
        let (left, is_or) = (self.branch_condition(), self.choices.one_in(2));
        self.either(left, I8, |body, is_true| match is_true == is_or {
            true => body.constant(I8, is_or.into()),
            false => body.condition(1),
        })
    }

    /// A branch on a number that the branch before has set, so that the two can be joined.
    fn branch_on_flag(&mut self) {
        let small = |body: &mut Self| match body.choices.below(4) {
            3 => body.value(I32, 0),
            number => body.constant(I32, number.into()),
        };
        let (condition, second) = (self.branch_condition(), self.builder.declare_var(I32));
        let first = self.either(condition, I32, |body, _| {
            let value = small(body);
            body.builder.def_var(second, value);
            small(body)
        });
        let mut flags = [first, self.builder.use_var(second)];
        flags.swap(0, self.choices.below(2) as usize);
        let [flag, untested] = flags;
        if self.choices.one_in(2) {
            self.statements();
        }
        let other = small(self);
        let (condition, between) = (self.compare(flag, other), self.value(I32, 1));
        let result = self.either(condition, I32, |body, is_true| {
            body.statements();
            if is_true { flag } else { between }
        });
        self.observe(untested);
        self.observe(result);
    }

    /// Branches on a comparison, which later conditions repeat.
    fn decide(&mut self, depth: u32) {
        self.is_uniform = self.choices.one_in(4);
        let (ty, code) = (self.choices.pick(&[I32, I32, I64, I8]), self.choices.pick(IntCC::all()));
        let (left, small) = (self.operand(ty, 1), self.choices.pick(&[0, 1, 4, 15, 16, -1, 255]));
        let right = match self.choices.one_in(3) {
            true => self.value(ty, 0),
            false => self.constant(ty, small as u128),
        };
        let condition = self.ins().icmp(code, left, right);
        self.context.decided.push(Comparison { code, left, right });
        let result = self.either(condition, ty, |body, _| {
            body.region(depth);
            let related = body.related_comparison().expect("one is decided");
            let (opcode, amount) =
                body.choices.pick(&[(Band, 15), (Udiv, 16), (Srem, 4), (Smax, 0), (Sshr, 4)]);
            let folded = body.with_constant(opcode, left, amount);
            body.ins().select(related, folded, right)
        });
        self.observe(result);
    }

    /// Compares what a branch has compared, in the same way or in one that is just different.
    pub(super) fn related_comparison(&mut self) -> Option<Value> {
        let Comparison { code, mut left, mut right } =
            self.choices.pick_recent(&self.context.decided)?;
        let any = self.choices.pick(IntCC::all());
        let mut code = self.choices.pick(&[code, code.complement(), any, any]);
        let nearby = self.choices.pick(&[1, -1]);
        match self.choices.below(8) {
            3 | 4 => right = self.with_constant(Iadd, right, nearby),
            5 => left = self.with_constant(Iadd, left, nearby),
            6 => {
                let ty = self.choices.pick(&[I64, I32, I16]);
                (left, right) = (self.resize(ty, left), self.resize(ty, right));
            }
            7 => (code, left, right) = (code.swap_args(), right, left),
            _ => {}
        }
        Some(self.ins().icmp(code, left, right))
    }

    /// A load, a store, or `*address += x`.
    pub(super) fn any_access(&mut self, ty: Type, address: Value) {
        let kind = self.choices.below(3);
        if kind == 0 {
            return self.store_new_value(ty, address);
        }
        let old = self.ins().load(ty, MemFlagsData::trusted(), address, 0);
        if kind == 1 {
            return self.observe(old);
        }
        let term = self.operand(ty, 1);
        let sum = self.binary(if ty.is_float() { Fadd } else { Iadd }, old, term);
        let sum = self.without_nan_bits(sum);
        self.ins().store(MemFlagsData::trusted(), sum, address, 0);
    }

    pub(super) fn store_new_value(&mut self, ty: Type, address: Value) {
        let value = self.operand(ty, 1);
        let value = self.without_nan_bits(value);
        self.ins().store(MemFlagsData::trusted(), value, address, 0);
    }

    /// Two accesses to one place, and between them something that may or may not touch it.
    fn store_between_accesses(&mut self) {
        let ty = self.choices.pick(&[I32, I32, I64, I16, I8, F32]);
        let address = self.own_address(ty);
        self.any_access(ty, address);
        match self.choices.below(8) {
            5..=7 => self.touch(ty, address),
            1 | 2 => self.memory_statement(),
            3 => self.statements(),
            4 => self.visit(0),
            _ => {}
        }
        self.any_access(ty, address);
    }

    /// Accesses some of a value's bytes, by an address that may look like another.
    fn touch(&mut self, ty: Type, address: Value) {
        let mut zero = self.resize(I64, self.opaque_zero());
        // The difference of two pointers is no pointer.
        if self.choices.one_in(2) {
            let moved = self.binary(Iadd, self.input_row, zero);
            zero = self.binary(Isub, moved, self.input_row);
        }
        let zero = self.resize(self.type_of(address), zero);
        let same = self.choices.one_in(2).then(|| self.ins().iadd(address, zero));
        let part = self.choices.pick(&[I8, I16, I32, I64][..=ty.bytes().ilog2() as usize]);
        let offset = self.choices.below(ty.bytes() / part.bytes()) * part.bytes();
        let address = self.with_constant(Iadd, same.unwrap_or(address), offset.into());
        self.any_access(part, address);
    }

    /// A load that would fault if it ran where its guard is false.
    fn guarded_load(&mut self) {
        let index = match self.choices.one_in(2) {
            true => self.value(I32, 1),
            false => self.with_constant(Bor, self.opaque_zero(), 1 << 28),
        };
        let count = self.constant(I32, (INPUT_ROW_BYTES / 4).into());
        let is_inside = self.ins().icmp(IntCC::UnsignedLessThan, index, count);
        let value = self.either(is_inside, I32, |body, is_inside| match is_inside {
            true => body.input_at(index),
            false => index,
        });
        self.observe(value);
    }

    /// An invariant load that would fault, in a loop that runs zero times.
    fn load_in_empty_loop(&mut self) {
        let far = self.with_constant(Bor, self.opaque_zero(), 1 << 28);
        let [header, body, exit] = [(); 3].map(|()| self.builder.create_block());
        let (sum, zero) = (self.builder.append_block_param(header, I32), self.constant(I32, 0));
        self.ins().jump(header, &[zero.into()]);
        self.enter(header);
        let bound = self.opaque_zero();
        let goes_on = self.ins().icmp(IntCC::UnsignedLessThan, sum, bound);
        self.ins().brif(goes_on, body, &[], exit, &[]);
        self.enter(body);
        let term = self.input_at(far);
        let next = self.ins().iadd(sum, term);
        self.ins().jump(header, &[next.into()]);
        self.enter(exit);
        self.observe(sum);
    }

    fn input_at(&mut self, index: Value) -> Value {
        let row = self.choices.pick(&[self.input_row, self.arguments[1]]);
        let (address, flags) = (self.element(row, I32, index), MemFlagsData::trusted());
        let flags = self.choices.pick(&[flags, flags.with_readonly()]);
        self.ins().load(I32, flags, address, 0)
    }

    /// The same operations on two neighbours, which packed instructions could do at once.
    fn float_pairs(&mut self) {
        let (ty, flags) = (self.choices.pick(&[F32, F32, F16]), MemFlagsData::trusted());
        let (wide, offsets) =
            (ty.as_int().double_width().expect("it is narrow"), [0, ty.bytes() as i32]);
        let [from, other, to] = [(); 3].map(|()| self.own_address(wide));
        let mut pair = offsets.map(|offset| self.ins().load(ty, flags, from, offset));
        if self.context.repeats <= MAX_REPEATS && self.choices.one_in(2) {
            let sums = [(); 2].map(|()| self.builder.declare_var(ty));
            sums.iter().zip(pair).for_each(|(&sum, value)| self.builder.def_var(sum, value));
            let is_kept = self.choices.one_in(2);
            self.for_each(3, |body, _| {
                let never = body.ins().iconst(I32, 1);
                is_kept.then(|| body.builder.gpu_effect(GpuOp::Unroll, &[never]));
                let pair = sums.map(|sum| body.builder.use_var(sum));
                let pair = body.operate_on_pair(pair, other, offsets);
                sums.iter().zip(pair).for_each(|(&sum, value)| body.builder.def_var(sum, value));
            });
            pair = sums.map(|sum| self.builder.use_var(sum));
        } else {
            pair = self.operate_on_pair(pair, other, offsets);
        }
        for (value, offset) in pair.into_iter().zip(offsets) {
            let value = self.without_nan_bits(value);
            self.ins().store(flags, value, to, offset);
        }
    }

    /// Operands may be loaded from `other`, at those offsets.
    fn operate_on_pair(
        &mut self,
        mut pair: [Value; 2],
        other: Value,
        offsets: [i32; 2],
    ) -> [Value; 2] {
        let (ty, flags) = (self.type_of(pair[0]), MemFlagsData::trusted());
        for _ in 0..self.choices.within(1..=3) {
            let (opcode, common) = (self.choices.pick(&[Fadd, Fmul, Fma, Fsub]), self.value(ty, 0));
            let mut operands = match self.choices.below(4) {
                0 => [common; 2],
                1 => pair,
                _ => offsets.map(|offset| self.ins().load(ty, flags, other, offset)),
            };
            operands.rotate_left(self.choices.one_in(4).into());
            for lane in 0..2 {
                let operand = match self.choices.below(12) {
                    10 => self.ins().fneg(operands[lane]),
                    // The second then needs the first's result.
                    11 => pair[0],
                    _ => operands[lane],
                };
                pair[lane] = match if self.choices.one_in(12) { Fadd } else { opcode } {
                    Fma => self.ins().fma(pair[lane], operand, common),
                    opcode => self.binary(opcode, pair[lane], operand),
                };
            }
        }
        pair
    }
}
