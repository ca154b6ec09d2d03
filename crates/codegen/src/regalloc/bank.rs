//! Allocates one bank: offers regalloc2 fewer registers until its ranges can be placed.

use amdgpu_isa::{self as isa, Regs};

use super::Error;
use super::constraints::{self, File};
use super::groups::Groups;
use super::place::{Placement, Strategy};
use super::pools::{Pools, Supply};
use super::program::{External, Program};
use super::ranges::{self, PieceId, Ranges};
use crate::ir::mir::{Bank, BlockId, Function, LaneBlockId};

/// How many ever smaller supplies are tried before everything is spilled.
const LIMITED_ATTEMPTS: u32 = 4;

/// Where a dword is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Register(u8),
    Slot(u32),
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
        check: bool,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        self.fit(function, file, check)?;
        self.report(function, file.bank, operands, outcome);
        Ok(())
    }

    fn fit(&mut self, function: &Function, file: &File, check: bool) -> Result<(), Error> {
        self.program.build(function, file, false);
        if self.attempt(file, Supply::Unlimited, check)? {
            return Ok(());
        }
        // Constants are cheaper to set again than to spill, and doing so may be enough.
        let (pressure, limit) = (self.ranges.peak_pressure(false), u32::from(file.limit));
        let constants = self.program.constant_count() as u32;
        self.program.build(function, file, true);
        if constants > 0
            && pressure <= limit + constants
            && self.attempt(file, Supply::Unlimited, check)?
        {
            return Ok(());
        }
        // Tuples leave gaps, so the pools must be somewhat smaller than the file.
        for attempt in 0..LIMITED_ATTEMPTS {
            let slack = (limit / 32).max(1) << attempt;
            let supply = pressure.min(limit).saturating_sub(slack);
            if self.attempt(file, Supply::Limited(supply as u16), check)? {
                return Ok(());
            }
        }
        if self.attempt(file, Supply::SpillAll, check)? {
            return Ok(());
        }
        Err(Error::TooFewRegisters { bank: file.bank, available: file.limit })
    }

    fn attempt(&mut self, file: &File, supply: Supply, check: bool) -> Result<bool, Error> {
        let Self { program, pools, ranges, groups, placement } = self;
        pools.allocate(program, supply, check)?;
        ranges.rebuild(program, pools);
        ranges.mark_busy(program, file.gpu.may_replay());
        let spilling = supply != Supply::Unlimited;
        groups.form(program, ranges, file.limit, spilling);
        let mut waves_with = |strategy| {
            placement
                .place(program, ranges, groups, file, strategy)
                .then(|| file.waves(placement.registers))
        };
        let mut best = (waves_with(Strategy::Spread), Strategy::Spread);
        if best.0 == Some(file.waves(0)) {
            return Ok(true);
        }
        // A denser placement is worth its waits only if more waves fit.
        let pressure = ranges.peak_pressure(spilling);
        if pressure > file.limit.into() {
            return Ok(false);
        }
        let mut last = Strategy::Spread;
        for strategy in [Strategy::WidestFirst, Strategy::EarliestFirst] {
            if best.0 < Some(file.waves(pressure as u16)) {
                let waves = waves_with(strategy);
                last = strategy;
                if waves > best.0 {
                    best = (waves, strategy);
                }
            }
        }
        Ok(best.0.is_some() && (best.1 == last || waves_with(best.1).is_some()))
    }

    fn report(
        &mut self,
        function: &Function,
        bank: Bank,
        operands: &mut [isa::Operand],
        outcome: &mut Outcome,
    ) {
        let Self { program, ranges, groups, placement, .. } = self;
        for &(operand, dword) in &program.operands {
            let web = groups.web_of(ranges.piece_of[dword as usize]);
            let count = function.operands[operand as usize].width();
            let registers = Regs { first: placement.homes[web] as u8, count };
            operands[operand as usize] = constraints::operand(bank, registers);
        }

        let home = |piece: PieceId| {
            let web = groups.web_of(piece);
            match placement.homes[web] {
                slot if groups.webs[web].in_memory => Home::Slot(slot),
                register => Home::Register(register as u8),
            }
        };
        let source = |source| match source {
            ranges::Source::Piece(piece) => home(piece),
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
        outcome.registers = placement.registers;
        outcome.slots = placement.slots;
    }
}
