//! The names of the functions of C and of AMD's device libraries, many of which are OpenCL's too.

use std::f64::consts::PI;

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_amdgpu::{GpuOp, MathFn, ReduceOp};

use super::Builtin;
use super::float::{FloatFn, MixedFn};
use super::float_library::LibraryFn;
use super::integer::IntFn;
use super::integer::Sign::{self, Signed, Unsigned};
use super::launch::WorkItemFn;
use super::media;
use super::names::{common_float, matrix, reduce_op};
use super::opencl::{Conversion, OpenClFn};
use super::rounding::Direction;
use super::subgroup::SubgroupFn;
use super::subgroup_extensions::ExtensionFn;
use super::work_group::WorkGroupFn;
use crate::syntax::{FloatOp, IntOp};
use crate::types::space;

/// The math functions of C, OpenCL and `__ocml_*`, without their types.
pub fn library(name: &str) -> Option<Builtin> {
    use Builtin::{Float, Mixed};
    const NAN: u32 = 0b00_0000_0011;
    const INFINITE: u32 = 0b10_0000_0100;
    const NORMAL: u32 = 0b01_0000_1000;
    const FINITE: u32 = 0b01_1111_1000;
    let native = name.strip_prefix("native_").or_else(|| name.strip_prefix("half_"));
    let function = match native.unwrap_or(name) {
        "fmin" | "min" => FloatFn::MinNum,
        "fmax" | "max" => FloatFn::MaxNum,
        "mad" => FloatFn::MultiplyAdd,
        "fma_rte" => FloatFn::Fma,
        "sqrt_rte" => FloatFn::Sqrt,
        "rsqrt" => FloatFn::ReciprocalSqrt,
        "recip" | "rcp" => FloatFn::Unary(GpuOp::NativeRcp),
        "divide" => FloatFn::Divide,
        "pown" => return Some(Mixed(MixedFn::ByInteger(MathFn::Pown))),
        "rootn" => return Some(Mixed(MixedFn::ByInteger(MathFn::Rootn))),
        "ldexp" | "scalbn" => return Some(Mixed(MixedFn::Ldexp)),
        "frexp" => return Some(Mixed(MixedFn::Frexp)),
        "modf" => return Some(Mixed(MixedFn::Modf)),
        "sincos" => return Some(Mixed(MixedFn::Both([MathFn::Sin, MathFn::Cos]))),
        "sincospi" => return Some(Mixed(MixedFn::Both([MathFn::Sinpi, MathFn::Cospi]))),
        "isnan" => return Some(Mixed(MixedFn::Is(NAN))),
        "isinf" => return Some(Mixed(MixedFn::Is(INFINITE))),
        "isnormal" => return Some(Mixed(MixedFn::Is(NORMAL))),
        "isfinite" => return Some(Mixed(MixedFn::Is(FINITE))),
        name if let Some(function) = simple(name) => return Some(Builtin::Library(function)),
        name => common_float(name)?,
    };
    Some(if native.is_some() { Builtin::NativeFloat(function) } else { Float(function) })
}

fn simple(name: &str) -> Option<LibraryFn> {
    use LibraryFn::*;
    Some(match name {
        "add_rte" => Arithmetic(FloatOp::Add),
        "sub_rte" => Arithmetic(FloatOp::Sub),
        "mul_rte" => Arithmetic(FloatOp::Mul),
        "div_rte" => Arithmetic(FloatOp::Div),
        "degrees" => Scale(180.0 / PI),
        "radians" => Scale(PI / 180.0),
        "logb" => Logb,
        "rcbrt" => ReciprocalCbrt,
        "succ" => Step(f64::INFINITY),
        "pred" => Step(f64::NEG_INFINITY),
        "fdim" => Fdim,
        "maxmag" => ByMagnitude(FloatCC::GreaterThan),
        "minmag" => ByMagnitude(FloatCC::LessThan),
        "nextafter" => NextAfter,
        "scalb" => Scalb,
        "len3" | "len4" => Length { is_reciprocal: false },
        "rhypot" | "rlen3" | "rlen4" => Length { is_reciprocal: true },
        "nan" => Nan,
        "ilogb" => Ilogb,
        "fpclassify" => Classify,
        "signbit" => SignBit,
        "isequal" => Compare(FloatCC::Equal),
        "isnotequal" => Compare(FloatCC::NotEqual),
        "isgreater" => Compare(FloatCC::GreaterThan),
        "isgreaterequal" => Compare(FloatCC::GreaterThanOrEqual),
        "isless" => Compare(FloatCC::LessThan),
        "islessequal" => Compare(FloatCC::LessThanOrEqual),
        "islessgreater" => Compare(FloatCC::OrderedNotEqual),
        "isordered" => Compare(FloatCC::Ordered),
        "isunordered" => Compare(FloatCC::Unordered),
        "fract" => Fract,
        "remquo" => Remquo,
        "lgamma_r" => LgammaWithSign,
        _ => return None,
    })
}

