//! What the GPU asks of the registers of a file and of an instruction.

use amdgpu_isa::{self as isa, Flags, Form, Gpu, Mods, Op, Regs, VCC};

use super::program::Role;
use crate::ir::mir::{
    Bank, Effect, Function, Inst, Kind, Operand, Part, takes_broadcasts, tied_source,
};

/// The registers that one bank may use: `limit` of them, from `first` on. Until they are reported,
/// they are numbered from 0.
#[derive(Clone, Copy)]
pub(super) struct File {
    pub gpu: Gpu,
    pub bank: Bank,
    pub first: u16,
    pub limit: u16,
    /// How many more will be added around them.
    pub reserved: u16,
    /// The AGPRs that there are besides.
    pub accumulators: u16,
}

impl File {
    /// How many waves fit in a SIMD, as far as this many of the file's registers decide it.
    pub fn waves(&self, registers: u16) -> u32 {
        let (gpu, registers) = (self.gpu, u32::from(registers));
        match self.bank {
            Bank::Scalar => gpu.occupancy(0, registers + gpu.features().extra_sgprs, 0, 1),
            Bank::Vector => gpu.occupancy(registers + u32::from(self.reserved), 0, 0, 1),
        }
    }

    pub fn alignment(&self, width: u8) -> u8 {
        match self.bank {
            Bank::Scalar => self.gpu.sgpr_alignment(width),
            Bank::Vector => self.gpu.vgpr_alignment(width),
        }
    }
}

/// An instruction's constraints and preferences. Sources and results are given by index.
#[derive(Default)]
pub(super) struct Constraints {
    tied: Option<usize>,
    /// A matrix instruction's C, which is either exactly the result or apart from it.
    accumulator: Option<usize>,
    /// Whether the result is written before the last source is read.
    writes_early: bool,
    /// The sources, one bit each, that must be in even registers.
    even_sources: u8,
    /// A source whose register, if the result takes it too, makes this a two-address instruction.
    pub addend: Option<usize>,
    pub mask_source: Option<usize>,
    pub mask_def: Option<usize>,
    pub is_load: bool,
    /// Whether it can issue together with another whose result has the other parity.
    pub can_pair: bool,
    /// Which sources, one bit each, may be AGPRs whatever the other operands are.
    flexible_sources: u8,
    /// The same for the result, which a matrix instruction's C follows.
    pub flexible_result: bool,
    /// Unless this is set, any register will do for a source of one dword, and no AGPR.
    pub binds_sources: bool,
}

impl Constraints {
    #[inline(always)]
    pub fn of(inst: &Inst, file: &File) -> Self {
        let own = Self::of_operation(inst, file);
        let has_roles = own.tied.is_some() || own.accumulator.is_some() || own.writes_early;
        Self { binds_sources: has_roles || own.even_sources | own.flexible_sources != 0, ..own }
    }

    #[inline(always)]
    fn of_operation(inst: &Inst, file: &File) -> Self {
        let Kind::Machine(op, _) = inst.kind else { return Self::default() };
        let info = op.info();
        let is_load = info.is(Flags::LOAD);
        let tied = tied_source(op, !inst.defs.range().is_empty());
        let hazards = file.gpu.hazards();
        // A later source must not be read from the high half of a pair.
        let even_sources =
            if hazards.packed_f32_op_sel && takes_broadcasts(op) { 0b110 } else { 0 };
        if file.bank == Bank::Scalar {
            // The carry of a 64-bit multiply-add has no short form to enable.
            let mask = |index: Option<usize>| index.filter(|_| file.gpu.has_form(op, Form::Short));
            let (mask_source, mask_def) = (mask(info.mask_source()), mask(info.mask_result()));
            return Self {
                tied,
                // A load that spans two pages may be replayed after half of it has arrived.
                writes_early: is_load
                    && file.gpu.may_replay()
                    && info.defs.iter().any(|def| def.value.dwords(64) > 1),
                even_sources,
                mask_source,
                mask_def,
                is_load,
                ..Self::default()
            };
        }
        let is_matrix = info.is(Flags::MATRIX);
        let is_mad64 = matches!(op, Op::v_mad_u64_u32 | Op::v_mad_i64_i32);
        let is_fma = matches!(op, Op::v_fma_f32 | Op::v_fma_f16 | Op::v_fma_f64);
        let (flexible_sources, flexible_result) =
            if file.accumulators > 0 { flexible_operands(op) } else { (0, false) };
        Self {
            flexible_sources,
            flexible_result,
            tied,
            accumulator: is_matrix.then_some(2),
            writes_early: is_matrix
                || info.takes_several_passes()
                || (is_mad64 && hazards.mad64_overlap),
            // An even register is not the last of a group of eight.
            even_sources: even_sources
                | u8::from(info.is(Flags::WIDE_SHIFT) && hazards.shift_amount_in_last_vgpr),
            addend: is_fma.then_some(2),
            can_pair: file.gpu.features().dual_issue
                && (info.dual_opcode.is_some() || op == Op::v_fma_f32),
            is_load,
            ..Self::default()
        }
    }

