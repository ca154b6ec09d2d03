//! CubeCL's server for one device. CubeCL calls it from one thread at a time.

mod errors;
mod launch;
mod memory;
mod profile;
mod storage;
mod stream;
mod transfers;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use cranelift_amdgpu::Target;
use cranelift_amdgpu_runtime::{Checks, Device, Event};
use cubecl_common::bytes::Bytes;
use cubecl_common::device::{
    Device as _, DeviceId, DeviceService, ServerUtilitiesHandle, ServiceId,
};
use cubecl_common::profile::ProfileDuration;
use cubecl_environment::future::DynFut;
use cubecl_environment::stream::StreamId;
use cubecl_server::allocator::ContiguousMemoryLayoutPolicy;
use cubecl_server::config::{CubeClRuntimeConfig, RuntimeConfig};
use cubecl_server::dry_run::LaunchMode;
use cubecl_server::id::KernelId;
use cubecl_server::kernel::CubeKernel;
use cubecl_server::logging::ServerLogger;
use cubecl_server::memory_management::relocation::RelocatingStreams;
use cubecl_server::memory_management::{
    ManagedMemoryHandle, MemoryAllocationMode, StreamMemoryReport,
};
use cubecl_server::server::{
    self, BufferBinding, CopyDescriptor, CubeCount, KernelArguments, ProfileError, ProfilingToken,
    ServerCommunication, ServerError, ServerStorage, ServerUtilities,
};
use cubecl_server::storage::ManagedResource;
use cubecl_server::stream::{ExecuteScope, FailureStore, MultiStream, WriteScoped};

use self::errors::server_error;
use self::launch::Loaded;
use self::memory::Call;
use self::profile::Windows;
use self::storage::{Pages, Region};
use self::stream::Streams;
use crate::compile::{Codegen, Cranelift};
use crate::{ClifDevice, features};

/// Runs CubeCL's work on one device.
pub struct Server<C = Cranelift> {
    device: Device,
    codegen: C,
    checks: Checks,
    kernels: HashMap<KernelId, Arc<Loaded>>,
    streams: MultiStream<Streams>,
    /// For streams that have yet to be made.
    allocation_modes: HashMap<StreamId, MemoryAllocationMode>,
    windows: Windows,
    utilities: Arc<ServerUtilities>,
}

impl<C: Codegen> DeviceService for Server<C> {
    fn init(id: DeviceId) -> Self {
        let device = ClifDevice::from_id(id).open().unwrap_or_else(|error| panic!("{error}"));
        let target: Target = device.target().parse().expect("the runtime opens only known GPUs");
        let properties = features::device_properties(device.properties(), target);
        let logger = Arc::new(ServerLogger::default());
        let streams = Streams {
            device: device.clone(),
            memory: properties.memory.clone(),
            logger: logger.clone(),
        };
        let streams = MultiStream::new(
            logger.clone(),
            streams,
            CubeClRuntimeConfig::get().streaming.max_streams,
        );
        let codegen = C::new(target, properties.hardware.max_shared_memory_size);
        let layout = ContiguousMemoryLayoutPolicy::new(features::ALIGNMENT);
        let matrices = features::target_properties(target);
        let (utilities, _) = ServerUtilities::init(
            ServiceId::of::<Self>(id),
            "clif",
            properties,
            matrices,
            logger,
            layout,
        );
        let (kernels, allocation_modes, windows) = Default::default();
        Self {
            device,
            codegen,
            // CubeCL's own tests read shared memory out of bounds and in races, and drop what they get.
            checks: if crate::device::sanitizes() { Checks::Sanitize } else { Checks::Lenient },
            kernels,
            streams,
            allocation_modes,
            windows,
            utilities: Arc::new(utilities),
        }
    }

    fn utilities(&self) -> ServerUtilitiesHandle {
        self.utilities.clone()
    }
}

impl<C> Server<C> {
    fn call<'a>(
        &mut self,
        stream: StreamId,
        buffers: impl Iterator<Item = &'a BufferBinding>,
    ) -> Result<Call<'_>, ServerError> {
        let mut streams = self.streams.resolve(stream, buffers)?;
        if let Some(mode) = self.allocation_modes.remove(&stream) {
            streams.current().memory.mode(mode);
        }
        Ok(Call { device: &self.device, service: self.utilities.service, streams })
    }

    fn call_without_buffers(&mut self, stream: StreamId) -> Result<Call<'_>, ServerError> {
        self.call(stream, std::iter::empty())
    }

    fn record(&mut self, stream: StreamId) -> Result<Event, ServerError> {
        self.call_without_buffers(stream)?.streams.current().queue.record().map_err(server_error)
    }
}

impl<C: Codegen> server::Server for Server<C> {
    fn logger(&self) -> Arc<ServerLogger> {
        self.utilities.logger.clone()
    }

    fn utilities(&self) -> Arc<ServerUtilities> {
        self.utilities.clone()
    }

