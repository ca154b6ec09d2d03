//! Loads, stores and copies, in the patterns that an optimiser looks for and in their near misses.

use cranelift_codegen::ir::condcodes::IntCC;

use super::types::*;
use super::{Builder, opaque_zero};

impl Builder<'_, '_> {
    pub(super) fn load(&mut self, ty: Type, place: &Value) -> Value {
        let is_invariant = place.extent.access == Access::Invariant;
        let (volatile, rest) = self.access_details(ty, place);
        let invariant = self.flag(", !invariant.load !0", is_invariant && volatile.is_empty());
        let place = self.maybe_fat(place);
        self.emit(ty, format!("load {volatile}{ty}, {place}{rest}{invariant}"))
    }

    /// The value must have no NaN and no padding.
    pub(super) fn store(&mut self, value: &Value, place: &Value) {
        let (volatile, rest) = self.access_details(value.ty, place);
        let place = self.maybe_fat(place);
        self.function.line(format!("store {volatile}{value}, {place}{rest}"));
    }

    fn access_details(&mut self, ty: Type, place: &Value) -> (&'static str, String) {
        let natural = place.extent.align.min(ty.bytes().next_power_of_two());
        match self.choices.below(if place.extent.element.is_some() { 1 } else { 24 }) {
            18..=20 => ("", format!(", align {}", place.extent.align)),
            21 => ("", ", align 1".into()),
            22 => (
                "",
                format!(", align {natural}, !nontemporal {}", self.add_metadata("!{i32 1}".into())),
            ),
            23 => ("volatile ", format!(", align {natural}")),
            _ => ("", format!(", align {natural}")),
        }
    }

    /// A place for a value of this type, if the pointer has room.
    pub(super) fn place_for(&mut self, ty: Type, pointer: &Value) -> Option<Value> {
        let Extent { bytes, element, .. } = pointer.extent;
        if ty.bytes() > bytes || !ty.fills_bytes() || element.is_some_and(|element| element != ty) {
            return None;
        }
        let is_packed = element.is_none() && self.choices.one_in(10);
        Some(self.place(
            pointer,
            ty.bytes(),
            if is_packed { 1 } else { ty.bytes().next_power_of_two() },
        ))
    }

    /// A place, and a type that suits it.
    fn typed_place(&mut self, access: Access) -> Option<(Type, Value)> {
        let pointer = self.target(access)?;
        let ty = pointer.extent.element.unwrap_or_else(|| self.any_type());
        [ty, I32, I8].into_iter().find_map(|ty| Some((ty, self.place_for(ty, &pointer)?)))
    }

    pub(super) fn load_any(&mut self, ty: Type) -> Option<Value> {
        let pointer = self.target(Access::Read)?;
        let held =
            pointer.extent.element.filter(|held| held.is_int() && ty.is_int() && ty.lanes == 1);
        let place = self.place_for(held.unwrap_or(ty), &pointer)?;
        let value = self.load(held.unwrap_or(ty), &place);
        Some(self.resize(&value, ty))
    }

    pub(super) fn store_new_value(&mut self, ty: Type, place: &Value) {
        let value = self.value(ty, 1);
        let value = self.without_nan(value);
        self.store(&value, place);
    }

    pub(super) fn store_any(&mut self) {
        if let Some((ty, place)) = self.typed_place(Access::Write) {
            self.store_new_value(ty, &place);
        }
    }

    /// `*p += x`
    pub(super) fn update_in_place(&mut self) {
        let Some((ty, place)) = self.typed_place(Access::Write) else { return };
        let (term, old) = (self.value(ty, 1), self.load(ty, &place));
        let opcode = if ty.is_float() { "fadd" } else { "add" };
        let sum = self.emit(ty, format!("{opcode} {old}, {}", term.name));
        let sum = self.without_nan(sum);
        self.store(&sum, &place);
    }

    /// Two accesses to one place, and between them something that may or may not touch it.
    pub(super) fn store_between_loads(&mut self) {
        let Some((ty, place)) = self.typed_place(Access::Write) else { return };
        let access = |builder: &mut Self, is_store| match is_store {
            true => builder.store_new_value(ty, &place),
            false => {
                let value = builder.load(ty, &place);
                builder.observe(value);
            }
        };
        let stores = self.choices.pick(&[[true, false], [false, false], [true, true]]);
        self.part(|builder| access(builder, stores[0]));
        self.part(|builder| match builder.choices.below(10) {
            1 | 2 => builder.store_any(),
            3 => builder.update_in_place(),
            4 => builder.region(0),
            5 => builder.visit(0),
            6..=9 => builder.touch(ty, &place),
            _ => {}
        });
        self.part(|builder| access(builder, stores[1]));
    }

