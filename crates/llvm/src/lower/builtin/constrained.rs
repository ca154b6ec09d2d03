//! `llvm.experimental.constrained.*`. A kernel has no float exceptions and always rounds to nearest,
//! so these are the plain operations.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::FloatCC;

use super::names::{generic, without_types};
use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::value::Lowered;
use crate::syntax::{Cast, FloatOp, Instruction, Operand, Term};

pub const PREFIX: &str = "llvm.experimental.constrained.";

fn predicate(name: &str) -> Option<FloatCC> {
    let short = match name {
        "ord" => "ord",
        "uno" => "uno",
        "une" => "ne",
        "one" => "one",
        _ => name.strip_prefix('o').unwrap_or(name),
    };
    short.parse().ok()
}

impl Lowering<'_, '_> {
    pub(super) fn constrained_intrinsic(
        &mut self,
        name: &str,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let text = |operand: &Operand| match operand.term {
            Term::String(index) => Some(self.syntax.strings[index as usize]),
            _ => None,
        };
        let (values, notes) =
            arguments.split_at(arguments.partition_point(|it| text(it).is_none()));
        let is_directed = |mode: &&str| {
            mode.starts_with("round.") && !matches!(*mode, "round.dynamic" | "round.tonearest")
        };
        if let Some(mode) = notes.iter().filter_map(text).find(is_directed) {
            unsupported!(call.at, "the rounding mode `{mode}` is not supported");
        }
        let operation = without_types(&name[PREFIX.len()..]).last().unwrap_or_default();
        let first = self.argument_at(values, 0)?;
        let op = match operation {
            "fadd" => FloatOp::Add,
            "fsub" => FloatOp::Sub,
            "fmul" => FloatOp::Mul,
            "fdiv" => FloatOp::Div,
            "frem" => FloatOp::Rem,
            "fptrunc" => return self.cast(Cast::FpTrunc, first, call.ty),
            "fpext" => return self.cast(Cast::FpExt, first, call.ty),
            "fptosi" => return self.cast(Cast::FpToSi, first, call.ty),
            "fptoui" => return self.cast(Cast::FpToUi, first, call.ty),
            "sitofp" => return self.cast(Cast::SiToFp, first, call.ty),
            "uitofp" => return self.cast(Cast::UiToFp, first, call.ty),
            "fcmp" | "fcmps" => {
                let (Some(condition), 2) =
                    (notes.first().and_then(text).and_then(predicate), values.len())
                else {
                    bail!(call.at, "this function takes two values and a predicate");
                };
                return self.float_compare(condition, values);
            }
            _ => {
                use super::Builtin::{Float, Mixed};
                let Some(plain @ (Float(_) | Mixed(_))) = generic(operation) else {
                    unsupported!(call.at, "the intrinsic `@{name}` is not supported");
                };
                return self.builtin_value(plain, call, values);
            }
        };
        self.argument_at(values, 1)?;
        self.float_arithmetic(op, call.flags, values)
    }
}
