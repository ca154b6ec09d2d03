//! A loop's body: what one lap of it costs, and how to copy it.
//!
//! Copies are folded as they are made. Every instruction costs time in each later pass, and most of
//! an unoptimised body only computes addresses from the counter.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::counted::{CountedLoop, arguments};
use crate::GpuOp;
use crate::analysis::arithmetic::constant;
use crate::gpu::Effect;
use crate::ir::edit::{Emit, Values, operands};
use crate::ir::symbols::Symbols;

/// Roughly how many instructions a division or a math function becomes.
const LONG_OPERATION: i64 = 16;

/// What a value of the loop is in one copy.
#[derive(Clone, Copy)]
pub(super) enum Copied {
    Value(Value),
    /// Sign-extended. It becomes an instruction only if something needs it.
    Constant(i64),
}

pub(super) type Arguments = SmallVec<[Copied; 8]>;

pub(super) struct Body {
    /// These give the same result in every lap, and have no effect.
    pub invariant: Vec<Inst>,
    varying: Vec<Inst>,
    /// About how many machine instructions a lap takes once the counter is a constant.
    pub cost: i64,
    params: Values,
    next: Values,
    copies: FxHashMap<Value, Copied>,
}

impl Body {
    /// None if a lap costs more than `limit`.
    pub fn of(func: &Function, symbols: &Symbols, lp: &CountedLoop, limit: i64) -> Option<Self> {
        let params = Values::from_slice(func.dfg.block_params(lp.header()));
        let mut changing: FxHashSet<Value> = params.iter().copied().collect();
        let mut counted = FxHashSet::from_iter([params[lp.counter.index]]);
        let (mut invariant, mut varying, mut cost) = (Vec::new(), Vec::new(), 1);
        for inst in lp.body(func) {
            let (args, results) = (operands(func, inst), func.dfg.inst_results(inst));
            if is_pure(func, symbols, inst) && !args.iter().any(|arg| changing.contains(arg)) {
                invariant.push(inst);
                continue;
            }
            varying.push(inst);
            changing.extend(results);
            let is_known = |arg: &Value| counted.contains(arg) || constant(func, *arg).is_some();
            match func.dfg.insts[inst].opcode() {
                _ if args.iter().all(is_known) && fold(func, inst, [0, 0]).is_some() => {
                    counted.insert(results[0]);
                }
                // The sum is likely to become an offset, and the choice to vanish.
                Opcode::Iadd if args.iter().any(|arg| counted.contains(arg)) => {}
                Opcode::Select if counted.contains(&args[0]) => {}
                _ => cost += weight(func, symbols, inst),
            }
            // What costs nothing still takes time to copy.
            if cost.max(varying.len() as i64 / 4) > limit {
                return None;
            }
        }
        let (cost, next) =
            (cost.max(varying.len() as i64 / 4), arguments(func, lp.latch, lp.header()));
        Some(Self { invariant, varying, cost, params, next, copies: FxHashMap::default() })
    }

    /// Emits one lap that starts with `args`, and returns what the next one starts with.
    pub fn copy(&mut self, cursor: &mut FuncCursor, args: &[Copied]) -> Arguments {
        self.copies.extend(self.params.iter().copied().zip(args.iter().copied()));
        for index in 0..self.varying.len() {
            let inst = self.varying[index];
            if let Some(result) = self.simplify(cursor.func, inst) {
                self.copies.insert(cursor.func.dfg.first_result(inst), result);
                continue;
            }
            let mut args = operands(cursor.func, inst);
            for arg in &mut args {
                *arg = self.copy_of(*arg).to_value(cursor, *arg);
            }
            let (copy, location) = (cursor.func.dfg.clone_inst(inst), cursor.func.srcloc(inst));
            cursor.func.dfg.inst_args_mut(copy).copy_from_slice(&args);
            cursor.insert_inst(copy);
            if !location.is_default() {
                cursor.func.set_srcloc(copy, location);
            }
            let [old, new] = [inst, copy].map(|inst| cursor.func.dfg.inst_results(inst));
            self.copies.extend(old.iter().zip(new).map(|(&old, &new)| (old, Copied::Value(new))));
        }
        self.next.iter().map(|&value| self.copy_of(value)).collect()
    }

