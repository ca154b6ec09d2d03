//! The names of the functions of C, of OpenCL, and of AMD's device libraries.

use cranelift_amdgpu::{AtomicOp, GpuOp, Order, ReduceOp, Scope};

use super::Builtin;
use super::float::{FloatFn, MixedFn};
use super::integer::IntFn;
use super::integer::Sign::{self, Signed, Unsigned};
use super::launch::WorkItemFn;
use super::names::{common_float, matrix, reduce_op};
use super::opencl::{Conversion, Format, OpenClFn};
use super::subgroup::SubgroupFn;
use crate::syntax::IntOp;

/// The math functions of C, OpenCL and `__ocml_*`, without their types.
pub fn library(name: &str) -> Option<Builtin> {
    use Builtin::{Float, Mixed};
    const NAN: u32 = 0b00_0000_0011;
    const INFINITE: u32 = 0b10_0000_0100;
    const NORMAL: u32 = 0b01_0000_1000;
    const FINITE: u32 = 0b01_1111_1000;
    let native = name.strip_prefix("native_").or_else(|| name.strip_prefix("half_"));
    let function = match native.unwrap_or(name) {
        "fmin" => FloatFn::MinNum,
        "fmax" => FloatFn::MaxNum,
        "mad" => FloatFn::MultiplyAdd,
        "rsqrt" => FloatFn::ReciprocalSqrt,
        "recip" => FloatFn::Unary(GpuOp::NativeRcp),
        "divide" => FloatFn::Divide,
        "pown" => return Some(Mixed(MixedFn::IntegerPower)),
        "ldexp" | "scalbn" => return Some(Mixed(MixedFn::Ldexp)),
        "frexp" => return Some(Mixed(MixedFn::Frexp)),
        "modf" => return Some(Mixed(MixedFn::Modf)),
        "sincos" => return Some(Mixed(MixedFn::SinCos)),
        "isnan" => return Some(Mixed(MixedFn::Is(NAN))),
        "isinf" => return Some(Mixed(MixedFn::Is(INFINITE))),
        "isnormal" => return Some(Mixed(MixedFn::Is(NORMAL))),
        "isfinite" => return Some(Mixed(MixedFn::Is(FINITE))),
        name => common_float(name)?,
    };
    Some(if native.is_some() { Builtin::NativeFloat(function) } else { Float(function) })
}

fn work_item(name: &str) -> Option<Builtin> {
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
        "sub_group_local_id" => return Some(Builtin::Input(GpuOp::LaneId)),
        "max_sub_group_size" => return Some(Builtin::Input(GpuOp::WaveSize)),
        _ => return None,
    }))
}

/// The integer functions that OpenCL and `__ockl_*` share.
fn integer(name: &str, sign: Sign) -> Option<Builtin> {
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
    let (name, ty) = name.rsplit_once('_')?;
    let sign = if ty.starts_with('u') { Unsigned } else { Signed };
    let reduction = |op| combining_op(op, ty.starts_with('f'), sign);
    Some(Builtin::Subgroup(match name.split_once('_') {
        Some(("wfred", op)) => SubgroupFn::Reduce(reduction(op)?),
        Some(("wfscan", op)) => SubgroupFn::Scan(reduction(op)?, None),
        _ => match name {
            "lane" => return Some(Builtin::Input(GpuOp::LaneId)),
            "activelane" => SubgroupFn::ActiveLane,
            "wfany" => SubgroupFn::Vote(GpuOp::Any),
            "wfall" => SubgroupFn::Vote(GpuOp::All),
            "wfbcast" => SubgroupFn::Read(GpuOp::Broadcast),
            _ => return integer(name, sign),
        },
    }))
}

fn combining_op(name: &str, is_float: bool, sign: Sign) -> Option<ReduceOp> {
    if is_float { reduce_op(&format!("f{name}"), sign) } else { reduce_op(name, sign) }
}

