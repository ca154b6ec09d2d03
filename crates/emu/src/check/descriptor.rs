//! Whether a kernel's descriptor is valid, agrees with its metadata, and lets it launch.

use amdgpu_isa::{Gpu, ScratchSetup};
use amdgpu_object::{Descriptor, InputSgpr, Kernel};

use super::{FindingKind, Report};

const ENTRY_ALIGNMENT: u64 = 256;
const MAX_USER_SGPRS: u32 = 16;
/// Priority, privilege and the debugger's bits, which the command processor sets.
const RSRC1_RESERVED: u32 = 0x0350_0c00;
/// The trap handler, the watch and memory exceptions, and the LDS size, which it sets as well.
const RSRC2_RESERVED: u32 = 0x80ff_e040;
const PROPERTIES_RESERVED: u16 = 0xf380;

/// Adds a finding unless the condition holds.
macro_rules! require {
    ($report:ident, $condition:expr, $($message:tt)+) => {
        if !$condition {
            $report.add(FindingKind::Descriptor, None, format!($($message)+));
        }
    };
}

pub fn check(gpu: Gpu, kernel: &Kernel, report: &mut Report) {
    placement_and_modes(gpu, kernel, report);
    agreement(kernel, report);
    resources(gpu, kernel, report);
    inputs(gpu, &kernel.descriptor, report);
}

fn placement_and_modes(gpu: Gpu, kernel: &Kernel, report: &mut Report) {
    let (descriptor, features) = (&kernel.descriptor, gpu.features());
    require!(report, kernel.entry.is_multiple_of(ENTRY_ALIGNMENT), "the entry is not 256-aligned");
    require!(
        report,
        kernel.descriptor_address.is_multiple_of(Descriptor::BYTES as u64),
        "it is not 64-aligned"
    );
    let reserved = descriptor.rsrc1 & RSRC1_RESERVED
        | descriptor.rsrc2 & RSRC2_RESERVED
        | u32::from(descriptor.properties & PROPERTIES_RESERVED);
    require!(report, reserved == 0, "bits that must be zero are set");
    let (lanes, supported) = (descriptor.wave_size(), gpu.wave_size());
    require!(
        report,
        lanes == supported,
        "waves have {lanes} lanes, and only {supported} are supported on {gpu}"
    );
    let has_ieee_bits = descriptor.ieee_mode() || descriptor.dx10_clamp();
    require!(
        report,
        features.ieee_mode_bits || !has_ieee_bits,
        "{gpu} has no IEEE or DX10 clamp mode"
    );
    let has_wgp_bits =
        descriptor.wgp_mode() || descriptor.memory_ordered() || descriptor.forward_progress();
    require!(report, features.wgp_mode || !has_wgp_bits, "{gpu} has no workgroup processors");
}

fn agreement(kernel: &Kernel, report: &mut Report) {
    let (descriptor, metadata) = (&kernel.descriptor, &kernel.metadata);
    for (what, ours, theirs) in [
        ("the LDS size", descriptor.lds_bytes, metadata.lds_bytes),
        ("the scratch size", descriptor.scratch_bytes, metadata.scratch_bytes),
        ("the wave size", descriptor.wave_size(), metadata.wave_size),
    ] {
        require!(report, ours == theirs, "{what} is {ours}, but {theirs} in the metadata");
    }
    let (ours, theirs) = (descriptor.kernarg_bytes, metadata.kernarg_bytes);
    // LLVM rounds only the metadata's size up to whole dwords.
    require!(
        report,
        ours.div_ceil(4) == theirs.div_ceil(4),
        "the arguments take {ours} bytes, but {theirs} in the metadata"
    );
}

fn resources(gpu: Gpu, kernel: &Kernel, report: &mut Report) {
    let (descriptor, metadata, features) = (&kernel.descriptor, &kernel.metadata, gpu.features());
    let (lds, scratch) = (descriptor.lds_bytes, descriptor.scratch_bytes);
    require!(report, lds <= features.lds_bytes, "{lds} bytes of LDS are more than {gpu} has");
    require!(
        report,
        scratch <= features.max_scratch_bytes,
        "{scratch} bytes of scratch are more than a lane can have"
    );
    require!(
        report,
        scratch == 0 || descriptor.scratch_enabled(),
        "scratch has a size but is not enabled"
    );

    let size = metadata.max_workgroup_size;
    require!(
        report,
        (1..=Gpu::MAX_WORKGROUP_SIZE).contains(&size),
        "a workgroup cannot have {size} work-items"
    );
    let vgprs = descriptor.vgpr_granules() * Descriptor::VGPR_GRANULE;
    let limit =
        if features.agprs { gpu.vector_allocation_limit(size) } else { gpu.vgpr_budget(size) };
    require!(
        report,
        vgprs <= limit,
        "a workgroup of {size} fits only with {limit} VGPRs, and it asks for {vgprs}"
    );
    require!(
        report,
        metadata.vgprs <= vgprs,
        "it allocates {vgprs} VGPRs, and the metadata declares {}",
        metadata.vgprs
    );
    require!(
        report,
        !features.agprs || descriptor.accum_offset() <= vgprs,
        "the AGPRs start past the allocation"
    );

    let sgprs = descriptor.sgpr_granules() * Descriptor::SGPR_GRANULE;
    if features.allocates_sgprs {
        require!(
            report,
            metadata.sgprs <= sgprs,
            "it allocates {sgprs} SGPRs, and the metadata declares {}",
            metadata.sgprs
        );
    } else {
        require!(report, descriptor.sgpr_granules() == 1, "the SGPR count must be zero on {gpu}");
    }
}

fn inputs(gpu: Gpu, descriptor: &Descriptor, report: &mut Report) {
    let features = gpu.features();
    let is_architected = features.scratch.setup == ScratchSetup::Architected;
    let enabled = |inputs: &[InputSgpr]| -> u32 {
        inputs.iter().filter(|&&input| descriptor.enables(input)).map(|input| input.dwords()).sum()
    };
    let count = descriptor.user_sgpr_count();
    let needed = enabled(&InputSgpr::USER) + descriptor.preloaded_kernarg_dwords().len() as u32;
    require!(report, needed <= count, "{needed} user SGPRs are enabled, but {count} are counted");
    require!(report, count <= MAX_USER_SGPRS, "there cannot be {count} user SGPRs");
    let system =
        enabled(&InputSgpr::SYSTEM) - u32::from(is_architected && descriptor.scratch_enabled());
    let least = features.min_input_sgprs;
    require!(report, count + system >= least, "{gpu} needs at least {least} user and system SGPRs");
    let sets_up_scratch = enabled(&[InputSgpr::ScratchBuffer, InputSgpr::FlatScratchInit]) > 0;
    require!(
        report,
        !(is_architected && sets_up_scratch),
        "{gpu} sets up scratch itself, and has no inputs for it"
    );
    require!(report, descriptor.workitem_dimensions() <= 3, "it asks for four work-item IDs");
}
