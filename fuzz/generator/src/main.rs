//! Runs the fuzz targets on seeded input, with stable Rust and no instrumentation.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use clap::{Args, Parser as _, ValueEnum};
use cranelift_amdgpu::Target;
use generator::clif::{self, Focus};
use generator::llvm::{self, Host};
use generator::parsers::Parser;
use generator::{Failure, completed, seeded_bytes};

#[derive(clap::Parser)]
#[command(about)]
enum Command {
    /// Compares generated CLIF kernels with the interpreter, and saves failures, reduced.
    Kernels {
        /// All of them in turn, if none is given.
        focus: Vec<Focus>,
        #[command(flatten)]
        search: Search,
    },
    /// Compares generated LLVM IR kernels with LLVM's code for the host, and saves failures, reduced.
    LlvmKernels {
        #[command(flatten)]
        search: Search,
    },
    /// Feeds a parser damaged input, and saves what makes it panic.
    Parser {
        parser: Parser,
        #[command(flatten)]
        search: Search,
    },
    /// Checks saved cases, and writes the code object of each beside it.
    Replay { cases: Vec<PathBuf> },
    /// Prints the reduced case for an input that `cargo fuzz` has saved.
    Reduce { focus: Focus, artifact: PathBuf },
    /// Does the same for the `llvm_kernels` target.
    ReduceLlvm { artifact: PathBuf },
    /// Writes the code objects of generated kernels as SEED.hsaco, for other tools to judge.
    Sample {
        target: Target,
        directory: PathBuf,
        #[arg(long, default_value_t = 16)]
        count: u64,
    },
}

#[derive(Args)]
struct Search {
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Tries this many seeds, however long they take.
    #[arg(long, conflicts_with = "seconds")]
    count: Option<u64>,
    /// How many failures of one kind are saved.
    #[arg(long, default_value_t = 3)]
    keep: u64,
    /// The most time spent on reducing each.
    #[arg(long, default_value_t = 30)]
    reduce_seconds: u64,
    /// Where they are saved.
    #[arg(long, default_value = "target/findings")]
    findings: PathBuf,
}

impl Search {
    fn seeds(&self) -> impl Iterator<Item = u64> {
        let deadline = Instant::now() + Duration::from_secs(self.seconds);
        (self.first_seed..).take_while(move |seed| match self.count {
            Some(count) => seed - self.first_seed < count,
            None => Instant::now() < deadline,
        })
    }

    /// Checks the case of each seed, and says whether all passed.
    fn run<Case>(
        &self,
        extension: &str,
        generate: impl Fn(u64) -> Case,
        check: impl Fn(&Case) -> Result<(), Failure>,
        reduce: impl Fn(&Case, &Failure, Duration) -> Case,
    ) -> anyhow::Result<bool>
    where
        Case: Display,
    {
        // A panic is reported as a failure, and reducing it would print hundreds.
        std::panic::set_hook(Box::new(|_| {}));
        let (mut compared, mut failures) = (0, BTreeMap::<String, u64>::new());
        for seed in self.seeds() {
            let case = generate(seed);
            compared += 1;
            let Err(failure) = check(&case) else { continue };
            let count = failures.entry(failure.kind.clone()).or_default();
            *count += 1;
            if *count <= self.keep {
                let path = self.findings.join(format!("{seed}.{extension}"));
                println!("{}: {failure}", path.display());
                let case = reduce(&case, &failure, Duration::from_secs(self.reduce_seconds));
                let failure = check(&case).err().unwrap_or(failure).to_string();
                save(&path, format!("; {}\n{case}", failure.replace('\n', "\n; ")).as_bytes())?;
            }
        }
        failures.iter().for_each(|(kind, count)| println!("{count:>7} {kind}"));
        println!("{compared} kernels, {} failed", failures.values().sum::<u64>());
        Ok(failures.is_empty())
    }
}

/// The most time spent on reducing an input that `cargo fuzz` has saved.
const PATIENCE: Duration = Duration::from_secs(600);

fn main() -> anyhow::Result<ExitCode> {
    let is_clean = match Command::parse() {
        Command::Kernels { focus, search } => {
            let focuses = if focus.is_empty() { Focus::value_variants() } else { &focus };
            search.run("clif", |seed| generate(focuses, seed), clif::Case::check, clif::reduce)?
        }
        Command::LlvmKernels { search } => {
            let host = RefCell::new(Host::start()?);
            search.run(
                "ll",
                |seed| llvm::Case::generate(&seeded_bytes(seed)),
                |case| case.check(&mut host.borrow_mut()),
                |case, failure, patience| {
                    llvm::reduce(case, failure, patience, &mut host.borrow_mut())
                },
            )?
        }
        Command::Parser { parser, search } => parse(parser, &search)?,
        Command::Replay { cases } => replay(&cases)?,
        Command::Reduce { focus, artifact } => {
            let case = clif::Case::generate(focus, &completed(&fs::read(artifact)?));
            let failure = case.check().err().context("the case passes")?;
            print!("{}", clif::reduce(&case, &failure, PATIENCE));
            false
        }
        Command::ReduceLlvm { artifact } => {
            let case = llvm::Case::generate(&completed(&fs::read(artifact)?));
            let mut host = Host::start()?;
            let failure = case.check(&mut host).err().context("the case passes")?;
            print!("{}", llvm::reduce(&case, &failure, PATIENCE, &mut host));
            false
        }
        Command::Sample { target, directory, count } => {
            for seed in 0..count {
                let mut case = generate(Focus::value_variants(), seed);
                if !case.suits(target) {
                    continue;
                }
                case.setup.target = target;
                let object = case.compile().map_err(|failure| anyhow!("seed {seed}: {failure}"))?;
                save(&directory.join(format!("{seed}.hsaco")), &object)?;
            }
            true
        }
    };
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn generate(focuses: &[Focus], seed: u64) -> clif::Case {
    clif::Case::generate(focuses[seed as usize % focuses.len()], &seeded_bytes(seed))
}

fn parse(parser: Parser, search: &Search) -> anyhow::Result<bool> {
    let (mut tried, mut failed) = (0, 0);
    for seed in search.seeds() {
        let input = parser.seeded_input(seed);
        tried += 1;
        if catch_unwind(|| parser.check(&input)).is_err() {
            let path = search.findings.join(format!("{parser:?}-{seed}"));
            println!("{}", path.display());
            save(&path, &input)?;
            failed += 1;
            if failed >= search.keep {
                break;
            }
        }
    }
    println!("{tried} inputs, {failed} failed");
    Ok(failed == 0)
}

fn replay(paths: &[PathBuf]) -> anyhow::Result<bool> {
    let mut is_clean = true;
    for path in paths {
        let name = || path.display().to_string();
        let text = fs::read_to_string(path).with_context(name)?;
        let (object, verdict) = if path.extension().is_some_and(|extension| extension == "ll") {
            let case: llvm::Case = text.parse().with_context(name)?;
            (case.compile(), case.check(&mut Host::start()?))
        } else {
            let case: clif::Case = text.parse().with_context(name)?;
            (case.compile(), case.check())
        };
        if let Ok(object) = object {
            save(&path.with_extension("hsaco"), &object)?;
        }
        if let Err(failure) = verdict {
            println!("{}: {failure}", path.display());
            is_clean = false;
        }
    }
    Ok(is_clean)
}

fn save(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, contents).with_context(|| path.display().to_string())
}
