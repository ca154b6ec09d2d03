//! A kernel descriptor as `.amdhsa_kernel` directives. The assembler refuses those that a GPU lacks.

use std::fmt::{self, Write};

use amdgpu_isa::{Gpu, ScratchSetup};

use super::quoted;
use crate::{Descriptor, InputSgpr, Kernel};

pub(super) fn write(out: &mut impl Write, gpu: Gpu, kernel: &Kernel) -> fmt::Result {
    use InputSgpr::*;
    let Kernel { descriptor, metadata, .. } = kernel;
    let features = gpu.features();
    let manual_scratch = features.scratch.setup != ScratchSetup::Architected;
    let enables = |input| u32::from(descriptor.enables(input));
    let preloaded = descriptor.preloaded_kernarg_dwords();
    // The metadata is exact, but a descriptor may ask for more on purpose, to lower occupancy.
    let vgprs = metadata.vgprs.max((descriptor.vgpr_granules() - 1) * Descriptor::VGPR_GRANULE + 1);
    let sgprs = metadata.sgprs.max((descriptor.sgpr_granules() - 1) * Descriptor::SGPR_GRANULE + 1);
    let directives = [
        (true, "group_segment_fixed_size", descriptor.lds_bytes),
        (true, "private_segment_fixed_size", descriptor.scratch_bytes),
        (true, "kernarg_size", descriptor.kernarg_bytes),
        (true, "user_sgpr_count", descriptor.user_sgpr_count()),
        (manual_scratch, "user_sgpr_private_segment_buffer", enables(ScratchBuffer)),
        (true, "user_sgpr_dispatch_ptr", enables(DispatchPointer)),
        (true, "user_sgpr_queue_ptr", enables(QueuePointer)),
        (true, "user_sgpr_kernarg_segment_ptr", enables(KernargPointer)),
        (true, "user_sgpr_dispatch_id", enables(DispatchId)),
        (manual_scratch, "user_sgpr_flat_scratch_init", enables(FlatScratchInit)),
        (true, "user_sgpr_private_segment_size", enables(ScratchSize)),
        (!preloaded.is_empty(), "user_sgpr_kernarg_preload_length", preloaded.len() as u32),
        (!preloaded.is_empty(), "user_sgpr_kernarg_preload_offset", preloaded.start),
        (features.wave_size == 32, "wavefront_size32", (descriptor.wave_size() == 32).into()),
        (descriptor.uses_dynamic_stack(), "uses_dynamic_stack", 1),
        (
            manual_scratch,
            "system_sgpr_private_segment_wavefront_offset",
            enables(ScratchWaveOffset),
        ),
        (!manual_scratch, "enable_private_segment", descriptor.scratch_enabled().into()),
        (true, "system_sgpr_workgroup_id_x", enables(WorkgroupIdX)),
        (true, "system_sgpr_workgroup_id_y", enables(WorkgroupIdY)),
        (true, "system_sgpr_workgroup_id_z", enables(WorkgroupIdZ)),
        (true, "system_sgpr_workgroup_info", enables(WorkgroupInfo)),
        (true, "system_vgpr_workitem_id", descriptor.workitem_dimensions() - 1),
        (true, "next_free_vgpr", vgprs),
        (true, "next_free_sgpr", sgprs.saturating_sub(features.extra_sgprs).min(features.sgprs)),
        (features.agprs, "accum_offset", descriptor.accum_offset()),
        (true, "float_round_mode_32", descriptor.round_modes() & 3),
        (true, "float_round_mode_16_64", descriptor.round_modes() >> 2),
        (true, "float_denorm_mode_32", descriptor.denormals_32() as u32),
        (true, "float_denorm_mode_16_64", descriptor.denormals_16_64() as u32),
        (features.ieee_mode_bits, "dx10_clamp", descriptor.dx10_clamp().into()),
        (features.ieee_mode_bits, "ieee_mode", descriptor.ieee_mode().into()),
        (true, "fp16_overflow", descriptor.fp16_overflow().into()),
        (features.wgp_mode, "workgroup_processor_mode", descriptor.wgp_mode().into()),
        (features.wgp_mode, "memory_ordered", descriptor.memory_ordered().into()),
        (features.wgp_mode, "forward_progress", descriptor.forward_progress().into()),
    ];
    writeln!(out, "\t.p2align 6\n\t.amdhsa_kernel {}", quoted(&metadata.name))?;
    for (_, name, value) in directives.into_iter().filter(|&(applies, ..)| applies) {
        writeln!(out, "\t\t.amdhsa_{name} {value}")?;
    }
    writeln!(out, "\t.end_amdhsa_kernel")
}
