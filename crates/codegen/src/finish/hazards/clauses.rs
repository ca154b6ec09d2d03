//! Replay after a page fault (XNACK).
//!
//! An unbroken run of scalar memory operations, or of vector ones, is a clause, and a fault replays
//! all of it.
//!
//! Trigger: in a clause of several, a result overlaps any source, or a store follows a load.
//! Cure: end the clause with one wait state.

use amdgpu_isa::{Flags, Operand, Unit};

use crate::finish::code::{Code, Counts, scalar_bits};

/// A branch ends a clause, so the order in memory is the only one that matters.
pub(super) fn run(code: &mut Code) {
    let mut clause: Option<Clause> = None;
    for &id in &code.order {
        for step in &mut code.steps[code.blocks[id].steps.clone()] {
            let unit = step.unit();
            let is_memory = matches!(unit, Unit::ScalarMemory | Unit::VectorMemory);
            if step.pause.counts != Counts::NO_WAIT || !is_memory && !step.is_marker() {
                clause = None;
            }
            if !is_memory {
                continue;
            }
            let (read, written) = (Registers::of(&step.inst.srcs), Registers::of(&step.inst.defs));
            if let Some(clause) = clause.as_mut().filter(|clause| clause.unit == unit) {
                let follows_load = clause.written != Registers::default();
                clause.read.add(read);
                clause.written.add(written);
                let stores = step.inst.op.is(Flags::STORE | Flags::ATOMIC | Flags::SIDE_EFFECTS);
                if !(clause.read.overlaps(clause.written) || follows_load && stores) {
                    continue;
                }
                step.pause.wait_states = 1;
            }
            clause = Some(Clause { unit, read, written });
        }
    }
}

struct Clause {
    unit: Unit,
    read: Registers,
    written: Registers,
}

/// The scalar registers, and then the vector ones.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Registers([u128; 5]);

impl Registers {
    fn of(operands: &[Operand]) -> Self {
        let mut set = Self([scalar_bits(operands), 0, 0, 0, 0]);
        for register in operands.iter().filter_map(|operand| operand.vector_range()).flatten() {
            set.0[1 + register / 128] |= 1 << (register % 128);
        }
        set
    }

    fn add(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    fn overlaps(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }
}
