//! An in-order queue of kernel launches, which turns a fault or a time-out into an error.
//!
//! The arguments of the launches in flight lie one after another in a block of host memory, and
//! each has a signal of its own. Both are reused whenever the queue has drained. One signal could
//! not count them all: without PCIe atomics, the GPU's decrement would race with the host's
//! increment.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::agent::{Agent, Session};
use super::sys::{self, *};
use crate::backend::Dispatch;
use crate::{Error, ErrorKind};

const MIN_PACKETS: u32 = 256;
const MIN_KERNARG_BYTES: usize = 1 << 20;
const MIN_KERNARG_ALIGN: usize = 64;
/// A fault does not complete the signal, so a wait looks up this often.
const POLLS_PER_SECOND: u64 = 100;

/// Each launch waits for the one before, sees the host's writes, and publishes its own.
const PACKET_HEADER: u32 = HSA_PACKET_TYPE_KERNEL_DISPATCH
    | 1 << HSA_PACKET_HEADER_BARRIER
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

#[derive(Clone, Copy)]
enum Failure {
    Queue(Status),
    MemoryFault { address: u64 },
    TimedOut(Duration),
}

/// Where ROCr's threads report a queue's first failure.
type Mailbox = OnceLock<Failure>;

/// The GPU and the address of a memory fault. It stops all of the process's queues on that GPU for
/// good, and ROCr reports no second one.
static MEMORY_FAULT: OnceLock<(Handle, u64)> = OnceLock::new();

