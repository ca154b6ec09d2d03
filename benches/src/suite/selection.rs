//! Which kernels a command works on, and where their LLVM IR comes from.

use super::Benchmark;
use super::spec::Spec;
use crate::tools::{cached, files_in, in_parallel, in_repository, output_of, read_text};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result};
use std::path::{self, Path, PathBuf};
use std::process::Command;

#[derive(Clone, clap::Args)]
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
    /// The kernels that this GPU can run, with the IR that clang makes for it.
    pub fn load(&self, gpu: Gpu) -> Result<Vec<Benchmark>> {
        let mut paths = match &self.directory {
            Some(directory) => files_in(&path::absolute(directory)?, "c")?,
            None => [kernels_directory(), kernels_directory().join("heavy")]
                .iter()
                .map(|directory| files_in(directory, "c"))
                .collect::<Result<Vec<_>>>()?
                .concat(),
        };
        if !self.names.is_empty() {
            let find = |name: &String| {
                let found = paths.iter().find(|path| name_of(path) == *name);
                found.cloned().with_context(|| format!("there is no kernel `{name}`"))
            };
            paths = self.names.iter().map(find).collect::<Result<_>>()?;
        }
        let flags: &[_] = if self.raw { &["-Xclang", "-disable-llvm-passes"] } else { &[] };
        let loaded = in_parallel(&paths, |path| {
            let spec = read_spec(path)?;
            if !spec.runs_on(gpu) {
                return Ok(None);
            }
            let (name, ir) = (name_of(path), clang(path, gpu, flags)?);
            Ok(Some(Benchmark { name, ir, is_raw: self.raw, source_path: path.clone(), spec }))
        });
        loaded.into_iter().filter_map(Result::transpose).collect()
    }
}

/// The kernels whose IR is committed. It suits every GPU, and reading it needs no LLVM.
pub fn portable_kernels() -> Result<Vec<Benchmark>> {
    let load = |path: &PathBuf| {
        let source_path = path.with_extension("c");
        let (ir, spec) = (read_text(path)?, read_spec(&source_path)?);
        Ok(Benchmark { name: name_of(path), ir, is_raw: false, source_path, spec })
    };
    files_in(&kernels_directory(), "ll")?.iter().map(load).collect()
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn read_spec(source: &Path) -> Result<Spec> {
    Spec::parse(&read_text(source)?).with_context(|| format!("in {}.c", name_of(source)))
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
