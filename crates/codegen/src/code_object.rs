//! What the compiler returns.

/// A linked HSA code object, ready for `hipModuleLoadData` or ROCr's loader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeObject {
    pub(crate) bytes: Vec<u8>,
    pub(crate) kernels: Vec<Resources>,
}

impl CodeObject {
    /// The ELF file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The ELF file, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What each kernel needs, in the module's order.
    pub fn kernels(&self) -> &[Resources] {
        &self.kernels
    }
}

/// What a compiled kernel needs of the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// The kernel's name.
    pub name: String,
    /// Scalar registers, as the metadata counts them.
    pub sgprs: u32,
    /// Vector registers, accumulation registers included.
    pub vgprs: u32,
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch memory per work-item, for stack slots, spills and calls.
    pub scratch_bytes: u32,
    /// Whether recursion or allocations of run-time size may need more, which the launch provides.
    pub has_dynamic_stack: bool,
    /// The size of its machine code.
    pub code_bytes: u32,
    /// How many of its waves one SIMD holds at once, with the largest workgroup and no dynamic LDS.
    pub occupancy: u32,
}
