//! The signal that says when one thing in a queue has finished.
//!
//! Each has a signal of its own. One could not count them all: without PCIe atomics, the GPU's
//! decrement would race with the host's increment.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::agent::Session;
use super::health::{Failure, Health};
use super::sys::*;
use crate::Error;

/// A fault does not complete a signal, so a wait looks up this often.
const POLLS_PER_SECOND: u64 = 100;

/// What a device's queues share.
pub(super) struct Context {
    pub session: Arc<Session>,
    pub agent: Handle,
    pub health: &'static Health,
    ticks_per_second: u64,
    spare_signals: Mutex<Vec<Handle>>,
}

impl Context {
    pub fn new(session: Arc<Session>, agent: Handle) -> Result<Self, Error> {
        let hsa = &session.hsa;
        let health = Health::watch(hsa, agent)?;
        // SAFETY: the query names the type that ROCr documents for it.
        let ticks_per_second = unsafe {
            query!(hsa, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) -> u64)?
        };
        Ok(Self { session, agent, health, ticks_per_second, spare_signals: Mutex::default() })
    }

    pub fn check_health(&self) -> Result<(), Error> {
        self.health.check(&self.session.hsa)
    }

    fn spare_signals(&self) -> MutexGuard<'_, Vec<Handle>> {
        self.spare_signals.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for &signal in self.spare_signals().iter() {
            // SAFETY: nothing holds it.
            let _ = unsafe { (self.session.hsa.hsa_signal_destroy)(signal) };
        }
    }
}

/// A queue holds it until the GPU has no more use for its signal.
pub(crate) struct Completion {
    context: Arc<Context>,
    pub(super) signal: Handle,
    /// The sum of the time-outs of the launches that must finish first. With none it is zero, and
    /// no limit.
    pub(super) timeout: Duration,
}

impl Completion {
    pub(super) fn new(context: &Arc<Context>, timeout: Duration) -> Result<Arc<Self>, Error> {
        let (hsa, spare) = (&context.session.hsa, context.spare_signals().pop());
        // SAFETY: with no consumers listed, any agent may use a signal. A spare one has no user.
        let signal = unsafe {
            let new = || query!(hsa, hsa_signal_create(0, 0, std::ptr::null()) -> Handle);
            let signal = spare.map_or_else(new, Ok)?;
            (hsa.hsa_signal_store_screlease)(signal, 1);
            signal
        };
        Ok(Arc::new(Self { context: context.clone(), signal, timeout }))
    }

    pub fn is_done(&self) -> bool {
        // SAFETY: the signal is alive.
        unsafe { (self.context.session.hsa.hsa_signal_load_scacquire)(self.signal) == 0 }
    }

    /// After an error, kernels may still be running.
    pub fn wait(&self) -> Result<(), Error> {
        let Context { session, health, ticks_per_second, .. } = &*self.context;
        let (started, ticks) = (Instant::now(), ticks_per_second / POLLS_PER_SECOND);
        while health.failure().is_none() {
            let wait = session.hsa.hsa_signal_wait_scacquire;
            // SAFETY: the signal is alive.
            match unsafe {
                wait(self.signal, HSA_SIGNAL_CONDITION_LT, 1, ticks, HSA_WAIT_STATE_BLOCKED)
            } {
                0 => break,
                ..0 => health.report(Failure::Copy),
                _ if !self.timeout.is_zero() && started.elapsed() > self.timeout => {
                    health.report(Failure::TimedOut(self.timeout))
                }
                _ => {}
            }
        }
        self.context.check_health()
    }

    /// When its packet ended, which it has.
    pub fn timestamp(&self) -> Result<Duration, Error> {
        let Context { session, agent, ticks_per_second, .. } = &*self.context;
        let mut time = DispatchTime { start: 0, end: 0 };
        // SAFETY: the queue profiles, and no later packet has had the signal.
        unsafe {
            call!(session.hsa, hsa_amd_profiling_get_dispatch_time(*agent, self.signal, &mut time))?
        };
        let nanoseconds = u128::from(time.end) * 1_000_000_000 / u128::from(*ticks_per_second);
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}

impl Drop for Completion {
    fn drop(&mut self) {
        // After a failure the GPU may still look at the signal.
        if self.context.health.failure().is_none() {
            self.context.spare_signals().push(self.signal);
        }
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Completion({:#x})", self.signal.0)
    }
}
