//! What one run of regalloc2 sees of a program: the values of three pools, and their steps.

use regalloc2::{Block, Inst, InstRange, Operand, PRegSet, RegClass, VReg};

use super::program::{Action, Program};

/// The class of each pool of a run.
pub(super) const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];

pub(super) struct Filter<'a> {
    /// For each value.
    pub pool_of: &'a [u8],
    pub first_pool: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    Branch,
    Return,
}

#[derive(Clone, Copy)]
struct Shown {
    kind: Kind,
    /// The step that it is, or comes before.
    step: u32,
    first_operand: u32,
}

#[derive(Clone, Copy)]
struct ShownBlock {
    first_inst: u32,
    /// Indices in [`View::edge_values`].
    first_param: u32,
    first_arg: u32,
}

/// `insts` and `blocks` each end with an entry that is only there to bound the last.
#[derive(Default)]
pub(super) struct View {
    /// For each operand, its index in [`Program::dwords`].
    pub origins: Vec<u32>,
    operands: Vec<Operand>,
    insts: Vec<Shown>,
    blocks: Vec<ShownBlock>,
    edge_values: Vec<VReg>,
    /// For each value in the run, its number there.
    numbers: Vec<u32>,
    vreg_count: usize,
}

impl View {
    pub fn build(&mut self, program: &Program, filter: Filter) {
        let class_of = |pool: u8| CLASSES.get((pool as usize).wrapping_sub(filter.first_pool));
        let mut numbers = std::mem::take(&mut self.numbers);
        numbers.clear();
        self.vreg_count = 0;
        numbers.extend(filter.pool_of.iter().map(|&pool| {
            let number = self.vreg_count as u32;
            self.vreg_count += usize::from(class_of(pool).is_some());
            number
        }));
        let vreg = |dword: u32| {
            let value = program.dwords[dword as usize].as_u32() as usize;
            class_of(filter.pool_of[value]).map(|&class| VReg::new(numbers[value] as usize, class))
        };

        self.origins.clear();
        self.operands.clear();
        self.insts.clear();
        self.blocks.clear();
        self.edge_values.clear();
        for block in &program.blocks {
            self.open_block(block.params.clone().filter_map(vreg));
            for index in block.steps.clone() {
                let (step, first_operand) =
                    (&program.steps[index as usize], self.operands.len() as u32);
                let mut show = |kind| self.insts.push(Shown { kind, step: index, first_operand });
                if step.action == Action::Exit {
                    show(if block.succs().is_empty() { Kind::Return } else { Kind::Branch });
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
                if self.operands.len() as u32 > first_operand {
                    show(Kind::Plain);
                }
            }
        }
        self.open_block(std::iter::empty());
        let (step, first_operand) = (program.steps.len() as u32, self.operands.len() as u32);
        self.insts.push(Shown { kind: Kind::Plain, step, first_operand });
        self.numbers = numbers;
    }

    fn open_block(&mut self, params: impl Iterator<Item = VReg>) {
        let (first_inst, first_param) = (self.insts.len() as u32, self.edge_values.len() as u32);
        self.edge_values.extend(params);
        self.blocks.push(ShownBlock {
            first_inst,
            first_param,
            first_arg: self.edge_values.len() as u32,
        });
    }

    /// The step that regalloc2's instruction of this index is, or comes before.
    pub fn step(&self, inst: usize) -> u32 {
        self.insts[inst].step
    }

    pub fn of<'a>(&'a self, program: &'a Program) -> impl regalloc2::Function {
        Adapter { view: self, program }
    }
}

struct Adapter<'a> {
    view: &'a View,
    program: &'a Program,
}

impl Adapter<'_> {
    fn block_and_next(&self, block: Block) -> [ShownBlock; 2] {
        [self.view.blocks[block.index()], self.view.blocks[block.index() + 1]]
    }

    fn is(&self, inst: Inst, kind: Kind) -> bool {
        self.view.insts[inst.index()].kind == kind
    }
}

impl regalloc2::Function for Adapter<'_> {
    fn num_insts(&self) -> usize {
        self.view.insts.len() - 1
    }

    fn num_blocks(&self) -> usize {
        self.program.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let [start, end] =
            self.block_and_next(block).map(|block| Inst::new(block.first_inst as usize));
        InstRange::new(start, end)
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        self.program.blocks[block.index()].succs()
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        self.program.preds(block.index())
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        let block = self.view.blocks[block.index()];
        &self.view.edge_values[block.first_param as usize..block.first_arg as usize]
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.is(inst, Kind::Return)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.is(inst, Kind::Branch)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        let [block, next] = self.block_and_next(block);
        &self.view.edge_values[block.first_arg as usize..next.first_param as usize]
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        let start = |inst: usize| self.view.insts[inst].first_operand as usize;
        &self.view.operands[start(inst.index())..start(inst.index() + 1)]
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.view.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
