//! The table of GPU operations: each one's name, signature, effect and uniformity.

use super::Instruction;
use super::parts::{
    AtomicMemory, AtomicOp, Axis, BufferAccess, Completion, IntegerOp, Linkage, MathFn, Order,
    Overflow, ReduceOp, SaturatingOp, Scope, SmallFloat, Stream,
};
use super::signature::Operand::{self, Address, Constant, Integer, Is, Lane, PerLane, T};
use super::signature::Uniformity::{self, Divergent, Operands, Uniform};
use super::signature::{Effect, Row};
use super::{Conversion, DotOp, MatrixOp, TransposedLoad};
use crate::keyword::Keyword;
use cranelift_codegen::ir::{Type, types::*};
use std::fmt;

/// Declares [`GpuOp`]. A name is the row's stem and then the word of each field, joined by `_`.
macro_rules! operations {
    ($(
        $(#[$meta:meta])*
        $variant:ident $(($($field:ident: $part:ty),*))? = $stem:literal => $row:expr;
    )*) => {
        /// An operation that CLIF has no instruction for, written as a call to a reserved name.
        ///
        /// The name is the variant's in snake case followed by its fields, as in `%workitem_id_x`
        /// and `%atomic_add_relaxed_workgroup`. `seq_cst` and `device` may be left out. The
        /// declared signature chooses the types. "Active" lanes are those that reach the call.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum GpuOp {
            $($(#[$meta])* $variant $(($($part),*))?,)*
        }

        impl GpuOp {
            /// The operation with this name, given without the `%`. `Display` is the inverse.
            pub fn from_name(name: &str) -> Option<Self> {
                $(if starts_alike(name, $stem) && let Some(op) = read_name(name, $stem, |_rest| {
                    Some(Self::$variant $(($(read_part::<$part>(name, _rest)?),*))?)
                }) {
                    return Some(op);
                })*
                None
            }

            #[allow(unused_variables, reason = "few rows depend on their fields")]
            pub(super) fn row(self) -> Row {
                match self {
                    $(Self::$variant $(($($field),*))? => $row,)*
                }
            }

            /// One operation of each row.
            #[cfg(test)]
            pub(crate) const SAMPLES: &[Self] = &[$(Self::$variant $(($(<$part>::ALL[0]),*))?),*];
        }

        impl fmt::Display for GpuOp {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::$variant $(($($field),*))? => {
                        f.write_str($stem)?;
                        $(let mut is_first = $stem.is_empty();
                        $(write_part(f, std::mem::take(&mut is_first), $field)?;)*)?
                    })*
                }
                Ok(())
            }
        }
    };
}

