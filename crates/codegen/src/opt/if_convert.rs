//! Turns small branches into selects, and a branch that only leads to another into logic.
//!
//! Lanes that disagree make a wave run both sides anyway, and change EXEC around each. Without the
//! branch, loads on either side of it can also be issued together.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, InstructionData, Value};
use smallvec::SmallVec;

use crate::analysis::graph::{Graph, Terminator};
use crate::ir::context::Context;
use crate::ir::edges::{Edge, bind_params, block_args, normalise};
use crate::ir::edit::{Emit, Values, cursor_at, move_before, operands, resolve_aliases};
use crate::ir::effects::{Effect, cost};
use crate::ir::symbols::Symbols;

/// The most that may be spent where it wasn't before: on the sides, and on selecting their results.
const MAX_COST: u32 = 12;
/// The same for joining two conditions, which saves less.
const MAX_JOINING_COST: u32 = 6;
/// The most instructions on one side, counting those that cost nothing.
const MAX_INSTRUCTIONS: usize = 24;

#[derive(Default)]
pub(crate) struct IfConverter {
    edges_into: SecondaryMap<Block, u32>,
}

/// The blocks that only one edge of a branch leads through, as far as they may be run regardless.
struct Side {
    insts: SmallVec<[Inst; 8]>,
    cost: u32,
    /// The last edge that it takes.
    end: Edge,
    /// The branch of that edge's target, if `insts` go on up to it.
    next_branch: Option<(Inst, usize, u32)>,
}

impl IfConverter {
    /// Inner branches come first, so that those around them can follow.
    pub fn run(&mut self, cx: &mut Context) -> bool {
        let Context { func, symbols, graph, .. } = cx;
        self.edges_into.clear();
        for data in graph.nodes.values() {
            data.block
                .into_iter()
                .for_each(|it| self.edges_into[it] = data.predecessors.len() as u32);
        }
        let mut editor = Editor { func, symbols, graph, edges_into: &mut self.edges_into };
        let mut changed = false;
        for data in graph.nodes.values().rev() {
            if let Terminator::Branch { brif, .. } = data.terminator {
                while editor.convert(brif) {
                    changed = true;
                }
            }
        }
        if changed {
            normalise(func, graph);
            resolve_aliases(func);
        }
        changed
    }
}

struct Editor<'a> {
    func: &'a mut Function,
    symbols: &'a Symbols,
    graph: &'a Graph,
    edges_into: &'a mut SecondaryMap<Block, u32>,
}

