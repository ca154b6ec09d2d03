//! A short run of every fuzz target, and the cases that they have found.

use std::fs;

use clap::ValueEnum;
use cranelift_amdgpu::OptLevel;
use generator::parsers::Parser;
use generator::{Case, Focus, differential, seeded_bytes};

#[test]
fn generated_kernels_agree_with_the_interpreter() {
    for &focus in Focus::value_variants() {
        let count = if focus == Focus::Rules { 300 } else { 40 };
        (0..count).for_each(|seed| differential(focus, &seeded_bytes(seed)));
        // A fuzzer starts from inputs that run out early.
        (0..6).for_each(|length| differential(focus, &seeded_bytes(0)[..length * 10]));
    }
}

#[test]
fn a_case_compiles_the_same_from_its_text() {
    for seed in 0..10 {
        let case = Case::generate(Focus::Memory, &seeded_bytes(seed));
        let read: Case = case.to_string().parse().unwrap();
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
fn past_findings_stay_fixed_on_every_family() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../regressions")).unwrap() {
        let path = entry.unwrap().path();
        let case: Case = fs::read_to_string(&path).unwrap().parse().unwrap();
        for target in Case::families() {
            for opt_level in [OptLevel::None, OptLevel::Speed] {
                if let Err(failure) = (Case { target, opt_level, ..case.clone() }).check() {
                    panic!("{} on {} at {opt_level:?}: {failure}", path.display(), target.name());
                }
            }
        }
    }
}
