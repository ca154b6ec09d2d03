//! Unrolls small counted loops, which JITs leave to the compiler.
//!
//! In a short loop a wave waits for each load in turn. Unrolled, the loads issue together, and
//! neighbours merge. Copies of whole laps go in front of the loop, and the original blocks stay as
//! the last lap, up to the test that ends it. So whatever uses their values afterwards is unchanged.

mod body;
mod counted;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, Function, Inst, InstBuilder, InstructionData, Opcode, Value,
};
use smallvec::SmallVec;

use crate::ir::edit::{Emit, Values, cursor_at};
use crate::ir::symbols::Symbols;
use body::{Arguments, Body, Copied};
use counted::{CountedLoop, Predecessors, arguments, destinations};

/// The most that all laps may cost for a loop to vanish, and several for it to get a longer body.
const WHOLE_COST: i64 = 300;
const PARTIAL_COST: i64 = 192;
/// The most that all copies in a kernel may cost, which keeps compile time linear.
const KERNEL_COST: i64 = 2048;
/// How deep a nest of loops may be for all of it to unroll.
const ROUNDS: usize = 3;

struct Plan {
    lp: CountedLoop,
    body: Body,
    /// How many laps one of the new loop does, if a loop is left.
    factor: Option<i64>,
}

impl Plan {
    fn new(func: &Function, symbols: &Symbols, lp: CountedLoop) -> Option<Self> {
        let laps = lp.counter.laps;
        // A loop that tests at its bottom has most likely been through an optimiser already.
        let tests_at_top = lp.before_test < lp.blocks.len();
        let whole_limit = WHOLE_COST / (laps + i64::from(!tests_at_top)).max(1);
        let limit = whole_limit.max(if tests_at_top { PARTIAL_COST / 2 } else { 0 });
        let body = Body::of(func, symbols, &lp, limit)?;
        let fits = |&factor: &i64| factor * body.cost <= PARTIAL_COST && factor * 2 <= laps;
        let factor = match body.cost <= whole_limit {
            true => None,
            false => Some([8, 4, 2].into_iter().find(fits).filter(|_| tests_at_top)?),
        };
        Some(Self { lp, body, factor })
    }

    /// How many laps are copied without a loop around them.
    fn straight_laps(&self) -> i64 {
        self.factor.map_or(self.lp.counter.laps, |factor| self.lp.counter.laps % factor)
    }

    fn cost(&self) -> i64 {
        (self.straight_laps() + self.factor.unwrap_or(0)) * self.body.cost
    }
}

pub(crate) fn has_work(func: &Function, symbols: &Symbols) -> bool {
    let predecessors = counted::predecessors(func);
    let mut loops =
        func.layout.blocks().filter_map(|at| CountedLoop::find(func, &predecessors, at));
    loops.any(|lp| Plan::new(func, symbols, lp).is_some())
}

/// Every block must be reachable.
pub(crate) fn run(func: &mut Function, symbols: &Symbols) {
    let mut allowance = KERNEL_COST;
    for _ in 0..ROUNDS {
        let mut predecessors = counted::predecessors(func);
        let mut any_vanished = false;
        for block in func.layout.blocks().collect::<Vec<_>>() {
            let lp = CountedLoop::find(func, &predecessors, block);
            let plan = lp.and_then(|lp| Plan::new(func, symbols, lp));
            if let Some(plan) = plan.filter(|plan| plan.cost() <= allowance) {
                allowance -= plan.cost();
                any_vanished |= plan.factor.is_none();
                unroll(func, &mut predecessors, plan);
            }
        }
        if !any_vanished {
            return;
        }
    }
}

fn unroll(func: &mut Function, predecessors: &mut Predecessors, mut plan: Plan) {
    let (header, counter) = (plan.lp.header(), plan.lp.counter);
    let mut entry = jump_of_its_own(func, predecessors, plan.lp.entry, header);
    for &inst in &plan.body.invariant {
        func.layout.remove_inst(inst);
        func.layout.insert_inst(inst, entry);
    }
    let mut args: Arguments =
        arguments(func, entry, header).into_iter().map(Copied::Value).collect();
    let mut cursor = cursor_at(func, entry);
    for _ in 0..plan.straight_laps() {
        args = plan.body.copy(&mut cursor, &args);
    }
    if let Some(factor) = plan.factor {
        (entry, args) = emit_loop(func, predecessors, &mut plan, entry, &args, factor);
    }
    args[counter.index] = Copied::Constant(counter.after(counter.laps));
    let values = plan.body.values(&mut cursor_at(func, entry), &args);
    func.replace(entry).jump(header, &block_args(&values));

    // What is left of the loop runs once, and leaves.
    let CountedLoop { blocks, before_test, test, exit, .. } = plan.lp;
    let destination = destinations(func, test)[exit];
    func.dfg.insts[test] = InstructionData::Jump { opcode: Opcode::Jump, destination };
    for &block in &blocks[before_test..] {
        while let Some(inst) = func.layout.first_inst(block) {
            func.layout.remove_inst(inst);
        }
        func.layout.remove_block(block);
    }
    predecessors[header] = SmallVec::from_elem(entry, 1);
    join_following_blocks(func, predecessors, entry);
}

