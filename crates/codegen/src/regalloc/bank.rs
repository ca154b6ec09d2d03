//! Allocates one bank: lowers its pressure until its ranges can be placed.

use std::cmp::Reverse;

use amdgpu_isa::{self as isa, Regs};

use super::constraints::{self, File};
use super::groups::Groups;
use super::place::{Placement, Strategy};
use super::pools::Pools;
use super::program::{External, Program, Storage};
use super::ranges::{self, PieceId, Ranges};
use super::spill::{self, Budget};
use super::{Error, Settings};
use crate::ir::mir::{Bank, BlockId, Function, LaneBlockId};

/// How many ever smaller budgets are tried before everything is spilled.
const ROUNDS: u32 = 8;
/// How many steps' reloads from scratch memory share a wait.
const LOOKAHEAD: u32 = 32;

/// Where a dword is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Register(u8),
    Accumulator(u8),
    Slot(u32),
    /// The result of the function's instruction at `position`, if `base` were its source.
    Rebuilt {
        position: u32,
        base: u8,
    },
    External(External),
}

/// A move of one dword, just before the instruction at `position` or the end of `block`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub block: BlockId,
    /// For a vector move, the lanes that make it.
    pub lane_block: Option<LaneBlockId>,
    pub position: u32,
    pub to: Home,
    pub from: Home,
}

/// What allocating a bank gives, besides its operands.
#[derive(Default)]
pub(super) struct Outcome {
    /// In the order they happen.
    pub moves: Vec<Move>,
    pub registers: u16,
    pub accumulators: u16,
    pub slots: u32,
}

#[derive(Default)]
pub(super) struct BankAllocator {
    program: Program,
    pools: Pools,
    ranges: Ranges,
    groups: Groups,
    placement: Placement,
}

impl BankAllocator {
    /// Sets the entry of `operands` for each operand of an instruction in this bank.
    pub fn run(
        &mut self,
        function: &Function,
        file: &File,
        settings: Settings,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let Self { program, .. } = self;
        program.build(function, file);
        // A lane mask may be in VCC, which is no part of the file.
        let room = usize::from(file.limit) + usize::from(file.gpu.mask_dwords());
        let may_fit = program.value_count() <= room || program.local_pressure() <= room;
        outcome.slots = 0;
        if !(may_fit && self.attempt(file, settings, false)?) {
            self.spill(function, file, settings)?;
            let Self { program, ranges, groups, placement, .. } = self;
            outcome.slots = placement.place_slots(program, ranges, groups, file);
        }
        self.report(function, file.bank, operands, outcome);
        Ok(())
    }

    fn spill(&mut self, function: &Function, file: &File, settings: Settings) -> Result<(), Error> {
        let mut budget = Budget {
            registers: vec![file.limit.into(); self.program.blocks.len()],
            accumulators: file.accumulators.into(),
            lookahead: if file.bank == Bank::Vector && file.accumulators == 0 {
                LOOKAHEAD
            } else {
                0
            },
        };
        for round in 0..=ROUNDS {
            if round > 0 {
                self.tighten(&mut budget, round);
                self.program.build(function, file);
            }
            spill::run(function, &mut self.program, &budget);
            if self.attempt(file, settings, true)? {
                return Ok(());
            }
        }
        Err(Error::TooFewRegisters { bank: file.bank, available: file.limit })
    }

    /// Tuples leave gaps, and some need copies. So each block's budget falls by as much as was left
    /// over there, and by more if that has not helped before.
    fn tighten(&self, budget: &mut Budget, round: u32) {
        if round == ROUNDS {
            budget.registers.fill(0);
            budget.accumulators = 0;
            return;
        }
        let peak = self.ranges.peak_pressure();
        let cut = |missing: u32| missing + (1 << round) / 4;
        let missing = self.left_over(Storage::Register);
        for (registers, missing) in budget.registers.iter_mut().zip(missing) {
            if missing > 0 {
                *registers = peak.min(*registers).saturating_sub(cut(missing));
            }
        }
        if let Some(missing @ 1..) = self.left_over(Storage::Accumulator).into_iter().max() {
            budget.accumulators = budget.accumulators.saturating_sub(cut(missing));
        }
    }