operations! {
    /// `() -> i32`: the work-item's position in its workgroup.
    WorkitemId(axis: Axis) = "workitem_id" => input(I32, Divergent);
    /// `() -> i32`: the workgroup's position in the grid.
    WorkgroupId(axis: Axis) = "workgroup_id" => input(I32, Uniform);
    /// `() -> i32`: how many work-items a workgroup has.
    WorkgroupSize(axis: Axis) = "workgroup_size" => input(I32, Uniform);
    /// `() -> i32`: how many workgroups the grid has.
    WorkgroupCount(axis: Axis) = "workgroup_count" => input(I32, Uniform);
    /// `() -> i32`: the work-item's position in its wave.
    LaneId = "lane_id" => input(I32, Divergent);
    /// `() -> i32`: 32 or 64.
    WaveSize = "wave_size" => input(I32, Uniform);
    /// `() -> i64`: the address of the read-only HSA dispatch packet.
    DispatchPtr = "dispatch_ptr" => input(I64, Uniform);
    /// `() -> i64`: the address of the read-only arguments.
    KernargPtr = "kernarg_ptr" => input(I64, Uniform);
    /// `() -> i64`: the address of the read-only hidden arguments.
    ImplicitArgPtr = "implicit_arg_ptr" => input(I64, Uniform);
    /// `() -> i32`: how many bytes of LDS the launch added.
    DynamicLdsSize = "dynamic_lds_size" => input(I32, Uniform);

    /// `()`: waits for the whole workgroup, and makes its earlier writes visible to it.
    Barrier = "barrier" => memory(&[], None, Uniform);
    /// `()`: waits for the whole workgroup, but orders no memory.
    BarrierUnfenced = "barrier_unfenced" => memory(&[], None, Uniform);
    /// `()`: keeps the compiler from moving memory accesses past it. It is no instruction.
    WaveBarrier = "wave_barrier" => memory(&[], None, Uniform);
    /// `()`: waits until the wave's earlier accesses have finished. It flushes no cache.
    WaitForMemory = "wait_for_memory" => memory(&[], None, Uniform);
    /// `()`: a fence, as in C++.
    Fence(order: Order, scope: Scope) = "fence" => memory(&[], None, Uniform);
    /// `(address, T) -> T`: updates memory, and returns what it held. Named `%atomic_add` and so on.
    AtomicRmw(op: AtomicOp, order: Order, scope: Scope) = "atomic" =>
        memory(&[Address, T], Some(T), Divergent).over(atomic_types(op));
    /// `(address, expected: T, replacement: T) -> T`: compare-and-swap. Returns what memory held.
    AtomicCas(order: Order, scope: Scope) = "atomic_cas" =>
        memory(&[Address, T, T], Some(T), Divergent).over(ALL_INTEGERS);
    /// `(address) -> T`
    AtomicLoad(order: Order, scope: Scope) = "atomic_load" =>
        memory(&[Address], Some(T), Divergent).over(SCALARS);
    /// `(address, T)`
    AtomicStore(order: Order, scope: Scope) = "atomic_store" =>
        memory(&[Address, T], None, Uniform).over(SCALARS);
    /// `(address) -> T`: a load that is never merged, moved or dropped.
    VolatileLoad = "volatile_load" => memory(&[Address], Some(T), Divergent).over_lanes_of(SCALARS);
    /// `(address, T)`: a store that is never merged, moved or dropped.
    VolatileStore = "volatile_store" => memory(&[Address, T], None, Uniform).over_lanes_of(SCALARS);

    /// `(i64) -> i64`: the same address, marked as possibly in LDS or on the stack.
    Flat = "flat" => pure(&[Is(I64)], Is(I64));
    /// `(i64) -> i64`: the same address, promised to be in global memory.
    Global = "global" => pure(&[Is(I64)], Is(I64));
    /// `(i32) -> i64`: the flat address of an LDS address. Null gets no special treatment.
    LdsToFlat = "lds_to_flat" => pure(&[Is(I32)], Is(I64));
    /// `(i64) -> i32`: the LDS address of a flat address that is in LDS.
    FlatToLds = "flat_to_lds" => pure(&[Is(I64)], Is(I32));
    /// `(i32) -> i64`: the flat address of an offset in the work-item's scratch memory.
    ScratchToFlat = "scratch_to_flat" => pure(&[Is(I32)], Is(I64));
    /// `(i64) -> i32`: the scratch offset of a flat address that is on the stack.
    FlatToScratch = "flat_to_scratch" => pure(&[Is(I64)], Is(I32));
    /// `(i64) -> i8`: whether a flat address is in LDS.
    IsLds = "is_lds" => pure(&[Is(I64)], Is(I8));
    /// `(i64) -> i8`: whether a flat address is on the stack.
    IsScratch = "is_scratch" => pure(&[Is(I64)], Is(I8));

    /// `(T, T) -> T`: `sdiv`, with any result where that traps.
    SdivUnchecked = "sdiv_unchecked" => pure(&[T, T], T).over_lanes_of(ALL_INTEGERS);
    /// `(T, T) -> T`: `udiv`, with any result where that traps.
    UdivUnchecked = "udiv_unchecked" => pure(&[T, T], T).over_lanes_of(ALL_INTEGERS);
    /// `(T, T) -> T`: `srem`, with any result where that traps.
    SremUnchecked = "srem_unchecked" => pure(&[T, T], T).over_lanes_of(ALL_INTEGERS);
    /// `(T, T) -> T`: `urem`, with any result where that traps.
    UremUnchecked = "urem_unchecked" => pure(&[T, T], T).over_lanes_of(ALL_INTEGERS);
    /// `(float) -> integer`: `fcvt_to_sint`, with any result where that traps.
    FcvtToSintUnchecked = "fcvt_to_sint_unchecked" => pure(&[T], Integer).over_lanes_of(FLOATS);
    /// `(float) -> integer`: `fcvt_to_uint`, with any result where that traps.
    FcvtToUintUnchecked = "fcvt_to_uint_unchecked" => pure(&[T], Integer).over_lanes_of(FLOATS);

    /// `(a, b, c) -> T`: `a * b + c`, fused if that is faster.
    Fmuladd = "fmuladd" => pure(&[T, T, T], T).over_lanes_of(FLOATS);
    /// `(T, T) -> T`: the lesser, or the one that is not a NaN.
    FminNum = "fmin_num" => pure(&[T, T], T).over_lanes_of(FLOATS);
    /// `(T, T) -> T`: the greater, or the one that is not a NaN.
    FmaxNum = "fmax_num" => pure(&[T, T], T).over_lanes_of(FLOATS);
    /// `(T, T, T) -> T`: the median.
    Fmed3 = "fmed3" => pure(&[T, T, T], T).over_lanes_of(&[F16, F32]);
    /// `(T, mask: i32) -> i8`: whether the mask has the value's class. From bit 0: signalling NaN,
    /// quiet NaN, −∞, negative normal, negative denormal, −0, +0, denormal, normal, +∞.
    Fclass = "fclass" => pure(&[T, Is(I32)], PerLane(I8)).over_lanes_of(FLOATS);
    /// `(T) -> T`: `x - floor(x)`, kept below 1.
    Fract = "fract" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: quiets a signalling NaN, and flushes a denormal if the kernel's mode does.
    Fcanonicalize = "fcanonicalize" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: the hardware's approximation of `1 / x`.
    NativeRcp = "native_rcp" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: the hardware's approximation of `1 / sqrt(x)`.
    NativeRsq = "native_rsq" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: the hardware's approximation of `sqrt(x)`.
    NativeSqrt = "native_sqrt" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: the hardware's approximation of `2^x`.
    NativeExp2 = "native_exp2" => pure(&[T], T).over_lanes_of(&[F16, F32]);
    /// `(T) -> T`: the hardware's approximation of `log2(x)`.
    NativeLog2 = "native_log2" => pure(&[T], T).over_lanes_of(&[F16, F32]);
    /// `(T) -> T`: the hardware's approximation of `sin(2πx)`.
    NativeSin = "native_sin" => pure(&[T], T).over_lanes_of(&[F16, F32]);
    /// `(T) -> T`: the hardware's approximation of `cos(2πx)`.
    NativeCos = "native_cos" => pure(&[T], T).over_lanes_of(&[F16, F32]);
    /// `(T, i32) -> T`: `x * 2^n`.
    Ldexp = "ldexp" => pure(&[T, PerLane(I32)], T).over_lanes_of(FLOATS);
    /// `(T) -> T`: the significand, of magnitude in `[0.5, 1)`. Zero, ∞ and NaN are unchanged.
    FrexpMant = "frexp_mant" => pure(&[T], T).over_lanes_of(FLOATS);
    /// `(T) -> i32`: the exponent that goes with `frexp_mant`; 0 for zero, ∞ and NaN.
    FrexpExp = "frexp_exp" => pure(&[T], PerLane(I32)).over_lanes_of(FLOATS);
    /// `(i16) -> f32`: widens the bits of a bfloat16.
    Bf16ToF32 = "bf16_to_f32" => pure(&[T], PerLane(F32)).over_lanes_of(&[I16]);
    /// `(f32) -> i16`: the bits of the nearest bfloat16, ties to even.
    F32ToBf16 = "f32_to_bf16" => pure(&[T], PerLane(I16)).over_lanes_of(&[F32]);
    /// `(i8) -> f32`: widens an 8-bit float, on any GPU.
    F32FromSmall(format: SmallFloat) = "f32_from" => pure(&[T], PerLane(F32)).over_lanes_of(&[I8]);
    /// `(f32) -> i8`: the nearest finite 8-bit float, ties to even, or a NaN for a NaN.
    F32ToSmall(format: SmallFloat) = "f32_to" => pure(&[T], PerLane(I8)).over_lanes_of(&[F32]);
    /// `(f64) -> f32`: rounds toward zero, and sets the last bit if that lost any. Rounding the
    /// result to a narrower float gives what rounding the operand would.
    FdemoteToOdd = "fdemote_to_odd" => pure(&[Is(F64)], Is(F32));
    /// `(T) -> f32`: the same for a signed integer.
    SintToOdd = "sint_to_odd" => pure(&[T], Is(F32)).over(&[I32, I64, I128]);
    /// `(T) -> f32`: the same for an unsigned integer.
    UintToOdd = "uint_to_odd" => pure(&[T], Is(F32)).over(&[I32, I64, I128]);
    /// `(T, T) -> T`: CLIF's instruction of the [`SaturatingOp`]'s name, for scalars too.
    Saturating(op: SaturatingOp) = "" => pure(&[T, T], T).over_lanes_of(INTEGERS);

    /// `(x, offset, width) -> i32`: a zero-extended bit field. Offset and width count modulo 32.
    Ubfe = "ubfe" => pure(&[T, T, T], T).over_lanes_of(&[I32]);
    /// `(x, offset, width) -> i32`: a sign-extended bit field. Offset and width count modulo 32.
    Sbfe = "sbfe" => pure(&[T, T, T], T).over_lanes_of(&[I32]);
    /// `(high, low, selectors) -> i32`: picks four of eight bytes, as `v_perm_b32` does.
    BytePermute = "byte_permute" => pure(&[T, T, T], T).over_lanes_of(&[I32]);
    /// `(i32, i32) -> i32`: the product of the low 24 bits of each, unsigned.
    MulU24 = "mul_u24" => pure(&[T, T], T).over_lanes_of(&[I32]);
    /// `(i32, i32) -> i32`: the product of the low 24 bits of each, signed.
    MulI24 = "mul_i24" => pure(&[T, T], T).over_lanes_of(&[I32]);
    /// `(high, low, amount) -> i32`: the low half of `high:low >> (amount % 32)`.
    FunnelShiftRight = "funnel_shift_right" => pure(&[T, T, T], T).over_lanes_of(&[I32]);

    /// `(condition) -> i64`: a bit for each active lane whose condition is not zero.
    Ballot = "ballot" => lanes(&[T], Is(I64), Uniform).over(INTEGERS);
    /// `(condition) -> i8`: whether it holds in some active lane.
    Any = "any" => lanes(&[T], Is(I8), Uniform).over(INTEGERS);
    /// `(condition) -> i8`: whether it holds in every active lane.
    All = "all" => lanes(&[T], Is(I8), Uniform).over(INTEGERS);
    /// `(T) -> T`: the lowest active lane's value.
    ReadFirstLane = "read_first_lane" => lanes(&[T], T, Uniform).over_lanes_of(SCALARS);
    /// `(T, lane: i32) -> T`: one active lane's value. Every lane must name the same one.
    Broadcast = "broadcast" => lanes(&[T, Is(I32)], T, Uniform).over_lanes_of(SCALARS);
    /// `(T, lane: i32) -> T`: the value of `lane % wave_size`, which must be active.
    Shuffle = "shuffle" => lanes(&[T, Is(I32)], T, Divergent).over_lanes_of(SCALARS);
    /// `(T, mask: i32) -> T`: `shuffle` from `lane_id ^ mask`.
    ShuffleXor = "shuffle_xor" => lanes(&[T, Is(I32)], T, Divergent).over_lanes_of(SCALARS);
    /// `(T, delta: i32) -> T`: the value of `lane_id - delta`, or its own if there is no such lane.
    ShuffleUp = "shuffle_up" => lanes(&[T, Is(I32)], T, Divergent).over_lanes_of(SCALARS);
    /// `(T, delta: i32) -> T`: the value of `lane_id + delta`, or its own if there is no such lane.
    ShuffleDown = "shuffle_down" => lanes(&[T, Is(I32)], T, Divergent).over_lanes_of(SCALARS);
    /// `(T) -> T`: combines all active lanes.
    Reduce(op: ReduceOp) = "reduce" => lanes(&[T], T, Uniform).over_lanes_of(reduce_types(op));
    /// `(T) -> T`: combines the active lanes up to and including this one.
    Scan(op: ReduceOp) = "scan" => lanes(&[T], T, Divergent).over_lanes_of(reduce_types(op));
    /// `(T) -> T`: combines the active lanes below this one. The lowest gets the identity.
    ExclusiveScan(op: ReduceOp) = "exclusive_scan" =>
        lanes(&[T], T, Divergent).over_lanes_of(reduce_types(op));
    /// `(mask: i64) -> i32`: how many of the mask's bits are set below this lane's.
    Mbcnt = "mbcnt" => Row { uniformity: Divergent, ..pure(&[Is(I64)], Is(I32)) };
    /// `(old: T, source: T, control, row_mask, bank_mask, bound_ctrl) -> T`: a DPP move. The last
    /// four are constants.
    Dpp = "dpp" =>
        lanes(&[T, T, Constant, Constant, Constant, Constant], T, Divergent).over_lanes_of(SCALARS);
    /// `(T, pattern) -> T`: `ds_swizzle_b32`. The pattern is a constant.
    DsSwizzle = "ds_swizzle" => lanes(&[T, Constant], T, Divergent).over_lanes_of(SCALARS);
    /// `(old: T, source: T, low: i32, high: i32, fetch_inactive, bound_ctrl) -> T`:
    /// `v_permlane16_b32`. The selectors are the same in every lane; the last two are constants.
    Permlane16 = "permlane16" => lanes(PERMLANE, T, Divergent).over_lanes_of(SCALARS);
    /// `v_permlanex16_b32`, with the operands of `permlane16`.
    Permlanex16 = "permlanex16" => lanes(PERMLANE, T, Divergent).over_lanes_of(SCALARS);
    /// `(index: i32, T) -> T`: `ds_permute_b32`, which sends the value to lane `index / 4`.
    DsPermute = "ds_permute" => lanes(&[Is(I32), T], T, Divergent).over_lanes_of(SCALARS);
    /// `(index: i32, T) -> T`: `ds_bpermute_b32`, which fetches the value of lane `index / 4`.
    DsBpermute = "ds_bpermute" => lanes(&[Is(I32), T], T, Divergent).over_lanes_of(SCALARS);

    /// `(f16x2, f16x2, f32) -> f32`: a dot product plus an accumulator.
    Dot2F16 = "dot2_f16" => pure(&[Is(F16X2), Is(F16X2), Is(F32)], Is(F32));
    /// `(i16x2, i16x2, i32) -> i32`: a signed dot product plus an accumulator.
    Dot2I16 = "dot2_i16" => pure(&[Is(I16X2), Is(I16X2), Is(I32)], Is(I32));
    /// `(i16x2, i16x2, i32) -> i32`: an unsigned dot product plus an accumulator.
    Dot2U16 = "dot2_u16" => pure(&[Is(I16X2), Is(I16X2), Is(I32)], Is(I32));
    /// `(i8x4, i8x4, i32) -> i32`: a signed dot product plus an accumulator.
    Dot4I8 = "dot4_i8" => pure(&[Is(I8X4), Is(I8X4), Is(I32)], Is(I32));
    /// `(i8x4, i8x4, i32) -> i32`: an unsigned dot product plus an accumulator.
    Dot4U8 = "dot4_u8" => pure(&[Is(I8X4), Is(I8X4), Is(I32)], Is(I32));
    /// `(a, b, c) -> d`: `a × b + c` across the wave, all of whose lanes must be active. It has
    /// the [`MatrixOp`]'s name.
    Matrix(op: MatrixOp) = "" => op.row();
    /// `(a, b, c) -> d`: one of the other dot products, plus an accumulator. Named after its instruction.
    Dot(op: DotOp) = "" => op.row();
    /// A conversion to or from floats of 8 or 4 bits, or a stochastic one, as in `%cvt_pk_fp8_f32`.
    Convert(conversion: Conversion) = "cvt" => conversion.row();
    /// `(address) -> T`: a load whose elements a group of lanes then transposes, as in `%load_tr16_b64`.
    /// All lanes must be active.
    LoadTransposed(load: TransposedLoad) = "load" => load.row();
    /// `(T) -> T`, `(T, T) -> T` or `(T, i32) -> T`. It has the [`MathFn`]'s name.
    Math(function: MathFn) = "" => pure(function.operands(), T).over_lanes_of(FLOATS);
    /// `AtomicRmw`, saying what memory it may reach, as in `%atomic_or_system_in_any_memory`.
    AtomicRmwIn(op: AtomicOp, order: Order, scope: Scope, reach: AtomicMemory) = "atomic" =>
        memory(&[Address, T], Some(T), Divergent).over(atomic_types(op));
    /// `AtomicRmwIn` that each lane carries out itself, even where all have one address.
    VolatileAtomicRmw(op: AtomicOp, order: Order, scope: Scope, reach: AtomicMemory) = "volatile_atomic" =>
        memory(&[Address, T], Some(T), Divergent).over(atomic_types(op));

    /// `(i32, i32) -> i32`: the operation, promised not to overflow, as in `%iadd_nsw`. If it does,
    /// the result is LLVM's poison: what is computed from it means nothing, and must not be
    /// branched on or used as an address.
    NoWrap(op: IntegerOp, overflow: Overflow) = "" => pure(&[Is(I32), Is(I32)], Is(I32));
    /// `(T, T) -> T`: `bor` of operands that share no set bit, or else poison.
    BorDisjoint = "bor_disjoint" => pure(&[T, T], T).over(&[I32, I64]);
    /// `(T, bound: T) -> T`: the first operand, promised to lie from 0 to the second, or else poison.
    AtMost = "at_most" => pure(&[T, T], T).over(INTEGERS);
    /// `(T) -> T`: the same integer, and some integer for poison. An address that is computed from it
    /// may also point anywhere in global memory.
    Freeze = "freeze" => pure(&[T], T).over(INTEGERS);
    /// `(count: i32)`: asks for the innermost loop around it to be unrolled: fully for 0, never for
    /// 1, and else so many times. The count is an `iconst`.
    Unroll = "unroll" => memory(&[Is(I32)], None, Uniform);
    /// `(i64)`: says that what the stack slot with this `stack_addr` holds is no longer needed, so
    /// that it can share memory with others even in a loop.
    Discard = "discard" => memory(&[Is(I64)], None, Uniform);

    /// `(T, index: i32) -> lane`: `extractlane` with a computed index, modulo the number of lanes.
    ExtractAt = "extract_at" => pure(&[T, Is(I32)], Lane).over_lanes_of(&[I32, F32]);
    /// `(T, lane, index: i32) -> T`: `insertlane` in the same way.
    InsertAt = "insert_at" => pure(&[T, Lane, Is(I32)], T).over_lanes_of(&[I32, F32]);

    /// `() -> i32`: the wave's position in its workgroup.
    WaveId = "wave_id" => input(I32, Uniform);
    /// `()`: the first half of `barrier_unfenced`, which says that the wave has arrived.
    BarrierSignal = "barrier_signal" => memory(&[], None, Uniform);
    /// `()`: the second half, which waits until all waves have. The two must alternate.
    BarrierWait = "barrier_wait" => memory(&[], None, Uniform);
    /// `()`: a fence of the workgroup's LDS, which leaves accesses to other memory in flight.
    LdsFence = "lds_fence" => memory(&[], None, Uniform);
    /// `(first: i32, second: i32) -> i64`: `v_permlane16_swap_b32`, which exchanges the odd rows of
    /// 16 lanes of `first`, the result's low half, with the even rows of `second`.
    Permlane16Swap = "permlane16_swap" => lanes(&[Is(I32), Is(I32)], Is(I64), Divergent);
    /// The same with rows of 32 lanes.
    Permlane32Swap = "permlane32_swap" => lanes(&[Is(I32), Is(I32)], Is(I64), Divergent);
    /// `(old: T, source: T, lane: i32, fetch_inactive, bound_ctrl) -> T`: `permlane16` in which each
    /// lane has its own selector.
    Permlane16Var = "permlane16_var" => lanes(PERMLANE_VAR, T, Divergent).over_lanes_of(SCALARS);
    /// The same for `permlanex16`.
    Permlanex16Var = "permlanex16_var" => lanes(PERMLANE_VAR, T, Divergent).over_lanes_of(SCALARS);
    /// `(f64, segment: i32) -> f64`: `v_trig_preop_f64`, the bits of 2/π that reduce this angle.
    TrigPreop = "trig_preop" => pure(&[Is(F64), Is(I32)], Is(F64));
    /// `() -> i64`: a count of the GPU's cycles. RDNA3 has only its low 20 bits.
    CycleCounter = "cycle_counter" => memory(&[], Some(Is(I64)), Uniform);
    /// `() -> i64`: a count that goes up at a fixed rate.
    SteadyCounter = "steady_counter" => memory(&[], Some(Is(I64)), Uniform);
    /// `(event: i32)`: wakes the host, as ringing an HSA signal does. The first active lane's event counts.
    InterruptHost = "interrupt_host" => memory(&[Is(I32)], None, Uniform);
    /// `()`: ends the work-item, even from a helper.
    Exit = "exit" => memory(&[], None, Uniform);

    /// `(base: i64, stride: i16, bytes: i32, flags: i32) -> i128`: a buffer resource, laid out as in
    /// AMD's manuals. The stride takes the place of the address's top 16 bits.
    BufferResource = "buffer_resource" => pure(&[Is(I64), Is(I16), Is(I32), Is(I32)], Is(I128));
    /// `(resource: i128, offset: i32, scalar_offset: i32, cache) -> T`: a load at the sum of the
    /// offsets. What is out of range reads as zero. `cache` is a constant, the GPU's cache bits.
    BufferLoad(access: BufferAccess) = "buffer_load" =>
        buffer(access, Effect::Load, &IN_BUFFER[..4], Some(T));
    /// `(resource, offset, scalar_offset, cache, T)`: a store of what is in range.
    BufferStore(access: BufferAccess) = "buffer_store" =>
        buffer(access, Effect::Store, &IN_BUFFER[..5], None);
    /// `(resource, offset, scalar_offset, cache, T) -> T`: `AtomicRmwIn`, or zero if out of range.
    BufferAtomicRmw(op: AtomicOp, order: Order, scope: Scope, reach: AtomicMemory) = "buffer_atomic" =>
        memory(&IN_BUFFER[..5], Some(T), Divergent).over(atomic_types(op));
    /// `(resource, offset, scalar_offset, cache, expected: T, replacement: T) -> T`: `AtomicCas`
    /// in the same way.
    BufferAtomicCas(order: Order, scope: Scope) = "buffer_atomic_cas" =>
        memory(IN_BUFFER, Some(T), Divergent).over(INTEGERS);
    /// `(address: i64, cache, lds: i32, bytes)`: copies 1, 2, 4, 12 or 16 bytes from global memory to
    /// `lds + lane_id * 4`, zero-extended, or for more than 4 to `lds + lane_id * 16`. `lds` is the
    /// same in every lane, and `cache` and `bytes` are constants.
    LoadToLds(completion: Completion) = "load_to_lds" =>
        memory(&[Is(I64), Constant, Is(I32), Constant], None, Uniform);
    /// `(resource, offset, scalar_offset, cache, lds: i32, bytes)`: the same from a buffer.
    BufferLoadToLds(completion: Completion) = "buffer_load_to_lds" =>
        memory(&[Is(I128), Is(I32), Is(I32), Constant, Is(I32), Constant], None, Uniform);
    /// `()`: ends a group of the wave's loads to LDS.
    AsyncMark = "async_mark" => memory(&[], None, Uniform);
    /// `(count)`: waits for all groups but the last `count`, which is a constant.
    AsyncWait = "async_wait" => memory(&[Constant], None, Uniform);

    /// `(bytes: i32, align: i32) -> i64`: the address of new memory on the work-item's stack, which
    /// lasts until the function returns. `align` is a power of two.
    StackAlloc = "stack_alloc" => memory(&[Is(I32), Is(I32)], Some(Is(I64)), Divergent);
    /// `() -> i64`: a mark for `stack_restore`.
    StackSave = "stack_save" => memory(&[], Some(Is(I64)), Divergent);
    /// `(mark: i64)`: frees what the function has allocated since the mark.
    StackRestore = "stack_restore" => memory(&[Is(I64)], None, Uniform);
    /// `(format: i64, ...) -> i32`: has the host print, once the kernel has ended. The format is the
    /// `symbol_value` of a constant. The result may be left out: it is 0, or -1 if the text was lost.
    Printf(stream: Stream) = "printf" => memory(&[Is(I64)], Some(Is(I32)), Divergent);
    #[doc(hidden)]
    Linkage(step: Linkage) = "linkage" => match step {
        Linkage::Put => memory(&[Is(I32), Is(I32)], None, Uniform),
        Linkage::Get => memory(&[Is(I32)], Some(Is(I32)), Divergent),
        Linkage::Call | Linkage::RaiseStack => memory(&[Is(I32)], None, Uniform),
        Linkage::StackTop => input(I32, Uniform),
    };

    // It is last because a name is tried against each of its many words.
    /// One arithmetic instruction of the GPU. It has the [`Instruction`]'s name.
    Instruction(instruction: Instruction) = "" => instruction.row();
}