    /// Reads or writes some of a value's bytes, or those just after, by another route.
    fn touch(&mut self, ty: Type, place: &Value) {
        let mut near = self.respelled(place);
        near.extent.bytes = near.extent.bytes.min(ty.bytes() * self.choices.pick(&[1, 1, 2]));
        let part = self.choices.pick(&[ty, I8, I16, I32]);
        let found = [part, ty].into_iter().find_map(|ty| Some((ty, self.place_for(ty, &near)?)));
        let (ty, place) = found.expect("the value itself fits");
        if self.choices.one_in(4) {
            let value = self.load(ty, &place);
            return self.observe(value);
        }
        self.store_new_value(ty, &place);
    }

    /// Narrow accesses next to each other, which may become one.
    pub(super) fn neighbours(&mut self) {
        let ty = self.choices.pick(&[I8, I8, I16, I16, I32, I64]);
        let access = self.choices.pick(&[Access::Read, Access::Read, Access::Write]);
        let (count, Some(pointer)) = (self.choices.pick(&[2, 4, 3]), self.target(access)) else {
            return;
        };
        if pointer.extent.bytes < count * ty.bytes() || pointer.extent.element.is_some() {
            return;
        }
        let step = ty.bytes() * self.choices.pick(&[4, 2, 1]);
        let first = self.place(&pointer, count * ty.bytes(), step);
        for index in 0..count {
            self.part(|builder| {
                let index =
                    if builder.choices.one_in(6) { builder.choices.below(count) } else { index };
                let place = builder.advance(&first, index * ty.bytes());
                if access == Access::Write && !builder.choices.one_in(4) {
                    return builder.store_new_value(ty, &place);
                }
                let value = builder.load(ty, &place);
                let value = builder.resize(&value, I32);
                builder.observe(value);
            });
        }
    }

    /// A load that would fault if it ran where its guard is false.
    pub(super) fn guarded_load(&mut self, ty: Type) -> Value {
        let index = match self.choices.one_in(2) {
            true => self.value(I32, 1),
            false => self.with_constant("add", &opaque_zero(), 1 << 28),
        };
        let (row, step) = (self.input_row(), ty.bytes().next_power_of_two());
        let count = row.extent.bytes / step;
        let place = self.emit(row.ty, format!("getelementptr [{step} x i8], {row}, {index}"));
        let place =
            place.reaching(Extent { bytes: step, align: step.min(row.extent.align), ..row.extent });
        let is_inside = self.compare(IntCC::UnsignedLessThan, &index, &Value::int(I32, count));
        self.either(
            &is_inside,
            |builder, is_inside| if is_inside { builder.load(ty, &place) } else { Value::zero(ty) },
        )
    }

    pub(super) fn bulk_operation(&mut self) {
        let (Some(to), Some(from)) = (self.target(Access::Write), self.target(Access::Read)) else {
            return;
        };
        if to.extent.element.is_some() || from.extent.element.is_some() {
            return;
        }
        let most = self.choices.within(1..=to.extent.bytes.min(from.extent.bytes).min(48));
        let step = self.choices.pick(&[4, 1, 16]);
        let [to, from] = [to, from].map(|pointer| self.place(&pointer, most, step));
        let length =
            if self.choices.one_in(3) { self.index(most + 1) } else { Value::int(I64, most) };
        let length = if length.ty == I16 { self.resize(&length, I32) } else { length };
        if self.choices.one_in(3) {
            self.fill(&to, &length)
        } else {
            self.copy(&to, &from, &length)
        }
    }

    pub(super) fn fill(&mut self, to: &Value, length: &Value) {
        let (byte, name) = (self.value(I8, 0), format!("memset.{}.{}", to.ty.suffix(), length.ty));
        self.function
            .line(format!("call void @llvm.{name}({}, {byte}, {length}, i1 false)", aligned(to)));
    }

    pub(super) fn copy(&mut self, to: &Value, from: &Value, length: &Value) {
        let operation = if from.extent.access == Access::Invariant { "memcpy" } else { "memmove" };
        let name = format!("{operation}.{}.{}.{}", to.ty.suffix(), from.ty.suffix(), length.ty);
        self.function.line(format!(
            "call void @llvm.{name}({}, {}, {length}, i1 false)",
            aligned(to),
            aligned(from)
        ));
    }
}

fn aligned(pointer: &Value) -> String {
    format!("{} align {} {}", pointer.ty, pointer.extent.align, pointer.name)
}
