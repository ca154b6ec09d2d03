//! The GPUs. A family is written as its differences from an earlier one.

use super::features::*;

/// One chip.
#[derive(Debug)]
pub(super) struct Model {
    pub name: &'static str,
    /// The low byte of the ELF header's flags.
    pub machine: u8,
    pub features: &'static Features,
    pub products: &'static str,
}

const fn model(
    name: &'static str,
    machine: u8,
    features: &'static Features,
    products: &'static str,
) -> Model {
    Model { name, machine, features, products }
}

pub(super) static MODELS: [Model; 18] = [
    model("gfx90a", 0x3f, &CDNA2, "Instinct MI210, MI250, MI250X"),
    model("gfx942", 0x4c, &CDNA3, "Instinct MI300A, MI300X, MI325X"),
    model("gfx950", 0x4f, &CDNA4, "Instinct MI350X, MI355X"),
    model("gfx1030", 0x36, &RDNA2, "Radeon RX 6800, 6900, 6950; Radeon PRO W6800, V620"),
    model("gfx1031", 0x37, &RDNA2, "Radeon RX 6700, 6750"),
    model("gfx1032", 0x38, &RDNA2, "Radeon RX 6600, 6650; Radeon PRO W6600"),
    model("gfx1033", 0x39, &RDNA2, "Steam Deck"),
    model("gfx1034", 0x3e, &RDNA2, "Radeon RX 6400, 6500"),
    model("gfx1035", 0x3d, &RDNA2, "Radeon 660M, 680M"),
    model("gfx1036", 0x45, &RDNA2, "Ryzen 7000 and 9000 desktop graphics"),
    model("gfx1100", 0x41, &RDNA3_FIRST, "Radeon RX 7900; Radeon PRO W7800, W7900"),
    model("gfx1101", 0x46, &RDNA3, "Radeon RX 7700, 7800; Radeon PRO W7700, V710"),
    model("gfx1102", 0x47, &small(RDNA3_FIRST), "Radeon RX 7600; Radeon PRO W7500, W7600"),
    model("gfx1103", 0x44, &small(RDNA3), "Radeon 740M, 760M, 780M"),
    model("gfx1150", 0x43, &small(RDNA3_5), "Radeon 880M, 890M"),
    model("gfx1151", 0x4a, &RDNA3_5, "Radeon 8050S, 8060S (Ryzen AI Max)"),
    model("gfx1200", 0x48, &RDNA4, "Radeon RX 9060"),
    model("gfx1201", 0x4e, &RDNA4, "Radeon RX 9070; Radeon AI PRO R9700"),
];

const S_NOP: u32 = 0xbf80_0000;
const S_CODE_END: u32 = 0xbf9f_0000;

const fn signed(bits: u32) -> std::ops::RangeInclusive<i32> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

/// A chip with two thirds of its family's vector registers.
const fn small(family: Features) -> Features {
    Features { vgpr_pool: 1024, vgpr_granule: 16, ..family }
}

const NO_HAZARDS: Hazards = Hazards {
    valu_sgpr_to_vmem: 0,
    valu_sgpr_to_lane_select: 0,
    valu_vcc_to_div_fmas: 0,
    valu_sgpr_to_valu: 0,
    vgpr_to_dpp: 0,
    valu_exec_to_dpp: 0,
    valu_exec_to_lane_access: 0,
    valu_vgpr_to_readlane: 0,
    trans_to_valu: 0,
    partial_write_to_valu: 0,
    wide_store_to_valu_write: 0,
    salu_m0_to_use: 0,
    setreg_to_access: 0,
    dot_to_valu: 0,
    valu_vgpr_to_mfma: 0,
    valu_exec_to_mfma: 0,
    mfma: MfmaHazards { result: 0, addend: 0, reads_addend_late: false },
    mfma_f32: MfmaHazards { result: 0, addend: 0, reads_addend_late: false },
    mfma_f64: MfmaHazards { result: 0, addend: 0, reads_addend_late: false },
    short_mfma_chain: 0,
    mfma_to_f64_addend: 0,
    valu_over_f64_mfma_to_memory: 0,
    valu_vgpr_to_permlane_swap: 0,
    cmpx_to_permlane_swap: 0,
    float_atomic_to_denorm_mode: 0,
    shift_amount_in_last_vgpr: false,
    mad64_overlap: false,
    dual_source_parity: false,
    packed_f32_op_sel: false,
    dot2_inline_factor: false,
    trans_use: false,
    cmpx_to_permlane: false,
    sgpr_rewrite: false,
    wmma_to_wmma: false,
};

