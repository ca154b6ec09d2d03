//! The benchmark kernels, the math library, and the comparison with LLVM.

mod corpus;
mod kernels;
mod math;

use amdgpu_isa::Gpu;

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}
