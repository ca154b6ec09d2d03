//! `clif-amdgpu run`.

mod argument;
mod element;
mod npy;

use std::path::PathBuf;

use amdgpu_object::CodeObject;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use cranelift_amdgpu::{Compiler, Target};
use cranelift_amdgpu_runtime::{Checks, Device, LineCost};

use self::argument::{Argument, Prepared};
use crate::input::{self, Source};
use crate::options::{CompilerOptions, DebugOptions, DeviceOptions, target_for};
use crate::output;

#[derive(Args)]
pub struct Arguments {
    /// A .clif or .ll file, or a .hsaco from any compiler.
    file: PathBuf,
    /// The GPU. By default a code object's own, or the real device's, or else gfx1100.
    #[arg(long, value_name = "GPU")]
    target: Option<Target>,
    /// The kernel to run, if the file has several.
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Workgroups in each dimension.
    #[arg(long, value_name = "X[,Y,Z]", value_parser = dimensions)]
    grid: [u32; 3],
    /// Work-items of a workgroup in each dimension.
    #[arg(long, value_name = "X[,Y,Z]", value_parser = dimensions)]
    block: [u32; 3],
    #[arg(long = "arg", value_name = "ARG", help = argument::FORMS)]
    arguments: Vec<Argument>,
    /// Dynamic LDS for each workgroup.
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    lds: u32,
    /// More stack for each work-item, if the kernel recurses or allocates at run time.
    #[arg(long, value_name = "BYTES", default_value_t = amdgpu_object::DEFAULT_STACK_BYTES)]
    stack: u32,
    /// Write the instructions that the emulator issued, and its modelled cycles. With `-g`
    /// they are also given by source line.
    #[arg(long, value_name = "OUT.json")]
    stats: Option<PathBuf>,
    /// Print the instructions of one wave, with their results and source lines. By default it is
    /// the first wave of the first workgroup.
    #[arg(long, value_name = "[X,Y,Z:]WAVE", num_args = 0..=1, default_missing_value = "0", value_parser = wave)]
    trace: Option<([u32; 3], u32)>,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    debug: DebugOptions,
    #[command(flatten)]
    device: DeviceOptions,
}

fn dimensions(text: &str) -> Result<[u32; 3], String> {
    let mut sizes = [1; 3];
    for (axis, size) in text.split(',').enumerate() {
        let parsed = size.trim().parse().ok().filter(|&size| size != 0);
        *sizes.get_mut(axis).ok_or("there are at most three dimensions")? =
            parsed.ok_or_else(|| format!("`{size}` is not a number from 1 to {}", u32::MAX))?;
    }
    Ok(sizes)
}

fn wave(text: &str) -> Result<([u32; 3], u32), String> {
    let number = |text: &str| text.trim().parse().map_err(|_| format!("`{text}` is not an index"));
    let ((ids, wave), mut workgroup) = (text.split_once(':').unwrap_or(("0", text)), [0; 3]);
    for (axis, id) in ids.split(',').enumerate() {
        *workgroup.get_mut(axis).ok_or("there are at most three dimensions")? = number(id)?;
    }
    Ok((workgroup, number(wave)?))
}

pub fn main(arguments: &Arguments) -> Result<()> {
    ensure!(
        arguments.stats.is_none() || arguments.device.is_emulator(),
        "`--stats` needs `--device emu`: only the emulator counts instructions"
    );
    ensure!(
        !arguments.debug.sanitize && arguments.trace.is_none() || arguments.device.is_emulator(),
        "`--sanitize` and `--trace` need `--device emu`"
    );
    let (device, object) = open(arguments)?;
    let name = match &arguments.kernel {
        Some(name) => name,
        None => only_kernel(&object).with_context(|| arguments.file.display().to_string())?,
    };
    let kernel = device.load(object.file())?.kernel(name)?;

    let mut prepared = Vec::new();
    for argument in &arguments.arguments {
        prepared.push(argument.prepare(&device, &prepared)?);
    }
    let mut launch = arguments
        .device
        .launch(arguments.grid, arguments.block)
        .with_dynamic_lds(arguments.lds)
        .with_stack_bytes(arguments.stack);
    if arguments.debug.sanitize {
        launch = launch.with_checks(Checks::Sanitize);
    }
    if let Some((workgroup, wave)) = arguments.trace {
        launch = launch.with_trace(workgroup, wave);
    }
    let values: Vec<_> = prepared.iter().map(Prepared::as_arg).collect();
    let (stats, costs) = match arguments.stats {
        Some(_) => kernel.profile(&launch.with_throughput_model(), &values)?,
        None => (kernel.run(&launch, &values)?, Vec::new()),
    };

    let declared =
        object.kernel(name).into_iter().flat_map(|kernel| kernel.metadata.explicit_arguments());
    for (index, (argument, declared)) in prepared.iter().zip(declared).enumerate() {
        argument.deliver(&declared.name.clone().unwrap_or_else(|| format!("arg {index}")))?;
    }
    if let (Some(path), Some(stats)) = (&arguments.stats, stats) {
        let mut report = serde_json::json!({
            "kernel": name,
            "target": object.gpu.to_string(),
            "instructions": stats.instructions,
            "cycles": stats.cycles,
            "throughput_cycles": stats.throughput_cycles,
        });
        if costs.iter().any(|cost| cost.line.is_some()) {
            report["lines"] = costs.into_iter().map(describe_line).collect();
        }
        output::write(path, format!("{report:#}\n"))?;
    }
    Ok(())
}

fn describe_line(LineCost { line, instructions, cycles, .. }: LineCost) -> serde_json::Value {
    let (file, line) = line.unzip();
    serde_json::json!({ "file": file, "line": line, "instructions": instructions, "cycles": cycles })
}

/// Opens the device, and reads or compiles the file for it.
fn open(arguments: &Arguments) -> Result<(Device, CodeObject)> {
    let Arguments { file, target, .. } = arguments;
    let bytes = input::read(file)?;
    if input::is_code_object(file, &bytes) {
        let object = CodeObject::parse(&bytes).with_context(|| file.display().to_string())?;
        let own_target = object.gpu.to_string().parse()?;
        return Ok((arguments.device.open(target.as_ref().or(Some(&own_target)))?, object));
    }
    let device = arguments.device.open(target.as_ref())?;
    let target = target_for(target.as_ref(), &device)?;
    let options = arguments.compiler.options().with_sanitizer(arguments.debug.sanitize);
    let mut compiler = Compiler::new(target, options);
    let with_lines = arguments.debug.wants_lines() || arguments.trace.is_some();
    let kernels = arguments.kernel.iter().cloned().collect();
    let compiled = Source { kernels, with_lines, ..Source::new(file, &bytes)? }
        .compile(&target, &mut compiler)?;
    Ok((device, CodeObject::parse(compiled.bytes())?))
}

fn only_kernel(object: &CodeObject) -> Result<&String> {
    match &object.kernels[..] {
        [] => bail!("it has no kernel"),
        [kernel] => Ok(&kernel.metadata.name),
        kernels => {
            let names: Vec<_> =
                kernels.iter().map(|kernel| kernel.metadata.name.as_str()).collect();
            bail!("choose one of its kernels with `--kernel`: {}", names.join(", "))
        }
    }
}
