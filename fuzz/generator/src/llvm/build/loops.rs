//! Loops: counted ones, with the metadata that leads an unroller, and ones that data ends.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};

use super::function::Label;
use super::types::*;
use super::{Builder, MAX_REPEATS, opaque_zero};
use crate::counting::{Counting, Course, Limit, Step};

const HINTS: &[&str] =
    &["unroll.full", "unroll.enable", "unroll.disable", "unroll.runtime.disable", "mustprogress"];

/// A counted loop that is being built.
struct Loop {
    counting: Counting,
    course: Course,
    bound: Value,
}

impl Builder<'_, '_> {
    pub(super) fn counted_loop(&mut self, depth: u32) {
        let bits = self.choices.pick(&[32, 32, 32, 64, 16, 8, 7, 33]);
        let most_trips = (MAX_REPEATS / self.context.repeats).min(60);
        let (counting, course) =
            self.part(|builder| Counting::choose(builder.choices, bits, most_trips));
        self.count(counting, course, |builder| {
            // Lanes that leave early would miss a barrier.
            if builder.context.is_converged && builder.choices.one_in(2) {
                builder.context.labels.clear();
            } else {
                builder.context.is_converged = false;
            }
            builder.region(depth);
        });
    }

    /// `for (i = 0; i < trips; i++) body(i)`
    pub(super) fn for_each(&mut self, trips: u32, body: impl FnOnce(&mut Self, Value)) {
        let (counting, course) = Counting::plain(32, trips);
        let counter = self.function.variables.len();
        self.count(counting, course, |builder| {
            let count = builder.read(counter);
            body(builder, count);
        });
    }

    /// An invariant access that would fault, in a loop that runs zero times.
    pub(super) fn access_in_empty_loop(&mut self) {
        let Some(pointer) = self.window(Some(Space::Global.pointer()), Access::Write, 0) else {
            return;
        };
        let far = self.with_constant("add", &opaque_zero(), 1 << 28);
        let place = self.emit(pointer.ty, format!("getelementptr i32, {pointer}, {far}"));
        let place = place.reaching(Extent { bytes: 4, align: 4, ..pointer.extent });
        let (counting, course) = Counting::plain(32, 0);
        self.count_between(counting, course, [Value::int(I32, 0), opaque_zero()], |builder| {
            let value = builder.load(I32, &place);
            match builder.choices.one_in(2) {
                true => builder.store(&far, &place),
                false => builder.observe(value),
            }
        });
    }

    fn count(&mut self, counting: Counting, course: Course, body: impl FnOnce(&mut Self)) {
        self.nested(|builder| {
            let ty = Type::int(counting.bits);
            let limits = [counting.start, counting.bound]
                .map(|limit| builder.part(|it| it.limit(ty, limit)));
            builder.count_between(counting, course, limits, body);
        });
    }

    fn count_between(
        &mut self,
        counting: Counting,
        course: Course,
        [start, bound]: [Value; 2],
        body: impl FnOnce(&mut Self),
    ) {
        let (ty, outer, outer_context) = (start.ty, self.function.scope(), self.context.clone());
        let counter = self.declare(start.within(ty.range()), true);
        let walker = self.part(|builder| builder.declare_walker(course.most_trips));
        let this = Loop { counting, course, bound };

        let header = self.function.loop_header();
        let [first, latch, exit] = [(); 3].map(|()| self.function.block());
        self.jump(header);
        self.function.enter(header);
        if counting.tests_first {
            let count = self.read(counter);
            let tested = if counting.tests_next { self.step(&this, &count) } else { count };
            self.test(&this, tested, first, exit);
            self.function.enter(first);
        }
        if let Some((least, greatest)) = course.in_body {
            self.function.variables[counter].value.range = Range::new(least, greatest);
        }
        self.context.repeats *= course.most_trips.max(1);
        self.context.labels.extend([latch, exit]);
        self.part(body);
        self.jump(latch);

        self.function.enter(latch);
        if let Some((walker, stride)) = walker {
            let pointer = self.read(walker);
            let next = self.emit(pointer.ty, format!("getelementptr i8, {pointer}, i32 {stride}"));
            self.write(walker, &next);
        }
        let count = self.read(counter);
        let next = self.step(&this, &count);
        self.write(counter, &next);
        match counting.tests_first {
            true => self.jump(header),
            false => self.test(&this, if counting.tests_next { next } else { count }, header, exit),
        }
        self.part(Self::attach_hint);

        self.function.enter(exit);
        self.context = outer_context;
        self.function.variables[counter].value.range = ty.range();
        if self.choices.one_in(3) {
            let last = self.read(counter);
            self.observe(last);
        }
        self.function.leave_scope(outer);
    }

