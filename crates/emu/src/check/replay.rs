//! Finds runs of memory operations that would go wrong if replayed.
//!
//! With XNACK, a page fault restarts an unbroken run of scalar, or of vector, memory operations.
//! So none of a run may overwrite what one of them reads, and no store may follow a load, which
//! would then see the stored value. A lone load may overwrite its own address.

use amdgpu_isa::{Flags, Operand, Unit};

use super::graph::Analysis;
use super::{FindingKind, Report, Rules, Step};

/// LLVM 22 looks back over this many instructions, however long the run.
const LLVM_22_REACH: usize = 5;

/// The registers of the run that has just been issued.
#[derive(Clone)]
pub struct Run {
    rules: Rules,
    length: usize,
    unit: Option<Unit>,
    read: Vec<Operand>,
    written: Vec<Operand>,
}

impl Run {
    pub(super) fn new(rules: Rules) -> Self {
        Self { rules, length: 0, unit: None, read: Vec::new(), written: Vec::new() }
    }
}

fn extend(set: &mut Vec<Operand>, more: impl Iterator<Item = Operand>) {
    for registers in more {
        if !set.contains(&registers) {
            set.push(registers);
        }
    }
}

impl Analysis<'_> for Run {
    /// A branch ends a run, so at most one path into a block brings one: the fall-through.
    fn merge(&mut self, other: &Self) -> bool {
        let size = |run: &Self| (run.unit, run.read.len(), run.written.len());
        let before = size(self);
        self.unit = self.unit.or(other.unit);
        self.length = self.length.max(other.length);
        extend(&mut self.read, other.read.iter().copied());
        extend(&mut self.written, other.written.iter().copied());
        size(self) != before
    }

    fn check(&self, step: &Step, report: &mut Report) {
        if self.unit != Some(step.op().unit()) || self.written.is_empty() {
            return;
        }
        let read = || self.read.iter().copied().chain(step.reads());
        let mut written = self.written.iter().copied().chain(step.writes());
        if step.op().is(Flags::STORE | Flags::ATOMIC) {
            report.at(
                FindingKind::Hazard,
                step,
                "directly follows a load, which XNACK may replay after it",
            );
        } else if let Some(lost) = written.find(|&def| read().any(|src| src.overlaps(def))) {
            let problem =
                format!("is in a run that XNACK may replay, and that both reads and writes {lost}");
            report.at(FindingKind::Hazard, step, problem);
        }
    }

    fn advance(&mut self, step: &Step) {
        let unit = Some(step.op().unit())
            .filter(|unit| matches!(unit, Unit::ScalarMemory | Unit::VectorMemory));
        if unit != self.unit || (self.rules == Rules::Llvm22 && self.length == LLVM_22_REACH) {
            *self = Self { unit, ..Self::new(self.rules) };
        }
        if unit.is_some() {
            self.length += 1;
            extend(&mut self.read, step.reads());
            extend(&mut self.written, step.writes());
        }
    }
}
