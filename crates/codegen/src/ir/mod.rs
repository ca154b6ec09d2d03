//! What the passes work on, and the helpers that edit it.

pub(crate) mod context;
pub(crate) mod convention;
pub(crate) mod copy;
pub(crate) mod declare;
pub(crate) mod division;
pub(crate) mod edges;
pub(crate) mod edit;
pub(crate) mod effects;
pub(crate) mod inline;
pub(crate) mod isle;
pub(crate) mod memory;
pub(crate) mod mir;
pub(crate) mod narrow_floats;
pub(crate) mod promises;
pub(crate) mod saturate;
pub(crate) mod ssa;
pub(crate) mod symbols;
pub(crate) mod update;
pub(crate) mod verify;
