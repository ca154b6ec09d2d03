//! The generators behind every fuzz target.
//!
//! [`clif`] and [`llvm`] turn any bytes into a valid kernel with one right result, and have someone
//! else's code say what that is. [`parsers`] has the targets that take the bytes as they are.

mod choices;
pub mod clif;
mod counting;
mod edges;
mod failure;
pub mod llvm;
pub mod parsers;
mod setup;

use clif::Case;
pub use clif::Focus;
pub use failure::Failure;
pub use setup::Setup;

/// What a differential fuzz target does with its input.
///
/// # Panics
///
/// If the kernel fails, with the case as text.
pub fn differential(focus: Focus, bytes: &[u8]) {
    let case = Case::generate(focus, &completed(bytes));
    if let Err(failure) = case.check() {
        panic!("{failure}\n{case}");
    }
}

/// A fuzzer's input, continued by the seeded bytes that its start chooses.
///
/// libFuzzer prefers short inputs, which alone would make kernels too small for most faults.
pub fn completed(bytes: &[u8]) -> Vec<u8> {
    let seed = bytes.iter().take(4).fold(0, |seed, &byte| seed << 8 | u64::from(byte));
    bytes.iter().copied().chain(seeded_bytes(seed).into_iter().skip(bytes.len())).collect()
}

/// Stands in for a fuzzer's input.
pub fn seeded_bytes(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 4096];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
