//! One launch of one kernel with generated inputs, and the memory that it leaves.
//!
//! Every code object gets the same bytes at the same addresses, so that stored pointers compare.

use super::inputs::{Pattern, Patterns, Style};
use super::ir::Kernel;
use amdgpu_emu::{Device, Error, Launch};
use amdgpu_isa::Gpu;
use amdgpu_object::{ArgumentKind, CodeObject, KernelMetadata, SymbolKind};
use fastrand::Rng;

/// Pointers point this far into their buffers, so that negative offsets work.
const LEAD: usize = 4096;
const LDS_BYTES: usize = 65536;
/// LDS variables start undefined, but kernels read them anyway. One byte everywhere means the same
/// in any layout.
const STATIC_LDS_BYTE: u8 = 0x3d;

/// A named piece of memory.
pub type Region = (String, Vec<u8>);

/// What doesn't depend on whose code runs.
pub struct Trial<'a> {
    pub gpu: Gpu,
    pub patterns: &'a Patterns,
    pub kernel: &'a Kernel<'a>,
    pub metadata: &'a KernelMetadata,
    pub style: Style,
    pub buffer_bytes: usize,
    /// Where LDS arguments start: past every compiler's LDS variables.
    pub static_lds_bytes: usize,
    /// The device globals to compare.
    pub globals: &'a [String],
}

/// What a defined kernel's results don't depend on.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    pub garbage_seed: u32,
    pub reversed: bool,
    pub max_instructions: u64,
}

pub struct Outcome {
    pub memory: Vec<Region>,
    pub changed_memory: bool,
}

/// The variables that a code object lets the host see and kernels write.
pub fn globals(object: &CodeObject) -> Vec<String> {
    let is_writable =
        |address, size| object.segment_at(address, size).is_some_and(|at| at.writable);
    let variables = object.symbols.iter().filter(|symbol| {
        symbol.kind == SymbolKind::Variable
            && symbol.global
            && is_writable(symbol.address, symbol.size)
    });
    variables.map(|symbol| symbol.name.clone()).collect()
}

/// A device with a trial's inputs in place.
struct Setup {
    device: Device,
    rng: Rng,
    heap: u64,
    /// Each region's address and first contents.
    watched: Vec<(u64, Region)>,
}

impl Setup {
    fn add_buffer(&mut self, trial: &Trial, name: String) -> Result<u64, Error> {
        let length = LEAD + trial.buffer_bytes;
        let address = self.device.allocate(length as u64)?;
        if self.watched.is_empty() {
            self.heap = address + LEAD as u64;
        }
        let bytes = trial.patterns.take(trial.style.memory, length, self.heap, &mut self.rng);
        self.device.write(address, &bytes)?;
        self.watched.push((address, (name, bytes)));
        Ok(address + LEAD as u64)
    }
}

impl Trial<'_> {
    pub fn run(&self, code_object: &[u8], circumstances: Circumstances) -> Result<Outcome, Error> {
        let (device, rng) = (Device::new(self.gpu), Rng::with_seed(self.style.seed));
        let mut setup = Setup { device, rng, heap: 0, watched: Vec::new() };
        if self.style.memory == Pattern::Pointers {
            setup.add_buffer(self, "the heap".into())?;
        }
        let arguments = self.arguments(&mut setup)?;
        let Setup { mut device, mut rng, heap, mut watched } = setup;

        let module = device.load(code_object)?;
        for name in self.globals {
            if let (Some(address), Some(symbol)) =
                (module.symbol_address(name), module.object().symbol(name))
            {
                let mut bytes = vec![0; symbol.size as usize];
                device.read(address, &mut bytes)?;
                watched.push((address, (format!("@{name}"), bytes)));
            }
        }
        let own_lds = module
            .object()
            .kernel(&self.metadata.name)
            .map_or(0, |kernel| kernel.metadata.lds_bytes);
        let dynamic_lds =
            self.patterns.take(self.style.memory, self.dynamic_lds_bytes(), heap, &mut rng);
        let lds = [&vec![STATIC_LDS_BYTE; self.static_lds_bytes], &dynamic_lds[..]].concat();

        let arguments: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
        let mut launch = Launch::new([1; 3], self.block(), &arguments);
        launch.dynamic_lds = (lds.len() as u32).saturating_sub(own_lds);
        launch.initial_lds = &lds;
        launch.garbage_seed = circumstances.garbage_seed;
        launch.reversed = circumstances.reversed;
        launch.max_instructions = circumstances.max_instructions;
        device.launch(&module, &self.metadata.name, &launch)?;

        let final_lds = device.lds()[self.static_lds_bytes..lds.len()].to_vec();
        let mut outcome = Outcome { changed_memory: final_lds != dynamic_lds, memory: Vec::new() };
        for (address, (name, before)) in watched {
            let mut after = vec![0; before.len()];
            device.read(address, &mut after)?;
            outcome.changed_memory |= after != before;
            outcome.memory.push((name, after));
        }
        outcome.memory.push(("LDS".into(), final_lds));
        Ok(outcome)
    }

    /// A byte's distance from the pointer that the kernel was given.
    pub fn offset_in(region: &str, index: usize) -> isize {
        let is_buffer = region != "LDS" && !region.starts_with('@');
        index as isize - if is_buffer { LEAD as isize } else { 0 }
    }

    fn block(&self) -> [u32; 3] {
        let lanes = self.gpu.wave_size().min(self.metadata.max_workgroup_size);
        let uses_rows = self.kernel.body.contains("workitem.id.y") && lanes.is_multiple_of(8);
        self.metadata.required_workgroup_size.unwrap_or(match self.style.whole_wave {
            true if uses_rows => [lanes / 4, 2, 2],
            true => [lanes, 1, 1],
            false => [1; 3],
        })
    }

    fn lds_arguments(&self) -> usize {
        let arguments = self.metadata.explicit_arguments();
        arguments.filter(|argument| argument.kind == ArgumentKind::DynamicSharedPointer).count()
    }

    fn dynamic_lds_bytes(&self) -> usize {
        let is_used = self.lds_arguments() > 0 || self.kernel.body.contains("addrspace(3)");
        if is_used { LDS_BYTES.saturating_sub(self.static_lds_bytes) } else { 0 }
    }

    fn arguments(&self, setup: &mut Setup) -> Result<Vec<Vec<u8>>, Error> {
        let lds_share = self.dynamic_lds_bytes() / self.lds_arguments().max(1) / 256 * 256;
        let mut lds_starts =
            (0..).map(|index| self.static_lds_bytes + index * lds_share + lds_share / 4096 * 128);
        let mut values = Vec::new();
        for (argument, parameter) in self.metadata.explicit_arguments().zip(&self.kernel.parameters)
        {
            let size = argument.size as usize;
            let is_pointer = parameter.starts_with("ptr") && !parameter.contains("byref");
            values.push(if argument.kind == ArgumentKind::DynamicSharedPointer {
                lds_starts.next().unwrap_or_default().to_le_bytes()[..size].into()
            } else if is_pointer && size == 8 {
                let name = parameter.rsplit(' ').next().unwrap_or_default();
                setup.add_buffer(self, name.into())?.to_le_bytes().into()
            } else {
                let pattern = self.style.for_parameter(parameter);
                self.patterns.take(pattern, size, setup.heap, &mut setup.rng)
            });
        }
        Ok(values)
    }
}
