//! What one iteration of a loop costs once it is unrolled, and what unrolling would gain.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value, types};

use crate::GpuOp;
use crate::analysis::Subject;
use crate::analysis::counters::recurrences;
use crate::analysis::graph::{Loop, Node};
use crate::ir::edit::{constant, definition};
use crate::ir::effects::{Effect, cost, is_convergent};
use crate::ir::memory::PlainAccess;

/// A larger stack slot would not fit in registers.
const MAX_SLOT_BYTES: u32 = 1024;
/// How many sums are looked through for an address's base.
const MAX_SUMS: usize = 8;

/// What a value is in the copies.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Constant,
    /// Another constant in each.
    Counted,
    /// The same in each.
    Invariant,
    /// The same in each but for a constant, which is likely to become an access's offset.
    Displaced,
    #[default]
    Varying,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    kind: Kind,
    follows_counter: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    /// How many instructions there are to copy.
    pub instructions: u32,
    /// About how many machine instructions are left of them.
    pub cost: u32,
    /// Whether the counter picks an element of a stack slot that registers could hold.
    pub indexes_slot: bool,
    /// Whether the counter decides an inner branch, is a divisor, or picks an element in LDS.
    pub folds_much: bool,
    pub has_loads: bool,
    pub is_convergent: bool,
}

#[derive(Default)]
pub(super) struct Estimator {
    fates: SecondaryMap<Value, Fate>,
}

impl Estimator {
    /// None for a loop of more than `limit` instructions.
    pub fn size(&mut self, subject: Subject, lp: Loop, limit: u32) -> Option<Size> {
        let Subject { func, symbols, graph, .. } = subject;
        let mut size = Size::default();
        for node in graph.body(lp) {
            let Some(block) = graph.nodes[node].block else { continue };
            func.dfg.block_params(block).iter().for_each(|&it| self.fates[it] = Fate::default());
            if node == graph.loops[lp].header {
                self.find_counters(subject, lp);
            }
            for inst in func.layout.block_insts(block) {
                size.instructions += 1;
                (size.instructions <= limit).then_some(())?;
                size.is_convergent |= is_convergent(func, symbols, inst);
                let fate = self.visit(subject, lp, (node, inst), &mut size);
                func.dfg.inst_results(inst).iter().for_each(|&result| self.fates[result] = fate);
            }
        }
        Some(size)
    }

    fn find_counters(&mut self, subject: Subject, lp: Loop) {
        let Subject { func, graph, .. } = subject;
        for counter in recurrences(func, graph, lp) {
            if counter.step(func).is_some_and(|step| constant(func, step.operand).is_some()) {
                let is_known = constant(func, counter.start).is_some();
                let kind = if is_known { Kind::Counted } else { Kind::Displaced };
                self.fates[counter.param] = Fate { kind, follows_counter: true };
            }
        }
    }

    fn fate(&self, subject: Subject, lp: Loop, value: Value) -> Fate {
        if !subject.graph.is_invariant(subject.func, lp, value) {
            return self.fates[value];
        }
        let kind = constant(subject.func, value).map_or(Kind::Invariant, |_| Kind::Constant);
        Fate { kind, follows_counter: false }
    }

    fn visit(
        &self,
        subject: Subject,
        lp: Loop,
        (node, inst): (Node, Inst),
        size: &mut Size,
    ) -> Fate {
        use Opcode::*;
        let Subject { func, symbols, graph, .. } = subject;
        let (args, opcode) = (func.dfg.inst_args(inst), func.dfg.insts[inst].opcode());
        let operand = |index: usize| self.fate(subject, lp, args[index]);
        let (mut worst, mut follows_counter) = (Kind::Constant, false);
        for fate in (0..args.len()).map(operand) {
            (worst, follows_counter) =
                (worst.max(fate.kind), follows_counter || fate.follows_counter);
        }
        let effect = Effect::of(func, symbols, inst);
        let is_settled = worst <= Kind::Counted || worst == Kind::Invariant && !follows_counter;
        let kind = match opcode {
            _ if effect == Effect::Pure && is_settled => worst,
            Iadd | Isub | Uextend | Sextend if worst < Kind::Varying => Kind::Displaced,
            Ishl | Imul if worst < Kind::Varying && operand(1).kind == Kind::Constant => {
                Kind::Displaced
            }
            Call if matches!(
                symbols.op_of(func, inst),
                Some(GpuOp::ExtractAt | GpuOp::InsertAt)
            ) && operand(args.len() - 1).kind == Kind::Counted =>
            {
                size.folds_much = true;
                Kind::Varying
            }
            Brif | Select if operand(0).kind == Kind::Counted => {
                let mut sides = graph.nodes[node].terminator.targets().iter();
                size.folds_much |= opcode == Brif && sides.all(|&side| graph.contains(lp, side));
                Kind::Varying
            }
            _ => {
                let price = cost(func, symbols, inst);
                let shrinks = price > 1 && args.len() == 2 && operand(1).kind == Kind::Counted;
                size.cost += if shrinks { 1 } else { price };
                size.folds_much |= shrinks;
                size.has_loads |= effect == Effect::Load;
                if let Some(PlainAccess { address, .. }) = PlainAccess::of(func, inst)
                    && self.fate(subject, lp, address).follows_counter
                {
                    size.indexes_slot |= is_in_small_slot(func, address);
                    size.folds_much |= func.dfg.value_type(address) == types::I32;
                }
                Kind::Varying
            }
        };
        Fate { kind, follows_counter: follows_counter && effect == Effect::Pure }
    }
}

fn is_in_small_slot(func: &Function, mut address: Value) -> bool {
    for _ in 0..MAX_SUMS {
        match definition(func, address).map(|(inst, _)| func.dfg.insts[inst]) {
            Some(InstructionData::Binary { opcode: Opcode::Iadd, args }) => address = args[0],
            Some(InstructionData::StackAddr { stack_slot, .. }) => {
                return func.sized_stack_slots[stack_slot].size <= MAX_SLOT_BYTES;
            }
            _ => break,
        }
    }
    false
}
