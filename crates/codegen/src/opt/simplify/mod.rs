//! Value numbering and folding, in one walk over the graph.
//!
//! An instruction is replaced by an equal one that dominates it, by the constant that its range
//! allows, or by what a rule of `isle/simplify` makes of it. A branch whose condition is known
//! becomes a jump, what it can't reach is never looked at, and blocks that only follow each other
//! are joined. Constants and the kernel's inputs end up in the entry block, once each.
//!
//! It accepts aliases, and leaves the ranges of all values known.

mod branches;
mod constants;
#[cfg(test)]
mod contract_tests;
mod division;
mod key;
mod rules;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Type, Value};

use crate::analysis::graph::{Graph, Node};
use crate::analysis::ranges::width_of;
use crate::ir::context::Context;
use crate::ir::edit::{Values, move_before, replace_inst, resolve_aliases, resolve_operands};
use crate::ir::effects::Effect;
use crate::ir::promises::NoWrap;
use branches::Paths;
use key::{Key, Known};

/// A walk is repeated if it has shown a loop's parameter never to change, or the loop not to repeat.
const MAX_WALKS: usize = 3;
/// How many rules may apply to each other's results.
const MAX_DEPTH: u32 = 8;

#[derive(Default)]
pub(crate) struct Simplifier {
    known: Known,
    paths: Paths,
}

impl Simplifier {
    pub fn run(&mut self, cx: &mut Context) -> bool {
        let mut changed = false;
        for _ in 0..MAX_WALKS {
            self.known.clear();
            self.paths.reset(cx.graph);
            cx.ranges.forget_params(cx.func);
            let place = cx.graph.nodes[Graph::ENTRY].insts(cx.func).next();
            let place = place.expect("a block has a terminator");
            let Self { known, paths } = self;
            let mut walk = Walk { cx, known, paths, node: Graph::ENTRY, place, depth: 0, changed };
            walk.cx.graph.nodes.keys().for_each(|node| walk.visit_node(node));
            changed = walk.changed;
            cx.ranges.leave(|_| false);
            changed |= self.paths.rewrite_branches(cx);
            if !self.paths.loops_changed {
                return changed;
            }
        }
        resolve_aliases(cx.func);
        changed
    }
}

struct Walk<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    known: &'a mut Known,
    paths: &'a mut Paths,
    node: Node,
    /// The instruction being visited. New ones go before it.
    place: Inst,
    depth: u32,
    changed: bool,
}

/// What an instruction can be replaced with.
enum Replacement {
    Value(Value),
    ResultsOf(Inst),
}

impl Walk<'_, '_> {
    fn visit_node(&mut self, node: Node) {
        if !self.paths.enter(node) {
            return;
        }
        self.node = node;
        let Context { func, symbols, graph, ranges, .. } = &mut *self.cx;
        self.changed |= self.paths.remove_trivial_params(func, graph, node);
        ranges.enter(func, symbols, graph, node, |above| self.paths.dominates(above));
        let mut next = graph.nodes[node].insts(func).next();
        while let Some(inst) = next {
            next = self.cx.func.layout.next_inst(inst);
            self.visit(inst);
        }
        self.paths.leave(self.cx, node);
    }

    fn visit(&mut self, inst: Inst) {
        resolve_operands(self.cx.func, inst);
        self.place = inst;
        if let InstructionData::Brif { arg, .. } = self.cx.func.dfg.insts[inst] {
            return self.spell_out_test(inst, arg);
        }
        match self.fold(inst) {
            None => return,
            Some(Replacement::Value(value)) => replace_inst(self.cx.func, inst, &[value]),
            Some(Replacement::ResultsOf(other)) => {
                let values = Values::from_slice(self.cx.func.dfg.inst_results(other));
                replace_inst(self.cx.func, inst, &values);
            }
        }
        self.changed = true;
    }

