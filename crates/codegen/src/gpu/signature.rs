//! What a row of the table says about an operation, and checking a call's signature against it.

use super::GpuOp;
use cranelift_codegen::ir::{Signature, Type, types};

/// What an operation does besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Nothing, so it may be moved, merged or dropped.
    Pure,
    /// It sees other lanes, so it may be dropped but must run under its own block's mask.
    ReadsLanes,
    /// It is as a plain `load`, or a plain `store`.
    Load,
    Store,
    /// It reads, writes or orders memory, and keeps its place.
    Memory,
}

/// Whether a wave's active lanes all get the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uniformity {
    Uniform,
    Divergent,
    /// Uniform when every operand is.
    Operands,
}

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    /// The type that the call chooses among [`Row::types`]: the same everywhere in one call.
    T,
    Is(Type),
    /// A vector of 32 lanes of this type, for which Cranelift has no constant.
    ThirtyTwo(Type),
    /// This type, with as many lanes as `T`.
    PerLane(Type),
    /// The type of `T`'s lanes.
    Lane,
    /// Any integer type with as many lanes as `T`.
    Integer,
    /// `i32` for LDS, or `i64`.
    Address,
    /// An `i32` that must be known at compile time.
    Constant,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub params: &'static [Operand],
    /// So many constants at the end may be left out together, and are then 0.
    pub optional: usize,
    pub result: Option<Operand>,
    /// The choices for `T`.
    pub types: &'static [Type],
    /// Whether `T` may also be a vector of one of those.
    pub vectors: bool,
    pub effect: Effect,
    pub uniformity: Uniformity,
}

impl Row {
    pub fn over(self, types: &'static [Type]) -> Self {
        Self { types, ..self }
    }

    pub fn over_lanes_of(self, types: &'static [Type]) -> Self {
        Self { types, vectors: true, ..self }
    }

    /// The type that a call with these parameters binds `T` to.
    fn bound_type(&self, params: impl IntoIterator<Item = Type>) -> Option<Type> {
        let mut pairs = self.params.iter().zip(params);
        pairs.find(|(operand, _)| **operand == Operand::T).map(|(_, ty)| ty)
    }

    fn accepts(&self, operand: Operand, bound: Type, ty: Type) -> bool {
        let choice = if self.vectors { ty.lane_type() } else { ty };
        let same_lanes = ty.lane_count() == bound.lane_count();
        match operand {
            Operand::T => ty == bound && self.types.contains(&choice),
            Operand::Lane => ty == bound.lane_type() && bound.is_vector(),
            Operand::Is(wanted) => ty == wanted,
            Operand::ThirtyTwo(lane) => lane.by(32) == Some(ty),
            Operand::PerLane(lane) => ty.lane_type() == lane && same_lanes,
            Operand::Integer => ty.lane_type().is_int() && ty.lane_bits() <= 64 && same_lanes,
            Operand::Address => ty == types::I32 || ty == types::I64,
            Operand::Constant => ty == types::I32,
        }
    }

    fn describe(&self) -> String {
        let word = |operand: &Operand| match operand {
            Operand::T => "T".to_owned(),
            Operand::Is(ty) | Operand::PerLane(ty) => ty.to_string(),
            Operand::ThirtyTwo(lane) => format!("{lane}x32"),
            Operand::Lane => "a lane of T".to_owned(),
            Operand::Integer => "any integer".to_owned(),
            Operand::Address => "i32 or i64 address".to_owned(),
            Operand::Constant => "constant i32".to_owned(),
        };
        let params: Vec<_> = self.params.iter().map(word).collect();
        let mut text = format!("({})", params.join(", "));
        if let Some(result) = &self.result {
            text += &format!(" -> {}", word(result));
        }
        if self.optional > 0 {
            text += ", with or without the constants";
        }
        if !self.types.is_empty() {
            let choices: Vec<_> = self.types.iter().map(Type::to_string).collect();
            let vectors = if self.vectors { " or a vector of those" } else { "" };
            text += &format!(", where T is one of {}{vectors}", choices.join(", "));
        }
        text
    }
}

impl GpuOp {
    pub(crate) fn effect(self) -> Effect {
        self.row().effect
    }

    pub(crate) fn uniformity(self) -> Uniformity {
        self.row().uniformity
    }

