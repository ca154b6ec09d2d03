//! Short runs of `versus accuracy`.

use crate::gpu;
use cranelift_amdgpu_benches::accuracy::{FUNCTIONS, Reference};
use cranelift_amdgpu_benches::element::Float;

fn stays_within_bounds(float: Float, gpu_name: &str) {
    for function in FUNCTIONS.iter().filter(|function| function.is_in_libm()) {
        let worst = function.measure(float, gpu(gpu_name), 1500, Reference::Double).unwrap();
        assert!(worst.ulp <= function.bound_for(float), "{}: {worst:?}", function.name);
    }
}

#[test]
fn halves_are_within_one_ulp() {
    stays_within_bounds(Float::F16, "gfx1100");
}

#[test]
fn singles_are_within_opencl_bounds() {
    stays_within_bounds(Float::F32, "gfx1100");
}

#[test]
fn doubles_are_within_opencl_bounds() {
    stays_within_bounds(Float::F64, "gfx942");
}

#[test]
#[ignore = "needs clang 22"]
fn what_libm_lacks_is_within_bounds_too() {
    for function in FUNCTIONS.iter().filter(|function| !function.is_in_libm()) {
        for float in Float::ALL {
            let worst =
                function.measure(float, gpu("gfx1201"), 1500, Reference::LongDouble).unwrap();
            assert!(worst.ulp <= function.bound_for(float), "{}: {worst:?}", function.name);
        }
    }
}
