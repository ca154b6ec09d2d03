//! Errors as the exceptions of `_errors.py`.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_amdgpu as compiler;
use cranelift_amdgpu_runtime as runtime;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(cranelift_amdgpu._errors, BadInputError);
import_exception!(cranelift_amdgpu._errors, UnsupportedError);
import_exception!(cranelift_amdgpu._errors, OverLimitError);
import_exception!(cranelift_amdgpu._errors, InternalError);
import_exception!(cranelift_amdgpu._errors, UnavailableError);
import_exception!(cranelift_amdgpu._errors, OutOfMemoryError);
import_exception!(cranelift_amdgpu._errors, TrapError);
import_exception!(cranelift_amdgpu._errors, FaultError);
import_exception!(cranelift_amdgpu._errors, TimedOutError);
import_exception!(cranelift_amdgpu._errors, DriverError);

pub fn bad_input(cause: impl Display) -> PyErr {
    BadInputError::new_err(cause.to_string())
}

pub fn from_compiler(kind: compiler::ErrorKind, message: String) -> PyErr {
    match kind {
        compiler::ErrorKind::BadInput => BadInputError::new_err(message),
        compiler::ErrorKind::Unsupported => UnsupportedError::new_err(message),
        compiler::ErrorKind::OverLimit => OverLimitError::new_err(message),
        _ => InternalError::new_err(message),
    }
}

pub fn from_runtime(error: runtime::Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        runtime::ErrorKind::InvalidInput => BadInputError::new_err(message),
        runtime::ErrorKind::Unavailable => UnavailableError::new_err(message),
        runtime::ErrorKind::OutOfMemory => OutOfMemoryError::new_err(message),
        runtime::ErrorKind::Trap => TrapError::new_err(message),
        runtime::ErrorKind::Fault => FaultError::new_err(message),
        runtime::ErrorKind::TimedOut => TimedOutError::new_err(message),
        runtime::ErrorKind::Driver => DriverError::new_err(message),
        _ => InternalError::new_err(message),
    }
}

/// Runs `work` while other Python threads run. A panic becomes an `InternalError`, since PyO3's
/// own exception for it would pass through `except Exception`.
pub fn without_gil<Value: Send>(
    python: Python,
    work: impl FnOnce() -> PyResult<Value> + Send,
) -> PyResult<Value> {
    python.detach(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(InternalError::new_err(format!("internal error in cranelift-amdgpu: {cause}")))
    })
}
