//! Pointer expressions: choices among windows, trips through integers and other address spaces,
//! and the many spellings of an address inside a window.
//!
//! Integers that hold addresses are never remembered, since they differ from machine to machine.

use cranelift_codegen::ir::condcodes::IntCC;

use super::types::*;
use super::{Builder, global, opaque_zero};
use crate::llvm::inputs::distance;

/// What any pointer must reach to be held in a variable, or to be chosen at run time.
pub const WINDOW: Extent = Extent { bytes: 32, align: 16, access: Access::Write, element: None };

fn allows(pointer: &Value, access: Access) -> bool {
    pointer.ty.is_pointer() && (access == Access::Read || pointer.extent.access == access)
}

fn is_window(Extent { bytes, align, element, .. }: Extent) -> bool {
    bytes >= WINDOW.bytes && align >= WINDOW.align && element.is_none()
}

impl Builder<'_, '_> {
    /// A pointer that is at hand, as a value or in a variable.
    fn known_pointer(&mut self, fits: impl Fn(&Value) -> bool) -> Option<Value> {
        let usable = self.context.usable_pointers;
        if self.choices.one_in(3)
            && let Some(variable) = self.pick_variable(usable.variables, |it| fits(&it.value))
        {
            return Some(self.read(variable));
        }
        let known = self.function.known[usable.known..].iter().map(|known| &known.value);
        self.choices.pick_recent(&known.filter(|value| fits(value)).collect::<Vec<_>>()).cloned()
    }

    /// A pointer to memory of any size, often one that was just used.
    pub(super) fn target(&mut self, access: Access) -> Option<Value> {
        self.part(|builder| match builder.choices.below(6) {
            3 if access == Access::Read => Some(builder.input_row()),
            4 | 5 => builder.window(None, access, 2),
            _ => builder.known_pointer(|pointer| allows(pointer, access)),
        })
    }

    /// A pointer that reaches at least [`WINDOW`], of any type unless one is given.
    pub(super) fn window(&mut self, ty: Option<Type>, access: Access, depth: u32) -> Option<Value> {
        self.part(|builder| {
            let flat = Space::Flat.pointer();
            let kind = if depth == 0 { 0 } else { builder.choices.below(8) };
            if kind == 0 {
                let takes = |pointer: &Value| ty.is_none_or(|ty| ty == flat || ty == pointer.ty);
                let found = builder
                    .known_pointer(|it| allows(it, access) && is_window(it.extent) && takes(it))?;
                return Some(builder.in_space(&found, ty.unwrap_or(found.ty)));
            }
            let ty = ty.or_else(|| builder.choices.one_in(3).then_some(flat));
            let first = builder.window(ty, access, depth - 1)?;
            let result = match kind {
                1 | 2 => builder.one_of_two(&first, access, depth - 1)?,
                3 => {
                    let address = builder.address_of(&first);
                    builder.cast("inttoptr", &address, first.ty)
                }
                4 => {
                    let through = builder.in_space(&first, flat);
                    builder.in_space(&through, first.ty)
                }
                5 => builder.rebuilt_from_difference(&first),
                6 => return Some(builder.place(&first, WINDOW.bytes, WINDOW.align)),
                _ => return Some(first),
            };
            let extent = if kind <= 2 { Extent { access, ..WINDOW } } else { first.extent };
            let result = result.reaching(extent);
            builder.remember(&result);
            Some(result)
        })
    }

    fn one_of_two(&mut self, first: &Value, access: Access, depth: u32) -> Option<Value> {
        let second = self.window(Some(first.ty), access, depth)?;
        let condition = self.condition(0);
        Some(match self.choices.below(4) {
            2 => {
                self.either(&condition, |_, is_true| if is_true { first } else { &second }.clone())
            }
            3 => {
                let [first_address, second_address] =
                    [first, &second].map(|pointer| self.address_of(pointer));
                let address = self.select(&condition, &first_address, &second_address);
                self.cast("inttoptr", &address, first.ty)
            }
            _ => self.select(&condition, first, &second),
        })
    }

