//! A kernel described by meaning, and the descriptor that follows from it on each GPU.

use amdgpu_isa::Gpu;

use super::CodeFixup;
use crate::descriptor::{properties, rsrc1, rsrc2, rsrc3};
use crate::{Argument, Denormals, Descriptor, Hidden, InputSgpr, InputSgprs, SgprLayout};

/// The room that version 5 sets aside for hidden arguments, if there are any.
const HIDDEN_BYTES: u32 = 256;
/// AGPRs start at a multiple of this.
const ACCUM_GRANULE: u32 = 4;

/// A kernel to be written. Register counts must be within the GPU's limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelSpec<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its machine code.
    pub code: &'a [u8],
    /// The literals in `code` that depend on a variable's address.
    pub fixups: &'a [CodeFixup],
    /// Where the code comes from, by ascending offset. It may be empty.
    pub lines: &'a [crate::Row],
    /// Its accesses and fences, if it was compiled for the sanitizer.
    pub sites: Option<&'a [crate::Site]>,
    /// One past the highest numbered SGPR in the code. VCC and the like are added here.
    pub sgprs: u32,
    /// One past the highest VGPR in the code.
    pub vgprs: u32,
    /// One past the highest AGPR in the code.
    pub agprs: u32,
    /// The fewest vector registers that the descriptor asks for, to keep more waves from running.
    pub claimed_vgprs: u32,
    /// How many SGPRs were spilled, for profilers.
    pub spilled_sgprs: u32,
    /// How many VGPRs were spilled, for profilers.
    pub spilled_vgprs: u32,
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch per lane.
    pub scratch_bytes: u32,
    /// Whether the stack may grow past that.
    pub has_dynamic_stack: bool,
    /// The inputs given to [`SgprLayout::new`] when the code was made.
    pub inputs: InputSgprs,
    /// How many of the work-item's IDs the code reads: X, then Y, then Z.
    pub workitem_dimensions: u32,
    /// The denormal mode of f32.
    pub denormals_32: Denormals,
    /// The denormal mode of f16 and f64.
    pub denormals_16_64: Denormals,
    /// Whether results that overflow f16 saturate.
    pub fp16_overflow: bool,
    /// The explicit arguments, by ascending offset.
    pub arguments: &'a [Argument],
    /// The largest alignment among them.
    pub kernarg_align: u32,
    /// The hidden arguments that the code reads, in ascending order.
    pub hidden: &'a [Hidden],
    /// The most work-items that a workgroup may have.
    pub max_workgroup_size: u32,
    /// The one workgroup size allowed, if there is only one.
    pub required_workgroup_size: Option<[u32; 3]>,
}

impl KernelSpec<'_> {
    /// The SGPRs that a wave needs: the code's, the inputs, and the special ones above them.
    pub fn total_sgprs(&self, gpu: Gpu) -> u32 {
        self.sgprs.max(SgprLayout::new(gpu, self.inputs).count()) + gpu.features().extra_sgprs
    }

    /// The VGPRs that a lane needs: the code's, the work-item IDs, and the AGPRs above them.
    pub fn total_vgprs(&self, gpu: Gpu) -> u32 {
        if self.agprs == 0 { self.plain_vgprs(gpu) } else { self.accum_offset(gpu) + self.agprs }
    }

    fn plain_vgprs(&self, gpu: Gpu) -> u32 {
        let ids = if gpu.features().packed_workitem_ids { 1 } else { self.workitem_dimensions };
        self.vgprs.max(ids).max(1)
    }

    fn accum_offset(&self, gpu: Gpu) -> u32 {
        self.plain_vgprs(gpu).next_multiple_of(ACCUM_GRANULE)
    }

    pub(super) fn explicit_bytes(&self) -> u32 {
        self.arguments.last().map_or(0, |argument| argument.offset + argument.size)
    }

    /// Whole dwords, because scalar loads read no less.
    pub(super) fn kernarg_bytes(&self) -> u32 {
        match self.hidden {
            [] => self.explicit_bytes().next_multiple_of(4),
            _ => Hidden::block_offset(self.explicit_bytes()) + HIDDEN_BYTES,
        }
    }

    pub(super) fn kernarg_segment_align(&self) -> u32 {
        self.kernarg_align.max(if self.hidden.is_empty() { 4 } else { 8 })
    }

    /// Its descriptor, but for the entry offset.
    pub(super) fn descriptor(&self, gpu: Gpu) -> Descriptor {
        let layout = SgprLayout::new(gpu, self.inputs);
        let enable_bits = |inputs: &[InputSgpr]| {
            let enabled = inputs.iter().map(|&input| u32::from(self.inputs.contains(input)));
            enabled.rfold(0, |bits, bit| bits << 1 | bit)
        };
        // The wave offset's SGPR exists exactly when scratch is enabled.
        let scratch = self.scratch_bytes != 0
            || self.has_dynamic_stack
            || layout.get(InputSgpr::ScratchWaveOffset).is_some();
        let accum_offset = self.accum_offset(gpu) / ACCUM_GRANULE - 1;
        Descriptor {
            lds_bytes: self.lds_bytes,
            scratch_bytes: self.scratch_bytes,
            kernarg_bytes: self.kernarg_bytes(),
            rsrc1: self.rsrc1(gpu),
            rsrc2: rsrc2::SCRATCH.place(scratch)
                | rsrc2::USER_SGPR_COUNT.place(layout.user_count())
                | rsrc2::SYSTEM_SGPRS.place(enable_bits(&InputSgpr::SYSTEM[..4]))
                | rsrc2::WORKITEM_IDS.place(self.workitem_dimensions.clamp(1, 3) - 1),
            rsrc3: if gpu.features().agprs { rsrc3::ACCUM_OFFSET.place(accum_offset) } else { 0 },
            properties: (properties::USER_SGPRS.place(enable_bits(&InputSgpr::USER))
                | properties::DYNAMIC_STACK.place(self.has_dynamic_stack)
                | properties::WAVE32.place(gpu.wave_size() == 32)) as u16,
            ..Descriptor::default()
        }
    }

    fn rsrc1(&self, gpu: Gpu) -> u32 {
        let vgpr_granules =
            self.total_vgprs(gpu).max(self.claimed_vgprs).div_ceil(Descriptor::VGPR_GRANULE);
        let sgpr_granules = match gpu.features().allocates_sgprs {
            true => self.total_sgprs(gpu).div_ceil(Descriptor::SGPR_GRANULE),
            false => 1,
        };
        let ieee_modes = gpu.features().ieee_mode_bits;
        let wgp = gpu.features().wgp_mode;
        rsrc1::VGPR_GRANULES.place(vgpr_granules - 1)
            | rsrc1::SGPR_GRANULES.place(sgpr_granules - 1)
            | rsrc1::DENORMALS_32.place(self.denormals_32 as u32)
            | rsrc1::DENORMALS_16_64.place(self.denormals_16_64 as u32)
            | rsrc1::FP16_OVERFLOW.place(self.fp16_overflow)
            | rsrc1::DX10_CLAMP.place(ieee_modes)
            | rsrc1::IEEE_MODE.place(ieee_modes)
            | rsrc1::WGP_MODE.place(wgp)
            | rsrc1::MEMORY_ORDERED.place(wgp)
            | rsrc1::FORWARD_PROGRESS.place(wgp)
    }
}
