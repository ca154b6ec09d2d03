//! Real GPUs, through ROCr: ROCm's HSA runtime, which is opened at run time.
//!
//! Nothing of ROCm is needed to build, and no LLVM enters the process.

#![allow(unsafe_code, reason = "it calls a C library")]

mod agent;
mod completion;
#[cfg(test)]
mod header_check;
mod health;
mod queue;
mod sys;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use amdgpu_object::Hidden;
use amdgpu_object::printf::{self, Message};

use self::agent::{Agent, Session, agents};
use self::completion::Context;
use self::queue::Queue;
use self::sys::*;
use crate::backend::{
    Backend, Dispatch, Marker, OWN_QUEUE, Place, ProgramId, QueueId, Side, Transfer,
};
use crate::{Error, Properties, Stats};

pub(crate) use self::completion::Completion;

pub(crate) struct Rocr {
    session: Arc<Session>,
    agent: Agent,
    context: Arc<Context>,
    queues: BTreeMap<QueueId, Queue>,
    next_queue: QueueId,
    /// By the executable's handle.
    executables: HashMap<ProgramId, Executable>,
}

/// A loaded code object, with what ROCr still refers to.
struct Executable {
    session: Arc<Session>,
    handle: Handle,
    reader: Handle,
    file: Vec<u8>,
}

impl Drop for Executable {
    fn drop(&mut self) {
        let hsa = &self.session.hsa;
        // SAFETY: none of its kernels is running. ROCr refuses the null handles of a failed load.
        unsafe {
            let _ = (hsa.hsa_executable_destroy)(self.handle);
            let _ = (hsa.hsa_code_object_reader_destroy)(self.reader);
        }
    }
}

impl Rocr {
    pub fn list() -> Result<Vec<Result<Properties, Error>>, Error> {
        let hsa = &Session::start()?.hsa;
        let count = agents(hsa, HSA_DEVICE_TYPE_GPU)?.len();
        Ok((0..count).map(|index| Agent::find(hsa, index)?.properties(hsa)).collect())
    }

    pub fn open(index: usize) -> Result<(Self, Gpu, Properties), Error> {
        let rocr = Self::in_session(Session::start()?, index)?;
        let (target, properties) = (rocr.agent.target, rocr.agent.properties(&rocr.session.hsa)?);
        Ok((rocr, target, properties))
    }

    fn in_session(session: Session, index: usize) -> Result<Self, Error> {
        let session = Arc::new(session);
        let agent = Agent::find(&session.hsa, index)?;
        let context = Arc::new(Context::new(session.clone(), agent.handle)?);
        let queues = BTreeMap::from([(OWN_QUEUE, Queue::new(&context, &agent)?)]);
        Ok(Self {
            session,
            agent,
            context,
            queues,
            next_queue: OWN_QUEUE + 1,
            executables: HashMap::new(),
        })
    }

    fn queue(&mut self, id: QueueId) -> &mut Queue {
        self.queues.get_mut(&id).expect("a queue lasts as long as its handle")
    }

    /// `attribute` is one that gives an address.
    fn symbol(&self, program: ProgramId, name: &str, attribute: u32) -> Result<u64, Error> {
        let (hsa, agent) = (&self.session.hsa, &self.agent.handle);
        let name = CString::new(name).map_err(Error::invalid)?;
        // SAFETY: the executable is loaded, and an address is a `u64`.
        unsafe {
            let symbol = query!(hsa, hsa_executable_get_symbol_by_name(Handle(program), name.as_ptr(), agent) -> Handle)?;
            query!(hsa, hsa_executable_symbol_get_info(symbol, attribute) -> u64)
        }
    }
}

impl Backend for Rocr {
    fn allocate(&mut self, side: Side, bytes: u64) -> Result<u64, Error> {
        // ROCr fills and loads with the GPU, and waits for ever on one that has faulted.
        if side == Side::Device { self.wait() } else { self.context.check_health() }?;
        let Agent { handle, device_memory, pinned_memory, .. } = self.agent;
        let (hsa, pool) =
            (&self.session.hsa, if side == Side::Host { pinned_memory } else { device_memory });
        let dwords = bytes.div_ceil(4).max(1) as usize;
        // SAFETY: the fill covers exactly the allocation.
        unsafe {
            let memory = query!(hsa, hsa_amd_memory_pool_allocate(pool, dwords.saturating_mul(4), 0) -> *mut c_void)
                .map_err(|error| Error::new(error.kind(), format!("cannot allocate {bytes} bytes: {error}")))?;
            let ready = match side {
                Side::Device => call!(hsa, hsa_amd_memory_fill(memory, 0, dwords)),
                Side::Host => {
                    memory.cast::<u32>().write_bytes(0, dwords);
                    call!(hsa, hsa_amd_agents_allow_access(1, &handle, null(), memory))
                }
            };
            ready.inspect_err(|_| {
                let _ = (hsa.hsa_amd_memory_pool_free)(memory);
            })?;
            Ok(memory as u64)
        }
    }

    fn free(&mut self, address: u64) {
        // A failure stays with the device, for the next call that can report it.
        let _ = self.wait();
        if self.queues.values().all(Queue::is_idle) {
            // SAFETY: `allocate` returned it, and nothing is running.
            let _ = unsafe { (self.session.hsa.hsa_amd_memory_pool_free)(address as *mut c_void) };
        }
    }

