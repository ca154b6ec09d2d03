//! Runs regalloc2, which coalesces block parameters, splits, spills and resolves parallel moves.
//!
//! regalloc2 has three classes of at most 64 registers, so values are dealt out to *pools* of that
//! size, and each run allocates three pools. A pool's registers are not real ones: the result is a
//! [`Location`] for each dword of each step, and the moves between locations.

use cranelift_codegen::entity::EntityRef;
use regalloc2::{
    Allocation, Block, Edit, Inst, InstPosition, InstRange, MachineEnv, Operand, PReg, PRegSet,
    RegAllocError, RegClass, RegallocOptions, VReg,
};

use super::Error;
use super::program::{Action, Program, span};
use super::sets::DisjointSets;

const POOL_SIZE: usize = 64;
const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];
const MAX_POOLS: usize = 2 * CLASSES.len();
/// regalloc2 starts to split ranges when its registers are about three quarters full.
const ROOMY_LOAD: usize = POOL_SIZE * 3 / 4;

/// A register of a pool or, from [`FIRST_SLOT`] on, a spill slot.
pub(super) type Location = u32;
pub(super) const FIRST_SLOT: Location = (MAX_POOLS * POOL_SIZE) as Location;

/// How many registers regalloc2 is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Supply {
    /// More than it needs, so that it only coalesces.
    Roomy,
    /// This many in all, so that it spills the rest.
    Tight(u16),
    /// None that outlasts an instruction. This fits whenever each instruction does.
    Fleeting,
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
    pub location_count: u32,
    /// Values joined by block parameters, which must share a pool.
    families: DisjointSets,
    last_uses: Vec<u32>,
    pool_of: Vec<u8>,
    deaths: Vec<[u16; MAX_POOLS]>,
    input: Input,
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
        self.find_families(program);
        let mut sizes = [POOL_SIZE; MAX_POOLS];
        let pool_count = match supply {
            Supply::Tight(total) => {
                let count = (total as usize).div_ceil(POOL_SIZE).max(1);
                self.deal(program, count);
                sizes = std::array::from_fn(|pool| (total as usize + pool) / count);
                self.fit_largest_step(program, &mut sizes);
                count
            }
            _ if self.deal(program, CLASSES.len()) <= CLASSES.len() * ROOMY_LOAD => CLASSES.len(),
            _ => {
                self.deal(program, MAX_POOLS);
                MAX_POOLS
            }
        };

        self.locations.clear();
        self.locations.resize(program.dwords.len(), 0);
        self.transfers.clear();
        self.location_count = FIRST_SLOT;
        for first_pool in (0..pool_count).step_by(CLASSES.len()) {
            let sizes = std::array::from_fn(|class| sizes[first_pool + class]);
            self.input.build(program, &self.pool_of, first_pool, supply == Supply::Fleeting);
            self.run(program, first_pool, sizes, check)?;
        }
        if pool_count > CLASSES.len() {
            self.transfers.sort_by_key(|transfer| transfer.step);
        }
        Ok(())
    }

    /// Also finds the last step that mentions each family.
    fn find_families(&mut self, program: &Program) {
        self.families.reset(program.value_count());
        for block in &program.blocks {
            if let [target] = block.succs() {
                let args = &program.steps[block.steps.end as usize - 1].uses;
                for (arg, param) in span(args).zip(span(&program.blocks[target.index()].params)) {
                    self.families
                        .join(program.dwords[arg].as_u32(), program.dwords[param].as_u32());
                }
            }
        }
        self.last_uses.clear();
        self.last_uses.resize(program.value_count(), 0);
        for (step, index) in program.steps.iter().zip(0..) {
            for value in &program.dwords[span(&step.uses)] {
                self.last_uses[self.families.find(value.as_u32()) as usize] = index;
            }
        }
    }

    /// Gives each family the pool that is emptiest where it starts. Returns the most families that
    /// were live at once, an estimate that ignores the shape of the graph.
    fn deal(&mut self, program: &Program, pool_count: usize) -> usize {
        self.pool_of.clear();
        self.deaths.clear();
        self.deaths.resize(program.steps.len(), [0; MAX_POOLS]);
        let (mut loads, mut peak) = ([0u16; MAX_POOLS], 0);
        // Values are numbered in order of definition, and a family is named after its first.
        for (index, step) in program.steps.iter().enumerate() {
            for (load, deaths) in loads.iter_mut().zip(self.deaths[index]) {
                *load = load.wrapping_sub(deaths);
            }
            let mentioned = &program.dwords[step.uses.start as usize..step.defs.end as usize];
            let newest = mentioned.iter().map(|value| value.as_u32() + 1).max().unwrap_or(0);
            for value in self.pool_of.len() as u32..newest {
                let family = self.families.find(value);
                if family != value {
                    self.pool_of.push(self.pool_of[family as usize]);
                    continue;
                }
                let pool = (0..pool_count).min_by_key(|&pool| loads[pool]).unwrap_or(0);
                self.pool_of.push(pool as u8);
                let death = self.last_uses[value as usize] as usize;
                if death > index {
                    loads[pool] = loads[pool].wrapping_add(1);
                    self.deaths[death][pool] = self.deaths[death][pool].wrapping_add(1);
                    peak = peak.max(loads[pool] as usize * pool_count);
                }
            }
        }
        // What is left are parameters that nothing reads.
        for value in self.pool_of.len() as u32..program.value_count() as u32 {
            let family = self.families.find(value) as usize;
            self.pool_of.push(self.pool_of.get(family).copied().unwrap_or(0));
        }
        peak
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
        first_pool: usize,
        sizes: [usize; 3],
        check: bool,
    ) -> Result<(), Error> {
        let offered = |class: usize| {
            let below = |index| {
                let mut set = PRegSet::empty();
                set.add_up_to(PReg::new(index, CLASSES[class]));
                set
            };
            let last = sizes[class].clamp(2, POOL_SIZE) - 1;
            (below(last) & below(0).invert()).with(PReg::new(last, CLASSES[class]))
        };
        let machine = MachineEnv {
            preferred_regs_by_class: std::array::from_fn(offered),
            non_preferred_regs_by_class: [PRegSet::empty(); 3],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let all = offered(0) | offered(1) | offered(2);
        let view = View { program, input: &self.input, all };
        let options = RegallocOptions { validate_ssa: check, ..Default::default() };
        let failed = |error: RegAllocError| Error::Internal(format!("regalloc2 reports {error}"));
        let output = regalloc2::run_with_ctx(&view, &machine, &options, &mut self.context)
            .map_err(failed)?;
        if check {
            let mut checker = regalloc2::checker::Checker::new(&view, &machine);
            checker.prepare(output);
            checker.run().map_err(|errors| Error::Internal(format!("{errors:?}")))?;
        }

        let first_slot = self.location_count;
        let location = |allocation: Allocation| match allocation.as_reg() {
            Some(register) => (first_pool * POOL_SIZE + register.index()) as Location,
            None => first_slot + allocation.index() as Location,
        };
        self.location_count += output.num_spillslots as u32;
        for (&dword, &allocation) in self.input.origins.iter().zip(&output.allocs) {
            self.locations[dword as usize] = location(allocation);
        }
        for &(point, Edit::Move { from, to }) in &output.edits {
            let inst = point.inst().index() + usize::from(point.pos() == InstPosition::After);
            let step = (inst / self.input.insts_per_step) as u32;
            self.transfers.push(Transfer { step, from: location(from), to: location(to) });
        }
        Ok(())
    }
}

