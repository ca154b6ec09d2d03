//! Does two like `f32` operations with one packed instruction, on the GPUs that have those.
//!
//! Values that are stored side by side want to be a pair, and so do the operands of like operations that are. One
//! backward sweep follows those wishes, and each pair is computed where its later half was. Pairs
//! that feed each other are made together, and only if they save more than the moves that bring
//! their operands side by side. Vectors must have been split by now.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::{F32, F32X2};
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode, Value, ValueDef};
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Node};
use crate::analysis::sets::DisjointSets;
use crate::ir::context::Context;
use crate::ir::edit::{
    Emit, Values, cursor_at, definition, replace_inst, resolve_aliases, retain_params,
};
use crate::ir::memory::PlainAccess;

/// The low half and the high half.
type Halves = [Value; 2];

/// What is done in a loop counts for so many times what is done outside it, as a power of two.
const LOOP_WEIGHT_SHIFT: u16 = 3;
const MAX_WEIGHT_SHIFT: u16 = 24;

#[derive(Clone, Copy, Default)]
struct State {
    /// How many uses the sweep has not passed, nor moved into a pair.
    uses_ahead: u32,
    /// The other half of the pair that it is wanted in.
    partner: PackedOption<Value>,
    is_high: bool,
    /// The position of that pair, once it is known to be possible.
    pair: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Pairer {
    values: SecondaryMap<Value, State>,
    pairs: Vec<(Halves, Node)>,
    groups: DisjointSets,
    /// By the first pair of each group.
    savings: Vec<i64>,
    /// The operands that take moves, and the first pair that needs each.
    gathered: FxHashMap<(Halves, Node), u32>,
}

impl Pairer {
    pub fn run(&mut self, cx: &mut Context) -> bool {
        let Context { func, graph, .. } = cx;
        self.values.clear();
        self.pairs.clear();
        if !self.find_stored_pairs(func, graph) {
            return false;
        }
        self.follow_operands(func, graph);
        self.weigh(func, graph);
        let pays =
            |&(position, _): &(u32, _)| self.savings[self.groups.find(position) as usize] > 0;
        let chosen: Vec<_> = (0..).zip(&self.pairs).filter(pays).map(|(_, &pair)| pair).collect();
        for same_node in chosen.chunk_by(|left, right| left.1 == right.1) {
            let split =
                same_node.partition_point(|(halves, _)| definition(func, halves[0]).is_some());
            same_node[..split].iter().for_each(|&(halves, _)| pack_instructions(func, halves));
            pack_parameters(func, graph, &same_node[split..]);
        }
        if !chosen.is_empty() {
            resolve_aliases(func);
        }
        !chosen.is_empty()
    }

    /// Says whether neither half was wanted elsewhere.
    fn want(&mut self, func: &Function, [low, high]: Halves) -> bool {
        let is_free =
            |half| self.values[half].partner.is_none() && func.dfg.value_type(half) == F32;
        let is_new = low != high && is_free(low) && is_free(high);
        if is_new {
            self.values[low].partner = high.into();
            self.values[high].partner = low.into();
            self.values[high].is_high = true;
        }
        is_new
    }

    /// Also counts each value's uses.
    fn find_stored_pairs(&mut self, func: &Function, graph: &Graph) -> bool {
        let mut found = false;
        for data in graph.nodes.values() {
            let mut latest_store: Option<PlainAccess> = None;
            for inst in data.insts(func) {
                func.dfg.inst_args(inst).iter().for_each(|&arg| self.values[arg].uses_ahead += 1);
                let halves = match func.dfg.insts[inst] {
                    InstructionData::TernaryImm8 { args: [vector, high], imm, .. }
                        if imm % 2 == 1 =>
                    {
                        inserted_lane(func, vector, imm - 1).map(|low| [low, high])
                    }
                    InstructionData::Store { args: [high, _], .. } => {
                        let store = PlainAccess::of(func, inst).expect("it is a store");
                        let first = latest_store.replace(store).filter(|&it| follows(it, store));
                        first.and_then(|first| Some([first.stored?, high]))
                    }
                    _ => None,
                };
                found |= halves.is_some_and(|halves| self.want(func, halves));
            }
        }
        found
    }

