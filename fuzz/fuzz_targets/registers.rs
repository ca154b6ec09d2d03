//! Many live values, on few registers.

#![no_main]

use generator::{Focus, differential};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential(Focus::Registers, bytes));
