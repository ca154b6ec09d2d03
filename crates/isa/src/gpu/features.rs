//! Every way in which the GPUs differ, by name.

use std::ops::RangeInclusive;

/// What a GPU has and how it behaves. Which operations it has is in the instruction table.
#[derive(Debug)]
pub struct Features {
    /// Selects opcodes and bit layouts. Passes ask for the other fields instead.
    pub instruction_set: InstructionSet,
    /// Lanes in a wave. RDNA is supported in wave32 only.
    pub wave_size: u32,

    /// SGPRs that a wave can name, from `s0`.
    pub sgprs: u32,
    /// SGPRs to declare beyond those in use, for VCC, the XNACK mask and flat scratch.
    pub extra_sgprs: u32,
    /// Whether SGPRs come from a pool, so that the descriptor counts them and they limit occupancy.
    pub allocates_sgprs: bool,
    /// Whether [`NULL`](crate::NULL) exists.
    pub null_register: bool,
    /// Vector registers in a SIMD, which its waves share.
    pub vgpr_pool: u32,
    /// A wave gets a multiple of this many.
    pub vgpr_granule: u32,
    /// Whether 256 AGPRs follow the VGPRs, in the same allocation.
    pub agprs: bool,
    /// A tuple of VGPRs starts at a multiple of this.
    pub vgpr_tuple_alignment: u8,
    pub max_waves_per_simd: u32,
    /// LDS bytes that one workgroup can have.
    pub lds_bytes: u32,
    /// Whether a workgroup spreads over two compute units, with their LDS and a cache each.
    pub wgp_mode: bool,
    /// Scratch bytes that one lane can have.
    pub max_scratch_bytes: u32,

    /// Distinct SGPRs and literals that a vector operation can read. See
    /// [`Gpu::scalar_source_limit`](crate::Gpu::scalar_source_limit).
    pub scalar_sources: u32,
    /// Whether VOP3 and VOP3P can have a literal.
    pub vop3_literal: bool,
    pub sdwa: bool,
    /// Whether DPP has `row_bcast` and the wave shifts. If not, it has `row_xmask`.
    pub dpp_row_bcast: bool,
    /// Whether VOP3 and comparisons take DPP.
    pub full_dpp: bool,
    pub dual_issue: bool,
    /// Whether two moves can pair even if their sources are in one bank.
    pub dual_moves_share_banks: bool,
    /// Whether `s_getreg` has 64 bits of the cycle count, in two registers, and not just 20.
    pub long_cycle_register: bool,
    /// Whether both halves of a pair can have one VGPR as the same source. LLVM 22 refuses it.
    pub dual_shares_sources: bool,
    /// Whether every 16-bit operand can be either half of a VGPR. Short forms then reach only
    /// `v0` to `v127` with such operands.
    pub true16: bool,
    /// Whether 16-bit operations that have a short form clear the high half of their result. All
    /// others keep the half that they do not write.
    pub short_16_bit_zeroes_high: bool,
    /// Whether `fp8` and `bf8` are the FNUZ formats, with one zero, one NaN and no infinity. If not,
    /// they are OCP's.
    pub fnuz_floats: bool,
    /// Whether `v_cmpx` writes a mask to SGPRs as well as to EXEC.
    pub cmpx_has_result: bool,

    /// Offsets of global and scratch accesses, as encoded.
    pub global_offsets: RangeInclusive<i32>,
    pub flat_offsets: RangeInclusive<i32>,
    /// Offsets of scalar loads, as encoded. Compilers avoid the negative ones.
    pub scalar_offsets: RangeInclusive<i32>,
    pub buffer_offsets: RangeInclusive<i32>,
    pub buffer_bounds: BufferBounds,
    pub scratch: Scratch,

    pub counters: Counters,
    /// The largest count of LDS operations that a wait can name. For vector memory it is 63.
    pub max_lds_count: u8,
    /// The same for scalar loads.
    pub max_scalar_count: u8,
    /// Whether a pending flat access leaves its counters in order. If not, only 0 means anything.
    pub flat_in_order: bool,
    /// Whether two pending loads write one VGPR in the order of their issue.
    pub loads_write_in_order: bool,
    /// Whether an atomic `f32` addition in global memory flushes denormals, whatever the mode.
    pub atomic_add_f32_flushes: bool,
    /// Whether every atomic instruction works on fine-grained memory: the device's own at any scope,
    /// and remote memory below system scope.
    pub fine_grained_atomics: bool,
    pub cache_policy: CachePolicy,
    pub hazards: Hazards,

