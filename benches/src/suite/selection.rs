//! Which kernels a command works on, and where their LLVM IR comes from.

use super::Benchmark;
use super::spec::Spec;
use crate::tools::{cached, files_in, in_parallel, in_repository, output_of, read_text};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result};
use std::path::{self, Path, PathBuf};
use std::process::Command;

#[derive(clap::Args, Default)]
pub struct Selection {
    /// The kernels' names [default: all]
    #[arg(value_name = "KERNEL")]
    pub names: Vec<String>,
    /// Take the kernels from this folder of C files with `@launch` comments
    #[arg(long = "kernels", value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Start from clang's unoptimised IR, which LLVM's side puts through `opt -O2`
    #[arg(long)]
    pub raw: bool,
}

impl Selection {
    /// The default selection reads committed files, and needs no LLVM.
    pub fn load(&self, gpu: Gpu) -> Result<Vec<Benchmark>> {
        let directory = path::absolute(self.directory.clone().unwrap_or_else(kernels_directory))?;
        let paths = match &self.names[..] {
            [] => files_in(&directory, "c")?,
            names => names.iter().map(|name| directory.join(format!("{name}.c"))).collect(),
        };
        in_parallel(&paths, |path| self.load_one(path, gpu)).into_iter().collect()
    }

    fn load_one(&self, path: &Path, gpu: Gpu) -> Result<Benchmark> {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let spec = Spec::parse(&read_text(path)?).with_context(|| format!("in {name}.c"))?;
        let ir = match (self.raw, &self.directory) {
            (true, _) => clang(path, gpu, &["-Xclang", "-disable-llvm-passes"])?,
            (false, Some(_)) => clang(path, gpu, &[])?,
            (false, None) => read_text(&path.with_extension("ll"))?,
        };
        Ok(Benchmark { name, ir, is_raw: self.raw, source_path: path.into(), spec })
    }
}

pub(super) fn kernels_directory() -> PathBuf {
    in_repository("benches/kernels")
}

/// A kernel's C, and every header that is beside it or beside `gpu.h`.
pub(super) fn source_texts(source: &Path) -> Result<Vec<String>> {
    let mut paths = files_in(&kernels_directory(), "h")?;
    // A folder need not have headers of its own.
    paths.extend(source.parent().and_then(|folder| files_in(folder, "h").ok()).unwrap_or_default());
    paths.push(source.into());
    paths.iter().map(|path| read_text(path)).collect()
}

fn clang(source: &Path, gpu: Gpu, flags: &[&str]) -> Result<String> {
    let common_flags = read_text(&kernels_directory().join("clang.flags"))?;
    let ir = cached(("clang", source_texts(source)?, gpu.name(), &common_flags, flags), || {
        let mut clang = Command::new("clang-22");
        clang.args(common_flags.split_whitespace()).args(flags).arg("-I").arg(kernels_directory());
        output_of(clang.arg(format!("-mcpu={}", gpu.name())).arg(source), &[])
    })?;
    Ok(String::from_utf8(ir)?)
}
