//! Replays traces on four SIMDs that are kept full: a compute unit of CDNA, or a pair of RDNA's.
//!
//! Whenever a workgroup ends, the next one takes its place, and the launch starts over as often as
//! needed. With `n` places, one workgroup ends every `n`th of a lifetime. That holds for a launch of
//! any size, and leaves out the filling and draining of the unit.

use amdgpu_isa::Gpu;

use super::Workgroup;
use super::costs::{
    Action, BARRIER, Cost, LDS_LATENCY, PORTS, Pipeline, Port, SCALAR_MEMORY_LATENCY,
    VECTOR_MEMORY_LATENCY,
};
use super::wave::Wave;

pub(super) const SIMDS: usize = 4;
/// Each place has about this many workgroups before lifetimes are measured, and this many after.
const WARM_UP: usize = 2;
const GENERATIONS: usize = 8;

/// How much of the kernel fits.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub workgroups: usize,
    /// Whether giving back VGPRs early lets another workgroup start.
    pub is_limited_by_vgprs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    AtBarrier,
    Ended,
}

struct Resident<'trace> {
    wave: Wave<'trace>,
    state: State,
    /// Barriers that it has signalled, and that it has waited at.
    signals: u32,
    waits: u32,
    has_released_vgprs: bool,
}

/// The workgroup in one place.
#[derive(Clone, Copy, Default)]
struct Tenant {
    /// How many started before it.
    number: usize,
    start: u64,
    barriers: u32,
    /// When the last of those let its waves go.
    released: u64,
}

#[derive(Default)]
struct Simd {
    /// Oldest first, which is the order of their priority.
    waves: Vec<usize>,
    /// When each port is free.
    ports: [u64; PORTS],
    /// When it issues next, and for which wave.
    next: Option<(u64, usize)>,
}

struct ComputeUnit<'trace> {
    pipeline: Pipeline,
    costs: &'trace [Cost],
    workgroups: &'trace [Workgroup],
    room: Room,
    waves_per_workgroup: usize,
    /// Place by place.
    residents: Vec<Resident<'trace>>,
    tenants: Vec<Tenant>,
    started: usize,
    simds: [Simd; SIMDS],
    /// When LDS and the vector cache are free. On RDNA each pair of SIMDs has its own.
    queues: Vec<[u64; 2]>,
}

pub(super) fn cycles_per_instruction(
    gpu: Gpu,
    costs: &[Cost],
    workgroups: &[Workgroup],
    room: Room,
) -> f64 {
    let waves_per_workgroup = workgroups[0].len();
    let mut unit = ComputeUnit {
        pipeline: Pipeline::new(gpu),
        costs,
        workgroups,
        room,
        waves_per_workgroup,
        residents: Vec::new(),
        tenants: vec![Tenant::default(); room.workgroups],
        started: 0,
        simds: Default::default(),
        queues: vec![[0; 2]; if gpu.features().wgp_mode { 2 } else { 1 }],
    };
    (0..room.workgroups).for_each(|place| unit.admit(place, 0));

    let launches = (GENERATIONS * room.workgroups).div_ceil(workgroups.len());
    let first = WARM_UP * room.workgroups;
    let measured = first..first + launches * workgroups.len();
    let (mut lifetimes, mut left) = (0, measured.len());
    while left > 0 {
        let Some((place, end)) = unit.step() else { continue };
        if measured.contains(&unit.tenants[place].number) {
            lifetimes += end - unit.tenants[place].start;
            left -= 1;
        }
        unit.admit(place, end);
    }
    let instructions = launches * workgroups.iter().flatten().map(Vec::len).sum::<usize>();
    lifetimes as f64 / room.workgroups as f64 / instructions as f64
}

impl<'trace> ComputeUnit<'trace> {
    fn waves_of(&self, place: usize) -> std::ops::Range<usize> {
        place * self.waves_per_workgroup..(place + 1) * self.waves_per_workgroup
    }

    fn admit(&mut self, place: usize, start: u64) {
        let workgroup = &self.workgroups[self.started % self.workgroups.len()];
        self.tenants[place] = Tenant { number: self.started, start, ..Tenant::default() };
        self.started += 1;
        for (index, events) in self.waves_of(place).zip(workgroup) {
            let mut wave = Wave::new(events, start);
            wave.prepare(&self.costs[events[0].cost as usize], self.pipeline);
            let state = State::Running;
            let resident =
                Resident { wave, state, signals: 0, waits: 0, has_released_vgprs: false };
            match self.residents.get_mut(index) {
                Some(last) => *last = resident,
                None => self.residents.push(resident),
            }
            self.simds[index % SIMDS].waves.push(index);
        }
        (0..SIMDS).for_each(|simd| self.choose(simd));
    }

