//! Expressions aimed at the lowering rules.

#![no_main]

use generator::{Focus, differential};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential(Focus::Rules, bytes));
