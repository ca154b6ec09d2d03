//! Conditions: comparisons, their logic with and without branches, and those that an earlier branch
//! has decided or nearly decided.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

use super::Builder;
use super::types::*;

#[derive(Clone)]
pub struct Comparison {
    code: IntCC,
    left: Value,
    right: Value,
}

impl Builder<'_, '_> {
    pub(super) fn condition(&mut self, depth: u32) -> Value {
        self.part(|builder| {
            let found = match builder.choices.below(13) {
                5..=7 => builder.related_comparison(),
                8 => builder.variable_value(I1),
                9 | 10 if depth > 0 => Some(builder.logic(depth - 1)),
                11 => builder.compare_pointers(),
                12 if depth > 0 => Some(builder.test_of_flag(depth - 1)),
                _ => None,
            };
            found.unwrap_or_else(|| {
                let ty = builder.any_type().lane();
                builder.comparison(ty, depth)
            })
        })
    }

    /// Of two values of this type.
    pub(super) fn comparison(&mut self, ty: Type, depth: u32) -> Value {
        let [left, right] = self.values(ty, depth);
        if ty.is_float() {
            return self.compare_floats(&left, &right);
        }
        let code = self.choices.pick(IntCC::all());
        self.compare(code, &left, &right)
    }

    pub(super) fn compare(&mut self, code: IntCC, left: &Value, right: &Value) -> Value {
        let same_sign = self.flag("samesign ", left.range.is_natural() && right.range.is_natural());
        self.emit(I1.by(left.ty.lanes), format!("icmp {same_sign}{code} {left}, {}", right.name))
    }

    /// Tests a number that a branch has just set, so that two branches can be joined.
    fn test_of_flag(&mut self, depth: u32) -> Value {
        let small = |builder: &mut Self| match builder.choices.below(4) {
            3 => builder.value(I32, 0),
            number => Value::int(I32, number),
        };
        let condition = self.condition(depth);
        let flag = self.either(&condition, |builder, _| small(builder));
        self.remember(&flag);
        let (code, other) = (self.choices.pick(IntCC::all()), small(self));
        self.compare(code, &flag, &other)
    }

    fn logic(&mut self, depth: u32) -> Value {
        let (left, is_or) = (self.condition(depth), self.choices.one_in(2));
        let decided = Value::int(I1, is_or);
        match self.choices.below(4) {
            0 => {
                let (opcode, right) =
                    (self.choices.pick(&["and", "or", "xor"]), self.condition(depth));
                self.binary(opcode, &left, &right)
            }
            1 => {
                let right = self.condition(depth);
                let (chosen, other) = if is_or { (&decided, &right) } else { (&right, &decided) };
                self.select(&left, chosen, other)
            }
            _ => self.either(&left, |builder, is_true| match is_true == is_or {
                true => decided.clone(),
                false => builder.condition(depth),
            }),
        }
    }

    /// A condition to branch on, after which the context has it as decided.
    pub(super) fn deciding_condition(&mut self) -> Value {
        self.is_uniform = self.choices.one_in(4);
        if self.choices.one_in(2) {
            return self.condition(2);
        }
        let ty = self.int_type(1);
        let left = self.value(ty, 1);
        let right = match self.choices.one_in(2) {
            true => self.value(ty, 1),
            false => Value::int(ty, self.choices.pick(&[0, 1, 3, 4, 8, 15, 16, -1, 255])),
        };
        let code = self.choices.pick(IntCC::all());
        self.decide(code, left, right)
    }

    pub(super) fn decide(&mut self, code: IntCC, left: Value, right: Value) -> Value {
        let condition = self.compare(code, &left, &right);
        self.context.decided.push(Comparison { code, left, right });
        condition
    }

    /// Compares what a branch has compared, in the same way or in one that is just different.
    fn related_comparison(&mut self) -> Option<Value> {
        let Comparison { mut code, mut left, mut right } =
            self.choices.pick_recent(&self.context.decided)?;
        match self.choices.below(4) {
            1 => code = code.complement(),
            2 | 3 => code = self.choices.pick(IntCC::all()),
            _ => {}
        }
        let nearby = self.choices.pick(&[1, -1]);
        match self.choices.below(8) {
            3 | 4 if !right.name.starts_with('%') => {
                right = Value::int(right.ty, right.range.least.wrapping_add(nearby));
            }
            3 => right = self.with_constant("add", &right, nearby),
            5 => left = self.with_constant("add", &left, nearby),
            6 => {
                let ty = self.int_type(1);
                (left, right) = (self.resize(&left, ty), self.resize(&right, ty));
            }
            7 => (code, left, right) = (code.swap_args(), right, left),
            _ => {}
        }
        Some(self.compare(code, &left, &right))
    }
}