    fn follow_operands(&mut self, func: &Function, graph: &Graph) {
        for (node, data) in graph.nodes.iter().rev() {
            for inst in data.insts(func).rev() {
                match *func.dfg.inst_results(inst) {
                    [result] if self.values[result].pair.is_some() => continue,
                    [result] => self.try_pair(func, graph, node, result),
                    _ => {}
                }
                func.dfg.inst_args(inst).iter().for_each(|&arg| self.values[arg].uses_ahead -= 1);
            }
            let block = data.block.filter(|_| node != Graph::ENTRY);
            for &param in block.map_or(&[][..], |block| func.dfg.block_params(block)) {
                self.try_pair(func, graph, node, param);
            }
        }
    }

    /// The sweep is at the definition of `later`.
    fn try_pair(&mut self, func: &Function, graph: &Graph, node: Node, later: Value) {
        let State { partner, is_high, pair, .. } = self.values[later];
        let Some(earlier) = partner.expand().filter(|_| pair.is_none()) else { return };
        let may_move = graph.home(func, earlier) == node && self.values[earlier].uses_ahead == 0;
        let packs = match [earlier, later].map(|half| definition(func, half)) {
            [None, None] if may_move => true,
            [Some((first, opcode)), Some((second, same))] if opcode == same => {
                may_move && has_packed_form(opcode) && func.layout.pp_cmp(first, second).is_lt()
            }
            _ => return,
        };
        let halves = if is_high { [earlier, later] } else { [later, earlier] };
        if packs {
            let moved = definition(func, earlier).map(|(inst, _)| func.dfg.inst_args(inst));
            moved.into_iter().flatten().for_each(|&arg| self.values[arg].uses_ahead -= 1);
            halves.iter().for_each(|&half| self.values[half].pair = Some(self.pairs.len() as u32));
            self.pairs.push((halves, node));
        }
        // What leads to two like operations may be packed even if they aren't.
        operands(func, graph, halves, node).into_iter().for_each(|(it, _)| _ = self.want(func, it));
    }

    fn weigh(&mut self, func: &Function, graph: &Graph) {
        self.groups.reset(self.pairs.len());
        self.gathered.clear();
        self.savings.clear();
        let weight = |node| {
            1 << graph.loop_depth(node).saturating_mul(LOOP_WEIGHT_SHIFT).min(MAX_WEIGHT_SHIFT)
        };
        for (position, &(halves, node)) in (0..).zip(&self.pairs) {
            let saves = definition(func, halves[0]).is_some_and(|(_, it)| it != Opcode::Fneg);
            let mut saving = if saves { weight(node) } else { 0 };
            for (operand, user) in operands(func, graph, halves, node) {
                // A half may have moved only because this use of it did.
                let feeders = operand.iter().filter_map(|&half| self.values[half].pair);
                feeders.for_each(|feeder| self.groups.join(position, feeder));
                if !self.is_side_by_side(func, operand) {
                    let payer = *self.gathered.entry((operand, user)).or_insert(position);
                    self.groups.join(position, payer);
                    saving -= if payer == position { 2 * weight(user) } else { 0 };
                }
            }
            self.savings.push(saving);
        }
        for position in 0..self.savings.len() {
            let saving = std::mem::take(&mut self.savings[position]);
            self.savings[self.groups.find(position as u32) as usize] += saving;
        }
    }

    /// Whether a packed instruction can read them without a move.
    fn is_side_by_side(&self, func: &Function, [low, high]: Halves) -> bool {
        use InstructionData::{BinaryImm8, Load, UnaryIeee32};
        let State { partner, pair, .. } = self.values[low];
        let are_partners = partner.expand() == Some(high);
        if low == high || are_partners && pair.is_some() {
            return true;
        }
        let [Some((first, _)), Some((second, _))] = [low, high].map(|it| definition(func, it))
        else {
            return false;
        };
        match [first, second].map(|inst| func.dfg.insts[inst]) {
            [UnaryIeee32 { .. }, UnaryIeee32 { .. }] => true,
            [BinaryImm8 { arg, imm, .. }, BinaryImm8 { arg: same, imm: next, .. }] => {
                arg == same && imm / 2 == next / 2
            }
            [Load { .. }, Load { .. }] => {
                let loads = PlainAccess::of(func, first).zip(PlainAccess::of(func, second));
                loads.is_some_and(|(first, second)| follows(first, second))
            }
            both => are_partners && both.iter().all(|data| has_own_register(data.opcode())),
        }
    }
}

fn has_packed_form(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Fadd | Opcode::Fsub | Opcode::Fmul | Opcode::Fma | Opcode::Fneg)
}

