//! `llvm.fptrunc.round`, which narrows a float in a direction of the caller's choice.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Type, Value};

use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::value::{Lanes, Lowered};
use crate::syntax::{Operand, Term};
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Nearest,
    TowardZero,
    /// Away from zero if the encoding compares so with 0, and else toward it.
    Outward(IntCC),
}

impl Emitter {
    fn demote(&mut self, value: Value, to: Type, direction: Direction) -> Value {
        if direction == Direction::Nearest {
            return self.convert_float(value, to);
        }
        let (mut bits, is_inexact) = self.demote_toward_zero(value, to);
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
            "round.upward" => Direction::Outward(IntCC::SignedGreaterThanOrEqual),
            "round.downward" => Direction::Outward(IntCC::SignedLessThan),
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
