//! Devices, their memory and their launches.

use std::time::Duration;

use cranelift_amdgpu_runtime::{self as runtime, Arg, Checks, Launch};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{bad_input, from_runtime, without_gil};

/// An emulator of the named target, or the GPU with the given index.
#[pyclass(frozen, module = "cranelift_amdgpu")]
pub struct Device {
    device: runtime::Device,
    is_emulator: bool,
}

#[derive(FromPyObject)]
enum Which {
    #[pyo3(annotation = "str")]
    Emulator(String),
    #[pyo3(annotation = "int")]
    Gpu(usize),
}

#[pymethods]
impl Device {
    #[new]
    fn new(which: Which) -> PyResult<Self> {
        let device = match &which {
            Which::Emulator(target) => runtime::Device::emulator(target),
            Which::Gpu(index) => runtime::Device::gpu(*index),
        };
        let is_emulator = matches!(which, Which::Emulator(_));
        Ok(Self { device: device.map_err(from_runtime)?, is_emulator })
    }

    #[getter]
    fn target(&self) -> String {
        self.device.target()
    }

    fn wait(&self, python: Python) -> PyResult<()> {
        without_gil(python, || self.device.wait().map_err(from_runtime))
    }
}

/// Device memory, which starts as zeros.
#[pyclass(frozen, module = "cranelift_amdgpu")]
pub struct Buffer(runtime::Buffer);

#[pymethods]
impl Buffer {
    #[new]
    #[pyo3(signature = (device, size, *, uninitialised = false))]
    fn new(python: Python, device: &Device, size: u64, uninitialised: bool) -> PyResult<Self> {
        let allocate = match uninitialised {
            true => runtime::Device::allocate_uninitialised,
            false => runtime::Device::allocate,
        };
        without_gil(python, || allocate(&device.device, size).map(Self).map_err(from_runtime))
    }

    #[getter]
    fn address(&self) -> u64 {
        self.0.address()
    }

    #[getter]
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn write(&self, python: Python, offset: u64, contents: &[u8]) -> PyResult<()> {
        without_gil(python, || self.0.write(offset, contents).map_err(from_runtime))
    }

    fn read<'py>(
        &self,
        python: Python<'py>,
        offset: u64,
        size: usize,
    ) -> PyResult<Bound<'py, PyBytes>> {
        if size as u64 > self.0.size() {
            return Err(bad_input(format!(
                "{size} bytes do not fit a buffer of {}",
                self.0.size()
            )));
        }
        PyBytes::new_with(python, size, |bytes| {
            without_gil(python, || self.0.read(offset, bytes).map_err(from_runtime))
        })
    }
}

#[pyclass(frozen, module = "cranelift_amdgpu._native")]
pub struct Program {
    program: runtime::Program,
    is_emulator: bool,
}

#[derive(FromPyObject)]
enum Argument<'py> {
    Value(Bound<'py, PyBytes>),
    Buffer(Bound<'py, Buffer>),
    Lds(u32),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct LaunchOptions {
    lds_bytes: u32,
    timeout: Option<f64>,
    instruction_limit: Option<u64>,
    throughput_model: bool,
    sanitize: bool,
}

impl LaunchOptions {
    fn launch(&self, grid: [u32; 3], block: [u32; 3]) -> PyResult<Launch> {
        let mut launch = Launch::new(grid, block).with_dynamic_lds(self.lds_bytes);
        if let Some(seconds) = self.timeout {
            launch = launch.with_timeout(Duration::try_from_secs_f64(seconds).map_err(bad_input)?);
        }
        if let Some(limit) = self.instruction_limit {
            launch = launch.with_instruction_limit(limit);
        }
        if self.sanitize {
            launch = launch.with_checks(Checks::Sanitize);
        }
        Ok(if self.throughput_model { launch.with_throughput_model() } else { launch })
    }
}

#[pymethods]
impl Program {
    #[new]
    fn new(python: Python, device: &Device, code: &[u8]) -> PyResult<Self> {
        let program = without_gil(python, || device.device.load(code).map_err(from_runtime))?;
        Ok(Self { program, is_emulator: device.is_emulator })
    }

    fn variable(&self, python: Python, name: &str) -> PyResult<Buffer> {
        without_gil(python, || self.program.global(name).map(Buffer).map_err(from_runtime))
    }

    fn launch(
        &self,
        python: Python,
        name: &str,
        grid: [u32; 3],
        block: [u32; 3],
        arguments: Vec<Argument>,
        options: LaunchOptions,
    ) -> PyResult<Option<Stats>> {
        let launch = options.launch(grid, block)?;
        let kernel = self.program.kernel(name).map_err(from_runtime)?;
        let arguments = arguments.iter().map(|argument| match argument {
            Argument::Value(bytes) => Arg::bytes(bytes.as_bytes()),
            Argument::Buffer(buffer) => Arg::from(&buffer.get().0),
            Argument::Lds(bytes) => Arg::lds(*bytes),
        });
        let arguments: Vec<_> = arguments.collect();
        let stats = without_gil(python, || {
            let outcome = if self.is_emulator {
                kernel.run(&launch, &arguments)
            } else {
                kernel.start(&launch, &arguments).map(|()| None)
            };
            outcome.map_err(from_runtime)
        })?;
        Ok(stats.map(|stats| Stats {
            instructions: stats.instructions,
            cycles: stats.cycles,
            throughput_cycles: stats.throughput_cycles,
        }))
    }
}

/// What the emulator counted during a launch.
#[derive(Debug)]
#[pyclass(frozen, get_all, module = "cranelift_amdgpu")]
pub struct Stats {
    instructions: u64,
    cycles: u64,
    throughput_cycles: Option<u64>,
}

#[pymethods]
impl Stats {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}
