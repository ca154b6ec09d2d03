//! The figures behind `cycles`. They are plausible, not measured; docs/emulator.md explains them.

use amdgpu_isa::Features;

use crate::alu::{Alu, Rate};
use crate::mnemonic::Type;

pub(crate) const VECTOR_MEMORY_LATENCY: u64 = 320;
pub(crate) const LDS_LATENCY: u64 = 64;
pub(crate) const SCALAR_MEMORY_LATENCY: u64 = 40;
/// The refill of the instruction buffer after a taken branch.
pub(crate) const JUMP_CYCLES: u64 = 8;

/// How long instructions keep a wave from issuing the next one.
#[derive(Clone, Copy)]
pub(crate) struct IssueCosts {
    pub scalar: u32,
    pub vector: u32,
    double_precision: u32,
}

impl IssueCosts {
    pub fn new(features: &Features) -> Self {
        if features.wave_size == 64 {
            // Sixteen lanes run at a time, so a wave's turn comes every fourth cycle, whatever it issues.
            Self { scalar: 4, vector: 4, double_precision: 4 }
        } else {
            Self { scalar: 1, vector: 1, double_precision: 16 }
        }
    }

    pub fn alu(&self, alu: &Alu) -> u32 {
        let is_double = alu.result == Type::F64 || alu.sources[0] == Type::F64;
        let base = if is_double { self.double_precision } else { self.vector };
        if alu.rate == Rate::Quarter { base * 4 } else { base }
    }

    /// One pass for the addresses, and one for each register of data.
    pub fn memory(&self, dwords: usize) -> u32 {
        self.vector * (1 + dwords as u32)
    }
}