    fn write(&mut self, Place { side, address }: Place, bytes: &[u8]) -> Result<(), Error> {
        if side == Side::Host {
            // SAFETY: the caller has checked the range, and the device's lock keeps out other threads.
            unsafe { (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            return Ok(());
        }
        self.wait()?;
        let (hsa, device) = (&self.session.hsa, address as *mut c_void);
        // SAFETY: the caller has checked the device's range.
        let copy = |bytes: &[u8]| unsafe {
            call!(hsa, hsa_memory_copy(device, bytes.as_ptr().cast(), bytes.len()))
        };
        // Without shared virtual memory, ROCr pins the source as writable, which a constant is not.
        copy(bytes).or_else(|_| copy(&Vec::from(bytes)))
    }

    fn read(&mut self, Place { side, address }: Place, bytes: &mut [u8]) -> Result<(), Error> {
        if side == Side::Host {
            // SAFETY: as in `write`.
            unsafe {
                bytes.as_mut_ptr().copy_from_nonoverlapping(address as *const u8, bytes.len())
            };
            return Ok(());
        }
        self.wait()?;
        let (hsa, device) = (&self.session.hsa, address as *const c_void);
        // SAFETY: the caller has checked the device's range.
        unsafe { call!(hsa, hsa_memory_copy(bytes.as_mut_ptr().cast(), device, bytes.len())) }
    }

    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error> {
        self.wait()?;
        let (hsa, agent) = (&self.session.hsa, self.agent.handle);
        let mut executable = Executable {
            session: self.session.clone(),
            handle: Handle::default(),
            reader: Handle::default(),
            file: object.file().to_vec(),
        };
        let Executable { handle, reader, file, .. } = &mut executable;
        // SAFETY: the file outlives its reader, and the reader outlives the executable.
        unsafe {
            let profile = query!(hsa, hsa_agent_get_info(agent, HSA_AGENT_INFO_PROFILE) -> u32)?;
            let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT;
            call!(
                hsa,
                hsa_code_object_reader_create_from_memory(file.as_ptr().cast(), file.len(), reader)
            )?;
            call!(hsa, hsa_executable_create_alt(profile, rounding, null(), handle))?;
            call!(
                hsa,
                hsa_executable_load_agent_code_object(*handle, agent, *reader, null(), null_mut())
            )?;
            call!(hsa, hsa_executable_freeze(*handle, null()))?;
        }
        let id = handle.0;
        self.executables.insert(id, executable);
        Ok(id)
    }

    fn unload(&mut self, program: ProgramId) {
        let _ = self.wait();
        self.executables.remove(&program);
    }

    fn variable_address(&mut self, program: ProgramId, name: &str) -> Result<u64, Error> {
        self.symbol(program, name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
    }

    fn wait(&mut self) -> Result<(), Error> {
        // After a failure, every queue must still be stopped.
        let outcomes: Vec<_> = self.queues.values_mut().map(Queue::wait).collect();
        outcomes.into_iter().collect()
    }

    fn create_queue(&mut self) -> Result<QueueId, Error> {
        self.queues.insert(self.next_queue, Queue::new(&self.context, &self.agent)?);
        self.next_queue += 1;
        Ok(self.next_queue - 1)
    }

    fn destroy_queue(&mut self, id: QueueId) {
        // One whose copies may outlast a failure stays, so that their memory isn't freed.
        if self.queue(id).wait().is_ok() {
            self.queues.remove(&id);
        }
    }

    fn start(
        &mut self,
        dispatch: &Dispatch,
        printed: &mut Vec<Message>,
    ) -> Result<(Marker, Option<Stats>), Error> {
        let Dispatch { queue, program, kernel, .. } = *dispatch;
        let attribute = HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT;
        let descriptor = self.symbol(program, &kernel.metadata.symbol, attribute)?;
        let started = |done| (Marker::Rocr(done), None);
        let Some(pointer) = kernel.metadata.service_pointer(Hidden::PrintfBuffer) else {
            return self.queue(queue).launch(descriptor, dispatch).map(started);
        };
        // It is the host's memory, which can still be read after a trap.
        let (hsa, region) = (&self.session.clone().hsa, self.agent.kernarg_memory);
        // SAFETY: the buffer is filled before it is read, and freed once no kernel is running.
        unsafe {
            let buffer = query!(hsa, hsa_memory_allocate(region, printf::BUFFER_BYTES) -> *mut u8)?;
            buffer.write_bytes(0, printf::BUFFER_BYTES);
            buffer.cast::<[u8; 8]>().write(printf::header());
            let mut kernarg = dispatch.kernarg.to_vec();
            kernarg[pointer].copy_from_slice(&(buffer as u64).to_le_bytes());
            let queue = self.queue(queue);
            let launched = queue.launch(descriptor, &Dispatch { kernarg: &kernarg, ..*dispatch });
            let outcome = launched.and_then(|done| queue.wait().map(|()| done));
            let contents = std::slice::from_raw_parts(buffer, printf::BUFFER_BYTES);
            printed.extend(printf::messages(dispatch.formats, contents));
            // After a failure, some waves may still be printing.
            if outcome.is_ok() {
                let _ = (hsa.hsa_memory_free)(buffer.cast());
            }
            outcome.map(started)
        }
    }

    fn copy(&mut self, id: QueueId, transfer: Transfer) -> Result<Marker, Error> {
        let agent = self.agent;
        self.queue(id).copy(&agent, transfer).map(Marker::Rocr)
    }

    fn record(&mut self, id: QueueId) -> Result<Marker, Error> {
        self.queue(id).barrier(None).map(Marker::Rocr)
    }

    fn wait_for(&mut self, id: QueueId, marker: &Marker) -> Result<(), Error> {
        let Marker::Rocr(awaited) = marker else { unreachable!("{marker:?} is not ROCr's") };
        self.queue(id).barrier(Some(awaited)).map(drop)
    }
}
