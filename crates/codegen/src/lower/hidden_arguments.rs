//! Which of the runtime's services a kernel may read among its hidden arguments.
//!
//! A runtime fills only what the metadata lists. Listing a service is not free: HIP then starts a
//! host thread, allocates a heap or asks for PCIe atomics. So those that can't be read are left out.

use std::ops::RangeInclusive;

use amdgpu_object::Hidden;
use cranelift_codegen::ir::{Function, GlobalValue, Opcode, Value};

use super::Source;
use crate::GpuOp;
use crate::ir::edit::{constant, definition, instructions};
use crate::sort::SortCompactly;

const SERVICES: [Hidden; 8] = {
    use Hidden::*;
    [
        HostcallBuffer,
        MultigridSync,
        Heap,
        DefaultQueue,
        CompletionAction,
        PrivateBase,
        SharedBase,
        QueuePointer,
    ]
};

/// How many additions an address is followed through.
const SEARCH_DEPTH: u32 = 4;

/// An address that is computed from the arguments' own.
struct Address {
    /// `ImplicitArgPtr` or `KernargPtr`.
    origin: GpuOp,
    /// The least and the greatest distance from there, if those are known.
    offsets: Option<RangeInclusive<i64>>,
}

/// `symbols` are those that the kernel uses, and its explicit arguments take `explicit_bytes`.
pub(super) fn services_read(
    source: Source,
    symbols: &[GlobalValue],
    explicit_bytes: u32,
) -> Vec<Hidden> {
    let (func, mut read) = (source.func, Vec::new());
    if !symbols.iter().any(|&symbol| is_origin(source.symbols.symbol(symbol).input())) {
        return read;
    }
    for inst in instructions(func) {
        let data = &func.dfg.insts[inst];
        let result = func.dfg.inst_results(inst).first().copied();
        for operand in func.dfg.inst_values(inst) {
            let Some(Address { origin, offsets }) = address(source, operand, SEARCH_DEPTH) else {
                continue;
            };
            if result.is_some_and(|sum| address(source, sum, SEARCH_DEPTH).is_some()) {
                continue;
            }
            let load = result.zip(data.load_store_offset());
            let load = load.map(|(result, at)| (func.dfg.value_type(result).bytes(), at));
            match (load, offsets) {
                (Some((bytes, at)), Some(offsets)) => {
                    let skipped = match origin {
                        GpuOp::KernargPtr => Hidden::block_offset(explicit_bytes),
                        _ => 0,
                    };
                    let at = i64::from(at) - i64::from(skipped);
                    let touched = offsets.start() + at..offsets.end() + at + i64::from(bytes);
                    let is_touched = |hidden: &Hidden| {
                        touched.start < (hidden.offset() + hidden.size()).into()
                            && touched.end > hidden.offset().into()
                    };
                    read.extend(
                        SERVICES.into_iter().chain([Hidden::PrintfBuffer]).filter(is_touched),
                    );
                }
                // An index picks an axis of the launch, or an explicit argument.
                (Some((..8, _)), None) => {}
                _ if origin == GpuOp::KernargPtr => {}
                _ => read.extend(SERVICES),
            }
        }
    }
    read.sort_compactly();
    read.dedup();
    read
}

fn is_origin(op: Option<GpuOp>) -> bool {
    matches!(op, Some(GpuOp::ImplicitArgPtr | GpuOp::KernargPtr))
}

fn address(source: Source, value: Value, depth: u32) -> Option<Address> {
    match definition(source.func, value)? {
        (inst, Opcode::SymbolValue) => {
            let origin =
                source.symbols.operation(source.func, inst).filter(|&op| is_origin(Some(op)))?;
            Some(Address { origin, offsets: Some(0..=0) })
        }
        (inst, Opcode::Iadd) if depth > 0 => (0..2).find_map(|side| {
            let args = source.func.dfg.inst_args(inst);
            let base = address(source, args[side], depth - 1)?;
            let offsets = base.offsets.zip(choices(source.func, args[1 - side]));
            let sum = offsets.map(|(a, b)| a.start() + b.start()..=a.end() + b.end());
            Some(Address { offsets: sum, ..base })
        }),
        _ => None,
    }
}

/// The range of a small constant, or of a choice between two.
fn choices(func: &Function, value: Value) -> Option<RangeInclusive<i64>> {
    let small = |value| constant(func, value).filter(|&number| i32::try_from(number).is_ok());
    let [first, second] = match definition(func, value)? {
        (inst, Opcode::Select) => [1, 2].map(|arm| small(func.dfg.inst_args(inst)[arm])),
        _ => [small(value); 2],
    };
    Some(first?.min(second?)..=first?.max(second?))
}
