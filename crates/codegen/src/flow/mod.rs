//! Control flow: from any CLIF graph to one that a wave can walk with lane masks.

mod edit;
mod graph;
mod irreducible;
mod order;
mod switches;
mod uniformity;

use cranelift_codegen::ir::Function;

pub(crate) use graph::{Graph, Loop, Node, Terminator};
pub(crate) use uniformity::{Uniformity, Variation};

use graph::Irregularity;

/// Rewrites `func` until it has the shape that [`Graph`] describes, and computes that graph.
pub(crate) fn normalise(func: &mut Function, graph: &mut Graph) {
    switches::expand(func);
    // At most three rounds: each repair is complete, and neither undoes the one before it.
    while let Err(irregularity) = graph.compute(func) {
        match irregularity {
            Irregularity::Irreducible => irreducible::add_dispatchers(func),
            Irregularity::SharedEdges(groups) => {
                groups.iter().for_each(|edges| edit::funnel(func, edges));
            }
        }
    }
}
