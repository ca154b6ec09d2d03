//! Improvements to the selected instructions, before there are lane masks.

pub(crate) mod hoist;
pub(crate) mod merge;
pub(crate) mod prune;
pub(crate) mod sink;
#[cfg(test)]
mod tests;
