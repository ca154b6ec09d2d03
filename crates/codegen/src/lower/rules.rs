//! The compiled rules, and the Rust side of the types that they declare.

use amdgpu_isa::{CachePolicy, Dpp, Op, cache};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Offset32, Uimm8};
use cranelift_codegen::ir::types::{F32, F64, I16, I32, I64};
use cranelift_codegen::ir::{
    AtomicRmwOp, BlockCall, FuncRef, GlobalValue, Inst, InstructionData, MemFlags, Opcode,
    StackSlot, Type, Value, ValueList,
};

use super::operands::{Arg, Mask, Sgpr, Src, Vgpr};
use crate::analysis::pointers::Space;
use crate::gpu::Linkage;
#[cfg(feature = "rule-coverage")]
use crate::ir::isle::log;
use crate::ir::isle::{BlockArray2, ValueArray2, ValueArray3, ValueSlice};
use crate::ir::mir::LdsLoads;
use crate::ir::mir::selection::TwoAddress;
use crate::{
    AtomicOp, Axis, BufferAccess, Completion, DotOp, GpuOp, Instruction, Mode, Order, ReduceOp,
    Scope,
};

pub(super) use generated::*;

#[allow(clippy::all, dead_code, irrefutable_let_patterns, non_camel_case_types, non_snake_case)]
#[allow(unreachable_code, unreachable_patterns, unused_imports, unused_mut, unused_variables)]
mod generated {
    extern crate alloc;
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

type Unit = ();
type Done = Output;
type Summed = Sum;

const F32_HALF: i64 = 0.5f32.to_bits() as i64;
const F32_ONE: i64 = 1f32.to_bits() as i64;
const F32_NAN: i64 = 0x7fc0_0000;
const F32_2_32: i64 = 0x4f80_0000;
const JUST_BELOW_2_32: i64 = 0x4f7f_fffe;
const JUST_BELOW_2_64: i64 = 0x5f7f_fff0;
const F64_2_MINUS_767: i64 = (1023 - 767) << 52;

const ROW_SHR: i64 = Dpp::ROW_SHR as i64;
const ROW_ROR: i64 = Dpp::ROW_ROR as i64;
const ROW_XMASK: i64 = Dpp::ROW_XMASK as i64;
const ROW_BCAST15: i64 = Dpp::ROW_BCAST15 as i64;
const ROW_BCAST31: i64 = Dpp::ROW_BCAST31 as i64;
const WAVE_SHR: i64 = Dpp::WAVE_SHR as i64;

const GLC: i64 = cache::GLC as i64;
const DLC: i64 = cache::DLC as i64;
const SC0: i64 = cache::SC0 as i64;
const SC1: i64 = cache::SC1 as i64;
const SCOPE_SE: i64 = cache::SCOPE_SE as i64;
const SCOPE_DEV: i64 = cache::SCOPE_DEV as i64;
const SCOPE_SYS: i64 = cache::SCOPE_SYS as i64;

#[derive(Clone, Copy, Debug)]
pub(super) enum Class {
    Word,
    Long,
    Half,
    Single,
    Double,
    WordPair,
    HalfPair,
    SinglePair,
    Bundle,
}

#[derive(Clone, Copy)]
pub(super) enum Test {
    Scc { op: Op, a: Sgpr, b: Sgpr },
}

#[derive(Clone, Copy)]
pub(super) enum Cond {
    Scalar { test: Test, holds: bool },
    Lanes { mask: Mask, holds: bool },
}

#[derive(Clone, Copy, Default)]
#[repr(u32)]
pub(super) enum Output {
    #[default]
    Nothing,
    Bits {
        bits: Src,
    },
    Truth {
        cond: Cond,
    },
    Flagged {
        bits: Src,
        flag: Cond,
    },
    Two {
        first: Src,
        second: Src,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Sum {
    Plain { base: Src, offset: i64 },
    Indexed { base: Sgpr, index: Src, offset: i64 },
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    End,
    Plain { value: Src },
    Product { a: Src, b: Src },
    Dot { x: Src, y: Src, signed: bool },
}

#[derive(Clone, Copy)]
pub(super) enum Address {
    Lds { vector: Vgpr, offset: i64 },
    Global { vector: Vgpr, scalar: Sgpr, offset: i64 },
    Flat { vector: Vgpr, offset: i64 },
    Scratch { vector: Vgpr, scalar: Sgpr, offset: i64 },
    Buffer { vector: Vgpr, resource: Sgpr, scalar: Sgpr, offset: i64 },
}

#[derive(Clone, Copy)]
pub(super) enum Shuffle {
    Of { high: Src, low: Src, selectors: i64 },
}
