//! Every GPU operation keeps its variant and its name, and compiles with its signature.

use cranelift_amdgpu::cranelift_codegen::ir::{Type, types::*};
use cranelift_amdgpu::{
    AtomicOp, Axis, Compiler, GpuOp, MathFn, MatrixOp, Module, Options, Order, ReduceOp, Scope,
};

/// Stands for an `i32` operand that must be a constant.
const LITERAL: Type = INVALID;

/// Compiles a kernel, as text, that loads the operands and stores the result.
fn check_on(gpu: &str, op: GpuOp, name: &str, params: &[Type], result: Option<Type>) {
    assert_eq!((op.to_string().as_str(), GpuOp::from_name(name)), (name, Some(op)));
    let (mut types, mut values, mut body) = (Vec::new(), Vec::new(), String::new());
    for (number, &ty) in (1..).zip(params) {
        types.push(if ty == LITERAL { I32 } else { ty }.to_string());
        values.push(format!("v{number}"));
        body += &match ty {
            LITERAL => format!("v{number} = iconst.i32 0\n"),
            _ => format!("v{number} = load.{ty} v0+{}\n", 64 * number),
        };
    }
    let (types, call) = (types.join(", "), format!("call fn0({})", values.join(", ")));
    let (returns, call) = match result {
        Some(ty) => (format!("-> {ty}"), format!("v9 = {call}\nstore v9, v0")),
        None => (String::new(), call),
    };
    let text = format!(
        "function %k(i64) {{\nfn0 = %{name}({types}) {returns}\nblock0(v0: i64):\n{body}{call}\nreturn\n}}"
    );
    let mut compiler = Compiler::new(gpu.parse().unwrap(), Options::new());
    if let Err(error) = Module::parse(&text).and_then(|module| compiler.compile(&module)) {
        panic!("{}", error.report(name, &text));
    }
}

fn check(op: GpuOp, name: &str, params: &[Type], result: Option<Type>) {
    check_on("gfx1100", op, name, params, result);
}

/// Pairs variants with their names, which `words` has in the same order.
fn named<T, const COUNT: usize>(
    variants: [T; COUNT],
    words: &str,
) -> impl Iterator<Item = (T, &str)> {
    assert_eq!(words.split_whitespace().count(), COUNT);
    variants.into_iter().zip(words.split_whitespace())
}

fn check_all<const COUNT: usize>(ops: [GpuOp; COUNT], names: &str, params: &[Type], result: Type) {
    named(ops, names).for_each(|(op, name)| check(op, name, params, Some(result)));
}

#[test]
fn inputs_and_addresses() {
    use GpuOp::*;
    for (axis, a) in named([Axis::X, Axis::Y, Axis::Z], "x y z") {
        let names =
            format!("workitem_id_{a} workgroup_id_{a} workgroup_size_{a} workgroup_count_{a}");
        let ops = [WorkitemId, WorkgroupId, WorkgroupSize, WorkgroupCount].map(|op| op(axis));
        check_all(ops, &names, &[], I32);
    }
    check_all([LaneId, WaveSize, DynamicLdsSize], "lane_id wave_size dynamic_lds_size", &[], I32);
    check_all(
        [DispatchPtr, KernargPtr, ImplicitArgPtr],
        "dispatch_ptr kernarg_ptr implicit_arg_ptr",
        &[],
        I64,
    );
    check_all([Flat, Global], "flat global", &[I64], I64);
    check_all([LdsToFlat, ScratchToFlat], "lds_to_flat scratch_to_flat", &[I32], I64);
    check_all([FlatToLds, FlatToScratch], "flat_to_lds flat_to_scratch", &[I64], I32);
    check_all([IsLds, IsScratch], "is_lds is_scratch", &[I64], I8);
}

