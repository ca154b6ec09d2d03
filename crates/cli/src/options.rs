//! Options that several commands share.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use cranelift_amdgpu::{OptLevel, Options, Target};
use cranelift_amdgpu_runtime::{Device, Launch};

/// The GPU that is emulated when nothing names one.
const DEFAULT_TARGET: &str = "gfx1100";

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    #[value(name = "0")]
    None,
    #[value(name = "2")]
    Speed,
}

#[derive(Args)]
pub struct CompilerOptions {
    /// The optimisation level.
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "level")]
    level: Level,
    /// Let atomics reach host memory over PCIe, which carries only add, exchange and
    /// compare-and-swap.
    #[arg(long)]
    pcie_atomics: bool,
    /// Promise that atomics reach only the device's own coarse-grained memory, whatever they say.
    #[arg(long, conflicts_with = "pcie_atomics")]
    device_memory_atomics: bool,
    /// Have regalloc2 allocate every value, and not only those that cross joins. This is slower.
    #[arg(long)]
    full_regalloc2: bool,
}

#[derive(Args, Clone, Copy)]
pub struct DebugOptions {
    /// Write line tables, and name source lines in errors. The code stays the same.
    #[arg(short = 'g')]
    lines: bool,
    /// Compile for the sanitizer: with lines, and unoptimised. `run` then fails on races,
    /// uninitialised results, divergent barriers and broken promises.
    #[arg(long)]
    pub sanitize: bool,
}

impl DebugOptions {
    pub fn wants_lines(self) -> bool {
        self.lines || self.sanitize
    }
}

impl CompilerOptions {
    pub fn options(&self) -> Options {
        let level = match self.level {
            Level::None => OptLevel::None,
            Level::Speed => OptLevel::Speed,
        };
        Options::new()
            .with_opt_level(level)
            .with_pcie_atomics(self.pcie_atomics)
            .with_device_memory_atomics(self.device_memory_atomics)
            .with_full_regalloc2(self.full_regalloc2)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum DeviceKind {
    /// The emulator, which checks the code as it runs.
    Emu,
    /// This machine's first AMD GPU, through ROCm.
    Gpu,
}

#[derive(Args)]
pub struct DeviceOptions {
    /// Where kernels run.
    #[arg(long, default_value = "emu")]
    device: DeviceKind,
    /// On a GPU, how long to wait for a kernel.
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// On the emulator, how many instructions a launch may issue over all its waves.
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
}

impl DeviceOptions {
    pub fn is_emulator(&self) -> bool {
        self.device == DeviceKind::Emu
    }

    /// `target` says what to emulate. A real GPU is what it is.
    pub fn open(&self, target: Option<&Target>) -> Result<Device> {
        Ok(match self.device {
            DeviceKind::Emu => {
                Device::emulator(&target.map_or(DEFAULT_TARGET.into(), Target::to_string))?
            }
            DeviceKind::Gpu => Device::gpu(0)?,
        })
    }

    pub fn launch(&self, grid: [u32; 3], block: [u32; 3]) -> Launch {
        let launch = Launch::new(grid, block).with_timeout(Duration::from_secs(self.timeout));
        match self.max_instructions {
            Some(limit) => launch.with_instruction_limit(limit),
            None => launch,
        }
    }
}

/// The target that the user asked for, or else the device's.
pub fn target_for(asked: Option<&Target>, device: &Device) -> Result<Target> {
    match asked {
        Some(target) => Ok(*target),
        None => Ok(device.target().parse()?),
    }
}
