//! Errors, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::pointers::{c_string, free};

pub type Result<Value = ()> = std::result::Result<Value, Box<dyn std::error::Error>>;

/// Why a call failed.
pub struct ClifAmdgpuError {
    message: CString,
}

/// Runs the body of a function that can fail.
pub fn guard(body: impl FnOnce() -> Result) -> *mut ClifAmdgpuError {
    let message = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return std::ptr::null_mut(),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            format!("internal error in cranelift-amdgpu: {cause}")
        }
    };
    Box::into_raw(Box::new(ClifAmdgpuError { message: c_string(&message) }))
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
