//! Runs regalloc2, which coalesces block parameters, splits, spills and resolves parallel moves.
//!
//! regalloc2 has three classes of at most 64 registers, so values are dealt out to *pools* of that
//! size, and each run allocates three pools. A pool's registers are not real ones: the result is a
//! [`Location`] for each dword of each step, and the moves between locations.

use cranelift_codegen::entity::EntityRef;
use regalloc2::{
    Allocation, Edit, InstPosition, MachineEnv, PReg, PRegSet, RegAllocError, RegallocOptions, VReg,
};

use super::Error;
use super::program::{Action, Program, span};
use super::view::{CLASSES, Filter, View};
use crate::analysis::sets::DisjointSets;

const POOL_SIZE: usize = 64;
const MAX_POOLS: usize = 2 * CLASSES.len();
const NO_POOL: u8 = u8::MAX;
/// regalloc2 starts to split ranges when its registers are about three quarters full.
const MAX_LOAD_WITHOUT_SPLITS: usize = POOL_SIZE * 3 / 4;

/// In ascending order: a value that has a register to itself, a pool's register, or a spill slot.
pub(super) type Location = u32;

/// How many registers regalloc2 is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Supply {
    /// More than it needs, so that it only coalesces. A value that is neither a parameter nor an
    /// argument would then keep one register for life, so regalloc2 is spared the sight of it.
    Unlimited,
    /// This many in all, so that it spills the rest.
    Limited(u16),
    /// None that outlasts an instruction. This fits whenever each instruction does.
    SpillAll,
}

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
    pub first_slot: Location,
    pub location_count: u32,
    /// Values joined by block parameters, which must share a pool.
    families: DisjointSets,
    /// For each value, whether regalloc2 sees it.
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
    pub fn allocate(
        &mut self,
        program: &Program,
        supply: Supply,
        check: bool,
    ) -> Result<(), Error> {
        if program.value_count() >= VReg::MAX {
            return Err(Error::TooManyValues { limit: VReg::MAX });
        }
        self.locations.clear();
        self.locations.extend(program.dwords.iter().map(|value| value.as_u32()));
        self.transfers.clear();
        self.first_slot = (program.value_count() + MAX_POOLS * POOL_SIZE) as Location;
        self.location_count = self.first_slot;
        let shown = self.find_families(program, supply);
        if shown == 0 {
            return Ok(());
        }

        let (mut sizes, per_run) = ([POOL_SIZE; MAX_POOLS], CLASSES.len());
        let pool_count = match supply {
            Supply::Limited(total) => {
                let count = (total as usize).div_ceil(POOL_SIZE).max(1);
                self.assign_pools(program, count);
                sizes = std::array::from_fn(|pool| (total as usize + pool) / count);
                self.fit_largest_step(program, &mut sizes);
                count
            }
            _ if shown <= MAX_LOAD_WITHOUT_SPLITS => {
                self.pool_of.clear();
                self.pool_of
                    .extend(self.is_shown.iter().map(|&shown| if shown { 0 } else { NO_POOL }));
                1
            }
            _ if self.assign_pools(program, per_run) <= MAX_LOAD_WITHOUT_SPLITS => per_run,
            _ => {
                self.assign_pools(program, MAX_POOLS);
                MAX_POOLS
            }
        };
        for first_pool in (0..pool_count).step_by(per_run) {
            let machine = machine(&sizes[first_pool..]);
            let [first, second, third] = machine.preferred_regs_by_class;
            let clobbers = (supply == Supply::SpillAll).then_some(first | second | third);
            self.view.build(program, Filter { pool_of: &self.pool_of, first_pool, clobbers });
            self.run(program, &machine, first_pool, check)?;
        }
        if pool_count > per_run {
            self.transfers.sort_by_key(|transfer| transfer.step);
        }
        Ok(())
    }

    /// Returns how many values regalloc2 is to see.
    fn find_families(&mut self, program: &Program, supply: Supply) -> usize {
        self.families.reset(program.value_count());
        self.is_shown.clear();
        self.is_shown.resize(program.value_count(), supply != Supply::Unlimited);
        for block in &program.blocks {
            let [target] = block.succs() else { continue };
            let args = &program.dwords[span(&program.steps[block.steps.end as usize - 1].uses)];
            let params = &program.dwords[span(&program.blocks[target.index()].params)];
            for (arg, param) in args.iter().zip(params) {
                self.families.join(arg.as_u32(), param.as_u32());
                self.is_shown[arg.index()] = true;
                self.is_shown[param.index()] = true;
            }
        }
        self.is_shown.iter().filter(|&&shown| shown).count()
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

    fn fit_largest_step(&self, program: &Program, sizes: &mut [usize; MAX_POOLS]) {
        for step in program.steps.iter().filter(|step| step.action != Action::Exit) {
            for dwords in [&step.uses, &step.defs] {
                let mut needs = [0; MAX_POOLS];
                for value in &program.dwords[span(dwords)] {
                    let pool = self.pool_of[value.index()] as usize;
                    needs[pool] += 1;
                    sizes[pool] = sizes[pool].max(needs[pool]);
                }
            }
        }
    }

    fn run(
        &mut self,
        program: &Program,
        machine: &MachineEnv,
        first_pool: usize,
        check: bool,
    ) -> Result<(), Error> {
        let function = self.view.of(program);
        let options = RegallocOptions { validate_ssa: check, ..Default::default() };
        let failed = |error: RegAllocError| Error::Internal(format!("regalloc2 reports {error}"));
        let output = regalloc2::run_with_ctx(&function, machine, &options, &mut self.context)
            .map_err(failed)?;
        if check {
            let mut checker = regalloc2::checker::Checker::new(&function, machine);
            checker.prepare(output);
            checker.run().map_err(|errors| Error::Internal(format!("{errors:?}")))?;
        }

        let first_register = program.value_count() + first_pool * POOL_SIZE;
        let first_slot = self.location_count;
        let location = |allocation: Allocation| match allocation.as_reg() {
            Some(register) => (first_register + register.index()) as Location,
            None => first_slot + allocation.index() as Location,
        };
        self.location_count += output.num_spillslots as u32;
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

/// A machine whose classes have the first three of `sizes`.
fn machine(sizes: &[usize]) -> MachineEnv {
    let offered = |class: usize| {
        // This takes in all of the earlier classes as well.
        let below = |index| {
            let mut set = PRegSet::empty();
            set.add_up_to(PReg::new(index, CLASSES[class]));
            set
        };
        let last = sizes[class].clamp(2, POOL_SIZE) - 1;
        (below(last) & below(0).invert()).with(PReg::new(last, CLASSES[class]))
    };
    MachineEnv {
        preferred_regs_by_class: std::array::from_fn(offered),
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}
