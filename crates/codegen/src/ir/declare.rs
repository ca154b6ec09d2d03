//! Declares the functions that a pass makes calls to.

use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, Signature, Type,
};
use cranelift_codegen::isa::CallConv;

pub(crate) fn signature(params: &[Type], results: &[Type]) -> Signature {
    let list = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    Signature { params: list(params), returns: list(results), call_conv: CallConv::Fast }
}

pub(crate) fn import(func: &mut Function, name: &str, signature: Signature) -> FuncRef {
    let (name, signature) = (ExternalName::testcase(name), func.import_signature(signature));
    func.import_function(ExtFuncData { name, signature, colocated: false, patchable: false })
}
