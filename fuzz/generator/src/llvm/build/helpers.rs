//! Functions that the kernel calls: by name or through a pointer, perhaps recursively, and with
//! pointers that may or may not alias.

use super::function::Function;
use super::pointers::WINDOW;
use super::types::*;
use super::{Builder, Context, MAX_REPEATS};

/// How many frames of itself a recursive helper has at most.
const LEVELS: u32 = 3;

/// What every function has under the same names.
const COMMON: &str = "ptr addrspace(1) %output.row, ptr addrspace(1) %input.row, ptr addrspace(1) %inputs, \
                      i32 %id, i32 %zero, i32 %word, i64 %long, i16 %short";

impl Builder<'_, '_> {
    pub(super) fn call_helper(&mut self, depth: u32) {
        let mut arguments = Vec::new();
        for _ in 0..self.choices.below(4) {
            arguments.extend(self.part(|builder| builder.helper_argument()));
        }
        let (result, calls) = (self.any_type(), self.choices.within(1..=2));
        let mut target = self.part(|builder| builder.define_helper(&arguments, result, depth));
        if self.choices.one_in(4) {
            let other = self.part(|builder| builder.define_helper(&arguments, result, depth));
            self.is_uniform = self.choices.one_in(3);
            let condition = self.condition(1);
            target = self.function.define(format!("select {condition}, ptr {target}, ptr {other}"));
        }
        self.is_uniform = false;
        for _ in 0..calls {
            let levels = self.value(I32, 1);
            let levels = self.confine(&levels, LEVELS.into());
            self.call(&target, &levels, &arguments, result);
        }
    }

    fn call(&mut self, target: &str, levels: &Value, arguments: &[Value], result: Type) {
        let arguments: String = arguments.iter().map(|argument| format!(", {argument}")).collect();
        let call = format!("call {result} {target}({COMMON}, {levels}{arguments})");
        let value = self.emit(result, call);
        self.observe(value);
    }

    fn recurse(&mut self, name: &str, arguments: &[Value], result: Type) {
        let is_deeper = self.emit(I1, "icmp ne i32 %levels, 0".into());
        let [deeper, after] = [(); 2].map(|()| self.function.block());
        self.branch(&is_deeper, [deeper, after]);
        self.function.enter(deeper);
        self.is_uniform = false;
        let fewer = self.emit(I32, "sub i32 %levels, 1".into());
        self.call(name, &fewer, arguments, result);
        self.jump(after);
        self.function.enter(after);
    }

    fn helper_argument(&mut self) -> Option<Value> {
        if self.choices.one_in(3) {
            let ty = self.any_type();
            return Some(self.value(ty, 1));
        }
        Some(self.window(None, Access::Write, 1)?.reaching(WINDOW))
    }

    /// Its name.
    fn define_helper(&mut self, arguments: &[Value], result: Type, depth: u32) -> String {
        let recurses = self.context.repeats * LEVELS <= MAX_REPEATS && self.choices.one_in(3);
        let repeats = self.context.repeats * if recurses { LEVELS } else { 1 };
        let context = Context { repeats, is_in_helper: true, ..Context::default() };
        let (place, name) = (self.definitions.len(), format!("@helper{}", self.definitions.len()));
        self.definitions.push(String::new());
        let caller = std::mem::replace(&mut self.function, Function::new());
        let caller_context = std::mem::replace(&mut self.context, context);

        let has_one_pointer =
            arguments.iter().filter(|argument| argument.ty.is_pointer()).count() == 1;
        let mut parameters = format!("{COMMON}, i32 %levels");
        let mut passed_on = Vec::new();
        for argument in arguments {
            let parameter = Value { name: self.function.fresh_name(), ..argument.clone() };
            let noalias = self.flag("noalias ", has_one_pointer && argument.ty.is_pointer());
            parameters += &format!(", {} {noalias}{}", parameter.ty, parameter.name);
            self.remember(&parameter);
            passed_on.push(parameter);
        }
        self.with_variables(|builder| {
            if builder.choices.one_in(3) {
                let (condition, early) = (builder.condition(1), builder.value(result, 1));
                let [leave, stay] = [(); 2].map(|()| builder.function.block());
                builder.branch(&condition, [leave, stay]);
                builder.function.enter(leave);
                builder.function.line(format!("ret {early}"));
                builder.function.enter(stay);
            }
            if recurses {
                builder.recurse(&name, &passed_on, result);
            }
            builder.region(depth);
        });
        let value = self.value(result, 2);
        self.function.line(format!("ret {value}"));

        self.context = caller_context;
        let body = std::mem::replace(&mut self.function, caller).finish();
        let linkage = self.choices.pick(&["internal ", "private ", "", "linkonce_odr "]);
        let attribute = self.choices.pick(&["", " alwaysinline", " noinline"]);
        self.definitions[place] =
            format!("define {linkage}{result} {name}({parameters}){attribute} {{\n{body}}}\n");
        name
    }
}
