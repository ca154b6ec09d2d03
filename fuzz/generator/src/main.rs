//! Runs the fuzz targets on seeded input, with stable Rust and no instrumentation.

use std::collections::BTreeMap;
use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use clap::{Args, Parser as _, ValueEnum};
use cranelift_amdgpu::Target;
use generator::parsers::Parser;
use generator::{Case, Focus, reduce, seeded_bytes};

#[derive(clap::Parser)]
#[command(about)]
enum Command {
    /// Compares generated kernels with the interpreter, and saves failures, reduced.
    Kernels {
        /// All of them in turn, if none is given.
        focus: Vec<Focus>,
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
        (self.first_seed..).take_while(move |_| Instant::now() < deadline)
    }
}

fn main() -> anyhow::Result<ExitCode> {
    let is_clean = match Command::parse() {
        Command::Kernels { focus, search } if focus.is_empty() => {
            kernels(Focus::value_variants(), &search)?
        }
        Command::Kernels { focus, search } => kernels(&focus, &search)?,
        Command::Parser { parser, search } => parse(parser, &search)?,
        Command::Replay { cases } => replay(&cases)?,
        Command::Reduce { focus, artifact } => {
            let case = Case::generate(focus, &fs::read(artifact)?);
            let failure = case.check().err().context("the case passes")?;
            print!("{}", reduced(&case, &failure, Duration::from_secs(600)));
            false
        }
        Command::Sample { target, directory, count } => {
            for seed in 0..count {
                let case = Case { target, ..generate(Focus::value_variants(), seed) };
                let object = case.compile().map_err(|failure| anyhow!("seed {seed}: {failure}"))?;
                save(&directory.join(format!("{seed}.hsaco")), &object)?;
            }
            true
        }
    };
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn generate(focuses: &[Focus], seed: u64) -> Case {
    Case::generate(focuses[seed as usize % focuses.len()], &seeded_bytes(seed))
}

fn kernels(focuses: &[Focus], search: &Search) -> anyhow::Result<bool> {
    // A panic is reported as a failure, and reducing it would print hundreds.
    std::panic::set_hook(Box::new(|_| {}));
    let (mut compared, mut failures) = (0, BTreeMap::<String, u64>::new());
    for seed in search.seeds() {
        let case = generate(focuses, seed);
        compared += 1;
        let Err(failure) = case.check() else { continue };
        let count = failures.entry(failure.kind.clone()).or_default();
        *count += 1;
        if *count <= search.keep {
            let path = search.findings.join(format!("{seed}.clif"));
            println!("{}: {failure}", path.display());
            save(
                &path,
                reduced(&case, &failure, Duration::from_secs(search.reduce_seconds)).as_bytes(),
            )?;
        }
    }
    failures.iter().for_each(|(kind, count)| println!("{count:>7} {kind}"));
    println!("{compared} kernels, {} failed", failures.values().sum::<u64>());
    Ok(failures.is_empty())
}

fn reduced(case: &Case, failure: &generator::Failure, patience: Duration) -> String {
    let case = reduce(case, failure, patience);
    let failure = case.check().err().unwrap_or(failure.clone());
    format!("; {}\n{case}", failure.to_string().replace('\n', "\n; "))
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
        let case: Case =
            fs::read_to_string(path)?.parse().with_context(|| path.display().to_string())?;
        if let Ok(object) = case.compile() {
            save(&path.with_extension("hsaco"), &object)?;
        }
        if let Err(failure) = case.check() {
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