const INTEGERS: &[Type] = &[I8, I16, I32, I64];
const ALL_INTEGERS: &[Type] = &[I8, I16, I32, I64, I128];
const FLOATS: &[Type] = &[F16, F32, F64];
const SCALARS: &[Type] = &[I8, I16, I32, I64, I128, F16, F32, F64];
const PERMLANE_VAR: &[Operand] = &[T, T, Is(I32), Constant, Constant];
const PERMLANE: &[Operand] = &[T, T, Is(I32), Is(I32), Constant, Constant];
const IN_BUFFER: &[Operand] = &[Is(I128), Is(I32), Is(I32), Constant, T, T];

fn buffer(
    access: BufferAccess,
    plain: Effect,
    params: &'static [Operand],
    result: Option<Operand>,
) -> Row {
    let row = memory(params, result, Divergent).over_lanes_of(SCALARS);
    match access {
        BufferAccess::Plain => Row { effect: plain, uniformity: Operands, ..row },
        BufferAccess::Volatile => row,
    }
}

pub(super) fn memory(
    params: &'static [Operand],
    result: Option<Operand>,
    uniformity: Uniformity,
) -> Row {
    Row {
        params,
        optional: 0,
        result,
        types: &[],
        vectors: false,
        effect: Effect::Memory,
        uniformity,
    }
}

