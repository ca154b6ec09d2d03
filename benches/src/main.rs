//! `versus`: compares the compiler with LLVM and with the host.

use clap::Parser;
use cranelift_amdgpu_benches::{accuracy, builtins, corpus, ratios, suite};
use std::process::ExitCode;

/// Compares the compiler with LLVM and with the host.
#[derive(Parser)]
enum Command {
    /// Check that the host, LLVM's code and ours agree on the benchmark kernels
    Agree(suite::agree::Command),
    /// Print compile time and code quality for the benchmark kernels, ours beside LLVM's
    Table(suite::table::Command),
    /// Run every kernel of a directory of LLVM IR files, and compare memory with LLVM's code
    Corpus(corpus::Command),
    /// Measure the math library's worst errors against the host's `long double`
    Accuracy(accuracy::Command),
    /// Compare every overload of OpenCL's built-ins with ROCm's device libraries
    Builtins(builtins::Command),
    /// Measure compile time from `ir::Function`, its growth, peak memory and the emulator's speed
    Ratios(ratios::Command),
    #[command(hide = true)]
    PeakMemory(ratios::PeakMemory),
    #[command(hide = true)]
    FirstCompile(ratios::FirstCompile),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Agree(command) => command.run(),
        Command::Table(command) => command.run(),
        Command::Corpus(command) => command.run(),
        Command::Accuracy(command) => command.run(),
        Command::Builtins(command) => command.run(),
        Command::Ratios(command) => command.run(),
        Command::PeakMemory(command) => command.run(),
        Command::FirstCompile(command) => command.run(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
