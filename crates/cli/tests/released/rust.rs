//! Every public item of the three Rust crates, with the types that it had spelled out.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{
    AbiParam, FuncRef, Function, Inst, InstBuilder, MemFlagsData, SourceLoc, Type, UserFuncName,
    Value,
};
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{
    Argument, ArgumentKind, AtomicOp, Axis, CodeObject, Compiler, Error, GpuBuilder, GpuOp, Kernel,
    MathFn, MatrixOp, Mode, Module, OptLevel, Options, Order, ReduceOp, Resources, Scope, Target,
    Variable, VariableKind,
};
use cranelift_amdgpu_runtime::{
    self as runtime, Arg, Buffer, Device, ErrorKind, Launch, Program, Stats,
};

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

macro_rules! implement {
    ($([$($ty:ty),*]: $bounds:tt;)*) => {$($(implement!(@one $ty, $bounds);)*)*};
    (@one $ty:ty, ($($bound:tt)*)) => {
        const _: fn() = || {
            fn has<T: $($bound)* + Debug + Send + Unpin>() {}
            has::<$ty>();
        };
    };
}

implement! {
    [ArgumentKind, AtomicOp, Axis, GpuOp, MathFn, MatrixOp, Mode, OptLevel, Order, ReduceOp, Scope,
        Target, VariableKind, ErrorKind]: (Copy + Eq + Hash + Sync);
    [Argument, Options]: (Clone + Eq + Hash + Sync);
    [CodeObject, Resources, Error]: (Clone + Eq + Sync + UnwindSafe + RefUnwindSafe);
    [Kernel, Module, Variable, Launch]: (Clone + Sync + UnwindSafe + RefUnwindSafe);
    [Device, Program, runtime::Kernel]: (Clone + Sync);
    [Error, runtime::Error]: (std::error::Error + Clone + Sync);
    [Module, Options, OptLevel]: (Default);
    [GpuOp, Module, Target]: (Display);
    [Scope]: (Ord);
    [Arg<'static>]: (Copy + Sync);
    [Stats]: (Copy + Eq + Sync);
    [Buffer, Compiler]: (Sync);
    [Arg<'static>]: (From<u8> + From<u16> + From<u32> + From<u64> + From<f32> + From<f64>);
    [Arg<'static>]: (From<i8> + From<i16> + From<i32> + From<i64> + From<i128> + From<u128>);
}

fn function(
    target: Target,
    params: &[Type],
    body: impl FnOnce(&mut FunctionBuilder, &[Value]),
) -> Function {
    let (mut function, mut context) = (Function::new(), FunctionBuilderContext::new());
    function.signature.params.extend(params.iter().copied().map(AbiParam::new));
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let params = builder.block_params(entry).to_vec();
    body(&mut builder, &params);
    builder.ins().return_(&[]);
    builder.finalize(target.frontend_config());
    function
}

fn words(buffer: &Buffer) -> Result<Vec<u32>, runtime::Error> {
    Ok(buffer.to_vec()?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// Its kernel's work-items all write the same words, and add their IDs to a global.
fn everything(target: Target) -> Module {
    let tile = Variable::lds("tile", 64_u64).with_align(32_u32);
    let rest = Variable::dynamic_lds(String::from("rest"));
    let table = Variable::constant("table", [11, 0, 0, 0]);
    let state =
        Variable::global("state", 16).with_bytes(vec![100]).with_pointer(8_u64, "table", 0_i64);
    let body = function(target, &[I64, I64, I32, F32], |b, params| {
        let (&[out, bytes, lds, number], flags) =
            (params.try_into().unwrap(), MemFlagsData::trusted());
        let [tile, rest, state] = [&tile, &rest, &state].map(|it| b.variable_address(it));
        let id = b.global_id(Axis::X);
        b.atomic(AtomicOp::Add, Order::Relaxed, Scope::Device, state, id);
        let [size, count] = [b.workgroup_size(Axis::X), b.workgroup_count(Axis::X)];
        for address in [tile, rest, lds] {
            let _: Inst = b
                .gpu_effect(GpuOp::AtomicStore(Order::Relaxed, Scope::Workgroup), &[address, size]);
        }
        let _: Inst = b.barrier();
        let (item, table) = (b.workitem_id(Axis::X), b.ins().load(I64, flags, state, 8));
        let power = b.math(MathFn::Exp2, &[number]);
        let wave_size: FuncRef = GpuOp::WaveSize.import(b.func, &[], Some(I32));
        let wave_size = b.ins().call(wave_size, &[]);
        let results = [
            count,
            b.gpu_as(GpuOp::VolatileLoad, I32, &[lds]),
            b.reduce(ReduceOp::Add, item),
            b.workgroup_id(Axis::Y),
            b.ins().load(I32, flags, table, 0),
            b.ins().load(I32, flags, bytes, 4),
            b.gpu_as(GpuOp::FcvtToUintUnchecked, I32, &[power]),
            b.gpu(GpuOp::MulU24, &[size, size]),
            b.inst_results(wave_size)[0],
        ];
        for (offset, result) in (0..).step_by(4).zip(results) {
            b.ins().store(flags, result, out, offset);
        }
    });
    let kernel = Kernel::new("everything", body)
        .with_workgroup_size([4_u32, 1, 1])
        .with_argument(
            0_usize,
            Argument::pointer().with_name("out").with_noalias().with_align(16_u32),
        )
        .with_argument(1, Argument::bytes(8_u32).with_kernarg_align(4_u32))
        .with_argument(2, Argument::lds_pointer().with_kernarg_offset(20_u32))
        .with_argument(3, Argument::value())
        .with_mode(Mode::Fuse);
    let mut helper = function(target, &[], |_, _| {});
    helper.name = UserFuncName::testcase("helper");
    let mut module = Module::new();
    module.add_kernel(kernel).add_helper(helper).add_variable(tile).add_variable(rest);
    module.add_variable(table).add_variable(state);
    module
}

#[test]
fn a_built_module_compiles_and_runs_on_every_target() -> Outcome {
    let names =
        "90a 942 950 1030 1031 1032 1033 1034 1035 1036 1100 1101 1102 1103 1150 1151 1200 1201";
    for name in names.split(' ').map(|number| format!("gfx{number}")) {
        let device = Device::emulator(&name)?;
        let target: Target = device.target().parse::<Target>().map_err(|error: Error| error)?;
        assert!(Target::all().any(|listed| listed == target));
        let object: CodeObject =
            Compiler::new(target, Options::new()).compile(&everything(target))?;
        let program: Program = device.load(object.bytes())?;
        assert_eq!(program.kernel_names().collect::<Vec<&str>>(), ["everything"]);

        let (kernel, out): (runtime::Kernel, Buffer) =
            (program.kernel("everything")?, device.allocate(36_u64)?);
        let launch = Launch::new([3_u32, 1, 1], [4_u32, 1, 1])
            .with_dynamic_lds(4_u32)
            .with_timeout(Duration::from_secs(9))
            .with_instruction_limit(100_000_u64);
        let mut arguments =
            [(&out).into(), Arg::bytes(&[0, 0, 0, 0, 7, 0, 0, 0]), Arg::lds(4_u32), 5_f32.into()];
        let Some(Stats { instructions, cycles, .. }) = kernel.run(&launch, &arguments)? else {
            panic!()
        };
        assert!(0_u64 < instructions && instructions <= cycles);
        assert_eq!(words(&out)?, [3, 4, 6, 0, 11, 7, 32, 16, target.wave_size()]);

        arguments[0] = Arg::address(out.address());
        let () = kernel.start(&launch, &arguments)?;
        device.wait()?;
        assert_eq!(words(&program.global("state")?)?[0], 100 + 2 * 66);
    }
    Ok(())
}

#[test]
fn a_module_describes_itself() -> Outcome {
    let target: Target = "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-".parse()?;
    let (name, products): (&'static str, &'static str) = (target.name(), target.products());
    assert!(name == "gfx90a" && products.contains("MI250") && target.has_packed_f32());
    assert_eq!(target.to_string(), "gfx90a:sramecc+:xnack-");
    assert_eq!(target.triple().to_string(), "amdgcn-amd-amdhsa");

    let module = Module::parse(&everything(target).to_string())?;
    let (kernel, helpers): (&Kernel, &[Function]) = (&module.kernels()[0], module.helpers());
    assert_eq!(
        (kernel.name(), kernel.function().signature.params.len(), helpers.len()),
        ("everything", 4, 1)
    );
    assert_eq!((kernel.workgroup_size(), kernel.max_workgroup_size()), (Some([4, 1, 1]), 4_u32));
    let kinds = [
        ArgumentKind::Pointer,
        ArgumentKind::Bytes(8),
        ArgumentKind::LdsPointer,
        ArgumentKind::Value,
    ];
    assert_eq!([0, 1, 2, 3].map(|index| kernel.argument(index).kind()), kinds);
    assert_eq!(kernel.argument(0).name(), Some("out"));
    let variables = module.variables().iter();
    let variables: Vec<_> =
        variables.map(|it| (it.name(), it.kind(), it.size(), it.kind().address_type())).collect();
    let expected = [
        ("tile", VariableKind::Lds, 64_u64, I32),
        ("rest", VariableKind::DynamicLds, 0, I32),
        ("table", VariableKind::Constant, 4, I64),
        ("state", VariableKind::Global, 16, I64),
    ];
    assert_eq!(variables, expected);

    let object = Compiler::new(target, Options::default()).compile(&module)?;
    let [Resources { name, sgprs, vgprs, lds_bytes, scratch_bytes, code_bytes, occupancy, .. }] =
        object.kernels()
    else {
        panic!()
    };
    assert_eq!((name, lds_bytes, scratch_bytes), (&String::from("everything"), &64_u32, &0_u32));
    assert!([sgprs, vgprs, code_bytes, occupancy].iter().all(|&&count: &&u32| count > 0));
    let bytes: Vec<u8> = object.into_bytes();
    assert!(bytes.starts_with(b"\x7fELF"));
    Ok(())
}

#[test]
fn options_and_modes() -> Outcome {
    use Mode::*;
    const POINTER: Argument = Argument::pointer();
    const _: [Argument; 3] = [Argument::value(), Argument::lds_pointer(), Argument::bytes(1)];
    let settings = |it: &Options| (it.opt_level(), it.pcie_atomics(), it.verifier());
    assert_eq!(settings(&Options::new()), (OptLevel::Speed, false, true));
    let options =
        Options::new().with_opt_level(OptLevel::None).with_pcie_atomics(true).with_verifier(false);
    assert_eq!(settings(&options), (OptLevel::None, true, false));

    let target: Target = "gfx1201".parse()?;
    let mut compiler = Compiler::new(target, options);
    let approximate = [ApproximateDivision, ApproximateSqrt, ApproximateMath, Fuse, NoNans];
    let others = [FlushF32Denormals, FlushF16F64Denormals, UncheckedDivision, UncheckedConversion];
    for mode in approximate.into_iter().chain(others) {
        let plain = Kernel::new(String::from("k"), function(target, &[I64], |_, _| {}));
        assert!(
            !plain.has_mode(mode) && !plain.is_preoptimised() && plain.max_workgroup_size() == 1024
        );
        let kernel = plain.with_mode(mode).with_preoptimised(true).with_max_workgroup_size(64_u32);
        assert!(
            kernel.has_mode(mode) && kernel.is_preoptimised() && kernel.max_workgroup_size() == 64
        );
        compiler.compile(&kernel.with_argument(0, POINTER.with_readonly()).into())?;
    }
    Ok(())
}

#[test]
fn llvm_ir_and_errors() -> Outcome {
    let translate: fn(&str, &Target) -> Result<Module, Error> = cranelift_amdgpu_llvm::translate;
    let target = "gfx942".parse()?;
    assert_eq!(translate(include_str!("files/scale.ll"), &target)?.kernels()[0].name(), "scale");
    let text = "\n  nonsense";
    for error in [translate(text, &target).unwrap_err(), Module::parse(text).unwrap_err()] {
        assert_eq!(error.line_and_column(text).map(|(line, _): (usize, usize)| line), Some(2));
        assert!(error.report("file", text).starts_with("file:2:"));
    }
    let own = Error::new("mine").with_function("f").with_source_loc(SourceLoc::new(3));
    assert_eq!(
        (own.message(), own.function(), own.source_loc()),
        ("mine", Some("f"), Some(SourceLoc::new(3)))
    );
    // With one way to convert into the error, a closure's `?` needs no annotation.
    let inferred = || Ok(Module::parse("")?.kernels().len());
    let count: Result<_, Error> = inferred();
    assert_eq!(count?, 0);
    Ok(())
}

#[test]
fn buffers_and_failures() -> Outcome {
    let device = Device::emulator("gfx1100")?;
    let (buffer, mut bytes) = (device.upload(&[1, 2, 3, 4])?, [0; 3]);
    buffer.write(2_u64, &[9])?;
    buffer.read(1_u64, &mut bytes)?;
    assert_eq!((bytes, buffer.size()), ([2, 9, 4], 4_u64));

    let spin = device.load(include_bytes!("files/gfx1100.hsaco"))?.kernel("spin")?;
    let launch = Launch::new([1; 3], [1; 3]).with_instruction_limit(1000);
    let kind = |buffer: &Buffer| spin.run(&launch, &[buffer.into()]).unwrap_err().kind();
    assert_eq!(kind(&device.allocate(4)?), ErrorKind::TimedOut);
    assert_eq!(kind(&buffer), ErrorKind::Trap);
    assert_eq!(kind(&device.allocate(0)?), ErrorKind::Fault);
    assert_eq!(device.load(&[]).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(device.allocate(u64::MAX).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert!(matches!(
        Device::gpu(usize::MAX).unwrap_err().kind(),
        ErrorKind::Unavailable | ErrorKind::Driver
    ));
    Ok(())
}