/// The others are part of a tuple, or cost nothing as an operand of a plain instruction.
fn has_own_register(opcode: Opcode) -> bool {
    use Opcode::*;
    !matches!(opcode, Load | Extractlane | Bitcast | F32const | Fneg | Fabs | Fpromote)
}

fn follows(first: PlainAccess, second: PlainAccess) -> bool {
    first.address == second.address && first.offset.checked_add(4) == Some(second.offset)
}

/// A lane that the vector's own instruction put there.
fn inserted_lane(func: &Function, vector: Value, lane: u8) -> Option<Value> {
    match func.dfg.insts[definition(func, vector)?.0] {
        InstructionData::TernaryImm8 { args: [_, value], imm, .. } if imm == lane => Some(value),
        InstructionData::Unary { opcode: Opcode::Splat, arg } => Some(arg),
        _ => None,
    }
}

/// The operands of two instructions, or what two parameters are passed, each with where it is used.
fn operands(
    func: &Function,
    graph: &Graph,
    halves: Halves,
    node: Node,
) -> SmallVec<[(Halves, Node); 3]> {
    match halves.map(|half| func.dfg.value_def(half)) {
        [ValueDef::Result(low, _), ValueDef::Result(high, _)] => {
            let both = func.dfg.inst_args(low).iter().zip(func.dfg.inst_args(high));
            both.map(|(&low, &high)| ([low, high], node)).collect()
        }
        params => {
            let passed = |&from: &Node| {
                let edge = graph.nodes[from].terminator.edge().expect("jumps lead to a join");
                (params.map(|param| edge.value(func, param.num())), from)
            };
            graph.nodes[node].predecessors.iter().map(passed).collect()
        }
    }
}

fn pack_instructions(func: &mut Function, halves: Halves) {
    let insts @ [low, high] = halves.map(|half| func.dfg.value_def(half).unwrap_inst());
    let later = if func.layout.pp_cmp(low, high).is_lt() { high } else { low };
    let [lows, highs] = insts.map(|inst| Values::from_slice(func.dfg.inst_args(inst)));
    let mut cursor = cursor_at(func, later);
    let operands: Values =
        lows.into_iter().zip(highs).map(|(low, high)| cursor.vector(&[low, high])).collect();
    let packed = cursor.like(low, F32X2, &operands);
    let lanes = [0, 1].map(|lane| cursor.ins().extractlane(packed, lane));
    insts.into_iter().zip(lanes).for_each(|(inst, lane)| replace_inst(func, inst, &[lane]));
}

/// All pairs are of one block.
fn pack_parameters(func: &mut Function, graph: &Graph, pairs: &[(Halves, Node)]) {
    let Some(&(_, node)) = pairs.first() else { return };
    let data = &graph.nodes[node];
    let block = data.block.expect("only a block has parameters");
    let edges = || data.predecessors.iter().filter_map(|&it| graph.nodes[it].terminator.edge());
    let mut is_kept = vec![true; func.dfg.num_block_params(block) + pairs.len()];
    let mut aliases = Vec::new();
    for &(halves, _) in pairs {
        let positions = halves.map(|half| func.dfg.value_def(half).num());
        for edge in edges() {
            let passed = positions.map(|position| edge.value(func, position));
            let vector = cursor_at(func, edge.branch).vector(&passed);
            edge.append(func, vector);
        }
        let packed = func.dfg.append_block_param(block, F32X2);
        let mut cursor = FuncCursor::new(func).at_first_inst(block);
        aliases.extend(
            (0..).zip(halves).map(|(lane, it)| (it, cursor.ins().extractlane(packed, lane))),
        );
        positions.into_iter().for_each(|position| is_kept[position] = false);
    }
    retain_params(func, block, |position| is_kept[position]);
    edges().for_each(|edge| edge.retain(func, |position| is_kept[position]));
    aliases.into_iter().for_each(|(half, lane)| func.dfg.change_to_alias(half, lane));
}
