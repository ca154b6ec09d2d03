//! Makes operands fit their instruction, by moving those that don't into registers that do.
//!
//! A vector instruction reads only so many distinct scalar values, SGPRs and literals together,
//! and any instruction has room for one literal at most.

use amdgpu_isa::{self as isa, Flags, Form, Format, Mods, Op, OperandType, Unit, Value};
use smallvec::SmallVec;

use super::builder::{Action, Builder, Recipe};
use super::operands::{Dword, Place, Src};
use crate::ir::mir::{Bank, Effect, Kind, Operand, Part};

pub(super) type Operands = SmallVec<[Operand; 4]>;

/// The scalar values that one instruction reads.
struct ScalarSources {
    taken: [Operand; 4],
    count: usize,
    limit: usize,
}

impl ScalarSources {
    /// Returns whether the instruction can read this too.
    fn admit(&mut self, operand: Operand) -> bool {
        let is_literal =
            |operand: &Operand| matches!(operand, Operand::Fixed(isa::Operand::Literal(_)));
        let taken = &self.taken[..self.count];
        if taken.contains(&operand) {
            return true;
        }
        let fits =
            self.count < self.limit && !(is_literal(&operand) && taken.iter().any(is_literal));
        if fits {
            self.taken[self.count] = operand;
            self.count += 1;
        }
        fits
    }
}

