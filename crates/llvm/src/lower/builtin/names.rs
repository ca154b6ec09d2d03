//! Finds a built-in function by its name, and lists the intrinsics of LLVM.

use cranelift_amdgpu::{AtomicOp, Axis, DotOp, GpuOp, MathFn, ReduceOp};

use super::Builtin;
use super::buffer::BufferFn;
use super::constrained;
use super::float::{FloatFn, MixedFn};
use super::integer::{IntFn, Reduction, Sign};
use super::lanes;
use super::library_names::{library, narrowing, ockl, ocml};
use super::masked::Masked;
use super::matrix::Dot;
use super::opencl_names::opencl;
use super::printing::PrintFn;
use super::subgroup::SubgroupFn;
use super::widening::WideningFn;
use crate::lower::bulk::Bulk;
use crate::syntax::{Global, GlobalKind, IntOp};

use Sign::{Signed, Unsigned};

pub fn look_up(global: &Global<'_>) -> Option<Builtin> {
    let name = global.name;
    if !matches!(global.kind, GlobalKind::Declaration | GlobalKind::Undefined) {
        None
    } else if let Some(function) = PrintFn::of_library(name) {
        Some(Builtin::Print(function))
    } else if name.starts_with(constrained::PREFIX) {
        Some(Builtin::Constrained)
    } else if let Some(name) = name.strip_prefix("llvm.amdgcn.") {
        without_types(name).find_map(amdgcn)
    } else if let Some(name) = name.strip_prefix("llvm.") {
        without_types(name).find_map(generic)
    } else if let Some(name) = name.strip_prefix("__ocml_") {
        ocml(name)
    } else if let Some(name) = name.strip_prefix("__ockl_") {
        ockl(name)
    } else if let Some(mangled) = name.strip_prefix("_Z") {
        opencl(mangled)
    } else {
        match name {
            "printf" => Some(Builtin::Print(PrintFn::Printf)),
            "__assert_fail" => Some(Builtin::Print(PrintFn::AssertionFailed)),
            _ if let Some(space) = name.strip_prefix("__to_") => narrowing(space),
            // In C these are not functions of floats.
            "min" | "max" | "nan" | "nanf" => None,
            _ => library(name).or_else(|| library(name.strip_suffix('f')?)),
        }
    }
}

/// A name, and then what is left as each type is taken off its end.
pub fn without_types(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let (rest, last) = name.rsplit_once('.')?;
        let numbered = matches!(last.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..]);
        (numbered || matches!(last, "bf16" | "half" | "bfloat" | "float" | "double"))
            .then_some(rest)
    })
}

/// The float functions that LLVM and C call by the same names.
pub fn common_float(name: &str) -> Option<FloatFn> {
    Some(match name {
        "fabs" => FloatFn::Abs,
        "sqrt" => FloatFn::Sqrt,
        "floor" => FloatFn::Floor,
        "ceil" => FloatFn::Ceil,
        "trunc" => FloatFn::Trunc,
        "rint" | "nearbyint" | "roundeven" => FloatFn::Nearest,
        "copysign" => FloatFn::CopySign,
        "fma" => FloatFn::Fma,
        "fmuladd" => FloatFn::MultiplyAdd,
        "canonicalize" => FloatFn::Unary(GpuOp::Fcanonicalize),
        _ => match MathFn::from_name(name)? {
            MathFn::Pown | MathFn::Rootn | MathFn::Quotient => return None,
            function if GpuOp::Math(function).value_operands() == 2 => {
                FloatFn::Binary(GpuOp::Math(function))
            }
            function => FloatFn::Math(function),
        },
    })
}