#[test]
fn memory() {
    use {AtomicOp::*, GpuOp::*};
    for (op, name) in
        named([Barrier, BarrierUnfenced, WaveBarrier], "barrier barrier_unfenced wave_barrier")
    {
        check(op, name, &[], None);
    }
    check(VolatileLoad, "volatile_load", &[I64], Some(F32X4));
    check(VolatileStore, "volatile_store", &[I32, I16], None);

    let update = |op| AtomicRmw(op, Order::SeqCst, Scope::Device);
    let integers = [Add, Sub, And, Or, Xor, Nand, Smin, Smax, Umin, Umax, Xchg, Inc, Dec];
    for (op, word) in named(integers, "add sub and or xor nand smin smax umin umax xchg inc dec") {
        check(update(op), &format!("atomic_{word}"), &[I64, I32], Some(I32));
    }
    for ty in [F16, F16X2, F32, F64] {
        check_all(
            [Fadd, Fmin, Fmax].map(update),
            "atomic_fadd atomic_fmin atomic_fmax",
            &[I64, ty],
            ty,
        );
    }
    let orders = [Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel];
    let scopes = named(
        [Scope::Thread, Scope::Wave, Scope::Workgroup, Scope::System],
        "thread wave workgroup system",
    );
    for ((order, first), (scope, second)) in
        named(orders, "relaxed acquire release acq_rel").zip(scopes)
    {
        let name = |stem| format!("{stem}_{first}_{second}");
        check(Fence(order, scope), &name("fence"), &[], None);
        check(AtomicRmw(Add, order, scope), &name("atomic_add"), &[I32, I64], Some(I64));
        check(AtomicCas(order, scope), &name("atomic_cas"), &[I64, I8, I8], Some(I8));
        check(AtomicLoad(order, scope), &name("atomic_load"), &[I64], Some(F32));
        check(AtomicStore(order, scope), &name("atomic_store"), &[I64, F64], None);
    }
    assert_eq!(GpuOp::from_name("fence_seq_cst_device"), Some(Fence(Order::SeqCst, Scope::Device)));
}

#[test]
fn arithmetic() {
    use GpuOp::*;
    let divisions = [SdivUnchecked, UdivUnchecked, SremUnchecked, UremUnchecked];
    check_all(
        divisions,
        "sdiv_unchecked udiv_unchecked srem_unchecked urem_unchecked",
        &[I32; 2],
        I32,
    );
    let conversions = [FcvtToSintUnchecked, FcvtToUintUnchecked];
    check_all(conversions, "fcvt_to_sint_unchecked fcvt_to_uint_unchecked", &[F32], I64);
    check_all([Fmuladd, Fmed3], "fmuladd fmed3", &[F32; 3], F32);
    check_all([FminNum, FmaxNum], "fmin_num fmax_num", &[F16X2; 2], F16X2);
    check_all([Fract, Fcanonicalize, FrexpMant], "fract fcanonicalize frexp_mant", &[F64], F64);
    check_all([NativeRcp, NativeRsq, NativeSqrt], "native_rcp native_rsq native_sqrt", &[F64], F64);
    let native = [NativeExp2, NativeLog2, NativeSin, NativeCos];
    check_all(native, "native_exp2 native_log2 native_sin native_cos", &[F32], F32);
    check(Fclass, "fclass", &[F32, I32], Some(I8));
    check(Ldexp, "ldexp", &[F32, I32], Some(F32));
    check(FrexpExp, "frexp_exp", &[F32], Some(I32));
    check(Bf16ToF32, "bf16_to_f32", &[I16], Some(F32));
    check(F32ToBf16, "f32_to_bf16", &[F32], Some(I16));
    check_all(
        [Ubfe, Sbfe, BytePermute, FunnelShiftRight],
        "ubfe sbfe byte_permute funnel_shift_right",
        &[I32; 3],
        I32,
    );
    check_all([MulU24, MulI24], "mul_u24 mul_i24", &[I32; 2], I32);
    check(Dot2F16, "dot2_f16", &[F16X2, F16X2, F32], Some(F32));
    check_all([Dot2I16, Dot2U16], "dot2_i16 dot2_u16", &[I16X2, I16X2, I32], I32);
    check_all([Dot4I8, Dot4U8], "dot4_i8 dot4_u8", &[I8X4, I8X4, I32], I32);
}

#[test]
fn math() {
    use MathFn::*;
    let logarithms = [Exp, Exp2, Exp10, Expm1, Log, Log2, Log10, Log1p].map(GpuOp::Math);
    check_all(logarithms, "exp exp2 exp10 expm1 log log2 log10 log1p", &[F32], F32);
    let others =
        [Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Erf, Cbrt, Round].map(GpuOp::Math);
    check_all(others, "sin cos tan asin acos atan sinh cosh tanh erf cbrt round", &[F32], F32);
    check_all([Pow, Atan2, Hypot, Fmod].map(GpuOp::Math), "pow atan2 hypot fmod", &[F32; 2], F32);
}