unsafe extern "C" fn on_queue_error(status: Status, _: *mut sys::Queue, mailbox: *mut c_void) {
    // SAFETY: it was registered with a leaked mailbox.
    let mailbox = unsafe { &*mailbox.cast::<Mailbox>() };
    mailbox.get_or_init(|| Failure::Queue(status));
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

pub(super) struct Queue {
    session: Arc<Session>,
    agent: Handle,
    raw: *mut sys::Queue,
    /// The completion signal of each launch of a batch.
    signals: Vec<Handle>,
    mailbox: &'static Mailbox,
    poll_ticks: u64,
    kernarg_memory: Handle,
    kernargs: *mut u8,
    kernarg_capacity: usize,
    batch: Batch,
}

/// The launches since the queue last drained.
#[derive(Default)]
struct Batch {
    launches: usize,
    kernarg_bytes: usize,
    /// The sum of their time-outs.
    timeout: Duration,
}

// SAFETY: ROCr's objects belong to no thread.
unsafe impl Send for Queue {}

impl Queue {
    pub fn new(session: Arc<Session>, agent: &Agent) -> Result<Self, Error> {
        let hsa = &session.hsa;
        // A queue may outlive this struct: see `drop`.
        let mailbox = &*Box::leak(Box::new(Mailbox::new()));
        let data = std::ptr::from_ref(mailbox).cast_mut().cast();
        // SAFETY: each query names the type that ROCr documents for it.
        unsafe {
            call!(
                hsa,
                hsa_amd_register_system_event_handler(
                    on_system_event,
                    agent.handle.0 as *mut c_void
                )
            )?;
            let frequency =
                query!(hsa, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) -> u64)?;
            let least = query!(hsa, hsa_agent_get_info(agent.handle, HSA_AGENT_INFO_QUEUE_MIN_SIZE) -> u32)?;
            let mut queue = Self {
                session: session.clone(),
                agent: agent.handle,
                raw: std::ptr::null_mut(),
                signals: Vec::new(),
                mailbox,
                poll_ticks: frequency / POLLS_PER_SECOND,
                kernarg_memory: agent.kernarg_memory,
                kernargs: std::ptr::null_mut(),
                kernarg_capacity: 0,
                batch: Batch::default(),
            };
            queue.check_health()?;
            // With no scratch or LDS size given here, ROCr grows scratch as packets ask for it.
            let (packets, unknown) = (least.max(MIN_PACKETS), u32::MAX);
            call!(
                hsa,
                hsa_queue_create(
                    agent.handle,
                    packets,
                    HSA_QUEUE_TYPE_SINGLE,
                    on_queue_error,
                    data,
                    unknown,
                    unknown,
                    &mut queue.raw
                )
            )?;
            Ok(queue)
        }
    }

    /// `descriptor` is the address of the kernel's descriptor, which stays loaded until a wait.
    pub fn submit(&mut self, descriptor: u64, dispatch: &Dispatch) -> Result<(), Error> {
        self.check_health()?;
        // SAFETY: the queue is alive, and these fields never change.
        let &sys::Queue { base_address, doorbell_signal, size, .. } = unsafe { &*self.raw };
        // The GPU may release a packet's slot a little after it signals, so half stay unused.
        if self.batch.launches == size as usize / 2 {
            self.wait()?;
        }
        // This may drain the queue, and so comes before the choice of a signal.
        let arguments = self.place_arguments(dispatch)?;
        let signal = self.unused_signal()?;
        let packet = packet(descriptor, arguments, signal, dispatch);
        self.batch.launches += 1;
        let timeout = dispatch.launch.timeout.unwrap_or(Duration::MAX);
        self.batch.timeout = self.batch.timeout.saturating_add(timeout);

        let hsa = &self.session.hsa;
        // SAFETY: the slot is free, and the GPU ignores it until its header is stored, last.
        unsafe {
            (hsa.hsa_signal_store_screlease)(signal, 1);
            let index = (hsa.hsa_queue_add_write_index_relaxed)(self.raw, 1);
            let slot = base_address.add((index % u64::from(size)) as usize).cast::<u32>();
            let words = (&raw const packet).cast::<u32>();
            slot.add(1).copy_from_nonoverlapping(words.add(1), size_of::<Packet>() / 4 - 1);
            AtomicU32::from_ptr(slot).store(*words, Ordering::Release);
            (hsa.hsa_signal_store_screlease)(doorbell_signal, index as i64);
        }
        Ok(())
    }

    fn unused_signal(&mut self) -> Result<Handle, Error> {
        if self.batch.launches == self.signals.len() {
            let hsa = &self.session.hsa;
            // SAFETY: with no consumers listed, any agent may use it.
            let signal =
                unsafe { query!(hsa, hsa_signal_create(0, 0, std::ptr::null()) -> Handle)? };
            self.signals.push(signal);
        }
        Ok(self.signals[self.batch.launches])
    }

    fn place_arguments(&mut self, dispatch: &Dispatch) -> Result<*mut c_void, Error> {
        let align = MIN_KERNARG_ALIGN.max(dispatch.kernel.metadata.kernarg_align as usize);
        let needed = dispatch.kernarg.len() + align;
        if self.batch.kernarg_bytes + needed > self.kernarg_capacity {
            self.wait()?;
        }
        if needed > self.kernarg_capacity {
            let (hsa, capacity) = (&self.session.hsa, needed.max(MIN_KERNARG_BYTES));
            // SAFETY: the queue has drained, so nothing reads the old block. Freeing null is allowed.
            unsafe {
                let block =
                    query!(hsa, hsa_memory_allocate(self.kernarg_memory, capacity) -> *mut u8)?;
                let _ = (hsa.hsa_memory_free)(self.kernargs.cast());
                (self.kernargs, self.kernarg_capacity) = (block, capacity);
            }
        }
        let base = self.kernargs.addr();
        let offset = (base + self.batch.kernarg_bytes).next_multiple_of(align) - base;
        self.batch.kernarg_bytes = offset + dispatch.kernarg.len();
        // SAFETY: `needed` bytes were free.
        unsafe {
            let place = self.kernargs.add(offset);
            place.copy_from_nonoverlapping(dispatch.kernarg.as_ptr(), dispatch.kernarg.len());
            Ok(place.cast())
        }
    }

    /// Returns when no launch is running any more, even if it returns an error.
    pub fn wait(&mut self) -> Result<(), Error> {
        let Batch { launches, timeout, .. } = std::mem::take(&mut self.batch);
        let started = Instant::now();
        // Launches run in order, so the last one speaks for all.
        while launches != 0 && !self.poll(self.signals[launches - 1]) {
            if started.elapsed() > timeout {
                self.mailbox.get_or_init(|| Failure::TimedOut(timeout));
            }
            if self.failure().is_some() {
                // SAFETY: the queue is alive.
                let _ = unsafe { (self.session.hsa.hsa_queue_inactivate)(self.raw) };
                break;
            }
        }
        self.check_health()
    }

    /// Waits a little, and says whether the launch with that signal has finished.
    fn poll(&self, signal: Handle) -> bool {
        let wait = self.session.hsa.hsa_signal_wait_scacquire;
        // SAFETY: the signal is alive.
        unsafe {
            wait(signal, HSA_SIGNAL_CONDITION_EQ, 0, self.poll_ticks, HSA_WAIT_STATE_BLOCKED) == 0
        }
    }

    fn failure(&self) -> Option<Failure> {
        match MEMORY_FAULT.get() {
            Some(&(agent, address)) if agent == self.agent => {
                Some(Failure::MemoryFault { address })
            }
            _ => self.mailbox.get().copied(),
        }
    }

    fn check_health(&self) -> Result<(), Error> {
        let (kind, message) = match self.failure() {
            None => return Ok(()),
            Some(Failure::Queue(Status(HSA_STATUS_ERROR_EXCEPTION))) => {
                (ErrorKind::Trap, "a kernel trapped".to_owned())
            }
            Some(Failure::Queue(Status(HSA_STATUS_ERROR_OUT_OF_RESOURCES))) => (
                ErrorKind::OutOfMemory,
                "there is too little memory for a kernel's scratch".to_owned(),
            ),
            Some(Failure::Queue(status)) => (
                ErrorKind::Fault,
                format!("a kernel failed: {}", self.session.hsa.describe(status)),
            ),
            Some(Failure::MemoryFault { address }) => (
                ErrorKind::Fault,
                format!(
                    "a kernel faulted at address {address:#x}, so this process has lost the GPU"
                ),
            ),
            Some(Failure::TimedOut(timeout)) => {
                (ErrorKind::TimedOut, format!("a kernel did not finish within {timeout:?}"))
            }
        };
        Err(Error::new(kind, message))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = self.wait();
        if let Some(Failure::MemoryFault { .. }) = self.failure() {
            // ROCr 6.3 never returns from destroying such a queue, so it and ROCr must stay.
            return std::mem::forget(self.session.clone());
        }
        let hsa = &self.session.hsa;
        // SAFETY: nothing is in flight. ROCr refuses a null queue, left by a failed `new`.
        unsafe {
            let _ = (hsa.hsa_queue_destroy)(self.raw);
            for &signal in &self.signals {
                let _ = (hsa.hsa_signal_destroy)(signal);
            }
            let _ = (hsa.hsa_memory_free)(self.kernargs.cast());
        }
    }
}

/// The launch has been checked, so no product overflows.
fn packet(descriptor: u64, arguments: *mut c_void, signal: Handle, dispatch: &Dispatch) -> Packet {
    let (shape, resources) = (dispatch.launch.shape, dispatch.kernel.descriptor);
    Packet {
        header: PACKET_HEADER as u16,
        setup: shape.dimensions(),
        workgroup_size_x: shape.block[0] as u16,
        workgroup_size_y: shape.block[1] as u16,
        workgroup_size_z: shape.block[2] as u16,
        reserved0: 0,
        grid_size_x: shape.grid[0] * shape.block[0],
        grid_size_y: shape.grid[1] * shape.block[1],
        grid_size_z: shape.grid[2] * shape.block[2],
        private_segment_size: dispatch.scratch_bytes,
        group_segment_size: resources.lds_bytes + shape.dynamic_lds_bytes,
        kernel_object: descriptor,
        kernarg_address: arguments,
        reserved2: 0,
        completion_signal: signal,
    }
}
