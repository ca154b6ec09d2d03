//! Names as text. CLIF has several kinds of name; a module matches them by how they print.

use cranelift_codegen::ir::function::FunctionParameters;
use cranelift_codegen::ir::{ExternalName, Function, GlobalValueData, UserFuncName};
use std::borrow::Cow;

/// A function's name without CLIF's `%`.
pub(crate) fn function_name(func: &Function) -> Cow<'_, str> {
    match &func.name {
        UserFuncName::Testcase(name) => String::from_utf8_lossy(name.raw()),
        UserFuncName::User(name) => name.to_string().into(),
    }
}

/// The name that a call or a symbol refers to, without CLIF's `%`.
pub(crate) fn reference_name<'a>(
    name: &'a ExternalName,
    func: &FunctionParameters,
) -> Cow<'a, str> {
    match name {
        ExternalName::TestCase(name) => String::from_utf8_lossy(name.raw()),
        ExternalName::User(user) => {
            let declared = func.user_named_funcs().get(*user);
            declared.map_or_else(|| user.to_string(), ToString::to_string).into()
        }
        ExternalName::LibCall(name) => name.to_string().into(),
        ExternalName::KnownSymbol(name) => name.to_string().into(),
    }
}

/// Changes each name that `func` refers to for which the matching closure gives a new one.
pub(crate) fn rename_references(
    func: &mut Function,
    new_callee: impl Fn(&str) -> Option<String>,
    new_symbol: impl Fn(&str) -> Option<String>,
) {
    for callee in func.stencil.dfg.ext_funcs.values_mut() {
        if let Some(new) = new_callee(&reference_name(&callee.name, &func.params)) {
            callee.name = ExternalName::testcase(new);
        }
    }
    for global in func.stencil.global_values.values_mut() {
        if let GlobalValueData::Symbol { name, .. } = global
            && let Some(new) = new_symbol(&reference_name(name, &func.params))
        {
            *name = ExternalName::testcase(new);
        }
    }
}
