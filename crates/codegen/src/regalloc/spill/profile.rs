//! Where values are live, and by how much the pressure is over the budget there.

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;

use super::Budget;
use super::next_use::{NEVER, NextUses};
use crate::regalloc::program::{Program, Storage, Value, span};

pub(super) struct Profile {
    /// For each block in which a value is live, the steps after which it is.
    pub lives: Vec<(Value, Range<u32>)>,
    /// For each step, the values in registers after it, less the budget.
    pub excess: Vec<i32>,
}

impl Profile {
    pub fn of(program: &Program, uses: &NextUses, budget: &Budget) -> Self {
        let mut lives: Vec<(Value, Range<u32>)> = Vec::new();
        let mut latest = vec![0; program.value_count()];
        for (block, live_in) in program.blocks.iter().zip(&uses.live_in) {
            for &(value, _) in live_in {
                latest[value.index()] = lives.len();
                lives.push((value, block.steps.clone()));
            }
            for index in block.steps.start..block.steps.end - 1 {
                let step = &program.steps[index as usize];
                for dword in span(&step.uses).filter(|&dword| uses.after[dword] == NEVER) {
                    lives[latest[program.dwords[dword].index()]].1.end = index;
                }
                for dword in span(&step.defs).filter(|&dword| uses.after[dword] != NEVER) {
                    latest[program.dwords[dword].index()] = lives.len();
                    lives.push((program.dwords[dword], index..block.steps.end));
                }
            }
        }
        lives.retain(|(value, _)| program.storage(*value) == Storage::Register);

        let mut excess = vec![0; program.steps.len() + 1];
        for (_, steps) in &lives {
            excess[steps.start as usize] += 1;
            excess[steps.end as usize] -= 1;
        }
        let mut live = 0;
        for (block, &registers) in program.blocks.iter().zip(&budget.registers) {
            for entry in &mut excess[span(&block.steps)] {
                live += *entry;
                *entry = live - registers as i32;
            }
        }
        Self { lives, excess }
    }
}

/// The highest of `levels` over some steps.
pub(super) fn peak(levels: &[i32], steps: &Range<u32>) -> i32 {
    levels[span(steps)].iter().copied().fold(i32::MIN, i32::max)
}

pub(super) fn raise(levels: &mut [i32], steps: &Range<u32>, by: i32) {
    levels[span(steps)].iter_mut().for_each(|level| *level += by);
}
