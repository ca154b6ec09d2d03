//! Runs regalloc2, which coalesces block parameters, splits ranges and resolves parallel moves.
//!
//! regalloc2 has three classes of at most 64 registers, so values are dealt out to *pools* of that
//! size, and each run allocates three pools. A pool's registers are not real ones: the result is a
//! [`Location`] for each dword of each step, and the moves between locations.
//!
//! The pressure is within the budget by now, so the pools are roomy. Should regalloc2 spill all the
//! same, its slots are taken as so many more registers.

use cranelift_codegen::entity::EntityRef;
use regalloc2::{
    Allocation, Edit, InstPosition, MachineEnv, PReg, PRegSet, RegAllocError, RegallocOptions, VReg,
};

use super::program::{Program, Storage, Value, span};
use super::view::{CLASSES, Filter, View};
use super::{Error, Settings};
use crate::analysis::sets::DisjointSets;
use crate::sort::SortCompactly;

const POOL_SIZE: usize = 64;
const MAX_POOLS: usize = 2 * CLASSES.len();
const NO_POOL: u8 = u8::MAX;
/// regalloc2 starts to split ranges when its registers are about three quarters full.
const MAX_LOAD_WITHOUT_SPLITS: usize = POOL_SIZE * 3 / 4;

/// A value that regalloc2 did not see, or past those, a register or slot of one of its runs.
pub(super) type Location = u32;

/// A move that comes just before a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub step: u32,
    pub from: Location,
    pub to: Location,
}

#[derive(Default)]
pub(super) struct Pools {
    /// For each of [`Program::dwords`] but parameters and arguments.
    pub locations: Vec<Location>,
    /// In the order they happen.
    pub transfers: Vec<Transfer>,
    /// For each location.
    pub storages: Vec<Storage>,
    /// Values joined by block parameters, which must share a pool.
    families: DisjointSets,
    /// For each value, whether it is a parameter or an argument.
    is_passed: Vec<bool>,
    /// For each value, whether regalloc2 sees it in the current runs.
    is_shown: Vec<bool>,
    /// For each family, the last step that reads it.
    last_uses: Vec<u32>,
    pool_of: Vec<u8>,
    /// For each step, how many families of each pool it is the last to read.
    deaths: Vec<[i32; MAX_POOLS]>,
    view: View,
    context: regalloc2::Ctx,
}

impl Pools {
    pub fn allocate(&mut self, program: &Program, settings: Settings) -> Result<(), Error> {
        if program.value_count() >= VReg::MAX {
            return Err(Error::TooManyValues { limit: VReg::MAX });
        }
        self.locations.clear();
        self.locations.extend(program.dwords.iter().map(|value| value.as_u32()));
        self.transfers.clear();
        self.storages.clear();
        self.storages.extend((0..program.value_count()).map(|it| program.storage(Value::new(it))));

        self.families.reset(program.value_count());
        self.is_passed.clear();
        self.is_passed.resize(program.value_count(), false);
        for (arg, param) in program.passed() {
            self.families.join(arg.as_u32(), param.as_u32());
            self.is_passed[arg.index()] = true;
            self.is_passed[param.index()] = true;
        }
        self.allocate_all(program, Storage::Register, settings)?;
        if !program.flexible.is_empty() {
            self.allocate_all(program, Storage::Accumulator, settings)?;
        }
        self.transfers.sort_compactly_by_key(|transfer| transfer.step);
        Ok(())
    }

    fn allocate_all(
        &mut self,
        program: &Program,
        storage: Storage,
        settings: Settings,
    ) -> Result<(), Error> {
        // Any other value would keep one register for life.
        let is_shown = |(&is_passed, &stored): (&bool, &Storage)| {
            stored == storage && (is_passed || settings.shows_every_value)
        };
        self.is_shown.clear();
        self.is_shown.extend(self.is_passed.iter().zip(&self.storages).map(is_shown));
        let pool_count = match self.is_shown.iter().filter(|&&shown| shown).count() {
            0 => return Ok(()),
            1..=MAX_LOAD_WITHOUT_SPLITS => {
                self.pool_of.clear();
                self.pool_of
                    .extend(self.is_shown.iter().map(|&shown| if shown { 0 } else { NO_POOL }));
                1
            }
            _ if self.assign_pools(program, CLASSES.len()) <= MAX_LOAD_WITHOUT_SPLITS => {
                CLASSES.len()
            }
            _ => {
                self.assign_pools(program, MAX_POOLS);
                MAX_POOLS
            }
        };
        let machine = machine();
        for first_pool in (0..pool_count).step_by(CLASSES.len()) {
            self.view.build(program, Filter { pool_of: &self.pool_of, first_pool });
            self.run(program, &machine, storage, settings)?;
        }
        Ok(())
    }

