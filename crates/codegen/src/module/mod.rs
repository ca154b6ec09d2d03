//! What the compiler takes: kernels, the helpers that they call, and variables.
//!
//! The builders accept anything. Compiling checks the module, so that a mistake is one
//! [`Error`](crate::Error) in one place and never a panic.

mod argument;
mod kernel;
mod lines;
mod names;
mod variable;

pub(crate) use argument::KernargLayout;
pub use argument::{Argument, ArgumentKind};
pub use kernel::{Kernel, Mode};
pub use lines::{SourceLines, SourcePlace};
pub use variable::{Variable, VariableKind};

pub(crate) use kernel::MAX_WORKGROUP_SIZE;
pub(crate) use names::{function_name, reference_name, rename_references};
pub(crate) use variable::InitialPointer;

use cranelift_codegen::ir::Function;

/// Everything that goes into one code object.
///
/// A call names a helper or, failing that, a [`GpuOp`](crate::GpuOp) or else a kernel.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) helpers: Vec<Function>,
    pub(crate) variables: Vec<Variable>,
    /// Indices of helpers, in ascending order.
    pub(crate) never_inlined: Vec<usize>,
    pub(crate) printf_formats: Vec<String>,
    /// Whether a front end vouches for all the functions.
    pub(crate) verified: bool,
    pub(crate) lines: Option<SourceLines>,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has its code object carry line tables, and its errors name their source. The code stays the same.
    pub fn set_source_lines(&mut self, lines: SourceLines) -> &mut Self {
        self.lines = Some(lines);
        self
    }

    /// Adds a function that the host can launch.
    pub fn add_kernel(&mut self, kernel: Kernel) -> &mut Self {
        self.kernels.push(kernel);
        self.verified = false;
        self
    }

    /// Adds a function that others call by its `name`, either `%text` or `u0:1`. It takes on
    /// the modes of each kernel that reaches it, and is inlined unless it is recursive or large.
    pub fn add_helper(&mut self, function: Function) -> &mut Self {
        self.helpers.push(function);
        self.verified = false;
        self
    }

    /// Adds a helper that is never inlined.
    pub fn add_noinline_helper(&mut self, function: Function) -> &mut Self {
        self.never_inlined.push(self.helpers.len());
        self.add_helper(function)
    }

    /// For this project's front ends, whose input may write its own records to the printf buffer:
    /// adds an entry to the metadata that describes those.
    #[doc(hidden)]
    pub fn add_printf_format(&mut self, entry: String) {
        self.printf_formats.push(entry);
    }

    /// Adds a variable in LDS or in device memory.
    pub fn add_variable(&mut self, variable: Variable) -> &mut Self {
        self.variables.push(variable);
        self
    }

    /// Says that the functions added so far would pass Cranelift's verifier, which release builds
    /// then skip. It is for this project's front ends, which check types and dominance themselves.
    #[doc(hidden)]
    pub fn assume_verified(&mut self) {
        self.verified = true;
    }

    /// The kernels, in the order in which they were added.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The helpers, in the order in which they were added.
    pub fn helpers(&self) -> &[Function] {
        &self.helpers
    }

    /// The variables, in the order in which they were added.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// One of [`Self::functions`].
    pub(crate) fn function(&self, index: usize) -> Option<&Function> {
        let kernel = self.kernels.get(index).map(Kernel::function);
        kernel.or_else(|| self.helpers.get(index - self.kernels.len()))
    }

    pub(crate) fn is_never_inlined(&self, function: usize) -> bool {
        let helper = function.checked_sub(self.kernels.len());
        helper.is_some_and(|helper| self.never_inlined.binary_search(&helper).is_ok())
    }

    /// The kernels' functions, and then the helpers.
    pub(crate) fn functions(&self) -> impl Iterator<Item = &Function> {
        self.kernels.iter().map(Kernel::function).chain(&self.helpers)
    }
}

impl From<Kernel> for Module {
    fn from(kernel: Kernel) -> Self {
        Self { kernels: vec![kernel], ..Self::default() }
    }
}
