//! Where spills live, and the registers that are set aside for the whole wave.
//!
//! Above the allocated VGPRs come the function's whole-wave VGPRs, then those whose lanes hold
//! spilled SGPRs. Above the allocated SGPRs come temporaries for spill code, if it needs any.
//! Scratch memory holds stack slots, then spilled VGPRs, then the SGPRs that found no lane.

use amdgpu_isa::{Format, Gpu, Operand};

/// Spilled SGPRs take at most one in so many of the VGPRs.
const VGPRS_PER_LANE_REGISTER: u32 = 8;

/// How spilled SGPRs are shared between lanes and scratch memory.
#[derive(Clone, Copy)]
pub(super) struct ScalarSpills {
    /// The slots below this are lanes.
    pub in_lanes: u32,
    pub in_scratch: u32,
    /// Includes one to carry values to and from scratch memory, if any go there.
    pub vgprs: u16,
}

impl ScalarSpills {
    pub fn new(gpu: Gpu, slots: u32, vgpr_limit: u16) -> Self {
        let allowed = (u32::from(vgpr_limit) / VGPRS_PER_LANE_REGISTER).max(1);
        let needed = slots.div_ceil(gpu.wave_size());
        let in_lanes = if needed <= allowed { slots } else { (allowed - 1) * gpu.wave_size() };
        Self { in_lanes, in_scratch: slots - in_lanes, vgprs: needed.min(allowed) as u16 }
    }
}

pub(super) struct Frame {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    pub scratch_bytes: u32,
    pub scalar_spills: ScalarSpills,
    pub first_whole_wave: u16,
    pub first_lane_register: u16,
    /// The addresses of the first spilled VGPR, and of the first SGPR in scratch memory.
    pub vector_base: u32,
    pub scalar_base: u32,
    /// Holds EXEC while one lane moves an SGPR to or from scratch memory.
    pub saved_exec: Operand,
    /// Holds an address that an instruction's offset cannot.
    pub address: Operand,
}

/// What the allocation of both banks has used.
pub(super) struct Usage {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    pub whole_wave_vgprs: u16,
    pub stack_bytes: u32,
    pub vector_slots: u32,
    pub scalar_spills: ScalarSpills,
    /// Then the calling convention has a register for addresses.
    pub is_callee: bool,
}

impl Frame {
    pub fn new(gpu: Gpu, usage: &Usage) -> Self {
        let scalar_spills = usage.scalar_spills;
        let vector_base = usage.stack_bytes.saturating_add(3) & !3;
        let scalar_base = vector_base.saturating_add(4 * usage.vector_slots);
        let end = scalar_base.saturating_add(4 * scalar_spills.in_scratch);
        let uses_scratch = end > vector_base;

        let mut sgprs = usage.sgprs;
        let mut reserve = |wanted: bool, count: u8| {
            if !wanted {
                return Operand::None;
            }
            let first = sgprs.next_multiple_of(count.into());
            sgprs = first + u16::from(count);
            Operand::sgprs(first as u8, count)
        };
        let address = reserve(uses_scratch && !usage.is_callee && !offset_reaches(gpu, end - 4), 1);
        let saved_exec = reserve(scalar_spills.in_scratch > 0, gpu.mask_dwords());
        let first_lane_register = usage.vgprs + usage.whole_wave_vgprs;
        Self {
            sgprs,
            vgprs: first_lane_register + scalar_spills.vgprs,
            agprs: usage.agprs,
            scratch_bytes: if uses_scratch { end } else { usage.stack_bytes },
            scalar_spills,
            first_whole_wave: usage.vgprs,
            first_lane_register,
            vector_base,
            scalar_base,
            saved_exec,
            address,
        }
    }
}

/// Whether a scratch access can name `address` without a register.
pub(super) fn offset_reaches(gpu: Gpu, address: u32) -> bool {
    gpu.features().scratch.without_address
        && i64::from(address) <= i64::from(*gpu.offsets(Format::Scratch).end())
}
