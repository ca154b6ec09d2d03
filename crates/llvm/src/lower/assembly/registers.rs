//! The registers that inline assembly names, and what each holds.

use cranelift_amdgpu::Target;
use cranelift_amdgpu::cranelift_codegen::ir::Value;
use rustc_hash::FxHashMap;

use crate::error::{Position, Result, unsupported};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    /// An operand's number, and the dword's.
    OfOperand(usize, usize),
    /// A file's letter, and a number in it.
    Named(char, u8),
}

/// The registers of `v3`, `s[4:5]` or `vcc`.
pub fn named(name: &str, target: Target) -> Option<Vec<Register>> {
    let vcc = amdgpu_isa::VCC;
    let (file, first, last) = match name {
        "vcc" => ('s', vcc, vcc + u8::from(target.wave_size() == 64)),
        "vcc_lo" => ('s', vcc, vcc),
        "vcc_hi" => ('s', vcc + 1, vcc + 1),
        _ => {
            let numbers = name.strip_prefix(['v', 's', 'a'])?.trim_matches(['[', ']']);
            let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
            (name.chars().next()?, first.parse().ok()?, last.parse().ok()?)
        }
    };
    Some((first..=last).map(|number| Register::Named(file, number)).collect())
}

#[derive(Default)]
pub struct Registers {
    /// Each with whether its high half depends on the GPU and the encoding.
    held: FxHashMap<Register, (Value, bool)>,
}

impl Registers {
    pub fn write(&mut self, register: Register, value: Value) {
        self.held.insert(register, (value, false));
    }

    /// `value` has zeros above its 16 bits.
    pub fn write_low_half(&mut self, register: Register, value: Value) {
        self.held.insert(register, (value, self.held.contains_key(&register)));
    }

    /// `None` if nothing has written it.
    pub fn read(&self, register: Register, is_wide: bool, at: Position) -> Result<Option<Value>> {
        match self.held.get(&register) {
            Some((_, true)) if is_wide => unsupported!(
                at,
                "inline assembly that overwrites half of a register and reads it whole is not supported"
            ),
            held => Ok(held.map(|&(value, _)| value)),
        }
    }
}