/// What follows `llvm.`.
pub fn generic(name: &str) -> Option<Builtin> {
    use Builtin::{Float, Int, Mixed};
    if let Some(reduction) =
        name.strip_prefix("experimental.").unwrap_or(name).strip_prefix("vector.reduce.")
    {
        return vector_reduction(reduction).map(Builtin::Reduce);
    }
    Some(match name {
        "lifetime.start" => Builtin::LifetimeStart,
        "va_start" => Builtin::StartList,
        "va_copy" => Builtin::CopyList,
        "assume"
        | "va_end"
        | "var.annotation"
        | "codeview.annotation"
        | "pcmarker"
        | "pseudoprobe"
        | "allow.runtime.check"
        | "allow.ubsan.check"
        | "experimental.widenable.condition"
        | "experimental.convergence.anchor"
        | "experimental.convergence.entry"
        | "experimental.convergence.loop"
        | "returnaddress"
        | "frameaddress"
        | "donothing"
        | "sideeffect"
        | "debugtrap"
        | "prefetch"
        | "fake.use"
        | "lifetime.end"
        | "invariant.start"
        | "invariant.end"
        | "dbg.declare"
        | "dbg.value"
        | "dbg.label"
        | "dbg.assign"
        | "is.constant"
        | "get.dynamic.area.offset"
        | "experimental.noalias.scope.decl" => Builtin::Nothing,
        "stacksave" => Builtin::SaveStack,
        "stackrestore" => Builtin::RestoreStack,
        "expect"
        | "expect.with.probability"
        | "ssa.copy"
        | "annotation"
        | "ptr.annotation"
        | "arithmetic.fence"
        | "launder.invariant.group"
        | "strip.invariant.group" => Builtin::Identity,
        "objectsize" => Builtin::ObjectSize,
        "readcyclecounter" => Builtin::Counter(GpuOp::CycleCounter),
        "readsteadycounter" => Builtin::Counter(GpuOp::SteadyCounter),
        // To nearest.
        "get.rounding" | "flt.rounds" => Builtin::Number(1),
        "fptrunc.round" => Builtin::DirectedDemotion,
        "ptrmask" => Builtin::PointerMask,
        "trap" | "ubsantrap" => Builtin::Trap,
        "memcpy" | "memcpy.inline" => Builtin::Bulk(Bulk::Copy),
        "memmove" => Builtin::Bulk(Bulk::Move),
        "memset" | "memset.inline" => Builtin::Bulk(Bulk::Set),
        _ if let Some(access) = name.strip_prefix("masked.") => {
            Builtin::Masked(Masked::named(access)?)
        }

        "minnum" | "minimumnum" => Float(FloatFn::MinNum),
        "maxnum" | "maximumnum" => Float(FloatFn::MaxNum),
        "minimum" => Float(FloatFn::Minimum),
        "maximum" => Float(FloatFn::Maximum),
        "powi" => Mixed(MixedFn::LoosePower),
        "ldexp" => Mixed(MixedFn::Ldexp),
        "frexp" => Mixed(MixedFn::Frexp),
        "modf" => Mixed(MixedFn::Modf),
        "sincos" => Mixed(MixedFn::Both([MathFn::Sin, MathFn::Cos])),
        "sincospi" => Mixed(MixedFn::Both([MathFn::Sinpi, MathFn::Cospi])),
        "is.fpclass" => Mixed(MixedFn::Class),
        "lround" | "llround" => Mixed(MixedFn::ToInteger(FloatFn::Math(MathFn::Round))),
        "lrint" | "llrint" => Mixed(MixedFn::ToInteger(FloatFn::Nearest)),
        "fptosi.sat" => Mixed(MixedFn::Saturate(Signed)),
        "fptoui.sat" => Mixed(MixedFn::Saturate(Unsigned)),
        "convert.to.fp16" => Mixed(MixedFn::ToHalfBits),
        "convert.from.fp16" => Mixed(MixedFn::FromHalfBits),

        "abs" => Int(IntFn::Abs),
        "smin" => Int(IntFn::Min(Signed)),
        "smax" => Int(IntFn::Max(Signed)),
        "umin" => Int(IntFn::Min(Unsigned)),
        "umax" => Int(IntFn::Max(Unsigned)),
        "scmp" => Int(IntFn::ThreeWay(Signed)),
        "ucmp" => Int(IntFn::ThreeWay(Unsigned)),
        "ctpop" => Int(IntFn::CountOnes),
        "ctlz" => Int(IntFn::LeadingZeros),
        "cttz" => Int(IntFn::TrailingZeros),
        "bswap" => Int(IntFn::SwapBytes),
        "bitreverse" => Int(IntFn::ReverseBits),
        "fshl" => Int(IntFn::FunnelLeft),
        "fshr" => Int(IntFn::FunnelRight),
        "sadd.sat" => Int(IntFn::Saturating(IntOp::Add, Signed)),
        "uadd.sat" => Int(IntFn::Saturating(IntOp::Add, Unsigned)),
        "ssub.sat" => Int(IntFn::Saturating(IntOp::Sub, Signed)),
        "usub.sat" => Int(IntFn::Saturating(IntOp::Sub, Unsigned)),
        "sshl.sat" => Int(IntFn::SaturatingShift(Signed)),
        "ushl.sat" => Int(IntFn::SaturatingShift(Unsigned)),
        "clmul" => Int(IntFn::CarrylessProduct),
        "sadd.with.overflow" => Int(IntFn::Overflowing(IntOp::Add, Signed)),
        "uadd.with.overflow" => Int(IntFn::Overflowing(IntOp::Add, Unsigned)),
        "ssub.with.overflow" => Int(IntFn::Overflowing(IntOp::Sub, Signed)),
        "usub.with.overflow" => Int(IntFn::Overflowing(IntOp::Sub, Unsigned)),
        "smul.with.overflow" => Int(IntFn::Overflowing(IntOp::Mul, Signed)),
        "umul.with.overflow" => Int(IntFn::Overflowing(IntOp::Mul, Unsigned)),
        _ if let Some((operation, rest @ ("" | ".sat"))) = name.split_once(".fix") => {
            let function = match operation.get(1..)? {
                "mul" => WideningFn::FixedProduct(!rest.is_empty()),
                "div" => WideningFn::FixedQuotient(!rest.is_empty()),
                _ => return None,
            };
            Builtin::Widening(function, if name.starts_with('s') { Signed } else { Unsigned })
        }
        _ => {
            return common_float(name)
                .map(Float)
                .or_else(|| lanes::look_up(name).map(Builtin::Lanes));
        }
    })
}

