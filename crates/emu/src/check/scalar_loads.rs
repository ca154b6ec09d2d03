//! Finds scalar loads that are unsafe, unless they read the kernel's arguments or its packet.
//!
//! With XNACK, a load that spans two pages can fault after it has written a part of its result, and
//! is then replayed. So it must not overwrite its address, unless it is aligned to its size.
//!
//! A barrier does not wait for loads. One that is still pending there may return what another wave
//! stores after the barrier.

use amdgpu_isa::{Flags, Format, Gpu, Op, Operand, Unit, Waitcnt};
use amdgpu_object::{InputSgpr, Kernel};

use super::graph::Analysis;
use super::{FindingKind, Report, Step};

/// HSA aligns the arguments and the packet at least this well.
const INPUT_ALIGNMENT: i32 = 16;

#[derive(Clone)]
pub struct ScalarLoads<'a> {
    gpu: Gpu,
    stores_globally: bool,
    /// The register pairs that point to the arguments or the packet on every path.
    inputs: Vec<Operand>,
    /// A load of other memory that may be pending.
    pending: Option<&'a Step>,
}

impl ScalarLoads<'_> {
    pub fn new(gpu: Gpu, steps: &[Step], kernel: Option<&Kernel>) -> Self {
        let stores_globally = steps.iter().map(|step| step.op().info()).any(|info| {
            info.is(Flags::STORE | Flags::ATOMIC)
                && matches!(info.format, Format::Global | Format::Flat | Format::Buffer)
        });
        let (mut inputs, mut next) = (Vec::new(), 0);
        let is_enabled = |&input: &_| kernel.is_some_and(|kernel| kernel.descriptor.enables(input));
        for input in InputSgpr::USER.into_iter().filter(is_enabled) {
            if matches!(input, InputSgpr::KernargPointer | InputSgpr::DispatchPointer) {
                inputs.push(Operand::sgprs(next, 2));
            }
            next += input.dwords() as u8;
        }
        Self { gpu, stores_globally, inputs, pending: None }
    }

    fn may_span_pages(&self, load: &Step) -> bool {
        let inst = load.inst();
        let Operand::Scalar(result) = inst.defs[0] else { return false };
        let bytes = 4 * i32::from(result.count);
        let is_in_one_block = self.inputs.contains(&inst.srcs[0])
            && inst.srcs[1] == Operand::None
            && inst.mods.imm.rem_euclid(INPUT_ALIGNMENT) + bytes <= INPUT_ALIGNMENT;
        result.count > 1 && !is_in_one_block
    }
}

fn is_scalar_load(step: &Step) -> bool {
    step.op().unit() == Unit::ScalarMemory && step.op().is(Flags::LOAD)
}

impl<'a> Analysis<'a> for ScalarLoads<'a> {
    fn merge(&mut self, other: &Self) -> bool {
        let before = (self.inputs.len(), self.pending.is_some());
        self.inputs.retain(|pair| other.inputs.contains(pair));
        self.pending = self.pending.or(other.pending);
        before != (self.inputs.len(), self.pending.is_some())
    }

    fn check(&self, step: &'a Step, report: &mut Report) {
        if self.gpu.may_replay()
            && is_scalar_load(step)
            && step.reads_any_of(step.inst().defs[0])
            && self.may_span_pages(step)
        {
            let problem = "overwrites its address, which XNACK needs for a replay unless the load \
                           is aligned to its size";
            report.at(FindingKind::Hazard, step, problem);
        }
        if matches!(step.op(), Op::s_barrier | Op::s_barrier_signal)
            && self.stores_globally
            && let Some(load) = self.pending
        {
            let problem =
                format!("lets other waves store while {} may be pending", report.cite(load));
            report.at(FindingKind::MissingWait, step, problem);
        }
    }

    fn advance(&mut self, step: &'a Step) {
        let inst = step.inst();
        let reads_input = self.inputs.contains(&inst.srcs[0]);
        match inst.op {
            Op::s_waitcnt if Waitcnt::unpack(inst.mods.imm, self.gpu).lgkm == 0 => {
                self.pending = None;
            }
            Op::s_wait_kmcnt if inst.mods.imm == 0 => self.pending = None,
            _ if step.calls_elsewhere() => (self.pending, self.inputs) = (None, Vec::new()),
            _ if is_scalar_load(step) && !reads_input => self.pending = Some(step),
            _ => {}
        }
        self.inputs.retain(|&pair| !step.writes_any_of(pair));
        if inst.op == Op::s_mov_b64 && reads_input {
            self.inputs.push(inst.defs[0]);
        }
    }
}
