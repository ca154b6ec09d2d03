//! The pages of device memory that CubeCL's pools divide up.

use std::collections::HashMap;
use std::sync::Arc;

use cranelift_amdgpu_runtime::{Buffer, Device, ErrorKind};
use cubecl_environment::backtrace::BackTrace;
use cubecl_server::server::IoError;
use cubecl_server::storage::{ComputeStorage, StorageHandle, StorageId, StorageUtilization};

use super::errors::io_error;
use crate::features::ALIGNMENT;

/// A stream's pages.
pub struct Pages {
    device: Device,
    pages: HashMap<StorageId, Arc<Buffer>>,
}

/// Part of a page.
#[derive(Debug)]
pub struct Region {
    pub(super) page: Arc<Buffer>,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Region {
    /// Its address on the device.
    pub fn address(&self) -> u64 {
        self.page.address() + self.offset
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl Pages {
    pub(super) fn new(device: &Device) -> Self {
        Self { device: device.clone(), pages: HashMap::new() }
    }
}

impl ComputeStorage for Pages {
    type Resource = Region;

    fn alignment(&self) -> usize {
        ALIGNMENT
    }

    fn get(&mut self, handle: &StorageHandle) -> Result<Region, IoError> {
        let page = self.pages.get(&handle.id).ok_or_else(|| IoError::StorageHandleNotFound {
            reason: format!("there is no page {}", handle.id).into(),
            backtrace: BackTrace::capture(),
        })?;
        Ok(Region { page: page.clone(), offset: handle.offset(), size: handle.size() })
    }

    fn alloc(&mut self, size: u64) -> Result<StorageHandle, IoError> {
        let page = self.device.allocate(size).map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => {
                IoError::OutOfMemory { size, backtrace: BackTrace::capture() }
            }
            _ => io_error(error),
        })?;
        let id = StorageId::new();
        self.pages.insert(id, Arc::new(page));
        Ok(StorageHandle::new(id, StorageUtilization { offset: 0, size }))
    }

    /// Dropping a page waits for the kernels that may use it.
    fn dealloc(&mut self, id: StorageId) {
        self.pages.remove(&id);
    }

    fn flush(&mut self) {}

    fn bytes_allocated(&self) -> u64 {
        self.pages.values().map(|page| page.size()).sum()
    }
}
