//! Rewrites GPU operations as the plain CLIF that the passes understand, where they have such a
//! spelling, and takes what they only promise out of the code.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{
    ExternalName, Function, GlobalValue, GlobalValueData, Inst, InstBuilder, InstructionData,
    Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::graph::Graph;
use crate::ir::context::Context;
use crate::ir::edit::{Emit, constant, rewrite_each};
use crate::ir::narrow_floats;
use crate::ir::promises::{NoWrap, UnrollHint};
use crate::ir::saturate::saturate;
use crate::ir::symbols::{Symbol, Symbols};
use crate::{Axis, Error, GpuOp, IntegerOp, Kernel, Mode, Overflow, SaturatingOp, Target};

pub(crate) fn run(cx: &mut Context, target: Target) -> Result<bool, Error> {
    let Context { func, symbols, graph, kernel, .. } = cx;
    let promises = &mut symbols.promises;
    promises.unchecked_division = kernel.has_mode(Mode::UncheckedDivision);
    promises.unchecked_conversion = kernel.has_mode(Mode::UncheckedConversion);
    promises.workgroup_extents =
        kernel.workgroup_size().unwrap_or([kernel.max_workgroup_size(); 3]);
    promises.wave_size = target.wave_size();
    let globals = FxHashMap::default();
    let is_given_wave_id = target.0.features().workgroup_ids_in_ttmp;
    let mut pass = Rewriter { symbols, graph, kernel, is_given_wave_id, globals, outcome: Ok(()) };
    rewrite_each(func, |cursor, inst| pass.visit(cursor, inst));
    pass.outcome.map(|()| true)
}

struct Rewriter<'a> {
    symbols: &'a mut Symbols,
    graph: &'a Graph,
    kernel: &'a Kernel,
    is_given_wave_id: bool,
    /// One declaration for each symbol, so that its uses are equal.
    globals: FxHashMap<Symbol, GlobalValue>,
    outcome: Result<(), Error>,
}

