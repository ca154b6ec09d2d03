//! The two kernels that call a function under test.
//!
//! Each work-item stores the function's results in its own row of a buffer, one slot a value.
//! [`UNIFORM`] passes on the kernel's own arguments, so the compiler may use scalar instructions.
//! [`PER_LANE`] loads each work-item's arguments from its row of a second buffer.

use cranelift_amdgpu::cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, InstBuilder, MemFlagsData, Signature,
    UserFuncName, Value, types,
};
use cranelift_amdgpu::cranelift_codegen::isa::CallConv;
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{Argument, Axis, GpuBuilder, Kernel, Module, Variable};

/// No `%name` holds a dot, so these are never a test's own.
pub const UNIFORM: &str = "test.uniform";
pub const PER_LANE: &str = "test.per_lane";
/// One or two whole waves.
pub const WORKGROUP_SIZE: u32 = 64;
/// Room for the widest value that a run line can spell.
pub const SLOT_BYTES: usize = 16;

/// A module in which both kernels call `call_tree[0]`.
pub fn module(call_tree: &[&Function], variables: &[Variable]) -> Module {
    let mut module = Module::new();
    module.add_kernel(kernel(UNIFORM, call_tree[0])).add_kernel(kernel(PER_LANE, call_tree[0]));
    for &function in call_tree {
        module.add_helper(function.clone());
    }
    for variable in variables {
        module.add_variable(variable.clone());
    }
    module
}

fn kernel(name: &str, tested: &Function) -> Kernel {
    let parameter_types = || tested.signature.params.iter().map(|parameter| parameter.value_type);
    let mut signature = Signature::new(CallConv::Fast);
    signature.params.push(AbiParam::new(types::I64));
    match name {
        UNIFORM => signature.params.extend(parameter_types().map(AbiParam::new)),
        _ => signature.params.push(AbiParam::new(types::I64)),
    }
    let mut function = Function::with_name_signature(UserFuncName::default(), signature);
    let callee = import(&mut function, tested);

    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    // An error that is placed in a wrapper then shows the tested function's first line.
    builder.set_srcloc(tested.params.base_srcloc());
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let parameters = builder.block_params(entry).to_vec();

    let flags = MemFlagsData::trusted();
    let slot_offsets = || (0_i32..).step_by(SLOT_BYTES);
    let arguments = if name == UNIFORM {
        parameters[1..].to_vec()
    } else {
        let row = own_row(&mut builder, parameters[1], tested.signature.params.len());
        let slots = parameter_types().zip(slot_offsets());
        slots
            .map(|(value_type, offset)| builder.ins().load(value_type, flags, row, offset))
            .collect()
    };
    let call = builder.ins().call(callee, &arguments);
    let results = builder.inst_results(call).to_vec();
    let row = own_row(&mut builder, parameters[0], results.len());
    for (result, offset) in results.into_iter().zip(slot_offsets()) {
        builder.ins().store(flags, result, row, offset);
    }
    builder.ins().return_(&[]);

    Kernel::new(name, function)
        .with_workgroup_size([WORKGROUP_SIZE, 1, 1])
        .with_argument(0, Argument::pointer())
}

fn import(caller: &mut Function, callee: &Function) -> FuncRef {
    let name = match &callee.name {
        UserFuncName::Testcase(name) => ExternalName::TestCase(name.clone()),
        UserFuncName::User(name) => {
            ExternalName::User(caller.declare_imported_user_function(name.clone()))
        }
    };
    let signature = caller.import_signature(callee.signature.clone());
    caller.import_function(ExtFuncData { name, signature, colocated: false, patchable: false })
}

fn own_row(builder: &mut FunctionBuilder, buffer: Value, slots: usize) -> Value {
    let item = builder.global_id(Axis::X);
    let item = builder.ins().uextend(types::I64, item);
    let row_bytes = builder.ins().iconst(types::I64, (slots * SLOT_BYTES) as i64);
    let offset = builder.ins().imul(item, row_bytes);
    builder.ins().iadd(buffer, offset)
}
