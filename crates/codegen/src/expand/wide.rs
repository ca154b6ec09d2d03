//! Splits the operations on vectors and `i128`, where there are any. Most kernels only load and store vectors.

use super::routines::Routines;
use super::vectors::native::only_moves;
use super::{int128, vectors};
use crate::ir::context::Context;
use crate::ir::edit::{instructions, is_wide};
use crate::ir::symbols::Symbols;
use crate::{Error, GpuOp, Target};
use cranelift_codegen::ir::{Function, Inst};

pub(crate) fn run(
    cx: &mut Context,
    target: Target,
    routines: &mut Routines,
) -> Result<bool, Error> {
    if !cx.symbols.needs.wide_types || !needs_splitting(cx.func, cx.symbols) {
        return Ok(false);
    }
    let blocks = cx.graph.blocks();
    vectors::split(cx.func, cx.symbols, &blocks, target)?;
    let divisions = int128::split(cx.func, cx.symbols, cx.kernel, &blocks)?;
    if routines.inline_divisions(cx, divisions)? {
        int128::split(cx.func, cx.symbols, cx.kernel, &cx.graph.blocks())?;
    }
    Ok(true)
}

fn needs_splitting(func: &Function, symbols: &Symbols) -> bool {
    let mut joins = func.layout.blocks().skip(1);
    joins.any(|block| func.dfg.block_param_types(block).any(is_wide))
        || instructions(func).any(|inst| computes_on_wide_values(func, symbols, inst))
}

fn computes_on_wide_values(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    let values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
    let mut wide_types = values.map(|&value| func.dfg.value_type(value)).filter(|&ty| is_wide(ty));
    wide_types.any(|ty| ty.lane_bits() > 64 || !only_moves(func, inst))
        && !symbols
            .op_of(func, inst)
            .is_some_and(|op| op == GpuOp::BufferResource || op.accesses_buffer())
}
