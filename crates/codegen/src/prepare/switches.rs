//! Turns `br_table` into a binary search of two-way branches.
//!
//! Lanes may disagree about the index, so a computed jump would not do.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, Function, Inst, InstBuilder, InstructionData, JumpTable, Value, types,
};

use crate::ir::edges::{block_args, jump, new_block};
use crate::ir::edit::Values;

/// Where indices go, from `first` up to the next case's.
pub(crate) struct Case {
    pub first: u32,
    pub target: Block,
    pub args: Values,
}

pub(crate) fn expand(func: &mut Function) {
    if func.dfg.jump_tables.is_empty() {
        return;
    }
    let branches: Vec<(Block, Inst)> = func
        .layout
        .blocks()
        .filter_map(|block| Some((block, func.layout.last_inst(block)?)))
        .collect();
    for (block, branch) in branches {
        if let InstructionData::BranchTable { arg, table, .. } = func.dfg.insts[branch] {
            let cases = cases(func, table);
            func.layout.remove_inst(branch);
            search(func, block, arg, &cases);
        }
    }
}

fn cases(func: &Function, table: JumpTable) -> Vec<Case> {
    let table = &func.dfg.jump_tables[table];
    let pool = &func.dfg.value_lists;
    let mut cases: Vec<Case> = (0..)
        .zip(table.as_slice().iter().chain([&table.default_block()]))
        .map(|(first, call)| Case {
            first,
            target: call.block(pool),
            args: call.args(pool).filter_map(|arg| arg.as_value()).collect(),
        })
        .collect();
    cases.dedup_by(|later, earlier| later.target == earlier.target && later.args == earlier.args);
    cases
}

/// Ends `block` with branches that take the case which the `i32` value `index` selects.
pub(crate) fn search(func: &mut Function, block: Block, index: Value, cases: &[Case]) {
    if let [only] = cases {
        jump(func, block, only.target, &only.args);
        return;
    }
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let [below, above] = [lower, upper].map(|half| match half {
        [only] => (only.target, only.args.as_slice()),
        _ => {
            let next = new_block(func);
            search(func, next, index, half);
            (next, &[][..])
        }
    });
    let mut cursor = FuncCursor::new(func).at_bottom(block);
    let bound = cursor.ins().iconst(types::I32, i64::from(upper[0].first));
    let is_below = cursor.ins().icmp(IntCC::UnsignedLessThan, index, bound);
    cursor.ins().brif(is_below, below.0, &block_args(below.1), above.0, &block_args(above.1));
}
