//! Carries out a [`Plan`].
//!
//! A value is stored once, at the latest place that dominates all where it leaves its register and
//! is in no loop without its definition. Each reload defines a new value, and a join gets a
//! parameter where different ones may meet. A parameter that starts outside the registers becomes
//! a slot, which each edge writes.

use cranelift_codegen::entity::EntityRef;

use super::nest::Nest;
use super::next_use::NextUses;
use super::plan::{Plan, Site};
use crate::regalloc::program::{External, Program, Step, Storage, Value, span};
use crate::sort::SortCompactly;

pub(super) fn run(program: &mut Program, nest: &Nest, uses: &NextUses, plan: &Plan) {
    let stores = stores(program, nest, uses, plan);
    let mut rewriter = Rewriter {
        uses,
        plan,
        merged: merged(program, nest, uses, plan),
        params: program.blocks.iter().map(|it| program.dwords[span(&it.params)].to_vec()).collect(),
        names: (0..program.value_count()).map(Value::new).collect(),
        entry_names: plan.entries.clone(),
        slots: vec![None; program.value_count()],
        added: Vec::new(),
        program,
    };
    let (mut stores, mut reloads) = (stores.iter().peekable(), plan.reloads.iter().peekable());
    for block in 0..rewriter.program.blocks.len() {
        rewriter.enter(block);
        let steps = rewriter.program.blocks[block].steps.clone();
        for step in steps.clone() {
            while let Some(&(_, value)) = stores.next_if(|(site, _)| site.step == step) {
                let slot = rewriter.slot(value);
                rewriter.copy(step, slot, value);
            }
            while let Some(&(_, value)) = reloads.next_if(|(site, _)| site.step == step) {
                rewriter.reload(step, value);
            }
            if step + 1 < steps.end {
                let Program { steps, dwords, .. } = &mut *rewriter.program;
                for value in &mut dwords[span(&steps[step as usize].uses)] {
                    *value = rewriter.names[value.index()];
                }
            }
        }
        rewriter.leave(block);
    }
    let added = rewriter.added;
    program.insert(added);
}

fn has(values: &[Value], value: Value) -> bool {
    values.binary_search(&value).is_ok()
}

fn exit_of(program: &Program, block: usize) -> Site {
    Site { block, step: program.blocks[block].steps.end - 1 }
}

fn edges(program: &Program) -> impl Iterator<Item = (usize, usize)> {
    let blocks = program.blocks.iter().enumerate();
    blocks.flat_map(|(from, block)| block.succs().iter().map(move |to| (from, to.index())))
}

/// Where each value is stored, in order.
fn stores(program: &Program, nest: &Nest, uses: &NextUses, plan: &Plan) -> Vec<(Site, Value)> {
    let mut departures = plan.evictions.clone();
    for (from, to) in edges(program) {
        let departs = |&&value: &&Value| {
            !has(&plan.entries[to], value)
                && uses.param_of(to, value).is_none()
                && uses.is_live_in(to, value)
        };
        let values = plan.exits[from].iter().filter(departs);
        departures.extend(values.map(|&value| (exit_of(program, from), value)));
    }
    departures.retain(|&(_, value)| {
        let definition = uses.definitions[value.index()];
        let is_slot =
            definition.param.is_some() && !has(&plan.entries[definition.block as usize], value);
        !is_slot && program.constant(value).is_none()
    });
    departures.sort_compactly_by_key(|&(site, value)| (value, site));

    let store = |departures: &[(Site, Value)]| {
        let (first, value) = departures[0];
        let blocks = departures.iter().rev().map(|(site, _)| site.block);
        let mut block = blocks.reduce(|one, other| nest.common_dominator(one, other))?;
        let home = uses.definitions[value.index()].block as usize;
        while let Some(header) = nest.loops(block).next().filter(|&header| header > home) {
            block = nest.dominators[header];
        }
        Some((if block == first.block { first } else { exit_of(program, block) }, value))
    };
    let mut stores: Vec<_> =
        departures.chunk_by(|first, second| first.1 == second.1).filter_map(store).collect();

    // The parts of a tuple go when the first does, so that one access takes them all.
    let tuple = |&(site, value): &(Site, Value)| (plan.tuples[value.index()], site.block);
    stores.sort_compactly_by_key(|store| (tuple(store), store.0));
    for parts in stores.chunk_by_mut(|first, second| tuple(first) == tuple(second)) {
        let first = parts[0].0;
        if tuple(&parts[0]).0.is_some() {
            let is_ready = |value: Value| uses.definitions[value.index()].ready <= first.step;
            parts.iter_mut().filter(|part| is_ready(part.1)).for_each(|part| part.0 = first);
        }
    }
    stores.sort_compactly();
    stores
}