fn vector_reduction(name: &str) -> Option<Reduction> {
    Some(match name {
        "add" => Reduction::Arithmetic(IntOp::Add),
        "mul" => Reduction::Arithmetic(IntOp::Mul),
        "and" => Reduction::Arithmetic(IntOp::And),
        "or" => Reduction::Arithmetic(IntOp::Or),
        "xor" => Reduction::Arithmetic(IntOp::Xor),
        "smin" => Reduction::Min(Signed),
        "smax" => Reduction::Max(Signed),
        "umin" => Reduction::Min(Unsigned),
        "umax" => Reduction::Max(Unsigned),
        "fadd" => Reduction::FloatSum,
        "fmul" => Reduction::FloatProduct,
        "fmin" | "fminimumnum" => Reduction::Float(FloatFn::MinNum),
        "fmax" | "fmaximumnum" => Reduction::Float(FloatFn::MaxNum),
        "fminimum" => Reduction::Float(FloatFn::Minimum),
        "fmaximum" => Reduction::Float(FloatFn::Maximum),
        _ => return None,
    })
}

/// What follows `llvm.amdgcn.`.
fn amdgcn(name: &str) -> Option<Builtin> {
    use Builtin::{Effect, Float, Input, InputPointer, Int, Mixed, OldAtomic};
    let unary = |op| Float(FloatFn::Unary(op));
    Some(match name {
        "workitem.id.x" => Input(GpuOp::WorkitemId(Axis::X)),
        "workitem.id.y" => Input(GpuOp::WorkitemId(Axis::Y)),
        "workitem.id.z" => Input(GpuOp::WorkitemId(Axis::Z)),
        "workgroup.id.x" => Input(GpuOp::WorkgroupId(Axis::X)),
        "workgroup.id.y" => Input(GpuOp::WorkgroupId(Axis::Y)),
        "workgroup.id.z" => Input(GpuOp::WorkgroupId(Axis::Z)),
        "wave.id" => Input(GpuOp::WaveId),
        "wavefrontsize" => Input(GpuOp::WaveSize),
        "dispatch.ptr" => InputPointer(GpuOp::DispatchPtr),
        "implicitarg.ptr" => InputPointer(GpuOp::ImplicitArgPtr),
        "kernarg.segment.ptr" => InputPointer(GpuOp::KernargPtr),
        "s.memtime" => Builtin::Counter(GpuOp::CycleCounter),
        "s.memrealtime" => Builtin::Counter(GpuOp::SteadyCounter),
        "s.sendmsg" => Builtin::InterruptHost,
        "s.sendmsg.rtn" => Builtin::AskForTime,
        "groupstaticsize" => Builtin::StaticLdsSize,
        "is.shared" => Builtin::IsIn(GpuOp::IsLds),
        "is.private" => Builtin::IsIn(GpuOp::IsScratch),

        "s.barrier" => Effect(GpuOp::BarrierUnfenced),
        "s.barrier.signal" => Builtin::SplitBarrier(GpuOp::BarrierSignal),
        "s.barrier.wait" => Builtin::SplitBarrier(GpuOp::BarrierWait),
        "s.setreg" => Builtin::SetRegister,
        "endpgm" => Effect(GpuOp::Exit),
        "wave.barrier" => Effect(GpuOp::WaveBarrier),
        "s.waitcnt" => Builtin::WaitCounts,
        "s.wait.loadcnt" | "s.wait.storecnt" | "s.wait.dscnt" | "s.wait.kmcnt" => {
            Effect(GpuOp::WaitForMemory)
        }
        // Nothing that these count is ever emitted.
        "s.wait.expcnt" | "s.wait.samplecnt" | "s.wait.bvhcnt" => Builtin::Nothing,
        "sched.barrier"
        | "sched.group.barrier"
        | "iglp.opt"
        | "s.setprio"
        | "s.sleep"
        | "s.sleep.var"
        | "s.prefetch.data"
        | "s.nop"
        | "s.incperflevel"
        | "s.decperflevel" => Builtin::Nothing,

        _ if let Some(function) = BufferFn::named(name) => Builtin::Buffer(function),
        "atomic.inc" => OldAtomic(AtomicOp::Inc),
        "atomic.dec" => OldAtomic(AtomicOp::Dec),
        "ds.fadd" | "global.atomic.fadd" | "flat.atomic.fadd" => OldAtomic(AtomicOp::Fadd),
        "ds.fmin"
        | "global.atomic.fmin"
        | "global.atomic.fmin.num"
        | "flat.atomic.fmin.num"
        | "flat.atomic.fmin" => OldAtomic(AtomicOp::Fmin),
        "ds.fmax"
        | "global.atomic.fmax"
        | "global.atomic.fmax.num"
        | "flat.atomic.fmax.num"
        | "flat.atomic.fmax" => OldAtomic(AtomicOp::Fmax),

        "rcp" => unary(GpuOp::NativeRcp),
        "rsq" => unary(GpuOp::NativeRsq),
        "sqrt" => unary(GpuOp::NativeSqrt),
        "exp2" => unary(GpuOp::NativeExp2),
        "log" => unary(GpuOp::NativeLog2),
        "sin" => unary(GpuOp::NativeSin),
        "cos" => unary(GpuOp::NativeCos),
        "fract" => unary(GpuOp::Fract),
        "frexp.mant" => unary(GpuOp::FrexpMant),
        "trig.preop" => Builtin::TrigPreop,
        "fmed3" => Float(FloatFn::Median),
        "fdiv.fast" => Float(FloatFn::Divide),
        "fmul.legacy" => Float(FloatFn::LegacyProduct),
        "frexp.exp" => Mixed(MixedFn::Exponent),
        "ldexp" => Mixed(MixedFn::Ldexp),
        "class" => Mixed(MixedFn::Class),
        "cvt.pkrtz" => Mixed(MixedFn::PackTowardZero),

        "ubfe" => Int(IntFn::Ternary(GpuOp::Ubfe)),
        "sbfe" => Int(IntFn::Ternary(GpuOp::Sbfe)),
        "perm" => Int(IntFn::Ternary(GpuOp::BytePermute)),
        "alignbit" => Int(IntFn::FunnelRight),
        "alignbyte" => Int(IntFn::AlignBytes),
        "mul.u24" => Int(IntFn::Product24(Unsigned)),
        "mul.i24" => Int(IntFn::Product24(Signed)),
        "mulhi.u24" => Builtin::Instruction("v_mul_hi_u32_u24"),
        "mulhi.i24" => Builtin::Instruction("v_mul_hi_i32_i24"),
        "sad.hi.u8" => Builtin::Instruction("v_sad_hi_u8"),
        "sad.u16" => Builtin::Instruction("v_sad_u16"),
        "msad.u8" => Builtin::Instruction("v_msad_u8"),
        "lerp" => Builtin::Instruction("v_lerp_u8"),
        "cvt.pk.u8.f32" => Builtin::Instruction("v_cvt_pk_u8_f32"),
        "sffbh" => Int(IntFn::LeadingSignBits),
        "sad.u8" => Int(IntFn::ByteDistance),
        _ => return subgroup(name).map(Builtin::Subgroup).or_else(|| matrix(name)),
    })
}