    /// Whether it has neither operands nor effects, so that it is one value for the whole kernel.
    pub(crate) fn is_nullary(self) -> bool {
        let row = self.row();
        row.params.is_empty() && row.effect == Effect::Pure
    }

    /// Whether a vector operand means the operation on each of its lanes.
    pub(crate) fn maps_over_lanes(self) -> bool {
        let row = self.row();
        row.vectors
            && matches!(row.effect, Effect::Pure | Effect::ReadsLanes)
            && !matches!(self, Self::ExtractAt | Self::InsertAt)
    }

    /// Whether its first operands are a buffer resource, two offsets and cache bits.
    pub(crate) fn accesses_buffer(self) -> bool {
        use GpuOp::{BufferAtomicCas, BufferAtomicRmw, BufferLoad, BufferLoadToLds, BufferStore};
        matches!(
            self,
            BufferLoad(_)
                | BufferStore(_)
                | BufferAtomicRmw(..)
                | BufferAtomicCas(..)
                | BufferLoadToLds(_)
        )
    }

    /// The positions of the operands that must be known at compile time.
    pub(crate) fn constant_operands(self) -> impl Iterator<Item = usize> {
        let params = self.row().params;
        (0..params.len()).filter(move |&index| params[index] == Operand::Constant)
    }

    /// The result's type for these operands; `i32` where the caller is free to choose it.
    /// It is for this project's front ends, as are the next two.
    #[doc(hidden)]
    pub fn result_type(self, params: &[Type]) -> Option<Type> {
        let row = self.row();
        let bound = row.bound_type(params.iter().copied()).unwrap_or(types::I32);
        let per_lane = |lane: Type| lane.by(bound.lane_count()).unwrap_or(lane);
        Some(match row.result? {
            Operand::T => bound,
            Operand::Lane => bound.lane_type(),
            Operand::Is(ty) => ty,
            Operand::ThirtyTwo(lane) => lane.by(32)?,
            Operand::PerLane(lane) => per_lane(lane),
            Operand::Integer | Operand::Address | Operand::Constant => per_lane(types::I32),
        })
    }

    /// The type of so many bits that an operand can have.
    #[doc(hidden)]
    pub fn operand_type(self, index: usize, bits: u32) -> Option<Type> {
        let row = self.row();
        let fits = |ty: &Type| ty.bits() == bits;
        match *row.params.get(index)? {
            Operand::T => row.types.iter().copied().find(fits),
            Operand::Is(ty) => Some(ty).filter(fits),
            Operand::ThirtyTwo(lane) => lane.by(32).filter(fits),
            _ => None,
        }
    }

    /// How many operands need not be constants.
    #[doc(hidden)]
    pub fn value_operands(self) -> usize {
        self.row().params.len() - self.constant_operands().count()
    }

    /// Checks the signature that a function declares for this operation.
    pub(crate) fn check_signature(self, signature: &Signature) -> Result<(), String> {
        if matches!(self, Self::Instruction(instruction) if !instruction.is_arithmetic()) {
            return Err(format!("`%{self}` does more than compute one result from its operands"));
        }
        let mut row = self.row();
        let mut params = &signature.params[..];
        if let Self::Printf(_) = self {
            // The format decides about the other operands.
            params = &params[..params.len().min(1)];
            row.result = row.result.filter(|_| !signature.returns.is_empty());
        }
        let params = params.iter().map(|param| param.value_type);
        let results = signature.returns.iter().map(|param| param.value_type);
        let bound = row.bound_type(params.clone()).or(results.clone().next());
        let bound = bound.unwrap_or(types::I32);
        let given =
            row.params.len() - if params.len() < row.params.len() { row.optional } else { 0 };
        let counts_match = params.len() == given && results.len() == row.result.iter().len();
        let mut pairs = row.params[..given].iter().chain(&row.result).zip(params.chain(results));
        if counts_match && pairs.all(|(&operand, ty)| row.accepts(operand, bound, ty)) {
            return Ok(());
        }
        let declared = signature.to_string();
        let declared = declared.rsplit_once(' ').map_or("", |(types, _convention)| types);
        Err(format!("`%{self}` is declared as {declared}, but must be {}", row.describe()))
    }
}
