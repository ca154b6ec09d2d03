//! Decides which values are in registers where. Whatever else is live is in its slot, or is a
//! constant.
//!
//! Within a block, the value that is needed last makes room (Belady's rule). A loop starts with as
//! much as fits. A value that then has to go before the loop has touched it is taken out of the
//! loop altogether, so that no iteration fetches it in vain.

use cranelift_codegen::entity::EntityRef;

use super::Budget;
use super::nest::Nest;
use super::next_use::{FAR, NEVER, NextUses};
use crate::regalloc::program::{ConstrainedOperand, Program, Role, Storage, Value, span};
use crate::sort::SortCompactly;

/// Early reloads come so many steps apart, so that neighbours share an access.
const FETCH_INTERVAL: u32 = 8;

/// A place just before a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub block: usize,
    pub step: u32,
}

#[derive(Default)]
pub(super) struct Plan {
    /// For each block, the values in registers at its start and before its exit, in order.
    pub entries: Vec<Vec<Value>>,
    pub exits: Vec<Vec<Value>>,
    /// In the order of their sites. At one site, evictions come first.
    pub evictions: Vec<(Site, Value)>,
    pub reloads: Vec<(Site, Value)>,
    /// For each value, the first operand that has it in a tuple.
    pub tuples: Vec<Option<u32>>,
}

impl Plan {
    pub fn new(program: &Program, nest: &Nest, uses: &NextUses, budget: &Budget) -> Self {
        let mut tuples = vec![None; program.value_count()];
        for operand in program.constrained.iter().filter(|operand| operand.width > 1) {
            for value in &program.dwords[operand.dwords()] {
                tuples[value.index()].get_or_insert(operand.first);
            }
        }
        let mut planner = Planner {
            program,
            nest,
            uses,
            budget,
            plan: Self { tuples, ..Self::default() },
            here: Site { block: 0, step: 0 },
            held: Vec::new(),
            states: vec![State::default(); program.value_count()],
            early: 0,
            constrained: &program.constrained,
        };
        (0..program.blocks.len()).for_each(|block| planner.block(block));
        planner.plan
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Its index in [`Planner::held`].
    held_at: Option<u32>,
    /// One past the latest step that named or reloaded it.
    touched: u32,
    was_evicted: bool,
    /// Whether it was reloaded for a later step.
    is_early: bool,
}

#[derive(Clone, Copy)]
struct Held {
    value: Value,
    next_use: u32,
    /// Its distance counts two to the power of this many times.
    cheapness: u8,
}

struct Planner<'a> {
    program: &'a Program,
    nest: &'a Nest,
    uses: &'a NextUses,
    budget: &'a Budget,
    plan: Plan,
    here: Site,
    held: Vec<Held>,
    states: Vec<State>,
    /// How many values were reloaded for later steps.
    early: usize,
    /// Those of this step and later ones.
    constrained: &'a [ConstrainedOperand],
}