    /// `args` as values for the header's parameters.
    pub fn values(&self, cursor: &mut FuncCursor, args: &[Copied]) -> Values {
        args.iter().zip(&self.params).map(|(arg, &param)| arg.to_value(cursor, param)).collect()
    }

    fn copy_of(&self, value: Value) -> Copied {
        self.copies.get(&value).copied().unwrap_or(Copied::Value(value))
    }

    fn simplify(&self, func: &Function, inst: Inst) -> Option<Copied> {
        let args = operands(func, inst);
        let number = |index: usize| match self.copy_of(*args.get(index)?) {
            Copied::Constant(number) => Some(number),
            Copied::Value(value) => constant(func, value),
        };
        if func.dfg.insts[inst].opcode() == Opcode::Select {
            return Some(self.copy_of(args[if number(0)? != 0 { 1 } else { 2 }]));
        }
        let numbers = [number(0)?, number(args.len() - 1)?];
        fold(func, inst, numbers).map(Copied::Constant)
    }
}

impl Copied {
    fn to_value(self, cursor: &mut FuncCursor, original: Value) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Constant(number) => cursor.integer(cursor.type_of(original), number),
        }
    }
}

fn is_pure(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    match symbols.op_of(func, inst) {
        Some(op) => op.effect() == Effect::Pure,
        None => !crate::opt::dead_code::has_effect(func, symbols, inst),
    }
}

fn weight(func: &Function, symbols: &Symbols, inst: Inst) -> i64 {
    use Opcode::{Fdiv, Sdiv, Sqrt, Srem, Udiv, Urem};
    let is_long = matches!(func.dfg.insts[inst].opcode(), Fdiv | Sqrt | Sdiv | Udiv | Srem | Urem)
        || matches!(
            symbols.op_of(func, inst),
            Some(GpuOp::Math(_) | GpuOp::Reduce(_) | GpuOp::Scan(_) | GpuOp::ExclusiveScan(_))
        );
    let values = func.dfg.inst_results(inst).iter().chain(func.dfg.inst_args(inst));
    let bytes = values.map(|&value| func.dfg.value_type(value).bytes()).max().unwrap_or(0);
    i64::from(bytes.div_ceil(16).max(1)) * if is_long { LONG_OPERATION } else { 1 }
}

/// The result of `inst` on sign-extended constants, for the operations that addresses are made of.
fn fold(func: &Function, inst: Inst, [left, right]: [i64; 2]) -> Option<i64> {
    let (&[result], &[operand, ..]) = (func.dfg.inst_results(inst), func.dfg.inst_args(inst))
    else {
        return None;
    };
    let [from, to] = [operand, result].map(|value| func.dfg.value_type(value));
    if !(from.is_int() && to.is_int() && from.bits().max(to.bits()) <= 64) {
        return None;
    }
    let unsigned = (left as u64) << (64 - from.bits()) >> (64 - from.bits());
    let amount = right as u32 % from.bits();
    let number = match func.dfg.insts[inst] {
        InstructionData::IntCompare { cond: IntCC::Equal, .. } => (left == right).into(),
        InstructionData::IntCompare { cond: IntCC::NotEqual, .. } => (left != right).into(),
        InstructionData::IntCompare { cond: IntCC::SignedLessThan, .. } => (left < right).into(),
        // Sign extension keeps the unsigned order.
        InstructionData::IntCompare { cond: IntCC::UnsignedLessThan, .. } => {
            ((left as u64) < right as u64).into()
        }
        data => match data.opcode() {
            Opcode::Iadd => left.wrapping_add(right),
            Opcode::Isub => left.wrapping_sub(right),
            Opcode::Imul => left.wrapping_mul(right),
            Opcode::Band => left & right,
            Opcode::Bor => left | right,
            Opcode::Ishl => left << amount,
            Opcode::Ushr => (unsigned >> amount) as i64,
            Opcode::Sextend | Opcode::Ireduce => left,
            Opcode::Uextend => unsigned as i64,
            _ => return None,
        },
    };
    Some(number << (64 - to.bits()) >> (64 - to.bits()))
}
