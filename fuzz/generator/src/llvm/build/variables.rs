//! Variables of every type, pointers too: in SSA values, in `alloca`s, or in global memory.

use super::function::Variable;
use super::pointers::WINDOW;
use super::types::*;
use super::{Builder, global};
use crate::llvm::inputs::STASH_ROW_BYTES;

impl Builder<'_, '_> {
    /// Declares some variables for `build`, and observes them after it.
    pub(super) fn with_variables(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = self.function.scope();
        self.part(|builder| {
            for _ in 0..builder.choices.below(6) {
                builder.part(Self::declare_any);
            }
        });
        let declared = outer.variables..self.function.variables.len();
        self.part(build);
        self.is_uniform = false;
        self.part(|builder| {
            for variable in declared {
                builder.part(|builder| builder.observe_variable(variable));
            }
        });
        self.function.leave_scope(outer);
    }

    fn declare_any(&mut self) {
        self.is_uniform = self.choices.one_in(4);
        let ty = match self.choices.below(8) {
            0 => return,
            5 => I1,
            6 | 7 => {
                let access = self.choices.pick(&[Access::Write, Access::Write, Access::Read]);
                if let Some(pointer) = self.window(None, access, 1) {
                    self.declare(pointer.reaching(Extent { access, ..WINDOW }), false);
                }
                return;
            }
            _ => self.any_type(),
        };
        let first = Value { is_uniform: self.is_uniform, ..self.value(ty, 1) };
        self.declare(first.within(ty.range()), false);
    }

    fn observe_variable(&mut self, variable: usize) {
        let mut value = self.read(variable);
        if value.ty.is_pointer() {
            value = self.load(I64, &value);
        }
        self.observe(value);
    }

    /// What is known of the first value must hold for all.
    pub(super) fn declare(&mut self, first: Value, is_induction: bool) -> usize {
        let ty = first.ty;
        let fits_stash = !self.context.is_in_helper && self.stash_bytes < STASH_ROW_BYTES;
        let address = if ty.is_pointer() && fits_stash && self.choices.one_in(4) {
            let (stash, offset) = (global("%stash"), self.stash_bytes);
            self.stash_bytes += 8;
            Some(self.emit(
                stash.ty,
                format!("getelementptr [{STASH_ROW_BYTES} x i8], {stash}, i32 %item, i32 {offset}"),
            ))
        } else if self.choices.below(8) < self.eighths_in_slots {
            let slot = self.function.alloca(ty.to_string());
            // As clang has it.
            Some(if self.choices.one_in(2) {
                self.cast("addrspacecast", &slot, Space::Flat.pointer())
            } else {
                slot
            })
        } else {
            None
        };
        let is_volatile = self.choices.one_in(12);
        self.function.variables.push(Variable {
            value: first.clone(),
            address,
            is_volatile,
            is_induction,
        });
        let variable = self.function.variables.len() - 1;
        self.write(variable, &first);
        variable
    }

    pub(super) fn read(&mut self, variable: usize) -> Value {
        let Variable { value, address, is_volatile, .. } =
            self.function.variables[variable].clone();
        let Some(address) = address else { return value };
        let volatile = if is_volatile { "volatile " } else { "" };
        Value {
            name: self.function.define(format!("load {volatile}{}, {address}", value.ty)),
            ..value
        }
    }

    pub(super) fn write(&mut self, variable: usize, value: &Value) {
        let variable = &mut self.function.variables[variable];
        let Some(address) = &variable.address else {
            return variable.value.name.clone_from(&value.name);
        };
        let volatile = if variable.is_volatile { "volatile " } else { "" };
        let store = format!("store {volatile}{value}, {address}");
        self.function.line(store);
    }

    /// One of the variables from index `first` on that `fits`.
    pub(super) fn pick_variable(
        &mut self,
        first: usize,
        fits: impl Fn(&Variable) -> bool,
    ) -> Option<usize> {
        let variables = &self.function.variables;
        let fitting: Vec<_> =
            (first..variables.len()).filter(|&index| fits(&variables[index])).collect();
        self.choices.pick_recent(&fitting)
    }

    pub(super) fn variable_value(&mut self, ty: Type) -> Option<Value> {
        let any_will_do = !self.is_uniform;
        let fits = |it: &Variable| it.value.ty == ty && (it.value.is_uniform || any_will_do);
        self.pick_variable(0, fits).map(|variable| self.read(variable))
    }

    /// That of one of the loops around.
    pub(super) fn counter(&mut self) -> Option<Value> {
        self.pick_variable(0, |it| it.is_induction && it.value.ty.is_int())
            .map(|variable| self.read(variable))
    }

    pub(super) fn assign(&mut self) {
        let Some(variable) = self.pick_variable(0, |it| !it.is_induction) else { return };
        let Value { ty, extent, is_uniform, .. } = self.function.variables[variable].value;
        self.is_uniform = is_uniform;
        if ty.is_pointer() {
            if variable >= self.context.assignable_pointers.variables
                && let Some(pointer) = self.window(Some(ty), extent.access, 2)
            {
                self.write(variable, &pointer);
            }
            return;
        }
        let mut value = self.value(ty, 2);
        if !self.choices.one_in(3) {
            let opcode =
                if ty.is_float() { "fadd" } else { self.choices.pick(&["add", "xor", "sub"]) };
            let old = self.read(variable);
            value = self.emit(ty, format!("{opcode} {old}, {}", value.name));
        }
        self.write(variable, &value);
    }
}
