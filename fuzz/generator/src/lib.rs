//! The one generator behind every fuzz target.
//!
//! [`Case::generate`] turns any bytes into a valid kernel with a defined result, and a way to
//! compile and launch it. [`Case::check`] runs it lane by lane in `cranelift-interpreter`, runs its
//! code on the emulator, and compares memory. [`reduce`] makes a failing case small. [`parsers`]
//! has the targets that take the bytes as they are.

mod build;
mod case;
mod choices;
mod compare;
mod edges;
mod inputs;
pub mod parsers;
mod reduce;
mod reference;

pub use case::{Case, Focus};
pub use compare::Failure;
pub use reduce::reduce;

/// What a differential fuzz target does with its input.
///
/// # Panics
///
/// If the kernel fails, with the case as text.
pub fn differential(focus: Focus, bytes: &[u8]) {
    let case = Case::generate(focus, bytes);
    if let Err(failure) = case.check() {
        panic!("{failure}\n{case}");
    }
}

/// Stands in for a fuzzer's input.
pub fn seeded_bytes(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 4096];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
