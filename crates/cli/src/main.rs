//! `clif-amdgpu`: compiles, runs, tests and inspects kernels for AMD GPUs.
//!
//! The exit status is 0, 1 for bad input or a failed run, or 2 for bad usage.

mod compile;
mod input;
mod inspect;
mod options;
mod output;
mod run;
mod runtest;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Compiles Cranelift IR and LLVM IR to AMD GPU code objects, and runs them.
#[derive(Parser)]
#[command(name = "clif-amdgpu", version)]
enum Command {
    /// Compile a .clif or .ll file.
    Compile(compile::Arguments),
    /// Run one kernel of a .clif, .ll or .hsaco file.
    Run(run::Arguments),
    /// Check the `; run:` lines of .clif files, with uniform and with per-lane arguments.
    Test(runtest::Arguments),
    /// Print a code object as assembly.
    Disasm {
        /// A code object from any compiler.
        #[arg(value_name = "FILE.hsaco")]
        file: PathBuf,
    },
    /// Look for missing waits, hazards and bad descriptors on every path through a code object.
    Check {
        /// A code object from any compiler.
        #[arg(value_name = "FILE.hsaco")]
        file: PathBuf,
    },
    /// List the supported GPUs.
    Targets,
}

fn main() -> ExitCode {
    let succeed = |()| ExitCode::SUCCESS;
    let outcome = match Command::parse() {
        Command::Compile(arguments) => compile::main(&arguments).map(succeed),
        Command::Run(arguments) => run::main(&arguments).map(succeed),
        Command::Test(arguments) => runtest::main(&arguments),
        Command::Disasm { file } => inspect::disassemble(&file).map(succeed),
        Command::Check { file } => inspect::check(&file),
        Command::Targets => inspect::list_targets().map(succeed),
    };
    outcome.unwrap_or_else(|error| {
        // If standard error is closed too, there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        ExitCode::FAILURE
    })
}
