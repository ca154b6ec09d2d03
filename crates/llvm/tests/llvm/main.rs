//! Tests of the LLVM IR front end. Most compile what it makes and run that on the emulator.

mod assembly;
mod atomics;
mod buffers;
mod conversions;
mod errata;
mod errors;
mod harness;
mod host;
mod integers;
mod launch;
mod matrix;
mod printing;
mod programs;
mod translation;
mod waves;
mod whole_programs;
mod wide;
