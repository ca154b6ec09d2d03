//! Decides whether vectors and `i128` need splitting. Most kernels only load and store vectors.

use super::vectors::native::only_moves;
use crate::ir::edit::{instructions, is_wide};
use cranelift_codegen::ir::{Function, Inst};

pub(crate) fn needs_splitting(func: &Function) -> bool {
    let mut joins = func.layout.blocks().skip(1);
    joins.any(|block| func.dfg.block_param_types(block).any(is_wide))
        || instructions(func).any(|inst| computes_on_wide_values(func, inst))
}

fn computes_on_wide_values(func: &Function, inst: Inst) -> bool {
    let values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
    let mut wide_types = values.map(|&value| func.dfg.value_type(value)).filter(|&ty| is_wide(ty));
    wide_types.any(|ty| ty.lane_bits() > 64 || !only_moves(func, inst))
}
