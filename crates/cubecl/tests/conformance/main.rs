//! CubeCL's own tests of a runtime, with the types that `cubecl-hip` gives them.

#![allow(unsafe_code, reason = "CubeCL's launches take raw buffers")]

mod emulated;

use cubecl_server::runtime::Runtime;
use emulated::TestRuntime;

mod cubecl {
    use super::TestRuntime;
    use half::{bf16, f16};

    cubecl_std::testgen!();
    cubecl_core::testgen_all!(f32: [f16, bf16, f32], i32: [i16, i32], u32: [u16, u32]);
    cubecl_core::testgen_complex_validation!();
    cubecl_core::testgen_launch_dynamic_count!();
}

/// Those of `testgen_profiling!` that don't run a billion steps.
#[test]
fn profiles_span_their_own_streams_launches() {
    use cubecl_core::runtime_tests::profiling::*;
    let client = || TestRuntime::client(&Default::default());
    test_empty_window_reports_no_device_time::<TestRuntime>(client());
    test_window_spans_every_pass_in_it::<TestRuntime>(client());
    test_split_window_closes_on_its_own_stream::<TestRuntime>(client());
}
