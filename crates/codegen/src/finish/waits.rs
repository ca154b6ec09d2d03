//! Waits for each load before its register is touched, and for what the memory model asks.
//!
//! Needs the instructions in their final order. Leaves no path that touches a pending register or
//! passes a drain too early.
//!
//! The hardware only counts pending operations, and a wait names how many may remain. Vector loads
//! finish in order, and so do LDS accesses. So a register is ready once no more remain than were
//! issued after its load: its *age*. Where paths meet, the lower age holds. Scalar loads finish in
//! any order, so only a count of zero says anything about them, or about a counter that they share.

use std::ops::Range;

use amdgpu_isa::{Counters, Flags, Format, Gpu, Inst, Op, Operand, Unit};

use super::Settings;
use super::code::{Code, Counts, Pause, Role, Step, scalar_bits};
use super::dataflow::{Dataflow, Lattice};
use super::lds_loads::LdsLoadAges;
use crate::ir::mir::Drain;

const ANY: u8 = Counts::ANY;
/// The largest count of vector memory operations. Like each counter's limit, it does not wait.
const MAX_VECTOR_COUNT: u8 = 63;
/// How much of a loop is searched for uses of what is pending at its entry.
const LOOP_SEARCH: usize = 4096;

#[derive(Default)]
pub(crate) struct Waits {
    flow: Dataflow<Pending>,
}

impl Waits {
    pub fn run(&mut self, gpu: Gpu, settings: Settings, code: &mut Code) {
        self.flow.run(code, |pending, steps, pause: &mut Pause, code| {
            let mut counts = Counts::NO_WAIT;
            if settings.force_waits {
                counts = Counts { loads: 0, stores: 0, lds: 0, scalar: 0 };
            } else if !pending.is_idle() {
                pending.drain(steps[0].drain, &mut counts);
                steps.iter().for_each(|step| pending.require(gpu, &step.inst, &mut counts));
                if pending.sgprs != 0 && may_overtake_scalar_loads(settings, &steps[0].inst) {
                    counts.scalar = 0;
                }
                if let Role::LdsLoads(note) = steps[0].role {
                    counts.loads = counts.loads.min(pending.vector.to_lds.note(note));
                }
                if let Role::LoopEntry { header, latch } = steps[0].role {
                    let body = code.blocks[header].steps.start..code.blocks[latch].steps.end;
                    pending.require_for_loop(gpu, &code.steps[body], &mut counts);
                }
            }
            if counts != Counts::NO_WAIT {
                counts = pending.wait(gpu, counts);
            }
            pause.counts = counts;
            pending.issue(gpu, &steps[0].inst);
        });
    }
}

/// Operations that finish in order.
#[derive(Clone)]
struct Queue {
    /// Whether any may be pending, with a result or without.
    is_busy: bool,
    /// Whether one may be a flat access.
    has_flat: bool,
    /// For each VGPR and then each AGPR, the age of its pending load, or [`ANY`].
    ages: [u8; Operand::VECTOR_REGISTERS],
    /// The ages from here on are all [`ANY`].
    end: usize,
    to_lds: LdsLoadAges,
}

impl Default for Queue {
    fn default() -> Self {
        let (ages, to_lds) = ([ANY; Operand::VECTOR_REGISTERS], LdsLoadAges::default());
        Self { is_busy: false, has_flat: false, ages, end: 0, to_lds }
    }
}

impl Queue {
    #[inline(always)]
    fn age(&self, regs: Range<usize>) -> u8 {
        match self.ages[regs] {
            [age] => age,
            ref ages => ages.iter().copied().fold(ANY, u8::min),
        }
    }

    fn push(&mut self, result: Operand, limit: u8) {
        if self.is_busy {
            for age in &mut self.ages[..self.end] {
                *age += u8::from(*age < limit - 1);
            }
            self.to_lds.update(|age| age + u8::from(age < limit - 1));
        }
        self.is_busy = true;
        if let Some(regs) = result.vector_range() {
            self.end = self.end.max(regs.end.next_multiple_of(32));
            self.ages[regs].fill(0);
        }
    }

