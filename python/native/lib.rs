//! `cranelift_amdgpu._native`. `_native.pyi` has its types and its documentation.

#![cfg(feature = "extension")]

mod compile;
mod error;
mod inspect;
mod launch;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::compile::{CodeObject, Compiler, Resources};
    #[pymodule_export]
    use crate::inspect::{check, disassemble, kernel_needs, target_limits};
    #[pymodule_export]
    use crate::launch::{Buffer, Device, Program, Stats};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