impl Rewriter<'_> {
    fn visit(&mut self, cursor: &mut FuncCursor, inst: Inst) -> Option<Value> {
        match &mut cursor.func.dfg.insts[inst] {
            &mut InstructionData::Call { func_ref, .. } => {
                return self.operation(cursor, inst, self.symbols.op(func_ref));
            }
            &mut InstructionData::UnaryGlobalValue { global_value, .. } => {
                return self.variable(cursor, inst, global_value);
            }
            // A GPU doesn't speculate.
            InstructionData::Ternary { opcode: opcode @ Opcode::SelectSpectreGuard, .. } => {
                *opcode = Opcode::Select;
            }
            InstructionData::NullAry { opcode: Opcode::Nop | Opcode::SequencePoint } => {
                cursor.func.layout.remove_inst(inst);
            }
            _ => {}
        }
        None
    }

    fn operation(&mut self, cursor: &mut FuncCursor, inst: Inst, op: GpuOp) -> Option<Value> {
        let dfg = &cursor.func.dfg;
        let (args, ty) = (dfg.inst_args(inst), || dfg.value_type(dfg.first_result(inst)));
        Some(match (op, args) {
            (_, []) if op.is_nullary() => self.input(cursor, op, ty()),
            // Every supported GPU fuses at full speed.
            (GpuOp::Fmuladd, &[left, right, addend]) => cursor.ins().fma(left, right, addend),
            (GpuOp::FlatToLds | GpuOp::FlatToScratch, &[flat]) => cursor.ins().ireduce(I32, flat),
            (GpuOp::NoWrap(op, overflow), &[left, right]) => {
                let opcode = match op {
                    IntegerOp::Iadd => Opcode::Iadd,
                    IntegerOp::Isub => Opcode::Isub,
                    IntegerOp::Imul => Opcode::Imul,
                    IntegerOp::Ishl => Opcode::Ishl,
                };
                let promise = match overflow {
                    Overflow::Either => NoWrap::all(),
                    Overflow::Signed => NoWrap::SIGNED,
                    Overflow::Unsigned => NoWrap::UNSIGNED,
                };
                return self.promise(cursor.func, inst, promise, opcode, [left, right]);
            }
            (GpuOp::BorDisjoint, &[left, right]) => {
                return self.promise(cursor.func, inst, NoWrap::all(), Opcode::Bor, [left, right]);
            }
            (GpuOp::FdemoteToOdd, &[value]) => narrow_floats::demote_to_odd(cursor, value),
            (GpuOp::SintToOdd | GpuOp::UintToOdd, &[value]) => {
                narrow_floats::integer_to_odd(cursor, value, op == GpuOp::SintToOdd)
            }
            (GpuOp::Saturating(op), &[left, right]) => {
                let (ty, opcode) = (
                    ty(),
                    match op {
                        SaturatingOp::Sadd => Opcode::SaddSat,
                        SaturatingOp::Uadd => Opcode::UaddSat,
                        SaturatingOp::Ssub => Opcode::SsubSat,
                        SaturatingOp::Usub => Opcode::UsubSat,
                    },
                );
                if !ty.is_vector() {
                    return Some(saturate(cursor, opcode, left, right));
                }
                let (inst, dfg) = cursor.ins().Binary(opcode, ty, left, right);
                dfg.first_result(inst)
            }
            (GpuOp::Unroll, &[count]) => {
                self.note_hint(cursor, inst, count);
                cursor.func.layout.remove_inst(inst);
                return None;
            }
            _ => return None,
        })
    }

    fn input(&mut self, cursor: &mut FuncCursor, op: GpuOp, ty: Type) -> Value {
        let size = |axis| self.kernel.workgroup_size().map(|shape| i64::from(shape[axis as usize]));
        match op {
            GpuOp::WaveSize => cursor.integer(I32, self.symbols.promises.wave_size.into()),
            GpuOp::WorkgroupSize(axis) if let Some(size) = size(axis) => cursor.integer(I32, size),
            GpuOp::WorkitemId(axis) if size(axis) == Some(1) => cursor.integer(I32, 0),
            GpuOp::WaveId if !self.is_given_wave_id => self.count_waves_before(cursor),
            _ => self.symbol_value(cursor, Symbol::Input(op), ty),
        }
    }

    /// Work-items fill waves in the order of their IDs, with X changing fastest.
    fn count_waves_before(&mut self, cursor: &mut FuncCursor) -> Value {
        let mut position = self.input(cursor, GpuOp::WorkitemId(Axis::Z), I32);
        for axis in [Axis::Y, Axis::X] {
            let size = self.input(cursor, GpuOp::WorkgroupSize(axis), I32);
            let start = cursor.ins().imul(position, size);
            let id = self.input(cursor, GpuOp::WorkitemId(axis), I32);
            position = cursor.ins().iadd(start, id);
        }
        let first = cursor.op(self.symbols, GpuOp::ReadFirstLane, &[position], I32);
        cursor.ins().ushr_imm_u(first, i64::from(self.symbols.promises.wave_size.ilog2()))
    }

    /// Changes the call in place, which keeps its result.
    fn promise(
        &mut self,
        func: &mut Function,
        call: Inst,
        promise: NoWrap,
        opcode: Opcode,
        args: [Value; 2],
    ) -> Option<Value> {
        func.dfg.insts[call] = InstructionData::Binary { opcode, args };
        self.symbols.promises.no_wrap[call] = promise;
        None
    }

    fn note_hint(&mut self, cursor: &FuncCursor, inst: Inst, count: Value) {
        let hint = match constant(cursor.func, count).map(|count| count as u32) {
            Some(0) => UnrollHint::Fully,
            Some(1) => UnrollHint::Never,
            Some(factor) => UnrollHint::By(factor),
            None => {
                let error = Error::unsupported("the operand of `%unroll` must be an `iconst`");
                return self.outcome = Err(error.at(cursor.func, inst));
            }
        };
        let node = cursor.current_block().and_then(|block| self.graph.node_of[block]);
        if let Some(lp) = node.and_then(|node| self.graph.nodes[node].innermost_loop) {
            self.symbols.promises.unroll[self.graph.header_block(lp)] = Some(hint);
        }
    }

    fn variable(
        &mut self,
        cursor: &mut FuncCursor,
        inst: Inst,
        global: GlobalValue,
    ) -> Option<Value> {
        let GlobalValueData::Symbol { offset, .. } = cursor.func.global_values[global] else {
            return None;
        };
        let ty = cursor.func.dfg.ctrl_typevar(inst);
        let address = self.symbol_value(cursor, self.symbols.symbol(global), ty);
        if offset.bits() == 0 {
            return Some(address);
        }
        let offset = cursor.integer(ty, offset.bits());
        Some(cursor.ins().iadd(address, offset))
    }

    fn symbol_value(&mut self, cursor: &mut FuncCursor, symbol: Symbol, ty: Type) -> Value {
        let global = *self.globals.entry(symbol).or_insert_with(|| {
            // No later pass reads the name.
            let name = ExternalName::default();
            let data =
                GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
            cursor.func.create_global_value(data)
        });
        self.symbols.globals[global] = Some(symbol);
        cursor.ins().symbol_value(ty, global)
    }
}
