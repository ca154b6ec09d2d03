//! A small JIT for array expressions. One body runs on the CPU through `cranelift-jit`, and on the
//! GPU through `cranelift-amdgpu`. CLIF means the same on both, so the results have the same bits.
//!
//!     cargo run --manifest-path examples/array_jit/Cargo.toml -- 'sqrt(a * a + b * b) / (c + 1)'

mod expression;

use anyhow::{Context, Result};
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{
    AbiParam, Function, InstBuilder, Signature, Value, types,
};
use cranelift_amdgpu::cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{Argument, Axis, Compiler, GpuBuilder, Kernel, Options, Target};
use cranelift_amdgpu_runtime::{Arg, Device, Launch};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use crate::expression::{ARRAYS, Expression};

const WORKGROUP_SIZE: u32 = 64;
/// The output, and the inputs.
const POINTERS: usize = 1 + ARRAYS.len();

/// The arrays, all of one length.
type Inputs = [Vec<f32>; ARRAYS.len()];

/// `for (i = first; i < length; i += stride) out[i] = expression`, with the parameters
/// `(out, a, b, c, length)`. `share` gives the first index and the stride.
fn build(
    expression: &Expression,
    config: TargetFrontendConfig,
    share: impl FnOnce(&mut FunctionBuilder) -> (Value, Value),
) -> Function {
    let mut function = Function::new();
    function.signature = Signature::new(config.default_call_conv);
    function.signature.params.extend([AbiParam::new(types::I64); POINTERS]);
    function.signature.params.push(AbiParam::new(types::I32));
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let [entry, header, body, exit] = [(); 4].map(|()| builder.create_block());
    builder.append_block_params_for_function_params(entry);
    let parameters = builder.block_params(entry).to_vec();
    let index = builder.append_block_param(header, types::I32);

    builder.switch_to_block(entry);
    let (first, stride) = share(&mut builder);
    builder.ins().jump(header, &[first.into()]);

    builder.switch_to_block(header);
    let in_range = builder.ins().icmp(IntCC::UnsignedLessThan, index, parameters[POINTERS]);
    builder.ins().brif(in_range, body, &[], exit, &[]);

    builder.switch_to_block(body);
    expression.emit(&mut builder, &parameters[..POINTERS], index);
    let next = builder.ins().iadd(index, stride);
    builder.ins().jump(header, &[next.into()]);

    builder.switch_to_block(exit);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(config);
    function
}

fn on_cpu(expression: &Expression, inputs: &Inputs) -> Result<Vec<f32>> {
    let mut module = JITModule::new(JITBuilder::new(default_libcall_names())?);
    let mut context = module.make_context();
    context.func = build(expression, module.target_config(), |builder| {
        (builder.ins().iconst(types::I32, 0), builder.ins().iconst(types::I32, 1))
    });
    let function = module.declare_anonymous_function(&context.func.signature)?;
    module.define_function(function, &mut context)?;
    module.finalize_definitions()?;

    type Compiled = extern "C" fn(*mut f32, *const f32, *const f32, *const f32, u32);
    let mut out = vec![0.0; inputs[0].len()];
    // SAFETY: this is the signature that `build` gave it, and every array has `out`'s length.
    unsafe {
        let compiled: Compiled = std::mem::transmute(module.get_finalized_function(function));
        let length = out.len().try_into()?;
        compiled(
            out.as_mut_ptr(),
            inputs[0].as_ptr(),
            inputs[1].as_ptr(),
            inputs[2].as_ptr(),
            length,
        );
        module.free_memory();
    }
    Ok(out)
}

fn on_gpu(expression: &Expression, inputs: &Inputs, device: &Device) -> Result<Vec<f32>> {
    let target: Target = device.target().parse()?;
    let function = build(expression, target.frontend_config(), |builder| {
        let (groups, size) = (builder.workgroup_count(Axis::X), builder.workgroup_size(Axis::X));
        (builder.global_id(Axis::X), builder.ins().imul(groups, size))
    });
    let mut kernel = Kernel::new("evaluate", function).with_workgroup_size([WORKGROUP_SIZE, 1, 1]);
    for index in 0..POINTERS {
        kernel = kernel.with_argument(index, Argument::pointer().with_noalias());
    }
    let code_object = Compiler::new(target, Options::new()).compile(&kernel.into())?;

    let length = u32::try_from(inputs[0].len())?;
    let mut buffers = vec![device.allocate(4 * u64::from(length))?];
    for array in inputs {
        buffers.push(
            device
                .upload(&array.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?,
        );
    }
    let arguments: Vec<Arg> = buffers.iter().map(Arg::from).chain([length.into()]).collect();
    let launch = Launch::new([length.div_ceil(WORKGROUP_SIZE), 1, 1], [WORKGROUP_SIZE, 1, 1]);
    device.load(code_object.bytes())?.kernel("evaluate")?.run(&launch, &arguments)?;
    Ok(buffers[0].to_vec()?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}

fn sample_inputs(length: u16) -> Inputs {
    [3.0, 4.0, 0.5].map(|scale| (1..=length).map(|index| scale * f32::from(index)).collect())
}

fn main() -> Result<()> {
    let text = std::env::args().nth(1).context("give an expression, such as 'a * b + c'")?;
    let (expression, inputs) = (Expression::parse(&text)?, sample_inputs(6));
    for (name, array) in ARRAYS.iter().zip(&inputs) {
        println!("{name}:   {array:?}");
    }
    println!("CPU: {:?}", on_cpu(&expression, &inputs)?);
    // `Device::gpu(0)` is a real one.
    println!("GPU: {:?}", on_gpu(&expression, &inputs, &Device::emulator("gfx1100")?)?);
    Ok(())
}

#[test]
fn the_gpu_gives_the_cpus_bits() -> Result<()> {
    let expression = Expression::parse("sqrt(a*a + b*b) / (c + 1) - -0.5 * a")?;
    let inputs = sample_inputs(200);
    let expected = on_cpu(&expression, &inputs)?;
    assert_eq!(expected[1], 10.0 / 2.0 + 3.0);
    for target in ["gfx1100", "gfx942"] {
        assert_eq!(on_gpu(&expression, &inputs, &Device::emulator(target)?)?, expected);
    }
    Ok(())
}
