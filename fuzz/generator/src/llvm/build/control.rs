//! Statements, and the branches among them.

use cranelift_codegen::ir::condcodes::IntCC;

use super::Builder;
use super::function::{Function, Label};
use super::types::*;

impl Builder<'_, '_> {
    /// Some statements, nested at most `depth` deep.
    pub(super) fn region(&mut self, depth: u32) {
        self.part(|builder| {
            for _ in 0..builder.choices.within(1..=3 + 2 * depth) {
                builder.part(|builder| builder.statement(depth));
            }
        });
    }

    fn statement(&mut self, depth: u32) {
        self.is_uniform = false;
        let kind = self.choices.below(if depth == 0 { 23 } else { 36 });
        if kind == 0 || self.statements_left == 0 {
            return;
        }
        self.statements_left -= 1;
        match kind {
            1 | 2 => {
                self.is_uniform = self.choices.one_in(4);
                let ty = self.any_type();
                let value = self.value(ty, 3);
                self.observe(value);
            }
            3..=5 => self.assign(),
            6..=8 => self.store_any(),
            9 | 10 => self.update_in_place(),
            11 | 12 => self.store_between_loads(),
            13 => self.neighbours(),
            14 => self.bulk_operation(),
            15 => self.own_atomic(),
            16 => self.common_atomic(),
            17 => self.early_exit(),
            18 => self.fence(),
            19 => self.float_pairs(),
            20 => self.access_in_empty_loop(),
            21 => self.buffer_accesses(),
            22 => self.masked_access(),
            23..=25 => self.nested(|builder| builder.alternatives(depth - 1)),
            26..=29 => self.counted_loop(depth - 1),
            30 => self.fuelled_loop(depth - 1),
            31 | 32 => self.with_array(depth - 1),
            33 | 34 => self.visit(depth - 1),
            _ => self.call_helper(depth - 1),
        }
    }

    pub(super) fn jump(&mut self, target: Label) {
        let target = self.function.edge(target);
        self.function.line(format!("br {target}"));
    }

    pub(super) fn branch(&mut self, condition: &Value, targets: [Label; 2]) {
        let targets = targets.map(|target| self.function.edge(target));
        self.function.line(format!("br {condition}, {}", list(targets)));
    }

    /// Branches, and merges what `side` builds for a true and for a false condition.
    pub(super) fn either(
        &mut self,
        condition: &Value,
        side: impl Fn(&mut Self, bool) -> Value,
    ) -> Value {
        let [taken, other, join] = [(); 3].map(|()| self.function.block());
        self.branch(condition, [taken, other]);
        let sides = [(taken, true), (other, false)].map(|(label, is_true)| {
            self.function.enter(label);
            let value = side(self, is_true);
            self.jump(join);
            (self.function.current(), value)
        });
        self.function.enter(join);
        let ty = sides[0].1.ty;
        self.emit(ty, Function::phi(ty, sides.iter().map(|(label, value)| (*label, &value.name))))
    }

    pub(super) fn only_if(&mut self, condition: &Value, build: impl FnOnce(&mut Self)) {
        let [inside, after] = [(); 2].map(|()| self.function.block());
        self.branch(condition, [inside, after]);
        self.function.enter(inside);
        self.nested(|builder| {
            builder.context.is_converged = false;
            build(builder);
        });
        self.jump(after);
        self.function.enter(after);
    }

    fn alternatives(&mut self, depth: u32) {
        let (arms, join) = if self.choices.one_in(5) { self.switch() } else { self.two_ways() };
        for (index, &arm) in arms.iter().enumerate() {
            self.function.enter(arm);
            self.region(depth);
            let falls_through = index + 1 < arms.len() && self.choices.one_in(6);
            self.jump(if falls_through { arms[index + 1] } else { join });
        }
        self.function.enter(join);
    }

    /// The arms, and where they meet.
    fn two_ways(&mut self) -> (Vec<Label>, Label) {
        let condition = if self.choices.one_in(5) {
            let (argument, code) = (self.argument(), self.choices.pick(IntCC::all()));
            let constant = self.constant(argument.ty);
            self.decide(code, argument, constant)
        } else {
            self.context.is_converged = false;
            self.deciding_condition()
        };
        let [first, second, join] = [(); 3].map(|()| self.function.block());
        let targets =
            self.choices.pick(&[[first, join], [join, first], [first, second], [first, second]]);
        self.branch(&condition, targets);
        (targets.into_iter().filter(|&target| target != join).collect(), join)
    }

    fn switch(&mut self) -> (Vec<Label>, Label) {
        self.context.is_converged = false;
        self.is_uniform = self.choices.one_in(3);
        let index = self.index(8);
        let (first, step) = (self.choices.pick(&[0, 0, -3, 1000]), self.choices.pick(&[1, 1, 2]));
        let index = self.with_constant("add", &index, first);
        let arms: Vec<_> = (0..self.choices.within(1..=3)).map(|_| self.function.block()).collect();
        let join = self.function.block();
        let anywhere = [&[join], &arms[..]].concat();
        let [default, extra] = [(); 2].map(|()| self.choices.pick(&anywhere));
        let default = self.function.edge(default);
        let cases = (0..).zip(arms.iter().chain([&extra])).map(|(case, &target)| {
            format!(
                "{}, {} ",
                Value::int(index.ty, first + case * step),
                self.function.edge(target)
            )
        });
        let cases: String = cases.collect();
        self.function.line(format!("switch {index}, {default} [ {cases}]"));
        (arms, join)
    }

    /// A `break` or `continue` of any loop around.
    fn early_exit(&mut self) {
        let Some(label) = self.choices.pick_recent(&self.context.labels) else { return };
        let (condition, stay) = (self.condition(1), self.function.block());
        self.branch(&condition, [label, stay]);
        self.function.enter(stay);
    }
}
