//! The side-by-side table: compile time and code quality at -O2, ours and LLVM's from one run.

use super::{Benchmark, Selection, chart, second_opinion};
use crate::tools::in_parallel;
use crate::{Targets, geometric_mean, median, ours};
use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use anyhow::{Context, Result};
use cranelift_amdgpu::Options;
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Command {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    targets: Targets,
    /// Leave out compile times, which need a release build and a quiet machine
    #[arg(long)]
    no_timing: bool,
    /// Have regalloc2 allocate every value
    #[arg(long)]
    full_regalloc2: bool,
    /// Draw the first GPU's results as an SVG file, with its compile times from unoptimised IR
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_timing", "raw"])]
    chart: Option<PathBuf>,
    /// Add to the chart how many times faster a client's own script found us
    #[arg(long = "client", value_name = "NAME=TIMES", requires = "chart", value_parser = client)]
    clients: Vec<(String, f64)>,
}

fn client(text: &str) -> Result<(String, f64)> {
    let (name, times) = text.split_once('=').context("it has no `=`")?;
    Ok((name.into(), times.parse()?))
}

/// What one compiler made of one kernel.
pub struct Figures {
    pub microseconds: f64,
    pub issued: f64,
    pub cycles: f64,
    pub throughput_cycles: f64,
    mca_cycles: f64,
    vgprs: f64,
    sgprs: f64,
    occupancy: f64,
    scratch_bytes: f64,
    code_bytes: f64,
}

pub struct Row {
    pub name: String,
    pub is_heavy: bool,
    /// Only for a chart.
    pub raw_speed_up: f64,
    pub ours: Figures,
    pub llvm: Figures,
}

type Measure = fn(&Figures) -> f64;

impl Row {
    /// Ours over LLVM's.
    pub fn ratio(&self, measure: Measure) -> f64 {
        measure(&self.ours) / measure(&self.llvm)
    }

    pub fn speed_up(&self) -> f64 {
        self.llvm.microseconds / self.ours.microseconds
    }
}

const COLUMNS: [(&str, Measure); 10] = [
    ("Compile µs", |figures| figures.microseconds),
    ("Issued", |figures| figures.issued),
    ("Cycles", |figures| figures.cycles),
    ("Throughput", |figures| figures.throughput_cycles),
    ("llvm-mca", |figures| figures.mca_cycles),
    ("VGPRs", |figures| figures.vgprs),
    ("SGPRs", |figures| figures.sgprs),
    ("Occupancy", |figures| figures.occupancy),
    ("Scratch", |figures| figures.scratch_bytes),
    ("Code bytes", |figures| figures.code_bytes),
];

impl Command {
    pub fn run(&self) -> Result<()> {
        for (position, &gpu) in self.targets.gpus.iter().enumerate() {
            let mut rows = self.report(&self.selection, gpu)?;
            if let (0, Some(path)) = (position, &self.chart) {
                let raw = self.report(&Selection { raw: true, ..self.selection.clone() }, gpu)?;
                rows.iter_mut().zip(raw).for_each(|(row, raw)| row.raw_speed_up = raw.speed_up());
                fs::write(path, chart::draw(&rows, &self.clients, gpu))?;
            }
        }
        Ok(())
    }

    fn report(&self, selection: &Selection, gpu: Gpu) -> Result<Vec<Row>> {
        let rival = if selection.raw { "opt-22 -O2 and llc-22 -O2" } else { "llc-22 -O2" };
        let rows = self.measure(&selection.load(gpu)?, gpu)?;
        println!("## {gpu}: ours / that of {rival}\n");
        self.print_rows(&rows);
        self.print_summary(&rows);
        Ok(rows)
    }

    fn measure(&self, benchmarks: &[Benchmark], gpu: Gpu) -> Result<Vec<Row>> {
        let options = || Options::new().with_full_regalloc2(self.full_regalloc2);
        let rows = in_parallel(benchmarks, |benchmark| {
            measure_code(benchmark, gpu, options()).with_context(|| benchmark.name.clone())
        });
        let mut rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
        if !self.no_timing {
            // One at a time, so that neither compiler shares the machine.
            for (row, benchmark) in rows.iter_mut().zip(benchmarks) {
                row.ours.microseconds =
                    ours::compile_time(&benchmark.ir, gpu, options())?.as_secs_f64() * 1e6;
                row.llvm.microseconds = benchmark.llvm_compile_time(gpu)?.as_secs_f64() * 1e6;
            }
        }
        Ok(rows)
    }