impl Editor<'_> {
    fn convert(&mut self, branch: Inst) -> bool {
        let InstructionData::Brif { .. } = self.func.dfg.insts[branch] else { return false };
        let sides = self.sides(branch);
        if sides[0].end.target(self.func) == sides[1].end.target(self.func) {
            return self.select(branch, &sides);
        }
        (0..2).any(|inner| self.join_conditions(branch, &sides, inner))
    }

    fn sides(&self, branch: Inst) -> [Side; 2] {
        [0, 1].map(|index| self.side(Edge { branch, index }))
    }

    fn side(&self, start: Edge) -> Side {
        let Self { func, symbols, graph, .. } = self;
        let loop_of = |block: Block| graph.node_of[block].map(|it| graph.nodes[it].innermost_loop);
        let home = func.layout.inst_block(start.branch).and_then(loop_of);
        let mut side = Side { insts: SmallVec::new(), cost: 0, end: start, next_branch: None };
        let (mut insts, mut total) = (SmallVec::<[Inst; 8]>::new(), 0);
        for _ in 0..MAX_INSTRUCTIONS {
            let block = side.end.target(func);
            if self.edges_into[block] != 1 || func.dfg.num_block_params(block) > 0 {
                break;
            }
            for inst in func.layout.block_insts(block) {
                match func.dfg.insts[inst] {
                    InstructionData::Jump { .. } => {
                        side.insts.extend(insts.drain(..));
                        (side.cost, side.end) = (total, Edge { branch: inst, index: 0 });
                        continue;
                    }
                    InstructionData::Brif { .. } if loop_of(block) == home => {
                        side.next_branch = Some((inst, insts.len(), total));
                        return side;
                    }
                    _ => total += cost(func, symbols, inst),
                }
                insts.push(inst);
                // What follows a loop would be done in each of its iterations.
                if Effect::of(func, symbols, inst) != Effect::Pure
                    || loop_of(block) != home
                    || total > MAX_COST
                    || side.insts.len() + insts.len() > MAX_INSTRUCTIONS
                {
                    return side;
                }
            }
        }
        side
    }

    /// What the selects between two edges' arguments cost. Passing on an older value takes a move
    /// anyway, so only those count that a side computes in place.
    fn selecting_cost(&self, first: &Side, second: &Side, counts_all: bool) -> u32 {
        let func = &*self.func;
        let is_computed = |value: Value| {
            let inst = func.dfg.value_def(value).inst();
            inst.is_some_and(|inst| first.insts.contains(&inst) || second.insts.contains(&inst))
        };
        let pairs = first.end.values(func).zip(second.end.values(func));
        let resolved =
            pairs.map(|pair| <[_; 2]>::from(pair).map(|it| func.dfg.resolve_aliases(it)));
        let differing = resolved.filter(|[left, right]| left != right);
        let counted = differing.filter(|pair| counts_all || pair.iter().any(|&it| is_computed(it)));
        counted.map(|[value, _]| func.dfg.value_type(value).bytes().div_ceil(4)).sum()
    }

    fn speculate(&mut self, insts: &[Inst], branch: Inst) {
        insts.iter().for_each(|&inst| move_before(self.func, inst, branch));
    }

    fn select(&mut self, branch: Inst, [then, otherwise]: &[Side; 2]) -> bool {
        let selects = |counts_all| self.selecting_cost(then, otherwise, counts_all);
        if then.cost + otherwise.cost + selects(false) > MAX_COST || selects(true) > 2 * MAX_COST {
            return false;
        }
        self.speculate(&then.insts, branch);
        self.speculate(&otherwise.insts, branch);
        let (join, condition) = (then.end.target(self.func), operands(self.func, branch)[0]);
        let args = choose(&mut cursor_at(self.func, branch), condition, [then.end, otherwise.end]);
        self.func.replace(branch).jump(join, &block_args(&args));
        self.lose_edge(Edge { branch, index: 0 });
        true
    }

    /// Notes that `edge` has taken the place of two edges into its target.
    fn lose_edge(&mut self, edge: Edge) {
        let join = edge.target(self.func);
        self.edges_into[join] -= 1;
        if self.edges_into[join] == 1 {
            bind_params(self.func, edge);
        }
    }

    /// Where side `inner` leads to a branch that shares a target with the other side.
    fn join_conditions(&mut self, branch: Inst, sides: &[Side; 2], inner: usize) -> bool {
        let (way, outer) = (&sides[inner], &sides[1 - inner]);
        let Some((second, count, spent)) = way.next_branch else { return false };
        let (join, second_sides) = (outer.end.target(self.func), self.sides(second));
        let Some(shared) = second_sides.iter().position(|side| side.end.target(self.func) == join)
        else {
            return false;
        };
        let (to_join, onward) = (&second_sides[shared], Edge { branch: second, index: 1 - shared });
        let selects = self.selecting_cost(outer, to_join, true);
        if spent + outer.cost + to_join.cost + selects > MAX_JOINING_COST {
            return false;
        }
        let tested: SmallVec<[Inst; 8]> =
            self.func.layout.block_insts(way.end.target(self.func)).take(count).collect();
        for insts in [&way.insts, &tested, &outer.insts, &to_join.insts] {
            self.speculate(insts, branch);
        }
        let (target, onward_args) = (onward.target(self.func), onward.args(self.func));
        let mut cursor = cursor_at(self.func, branch);
        let first_holds = takes(&mut cursor, Edge { branch, index: inner });
        let second_holds = takes(&mut cursor, onward);
        let both = cursor.ins().band(first_holds, second_holds);
        let args = choose(&mut cursor, first_holds, [to_join.end, outer.end]);
        self.func.replace(branch).brif(
            both,
            target,
            &block_args(&onward_args),
            join,
            &block_args(&args),
        );
        self.lose_edge(Edge { branch, index: 1 });
        true
    }
}

/// 1 if a `brif` would take this edge, and else 0.
fn takes(cursor: &mut FuncCursor, edge: Edge) -> Value {
    let condition = operands(cursor.func, edge.branch)[0];
    let zero = cursor.zero(cursor.type_of(condition));
    cursor.ins().icmp([IntCC::NotEqual, IntCC::Equal][edge.index], condition, zero)
}

/// The arguments of the first edge if the condition holds, and else those of the second.
fn choose(cursor: &mut FuncCursor, condition: Value, edges: [Edge; 2]) -> Values {
    let [then, otherwise] = edges.map(|edge| edge.args(cursor.func));
    let pick = |pair: (Value, Value)| match <[_; 2]>::from(pair)
        .map(|it| cursor.func.dfg.resolve_aliases(it))
    {
        [then, otherwise] if then == otherwise => then,
        [then, otherwise] => cursor.ins().select(condition, then, otherwise),
    };
    then.into_iter().zip(otherwise).map(pick).collect()
}
