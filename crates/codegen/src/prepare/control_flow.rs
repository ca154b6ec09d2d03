//! Control flow: from any CLIF graph to one that a wave can walk with lane masks.

use super::{irreducible, switches};
use crate::Error;
use crate::ir::context::Context;
use crate::ir::edges;
use crate::ir::edit::resolve_aliases;

/// Rewrites the function until it has the shape that [`Graph`](crate::analysis::graph::Graph)
/// describes, and computes that graph.
pub(crate) fn run(cx: &mut Context) -> Result<bool, Error> {
    let Context { func, graph, .. } = cx;
    if func.dfg.values().any(|value| func.dfg.value_is_alias(value)) {
        resolve_aliases(func);
    }
    switches::expand(func);
    if !edges::try_normalise(func, graph) {
        irreducible::add_dispatchers(func);
        edges::normalise(func, graph);
    }
    Ok(true)
}
