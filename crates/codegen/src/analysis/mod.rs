//! One answer to each question about a function. An analysis reads and never edits.

pub(crate) mod arithmetic;
pub(crate) mod graph;
mod order;
pub(crate) mod pointers;
pub(crate) mod uniformity;
pub(crate) mod uses;
