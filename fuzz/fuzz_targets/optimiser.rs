//! Counted loops, small arrays, repeated accesses and conditions, as an optimiser wants them.

#![no_main]

use generator::{Focus, differential};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential(Focus::Optimiser, bytes));
