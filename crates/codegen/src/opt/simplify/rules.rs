//! The compiled rules of `isle/simplify`, and the terms that they declare `extern`.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Offset32, Uimm8};
use cranelift_codegen::ir::types::{F32, F64, I8, I32, I64};
use cranelift_codegen::ir::{
    BlockCall, Endianness, Inst, InstructionData, MemFlags, MemFlagsData, Opcode, Type, Value,
    ValueList,
};

use super::Walk;
use super::constants::encode_float;
use super::division::Reciprocal;
use crate::GpuOp;
use crate::analysis::ranges::{Range, width_of};
use crate::ir::division::Division;
use crate::ir::edit::definition;
#[cfg(feature = "rule-coverage")]
use crate::ir::isle::log;
use crate::ir::isle::{BlockArray2, ValueArray2, ValueArray3, ValueSlice, clif_terms, terms};
use crate::ir::promises::NoWrap;

#[cfg(test)]
pub(super) use generated::Context;
pub(super) use generated::constructor_simplify;

#[allow(clippy::all, dead_code, irrefutable_let_patterns, non_camel_case_types, non_snake_case)]
#[allow(unreachable_code, unreachable_patterns, unused_imports, unused_mut, unused_variables)]
mod generated {
    extern crate alloc;
    include!(concat!(env!("OUT_DIR"), "/simplify.rs"));
}

/// How many insertions are looked through for one lane.
const MAX_INSERTIONS: usize = 64;

impl generated::Context for Walk<'_, '_> {
    clif_terms!(this => this.cx.func);

    // What is known.
    terms! { this;
        def_inst(value: Value) -> Option<Inst> = this.cx.func.dfg.value_def(value).inst();
        integer(ty: Type) -> Option<i64> = width_of(ty).map(i64::from);
        scalar_type(ty: Type) -> Option<Type> = (!ty.is_vector()).then_some(ty);
        constant_value(value: Value) -> Option<i64> = this.range(value).constant();
        scalar_bits(value: Value) -> Option<i64> = this.bits_of(value).map(|bits| bits as i64);
        known_truth(value: Value) -> Option<bool> = this.range(value).truth();
        is_between(value: Value, least: i64, greatest: i64) -> bool = this.range(value).is_within(least, greatest);
        possible_bits(value: Value) -> i64 = !this.range(value).zeros as i64;
        certain_bits(value: Value) -> i64 = this.range(value).ones as i64;
        always(condition: &IntCC, left: Value, right: Value) -> bool =
            this.range(left).compare(*condition, this.range(right)) == Some(true);
        promise(inst: Inst) -> NoWrap = this.cx.symbols.promises.no_wrap[inst];
        division(inst: Inst) -> Option<(Type, bool, bool, Value, Value)> = {
            let Division { is_signed, is_remainder, .. } = Division::of(this.cx.func, this.cx.symbols, inst)?;
            let &[dividend, divisor] = this.cx.func.dfg.inst_args(inst) else { return None };
            Some((this.cx.func.dfg.value_type(dividend), is_signed, is_remainder, dividend, divisor))
        };
    }

    // Numbers and conditions.
    terms! { this;
        bits_and(left: i64, right: i64) -> i64 = left & right;
        bits_or(left: i64, right: i64) -> i64 = left | right;
        bits_xor(left: i64, right: i64) -> i64 = left ^ right;
        complement(condition: &IntCC) -> IntCC = condition.complement();
        float_complement(condition: &FloatCC) -> FloatCC = condition.complement();
        no_promise() -> NoWrap = NoWrap::empty();
        promised_by_both(first: NoWrap, second: NoWrap) -> NoWrap = first & second;
        signed_promise(promise: NoWrap) -> NoWrap = promise & NoWrap::SIGNED;
        promise_if(holds: bool, promise: NoWrap) -> NoWrap = if holds { promise } else { NoWrap::empty() };
        fits(opcode: &Opcode, ty: Type, left: i64, right: i64) -> bool = {
            let exact = match opcode {
                Opcode::Iadd => left.checked_add(right),
                Opcode::Isub => left.checked_sub(right),
                _ => left.checked_mul(right),
            };
            exact.is_some_and(|number| Range::exactly(number).fits(ty.bits()))
        };
        unsigned_reciprocal(dividend: Value, divisor: i64) -> Reciprocal = {
            let bits = this.cx.func.dfg.value_type(dividend).bits();
            let (_, greatest) = this.range(dividend).unsigned(bits).unsigned_bounds();
            Reciprocal::unsigned(bits, divisor as u64, greatest)
        };
        signed_reciprocal(dividend: Value, divisor: i64) -> Reciprocal =
            Reciprocal::signed(this.cx.func.dfg.value_type(dividend).bits(), divisor as u64);
        exact_inverse(value: Value) -> Option<i64> = {
            let number = this.float_of(value).filter(|number| number.is_normal() && number.to_bits() << 12 == 0)?;
            this.exactly(this.cx.func.dfg.value_type(value), number.recip())
        };
        minus_one(value: Value) -> Option<()> = (this.float_of(value)? == -1.0).then_some(());
        narrowed_float(ty: Type, value: Value) -> Option<i64> = this.exactly(ty, this.float_of(value)?);
    }

