//! An in-order queue of launches and copies.
//!
//! The arguments of the launches in flight lie one after another in a block of host memory, which
//! is reused whenever the queue has drained. Copies go to ROCr's copy engines, so signals order
//! them: a copy waits for the signal before it, and a barrier packet for the copy's.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::agent::Agent;
use super::completion::{Completion, Context};
use super::health::{Failure, on_queue_error};
use super::sys::{self, *};
use crate::Error;
use crate::backend::{Dispatch, Side, Transfer};

const MIN_PACKETS: u32 = 256;
const MIN_KERNARG_BYTES: usize = 1 << 20;
const MIN_KERNARG_ALIGN: usize = 64;

/// Each packet waits for the one before, sees the host's writes, and publishes its own.
const IN_ORDER: u32 = 1 << HSA_PACKET_HEADER_BARRIER
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
    | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

pub(super) struct Queue {
    context: Arc<Context>,
    raw: *mut sys::Queue,
    /// In order, from the first that is not known to have finished.
    pending: VecDeque<Pending>,
    kernarg_memory: Handle,
    kernargs: *mut u8,
    kernarg_capacity: usize,
    kernarg_bytes: usize,
}

struct Pending {
    done: Arc<Completion>,
    /// What it waits for, whose signal must not be reused before that.
    _awaited: Option<Arc<Completion>>,
    is_copy: bool,
}

// SAFETY: ROCr's objects belong to no thread.
unsafe impl Send for Queue {}

impl Queue {
    pub fn new(context: &Arc<Context>, agent: &Agent) -> Result<Self, Error> {
        context.check_health()?;
        let hsa = &context.session.hsa;
        let health = std::ptr::from_ref(context.health).cast_mut().cast();
        let mut queue = Self {
            context: context.clone(),
            raw: std::ptr::null_mut(),
            pending: VecDeque::new(),
            kernarg_memory: agent.kernarg_memory,
            kernargs: std::ptr::null_mut(),
            kernarg_capacity: 0,
            kernarg_bytes: 0,
        };
        // SAFETY: the query names the type that ROCr documents for it.
        unsafe {
            let least = query!(hsa, hsa_agent_get_info(agent.handle, HSA_AGENT_INFO_QUEUE_MIN_SIZE) -> u32)?;
            // With no scratch or LDS size given here, ROCr grows scratch as packets ask for it.
            let (packets, unknown) = (least.max(MIN_PACKETS), u32::MAX);
            call!(
                hsa,
                hsa_queue_create(
                    agent.handle,
                    packets,
                    HSA_QUEUE_TYPE_SINGLE,
                    on_queue_error,
                    health,
                    unknown,
                    unknown,
                    &mut queue.raw
                )
            )?;
            call!(hsa, hsa_amd_profiling_set_profiler_enabled(queue.raw, 1))?;
        }
        Ok(queue)
    }

    /// `descriptor` is the address of the kernel's descriptor, which stays loaded until a wait.
    pub fn launch(
        &mut self,
        descriptor: u64,
        dispatch: &Dispatch,
    ) -> Result<Arc<Completion>, Error> {
        self.follow_copy()?;
        let arguments = self.place_arguments(dispatch)?;
        let timeout = dispatch.launch.timeout.unwrap_or(Duration::MAX);
        let done = self.prepare(timeout.max(Duration::from_nanos(1)))?;
        self.ring(&packet(descriptor, arguments, done.signal, dispatch));
        Ok(self.add(done, None, false))
    }

    pub fn copy(&mut self, agent: &Agent, transfer: Transfer) -> Result<Arc<Completion>, Error> {
        let Transfer { from, to, bytes } = transfer;
        let done = self.prepare(Duration::ZERO)?;
        let awaited = self.pending.back().map(|last| last.done.clone());
        let signal = awaited.as_ref().map(|awaited| awaited.signal);
        let owner = |side| if side == Side::Host { agent.host } else { agent.handle };
        // SAFETY: the caller has checked both ranges, and nothing is freed before a wait.
        unsafe {
            call!(
                self.context.session.hsa,
                hsa_amd_memory_async_copy(
                    to.address as *mut c_void,
                    owner(to.side),
                    from.address as *const c_void,
                    owner(from.side),
                    bytes as usize,
                    signal.is_some().into(),
                    signal.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
                    done.signal
                )
            )?;
        }
        Ok(self.add(done, awaited, true))
    }

    /// A packet that finishes after all earlier work, and after `awaited`.
    pub fn barrier(&mut self, awaited: Option<&Arc<Completion>>) -> Result<Arc<Completion>, Error> {
        self.follow_copy()?;
        self.barrier_after_packets(awaited.cloned())
    }

    fn follow_copy(&mut self) -> Result<(), Error> {
        let copy = self.pending.back().filter(|last| last.is_copy).map(|last| last.done.clone());
        copy.map_or(Ok(()), |copy| self.barrier_after_packets(Some(copy)).map(drop))
    }

    fn barrier_after_packets(
        &mut self,
        awaited: Option<Arc<Completion>>,
    ) -> Result<Arc<Completion>, Error> {
        let done = self.prepare(awaited.as_ref().map_or(Duration::ZERO, |it| it.timeout))?;
        let mut dep_signal = [Handle::default(); 5];
        dep_signal[0] = awaited.as_ref().map(|it| it.signal).unwrap_or_default();
        self.ring(&BarrierPacket {
            header: (HSA_PACKET_TYPE_BARRIER_AND | IN_ORDER) as u16,
            reserved0: 0,
            reserved1: 0,
            dep_signal,
            reserved2: 0,
            completion_signal: done.signal,
        });
        Ok(self.add(done, awaited, false))
    }

