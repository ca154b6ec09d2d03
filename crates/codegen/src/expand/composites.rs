//! Writes out the operations that are a few others, and applies the kernel's float modes.
//!
//! Vectors have been split by now, except for pairs that packed instructions take.

use amdgpu_isa::Op;
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::types::{F16, F32};
use cranelift_codegen::ir::{Inst, InstBuilder, InstructionData, Opcode, Type, Value};

use crate::ir::context::Context;
use crate::ir::edit::{Emit, definition, operands, rewrite_each};
use crate::ir::narrow_floats;
use crate::ir::symbols::Symbols;
use crate::{GpuOp, Mode, Target};

pub(crate) fn run(cx: &mut Context, target: Target) -> bool {
    let Context { func, symbols, kernel, .. } = cx;
    let modes = [Mode::Fuse, Mode::ApproximateDivision, Mode::ApproximateSqrt];
    let [fuses, divides_roughly, roots_roughly] = modes.map(|mode| kernel.has_mode(mode));
    if !(symbols.needs.composites || fuses || divides_roughly || roots_roughly) {
        return false;
    }
    let rounds_to_bfloat = target.0.has(Op::v_cvt_pk_bf16_f32);
    let mut expander = Expander { symbols };
    rewrite_each(func, |cursor, inst| {
        let opcode = cursor.func.dfg.insts[inst].opcode();
        let ty = cursor.type_of(*cursor.func.dfg.inst_results(inst).first()?);
        let args = &operands(cursor.func, inst);
        match (opcode, expander.symbols.op_of(cursor.func, inst)) {
            (Opcode::Fadd | Opcode::Fsub, _) if fuses => expander.fuse(cursor, inst, args),
            (Opcode::Fdiv, _) if divides_roughly => expander.divide(cursor, args, ty),
            (Opcode::Sqrt, _) if roots_roughly => expander.square_root(cursor, args, ty),
            (_, Some(GpuOp::Bf16ToF32)) => Some(narrow_floats::widen_bfloat(cursor, args[0])),
            (_, Some(GpuOp::F32ToBf16)) if !rounds_to_bfloat => {
                Some(narrow_floats::round_to_bfloat(cursor, args[0]))
            }
            (_, Some(GpuOp::F32FromSmall(format))) => {
                Some(narrow_floats::widen_small(cursor, format, args[0]))
            }
            (_, Some(GpuOp::F32ToSmall(format))) => {
                Some(narrow_floats::round_to_small(cursor, format, args[0]))
            }
            _ => None,
        }
    })
}

struct Expander<'a> {
    symbols: &'a mut Symbols,
}

impl Expander<'_> {
    /// An `fma` costs what the addition did, so it pays even where the product has other uses.
    fn fuse(&mut self, cursor: &mut FuncCursor, inst: Inst, args: &[Value]) -> Option<Value> {
        let factors = |value| match definition(cursor.func, value)? {
            (product, Opcode::Fmul) => Some(operands(cursor.func, product)),
            _ => None,
        };
        let (side, factors) = (0..2).find_map(|side| Some((side, factors(args[side])?)))?;
        let (mut factor, mut addend) = (factors[0], args[1 - side]);
        if cursor.func.dfg.insts[inst].opcode() == Opcode::Fsub {
            let subtracted = if side == 0 { &mut addend } else { &mut factor };
            *subtracted = cursor.ins().fneg(*subtracted);
        }
        Some(cursor.ins().fma(factor, factors[1], addend))
    }

    /// The `f64` approximations have under half the digits, so that type stays exact.
    fn divide(&mut self, cursor: &mut FuncCursor, args: &[Value], ty: Type) -> Option<Value> {
        let float = |value| match cursor.func.dfg.insts[definition(cursor.func, value)?.0] {
            InstructionData::UnaryIeee32 { imm, .. } => Some(f32::from_bits(imm.bits())),
            _ => None,
        };
        let (dividend, inverse) = (float(args[0]), float(args[1]).map(f32::recip));
        let reciprocal = match inverse {
            Some(inverse) if inverse.is_normal() => cursor.ins().f32const(inverse),
            None if ty == F32 || ty == F16 => {
                cursor.op(self.symbols, GpuOp::NativeRcp, &args[1..], ty)
            }
            _ => return None,
        };
        Some(if dividend == Some(1.0) {
            reciprocal
        } else {
            cursor.ins().fmul(args[0], reciprocal)
        })
    }

    fn square_root(&mut self, cursor: &mut FuncCursor, args: &[Value], ty: Type) -> Option<Value> {
        (ty == F32 || ty == F16).then(|| cursor.op(self.symbols, GpuOp::NativeSqrt, args, ty))
    }
}
