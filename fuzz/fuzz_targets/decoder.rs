//! The instruction decoder.

#![no_main]

use generator::parsers::Parser;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Parser::Decoder.check(bytes));