    fn print_rows(&self, rows: &[Row]) {
        let columns = &COLUMNS[usize::from(self.no_timing)..];
        let print = |name: &str, cell: &dyn Fn(&str, Measure) -> String| {
            let cells =
                columns.iter().map(|&(title, measure)| format!(" {:>15} |", cell(title, measure)));
            println!("| {name:16} |{}", cells.collect::<String>());
        };
        print("Kernel", &|title, _| title.into());
        print("---", &|_, _| "--:".into());
        for row in rows {
            print(&row.name, &|_, of| format!("{:.0} / {:.0}", of(&row.ours), of(&row.llvm)));
        }
    }

    fn print_summary(&self, rows: &[Row]) {
        println!("\n| Measure | Geometric mean | Median | Worst |\n|---|--:|--:|---|");
        if !self.no_timing {
            print_spread("Compiles faster by", rows, Row::speed_up, |speed_up| -speed_up);
            let heavy = rows.iter().filter(|row| row.is_heavy);
            print_spread("The heavy kernels", heavy, Row::speed_up, |speed_up| -speed_up);
        }
        for (title, measure) in COLUMNS {
            if ["Issued", "Cycles", "Throughput", "llvm-mca", "VGPRs", "Code bytes"]
                .contains(&title)
            {
                print_spread(title, rows, |row| row.ratio(measure), |ratio| ratio);
            }
        }
        let names = |is_worse: fn(&Row) -> bool| {
            let names: Vec<_> =
                rows.iter().filter(|row| is_worse(row)).map(|row| &*row.name).collect();
            format!("{} of {} {names:?}", names.len(), rows.len())
        };
        println!(
            "\nLower occupancy than LLVM's: {}",
            names(|row| row.ours.occupancy < row.llvm.occupancy)
        );
        let only_ours_spills =
            |row: &Row| row.ours.scratch_bytes > 0.0 && row.llvm.scratch_bytes == 0.0;
        println!("Scratch where LLVM's code has none: {}\n", names(only_ours_spills));
    }
}

fn print_spread<'a>(
    title: &str,
    rows: impl IntoIterator<Item = &'a Row> + Clone,
    of: impl Fn(&Row) -> f64,
    badness: fn(f64) -> f64,
) {
    let values: Vec<_> = rows.clone().into_iter().map(of).collect();
    let worst = values.iter().zip(rows).max_by(|a, b| badness(*a.0).total_cmp(&badness(*b.0)));
    if let Some((value, row)) = worst {
        let (mean, median) = (geometric_mean(&values), median(&values));
        println!("| {title} | {mean:.2}× | {median:.2}× | {value:.2}× ({}) |", row.name);
    }
}

fn measure_code(benchmark: &Benchmark, gpu: Gpu, options: Options) -> Result<Row> {
    let expected = benchmark.run_on_host()?;
    let figures = |code_object: Vec<u8>| -> Result<Figures> {
        let (actual, stats) = benchmark.launch(&code_object, gpu, |it| it.throughput = true)?;
        benchmark.compare(&expected, &actual)?;
        let object = CodeObject::parse(&code_object)?;
        let kernel = object.kernel(&benchmark.name).context("the kernel is missing")?;
        let (uses, items) = (&kernel.metadata, benchmark.spec.block.iter().product());
        Ok(Figures {
            microseconds: f64::NAN,
            issued: stats.instructions as f64,
            cycles: stats.cycles as f64,
            throughput_cycles: stats.throughput_cycles.context("no throughput")? as f64,
            mca_cycles: second_opinion::cycles(&code_object, gpu)?,
            vgprs: uses.vgprs.into(),
            sgprs: uses.sgprs.into(),
            occupancy: gpu.occupancy(uses.vgprs, uses.sgprs, uses.lds_bytes, items).into(),
            scratch_bytes: uses.scratch_bytes.into(),
            code_bytes: kernel.code_bytes as f64,
        })
    };
    Ok(Row {
        name: benchmark.name.clone(),
        is_heavy: benchmark.source_path.parent().is_some_and(|folder| folder.ends_with("heavy")),
        raw_speed_up: f64::NAN,
        ours: figures(ours::compile_with(&benchmark.ir, gpu, options)?)?,
        llvm: figures(benchmark.compile_with_llvm(gpu)?)?,
    })
}