    fn limit(&mut self, ty: Type, Limit { constant, mask }: Limit) -> Value {
        if mask == 0 {
            return Value::int(ty, constant);
        }
        let source = match self.choices.below(4) {
            0 | 1 => self.argument(),
            kind => {
                self.context.is_converged = false;
                let outer_counter = if kind == 2 { self.counter() } else { None };
                outer_counter.unwrap_or_else(|| self.value(ty, 1))
            }
        };
        let source = self.resize(&source, ty);
        let mut part = self.with_constant("and", &source, mask);
        // The compiler then knows nothing of the range.
        if self.choices.one_in(2) {
            let zero = self.resize(&opaque_zero(), ty);
            part = self.binary("xor", &part, &zero);
        }
        if constant == 0 { part } else { self.with_constant("add", &part, constant) }
    }

    /// A pointer that moves on in each trip, and its stride.
    fn declare_walker(&mut self, trips: u32) -> Option<(usize, i32)> {
        let stride: i32 = self.choices.pick(&[0, 0, 0, 0, 0, 4, 4, -4, 1, 8]);
        let window = if stride == 0 { None } else { self.target(Access::Read) }?;
        let (Extent { bytes, align, .. }, step) = (window.extent, stride.unsigned_abs());
        let travel = step * trips.saturating_sub(1);
        let bytes = bytes.checked_sub(travel).filter(|&left| left >= step)?;
        let first = self.advance(&window, if stride < 0 { travel } else { 0 });
        let extent = Extent { bytes, align: align.min(step), element: None, ..window.extent };
        Some((self.declare(first.reaching(extent), true), stride))
    }

    fn step(&mut self, this: &Loop, count: &Value) -> Value {
        let (opcode, amount) = match this.counting.step {
            Step::Add(step) => ("add", step),
            Step::ShiftLeft(amount) => ("shl", amount),
            Step::ShiftRight(amount) => return self.with_constant("lshr", count, amount),
            Step::Divide(divisor) => return self.with_constant("sdiv", count, divisor),
        };
        let nuw = self.flag("nuw ", !this.course.wraps_unsigned);
        let nsw = self.flag("nsw ", !this.course.wraps_signed);
        self.emit(
            count.ty,
            format!("{opcode} {nuw}{nsw}{count}, {}", Value::int(count.ty, amount).name),
        )
    }

    fn test(&mut self, this: &Loop, tested: Value, again: Label, exit: Label) {
        let (mut code, mut operands) = (this.counting.code, [tested, this.bound.clone()]);
        // As C promotes a narrow counter.
        if this.counting.bits < 32 && self.choices.one_in(2) {
            let extension = if code == code.unsigned() { "zext" } else { "sext" };
            operands = operands.map(|operand| self.cast(extension, &operand, I32));
        }
        if self.choices.one_in(4) {
            code = code.swap_args();
            operands.reverse();
        }
        let (code, targets) =
            self.choices.pick(&[(code, [again, exit]), (code.complement(), [exit, again])]);
        let [left, right] = operands;
        let condition = self.decide(code, left, right);
        self.branch(&condition, targets);
    }

    fn attach_hint(&mut self) {
        let hint = match self.choices.below(4) {
            2 => format!("!\"llvm.loop.{}\"", self.choices.pick(HINTS)),
            3 => format!(
                "!\"llvm.loop.unroll.count\", i32 {}",
                self.choices.pick(&[2, 3, 4, 8, 1, 5])
            ),
            _ => return,
        };
        let hint = self.add_metadata(format!("!{{{hint}}}"));
        let node = self.add_metadata(format!("distinct !{{!{}, {hint}}}", self.metadata.len()));
        self.function.append(&format!(", !llvm.loop {node}"));
    }

    /// `do ... while (fuel++ < 3 && condition)`, which may also be entered at its test.
    pub(super) fn fuelled_loop(&mut self, depth: u32) {
        const TRIPS: u32 = 4;
        if self.context.repeats * TRIPS > MAX_REPEATS {
            return;
        }
        let outer = self.function.scope();
        let fuel = self.declare(Value::int(I32, 0).within(Range::new(0, TRIPS - 1)), true);
        let header = self.function.loop_header();
        let [latch, exit] = [(); 2].map(|()| self.function.block());
        if self.choices.one_in(4) {
            let condition = self.condition(1);
            self.branch(&condition, [header, latch]);
        } else {
            self.jump(header);
        }
        self.function.enter(header);
        self.nested(|builder| {
            builder.context.repeats *= TRIPS;
            builder.context.is_converged = false;
            builder.context.labels.extend([latch, exit]);
            builder.region(depth);
        });
        self.jump(latch);
        self.function.enter(latch);
        let (wanted, used) = (self.condition(1), self.read(fuel));
        let next = self.with_constant("add", &used, 1);
        self.write(fuel, &next);
        let has_fuel = self.compare(IntCC::SignedLessThan, &next, &Value::int(I32, TRIPS));
        let goes_on = self.binary("and", &has_fuel, &wanted);
        self.branch(&goes_on, [header, exit]);
        self.part(Self::attach_hint);
        self.function.enter(exit);
        self.function.leave_scope(outer);
    }
}
