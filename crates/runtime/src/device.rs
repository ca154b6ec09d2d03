//! The handle from which everything else is made.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use amdgpu_isa::Gpu;

use crate::backend::{Backend, Marker, Place, Side};
use crate::emulator::Emulator;
use crate::rocr::Rocr;
use crate::{Buffer, Error, Program, Properties, Queue};

/// A GPU, real or emulated. Clones name the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) target: Gpu,
    properties: Arc<Properties>,
    backend: Arc<Mutex<dyn Backend>>,
}

impl Device {
    /// An emulator of `target`, such as `gfx1100` or `gfx90a:xnack-`.
    ///
    /// It is stricter than hardware: it stops at an access outside a buffer, a missing wait, an
    /// undeclared register or a deadlock.
    pub fn emulator(target: &str) -> Result<Self, Error> {
        let target: Gpu = target.parse().map_err(Error::invalid)?;
        Ok(Self::new(Emulator::new(target), target, Properties::emulated(target)))
    }

    /// This machine's GPUs, in the order of [`Self::gpu`]'s numbers. One that can't be used has the
    /// reason in its place.
    pub fn gpus() -> Result<Vec<Result<Properties, Error>>, Error> {
        Rocr::list()
    }

    /// This machine's GPU number `index`, from 0, through ROCm's `libhsa-runtime64`.
    ///
    /// Hardware checks little: a wrong kernel or address can corrupt any memory that the GPU
    /// reaches. After a trap or a time-out the device stays failed, and must be opened again. After
    /// a memory fault, only a new process can use that GPU.
    pub fn gpu(index: usize) -> Result<Self, Error> {
        let (backend, target, properties) = Rocr::open(index)?;
        Ok(Self::new(backend, target, properties))
    }

    fn new(backend: impl Backend + 'static, target: Gpu, properties: Properties) -> Self {
        Self { target, properties: Arc::new(properties), backend: Arc::new(Mutex::new(backend)) }
    }

    /// Its name, size and limits.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The name to compile for, such as `gfx942:sramecc+:xnack-`.
    pub fn target(&self) -> String {
        self.target.to_string()
    }

    /// Loads a code object of version 4 to 6, from any compiler.
    pub fn load(&self, code_object: &[u8]) -> Result<Program, Error> {
        Program::load(self, code_object)
    }

    /// Allocates zeroed device memory, aligned to 256 bytes.
    pub fn allocate(&self, bytes: u64) -> Result<Buffer, Error> {
        Buffer::allocate(self, Side::Device, bytes)
    }

    /// Allocates device memory on whose contents no result may depend until they are written, which
    /// [the sanitizer](crate::Checks::Sanitize) checks.
    pub fn allocate_uninitialised(&self, bytes: u64) -> Result<Buffer, Error> {
        let address = self.backend().allocate_uninitialised(bytes)?;
        Ok(Buffer::owning(self, Place { side: Side::Device, address }, bytes))
    }

    /// Allocates zeroed memory of the host that kernels and [`Queue::copy`] can reach. Reading or
    /// writing it waits only for the copies and launches that name it.
    pub fn allocate_pinned(&self, bytes: u64) -> Result<Buffer, Error> {
        Buffer::allocate(self, Side::Host, bytes)
    }

    /// Makes a queue, whose work overlaps that of the device's others.
    pub fn create_queue(&self) -> Result<Queue, Error> {
        Queue::new(self)
    }

    /// Allocates device memory that holds `contents`.
    pub fn upload(&self, contents: &[u8]) -> Result<Buffer, Error> {
        let buffer = self.allocate(contents.len() as u64)?;
        buffer.write(0, contents)?;
        Ok(buffer)
    }

    /// Waits for every launch and copy, in every queue.
    pub fn wait(&self) -> Result<(), Error> {
        self.backend().wait()
    }

    /// It takes the device's lock only to stop the queues after a failure.
    pub(crate) fn wait_until(&self, marker: &Marker) -> Result<(), Error> {
        match marker {
            Marker::Emulated(_) => Ok(()),
            Marker::Rocr(completion) => completion.wait().or_else(|_| self.wait()),
        }
    }

    pub(crate) fn backend(&self) -> MutexGuard<'_, dyn Backend + 'static> {
        // Handles free their memory while a panic unwinds, and must not panic again.
        self.backend.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.backend, &other.backend)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Device({})", self.target)
    }
}
