//! Constants that ranges don't cover: floats, vectors and the contents of constant tables.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F16, F32, F64};
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Type, Value};

use super::Walk;
use crate::VariableKind;
use crate::analysis::ranges::{Range, low_mask, width_of};
use crate::ir::edit::{constant, definition};
use crate::ir::memory::PlainAccess;
use crate::ir::promises::NoWrap;

impl Walk<'_, '_> {
    /// A scalar of up to 64 bits, from the low bits of `bits`.
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        use InstructionData as Data;
        let data = match ty {
            F16 => {
                Data::UnaryIeee16 { opcode: Opcode::F16const, imm: Ieee16::with_bits(bits as u16) }
            }
            F32 => {
                Data::UnaryIeee32 { opcode: Opcode::F32const, imm: Ieee32::with_bits(bits as u32) }
            }
            F64 => Data::UnaryIeee64 { opcode: Opcode::F64const, imm: Ieee64::with_bits(bits) },
            _ => {
                let imm = ((bits & low_mask(ty.bits())) as i64).into();
                Data::UnaryImm { opcode: Opcode::Iconst, imm }
            }
        };
        match self.known.find(&super::Key::Plain(data, ty, NoWrap::empty())).1 {
            Some((inst, _)) => self.cx.func.dfg.first_result(inst),
            None => self.make(ty, data, NoWrap::empty()),
        }
    }

    /// A scalar of up to 64 bits from its little-endian bytes.
    pub(super) fn constant_of_bytes(&mut self, ty: Type, bytes: &[u8]) -> Value {
        self.constant(ty, bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)))
    }

    /// The bits of a scalar constant.
    #[inline]
    pub(super) fn bits_of(&self, value: Value) -> Option<u64> {
        let func = &*self.cx.func;
        match func.dfg.insts[definition(func, value)?.0] {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits() as u64),
            InstructionData::UnaryIeee16 { imm, .. } => Some(imm.bits().into()),
            InstructionData::UnaryIeee32 { imm, .. } => Some(imm.bits().into()),
            InstructionData::UnaryIeee64 { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    /// A float constant that means the same in every mode, so neither a NaN nor a denormal.
    pub(super) fn float_of(&self, value: Value) -> Option<f64> {
        let (ty, bits) = (self.cx.func.dfg.value_type(value), self.bits_of(value)?);
        let number = match ty {
            F16 => half::f16::from_bits(bits as u16).to_f64(),
            F32 => f32::from_bits(bits as u32).into(),
            F64 => f64::from_bits(bits),
            _ => return None,
        };
        encode_float(ty, number).and(Some(number))
    }

    pub(super) fn float(&mut self, ty: Type, number: f64) -> Option<Value> {
        encode_float(ty, number).map(|bits| self.constant(ty, bits))
    }

    /// An `f64` has more than twice the digits of the other types, so rounding its sums, products,
    /// quotients and roots again gives what rounding once would.
    #[inline]
    pub(super) fn fold_floats(&mut self, inst: Inst) -> Option<Value> {
        let func = &*self.cx.func;
        let (data, args) = (func.dfg.insts[inst], func.dfg.inst_args(inst));
        let is_conversion = matches!(data.opcode(), Opcode::FcvtFromSint | Opcode::FcvtFromUint);
        (is_conversion || func.dfg.value_type(*args.first()?).is_float()).then_some(())?;
        self.bits_of(args[0])?;
        let (opcode, ty) = (data.opcode(), func.dfg.value_type(func.dfg.first_result(inst)));
        if is_conversion {
            let mut number = Range::exactly(constant(func, args[0])?);
            if opcode == Opcode::FcvtFromUint {
                number = number.unsigned(func.dfg.value_type(args[0]).bits());
            }
            let is_exact = number.fits(53) && (opcode == Opcode::FcvtFromSint || number.min >= 0);
            return self.float(ty, is_exact.then_some(number.min as f64)?);
        }
        let (first, operand) = (self.float_of(args[0])?, |index: usize| self.float_of(args[index]));
        let number = match opcode {
            Opcode::Fadd => first + operand(1)?,
            Opcode::Fsub => first - operand(1)?,
            Opcode::Fmul => first * operand(1)?,
            Opcode::Fdiv => first / operand(1)?,
            Opcode::Fma if ty == F64 => first.mul_add(operand(1)?, operand(2)?),
            Opcode::Fma if ty == F32 => {
                (first as f32).mul_add(operand(1)? as f32, operand(2)? as f32).into()
            }
            Opcode::Sqrt => first.sqrt(),
            Opcode::Fneg => -first,
            Opcode::Fabs => first.abs(),
            Opcode::Floor => first.floor(),
            Opcode::Ceil => first.ceil(),
            Opcode::Trunc => first.trunc(),
            Opcode::Nearest => first.round_ties_even(),
            Opcode::Fpromote | Opcode::Fdemote => first,
            Opcode::Fcmp => {
                let holds = compare(data.fp_cond_code()?, first, operand(1)?);
                return Some(self.constant(ty, holds.into()));
            }
            Opcode::FcvtToSint
            | Opcode::FcvtToUint
            | Opcode::FcvtToSintSat
            | Opcode::FcvtToUintSat => {
                let is_signed = matches!(opcode, Opcode::FcvtToSint | Opcode::FcvtToSintSat);
                let fits = first.abs() < 1e15 && Range::exactly(first as i64).fits(width_of(ty)?);
                return (fits && (is_signed || first >= 0.0))
                    .then(|| self.constant(ty, first as i64 as u64));
            }
            _ => return None,
        };
        self.float(ty, number)
    }

    /// What a load at a known place in a constant table gives.
    pub(super) fn load_from_table(&mut self, inst: Inst) -> Option<Value> {
        let (func, symbols, module) = (&*self.cx.func, &*self.cx.symbols, self.cx.module);
        let InstructionData::Load { opcode: Opcode::Load, arg, .. } = func.dfg.insts[inst] else {
            return None;
        };
        if module.variables.is_empty() {
            return None;
        }
        let (table, displacement) = match func.dfg.insts[definition(func, arg)?.0] {
            InstructionData::Binary { opcode: Opcode::Iadd, args } => {
                (args[0], constant(func, args[1])?)
            }
            _ => (arg, 0),
        };
        let InstructionData::UnaryGlobalValue { global_value, .. } =
            func.dfg.insts[definition(func, table)?.0]
        else {
            return None;
        };
        let variable = &module.variables[symbols.symbol(global_value).variable()?];
        let load = PlainAccess::of(func, inst).filter(|load| load.is_simple(func))?;
        let start = u64::try_from(displacement.checked_add(load.offset.into())?).ok()?;
        let end = start + u64::from(load.ty.bytes());
        let is_fixed = variable.kind == VariableKind::Constant && variable.pointers.is_empty();
        if !is_fixed || end > variable.size || load.ty.lane_bits() > 64 {
            return None;
        }
        // Past its data, a table is zero.
        let bytes: Vec<u8> =
            (start..end).map(|at| variable.bytes.get(at as usize).copied().unwrap_or(0)).collect();
        if !load.ty.is_vector() {
            return Some(self.constant_of_bytes(load.ty, &bytes));
        }
        let constant_handle = self.cx.func.dfg.constants.insert(bytes.into());
        let data = InstructionData::UnaryConst { opcode: Opcode::Vconst, constant_handle };
        Some(self.make(load.ty, data, NoWrap::empty()))
    }
}

/// The nearest float of that type, unless it is a NaN, or is so small that a mode might flush it.
pub(super) fn encode_float(ty: Type, number: f64) -> Option<u64> {
    let (bits, least) = match ty {
        // `half` narrows through an `f32`, which would round twice.
        F16 if f64::from(number as f32) != number => return None,
        F16 => (half::f16::from_f64(number).to_bits().into(), half::f16::MIN_POSITIVE.to_f64()),
        F32 => ((number as f32).to_bits().into(), f32::MIN_POSITIVE.into()),
        F64 => (number.to_bits(), 2.0 * f64::MIN_POSITIVE),
        _ => return None,
    };
    (number == 0.0 || number.abs() >= least).then_some(bits)
}

/// Neither operand is a NaN.
fn compare(condition: FloatCC, left: f64, right: f64) -> bool {
    use FloatCC::*;
    match condition {
        Ordered => true,
        Unordered => false,
        Equal | UnorderedOrEqual => left == right,
        NotEqual | OrderedNotEqual => left != right,
        LessThan | UnorderedOrLessThan => left < right,
        LessThanOrEqual | UnorderedOrLessThanOrEqual => left <= right,
        GreaterThan | UnorderedOrGreaterThan => left > right,
        GreaterThanOrEqual | UnorderedOrGreaterThanOrEqual => left >= right,
    }
}
