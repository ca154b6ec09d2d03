//! Compiles a kernel when it is first launched, and launches it.

use std::sync::Arc;

use cranelift_amdgpu_runtime::{Arg, Kernel, Launch};
use cubecl_environment::backtrace::BackTrace;
use cubecl_environment::stream::StreamId;
use cubecl_server::compiler::CompilationError;
use cubecl_server::dry_run::LaunchMode;
use cubecl_server::id::KernelId;
use cubecl_server::kernel::{BufferIOAttr, CubeKernel};
use cubecl_server::server::{CopyDescriptor, CubeCount, KernelArguments, LaunchError, ServerError};
use cubecl_server::stream::{ExecuteScope, FailureStore, WriteScoped, failed_writing};
use cubecl_server::validation::{validate_cube_dim, validate_units};

use super::Server;
use super::errors::{launch_error, server_error};
use crate::compile::Codegen;

const BANDWIDTH_PROBES: &str = "cubecl_std::throughput::runners::memory_";

/// A kernel on the device.
pub(super) struct Loaded {
    kernel: Kernel,
    block: [u32; 3],
    dynamic_lds_bytes: u32,
    io: Vec<BufferIOAttr>,
}

impl<C: Codegen> Server<C> {
    /// A failure goes to the buffers that the kernel would have written, and shows when one is read.
    pub(super) fn run(
        &mut self,
        kernel: &dyn CubeKernel,
        count: CubeCount,
        arguments: KernelArguments,
        stream: StreamId,
        mode: LaunchMode,
    ) {
        let id = kernel.id();
        let loaded = self.load(&id, kernel).map_err(ServerError::from);
        if mode.is_skipped() {
            return loaded.err().iter().for_each(|error| self.windows.spoil(error));
        }
        let io = loaded.as_ref().ok().map(|loaded| &loaded.io[..]);
        let mut written = self.write_set();
        written.extend(arguments.buffers_written(io).cloned());
        match loaded.clone().and_then(|loaded| Ok((loaded, self.grid(count, stream)?))) {
            Err(error) => failed_writing(self, stream, written, error),
            Ok((_, grid)) if grid.contains(&0) => {}
            Ok((loaded, grid)) => {
                let scope =
                    ExecuteScope::launching(self, id, stream, arguments.buffers_read(io), written);
                let _ = scope.execute(|server| server.start(&loaded, grid, arguments, stream));
            }
        }
    }

    fn load(&mut self, id: &KernelId, kernel: &dyn CubeKernel) -> Result<Arc<Loaded>, LaunchError> {
        if let Some(loaded) = self.kernels.get(id) {
            return Ok(loaded.clone());
        }
        validate_cube_dim(&self.utilities.properties, id)?;
        validate_units(&self.utilities.properties, id)?;
        if let Some(source) = kernel.source() {
            let reason = format!(
                "`{}` is written in {}, and only CubeCL's IR can be compiled",
                kernel.name(),
                source.lang
            );
            return Err(CompilationError::UnsupportedInstruction {
                reason,
                backtrace: BackTrace::capture(),
            }
            .into());
        }
        // Burn's autotuner runs these on gigabytes, and does without if they fail.
        if self.device.properties().is_emulated && kernel.name().starts_with(BANDWIDTH_PROBES) {
            let reason = "the emulator has no memory bandwidth to measure".to_owned();
            return Err(LaunchError::Unknown { reason, backtrace: BackTrace::capture() });
        }
        let logger = &self.utilities.logger;
        if logger.compilation_activated() {
            logger.log_compilation(&format_args!("[Compiling kernel] {}", kernel.name()));
        }
        let log: &dyn Fn(String) = &|source| logger.log_compilation(&source);
        let definition = cubecl_core::define_kernel(kernel)?;
        let compiled = self
            .codegen
            .compile(definition, logger.compilation_source_activated().then_some(log))?;
        let program = self.device.load(&compiled.code_object);
        let kernel = program
            .and_then(|program| program.kernel(program.kernel_names().next().unwrap_or_default()));
        let loaded = Arc::new(Loaded {
            kernel: kernel.map_err(|error| launch_error(&self.device, error))?,
            block: [id.cube_dim.x, id.cube_dim.y, id.cube_dim.z],
            dynamic_lds_bytes: compiled.dynamic_lds_bytes,
            io: compiled.io,
        });
        self.kernels.insert(id.clone(), loaded.clone());
        Ok(loaded)
    }

    /// A count that a kernel has computed is read back, as HIP's runtime does too.
    fn grid(&mut self, count: CubeCount, stream: StreamId) -> Result<[u32; 3], ServerError> {
        let binding = match count {
            CubeCount::Static(x, y, z) => return Ok([x, y, z]),
            CubeCount::Dynamic(binding) => binding,
        };
        self.streams.ensure_written([&binding].into_iter())?;
        let mut call = self.call(stream, [&binding].into_iter())?;
        let download =
            call.read(CopyDescriptor::new(binding, [3].into(), [1].into(), size_of::<u32>()))?;
        Ok(bytemuck::pod_read_unaligned(&download.finish().map_err(server_error)?))
    }

    fn start(
        &mut self,
        loaded: &Loaded,
        grid: [u32; 3],
        arguments: KernelArguments,
        stream: StreamId,
    ) -> Result<(), ServerError> {
        let launch = Launch::new(grid, loaded.block).with_checks(self.checks);
        let mut launch = launch.with_dynamic_lds(loaded.dynamic_lds_bytes);
        if self.windows.is_timing() {
            launch = launch.with_throughput_model();
        }
        let buffers: Vec<_> = arguments.buffers().cloned().collect();
        let mut call = self.call(stream, buffers.iter())?;
        // It comes first, since allocating may move the others.
        let info = call.info(arguments.info.data)?;
        let address = |binding| call.region(binding).map(|region| Arg::address(region.address()));
        let addresses = buffers
            .into_iter()
            .chain([info.binding()])
            .map(address)
            .collect::<Result<Vec<_>, _>>()?;
        let stats = call.streams.current().queue.launch(&loaded.kernel, &launch, &addresses);
        drop(call);
        if let Some(stats) = stats.map_err(|error| launch_error(&self.device, error))? {
            self.codegen.ran(stats);
        }
        Ok(())
    }
}
