//! The host's view: memory, loaded code objects and launches.

use std::mem::take;

use amdgpu_isa::Gpu;
use amdgpu_object::printf::{self, Message};
use amdgpu_object::{CodeObject, DEFAULT_STACK_BYTES, Kernel, LaunchShape};

use crate::dispatch::Dispatcher;
use crate::error::{Error, Fault};
use crate::locate::Locator;
use crate::memory::{Memory, Protection};
use crate::observe::{LineCost, Observer};
use crate::program::Program;
use crate::sanitize::{Mistakes, Run, Sanitizer, find_dependences};
use crate::start::Setup;

/// An emulated GPU and its memory. It is cheap to make, and the same calls give the same results.
pub struct Device {
    gpu: Gpu,
    dispatcher: Dispatcher,
    printed: Vec<Message>,
}

/// A code object in a [`Device`]'s memory.
pub struct Module {
    program: Program,
}

/// What to run a kernel on, and how.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'arguments> {
    /// Workgroups in each dimension.
    pub grid: [u32; 3],
    /// Work-items of a workgroup in each dimension.
    pub block: [u32; 3],
    /// The bytes of each explicit argument.
    pub arguments: &'arguments [&'arguments [u8]],
    /// LDS bytes beyond the kernel's static ones.
    pub dynamic_lds: u32,
    /// A lane's scratch bytes beyond the kernel's own, if its stack has no bound.
    pub stack_bytes: u32,
    /// How many instructions all waves together may issue.
    pub max_instructions: u64,
    /// Whether an LDS race between waves is a fault.
    pub check_races: bool,
    /// Whether an access past the end of LDS is a fault. On a GPU it reads 0 and writes nothing.
    pub check_lds_bounds: bool,
    /// Picks what registers, LDS and scratch start as.
    pub garbage_seed: u32,
    /// Takes the place of the garbage at the start of each workgroup's LDS, as far as it fits.
    pub initial_lds: &'arguments [u8],
    /// Runs workgroups, waves and the lanes of a memory access from last to first. A kernel whose
    /// result changes with this or with the seed has no defined result.
    pub reversed: bool,
    /// Whether to work out [`Stats::throughput_cycles`], which takes longer than a small launch.
    pub throughput: bool,
    /// Whether the sanitizer watches, in the place of the quick check for races.
    pub sanitize: bool,
    /// The workgroup and the wave in it for [`Device::trace`].
    pub trace: Option<([u32; 3], u32)>,
    /// Whether to count for [`Device::line_costs`].
    pub profile: bool,
}

impl<'arguments> Launch<'arguments> {
    /// A launch with every check on, no dynamic LDS, and a limit of some minutes' work.
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &'arguments [&'arguments [u8]]) -> Self {
        Self {
            grid,
            block,
            arguments,
            dynamic_lds: 0,
            stack_bytes: DEFAULT_STACK_BYTES,
            max_instructions: 1_000_000_000,
            check_races: true,
            check_lds_bounds: true,
            garbage_seed: 0,
            initial_lds: &[],
            reversed: false,
            throughput: false,
            sanitize: false,
            trace: None,
            profile: false,
        }
    }

    pub(crate) fn shape(&self) -> LaunchShape {
        LaunchShape { grid: self.grid, block: self.block, dynamic_lds_bytes: self.dynamic_lds }
    }
}

/// What a launch cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Instructions issued, over all waves. A dual-issue pair is one.
    pub instructions: u64,
    /// The sum of all waves' lifetimes in a simple model. It is no measurement of a GPU.
    pub cycles: u64,
    /// How long one full compute unit would take over the launch, in a model of its pipelines.
    pub throughput_cycles: Option<u64>,
    /// Waves launched.
    pub waves: u64,
}

