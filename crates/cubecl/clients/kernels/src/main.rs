//! `cubek-kernels TARGET [--clang] [NAME...]` runs kernels of CubeCL's libraries on the emulator,
//! checks their results, and prints what they cost. With `--clang`, so does clang's code.

mod cases;
mod clang;
mod measure;
mod tensors;

use anyhow::{Context, Result, ensure};
use cranelift_amdgpu_cubecl::Target;
use cranelift_amdgpu_cubecl::harness::Cranelift;

use self::cases::CASES;
use self::clang::Clang;
use self::measure::{Cost, measure};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (target, rest) =
        arguments.split_first().context("usage: cubek-kernels TARGET [--clang] [NAME...]")?;
    let (target, (flags, names)): (Target, (Vec<_>, Vec<_>)) =
        (target.parse()?, rest.iter().partition(|it| *it == "--clang"));
    let (mut ours, mut pairs, mut failures) = (Vec::new(), Vec::new(), 0);
    for case @ (name, _) in
        CASES.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|it| it == name))
    {
        print!("{name:24}");
        match measure::<Cranelift>(target, case) {
            Ok(cost) => {
                print!("{}", row(&cost));
                match flags.first().map(|_| measure::<Clang>(target, case)) {
                    Some(Ok(theirs)) => {
                        print!("   clang:{}", row(&theirs));
                        pairs.push((
                            cost.cycles as f64 / theirs.cycles as f64,
                            milliseconds(&theirs),
                        ));
                    }
                    Some(Err(error)) => {
                        print!("   clang's code fails");
                        eprintln!("{name}: {error}");
                    }
                    None => {}
                }
                ours.push(milliseconds(&cost));
            }
            Err(error) => {
                print!("{error}");
                failures += 1;
            }
        }
        println!();
    }
    println!("median time to compile: {:.2} ms", median(ours).context("no case ran")?);
    if !flags.is_empty() {
        let (ratios, times): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        println!("clang's: {:.0} ms", median(times).context("clang compiled no case")?);
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let worst = ratios.iter().copied().fold(0.0, f64::max);
        println!(
            "modelled cycles over clang's, in {} cases: {mean:.2} (worst {worst:.2})",
            ratios.len()
        );
    }
    ensure!(failures == 0, "{failures} cases failed");
    Ok(())
}

fn milliseconds(cost: &Cost) -> f64 {
    1e3 * cost.compile_time.as_secs_f64()
}

fn row(cost: &Cost) -> String {
    format!(
        "{:9.2} ms{:10} cycles{:9} instructions",
        milliseconds(cost),
        cost.cycles,
        cost.instructions
    )
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

#[test]
fn every_case_matches_the_host() {
    for target in ["gfx1100", "gfx1201", "gfx942"] {
        for case in CASES {
            let cost = measure::<Cranelift>(target.parse().unwrap(), case);
            assert!(cost.is_ok(), "{} on {target}: {:?}", case.0, cost.err());
        }
    }
}
