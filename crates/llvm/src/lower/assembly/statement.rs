//! One line of inline assembly.

use amdgpu_isa::{Flags, Format, Gpu, Info, Op, Place, Value as Holds};
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{Error, ErrorKind, GpuOp, Instruction, Order, Scope};

use super::registers::{self, Register};
use super::{Slot, State};
use crate::error::{Result, error_of_kind};
use crate::lower::Lowering;

impl Lowering<'_, '_> {
    pub(super) fn assembly_statement(&mut self, state: &mut State, line: &str) -> Result<()> {
        let (mnemonic, operands) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (mnemonic, operands.trim()) {
            // The compiler puts in the pauses that its own order needs.
            ("s_nop" | "v_nop" | "s_sleep" | "s_setprio" | "s_delay_alu", _) => {}
            ("s_trap", "2") => self.trap(),
            ("s_barrier", "") => self.emit.gpu_effect(GpuOp::BarrierUnfenced, &[]),
            ("s_barrier_signal", "-1") => self.emit.gpu_effect(GpuOp::BarrierSignal, &[]),
            ("s_barrier_wait", "-1") => self.emit.gpu_effect(GpuOp::BarrierWait, &[]),
            ("s_wait_dscnt", _) => self.emit.gpu_effect(GpuOp::LdsFence, &[]),
            _ if mnemonic.starts_with("s_wait") => {
                self.emit.gpu_effect(GpuOp::WaitForMemory, &[]);
                self.emit.gpu_effect(GpuOp::Fence(Order::AcqRel, Scope::Workgroup), &[]);
            }
            _ => return self.arithmetic_statement(state, mnemonic, operands),
        }
        Ok(())
    }

    fn arithmetic_statement(
        &mut self,
        state: &mut State,
        mnemonic: &str,
        operands: &str,
    ) -> Result<()> {
        let gpu: Gpu = self.shared.target.name().parse().expect("a target is a GPU");
        let name = mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
        let is_named = |op: &Op| gpu.has(*op) && (gpu.mnemonic(*op) == name || op.name() == name);
        let found = Op::ALL.iter().copied().find(is_named);
        let Some((info, instruction)) =
            found.and_then(|op| Some((op.info(), Instruction::from_name(op.name())?)))
        else {
            return Err(self.refuse_assembly(format!("`{mnemonic}` on {}", gpu.name())));
        };
        let mut texts: Vec<_> = operands.split(',').map(str::trim).collect();
        if let Some((_, modifiers)) =
            texts.iter().find_map(|text| text.split_once(char::is_whitespace))
        {
            let modifier = modifiers.trim().split([':', ' ']).next().unwrap_or_default();
            return Err(self.refuse_assembly(format!("the modifier `{modifier}`")));
        }
        if info.srcs.iter().any(|source| source.place == Place::Tied) {
            texts.push(texts[0]);
        }
        if texts.len() != 1 + info.srcs.len() {
            return Err(
                self.refuse_assembly(format!("`{mnemonic}` with the operands `{operands}`"))
            );
        }
        let sources = texts[1..]
            .iter()
            .enumerate()
            .map(|(index, text)| self.signed_source(state, text, info, index));
        let sources = sources.collect::<Result<Vec<_>>>()?;

        let holds = info.defs[0].value;
        let ty = if holds.dwords(64) > 1 { I64 } else { I32 };
        let result = self.emit.gpu(GpuOp::Instruction(instruction), ty, &sources);
        for (register, shift) in
            self.registers_named(state, texts[0], holds)?.into_iter().zip([0, 32])
        {
            let dword = self.emit.shift_right(result, shift);
            let dword = self.emit.resize(dword, I32);
            match holds.is_16_bit() {
                true => state.registers.write_low_half(register, self.emit.wrap(dword, 16)),
                false => state.registers.write(register, dword),
            }
        }
        Ok(())
    }

