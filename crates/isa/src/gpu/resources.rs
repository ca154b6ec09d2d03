//! What fits: registers, LDS, offsets and operands, worked out from a GPU's features.

use std::ops::RangeInclusive;

use crate::{EXEC, Flags, Format, Gpu, Op, Operand, VCC};

/// The SIMDs over which one workgroup's waves spread.
const SIMDS: u32 = 4;
/// Where SGPRs are allocated: how many waves fit however many they use, and how few allow more.
const WAVES_WITH_ALL_SGPRS: u32 = 7;
const SGPRS_OF_MORE_WAVES: u32 = 100;

impl Gpu {
    /// The most work-items in a workgroup.
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;
    /// The VGPRs that an instruction can name.
    pub const VGPRS: u32 = 256;

    /// Lanes in a wave.
    #[inline]
    pub fn wave_size(self) -> u32 {
        self.features().wave_size
    }

    /// SGPRs in a lane mask.
    #[inline]
    pub fn mask_dwords(self) -> u8 {
        (self.wave_size() / 32) as u8
    }

    /// VCC, as wide as a lane mask.
    #[inline]
    pub fn vcc(self) -> Operand {
        Operand::sgprs(VCC, self.mask_dwords())
    }

    /// EXEC, as wide as a lane mask.
    #[inline]
    pub fn exec(self) -> Operand {
        Operand::sgprs(EXEC, self.mask_dwords())
    }

    /// A tuple of that many SGPRs starts at a multiple of this.
    #[inline]
    pub fn sgpr_alignment(self, count: u8) -> u8 {
        if count <= 2 { count.max(1) } else { 4 }
    }

    /// A tuple of that many VGPRs or AGPRs starts at a multiple of this.
    #[inline]
    pub fn vgpr_alignment(self, count: u8) -> u8 {
        if count > 1 { self.features().vgpr_tuple_alignment } else { 1 }
    }

    /// How many distinct SGPRs and literals a vector operation can read, lane masks included.
    #[inline]
    pub fn scalar_source_limit(self, op: Op) -> u32 {
        if op.is(Flags::WIDE_SHIFT) { 1 } else { self.features().scalar_sources }
    }

    /// The offsets that a memory format can encode. Not all are safe to fold: see
    /// [`Scratch`](crate::Scratch).
    #[inline]
    pub fn offsets(self, format: Format) -> RangeInclusive<i32> {
        let features = self.features();
        match format {
            Format::Global | Format::Scratch => features.global_offsets.clone(),
            Format::Flat => features.flat_offsets.clone(),
            Format::Smem => features.scalar_offsets.clone(),
            Format::Buffer => features.buffer_offsets.clone(),
            Format::Lds => 0..=0xffff,
            _ => 0..=0,
        }
    }

    /// The most VGPRs that a wave can use if a workgroup of that size is to fit.
    pub fn vgpr_budget(self, workgroup_size: u32) -> u32 {
        self.vector_allocation_limit(workgroup_size).min(Self::VGPRS)
    }

    /// The same for VGPRs and AGPRs together, as the descriptor counts them.
    pub fn vector_allocation_limit(self, workgroup_size: u32) -> u32 {
        self.vgprs_for_occupancy(self.waves_in(workgroup_size).div_ceil(SIMDS))
    }

    /// The most vector registers that a wave can have if a SIMD is to hold `waves` of them.
    pub fn vgprs_for_occupancy(self, waves: u32) -> u32 {
        let features = self.features();
        features.vgpr_pool / waves.max(1) / features.vgpr_granule * features.vgpr_granule
    }

    /// The fewest that keep a SIMD from holding more than `waves`, if any must and can.
    pub fn vgprs_to_cap_occupancy(self, waves: u32) -> Option<u32> {
        let most = Self::VGPRS * (1 + u32::from(self.features().agprs));
        let needed = || self.vgprs_for_occupancy(waves + 1) + 1;
        (waves < self.features().max_waves_per_simd).then(needed).filter(|&needed| needed <= most)
    }

    /// The most SGPRs, without the extra ones, if a SIMD is to hold `waves`.
    pub fn sgprs_for_occupancy(self, waves: u32) -> u32 {
        let features = self.features();
        match features.allocates_sgprs && waves > WAVES_WITH_ALL_SGPRS {
            true => SGPRS_OF_MORE_WAVES - features.extra_sgprs,
            false => features.sgprs,
        }
    }

    /// How many waves a SIMD holds at once. `vgprs` includes AGPRs, and `sgprs` the extra ones.
    pub fn occupancy(self, vgprs: u32, sgprs: u32, lds_bytes: u32, workgroup_size: u32) -> u32 {
        let features = self.features();
        let granules = vgprs.max(1).div_ceil(features.vgpr_granule);
        let by_vgprs = features.vgpr_pool / features.vgpr_granule / granules;
        let is_crowded = features.allocates_sgprs && sgprs > SGPRS_OF_MORE_WAVES;
        let by_sgprs = if is_crowded { WAVES_WITH_ALL_SGPRS } else { u32::MAX };

        let units = if features.wgp_mode { 2 } else { 1 };
        let waves = self.waves_in(workgroup_size);
        // A workgroup of several waves takes one of a compute unit's 16 barriers.
        let by_barriers = if waves > 1 { 16 * units } else { u32::MAX };
        let by_lds = units * features.lds_bytes / lds_bytes.max(1);
        let workgroups = (SIMDS * features.max_waves_per_simd / waves).min(by_barriers).min(by_lds);
        (workgroups * waves).div_ceil(SIMDS).min(by_vgprs).min(by_sgprs)
    }

    /// Checks that each workgroup of a grid can be told its ID.
    pub fn validate_grid(self, workgroups: [u32; 3]) -> Result<(), String> {
        let mut axes = ['X', 'Y', 'Z'].into_iter().zip(workgroups).zip(self.max_grid());
        axes.find(|&((_, count), limit)| count > limit).map_or(Ok(()), |((axis, count), limit)| {
            Err(format!(
                "the grid has {count} workgroups in {axis}, and {} allows {limit}",
                self.name()
            ))
        })
    }

    /// The most workgroups in each dimension.
    pub fn max_grid(self) -> [u32; 3] {
        let limit = if self.features().workgroup_ids_in_ttmp { 1 << u16::BITS } else { u32::MAX };
        [u32::MAX, limit, limit]
    }

    fn waves_in(self, workgroup_size: u32) -> u32 {
        workgroup_size.div_ceil(self.wave_size()).max(1)
    }
}
