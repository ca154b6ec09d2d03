//! Small arrays on the stack, which can live in registers if every index becomes a constant.

use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{
    InstBuilder, MemFlagsData, Opcode, StackSlot, StackSlotData, StackSlotKind, Type, Value,
};

use super::{Body, MAX_REPEATS};

#[derive(Clone, Copy)]
pub(super) struct Array {
    slot: StackSlot,
    element: Type,
    count: u32,
    /// Whether data may choose an element.
    takes_any_index: bool,
}

impl Body<'_> {
    pub(super) fn with_array(&mut self, depth: u32) {
        let element = self.choices.pick(&[I32, I32, F32, I64, I8, I16, F64]);
        let count = self.choices.pick(&[4, 2, 3, 8, 16, 8, 32]);
        if self.context.repeats * count > 4 * MAX_REPEATS {
            return;
        }
        // The interpreter puts each slot right after the last.
        let bytes = (count * element.bytes()).next_multiple_of(16);
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 4);
        let slot = self.builder.create_sized_stack_slot(slot);
        let array = Array { slot, element, count, takes_any_index: self.choices.one_in(3) };
        self.for_each_element(array, |body, address| body.store_new_value(element, address));
        self.nested(|body| {
            body.context.arrays.push(array);
            for _ in 0..2 * u32::from(array.takes_any_index) {
                let any = body.argument(I32).filter(|_| !body.choices.one_in(3));
                let any = any.unwrap_or_else(|| body.value(I32, 0));
                let index = body.with_constant(Opcode::Urem, any, count.into());
                let start = body.ins().stack_addr(I64, slot, 0);
                let address = body.element(start, element, index);
                body.any_access(element, address);
            }
            body.region(depth);
        });
        self.for_each_element(array, |body, address| {
            let value = body.ins().load(element, MemFlagsData::trusted(), address, 0);
            body.observe(value);
        });
    }

    fn for_each_element(&mut self, array: Array, build: impl Fn(&mut Self, Value)) {
        let start = self.ins().stack_addr(I64, array.slot, 0);
        let at = |body: &mut Self, index| {
            let address = body.element(start, array.element, index);
            build(body, address);
        };
        if array.count > 4 || self.choices.one_in(2) {
            return self.for_each(array.count, at);
        }
        for index in 0..array.count {
            let index = self.constant(I32, index.into());
            at(self, index);
        }
    }

    /// For an `i32` index that is not negative.
    pub(super) fn element(&mut self, start: Value, element: Type, mut index: Value) -> Value {
        if self.choices.one_in(2) {
            index = self.resize(I64, index);
        }
        let offset = self.with_constant(Opcode::Imul, index, element.bytes().into());
        let offset = self.resize(self.type_of(start), offset);
        self.ins().iadd(start, offset)
    }

    /// Reads, writes or updates an element, or part of one, or two at once.
    pub(super) fn access_array(&mut self, Array { slot, element, count, takes_any_index }: Array) {
        let other = self.choices.pick(&[I8, I16, I32, I64]);
        let bytes = count * element.bytes();
        let ty = if other.bytes() <= bytes && self.choices.one_in(8) { other } else { element };
        let count = bytes / ty.bytes();
        let index = match self.choices.below(4) {
            1 | 2 => self.counter_below(count),
            3 if takes_any_index => {
                let any = self.value(I32, 0);
                Some(self.with_constant(Opcode::Urem, any, count.into()))
            }
            _ => None,
        };
        let address = match index {
            Some(index) => {
                let start = self.ins().stack_addr(I64, slot, 0);
                self.element(start, ty, index)
            }
            None => {
                let offset = self.choices.below(count) * ty.bytes();
                self.ins().stack_addr(I64, slot, offset as i32)
            }
        };
        self.any_access(ty, address);
    }
}