    fn initialize_memory(
        &mut self,
        handle: ManagedMemoryHandle,
        size: u64,
        stream: StreamId,
    ) -> Result<(), ServerError> {
        let outcome = self
            .call_without_buffers(stream)
            .and_then(|mut call| Ok(call.allocate(handle.clone(), size)?));
        outcome.inspect_err(|error| self.streams.fail_unallocated(&handle, error.clone()))
    }

    fn read(
        &mut self,
        copies: Vec<CopyDescriptor>,
        stream: StreamId,
    ) -> DynFut<Result<Vec<Bytes>, ServerError>> {
        let sources: Vec<_> = copies.iter().map(|copy| copy.handle.clone()).collect();
        let downloads = self.streams.ensure_written(sources.iter()).and_then(|()| {
            let mut call = self.call(stream, sources.iter())?;
            Ok(copies.into_iter().map(|copy| call.read(copy)).collect::<Result<Vec<_>, _>>()?)
        });
        Box::pin(async move {
            let finished = downloads?.into_iter().map(|it| it.finish().map(Bytes::from_bytes_vec));
            let bytes = finished.collect::<Result<_, _>>().map_err(server_error);
            drop(sources);
            bytes
        })
    }

    fn write(&mut self, copies: Vec<(CopyDescriptor, Bytes)>, stream: StreamId) {
        for (copy, bytes) in copies {
            let mut written = self.write_set();
            written.push(copy.handle.clone());
            let _ = ExecuteScope::over(self, stream, written).execute(|server| {
                Ok(server.call(stream, [&copy.handle].into_iter())?.write(copy, &bytes)?)
            });
        }
    }

    fn sync(
        &mut self,
        buffers: Vec<BufferBinding>,
        stream: StreamId,
    ) -> DynFut<Result<(), ServerError>> {
        let event = self.check(buffers, stream).and_then(|()| self.record(stream));
        Box::pin(async move { event?.wait().map_err(server_error) })
    }

    fn check(&mut self, buffers: Vec<BufferBinding>, _: StreamId) -> Result<(), ServerError> {
        self.streams.ensure_written(buffers.iter())
    }

    #[allow(unsafe_code, reason = "the trait declares it so, for unchecked kernels")]
    unsafe fn launch(
        &mut self,
        kernel: Box<dyn CubeKernel>,
        count: CubeCount,
        arguments: KernelArguments,
        stream: StreamId,
        mode: LaunchMode,
    ) {
        self.run(&*kernel, count, arguments, stream, mode);
    }

    /// All work goes to the device at once.
    fn flush(&mut self, _: StreamId) -> Result<(), ServerError> {
        Ok(())
    }

    fn memory_report(&mut self, stream: StreamId) -> Option<StreamMemoryReport> {
        let pools = self.streams.try_stream_mut(&stream)?.memory.memory_report();
        Some(StreamMemoryReport { stream, pools, auxiliary: Vec::new() })
    }

    fn stream_ids(&self) -> Vec<StreamId> {
        self.streams.stream_ids().collect()
    }

    fn memory_cleanup(&mut self, stream: StreamId) -> Result<(), ServerError> {
        let mut call = self.call_without_buffers(stream)?;
        // First, so that what is only cached isn't moved.
        call.cleanup_memory();
        call.reclaim()
    }

    fn allocation_mode(&mut self, mode: MemoryAllocationMode, stream: StreamId) {
        match self.streams.try_stream_mut(&stream) {
            Some(stream) => stream.memory.mode(mode),
            None => drop(self.allocation_modes.insert(stream, mode)),
        }
    }

    fn start_profile(&mut self, stream: StreamId) -> Result<ProfilingToken, ServerError> {
        self.record(stream).map(|start| self.windows.begin(start))
    }

    fn end_profile(
        &mut self,
        stream: StreamId,
        token: ProfilingToken,
    ) -> Result<ProfileDuration, ProfileError> {
        let end = self.record(stream);
        self.windows.end(token, end)
    }

    fn abandon_profile(&mut self, _: StreamId, token: ProfilingToken) {
        self.windows.abandon(token);
    }
}

impl<C: Codegen> ServerStorage for Server<C> {
    type Storage = Pages;

    fn get_resource(
        &mut self,
        binding: BufferBinding,
        stream: StreamId,
    ) -> Result<ManagedResource<Region>, ServerError> {
        self.streams.ensure_written([&binding].into_iter())?;
        let mut call = self.call(stream, [&binding].into_iter())?;
        let memory = &mut call.streams.get(&binding.stream).memory;
        Ok(memory.managed_resource(binding.memory, binding.offset_start, binding.offset_end)?)
    }
}

impl<C> WriteScoped for Server<C> {
    type Streams = MultiStream<Streams>;

    fn write_streams(&mut self) -> &mut Self::Streams {
        &mut self.streams
    }

    fn on_failure(&mut self, _: StreamId, error: &ServerError) {
        self.windows.spoil(error);
    }
}

/// Tensors go between devices through the host.
impl<C> ServerCommunication for Server<C> {}

impl<C> fmt::Debug for Server<C> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Server({:?})", self.device)
    }
}
