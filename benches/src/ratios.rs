//! Compile speed beyond the side-by-side table: against other back ends from `ir::Function`, as
//! kernels grow, and on two threads; and the emulator's speed.

use crate::graphs::Graph;
use crate::ours::{self, Ours};
use crate::suite::{Benchmark, portable_kernels};
use crate::synthetic::{Machine, Shape, Synthetic};
use crate::tools::{mean_time, output_of, read_text};
use crate::{geometric_mean, llvm, median};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result};
use clap::ValueEnum;
use cranelift_amdgpu::{Compiler, Module, OptLevel, Options};
use std::time::{Duration, Instant};
use std::{env, process, thread};

#[derive(clap::Args)]
pub struct Command {
    #[arg(long = "target", default_value = "gfx1100")]
    gpu: Gpu,
}

/// Prints how many KiB one compilation adds to a fresh process's peak.
#[derive(clap::Args)]
pub struct PeakMemory {
    gpu: Gpu,
    shape: Shape,
    instructions: usize,
}

/// Prints how many nanoseconds a fresh process takes to make a compiler and compile its input.
#[derive(clap::Args)]
pub struct FirstCompile {
    gpu: Gpu,
}

impl Command {
    pub fn run(&self) -> Result<()> {
        self.against_other_back_ends()?;
        self.scaling()?;
        self.graphs()?;
        let benchmarks = portable_kernels()?;
        self.first_compile(&benchmarks)?;
        self.two_threads(&benchmarks)?;
        self.threads_in_a_module(&benchmarks)?;
        self.emulator(&benchmarks)
    }

    fn time(&self, kernel: &Synthetic) -> Result<Duration> {
        let (module, mut compiler) =
            (kernel.module()?, Ours::new(self.gpu, OptLevel::Speed)?.compiler);
        mean_time(|| Ok(compiler.compile(&module)?))
    }

    fn against_other_back_ends(&self) -> Result<()> {
        let kernel = Synthetic::new(100, Shape::Straight, Machine::Gpu);
        let (ours, llc) = (self.time(&kernel)?, llvm::compile_time(&kernel.llvm, self.gpu)?);
        println!("100 instructions from ir::Function: {ours:.1?}");
        println!(
            "  llc-22 -O2 on its equivalent: {llc:.1?}, {:.0} times as long",
            llc.div_duration_f64(ours)
        );
        #[cfg(feature = "x86")]
        {
            let x86 = time_x86(&Synthetic::new(100, Shape::Straight, Machine::Cpu))?;
            println!(
                "  Cranelift's x86 back end: {x86:.1?}; we take {:.2} times that",
                ours.div_duration_f64(x86)
            );
        }
        Ok(())
    }

    fn scaling(&self) -> Result<()> {
        println!(
            "\n| Shape | Instructions | Time | Growth | Peak memory | Growth |\n|---|--:|--:|--:|--:|--:|"
        );
        for &shape in Shape::value_variants() {
            let name = format!("{shape:?}").to_lowercase();
            let mut previous = None;
            for instructions in [1_000, 10_000, 100_000] {
                let milliseconds =
                    self.time(&Synthetic::new(instructions, shape, Machine::Gpu))?.as_secs_f64()
                        * 1e3;
                let mut child = process::Command::new(env::current_exe()?);
                child.args(["peak-memory", self.gpu.name(), &name, &instructions.to_string()]);
                let megabytes =
                    String::from_utf8(output_of(&mut child, &[])?)?.trim().parse::<f64>()? / 1024.0;
                let now = [milliseconds, megabytes];
                let growth = |index: usize| {
                    previous.map_or(String::new(), |before: [f64; 2]| {
                        format!("{:.1}×", now[index] / before[index])
                    })
                };
                println!(
                    "| {name} | {instructions} | {milliseconds:.2} ms | {} | {megabytes:.1} MB | {} |",
                    growth(0),
                    growth(1)
                );
                previous = Some(now);
            }
        }
        Ok(())
    }

    fn graphs(&self) -> Result<()> {
        println!("\n| Graph | Branches | 200 stages | 2,000 | Growth | Over -O0 |");
        println!("|---|---|--:|--:|--:|--:|");
        for &graph in Graph::value_variants() {
            for (divergent, branches) in [(false, "uniform"), (true, "divergent")] {
                let time = |stages, level| {
                    let module = graph.module(stages, divergent)?;
                    let mut compiler = Ours::new(self.gpu, level)?.compiler;
                    mean_time(|| Ok(compiler.compile(&module)?))
                };
                let (small, large) = (time(200, OptLevel::Speed)?, time(2000, OptLevel::Speed)?);
                println!(
                    "| {graph:?} | {branches} | {small:.1?} | {large:.1?} | {:.1}× | {:.1}× |",
                    large.div_duration_f64(small),
                    large.div_duration_f64(time(2000, OptLevel::None)?)
                );
            }
        }
        Ok(())
    }

