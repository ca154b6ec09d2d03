//! The emulator as a backend. It does everything to its end as soon as it is asked to, which is one
//! of the orders that queues allow.

use std::collections::HashMap;
use std::time::Duration;

use amdgpu_emu::FaultKind;
use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use amdgpu_object::printf::Message;

use crate::backend::{
    Backend, Dispatch, Marker, OWN_QUEUE, Place, ProgramId, QueueId, Side, Transfer,
};
use crate::{Checks, Error, ErrorKind, LineCost, Stats};

pub(crate) struct Emulator {
    device: amdgpu_emu::Device,
    modules: HashMap<ProgramId, amdgpu_emu::Module>,
    /// Each queue's modelled time.
    clocks: HashMap<QueueId, Duration>,
    /// The last program's or queue's.
    last_id: u64,
}

impl Emulator {
    pub fn new(target: Gpu) -> Self {
        Self {
            device: amdgpu_emu::Device::new(target),
            modules: HashMap::new(),
            clocks: HashMap::new(),
            last_id: OWN_QUEUE,
        }
    }

    fn clock(&mut self, queue: QueueId) -> &mut Duration {
        self.clocks.entry(queue).or_default()
    }
}

impl Backend for Emulator {
    fn allocate(&mut self, _: Side, bytes: u64) -> Result<u64, Error> {
        self.device.allocate(bytes).map_err(translate)
    }

    fn allocate_uninitialised(&mut self, bytes: u64) -> Result<u64, Error> {
        self.device.allocate_uninitialised(bytes).map_err(translate)
    }

    fn line_costs(&self, program: ProgramId) -> Vec<LineCost> {
        let costs = self.device.line_costs(&self.modules[&program]).into_iter();
        let public = |amdgpu_emu::LineCost { line, instructions, cycles }| LineCost {
            line,
            instructions,
            cycles,
        };
        costs.map(public).collect()
    }

    fn free(&mut self, address: u64) {
        let freed = self.device.free(address);
        debug_assert!(freed.is_ok(), "a buffer frees its own memory, once");
    }

    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), Error> {
        self.device.write(place.address, bytes).map_err(translate)
    }

    fn read(&mut self, place: Place, bytes: &mut [u8]) -> Result<(), Error> {
        self.device.read(place.address, bytes).map_err(translate)
    }

    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error> {
        let module = self.device.load(object.file()).map_err(translate)?;
        self.last_id += 1;
        self.modules.insert(self.last_id, module);
        Ok(self.last_id)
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
    ) -> Result<(Marker, Option<Stats>), Error> {
        let shape = dispatch.launch.shape;
        let mut launch = amdgpu_emu::Launch::new(shape.grid, shape.block, dispatch.arguments);
        launch.dynamic_lds = shape.dynamic_lds_bytes;
        launch.stack_bytes = dispatch.launch.stack_bytes;
        launch.throughput = dispatch.launch.throughput;
        launch.check_races = dispatch.launch.checks != Checks::Lenient;
        launch.check_lds_bounds = launch.check_races;
        launch.sanitize = dispatch.launch.checks == Checks::Sanitize;
        (launch.trace, launch.profile) = (dispatch.launch.trace, dispatch.launch.profile);
        if let Some(limit) = dispatch.launch.instruction_limit {
            launch.max_instructions = limit;
        }
        let (module, name) = (&self.modules[&dispatch.program], &dispatch.kernel.metadata.name);
        let outcome = self.device.launch(module, name, &launch);
        if launch.trace.is_some() {
            printed.push(Message { text: self.device.trace().to_owned(), is_error: false });
        }
        printed.extend_from_slice(self.device.printed());
        let stats = outcome.map_err(translate)?;
        let amdgpu_emu::Stats { instructions, cycles, throughput_cycles, .. } = stats;
        *self.clock(dispatch.queue) += Duration::from_nanos(throughput_cycles.unwrap_or(cycles));
        Ok((self.record(dispatch.queue)?, Some(Stats { instructions, cycles, throughput_cycles })))
    }

    fn create_queue(&mut self) -> Result<QueueId, Error> {
        self.last_id += 1;
        Ok(self.last_id)
    }

    fn destroy_queue(&mut self, queue: QueueId) {
        self.clocks.remove(&queue);
    }

    fn copy(&mut self, queue: QueueId, transfer: Transfer) -> Result<Marker, Error> {
        let mut bytes = vec![0; transfer.bytes as usize];
        self.read(transfer.from, &mut bytes)?;
        self.write(transfer.to, &bytes)?;
        self.record(queue)
    }

    fn record(&mut self, queue: QueueId) -> Result<Marker, Error> {
        Ok(Marker::Emulated(*self.clock(queue)))
    }

    fn wait_for(&mut self, queue: QueueId, marker: &Marker) -> Result<(), Error> {
        let &Marker::Emulated(time) = marker else {
            unreachable!("{marker:?} is not the emulator's")
        };
        let clock = self.clock(queue);
        *clock = time.max(*clock);
        Ok(())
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
        None if matches!(error, amdgpu_emu::Error::Mistakes(_)) => ErrorKind::Fault,
        None => ErrorKind::InvalidInput,
    };
    let mut translated = Error::new(kind, &error);
    translated.is_stack_overflow = error.fault_kind() == Some(FaultKind::StackOverflow);
    translated
}
