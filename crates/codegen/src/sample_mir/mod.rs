//! MIR for the tests of the passes that take it.

pub mod random;
mod writer;

pub use writer::{Writer, ZERO, slice};
