//! Finds OpenCL's built-in functions by their mangled names.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::{AtomicOp, GpuOp, Order, ReduceOp, Scope};

use super::Builtin;
use super::c11_atomics::AtomicFn;
use super::float::FloatFn;
use super::integer::Sign::{self, Signed, Unsigned};
use super::library_names::{combining_op, integer, library, work_item};
use super::media;
use super::opencl::{Conversion, Format, OpenClFn};
use super::rounding::Direction;
use super::subgroup::SubgroupFn;
use super::subgroup_extensions::ExtensionFn;
use super::widening::WideningFn;
use super::work_group::WorkGroupFn;
use crate::syntax::RmwOp;

/// The first parameter, or what it points to.
#[derive(Clone, Copy)]
struct Element {
    is_float: bool,
    sign: Sign,
    bytes: u64,
}

/// Splits off a name that follows its length.
fn counted(text: &str) -> Option<(&str, &str)> {
    let digits = text.find(|it: char| !it.is_ascii_digit())?;
    text[digits..].split_at_checked(text[..digits].parse().ok()?)
}

fn first_element(mut parameters: &str) -> Element {
    // Pointers and qualifiers are capitals. `U` starts an address space or `_Atomic`.
    loop {
        parameters = parameters.trim_start_matches(['P', 'V', 'K']);
        let Some((_, rest)) = parameters.strip_prefix('U').and_then(counted) else { break };
        parameters = rest;
    }
    let vector = parameters.strip_prefix("Dv").and_then(|rest| rest.split_once('_'));
    let (lanes, ty) =
        vector.map_or((1, parameters), |(lanes, ty)| (lanes.parse().unwrap_or(1_u8), ty));
    let bytes = match ty.bytes().next() {
        Some(b'c' | b'a' | b'h') => 1,
        Some(b's' | b't' | b'D') => 2,
        Some(b'i' | b'j' | b'f') => 4,
        _ => 8,
    };
    Element {
        is_float: ty.starts_with(['f', 'd', 'D']),
        sign: if ty.starts_with(['h', 't', 'j', 'm', 'y']) { Unsigned } else { Signed },
        bytes: bytes * u64::from(lanes).next_power_of_two(),
    }
}

