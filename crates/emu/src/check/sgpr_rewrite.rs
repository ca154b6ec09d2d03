//! Finds RDNA4's stale reads of SGPRs.
//!
//! Once the vector ALU has read either SGPR of a pair, the hardware no longer notices all writes of
//! it. Any read after a scalar write, and a vector read after a vector write, need `s_wait_alu`.

use amdgpu_isa::{AluWait, Format, M0, Op, Operand, Unit, VCC};

use super::graph::Analysis;
use super::{FindingKind, Report, Step};

/// One bit for each scalar register.
type Set = u128;

const VCC_SET: Set = 3 << VCC;
const EVEN: Set = Set::MAX / 3;

#[derive(Clone, PartialEq, Eq)]
pub struct Rewrites {
    /// The pairs that the vector ALU may have read.
    exposed: Set,
    /// Those of them with a write that has not been waited for.
    by_scalar: Set,
    by_vector: Set,
}

impl Rewrites {
    /// A function cannot know what its caller has read.
    pub fn new(is_kernel: bool) -> Self {
        Self { exposed: if is_kernel { 0 } else { Set::MAX }, by_scalar: 0, by_vector: 0 }
    }
}

/// M0 and EXEC are not affected.
fn set_of(operands: impl Iterator<Item = Operand>) -> Set {
    operands.fold(0, |set, operand| match operand {
        Operand::Scalar(regs) if regs.first < M0 => set | ((1 << regs.count) - 1) << regs.first,
        _ => set,
    })
}

/// VCC counts as one register.
fn with_whole_vcc(set: Set) -> Set {
    if set & VCC_SET == 0 { set } else { set | VCC_SET }
}

fn is_alu(step: &Step) -> bool {
    matches!(step.op().unit(), Unit::ScalarAlu | Unit::Control | Unit::VectorAlu)
}

impl Analysis<'_> for Rewrites {
    fn merge(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.exposed |= other.exposed;
        self.by_scalar |= other.by_scalar;
        self.by_vector |= other.by_vector;
        *self != before
    }

    fn check(&self, step: &Step, report: &mut Report) {
        let read = if is_alu(step) { set_of(step.reads()) } else { 0 };
        let after_vector = if step.is_valu() { read & self.by_vector } else { 0 };
        let (stale, field) = match (read & self.by_scalar, after_vector) {
            (0, 0) => return,
            (0, stale) if stale & VCC_SET != 0 => (VCC_SET, "va_vcc"),
            (0, stale) => (stale, "va_sdst"),
            (stale, _) => (stale, "sa_sdst"),
        };
        let register = Operand::sgprs(stale.trailing_zeros() as u8, 1);
        let problem = format!(
            "needs a wait for {field}(0): {register} was rewritten after a vector operation read it"
        );
        report.at(FindingKind::Hazard, step, problem);
    }

    fn advance(&mut self, step: &Step) {
        if step.op() == Op::s_waitcnt_depctr {
            let waited =
                |wait: AluWait, set| if wait.is_in(step.inst().mods.imm) { set } else { 0 };
            self.by_scalar &= !waited(AluWait::ScalarSgpr, Set::MAX);
            self.by_vector &=
                !waited(AluWait::VectorVcc, VCC_SET) & !waited(AluWait::VectorSgpr, !VCC_SET);
        } else if matches!(step.op().info().format, Format::Smem | Format::Buffer) {
            // These wait for all writes of SGPRs by themselves.
            (self.by_scalar, self.by_vector) = (0, 0);
        } else if is_alu(step) {
            let read = set_of(step.reads());
            if step.is_valu() {
                self.exposed |= ((read | read >> 1) & EVEN) * 3;
            } else {
                // A scalar read waits for the vector ALU's writes by itself, VCC apart from the rest.
                for group in [VCC_SET, !VCC_SET].into_iter().filter(|group| read & group != 0) {
                    self.by_vector &= !group;
                }
            }
            let written = with_whole_vcc(set_of(step.writes())) & self.exposed;
            let (ours, theirs) = match step.is_valu() {
                true => (&mut self.by_vector, &mut self.by_scalar),
                false => (&mut self.by_scalar, &mut self.by_vector),
            };
            *ours |= written;
            *theirs &= !(written & VCC_SET);
            if step.calls_elsewhere() {
                *self = Self::new(false);
            }
        }
    }
}