    /// A source that may be written `-x`, `|x|` or `-|x|`.
    fn signed_source(
        &mut self,
        state: &State,
        text: &str,
        info: &Info,
        index: usize,
    ) -> Result<Value> {
        // Without `op_sel_hi`, every source of a mixed operation is single.
        let holds = if info.is(Flags::MIXED) { Holds::F32 } else { info.srcs[index].value };
        if let Some(bits) = constant(state, text, holds) {
            return Ok(self.emit.constant(if holds.dwords(64) > 1 { I64 } else { I32 }, bits));
        }
        let takes_signs =
            info.format == Format::Valu && info.accepts_sign_modifiers(index) && !holds_pair(holds);
        let sign = 1_u64 << if holds.is_16_bit() { 15 } else { 32 * holds.dwords(64) - 1 };
        let negated = text.strip_prefix('-').filter(|_| takes_signs);
        let rest = negated.unwrap_or(text);
        let magnitude =
            rest.strip_prefix('|').and_then(|it| it.strip_suffix('|')).filter(|_| takes_signs);
        let mut value = self.source(state, magnitude.unwrap_or(rest), holds)?;
        let sign = self.emit.like(value, sign.into());
        if magnitude.is_some() {
            let others = self.emit.ins().bnot(sign);
            value = self.emit.ins().band(value, others);
        }
        Ok(if negated.is_some() { self.emit.ins().bxor(value, sign) } else { value })
    }

    fn source(&mut self, state: &State, text: &str, holds: Holds) -> Result<Value> {
        let bits = 32 * u32::from(holds.dwords(64));
        if text == "exec_lo" && holds.dwords(self.shared.target.wave_size()) == 1 || text == "exec"
        {
            let always = self.emit.constant(I8, 1);
            let active = self.emit.gpu(GpuOp::Ballot, I64, &[always]);
            return Ok(self.emit.resize(active, if bits > 32 { I64 } else { I32 }));
        }
        let mut dwords = crate::lower::cast::BitString::new();
        for register in self.registers_named(state, text, holds)? {
            let dword = state.registers.read(register, !holds.is_16_bit(), self.emit.at)?;
            let unset = || self.refuse_assembly(format!("`{text}` read before it is written"));
            dwords.push((dword.ok_or_else(unset)?, 32));
        }
        Ok(self.emit.regroup(&dwords, [bits].into_iter())[0].0)
    }

    fn registers_named(&self, state: &State, text: &str, holds: Holds) -> Result<Vec<Register>> {
        let target = self.shared.target;
        let registers = match slot(state, text) {
            Some(Slot::Registers(registers)) => Some(registers.clone()),
            _ => registers::named(text, target),
        };
        let fits = |registers: &Vec<_>| registers.len() == holds.dwords(target.wave_size()).into();
        registers
            .filter(fits)
            .ok_or_else(|| self.refuse_assembly(format!("the operand `{text}` there")))
    }

    fn refuse_assembly(&self, what: String) -> Error {
        let message = format!("inline assembly with {what} is not supported");
        error_of_kind(ErrorKind::Unsupported, self.emit.at, message)
    }
}

fn slot<'a>(state: &'a State, text: &str) -> Option<&'a Slot> {
    state.slots.get(text.strip_prefix('$')?.trim_matches(['{', '}']).parse::<usize>().ok()?)
}

fn holds_pair(holds: Holds) -> bool {
    matches!(holds, Holds::PackedI16 | Holds::PackedF16 | Holds::PackedBf16 | Holds::PackedF32)
}

/// The bits of a number, unless its meaning in this operand depends on how it is encoded.
fn constant(state: &State, text: &str, holds: Holds) -> Option<u64> {
    let integer = match (slot(state, text), text.strip_prefix("0x")) {
        (Some(&Slot::Number(bits)), _) => {
            Some(i32::try_from(bits).or(u32::try_from(bits).map(|it| it as i32)).ok()?.into())
        }
        (_, Some(digits)) => i64::from_str_radix(digits, 16).ok(),
        _ => text.parse::<i64>().ok(),
    };
    let Some(integer) = integer else {
        let float: f64 = text.parse().ok()?;
        return match holds {
            Holds::F16 => Some(half::f16::from_f64(float).to_bits().into()),
            Holds::F32 | Holds::B32 => Some((float as f32).to_bits().into()),
            Holds::F64 => Some(float.to_bits()).filter(|bits| bits.trailing_zeros() >= 32),
            _ => None,
        };
    };
    let range = match holds {
        _ if holds_pair(holds) => 0..=0,
        Holds::F64 => -16..=64,
        Holds::B64 | Holds::I64 | Holds::Mask => -16..=i32::MAX.into(),
        _ => i32::MIN.into()..=u32::MAX.into(),
    };
    range.contains(&integer).then_some(integer as u64)
}