impl Device {
    /// A device with no buffers.
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, dispatcher: Dispatcher::default(), printed: Vec::new() }
    }

    /// The GPU that it emulates.
    pub fn gpu(&self) -> Gpu {
        self.gpu
    }

    /// Makes a buffer of zeros, and returns its address, which is a multiple of 256.
    pub fn allocate(&mut self, bytes: u64) -> Result<u64, Error> {
        self.dispatcher.shared.memory.allocate(bytes, Protection::Writable)
    }

    /// The same, but the sanitizer counts its bytes as uninitialised.
    pub fn allocate_uninitialised(&mut self, bytes: u64) -> Result<u64, Error> {
        self.memory().allocate_unwritten(bytes)
    }

    /// Makes a buffer that holds `contents`.
    pub fn upload(&mut self, contents: &[u8]) -> Result<u64, Error> {
        self.dispatcher.shared.memory.allocate_with(contents, Protection::Writable)
    }

    /// Frees the buffer that starts at `address`.
    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        self.dispatcher.shared.memory.free(address)
    }

    /// Copies to any part of a buffer or a module.
    pub fn write(&mut self, address: u64, contents: &[u8]) -> Result<(), Error> {
        let bytes = self.dispatcher.shared.memory.get_mut(address, contents.len());
        bytes.ok_or(bad_address(address, contents))?.copy_from_slice(contents);
        let unwritten = self.memory().unwritten_from(address).iter_mut();
        unwritten.take(contents.len()).for_each(|flag| *flag = false);
        Ok(())
    }

    /// Copies from any part of a buffer or a module.
    pub fn read(&self, address: u64, into: &mut [u8]) -> Result<(), Error> {
        let bytes = self.dispatcher.shared.memory.get(address, into.len());
        into.copy_from_slice(bytes.ok_or(bad_address(address, into))?);
        Ok(())
    }

    /// Puts a code object's segments in memory, relocated. Each load has its own device globals.
    pub fn load(&mut self, file: &[u8]) -> Result<Module, Error> {
        let object = CodeObject::parse(file)?;
        if !object.runs_on(self.gpu) {
            return Err(Error::WrongGpu { object: object.gpu, device: self.gpu });
        }
        let writable = object.segments.iter().filter(|segment| segment.writable);
        let writable =
            writable.map(|part| part.address as usize..(part.address + part.size) as usize);
        let protection = Protection::ReadOnlyExcept(writable.collect());
        let base = self.dispatcher.shared.memory.allocate(object.image_bytes(), protection)?;
        self.write(base, &object.image(base))?;
        Ok(Module { program: Program::new(object, base) })
    }

    /// LDS as the last workgroup that ran left it.
    pub fn lds(&self) -> &[u8] {
        &self.dispatcher.shared.lds
    }

    /// What the last launch printed, even if it then faulted.
    pub fn printed(&self) -> &[Message] {
        &self.printed
    }

    /// Frees a module's memory.
    pub fn unload(&mut self, module: Module) -> Result<(), Error> {
        self.free(module.program.base)
    }

    /// Runs a kernel of a module that this device loaded, to its end or its first fault. After a
    /// fault, memory is as the kernel left it, and the device can be used again.
    pub fn launch(
        &mut self,
        module: &Module,
        kernel: &str,
        launch: &Launch,
    ) -> Result<Stats, Error> {
        let found = module.object().kernel(kernel);
        self.printed.clear();
        self.dispatcher.observer =
            (launch.profile || launch.trace.is_some()).then(Observer::default);
        let kernel = found.ok_or_else(|| Error::NoSuchKernel(kernel.to_owned()))?;
        match launch.sanitize {
            true => self.sanitize(&module.program, kernel, launch),
            false => self.run(&module.program, kernel, launch),
        }
    }

    /// The last launch's trace, even if it faulted.
    pub fn trace(&self) -> &str {
        self.dispatcher.observer.as_ref().map_or("", |observer| &observer.trace)
    }

    /// What each source line cost in the last launch, which was of `module` and had a profile.
    pub fn line_costs(&self, module: &Module) -> Vec<LineCost> {
        self.dispatcher.observer.iter().flat_map(|it| it.line_costs(&module.program)).collect()
    }

    pub(crate) fn memory(&mut self) -> &mut Memory {
        &mut self.dispatcher.shared.memory
    }

    fn run(&mut self, program: &Program, kernel: &Kernel, launch: &Launch) -> Result<Stats, Error> {
        let shared = &mut self.dispatcher.shared;
        let mut setup = Setup::new(program, kernel, launch, &mut shared.memory)?;
        (shared.host, shared.memory.is_watched) = (setup.host.take(), launch.sanitize);
        shared.sanitizer.iter_mut().for_each(|sanitizer| sanitizer.ignore(&setup.buffers));
        let result = self.dispatcher.run(program, &setup);
        let shared = &mut self.dispatcher.shared;
        let buffer = setup.printf_buffer.and_then(|it| shared.memory.get(it, printf::BUFFER_BYTES));
        self.printed = printf::messages(&program.object.printf, buffer.unwrap_or_default());
        self.printed.extend(shared.host.take().into_iter().flat_map(|it| it.printed));
        setup.release(&mut shared.memory)?;
        result.map_err(Error::Fault)
    }

    fn sanitize(
        &mut self,
        program: &Program,
        kernel: &Kernel,
        launch: &Launch,
    ) -> Result<Stats, Error> {
        let watch = |device: &mut Self, sanitizer, launch: &Launch| {
            device.dispatcher.shared.sanitizer = Some(Box::new(sanitizer));
            let outcome = device.run(program, kernel, launch);
            let sanitizer = device.dispatcher.shared.sanitizer.take().expect("it was just set");
            let outcome = match outcome {
                Ok(stats) => Ok(stats),
                Err(Error::Fault(fault)) => Err(fault),
                Err(refusal) => return Err(refusal),
            };
            let pc =
                |fault: &Fault| (program.base + kernel.entry).wrapping_add_signed(fault.offset);
            Ok((Run { sanitizer, fault: outcome.as_ref().err().map(|fault| pc(fault)) }, outcome))
        };
        let (mut first, outcome) = watch(self, Sanitizer::new(program), launch)?;

        let kept = (take(&mut self.printed), self.dispatcher.observer.take());
        // Other contents may keep a loop from ending.
        let limit = outcome.as_ref().map_or(u64::MAX, |stats| 4 * stats.instructions + 100_000);
        let max_instructions = limit.min(launch.max_instructions);
        let again = Launch { max_instructions, throughput: false, ..*launch };
        let rerun = |device: &mut Self, sanitizer| Ok(watch(device, sanitizer, &again)?.0);
        find_dependences(self, &mut first, || Sanitizer::new(program), rerun)?;
        (self.printed, self.dispatcher.observer) = kept;
        first.sanitizer.mark_written(self.memory());

        if first.sanitizer.is_content() {
            return outcome.map_err(Error::Fault);
        }
        let found =
            first.sanitizer.mistakes(&Locator { program, kernel, launch, memory: self.memory() });
        Err(Error::Mistakes(Mistakes { found, fault: outcome.err() }))
    }
}

fn bad_address(address: u64, bytes: &[u8]) -> Error {
    Error::BadAddress { address, bytes: bytes.len() as u64 }
}

impl Module {
    /// The code object, with its kernels' metadata.
    pub fn object(&self) -> &CodeObject {
        &self.program.object
    }

    /// Where a device global, or any other symbol, is in the device's memory.
    pub fn symbol_address(&self, name: &str) -> Option<u64> {
        Some(self.program.base.wrapping_add(self.object().symbol(name)?.address))
    }
}