    /// Whether `v0` holds all three work-item IDs, ten bits each. If not, they are `v0` to `v2`.
    pub packed_workitem_ids: bool,
    /// Whether workgroup IDs arrive in `ttmp9` (X) and the halves of `ttmp7` (Y, Z), not in SGPRs.
    pub workgroup_ids_in_ttmp: bool,
    /// User and system SGPRs must together be at least this many.
    pub min_input_sgprs: u32,
    /// Whether the descriptor has the IEEE and DX10-clamp bits.
    pub ieee_mode_bits: bool,
    /// Whether `s_trap 2` may do nothing, so that a trap must also send an interrupt and halt.
    pub trap_may_be_ignored: bool,
    /// Whether `s_getpc_b64` leaves the address's sign to be extended from 48 bits.
    pub getpc_needs_sign_extension: bool,
    /// Whether `s_sendmsg` can release the VGPRs before the wave ends.
    pub dealloc_vgprs_message: bool,
    /// What must follow the last instruction, because the GPU fetches ahead.
    pub code_end: CodeEnd,
    /// Whether the GPU can replay memory accesses after a page fault.
    pub supports_xnack: bool,
    pub supports_sramecc: bool,
}

/// A column of the instruction table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstructionSet {
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna2,
    Rdna3,
    Rdna3_5,
    Rdna4,
}

impl InstructionSet {
    pub(crate) const COUNT: usize = 7;

    /// AMD's name for the family.
    pub fn name(self) -> &'static str {
        ["CDNA2", "CDNA3", "CDNA4", "RDNA2", "RDNA3", "RDNA3.5", "RDNA4"][self as usize]
    }

    #[inline]
    pub(crate) fn is_cdna(self) -> bool {
        self <= Self::Cdna4
    }
}

/// Which accesses through a buffer resource are out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferBounds {
    /// Those that end past its size.
    Size,
    /// The resource selects a test. The one against its stride looks at where an access starts.
    SelectedByStart,
    /// The same, but that test looks at where an access ends.
    SelectedByEnd,
}

/// How scratch memory is set up and addressed.
#[derive(Debug)]
pub struct Scratch {
    pub setup: ScratchSetup,
    /// Whether an access can have no address register.
    pub without_address: bool,
    /// Whether an access can add an SGPR and a VGPR.
    pub sgpr_plus_vgpr: bool,
    /// That sum goes wrong if adding the VGPR to the rest carries out of bit 1.
    pub sgpr_plus_vgpr_carry_bug: bool,
    /// Whether a base register may be negative, with the offset making up for it.
    pub signed_base: bool,
    /// Whether negative offsets work. They always encode.
    pub negative_offsets: bool,
}

/// Who tells a wave where its scratch memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScratchSetup {
    /// The hardware.
    Architected,
    /// The kernel adds its wave's offset to the flat scratch input, and writes the sum to
    /// [`FLAT_SCRATCH`](crate::FLAT_SCRATCH).
    Sgprs,
    /// The same, but it writes the sum with two `s_setreg`.
    Setreg,
}

/// Which counters track pending memory operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counters {
    /// `vmcnt` for all vector memory, and `lgkmcnt` for LDS and scalar loads.
    Shared,
    /// The same, except that what returns nothing counts in `vscnt`.
    SeparateStores,
    /// `loadcnt`, `storecnt`, `dscnt` and `kmcnt`, each with its own instruction.
    Split,
}

/// How an access says how far it must be coherent, and how caches are flushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CachePolicy {
    /// `glc` on loads; `buffer_wbinvl1_vol`, and for the system `buffer_wbl2` and `buffer_invl2`.
    GlcAndL2,
    /// `sc0` and `sc1` give the scope of accesses, `buffer_wbl2` and `buffer_inv`.
    ScopeBits,
    /// `glc` on loads, with `dlc` beyond the workgroup; `buffer_gl0_inv` and `buffer_gl1_inv`.
    GlcAndDlc,
    /// `glc` on loads; `buffer_gl0_inv` and `buffer_gl1_inv`.
    Glc,
    /// A scope field on accesses, `global_wb` and `global_inv`.
    ScopeField,
}

/// Padding after the code: up to an alignment, and then some more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeEnd {
    pub alignment: u32,
    pub dwords: u32,
    /// The encoded instruction to pad with.
    pub filler: u32,
}

