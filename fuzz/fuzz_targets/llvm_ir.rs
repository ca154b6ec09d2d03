//! LLVM IR text, through to a code object.

#![no_main]

use generator::parsers::Parser;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Parser::LlvmIr.check(bytes));
