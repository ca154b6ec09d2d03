//! The runtime's errors as CubeCL's.

use cranelift_amdgpu_runtime::{Device, Error, ErrorKind};
use cubecl_environment::backtrace::BackTrace;
use cubecl_server::driver::DevicePoison;
use cubecl_server::server::{IoError, LaunchError, ServerError};

/// A GPU reports a kernel's failure at some later call, and stays failed.
fn poison(error: &Error) -> Option<DevicePoison> {
    let lasts = matches!(error.kind(), ErrorKind::Trap | ErrorKind::Fault | ErrorKind::TimedOut);
    lasts.then(|| DevicePoison::new(error.to_string()))
}

pub(super) fn io_error(error: Error) -> IoError {
    let unknown =
        || IoError::Unknown { description: error.to_string(), backtrace: BackTrace::capture() };
    poison(&error).map_or_else(unknown, Into::into)
}

pub(super) fn server_error(error: Error) -> ServerError {
    io_error(error).into()
}

/// The emulator reports a failure at once, and works on.
pub(super) fn launch_error(device: &Device, error: Error) -> LaunchError {
    let unknown =
        || LaunchError::Unknown { reason: error.to_string(), backtrace: BackTrace::capture() };
    poison(&error).filter(|_| !device.properties().is_emulated).map_or_else(unknown, Into::into)
}
