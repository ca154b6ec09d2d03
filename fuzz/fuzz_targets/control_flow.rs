//! Branches and loops, irreducible ones too.

#![no_main]

use generator::{Focus, differential};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| differential(Focus::ControlFlow, bytes));
