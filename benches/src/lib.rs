//! Measures the compiler, and has others judge it: the host's C compiler and library, and LLVM.
//!
//! The `versus` command has a subcommand for each public module that has a `Command`.

pub mod accuracy;
pub mod builtins;
pub mod corpus;
pub mod element;
mod graphs;
pub mod llvm;
pub mod ours;
pub mod ratios;
pub mod suite;
pub mod synthetic;
pub mod tools;

use amdgpu_isa::Gpu;

/// The GPUs that a command works on.
#[derive(clap::Args)]
pub struct Targets {
    /// GPUs, separated by commas
    #[arg(long = "target", value_delimiter = ',', default_value = "gfx1100,gfx942")]
    pub gpus: Vec<Gpu>,
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