impl Builder<'_> {
    pub fn legalise(&mut self, op: Op, args: &[Src], mods: &mut Mods) -> Operands {
        let types = op.info().srcs;
        let limit = match op.unit() {
            Unit::VectorAlu => self.gpu.scalar_source_limit(op) as usize,
            _ => usize::MAX,
        };
        if op.info().format == Format::Packed && !op.is(Flags::MIXED) {
            mods.op_sel_hi = (1 << types.len()) - 1;
        }
        let pairs;
        let takes_pairs = types.first().is_some_and(|ty| ty.value == Value::PackedF32);
        let args = if takes_pairs && op != Op::v_pk_mov_b32 {
            pairs = self.select_from_pairs(&args[..types.len()], mods);
            &pairs
        } else {
            args
        };
        let mut scalars = ScalarSources { taken: [Operand::NONE; 4], count: 0, limit };
        let mut operands = [Operand::NONE; 4];

        // First the operands that have no choice, then registers, and constants get what is left.
        let (mut registers, mut constants) = ([false; 4], [false; 4]);
        let mut has_choices = false;
        for (index, (&ty, operand)) in types.iter().zip(&mut operands).enumerate() {
            // The commonest source by far is one VGPR where one may be.
            if let [Dword { place: Place::Reg { vreg, offset, bank: bank @ Bank::Vector }, .. }] =
                *self.pool.get(args[index])
                && matches!(ty.place, isa::Place::Any | isa::Place::Vgpr | isa::Place::Data)
                && !matches!(ty.value, Value::Mask)
            {
                *operand = Operand::Reg(Part { vreg, bank, offset, width: 1 });
            } else if let Some(forced) = self.without_choice(op, ty, args[index]) {
                if is_scalar_register(forced) {
                    scalars.admit(forced);
                }
                *operand = forced;
            } else {
                constants[index] = self.pool.constant(args[index]).is_some();
                (registers[index], has_choices) = (!constants[index], true);
            }
        }
        if !has_choices {
            return Operands::from_buf_and_len(operands, types.len());
        }
        for index in (0..4).filter(|&index| registers[index]) {
            operands[index] = self.in_either_bank(args[index], &mut scalars);
        }
        for index in (0..4).filter(|&index| constants[index]) {
            operands[index] = match self.constant_operand(op, args, index, mods) {
                Some(inline @ isa::Operand::Inline(_)) => Operand::Fixed(inline),
                Some(literal) if scalars.admit(Operand::Fixed(literal)) => Operand::Fixed(literal),
                _ => self.in_either_bank(args[index], &mut scalars),
            };
        }
        Operands::from_buf_and_len(operands, types.len())
    }

    /// The sources of packed `f32` arithmetic, whose first two commute.
    fn select_from_pairs(&mut self, args: &[Src], mods: &mut Mods) -> [Src; 3] {
        let mut pairs = [Src::ABSENT; 3];
        pairs[..args.len()].copy_from_slice(args);
        let has_erratum = self.gpu.hazards().packed_f32_op_sel;
        let may_be_odd = |src| match self.pool.get(src) {
            [low @ Dword { place: Place::Reg { offset, .. }, .. }, high] => {
                offset % 2 == 1 || low.place == high.place
            }
            _ => false,
        };
        if has_erratum && may_be_odd(pairs[1]) && !may_be_odd(pairs[0]) {
            pairs.swap(0, 1);
            for bits in [&mut mods.neg, &mut mods.abs] {
                *bits = *bits & !0b11 | (*bits & 1) << 1 | *bits >> 1 & 1;
            }
        }
        for (index, pair) in pairs[..args.len()].iter_mut().enumerate() {
            let may_start_high =
                !has_erratum || index == 0 || args.len() == 2 && mods.op_sel & 1 != 0;
            *pair = self.select_from_pair(*pair, index, may_start_high, mods);
        }
        pairs
    }

    /// Each half of a packed `f32` result can take either dword of a register pair, so a dword that
    /// is used twice, or a swapped pair, needs no move.
    fn select_from_pair(
        &mut self,
        arg: Src,
        index: usize,
        may_start_high: bool,
        mods: &mut Mods,
    ) -> Src {
        let &[low, high] = self.pool.get(arg) else { return arg };
        let mut select = |low: u8, high: u8| {
            mods.op_sel |= low << index;
            mods.op_sel_hi &= !((1 - high) << index);
        };
        match (low.place, high.place) {
            (Place::Reg { .. } | Place::Const(_), _) if low.place == high.place => {
                select(0, 0);
                arg.slice(0, 1)
            }
            (Place::Reg { vreg, offset, bank }, Place::Reg { vreg: other, offset: second, .. })
                if vreg == other
                    && offset / 2 == second / 2
                    && (may_start_high || offset % 2 == 0)
                    && offset | 1 < self.out.func.vregs[vreg].width =>
            {
                select(offset % 2, second % 2);
                self.pool.register(Part { vreg, bank, offset: offset & !1, width: 2 }, None)
            }
            (first, second) => self.gather_from_pairs(first, second).unwrap_or(arg),
        }
    }

    /// Dwords of two pairs can never be placed side by side, but one move fetches both.
    fn gather_from_pairs(&mut self, low: Place, high: Place) -> Option<Src> {
        let pair_around = |place| match place {
            Place::Reg { vreg, offset, bank: bank @ Bank::Vector }
                if offset | 1 < self.out.func.vregs[vreg].width =>
            {
                Some((Part { vreg, bank, offset: offset & !1, width: 2 }, offset % 2))
            }
            _ => None,
        };
        let ((first, low), (second, high)) = pair_around(low).zip(pair_around(high))?;
        // No source says that the move is free of the arithmetic's fault.
        if high == 1 && self.gpu.hazards().packed_f32_op_sel {
            return None;
        }
        let pairs = [first, second].map(|part| self.pool.register(part, None));
        let mods = Mods { op_sel: low | high << 1, ..Mods::default() };
        Some(self.build(Recipe { mods, ..Recipe::new(Action::Machine(Op::v_pk_mov_b32), &pairs) }))
    }

    fn without_choice(&mut self, op: Op, ty: OperandType, arg: Src) -> Option<Operand> {
        use isa::Place::{Data, Scalar, Sgpr, Tied, Vcc, Vgpr};
        if arg.len == 0 {
            return Some(if ty.place == Vcc {
                Operand::Fixed(self.gpu.vcc())
            } else {
                Operand::NONE
            });
        }
        match ty.place {
            _ if ty.value == Value::Mask && op.unit() == Unit::VectorAlu => {
                Some(self.in_bank(Bank::Scalar, arg))
            }
            Vgpr | Data | Tied => Some(self.in_bank(Bank::Vector, arg)),
            Sgpr => Some(self.in_bank(Bank::Scalar, arg)),
            Scalar if op.unit() != Unit::ScalarAlu => {
                let inline = self
                    .pool
                    .constant(arg)
                    .and_then(|bits| isa::Operand::inline(bits as u64, ty.value));
                Some(inline.map_or_else(|| self.in_bank(Bank::Scalar, arg), Operand::Fixed))
            }
            _ if !self.pool.is_scalar(arg) => Some(self.in_bank(Bank::Vector, arg)),
            _ => None,
        }
    }

    fn constant_operand(
        &self,
        op: Op,
        args: &[Src],
        index: usize,
        mods: &mut Mods,
    ) -> Option<isa::Operand> {
        let bits = self.pool.constant(args[index])? as u64;
        let value = op.info().srcs[index].value;
        // An inline constant fills only the low dword of a pair.
        if value == Value::PackedF32 {
            let is_low_only = mods.op_sel_hi >> index & 1 == 0;
            return isa::Operand::inline((bits as u32).into(), value).filter(|_| is_low_only);
        }
        // Any other constant means something else as a half than as an f32.
        if op.is(Flags::MIXED) {
            return (bits == 0).then_some(isa::Operand::ZERO);
        }
        let operand = isa::Operand::constant(bits, value)?;
        let is_inline = matches!(operand, isa::Operand::Inline(_));
        if matches!(value, Value::PackedI16 | Value::PackedF16 | Value::PackedBf16) && bits != 0 {
            // AMD's manuals and LLVM agree only on the low half of an inline constant, and in a dot
            // product not even on that.
            let (low, high) = (bits as u16, (bits >> 16) as u16);
            let takes_inline = !op.is(Flags::DOT);
            let half = [u64::from(low), low as i16 as u64];
            if takes_inline
                && low == high
                && let Some(inline) =
                    half.iter().find_map(|&half| isa::Operand::inline(half, value))
            {
                mods.op_sel_hi &= !(1 << index);
                return Some(inline);
            }
            if is_inline && !(takes_inline && high == 0) {
                return None;
            }
        }
        if is_inline {
            return Some(operand);
        }
        let has_room = op.unit() != Unit::VectorAlu
            || (self.gpu.features().vop3_literal && !op.is(Flags::MATRIX))
            || (*mods == Mods::default() && self.short_form_takes_literal(op, args, index));
        has_room.then_some(operand)
    }

    /// Short forms take a literal as their first source, and their other sources are VGPRs.
    fn short_form_takes_literal(&self, op: Op, args: &[Src], index: usize) -> bool {
        let info = op.info();
        let mut others = (0..info.srcs.len()).filter(|&other| other != index);
        let is_short = |op| self.gpu.has_form(op, Form::Short);
        let is_plain = info.defs.len() == 1 && !info.is_vector_compare() && info.srcs.len() <= 2;
        others.all(|other| self.pool.is_vector(args[other]))
            && match op {
                Op::v_fma_f32 => self.gpu.has(Op::v_fmaak_f32),
                _ if index == 0 => is_plain && is_short(op),
                _ => is_plain && info.swapped.is_some_and(is_short),
            }
    }

    /// A scalar value in an SGPR if the instruction can read another, else in a VGPR.
    fn in_either_bank(&mut self, arg: Src, scalars: &mut ScalarSources) -> Operand {
        let operand = self.in_bank(Bank::Scalar, arg);
        if scalars.admit(operand) { operand } else { self.in_bank(Bank::Vector, arg) }
    }

    /// Whether three sources would need no move.
    pub fn fit_one_instruction(&self, args: [Src; 3]) -> bool {
        let features = self.gpu.features();
        let (mut literals, mut scalars) = (0, 0);
        for arg in args {
            match self.pool.constant(arg) {
                Some(bits) if isa::Operand::inline(bits as u64, Value::B32).is_some() => {}
                Some(_) => literals += 1,
                None => scalars += u32::from(self.pool.is_scalar(arg)),
            }
        }
        literals <= u32::from(features.vop3_literal)
            && literals + scalars <= features.scalar_sources
    }

    pub fn aligned_part(&self, src: Src) -> Option<Part> {
        self.pool.part(src).filter(|part| part.is_aligned(self.gpu))
    }

    /// The dwords side by side in that bank. Only scalar dwords can be asked for as scalars.
    #[inline]
    pub fn in_bank(&mut self, bank: Bank, src: Src) -> Operand {
        match *self.pool.get(src) {
            [Dword { place: Place::Reg { vreg, offset, bank: held }, .. }] if held == bank => {
                Operand::Reg(Part { vreg, bank, offset, width: 1 })
            }
            _ => self.gather_in_bank(bank, src),
        }
    }

    fn gather_in_bank(&mut self, bank: Bank, src: Src) -> Operand {
        match (self.pool.get(src), self.aligned_part(src)) {
            ([], _) => Operand::NONE,
            ([only], _) if let Place::WholeWave(number) = only.place => Operand::WholeWave(number),
            (_, Some(part)) if part.bank == bank => Operand::Reg(part),
            ([only], _)
                if bank == Bank::Scalar
                    && let Place::Special(operand) = only.place =>
            {
                Operand::Fixed(operand)
            }
            _ => {
                let copy = self.build(Recipe::new(Action::Copy(bank), &[src]));
                Operand::Reg(self.pool.part(copy).expect("a copy is one register"))
            }
        }
    }

    /// A new register with the same dwords, and the same facts about them.
    pub fn copy(&mut self, bank: Bank, src: Src) -> Src {
        debug_assert!(bank == Bank::Vector || self.pool.is_scalar(src));
        let mut pieces = SmallVec::<[Operand; 8]>::new();
        if let Some(part) = self.aligned_part(src) {
            pieces.push(Operand::Reg(part));
        } else {
            pieces.extend(self.pool.get(src).iter().map(|dword| {
                match dword.place {
                    Place::Reg { vreg, offset, bank } => {
                        Operand::Reg(Part { vreg, bank, offset, width: 1 })
                    }
                    Place::Const(bits) => Operand::Fixed(
                        isa::Operand::constant(bits.into(), Value::B32)
                            .expect("a literal is any dword"),
                    ),
                    Place::Undefined => Operand::NONE,
                    Place::WholeWave(number) => Operand::WholeWave(number),
                    Place::Special(operand) => Operand::Fixed(operand),
                }
            }));
        }
        let (def, result) = self.new_value(bank, src.len as u8);
        self.push(Kind::Tuple, Effect::None, &[def], &pieces, Mods::default());
        for index in 0..src.len as usize {
            self.pool.get_mut(result)[index].known = self.pool.get(src)[index].known;
        }
        result
    }
}

fn is_scalar_register(operand: Operand) -> bool {
    match operand {
        Operand::Reg(part) => part.bank == Bank::Scalar,
        Operand::Fixed(fixed) => matches!(fixed, isa::Operand::Scalar(_)),
        Operand::WholeWave(_) => false,
    }
}