pub(super) fn lanes(params: &'static [Operand], result: Operand, uniformity: Uniformity) -> Row {
    Row { effect: Effect::ReadsLanes, ..memory(params, Some(result), uniformity) }
}

pub(super) fn pure(params: &'static [Operand], result: Operand) -> Row {
    Row { effect: Effect::Pure, ..memory(params, Some(result), Operands) }
}

fn input(ty: Type, uniformity: Uniformity) -> Row {
    Row { uniformity, ..pure(&[], Is(ty)) }
}

fn atomic_types(op: AtomicOp) -> &'static [Type] {
    match op {
        AtomicOp::Xchg => SCALARS,
        _ if op.is_float() => {
            &[F16, F16X2, F16X4, F16X8, F32, F32X2, F32X4, F64, F64X2, I16, I16X2, I16X4, I16X8]
        }
        _ => ALL_INTEGERS,
    }
}

fn reduce_types(op: ReduceOp) -> &'static [Type] {
    if op.is_float() { FLOATS } else { INTEGERS }
}

/// Rules out most prefixes without a call.
#[inline(always)]
fn starts_alike(text: &str, prefix: &str) -> bool {
    prefix.is_empty() || text.as_bytes().first() == prefix.as_bytes().first()
}

/// Reads a name that is `stem` followed by exactly what `fields` consumes.
fn read_name<'a>(
    name: &'a str,
    stem: &str,
    fields: impl FnOnce(&mut &'a str) -> Option<GpuOp>,
) -> Option<GpuOp> {
    let mut rest = name.strip_prefix(stem)?;
    fields(&mut rest).filter(|_| rest.is_empty())
}

