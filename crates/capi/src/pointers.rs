//! From C's pointers to Rust's references. Each is null, which is an error, or valid.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::Result;

fn null(name: &str) -> Box<dyn std::error::Error> {
    format!("`{name}` is null").into()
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
    Ok(unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| format!("`{name}` is not UTF-8"))?)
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
