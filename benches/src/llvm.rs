//! LLVM 22's tools: the compiler that we race and are judged by.

use crate::tools::{cached, in_repository, output_of, run_c};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result};
use std::process::Command;
use std::time::{Duration, Instant};

pub const TRIPLE: &str = "-mtriple=amdgcn-amd-amdhsa";

fn llc(gpu: Gpu, flags: &[&str]) -> Command {
    let mut llc = Command::new("llc-22");
    llc.args([TRIPLE, &format!("-mcpu={}", gpu.name()), "-filetype=obj"]).args(flags);
    // A crash is reported sooner without a backtrace.
    llc.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    llc
}

/// The linked code object that `llc` makes with these flags.
pub fn compile(text: &str, gpu: Gpu, flags: &[&str]) -> Result<Vec<u8>> {
    cached(("llc", text, gpu.name(), flags), || {
        link(&output_of(&mut llc(gpu, flags), text.as_bytes())?)
    })
}

pub fn link(object: &[u8]) -> Result<Vec<u8>> {
    output_of(Command::new("ld.lld-22").args(["-shared", "/dev/stdin", "-o", "-"]), object)
}

/// The module after `opt -O2` for this GPU.
pub fn optimise(text: &str, gpu: Gpu) -> Result<String> {
    let flags = [TRIPLE, &format!("-mcpu={}", gpu.name()), "-O2", "-S"];
    let print = || output_of(Command::new("opt-22").args(flags), text.as_bytes());
    Ok(String::from_utf8(cached(("opt", text, flags), print)?)?)
}

/// The module after `opt`'s `passes`, in today's spelling, with no debug records.
pub fn reprint(text: &str, passes: &str) -> Result<String> {
    let flags = [TRIPLE, "-S", "-strip-debug", &format!("-passes={passes}")];
    let print = || output_of(Command::new("opt-22").args(flags), text.as_bytes());
    let key = ("opt", text, passes);
    Ok(String::from_utf8(cached(key, print)?)?)
}

pub fn disassemble(code_object: &[u8]) -> Result<String> {
    let list = || output_of(Command::new("llvm-objdump-22").args(["-d", "-"]), code_object);
    Ok(String::from_utf8(cached(("objdump", code_object), list)?)?)
}

/// How long `llc -O2` takes from text to an unlinked object, in a process that is already warm.
///
/// It is the difference between compiling once and many times, so start-up doesn't count.
pub fn compile_time(text: &str, gpu: Gpu) -> Result<Duration> {
    const REPEATS: u32 = 10;
    const ATTEMPTS: usize = 3;
    // Each compilation reads the input anew, which standard input would not allow.
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let fastest = |compilations: u32| -> Result<Duration> {
        let flags = ["-O2", &format!("-time-compilations={compilations}"), "-o", "/dev/null"];
        (0..ATTEMPTS).try_fold(Duration::MAX, |best, _| {
            let start = Instant::now();
            output_of(llc(gpu, &flags).arg(file.path()), &[])?;
            Ok(best.min(start.elapsed()))
        })
    };
    Ok(fastest(1 + REPEATS)?.saturating_sub(fastest(1)?) / REPEATS)
}

/// How long `opt -O2` and `llc -O2` take as one job of a warm process, and the unlinked object.
pub fn time_opt_and_llc(text: &str, gpu: Gpu) -> Result<(Duration, Vec<u8>)> {
    let mut config = Command::new("llvm-config-22");
    let flags =
        String::from_utf8(output_of(config.args(["--cflags", "--ldflags", "--libs"]), &[])?)?;
    let mut flags: Vec<_> = flags.split_whitespace().map(String::from).collect();
    flags.push(format!("-DGPU={:?}", gpu.name()));
    let output = run_c(&in_repository("benches/host/time_llvm.c"), &flags, text.as_bytes())?;
    let (nanoseconds, object) = output.split_first_chunk().context("no time was written")?;
    Ok((Duration::from_nanos(u64::from_ne_bytes(*nanoseconds)), object.into()))
}
