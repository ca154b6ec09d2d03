//! Decides whether vectors and `i128` need splitting. Most kernels only load and store vectors.

use crate::ir::edit::{instructions, is_big_endian, is_wide};
use cranelift_codegen::ir::{Function, Inst, Opcode};

pub(crate) fn needs_splitting(func: &Function) -> bool {
    let mut joins = func.layout.blocks().skip(1);
    joins.any(|block| func.dfg.block_param_types(block).any(is_wide))
        || instructions(func).any(|inst| computes_on_wide_values(func, inst))
}

fn computes_on_wide_values(func: &Function, inst: Inst) -> bool {
    use Opcode::*;
    let values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
    let mut wide_types = values.map(|&value| func.dfg.value_type(value)).filter(|&ty| is_wide(ty));
    wide_types.any(|ty| {
        let opcode = func.dfg.insts[inst].opcode();
        let only_moves =
            matches!(opcode, Load | Store | Bitcast | Vconst | Splat | Insertlane | Extractlane);
        !only_moves || ty.lane_bits() > 64 || is_big_endian(func, inst)
    })
}
