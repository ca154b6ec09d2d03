//! Puts a loop around each buffer access whose resource or scalar offset may differ between lanes.
//!
//! The instruction takes those in SGPRs. Each iteration serves the lanes that agree with the first
//! one that is left. No optimisation may follow, since the access must stay inside its loop.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{BlockArg, Function, Inst, InstBuilder};

use crate::GpuOp;
use crate::analysis::pointers::{Operation, Pointers};
use crate::analysis::uniformity::Uniformity;
use crate::ir::context::Context;
use crate::ir::edges::normalise;
use crate::ir::edit::{Emit, cursor_at};
use crate::ir::symbols::Symbols;

const RESOURCE: usize = 0;
const SCALAR_OFFSET: usize = 2;

pub(crate) fn run(cx: &mut Context, pointers: &Pointers, uniformity: &Uniformity) -> bool {
    let Context { func, symbols, graph, .. } = cx;
    let mut changed = false;
    // From the last to the first, so that splitting a block moves each instruction once.
    for &Operation { inst, node, .. } in pointers.operations.iter().rev() {
        let is_uniform = |index: usize| {
            let operand = func.dfg.inst_args(inst)[index];
            uniformity.is_uniform(graph, operand, node)
        };
        if func.layout.inst_block(inst).is_some()
            && symbols.op_of(func, inst).is_some_and(GpuOp::accesses_buffer)
            && !(is_uniform(RESOURCE) && is_uniform(SCALAR_OFFSET))
        {
            surround(func, symbols, inst);
            changed = true;
        }
    }
    if changed {
        normalise(func, graph);
    }
    changed
}

fn surround(func: &mut Function, symbols: &mut Symbols, access: Inst) {
    let before = func.layout.pp_block(access.into());
    let [header, body, latch, after] = [(); 4].map(|()| func.dfg.make_block());
    let next = func.layout.next_inst(access).expect("a block has a terminator");
    func.layout.split_block(after, next);
    func.layout.split_block(body, access);
    func.layout.insert_block(header, body);
    func.layout.insert_block(latch, after);
    let mut cursor = cursor_at(func, access);
    cursor.goto_bottom(before);
    cursor.ins().jump(header, &[]);

    cursor.goto_bottom(header);
    let args = cursor.func.dfg.inst_args(access);
    let (resource, offset) = (args[RESOURCE], args[SCALAR_OFFSET]);
    let (low, high) = cursor.ins().isplit(resource);
    let [(low, first), (high, second), (offset, third)] = [low, high, offset].map(|own| {
        let leader = cursor.op(symbols, GpuOp::ReadFirstLane, &[own], cursor.type_of(own));
        (leader, cursor.ins().icmp(IntCC::Equal, own, leader))
    });
    let agrees = cursor.ins().band(first, second);
    let agrees = cursor.ins().band(agrees, third);
    let resource = cursor.ins().iconcat(low, high);
    let args = cursor.func.dfg.inst_args_mut(access);
    (args[RESOURCE], args[SCALAR_OFFSET]) = (resource, offset);

    // The old result becomes the latch's parameter, so that its users need no change.
    let (mut unserved, mut served) = (None, None);
    if let Some(&result) = cursor.func.dfg.inst_results(access).first() {
        let ty = cursor.type_of(result);
        unserved = Some(BlockArg::Value(cursor.zero(ty)));
        served = Some(BlockArg::Value(cursor.func.dfg.replace_result(result, ty)));
        cursor.func.dfg.attach_block_param(latch, result);
    }
    cursor.ins().brif(agrees, body, &[], latch, &unserved);
    cursor.goto_bottom(body);
    cursor.ins().jump(latch, &served);
    cursor.goto_bottom(latch);
    cursor.ins().brif(agrees, after, &[], header, &[]);
}