#[test]
fn subgroups() {
    use {GpuOp::*, ReduceOp::*};
    check(Ballot, "ballot", &[I8], Some(I64));
    check_all([Any, All], "any all", &[I32], I8);
    check(Mbcnt, "mbcnt", &[I64], Some(I32));
    check(ReadFirstLane, "read_first_lane", &[F64], Some(F64));
    let shuffles = [Broadcast, Shuffle, ShuffleXor, ShuffleUp, ShuffleDown];
    check_all(shuffles, "broadcast shuffle shuffle_xor shuffle_up shuffle_down", &[F32, I32], F32);
    check(Dpp, "dpp", &[I32, I32, LITERAL, LITERAL, LITERAL, LITERAL], Some(I32));
    check(DsSwizzle, "ds_swizzle", &[I32, LITERAL], Some(I32));
    check_all(
        [Permlane16, Permlanex16],
        "permlane16 permlanex16",
        &[I32, I32, I32, I32, LITERAL, LITERAL],
        I32,
    );
    check_all([DsPermute, DsBpermute], "ds_permute ds_bpermute", &[I32, F32], F32);
    let ops = [Add, Mul, And, Or, Xor, Smin, Smax, Umin, Umax, Fadd, Fmul, Fmin, Fmax];
    for (op, word) in named(ops, "add mul and or xor smin smax umin umax fadd fmul fmin fmax") {
        let ty = if word.starts_with('f') { F32 } else { I32 };
        let names = format!("reduce_{word} scan_{word} exclusive_scan_{word}");
        check_all([Reduce(op), Scan(op), ExclusiveScan(op)], &names, &[ty], ty);
    }
}

#[test]
fn matrices() {
    use MatrixOp::*;
    for (gpu, op, name, input, sum) in [
        ("gfx1100", WmmaF32F16, "wmma_f32_16x16x16_f16", F16X16, F32X8),
        ("gfx1201", WmmaF32Bf16, "wmma_f32_16x16x16_bf16", I16X8, F32X8),
        ("gfx1201", WmmaF16F16, "wmma_f16_16x16x16_f16", F16X8, F16X8),
        ("gfx1100", WmmaBf16Bf16, "wmma_bf16_16x16x16_bf16", I16X16, I16X16),
        ("gfx90a", Mfma16x16x4F32, "mfma_f32_16x16x4_f32", F32, F32X4),
        ("gfx90a", Mfma32x32x2F32, "mfma_f32_32x32x2_f32", F32, F32X16),
        ("gfx942", Mfma16x16x16F16, "mfma_f32_16x16x16_f16", F16X4, F32X4),
        ("gfx942", Mfma32x32x8F16, "mfma_f32_32x32x8_f16", F16X4, F32X16),
        ("gfx950", Mfma16x16x32F16, "mfma_f32_16x16x32_f16", F16X8, F32X4),
        ("gfx950", Mfma32x32x16F16, "mfma_f32_32x32x16_f16", F16X8, F32X16),
        ("gfx942", Mfma16x16x16Bf16, "mfma_f32_16x16x16_bf16", I16X4, F32X4),
        ("gfx942", Mfma32x32x8Bf16, "mfma_f32_32x32x8_bf16", I16X4, F32X16),
        ("gfx950", Mfma16x16x32Bf16, "mfma_f32_16x16x32_bf16", I16X8, F32X4),
        ("gfx950", Mfma32x32x16Bf16, "mfma_f32_32x32x16_bf16", I16X8, F32X16),
        ("gfx90a", Mfma16x16x16I8, "mfma_i32_16x16x16_i8", I8X4, I32X4),
        ("gfx90a", Mfma32x32x8I8, "mfma_i32_32x32x8_i8", I8X4, I32X16),
        ("gfx942", Mfma16x16x32I8, "mfma_i32_16x16x32_i8", I8X8, I32X4),
        ("gfx942", Mfma32x32x16I8, "mfma_i32_32x32x16_i8", I8X8, I32X16),
    ] {
        check_on(gpu, GpuOp::Matrix(op), name, &[input, input, sum], Some(sum));
    }
    let params = [I8X16, I8X16, I32X8, LITERAL, LITERAL, LITERAL];
    check(GpuOp::Matrix(WmmaI32Iu8), "wmma_i32_16x16x16_iu8", &params, Some(I32X8));
}