/// What follows `__ocml_`.
pub fn ocml(name: &str) -> Option<Builtin> {
    let (name, ty) = name.rsplit_once('_')?;
    let Some(mode) = name.strip_prefix("cvt").and_then(|rest| rest.get(..3)) else {
        return library(name);
    };
    let from = if ty.starts_with('u') { Unsigned } else { Signed };
    let rounding = Some(Direction::from_suffix(mode)?);
    Some(Builtin::OpenCl(OpenClFn::Convert(Conversion {
        from,
        to: Signed,
        saturates: false,
        rounding,
    })))
}

/// What follows `__to_` or `__ockl_to_`.
pub fn narrowing(space: &str) -> Option<Builtin> {
    let spaces = [("global", space::GLOBAL), ("local", space::LDS), ("private", space::PRIVATE)];
    spaces.iter().find(|it| it.0 == space).map(|it| Builtin::OpenCl(OpenClFn::Narrow(it.1)))
}

pub fn work_item(name: &str) -> Option<Builtin> {
    Some(Builtin::WorkItem(match name.strip_prefix("get_")? {
        "local_id" => WorkItemFn::LocalId,
        "group_id" => WorkItemFn::GroupId,
        "global_id" => WorkItemFn::GlobalId,
        "local_size" => WorkItemFn::LocalSize,
        "enqueued_local_size" => WorkItemFn::EnqueuedLocalSize,
        "num_groups" => WorkItemFn::GroupCount,
        "global_size" => WorkItemFn::GlobalSize,
        "global_offset" => WorkItemFn::GlobalOffset,
        "work_dim" => WorkItemFn::Dimensions,
        "local_linear_id" => WorkItemFn::LocalLinearId,
        "global_linear_id" => WorkItemFn::GlobalLinearId,
        "sub_group_id" => WorkItemFn::SubgroupId,
        "sub_group_size" => WorkItemFn::SubgroupSize,
        "num_sub_groups" => WorkItemFn::SubgroupCount,
        "enqueued_num_sub_groups" => WorkItemFn::EnqueuedSubgroupCount,
        "sub_group_local_id" => return Some(Builtin::Input(GpuOp::LaneId)),
        "max_sub_group_size" => return Some(Builtin::Input(GpuOp::WaveSize)),
        _ => return None,
    }))
}

/// The integer functions that OpenCL and `__ockl_*` share.
pub fn integer(name: &str, sign: Sign) -> Option<Builtin> {
    Some(Builtin::Int(match name {
        "abs" if sign == Unsigned => return Some(Builtin::Identity),
        "abs" => IntFn::Abs,
        "min" => IntFn::Min(sign),
        "max" => IntFn::Max(sign),
        "clamp" => IntFn::Clamp(sign),
        "popcount" => IntFn::CountOnes,
        "clz" => IntFn::LeadingZeros,
        "ctz" => IntFn::TrailingZeros,
        "rotate" => IntFn::Rotate,
        "mul_hi" => IntFn::HighProduct(sign),
        "mul24" | "mad24" => IntFn::Product24(sign),
        "add_sat" => IntFn::Saturating(IntOp::Add, sign),
        "sub_sat" => IntFn::Saturating(IntOp::Sub, sign),
        _ => return None,
    }))
}

/// What follows `__ockl_`.
pub fn ockl(name: &str) -> Option<Builtin> {
    if let Some(builtin) = work_item(name).or_else(|| matrix(name)) {
        return Some(builtin);
    }
    match name {
        "is_local_addr" => return Some(Builtin::IsIn(GpuOp::IsLds)),
        "is_private_addr" => return Some(Builtin::IsIn(GpuOp::IsScratch)),
        _ if let Some(space) = name.strip_prefix("to_") => return narrowing(space),
        _ => {}
    }
    let (name, ty) = name.rsplit_once('_')?;
    let sign = if ty.starts_with('u') { Unsigned } else { Signed };
    let reduction = |op| combining_op(op, ty.starts_with('f'), sign);
    Some(Builtin::Subgroup(match name.split_once('_') {
        Some(("wfred", op)) => SubgroupFn::Reduce(reduction(op)?),
        Some(("wfscan", op)) => SubgroupFn::Scan(reduction(op)?, None),
        Some(("wgred", op)) => {
            return Some(Builtin::WorkGroup(WorkGroupFn::Reduce(reduction(op)?)));
        }
        _ => match name {
            "cyclectr" => return Some(Builtin::Counter(GpuOp::CycleCounter)),
            "steadyctr" => return Some(Builtin::Counter(GpuOp::SteadyCounter)),
            "atomic_add_noret" => return Some(Builtin::AddWithoutResult),
            "wfsame" => return Some(Builtin::Extension(ExtensionFn::Unanimous)),
            "lane" => return Some(Builtin::Input(GpuOp::LaneId)),
            "activelane" => SubgroupFn::ActiveLane,
            "wfany" => SubgroupFn::Vote(GpuOp::Any),
            "wfall" => SubgroupFn::Vote(GpuOp::All),
            "wfbcast" => SubgroupFn::Read(GpuOp::Broadcast),
            _ => {
                return integer(name, sign)
                    .or_else(|| media::look_up(name, ty.starts_with('f'), sign));
            }
        },
    }))
}

pub fn combining_op(name: &str, is_float: bool, sign: Sign) -> Option<ReduceOp> {
    if is_float { reduce_op(&format!("f{name}"), sign) } else { reduce_op(name, sign) }
}
