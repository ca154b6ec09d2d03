//! Benchmarks, and comparisons with LLVM.
