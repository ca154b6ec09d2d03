//! Dot products and matrix instructions, and the conversions and loads that feed them.

use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, I8X4, I16X2, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{Conversion, DotOp, GpuOp, MatrixOp, TransposedLoad};
use smallvec::SmallVec;

use super::integer::Sign;
use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::value::{Lowered, Scalar};
use crate::syntax::{Operand, Term};
use crate::types::{Type, TypeId, space};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dot {
    Float(GpuOp),
    /// Without a sign, an `i1` before each factor gives that factor's.
    Integer {
        lane_bits: u32,
        sign: Option<Sign>,
    },
}

impl Lowering<'_, '_> {
    /// An argument as one CLIF value.
    fn whole(&mut self, argument: &Operand) -> Result<Value> {
        let value = self.operand(argument)?;
        let lane_bits = self.lane_bits(value.ty);
        let fits = value.len.is_power_of_two() && value.len * lane_bits <= 1024;
        if !fits || !matches!(lane_bits, 8 | 16 | 32 | 64) || self.bits_type(value.ty) != value.ty {
            return Err(self.unsupported_type(
                argument,
                "a number, or a vector of numbers that fills registers",
            ));
        }
        Ok(self.pack(value))
    }

    pub(super) fn dot(&mut self, dot: Dot, arguments: &[Operand]) -> Result<Lowered> {
        let (lane_bits, sign) = match dot {
            Dot::Integer { lane_bits, sign } => (lane_bits, sign),
            Dot::Float(op) => return self.float_dot(op, arguments),
        };
        let sign_at = |index| {
            Ok(if self.immediate_at(arguments, index)? == 0 {
                Sign::Unsigned
            } else {
                Sign::Signed
            })
        };
        let (signs, positions) = match sign {
            Some(sign) => ([sign; 2], [0, 1, 2]),
            None => ([sign_at(0)?, sign_at(2)?], [1, 3, 4]),
        };
        let addend = self.value(self.argument_at(arguments, positions[2])?, TypeId::I32)?;
        let clamps =
            arguments.get(positions[2] + 1).map_or(Ok(0), |clamp| self.immediate(clamp))? != 0;
        let mut words = [addend; 2];
        for (word, position) in words.iter_mut().zip(positions) {
            let factor = self.whole(&arguments[position])?;
            if self.emit.type_of(factor).bits() != 32 {
                return Err(self.wrong_type(&arguments[position], "32 bits of packed integers"));
            }
            *word = self.emit.bitcast(factor, I32);
        }
        let native = match (lane_bits, signs) {
            _ if clamps => None,
            (16, [Sign::Signed, Sign::Signed]) => Some((GpuOp::Dot2I16, I16X2)),
            (16, [Sign::Unsigned, Sign::Unsigned]) => Some((GpuOp::Dot2U16, I16X2)),
            (8, [Sign::Signed, Sign::Signed]) => Some((GpuOp::Dot4I8, I8X4)),
            (8, [Sign::Unsigned, Sign::Unsigned]) => Some((GpuOp::Dot4U8, I8X4)),
            _ => None,
        };
        // `sudot` clamps even two unsigned factors' sum as a signed one.
        let has_instruction = lane_bits < 16
            && match signs {
                [Sign::Unsigned, Sign::Unsigned] => !clamps || sign.is_some(),
                [Sign::Signed, Sign::Signed] => true,
                _ => self.shared.target.mixes_signs_in_dots(),
            };
        let sum = match native {
            Some((op, ty)) => {
                let [left, right] = words.map(|word| self.emit.bitcast(word, ty));
                self.emit.gpu(op, I32, &[left, right, addend])
            }
            None if has_instruction => {
                let flags = [signs[0] == Sign::Signed, signs[1] == Sign::Signed, clamps];
                let [left, right, clamp] = flags.map(|flag| self.emit.constant(I32, flag.into()));
                let op = GpuOp::Dot(if lane_bits == 8 { DotOp::I32Iu8 } else { DotOp::I32Iu4 });
                self.emit.gpu(op, I32, &[words[0], words[1], addend, left, right, clamp])
            }
            None => {
                let clamp = clamps.then_some(sign.unwrap_or(Sign::Signed));
                self.expanded_dot(
                    lane_bits,
                    [(words[0], signs[0]), (words[1], signs[1])],
                    addend,
                    clamp,
                )
            }
        };
        Ok(self.unpack(TypeId::I32, sum))
    }

