//! One launch of one kernel with generated inputs, and the memory that it leaves.
//!
//! Every code object gets the same bytes at the same addresses, so that stored pointers compare.

use super::inputs::{Pattern, Patterns, Style};
use super::ir::{ANYWHERE, Kernel};
use amdgpu_emu::{Device, Error, Launch, Module};
use amdgpu_isa::Gpu;
use amdgpu_object::{ArgumentKind, CodeObject, KernelMetadata, SymbolKind};
use anyhow::Context;
use fastrand::Rng;

/// The larger size is for kernels that fit the smaller in no style.
pub const BUFFER_BYTES: [usize; 2] = [12 << 10, 4 << 20];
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
    /// An index into [`BUFFER_BYTES`].
    pub buffer_size: usize,
    /// Where LDS arguments start: past every compiler's LDS variables.
    pub static_lds_bytes: usize,
}

/// What a defined kernel's results don't depend on.
#[derive(Clone, Copy)]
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

/// A code object on a device of its own, with buffers that serve all its trials.
pub struct Runner {
    device: Device,
    module: Module,
    /// For each of [`BUFFER_BYTES`].
    buffers: [Vec<u64>; 2],
    /// Each global's address and initial contents.
    globals: Vec<(u64, Region)>,
}

impl Runner {
    pub fn new(
        gpu: Gpu,
        code_object: &[u8],
        buffers: usize,
        globals: &[String],
    ) -> anyhow::Result<Self> {
        let mut device = Device::new(gpu);
        let mut allocate = |bytes: usize| -> Result<Vec<u64>, Error> {
            (0..buffers).map(|_| device.allocate((LEAD + bytes) as u64)).collect()
        };
        let buffers = [allocate(BUFFER_BYTES[0])?, allocate(BUFFER_BYTES[1])?];
        let module = device.load(code_object)?;
        let initial = |name: &String| {
            let found = module.symbol_address(name).zip(module.object().symbol(name));
            let (address, symbol) =
                found.with_context(|| format!("the global `{name}` is missing"))?;
            let mut bytes = vec![0; symbol.size as usize];
            device.read(address, &mut bytes)?;
            Ok((address, (format!("@{name}"), bytes)))
        };
        let globals = globals.iter().map(initial).collect::<anyhow::Result<_>>()?;
        Ok(Self { device, module, buffers, globals })
    }

    pub fn kernel(&self, name: &str) -> Option<KernelMetadata> {
        Some(self.module.object().kernel(name)?.metadata.clone())
    }

    pub fn run(&mut self, trial: &Trial, circumstances: Circumstances) -> Result<Outcome, Error> {
        let Inputs { arguments, regions, lds } =
            trial.inputs(&self.buffers[trial.buffer_size], &self.globals);
        for (address, (_, bytes)) in &regions {
            self.device.write(*address, bytes)?;
        }
        let name = &trial.metadata.name;
        let own_lds =
            self.module.object().kernel(name).map_or(0, |kernel| kernel.metadata.lds_bytes);
        let arguments: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
        let launch = Launch {
            dynamic_lds: (lds.len() as u32).saturating_sub(own_lds),
            initial_lds: &lds,
            garbage_seed: circumstances.garbage_seed,
            reversed: circumstances.reversed,
            max_instructions: circumstances.max_instructions,
            // One wave can't race with another, and the check is costly.
            check_races: trial.block().iter().product::<u32>() > trial.gpu.wave_size(),
            ..Launch::new([1; 3], trial.block(), &arguments)
        };
        self.device.launch(&self.module, name, &launch)?;

        let dynamic = trial.static_lds_bytes..lds.len();
        let final_lds = self.device.lds()[dynamic.clone()].to_vec();
        let mut outcome = Outcome { changed_memory: final_lds != lds[dynamic], memory: Vec::new() };
        for (address, (name, before)) in regions {
            let mut after = vec![0; before.len()];
            self.device.read(address, &mut after)?;
            outcome.changed_memory |= after != before;
            outcome.memory.push((name, after));
        }
        outcome.memory.push(("LDS".into(), final_lds));
        Ok(outcome)
    }
}

struct Inputs {
    arguments: Vec<Vec<u8>>,
    /// Each buffer's address and contents.
    regions: Vec<(u64, Region)>,
    lds: Vec<u8>,
}

impl Trial<'_> {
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
        let wanted = if is_used { BUFFER_BYTES[self.buffer_size] } else { 0 };
        wanted.min(LDS_BYTES.saturating_sub(self.static_lds_bytes))
    }

    /// The first of `buffers` is the heap that loaded pointers point to. Parameters get the rest.
    fn inputs(&self, buffers: &[u64], globals: &[(u64, Region)]) -> Inputs {
        let (mut rng, heap) = (Rng::with_seed(self.style.seed), buffers[0] + LEAD as u64);
        let mut take = |pattern, length| self.patterns.take(pattern, length, heap, &mut rng);
        let (memory, length) = (self.style.memory, LEAD + BUFFER_BYTES[self.buffer_size]);
        let mut lds = vec![STATIC_LDS_BYTE; self.static_lds_bytes];
        lds.extend(take(memory, self.dynamic_lds_bytes()));
        let (mut arguments, mut regions) = (Vec::new(), globals.to_vec());
        for (_, (_, bytes)) in regions.iter_mut().filter(|(_, (name, _))| name.ends_with(ANYWHERE))
        {
            *bytes = take(memory, bytes.len());
        }
        if memory == Pattern::Pointers {
            regions.push((buffers[0], ("the heap".into(), take(memory, length))));
        }

        // Each LDS argument gets an equal share, with some room before it unless room is short.
        let lds_share = self.dynamic_lds_bytes() / self.lds_arguments().max(1) / 256 * 256;
        let mut next_lds = self.static_lds_bytes + if lds_share < 16384 { 128 } else { 0 };
        let parameters = self.metadata.explicit_arguments().zip(&self.kernel.parameters);
        for ((argument, parameter), &buffer) in parameters.zip(&buffers[1..]) {
            let size = argument.size as usize;
            if argument.kind == ArgumentKind::DynamicSharedPointer {
                arguments.push(next_lds.to_le_bytes()[..size].into());
                next_lds += lds_share;
            } else if parameter.starts_with("ptr") && !parameter.contains("byref") && size == 8 {
                let name = parameter.rsplit(' ').next().unwrap_or_default();
                regions.push((buffer, (name.into(), take(memory, length))));
                arguments.push((buffer + LEAD as u64).to_le_bytes().into());
            } else {
                arguments.push(take(self.style.for_parameter(parameter), size));
            }
        }
        Inputs { arguments, regions, lds }
    }
}
