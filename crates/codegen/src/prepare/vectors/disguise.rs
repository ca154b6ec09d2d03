//! Hides arithmetic on `i16x2` from Cranelift's optimiser, as calls.
//!
//! Its rules fold `x - x`, `x ^ x` and the like for any vector, and then panic unless the constant
//! that they need has 128 bits.

use super::has_packed_form;
use crate::prepare::edit::{instructions, operands};
use crate::prepare::symbols::Symbols;
use cranelift_codegen::ir::types::I16X2;
use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, Function, InstBuilder, InstructionData, Signature,
};
use cranelift_codegen::isa::CallConv;

pub(in crate::prepare) fn disguise(func: &mut Function, symbols: &mut Symbols) {
    let is_packed = |&inst: &_| {
        has_packed_form(func.dfg.insts[inst].opcode()) && func.dfg.ctrl_typevar(inst) == I16X2
    };
    for inst in instructions(func).filter(is_packed).collect::<Vec<_>>() {
        let (opcode, args) = (func.dfg.insts[inst].opcode(), operands(func, inst));
        let mut signature = Signature::new(CallConv::Fast);
        signature.params.extend(args.iter().map(|&arg| AbiParam::new(func.dfg.value_type(arg))));
        signature.returns.push(AbiParam::new(I16X2));
        let known = symbols.disguises.iter().copied().find(|&(callee, hidden)| {
            hidden == opcode
                && func.dfg.signatures[func.dfg.ext_funcs[callee].signature] == signature
        });
        let (callee, _) = known.unwrap_or_else(|| {
            let name = ExternalName::testcase(opcode.to_string());
            let signature = func.import_signature(signature);
            let data = ExtFuncData { name, signature, colocated: false, patchable: false };
            let disguise = (func.import_function(data), opcode);
            symbols.disguises.push(disguise);
            disguise
        });
        func.replace(inst).call(callee, &args);
    }
}

pub(in crate::prepare) fn reveal(func: &mut Function, symbols: &Symbols) {
    let hidden = instructions(func).filter_map(|inst| {
        let InstructionData::Call { func_ref, .. } = func.dfg.insts[inst] else { return None };
        let &(_, opcode) = symbols.disguises.iter().find(|(callee, _)| *callee == func_ref)?;
        Some((inst, opcode))
    });
    for (inst, opcode) in hidden.collect::<Vec<_>>() {
        match operands(func, inst)[..] {
            [left, right] => func.replace(inst).Binary(opcode, I16X2, left, right),
            ref single => func.replace(inst).Unary(opcode, I16X2, single[0]),
        };
    }
}