    /// A sum that is to be clamped is computed in 64 bits, where it can't wrap.
    fn expanded_dot(
        &mut self,
        lane_bits: u32,
        factors: [(Value, Sign); 2],
        addend: Value,
        clamp: Option<Sign>,
    ) -> Value {
        let (emit, width) = (&mut self.emit, if clamp.is_some() { I64 } else { I32 }.bits());
        let mut sum = emit.convert(addend, 32, width, clamp == Some(Sign::Signed));
        for first in (0..32).step_by(lane_bits as usize) {
            let [left, right] = factors.map(|(word, sign)| {
                let lane = emit.field(word, first, lane_bits, sign);
                emit.convert(lane, 32, width, true)
            });
            let product = emit.ins().imul(left, right);
            sum = emit.ins().iadd(sum, product);
        }
        let sum = clamp.map_or(sum, |sign| emit.clamp_to_width(sum, 32, sign));
        emit.resize(sum, I32)
    }

    fn float_dot(&mut self, op: GpuOp, arguments: &[Operand]) -> Result<Lowered> {
        let addend = self.argument_at(arguments, 2)?;
        let mut sum = self.call_with_bits(op, &[&arguments[0], &arguments[1], addend], &[])?;
        if arguments.get(3).map_or(Ok(0), |clamp| self.immediate(clamp))? != 0 {
            let ty = self.emit.type_of(sum);
            if ty != F32 {
                bail!(arguments[3].at, "this dot product takes three arguments");
            }
            let (zero, one) = (self.emit.float(F32, 0.0), self.emit.float(F32, 1.0));
            sum = self.emit.gpu_like(GpuOp::FmaxNum, &[sum, zero]);
            sum = self.emit.gpu_like(GpuOp::FminNum, &[sum, one]);
        }
        self.result_from_bits(addend.ty, sum)
    }

    /// The back end checks that the GPU has the instruction.
    pub(super) fn matrix(&mut self, op: MatrixOp, arguments: &[Operand]) -> Result<Lowered> {
        use MatrixOp::*;
        self.check_wave_size()?;
        let order: &[usize] = match op {
            WmmaI32Iu8 | WmmaI32Iu4 | Wmma16x16x32Iu4 => &[1, 3, 4, 0, 2, 5],
            MfmaScale16x16x128F8f6f4 => return self.scaled([op, Mfma16x16x128F8f6f4], arguments),
            MfmaScale32x32x64F8f6f4 => return self.scaled([op, Mfma32x32x64F8f6f4], arguments),
            _ => &[0, 1, 2, 3, 4, 5][..arguments.len().clamp(3, 6)],
        };
        let arguments = order.iter().map(|&index| self.argument_at(arguments, index));
        let arguments = arguments.collect::<Result<SmallVec<[_; 6]>>>()?;
        let (values, constants) = arguments.split_at(3);
        let product = self.call_with_bits(GpuOp::Matrix(op), values, constants)?;
        self.result_from_bits(values[2].ty, product)
    }

    /// LLVM takes two scales that are the literal 0 for none.
    fn scaled(&mut self, [scaled, plain]: [MatrixOp; 2], arguments: &[Operand]) -> Result<Lowered> {
        self.argument_at(arguments, 8)?;
        let is_zero = |index: usize| matches!(arguments[index].term, Term::Bits(0) | Term::Zero);
        let (op, count) = if is_zero(6) && is_zero(8) { (plain, 5) } else { (scaled, 9) };
        let mut operands = SmallVec::<[Value; 9]>::new();
        for (index, argument) in arguments[..count].iter().enumerate() {
            operands.push(match index {
                0 | 1 => self.eight_words(argument, self.immediate(&arguments[3 + index])?)?,
                2 => self.whole(argument)?,
                6 | 8 => self.value(argument, TypeId::I32)?,
                _ => self.emit.constant(I32, self.immediate(argument)?),
            });
        }
        let product = self.emit.gpu(GpuOp::Matrix(op), self.emit.type_of(operands[2]), &operands);
        Ok(self.unpack(arguments[2].ty, product))
    }

