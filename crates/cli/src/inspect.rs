//! `clif-amdgpu disasm`, `check` and `targets`.

use std::path::Path;
use std::process::ExitCode;

use amdgpu_isa::Gpu;
use anyhow::Result;

use crate::{input, output};

pub fn disassemble(path: &Path) -> Result<()> {
    output::print(input::read_code_object(path)?.listing().to_string())
}

pub fn check(path: &Path) -> Result<ExitCode> {
    let object = input::read_code_object(path)?;
    let findings = amdgpu_emu::check(&object);
    let lines: String = findings.iter().map(|finding| format!("{finding}\n")).collect();
    let (kernels, count) = (object.kernels.len(), findings.len());
    output::print(format!("{lines}kernels: {kernels}, findings: {count}\n"))?;
    Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn list_targets() -> Result<()> {
    let rows = Gpu::all().map(|gpu| {
        let family = gpu.features().instruction_set.name();
        [gpu.name(), family, &gpu.wave_size().to_string(), gpu.products()].map(str::to_owned)
    });
    output::print(output::table(
        ["target", "family", "wave", "products"],
        &rows.collect::<Vec<_>>(),
    ))?;
    output::print(
        "\nCode for each target is verified on the emulator and against LLVM 22's tools.\n\
         None has run on a physical GPU.\n",
    )
}
