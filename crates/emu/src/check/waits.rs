//! Finds uses of a register that a memory operation may not have written yet.
//!
//! A wait for count N ends when at most N operations of its counter are left. So it proves that an
//! operation is done only if they finish in order and at least N came after it, on every path. The
//! state is therefore, for each register in flight, the fewest operations that can have followed.

use amdgpu_isa::{Counters, Flags, Format, Gpu, Op, Operand, Waitcnt};

use super::graph::Analysis;
use super::{FindingKind, Report, Step};

/// The message that gives a wave's VGPRs back before it ends.
pub const DEALLOCATE_VGPRS: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counter {
    Load,
    Store,
    Lds,
    Scalar,
}

/// A result that has not arrived.
#[derive(Clone, Copy)]
struct Pending<'a> {
    registers: Operand,
    counter: Counter,
    /// How many operations on the same counter were issued after it, at least.
    followers: u8,
    issuer: &'a Step,
}

#[derive(Clone)]
pub struct InFlight<'a> {
    gpu: Gpu,
    results: Vec<Pending<'a>>,
    /// One bit a counter: it may hold an operation that finishes out of order.
    unordered: u8,
    /// The same for flat accesses, on GPUs where one of them upsets both of its counters.
    flat: u8,
    has_scratch_store: bool,
}

impl<'a> InFlight<'a> {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, results: Vec::new(), unordered: 0, flat: 0, has_scratch_store: false }
    }

    /// The counter that this GPU really uses for a kind of operation.
    fn physical(&self, counter: Counter) -> Counter {
        match (self.gpu.features().counters, counter) {
            (Counters::Shared, Counter::Store) => Counter::Load,
            (Counters::Shared | Counters::SeparateStores, Counter::Scalar) => Counter::Lds,
            _ => counter,
        }
    }

    fn counted_by(&self, step: &Step) -> &'static [Counter] {
        let op = step.op();
        let returns = step.inst().defs[0] != Operand::None || op.is(Flags::LOAD);
        match op.info().format {
            Format::Smem => &[Counter::Scalar],
            Format::Lds => &[Counter::Lds],
            Format::Flat if returns => &[Counter::Load, Counter::Lds],
            Format::Flat => &[Counter::Store, Counter::Lds],
            _ if matches!(op, Op::s_sendmsg | Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64) => {
                &[Counter::Scalar]
            }
            _ if op == Op::global_inv || returns && step.is_vector_access() => &[Counter::Load],
            _ if op.is(Flags::STORE | Flags::ATOMIC) => &[Counter::Store],
            _ => &[],
        }
    }

    fn issue(&mut self, step: &'a Step) {
        let format = step.op().info().format;
        for &kind in self.counted_by(step) {
            let counter = self.physical(kind);
            for pending in self.results.iter_mut().filter(|pending| pending.counter == counter) {
                pending.followers = pending.followers.saturating_add(1);
            }
            self.unordered |= u8::from(kind == Counter::Scalar) << counter as u8;
            self.flat |= u8::from(format == Format::Flat && !self.gpu.features().flat_in_order)
                << counter as u8;
            for registers in step.writes() {
                self.note(Pending { registers, counter, followers: 0, issuer: step });
            }
        }
        self.has_scratch_store |= format == Format::Scratch && step.op().is(Flags::STORE);
    }

    /// Keeps the worse of `new` and what is known of its registers. Returns whether that is `new`.
    fn note(&mut self, new: Pending<'a>) -> bool {
        let is_same =
            |old: &&mut Pending| (old.registers, old.counter) == (new.registers, new.counter);
        match self.results.iter_mut().find(is_same) {
            Some(old) if old.followers <= new.followers => return false,
            Some(old) => *old = new,
            None => self.results.push(new),
        }
        true
    }

    fn wait(&mut self, counter: Counter, count: u8) {
        let features = self.gpu.features();
        let limit = match counter {
            Counter::Load | Counter::Store => 63,
            Counter::Lds => features.max_lds_count,
            Counter::Scalar => features.max_scalar_count,
        };
        let bit = 1 << counter as u8;
        let is_ordered = self.unordered & bit == 0 && self.flat == 0;
        if count == 0 {
            self.unordered &= !bit;
            self.flat &= !bit;
            self.has_scratch_store &= counter != Counter::Store;
        }
        if count == 0 || is_ordered && count < limit {
            self.results.retain(|pending| pending.counter != counter || pending.followers < count);
        }
    }

    /// Whether `step`'s result is sure to land after `pending`'s, so that it may overwrite it.
    fn lands_after(&self, step: &Step, pending: &Pending) -> bool {
        let counters = self.counted_by(step);
        counters == self.counted_by(pending.issuer)
            && (counters == [Counter::Lds]
                || counters == [Counter::Load] && self.gpu.features().loads_write_in_order)
    }

    fn counter_name(&self, counter: Counter) -> &'static str {
        match (self.gpu.features().counters, counter) {
            (Counters::Split, _) => ["loadcnt", "storecnt", "dscnt", "kmcnt"][counter as usize],
            (_, Counter::Load) => "vmcnt",
            _ => "lgkmcnt",
        }
    }
}