/// What follows `_Z` in an overloaded name: a length, the name, and letters for the parameters.
pub fn opencl(mangled: &str) -> Option<Builtin> {
    let digits = mangled.find(|it: char| !it.is_ascii_digit())?;
    let (name, parameters) = mangled[digits..].split_at_checked(mangled[..digits].parse().ok()?)?;
    // Pointers, qualifiers and address spaces are capitals and digits, and `Dv4_` is a vector.
    let first = parameters.trim_start_matches(|it: char| !it.is_ascii_lowercase() || it == 'v');
    let is_half = parameters[..parameters.len() - first.len()].ends_with('D');
    let is_float = is_half || first.starts_with(['f', 'd']);
    let sign = if first.starts_with(['h', 't', 'j', 'm', 'y']) { Unsigned } else { Signed };
    let fence = |order| Builtin::Effect(GpuOp::Fence(order, Scope::Workgroup));

    if let Some(op) = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_")) {
        return opencl_atomic(op, sign);
    }
    if let Some(target) = name.strip_prefix("convert_") {
        return conversion(target, sign);
    }
    if let Some(format) = name.strip_prefix("vload").and_then(vector_format) {
        return Some(Builtin::OpenCl(OpenClFn::Load(format)));
    }
    if let Some(format) = name.strip_prefix("vstore").and_then(vector_format) {
        return Some(Builtin::VectorStore(format));
    }
    if let Some(function) = name.strip_prefix("sub_group_") {
        return opencl_subgroup(function, is_float, sign).map(Builtin::Subgroup);
    }
    Some(match name {
        "barrier" => Builtin::Effect(GpuOp::Barrier),
        // With a scope as well, it may order more than the workgroup's view.
        "work_group_barrier" if parameters == "j" => Builtin::Effect(GpuOp::Barrier),
        "mem_fence" => fence(Order::AcqRel),
        "read_mem_fence" => fence(Order::Acquire),
        "write_mem_fence" => fence(Order::Release),
        "min" if is_float => Builtin::Float(FloatFn::MinNum),
        "max" if is_float => Builtin::Float(FloatFn::MaxNum),
        "clamp" if is_float => Builtin::Float(FloatFn::Clamp),
        "mix" => Builtin::Float(FloatFn::Mix),
        "step" => Builtin::Float(FloatFn::Step),
        "smoothstep" => Builtin::Float(FloatFn::SmoothStep),
        "sign" => Builtin::Float(FloatFn::Sign),
        "select" => Builtin::OpenCl(OpenClFn::Select),
        "bitselect" => Builtin::OpenCl(OpenClFn::BitSelect),
        "any" => Builtin::OpenCl(OpenClFn::Any),
        "all" => Builtin::OpenCl(OpenClFn::All),
        "dot" => Builtin::OpenCl(OpenClFn::Dot),
        "cross" => Builtin::OpenCl(OpenClFn::Cross),
        "length" | "fast_length" => Builtin::OpenCl(OpenClFn::Length),
        "distance" | "fast_distance" => Builtin::OpenCl(OpenClFn::Distance),
        "normalize" | "fast_normalize" => Builtin::OpenCl(OpenClFn::Normalize),
        _ if is_float => return library(name),
        _ => return work_item(name).or_else(|| integer(name, sign)),
    })
}

/// What follows `convert_`, such as `uchar4_sat_rte`.
fn conversion(name: &str, from: Sign) -> Option<Builtin> {
    let to_float = name.starts_with(['h', 'f', 'd']);
    let rounding = match name.rsplit_once("_rt").map(|(_, mode)| mode) {
        Some("e") => Some(FloatFn::Nearest),
        // Conversion to a float rounds only to nearest.
        Some(_) if to_float => return None,
        Some("p") => Some(FloatFn::Ceil),
        Some("n") => Some(FloatFn::Floor),
        _ => None,
    };
    let to = if name.starts_with('u') { Unsigned } else { Signed };
    let conversion = Conversion { from, to, saturates: name.contains("_sat"), rounding };
    Some(Builtin::OpenCl(OpenClFn::Convert(conversion)))
}

/// What follows `vload` or `vstore`.
fn vector_format(name: &str) -> Option<Format> {
    match name.trim_end_matches("_rte").trim_end_matches(|it: char| it.is_ascii_digit()) {
        "" => Some(Format::Same),
        "_half" => Some(Format::Half),
        _ => None,
    }
}

fn opencl_atomic(name: &str, sign: Sign) -> Option<Builtin> {
    Some(Builtin::OpenClAtomic(match (name, sign) {
        ("add" | "inc", _) => AtomicOp::Add,
        ("sub" | "dec", _) => AtomicOp::Sub,
        ("and", _) => AtomicOp::And,
        ("or", _) => AtomicOp::Or,
        ("xor", _) => AtomicOp::Xor,
        ("xchg", _) => AtomicOp::Xchg,
        ("min", Signed) => AtomicOp::Smin,
        ("max", Signed) => AtomicOp::Smax,
        ("min", Unsigned) => AtomicOp::Umin,
        ("max", Unsigned) => AtomicOp::Umax,
        ("cmpxchg", _) => return Some(Builtin::OpenClCompareExchange),
        _ => return None,
    }))
}

fn opencl_subgroup(name: &str, is_float: bool, sign: Sign) -> Option<SubgroupFn> {
    let combine = |op| combining_op(op, is_float, sign);
    Some(match name.rsplit_once('_').unwrap_or(("", name)) {
        ("reduce", op) => SubgroupFn::Reduce(combine(op)?),
        ("scan_inclusive", op) => SubgroupFn::Scan(combine(op)?, Some(true)),
        ("scan_exclusive", op) => SubgroupFn::Scan(combine(op)?, Some(false)),
        ("", "any") => SubgroupFn::Vote(GpuOp::Any),
        ("", "all") => SubgroupFn::Vote(GpuOp::All),
        ("", "broadcast") => SubgroupFn::Read(GpuOp::Broadcast),
        ("", "shuffle") => SubgroupFn::Read(GpuOp::Shuffle),
        ("shuffle", "xor") => SubgroupFn::Read(GpuOp::ShuffleXor),
        ("shuffle", "up") => SubgroupFn::Read(GpuOp::ShuffleUp),
        ("shuffle", "down") => SubgroupFn::Read(GpuOp::ShuffleDown),
        _ => return None,
    })
}
