//! Control flow: from any CLIF graph to one that a wave can walk with lane masks.

use cranelift_codegen::ir::Function;

use super::{irreducible, switches};
use crate::analysis::graph::{Graph, Irregularity};
use crate::ir::edges;

/// Rewrites `func` until it has the shape that [`Graph`] describes, and computes that graph.
pub(crate) fn normalise(func: &mut Function, graph: &mut Graph) {
    switches::expand(func);
    // At most three rounds: each repair is complete, and neither undoes the one before it.
    while let Err(irregularity) = graph.compute(func) {
        match irregularity {
            Irregularity::Irreducible => irreducible::add_dispatchers(func),
            Irregularity::SharedEdges(groups) => {
                groups.iter().for_each(|edges| edges::funnel(func, edges));
            }
        }
    }
}