    /// An `f8f6f4` factor, of which LLVM passes only as much as its format needs.
    fn eight_words(&mut self, factor: &Operand, format: u64) -> Result<Value> {
        let (count, element) = self.types.lanes(factor.ty);
        let least = [8, 8, 6, 6].get(format as usize).copied().unwrap_or(4);
        if element != TypeId::I32 || !(least..=8).contains(&count) {
            return Err(self.wrong_type(factor, &format!("a vector of {least} to 8 `i32`")));
        }
        let words = self.operand(factor)?;
        let padding = self.collect(factor.ty, std::iter::repeat_n(Scalar::Constant(0), 8 - count));
        let padded = self.join(factor.ty, &[words, padding]);
        Ok(self.pack(padded))
    }

    /// All but CDNA3's conversions take the value that the result goes into first, and not last.
    pub(super) fn convert_small(
        &mut self,
        conversion: Conversion,
        ty: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use Conversion::*;
        let op = GpuOp::Convert(conversion);
        let count = op.value_operands();
        self.argument_at(arguments, count)?;
        let mut arguments: SmallVec<[_; 6]> = arguments.iter().collect();
        let (values, constants) = arguments.split_at_mut(count);
        if count > 2 && !matches!(conversion, PkFp8F32 | PkBf8F32 | SrFp8F32 | SrBf8F32) {
            values.rotate_left(1);
        }
        let result = self.call_with_bits(op, values, constants)?;
        self.result_from_bits(ty, result)
    }

    pub(super) fn load_transposed(
        &mut self,
        load: TransposedLoad,
        ty: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        self.check_wave_size()?;
        let is_global = matches!(load, TransposedLoad::Global8 | TransposedLoad::Global16);
        let pointer =
            self.types.intern(Type::Pointer(if is_global { space::GLOBAL } else { space::LDS }));
        let address = self.value(self.argument_at(arguments, 0)?, pointer)?;
        let loaded = self.call_operation(GpuOp::LoadTransposed(load), &[address]);
        if load == TransposedLoad::Lds6 && self.types.lanes(ty) == (3, TypeId::I32) {
            return Ok(self.unpack(ty, loaded).part(ty, 0, 3));
        }
        self.result_from_bits(ty, loaded)
    }

    /// LLVM packs small elements in wider integers, so each value is taken for its bits.
    fn call_with_bits(
        &mut self,
        op: GpuOp,
        values: &[&Operand],
        constants: &[&Operand],
    ) -> Result<Value> {
        let mut operands = SmallVec::<[Value; 6]>::new();
        for (index, argument) in values.iter().enumerate() {
            let value = self.whole(argument)?;
            let Some(ty) = op.operand_type(index, self.emit.type_of(value).bits()) else {
                return Err(self.unsupported_type(argument, &format!("what `%{op}` takes")));
            };
            operands.push(self.emit.bitcast(value, ty));
        }
        for constant in constants {
            operands.push(self.emit.constant(I32, self.immediate(constant)?));
        }
        Ok(self.call_operation(op, &operands))
    }

    fn call_operation(&mut self, op: GpuOp, operands: &[Value]) -> Value {
        let types: SmallVec<[_; 6]> = operands.iter().map(|&it| self.emit.type_of(it)).collect();
        self.emit.gpu(op, op.result_type(&types).unwrap_or(I32), operands)
    }

    fn result_from_bits(&mut self, ty: TypeId, bits: Value) -> Result<Lowered> {
        let (count, element) = self.types.lanes(ty);
        let is_number = matches!(
            self.types.get(element),
            Type::Int(8 | 16 | 32 | 64) | Type::Half | Type::BFloat | Type::Float | Type::Double
        );
        let wanted = self.clif_type(element).by(count as u32).filter(|_| is_number);
        let Some(wanted) = wanted.filter(|it| it.bits() == self.emit.type_of(bits).bits()) else {
            unsupported!(self.emit.at, "this call cannot give a `{}`", self.types.show(ty));
        };
        let value = self.emit.bitcast(bits, wanted);
        Ok(self.unpack(ty, value))
    }
}
