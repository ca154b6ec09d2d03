//! The C interface. `include/clif_amdgpu.h` is generated from these sources, comments included.
//!
//! Every function has the same safety contract, which opens the header: each pointer is null or
//! valid for what its name says. No panic crosses the boundary.

#![allow(clippy::missing_safety_doc, reason = "all functions share the contract above")]
#![cfg_attr(not(feature = "launch"), allow(dead_code, reason = "launching uses the rest"))]

mod compile;
mod error;
#[cfg(feature = "launch")]
mod launch;
mod pointers;
#[cfg(all(test, feature = "launch"))]
mod tests;

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

/// The versions of this library and of its Cranelift. The same version, target, flags and input
/// give the same code object, so together they make a cache key.
#[unsafe(no_mangle)]
pub extern "C" fn clif_amdgpu_version() -> *const c_char {
    static VERSION: LazyLock<CString> = LazyLock::new(|| {
        let cranelift = cranelift_amdgpu::cranelift_codegen::VERSION;
        pointers::c_string(&format!("{} (Cranelift {cranelift})", env!("CARGO_PKG_VERSION")))
    });
    VERSION.as_ptr()
}
