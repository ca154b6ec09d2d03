//! The code object reader.

#![no_main]

use generator::parsers::Parser;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Parser::CodeObject.check(bytes));