    /// `inttoptr (other + (pointer - other))`, with any other pointer of the same type.
    fn rebuilt_from_difference(&mut self, pointer: &Value) -> Value {
        // The result is based on both, which `noalias` on an argument would forbid.
        let may_be_argument = self.context.is_in_helper || pointer.ty.bits() == 64;
        let other = self.known_pointer(|other| other.ty == pointer.ty && !may_be_argument);
        let Some(other) = other else { return pointer.clone() };
        let [address, other] = [pointer, &other].map(|pointer| self.address_of(pointer));
        let opcodes = self.choices.pick(&[["sub", "add"], ["xor", "xor"]]);
        let difference = self.binary(opcodes[0], &address, &other);
        let address = self.binary(opcodes[1], &other, &difference);
        self.cast("inttoptr", &address, pointer.ty)
    }

    /// The same address, spelled so that it may look like another.
    pub(super) fn respelled(&mut self, pointer: &Value) -> Value {
        let same = match self.choices.below(6) {
            0 => self.element(pointer, "i8", &opaque_zero()),
            1 | 2 => {
                let difference = self.pointer_difference();
                let zero = self.confine(&difference, 1);
                self.element(pointer, "i8", &zero)
            }
            3 => {
                let address = self.address_of(pointer);
                self.cast("inttoptr", &address, pointer.ty)
            }
            4 => self.in_space(pointer, Space::Flat.pointer()),
            _ => {
                let other = self.known_pointer(|other| other.ty == pointer.ty);
                let never = self.compare(IntCC::NotEqual, &opaque_zero(), &Value::int(I32, 0));
                self.select(&never, other.as_ref().unwrap_or(pointer), pointer)
            }
        };
        same.reaching(pointer.extent)
    }

    pub(super) fn in_space(&mut self, pointer: &Value, ty: Type) -> Value {
        if pointer.ty == ty {
            pointer.clone()
        } else {
            self.cast("addrspacecast", pointer, ty).reaching(pointer.extent)
        }
    }

    fn address_of(&mut self, pointer: &Value) -> Value {
        self.cast("ptrtoint", pointer, pointer.ty.as_int())
    }

    /// The distance between two pointers into one object, which says nothing of where that is.
    pub(super) fn pointer_difference(&mut self) -> Value {
        let pointer = if self.context.is_in_helper || self.choices.one_in(3) {
            Some(
                self.known_pointer(|it| it.ty.is_pointer() && it.extent.element.is_none())
                    .unwrap_or_else(|| self.input_row()),
            )
        } else {
            None
        };
        let (ends, range) = match pointer {
            Some(start) => {
                let (offset, ty) = (self.choices.below(start.extent.bytes.min(16)), start.ty);
                let offset = self.with_constant("add", &opaque_zero(), offset);
                (
                    [self.emit(ty, format!("getelementptr i8, {start}, {offset}")), start],
                    offset.range,
                )
            }
            None => {
                let names = [
                    self.choices.pick(&["%end", "%second"]),
                    self.choices.pick(&["%begin", "%first"]),
                ];
                (names.map(global), Range::new(distance(self.setup), distance(self.setup)))
            }
        };
        let [end, start] = ends.map(|pointer| self.address_of(&pointer));
        self.binary("sub", &end, &start).within(range)
    }

    pub(super) fn compare_pointers(&mut self) -> Option<Value> {
        let window = self.window(None, Access::Read, 1)?;
        let (code, other) = match self.choices.below(3) {
            0 => (self.choices.pick(IntCC::all()).unsigned(), self.place(&window, 1, 1)),
            // Null is -1 in LDS and on the stack, but not on the host.
            1 if window.ty.bits() == 64 => (IntCC::NotEqual, Value::new(window.ty, "null")),
            _ => (IntCC::Equal, self.window(Some(window.ty), Access::Read, 1)?),
        };
        Some(self.compare(code, &window, &other))
    }

    /// A number below `count`.
    pub(super) fn index(&mut self, count: u32) -> Value {
        self.part(|builder| {
            let ty = builder.choices.pick(&[I32, I32, I64, I64, I16]);
            let source = match builder.choices.below(10) {
                3..=6 => builder.of_counters(ty),
                7 | 8 => Some(builder.value(ty, 1)),
                9 => Some(builder.pointer_difference()),
                _ => None,
            };
            match source {
                Some(source) => builder.confine(&source, count.into()),
                None => Value::int(ty, builder.choices.below(count)),
            }
        })
    }

