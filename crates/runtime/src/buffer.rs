//! Memory with a known size, which a device can reach.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::backend::{Marker, Place, QueueId, Side};
use crate::{Device, Error, Program};

/// Memory that kernels can reach: an allocation, which is freed on drop, or a program's global
/// variable.
#[derive(Debug)]
pub struct Buffer {
    pub(crate) device: Device,
    start: Place,
    size: u64,
    /// The program that holds the memory, if it is no allocation.
    owner: Option<Program>,
    /// If it is pinned, the last thing in each queue that names it.
    uses: Mutex<HashMap<QueueId, Marker>>,
}

impl Buffer {
    pub(crate) fn allocate(device: &Device, side: Side, size: u64) -> Result<Self, Error> {
        let address = device.backend().allocate(side, size)?;
        Ok(Self::owning(device, Place { side, address }, size))
    }

    pub(crate) fn owning(device: &Device, start: Place, size: u64) -> Self {
        Self { device: device.clone(), start, size, owner: None, uses: Mutex::default() }
    }

    pub(crate) fn within(program: &Program, address: u64, size: u64) -> Self {
        let (device, start) = (program.device().clone(), Place { side: Side::Device, address });
        Self { device, start, size, owner: Some(program.clone()), uses: Mutex::default() }
    }

    /// Its address on the device.
    pub fn address(&self) -> u64 {
        self.start.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Copies `bytes` into it, from `offset` on.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let place = self.place_of(offset, bytes.len() as u64)?;
        self.wait_for_uses()?;
        self.device.backend().write(place, bytes)
    }

    /// Fills `bytes` from it, from `offset` on.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let place = self.place_of(offset, bytes.len() as u64)?;
        self.wait_for_uses()?;
        self.device.backend().read(place, bytes)
    }

    /// Copies all of it to the host.
    pub fn to_vec(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.size as usize];
        self.read(0, &mut bytes)?;
        Ok(bytes)
    }

    /// Whether it is pinned, and a copy or a launch that names it has not finished.
    pub fn is_in_use(&self) -> bool {
        self.uses().values().any(|marker| !marker.is_reached())
    }

    pub(crate) fn place_of(&self, offset: u64, bytes: u64) -> Result<Place, Error> {
        if offset.checked_add(bytes).is_none_or(|end| end > self.size) {
            let size = self.size;
            return Err(Error::invalid(format!(
                "{bytes} bytes at offset {offset} do not fit a buffer of {size} bytes"
            )));
        }
        Ok(Place { address: self.start.address + offset, ..self.start })
    }

    pub(crate) fn note_use(&self, queue: QueueId, done: &Marker) {
        if self.start.side == Side::Host {
            self.uses().insert(queue, done.clone());
        }
    }

    fn wait_for_uses(&self) -> Result<(), Error> {
        let uses: Vec<_> = self.uses().values().cloned().collect();
        uses.iter().try_for_each(|marker| self.device.wait_until(marker))
    }

    fn uses(&self) -> MutexGuard<'_, HashMap<QueueId, Marker>> {
        self.uses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.owner.is_none() {
            self.device.backend().free(self.start.address);
        }
    }
}
