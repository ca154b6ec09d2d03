//! How many steps each value is from its next use, on the shortest path (Braun and Hack, CC 2009).
//!
//! Leaving a loop counts as a very long way, so what a loop doesn't use is further off than all
//! that it does. An argument is used when its parameter is.

use cranelift_codegen::entity::EntityRef;

use super::nest::Nest;
use crate::regalloc::program::{Program, Value, span};

pub(super) const NEVER: u32 = u32::MAX;
/// The length of an edge that leaves a loop.
pub(super) const FAR: u32 = 1 << 20;
const FURTHEST: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    pub block: u32,
    /// The first step that can read the value.
    pub ready: u32,
    /// Which of the block's parameters it is.
    pub param: Option<u32>,
}

pub(super) struct NextUses {
    /// For each value.
    pub definitions: Vec<Definition>,
    /// For each dword of a step, the next step that reads its value. Past the end of the block,
    /// the steps are numbered on along the path.
    pub after: Vec<u32>,
    /// For each block, the values that are live at its start, in order, each with its first use.
    pub live_in: Vec<Vec<(Value, u32)>>,
}

impl NextUses {
    pub fn of(program: &Program, nest: &Nest) -> Self {
        let mut uses = Self {
            definitions: definitions(program),
            after: vec![NEVER; program.dwords.len()],
            live_in: vec![Vec::new(); program.blocks.len()],
        };
        let mut next = vec![NEVER; program.value_count()];
        let mut is_stale = vec![true; program.blocks.len()];
        while is_stale.contains(&true) {
            for block in (0..program.blocks.len()).rev() {
                if std::mem::take(&mut is_stale[block]) {
                    let live = uses.scan(program, nest, block, &mut next);
                    if live != uses.live_in[block] {
                        uses.live_in[block] = live;
                        program.preds(block).iter().for_each(|pred| is_stale[pred.index()] = true);
                    }
                }
            }
        }
        uses
    }

    /// What a value that is live at the start of `to` is called at the end of `from`.
    pub fn before_edge(&self, program: &Program, from: usize, to: usize, value: Value) -> Value {
        match self.param_of(to, value) {
            Some(index) => program.args(from)[index],
            None => value,
        }
    }

    /// The value's index among the parameters of `block`.
    pub fn param_of(&self, block: usize, value: Value) -> Option<usize> {
        let definition = self.definitions[value.index()];
        definition.param.filter(|_| definition.block as usize == block).map(|index| index as usize)
    }

    pub fn is_live_in(&self, block: usize, value: Value) -> bool {
        self.live_in[block].binary_search_by_key(&value, |live| live.0).is_ok()
    }

    /// Returns what is live at the start of `block`. `next` is all [`NEVER`], before and after.
    fn scan(
        &mut self,
        program: &Program,
        nest: &Nest,
        block: usize,
        next: &mut [u32],
    ) -> Vec<(Value, u32)> {
        let steps = &program.blocks[block].steps;
        let mut seen = Vec::new();
        let mut note = |next: &mut [u32], value: Value, step: u32| {
            if next[value.index()] == NEVER {
                seen.push(value);
            }
            next[value.index()] = next[value.index()].min(step);
        };
        for succ in program.blocks[block].succs().iter().map(|succ| succ.index()) {
            let arrival = steps.end + if nest.leaves_loop(block, succ) { FAR } else { 0 };
            for &(value, step) in &self.live_in[succ] {
                let distance = (step - program.blocks[succ].steps.start).min(FURTHEST);
                note(next, self.before_edge(program, block, succ, value), arrival + distance);
            }
        }
        for index in (steps.start..steps.end - 1).rev() {
            let step = &program.steps[index as usize];
            for dword in span(&step.defs) {
                self.after[dword] =
                    std::mem::replace(&mut next[program.dwords[dword].index()], NEVER);
            }
            for dword in span(&step.uses) {
                self.after[dword] = next[program.dwords[dword].index()];
            }
            program.dwords[span(&step.uses)].iter().for_each(|&value| note(next, value, index));
        }
        seen.retain(|value| next[value.index()] != NEVER);
        seen.sort_unstable();
        let take = |value: &Value| (*value, std::mem::replace(&mut next[value.index()], NEVER));
        seen.iter().map(take).collect()
    }
}

fn definitions(program: &Program) -> Vec<Definition> {
    let mut definitions = vec![Definition::default(); program.value_count()];
    for (info, block) in program.blocks.iter().zip(0..) {
        for (param, index) in program.dwords[span(&info.params)].iter().zip(0..) {
            definitions[param.index()] =
                Definition { block, ready: info.steps.start, param: Some(index) };
        }
        for index in info.steps.clone() {
            for value in &program.dwords[span(&program.steps[index as usize].defs)] {
                definitions[value.index()] = Definition { block, ready: index + 1, param: None };
            }
        }
    }
    definitions
}