const CDNA2: Features = Features {
    instruction_set: InstructionSet::Cdna2,
    wave_size: 64,
    sgprs: 102,
    extra_sgprs: 6,
    allocates_sgprs: true,
    null_register: false,
    vgpr_pool: 512,
    vgpr_granule: 8,
    agprs: true,
    vgpr_tuple_alignment: 2,
    max_waves_per_simd: 8,
    lds_bytes: 64 << 10,
    wgp_mode: false,
    max_scratch_bytes: 131_056,
    scalar_sources: 1,
    vop3_literal: false,
    sdwa: true,
    dpp_row_bcast: true,
    full_dpp: false,
    dual_issue: false,
    dual_moves_share_banks: false,
    dual_shares_sources: false,
    long_cycle_register: false,
    true16: false,
    short_16_bit_zeroes_high: true,
    fnuz_floats: false,
    cmpx_has_result: true,
    global_offsets: signed(13),
    flat_offsets: 0..=4095,
    scalar_offsets: signed(21),
    buffer_offsets: 0..=4095,
    buffer_bounds: BufferBounds::Size,
    scratch: Scratch {
        setup: ScratchSetup::Sgprs,
        without_address: false,
        sgpr_plus_vgpr: false,
        sgpr_plus_vgpr_carry_bug: false,
        signed_base: false,
        negative_offsets: false,
    },
    counters: Counters::Shared,
    max_lds_count: 15,
    max_scalar_count: 15,
    flat_in_order: false,
    loads_write_in_order: true,
    atomic_add_f32_flushes: true,
    fine_grained_atomics: false,
    cache_policy: CachePolicy::GlcAndL2,
    hazards: Hazards {
        valu_sgpr_to_vmem: 5,
        valu_sgpr_to_lane_select: 4,
        valu_vcc_to_div_fmas: 4,
        vgpr_to_dpp: 2,
        valu_exec_to_dpp: 5,
        wide_store_to_valu_write: 1,
        salu_m0_to_use: 1,
        setreg_to_access: 2,
        dot_to_valu: 3,
        valu_vgpr_to_mfma: 2,
        valu_exec_to_mfma: 4,
        mfma: MfmaHazards { result: 3, addend: 0, reads_addend_late: true },
        mfma_f32: MfmaHazards { result: 3, addend: 0, reads_addend_late: true },
        mfma_f64: MfmaHazards { result: 3, addend: 1, reads_addend_late: false },
        mfma_to_f64_addend: 1,
        valu_over_f64_mfma_to_memory: 2,
        shift_amount_in_last_vgpr: true,
        ..NO_HAZARDS
    },
    packed_workitem_ids: true,
    workgroup_ids_in_ttmp: false,
    min_input_sgprs: 0,
    ieee_mode_bits: true,
    trap_may_be_ignored: false,
    getpc_needs_sign_extension: false,
    dealloc_vgprs_message: false,
    code_end: CodeEnd { alignment: 64, dwords: 256, filler: S_NOP },
    supports_xnack: true,
    supports_sramecc: true,
};

const CDNA3: Features = Features {
    instruction_set: InstructionSet::Cdna3,
    fnuz_floats: true,
    scratch: Scratch {
        setup: ScratchSetup::Architected,
        without_address: true,
        sgpr_plus_vgpr: true,
        ..CDNA2.scratch
    },
    cache_policy: CachePolicy::ScopeBits,
    fine_grained_atomics: true,
    atomic_add_f32_flushes: false,
    hazards: Hazards {
        valu_sgpr_to_valu: 2,
        valu_exec_to_lane_access: 4,
        valu_vgpr_to_readlane: 1,
        trans_to_valu: 1,
        partial_write_to_valu: 1,
        wide_store_to_valu_write: 2,
        mfma: MfmaHazards { result: 3, addend: 1, reads_addend_late: true },
        mfma_f32: MfmaHazards { result: 2, addend: 0, reads_addend_late: false },
        short_mfma_chain: 2,
        mfma_to_f64_addend: 0,
        valu_over_f64_mfma_to_memory: 0,
        ..CDNA2.hazards
    },
    ..CDNA2
};

