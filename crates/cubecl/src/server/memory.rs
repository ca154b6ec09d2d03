//! What one call does with its stream's memory: reserving, moving, reading and writing it.

use cranelift_amdgpu_runtime::Device;
use cubecl_common::device::ServiceId;
use cubecl_core::zspace::striding::has_contiguous_row_major_strides;
use cubecl_environment::backtrace::BackTrace;
use cubecl_environment::stream::StreamId;
use cubecl_server::memory_management::relocation::{
    CopyQueue, RelocatingStreams, RelocationNeed, RelocationReason, StorageCopy,
};
use cubecl_server::memory_management::{Cleanup, ManagedMemoryHandle, PageUpdate};
use cubecl_server::metadata_cache::{CacheMode, Lookup};
use cubecl_server::server::{BufferBinding, CopyDescriptor, Handle, IoError, ServerError};
use cubecl_server::storage::ComputeStorage;
use cubecl_server::stream::ResolvedStreams;

use super::errors::{io_error, server_error};
use super::storage::{Pages, Region};
use super::stream::Streams;
use super::transfers::Download;

/// The streams, once the current one waits for those that own the call's buffers.
pub(super) struct Call<'a> {
    pub device: &'a Device,
    pub service: ServiceId,
    pub streams: ResolvedStreams<'a, Streams>,
}

impl Call<'_> {
    pub fn allocate(&mut self, handle: ManagedMemoryHandle, size: u64) -> Result<(), IoError> {
        self.relocate_when_wanted();
        let reserved = match self.reserve(size) {
            Err(IoError::PageSizesExhausted { .. }) => {
                self.relocate(RelocationReason::ArenaFull);
                self.reserve(size)
            }
            Err(error) if error.may_succeed_after_reclaim() && self.reclaim().is_ok() => {
                self.reserve(size)
            }
            reserved => reserved,
        };
        let cursor = self.streams.cursor;
        let (stream, failures) = self.streams.current_and_failures();
        stream.memory.bind(reserved?, handle, cursor, failures)
    }

    fn reserve(&mut self, size: u64) -> Result<ManagedMemoryHandle, IoError> {
        let (stream, failures) = self.streams.current_and_failures();
        stream.memory.reserve(size, PageUpdate::Allow, failures)
    }

    pub fn region(&mut self, binding: BufferBinding) -> Result<Region, IoError> {
        let memory = &mut self.streams.get(&binding.stream).memory;
        memory.get_resource(binding.memory, binding.offset_start, binding.offset_end)
    }

    pub fn write(&mut self, copy: CopyDescriptor, bytes: &[u8]) -> Result<(), IoError> {
        let Some(region) = self.region_of(copy, bytes.len() as u64)? else { return Ok(()) };
        let stream = self.streams.current();
        stream.staging.upload(&stream.queue, bytes, &region).map_err(io_error)
    }

    pub fn read(&mut self, copy: CopyDescriptor) -> Result<Download, IoError> {
        let size = (copy.shape.iter().product::<usize>() * copy.elem_size) as u64;
        let Some(region) = self.region_of(copy, size)? else {
            return Ok(Download::Done(Vec::new()));
        };
        let stream = self.streams.current();
        stream.staging.download(&stream.queue, &region, size).map_err(io_error)
    }

    /// An empty tensor may have any strides, and no memory.
    fn region_of(&mut self, copy: CopyDescriptor, size: u64) -> Result<Option<Region>, IoError> {
        if size == 0 {
            return Ok(None);
        }
        if !has_contiguous_row_major_strides(&copy.shape, &copy.strides) {
            return Err(IoError::UnsupportedStrides { backtrace: BackTrace::capture() });
        }
        let region = self.region(copy.handle)?;
        if size > region.size {
            let description = format!("{size} bytes do not fit a buffer of {} bytes", region.size);
            return Err(IoError::Unknown { description, backtrace: BackTrace::capture() });
        }
        Ok(Some(region))
    }

    /// A buffer that holds a launch's scalars and metadata.
    pub fn info(&mut self, words: Vec<u64>) -> Result<Handle, IoError> {
        let keeps = match self.streams.current().infos.lookup(CacheMode::Normal, &words) {
            Lookup::Hit(handle) => return Ok(handle),
            Lookup::Build { store } => store,
        };
        let bytes: &[u8] = bytemuck::cast_slice(&words);
        let size = bytes.len().max(1) as u64;
        let handle = Handle::new(self.service, self.streams.current, size);
        self.allocate(handle.memory.clone(), size)?;
        self.write(
            CopyDescriptor::new(handle.clone().binding(), [bytes.len()].into(), [1].into(), 1),
            bytes,
        )?;
        if keeps {
            self.streams.current().infos.store(words, handle.clone());
        }
        Ok(handle)
    }

    fn relocate_stream(&mut self, id: StreamId, reason: RelocationReason) {
        let (stream, failures) = self.streams.get_and_failures(&id);
        stream.memory.relocate(
            &mut Mover { device: self.device, queue: &stream.queue },
            reason,
            failures,
        );
    }
}

impl RelocatingStreams for Call<'_> {
    fn recording(&mut self) -> bool {
        false
    }

    fn has_outdated(&mut self) -> bool {
        self.streams.current().memory.has_outdated()
    }

    fn device_has_outdated(&mut self) -> bool {
        self.streams.all().any(|stream| stream.memory.has_outdated())
    }

    fn relocation_need(&mut self) -> RelocationNeed {
        self.streams.current().memory.relocation_need()
    }

    fn bytes_allocated(&mut self) -> u64 {
        self.streams.all().map(|stream| stream.memory.bytes_allocated()).sum()
    }

    /// No work is held back on the host.
    fn finish(&mut self) {}

    fn relocate_memory(&mut self, reason: RelocationReason) {
        self.relocate_stream(self.streams.current, reason);
    }

    fn relocate_device_memory(&mut self, reason: RelocationReason) {
        self.streams.stream_ids().into_iter().for_each(|id| self.relocate_stream(id, reason));
    }

    fn cleanup_memory(&mut self) {
        let (stream, failures) = self.streams.current_and_failures();
        stream.infos.clear();
        stream.staging.release();
        stream.memory.cleanup(Cleanup::Explicit, failures);
    }
}

/// Moves buffers out of the pages that a pool has outgrown.
struct Mover<'a> {
    device: &'a Device,
    queue: &'a cranelift_amdgpu_runtime::Queue,
}

impl CopyQueue<Pages> for Mover<'_> {
    fn wait_device(&mut self) -> Result<(), ServerError> {
        self.device.wait().map_err(server_error)
    }

    fn copy(&mut self, pages: &mut Pages, copy: &StorageCopy) -> Result<(), IoError> {
        let (from, to) = (pages.get(&copy.source)?, pages.get(&copy.target)?);
        self.queue
            .copy(&from.page, from.offset..from.offset + from.size, &to.page, to.offset)
            .map_err(io_error)
    }

    fn wait_copies(&mut self) -> Result<(), ServerError> {
        self.queue.wait().map_err(server_error)
    }
}