impl Planner<'_> {
    fn block(&mut self, block: usize) {
        let steps = &self.program.blocks[block].steps;
        self.here = Site { block, step: steps.start };
        self.enter();
        self.plan.entries.push(self.held_values());
        for step in steps.clone() {
            self.here.step = step;
            // Even this step's own sources go if nothing is to stay.
            self.make_room(0, if self.registers() == 0 { 0 } else { step + 1 });
            if step + 1 < steps.end {
                self.step();
            }
        }
        self.plan.exits.push(self.held_values());
        self.held.drain(..).for_each(|held| self.states[held.value.index()].held_at = None);
    }

    fn registers(&self) -> usize {
        self.budget.registers[self.here.block] as usize
    }

    fn held_values(&self) -> Vec<Value> {
        let mut values: Vec<_> = self.held.iter().map(|held| held.value).collect();
        values.sort_unstable();
        values
    }

    /// Chooses what is in registers at the start of the block.
    fn enter(&mut self) {
        let (program, uses, Site { block, step }) = (self.program, self.uses, self.here);
        let preds =
            || program.preds(block).iter().map(|it| it.index()).filter(|&pred| pred < block);
        let (is_header, mut candidates) = (self.nest.is_header(block), Vec::new());
        for &(value, next_use) in &uses.live_in[block] {
            if program.storage(value) != Storage::Register {
                continue;
            }
            let is_param = uses.param_of(block, value).is_some();
            let arrives = |pred: usize| {
                let passed = uses.before_edge(program, pred, block, value);
                self.plan.exits[pred].binary_search(&passed).is_ok()
                    || is_param && program.constant(passed).is_some()
            };
            let is_near = next_use - step < FAR;
            if preds().all(arrives) {
                candidates.push((false, next_use, value));
            } else if is_near && (is_header || preds().any(arrives)) {
                candidates.push((!is_header, next_use, value));
            }
        }
        // With one way in, the steps evict what is too much, and so the edge needs no code.
        if program.preds(block).len() > 1 || !program.blocks[block].params.is_empty() {
            // A constant is the cheapest to do without.
            candidates.sort_compactly_by_key(|&it| (program.constant(it.2).is_some(), it));
            candidates.truncate(self.registers());
        }
        candidates.into_iter().for_each(|(_, next_use, value)| self.hold(value, next_use));
    }

    fn step(&mut self) {
        let (program, after, now) = (self.program, &self.uses.after, self.here.step);
        let step = &program.steps[now as usize];
        let in_registers = |dwords| {
            span(dwords)
                .filter(|&dword| program.storage(program.dwords[dword]) == Storage::Register)
        };
        let (mut dying, mut has_waited) = (0, false);
        for dword in in_registers(&step.uses) {
            let value = program.dwords[dword];
            let is_first = self.states[value.index()].touched != now + 1;
            dying += usize::from(is_first && after[dword] == NEVER);
            if self.states[value.index()].held_at.is_none() {
                has_waited |= program.constant(value).is_none();
                self.reload(value, now);
            }
            self.states[value.index()].touched = now + 1;
        }
        let freed = dying.saturating_sub(self.dying_late());
        let growth = in_registers(&step.defs).count().saturating_sub(freed);
        self.make_room(growth, now + 1);
        if has_waited || now.is_multiple_of(FETCH_INTERVAL) {
            self.fetch_ahead(growth);
        }
        for dword in in_registers(&step.uses).chain(in_registers(&step.defs)) {
            let value = program.dwords[dword];
            self.states[value.index()].touched = now + 1;
            self.release(value);
            if after[dword] != NEVER {
                self.hold(value, after[dword]);
            }
        }
    }

    /// How many of the step's sources die too late for a result to take their registers.
    fn dying_late(&mut self) -> usize {
        let count = self.constrained.iter().take_while(|it| it.step == self.here.step).count();
        let (ours, later) = self.constrained.split_at(count);
        self.constrained = later;
        let late = ours.iter().filter(|operand| operand.role == Role::LateUse);
        let dies = |&dword: &usize| {
            self.uses.after[dword] == NEVER
                && self.program.storage(self.program.dwords[dword]) == Storage::Register
        };
        late.flat_map(ConstrainedOperand::dwords).filter(dies).count()
    }

    /// Reloads what the next steps need into at most an eighth of the registers, for as long as
    /// what goes instead is needed much later.
    fn fetch_ahead(&mut self, reserved: usize) {
        let (program, now, lookahead) = (self.program, self.here.step, self.budget.lookahead);
        let exit = program.blocks[self.here.block].steps.end - 1;
        for index in now + 1..exit.min(now + lookahead) {
            let sources = &program.dwords[span(&program.steps[index as usize].uses)];
            let is_missing = |planner: &Self, value: Value| {
                planner.states[value.index()].held_at.is_none()
                    && planner.uses.definitions[value.index()].ready <= now
                    && program.storage(value) == Storage::Register
                    && program.constant(value).is_none()
            };
            let missing = sources.iter().filter(|&&value| is_missing(self, value)).count();
            if self.early + missing > self.registers() / 8
                || missing > 0 && !self.make_room(reserved + missing, now + 2 * lookahead)
            {
                return;
            }
            for &value in sources {
                if is_missing(self, value) {
                    self.reload(value, index);
                    self.states[value.index()].is_early = true;
                    self.early += 1;
                }
            }
        }
    }

    /// Evicts values that no step before `horizon` reads, until `wanted` registers are free.
    fn make_room(&mut self, wanted: usize, horizon: u32) -> bool {
        while self.held.len() + wanted > self.registers() {
            let candidates = self.held.iter().filter(|held| held.next_use >= horizon);
            let idleness =
                |held: &&Held| u64::from(held.next_use - self.here.step) << held.cheapness;
            let Some(&victim) = candidates.max_by_key(idleness) else { return false };
            // The rest of its tuple goes too unless it is needed much sooner: that takes one access,
            // and leaves room for another tuple.
            let soonest = horizon.max(victim.next_use - (victim.next_use - self.here.step) / 4);
            let tuple = self.plan.tuples[victim.value.index()];
            for index in (0..self.held.len()).rev() {
                let Held { value, next_use, .. } = self.held[index];
                let is_sibling = || tuple.is_some() && self.plan.tuples[value.index()] == tuple;
                if next_use >= soonest && (value == victim.value || is_sibling()) {
                    self.evict(value);
                }
            }
        }
        true
    }

    fn evict(&mut self, value: Value) {
        self.release(value);
        self.states[value.index()].was_evicted = true;
        let (touched, block) = (self.states[value.index()].touched, self.here.block);
        let definition = self.uses.definitions[value.index()];
        let is_untouched_since = |&start: &usize| {
            touched <= self.program.blocks[start].steps.start && start >= definition.block as usize
        };
        let own = definition.param.map(|_| definition.block as usize).filter(is_untouched_since);
        match own.or_else(|| self.nest.loops(block).take_while(is_untouched_since).last()) {
            Some(start) => {
                let Plan { entries, exits, .. } = &mut self.plan;
                for values in entries[start..].iter_mut().chain(&mut exits[start..]) {
                    if let Ok(index) = values.binary_search(&value) {
                        values.remove(index);
                    }
                }
            }
            None => self.plan.evictions.push((self.here, value)),
        }
    }

    fn reload(&mut self, value: Value, next_use: u32) {
        self.plan.reloads.push((self.here, value));
        self.states[value.index()].touched = self.here.step + 1;
        self.hold(value, next_use);
    }

    fn hold(&mut self, value: Value, next_use: u32) {
        let state = &mut self.states[value.index()];
        let home = self.uses.definitions[value.index()].block as usize;
        let is_invariant = || self.nest.loops(self.here.block).next().is_some_and(|it| it > home);
        let cheapness = match self.program.constant(value) {
            Some(_) => 32,
            // It needs no store, or none in this loop.
            None => u8::from(state.was_evicted || is_invariant()),
        };
        state.held_at = Some(self.held.len() as u32);
        self.held.push(Held { value, next_use, cheapness });
    }

    fn release(&mut self, value: Value) {
        let Some(index) = self.states[value.index()].held_at.take() else { return };
        self.early -= usize::from(std::mem::take(&mut self.states[value.index()].is_early));
        self.held.swap_remove(index as usize);
        if let Some(moved) = self.held.get(index as usize) {
            self.states[moved.value.index()].held_at = Some(index);
        }
    }
}
