//! Dot products and matrix instructions.

use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, I8, I8X4, I16X2, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, MatrixOp};

use super::integer::Sign;
use crate::error::{Result, unsupported};
use crate::lower::Lowering;
use crate::lower::value::Lowered;
use crate::syntax::Operand;
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dot {
    Half,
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
        let fits = value.len.is_power_of_two() && value.len * lane_bits <= 512;
        if !fits || !matches!(lane_bits, 8 | 16 | 32 | 64) || self.bits_type(value.ty) != value.ty {
            return Err(self.unsupported_type(
                argument,
                "a number, or a vector of numbers that fills registers",
            ));
        }
        Ok(self.pack(value))
    }

    pub(super) fn dot(&mut self, dot: Dot, arguments: &[Operand]) -> Result<Lowered> {
        let Dot::Integer { lane_bits, sign } = dot else { return self.half_dot(arguments) };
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
        let sum = match native {
            Some((op, ty)) => {
                let [left, right] = words.map(|word| self.emit.bitcast(word, ty));
                self.emit.gpu(op, I32, &[left, right, addend])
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

    fn half_dot(&mut self, arguments: &[Operand]) -> Result<Lowered> {
        let pair = self.types.derive(|types| types.intern(Type::Vector(2, TypeId::HALF)));
        let values =
            self.arguments(arguments, [pair, pair, TypeId::FLOAT])?.map(|value| self.pack(value));
        let mut sum = self.emit.gpu(GpuOp::Dot2F16, F32, &values);
        if arguments.get(3).map_or(Ok(0), |clamp| self.immediate(clamp))? != 0 {
            let (zero, one) = (self.emit.float(F32, 0.0), self.emit.float(F32, 1.0));
            sum = self.emit.gpu_like(GpuOp::FmaxNum, &[sum, zero]);
            sum = self.emit.gpu_like(GpuOp::FminNum, &[sum, one]);
        }
        Ok(self.unpack(TypeId::FLOAT, sum))
    }

    /// The back end checks the shapes, and that the GPU has the instruction.
    pub(super) fn matrix(&mut self, op: MatrixOp, arguments: &[Operand]) -> Result<Lowered> {
        use MatrixOp::*;
        self.check_wave_size()?;
        let (positions, flags): ([usize; 3], &[usize]) = match op {
            WmmaI32Iu8 => ([1, 3, 4], &[0, 2, 5]),
            _ => ([0, 1, 2], &[]),
        };
        let accumulator = self.argument_at(arguments, positions[2])?;
        let mut operands = Vec::with_capacity(6);
        for position in positions {
            operands.push(self.whole(&arguments[position])?);
        }
        // LLVM passes bytes packed in wider integers.
        if matches!(
            op,
            WmmaI32Iu8 | Mfma16x16x16I8 | Mfma32x32x8I8 | Mfma16x16x32I8 | Mfma32x32x16I8
        ) {
            for input in &mut operands[..2] {
                let ty = self.emit.type_of(*input);
                *input = self.emit.bitcast(*input, I8.by(ty.bytes()).unwrap_or(ty));
            }
        }
        for &flag in flags {
            operands.push(self.emit.constant(I32, self.immediate_at(arguments, flag)?));
        }
        for modifier in &arguments[operands.len()..] {
            if self.immediate(modifier)? != 0 {
                unsupported!(
                    modifier.at,
                    "the matrix modifiers `opsel`, `cbsz`, `abid` and `blgp` must be 0"
                );
            }
        }
        let product = self.emit.gpu(GpuOp::Matrix(op), self.emit.type_of(operands[2]), &operands);
        Ok(self.unpack(accumulator.ty, product))
    }
}
