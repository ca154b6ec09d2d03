//! Instructions as text that LLVM's assembler turns back into the same bytes.
//!
//! Printing never fails and never panics, so an illegal instruction can be shown in an error.

mod listing;
mod operand;
mod suffix;

use std::fmt::{self, Formatter};

use crate::{Decoded, Flags, Form, Format, Gpu, Inst, InstructionSet, Op, Operand, OperandType};
use crate::{Place, Unit, Value};

impl Gpu {
    /// One instruction. A branch shows its distance in dwords.
    pub fn display(self, inst: &Inst) -> impl fmt::Display + use<> {
        let inst = *inst;
        fmt::from_fn(move |out| {
            Printer { gpu: self, inst: &inst, out, separator: " " }.instruction()
        })
    }

    /// One instruction, or both halves of a pair.
    pub fn display_decoded(self, decoded: &Decoded) -> impl fmt::Display + use<> {
        let Decoded { inst, partner, .. } = *decoded;
        fmt::from_fn(move |out| match partner {
            Some(partner) => write!(out, "{} :: {}", self.display(&inst), self.display(&partner)),
            None => write!(out, "{}", self.display(&inst)),
        })
    }
}

struct Printer<'a, 'b> {
    gpu: Gpu,
    inst: &'a Inst,
    out: &'a mut Formatter<'b>,
    /// What goes before the next operand.
    separator: &'static str,
}

impl Printer<'_, '_> {
    fn instruction(&mut self) -> fmt::Result {
        self.mnemonic()?;
        match self.inst.op.unit() {
            Unit::ScalarAlu | Unit::Control => self.scalar(),
            Unit::VectorAlu => self.alu_operands().and_then(|()| self.vector_modifiers()),
            _ => self.memory_operands().and_then(|()| self.memory_modifiers()),
        }
    }

    fn mnemonic(&mut self) -> fmt::Result {
        let (op, name) = (self.inst.op, self.gpu.mnemonic(self.inst.op));
        let has_both = self.gpu.short_encoding(op).is_some() && !op.is(Flags::SHORT_ONLY);
        let suffix = match self.inst.form {
            Form::Dual => return write!(self.out, "v_dual{}", &name[1..]),
            Form::Full if has_both => "_e64",
            Form::Short if has_both && op != Op::v_nop => "_e32",
            Form::Full | Form::Short => "",
            Form::Dpp => "_dpp",
            Form::FullDpp => "_e64_dpp",
            Form::Sdwa => "_sdwa",
        };
        write!(self.out, "{name}{suffix}")
    }

    /// Starts the next operand.
    fn item(&mut self, text: impl fmt::Display) -> fmt::Result {
        write!(self.out, "{}{text}", std::mem::replace(&mut self.separator, ", "))
    }

    fn scalar(&mut self) -> fmt::Result {
        let (op, imm) = (self.inst.op, self.inst.mods.imm);
        if matches!(op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32) {
            self.hardware_register()?;
            return self.alu_operands();
        }
        self.alu_operands()?;
        match op {
            Op::s_getreg_b32 => self.hardware_register(),
            Op::s_waitcnt => self.wait_counts(),
            _ if !op.is(Flags::IMMEDIATE) => Ok(()),
            _ if imm <= 64 || op.info().has_signed_immediate() => self.item(imm),
            _ => self.item(format_args!("{imm:#x}")),
        }
    }

    fn alu_operands(&mut self) -> fmt::Result {
        let (inst, info) = (self.inst, self.inst.op.info());
        for (index, (&def, &kind)) in inst.defs.iter().zip(info.defs).enumerate() {
            if def != Operand::None {
                self.item(self.half(def, kind, if index == 0 { 3 } else { 0 }))?;
            }
        }
        for (index, &kind) in info.srcs.iter().enumerate() {
            let is_implied = inst.form == Form::Dual && kind.value == Value::Mask;
            if kind.place == Place::Literal || kind.place.has_field() && !is_implied {
                self.source(index, kind)?;
            }
        }
        Ok(())
    }

    fn source(&mut self, index: usize, kind: OperandType) -> fmt::Result {
        let (inst, info) = (self.inst, self.inst.op.info());
        let has_lists = info.format == Format::Packed && !info.is(Flags::MIXED);
        let has = |flags: u8| !has_lists && flags >> index & 1 != 0;
        let is_constant = matches!(inst.srcs[index], Operand::Inline(_) | Operand::Literal(_));
        let (before, after) = match (has(inst.mods.neg), has(inst.mods.abs)) {
            _ if has(inst.mods.sdwa.sext) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if is_constant => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        if let (Operand::Literal(high), Value::F64, false) =
            (inst.srcs[index], kind.value, before.is_empty())
        {
            // Under a modifier, the assembler takes a double only as a number.
            return self
                .item(format_args!("{before}{:?}{after}", f64::from_bits(u64::from(high) << 32)));
        }
        let operand = self.half(inst.srcs[index], kind, index);
        self.item(format_args!("{before}{operand}{after}"))
    }

    /// An operand, with `.l` or `.h` where the assembler names halves.
    fn half(
        &self,
        operand: Operand,
        kind: OperandType,
        op_sel_bit: usize,
    ) -> impl fmt::Display + use<> {
        let is_half =
            matches!(operand, Operand::Vector(_)) && kind.value.is_16_bit() && self.names_halves();
        let suffix = if is_half {
            [".l", ".h"][usize::from(self.inst.mods.op_sel >> op_sel_bit & 1)]
        } else {
            ""
        };
        let operand = operand::display(self.gpu, operand, kind);
        fmt::from_fn(move |out| write!(out, "{operand}{suffix}"))
    }

    /// LLVM 22 names halves on RDNA4 only under `-mattr=+real-true16`, so there they are named
    /// only when a high one is meant, or the instruction has no other spelling.
    fn names_halves(&self) -> bool {
        let (features, op) = (self.gpu.features(), self.inst.op);
        let needs_names =
            matches!(op, Op::v_mov_b16 | Op::v_swap_b16) || self.inst.mods.op_sel != 0;
        features.true16
            && op.info().format == Format::Valu
            && op.info().parts <= 1
            && (features.instruction_set < InstructionSet::Rdna4 || needs_names)
    }

    fn memory_operands(&mut self) -> fmt::Result {
        let (inst, info) = (self.inst, self.inst.op.info());
        if inst.defs[0] != Operand::None && !info.returns_in_place() {
            let kind = OperandType { value: Value::B32, place: Place::Data };
            self.item(operand::display(self.gpu, inst.defs[0], kind))?;
        }
        let order = match info.format {
            Format::Buffer => [1, 0, 2, 3],
            Format::Lds if self.gpu.takes_expected_value_first(inst.op) => [0, 2, 1, 3],
            _ => [0, 1, 2, 3],
        };
        for index in order {
            let Some(&kind) = info.srcs.get(index).filter(|kind| kind.place.has_field()) else {
                continue;
            };
            match inst.srcs[index] {
                Operand::None if info.format == Format::Smem => self.item(inst.mods.imm)?,
                src => self.item(operand::display(self.gpu, src, kind))?,
            }
        }
        Ok(())
    }
}
