//! The optimiser, from CLIF to CLIF. Leaving out any of its passes still gives right code.

pub(crate) mod dead_code;
pub(crate) mod lds_addresses;
pub(crate) mod optimiser;
pub(crate) mod short_division;
pub(crate) mod slots;
pub(crate) mod unroll;
pub(crate) mod wave_atomics;
