//! `clif-amdgpu run`.

mod argument;
mod element;
mod npy;

use std::path::PathBuf;

use amdgpu_object::CodeObject;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use cranelift_amdgpu::Target;
use cranelift_amdgpu_runtime::Device;

use self::argument::{Argument, Prepared};
use crate::input::{self, Source};
use crate::options::{CompilerOptions, DeviceOptions, target_for};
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
    /// Write the instructions that the emulator issued, and its modelled cycles.
    #[arg(long, value_name = "OUT.json")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    compiler: CompilerOptions,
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

pub fn main(arguments: &Arguments) -> Result<()> {
    ensure!(
        arguments.stats.is_none() || arguments.device.is_emulator(),
        "`--stats` needs `--device emu`: only the emulator counts instructions"
    );
    let (device, object) = open(arguments)?;
    let name = match &arguments.kernel {
        Some(name) => name,
        None => only_kernel(&object).with_context(|| arguments.file.display().to_string())?,
    };
    let kernel = device.load(object.file())?.kernel(name)?;

    let prepared = arguments.arguments.iter().map(|argument| argument.prepare(&device));
    let prepared = prepared.collect::<Result<Vec<_>>>()?;
    let mut launch = arguments
        .device
        .launch(arguments.grid, arguments.block)
        .with_dynamic_lds(arguments.lds)
        .with_stack_bytes(arguments.stack);
    if arguments.stats.is_some() {
        launch = launch.with_throughput_model();
    }
    let stats = kernel.run(&launch, &prepared.iter().map(Prepared::as_arg).collect::<Vec<_>>())?;

    let declared =
        object.kernel(name).into_iter().flat_map(|kernel| kernel.metadata.explicit_arguments());
    for (index, (argument, declared)) in prepared.iter().zip(declared).enumerate() {
        argument.deliver(&declared.name.clone().unwrap_or_else(|| format!("arg {index}")))?;
    }
    if let (Some(path), Some(stats)) = (&arguments.stats, stats) {
        let report = serde_json::json!({
            "kernel": name,
            "target": object.gpu.to_string(),
            "instructions": stats.instructions,
            "cycles": stats.cycles,
            "throughput_cycles": stats.throughput_cycles,
        });
        output::write(path, format!("{report:#}\n"))?;
    }
    Ok(())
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
    let mut compiler = arguments.compiler.compiler(&target);
    let kernels = arguments.kernel.iter().cloned().collect();
    let compiled =
        Source { kernels, ..Source::new(file, &bytes)? }.compile(&target, &mut compiler)?;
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
