//! The passes that remove, move and merge plain loads and stores.
//!
//! They see other work-items' writes only where the kernel synchronises, and never touch an atomic
//! or a volatile access. Each takes [`Locations`](crate::analysis::locations::Locations) that are
//! up to date.

pub(crate) mod defer;
pub(crate) mod keep_in_register;
pub(crate) mod lift;
pub(crate) mod reuse;
pub(crate) mod widen;