    /// Makes room for one more packet, which may itself take `timeout`.
    fn prepare(&mut self, timeout: Duration) -> Result<Arc<Completion>, Error> {
        self.context.check_health()?;
        // SAFETY: the queue is alive, and its size never changes.
        let size = unsafe { (*self.raw).size } as usize;
        // The GPU may release a packet's slot a little after it signals, so half stay unused.
        if self.pending.len() >= size / 2 {
            self.pending[0].done.wait().or_else(|_| self.wait())?;
        }
        while self.pending.front().is_some_and(|first| first.done.is_done()) {
            self.pending.pop_front();
        }
        let before = self.pending.back().map_or(Duration::ZERO, |last| last.done.timeout);
        Completion::new(&self.context, before.saturating_add(timeout))
    }

    fn add(
        &mut self,
        done: Arc<Completion>,
        awaited: Option<Arc<Completion>>,
        is_copy: bool,
    ) -> Arc<Completion> {
        self.pending.push_back(Pending { done: done.clone(), _awaited: awaited, is_copy });
        done
    }

    fn ring<AnyPacket>(&mut self, packet: &AnyPacket) {
        const { assert!(size_of::<AnyPacket>() == size_of::<Packet>()) };
        let hsa = &self.context.session.hsa;
        // SAFETY: the slot is free, and the GPU ignores it until its header is stored, last.
        unsafe {
            let &sys::Queue { base_address, doorbell_signal, size, .. } = &*self.raw;
            let index = (hsa.hsa_queue_add_write_index_relaxed)(self.raw, 1);
            let slot = base_address.add((index % u64::from(size)) as usize).cast::<u32>();
            let words = std::ptr::from_ref(packet).cast::<u32>();
            slot.add(1).copy_from_nonoverlapping(words.add(1), size_of::<Packet>() / 4 - 1);
            AtomicU32::from_ptr(slot).store(*words, Ordering::Release);
            (hsa.hsa_signal_store_screlease)(doorbell_signal, index as i64);
        }
    }

    fn place_arguments(&mut self, dispatch: &Dispatch) -> Result<*mut c_void, Error> {
        let align = MIN_KERNARG_ALIGN.max(dispatch.kernel.metadata.kernarg_align as usize);
        let needed = dispatch.kernarg.len() + align;
        if self.kernarg_bytes + needed > self.kernarg_capacity {
            self.wait()?;
        }
        if needed > self.kernarg_capacity {
            let (hsa, capacity) = (&self.context.session.hsa, needed.max(MIN_KERNARG_BYTES));
            // SAFETY: the queue has drained, so nothing reads the old block. Freeing null is allowed.
            unsafe {
                let block =
                    query!(hsa, hsa_memory_allocate(self.kernarg_memory, capacity) -> *mut u8)?;
                let _ = (hsa.hsa_memory_free)(self.kernargs.cast());
                (self.kernargs, self.kernarg_capacity) = (block, capacity);
            }
        }
        let base = self.kernargs.addr();
        let offset = (base + self.kernarg_bytes).next_multiple_of(align) - base;
        self.kernarg_bytes = offset + dispatch.kernarg.len();
        // SAFETY: `needed` bytes were free.
        unsafe {
            let place = self.kernargs.add(offset);
            place.copy_from_nonoverlapping(dispatch.kernarg.as_ptr(), dispatch.kernarg.len());
            Ok(place.cast())
        }
    }

    /// Returns when no launch is running any more, even if it returns an error.
    pub fn wait(&mut self) -> Result<(), Error> {
        // Work runs in order, so the last speaks for all.
        let outcome = self.pending.back().map_or(Ok(()), |last| last.done.wait());
        if outcome.is_ok() {
            self.pending.clear();
            self.kernarg_bytes = 0;
            return self.context.check_health();
        }
        let hsa = &self.context.session.hsa;
        // SAFETY: the queue and the signals are alive.
        unsafe {
            let _ = (hsa.hsa_queue_inactivate)(self.raw);
            // A copy engine would wait for ever for a packet that will never run.
            for packet in self.pending.iter().filter(|it| !it.is_copy) {
                (hsa.hsa_signal_store_screlease)(packet.done.signal, 0);
            }
        }
        self.pending.retain(|it| it.is_copy);
        outcome
    }

    /// After a failed wait, copies may still be running.
    pub fn is_idle(&self) -> bool {
        self.pending.iter().all(|it| it.done.is_done())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let _ = self.wait();
        if let Some(Failure::MemoryFault { .. }) = self.context.health.failure() {
            // ROCr 6.3 never returns from destroying such a queue, so it and ROCr must stay.
            return std::mem::forget(self.context.clone());
        }
        let hsa = &self.context.session.hsa;
        // SAFETY: nothing is in flight. ROCr refuses a null queue, left by a failed `new`.
        unsafe {
            let _ = (hsa.hsa_queue_destroy)(self.raw);
            let _ = (hsa.hsa_memory_free)(self.kernargs.cast());
        }
    }
}

/// The launch has been checked, so no product overflows.
fn packet(descriptor: u64, arguments: *mut c_void, signal: Handle, dispatch: &Dispatch) -> Packet {
    let (shape, resources) = (dispatch.launch.shape, dispatch.kernel.descriptor);
    Packet {
        header: (HSA_PACKET_TYPE_KERNEL_DISPATCH | IN_ORDER) as u16,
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
