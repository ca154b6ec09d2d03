//! Inline assembly that is empty, or straight-line arithmetic on registers.
//!
//! The text is carried out symbolically: each instruction becomes a GPU operation, and each register
//! stands for the value last put in it. So the compiler allocates, schedules and guards as ever.

mod registers;
mod statement;

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::Value;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;

use self::registers::{Register, Registers};
use super::Lowering;
use super::value::Lowered;
use crate::error::{Result, bail, unsupported};
use crate::lexer::plain_name;
use crate::syntax::{Operand, Term};
use crate::types::{Type, TypeId};

/// What `$0`, `$1` and so on stand for.
enum Slot {
    Registers(Vec<Register>),
    Number(u64),
}

#[derive(Default)]
struct State {
    slots: Vec<Slot>,
    registers: Registers,
}

impl Lowering<'_, '_> {
    pub(super) fn assembly(
        &mut self,
        text: u32,
        is_volatile: bool,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        let [text, constraints] =
            [text, text + 1].map(|it| plain_name(self.syntax.strings[it as usize]));
        self.charge(text.len())?;
        let (clobbers, operands): (Vec<_>, Vec<_>) =
            constraints.split_terminator(',').partition(|it| it.starts_with('~'));
        let (outputs, inputs): (Vec<&str>, Vec<&str>) =
            operands.iter().partition(|it| it.starts_with('='));
        if result != TypeId::VOID {
            self.count_scalars(result)?;
        }
        let types = self.output_types(result);
        if (outputs.len(), inputs.len()) != (types.len(), arguments.len()) {
            bail!(self.emit.at, "the constraints `{constraints}` don't match this call's operands");
        }

        let mut state = State::default();
        let outputs: Vec<_> = outputs.iter().map(|it| it.trim_start_matches(['=', '&'])).collect();
        for (constraint, &ty) in outputs.iter().zip(&types) {
            let registers = self.constrained(constraint, state.slots.len(), ty)?;
            state.slots.push(Slot::Registers(registers));
        }
        let mut values: Vec<_> = types.iter().map(|_| None).collect();
        for (constraint, argument) in inputs.into_iter().zip(arguments) {
            let tie = constraint.parse().ok().filter(|&output: &usize| output < outputs.len());
            let constraint = tie.map_or(constraint, |output| outputs[output]);
            let value = self.assembly_input(&mut state, constraint, tie, argument)?;
            if let Some(output) = tie.filter(|&output| types[output] == argument.ty) {
                values[output] = value;
            }
        }

        let orders_memory = is_volatile && clobbers.contains(&"~{memory}");
        if orders_memory {
            self.emit.gpu_effect(GpuOp::WaveBarrier, &[]);
        }
        let lines = text.lines().filter_map(|line| line.split([';', '/']).next());
        for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
            self.assembly_statement(&mut state, line)?;
            values.fill(None);
        }
        let mut results = Vec::new();
        for ((slot, &ty), unchanged) in state.slots.iter().zip(&types).zip(values) {
            results.push(match unchanged {
                Some(value) => value,
                None => self.assembly_output(&state.registers, slot, ty)?,
            });
        }
        Ok((result != TypeId::VOID).then(|| self.join(result, &results)))
    }

    fn output_types(&self, result: TypeId) -> Vec<TypeId> {
        match self.types.get(result) {
            Type::Void => Vec::new(),
            Type::Struct(..) => self.types.fields(result).iter().map(|field| field.ty).collect(),
            _ => vec![result],
        }
    }

    /// The registers that a constraint gives to the operand with this number.
    fn constrained(&self, constraint: &str, operand: usize, ty: TypeId) -> Result<Vec<Register>> {
        let bits = self.lane_bits(ty) as usize * self.count_scalars(ty)?;
        if self.lane_bits(ty) < 8 {
            let ty = self.types.show(ty);
            unsupported!(
                self.emit.at,
                "inline assembly with an operand of type `{ty}` is not supported"
            );
        }
        let dwords = bits.div_ceil(32);
        let named = constraint.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
        match (constraint, named.and_then(|name| registers::named(name, self.shared.target))) {
            ("v" | "s" | "a" | "r" | "VA", _) => {
                Ok((0..dwords).map(|dword| Register::OfOperand(operand, dword)).collect())
            }
            (_, Some(registers)) if registers.len() == dwords => Ok(registers),
            _ => unsupported!(
                self.emit.at,
                "the inline assembly constraint `{constraint}` is not supported"
            ),
        }
    }

    /// Gives an input its slot. Returns its value, if a register holds that as it is.
    fn assembly_input(
        &mut self,
        state: &mut State,
        constraint: &str,
        tie: Option<usize>,
        argument: &Operand,
    ) -> Result<Option<Lowered>> {
        if let ("i" | "n" | "I" | "J" | "A" | "B" | "C", Term::Bits(bits)) =
            (constraint, argument.term)
        {
            state.slots.push(Slot::Number(bits));
            return Ok(None);
        }
        let registers =
            self.constrained(constraint, tie.unwrap_or(state.slots.len()), argument.ty)?;
        let (value, is_scalar) =
            (self.operand(argument)?, constraint.trim_start_matches('{').starts_with('s'));
        let bits = self.pointers_to_bits(value);
        let bits = self.bit_string(bits);
        let dwords = self.emit.regroup(&bits, registers.iter().map(|_| 32));
        for (&register, (mut dword, _)) in registers.iter().zip(dwords) {
            if is_scalar {
                dword = self.emit.gpu_like(GpuOp::ReadFirstLane, &[dword]);
            }
            state.registers.write(register, dword);
        }
        state.slots.push(Slot::Registers(registers));
        Ok((!is_scalar).then_some(value))
    }

    fn assembly_output(&mut self, held: &Registers, slot: &Slot, ty: TypeId) -> Result<Lowered> {
        let Slot::Registers(registers) = slot else { unreachable!("an output is in registers") };
        let is_wide = self.lane_bits(ty) as usize * self.count_scalars(ty)? > 16;
        let mut bits = super::cast::BitString::new();
        for &register in registers {
            let dword: Option<Value> = held.read(register, is_wide, self.emit.at)?;
            bits.push((dword.unwrap_or_else(|| self.emit.constant(I32, 0)), 32));
        }
        let integers = self.bits_type(ty);
        let value = self.read_bit_string(&bits, integers);
        Ok(self.bits_to_pointers(value, ty))
    }
}