    pub fn is_even(&self, source: usize) -> bool {
        self.even_sources.unbounded_shr(source as u32) & 1 != 0
    }

    pub fn is_flexible(&self, source: usize) -> bool {
        self.flexible_sources.unbounded_shr(source as u32) & 1 != 0
    }

    pub fn role(&self, source: usize) -> Role {
        match Some(source) {
            source if source == self.tied => Role::Tied,
            source if source == self.accumulator => Role::TiedOrLate,
            _ if self.writes_early => Role::LateUse,
            _ => Role::Use,
        }
    }
}

/// All the data of a memory instruction is in one file, so only a lone operand is free to choose.
fn flexible_operands(op: Op) -> (u8, bool) {
    let info = op.info();
    let data = |types: &[isa::OperandType]| {
        types.iter().rfold(0u8, |bits, ty| bits << 1 | u8::from(ty.place == isa::Place::Data))
    };
    let (sources, results) = (data(info.srcs), data(info.defs));
    let is_lone = sources.count_ones() + results.count_ones() == 1
        && info.is(Flags::LOAD | Flags::STORE)
        && info.tied_source().is_none();
    if is_lone || info.is(Flags::MATRIX) { (sources, results != 0) } else { (0, false) }
}

/// The result of a tuple, or of a plain move of a constant. Allocation replaces such instructions
/// by whatever moves turn out to be needed.
#[inline]
pub(super) fn copied_register(function: &Function, inst: &Inst) -> Option<Part> {
    let is_copy = match inst.kind {
        Kind::Tuple => true,
        Kind::Machine(Op::v_mov_b32 | Op::s_mov_b32, Form::Full | Form::Short) => {
            let is_constant = matches!(
                function.list(inst.srcs),
                [Operand::Fixed(isa::Operand::Inline(_) | isa::Operand::Literal(_))]
            );
            is_constant && inst.mods == Mods::default() && inst.effect == Effect::None
        }
        _ => false,
    };
    if is_copy { function.list(inst.defs).first()?.part() } else { None }
}

/// The first register of a fixed operand, if it is one that allocation hands out.
pub(super) fn ordinary_register(operand: Operand, file: &File) -> Option<u8> {
    match operand {
        Operand::Fixed(isa::Operand::Scalar(regs)) if regs.first < VCC => Some(regs.first),
        Operand::Fixed(isa::Operand::Vector(regs)) => Some(regs.first),
        _ => None,
    }?
    .checked_sub(file.first as u8)
}

pub(super) fn dword_of(operand: isa::Operand, dword: u8) -> isa::Operand {
    match operand {
        isa::Operand::Scalar(regs) => isa::Operand::sgprs(regs.first + dword, 1),
        _ => operand,
    }
}

pub(super) fn operand(bank: Bank, registers: Regs) -> isa::Operand {
    match bank {
        Bank::Scalar => isa::Operand::Scalar(registers),
        Bank::Vector => isa::Operand::Vector(registers),
    }
}

/// The earlier source that names the same register as the one at `index`, and stands for it.
///
/// Two copies of the value would not do: a register counts once against the limit on scalar
/// sources, and `v_div_scale` must name one of its sources twice.
pub(super) fn repeated_source(function: &Function, inst: &Inst, index: usize) -> Option<usize> {
    let srcs = function.list(inst.srcs);
    let earlier = srcs[..index].iter().position(|source| *source == srcs[index])?;
    let Kind::Machine(op, _) = inst.kind else { return None };
    let may_share_result = op.is(Flags::MATRIX) || tied_source(op, true) == Some(index);
    (op.unit() == isa::Unit::VectorAlu && !may_share_result).then_some(earlier)
}