/// Takes the longest word of one field off `rest`, which is the end of `name`.
fn read_part<Part: Keyword>(name: &str, rest: &mut &str) -> Option<Part> {
    let text = if rest.len() == name.len() { Some(*rest) } else { rest.strip_prefix('_') };
    let Some(text) = text else { return Part::IMPLIED };
    let candidates = Part::ALL.iter().filter(|part| starts_alike(text, part.word()));
    let matches = candidates.filter_map(|&part| {
        let after = text.strip_prefix(part.word())?;
        (after.is_empty() || after.starts_with('_')).then_some((part, after))
    });
    let Some((part, after)) = matches.min_by_key(|(_, after)| after.len()) else {
        return Part::IMPLIED;
    };
    *rest = after;
    Some(part)
}

fn write_part<Part: Keyword>(
    f: &mut fmt::Formatter<'_>,
    is_first: bool,
    part: Part,
) -> fmt::Result {
    if Part::IMPLIED == Some(part) {
        return Ok(());
    }
    if !is_first {
        f.write_str("_")?;
    }
    f.write_str(part.word())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip() {
        let mut ops = GpuOp::SAMPLES.to_vec();
        ops.extend(MathFn::ALL.iter().map(|&function| GpuOp::Math(function)));
        ops.extend(MatrixOp::ALL.iter().map(|&op| GpuOp::Matrix(op)));
        ops.extend(DotOp::ALL.iter().map(|&op| GpuOp::Dot(op)));
        ops.extend(Conversion::ALL.iter().map(|&op| GpuOp::Convert(op)));
        ops.extend(TransposedLoad::ALL.iter().map(|&op| GpuOp::LoadTransposed(op)));
        ops.extend(ReduceOp::ALL.iter().map(|&op| GpuOp::ExclusiveScan(op)));
        ops.extend(Overflow::ALL.iter().map(|&overflow| GpuOp::NoWrap(IntegerOp::Ishl, overflow)));
        ops.extend(Instruction::ALL.iter().map(|&instruction| GpuOp::Instruction(instruction)));
        for &order in Order::ALL {
            for &scope in Scope::ALL {
                ops.push(GpuOp::Fence(order, scope));
                ops.extend(AtomicOp::ALL.iter().map(|&op| GpuOp::AtomicRmw(op, order, scope)));
                ops.extend(
                    AtomicMemory::ALL
                        .iter()
                        .map(|&reach| GpuOp::AtomicRmwIn(AtomicOp::UsubSat, order, scope, reach)),
                );
            }
        }
        for op in ops {
            assert_eq!(GpuOp::from_name(&op.to_string()), Some(op));
        }
    }

    #[test]
    fn order_and_scope_are_optional() {
        let add = |order, scope| Some(GpuOp::AtomicRmw(AtomicOp::Add, order, scope));
        assert_eq!(GpuOp::from_name("atomic_add"), add(Order::SeqCst, Scope::Device));
        assert_eq!(GpuOp::from_name("atomic_add_wave"), add(Order::SeqCst, Scope::Wave));
        assert_eq!(
            GpuOp::from_name("atomic_add_acq_rel_device"),
            add(Order::AcqRel, Scope::Device)
        );
        for name in ["", "atomic", "atomic_add_", "atomic_add_wave_relaxed", "_exp", "lane_id_x"] {
            assert_eq!(GpuOp::from_name(name), None, "{name}");
        }
    }
}