    /// `i`, `i * w + c` and `i * w + j`, where `w` may be known only at run time.
    fn of_counters(&mut self, ty: Type) -> Option<Value> {
        let counter = self.counter()?;
        let counter = self.resize(&counter, ty);
        if !self.choices.one_in(2) {
            return Some(counter);
        }
        let mut width = Value::int(ty, self.choices.pick(&[1, 2, 3, 4, -1]));
        if self.choices.one_in(3) {
            let zero = self.resize(&opaque_zero(), ty);
            width = self.binary("add", &zero, &width);
        }
        let scaled = self.binary("mul", &counter, &width);
        let addend = match self.choices.one_in(2) {
            true => self.counter()?,
            false => Value::int(ty, self.choices.below(3)),
        };
        let addend = self.resize(&addend, ty);
        Some(self.binary("add", &scaled, &addend))
    }

    /// The pointer plus a constant that stays within its extent.
    pub(super) fn advance(&mut self, pointer: &Value, offset: u32) -> Value {
        if offset == 0 {
            return pointer.clone();
        }
        let Extent { bytes, align, .. } = pointer.extent;
        let extent = Extent {
            bytes: bytes - offset,
            align: 1 << (align | offset).trailing_zeros(),
            ..pointer.extent
        };
        self.element(pointer, "i8", &Value::int(I64, offset)).reaching(extent)
    }

    /// For an index that is not negative, and an element within the same object.
    pub(super) fn element(&mut self, pointer: &Value, element: &str, index: &Value) -> Value {
        let flags =
            self.choices.pick(&["", "inbounds ", "inbounds ", "inbounds nuw ", "nusw ", "nuw "]);
        self.emit(pointer.ty, format!("getelementptr {flags}{element}, {pointer}, {index}"))
    }

    /// Somewhere in the pointer's extent with room for `bytes`, a multiple of `step` on.
    pub(super) fn place(&mut self, pointer: &Value, bytes: u32, step: u32) -> Value {
        let count = (pointer.extent.bytes - bytes) / step + 1;
        if count == 1 {
            return pointer.clone();
        }
        let index = self.index(count);
        let element = pointer.extent.element.map_or(format!("[{step} x i8]"), |ty| ty.to_string());
        let place = match self.choices.below(if pointer.extent.element.is_some() { 1 } else { 8 }) {
            3 => {
                let (row, column) =
                    (self.with_constant("lshr", &index, 1), self.with_constant("and", &index, 1));
                self.emit(
                    pointer.ty,
                    format!("getelementptr inbounds [2 x {element}], {pointer}, {row}, {column}"),
                )
            }
            4 | 5 => self.biased(pointer, &element, &index),
            6 => {
                let (address, index) =
                    (self.address_of(pointer), self.resize(&index, pointer.ty.as_int()));
                let offset = self.with_constant("mul", &index, step);
                let [left, right] = self.choices.pick(&[[&address, &offset], [&offset, &address]]);
                let sum = self.binary("add", left, right);
                self.cast("inttoptr", &sum, pointer.ty)
            }
            _ => self.element(pointer, &element, &index),
        };
        let bytes = pointer.extent.bytes - index.range.greatest as u32 * step;
        let place = place.reaching(Extent {
            bytes,
            align: pointer.extent.align.min(step),
            ..pointer.extent
        });
        self.remember(&place);
        place
    }

    /// Takes a constant out of the index in a way that can't be undone, and adds it again in the
    /// open. The base may then be outside the object.
    fn biased(&mut self, pointer: &Value, element: &str, index: &Value) -> Value {
        let bias = self.choices.pick(&[1, 2, 16, 255, 1024, 4096, 20_000, -1, -64, -1025]);
        let zero = self.resize(&opaque_zero(), index.ty);
        let hidden = self.with_constant("add", &zero, bias);
        let lowered = self.binary("sub", index, &hidden);
        if self.choices.one_in(2) {
            let index = self.with_constant("add", &lowered, bias);
            return self.element(pointer, element, &index);
        }
        let base = self.emit(pointer.ty, format!("getelementptr {element}, {pointer}, {lowered}"));
        self.emit(pointer.ty, format!("getelementptr {element}, {base}, i32 {bias}"))
    }
}
