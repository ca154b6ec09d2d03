//! Checks what a module says about its kernels and its variables.

use super::names::Names;
use crate::module::MAX_WORKGROUP_SIZE;
use crate::{Error, ErrorKind, Kernel, Variable};

/// The most bytes that a module's constants and globals may take together.
const MAX_VARIABLE_BYTES: u64 = 1 << 30;
const MAX_LDS_ALIGN: u32 = 1 << 16;
/// The loader aligns a code object to no more than this.
const MAX_DEVICE_ALIGN: u32 = 256;

pub(super) fn check_variables(names: &Names) -> Result<(), Error> {
    let mut total_bytes = 0u64;
    for variable in &names.module.variables {
        check_variable(variable, names).map_err(|why| variable.error(&why))?;
        let limit = if variable.kind.is_lds() { MAX_LDS_ALIGN } else { MAX_DEVICE_ALIGN };
        if variable.align > limit {
            let why = format!("has an alignment past the limit of {limit} bytes");
            return Err(variable.error(&why).with_kind(ErrorKind::OverLimit));
        }
        total_bytes = total_bytes.saturating_add(variable.size);
        total_bytes = total_bytes.saturating_add(variable.align.into());
        if total_bytes > MAX_VARIABLE_BYTES {
            let why = format!("takes the module's variables past {MAX_VARIABLE_BYTES} bytes");
            return Err(variable.error(&why).with_kind(ErrorKind::OverLimit));
        }
    }
    Ok(())
}

pub(super) fn check_kernel(kernel: &Kernel) -> Result<(), Error> {
    let fault = |message: String| Err(Error::new(message).in_function(kernel.function()));
    if kernel.name().is_empty() || kernel.name().contains('\0') {
        return fault("a kernel's name can't be empty or hold a NUL".into());
    }
    if !kernel.function().signature.returns.is_empty() {
        return fault("a kernel returns nothing: it stores its results through pointers".into());
    }
    let size = kernel.max_workgroup_size();
    if !(1..=MAX_WORKGROUP_SIZE).contains(&size) {
        let kind = if size == 0 { ErrorKind::BadInput } else { ErrorKind::OverLimit };
        return fault(format!("a workgroup has 1 to {MAX_WORKGROUP_SIZE} work-items, not {size}"))
            .map_err(|error| error.with_kind(kind));
    }
    let least = kernel.min_occupancy().unwrap_or(1);
    if least == 0 || kernel.max_occupancy().is_some_and(|most| most < least) {
        return fault("an occupancy is at least 1, and its minimum at most its maximum".into());
    }
    kernel.kernarg_layout().map(drop)
}

fn check_variable(variable: &Variable, names: &Names) -> Result<(), String> {
    let &Variable { size, align, .. } = variable;
    if variable.name.is_empty() || variable.name.contains('\0') {
        return Err("needs a name that isn't empty and holds no NUL".into());
    }
    if !align.is_power_of_two() {
        return Err("needs a power of two as its alignment".into());
    }
    if variable.kind.is_lds() && !(variable.bytes.is_empty() && variable.pointers.is_empty()) {
        return Err("can't have initial contents: LDS starts as garbage".into());
    }
    if variable.bytes.len() as u64 > size {
        return Err(format!("has {} bytes of data, but its size is {size}", variable.bytes.len()));
    }
    for pointer in &variable.pointers {
        if pointer.offset.saturating_add(8) > size {
            return Err(format!("has no room for an address at offset {}", pointer.offset));
        }
        let target = &pointer.target;
        let is_function = || matches!(names.in_module(target), Ok(Some(_)));
        if !names.variable(target).map_or_else(is_function, |(_, it)| !it.kind.is_lds()) {
            return Err(format!("points to `%{target}`, which is no constant, global or function"));
        }
    }
    Ok(())
}
