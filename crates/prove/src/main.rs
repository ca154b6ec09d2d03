//! The prover's command line.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use cranelift_amdgpu_prove::{
    Family, Finding, RuleSet, Solver, Tally, Verdict, prove_transfer_functions, survey,
};

/// Proves ISLE rules with z3. Exits with 1 if one fails, and with 2 if it can't run.
#[derive(Parser)]
struct Arguments {
    /// A folder of lowering rules, with the simplifier's in `simplify`.
    folder: PathBuf,
    /// Only the rules whose place or term has this text, such as `int.isle:23` or `add64`.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Also fail if an integer rule has no proof, unless it is tagged `unproved`.
    #[arg(long)]
    strict: bool,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let sets = RuleSet::load(&arguments.folder)?;
    eprintln!("proving with {}", Solver::version()?);
    let wanted = |place: &str| arguments.only.as_ref().is_none_or(|text| place.contains(text));
    let mut findings: Vec<Finding> = Vec::new();
    for set in &sets {
        // Both sets have the shared file.
        let mut found = survey(set, &wanted)?;
        found.retain(|new| {
            !findings.iter().any(|old| (&old.file, old.line) == (&new.file, new.line))
        });
        findings.extend(found);
    }
    findings.extend(prove_transfer_functions(&sets[0], &wanted)?);

    let unproved = findings.iter().filter(|it| matches!(it.verdict, Verdict::Unproved(_)));
    let failed = findings.iter().filter(|it| matches!(it.verdict, Verdict::Failed { .. }));
    let lacking = || findings.iter().filter(|it| arguments.strict && it.lacks_proof());
    unproved.chain(failed).for_each(|finding| println!("{finding}"));
    lacking().for_each(|it| println!("{}:{}: `{}` needs a proof", it.file, it.line, it.name));
    for (family, name) in [
        (Family::Integer, "integer rules"),
        (Family::Other, "other rules"),
        (Family::Transfer, "transfer functions"),
    ] {
        println!("{name}: {}", findings.iter().filter(|it| it.family == family).collect::<Tally>());
    }
    let tally: Tally = findings.iter().collect();
    println!("{tally}");
    Ok(if tally.failed + lacking().count() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
