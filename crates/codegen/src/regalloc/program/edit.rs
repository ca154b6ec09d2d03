//! Adds values and steps to a finished [`Program`]. Indices in its `dwords` stay valid.

use std::ops::Range;

use cranelift_codegen::entity::EntityRef;

use super::{Action, External, Program, Step, Storage, Value, ValueInfo};
use crate::sort::SortCompactly;

impl Program {
    pub fn add_value(&mut self, storage: Storage) -> Value {
        self.values.push(ValueInfo { storage, ..ValueInfo::default() });
        Value::new(self.values.len() - 1)
    }

    pub fn set_storage(&mut self, value: Value, storage: Storage) {
        self.values[value.index()].storage = storage;
    }

    pub fn add_dwords(&mut self, values: &[Value]) -> Range<u32> {
        let start = self.dwords.len() as u32;
        self.dwords.extend(values);
        start..self.dwords.len() as u32
    }

    /// A step for [`Self::insert`], as are the next two.
    pub fn copy_step(&mut self, to: Value, from: Value) -> Step {
        self.step(Action::Copy, &[from], to)
    }

    pub fn set_step(&mut self, to: Value, source: External) -> Step {
        self.step(Action::Set(source), &[], to)
    }

    pub fn rebuild_step(&mut self, to: Value, base: Value, position: u32) -> Step {
        self.step(Action::Rebuild(position), &[base], to)
    }

    fn step(&mut self, action: Action, sources: &[Value], result: Value) -> Step {
        Step {
            action,
            position: 0,
            uses: self.add_dwords(sources),
            defs: self.add_dwords(&[result]),
        }
    }

    /// Puts each step before the one whose index it comes with, and renumbers all.
    pub fn insert(&mut self, mut added: Vec<(u32, Step)>) {
        added.sort_compactly_by_key(|(before, _)| *before);
        let mut steps = Vec::with_capacity(self.steps.len() + added.len());
        let mut numbers = Vec::with_capacity(self.steps.len());
        let mut added = added.into_iter().peekable();
        for (step, index) in self.steps.drain(..).zip(0..) {
            while let Some((_, new)) = added.next_if(|(before, _)| *before == index) {
                steps.push(Step { position: step.position, ..new });
            }
            numbers.push(steps.len() as u32);
            steps.push(step);
        }
        self.steps = steps;

        let mut start = 0;
        for block in &mut self.blocks {
            block.steps = start..numbers[block.steps.end as usize - 1] + 1;
            start = block.steps.end;
        }
        let constrained = self.constrained.iter_mut().map(|operand| &mut operand.step);
        let taken = self.vcc_taken.iter_mut().flat_map(|(first, last)| [first, last]);
        constrained.chain(taken).for_each(|step| *step = numbers[*step as usize]);
    }
}