    fn retire(&mut self, count: u8) {
        self.to_lds.update(|age| if age >= count { ANY } else { age });
        if count == 0 {
            self.ages[..self.end].fill(ANY);
            (self.is_busy, self.has_flat, self.end) = (false, false, 0);
        } else if count != ANY {
            for age in &mut self.ages[..self.end] {
                *age = if *age >= count { ANY } else { *age };
            }
        }
    }

    fn join(&mut self, other: &Self) -> bool {
        if !other.is_busy {
            return false;
        }
        let mut changed = !self.is_busy || other.has_flat && !self.has_flat;
        changed |= self.to_lds.join(&other.to_lds);
        self.is_busy = true;
        self.has_flat |= other.has_flat;
        self.end = self.end.max(other.end);
        for (ours, &theirs) in self.ages.iter_mut().zip(&other.ages[..other.end]) {
            changed |= theirs < *ours;
            *ours = theirs.min(*ours);
        }
        changed
    }
}

#[derive(Clone, Default)]
struct Pending {
    /// Holds the stores too where they share the loads' counter.
    vector: Queue,
    lds: Queue,
    /// Whether a vector load, or a store, may be pending, whichever counter it is in.
    loads: bool,
    stores: bool,
    /// The SGPRs that scalar loads have yet to write.
    sgprs: u128,
}

impl Lattice for Pending {
    fn join(&mut self, other: &Self) -> bool {
        let before = (self.loads, self.stores, self.sgprs);
        self.loads |= other.loads;
        self.stores |= other.stores;
        self.sgprs |= other.sgprs;
        self.vector.join(&other.vector)
            | self.lds.join(&other.lds)
            | (before != (self.loads, self.stores, self.sgprs))
    }
}

impl Pending {
    fn is_idle(&self) -> bool {
        !(self.vector.is_busy || self.lds.is_busy || self.stores) && self.sgprs == 0
    }

    fn drain(&self, drain: Drain, counts: &mut Counts) {
        if drain.loads && self.loads {
            counts.loads = 0;
        }
        if drain.stores && self.stores {
            counts.stores = 0;
        }
        if drain.lds {
            counts.loads = counts.loads.min(self.vector.to_lds.guarded);
        }
        if drain.lds && self.lds.is_busy {
            counts.lds = 0;
        }
        if drain.scalar_loads && self.sgprs != 0 {
            counts.scalar = 0;
        }
    }

    /// Lowers `counts` to what `inst` needs.
    fn require(&self, gpu: Gpu, inst: &Inst, counts: &mut Counts) {
        if self.sgprs != 0 && self.sgprs & (scalar_bits(&inst.srcs) | scalar_bits(&inst.defs)) != 0
        {
            counts.scalar = 0;
        }
        if !self.vector.is_busy && !self.lds.is_busy {
            return;
        }
        let format = inst.op.info().format;
        if matches!(format, Format::Lds | Format::Flat) && !inst.op.is(Flags::CROSS_LANE) {
            counts.loads = counts.loads.min(self.vector.to_lds.guarded);
        }
        // The lanes of a flat load that go to LDS take another path to the register.
        let writes_in_order = gpu.features().loads_write_in_order
            && !self.vector.has_flat
            && matches!(format, Format::Global | Format::Scratch | Format::Buffer);
        for regs in vector_regs(&inst.srcs) {
            counts.loads = counts.loads.min(self.vector.age(regs.clone()));
            counts.lds = counts.lds.min(self.lds.age(regs));
        }
        for regs in vector_regs(&inst.defs) {
            if !writes_in_order {
                counts.loads = counts.loads.min(self.vector.age(regs.clone()));
            }
            counts.lds = counts.lds.min(self.lds.age(regs));
        }
        // A load that is still under way could bring a stale line back into these caches.
        let invalidates = matches!(
            inst.op,
            Op::buffer_wbinvl1 | Op::buffer_wbinvl1_vol | Op::buffer_gl0_inv | Op::buffer_gl1_inv
        );
        if invalidates && self.vector.is_busy {
            counts.loads = 0;
        }
    }

    /// Waits before a loop for what its body would otherwise wait for in every iteration.
    fn require_for_loop(&self, gpu: Gpu, body: &[Step], counts: &mut Counts) {
        if !self.loads && !self.lds.is_busy && self.sgprs == 0 {
            return;
        }
        let mut inside = Counts::NO_WAIT;
        body.iter().take(LOOP_SEARCH).for_each(|step| self.require(gpu, &step.inst, &mut inside));
        for (count, needed) in [
            (&mut counts.loads, inside.loads),
            (&mut counts.lds, inside.lds),
            (&mut counts.scalar, inside.scalar),
        ] {
            if needed != ANY {
                *count = 0;
            }
        }
    }

