//! Internal to cranelift-amdgpu: proves its ISLE rules, and the analysis that they rely on.
//!
//! `rules` walks each rule with symbolic operands and sets goals, which `solver` decides. `ranges`
//! does the same for the Rust source of the transfer functions. docs/correctness.md says what is
//! proved and what is trusted, and docs/proofs.md how contracts are written.

mod ranges;
mod report;
mod rules;
mod solver;
mod survey;
mod term;

pub use ranges::prove_transfer_functions;
pub use report::{Family, Finding, Tally, Verdict};
pub use rules::{Datum, RuleSet, Trial, Type};
pub use solver::Solver;
pub use survey::survey;
pub use term::Term;
