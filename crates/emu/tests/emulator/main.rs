//! Tests of the emulator: on instructions written out here, and on LLVM's code.

mod arithmetic;
mod check;
mod cooperation;
mod device;
mod faults;
mod instructions;
mod kernel;
mod llvm;
mod throughput;