/// Makes `entry` go to a new loop. Returns the jump from there to the old one, and its arguments.
fn emit_loop(
    func: &mut Function,
    predecessors: &mut Predecessors,
    plan: &mut Plan,
    entry: Inst,
    initial: &[Copied],
    factor: i64,
) -> (Inst, Arguments) {
    let (header, counter) = (plan.lp.header(), plan.lp.counter);
    let [repeated, after] = [(); 2].map(|()| func.dfg.make_block());
    func.layout.insert_block(repeated, header);
    func.layout.insert_block(after, header);
    let initial = plan.body.values(&mut cursor_at(func, entry), initial);
    func.replace(entry).jump(repeated, &block_args(&initial));
    let mut param = |&like: &Value| {
        func.stencil.dfg.append_block_param(repeated, func.stencil.dfg.value_type(like))
    };
    let params: Values = initial.iter().map(&mut param).collect();

    let mut cursor = FuncCursor::new(func).at_bottom(repeated);
    let (count, end) = (params[counter.index], counter.after(counter.laps));
    // The mask changes nothing. It tells the rules that sums of the counter don't wrap.
    let bounded = cursor.ins().band_imm_u(count, i64::MAX >> (end.leading_zeros() - 1));
    let mut args: Arguments = params.iter().copied().map(Copied::Value).collect();
    for lap in 0..factor {
        args[counter.index] = Copied::Value(cursor.ins().iadd_imm_u(bounded, lap * counter.step));
        args = plan.body.copy(&mut cursor, &args);
    }
    let next = cursor.ins().iadd_imm_u(count, factor * counter.step);
    args[counter.index] = Copied::Value(next);
    let values = plan.body.values(&mut cursor, &args);
    let end = cursor.integer(cursor.type_of(count), end);
    let goes_on = cursor.ins().icmp(IntCC::NotEqual, next, end);
    let test = cursor.ins().brif(goes_on, repeated, &block_args(&values), after, &[]);
    predecessors[repeated].extend([entry, test]);
    predecessors[after].push(test);
    cursor.goto_bottom(after);
    (cursor.ins().jump(header, &[]), args)
}

fn block_args(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| value.into()).collect()
}

/// Splits the edge from `branch` to `target`, unless it is a plain jump already.
fn jump_of_its_own(
    func: &mut Function,
    predecessors: &mut Predecessors,
    branch: Inst,
    target: Block,
) -> Inst {
    if let InstructionData::Jump { .. } = func.dfg.insts[branch] {
        return branch;
    }
    let (block, args) = (func.dfg.make_block(), arguments(func, branch, target));
    func.layout.insert_block(block, target);
    predecessors[block].push(branch);
    let dfg = &mut func.stencil.dfg;
    for call in
        dfg.insts[branch].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)
    {
        if call.block(&dfg.value_lists) == target {
            *call = BlockCall::new(block, [], &mut dfg.value_lists);
        }
    }
    FuncCursor::new(func).at_bottom(block).ins().jump(target, &block_args(&args))
}

/// Appends to the block of `jump` those that only continue it, since loads merge within a block.
fn join_following_blocks(func: &mut Function, predecessors: &Predecessors, mut jump: Inst) {
    let joined = func.layout.inst_block(jump).expect("the jump is in a block");
    while let InstructionData::Jump { destination, .. } = func.dfg.insts[jump]
        && let block = destination.block(&func.dfg.value_lists)
        && predecessors[block].len() == 1
    {
        let (args, params) = (arguments(func, jump, block), func.dfg.detach_block_params(block));
        for (index, arg) in args.into_iter().enumerate() {
            let param = params.as_slice(&func.dfg.value_lists)[index];
            func.dfg.change_to_alias(param, arg);
        }
        func.layout.remove_inst(jump);
        while let Some(inst) = func.layout.first_inst(block) {
            func.layout.remove_inst(inst);
            func.layout.append_inst(inst, joined);
            jump = inst;
        }
        func.layout.remove_block(block);
    }
}
