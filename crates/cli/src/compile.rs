//! `clif-amdgpu compile`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use cranelift_amdgpu::{CodeObject, Compiler, Target};

use crate::input::Source;
use crate::options::{CompilerOptions, DebugOptions};
use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// A code object that ROCm loads.
    Hsaco,
    /// Assembly, from which llvm-mc and ld.lld make an equivalent code object.
    Asm,
    /// The input as CLIF, with its kernels' properties.
    Clif,
    /// Each kernel's registers, memory, code size and occupancy.
    Stats,
}

#[derive(Args)]
pub struct Arguments {
    /// A .clif or .ll file.
    file: PathBuf,
    /// The GPU, such as gfx1100. `targets` lists them.
    #[arg(long, value_name = "GPU")]
    target: Target,
    /// Where to write; `-` is standard output. By default a code object goes to FILE's name with
    /// .hsaco in the current folder, and text goes to standard output.
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Compile only this kernel, whatever the others hold. It may be repeated.
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// What to write.
    #[arg(long, default_value = "hsaco")]
    emit: Emit,
    /// Do the whole job this many times, from the text on, for timing.
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    /// Spread the kernels over this many threads. The output is the same for any number.
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Print each kernel as it is after this pass, or after `all` of them.
    #[arg(long, value_name = "PASS")]
    dump_after: Option<String>,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    debug: DebugOptions,
}

pub fn main(arguments: &Arguments) -> Result<()> {
    let (kernels, with_lines) = (arguments.kernels.clone(), arguments.debug.wants_lines());
    let source = Source { kernels, with_lines, ..Source::read(&arguments.file)? };
    let options = arguments.compiler.options().with_sanitizer(arguments.debug.sanitize);
    let mut compiler =
        Compiler::new(arguments.target, options.with_threads(arguments.threads.get()));
    if let Some(pass) = &arguments.dump_after {
        dump(pass, &arguments.target, &source, &mut compiler)?;
    }
    let mut product = Vec::new();
    for _ in 0..arguments.repeat.get() {
        product = produce(arguments, &source, &mut compiler)?;
    }
    // Nothing is opened for writing before now, so a failure leaves an existing output as it was.
    let default_path = match arguments.emit {
        Emit::Hsaco => {
            Path::new(arguments.file.file_name().unwrap_or_default()).with_extension("hsaco")
        }
        _ => "-".into(),
    };
    output::write(arguments.output.as_ref().unwrap_or(&default_path), product)
}

/// What came before a failing pass is printed too, since that is when it is wanted most.
fn dump(wanted: &str, target: &Target, source: &Source, compiler: &mut Compiler) -> Result<()> {
    let (mut text, mut passes) = (String::new(), Vec::new());
    let (module, names) = (source.parse(target)?, source.chosen());
    let compiled = compiler.compile_with_dumps(&module, names.as_deref(), &mut |pass, function| {
        if wanted == pass || wanted == "all" {
            text += &format!("; after {pass}\n{function}\n");
        }
        if !passes.contains(&pass) {
            passes.push(pass);
        }
    });
    let is_known = !text.is_empty();
    output::print(text)?;
    compiled.map_err(|error| anyhow!(source.report(&error)))?;
    ensure!(is_known, "no pass called `{wanted}` ran. These did: {}", passes.join(", "));
    Ok(())
}

fn produce(arguments: &Arguments, source: &Source, compiler: &mut Compiler) -> Result<Vec<u8>> {
    let mut compile = || source.compile(&arguments.target, compiler);
    Ok(match arguments.emit {
        Emit::Hsaco => compile()?.into_bytes(),
        Emit::Asm => {
            amdgpu_object::CodeObject::parse(compile()?.bytes())?.listing().to_string().into()
        }
        Emit::Clif => source.parse(&arguments.target)?.to_string().into(),
        Emit::Stats => stats(&compile()?).into(),
    })
}

fn stats(object: &CodeObject) -> String {
    let header =
        ["kernel", "sgprs", "vgprs", "lds_bytes", "scratch_bytes", "code_bytes", "occupancy"];
    let rows = object.kernels().iter().map(|kernel| {
        [
            kernel.name.to_string(),
            kernel.sgprs.to_string(),
            kernel.vgprs.to_string(),
            kernel.lds_bytes.to_string(),
            kernel.scratch_bytes.to_string(),
            kernel.code_bytes.to_string(),
            kernel.occupancy.to_string(),
        ]
    });
    output::table(header, &rows.collect::<Vec<_>>())
}
