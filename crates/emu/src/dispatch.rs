//! Runs a launch: workgroup after workgroup, with the waves of each taking turns.
//!
//! A wave keeps its turn until it ends, reaches a barrier, or has looped for a while. So a wave
//! that spins on another lets that one run, and a missing barrier has the largest possible effect.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::alu::Lanes;
use crate::device::Stats;
use crate::error::{Checked, Fault, FaultKind, Violation};
use crate::execute::{Context, Shared};
use crate::garbage;
use crate::locate::Locator;
use crate::observe::Observer;
use crate::program::Program;
use crate::start::Setup;
use crate::throughput::Recorder;
use crate::wave::{Status, Wave};

/// After this many instructions, a wave loses its turn at its next backward jump.
const TURN_INSTRUCTIONS: u64 = 1024;
/// Looking for a deadlock costs a pass over all registers, so it starts only after this many
/// rounds in which memory did not change.
const QUIET_ROUNDS: u32 = 16;
/// Every GPU rounds a workgroup's LDS up to at least this.
const LDS_GRANULE: usize = 512;

/// Keeps its storage between launches.
#[derive(Default)]
pub(crate) struct Dispatcher {
    pub shared: Shared,
    pub observer: Option<Observer>,
    waves: Vec<Wave>,
    lanes: Box<[Lanes; 2]>,
    stats: Stats,
}

impl Dispatcher {
    pub fn run(&mut self, program: &Program, setup: &Setup) -> Result<Stats, Box<Fault>> {
        self.stats = Stats::default();
        self.waves.resize_with(setup.waves, Wave::default);
        self.shared.reversed = setup.launch.reversed;
        self.shared.check_lds_bounds = setup.launch.check_lds_bounds;
        self.shared.recorder =
            setup.launch.throughput.then(|| Recorder::new(program.object.gpu, setup.launch.grid));
        let [width, height, depth] = setup.launch.grid;
        let ordered = |index, count| if setup.launch.reversed { count - 1 - index } else { index };
        for layer in 0..depth {
            for row in 0..height {
                for column in 0..width {
                    let workgroup =
                        [ordered(column, width), ordered(row, height), ordered(layer, depth)];
                    self.run_workgroup(program, setup, workgroup).map_err(
                        |(wave, violation)| {
                            let Setup { kernel, launch, .. } = *setup;
                            let locator =
                                Locator { program, kernel, launch, memory: &self.shared.memory };
                            locator.fault(*violation, workgroup, &self.waves[wave])
                        },
                    )?;
                }
            }
        }
        if let Some(recorder) = self.shared.recorder.take() {
            self.stats.throughput_cycles = Some(recorder.cycles(setup, self.stats.instructions));
        }
        Ok(self.stats)
    }

    /// An error comes with the index of its wave, whose `pc` is at the instruction to blame.
    fn run_workgroup(
        &mut self,
        program: &Program,
        setup: &Setup,
        workgroup: [u32; 3],
    ) -> Result<(), (usize, Box<Violation>)> {
        let launch = setup.launch;
        let granule = if launch.check_lds_bounds { 1 } else { LDS_GRANULE };
        let lds_bytes = setup.lds_bytes.next_multiple_of(granule);
        garbage::refill(&mut self.shared.lds, lds_bytes, garbage::word(!launch.garbage_seed));
        self.shared.lds.iter_mut().zip(launch.initial_lds).for_each(|(byte, given)| *byte = *given);
        self.shared.memory.stamps.invalidate();
        self.shared.arrivals.clear();
        let check_races = launch.check_races && !launch.sanitize;
        self.shared.races.start_workgroup(check_races, setup.waves, lds_bytes);
        for (index, wave) in self.waves.iter_mut().enumerate() {
            setup.start_wave(wave, workgroup, index);
        }
        if let Some(recorder) = &mut self.shared.recorder {
            recorder.start_workgroup(setup);
        }
        self.shared.sanitizer.iter_mut().for_each(|it| it.start_workgroup(&self.waves));
        self.observer.iter_mut().for_each(|it| it.start_workgroup(launch, workgroup));
        let mut watchdog = Watchdog::default();
        while let Some(live) = self.waves.iter().position(|wave| wave.status != Status::Ended) {
            self.shared.changed = false;
            for turn in 0..setup.waves {
                let index = if launch.reversed { setup.waves - 1 - turn } else { turn };
                self.take_turn(program, index, launch.max_instructions)
                    .map_err(|fault| (index, fault))?;
            }
            self.complete_barrier();
            if watchdog.is_stuck(self.shared.changed, &self.waves) {
                let spinning = self.waves.iter().position(|wave| wave.status == Status::Looping);
                let message =
                    "deadlock: every wave is at a barrier or in a loop that changes nothing";
                return Err((spinning.unwrap_or(live), FaultKind::Deadlock.because(message)));
            }
        }
        self.shared.sanitizer.iter_mut().for_each(|it| it.end_workgroup());
        self.stats.waves += setup.waves as u64;
        self.stats.cycles += self.waves.iter().map(|wave| wave.clock).sum::<u64>();
        Ok(())
    }