/// What follows `_Z` in an overloaded name: a length, the name, and letters for the parameters.
pub fn opencl(mangled: &str) -> Option<Builtin> {
    let (name, parameters) = counted(mangled)?;
    let element @ Element { is_float, sign, bytes } = first_element(parameters);
    let fence = |order| Builtin::Effect(GpuOp::Fence(order, Scope::Workgroup));
    let widening = |function| Builtin::Widening(function, sign);
    let copy = |is_strided| Builtin::WorkGroup(WorkGroupFn::Copy { bytes, is_strided });
    Some(match name {
        "barrier" | "wait_group_events" => Builtin::Effect(GpuOp::Barrier),
        "work_group_barrier" => Builtin::Atomic(AtomicFn::Barrier(Scope::Workgroup)),
        "sub_group_barrier" => Builtin::Atomic(AtomicFn::Barrier(Scope::Wave)),
        "mem_fence" => fence(Order::AcqRel),
        "read_mem_fence" => fence(Order::Acquire),
        "write_mem_fence" => fence(Order::Release),
        "async_work_group_copy" => copy(false),
        "async_work_group_strided_copy" => copy(true),
        "prefetch" => Builtin::Nothing,
        "get_fence" => Builtin::OpenCl(OpenClFn::FenceFor),
        "min" if is_float => Builtin::Float(FloatFn::MinNum),
        "max" if is_float => Builtin::Float(FloatFn::MaxNum),
        "clamp" if is_float => Builtin::Float(FloatFn::Clamp),
        "mix" => Builtin::Float(FloatFn::Mix),
        "step" => Builtin::Float(FloatFn::Step),
        "smoothstep" => Builtin::Float(FloatFn::SmoothStep),
        "sign" => Builtin::Float(FloatFn::Sign),
        "select" => Builtin::OpenCl(OpenClFn::Select),
        "bitselect" => Builtin::OpenCl(OpenClFn::BitSelect),
        "shuffle" | "shuffle2" => Builtin::OpenCl(OpenClFn::Shuffle),
        "any" => Builtin::OpenCl(OpenClFn::Any),
        "all" => Builtin::OpenCl(OpenClFn::All),
        "dot" => Builtin::OpenCl(OpenClFn::Dot),
        "cross" => Builtin::OpenCl(OpenClFn::Cross),
        "length" | "fast_length" => Builtin::OpenCl(OpenClFn::Length),
        "distance" | "fast_distance" => Builtin::OpenCl(OpenClFn::Distance),
        "normalize" | "fast_normalize" => Builtin::OpenCl(OpenClFn::Normalize),
        "hadd" => widening(WideningFn::Mean(false)),
        "rhadd" => widening(WideningFn::Mean(true)),
        "abs_diff" => widening(WideningFn::Distance),
        "mad_hi" => widening(WideningFn::HighProductPlus),
        "mad_sat" => widening(WideningFn::SaturatingProductPlus),
        "upsample" => widening(WideningFn::Join),
        _ if let Some(op) = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_")) => {
            atomic(op.trim_end_matches("_explicit"), element)?
        }
        _ if let Some(rest) = name.strip_prefix("amd_") => media::look_up(rest, is_float, sign)?,
        _ if let Some(target) = name.strip_prefix("convert_") => conversion(target, sign),
        _ if let Some(rest) = name.strip_prefix("vload") => {
            Builtin::OpenCl(OpenClFn::Load(vector_format(rest)?))
        }
        _ if let Some(rest) = name.strip_prefix("vstore") => {
            Builtin::VectorStore(vector_format(rest)?)
        }
        _ if let Some(rest) = name.strip_prefix("sub_group_") => subgroup(rest, element)?,
        _ if let Some(rest) = name.strip_prefix("work_group_") => {
            Builtin::WorkGroup(work_group(rest, element)?)
        }
        _ if let Some(relation) =
            name.strip_prefix("get_sub_group_").and_then(|it| it.strip_suffix("_mask")) =>
        {
            let condition = if relation == "eq" {
                IntCC::Equal
            } else {
                format!("u{relation}").parse().ok()?
            };
            Builtin::Extension(ExtensionFn::Mask(condition))
        }
        _ if is_float || name == "nan" => library(name)?,
        _ => work_item(name).or_else(|| integer(name, sign))?,
    })
}

/// What follows `convert_`, such as `uchar4_sat_rte`.
fn conversion(name: &str, from: Sign) -> Builtin {
    let to = if name.starts_with('u') { Unsigned } else { Signed };
    let rounding = Direction::from_suffix(name);
    Builtin::OpenCl(OpenClFn::Convert(Conversion {
        from,
        to,
        saturates: name.contains("_sat"),
        rounding,
    }))
}

/// What follows `vload` or `vstore`.
fn vector_format(name: &str) -> Option<Format> {
    let rounding = Direction::from_suffix(name).unwrap_or(Direction::Nearest);
    let name = name.split_once("_rt").map_or(name, |(name, _)| name);
    match name.trim_end_matches(|it: char| it.is_ascii_digit()) {
        "" => Some(Format::Same),
        "_half" => Some(Format::Half { rounding, is_aligned: false }),
        "a_half" => Some(Format::Half { rounding, is_aligned: true }),
        _ => None,
    }
}

fn atomic(name: &str, element: Element) -> Option<Builtin> {
    Some(Builtin::Atomic(match name {
        "init" => AtomicFn::Init,
        "load" => AtomicFn::Load,
        "store" => AtomicFn::Store,
        "exchange" => AtomicFn::Update(RmwOp::Native(AtomicOp::Xchg)),
        "compare_exchange_strong" | "compare_exchange_weak" => AtomicFn::CompareExchange,
        "flag_test_and_set" => AtomicFn::TestAndSet,
        "flag_clear" => AtomicFn::Clear,
        "work_item_fence" => AtomicFn::Fence,
        "fetch_sub" if element.is_float => AtomicFn::Update(RmwOp::FSub),
        _ if let Some(op) = name.strip_prefix("fetch_") => {
            AtomicFn::Update(RmwOp::Native(atomic_op(op, element)?))
        }
        "cmpxchg" => return Some(Builtin::OpenClCompareExchange),
        _ => return atomic_op(name, element).map(Builtin::OpenClAtomic),
    }))
}

