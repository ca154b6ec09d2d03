//! Lets a 64-bit division take the 32-bit way when both operands turn out to fit.
//!
//! Most 64-bit divisions are of indices, and the full sequence is five times as long. An operand
//! that fits is not negative, so signed divisions take the same unsigned way.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{BlockArg, Function, Inst, InstBuilder, Opcode};
use smallvec::SmallVec;

use crate::ir::context::Context;
use crate::ir::division::Division;
use crate::ir::edges::normalise;
use crate::ir::edit::Emit;
use crate::ir::symbols::Symbols;

/// How far to look for the remainder that goes with a quotient, so that they share their work.
const PARTNER_DISTANCE: usize = 8;

pub(crate) fn run(cx: &mut Context) -> bool {
    let Context { func, symbols, graph, .. } = cx;
    let insts = func.layout.blocks().flat_map(|block| func.layout.block_insts(block));
    let divisions: Vec<Inst> =
        insts.filter(|&inst| is_long_division(func, symbols, inst)).collect();
    if divisions.is_empty() {
        return false;
    }
    let mut groups: Vec<SmallVec<[Inst; 2]>> = Vec::new();
    for inst in divisions {
        match groups.last_mut() {
            Some(group) if group.len() == 1 && is_partner(func, group[0], inst) => group.push(inst),
            _ => groups.push(SmallVec::from_elem(inst, 1)),
        }
    }
    // Splitting a block moves what follows, so going backwards moves each instruction once.
    groups.iter().rev().for_each(|group| add_short_cut(func, symbols, group));
    normalise(func, graph);
    true
}

fn is_long_division(func: &Function, symbols: &Symbols, inst: Inst) -> bool {
    let made_by = |index: usize| {
        let maker = func.dfg.value_def(func.dfg.inst_args(inst)[index]).inst();
        maker.map(|maker| func.dfg.insts[maker].opcode())
    };
    // The rules have short sequences for these.
    let is_short = || {
        let signed = Some(Opcode::Sextend);
        made_by(0) == Some(Opcode::Uextend) || (made_by(0), made_by(1)) == (signed, signed)
    };
    Division::of(func, symbols, inst).is_some()
        && func.dfg.value_type(func.dfg.first_result(inst)) == I64
        && !is_short()
}

/// The second moves up to the first, so no store may lie between them: it might trap.
fn is_partner(func: &Function, first: Inst, second: Inst) -> bool {
    let following =
        std::iter::successors(func.layout.next_inst(first), |&inst| func.layout.next_inst(inst));
    let is_quiet = |&inst: &Inst| {
        let opcode = func.dfg.insts[inst].opcode();
        inst == second || !(opcode.can_store() || opcode.is_call())
    };
    func.dfg.inst_args(first) == func.dfg.inst_args(second)
        && following.take(PARTNER_DISTANCE).take_while(is_quiet).any(|inst| inst == second)
}

fn add_short_cut(func: &mut Function, symbols: &mut Symbols, group: &[Inst]) {
    let head = func.layout.inst_block(group[0]).expect("it was found in the layout");
    let [dividend, divisor] = [0, 1].map(|index| func.dfg.inst_args(group[0])[index]);
    let [short, long, tail] = [(); 3].map(|()| func.dfg.make_block());
    func.layout.split_block(tail, group[0]);
    func.layout.insert_block(short, tail);
    func.layout.insert_block(long, tail);

    let mut cursor = FuncCursor::new(func).at_bottom(head);
    let both = cursor.ins().bor(dividend, divisor);
    let half_width = cursor.ins().iconst(I32, 32);
    let high = cursor.ins().ushr(both, half_width);
    let high = cursor.ins().ireduce(I32, high);
    cursor.ins().brif(high, long, &[], short, &[]);

    cursor.goto_bottom(short);
    let low = [dividend, divisor].map(|operand| cursor.ins().ireduce(I32, operand));
    let [mut short_results, mut long_results]: [SmallVec<[BlockArg; 2]>; 2] = Default::default();
    for &inst in group {
        let division = Division::of(cursor.func, symbols, inst).expect("it is a division");
        let result = match (Division { is_signed: false, ..division }).spelling(symbols) {
            Ok(opcode) => {
                let (short, dfg) = cursor.ins().Binary(opcode, I32, low[0], low[1]);
                dfg.first_result(short)
            }
            Err(op) => cursor.op(symbols, op, &low, I32),
        };
        short_results.push(cursor.ins().uextend(I64, result).into());

        let func = &mut *cursor.func;
        func.layout.remove_inst(inst);
        func.layout.append_inst(inst, long);
        let original = func.dfg.first_result(inst);
        long_results.push(func.dfg.replace_result(original, I64).into());
        func.dfg.attach_block_param(tail, original);
    }
    cursor.ins().jump(tail, &short_results);
    cursor.goto_bottom(long);
    cursor.ins().jump(tail, &long_results);
}
