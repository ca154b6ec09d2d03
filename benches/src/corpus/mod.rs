//! Runs every kernel of a directory of LLVM IR files as LLVM compiles it and as we do, with
//! generated arguments, and compares the memory that they leave.

mod inputs;
mod ir;
mod judge;
mod listing;
mod run;
mod twin;

pub use judge::{Agreement, Reason, Verdict};

use crate::tools::{files_in, in_parallel, read_text};
use crate::{Targets, llvm, ours};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result, ensure};
use cranelift_amdgpu::{OptLevel, Options};
use inputs::Patterns;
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
    /// Have regalloc2 allocate every value
    #[arg(long)]
    full_regalloc2: bool,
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
    /// The static checker's findings, and broken rules.
    complaints: Vec<String>,
}

/// The outer error stops the command. The inner one is our compiler's refusal.
type Refusable<Output> = Result<Result<Output>>;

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

    fn examine(&self, path: &Path, gpu: Gpu, patterns: &Patterns) -> Refusable<Report> {
        let (name, text) = (file_name(path), read_text(path)?);
        let mut code_objects = match self.compile_both(&text, gpu)? {
            Ok(code_objects) => code_objects,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut module = llvm::reprint(&ir::without_target_attributes(&text), "verify")?;
        let (mut instructions, mut complaints) =
            (None, ours::findings(&code_objects[1], amdgpu_emu::check)?);
        if self.sizes || self.rules || self.max_ratio.is_some() {
            let kernels = ir::kernels(&module);
            let [theirs, ours] =
                [llvm::disassemble(&code_objects[0])?, llvm::disassemble(&code_objects[1])?];
            let (ours, theirs) = (Listing::parse(&ours), Listing::parse(&theirs));
            instructions = Some([ours.count(&kernels), theirs.count(&kernels)]);
            if self.rules {
                complaints.extend(ours.broken_rules(&theirs, &kernels));
            }
        }

        if let Some(refined) = ir::with_valid_pointers(&module) {
            code_objects = self.compile_both(&refined, gpu)?.context("with valid pointers")?;
            module = refined;
        }
        let [theirs, ours] = code_objects;
        if let Some(directory) = &self.keep {
            fs::create_dir_all(directory)?;
            fs::write(directory.join(format!("{name}.{gpu}.llvm.hsaco")), &theirs)?;
            fs::write(directory.join(format!("{name}.{gpu}.ours.hsaco")), &ours)?;
        }
        let kernels = ir::kernels(&module);
        let verdicts = judge::verdicts(gpu, patterns, &module, &kernels, [&theirs, &ours]);
        let verdicts = kernels.iter().map(|kernel| kernel.name.clone()).zip(verdicts).collect();
        Ok(Ok(Report { verdicts, instructions, complaints }))
    }

    /// LLVM's code object and ours.
    fn compile_both(&self, text: &str, gpu: Gpu) -> Refusable<[Vec<u8>; 2]> {
        let portable = ir::without_target_attributes(text);
        let theirs = llvm::compile(&portable, gpu, &["-O2"])?;
        let level = if self.unoptimised { OptLevel::None } else { OptLevel::Speed };
        let options = Options::new().with_opt_level(level).with_full_regalloc2(self.full_regalloc2);
        let ours = match self.global_isel {
            true => llvm::compile(&portable, gpu, &["-O2", "-global-isel"]),
            false => ours::compile_with(text, gpu, options),
        };
        Ok(ours.map(|ours| [theirs, ours]))
    }

    /// Prints the findings and the totals, and returns how many checks failed.
    fn summarise(&self, gpu: Gpu, files: &[PathBuf], outcomes: &[Result<Report>]) -> usize {
        let (mut failures, mut instructions) = (0, [0, 0]);
        let mut tally = BTreeMap::<&str, usize>::new();
        for (path, outcome) in files.iter().zip(outcomes) {
            let place = format!("{gpu} {}", file_name(path));
            match outcome {
                Err(refusal) => {
                    failures += usize::from(refusal.is::<ours::Panicked>());
                    let refusal = format!("{refusal:#}");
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
        let mut failures = report.complaints.len();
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
        for complaint in &report.complaints {
            println!("{place} {complaint}");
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

/// A verdict on each kernel of an IR file, given LLVM's code object for it and another.
pub fn compare_code(text: &str, gpu: Gpu, code_objects: [&[u8]; 2]) -> Result<Vec<Verdict>> {
    let module = llvm::reprint(text, "verify")?;
    Ok(judge::verdicts(gpu, &Patterns::new(), &module, &ir::kernels(&module), code_objects))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
