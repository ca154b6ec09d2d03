//! A CubeCL stream: a queue, with the memory that it owns.

use std::fmt;
use std::sync::Arc;

use cranelift_amdgpu_runtime::{Device, Error, Event, Queue};
use cubecl_core::MemoryConfiguration;
use cubecl_core::ir::MemoryDeviceProperties;
use cubecl_server::logging::ServerLogger;
use cubecl_server::memory_management::{
    ErrorGraph, FailureId, MemoryManagement, MemoryManagementOptions,
};
use cubecl_server::metadata_cache::{MetadataCachePolicy, MetadataInfoCache};
use cubecl_server::server::{BufferBinding, Handle, ServerError};
use cubecl_server::stream::{EventStreamBackend, StreamMemory};

use super::errors::server_error;
use super::storage::Pages;
use super::transfers::Staging;

pub struct Stream {
    pub(super) queue: Queue,
    pub(super) memory: MemoryManagement<Pages>,
    pub(super) staging: Staging,
    /// The buffers that hold the scalars and metadata of recent launches.
    pub(super) infos: MetadataInfoCache<Handle>,
}

impl fmt::Debug for Stream {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.queue.fmt(out)
    }
}

impl StreamMemory for Stream {
    fn failure(&self, binding: &BufferBinding) -> Option<FailureId> {
        self.memory.failure(&binding.memory, binding.range())
    }

    fn taint(&mut self, binding: &BufferBinding, failure: FailureId, all: &mut ErrorGraph) {
        self.memory.taint(&binding.memory, binding.range(), failure, all);
    }

    fn written(&mut self, binding: &BufferBinding, all: &mut ErrorGraph) {
        self.memory.written(&binding.memory, binding.range(), all);
    }
}

/// Makes a device's streams, and orders them.
#[derive(Debug)]
pub struct Streams {
    pub(super) device: Device,
    pub(super) memory: MemoryDeviceProperties,
    pub(super) logger: Arc<ServerLogger>,
}

impl EventStreamBackend for Streams {
    type Stream = Stream;
    type Event = Result<Event, Error>;

    fn create_stream(&self) -> Result<Stream, ServerError> {
        let memory = MemoryManagement::from_configuration(
            Pages::new(&self.device),
            &self.memory,
            MemoryConfiguration::default(),
            self.logger.clone(),
            MemoryManagementOptions::new("Device memory"),
        );
        Ok(Stream {
            queue: self.device.create_queue().map_err(server_error)?,
            memory,
            staging: Staging::new(&self.device),
            infos: MetadataInfoCache::new(MetadataCachePolicy::default()),
        })
    }

    /// Memory that can't be found counts as just used, so that others wait.
    fn handle_cursor(stream: &Stream, binding: &BufferBinding) -> u64 {
        stream.memory.get_cursor(binding.memory.clone()).unwrap_or(u64::MAX)
    }

    fn flush(stream: &mut Stream, _: &mut ErrorGraph) -> Self::Event {
        stream.queue.record()
    }

    fn wait_event(stream: &mut Stream, event: Self::Event) -> Result<(), ServerError> {
        event.and_then(|event| stream.queue.wait_for(&event)).map_err(server_error)
    }

    fn wait_event_sync(event: Self::Event) -> Result<(), ServerError> {
        event.and_then(|event| event.wait()).map_err(server_error)
    }
}
