//! Whether a GPU can encode an instruction, and will do what it says.
//!
//! The encoder and the decoder both go through here, so this is the one definition of a legal
//! instruction. Rules that span instructions, or that depend on a kernel's descriptor, are not here.

mod modifiers;
mod operands;

use crate::{Flags, Form, Gpu, Inst, NULL, Op, Operand, Place, Unit};

/// Why an instruction cannot be encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("illegal {name}: {reason}", name = op.name())]
pub struct Illegal {
    pub op: Op,
    pub reason: Reason,
}

/// What is wrong with an instruction. Operands are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("this GPU lacks the operation")]
    Missing,
    #[error("this GPU lacks its {0:?} form")]
    Form(Form),
    #[error("result {0} cannot be {1}")]
    Result(u8, Operand),
    #[error("source {0} cannot be {1}")]
    Source(u8, Operand),
    #[error("it has no room for its literals")]
    Literals,
    #[error("it reads more SGPRs and literals than the GPU allows")]
    ScalarSources,
    #[error("its offset or immediate {0} is out of range")]
    Immediate(i32),
    #[error("its `{0}` modifier is not allowed")]
    Modifier(&'static str),
    #[error("{0}")]
    Combination(&'static str),
}

impl Gpu {
    /// Checks that an instruction is legal by itself. Halves of a pair never are.
    pub fn validate(self, inst: &Inst) -> Result<(), Illegal> {
        self.check(inst).map_err(|reason| Illegal { op: inst.op, reason })
    }

    fn check(self, inst: &Inst) -> Result<(), Reason> {
        if !self.has(inst.op) {
            return Err(Reason::Missing);
        }
        if inst.form == Form::Dual || !self.has_form(inst.op, inst.form) {
            return Err(Reason::Form(inst.form));
        }
        let is_short_only = inst.form == Form::Full && inst.op.is(Flags::SHORT_ONLY);
        let form = if is_short_only { Form::Short } else { inst.form };
        operands::check(self, inst, form)?;
        modifiers::check(self, inst, form)?;
        let mut scalars = ScalarSources::default();
        match inst.op.unit() {
            Unit::VectorAlu if inst.srcs.iter().all(is_on_vector_side) => Ok(()),
            Unit::VectorAlu => {
                scalars.add(inst)?;
                let has_room = form == Form::Short || self.features().vop3_literal;
                require(has_room || scalars.literal.is_none(), Reason::Literals)?;
                require(scalars.count <= self.scalar_source_limit(inst.op), Reason::ScalarSources)
            }
            Unit::ScalarAlu => inst.srcs.iter().try_for_each(|&src| scalars.add_literal(src)),
            _ => Ok(()),
        }
    }

    /// Checks that two instructions can issue as a pair. Their `form` is not looked at.
    ///
    /// Both read their sources before either writes, which the caller must allow for.
    pub fn validate_dual(self, first: &Inst, second: &Inst) -> Result<(), Illegal> {
        let illegal = |reason| Illegal { op: second.op, reason };
        self.check_dual_banks(first, second).map_err(illegal)?;
        let mut scalars = ScalarSources::default();
        for (inst, opcodes) in [(first, 16), (second, 32)] {
            let fits = inst.op.info().dual_opcode.is_some_and(|opcode| opcode < opcodes);
            require(fits && self.has_form(inst.op, Form::Dual), Reason::Form(Form::Dual))
                .and_then(|()| operands::check(self, inst, Form::Short))
                .and_then(|()| modifiers::check(self, inst, Form::Short))
                .and_then(|()| scalars.add(inst))
                .map_err(|reason| Illegal { op: inst.op, reason })?;
        }
        require(scalars.count <= self.features().scalar_sources, Reason::ScalarSources)
            .map_err(illegal)
    }

    #[inline]
    fn check_dual_banks(self, first: &Inst, second: &Inst) -> Result<(), Reason> {
        let conflict = |ours, theirs, banks: u8| match (ours, theirs) {
            (Operand::Vector(ours), Operand::Vector(theirs)) => {
                ours.first % banks == theirs.first % banks
            }
            _ => false,
        };
        require(
            !conflict(first.defs[0], second.defs[0], 2),
            Reason::Combination("one result of a pair must be even and the other odd"),
        )?;
        let sources_conflict = (0..3).any(|index| {
            conflict(first.srcs[index], second.srcs[index], [4, 4, 2][index])
                && !(self.features().dual_shares_sources && first.srcs[index] == second.srcs[index])
        });
        require(
            !sources_conflict
                || self.features().dual_moves_share_banks
                    && [first.op, second.op] == [Op::v_mov_b32; 2],
            Reason::Combination("corresponding sources of a pair must be in different banks"),
        )
    }
}

fn is_on_vector_side(source: &Operand) -> bool {
    matches!(source, Operand::None | Operand::Vector(_) | Operand::Inline(_))
}

#[inline]
fn require(condition: bool, reason: Reason) -> Result<(), Reason> {
    if condition { Ok(()) } else { Err(reason) }
}

/// The distinct values that vector instructions fetch from the scalar side.
#[derive(Default)]
struct ScalarSources {
    /// Each with whether it is read as 64 bits: a literal read at two widths counts twice.
    seen: [Option<(Operand, bool)>; 8],
    count: u32,
    literal: Option<u32>,
}

impl ScalarSources {
    #[inline]
    fn add(&mut self, inst: &Inst) -> Result<(), Reason> {
        for (index, (&src, kind)) in inst.srcs.iter().zip(inst.op.info().srcs).enumerate() {
            let is_free = match src {
                // M0 selects a lane by a path of its own.
                Operand::Scalar(regs) if regs.first == crate::M0 => {
                    inst.op == Op::v_writelane_b32 && index == 1
                }
                Operand::Scalar(regs) => regs.first == NULL || kind.place == Place::Tied,
                Operand::Literal(_) | Operand::SharedBase | Operand::PrivateBase | Operand::Scc => {
                    false
                }
                _ => true,
            };
            if !is_free {
                self.add_literal(src)?;
                let is_wide = kind.value.dwords(32) > 1 && !matches!(src, Operand::Scalar(_));
                let entry = Some((src, is_wide));
                if !self.seen[..self.count as usize].contains(&entry) {
                    self.seen[self.count as usize] = entry;
                    self.count += 1;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn add_literal(&mut self, src: Operand) -> Result<(), Reason> {
        match src {
            Operand::Literal(value) => {
                require(*self.literal.get_or_insert(value) == value, Reason::Literals)
            }
            _ => Ok(()),
        }
    }
}
