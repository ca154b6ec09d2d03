//! `throughput_cycles`: how long a full compute unit takes over a launch.
//!
//! While the launch runs, a [`Recorder`] notes what each wave issues, and what its addresses cost
//! in [`accesses`]. [`compute_unit`] then replays those traces side by side, as many as fit, with
//! the [`costs`] of their instructions. docs/throughput.md gives each figure's source. Change one
//! only for a better source, and never to suit a compiler.

mod accesses;
mod compute_unit;
mod costs;
mod wave;

use std::collections::HashMap;

use amdgpu_isa::Gpu;

use crate::program::Program;
use crate::start::Setup;
pub(crate) use accesses::Accessed;
use costs::Cost;

/// Of a larger launch, evenly spaced workgroups stand for the others.
const MAX_WORKGROUPS: u64 = 16;
/// Of a longer wave, the start stands for the rest.
const MAX_EVENTS: usize = 1 << 17;

/// An instruction that a wave has issued.
#[derive(Clone, Copy)]
struct Event {
    /// An index in [`Recorder::costs`].
    cost: u32,
    /// How long its addresses keep LDS or the vector cache busy.
    memory_cycles: u16,
    /// Whether the wave came here by a taken branch.
    follows_jump: bool,
}

/// The events of each wave.
type Workgroup = Vec<Vec<Event>>;

pub(crate) struct Recorder {
    gpu: Gpu,
    costs: Vec<Cost>,
    cost_at: HashMap<u64, u32>,
    workgroups: Vec<Workgroup>,
    /// One workgroup in this many is recorded.
    stride: u64,
    started: u64,
    /// For each wave of the current workgroup, where its last instruction ended. It is empty if the
    /// workgroup is not recorded.
    ends: Vec<u64>,
    /// What the current instruction's addresses have cost.
    memory_cycles: u32,
}

impl Recorder {
    pub fn new(gpu: Gpu, grid: [u32; 3]) -> Self {
        let count = grid.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()));
        Self {
            gpu,
            costs: Vec::new(),
            cost_at: HashMap::new(),
            workgroups: Vec::new(),
            stride: count.div_ceil(MAX_WORKGROUPS),
            started: 0,
            ends: Vec::new(),
            memory_cycles: 0,
        }
    }

    pub fn start_workgroup(&mut self, setup: &Setup) {
        self.ends.clear();
        if self.started.is_multiple_of(self.stride) {
            self.ends.resize(setup.waves, setup.entry);
            self.workgroups.push(vec![Vec::new(); setup.waves]);
        }
        self.started += 1;
    }

    /// Notes an access by the instruction that is running.
    pub fn access(&mut self, accessed: &Accessed) {
        if !self.ends.is_empty() {
            self.memory_cycles += accessed.cycles(self.gpu);
        }
    }

    /// Notes an instruction that has run.
    pub fn issue(&mut self, program: &Program, wave: usize, pc: u64) {
        let memory_cycles = std::mem::take(&mut self.memory_cycles) as u16;
        let (Some(end), Some(workgroup)) = (self.ends.get_mut(wave), self.workgroups.last_mut())
        else {
            return;
        };
        if workgroup[wave].len() == MAX_EVENTS {
            return;
        }
        let cost = *self.cost_at.entry(pc).or_insert_with(|| {
            let Ok(decoded) = program.decode(pc) else { unreachable!("it has just run") };
            self.costs.push(Cost::new(self.gpu, &decoded));
            self.costs.len() as u32 - 1
        });
        workgroup[wave].push(Event { cost, memory_cycles, follows_jump: pc != *end });
        *end = pc + self.costs[cost as usize].bytes;
    }

    /// The cycles of a launch that has issued `instructions` in all.
    pub fn cycles(&self, setup: &Setup, instructions: u64) -> u64 {
        let (features, uses) = (self.gpu.features(), &setup.kernel.metadata);
        let (lds_bytes, items) = (setup.lds_bytes as u32, setup.launch.block.iter().product());
        let units = if features.wgp_mode { 2 } else { 1 };
        let resident = |vgprs| {
            let waves = self.gpu.occupancy(vgprs, uses.sgprs, lds_bytes, items) as usize;
            let by_lds = units * features.lds_bytes / lds_bytes.max(1);
            (waves * compute_unit::SIMDS / setup.waves).min(by_lds as usize).max(1)
        };
        let room = compute_unit::Room {
            workgroups: resident(uses.vgprs),
            is_limited_by_vgprs: resident(uses.vgprs) < resident(0),
        };
        let each =
            compute_unit::cycles_per_instruction(self.gpu, &self.costs, &self.workgroups, room);
        (each * instructions as f64).ceil() as u64
    }
}
