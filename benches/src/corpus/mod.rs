//! Runs every kernel of a directory of LLVM IR files as LLVM compiles it and as we do, with
//! generated arguments, and compares the memory that they leave.

mod inputs;
mod ir;
mod judge;
mod listing;
mod run;
mod twin;

use crate::tools::{files_in, in_parallel, read_text};
use crate::{Targets, llvm, ours};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result, ensure};
use cranelift_amdgpu::OptLevel;
use inputs::Patterns;
use judge::Verdict;
use listing::Listing;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Command {
    /// A directory of .ll files, or one file
    path: PathBuf,
    #[command(flatten)]
    targets: Targets,
    /// Compile at -O0
    #[arg(long = "O0")]
    unoptimised: bool,
    /// Fail unless this percentage of the files compiles
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0)]
    min_compiled: f64,
    /// Print each file's instruction count beside LLVM's
    #[arg(long)]
    sizes: bool,
    /// Fail if a file has more than this many instructions for each of LLVM's
    #[arg(long, value_name = "RATIO")]
    max_ratio: Option<f64>,
    /// Fail unless atomics are native, offsets folded, constants inline and LDS loads paired
    #[arg(long)]
    rules: bool,
    /// Say why each skipped kernel was skipped
    #[arg(long)]
    verbose: bool,
    /// Keep the code objects in this directory
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Test the comparison itself: put LLVM's other instruction selector in our place
    #[arg(long)]
    global_isel: bool,
}

/// What became of a file that we compiled.
struct Report {
    verdicts: Vec<(String, Verdict)>,
    /// Ours and LLVM's.
    instructions: Option<[usize; 2]>,
    broken_rules: Vec<String>,
}

/// The outer error stops the command. The inner one is our compiler's refusal.
type FileOutcome = Result<Result<Report>>;

impl Command {
    pub fn run(&self) -> Result<()> {
        let files =
            if self.path.is_dir() { files_in(&self.path, "ll")? } else { vec![self.path.clone()] };
        let patterns = Patterns::new();
        let mut failures = 0;
        for &gpu in &self.targets.gpus {
            let outcomes = in_parallel(&files, |path| {
                self.examine(path, gpu, &patterns).with_context(|| path.display().to_string())
            });
            let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
            failures += self.summarise(gpu, &files, &outcomes);
        }
        ensure!(failures == 0, "{failures} checks failed");
        Ok(())
    }

    fn examine(&self, path: &Path, gpu: Gpu, patterns: &Patterns) -> FileOutcome {
        let (name, text) = (file_name(path), read_text(path)?);
        let level = if self.unoptimised { OptLevel::None } else { OptLevel::Speed };
        let theirs = llvm::compile(&text, gpu, &["-O2"])?;
        let compiled = match self.global_isel {
            true => llvm::compile(&text, gpu, &["-O2", "-global-isel"]),
            false => ours::compile(&name, &text, gpu, level),
        };
        let ours = match compiled {
            Ok(code_object) => code_object,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Some(directory) = &self.keep {
            fs::create_dir_all(directory)?;
            fs::write(directory.join(format!("{name}.{gpu}.llvm.hsaco")), &theirs)?;
            fs::write(directory.join(format!("{name}.{gpu}.ours.hsaco")), &ours)?;
        }

        let reprinted = llvm::reprint(&text)?;
        let kernels = ir::kernels(&reprinted);
        let verdicts = judge::verdicts(gpu, patterns, &reprinted, &kernels, [&theirs, &ours]);
        let verdicts = kernels.iter().map(|kernel| kernel.name.clone()).zip(verdicts).collect();
        let mut report = Report { verdicts, instructions: None, broken_rules: Vec::new() };
        if self.sizes || self.rules || self.max_ratio.is_some() {
            let (ours, theirs) = (llvm::disassemble(&ours)?, llvm::disassemble(&theirs)?);
            let (ours, theirs) = (Listing::parse(&ours), Listing::parse(&theirs));
            report.instructions = Some([ours.count(&kernels), theirs.count(&kernels)]);
            if self.rules {
                report.broken_rules = ours.broken_rules(&theirs, &kernels);
            }
        }
        Ok(Ok(report))
    }

    /// Prints the findings and the totals, and returns how many checks failed.
    fn summarise(&self, gpu: Gpu, files: &[PathBuf], outcomes: &[Result<Report>]) -> usize {
        let (mut failures, mut instructions) = (0, [0, 0]);
        let mut tally = BTreeMap::<&str, usize>::new();
        for (path, outcome) in files.iter().zip(outcomes) {
            let place = format!("{gpu} {}", file_name(path));
            match outcome {
                Err(refusal) => {
                    let refusal = format!("{refusal:#}");
                    failures += usize::from(refusal.starts_with(ours::PANICKED));
                    println!("{place}: refused: {}", refusal.lines().next().unwrap_or_default());
                }
                Ok(report) => {
                    failures += self.print_findings(&place, report);
                    for (_, verdict) in &report.verdicts {
                        *tally.entry(verdict.heading()).or_default() += 1;
                    }
                    let [ours, theirs] = report.instructions.unwrap_or_default();
                    instructions = [instructions[0] + ours, instructions[1] + theirs];
                }
            }
        }
        let compiled = outcomes.iter().flatten().count();
        let share = 100.0 * compiled as f64 / files.len() as f64;
        let kernels: usize = tally.values().sum();
        println!(
            "{gpu}: {compiled} of {} files compile ({share:.1}%), with {kernels} kernels",
            files.len()
        );
        for (heading, count) in tally {
            println!("{count:6} {heading}");
        }
        if let [ours, theirs @ (1..)] = instructions {
            println!("{ours:6} instructions, {:.3} times LLVM's", ours as f64 / theirs as f64);
        }
        failures + usize::from(share < self.min_compiled)
    }

    fn print_findings(&self, place: &str, report: &Report) -> usize {
        let mut failures = report.broken_rules.len();
        for (kernel, verdict) in &report.verdicts {
            match verdict {
                Verdict::Wrong(how) => {
                    failures += 1;
                    println!("{place} @{kernel}: WRONG: {how}");
                }
                Verdict::Skipped(_, detail) if self.verbose => {
                    println!("{place} @{kernel}: {}: {detail}", verdict.heading());
                }
                _ => {}
            }
        }
        for rule in &report.broken_rules {
            println!("{place} {rule}");
        }
        if let Some([ours, theirs @ (1..)]) = report.instructions {
            let ratio = ours as f64 / theirs as f64;
            let too_long = self.max_ratio.is_some_and(|limit| ratio > limit);
            failures += usize::from(too_long);
            if too_long || self.sizes {
                let flag = if too_long { " TOO LONG" } else { "" };
                println!("{place}: {ours} instructions to LLVM's {theirs}: {ratio:.3}{flag}");
            }
        }
        failures
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
