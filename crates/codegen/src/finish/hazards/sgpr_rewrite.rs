//! RDNA4's stale SGPRs.
//!
//! Trigger: the vector ALU has ever read either SGPR of a pair; an ALU writes it; an ALU reads it.
//! Cure: before that read, `s_wait_alu` for the writes of the ALU that wrote it.
//!
//! The scalar ALU waits for the vector ALU's writes by itself, and a scalar load for all writes.

use amdgpu_isa::{AluWait, M0, Unit, VCC};

use crate::finish::code::{Code, Step, leaves_function, scalar_bits};
use crate::finish::dataflow::{Dataflow, Lattice};

const VCC_BITS: u128 = 0b11 << VCC;
/// M0 and EXEC have paths of their own.
const AFFECTED: u128 = (1 << M0) - 1;
const EVEN: u128 = u128::MAX / 3;

pub(super) fn run(code: &mut Code, flow: &mut Dataflow<Rewrites>) {
    // Other functions may have read any SGPR.
    let exposed =
        if code.steps.iter().any(|step| leaves_function(&step.inst)) { AFFECTED } else { 0 };
    flow.run(code, |rewrites, steps, pause, _| {
        rewrites.exposed |= exposed;
        pause.alu_waits = rewrites.issue(steps);
    });
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Rewrites {
    /// The pairs that the vector ALU has read.
    exposed: u128,
    /// Those of them with a write that nothing has waited for.
    by_scalar_alu: u128,
    by_vector_alu: u128,
}

impl Lattice for Rewrites {
    fn join(&mut self, other: &Self) -> bool {
        let before = *self;
        self.exposed |= other.exposed;
        self.by_scalar_alu |= other.by_scalar_alu;
        self.by_vector_alu |= other.by_vector_alu;
        *self != before
    }
}

impl Rewrites {
    /// Returns the waits that the instruction needs.
    fn issue(&mut self, steps: &[Step]) -> u16 {
        let hands_over = leaves_function(&steps[0].inst);
        let is_vector = match steps[0].unit() {
            Unit::VectorAlu => true,
            Unit::ScalarAlu => false,
            Unit::ScalarMemory => {
                (self.by_scalar_alu, self.by_vector_alu) = (0, 0);
                return 0;
            }
            Unit::Control | Unit::Lds | Unit::VectorMemory => return 0,
        };
        let read = steps.iter().fold(0, |bits, step| bits | scalar_bits(&step.inst.srcs));
        let read = if hands_over { AFFECTED } else { with_whole_vcc(read) & AFFECTED };

        let mut waits = 0;
        if read & self.by_scalar_alu != 0 {
            waits |= AluWait::ScalarSgpr as u16;
            self.by_scalar_alu = 0;
        }
        for (group, wait) in [(VCC_BITS, AluWait::VectorVcc), (!VCC_BITS, AluWait::VectorSgpr)] {
            if read & group & self.by_vector_alu != 0 {
                waits |= if is_vector || hands_over { wait as u16 } else { 0 };
                self.by_vector_alu &= !group;
            }
        }

        if is_vector {
            self.exposed |= read | (read & EVEN) << 1 | (read & !EVEN) >> 1;
        }
        let written = with_whole_vcc(scalar_bits(&steps[0].inst.defs)) & self.exposed;
        *if is_vector { &mut self.by_vector_alu } else { &mut self.by_scalar_alu } |= written;
        waits
    }
}

/// The hardware tracks VCC as one register.
fn with_whole_vcc(bits: u128) -> u128 {
    if bits & VCC_BITS == 0 { bits } else { bits | VCC_BITS }
}
