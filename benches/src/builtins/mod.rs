//! Calls every overload of OpenCL's and HIP's built-ins, and compares with ROCm's device libraries under LLVM.

mod declaration;
mod hip;
mod values;

use self::declaration::{Declaration, PRELUDE, WORK_ITEMS, clang};
use crate::ours::Ours;
use crate::tools::{files_in, in_parallel, output_of};
use crate::{Targets, llvm};
use amdgpu_emu::FaultKind::{IllegalInstruction, Trap, Unsupported};
use amdgpu_emu::{Device, Launch};
use amdgpu_isa::Gpu;
use anyhow::{Result, anyhow, bail, ensure};
use cranelift_amdgpu::OptLevel;
use std::path::{Path, PathBuf};
use std::{fs, process};

/// So many kernels share one run of clang.
const BATCH: usize = 150;

#[derive(clap::Args)]
pub struct Command {
    /// The folder of ROCm's `opencl.bc` and `ocml.bc`
    libraries: PathBuf,
    /// How the functions' names start [default: all]
    functions: Vec<String>,
    #[command(flatten)]
    targets: Targets,
    /// Take one overload in so many
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
}

impl Command {
    pub fn run(&self) -> Result<()> {
        let mut all = declaration::all()?;
        all.extend(hip::all(&self.libraries)?);
        all.retain(|it| {
            self.functions.is_empty()
                || self.functions.iter().any(|start| it.symbol.starts_with(start))
        });
        let chosen: Vec<_> = all.into_iter().step_by(self.every.get()).collect();
        ensure!(!chosen.is_empty(), "there is no such function");
        let (batches, mut wrong): (Vec<_>, _) = (chosen.chunks(BATCH).collect(), 0);
        let libraries = with_todays_names(&self.libraries)?;
        for &gpu in &self.targets.gpus {
            let outcomes =
                in_parallel(&batches, |batch| Self::try_batch(batch, gpu, libraries.path()));
            let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
            let [mut unjudged, mut agreed] = [0; 2];
            let mut names = std::collections::BTreeSet::new();
            for (declaration, outcome) in chosen.iter().zip(outcomes.into_iter().flatten()) {
                match outcome {
                    Ok(true) => agreed += 1,
                    Ok(false) => {
                        unjudged += 1;
                        names.insert(declaration.name.as_str());
                    }
                    Err(error) => println!("{gpu}: {}: {error:#}", declaration.text),
                }
            }
            wrong += chosen.len() - agreed - unjudged;
            println!(
                "{gpu}: of {}, {agreed} agree, and {unjudged} ran with no judge: {names:?}",
                chosen.len()
            );
        }
        ensure!(wrong == 0, "{wrong} are refused or wrong");
        Ok(())
    }

    /// For each overload, whether there was a judge.
    fn try_batch(batch: &[Declaration], gpu: Gpu, libraries: &Path) -> Result<Vec<Result<bool>>> {
        let kernels = batch.iter().enumerate().map(|(number, it)| it.kernel(number));
        let source = PRELUDE.to_owned() + &kernels.collect::<String>();
        let ir = |libraries: String| -> Result<String> {
            let flags = [
                &format!("-mcpu={}", gpu.name()),
                &libraries,
                "-O2",
                "-S",
                "-emit-llvm",
                "-o-",
                "-",
            ];
            Ok(String::from_utf8(output_of(clang().args(flags), source.as_bytes())?)?)
        };
        let bare = ir("-nogpulib".into())?;
        let linked = ir(format!("--rocm-device-lib-path={}", libraries.display()))?;
        let theirs = llvm::compile(&trapping_where_undefined(&linked), gpu, &[])?;
        let mut ours = Ours::new(gpu, OptLevel::Speed)?;
        let whole = ours.compile(&bare);
        let outcomes = batch.iter().enumerate().map(|(number, declaration)| {
            let name = format!("k{number}");
            let code = whole.clone().or_else(|_| ours.compile_kernel(&bare, &name))?;
            let rows = declaration.rows(&mut fastrand::Rng::with_seed(number as u64));
            let found = emulate(&code, &name, gpu, &rows)?;
            let expected = match emulate(&theirs, &name, gpu, &rows) {
                // ROCm 6.4 divides the angle by 2 pi once too often.
                Ok(_) if declaration.name == "native_tan" => return Ok(false),
                Ok(expected) => expected,
                Err(error) => match error.fault_kind() {
                    Some(Trap | Unsupported | IllegalInstruction) => return Ok(false),
                    _ => bail!("LLVM's code: {error}"),
                },
            };
            declaration.difference(&rows, &found, &expected).map_or(Ok(true), |it| Err(anyhow!(it)))
        });
        Ok(outcomes.collect())
    }
}

/// A copy of the libraries. Older clangs named the generic address space in a mangled name.
fn with_todays_names(libraries: &Path) -> Result<tempfile::TempDir> {
    let copy = tempfile::tempdir()?;
    for path in files_in(libraries, "bc")? {
        let text = output_of(&mut process::Command::new("llvm-dis-22"), &fs::read(&path)?)?;
        let text = String::from_utf8(text)?.replace("U3AS0", "");
        let bitcode = output_of(&mut process::Command::new("llvm-as-22"), text.as_bytes())?;
        fs::write(copy.path().join(path.file_name().expect("it is a file")), bitcode)?;
    }
    Ok(copy)
}

/// ROCm lacks most of the subgroup extensions.
fn trapping_where_undefined(text: &str) -> String {
    let define = |line: &str| match line.strip_prefix("declare ").filter(|it| it.contains("@_Z")) {
        Some(header) => format!("define {header} {{ call void @llvm.trap() unreachable }}\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(define).collect()
}

fn emulate(code: &[u8], kernel: &str, gpu: Gpu, rows: &[u8]) -> Result<Vec<u8>, amdgpu_emu::Error> {
    let mut device = Device::new(gpu);
    let (module, buffer) = (device.load(code)?, device.upload(rows)?);
    let pointers = [buffer, device.upload(rows)?].map(u64::to_le_bytes);
    let arguments = pointers.each_ref().map(|bytes| &bytes[..]);
    device.launch(&module, kernel, &Launch::new([1; 3], [WORK_ITEMS as u32, 1, 1], &arguments))?;
    let mut result = rows.to_vec();
    device.read(buffer, &mut result)?;
    Ok(result)
}
