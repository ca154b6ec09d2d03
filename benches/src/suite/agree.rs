//! Three-way agreement. The host decides; LLVM's code tests the emulator; ours tests the compiler.

use super::{Arguments, Benchmark, Selection};
use crate::tools::{in_parallel, in_repository, output_of};
use crate::{Targets, ours};
use amdgpu_isa::Gpu;
use anyhow::{Result, ensure};
use cranelift_amdgpu::{OptLevel, Options};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, process};

/// Who makes the code that is compared with the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Leg {
    Llvm,
    O0,
    O2,
    /// -O2, with regalloc2 allocating every value.
    FullRegalloc2,
    /// Compiled for the sanitizer, which must find nothing. It prints how much slower that runs.
    Sanitize,
}

#[derive(clap::Args)]
pub struct Command {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub targets: Targets,
    /// Whose code to run: LLVM's, or ours at either level
    #[arg(long, value_delimiter = ',', default_value = "llvm,o0,o2")]
    pub legs: Vec<Leg>,
    /// Also have LLVM look for missing waits and hazard fixes in our code
    #[arg(long)]
    pub mircheck: bool,
    /// Keep the code objects in this directory
    #[arg(long, value_name = "DIR")]
    pub keep: Option<PathBuf>,
}

impl Command {
    pub fn run(&self) -> Result<()> {
        let temporary = tempfile::tempdir()?;
        let directory = self.keep.as_deref().unwrap_or(temporary.path());
        fs::create_dir_all(directory)?;

        let (mut runs, mut failures) = (0, Vec::new());
        for &gpu in &self.targets.gpus {
            let benchmarks = self.selection.load(gpu)?;
            runs += benchmarks.len() * self.legs.len();
            for found in in_parallel(&benchmarks, |kernel| self.failures(kernel, gpu, directory)) {
                failures.extend(found?);
            }
        }
        for failure in &failures {
            println!("{failure}");
        }
        println!("{} of {runs} runs agree with the host", runs - failures.len());
        ensure!(failures.is_empty(), "{} runs failed", failures.len());
        Ok(())
    }

    fn failures(&self, benchmark: &Benchmark, gpu: Gpu, directory: &Path) -> Result<Vec<String>> {
        let expected = benchmark.run_on_host()?;
        let mut failures = Vec::new();
        for &leg in &self.legs {
            let form = if benchmark.is_raw { ".raw" } else { "" };
            let label = format!("{}{form}.{}.{leg:?}", benchmark.name, gpu.name());
            let path = directory.join(format!("{label}.hsaco"));
            if let Err(error) = self.run_leg(benchmark, gpu, leg, &expected, &path) {
                failures.push(format!("{label}: {error:#}"));
            }
        }
        Ok(failures)
    }

    fn run_leg(
        &self,
        benchmark: &Benchmark,
        gpu: Gpu,
        leg: Leg,
        expected: &Arguments,
        path: &Path,
    ) -> Result<()> {
        let compile = |level| ours::compile(&benchmark.ir, gpu, level);
        let code_object = match leg {
            Leg::Llvm => benchmark.compile_with_llvm(gpu)?,
            Leg::O0 => compile(OptLevel::None)?,
            Leg::O2 => compile(OptLevel::Speed)?,
            Leg::FullRegalloc2 => {
                ours::compile_with(&benchmark.ir, gpu, Options::new().with_full_regalloc2(true))?
            }
            Leg::Sanitize => {
                ours::compile_with(&benchmark.ir, gpu, Options::new().with_sanitizer(true))?
            }
        };
        fs::write(path, &code_object)?;
        benchmark.compare(expected, &benchmark.emulate(&code_object, gpu)?.0)?;
        if leg == Leg::Sanitize {
            let started = Instant::now();
            benchmark.emulate(&code_object, gpu)?;
            let plain = started.elapsed();
            let actual = benchmark.sanitize(&code_object, gpu)?;
            let ratio = (started.elapsed() - plain).div_duration_f64(plain);
            println!("{}: {ratio:.1} times as long with the sanitizer", benchmark.name);
            benchmark.compare(expected, &actual)?;
        }
        let check = if leg == Leg::Llvm { amdgpu_emu::check_llvm_22 } else { amdgpu_emu::check };
        let findings = ours::findings(&code_object, check)?;
        ensure!(findings.is_empty(), "{}", findings.join("; "));
        if self.mircheck && leg != Leg::Llvm {
            let mut mircheck = process::Command::new(in_repository("tools/mircheck/mircheck.py"));
            output_of(mircheck.arg(gpu.name()).arg(path), &[])?;
        }
        Ok(())
    }
}