    /// A branch on a number gets a compare, which is where the analyses look for a loop's test.
    fn spell_out_test(&mut self, branch: Inst, number: Value) {
        let Context { func, ranges, .. } = &*self.cx;
        let ty = func.dfg.value_type(number);
        if width_of(ty).is_some() && !ranges.of(func, number).is_within(0, 1) {
            let (args, cond) = ([number, self.constant(ty, 0)], IntCC::NotEqual);
            let data = InstructionData::IntCompare { opcode: Opcode::Icmp, args, cond };
            let test = self.make(ty, data, NoWrap::empty());
            self.cx.func.dfg.inst_args_mut(branch)[0] = test;
        }
    }

    /// Gives what stands for `inst`, or else notes it for later ones. It needn't be placed yet.
    fn fold(&mut self, inst: Inst) -> Option<Replacement> {
        let Context { func, symbols, ranges, .. } = &mut *self.cx;
        let effect = Effect::of(func, symbols, inst);
        if !matches!(effect, Effect::Pure | Effect::MayTrap) {
            ranges.define(func, symbols, inst);
            return self.load_from_table(inst).map(Replacement::Value);
        }
        key::order_operands(func, ranges, inst);
        let key = Key::of(func, symbols, inst);
        let (hash, found) = self.known.find(&key);
        if let Some((earlier, node)) = found
            && self.paths.dominates(node)
        {
            return Some(Replacement::ResultsOf(earlier));
        }
        let range = ranges.define(func, symbols, inst);
        if let InstructionData::CondTrap { opcode, arg, .. } = func.dfg.insts[inst]
            && ranges.of(func, arg).truth() == Some(opcode == Opcode::Trapz)
        {
            return Some(Replacement::ResultsOf(inst));
        }
        let mut home = self.node;
        if func.dfg.inst_args(inst).is_empty() && effect == Effect::Pure {
            self.place_in_entry(inst);
            home = Graph::ENTRY;
        } else if let Some(number) = range.and_then(|range| range.constant())
            && effect == Effect::Pure
        {
            let ty = func.dfg.value_type(func.dfg.first_result(inst));
            return Some(Replacement::Value(self.constant(ty, number as u64)));
        } else if let Some(value) = self.apply_rules(inst) {
            return Some(Replacement::Value(value));
        }
        self.known.note(hash, key, (inst, home), found.is_some());
        None
    }

    fn apply_rules(&mut self, inst: Inst) -> Option<Value> {
        if self.depth == MAX_DEPTH || self.cx.func.dfg.inst_results(inst).len() != 1 {
            return None;
        }
        self.depth += 1;
        let value = self
            .fold_floats(inst)
            .or_else(|| self.fix_lane(inst))
            .or_else(|| rules::constructor_simplify(self, inst));
        self.depth -= 1;
        value
    }

    fn place_in_entry(&mut self, inst: Inst) {
        let func = &mut *self.cx.func;
        let entry = func.layout.entry_block().expect("a function has a block");
        let end = func.layout.last_inst(entry).expect("a block has a terminator");
        let successor = if self.node == Graph::ENTRY { self.place } else { end };
        match func.layout.inst_block(inst) {
            None => func.layout.insert_inst(inst, successor),
            Some(block) if block != entry => move_before(func, inst, successor),
            Some(_) => {}
        }
    }

    /// The value of a new instruction with this controlling type, in its simplest form.
    fn make(&mut self, ty: Type, data: InstructionData, promise: NoWrap) -> Value {
        let inst = self.cx.func.dfg.make_inst(data);
        self.cx.func.dfg.make_inst_results(inst, ty);
        if !promise.is_empty() {
            self.cx.symbols.promises.no_wrap[inst] = promise;
        }
        let replacement = self.fold(inst);
        let func = &mut *self.cx.func;
        match replacement {
            Some(Replacement::Value(value)) => return value,
            Some(Replacement::ResultsOf(other)) => return func.dfg.first_result(other),
            None if func.layout.inst_block(inst).is_none() => {
                func.layout.insert_inst(inst, self.place)
            }
            None => {}
        }
        let location = func.srclocs[self.place];
        if !location.is_default() {
            func.srclocs[inst] = location;
        }
        func.dfg.first_result(inst)
    }
}
