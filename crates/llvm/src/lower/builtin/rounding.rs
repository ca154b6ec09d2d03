//! Conversions to floats that round in a direction of the caller's choice.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, F64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Type, Value};

use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::integer::mask;
use crate::lower::value::{Lanes, Lowered};
use crate::syntax::{Operand, Term};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Nearest,
    TowardZero,
    /// Away from zero if the encoding compares so with 0, and else toward it.
    Outward(IntCC),
}

impl Direction {
    pub const UP: Self = Self::Outward(IntCC::SignedGreaterThanOrEqual);
    const DOWN: Self = Self::Outward(IntCC::SignedLessThan);

    /// OpenCL's, at the end of a name.
    pub fn from_suffix(name: &str) -> Option<Self> {
        let modes = [
            ("rte", Self::Nearest),
            ("rtz", Self::TowardZero),
            ("rtp", Self::UP),
            ("rtn", Self::DOWN),
        ];
        modes.into_iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, direction)| direction)
    }
}

impl Emitter {
    /// Converts between any two float types.
    pub(super) fn demote(&mut self, value: Value, to: Type, direction: Direction) -> Value {
        if direction == Direction::Nearest || self.type_of(value).bits() <= to.bits() {
            return self.convert_float(value, to);
        }
        let truncated = self.demote_toward_zero(value, to);
        self.step_outward(truncated, to, direction)
    }

    /// The integer fills its type.
    pub(super) fn round_integer(
        &mut self,
        value: Value,
        signed: bool,
        to: Type,
        direction: Direction,
    ) -> Value {
        let bits = self.type_of(value).bits();
        let precision = if to == F64 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS };
        if direction == Direction::Nearest {
            return self.integer_to_float(value, bits, signed, to);
        } else if bits <= precision {
            let exact =
                self.integer_to_float(value, bits, signed, if to == F64 { to } else { F32 });
            return self.demote(exact, to, direction);
        } else if to.bits() == 16 {
            let odd = self.integer_to_odd_single(value, bits, signed);
            return self.demote(odd, to, direction);
        }
        let magnitude = if signed { self.ins().iabs(value) } else { value };
        let (below_leading, zeros) =
            (self.like(value, mask(bits - precision) as i128), self.ins().clz(magnitude));
        let dropped = self.ins().ushr(below_leading, zeros);
        let rest = self.ins().band(magnitude, dropped);
        let (is_inexact, kept) =
            (self.compare_constant(IntCC::NotEqual, rest, 0), self.ins().isub(magnitude, rest));
        let mut truncated = self.ins().fcvt_from_uint(to, kept);
        if signed {
            let (is_negative, negated) = (
                self.compare_constant(IntCC::SignedLessThan, value, 0),
                self.ins().fneg(truncated),
            );
            truncated = self.ins().select(is_negative, negated, truncated);
        }
        let truncated = self.bitcast(truncated, to.as_int());
        self.step_outward((truncated, is_inexact), to, direction)
    }

    /// From the bits of a float that was rounded toward zero, and whether that changed it.
    fn step_outward(
        &mut self,
        (mut bits, is_inexact): (Value, Value),
        to: Type,
        direction: Direction,
    ) -> Value {
        if let Direction::Outward(signs) = direction {
            let applies = self.compare_constant(signs, bits, 0);
            let steps = self.ins().band(applies, is_inexact);
            let step = self.resize(steps, to.as_int());
            bits = self.ins().iadd(bits, step);
        }
        self.bitcast(bits, to)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn directed_demotion(
        &mut self,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let mode = self.argument_at(arguments, 1)?;
        let Term::String(index) = mode.term else { bail!(mode.at, "expected a rounding mode") };
        let direction = match self.syntax.strings[index as usize] {
            "round.tonearest" => Direction::Nearest,
            "round.towardzero" => Direction::TowardZero,
            "round.upward" => Direction::UP,
            "round.downward" => Direction::DOWN,
            other => unsupported!(mode.at, "the rounding mode `{other}` is not supported"),
        };
        self.float_type(&arguments[0])?;
        let (value, to) = (self.operand(&arguments[0])?, self.clif_type(result));
        let narrows = self.is_float(result) && self.lane_bits(result) < self.lane_bits(value.ty);
        if !narrows || self.types.lanes(result).0 != value.len as usize {
            return self.refuse_cast(&arguments[0], result);
        }
        Ok(self
            .map(result, [value], Lanes::Singly, |emit, [value]| emit.demote(value, to, direction)))
    }
}