    /// Returns the counts that give what is `wanted` on this GPU, and retires what they cover.
    fn wait(&mut self, gpu: Gpu, wanted: Counts) -> Counts {
        let counters = gpu.features().counters;
        let mut counts = wanted;
        if counters == Counters::Shared {
            (counts.loads, counts.stores) = (counts.loads.min(counts.stores), ANY);
        }
        if counters != Counters::Split {
            (counts.lds, counts.scalar) = (counts.lds.min(counts.scalar), ANY);
        }
        let has_flat = self.vector.has_flat || self.lds.has_flat;
        let is_unordered = has_flat && !gpu.features().flat_in_order;
        if counts.loads != ANY && is_unordered {
            counts.loads = 0;
        }
        if counts.lds != ANY && (is_unordered || counters != Counters::Split && self.sgprs != 0) {
            counts.lds = 0;
        }

        self.vector.retire(counts.loads);
        self.lds.retire(counts.lds);
        self.loads &= counts.loads != 0;
        self.stores &= 0 != if counters == Counters::Shared { counts.loads } else { counts.stores };
        if 0 == if counters == Counters::Split { counts.scalar } else { counts.lds } {
            self.sgprs = 0;
        }
        counts
    }

    fn issue(&mut self, gpu: Gpu, inst: &Inst) {
        match inst.op.unit() {
            Unit::ScalarMemory => self.sgprs |= scalar_bits(&inst.defs),
            Unit::ScalarAlu if matches!(inst.op, Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64) => {
                self.sgprs |= scalar_bits(&inst.defs);
            }
            // It counts like a scalar load, and must have gone before its function hands over.
            _ if inst.op == Op::s_sendmsg => self.sgprs |= scalar_bits(&inst.srcs),
            Unit::Lds => self.lds.push(inst.defs[0], gpu.features().max_lds_count),
            Unit::VectorMemory => self.issue_vector_memory(gpu, inst),
            Unit::ScalarAlu | Unit::VectorAlu | Unit::Control => {}
        }
    }

    fn issue_vector_memory(&mut self, gpu: Gpu, inst: &Inst) {
        let features = gpu.features();
        let shares_counter = features.counters == Counters::Shared;
        let result = inst.defs[0];
        if !inst.op.is(Flags::LOAD | Flags::STORE | Flags::ATOMIC) {
            // Cache control ages nothing, as it need not finish in order with the loads.
            let writes_back = matches!(inst.op, Op::buffer_wbl2 | Op::global_wb | Op::global_wbinv);
            let counts_as_load = inst.op == Op::global_inv;
            self.stores |= writes_back;
            self.loads |= counts_as_load;
            self.vector.is_busy |= counts_as_load || writes_back && shares_counter;
            return;
        }
        let is_load = result != Operand::None || inst.op.is(Flags::LOAD);
        *if is_load { &mut self.loads } else { &mut self.stores } = true;
        if is_load || shares_counter {
            self.vector.push(result, MAX_VECTOR_COUNT);
        }
        if inst.op.info().loads_to_lds() {
            self.vector.to_lds.issue();
        }
        if inst.op.info().format == Format::Flat {
            self.lds.push(result, features.max_lds_count);
            self.vector.has_flat = true;
            self.lds.has_flat = true;
        }
    }
}

/// Whether a store, by this wave or by one that a barrier lets go, could change what a pending
/// scalar load returns.
fn may_overtake_scalar_loads(settings: Settings, inst: &Inst) -> bool {
    let stores_globally = inst.op.is(Flags::STORE | Flags::ATOMIC)
        && matches!(inst.op.info().format, Format::Global | Format::Flat | Format::Buffer);
    stores_globally && settings.stores_await_scalar_loads
        || matches!(inst.op, Op::s_barrier | Op::s_barrier_signal)
}

fn vector_regs(operands: &[Operand]) -> impl Iterator<Item = Range<usize>> {
    operands.iter().filter_map(|operand| operand.vector_range())
}
