//! Makes one atomic update of a wave's, where all its lanes update one address.
//!
//! The hardware would carry them out one at a time, and a compare-and-swap loop would go round once
//! for each lane. Instead the lanes combine their operands, and the first updates memory. Each then
//! works out what it would have seen, had they gone in order. Waits and cache operations are the
//! whole wave's, so that lane releases and acquires for all.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, Opcode, Type, Value};

use crate::analysis::graph::{Graph, Node};
use crate::analysis::locations::Locations;
use crate::analysis::pointers::{Pointers, Space};
use crate::analysis::uniformity::{Uniformity, Variation};
use crate::ir::context::Context;
use crate::ir::edges::normalise;
use crate::ir::edit::{Emit, cursor_at, definition, instructions, is_big_endian, resolve_aliases};
use crate::ir::memory::{Action, MemoryInst};
use crate::ir::symbols::Symbols;
use crate::ir::update;
use crate::{AtomicOp, GpuOp, Kernel, Mode, ReduceOp};

/// How many instructions deep to look for a lane's number in a condition.
const SEARCH_DEPTH: u32 = 4;

#[derive(Clone, Copy)]
struct Update {
    inst: Inst,
    op: AtomicOp,
    /// How the operands of several lanes make one.
    reduction: ReduceOp,
    operand: Value,
    has_uniform_operand: bool,
}

pub(crate) fn run(cx: &mut Context, locations: &mut Locations) -> bool {
    let pointers = &locations.pointers;
    let (subject, mut uniformity) = (cx.subject(), Uniformity::default());
    uniformity.compute(cx.func, cx.graph, |inst| Variation::of(subject, pointers, inst));
    let Context { func, symbols, kernel, graph, .. } = cx;
    let updates = Finder { func, symbols, kernel, graph, pointers, uniformity }.updates();
    if updates.is_empty() {
        return false;
    }
    let mut used = EntitySet::new();
    used.extend(instructions(func).flat_map(|inst| func.dfg.inst_values(inst)));
    // Splitting a block moves what follows, so going backwards moves each instruction once.
    for &update in updates.iter().rev() {
        let is_used = used.contains(func.dfg.first_result(update.inst));
        let ty = func.dfg.value_type(update.operand);
        Combiner { cursor: cursor_at(func, update.inst), symbols, update, ty }.rewrite(is_used);
    }
    resolve_aliases(func);
    normalise(func, graph);
    locations.invalidate();
    true
}

struct Finder<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    kernel: &'a Kernel,
    graph: &'a Graph,
    pointers: &'a Pointers,
    uniformity: Uniformity,
}

