//! The benchmark kernels in `kernels/`, and the three ways to run one.

pub mod agree;
mod chart;
mod spec;
pub mod table;

use crate::tools::{cached, files_in, in_repository, read_text, run_c};
use amdgpu_emu::{Device, Launch, Stats};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result, bail};
use spec::Spec;
use std::path::{Path, PathBuf};

/// The bytes of each argument: a scalar's value, or a buffer's contents.
type Arguments = Vec<Vec<u8>>;

pub struct Benchmark {
    pub name: String,
    /// What clang made of the C.
    pub ir: String,
    source_path: PathBuf,
    spec: Spec,
}

impl Benchmark {
    /// The kernels with these names, or all of them if none is given.
    pub fn select(names: &[String]) -> Result<Vec<Self>> {
        let directory = in_repository("benches/kernels");
        let paths = match names {
            [] => files_in(&directory, "c")?,
            _ => names.iter().map(|name| directory.join(format!("{name}.c"))).collect(),
        };
        paths.iter().map(|path| Self::load(path)).collect()
    }

    fn load(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let spec = Spec::parse(&read_text(path)?).with_context(|| format!("in {name}.c"))?;
        let ir = read_text(&path.with_extension("ll"))?;
        Ok(Self { name, ir, source_path: path.into(), spec })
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
            format!("-DSOURCE={:?}", self.source_path),
            format!("-DLAUNCH_GRID={}", list(self.spec.grid)),
            format!("-DLAUNCH_BLOCK={}", list(self.spec.block)),
            format!("-DSIZES={}", list(arguments.iter().map(|argument| argument.bytes.len()))),
            format!("-DCALL={}({})", self.name, list(passed)),
        ];
        let input =
            arguments.iter().map(|argument| &argument.bytes[..]).collect::<Vec<_>>().concat();

        let runner = in_repository("benches/host/runner.c");
        let mut sources = files_in(&in_repository("benches/kernels"), "h")?;
        sources.extend([runner.clone(), self.source_path.clone()]);
        let texts = sources.iter().map(|path| read_text(path)).collect::<Result<Vec<_>>>()?;
        let output = cached(("host", texts, &input), || run_c(&runner, &flags, &input))?;

        let mut rest = &output[..];
        let next = |argument: &spec::Argument| Some(rest.split_off(..argument.bytes.len())?.into());
        arguments.iter().map(next).collect::<Option<_>>().context("the host's output is short")
    }

    /// The arguments after a code object for this kernel has run on the emulator.
    pub fn emulate(&self, code_object: &[u8], gpu: Gpu) -> Result<(Arguments, Stats)> {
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
        let launch = Launch::new(self.spec.grid, self.spec.block, &passed);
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
