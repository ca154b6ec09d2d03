//! Turns what ROCr's threads report, and time-outs, into a device's lasting error.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::time::Duration;

use super::sys::*;
use crate::{Error, ErrorKind};

#[derive(Clone, Copy, Debug)]
pub(super) enum Failure {
    Queue(Status),
    MemoryFault { address: u64 },
    TimedOut(Duration),
    Copy,
}

/// The GPU and the address of a memory fault. It stops all of the process's queues on that GPU for
/// good, and ROCr reports no second one.
static MEMORY_FAULT: OnceLock<(Handle, u64)> = OnceLock::new();

/// The first failure in any of a device's queues. It fails them all, since they wait for each other.
#[derive(Debug)]
pub(super) struct Health {
    agent: Handle,
    first: OnceLock<Failure>,
}

/// `health` is what [`Health::watch`] gave.
pub(super) unsafe extern "C" fn on_queue_error(status: Status, _: *mut Queue, health: *mut c_void) {
    // SAFETY: it is never freed.
    unsafe { &*health.cast::<Health>() }.report(Failure::Queue(status));
}

/// ROCr aborts the process on a memory fault that no handler claims. `agent` is a handle's value.
unsafe extern "C" fn on_system_event(event: *const Event, agent: *mut c_void) -> Status {
    // SAFETY: ROCr lends the event for the call.
    let Event { event_type, memory_fault: fault } = unsafe { &*event };
    if *event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT || fault.agent != Handle(agent as u64) {
        return Status(HSA_STATUS_ERROR);
    }
    MEMORY_FAULT.get_or_init(|| (fault.agent, fault.virtual_address));
    Status(HSA_STATUS_SUCCESS)
}

impl Health {
    /// It is leaked, because a queue that has faulted can't be destroyed.
    pub fn watch(hsa: &Hsa, agent: Handle) -> Result<&'static Self, Error> {
        let data = agent.0 as *mut c_void;
        // SAFETY: the handler follows no pointer of ours.
        unsafe { call!(hsa, hsa_amd_register_system_event_handler(on_system_event, data))? };
        Ok(Box::leak(Box::new(Self { agent, first: OnceLock::new() })))
    }

    pub fn report(&self, failure: Failure) {
        self.first.get_or_init(|| failure);
    }

    pub fn failure(&self) -> Option<Failure> {
        match MEMORY_FAULT.get() {
            Some(&(agent, address)) if agent == self.agent => {
                Some(Failure::MemoryFault { address })
            }
            _ => self.first.get().copied(),
        }
    }

    pub fn check(&self, hsa: &Hsa) -> Result<(), Error> {
        let (kind, message) = match self.failure() {
            None => return Ok(()),
            Some(Failure::Queue(Status(HSA_STATUS_ERROR_EXCEPTION))) => {
                (ErrorKind::Trap, "a kernel trapped".to_owned())
            }
            Some(Failure::Queue(Status(HSA_STATUS_ERROR_OUT_OF_RESOURCES))) => (
                ErrorKind::OutOfMemory,
                "there is too little memory for a kernel's scratch".to_owned(),
            ),
            Some(Failure::Queue(status)) => {
                (ErrorKind::Fault, format!("a kernel failed: {}", hsa.describe(status)))
            }
            Some(Failure::MemoryFault { address }) => (
                ErrorKind::Fault,
                format!(
                    "a kernel faulted at address {address:#x}, so this process has lost the GPU"
                ),
            ),
            Some(Failure::TimedOut(timeout)) => {
                (ErrorKind::TimedOut, format!("a kernel did not finish within {timeout:?}"))
            }
            Some(Failure::Copy) => (ErrorKind::Driver, "a copy failed".to_owned()),
        };
        Err(Error::new(kind, message))
    }
}