/// The operands of one run, in regalloc2's terms.
#[derive(Default)]
struct Input {
    /// 2 if each step follows an instruction that destroys every register, and otherwise 1.
    insts_per_step: usize,
    operands: Vec<Operand>,
    /// For each operand, its index in [`Program::dwords`].
    origins: Vec<u32>,
    /// For each step and then the end, where its operands start.
    operand_starts: Vec<u32>,
    /// Each block's parameters, then its arguments.
    edge_values: Vec<VReg>,
    edge_starts: Vec<u32>,
}

impl Input {
    fn build(&mut self, program: &Program, pool_of: &[u8], first_pool: usize, fleeting: bool) {
        self.insts_per_step = 1 + usize::from(fleeting);
        self.operands.clear();
        self.origins.clear();
        self.operand_starts.clear();
        self.edge_values.clear();
        self.edge_starts.clear();
        let vreg = |dword: u32| {
            let value = program.dwords[dword as usize].index();
            let class = CLASSES.get((pool_of[value] as usize).wrapping_sub(first_pool))?;
            Some(VReg::new(value, *class))
        };
        for block in &program.blocks {
            self.edge_starts.push(self.edge_values.len() as u32);
            self.edge_values.extend(block.params.clone().filter_map(vreg));
            self.edge_starts.push(self.edge_values.len() as u32);
            for step in &program.steps[span(&block.steps)] {
                self.operand_starts.push(self.operands.len() as u32);
                if step.action == Action::Exit {
                    self.edge_values.extend(step.uses.clone().filter_map(vreg));
                    continue;
                }
                for dword in step.uses.start..step.defs.end {
                    let Some(vreg) = vreg(dword) else { continue };
                    let is_use = dword < step.uses.end;
                    self.operands.push(if is_use {
                        Operand::reg_use(vreg)
                    } else {
                        Operand::reg_def(vreg)
                    });
                    self.origins.push(dword);
                }
            }
        }
        self.edge_starts.push(self.edge_values.len() as u32);
        self.operand_starts.push(self.operands.len() as u32);
    }

    fn edge_list(&self, index: usize) -> &[VReg] {
        &self.edge_values[self.edge_starts[index] as usize..self.edge_starts[index + 1] as usize]
    }
}

struct View<'a> {
    program: &'a Program,
    input: &'a Input,
    all: PRegSet,
}

impl View<'_> {
    /// The step that an instruction stands for, unless it is only there to destroy registers.
    fn step(&self, inst: Inst) -> Option<usize> {
        match self.input.insts_per_step {
            1 => Some(inst.index()),
            _ => (inst.index() % 2 == 1).then_some(inst.index() / 2),
        }
    }

    /// How many successors there are, if the instruction ends a block.
    fn exit_arity(&self, inst: Inst) -> Option<usize> {
        let step =
            self.step(inst).filter(|&step| self.program.steps[step].action == Action::Exit)?;
        let blocks = &self.program.blocks;
        Some(blocks[blocks.partition_point(|block| block.steps.end as usize <= step)].succs().len())
    }
}

impl regalloc2::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.program.steps.len() * self.input.insts_per_step
    }

    fn num_blocks(&self) -> usize {
        self.program.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let steps = span(&self.program.blocks[block.index()].steps);
        let inst = |step| Inst::new(step * self.input.insts_per_step);
        InstRange::new(inst(steps.start), inst(steps.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        self.program.blocks[block.index()].succs()
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        self.program.preds(block.index())
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        self.input.edge_list(2 * block.index())
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.exit_arity(inst) == Some(0)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.exit_arity(inst).is_some_and(|succs| succs > 0)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        self.input.edge_list(2 * block.index() + 1)
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        let Some(step) = self.step(inst) else { return &[] };
        let starts = &self.input.operand_starts;
        &self.input.operands[starts[step] as usize..starts[step + 1] as usize]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        if self.step(inst).is_some() { PRegSet::empty() } else { self.all }
    }

    fn num_vregs(&self) -> usize {
        self.program.value_count()
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