    fn first_compile(&self, benchmarks: &[Benchmark]) -> Result<()> {
        const PROCESSES: usize = 5;
        let (mut ratios, mut extras) = (Vec::new(), Vec::new());
        for Benchmark { ir, .. } in benchmarks {
            let first = |_| -> Result<f64> {
                let mut child = process::Command::new(env::current_exe()?);
                let printed =
                    output_of(child.args(["first-compile", self.gpu.name()]), ir.as_bytes());
                Ok(String::from_utf8(printed?)?.trim().parse::<f64>()? / 1e9)
            };
            let first = median(&(0..PROCESSES).map(first).collect::<Result<Vec<_>>>()?);
            let warm = ours::compile_time(ir, self.gpu, Options::new())?.as_secs_f64();
            ratios.push(first / warm);
            extras.push(1e3 * (first - warm));
        }
        println!(
            "\nA new process's first compile takes {:.1} times a warm one ({:.1} at worst), or {:.2} ms more",
            geometric_mean(&ratios),
            ratios.iter().copied().fold(0.0, f64::max),
            median(&extras)
        );
        Ok(())
    }

    fn threads_in_a_module(&self, benchmarks: &[Benchmark]) -> Result<()> {
        let (target, mut module) = (self.gpu.target_id().parse()?, Module::new());
        for benchmark in benchmarks {
            let own = cranelift_amdgpu_llvm::translate(&benchmark.ir, &target)?;
            // Variables of different files may have one name.
            if own.variables().is_empty() {
                own.kernels().iter().for_each(|kernel| _ = module.add_kernel(kernel.clone()));
            }
        }
        let time = |threads| {
            let mut compiler = Compiler::new(target, Options::new().with_threads(threads));
            mean_time(|| Ok(compiler.compile(&module)?))
        };
        let (count, gain) = (module.kernels().len(), time(1)?.div_duration_f64(time(2)?));
        println!("A module of {count} kernels compiles {gain:.2} times as fast on two threads");
        Ok(())
    }

    fn two_threads(&self, benchmarks: &[Benchmark]) -> Result<()> {
        const ROUNDS: usize = 10;
        let work = || -> Result<()> {
            let mut ours = Ours::new(self.gpu, OptLevel::Speed)?;
            for benchmark in benchmarks.iter().cycle().take(ROUNDS * benchmarks.len()) {
                ours.compile(&benchmark.ir)?;
            }
            Ok(())
        };
        let alone = mean_time(work)?;
        let together = mean_time(|| {
            thread::scope(|scope| {
                let other = scope.spawn(work);
                work().and(other.join().expect("the compiler panicked"))
            })
        })?;
        let rate = (ROUNDS * benchmarks.len()) as f64 / alone.as_secs_f64();
        let gain = 2.0 * alone.div_duration_f64(together);
        println!(
            "\nOne thread compiles {rate:.0} benchmark kernels a second, and two {gain:.2} times as many"
        );
        Ok(())
    }

    fn emulator(&self, benchmarks: &[Benchmark]) -> Result<()> {
        let (mut instructions, mut time) = (0, Duration::ZERO);
        for benchmark in benchmarks {
            let code_object = benchmark.compile_with_llvm(self.gpu)?;
            let start = Instant::now();
            instructions += benchmark.emulate(&code_object, self.gpu)?.1.instructions;
            time += start.elapsed();
        }
        let millions = instructions as f64 / time.as_secs_f64() / 1e6;
        println!(
            "The emulator runs {millions:.1} million wave instructions a second ({instructions} in {time:.2?})"
        );
        Ok(())
    }
}

#[cfg(feature = "x86")]
fn time_x86(kernel: &Synthetic) -> Result<Duration> {
    use cranelift_codegen::settings::{self, Configurable};
    let mut flags = settings::builder();
    flags.set("opt_level", "speed")?;
    flags.set("enable_verifier", "false")?;
    let isa =
        cranelift_codegen::isa::lookup_by_name("x86_64")?.finish(settings::Flags::new(flags))?;
    let function = kernel.module()?.kernels()[0].function().clone();
    let mut context = cranelift_codegen::Context::new();
    mean_time(|| {
        context.clear();
        context.func.clone_from(&function);
        let code = context.compile(&*isa, &mut Default::default()).map_err(|error| error.inner)?;
        Ok(code.code_buffer().len())
    })
}

impl FirstCompile {
    pub fn run(&self) -> Result<()> {
        let text = std::io::read_to_string(std::io::stdin())?;
        let start = Instant::now();
        Ours::new(self.gpu, OptLevel::Speed)?.compile(&text)?;
        println!("{}", start.elapsed().as_nanos());
        Ok(())
    }
}

impl PeakMemory {
    pub fn run(&self) -> Result<()> {
        let kernel = Synthetic::new(self.instructions, self.shape, Machine::Gpu);
        let module = kernel.module()?;
        let before = status_in_kib("VmRSS:")?;
        Ours::new(self.gpu, OptLevel::Speed)?.compiler.compile(&module)?;
        println!("{}", status_in_kib("VmHWM:")? - before);
        Ok(())
    }
}

fn status_in_kib(field: &str) -> Result<u64> {
    let status = read_text("/proc/self/status".as_ref())?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
    Ok(value.with_context(|| format!("the kernel reports no {field}"))?.trim().parse()?)
}
