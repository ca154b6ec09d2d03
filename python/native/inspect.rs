//! Facts about a GPU, or about any compiler's code object.

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use pyo3::prelude::*;

use crate::error::{bad_input, without_gil};

fn parse(code: &[u8]) -> PyResult<CodeObject> {
    CodeObject::parse(code).map_err(bad_input)
}

/// A code object as assembly.
#[pyfunction]
pub fn disassemble(python: Python, code: &[u8]) -> PyResult<String> {
    without_gil(python, || Ok(parse(code)?.listing().to_string()))
}

/// The missing waits, hazards and bad descriptors of a code object.
#[pyfunction]
pub fn check(python: Python, code: &[u8]) -> PyResult<Vec<String>> {
    without_gil(python, || {
        Ok(amdgpu_emu::check(&parse(code)?).iter().map(ToString::to_string).collect())
    })
}

#[pyfunction]
pub fn kernel_needs(code: &[u8], name: &str) -> PyResult<(u32, u32, u32)> {
    let object = parse(code)?;
    let kernel =
        object.kernel(name).ok_or_else(|| bad_input(format!("there is no kernel `{name}`")))?;
    let metadata = &kernel.metadata;
    Ok((metadata.vgprs, metadata.scratch_bytes, metadata.max_workgroup_size))
}

#[pyfunction]
pub fn target_limits(target: &str) -> PyResult<(u32, u32)> {
    let gpu: Gpu = target.parse().map_err(bad_input)?;
    Ok((gpu.wave_size(), gpu.features().lds_bytes))
}