impl Finder<'_> {
    /// Those that can be combined, and are worth it, in the graph's order.
    fn updates(&self) -> Vec<Update> {
        let (mut updates, mut has_few_lanes) = (Vec::new(), SecondaryMap::<Node, bool>::new());
        has_few_lanes[Graph::ENTRY] = self.kernel.max_workgroup_size() == 1;
        for (node, data) in &self.graph.nodes {
            has_few_lanes[node] = has_few_lanes[data.dominator] || self.is_for_chosen_lanes(node);
            if let Some(block) = data.block.filter(|_| !has_few_lanes[node]) {
                let insts = self.func.layout.block_insts(block);
                updates.extend(insts.filter_map(|inst| self.update(node, inst)));
            }
        }
        updates
    }

    fn update(&self, node: Node, inst: Inst) -> Option<Update> {
        let Self { func, symbols, .. } = *self;
        let MemoryInst { address, action: Action::Update(op, operand), in_buffer: None, .. } =
            MemoryInst::of(func, symbols, inst)?
        else {
            return None;
        };
        let (access, ty) = (self.pointers.access(inst), func.dfg.value_type(operand));
        let is_uniform = |value| self.uniformity.is_uniform(self.graph, value, node);
        // Each lane has its own scratch memory at one address.
        let is_one_place = is_uniform(address) && !access.may_be_scratch;
        let is_volatile = matches!(symbols.op_of(func, inst), Some(GpuOp::VolatileAtomicRmw(..)));
        let types: &[Type] = if op.is_float() { &[F32, F64] } else { &[I8, I16, I32, I64] };
        if !is_one_place || is_volatile || is_big_endian(func, inst) || !types.contains(&ty) {
            return None;
        }
        let (reduction, has_uniform_operand) = (self.reduction(op)?, is_uniform(operand));
        // DPP has no 64-bit operations, and going round by way of LDS takes longer than its atomic.
        let pays = has_uniform_operand || ty != I64 || access.space != Space::Lds;
        pays.then_some(Update { inst, op, reduction, operand, has_uniform_operand })
    }

    fn reduction(&self, op: AtomicOp) -> Option<ReduceOp> {
        Some(match op {
            AtomicOp::Add | AtomicOp::Sub => ReduceOp::Add,
            AtomicOp::And => ReduceOp::And,
            AtomicOp::Or => ReduceOp::Or,
            AtomicOp::Xor => ReduceOp::Xor,
            AtomicOp::Smin => ReduceOp::Smin,
            AtomicOp::Smax => ReduceOp::Smax,
            AtomicOp::Umin => ReduceOp::Umin,
            AtomicOp::Umax => ReduceOp::Umax,
            AtomicOp::Fmin => ReduceOp::Fmin,
            AtomicOp::Fmax => ReduceOp::Fmax,
            // A sum of the operands rounds as no order of the lanes' own additions would.
            AtomicOp::Fadd | AtomicOp::FlushingFadd
                if self.kernel.has_mode(Mode::ReassociateAtomics) =>
            {
                ReduceOp::Fadd
            }
            _ => return None,
        })
    }

    /// Whether `node` is the inside of something like `if (lane_id == 0)`, where the kernel has
    /// done the combining itself.
    fn is_for_chosen_lanes(&self, node: Node) -> bool {
        let above = &self.graph.nodes[self.graph.nodes[node].dominator];
        let brif = above.block.and_then(|block| self.func.layout.last_inst(block));
        match (above.terminator.targets(), brif) {
            (&[then, otherwise], Some(brif)) if node == then || node == otherwise => {
                let condition = self.func.dfg.inst_args(brif)[0];
                self.chooses_lanes(node, condition, node == then, SEARCH_DEPTH)
            }
            _ => false,
        }
    }

    /// Whether only a chosen few lanes find `condition` to be as `holds` says.
    fn chooses_lanes(&self, node: Node, condition: Value, holds: bool, depth: u32) -> bool {
        let is_uniform = |value| self.uniformity.is_uniform(self.graph, value, node);
        let data = definition(self.func, condition).map(|(inst, _)| self.func.dfg.insts[inst]);
        match data {
            _ if !holds && self.numbers_lanes(condition, depth) => true,
            Some(InstructionData::IntCompare { cond, args: [left, right], .. }) => {
                let picks = |lane, chosen| self.numbers_lanes(lane, depth) && is_uniform(chosen);
                cond == if holds { IntCC::Equal } else { IntCC::NotEqual }
                    && (picks(left, right) || picks(right, left))
            }
            Some(InstructionData::Binary { opcode, args }) if depth > 0 => {
                opcode == if holds { Opcode::Band } else { Opcode::Bor }
                    && args.iter().any(|&part| self.chooses_lanes(node, part, holds, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether `value` is a lane's or a work-item's number, a remainder of one, or a sum with one.
    fn numbers_lanes(&self, value: Value, depth: u32) -> bool {
        use Opcode::{Band, Bor, Iadd, Ireduce, Sextend, Uextend, Urem};
        let Some((inst, opcode)) = definition(self.func, value) else { return false };
        let from_operand = || {
            let mut operands = self.func.dfg.inst_args(inst).iter();
            depth > 0 && operands.any(|&operand| self.numbers_lanes(operand, depth - 1))
        };
        match self.symbols.operation(self.func, inst) {
            Some(GpuOp::LaneId | GpuOp::WorkitemId(crate::Axis::X) | GpuOp::Mbcnt) => true,
            _ => {
                matches!(opcode, Band | Bor | Iadd | Ireduce | Sextend | Uextend | Urem)
                    && from_operand()
            }
        }
    }
}

struct Combiner<'a> {
    cursor: FuncCursor<'a>,
    symbols: &'a mut Symbols,
    update: Update,
    ty: Type,
}

/// What the active lanes below this one have done to memory.
struct Earlier {
    /// Their operands as one.
    operand: Value,
    /// How many they are, unless with none of them the operand changes nothing anyway.
    count: Option<Value>,
}

impl Combiner<'_> {
    fn rewrite(mut self, is_used: bool) {
        let always = self.cursor.integer(I8, 1);
        let active = self.op(GpuOp::Ballot, &[always], I64);
        let rank = self.op(GpuOp::Mbcnt, &[active], I32);
        let (total, earlier) = match self.update.has_uniform_operand {
            true => self.repeat_operand(active, is_used.then_some(rank)),
            false => self.gather_operands(active, is_used.then_some(rank)),
        };

        let (inst, func) = (self.update.inst, &mut *self.cursor.func);
        let head = func.layout.pp_block(inst.into());
        let next = func.layout.next_inst(inst).expect("a block ends in a terminator");
        let [first_lane, tail] = [(); 2].map(|()| func.dfg.make_block());
        func.layout.split_block(tail, next);
        func.layout.split_block(first_lane, inst);
        func.dfg.inst_args_mut(inst)[1] = total;
        let result = func.dfg.first_result(inst);
        let old = earlier.is_some().then(|| func.dfg.replace_result(result, self.ty).into());

        self.cursor.goto_bottom(head);
        let unread = earlier.is_some().then(|| self.cursor.zero(self.ty).into());
        self.cursor.ins().brif(rank, tail, &unread, first_lane, &[]);
        self.cursor.goto_bottom(first_lane);
        self.cursor.ins().jump(tail, &old);
        if let Some(earlier) = earlier {
            let old = self.cursor.func.dfg.append_block_param(tail, self.ty);
            self.cursor.goto_inst(next);
            let old = self.op(GpuOp::ReadFirstLane, &[old], self.ty);
            let seen =
                update::apply(&mut self.cursor, self.symbols, self.update.op, old, earlier.operand);
            let seen =
                earlier.count.map_or(seen, |count| self.cursor.ins().select(count, seen, old));
            self.cursor.func.dfg.change_to_alias(result, seen);
        }
    }

    fn op(&mut self, op: GpuOp, args: &[Value], ty: Type) -> Value {
        self.cursor.op(self.symbols, op, args, ty)
    }

    /// The wave's operand from one that every lane has and, given this lane's rank, the earlier lanes'.
    fn repeat_operand(&mut self, active: Value, rank: Option<Value>) -> (Value, Option<Earlier>) {
        let count = self.cursor.ins().popcnt(active);
        let count = self.cursor.ins().ireduce(I32, count);
        let starts_from_zero = matches!(self.update.reduction, ReduceOp::Add | ReduceOp::Xor);
        let total = self.times(count);
        let earlier = |rank| Earlier {
            operand: self.times(rank),
            count: (!starts_from_zero).then_some(rank),
        };
        (total, rank.map(earlier))
    }

    /// The operand that does the work of `count` equal ones, if that is at least one.
    fn times(&mut self, mut count: Value) -> Value {
        let (cursor, Update { reduction, operand, .. }) = (&mut self.cursor, self.update);
        if reduction == ReduceOp::Xor {
            count = cursor.ins().band_imm_u(count, 1);
        }
        match reduction {
            ReduceOp::Add | ReduceOp::Xor => {
                let count = cursor.resize(self.ty, count, false);
                cursor.ins().imul(operand, count)
            }
            ReduceOp::Fadd => {
                let count = cursor.ins().fcvt_from_uint(self.ty, count);
                if is_one(cursor.func, operand) { count } else { cursor.ins().fmul(operand, count) }
            }
            _ => operand,
        }
    }

    /// The same from operands that differ.
    fn gather_operands(&mut self, active: Value, rank: Option<Value>) -> (Value, Option<Earlier>) {
        let (ty, Update { reduction, mut operand, .. }) = (self.ty, self.update);
        let ignores_nans = matches!(reduction, ReduceOp::Fmin | ReduceOp::Fmax);
        if ignores_nans {
            // A signalling NaN would make a NaN of the number that it meets.
            operand = self.op(GpuOp::Fcanonicalize, &[operand], ty);
        }
        let Some(mut count) = rank else {
            return (self.op(GpuOp::Reduce(reduction), &[operand], ty), None);
        };
        if ignores_nans {
            // The scan of nothing but NaNs may be an infinity.
            let is_number = self.cursor.ins().fcmp(FloatCC::Ordered, operand, operand);
            let numbers = self.op(GpuOp::Ballot, &[is_number], I64);
            count = self.op(GpuOp::Mbcnt, &[numbers], I32);
        }
        let earlier = self.op(GpuOp::ExclusiveScan(reduction), &[operand], ty);
        let total = match ty.is_int() {
            true => self.last_lanes_total(active, earlier),
            // A float scan starts from a number, which would hide a NaN or the sign of a zero.
            false => self.op(GpuOp::Reduce(reduction), &[operand], ty),
        };
        (total, Some(Earlier { operand: earlier, count: ty.is_float().then_some(count) }))
    }

    /// Finishes an exclusive scan, which is quicker than a reduction besides.
    fn last_lanes_total(&mut self, active: Value, earlier: Value) -> Value {
        let Update { op, operand, .. } = self.update;
        let op = if op == AtomicOp::Sub { AtomicOp::Add } else { op };
        let so_far = update::apply(&mut self.cursor, self.symbols, op, earlier, operand);
        let lanes_above = self.cursor.ins().clz(active);
        let lanes_above = self.cursor.ins().ireduce(I32, lanes_above);
        let last = self.cursor.ins().bxor_imm_u(lanes_above, 63);
        self.op(GpuOp::Broadcast, &[so_far, last], self.ty)
    }
}

fn is_one(func: &Function, float: Value) -> bool {
    match definition(func, float).map(|(inst, _)| func.dfg.insts[inst]) {
        Some(InstructionData::UnaryIeee32 { imm, .. }) => imm.bits() == 1_f32.to_bits(),
        Some(InstructionData::UnaryIeee64 { imm, .. }) => imm.bits() == 1_f64.to_bits(),
        _ => false,
    }
}
