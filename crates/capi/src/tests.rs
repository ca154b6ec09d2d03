//! What `examples/scale.c` does not show: mistakes, panics and threads.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use crate::compile::*;
use crate::error::*;
use crate::launch::*;

fn outcome(error: *mut ClifAmdgpuError) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    let message = unsafe { CStr::from_ptr(clif_amdgpu_error_message(error)) }.to_str()?.to_owned();
    unsafe { clif_amdgpu_error_free(error) };
    Err(message.into())
}

fn message(error: *mut ClifAmdgpuError) -> String {
    outcome(error).unwrap_err().to_string()
}

/// Compiles each text in turn, with one compiler.
fn compile_all(texts: &[&str]) -> Vec<std::result::Result<Vec<u8>, String>> {
    let mut compiler = null_mut();
    unsafe {
        outcome(clif_amdgpu_compiler_new(c"gfx942".as_ptr(), 0, &mut compiler)).unwrap();
        let compile = |text: &&str| {
            let mut object = null_mut();
            let error =
                clif_amdgpu_compile_clif(compiler, text.as_ptr().cast(), text.len(), &mut object);
            outcome(error).map_err(|error| error.to_string())?;
            let (start, size) =
                (clif_amdgpu_code_object_bytes(object), clif_amdgpu_code_object_size(object));
            let bytes = std::slice::from_raw_parts(start, size).to_vec();
            clif_amdgpu_code_object_free(object);
            Ok(bytes)
        };
        let results = texts.iter().map(compile).collect();
        clif_amdgpu_compiler_free(compiler);
        results
    }
}

const GOOD: &str = "function %k(i64) {\nblock0(v0: i64):\n  store v0, v0\n  return\n}";

#[test]
fn a_compiler_reports_the_place_and_then_works_again() {
    let results = compile_all(&[GOOD, &GOOD.replace("store", "stow"), GOOD]);
    assert!(results[1].as_ref().unwrap_err().starts_with("<input>:3:3: "));
    assert!(results[0].as_ref().unwrap().starts_with(b"\x7fELF"));
    assert_eq!(results[0], results[2]);
}

#[test]
fn threads_compile_the_same_bytes() {
    let threads = [(); 4].map(|()| std::thread::spawn(|| compile_all(&[GOOD; 5])));
    let expected = vec![Ok(compile_all(&[GOOD]).remove(0).unwrap()); 5];
    assert!(threads.into_iter().all(|thread| thread.join().unwrap() == expected));
}

#[test]
fn mistakes_are_errors() {
    let mut compiler = null_mut();
    unsafe {
        assert_eq!(message(clif_amdgpu_compiler_new(null(), 0, &mut compiler)), "`target` is null");
        assert!(
            message(clif_amdgpu_compiler_new(c"gfx1".as_ptr(), 0, &mut compiler))
                .contains("gfx1100")
        );
        assert!(
            message(clif_amdgpu_compiler_new(c"gfx942".as_ptr(), 4, &mut compiler)).contains("0x4")
        );
        assert_eq!(
            message(clif_amdgpu_device_emulator(c"gfx942".as_ptr(), null_mut())),
            "`out` is null"
        );
        assert_eq!(message(clif_amdgpu_device_wait(null())), "`device` is null");
    }
    assert!(compiler.is_null());
}

#[test]
fn a_panic_becomes_an_error() {
    assert_eq!(message(guard(|| panic!("broken"))), "internal error in cranelift-amdgpu: broken");
}