const CDNA4: Features = Features {
    instruction_set: InstructionSet::Cdna4,
    fnuz_floats: false,
    lds_bytes: 160 << 10,
    hazards: Hazards {
        valu_vgpr_to_permlane_swap: 2,
        cmpx_to_permlane_swap: 4,
        packed_f32_op_sel: true,
        mfma: MfmaHazards { result: 4, addend: 2, reads_addend_late: true },
        ..CDNA3.hazards
    },
    ..CDNA3
};

const RDNA2: Features = Features {
    instruction_set: InstructionSet::Rdna2,
    wave_size: 32,
    sgprs: 106,
    extra_sgprs: 2,
    allocates_sgprs: false,
    null_register: true,
    vgpr_pool: 1024,
    vgpr_granule: 16,
    agprs: false,
    vgpr_tuple_alignment: 1,
    max_waves_per_simd: 16,
    wgp_mode: true,
    max_scratch_bytes: 262_112,
    scalar_sources: 2,
    vop3_literal: true,
    dpp_row_bcast: false,
    short_16_bit_zeroes_high: false,
    cmpx_has_result: false,
    global_offsets: signed(12),
    flat_offsets: 0..=2047,
    buffer_bounds: BufferBounds::SelectedByStart,
    scratch: Scratch {
        setup: ScratchSetup::Setreg,
        without_address: true,
        negative_offsets: true,
        ..CDNA2.scratch
    },
    counters: Counters::SeparateStores,
    max_lds_count: 63,
    max_scalar_count: 63,
    flat_in_order: true,
    cache_policy: CachePolicy::GlcAndDlc,
    hazards: Hazards { float_atomic_to_denorm_mode: 3, ..NO_HAZARDS },
    packed_workitem_ids: false,
    code_end: CodeEnd { alignment: 64, dwords: 48, filler: S_CODE_END },
    supports_xnack: false,
    supports_sramecc: false,
    ..CDNA2
};

const RDNA3: Features = Features {
    instruction_set: InstructionSet::Rdna3,
    atomic_add_f32_flushes: false,
    vgpr_pool: 1536,
    vgpr_granule: 24,
    max_scratch_bytes: 262_136,
    sdwa: false,
    full_dpp: true,
    dual_issue: true,
    true16: true,
    global_offsets: signed(13),
    flat_offsets: 0..=4095,
    buffer_bounds: BufferBounds::SelectedByEnd,
    scratch: Scratch {
        setup: ScratchSetup::Architected,
        sgpr_plus_vgpr: true,
        sgpr_plus_vgpr_carry_bug: true,
        ..RDNA2.scratch
    },
    cache_policy: CachePolicy::Glc,
    hazards: Hazards { mad64_overlap: true, trans_use: true, ..RDNA3_5_HAZARDS },
    packed_workitem_ids: true,
    trap_may_be_ignored: true,
    dealloc_vgprs_message: true,
    code_end: CodeEnd { alignment: 128, dwords: 96, filler: S_CODE_END },
    ..RDNA2
};

/// The first two RDNA3 chips initialise their SGPRs wrongly when there are few.
const RDNA3_FIRST: Features = Features { min_input_sgprs: 16, ..RDNA3 };

const RDNA3_5_HAZARDS: Hazards = Hazards {
    dual_source_parity: true,
    dot2_inline_factor: true,
    cmpx_to_permlane: true,
    wmma_to_wmma: true,
    ..NO_HAZARDS
};

const RDNA3_5: Features = Features {
    instruction_set: InstructionSet::Rdna3_5,
    hazards: RDNA3_5_HAZARDS,
    trap_may_be_ignored: false,
    ..RDNA3
};

const RDNA4: Features = Features {
    instruction_set: InstructionSet::Rdna4,
    fine_grained_atomics: true,
    max_scratch_bytes: 2_097_144,
    dual_moves_share_banks: true,
    dual_shares_sources: true,
    long_cycle_register: true,
    global_offsets: signed(24),
    flat_offsets: signed(24),
    scalar_offsets: signed(24),
    buffer_offsets: 0..=(1 << 23) - 1,
    scratch: Scratch { sgpr_plus_vgpr_carry_bug: false, signed_base: true, ..RDNA3.scratch },
    counters: Counters::Split,
    max_scalar_count: 31,
    loads_write_in_order: false,
    cache_policy: CachePolicy::ScopeField,
    hazards: Hazards { sgpr_rewrite: true, dual_source_parity: false, ..RDNA3_5_HAZARDS },
    workgroup_ids_in_ttmp: true,
    ieee_mode_bits: false,
    getpc_needs_sign_extension: true,
    ..RDNA3_5
};
