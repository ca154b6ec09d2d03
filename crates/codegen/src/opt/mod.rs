//! The optimiser, from CLIF to CLIF. Leaving out any of its passes still gives right code.
//!
//! Each pass says whether it changed anything.

pub(crate) mod addresses;
pub(crate) mod dead_code;
pub(crate) mod hoist;
pub(crate) mod if_convert;
pub(crate) mod lds_addresses;
pub(crate) mod memory;
pub(crate) mod pair;
pub(crate) mod rotate;
pub(crate) mod short_division;
pub(crate) mod simplify;
pub(crate) mod slots;
pub(crate) mod thread;
pub(crate) mod unroll;
pub(crate) mod wave_atomics;
