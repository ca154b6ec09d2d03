//! Computes flat addresses that are surely in LDS in 32 bits.
//!
//! Unoptimised front ends reach LDS through flat pointers. Each such value gets an `i32` twin, and
//! accesses use the twin. Any other use keeps the original, so no value changes.

use crate::analysis::pointers::Origins;
use crate::ir::context::Context;
use crate::ir::edit::{
    Emit, Values, branch_arguments, cursor_at, definition, edit_branch_arguments,
};
use crate::ir::edit::{constant, operands, replace_inst, resolve_aliases};
use crate::ir::memory::{MemoryInst, set_address};
use crate::ir::symbols::Symbols;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, Opcode, Value};

/// How much of an offset's own arithmetic is redone in 32 bits.
const OFFSET_DEPTH: u32 = 4;

type Twins = SecondaryMap<Value, Option<Value>>;

pub(crate) fn run(cx: &mut Context) -> bool {
    let origins = Origins::new(cx.subject());
    let Context { func, symbols, graph, .. } = cx;
    let order = graph.blocks();
    let mut twins = Twins::new();
    for &block in &order {
        for param in Values::from_slice(func.dfg.block_params(block)) {
            if origins.of(param).is_in_lds() {
                twins[param] = Some(func.dfg.append_block_param(block, I32));
            }
        }
    }
    for &block in &order {
        let mut next = func.layout.first_inst(block);
        while let Some(inst) = next {
            next = func.layout.next_inst(inst);
            match *func.dfg.inst_results(inst) {
                [result] if origins.of(result).is_in_lds() => {
                    twins[result] = Some(make_twin(&mut cursor_at(func, inst), inst, &twins));
                }
                _ => use_twins(func, symbols, inst, &twins),
            }
        }
    }
    resolve_aliases(func);
    twins.values().any(Option::is_some)
}

fn make_twin(cursor: &mut FuncCursor, inst: Inst, twins: &Twins) -> Value {
    let mut args = operands(cursor.func, inst);
    let narrowed = match cursor.func.dfg.insts[inst].opcode() {
        Opcode::Call => return args[0],
        Opcode::Select => &mut args[1..],
        _ => &mut args[..],
    };
    for arg in narrowed {
        *arg = twins[*arg].unwrap_or_else(|| low_half(cursor, *arg, OFFSET_DEPTH));
    }
    cursor.like(inst, I32, &args)
}

fn low_half(cursor: &mut FuncCursor, value: Value, depth: u32) -> Value {
    if let Some(number) = constant(cursor.func, value) {
        return cursor.integer(I32, number);
    }
    if let Some((inst, opcode)) = definition(cursor.func, value).filter(|_| depth > 0) {
        let args = operands(cursor.func, inst);
        match opcode {
            Opcode::Uextend | Opcode::Sextend => {
                return cursor.resize(I32, args[0], opcode == Opcode::Sextend);
            }
            Opcode::Iadd
            | Opcode::Isub
            | Opcode::Imul
            | Opcode::Band
            | Opcode::Bor
            | Opcode::Bxor => {
                let halves = [args[0], args[1]].map(|arg| low_half(cursor, arg, depth - 1));
                return cursor.like(inst, I32, &halves);
            }
            Opcode::Ishl if matches!(constant(cursor.func, args[1]), Some(0..32)) => {
                let half = low_half(cursor, args[0], depth - 1);
                return cursor.ins().ishl(half, args[1]);
            }
            _ => {}
        }
    }
    cursor.ins().ireduce(I32, value)
}

fn use_twins(func: &mut Function, symbols: &mut Symbols, inst: Inst, twins: &Twins) {
    let opcode = func.dfg.insts[inst].opcode();
    if branch_arguments(func, inst).any(|(_, param)| twins[param].is_some()) {
        edit_branch_arguments(func, inst, |func, block, args| {
            let pairs = args.iter().zip(func.dfg.block_params(block));
            let extra: Values =
                pairs.filter_map(|(&arg, &param)| twins[param].and(twins[arg])).collect();
            args.extend(extra);
        });
    } else if opcode == Opcode::Ireduce {
        if let Some(twin) = twins[func.dfg.inst_args(inst)[0]] {
            let ty = func.dfg.ctrl_typevar(inst);
            let low = cursor_at(func, inst).resize(ty, twin, false);
            replace_inst(func, inst, &[low]);
        }
    } else if let Some(twin) = MemoryInst::of(func, symbols, inst).and_then(|m| twins[m.address]) {
        set_address(func, symbols, inst, twin);
    }
}
