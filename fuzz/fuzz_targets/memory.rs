//! Every address space, atomics, barriers and operations across lanes.

#![no_main]

use generator::{Focus, differential};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential(Focus::Memory, bytes));
