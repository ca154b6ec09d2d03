//! A short run of every fuzz target, and the cases that they have found.

use std::fs;
use std::path::Path;

use clap::ValueEnum;
use cranelift_amdgpu::OptLevel;
use generator::parsers::Parser;
use generator::{Failure, Focus, Setup, clif, differential, llvm, seeded_bytes};

#[test]
fn generated_kernels_agree_with_the_interpreter() {
    for &focus in Focus::value_variants() {
        let count = if focus == Focus::Rules { 300 } else { 40 };
        (0..count).for_each(|seed| differential(focus, &seeded_bytes(seed)));
        // The choices may run out anywhere.
        for length in 0..6 {
            let case = clif::Case::generate(focus, &seeded_bytes(0)[..length * 10]);
            case.check().unwrap_or_else(|failure| panic!("{failure}\n{case}"));
        }
    }
}

#[test]
fn a_case_compiles_the_same_from_its_text() {
    for seed in 0..10 {
        let case = clif::Case::generate(Focus::Memory, &seeded_bytes(seed));
        let read: clif::Case = case.to_string().parse().unwrap();
        assert!(read.compile().unwrap() == case.compile().unwrap(), "{case}");
    }
}

#[test]
fn parsers_survive_damaged_input() {
    for &parser in Parser::value_variants() {
        (0..20).for_each(|seed| parser.check(&parser.seeded_input(seed)));
    }
}

#[test]
fn generated_llvm_ir_gives_the_same_at_both_levels() {
    for seed in 0..30 {
        let mut case = llvm::Case::generate(&seeded_bytes(seed));
        (case.goes_through_opt, case.setup.opt_level) = (false, OptLevel::Speed);
        let unoptimised = Setup { opt_level: OptLevel::None, ..case.setup.clone() };
        case.check_against(unoptimised).unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_ir_from_input_that_runs_out_agrees_with_the_host() {
    let mut host = llvm::Host::start().unwrap();
    for length in 0..30 {
        let case = llvm::Case::generate(&seeded_bytes(length as u64)[..length * 10]);
        case.check(&mut host).unwrap_or_else(|failure| panic!("{failure}\n{case}"));
    }
}

#[test]
fn past_findings_in_clif_stay_fixed() {
    on_every_family("clif", |text, setup| clif::Case { setup, ..text.parse().unwrap() }.check());
}

#[test]
#[ignore = "needs LLVM 22"]
fn past_findings_in_llvm_ir_stay_fixed() {
    let mut host = llvm::Host::start().unwrap();
    on_every_family("ll", |text, setup| {
        let mut case: llvm::Case = text.parse().unwrap();
        case.setup = setup;
        case.check(&mut host)
    });
}

/// Checks each saved case with this extension, at both levels.
fn on_every_family(extension: &str, mut check: impl FnMut(&str, Setup) -> Result<(), Failure>) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../regressions");
    let mut paths: Vec<_> = fs::read_dir(directory).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty());
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        for target in Setup::families() {
            for opt_level in [OptLevel::None, OptLevel::Speed] {
                let setup = Setup { target, opt_level, ..text.parse().unwrap() };
                if let Err(failure) = check(&text, setup) {
                    panic!("{} on {} at {opt_level:?}: {failure}", path.display(), target.name());
                }
            }
        }
    }
}
