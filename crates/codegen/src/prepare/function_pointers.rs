//! Function pointers, which are numbers as in WebAssembly.
//!
//! Each kernel has its own code for a helper, so a real address would not hold from one kernel to the
//! next. A number does. An indirect call goes to a *dispatcher*, which searches for it among the
//! functions whose address is taken and whose types fit. Lanes that disagree simply branch apart.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, InstructionData, Signature, TrapCode, Type, Value,
};

use super::names::{Names, new_function};
use crate::ir::declare::import;
use crate::ir::edit::instructions;
use crate::module::{function_name, reference_name};
use crate::sort::SortCompactly;

/// For a pointer that is no function of the call's types.
const BAD_POINTER: TrapCode = TrapCode::unwrap_user(2);

/// The pointer to a function of the module. C++ takes an odd one for a virtual method.
pub(crate) fn pointer_to(function: usize) -> u64 {
    16 * (function as u64 + 1)
}

pub(super) fn types_of(list: &[AbiParam]) -> Vec<Type> {
    list.iter().map(|param| param.value_type).collect()
}

/// The functions that any code or variable has a pointer to, in ascending order.
pub(super) fn address_taken(names: &Names) -> Vec<usize> {
    // These functions may not have been verified.
    let in_code = names.module.functions().flat_map(|func| {
        instructions(func).filter_map(|inst| match func.dfg.insts[inst] {
            InstructionData::FuncAddr { func_ref, .. } => {
                Some(reference_name(&func.dfg.ext_funcs.get(func_ref)?.name, &func.params))
            }
            _ => None,
        })
    });
    let in_data = names.module.variables.iter().flat_map(|variable| &variable.pointers);
    let in_data =
        in_data.map(|it| it.target.as_str()).filter(|name| names.variable(name).is_none());
    let all = in_code.chain(in_data.map(Into::into));
    let mut functions: Vec<_> = all.filter_map(|name| names.in_module(&name).ok()?).collect();
    functions.sort_compactly();
    functions.dedup();
    functions
}

/// A function that takes a pointer and then the signature's arguments.
pub(super) fn dispatcher(
    names: &Names,
    address_taken: &[usize],
    signature: &Signature,
) -> Function {
    let (params, results) = (types_of(&signature.params), types_of(&signature.returns));
    let fits = |&index: &usize| {
        let defined = &names.function(index).signature;
        types_of(&defined.params) == params && types_of(&defined.returns) == results
    };
    let targets: Vec<_> = address_taken.iter().copied().filter(fits).collect();
    let (mut func, values) = new_function(&[&[I64], &params[..]].concat(), &results);
    let entry = func.layout.entry_block().expect("it was just made");
    let cursor = &mut FuncCursor::new(&mut func).at_bottom(entry);
    search(cursor, names, &targets, &values);
    func
}

fn search(cursor: &mut FuncCursor, names: &Names, targets: &[usize], values: &[Value]) {
    let Some(&middle) = targets.get(targets.len() / 2) else {
        cursor.ins().trap(BAD_POINTER);
        return;
    };
    let pointer = cursor.ins().iconst(I64, pointer_to(middle) as i64);
    if targets.len() == 1 {
        let is_other = cursor.ins().icmp(IntCC::NotEqual, values[0], pointer);
        cursor.ins().trapnz(is_other, BAD_POINTER);
        let target = names.function(middle);
        let callee = import(cursor.func, &function_name(target), target.signature.clone());
        let call = cursor.ins().call(callee, &values[1..]);
        let results = cursor.func.dfg.inst_results(call).to_vec();
        cursor.ins().return_(&results);
        return;
    }
    let sides: [Block; 2] = [(); 2].map(|()| cursor.func.dfg.make_block());
    let is_below = cursor.ins().icmp(IntCC::UnsignedLessThan, values[0], pointer);
    cursor.ins().brif(is_below, sides[0], &[], sides[1], &[]);
    for (side, half) in sides.into_iter().zip(<[_; 2]>::from(targets.split_at(targets.len() / 2))) {
        cursor.func.layout.append_block(side);
        cursor.goto_bottom(side);
        search(cursor, names, half, values);
    }
}
