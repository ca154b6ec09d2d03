//! Errors, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_amdgpu as compiler;
#[cfg(feature = "launch")]
use cranelift_amdgpu_runtime as runtime;

use crate::pointers::{c_string, free};

/// The kind of a null error.
pub const CLIF_AMDGPU_ERROR_NONE: u32 = 0;
/// The text, a code object, a name, a size or an argument is wrong.
pub const CLIF_AMDGPU_ERROR_BAD_INPUT: u32 = 1;
/// The input may be valid, but uses something that this compiler or this GPU lacks.
pub const CLIF_AMDGPU_ERROR_UNSUPPORTED: u32 = 2;
/// The input is too large for this compiler or this GPU.
pub const CLIF_AMDGPU_ERROR_OVER_LIMIT: u32 = 3;
/// This library has a bug.
pub const CLIF_AMDGPU_ERROR_INTERNAL: u32 = 4;
/// ROCm is not installed, or there is no such GPU.
pub const CLIF_AMDGPU_ERROR_UNAVAILABLE: u32 = 5;
/// The device has too little memory.
pub const CLIF_AMDGPU_ERROR_OUT_OF_MEMORY: u32 = 6;
/// A kernel trapped.
pub const CLIF_AMDGPU_ERROR_TRAP: u32 = 7;
/// A kernel did something illegal, such as an access outside its buffers.
pub const CLIF_AMDGPU_ERROR_FAULT: u32 = 8;
/// A kernel passed its time-out or its instruction limit.
pub const CLIF_AMDGPU_ERROR_TIMED_OUT: u32 = 9;
/// ROCm reported a failure.
pub const CLIF_AMDGPU_ERROR_DRIVER: u32 = 10;

pub type Result<Value = ()> = std::result::Result<Value, ClifAmdgpuError>;

/// Why a call failed.
#[derive(Debug)]
pub struct ClifAmdgpuError {
    kind: u32,
    message: CString,
}

impl ClifAmdgpuError {
    pub fn new(kind: u32, message: &str) -> Self {
        Self { kind, message: c_string(message) }
    }

    pub fn bad_input(message: &str) -> Self {
        Self::new(CLIF_AMDGPU_ERROR_BAD_INPUT, message)
    }

    /// A compiler's error, with its place in `text`.
    pub fn in_text(error: compiler::Error, text: &str) -> Self {
        Self { message: c_string(&error.report("<input>", text)), ..error.into() }
    }
}

impl From<compiler::Error> for ClifAmdgpuError {
    fn from(error: compiler::Error) -> Self {
        let kind = match error.kind() {
            compiler::ErrorKind::BadInput => CLIF_AMDGPU_ERROR_BAD_INPUT,
            compiler::ErrorKind::Unsupported => CLIF_AMDGPU_ERROR_UNSUPPORTED,
            compiler::ErrorKind::OverLimit => CLIF_AMDGPU_ERROR_OVER_LIMIT,
            _ => CLIF_AMDGPU_ERROR_INTERNAL,
        };
        Self::new(kind, &error.to_string())
    }
}

#[cfg(feature = "launch")]
impl From<runtime::Error> for ClifAmdgpuError {
    fn from(error: runtime::Error) -> Self {
        let kind = match error.kind() {
            runtime::ErrorKind::InvalidInput => CLIF_AMDGPU_ERROR_BAD_INPUT,
            runtime::ErrorKind::Unavailable => CLIF_AMDGPU_ERROR_UNAVAILABLE,
            runtime::ErrorKind::OutOfMemory => CLIF_AMDGPU_ERROR_OUT_OF_MEMORY,
            runtime::ErrorKind::Trap => CLIF_AMDGPU_ERROR_TRAP,
            runtime::ErrorKind::Fault => CLIF_AMDGPU_ERROR_FAULT,
            runtime::ErrorKind::TimedOut => CLIF_AMDGPU_ERROR_TIMED_OUT,
            runtime::ErrorKind::Driver => CLIF_AMDGPU_ERROR_DRIVER,
            _ => CLIF_AMDGPU_ERROR_INTERNAL,
        };
        Self::new(kind, &error.to_string())
    }
}

/// Runs the body of a function that can fail.
pub fn guard(body: impl FnOnce() -> Result) -> *mut ClifAmdgpuError {
    let error = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return std::ptr::null_mut(),
        Ok(Err(error)) => error,
        Err(panic) => {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            let message = format!("internal error in cranelift-amdgpu: {cause}");
            ClifAmdgpuError::new(CLIF_AMDGPU_ERROR_INTERNAL, &message)
        }
    };
    Box::into_raw(Box::new(error))
}

/// One of the `CLIF_AMDGPU_ERROR_` constants. Later versions may add more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_error_kind(error: *const ClifAmdgpuError) -> u32 {
    unsafe { error.as_ref() }.map_or(CLIF_AMDGPU_ERROR_NONE, |error| error.kind)
}

/// The cause, and for a compiler's error the line and column. It lives as long as the error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_error_message(error: *const ClifAmdgpuError) -> *const c_char {
    unsafe { error.as_ref() }.map_or(c"no error".as_ptr(), |error| error.message.as_ptr())
}

/// Frees an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_error_free(error: *mut ClifAmdgpuError) {
    unsafe { free(error) }
}