    /// Gives each family the pool that is emptiest where it starts. Returns the most families that
    /// were live at once in a pool, an estimate that ignores the shape of the graph.
    fn assign_pools(&mut self, program: &Program, pool_count: usize) -> usize {
        self.last_uses.clear();
        self.last_uses.resize(program.value_count(), 0);
        for (step, index) in program.steps.iter().zip(0..) {
            for value in &program.dwords[span(&step.uses)] {
                self.last_uses[self.families.find(value.as_u32()) as usize] = index;
            }
        }
        self.pool_of.clear();
        self.pool_of.resize(program.value_count(), NO_POOL);
        self.deaths.clear();
        self.deaths.resize(program.steps.len(), [0; MAX_POOLS]);
        let (mut loads, mut peak) = ([0; MAX_POOLS], 0);
        // Every family starts at a definition, since the first block has no parameters.
        for (index, step) in program.steps.iter().enumerate() {
            loads = std::array::from_fn(|pool| loads[pool] - self.deaths[index][pool]);
            for value in &program.dwords[span(&step.defs)] {
                let family = self.families.find(value.as_u32()) as usize;
                if !self.is_shown[family] || self.pool_of[family] != NO_POOL {
                    continue;
                }
                let pool = (0..pool_count).min_by_key(|&pool| loads[pool]).unwrap_or(0);
                self.pool_of[family] = pool as u8;
                let death = self.last_uses[family] as usize;
                if death > index {
                    loads[pool] += 1;
                    self.deaths[death][pool] += 1;
                    peak = peak.max(loads[pool]);
                }
            }
        }
        for value in 0..program.value_count() {
            self.pool_of[value] = self.pool_of[self.families.find(value as u32) as usize];
        }
        peak as usize
    }

    fn run(
        &mut self,
        program: &Program,
        machine: &MachineEnv,
        storage: Storage,
        settings: Settings,
    ) -> Result<(), Error> {
        let function = self.view.of(program);
        let options = RegallocOptions { validate_ssa: settings.checks(), ..Default::default() };
        let failed = |error: RegAllocError| Error::Internal(format!("regalloc2 reports {error}"));
        let output = regalloc2::run_with_ctx(&function, machine, &options, &mut self.context)
            .map_err(failed)?;
        if settings.checks() {
            let mut checker = regalloc2::checker::Checker::new(&function, machine);
            checker.prepare(output);
            checker.run().map_err(|errors| Error::Internal(format!("{errors:?}")))?;
        }

        let first_register = self.storages.len();
        let first_slot = first_register + CLASSES.len() * POOL_SIZE;
        let location = |allocation: Allocation| match allocation.as_reg() {
            Some(register) => (first_register + register.index()) as Location,
            None => (first_slot + allocation.index()) as Location,
        };
        self.storages.resize(first_slot + output.num_spillslots, storage);
        for (&dword, &allocation) in self.view.origins.iter().zip(&output.allocs) {
            self.locations[dword as usize] = location(allocation);
        }
        for &(point, Edit::Move { from, to }) in &output.edits {
            let step = self
                .view
                .step(point.inst().index() + usize::from(point.pos() == InstPosition::After));
            self.transfers.push(Transfer { step, from: location(from), to: location(to) });
        }
        Ok(())
    }
}

fn machine() -> MachineEnv {
    let offered = |class: usize| {
        // This takes in all of the earlier classes as well.
        let below = |index| {
            let mut set = PRegSet::empty();
            set.add_up_to(PReg::new(index, CLASSES[class]));
            set
        };
        (below(POOL_SIZE - 1) & below(0).invert()).with(PReg::new(POOL_SIZE - 1, CLASSES[class]))
    };
    MachineEnv {
        preferred_regs_by_class: std::array::from_fn(offered),
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}
