//! The immediates of the wait instructions that hold more than one count.

use crate::{Counters, Gpu, InstructionSet};

/// The counts of `s_waitcnt`. A count at or above its counter's limit does not wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    pub vm: u8,
    pub lgkm: u8,
    pub export: u8,
}

impl Waitcnt {
    /// Waits for nothing.
    pub const NONE: Self = Self { vm: u8::MAX, lgkm: u8::MAX, export: u8::MAX };

    /// The immediate of `s_waitcnt`.
    pub fn pack(self, gpu: Gpu) -> i32 {
        let vm = i32::from(self.vm.min(63));
        let lgkm = i32::from(self.lgkm.min(gpu.features().max_lds_count));
        let export = i32::from(self.export.min(7));
        if has_contiguous_vm(gpu) {
            vm << 10 | lgkm << 4 | export
        } else {
            (vm >> 4) << 14 | lgkm << 8 | export << 4 | vm & 15
        }
    }

    /// The counts in an immediate of `s_waitcnt`. One that does not wait becomes `u8::MAX`.
    pub fn unpack(imm: i32, gpu: Gpu) -> Self {
        let (vm, lgkm, export) = if has_contiguous_vm(gpu) {
            (imm >> 10, imm >> 4, imm)
        } else {
            (imm >> 14 << 4 | imm & 15, imm >> 8, imm >> 4)
        };
        let count = |field: i32, limit: u8| match field as u8 & limit {
            count if count == limit => u8::MAX,
            count => count,
        };
        let lgkm = count(lgkm, gpu.features().max_lds_count);
        Self { vm: count(vm, 63), lgkm, export: count(export, 7) }
    }
}

fn has_contiguous_vm(gpu: Gpu) -> bool {
    gpu.features().instruction_set >= InstructionSet::Rdna3
}

impl Counters {
    /// The immediate of `s_wait_loadcnt_dscnt` or `s_wait_storecnt_dscnt`.
    pub fn pack_with_lds(memory: u8, lds: u8) -> i32 {
        i32::from(memory.min(63)) << 8 | i32::from(lds.min(63))
    }

    /// The vector memory count and the LDS count in such an immediate.
    pub fn unpack_with_lds(imm: i32) -> (u8, u8) {
        ((imm >> 8) as u8 & 63, imm as u8 & 63)
    }
}

/// A field of `s_waitcnt_depctr`, which RDNA4 calls `s_wait_alu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AluWait {
    /// `sa_sdst`: the scalar ALU's writes of SGPRs.
    ScalarSgpr = 0x0001,
    /// `va_vcc`: the vector ALU's writes of VCC.
    VectorVcc = 0x0002,
    /// `va_sdst`: the vector ALU's writes of SGPRs.
    VectorSgpr = 0x0e00,
    /// `va_vdst`: the vector ALU's writes of VGPRs.
    VectorVgpr = 0xf000,
}

impl AluWait {
    /// The immediate that waits for nothing.
    pub const NONE: i32 = 0xffff;

    /// The immediate that waits for this alone. Combine immediates with `&`.
    pub const fn imm(self) -> i32 {
        Self::NONE & !(self as i32)
    }

    /// Whether an immediate waits until none of these writes is left.
    pub const fn is_in(self, imm: i32) -> bool {
        imm & self as i32 == 0
    }
}
