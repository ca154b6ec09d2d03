//! Device memory with a known size.

use crate::{Device, Error, Program};

/// Device memory: an allocation, which is freed on drop, or a program's global variable.
#[derive(Debug)]
pub struct Buffer {
    pub(crate) device: Device,
    address: u64,
    size: u64,
    /// The program that holds the memory, if it is no allocation.
    owner: Option<Program>,
}

impl Buffer {
    pub(crate) fn allocate(device: &Device, size: u64) -> Result<Self, Error> {
        let address = device.backend().allocate(size)?;
        Ok(Self { device: device.clone(), address, size, owner: None })
    }

    pub(crate) fn within(program: &Program, address: u64, size: u64) -> Self {
        Self { device: program.device().clone(), address, size, owner: Some(program.clone()) }
    }

    /// Its address on the device.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Copies `bytes` into it, from `offset` on.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let address = self.address_of(offset, bytes.len())?;
        self.device.backend().write(address, bytes)
    }

    /// Fills `bytes` from it, from `offset` on.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let address = self.address_of(offset, bytes.len())?;
        self.device.backend().read(address, bytes)
    }

    /// Copies all of it to the host.
    pub fn to_vec(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.size as usize];
        self.read(0, &mut bytes)?;
        Ok(bytes)
    }

    fn address_of(&self, offset: u64, bytes: usize) -> Result<u64, Error> {
        if offset.checked_add(bytes as u64).is_none_or(|end| end > self.size) {
            let size = self.size;
            return Err(Error::invalid(format!(
                "{bytes} bytes at offset {offset} do not fit a buffer of {size} bytes"
            )));
        }
        Ok(self.address + offset)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.owner.is_none() {
            self.device.backend().free(self.address);
        }
    }
}
