//! Machine instructions. Their operands' widths come from the instruction table, and their values
//! from the macros in `meanings/`.

use amdgpu_isa::{Flags, Op, Value};

use super::path::{Path, Step, Stop, malformed};
use super::values::Val;

impl Path<'_> {
    fn instruction(&mut self, op: &Val) -> Step<Op> {
        let (name, _) = self.variant(op)?;
        Op::ALL
            .iter()
            .copied()
            .find(|op| op.name() == &*name)
            .map_or_else(|| malformed(format!("`{name}` is no instruction")), Ok)
    }

    /// An ALU instruction's `value`, and its `flag`: SCC, a carry or a compare's outcome. A mask
    /// is read as this lane's bit, and SCC is the last operand of what reads it.
    pub(super) fn run(&mut self, op: &Val, suffix: &str, operands: &[Val]) -> Step<Val> {
        let op = self.instruction(op)?;
        let (name, sources) = (op.name(), op.info().srcs);
        if !self.set.macros.contains_key(&format!("{name}{suffix}")) {
            return Err(Stop::Unproved(format!("`{name}` has no meaning")));
        }
        let count = sources.len() + usize::from(op.is(Flags::READS_SCC));
        let Some(mut operands) = operands.get(..count).map(<[_]>::to_vec) else {
            return malformed(format!("`{name}` has too few operands"));
        };
        for (index, (operand, source)) in operands.iter_mut().zip(sources).enumerate() {
            let width = match source.value {
                Value::Mask => self.expand("wave_size", Vec::new(), false)?,
                value => Val::Number(32 * i128::from(value.dwords(32))),
            };
            // What an extractor gives out gets its width here.
            let is_open = self.open_bits(operand)?.is_some();
            if self.sized(operand, &[width], is_open)?.is(false) {
                return malformed(format!(
                    "operand {index} of `{name}` has the wrong number of dwords"
                ));
            }
            if source.value == Value::Mask {
                *operand = self.expand("own_bit", vec![operand.clone()], false)?;
            }
        }
        Ok(match self.expand(&format!("{name}{suffix}"), operands, false)? {
            Val::Bits(flag) if flag.width() == 1 => {
                self.record("Outcome", vec![("flag", Val::Bits(flag))])
            }
            value @ Val::Bits(_) => self.record("Outcome", vec![("value", value)]),
            outcome => outcome,
        })
    }

    /// What the table and the name say. For a memory instruction that is all that it does.
    pub(super) fn about(&mut self, op: &Val) -> Step<Val> {
        let op = self.instruction(op)?;
        let (info, has) = (op.info(), |word| op.name().split('_').any(|part| part == word));
        let (kind, bits) = element(op).unwrap_or(("", 0));
        let bytes = if has("pk") { 4 } else { bits / 8 };
        let actions = [(Flags::ATOMIC, "Update"), (Flags::STORE, "Store"), (Flags::LOAD, "Load")];
        let is_plain = !has("lds") && !has("tr") && (!has("d16") || has("store"));
        let action = actions
            .into_iter()
            .find(|(flag, _)| op.is(*flag) && is_plain)
            .map_or("Other", |(_, action)| action);
        let stride = if has("2addr") { bytes * if has("stride64") { 64 } else { 1 } } else { 0 };
        let width = |operand: Option<&amdgpu_isa::OperandType>| {
            Val::Number(operand.map_or(0, |it| 32 * i128::from(it.value.dwords(32))))
        };
        let fields = vec![
            ("unit", Val::variant(&format!("{:?}", op.unit()))),
            ("format", Val::variant(&format!("{:?}", info.format))),
            ("action", Val::variant(action)),
            ("bytes", Val::Number(bytes)),
            ("signed", Val::truth(kind == "i")),
            ("high_half", Val::truth(has("hi"))),
            ("carries", Val::truth(info.defs.len() == 2)),
            ("stride", Val::Number(stride)),
            ("result_bits", width(info.defs.first())),
        ];
        Ok(self.record("", fields))
    }

    /// What an atomic stores, given the old value and its data. The macro is named for what is
    /// left without the space and the width: `update_min_i` for `ds_min_rtn_i64`.
    pub(super) fn updated(&mut self, op: &Val, operands: &[Val]) -> Step<Val> {
        let words = self.instruction(op)?.name().split('_').skip(1);
        let stem =
            words.filter(|word| !["atomic", "rtn"].contains(word)).collect::<Vec<_>>().join("_");
        self.expand(
            &format!("update_{}", stem.trim_end_matches(char::is_numeric)),
            operands.to_vec(),
            false,
        )
    }
}

/// The last type in an instruction's name, as its letters and its bits.
fn element(op: Op) -> Option<(&'static str, i128)> {
    op.name().split('_').rev().find_map(|word| {
        let kind = word.trim_end_matches(char::is_numeric);
        Some((kind, word[kind.len()..].parse().ok()?))
            .filter(|_| ["b", "i", "u", "f", "bf"].contains(&kind))
    })
}
