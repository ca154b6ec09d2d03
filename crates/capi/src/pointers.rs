//! From C's pointers to Rust's references. Each is null, which is an error, or valid.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{CLIF_AMDGPU_ERROR_UNSUPPORTED, ClifAmdgpuError, Result};

fn null(name: &str) -> ClifAmdgpuError {
    ClifAmdgpuError::bad_input(&format!("`{name}` is null"))
}

pub unsafe fn shared<'a, Value>(pointer: *const Value, name: &str) -> Result<&'a Value> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

pub unsafe fn exclusive<'a, Value>(pointer: *mut Value, name: &str) -> Result<&'a mut Value> {
    unsafe { pointer.as_mut() }.ok_or_else(|| null(name))
}

/// An empty slice may be null.
pub unsafe fn slice<'a, Item>(start: *const Item, count: usize, name: &str) -> Result<&'a [Item]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// Zeroes the bytes first, because C's may be uninitialised.
pub unsafe fn output_bytes<'a>(start: *mut u8, count: usize, name: &str) -> Result<&'a mut [u8]> {
    match count {
        0 => Ok(&mut []),
        _ if start.is_null() => Err(null(name)),
        _ => unsafe {
            start.write_bytes(0, count);
            Ok(std::slice::from_raw_parts_mut(start, count))
        },
    }
}

pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    let not_utf8 = |_| ClifAmdgpuError::bad_input(&format!("`{name}` is not UTF-8"));
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(not_utf8)
}

/// Reads a struct of integers that starts with its size, from a caller of any version. Fields that
/// the caller lacks are zero, and those that this version lacks must be. Null is all zeros.
pub unsafe fn growable<Fields>(pointer: *const Fields, name: &str) -> Result<Fields> {
    let mut fields = MaybeUninit::<Fields>::zeroed();
    if let Some(&size) = unsafe { pointer.cast::<usize>().as_ref() } {
        if size < size_of::<usize>() {
            let message = format!("`{name}->struct_size` must be `sizeof *{name}`, not {size}");
            return Err(ClifAmdgpuError::bad_input(&message));
        }
        let bytes = unsafe { slice(pointer.cast::<u8>(), size, name) }?;
        let (known, later) = bytes.split_at(size.min(size_of::<Fields>()));
        if later.iter().any(|&byte| byte != 0) {
            let message = format!("`{name}` sets a field from a later version of this library");
            return Err(ClifAmdgpuError::new(CLIF_AMDGPU_ERROR_UNSUPPORTED, &message));
        }
        unsafe { fields.as_mut_ptr().cast::<u8>().copy_from(known.as_ptr(), known.len()) };
    }
    Ok(unsafe { fields.assume_init() })
}

/// Hands `value` to the caller, who frees it with [`free`].
pub unsafe fn give<Value>(out: *mut *mut Value, value: Value) -> Result {
    let out = unsafe { exclusive(out.cast::<MaybeUninit<*mut Value>>(), "out") }?;
    out.write(Box::into_raw(Box::new(value)));
    Ok(())
}

pub unsafe fn free<Value>(pointer: *mut Value) {
    if !pointer.is_null() {
        // There is no way to report a failure to free.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(unsafe { Box::from_raw(pointer) })));
    }
}

/// A message may quote source text that holds a NUL.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}
