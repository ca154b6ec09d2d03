//! Rewrites operations as the plain CLIF that the optimiser understands, and applies the kernel's
//! modes.
//!
//! The optimiser never merges, moves or folds a call, so whatever has another spelling gets it here.
//! Vectors have been split by now, except for pairs of `f16`.

use crate::analysis::arithmetic::constant;
use crate::ir::bfloat;
use crate::ir::edit::{Emit, cursor_at, definition, operands, replace_inst};
use crate::ir::symbols::{Symbol, Symbols};
use crate::{GpuOp, Kernel, Mode, Target};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::{F16, F32, I32};
use cranelift_codegen::ir::{
    ExternalName, Function, GlobalValue, GlobalValueData, Inst, InstBuilder, InstructionData,
    Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

pub(crate) fn simplify(
    func: &mut Function,
    symbols: &mut Symbols,
    kernel: &Kernel,
    target: Target,
) {
    let mut pass = Simplifier { symbols, kernel, target, globals: FxHashMap::default() };
    let mut next_block = func.layout.entry_block();
    while let Some(block) = next_block {
        let mut next = func.layout.first_inst(block);
        while let Some(inst) = next {
            next = func.layout.next_inst(inst);
            pass.visit(func, inst);
        }
        next_block = func.layout.next_block(block);
    }
}

struct Simplifier<'a> {
    symbols: &'a mut Symbols,
    kernel: &'a Kernel,
    target: Target,
    /// One declaration for each symbol, so that the optimiser merges its uses.
    globals: FxHashMap<Symbol, GlobalValue>,
}

impl Simplifier<'_> {
    fn visit(&mut self, func: &mut Function, inst: Inst) {
        let allows = |mode| self.kernel.has_mode(mode);
        let rewrite: fn(&mut Self, &mut FuncCursor, Inst, &[Value], Type) -> Option<Value> =
            match func.dfg.insts[inst].opcode() {
                Opcode::Call => Self::operation,
                Opcode::SymbolValue => Self::variable,
                Opcode::Fadd | Opcode::Fsub if allows(Mode::Fuse) => Self::fuse,
                Opcode::Fdiv if allows(Mode::ApproximateDivision) => Self::divide,
                Opcode::Sqrt if allows(Mode::ApproximateSqrt) => Self::square_root,
                Opcode::Udiv | Opcode::Sdiv | Opcode::Urem | Opcode::Srem => {
                    let divisor = func.dfg.resolve_aliases(func.dfg.inst_args(inst)[1]);
                    self.symbols.needs.constant_divisors |= constant(func, divisor).is_some();
                    return;
                }
                // A GPU doesn't speculate.
                Opcode::SelectSpectreGuard => {
                    |_, cursor, _, args, _| Some(cursor.ins().select(args[0], args[1], args[2]))
                }
                Opcode::Nop | Opcode::SequencePoint => return func.layout.remove_inst(inst),
                _ => return,
            };
        let Some(&result) = func.dfg.inst_results(inst).first() else { return };
        let (args, ty) = (operands(func, inst), func.dfg.value_type(result));
        let first_new = func.dfg.num_insts();
        let Some(value) = rewrite(self, &mut cursor_at(func, inst), inst, &args, ty) else {
            return;
        };
        match definition(func, value) {
            // Taking the new instruction's place leaves no alias to resolve.
            Some((last, _)) if last.index() >= first_new => {
                func.dfg.insts[inst] = func.dfg.insts[last];
                func.layout.remove_inst(last);
            }
            _ => replace_inst(func, inst, &[value]),
        }
    }

    fn operation(
        &mut self,
        cursor: &mut FuncCursor,
        inst: Inst,
        args: &[Value],
        ty: Type,
    ) -> Option<Value> {
        let op = self.symbols.op_of(cursor.func, inst)?;
        let size = |axis| self.kernel.workgroup_size().map(|shape| i64::from(shape[axis as usize]));
        // By these constants nothing traps, and the optimiser multiplies instead.
        let divisor = args.get(1).and_then(|&divisor| constant(cursor.func, divisor));
        let is_safe = divisor.is_some_and(|divisor| divisor != 0 && divisor != -1);
        use GpuOp::{SdivUnchecked, SremUnchecked, UdivUnchecked, UremUnchecked};
        self.symbols.needs.constant_divisors |=
            is_safe && matches!(op, SdivUnchecked | UdivUnchecked | SremUnchecked | UremUnchecked);
        Some(match op {
            GpuOp::WaveSize => cursor.integer(I32, self.target.wave_size().into()),
            GpuOp::WorkgroupSize(axis) if let Some(size) = size(axis) => cursor.integer(I32, size),
            GpuOp::WorkitemId(axis) if size(axis) == Some(1) => cursor.integer(I32, 0),
            _ if op.is_nullary() => self.symbol_value(cursor, Symbol::Input(op), ty),
            // Every supported GPU fuses at full speed.
            GpuOp::Fmuladd => cursor.ins().fma(args[0], args[1], args[2]),
            GpuOp::FlatToLds | GpuOp::FlatToScratch => cursor.ins().ireduce(I32, args[0]),
            SdivUnchecked if is_safe => cursor.ins().sdiv(args[0], args[1]),
            UdivUnchecked if is_safe => cursor.ins().udiv(args[0], args[1]),
            SremUnchecked if is_safe => cursor.ins().srem(args[0], args[1]),
            UremUnchecked if is_safe => cursor.ins().urem(args[0], args[1]),
            GpuOp::Bf16ToF32 => bfloat::to_f32(cursor, args[0]),
            GpuOp::F32ToBf16 => bfloat::from_f32(cursor, args[0]),
            _ => return None,
        })
    }

    fn variable(
        &mut self,
        cursor: &mut FuncCursor,
        inst: Inst,
        _: &[Value],
        ty: Type,
    ) -> Option<Value> {
        let InstructionData::UnaryGlobalValue { global_value, .. } = cursor.func.dfg.insts[inst]
        else {
            return None;
        };
        let GlobalValueData::Symbol { offset, .. } = cursor.func.global_values[global_value] else {
            return None;
        };
        let address = self.symbol_value(cursor, self.symbols.symbol(global_value), ty);
        if offset.bits() == 0 {
            return Some(address);
        }
        let offset = cursor.integer(ty, offset.bits());
        Some(cursor.ins().iadd(address, offset))
    }

    fn symbol_value(&mut self, cursor: &mut FuncCursor, symbol: Symbol, ty: Type) -> Value {
        let global = *self.globals.entry(symbol).or_insert_with(|| {
            // No later pass reads the name.
            let name = ExternalName::default();
            let data =
                GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls: false };
            cursor.func.create_global_value(data)
        });
        self.symbols.globals[global] = Some(symbol);
        cursor.ins().symbol_value(ty, global)
    }

    /// An `fma` costs what the addition did, so it pays even where the product has other uses.
    fn fuse(
        &mut self,
        cursor: &mut FuncCursor,
        inst: Inst,
        args: &[Value],
        _: Type,
    ) -> Option<Value> {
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
    fn divide(
        &mut self,
        cursor: &mut FuncCursor,
        _: Inst,
        args: &[Value],
        ty: Type,
    ) -> Option<Value> {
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

    fn square_root(
        &mut self,
        cursor: &mut FuncCursor,
        _: Inst,
        args: &[Value],
        ty: Type,
    ) -> Option<Value> {
        (ty == F32 || ty == F16).then(|| cursor.op(self.symbols, GpuOp::NativeSqrt, args, ty))
    }
}
