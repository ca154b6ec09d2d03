//! What `examples/scale.c` does not show: mistakes, panics and threads.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use crate::compile::*;
use crate::error::*;
use crate::launch::*;

/// An error's kind and message.
type Failure = (u32, String);

fn outcome(error: *mut ClifAmdgpuError) -> std::result::Result<(), Failure> {
    unsafe {
        let message = CStr::from_ptr(clif_amdgpu_error_message(error)).to_str().unwrap().to_owned();
        let kind = clif_amdgpu_error_kind(error);
        clif_amdgpu_error_free(error);
        if kind == CLIF_AMDGPU_ERROR_NONE { Ok(()) } else { Err((kind, message)) }
    }
}

fn message(kind: u32, error: *mut ClifAmdgpuError) -> String {
    let (found, message) = outcome(error).unwrap_err();
    assert_eq!(found, kind, "{message}");
    message
}

/// Compiles each text in turn, with one compiler.
fn compile_all(texts: &[&str]) -> Vec<std::result::Result<Vec<u8>, Failure>> {
    let mut compiler = null_mut();
    unsafe {
        outcome(clif_amdgpu_compiler_new(c"gfx942".as_ptr(), 0, &mut compiler)).unwrap();
        let compile = |text: &&str| {
            let mut object = null_mut();
            let error =
                clif_amdgpu_compile_clif(compiler, text.as_ptr().cast(), text.len(), &mut object);
            outcome(error)?;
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
    assert!(results[1].as_ref().unwrap_err().1.starts_with("<input>:3:3: "));
    assert!(results[0].as_ref().unwrap().starts_with(b"\x7fELF"));
    assert_eq!(results[0], results[2]);
}

#[test]
fn a_compiler_says_whose_fault_an_error_is() {
    let with = |line| GOOD.replace("store v0, v0", line);
    let texts = ["stow v0, v0", "v1 = get_frame_pointer.i64", "v1 = load.i64x64 v0"].map(with);
    let kinds = texts.map(|text| compile_all(&[&text]).remove(0).unwrap_err().0);
    assert_eq!(
        kinds,
        [CLIF_AMDGPU_ERROR_BAD_INPUT, CLIF_AMDGPU_ERROR_UNSUPPORTED, CLIF_AMDGPU_ERROR_OVER_LIMIT]
    );
}

#[test]
fn launch_options_of_any_version_are_read() {
    let text = "function %k() {\nblock0:\n  fence\n  return\n}";
    let bytes = compile_all(&[text]).remove(0).unwrap();
    let (mut device, mut program) = (null_mut(), null_mut());
    let launch = ClifAmdgpuLaunch {
        grid: [1; 3],
        block: [1; 3],
        dynamic_lds_bytes: 0,
        timeout_milliseconds: 0,
    };
    unsafe {
        outcome(clif_amdgpu_device_emulator(c"gfx942".as_ptr(), &mut device)).unwrap();
        outcome(clif_amdgpu_program_load(device, bytes.as_ptr(), bytes.len(), &mut program))
            .unwrap();
        // The size, the instruction limit, and a field of the future.
        for (fields, kind) in [
            ([16_u64, 1, 7], Err(CLIF_AMDGPU_ERROR_TIMED_OUT)),
            ([16, 0, 7], Ok(())),
            ([8, 1, 7], Ok(())),
            ([24, 0, 0], Ok(())),
            ([24, 0, 7], Err(CLIF_AMDGPU_ERROR_UNSUPPORTED)),
            ([0, 0, 0], Err(CLIF_AMDGPU_ERROR_BAD_INPUT)),
        ] {
            let (name, options) = (c"k".as_ptr(), fields.as_ptr().cast());
            let error = clif_amdgpu_program_launch_with(program, name, &launch, options, null(), 0);
            let finished = outcome(error).and_then(|()| outcome(clif_amdgpu_device_wait(device)));
            assert_eq!(finished.map_err(|(kind, _)| kind), kind, "{fields:?}");
        }
        clif_amdgpu_program_free(program);
        clif_amdgpu_device_free(device);
    }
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
        assert_eq!(
            message(
                CLIF_AMDGPU_ERROR_BAD_INPUT,
                clif_amdgpu_compiler_new(null(), 0, &mut compiler)
            ),
            "`target` is null"
        );
        assert!(
            message(
                CLIF_AMDGPU_ERROR_UNSUPPORTED,
                clif_amdgpu_compiler_new(c"gfx1".as_ptr(), 0, &mut compiler)
            )
            .contains("gfx1100")
        );
        assert!(
            message(
                CLIF_AMDGPU_ERROR_BAD_INPUT,
                clif_amdgpu_compiler_new(c"gfx942".as_ptr(), 256, &mut compiler)
            )
            .contains("0x100")
        );
        assert_eq!(
            message(
                CLIF_AMDGPU_ERROR_BAD_INPUT,
                clif_amdgpu_device_emulator(c"gfx942".as_ptr(), null_mut())
            ),
            "`out` is null"
        );
        assert_eq!(
            message(CLIF_AMDGPU_ERROR_BAD_INPUT, clif_amdgpu_device_wait(null())),
            "`device` is null"
        );
    }
    assert!(compiler.is_null());
}

#[test]
fn a_panic_becomes_an_error() {
    assert_eq!(
        message(CLIF_AMDGPU_ERROR_INTERNAL, guard(|| panic!("broken"))),
        "internal error in cranelift-amdgpu: broken"
    );
}

#[test]
fn kernels_are_chosen_by_name() {
    let llvm = "define amdgpu_kernel void @bad() { indirectbr ptr null, [] }
        define amdgpu_kernel void @k() { ret void }";
    let calls = [clif_amdgpu_compile_clif_kernels, clif_amdgpu_compile_llvm_kernels];
    let (mut compiler, mut object) = (null_mut(), null_mut());
    unsafe {
        outcome(clif_amdgpu_compiler_new(c"gfx942".as_ptr(), 0, &mut compiler)).unwrap();
        for (call, text) in calls.into_iter().zip([GOOD, llvm]) {
            let mut choose =
                |name| call(compiler, text.as_ptr().cast(), text.len(), &name, 1, &mut object);
            assert!(message(CLIF_AMDGPU_ERROR_BAD_INPUT, choose(c"j".as_ptr())).contains("`j`"));
            assert!(message(CLIF_AMDGPU_ERROR_BAD_INPUT, choose(null())).contains("names"));
            outcome(choose(c"k".as_ptr())).unwrap();
            assert_eq!(CStr::from_ptr((*clif_amdgpu_code_object_kernel(object, 0)).name), c"k");
            clif_amdgpu_code_object_free(object);
        }
        clif_amdgpu_compiler_free(compiler);
    }
}
