//! What a device is and has.

use amdgpu_isa::Gpu;

/// A device's name, size and limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The product's name, for people to read.
    pub name: String,
    /// The name to compile for, such as `gfx942:sramecc+:xnack-`.
    pub target: String,
    /// Whether it is the emulator.
    pub is_emulated: bool,
    /// Its compute units. The emulator models one.
    pub compute_units: u32,
    /// How many of them share a workgroup: two on RDNA.
    pub compute_units_per_workgroup: u32,
    /// Its memory for buffers.
    pub memory_bytes: u64,
    /// How many work-items run in lockstep.
    pub wave_size: u32,
    /// The most LDS that a workgroup can have.
    pub lds_bytes: u32,
    /// The most work-items that a workgroup can have.
    pub max_workgroup_size: u32,
    /// The most workgroups in each dimension. Nor can a dimension have 2³² work-items.
    pub max_grid: [u32; 3],
    /// Where a real GPU is, as in `0000:03:00.0`.
    pub pci_address: Option<String>,
}

impl Properties {
    /// Those of the emulator. A real GPU's differ in what its chip doesn't decide.
    pub(crate) fn emulated(gpu: Gpu) -> Self {
        let features = gpu.features();
        Self {
            name: format!("Emulated {}", gpu.name()),
            target: gpu.to_string(),
            is_emulated: true,
            compute_units: 1,
            compute_units_per_workgroup: if features.wgp_mode { 2 } else { 1 },
            memory_bytes: amdgpu_emu::MAX_BUFFER_BYTES,
            wave_size: features.wave_size,
            lds_bytes: features.lds_bytes,
            max_workgroup_size: Gpu::MAX_WORKGROUP_SIZE,
            max_grid: gpu.max_grid(),
            pci_address: None,
        }
    }
}
