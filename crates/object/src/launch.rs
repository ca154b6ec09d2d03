//! What every launcher must do before a kernel starts, on an emulator or a GPU: check the launch
//! against the kernel's metadata, lay out the arguments, and fill the hidden ones.

use std::ops::Range;

use crate::{ArgumentKind, Hidden, KernelMetadata};

/// No GPU takes nearly as much, and the size comes from a file.
const MAX_KERNARG_BYTES: u32 = 1 << 24;

/// What a launch adds to a work-item's scratch memory, by default, if the kernel's stack has no bound.
pub const DEFAULT_STACK_BYTES: u32 = 16 << 10;

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchShape {
    /// Workgroups in each dimension.
    pub grid: [u32; 3],
    /// Work-items of a workgroup in each dimension.
    pub block: [u32; 3],
    /// LDS bytes beyond the kernel's static ones.
    pub dynamic_lds_bytes: u32,
}

impl LaunchShape {
    /// The number of dimensions in use: 1 to 3.
    pub fn dimensions(&self) -> u16 {
        let highest = (0..3).rfind(|&axis| self.grid[axis] > 1 || self.block[axis] > 1);
        highest.unwrap_or(0) as u16 + 1
    }
}

/// Why a kernel can't be launched as asked.
#[derive(Debug, thiserror::Error)]
#[error("cannot launch `{kernel}`: {problem}")]
pub struct LaunchError {
    kernel: String,
    problem: String,
}

impl KernelMetadata {
    /// Checks a launch, and returns the bytes that the kernarg pointer is to point at.
    ///
    /// `arguments` holds the bytes of each explicit argument. Hidden arguments that point to a
    /// runtime's services (printf, the heap, the queue) are left null.
    pub fn pack_arguments(
        &self,
        shape: &LaunchShape,
        arguments: &[&[u8]],
    ) -> Result<Vec<u8>, LaunchError> {
        self.check_shape(shape)
            .and_then(|()| self.check_arguments(arguments))
            .map_err(|problem| LaunchError { kernel: self.name.clone(), problem })?;
        let mut packed = vec![0; self.kernarg_bytes as usize];
        for (argument, bytes) in self.explicit_arguments().zip(arguments) {
            packed[argument.offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        for argument in &self.arguments {
            if let ArgumentKind::Hidden(hidden) = argument.kind {
                let value = hidden_value(hidden, shape).to_le_bytes();
                let size = value.len().min(argument.size as usize);
                packed[argument.offset as usize..][..size].copy_from_slice(&value[..size]);
            }
        }
        Ok(packed)
    }

    /// Where among its arguments the address of a service's buffer goes, if it uses the service.
    pub fn service_pointer(&self, service: Hidden) -> Option<Range<usize>> {
        let kind = ArgumentKind::Hidden(service);
        let argument = self.arguments.iter().find(|it| it.kind == kind && it.size == 8)?;
        Some(argument.offset as usize..argument.offset as usize + 8)
    }

    fn check_shape(&self, &LaunchShape { grid, block, .. }: &LaunchShape) -> Result<(), String> {
        if grid.contains(&0) || block.contains(&0) {
            return Err(format!("the grid {grid:?} or the workgroup size {block:?} has a zero"));
        }
        if let Some(required) = self.required_workgroup_size.filter(|&required| required != block) {
            return Err(format!("it requires the workgroup size {required:?}, not {block:?}"));
        }
        let items: u128 = block.into_iter().map(u128::from).product();
        if items > self.max_workgroup_size.into() {
            let limit = self.max_workgroup_size;
            return Err(format!("it allows {limit} work-items in a workgroup, not {items}"));
        }
        if (0..3).any(|axis| grid[axis].checked_mul(block[axis]).is_none()) {
            return Err("a dimension of the grid has 2^32 work-items or more".to_owned());
        }
        Ok(())
    }

    fn check_arguments(&self, arguments: &[&[u8]]) -> Result<(), String> {
        if self.kernarg_bytes > MAX_KERNARG_BYTES {
            return Err(format!("its arguments take more than {MAX_KERNARG_BYTES} bytes"));
        }
        let expected = self.explicit_arguments().count();
        if expected != arguments.len() {
            let plural = if expected == 1 { "" } else { "s" };
            return Err(format!("it takes {expected} argument{plural}, not {}", arguments.len()));
        }
        for (index, (argument, bytes)) in self.explicit_arguments().zip(arguments).enumerate() {
            if argument.size as usize != bytes.len() {
                let name = argument.name.as_ref().map(|name| format!(" (`{name}`)"));
                return Err(format!(
                    "argument {}{} takes {} bytes, not {}",
                    index,
                    name.unwrap_or_default(),
                    argument.size,
                    bytes.len()
                ));
            }
        }
        Ok(())
    }
}

/// Launches are made of whole workgroups and start at 0, so remainders and offsets are 0.
fn hidden_value(hidden: Hidden, shape: &LaunchShape) -> u32 {
    match hidden {
        Hidden::BlockCountX => shape.grid[0],
        Hidden::BlockCountY => shape.grid[1],
        Hidden::BlockCountZ => shape.grid[2],
        Hidden::GroupSizeX => shape.block[0],
        Hidden::GroupSizeY => shape.block[1],
        Hidden::GroupSizeZ => shape.block[2],
        Hidden::GridDims => shape.dimensions().into(),
        Hidden::DynamicLdsSize => shape.dynamic_lds_bytes,
        _ => 0,
    }
}