    /// For each block, the most dwords that are live at once and were not placed.
    fn left_over(&self, storage: Storage) -> Vec<u32> {
        let Self { ranges, groups, placement, .. } = self;
        let mut counts = vec![0; ranges.point_count() as usize + 1];
        let left_over = placement.left_over.iter().map(|&group| &groups.groups[group as usize]);
        for group in left_over.filter(|group| groups.storage(group) == storage) {
            for span in group.members().flat_map(|(_, web)| &groups.webs[web].spans) {
                counts[span.start as usize..span.end as usize].iter_mut().for_each(|it| *it += 1);
            }
        }
        let most = |ends: &[u32]| counts[ends[0] as usize..ends[1] as usize].iter().copied().max();
        ranges.block_points.windows(2).filter_map(most).collect()
    }

    /// Returns whether the program fits as it is.
    fn attempt(&mut self, file: &File, settings: Settings, scarce: bool) -> Result<bool, Error> {
        let Self { program, pools, ranges, groups, placement } = self;
        pools.allocate(program, settings)?;
        ranges.rebuild(program, pools);
        ranges.mark_busy(program, file.gpu.may_replay());
        groups.form(program, ranges, file.limit, scarce);
        // More waves are better, and where none fit, fewer groups left over.
        let mut score = |strategy| {
            let fits = placement.place(program, ranges, groups, file, strategy);
            let waves = fits.then(|| file.waves(placement.registers.count));
            (waves, Reverse(placement.left_over.len()))
        };
        let mut best = (score(Strategy::Spread), Strategy::Spread);
        if best.0.0 == Some(file.waves(0)) {
            return Ok(true);
        }
        // A denser placement is worth its waits only if more waves fit.
        let pressure = ranges.peak_pressure();
        if pressure > file.limit.into() && !scarce {
            return Ok(best.0.0.is_some());
        }
        let mut last = Strategy::Spread;
        for strategy in [Strategy::WidestFirst, Strategy::EarliestFirst] {
            if best.0.0 < Some(file.waves(file.limit.min(pressure as u16))) {
                let score = score(strategy);
                last = strategy;
                if score > best.0 {
                    best = (score, strategy);
                }
            }
        }
        if best.1 != last {
            score(best.1);
        }
        Ok(best.0.0.is_some())
    }

    fn report(
        &mut self,
        function: &Function,
        bank: Bank,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) {
        let Self { program, ranges, groups, placement, .. } = self;
        let home = |piece: PieceId| placement.home(groups.web_of(piece)).expect("it is named");
        for &(operand, dword) in &program.operands {
            let count = function.operands[operand as usize].width();
            operands[operand as usize] = match home(ranges.piece_of[dword as usize]) {
                Home::Register(first) => constraints::operand(bank, Regs { first, count }),
                Home::Accumulator(first) => isa::Operand::Accumulator(Regs { first, count }),
                _ => unreachable!("only moves name the others"),
            };
        }

        let source = |source| match source {
            ranges::Source::Piece(piece) => home(piece),
            ranges::Source::Rebuilt(position, piece) => match home(piece) {
                Home::Register(base) => Home::Rebuilt { position, base },
                _ => unreachable!("a base is in a register"),
            },
            ranges::Source::External(external) => Home::External(external),
        };
        ranges.moves.retain(|copy| home(copy.to) != source(copy.from));
        let within = |copy: &ranges::Move| program.blocks[copy.block as usize].within;
        ranges.moves.sort_by_key(|copy| (within(copy), copy.position, copy.point));
        outcome.moves.clear();
        outcome.moves.extend(ranges.moves.iter().map(|copy| Move {
            block: within(copy),
            lane_block: (bank == Bank::Vector).then_some(LaneBlockId::from_u32(copy.block)),
            position: copy.position,
            to: home(copy.to),
            from: source(copy.from),
        }));
        outcome.registers = placement.registers.count;
        outcome.accumulators = placement.accumulators.count;
    }
}
