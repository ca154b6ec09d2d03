//! What each dword of a virtual register stands for, looking through tuples.

use amdgpu_isa::{self as isa, Form, Op, Value};
use cranelift_codegen::entity::SecondaryMap;

use crate::ir::mir::{Effect, Function, Inst, Kind, Operand, Part, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Dword(VReg, u8),
    Constant(u32),
    /// Nobody reads it, so anything will do.
    Undefined,
    /// What an instruction left in a register that it names itself.
    Fixed,
    /// The mask that the function expects in EXEC.
    Exec,
}

pub(super) struct Names {
    /// Empty for a register that is not a copy.
    copies: SecondaryMap<VReg, Vec<Name>>,
}

impl Names {
    pub fn new(function: &Function) -> Self {
        let mut names = Self { copies: SecondaryMap::new() };
        for inst in function.insts.iter().filter(|inst| is_copy(function, inst)) {
            let Some(result) = function.list(inst.defs)[0].part() else { continue };
            let sources = source_dwords(function, inst).zip(0..);
            let dwords = sources.map(|((source, dword), own)| match source {
                Operand::Reg(part) if part.bank == result.bank => names.of(part, dword),
                Operand::Fixed(isa::Operand::None) => Name::Undefined,
                // Anything else may change later, so the copy is a value of its own.
                _ => constant(source).map_or(Name::Dword(result.vreg, own), Name::Constant),
            });
            names.copies[result.vreg] = dwords.collect();
        }
        names
    }

    pub fn of(&self, part: Part, dword: u8) -> Name {
        let dword = part.offset + dword;
        *self.copies[part.vreg].get(dword as usize).unwrap_or(&Name::Dword(part.vreg, dword))
    }
}

/// Whether an instruction only renames its sources, so that it need not be in the kernel.
pub(super) fn is_copy(function: &Function, inst: &Inst) -> bool {
    match (inst.kind, function.list(inst.defs), function.list(inst.srcs)) {
        (
            Kind::Machine(Op::v_mov_b32 | Op::s_mov_b32, Form::Full | Form::Short),
            [Operand::Reg(_)],
            [source],
        ) => {
            constant(*source).is_some()
                && inst.mods == isa::Mods::default()
                && inst.effect == Effect::None
        }
        (kind, ..) => kind == Kind::Tuple,
    }
}

/// For each dword of a copy's result, its source and the dword of that.
pub(super) fn source_dwords(
    function: &Function,
    inst: &Inst,
) -> impl Iterator<Item = (Operand, u8)> {
    function.list(inst.srcs).iter().flat_map(|&source| {
        let width = match source {
            Operand::Reg(part) => part.width,
            Operand::Fixed(isa::Operand::Scalar(regs)) => regs.count,
            _ => 1,
        };
        (0..width).map(move |dword| (source, dword))
    })
}

fn constant(operand: Operand) -> Option<u32> {
    match operand {
        Operand::Fixed(fixed) => fixed.constant_bits(Value::B32).map(|bits| bits as u32),
        _ => None,
    }
}
