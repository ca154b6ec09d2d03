//! Copies between the host and the device, which go through pinned memory so as not to wait.

use std::sync::Arc;

use cranelift_amdgpu_runtime::{Buffer, Device, Error, Queue};

use super::storage::Region;

/// A larger copy waits for the device instead. It takes far longer than that saves.
const MAX_STAGED_BYTES: u64 = 16 << 20;
const MIN_STAGING_BYTES: u64 = 4 << 10;
/// With this much under way, a copy waits for the earlier ones.
const MAX_POOL_BYTES: u64 = 4 * MAX_STAGED_BYTES;

/// A queue's pinned buffers.
pub(super) struct Staging {
    device: Device,
    buffers: Vec<Arc<Buffer>>,
}

/// Bytes on their way to the host.
pub(super) enum Download {
    Staged { buffer: Arc<Buffer>, size: u64 },
    Done(Vec<u8>),
}

impl Download {
    /// Waits for them.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        match self {
            Self::Staged { buffer, size } => read(&buffer, 0, size),
            Self::Done(bytes) => Ok(bytes),
        }
    }
}

fn read(buffer: &Buffer, offset: u64, size: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; size as usize];
    buffer.read(offset, &mut bytes).map(|()| bytes)
}

impl Staging {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), buffers: Vec::new() }
    }

    pub fn upload(&mut self, queue: &Queue, bytes: &[u8], to: &Region) -> Result<(), Error> {
        let size = bytes.len() as u64;
        if size > MAX_STAGED_BYTES {
            return to.page.write(to.offset, bytes);
        }
        let buffer = self.idle_buffer(size)?;
        buffer.write(0, bytes)?;
        queue.copy(&buffer, 0..size, &to.page, to.offset)
    }

    pub fn download(&mut self, queue: &Queue, from: &Region, size: u64) -> Result<Download, Error> {
        if size > MAX_STAGED_BYTES {
            return read(&from.page, from.offset, size).map(Download::Done);
        }
        let buffer = self.idle_buffer(size)?;
        queue.copy(&from.page, from.offset..from.offset + size, &buffer, 0)?;
        Ok(Download::Staged { buffer, size })
    }

    /// Frees the buffers that no download holds.
    pub fn release(&mut self) {
        self.buffers.clear();
    }

    fn idle_buffer(&mut self, size: u64) -> Result<Arc<Buffer>, Error> {
        let size = size.next_power_of_two().max(MIN_STAGING_BYTES);
        let suits =
            |it: &&Arc<Buffer>| it.size() == size && Arc::strong_count(it) == 1 && !it.is_in_use();
        if let Some(buffer) = self.buffers.iter().find(suits) {
            return Ok(buffer.clone());
        }
        if self.buffers.iter().map(|it| it.size()).sum::<u64>() + size > MAX_POOL_BYTES {
            self.release();
        }
        let buffer = Arc::new(self.device.allocate_pinned(size)?);
        self.buffers.push(buffer.clone());
        Ok(buffer)
    }
}
