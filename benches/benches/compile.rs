//! Criterion benchmarks: each example, each pass, each benchmark kernel, and a generated kernel.

use anyhow::Result;
use cranelift_amdgpu::{Module, OptLevel};
use cranelift_amdgpu_benches::ours::Ours;
use cranelift_amdgpu_benches::suite::{Benchmark, portable_kernels};
use cranelift_amdgpu_benches::synthetic::{Machine, Shape, Synthetic};
use cranelift_amdgpu_benches::tools::{files_in, in_repository, read_text};
use criterion::Criterion;
use std::time::{Duration, Instant};

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();
    let mut ours = Ours::new("gfx1100".parse()?, OptLevel::Speed)?;
    let benchmarks = portable_kernels()?;

    examples(&mut criterion)?;
    let module = Synthetic::new(100, Shape::Straight, Machine::Gpu).module()?;
    time(&mut criterion, "function/100 instructions", || ours.compiler.compile(&module))?;
    passes(&mut criterion, &mut ours, &benchmarks)?;
    for Benchmark { name, ir, .. } in &benchmarks {
        time(&mut criterion, &format!("llvm ir/{name}"), || ours.compile(ir))?;
    }
    criterion.final_summary();
    Ok(())
}

/// Times `work`, once it has been seen to succeed.
fn time<Output, Error>(
    criterion: &mut Criterion,
    name: &str,
    mut work: impl FnMut() -> Result<Output, Error>,
) -> Result<(), Error> {
    work()?;
    criterion.bench_function(name, |bencher| bencher.iter(&mut work));
    Ok(())
}

/// Each example from its parsed module on, for the first of these GPUs that has its instructions.
fn examples(criterion: &mut Criterion) -> Result<()> {
    for path in files_in(&in_repository("examples"), "clif")? {
        let name = format!("example/{}", path.file_stem().unwrap_or_default().display());
        let module = Module::parse(&read_text(&path)?)?;
        let mut time_on = |gpu: &str| -> Result<()> {
            let mut compiler = Ours::new(gpu.parse()?, OptLevel::Speed)?.compiler;
            Ok(time(criterion, &name, || compiler.compile(&module))?)
        };
        time_on("gfx1100").or_else(|_| time_on("gfx942")).or_else(|_| time_on("gfx1201"))?;
    }
    Ok(())
}

/// Each pass's share of compiling all the benchmark kernels.
fn passes(criterion: &mut Criterion, ours: &mut Ours, benchmarks: &[Benchmark]) -> Result<()> {
    let translate_all = || -> Result<Vec<_>, _> {
        benchmarks
            .iter()
            .map(|benchmark| cranelift_amdgpu_llvm::translate(&benchmark.ir, &ours.target))
            .collect()
    };
    let modules = translate_all()?;
    time(criterion, "pass/translate", translate_all)?;

    let mut passes = Vec::new();
    for module in &modules {
        ours.compiler.compile_observed(module, &mut |pass| {
            if !passes.contains(&pass) {
                passes.push(pass);
            }
        })?;
    }
    for pass in passes {
        let mut time_in_pass = |module| {
            let (mut since, mut spent) = (Instant::now(), Duration::ZERO);
            let compiled = ours.compiler.compile_observed(module, &mut |finished| {
                if finished == pass {
                    spent += since.elapsed();
                }
                since = Instant::now();
            });
            compiled.expect("it compiled before");
            spent
        };
        criterion.bench_function(&format!("pass/{pass}"), |bencher| {
            bencher.iter_custom(|rounds| {
                (0..rounds).flat_map(|_| &modules).map(&mut time_in_pass).sum()
            });
        });
    }
    Ok(())
}
