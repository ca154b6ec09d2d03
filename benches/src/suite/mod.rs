//! The benchmark kernels in `kernels/`, and the three ways to run one.

pub mod agree;
mod chart;
mod second_opinion;
mod selection;
mod spec;
pub mod table;

use crate::llvm;
use crate::tools::{cached, in_repository, read_text, run_c};
use amdgpu_emu::{Device, Launch, Stats};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result, bail};
pub use selection::{Selection, portable_kernels};
use selection::{kernels_directory, source_texts};
use spec::Spec;
use std::path::PathBuf;
use std::time::Duration;

/// The bytes of each argument: a scalar's value, or a buffer's contents.
type Arguments = Vec<Vec<u8>>;

pub struct Benchmark {
    pub name: String,
    /// What clang made of the C.
    pub ir: String,
    /// Whether `ir` is yet to be optimised, which is then part of both compilers' job.
    is_raw: bool,
    source_path: PathBuf,
    spec: Spec,
}

impl Benchmark {
    pub fn compile_with_llvm(&self, gpu: Gpu) -> Result<Vec<u8>> {
        match self.is_raw {
            true => llvm::compile(&llvm::optimise(&self.ir, gpu)?, gpu, &["-O2"]),
            false => llvm::compile(&self.ir, gpu, &["-O2"]),
        }
    }

    fn llvm_compile_time(&self, gpu: Gpu) -> Result<Duration> {
        match self.is_raw {
            true => Ok(llvm::time_opt_and_llc(&self.ir, gpu)?.0),
            false => llvm::compile_time(&self.ir, gpu),
        }
    }

    /// The arguments after the C has run on the host.
    pub fn run_on_host(&self) -> Result<Arguments> {
        let arguments = &self.spec.arguments;
        let passed =
            arguments.iter().enumerate().map(|(index, argument)| match argument.is_buffer {
                true => format!("BUFFER({index})"),
                false => format!("VALUE({index}, {})", argument.element.name()),
            });
        let flags = [
            format!("-I{}", kernels_directory().display()),
            format!("-DSOURCE={:?}", self.source_path),
            format!("-DLAUNCH_GRID={}", list(self.spec.grid)),
            format!("-DLAUNCH_BLOCK={}", list(self.spec.block)),
            format!("-DSIZES={}", list(arguments.iter().map(|argument| argument.bytes.len()))),
            format!("-DCALL={}({})", self.name, list(passed)),
        ];
        let input =
            arguments.iter().map(|argument| &argument.bytes[..]).collect::<Vec<_>>().concat();

        let runner = in_repository("benches/host/runner.c");
        let texts = (read_text(&runner)?, source_texts(&self.source_path)?);
        let output = cached(("host", texts, &input), || run_c(&runner, &flags, &input))?;

        let mut rest = &output[..];
        let next = |argument: &spec::Argument| Some(rest.split_off(..argument.bytes.len())?.into());
        arguments.iter().map(next).collect::<Option<_>>().context("the host's output is short")
    }

    /// The arguments after a code object for this kernel has run on the emulator.
    pub fn emulate(&self, code_object: &[u8], gpu: Gpu) -> Result<(Arguments, Stats)> {
        self.launch(code_object, gpu, |_| {})
    }

    /// Fails if the sanitizer finds a mistake.
    pub fn sanitize(&self, code_object: &[u8], gpu: Gpu) -> Result<Arguments> {
        Ok(self.launch(code_object, gpu, |launch| launch.sanitize = true)?.0)
    }

    fn launch(
        &self,
        code_object: &[u8],
        gpu: Gpu,
        adjust: impl FnOnce(&mut Launch),
    ) -> Result<(Arguments, Stats)> {
        let mut device = Device::new(gpu);
        let module = device.load(code_object)?;
        let mut contents: Arguments =
            self.spec.arguments.iter().map(|arg| arg.bytes.clone()).collect();
        let mut passed = contents.clone();
        let mut buffers = Vec::new();
        for (index, argument) in self.spec.arguments.iter().enumerate() {
            if argument.is_buffer {
                let address = device.allocate(argument.bytes.len() as u64)?;
                device.write(address, &argument.bytes)?;
                passed[index] = address.to_le_bytes().into();
                buffers.push((index, address));
            }
        }
        let passed: Vec<_> = passed.iter().map(Vec::as_slice).collect();
        let mut launch = Launch::new(self.spec.grid, self.spec.block, &passed);
        adjust(&mut launch);
        let stats = device.launch(&module, &self.name, &launch)?;
        for (index, address) in buffers {
            device.read(address, &mut contents[index])?;
        }
        Ok((contents, stats))
    }

    /// Fails at the first element that is further from `expected` than the kernel allows.
    pub fn compare(&self, expected: &Arguments, actual: &Arguments) -> Result<()> {
        for ((argument, expected), actual) in self.spec.arguments.iter().zip(expected).zip(actual) {
            argument.compare(expected, actual)?;
        }
        if self.spec.arguments.iter().map(|argument| &argument.bytes).eq(expected) {
            bail!("the kernel changes nothing, so there is nothing to compare");
        }
        Ok(())
    }
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}