    fn take_turn(&mut self, program: &Program, index: usize, limit: u64) -> Checked {
        let wave = &mut self.waves[index];
        match wave.status {
            Status::Ended => return Ok(()),
            Status::AtBarrier if !std::mem::take(&mut wave.may_pass) => return Ok(()),
            _ => wave.status = Status::Running,
        }
        self.shared.memory.stamps.switch_to(index);
        let issued = &mut self.stats.instructions;
        let turn_end = *issued + TURN_INSTRUCTIONS;
        let mut context = Context { wave, shared: &mut self.shared, lanes: &mut self.lanes };
        loop {
            if *issued >= limit {
                let message = format_args!("still running after {limit} instructions");
                return Err(FaultKind::StepLimit.because(message));
            }
            *issued += 1;
            let pc = context.wave.pc;
            let step = program.step(pc)?;
            let outcome = if let Some(observer) = &mut self.observer {
                let (exec, clock) = (context.wave.exec(), context.wave.clock);
                let outcome = step.run(&mut context);
                observer.charge(pc, 1, context.wave.clock - clock);
                observer.issued(program, context.wave, pc, outcome.is_ok().then_some(exec));
                outcome
            } else {
                step.run(&mut context)
            };
            outcome.inspect_err(|_| context.wave.pc = pc)?;
            if let Some(recorder) = &mut context.shared.recorder {
                recorder.issue(program, index, pc);
            }
            match context.wave.status {
                Status::Running => {}
                Status::Looping if *issued < turn_end => context.wave.status = Status::Running,
                _ => return Ok(()),
            }
        }
    }

    /// As on a GPU, a barrier does not wait for waves that have ended.
    fn complete_barrier(&mut self) {
        let is_live = |wave: &Wave| wave.status != Status::Ended;
        if self.waves.iter().any(|wave| is_live(wave) && !wave.signalled) {
            return;
        }
        let last = self.waves.iter().filter(|wave| is_live(wave)).map(|wave| wave.clock).max();
        for wave in self.waves.iter_mut().filter(|wave| is_live(wave)) {
            let waited = last.unwrap_or(0) - wave.clock;
            self.observer.iter_mut().for_each(|it| it.charge(wave.issued_at, 0, waited));
            (wave.signalled, wave.may_pass, wave.clock) = (false, true, last.unwrap_or(0));
        }
        self.shared.sanitizer.iter_mut().for_each(|it| it.complete_barrier());
        self.shared.races.barrier();
        self.shared.memory.stamps.barrier();
    }
}

/// Notices when a workgroup is back in a state that it was in before, by Brent's method.
#[derive(Default)]
struct Watchdog {
    quiet_rounds: u32,
    remembered: Option<u64>,
}

impl Watchdog {
    fn is_stuck(&mut self, memory_changed: bool, waves: &[Wave]) -> bool {
        if memory_changed {
            *self = Self::default();
        }
        self.quiet_rounds = self.quiet_rounds.saturating_add(1);
        // Only a few rounds after each power of two are compared, so long loops pay almost nothing.
        let since_power = self.quiet_rounds - (1 << self.quiet_rounds.ilog2());
        if self.quiet_rounds < QUIET_ROUNDS || since_power >= QUIET_ROUNDS / 4 {
            return false;
        }
        let mut hasher = DefaultHasher::new();
        for wave in waves {
            (wave.pc, wave.scc, wave.signalled, wave.may_pass).hash(&mut hasher);
            (&wave.scalars, wave.vectors.as_flattened()).hash(&mut hasher);
        }
        let state = Some(hasher.finish());
        if since_power == 0 {
            self.remembered = state;
        }
        since_power != 0 && state == self.remembered
    }
}
