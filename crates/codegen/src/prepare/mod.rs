//! From a kernel as its author wrote it to one checked function. These passes run at -O0 too.

pub(crate) mod check;
pub(crate) mod control_flow;
mod irreducible;
pub(crate) mod link;
pub(crate) mod narrow_stack;
pub(crate) mod operations;
mod switches;