fn subgroup(name: &str) -> Option<SubgroupFn> {
    if let Some(op) = name.strip_prefix("wave.reduce.") {
        return match op {
            "sub" => Some(SubgroupFn::NegatedSum(ReduceOp::Add)),
            "fsub" => Some(SubgroupFn::NegatedSum(ReduceOp::Fadd)),
            _ => reduce_op(op, Signed).map(SubgroupFn::Reduce),
        };
    }
    Some(match name {
        "ballot" => SubgroupFn::Ballot,
        "inverse.ballot" => SubgroupFn::InverseBallot,
        "icmp" | "fcmp" => SubgroupFn::Compare,
        "mbcnt.lo" => SubgroupFn::CountLow,
        "mbcnt.hi" => SubgroupFn::CountHigh,
        "readfirstlane" => SubgroupFn::ReadFirst,
        "readlane" => SubgroupFn::Read(GpuOp::Broadcast),
        "wave.shuffle" => SubgroupFn::Read(GpuOp::Shuffle),
        "writelane" => SubgroupFn::Write,
        "ds.swizzle" => SubgroupFn::Swizzle,
        "ds.permute" => SubgroupFn::Permute(GpuOp::DsPermute),
        "ds.bpermute" => SubgroupFn::Permute(GpuOp::DsBpermute),
        "mov.dpp" => SubgroupFn::MoveDpp,
        "update.dpp" => SubgroupFn::UpdateDpp,
        "permlane16" => SubgroupFn::PermuteRow(GpuOp::Permlane16, 2),
        "permlanex16" => SubgroupFn::PermuteRow(GpuOp::Permlanex16, 2),
        "permlane16.var" => SubgroupFn::PermuteRow(GpuOp::Permlane16Var, 1),
        "permlanex16.var" => SubgroupFn::PermuteRow(GpuOp::Permlanex16Var, 1),
        "permlane16.swap" => SubgroupFn::SwapRows(GpuOp::Permlane16Swap, 16),
        "permlane32.swap" => SubgroupFn::SwapRows(GpuOp::Permlane32Swap, 32),
        "permlane64" => SubgroupFn::OtherHalf,
        _ => return None,
    })
}