fn atomic_op(name: &str, Element { is_float, sign, .. }: Element) -> Option<AtomicOp> {
    Some(match (name, sign) {
        ("xchg", _) => AtomicOp::Xchg,
        ("add", _) if is_float => AtomicOp::Fadd,
        ("min", _) if is_float => AtomicOp::Fmin,
        ("max", _) if is_float => AtomicOp::Fmax,
        ("add" | "inc", _) => AtomicOp::Add,
        ("sub" | "dec", _) => AtomicOp::Sub,
        ("and", _) => AtomicOp::And,
        ("or", _) => AtomicOp::Or,
        ("xor", _) => AtomicOp::Xor,
        ("min", Signed) => AtomicOp::Smin,
        ("max", Signed) => AtomicOp::Smax,
        ("min", Unsigned) => AtomicOp::Umin,
        ("max", Unsigned) => AtomicOp::Umax,
        _ => return None,
    })
}

/// Such as `scan_inclusive_add`.
fn combination(name: &str, Element { is_float, sign, .. }: Element) -> Option<GpuOp> {
    let (kind, op) = name.rsplit_once('_')?;
    let op = combining_op(op, is_float, sign)?;
    match kind.trim_end_matches("_logical") {
        "reduce" => Some(GpuOp::Reduce(op)),
        "scan_inclusive" => Some(GpuOp::Scan(op)),
        "scan_exclusive" => Some(GpuOp::ExclusiveScan(op)),
        _ => None,
    }
}

fn work_group(name: &str, element: Element) -> Option<WorkGroupFn> {
    Some(match name {
        "all" => WorkGroupFn::Vote(ReduceOp::And),
        "any" => WorkGroupFn::Vote(ReduceOp::Or),
        "broadcast" => WorkGroupFn::Broadcast,
        _ if name.contains("logical") => return None,
        _ => match combination(name, element)? {
            GpuOp::Scan(op) => WorkGroupFn::Scan(op, true),
            GpuOp::ExclusiveScan(op) => WorkGroupFn::Scan(op, false),
            GpuOp::Reduce(op) => WorkGroupFn::Reduce(op),
            _ => return None,
        },
    })
}

/// Every operation is over the active lanes, so the `non_uniform` forms are the same.
fn subgroup(name: &str, element: Element) -> Option<Builtin> {
    let read = |op| Some(Builtin::Subgroup(SubgroupFn::Read(op)));
    let name = name.trim_start_matches("non_uniform_");
    Some(Builtin::Extension(match name {
        "any" => return Some(Builtin::Subgroup(SubgroupFn::Vote(GpuOp::Any))),
        "all" => return Some(Builtin::Subgroup(SubgroupFn::Vote(GpuOp::All))),
        "broadcast_first" => return Some(Builtin::Subgroup(SubgroupFn::ReadFirst)),
        "broadcast" => return read(GpuOp::Broadcast),
        "shuffle" => return read(GpuOp::Shuffle),
        "shuffle_xor" => return read(GpuOp::ShuffleXor),
        "shuffle_up" => return read(GpuOp::ShuffleUp),
        "shuffle_down" => return read(GpuOp::ShuffleDown),
        "elect" => ExtensionFn::Elect,
        "all_equal" => ExtensionFn::AllEqual,
        "ballot" => ExtensionFn::Ballot,
        "inverse_ballot" | "ballot_bit_extract" => ExtensionFn::Bit,
        "ballot_bit_count" => ExtensionFn::Count(None),
        "ballot_inclusive_scan" => ExtensionFn::Count(Some(IntCC::UnsignedLessThanOrEqual)),
        "ballot_exclusive_scan" => ExtensionFn::Count(Some(IntCC::UnsignedLessThan)),
        "ballot_find_lsb" => ExtensionFn::LowestBit,
        "ballot_find_msb" => ExtensionFn::HighestBit,
        "rotate" | "clustered_rotate" => ExtensionFn::Rotate,
        _ => ExtensionFn::Combine {
            op: combination(name.trim_start_matches("clustered_"), element)?,
            is_logical: name.contains("_logical_"),
            is_clustered: name.starts_with("clustered_"),
        },
    }))
}