    // New instructions.
    terms! { this;
        number(ty: Type, bits: i64) -> Value = this.constant(ty, bits as u64);
        promising(promise: NoWrap, opcode: &Opcode, left: Value, right: Value) -> Value = {
            let data = InstructionData::Binary { opcode: *opcode, args: [left, right] };
            this.make(this.cx.func.dfg.value_type(left), data, promise)
        };
        unary(opcode: &Opcode, ty: Type, arg: Value) -> Value =
            this.make(ty, InstructionData::Unary { opcode: *opcode, arg }, NoWrap::empty());
        ternary(opcode: &Opcode, first: Value, second: Value, third: Value) -> Value = {
            let data = InstructionData::Ternary { opcode: *opcode, args: [first, second, third] };
            this.make(this.cx.func.dfg.value_type(second), data, NoWrap::empty())
        };
        compare(cond: &IntCC, left: Value, right: Value) -> Value = {
            let data = InstructionData::IntCompare { opcode: Opcode::Icmp, args: [left, right], cond: *cond };
            this.make(this.cx.func.dfg.value_type(left), data, NoWrap::empty())
        };
        compare_floats(cond: &FloatCC, left: Value, right: Value) -> Value = {
            let data = InstructionData::FloatCompare { opcode: Opcode::Fcmp, args: [left, right], cond: *cond };
            this.make(this.cx.func.dfg.value_type(left), data, NoWrap::empty())
        };
        reinterpret(ty: Type, value: Value) -> Value = this.bitcast(ty, value);
        find_lane(vector: Value, lane: i64) -> Option<Value> = this.lane(vector, lane as u8);
        divide_unsigned_like(model: Inst, dividend: Value, divisor: Value) -> Value = {
            let (func, symbols) = (&mut *this.cx.func, &mut *this.cx.symbols);
            let division = Division::of(func, symbols, model).expect("the rule matched a division");
            let (ty, args) = (func.dfg.value_type(dividend), [dividend, divisor]);
            let data = match (Division { is_signed: false, ..division }).spelling(symbols) {
                Ok(opcode) => InstructionData::Binary { opcode, args },
                Err(op) => InstructionData::Call {
                    opcode: Opcode::Call,
                    func_ref: symbols.import(func, op, &[ty; 2], Some(ty)),
                    args: ValueList::from_slice(&args, &mut func.dfg.value_lists),
                },
            };
            this.make(ty, data, NoWrap::empty())
        };
    }
}

impl Walk<'_, '_> {
    #[inline]
    fn range(&self, value: Value) -> Range {
        self.cx.ranges.of(self.cx.func, value)
    }

    /// The bits of the `f32` or `f64` that is this very number.
    fn exactly(&self, ty: Type, number: f64) -> Option<i64> {
        let is_exact = ty == F64 || ty == F32 && f64::from(number as f32) == number;
        encode_float(ty, number).filter(|_| is_exact).map(|bits| bits as i64)
    }

    fn bitcast(&mut self, ty: Type, arg: Value) -> Value {
        let little = MemFlagsData::new().with_endianness(Endianness::Little);
        let flags = self.cx.func.dfg.mem_flags.insert_unchecked(little);
        self.make(
            ty,
            InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, flags },
            NoWrap::empty(),
        )
    }

    /// A simpler way to a lane than extracting it from this vector.
    fn lane(&mut self, whole: Value, lane: u8) -> Option<Value> {
        let (func, mut vector) = (&*self.cx.func, whole);
        let ty = func.dfg.value_type(whole).lane_type();
        for _ in 0..MAX_INSERTIONS {
            let Some((inst, _)) = definition(func, vector) else { break };
            match func.dfg.insts[inst] {
                InstructionData::TernaryImm8 { opcode: Opcode::Insertlane, args, imm } => {
                    if imm == lane {
                        return Some(args[1]);
                    }
                    vector = args[0];
                }
                InstructionData::Unary { opcode: Opcode::Splat, arg } => return Some(arg),
                InstructionData::UnaryConst { constant_handle, .. } if ty.bits() <= 64 => {
                    let mut lanes = func
                        .dfg
                        .constants
                        .get(constant_handle)
                        .as_slice()
                        .chunks(ty.bytes() as usize);
                    let bytes = lanes.nth(lane.into())?.to_vec();
                    return Some(self.constant_of_bytes(ty, &bytes));
                }
                InstructionData::LoadNoOffset { opcode: Opcode::Bitcast, arg, .. }
                    if func.dfg.value_type(arg).lane_bits() == ty.bits() =>
                {
                    let bits = self.extract(arg, lane);
                    return Some(self.bitcast(ty, bits));
                }
                _ => break,
            }
        }
        (vector != whole).then(|| self.extract(vector, lane))
    }

    /// A computed lane whose index has become a constant.
    pub(super) fn fix_lane(&mut self, inst: Inst) -> Option<Value> {
        let func = &*self.cx.func;
        let op = self.cx.symbols.op_of(func, inst)?;
        let (&index, args) = func.dfg.inst_args(inst).split_last()?;
        let (index, ty) = (self.range(index).constant()?, func.dfg.value_type(*args.first()?));
        let imm = (index as u32 % ty.lane_count()) as u8;
        match (op, args) {
            (GpuOp::ExtractAt, &[vector]) => Some(self.extract(vector, imm)),
            (GpuOp::InsertAt, &[vector, lane]) => {
                let (opcode, args) = (Opcode::Insertlane, [vector, lane]);
                Some(self.make(
                    ty,
                    InstructionData::TernaryImm8 { opcode, args, imm },
                    NoWrap::empty(),
                ))
            }
            _ => None,
        }
    }

    fn extract(&mut self, arg: Value, imm: u8) -> Value {
        let data = InstructionData::BinaryImm8 { opcode: Opcode::Extractlane, arg, imm };
        self.make(self.cx.func.dfg.value_type(arg), data, NoWrap::empty())
    }
}
