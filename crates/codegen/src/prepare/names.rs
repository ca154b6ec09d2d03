//! Finds functions and variables by name: the module's, and those that the compiler brings along.

use std::borrow::Cow;

use cranelift_codegen::ir::{Function, Type, Value};
use rustc_hash::FxHashMap;

use crate::ir::declare::signature;
use crate::module::function_name;
use crate::{Error, GpuOp, Module, Variable};

/// Functions are numbered as [`Module::functions`], and the compiler's own follow.
pub(crate) struct Names<'m> {
    pub module: &'m Module,
    /// `None` where several functions have the name, which matters only if it is called.
    functions: FxHashMap<Cow<'m, str>, Option<usize>>,
    variables: FxHashMap<&'m str, (usize, &'m Variable)>,
    /// Each with whether its calls mean the module's functions.
    own: Vec<(Function, bool)>,
    /// Empty until something is looked for in `library.clif`.
    library: FxHashMap<String, usize>,
}

impl<'m> Names<'m> {
    pub fn new(module: &'m Module) -> Result<Self, Error> {
        let (functions, variables, own, library) = Default::default();
        let mut names = Self { module, functions, variables, own, library };
        for (index, func) in module.functions().enumerate() {
            let entry = names.functions.entry(function_name(func));
            if entry.and_modify(|found| *found = None).or_insert(Some(index)).is_none()
                && index < module.kernels.len()
            {
                return Err(Error::new("another kernel has this name").in_function(func));
            }
        }
        for (index, variable) in module.variables.iter().enumerate() {
            if names.variables.insert(&variable.name, (index, variable)).is_some() {
                return Err(variable.error("is declared twice"));
            }
        }
        Ok(names)
    }

    pub fn in_module(&self, name: &str) -> Result<Option<usize>, String> {
        let ambiguous = || format!("several functions are named `%{name}`");
        let found =
            self.functions.get(name).map(|found| found.ok_or_else(ambiguous)).transpose()?;
        // The host chooses a kernel's name, and one called `exp` must still be able to use `%exp`.
        let is_helper = |index| index >= self.module.kernels.len();
        Ok(found.filter(|&index| is_helper(index) || GpuOp::from_name(name).is_none()))
    }

    pub fn in_library(&mut self, name: &str) -> Option<usize> {
        if self.library.is_empty() {
            let library = Module::parse(include_str!("library.clif")).expect("a test reads it");
            for mut func in library.helpers {
                // Its instructions take the place of the call.
                func.srclocs.clear();
                let name = function_name(&func).into_owned();
                let index = self.add(func, false);
                self.library.insert(name, index);
            }
        }
        self.library.get(name).copied()
    }

    /// Adds a function of the compiler's own, which has no name.
    pub fn add(&mut self, func: Function, sees_module: bool) -> usize {
        self.own.push((func, sees_module));
        self.first_own() + self.own.len() - 1
    }

    fn first_own(&self) -> usize {
        self.module.kernels.len() + self.module.helpers.len()
    }

    pub fn sees_module(&self, index: usize) -> bool {
        index.checked_sub(self.first_own()).is_none_or(|index| self.own[index].1)
    }

    pub fn function(&self, index: usize) -> &Function {
        self.module.function(index).unwrap_or_else(|| &self.own[index - self.first_own()].0)
    }

    pub fn variable(&self, name: &str) -> Option<(usize, &'m Variable)> {
        self.variables.get(name).copied()
    }
}

/// A function with an empty entry block, and its parameters.
pub(super) fn new_function(params: &[Type], results: &[Type]) -> (Function, Vec<Value>) {
    let mut func = Function::new();
    func.signature = signature(params, results);
    let entry = func.dfg.make_block();
    func.layout.append_block(entry);
    let values = params.iter().map(|&ty| func.dfg.append_block_param(entry, ty)).collect();
    (func, values)
}