impl<'a> Analysis<'a> for InFlight<'a> {
    fn merge(&mut self, other: &Self) -> bool {
        let before = (self.unordered, self.flat, self.has_scratch_store);
        self.unordered |= other.unordered;
        self.flat |= other.flat;
        self.has_scratch_store |= other.has_scratch_store;
        let changed = before != (self.unordered, self.flat, self.has_scratch_store);
        other.results.iter().fold(changed, |changed, &pending| self.note(pending) | changed)
    }

    fn check(&self, step: &'a Step, report: &mut Report) {
        let conflict = self.results.iter().find_map(|pending| {
            let overwrites =
                || step.writes_any_of(pending.registers) && !self.lands_after(step, pending);
            if step.reads_any_of(pending.registers) {
                Some(("reads", pending))
            } else {
                overwrites().then_some(("overwrites", pending))
            }
        });
        if let Some((verb, pending)) = conflict {
            let (issuer, counter) =
                (report.cite(pending.issuer), self.counter_name(pending.counter));
            let problem = format!(
                "{verb} the result of {issuer}, which no wait on {counter} is sure to cover"
            );
            report.at(FindingKind::MissingWait, step, problem);
        }
        if step.op() == Op::s_sendmsg
            && step.inst().mods.imm == DEALLOCATE_VGPRS
            && self.gpu.features().dealloc_vgprs_message
            && self.has_scratch_store
        {
            report.at(
                FindingKind::MissingWait,
                step,
                "frees the wave's scratch with a store pending",
            );
        }
    }

    fn advance(&mut self, step: &'a Step) {
        let imm = step.inst().mods.imm;
        let count = u8::try_from(imm).unwrap_or(u8::MAX);
        match step.op() {
            Op::s_waitcnt => {
                let counts = Waitcnt::unpack(imm, self.gpu);
                self.wait(Counter::Load, counts.vm);
                self.wait(Counter::Lds, counts.lgkm);
            }
            Op::s_wait_loadcnt => self.wait(Counter::Load, count),
            Op::s_wait_storecnt | Op::s_waitcnt_vscnt => self.wait(Counter::Store, count),
            Op::s_wait_dscnt => self.wait(Counter::Lds, count),
            Op::s_wait_kmcnt => self.wait(Counter::Scalar, count),
            op @ (Op::s_wait_loadcnt_dscnt | Op::s_wait_storecnt_dscnt) => {
                let (memory, lds) = Counters::unpack_with_lds(imm);
                self.wait(
                    if op == Op::s_wait_loadcnt_dscnt { Counter::Load } else { Counter::Store },
                    memory,
                );
                self.wait(Counter::Lds, lds);
            }
            // By convention a function waits for all results when it starts and before it returns.
            _ if step.calls_elsewhere() => {
                *self = Self { has_scratch_store: true, ..Self::new(self.gpu) }
            }
            _ => self.issue(step),
        }
    }
}
