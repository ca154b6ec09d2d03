//! Functions that the kernel calls, with pointers that may or may not alias.

use super::function::Function;
use super::pointers::WINDOW;
use super::types::*;
use super::{Builder, Context};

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
        let name = self.part(|builder| builder.define_helper(&arguments, result, depth));
        for _ in 0..calls {
            let arguments: String =
                arguments.iter().map(|argument| format!(", {argument}")).collect();
            let value = self.emit(result, format!("call {result} {name}({COMMON}{arguments})"));
            self.observe(value);
        }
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
        let context =
            Context { repeats: self.context.repeats, is_in_helper: true, ..Context::default() };
        let caller = std::mem::replace(&mut self.function, Function::new());
        let caller_context = std::mem::replace(&mut self.context, context);

        let has_one_pointer =
            arguments.iter().filter(|argument| argument.ty.is_pointer()).count() == 1;
        let mut parameters = String::from(COMMON);
        for argument in arguments {
            let parameter = Value { name: self.function.fresh_name(), ..argument.clone() };
            let noalias = self.flag("noalias ", has_one_pointer && argument.ty.is_pointer());
            parameters += &format!(", {} {noalias}{}", parameter.ty, parameter.name);
            self.remember(&parameter);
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
            builder.region(depth);
        });
        let value = self.value(result, 2);
        self.function.line(format!("ret {value}"));

        self.context = caller_context;
        let body = std::mem::replace(&mut self.function, caller).finish();
        let name = format!("@helper{}", self.definitions.len());
        let linkage = self.choices.pick(&["internal ", "private ", "", "linkonce_odr "]);
        let attribute = self.choices.pick(&["", " alwaysinline", " noinline"]);
        self.definitions.push(format!(
            "define {linkage}{result} {name}({parameters}){attribute} {{\n{body}}}\n"
        ));
        name
    }
}
