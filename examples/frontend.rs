//! Builds a kernel with `cranelift-frontend`, compiles it, and runs it on the emulator.
//!
//!     cargo run --example frontend

use anyhow::Result;
use cranelift_amdgpu::cranelift_codegen::ir::{
    AbiParam, Function, InstBuilder, MemFlagsData, types,
};
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{Argument, Axis, Compiler, GpuBuilder, Kernel, Options, Target};
use cranelift_amdgpu_runtime::{Device, Launch};

/// `out[i] = i * i`
fn squares_kernel(target: &Target) -> Kernel {
    let mut function = Function::new();
    function.signature.params.push(AbiParam::new(types::I64));
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let out = builder.block_params(entry)[0];

    let index = builder.global_id(Axis::X);
    let square = builder.ins().imul(index, index);
    let index = builder.ins().uextend(types::I64, index);
    let element_bytes = builder.ins().iconst(types::I64, 4);
    let offset = builder.ins().imul(index, element_bytes);
    let address = builder.ins().iadd(out, offset);
    builder.ins().store(MemFlagsData::trusted(), square, address, 0);
    builder.ins().return_(&[]);

    builder.seal_all_blocks();
    builder.finalize(target.frontend_config());
    Kernel::new("squares", function).with_argument(0, Argument::pointer())
}

fn squares(device: &Device) -> Result<Vec<u32>> {
    let target: Target = device.target().parse()?;
    let module = squares_kernel(&target).into();
    let code_object = Compiler::new(target, Options::new()).compile(&module)?;

    let kernel = device.load(code_object.bytes())?.kernel("squares")?;
    let out = device.allocate(8 * 4)?;
    kernel.run(&Launch::new([2, 1, 1], [4, 1, 1]), &[(&out).into()])?;
    Ok(out.to_vec()?.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect())
}

fn main() -> Result<()> {
    // `Device::gpu(0)` is a real one.
    println!("{:?}", squares(&Device::emulator("gfx1100")?)?);
    Ok(())
}

#[test]
fn it_computes_squares() -> Result<()> {
    assert_eq!(squares(&Device::emulator("gfx942")?)?, [0, 1, 4, 9, 16, 25, 36, 49]);
    Ok(())
}