    fn choose(&mut self, simd: usize) {
        let Simd { waves, ports, next } = &mut self.simds[simd];
        *next = None;
        for &index in waves.iter() {
            let Resident { wave, state, .. } = &self.residents[index];
            if *state != State::Running || next.is_some_and(|(best, _)| best <= wave.clock) {
                continue;
            }
            let cost = &self.costs[wave.events[0].cost as usize];
            let side = if cost.side_busy > 0 { ports[Port::Side as usize] } else { 0 };
            let time = wave.clock.max(ports[cost.port as usize]).max(side);
            if next.is_none_or(|(best, _)| time < best) {
                *next = Some((time, index));
            }
        }
    }

    /// Issues the next instruction. If that ends a workgroup, returns its place, and when it is free.
    fn step(&mut self) -> Option<(usize, u64)> {
        let next = self.simds.iter().filter_map(|simd| simd.next).min();
        let (now, index) = next.expect("the last wave to reach a barrier opens it");
        let (simd, place) = (index % SIMDS, index / self.waves_per_workgroup);
        let cost = self.issue(index, now);

        let resident = &mut self.residents[index];
        match resident.wave.events.first() {
            Some(next) => resident.wave.prepare(&self.costs[next.cost as usize], self.pipeline),
            None => {
                resident.state = State::Ended;
                self.simds[simd].waves.retain(|&other| other != index);
            }
        }
        if resident.state != State::Ended && !matches!(cost.action, Action::Barrier { .. }) {
            self.choose(simd);
            return None;
        }
        self.open_barrier(place, now);
        (0..SIMDS).for_each(|simd| self.choose(simd));
        self.end_of(place).map(|end| (place, end))
    }

    fn issue(&mut self, index: usize, now: u64) -> &'trace Cost {
        let (resident, simd) = (&mut self.residents[index], index % SIMDS);
        let event = resident.wave.events[0];
        let cost = &self.costs[event.cost as usize];
        let start = resident.wave.issue(cost, now, self.pipeline);
        let ports = &mut self.simds[simd].ports;
        if cost.port != Port::Internal {
            ports[cost.port as usize] = start + cost.busy;
        }
        if cost.side_busy > 0 {
            ports[Port::Side as usize] = start + cost.side_busy;
        }
        match &cost.action {
            Action::Access { counted, least_cycles } => {
                let pair = simd * self.queues.len() / SIMDS;
                let mut queue = |which: usize| {
                    let free = &mut self.queues[pair][which];
                    *free = now.max(*free) + u64::from(event.memory_cycles).max(*least_cycles);
                    *free
                };
                let end = match cost.port {
                    Port::Lds => queue(0) + LDS_LATENCY,
                    Port::VectorMemory => queue(1) + VECTOR_MEMORY_LATENCY,
                    _ => now + SCALAR_MEMORY_LATENCY,
                };
                counted.iter().for_each(|counted| resident.wave.count(counted, end));
            }
            &Action::Barrier { signals, waits } => {
                resident.signals += u32::from(signals);
                resident.waits += u32::from(waits);
                resident.state = if waits { State::AtBarrier } else { State::Running };
            }
            Action::ReleaseVgprs => resident.has_released_vgprs = self.room.is_limited_by_vgprs,
            _ => {}
        }
        cost
    }

    /// Lets go the waves whose barrier every wave has signalled. One that has ended doesn't count.
    fn open_barrier(&mut self, place: usize, now: u64) {
        let waves = self.waves_of(place);
        let (residents, tenant) = (&mut self.residents[waves], &mut self.tenants[place]);
        let live = || residents.iter().filter(|resident| resident.state != State::Ended);
        let signalled = live().map(|resident| resident.signals).min().unwrap_or(0);
        // Waves that signal and wait unequally often have already been let through by the emulator.
        let all_wait = live().all(|resident| resident.state == State::AtBarrier);
        if signalled > tenant.barriers {
            (tenant.barriers, tenant.released) = (signalled, now + BARRIER);
        }
        let waiting = || live().filter(|resident| resident.state == State::AtBarrier);
        let earliest = waiting().map(|resident| resident.waits).min().filter(|_| all_wait);
        let open = tenant.barriers.max(earliest.unwrap_or(0));
        for resident in residents {
            if resident.state == State::AtBarrier && resident.waits <= open {
                resident.state = State::Running;
                resident.wave.clock = resident.wave.clock.max(tenant.released);
            }
        }
    }

    /// A wave keeps its place until its stores are done, unless it has given back its VGPRs.
    fn end_of(&self, place: usize) -> Option<u64> {
        self.residents[self.waves_of(place)].iter().try_fold(0, |end, resident| {
            let Resident { wave, state, has_released_vgprs, .. } = resident;
            let done = if *has_released_vgprs { wave.clock } else { wave.drained() };
            (*state == State::Ended).then_some(done.max(end))
        })
    }
}
