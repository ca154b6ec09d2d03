//! Real GPUs, through ROCr: ROCm's HSA runtime, which is opened at run time.
//!
//! Nothing of ROCm is needed to build, and no LLVM enters the process.

#![allow(unsafe_code, reason = "it calls a C library")]

mod agent;
#[cfg(test)]
mod header_check;
mod queue;
mod sys;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use amdgpu_object::Hidden;
use amdgpu_object::printf::{self, Message};

use self::agent::{Agent, Session};
use self::queue::Queue;
use self::sys::*;
use crate::backend::{Backend, Dispatch, ProgramId};
use crate::{Error, Stats};

pub(crate) struct Rocr {
    session: Arc<Session>,
    agent: Agent,
    queue: Queue,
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
    pub fn open(index: usize) -> Result<(Self, Gpu), Error> {
        Self::in_session(Session::start()?, index)
    }

    fn in_session(session: Session, index: usize) -> Result<(Self, Gpu), Error> {
        let session = Arc::new(session);
        let agent = Agent::find(&session.hsa, index)?;
        let queue = Queue::new(session.clone(), &agent)?;
        let target = agent.target;
        Ok((Self { session, agent, queue, executables: HashMap::new() }, target))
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
    fn allocate(&mut self, bytes: u64) -> Result<u64, Error> {
        // ROCr fills and loads with the GPU, and waits for ever on one that has faulted.
        self.queue.wait()?;
        let (hsa, pool) = (&self.session.hsa, self.agent.device_memory);
        let dwords = bytes.div_ceil(4).max(1) as usize;
        // SAFETY: the fill covers exactly the allocation.
        unsafe {
            let memory = query!(hsa, hsa_amd_memory_pool_allocate(pool, dwords.saturating_mul(4), 0) -> *mut c_void)
                .map_err(|error| Error::new(error.kind(), format!("cannot allocate {bytes} bytes: {error}")))?;
            call!(hsa, hsa_amd_memory_fill(memory, 0, dwords)).inspect_err(|_| {
                let _ = (hsa.hsa_amd_memory_pool_free)(memory);
            })?;
            Ok(memory as u64)
        }
    }

    fn free(&mut self, address: u64) {
        // A failure stays with the queue, for the next call that can report it.
        let _ = self.queue.wait();
        // SAFETY: `allocate` returned it, and no kernel is running.
        let _ = unsafe { (self.session.hsa.hsa_amd_memory_pool_free)(address as *mut c_void) };
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        self.queue.wait()?;
        let (hsa, device) = (&self.session.hsa, address as *mut c_void);
        // SAFETY: the caller has checked the device's range.
        let copy = |bytes: &[u8]| unsafe {
            call!(hsa, hsa_memory_copy(device, bytes.as_ptr().cast(), bytes.len()))
        };
        // Without shared virtual memory, ROCr pins the source as writable, which a constant is not.
        copy(bytes).or_else(|_| copy(&Vec::from(bytes)))
    }

    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.queue.wait()?;
        let (hsa, device) = (&self.session.hsa, address as *const c_void);
        // SAFETY: the caller has checked the device's range.
        unsafe { call!(hsa, hsa_memory_copy(bytes.as_mut_ptr().cast(), device, bytes.len())) }
    }

    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error> {
        self.queue.wait()?;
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
        let _ = self.queue.wait();
        self.executables.remove(&program);
    }

    fn variable_address(&mut self, program: ProgramId, name: &str) -> Result<u64, Error> {
        self.symbol(program, name, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
    }

    fn start(
        &mut self,
        dispatch: &Dispatch,
        printed: &mut Vec<Message>,
    ) -> Result<Option<Stats>, Error> {
        let Dispatch { program, kernel, .. } = dispatch;
        let attribute = HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT;
        let descriptor = self.symbol(*program, &kernel.metadata.symbol, attribute)?;
        let Some(pointer) = kernel.metadata.service_pointer(Hidden::PrintfBuffer) else {
            return self.queue.submit(descriptor, dispatch).map(|()| None);
        };
        // It is the host's memory, which can still be read after a trap.
        let (hsa, region) = (&self.session.hsa, self.agent.kernarg_memory);
        // SAFETY: the buffer is filled before it is read, and freed once no kernel is running.
        unsafe {
            let buffer = query!(hsa, hsa_memory_allocate(region, printf::BUFFER_BYTES) -> *mut u8)?;
            buffer.write_bytes(0, printf::BUFFER_BYTES);
            buffer.cast::<[u8; 8]>().write(printf::header());
            let mut kernarg = dispatch.kernarg.to_vec();
            kernarg[pointer].copy_from_slice(&(buffer as u64).to_le_bytes());
            let submitted =
                self.queue.submit(descriptor, &Dispatch { kernarg: &kernarg, ..*dispatch });
            let outcome = submitted.and_then(|()| self.queue.wait());
            let contents = std::slice::from_raw_parts(buffer, printf::BUFFER_BYTES);
            printed.extend(printf::messages(dispatch.formats, contents));
            // After a failure, some waves may still be printing.
            if outcome.is_ok() {
                let _ = (hsa.hsa_memory_free)(buffer.cast());
            }
            outcome.map(|()| None)
        }
    }

    fn wait(&mut self) -> Result<(), Error> {
        self.queue.wait()
    }
}
