//! One answer to each question about a function. An analysis reads and never edits.

pub(crate) mod bases;
pub(crate) mod counters;
pub(crate) mod graph;
pub(crate) mod locations;
mod node_sets;
mod order;
pub(crate) mod path;
pub(crate) mod pointers;
pub(crate) mod ranges;
pub(crate) mod sets;
pub(crate) mod sums;
pub(crate) mod uniformity;

use cranelift_codegen::ir::Function;

use crate::ir::symbols::Symbols;
use crate::{Kernel, Module};

/// A kernel without aliases, and what is known about it throughout.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub func: &'a Function,
    pub symbols: &'a Symbols,
    pub graph: &'a graph::Graph,
    pub ranges: &'a ranges::Ranges,
}
