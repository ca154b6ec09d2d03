//! Compiles and runs kernels for AMD GPUs.
