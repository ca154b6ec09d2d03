//! Branches and loops: nested as a program would have them, or as a graph with no structure.
//!
//! Every edge that can close a cycle is taken a bounded number of times.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{
    Block, InstBuilder, JumpTableData, MemFlagsData, Opcode, TrapCode, Value,
};
use cranelift_frontend::Variable;

use super::{Body, MAX_REPEATS};
use crate::clif::Focus;

impl Body<'_> {
    pub(super) fn control_flow(&mut self) {
        if self.choices.one_in(2) {
            return self.graph();
        }
        let depth = self.choices.within(1..=4);
        self.region(depth);
    }

    pub(super) fn region(&mut self, depth: u32) {
        self.nested(|body| {
            let has_idioms = body.focus == Focus::Optimiser;
            for _ in 0..body.choices.within(1..=2 + u32::from(has_idioms)) {
                body.statements();
                match has_idioms && !body.choices.one_in(4) {
                    true => body.idiom(depth),
                    false => body.nested(|body| body.compound_statement(depth)),
                }
            }
            body.statements();
        });
    }

    fn compound_statement(&mut self, depth: u32) {
        match self.choices.below(14) {
            1..=4 if depth > 0 => self.alternatives(depth - 1),
            5..=8 if depth > 0 => self.repetition(depth - 1),
            9 if depth > 0 && self.choices.one_in(2) => self.region_without_lanes(),
            12 | 13 if self.context.counters.len() < 3 => {
                self.counted_loop(depth.saturating_sub(1))
            }
            _ if !self.context.labels.is_empty() => self.early_exit(),
            // A lane that returned would miss the barriers.
            11 if self.memory.is_none() => self.early_return(),
            _ => {}
        }
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.recent.clear();
    }

    fn blocks(&mut self, count: u32) -> Vec<Block> {
        (0..count).map(|_| self.builder.create_block()).collect()
    }

    pub(super) fn branch_condition(&mut self) -> Value {
        self.is_uniform = self.choices.one_in(3);
        let depth = self.choices.below(2);
        match self.choices.below(8) {
            6 => self.short_circuit(),
            7 => self.value(I32, depth),
            _ => self.condition(depth),
        }
    }

    /// Ends the block with a branch to one of `targets`.
    fn branch(&mut self, targets: &[Block]) {
        match *targets {
            [only] => self.ins().jump(only, &[]),
            [taken, other] => {
                let condition = self.branch_condition();
                self.ins().brif(condition, taken, &[], other, &[])
            }
            _ => {
                self.is_uniform = self.choices.one_in(3);
                let index = self.value(I32, 0);
                let index = self.with_constant(Opcode::Band, index, 3);
                let calls =
                    targets.iter().map(|&block| self.builder.func.dfg.block_call(block, &[]));
                let calls: Vec<_> = calls.collect();
                let table =
                    self.builder.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
                self.ins().br_table(index, table)
            }
        };
    }

    fn alternatives(&mut self, depth: u32) {
        self.context.is_converged = false;
        let count = self.choices.pick(&[1, 1, 2, 2, 3]);
        let (arms, join) = (self.blocks(count), self.builder.create_block());
        let mut targets = arms.clone();
        if count == 1 || self.choices.one_in(4) {
            targets.insert(self.choices.within(0..=count) as usize, join);
        }
        self.branch(&targets);
        for arm in arms {
            self.enter(arm);
            self.region(depth);
            self.ins().jump(join, &[]);
        }
        self.enter(join);
    }

    fn repetition(&mut self, depth: u32) {
        self.context.is_converged = false;
        self.context.repeats = MAX_REPEATS.min(4 * self.context.repeats);
        let [header, body, latch, exit] = [(); 4].map(|()| self.builder.create_block());
        let (counter, tests_first) = (self.counter(), self.choices.one_in(3));
        // A second way in makes the loop irreducible.
        if self.choices.one_in(8) {
            self.branch(&[header, latch])
        } else {
            self.branch(&[header])
        }
        self.enter(header);
        if tests_first {
            self.count(counter, body, exit)
        } else {
            self.branch(&[body])
        }
        self.enter(body);
        self.context.labels.extend([latch, exit]);
        self.region(depth);
        self.ins().jump(latch, &[]);
        self.enter(latch);
        self.statements();
        if tests_first {
            self.branch(&[header])
        } else {
            self.count(counter, header, exit)
        }
        self.enter(exit);
    }

    fn counter(&mut self) -> Variable {
        let (counter, zero) = (self.builder.declare_var(I32), self.constant(I32, 0));
        self.builder.def_var(counter, zero);
        counter
    }

    /// Goes to `again` a few times, and after that to `done`.
    fn count(&mut self, counter: Variable, again: Block, done: Block) {
        let count = self.builder.use_var(counter);
        let next = self.with_constant(Opcode::Iadd, count, 1);
        self.builder.def_var(counter, next);
        self.is_uniform = self.choices.one_in(2);
        let limit = self.value(I32, 0);
        let limit = self.with_constant(Opcode::Band, limit, 3);
        let goes_on = self.ins().icmp(IntCC::UnsignedLessThan, count, limit);
        self.ins().brif(goes_on, again, &[], done, &[]);
    }

    /// A `break` or `continue` of any loop around.
    fn early_exit(&mut self) {
        let [leave, stay] = [(); 2].map(|()| self.builder.create_block());
        self.branch(&[leave, stay]);
        self.enter(leave);
        self.statements();
        let label = self.choices.pick(&self.context.labels);
        self.ins().jump(label, &[]);
        self.enter(stay);
    }

    fn early_return(&mut self) {
        let [leave, stay] = [(); 2].map(|()| self.builder.create_block());
        self.branch(&[leave, stay]);
        self.enter(leave);
        self.statements();
        self.ins().return_(&[]);
        self.enter(stay);
    }

    /// Uniform code that would fault, trap or hang if the wave ran it with no lane active.
    fn region_without_lanes(&mut self) {
        let [never, after] = [(); 2].map(|()| self.builder.create_block());
        let (id, zero) = (self.global_id, self.opaque_zero());
        let impossible = self.ins().icmp(IntCC::UnsignedLessThan, id, zero);
        // Without a store of its own, the region is short enough to run rather than jump over.
        let result = self.builder.append_block_param(after, I32);
        self.ins().brif(impossible, never, &[], after, &[id.into()]);
        self.enter(never);
        let value = match self.choices.below(5) {
            4 => {
                self.ins().trapz(zero, TrapCode::unwrap_user(1));
                zero
            }
            0 => {
                let (far, inputs) =
                    (self.with_constant(Opcode::Bor, zero, 1 << 30), self.arguments[1]);
                let far = self.ins().uextend(I64, far);
                let address = self.ins().iadd(inputs, far);
                self.ins().load(I32, MemFlagsData::trusted().with_readonly(), address, 0)
            }
            1 => self.ins().udiv(zero, zero),
            2 => {
                self.ins().trap(TrapCode::unwrap_user(1));
                return self.enter(after);
            }
            _ => {
                let exit = self.builder.create_block();
                self.ins().brif(zero, exit, &[], never, &[]);
                self.enter(exit);
                zero
            }
        };
        self.ins().jump(after, &[value.into()]);
        self.enter(after);
        self.observe(result);
    }

    fn graph(&mut self) {
        let count = self.choices.within(2..=10);
        let blocks = self.blocks(count + 1);
        let counters: Vec<_> = (0..count).map(|_| self.counter()).collect();
        self.ins().jump(blocks[0], &[]);
        for (index, counter) in counters.into_iter().enumerate() {
            let (earlier, later) = blocks.split_at(index + 1);
            self.enter(blocks[index]);
            self.statements();
            // An edge to the next block keeps every block reachable.
            let mut targets = vec![later[0]];
            for _ in 0..self.choices.pick(&[0, 1, 1, 1, 2]) {
                targets.push(self.choices.pick(later));
            }
            if self.choices.one_in(3) {
                let (back, onward) = (self.choices.pick(earlier), self.builder.create_block());
                self.count(counter, back, onward);
                self.enter(onward);
            }
            let turns = self.choices.below(targets.len() as u32);
            targets.rotate_left(turns as usize);
            self.branch(&targets);
        }
        self.enter(blocks[count as usize]);
    }
}
