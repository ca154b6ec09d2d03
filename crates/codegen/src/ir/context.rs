//! What every CLIF pass is given.

use cranelift_codegen::ir::Function;

use crate::analysis::Subject;
use crate::analysis::graph::Graph;
use crate::analysis::ranges::Ranges;
use crate::ir::symbols::Symbols;
use crate::{Kernel, Module};

/// The kernel that the passes edit. Between passes it has no aliases, and its graph is valid.
pub(crate) struct Context<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub func: &'a mut Function,
    pub symbols: &'a mut Symbols,
    pub graph: &'a mut Graph,
    pub ranges: &'a mut Ranges,
}

impl Context<'_> {
    pub fn subject(&self) -> Subject<'_> {
        let Self { module, kernel, func, symbols, graph, ranges } = self;
        Subject { module, kernel, func, symbols, graph, ranges }
    }
}
