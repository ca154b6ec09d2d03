//! From CLIF to CLIF, for what the GPU lacks.

pub(crate) mod atomics;
pub(crate) mod composites;
pub(crate) mod int128;
mod math;
pub(crate) mod routines;
pub(crate) mod vectors;
pub(crate) mod waterfall;
pub(crate) mod wide;