/// For each block, the values that may have been reloaded on some ways to it and not on others.
fn merged(program: &Program, nest: &Nest, uses: &NextUses, plan: &Plan) -> Vec<Vec<Value>> {
    let mut reloads: Vec<_> =
        plan.reloads.iter().map(|&(site, value)| (value, site.block)).collect();
    for (from, to) in edges(program) {
        let wanted = plan.entries[to].iter().map(|&it| uses.before_edge(program, from, to, it));
        let missing = wanted.filter(|&value| !has(&plan.exits[from], value));
        reloads.extend(missing.map(|value| (value, from)));
    }
    reloads.sort_compactly();
    let at_start_of = |(block, values): (usize, &Vec<Value>)| {
        let first = nest.dominators[block] + 1;
        let end = if nest.is_header(block) { nest.ends[block] + 1 } else { block };
        let is_merged = |&value: &Value| {
            let next = reloads.get(reloads.partition_point(|&reload| reload < (value, first)));
            next.is_some_and(|&next| next < (value, end)) && uses.param_of(block, value).is_none()
        };
        let is_join = program.preds(block).len() > 1;
        values.iter().copied().filter(|value| is_join && is_merged(value)).collect()
    };
    plan.entries.iter().enumerate().map(at_start_of).collect()
}

struct Rewriter<'a> {
    program: &'a mut Program,
    uses: &'a NextUses,
    plan: &'a Plan,
    /// For each block, the values that get a new parameter, and the parameters that it had.
    merged: Vec<Vec<Value>>,
    params: Vec<Vec<Value>>,
    /// For each value that is in a register, what it is called here.
    names: Vec<Value>,
    /// The same for each of [`Plan::entries`].
    entry_names: Vec<Vec<Value>>,
    slots: Vec<Option<Value>>,
    added: Vec<(u32, Step)>,
}

impl Rewriter<'_> {
    fn stays_param(&self, block: usize, param: Value) -> bool {
        has(&self.plan.entries[block], param)
            || self.program.storage(param) == Storage::Accumulator
                && self.uses.is_live_in(block, param)
    }

    fn enter(&mut self, block: usize) {
        for (value, &name) in self.plan.entries[block].iter().zip(&self.entry_names[block]) {
            self.names[value.index()] = name;
        }
        let mut params = self.params[block].clone();
        params.retain(|&param| self.stays_param(block, param));
        for value in &self.merged[block] {
            self.names[value.index()] = self.program.add_value(Storage::Register);
            params.push(self.names[value.index()]);
        }
        self.program.blocks[block].params = self.program.add_dwords(&params);
    }

    fn leave(&mut self, block: usize) {
        let succs = self.program.blocks[block].succs().to_vec();
        if let [target] = succs[..] {
            self.jump(block, target.index());
        }
        for succ in succs.iter().map(|succ| succ.index()) {
            for (&value, name) in self.plan.entries[succ].iter().zip(&mut self.entry_names[succ]) {
                if self.uses.param_of(succ, value).is_none() {
                    *name = self.names[value.index()];
                }
            }
        }
    }

    fn jump(&mut self, from: usize, to: usize) {
        let (exit, held) = (exit_of(self.program, from).step, &self.plan.exits[from]);
        let (mut args, mut stored, mut last_set) = (Vec::new(), Vec::new(), None);
        for index in 0..self.params[to].len() {
            let (param, arg) = (self.params[to][index], self.program.args(from)[index]);
            if self.stays_param(to, param) {
                args.push(arg);
            } else if arg != param && self.uses.is_live_in(to, param) {
                // Another argument may be in the parameter's slot, so that is written last. The
                // two slots become one where that does no harm.
                let staged = self.program.add_value(Storage::Slot);
                match self.program.constant(arg) {
                    _ if has(held, arg) => self.copy(exit, staged, self.names[arg.index()]),
                    Some(constant) if constant != External::Undefined => {
                        // Sums that all start at zero need only one.
                        if last_set.is_none_or(|last| self.program.constant(last) != Some(constant))
                        {
                            self.reload(exit, arg);
                            last_set = Some(arg);
                        }
                        self.copy(exit, staged, self.names[last_set.unwrap_or(arg).index()]);
                    }
                    _ => self.fetch(exit, staged, arg),
                }
                stored.push((param, staged));
            }
        }

        let wanted = self.plan.entries[to].iter();
        let wanted = wanted.map(|&value| self.uses.before_edge(self.program, from, to, value));
        let mut missing: Vec<_> = wanted.filter(|&value| !has(held, value)).collect();
        missing.sort_unstable();
        missing.dedup();
        missing.into_iter().for_each(|value| self.reload(exit, value));
        for (param, staged) in stored {
            let slot = self.slot(param);
            self.copy(exit, slot, staged);
        }

        args.extend(&self.merged[to]);
        args.iter_mut().for_each(|arg| *arg = self.names[arg.index()]);
        let args = self.program.add_dwords(&args);
        let exit = &mut self.program.steps[exit as usize];
        (exit.defs, exit.uses) = (args.end..args.end, args);
    }

    fn slot(&mut self, value: Value) -> Value {
        *self.slots[value.index()].get_or_insert_with(|| self.program.add_value(Storage::Slot))
    }

    fn reload(&mut self, before: u32, value: Value) {
        self.names[value.index()] = self.program.add_value(Storage::Register);
        self.fetch(before, self.names[value.index()], value);
    }

    /// Gives `to` a value that is in no register.
    fn fetch(&mut self, before: u32, to: Value, value: Value) {
        match self.program.constant(value) {
            Some(constant) => self.added.push((before, self.program.set_step(to, constant))),
            None => {
                let slot = self.slot(value);
                self.copy(before, to, slot);
            }
        }
    }

    fn copy(&mut self, before: u32, to: Value, from: Value) {
        self.added.push((before, self.program.copy_step(to, from)));
    }
}