pub fn reduce_op(name: &str, sign: Sign) -> Option<ReduceOp> {
    Some(match (name, sign) {
        ("add", _) => ReduceOp::Add,
        ("and", _) => ReduceOp::And,
        ("or", _) => ReduceOp::Or,
        ("xor", _) => ReduceOp::Xor,
        ("umin", _) | ("min", Unsigned) => ReduceOp::Umin,
        ("umax", _) | ("max", Unsigned) => ReduceOp::Umax,
        ("min", _) => ReduceOp::Smin,
        ("max", _) => ReduceOp::Smax,
        ("fadd", _) => ReduceOp::Fadd,
        ("mul", _) => ReduceOp::Mul,
        ("fmul", _) => ReduceOp::Fmul,
        ("fmin", _) => ReduceOp::Fmin,
        ("fmax", _) => ReduceOp::Fmax,
        _ => return None,
    })
}

pub fn matrix(name: &str) -> Option<Builtin> {
    let dot = |lane_bits, sign| Dot::Integer { lane_bits, sign };
    Some(Builtin::Dot(match name {
        "fdot2" => Dot::Float(GpuOp::Dot2F16),
        "fdot2.f32.bf16" | "fdot2c.f32.bf16" => Dot::Float(GpuOp::Dot(DotOp::F32Bf16)),
        "fdot2.f16.f16" => Dot::Float(GpuOp::Dot(DotOp::F16F16)),
        "fdot2.bf16.bf16" => Dot::Float(GpuOp::Dot(DotOp::Bf16Bf16)),
        "sdot2" => dot(16, Some(Signed)),
        "udot2" => dot(16, Some(Unsigned)),
        "sdot4" => dot(8, Some(Signed)),
        "udot4" => dot(8, Some(Unsigned)),
        "sudot4" => dot(8, None),
        "sdot8" => dot(4, Some(Signed)),
        "udot8" => dot(4, Some(Unsigned)),
        "sudot8" => dot(4, None),
        _ => {
            return match GpuOp::from_name(&operation_name(name)?)? {
                op @ GpuOp::Dot(_) => Some(Builtin::Dot(Dot::Float(op))),
                GpuOp::Matrix(op) => Some(Builtin::Matrix(op)),
                GpuOp::Convert(conversion) => Some(Builtin::Convert(conversion)),
                GpuOp::LoadTransposed(load) => Some(Builtin::LoadTransposed(load)),
                _ => None,
            };
        }
    }))
}

