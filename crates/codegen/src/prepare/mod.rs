//! From a kernel as its author wrote it to one checked function. These passes run at -O0 too.

mod bodies;
mod call_graph;
mod calls;
pub(crate) mod check;
pub(crate) mod control_flow;
mod declarations;
mod dynamic_stack;
pub(crate) mod function_pointers;
mod irreducible;
pub(crate) mod link;
mod names;
pub(crate) mod narrow_stack;
pub(crate) mod operations;
mod printf;
mod switches;
