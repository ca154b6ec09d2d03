//! Removes what the other passes leave unused.
//!
//! Cranelift's optimiser drops neither block parameters nor calls, and doesn't always run.

use crate::analysis::uses::{User, Uses};
use crate::gpu::Effect;
use crate::ir::edit::resolve_aliases;
use crate::ir::edit::{Values, branch_arguments, edit_branch_arguments, instructions};
use crate::ir::symbols::Symbols;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Function, Inst, Value};

pub(crate) fn remove(func: &mut Function, symbols: &Symbols, sources: &mut Uses) {
    resolve_aliases(func);
    let live = live_values(func, symbols, sources);
    let mut cursor = FuncCursor::new(func);
    while cursor.next_block().is_some() {
        while let Some(inst) = cursor.next_inst() {
            let func = &mut *cursor.func;
            if branch_arguments(func, inst).any(|(_, param)| !live.contains(param)) {
                edit_branch_arguments(func, inst, |func, block, args| {
                    let mut params = func.dfg.block_params(block).iter();
                    args.retain(|_| params.next().is_some_and(|&param| live.contains(param)));
                });
            }
            let is_used = func.dfg.inst_results(inst).iter().any(|&result| live.contains(result));
            if !is_used && !has_effect(func, symbols, inst) {
                cursor.remove_inst_and_step_back();
            }
        }
    }
    // The entry's parameters are the kernel's arguments, and stay.
    let mut block = func.layout.entry_block();
    while let Some(next) = block.and_then(|block| func.layout.next_block(block)) {
        let params = Values::from_slice(func.dfg.block_params(next));
        if params.iter().any(|&param| !live.contains(param)) {
            func.dfg.detach_block_params(next);
            for param in params.into_iter().filter(|&param| live.contains(param)) {
                func.dfg.attach_block_param(next, param);
            }
        }
        block = Some(next);
    }
}

pub(crate) fn has_effect(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    if let Some(op) = symbols.op_of(func, inst) {
        return op.effect() == Effect::Memory;
    }
    let opcode = func.dfg.insts[inst].opcode();
    opcode.is_terminator()
        || opcode.can_trap()
        || opcode.can_load()
        || opcode.can_store()
        || opcode.other_side_effects()
}

/// `sources` gets the edges reversed: from each parameter to the values passed to it.
fn live_values(func: &Function, symbols: &Symbols, sources: &mut Uses) -> EntitySet<Value> {
    let mut pending = Vec::new();
    sources.reset(func);
    for inst in instructions(func) {
        if has_effect(func, symbols, inst) {
            pending.extend(func.dfg.inst_args(inst));
            for (value, param) in branch_arguments(func, inst) {
                sources.add(param, User::Param(value));
            }
        }
    }
    let mut live = EntitySet::with_capacity(func.dfg.num_values());
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        if let Some(inst) = func.dfg.value_def(value).inst() {
            pending.extend(func.dfg.inst_args(inst));
        }
        for source in sources.users(value) {
            if let User::Param(source) = source {
                pending.push(source);
            }
        }
    }
    live
}