/// What CLIF would call an intrinsic that is named after its instruction.
fn operation_name(intrinsic: &str) -> Option<String> {
    let name = match intrinsic.split_once('.')? {
        ("cvt", _) => intrinsic.into(),
        ("dot4", rest) if rest.starts_with("f32") => intrinsic.into(),
        ("wmma", _) => intrinsic.trim_end_matches(".tied").into(),
        ("mfma", _) => modern_mfma_name(intrinsic).unwrap_or(intrinsic.into()),
        ("ds", rest) => format!("load.{}", rest.strip_prefix("read.")?),
        ("global", "load.tr.b64") => "load.global.tr8.b64".into(),
        ("global", "load.tr.b128") => "load.global.tr16.b128".into(),
        _ => return None,
    };
    Some(name.replace('.', "_"))
}

/// The first MFMAs have neither a dot before their last type nor their number of blocks. That follows
/// from how many factors a wave's 64 lanes hold.
fn modern_mfma_name(intrinsic: &str) -> Option<String> {
    let (name, is_wide) = intrinsic.strip_suffix(".1k").map_or((intrinsic, false), |it| (it, true));
    let (head, last) = name.rsplit_once('.')?;
    let (shape, element) = last.split_at(last.find(['f', 'b', 'i'])?);
    let (side, terms) = (shape.split_once('x')?.0, shape.rsplit_once('x')?.1);
    let per_lane = match element {
        "f32" | "f64" => 1,
        "bf16" if !is_wide => 2,
        _ => 4,
    };
    let elements = side.parse::<u32>().ok()?.checked_mul(terms.parse().ok()?)?;
    Some(match u32::checked_div(64 * per_lane, elements)? {
        1 => format!("{head}.{shape}.{element}"),
        blocks => format!("{head}.{shape}.{blocks}b.{element}"),
    })
}
