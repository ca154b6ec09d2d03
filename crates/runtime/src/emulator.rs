//! The emulator as a backend. It runs each kernel to its end as soon as it is started.

use std::collections::HashMap;

use amdgpu_emu::FaultKind;
use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use amdgpu_object::printf::Message;

use crate::backend::{Backend, Dispatch, ProgramId};
use crate::{Error, ErrorKind, Stats};

pub(crate) struct Emulator {
    device: amdgpu_emu::Device,
    modules: HashMap<ProgramId, amdgpu_emu::Module>,
    next_id: ProgramId,
}

impl Emulator {
    pub fn new(target: Gpu) -> Self {
        Self { device: amdgpu_emu::Device::new(target), modules: HashMap::new(), next_id: 0 }
    }
}

impl Backend for Emulator {
    fn allocate(&mut self, bytes: u64) -> Result<u64, Error> {
        self.device.allocate(bytes).map_err(translate)
    }

    fn free(&mut self, address: u64) {
        let freed = self.device.free(address);
        debug_assert!(freed.is_ok(), "a buffer frees its own memory, once");
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        self.device.write(address, bytes).map_err(translate)
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.device.read(address, bytes).map_err(translate)
    }

    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error> {
        let module = self.device.load(object.file()).map_err(translate)?;
        self.next_id += 1;
        self.modules.insert(self.next_id, module);
        Ok(self.next_id)
    }

    fn unload(&mut self, program: ProgramId) {
        if let Some(module) = self.modules.remove(&program) {
            let unloaded = self.device.unload(module);
            debug_assert!(unloaded.is_ok(), "only this frees a program's memory");
        }
    }

    fn variable_address(&mut self, program: ProgramId, name: &str) -> Result<u64, Error> {
        let address = self.modules[&program].symbol_address(name);
        address.ok_or_else(|| Error::invalid(format!("there is no global `{name}`")))
    }

    fn start(
        &mut self,
        dispatch: &Dispatch,
        printed: &mut Vec<Message>,
    ) -> Result<Option<Stats>, Error> {
        let shape = dispatch.launch.shape;
        let mut launch = amdgpu_emu::Launch::new(shape.grid, shape.block, dispatch.arguments);
        launch.dynamic_lds = shape.dynamic_lds_bytes;
        launch.stack_bytes = dispatch.launch.stack_bytes;
        launch.throughput = dispatch.launch.throughput;
        if let Some(limit) = dispatch.launch.instruction_limit {
            launch.max_instructions = limit;
        }
        let (module, name) = (&self.modules[&dispatch.program], &dispatch.kernel.metadata.name);
        let outcome = self.device.launch(module, name, &launch);
        printed.extend_from_slice(self.device.printed());
        let stats = outcome.map_err(translate)?;
        Ok(Some(Stats {
            instructions: stats.instructions,
            cycles: stats.cycles,
            throughput_cycles: stats.throughput_cycles,
        }))
    }

    fn wait(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

fn translate(error: amdgpu_emu::Error) -> Error {
    let kind = match error.fault_kind() {
        Some(FaultKind::Trap) => ErrorKind::Trap,
        Some(FaultKind::StepLimit) => ErrorKind::TimedOut,
        Some(_) => ErrorKind::Fault,
        None if matches!(error, amdgpu_emu::Error::TooLarge(_)) => ErrorKind::OutOfMemory,
        None => ErrorKind::InvalidInput,
    };
    let mut translated = Error::new(kind, &error);
    translated.is_stack_overflow = error.fault_kind() == Some(FaultKind::StackOverflow);
    translated
}
