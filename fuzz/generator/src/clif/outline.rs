//! Moves some of a kernel's instructions into helpers, which changes nothing that it computes.
//!
//! So the interpreter can judge calls, recursion and function pointers by running the plain kernel.

use cranelift_amdgpu::Module;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, Inst, InstBuilder, InstBuilderBase,
    InstructionData, Signature, UserFuncName, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::Case;
use crate::Setup;

const MAX_HELPERS: usize = 12;

/// The module in which every `setup.outlines`th instruction that can move is a call.
pub(super) fn module(case: &Case) -> Module {
    let mut kernel = case.module.kernels()[0].function().clone();
    let blocks = kernel.layout.blocks();
    let insts = blocks.flat_map(|block| kernel.layout.block_insts(block));
    let movable = insts.filter(|&inst| can_move(&kernel, inst));
    let chosen: Vec<_> = movable.step_by(case.setup.outlines as usize).take(MAX_HELPERS).collect();
    let lane = workitem_id(&mut kernel);
    let mut helpers = Vec::new();
    for (number, inst) in (case.setup.input_seed as usize..).zip(chosen) {
        let (recurses, is_indirect) = (number % 3 == 0, number % 4 == 0);
        let mut targets = Vec::new();
        for side in 0..=usize::from(is_indirect) {
            let name = format!("helper{number}_{side}");
            helpers.push(helper(&name, &kernel, inst, recurses ^ (side == 1)));
            let signature = helpers[helpers.len() - 1].signature.clone();
            targets.push(import(&mut kernel, &name, signature));
        }
        call_instead(&mut kernel, inst, &targets, lane);
    }
    let mut module = case.with_function(kernel).module;
    for helper in helpers {
        module.add_noinline_helper(helper);
    }
    module
}

/// Whether it has operands, and refers to nothing else of its function.
fn can_move(function: &Function, inst: Inst) -> bool {
    use InstructionData::*;
    let data = function.dfg.insts[inst];
    let is_plain = matches!(
        data,
        Unary { .. } | Binary { .. } | Ternary { .. } | IntCompare { .. } | FloatCompare { .. }
    );
    is_plain && !function.dfg.inst_results(inst).is_empty()
}

fn workitem_id(kernel: &mut Function) -> Value {
    let first = kernel.layout.entry_block().and_then(|entry| kernel.layout.first_inst(entry));
    let mut signature = Signature::new(CallConv::Fast);
    signature.returns.push(AbiParam::new(I32));
    let callee = import(kernel, "workitem_id_x", signature);
    let call =
        FuncCursor::new(kernel).at_inst(first.expect("it has a body")).ins().call(callee, &[]);
    kernel.dfg.first_result(call)
}

fn import(function: &mut Function, name: &str, signature: Signature) -> FuncRef {
    let (name, signature) = (ExternalName::testcase(name), function.import_signature(signature));
    function.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
}

/// It takes the instruction's operands, and how many times to call itself first if it `recurses`.
fn helper(name: &str, kernel: &Function, inst: Inst, recurses: bool) -> Function {
    let types = |values: &[Value]| -> Vec<_> {
        values.iter().map(|&value| AbiParam::new(kernel.dfg.value_type(value))).collect()
    };
    let mut signature = Signature::new(CallConv::Fast);
    signature.params = [types(kernel.dfg.inst_args(inst)), vec![AbiParam::new(I32)]].concat();
    signature.returns = types(kernel.dfg.inst_results(inst));
    let mut function =
        Function::with_name_signature(UserFuncName::testcase(name), signature.clone());
    let itself = import(&mut function, name, signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let mut operands = builder.block_params(entry).to_vec();
    let levels = operands.pop().expect("it is the last parameter");
    if recurses {
        let [deeper, bottom] = [(); 2].map(|()| builder.create_block());
        builder.ins().brif(levels, deeper, &[], bottom, &[]);
        builder.switch_to_block(deeper);
        let one = builder.ins().iconst(I32, 1);
        let fewer = builder.ins().isub(levels, one);
        let call = builder.ins().call(itself, &[&operands[..], &[fewer]].concat());
        let results = builder.inst_results(call).to_vec();
        builder.ins().return_(&results);
        builder.switch_to_block(bottom);
    }
    let mut data = kernel.dfg.insts[inst];
    data.arguments_mut(&mut builder.func.dfg.value_lists).copy_from_slice(&operands);
    let (copy, dfg) = builder.ins().build(data, kernel.dfg.ctrl_typevar(inst));
    let results = dfg.inst_results(copy).to_vec();
    builder.ins().return_(&results);
    builder.seal_all_blocks();
    builder.finalize(Setup::families().next().expect("there are GPUs").frontend_config());
    function
}

/// Neighbouring lanes recurse to different depths, and take different ones of two targets.
fn call_instead(kernel: &mut Function, inst: Inst, targets: &[FuncRef], lane: Value) {
    let mut arguments = kernel.dfg.inst_args(inst).to_vec();
    let mut cursor = FuncCursor::new(kernel).at_inst(inst);
    let [three, four] = [3, 4].map(|number| cursor.ins().iconst(I32, number));
    arguments.push(cursor.ins().urem(lane, three));
    if let [only] = *targets {
        kernel.replace(inst).call(only, &arguments);
        return;
    }
    let [first, second] = [0, 1].map(|side| cursor.ins().func_addr(I64, targets[side]));
    let condition = cursor.ins().urem(lane, four);
    let pointer = cursor.ins().select(condition, first, second);
    let signature = kernel.dfg.ext_funcs[targets[0]].signature;
    kernel.replace(inst).call_indirect(signature, pointer, &arguments);
}
