//! Allocates one bank: lowers its pressure until its ranges can be placed.

use amdgpu_isa::{self as isa, Regs};

use super::constraints::{self, File};
use super::groups::Groups;
use super::place::{Placement, Strategy};
use super::pools::Pools;
use super::program::{External, Program, Storage, span};
use super::ranges::{self, Point, Ranges};
use super::spill::{self, Budget};
use super::survey::Survey;
use super::{Error, Settings};
use crate::ir::mir::{Bank, BlockId, Function, LaneBlockId};

/// How many ever smaller budgets are tried before everything is spilled.
const ROUNDS: u32 = 8;
/// The most registers that the first budget leaves free.
const MAX_ROOM: u32 = 6;
/// How many steps before its use a value may be reloaded from scratch memory.
const LOOKAHEAD: u32 = 32;

/// Where a dword is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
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
    /// Orders the moves at one position.
    point: Point,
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
        (function, survey): (&Function, &Survey),
        file: &File,
        settings: Settings,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        self.program.build(function, survey, file);
        let limit = u32::from(file.limit);
        let is_small = self.program.value_count() <= limit as usize;
        let mut pressure = if is_small { 0 } else { self.program.local_pressure() as u32 };
        // A lane mask may be in VCC, which is no part of the file.
        let may_fit = pressure <= limit + u32::from(file.gpu.mask_dwords());
        outcome.slots = 0;
        if !(may_fit && self.attempt(file, settings, false)?) {
            if may_fit {
                pressure = self.ranges.peak_pressure();
            }
            self.spill((function, survey), file, settings, pressure)?;
            let Self { program, ranges, groups, placement, .. } = self;
            outcome.slots = placement.place_slots(program, ranges, groups, file);
        }
        self.report(function, file, operands, outcome);
        Ok(())
    }

    fn spill(
        &mut self,
        (function, survey): (&Function, &Survey),
        file: &File,
        settings: Settings,
        pressure: u32,
    ) -> Result<(), Error> {
        // Placement needs some room, which matters less the more is spilled anyway.
        let limit = u32::from(file.limit);
        let room = (2 + pressure.saturating_sub(limit) / 8).min(MAX_ROOM).min(limit / 8);
        let goes_to_memory = file.bank == Bank::Vector && file.accumulators == 0;
        let mut budget = Budget {
            registers: vec![pressure.min(limit).saturating_sub(room); self.program.blocks.len()],
            accumulators: file.accumulators.into(),
            lookahead: if goes_to_memory { LOOKAHEAD } else { 0 },
        };
        for round in 0..=ROUNDS {
            if round > 0 {
                self.tighten(&mut budget, round);
                self.program.build(function, survey, file);
            }
            spill::run(function, &mut self.program, &budget);
            if self.attempt(file, settings, true)? {
                return Ok(());
            }
        }
        Err(Error::TooFewRegisters { bank: file.bank, available: file.limit })
    }

    /// Tuples leave gaps, and some need copies. So each block's budget falls where something was
    /// left over, and by more in each round.
    fn tighten(&self, budget: &mut Budget, round: u32) {
        if round == ROUNDS {
            budget.registers.fill(0);
            budget.accumulators = 0;
            return;
        }
        let peak = self.ranges.peak_pressure();
        let cut = |missing: u32| missing.min(2 << round) + (1 << round) / 4;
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
        let Self { program, pools, ranges, groups, .. } = self;
        pools.allocate(program, settings)?;
        ranges.rebuild(program, pools);
        ranges.mark_busy(program, file.gpu.may_replay());
        groups.form(program, ranges, file.limit, scarce);
        if !scarce && self.place_whole(file) {
            return Ok(true);
        }
        let may_fit = scarce || self.ranges.peak_pressure() <= file.limit.into();
        let strategies = [Strategy::Spread, Strategy::WidestFirst, Strategy::EarliestFirst];
        Ok(may_fit && strategies.into_iter().any(|strategy| self.place(file, strategy, true)))
    }

    /// Places each group in one place, for as many waves as possible.
    fn place_whole(&mut self, file: &File) -> bool {
        let waves_with = |this: &mut Self, strategy| {
            this.place(file, strategy, false).then(|| file.waves(this.placement.registers.count))
        };
        let mut best = (waves_with(self, Strategy::Spread), Strategy::Spread);
        if best.0 == Some(file.waves(0)) {
            return true;
        }
        // A denser placement is worth its waits only if more waves fit.
        let pressure = self.ranges.peak_pressure();
        if pressure > file.limit.into() {
            return best.0.is_some();
        }
        let mut last = Strategy::Spread;
        for strategy in [Strategy::WidestFirst, Strategy::EarliestFirst] {
            if best.0 < Some(file.waves(pressure as u16)) {
                let waves = waves_with(self, strategy);
                last = strategy;
                if waves > best.0 {
                    best = (waves, strategy);
                }
            }
        }
        best.0.is_some() && (best.1 == last || waves_with(self, best.1).is_some())
    }

    fn place(&mut self, file: &File, strategy: Strategy, may_split: bool) -> bool {
        let Self { program, ranges, groups, placement, .. } = self;
        placement.may_split = may_split;
        placement.place(program, ranges, groups, file, strategy)
    }

    fn report(
        &mut self,
        function: &Function,
        file: &File,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) {
        let bank = file.bank;
        let real = |home| match home {
            Home::Register(number) if bank == Bank::Vector || number < isa::VCC => {
                Home::Register(number + file.first as u8)
            }
            other => other,
        };
        let Self { program, ranges, groups, placement, .. } = self;
        // It matters when an operand is named only if groups move.
        let mut points = vec![0; if placement.may_split { program.dwords.len() } else { 0 }];
        for (step, &point) in
            program.steps.iter().zip(&ranges.step_points).filter(|_| placement.may_split)
        {
            points[span(&step.uses)].fill(point);
            points[span(&step.defs)].fill(point + 1);
        }
        let home = |piece, point| real(placement.home(groups, piece, point));
        for &(operand, dword) in &program.operands {
            let count = function.operands[operand as usize].width();
            let point = points.get(dword as usize).copied().unwrap_or(0);
            operands[operand as usize] = match home(ranges.piece_of[dword as usize], point) {
                Home::Register(first) => constraints::operand(bank, Regs { first, count }),
                Home::Accumulator(first) => isa::Operand::Accumulator(Regs { first, count }),
                _ => unreachable!("only moves name the others"),
            };
        }

        let at = |block: u32, position, point, to, from| Move {
            block: program.blocks[block as usize].within,
            lane_block: (bank == Bank::Vector).then_some(LaneBlockId::from_u32(block)),
            position,
            point,
            to,
            from,
        };
        let hops = placement.hops.iter().map(|hop| {
            let (block, point) = (ranges.step_blocks[hop.step], ranges.step_points[hop.step]);
            at(block, program.steps[hop.step].position, point, real(hop.to), real(hop.from))
        });
        let moves = ranges.moves.iter().map(|copy| {
            let from = match copy.from {
                ranges::Source::Piece(piece) => home(piece, copy.point),
                ranges::Source::Rebuilt(position, piece) => match home(piece, copy.point) {
                    Home::Register(base) => Home::Rebuilt { position, base },
                    _ => unreachable!("a base is in a register"),
                },
                ranges::Source::External(external) => Home::External(external),
            };
            // A move writes before the next even point, where the next hop could be.
            at(copy.block, copy.position, copy.point, home(copy.to, copy.point | 1), from)
        });
        outcome.moves.clear();
        outcome.moves.extend(hops.chain(moves).filter(|copy| copy.to != copy.from));
        outcome.moves.sort_by_key(|copy| (copy.block, copy.position, copy.point));
        outcome.registers = file.first + placement.registers.count;
        outcome.accumulators = placement.accumulators.count;
    }
}
