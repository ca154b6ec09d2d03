//! Moves what a loop doesn't change into its preheader: arithmetic, and loads.
//!
//! A load moves only if every iteration surely makes it, and nothing in the loop may write there.
//! A moved value holds a register for the whole loop, so each outermost loop has an allowance.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Inst, Value};

use crate::analysis::graph::{Loop, Node};
use crate::analysis::locations::Locations;
use crate::ir::context::Context;
use crate::ir::edges::end_of;
use crate::ir::edit::{for_each_operand, move_before};
use crate::ir::effects::{Effect, cost};
use crate::ir::memory::PlainAccess;

/// In dwords, of either bank.
const ALLOWANCE: i32 = 48;

#[derive(Default)]
pub(crate) struct Hoister {
    /// How many uses each value has in loops, apart from those that were moved.
    uses: SecondaryMap<Value, u32>,
    /// The moved values that take a register from the allowance.
    charged: EntitySet<Value>,
    /// The latest node in which something may trap. A load after it may rely on that.
    latest_trap: Option<Node>,
}

impl Hoister {
    pub fn run(&mut self, cx: &mut Context, locations: &mut Locations) -> bool {
        self.uses.clear();
        self.uses.resize(cx.func.dfg.num_values());
        self.charged.clear();
        self.latest_trap = None;
        let outermost = |(lp, _)| cx.graph.loops[lp].parent.is_none().then_some(lp);
        let nests: Vec<Loop> = cx.graph.loops.iter().filter_map(outermost).collect();
        let (mut changed, mut moved_load) = (false, false);
        for nest in nests.into_iter().rev() {
            for inst in cx.graph.body(nest).flat_map(|node| cx.graph.nodes[node].insts(cx.func)) {
                for_each_operand(cx.func, inst, |value| self.uses[value] += 1);
            }
            let mut spent = 0;
            for node in cx.graph.body(nest) {
                let mut next = cx.graph.nodes[node].insts(cx.func).next();
                while let Some(inst) = next {
                    next = cx.func.layout.next_inst(inst);
                    let destination = self.destination(cx, locations, inst, node);
                    if destination != node && self.afford(cx, inst, &mut spent) {
                        let end = end_of(cx.func, cx.graph, destination);
                        move_before(cx.func, inst, end);
                        changed = true;
                        moved_load |= Effect::of(cx.func, cx.symbols, inst) == Effect::Load;
                    }
                }
            }
        }
        if moved_load {
            locations.invalidate();
        }
        changed
    }

    fn destination(
        &mut self,
        cx: &Context,
        locations: &mut Locations,
        inst: Inst,
        home: Node,
    ) -> Node {
        let Context { func, symbols, graph, .. } = cx;
        let load = match Effect::of(func, symbols, inst) {
            Effect::Pure => None,
            Effect::Load => Some(inst),
            effect => {
                self.latest_trap = (effect == Effect::MayTrap).then_some(home).or(self.latest_trap);
                return home;
            }
        };
        let latest = func.dfg.inst_args(inst).iter().map(|&arg| graph.home(func, arg)).max();
        let mut node = home;
        for lp in graph.loops_around(home) {
            let header = graph.loops[lp].header;
            if latest >= Some(header) {
                break;
            }
            if let Some(load) = load {
                let is_guarded =
                    self.latest_trap.is_some_and(|trap| (header..=home).contains(&trap));
                if is_guarded || !graph.always_runs(lp, node) || changes_in(cx, locations, load, lp)
                {
                    break;
                }
            }
            node = graph.preheader(lp);
        }
        node
    }

    /// Charges for the results, less the operands that the loop then no longer needs.
    fn afford(&mut self, cx: &Context, inst: Inst, spent: &mut i32) -> bool {
        let Context { func, symbols, .. } = cx;
        let (args, results) = (func.dfg.inst_args(inst), func.dfg.inst_results(inst));
        let dwords = |&value: &Value| func.dfg.value_type(value).bytes().div_ceil(4) as i32;
        let freed = args.iter().filter(|&&arg| self.uses[arg] == 1 && self.charged.contains(arg));
        let freed: i32 = freed.map(dwords).sum();
        // What costs nothing mostly shares its operand's registers.
        let is_charged = freed > 0 || cost(func, symbols, inst) > 0;
        let price = if is_charged { results.iter().map(dwords).sum::<i32>() - freed } else { 0 };
        if *spent + price > ALLOWANCE {
            return false;
        }
        *spent += price;
        args.iter().for_each(|&arg| self.uses[arg] -= 1);
        self.charged.extend(results.iter().copied().filter(|_| is_charged));
        true
    }
}

fn changes_in(cx: &Context, locations: &mut Locations, load: Inst, lp: Loop) -> bool {
    let pointers = &locations.pointers;
    if pointers.changed_by(lp) & pointers.access(load).reach.0 == 0 {
        return false;
    }
    let Some(load) = &PlainAccess::of(cx.func, load) else { return true };
    if load.flags.readonly() {
        return false;
    }
    let (span, location) = (pointers.span(cx.graph, lp), locations.of(cx.subject(), load));
    locations.may_change(cx.subject(), location, span)
}