/// Dependences that the hardware does not interlock.
///
/// A number is how many wait states must lie between the two instructions, and 0 means no hazard.
/// Each instruction is one wait state, and `s_nop N` is N + 1.
#[derive(Debug)]
pub struct Hazards {
    /// The vector ALU writes an SGPR, and a vector memory operation reads it.
    pub valu_sgpr_to_vmem: u8,
    /// The vector ALU writes an SGPR, and it selects the lane of `v_readlane` or `v_writelane`.
    pub valu_sgpr_to_lane_select: u8,
    pub valu_vcc_to_div_fmas: u8,
    /// The vector ALU writes an SGPR or VCC, and reads it.
    pub valu_sgpr_to_valu: u8,
    /// Anything writes a VGPR, and a DPP instruction reads it.
    pub vgpr_to_dpp: u8,
    pub valu_exec_to_dpp: u8,
    /// The vector ALU writes EXEC before `v_readlane`, `v_readfirstlane` or `v_writelane`.
    pub valu_exec_to_lane_access: u8,
    /// The vector ALU writes a VGPR, and `v_readlane` or `v_readfirstlane` reads it.
    pub valu_vgpr_to_readlane: u8,
    /// A transcendental's result is read by a vector operation that is not one.
    pub trans_to_valu: u8,
    /// SDWA or `op_sel` writes part of a VGPR, and the vector ALU touches that VGPR.
    pub partial_write_to_valu: u8,
    /// A store has more than 64 bits of data, and the vector ALU overwrites them.
    pub wide_store_to_valu_write: u8,
    /// The scalar ALU writes M0, and `s_sendmsg`, `s_movrel` or a load to LDS reads it.
    pub salu_m0_to_use: u8,
    /// `s_setreg` comes before `s_getreg` or `s_setreg` of the same register.
    pub setreg_to_access: u8,
    /// A dot product's result is read by another operation.
    pub dot_to_valu: u8,
    pub valu_vgpr_to_mfma: u8,
    pub valu_exec_to_mfma: u8,
    pub mfma: MfmaHazards,
    /// The same for those with f32 factors.
    pub mfma_f32: MfmaHazards,
    pub mfma_f64: MfmaHazards,
    /// An MFMA of two passes accumulates into the result of the last.
    pub short_mfma_chain: u8,
    /// An `f64` MFMA follows another MFMA, and adds to a part of its result: beyond that one's passes.
    pub mfma_to_f64_addend: u8,
    /// If an `f64` MFMA lies between them, a memory operation doesn't wait for the vector ALU's
    /// write of its source.
    pub valu_over_f64_mfma_to_memory: u8,
    pub valu_vgpr_to_permlane_swap: u8,
    pub cmpx_to_permlane_swap: u8,
    pub float_atomic_to_denorm_mode: u8,
    /// A 64-bit shift's amount must not be in the last VGPR of a group of 8 if the next is unused.
    pub shift_amount_in_last_vgpr: bool,
    /// The result of `v_mad_u64_u32` or `v_mad_i64_i32` must not overlap a source.
    pub mad64_overlap: bool,
    /// If the first sources of a dual-issue pair are both even VGPRs or both odd ones, one may be
    /// read before an earlier instruction has written it. So may the second sources.
    pub dual_source_parity: bool,
    /// Packed `f32` arithmetic is sometimes wrong if its low result takes the high half of a later
    /// source, unless it is a sum or product that takes the high half of the first too.
    pub packed_f32_op_sel: bool,
    /// An inline factor of a 16-bit float dot product is no pair of that constant and 0: it is an
    /// `f32`, or fills both halves.
    pub dot2_inline_factor: bool,
    /// Reading a transcendental's result within 5 vector operations and 1 transcendental needs
    /// [`AluWait::VectorVgpr`](crate::AluWait).
    pub trans_use: bool,
    /// A vector operation other than `v_nop` must lie between `v_cmpx` and `v_permlane`.
    pub cmpx_to_permlane: bool,
    /// Once the vector ALU has read either SGPR of a pair, a write of it must be waited for with
    /// an [`AluWait`](crate::AluWait).
    pub sgpr_rewrite: bool,
    /// A vector operation must lie between a WMMA and one that takes its result as A or B.
    pub wmma_to_wmma: bool,
}

/// The wait states after an MFMA, beyond its [passes](crate::Gpu::matrix_passes).
#[derive(Debug)]
pub struct MfmaHazards {
    /// Before anything touches its result, except as below.
    pub result: u8,
    /// Before another MFMA adds to a part of its result. One operation can accumulate without any.
    pub addend: u8,
    /// Whether it reads its own addend until its last pass.
    pub reads_addend_late: bool,
}
