//! The handle from which everything else is made.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use amdgpu_isa::Gpu;

use crate::backend::Backend;
use crate::emulator::Emulator;
use crate::rocr::Rocr;
use crate::{Buffer, Error, Program};

/// A GPU, real or emulated. Clones name the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) target: Gpu,
    backend: Arc<Mutex<dyn Backend>>,
}

impl Device {
    /// An emulator of `target`, such as `gfx1100` or `gfx90a:xnack-`.
    ///
    /// It is stricter than hardware: it stops at an access outside a buffer, a missing wait, an
    /// undeclared register or a deadlock.
    pub fn emulator(target: &str) -> Result<Self, Error> {
        let target: Gpu = target.parse().map_err(Error::invalid)?;
        Ok(Self { target, backend: Arc::new(Mutex::new(Emulator::new(target))) })
    }

    /// This machine's GPU number `index`, from 0, through ROCm's `libhsa-runtime64`.
    ///
    /// Hardware checks little: a wrong kernel or address can corrupt any memory that the GPU
    /// reaches. After a trap or a time-out the device stays failed, and must be opened again. After
    /// a memory fault, only a new process can use that GPU.
    pub fn gpu(index: usize) -> Result<Self, Error> {
        let (backend, target) = Rocr::open(index)?;
        Ok(Self { target, backend: Arc::new(Mutex::new(backend)) })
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
        Buffer::allocate(self, bytes)
    }

    /// Allocates device memory that holds `contents`.
    pub fn upload(&self, contents: &[u8]) -> Result<Buffer, Error> {
        let buffer = self.allocate(contents.len() as u64)?;
        buffer.write(0, contents)?;
        Ok(buffer)
    }

    /// Waits for every kernel that has been started.
    pub fn wait(&self) -> Result<(), Error> {
        self.backend().wait()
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
