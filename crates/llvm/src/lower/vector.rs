//! Taking vectors and aggregates apart and putting them together. With constant indices that only
//! rearranges lists of scalars, and emits nothing.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::Lowering;
use super::value::{Lowered, Scalar};
use crate::error::{Result, bail};
use crate::syntax::{Operand, Term};
use crate::types::{Type, TypeId};

/// A lane's number. One past the end gives poison, so any lane will do for it.
enum LaneIndex {
    Known(usize),
    Computed(Value),
}

impl Lowering<'_, '_> {
    /// A vector operand, and the type of its lanes.
    pub(super) fn vector(&mut self, operand: &Operand) -> Result<(Lowered, TypeId)> {
        let Type::Vector(_, element) = self.types.get(operand.ty) else {
            return Err(self.wrong_type(operand, "a vector"));
        };
        Ok((self.operand(operand)?, element))
    }

    fn lane_index(&mut self, operand: &Operand, vector: Lowered) -> Result<LaneIndex> {
        if !matches!(self.types.get(operand.ty), Type::Int(_)) {
            return Err(self.wrong_type(operand, "an integer"));
        }
        let index = self.operand(operand)?;
        if let Scalar::Constant(lane) = self.scalar(index, 0) {
            return Ok(LaneIndex::Known((lane % u64::from(vector.len)) as usize));
        }
        let index = self.lane(index, 0);
        Ok(LaneIndex::Computed(self.emit.resize(index, I32)))
    }

    /// Whether a GPU operation picks its lanes. Others take a `select` each.
    fn is_indexable(&self, vector: Lowered) -> bool {
        matches!(vector.len, 8 | 16 | 32 | 64)
            && matches!(self.types.lanes(vector.ty).1, TypeId::I32 | TypeId::FLOAT)
    }

    fn select_if_lane(
        &mut self,
        index: Value,
        lane: usize,
        then: Value,
        otherwise: Value,
    ) -> Value {
        let is_lane = self.emit.compare_constant(IntCC::Equal, index, lane as i128);
        self.emit.ins().select(is_lane, then, otherwise)
    }

    pub(super) fn extract_element(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let (vector, element) = self.vector(&operands[0])?;
        let index = match self.lane_index(&operands[1], vector)? {
            LaneIndex::Known(lane) => return Ok(vector.part(element, lane, 1)),
            LaneIndex::Computed(index) => index,
        };
        if self.is_indexable(vector) {
            let (packed, ty) = (self.pack(vector), self.clif_type(element));
            let lane = self.emit.gpu(GpuOp::ExtractAt, ty, &[packed, index]);
            return Ok(self.single(element, Scalar::Value(lane)));
        }
        let mut chosen = self.lane(vector, 0);
        for lane in 1..vector.len as usize {
            let candidate = self.lane(vector, lane);
            chosen = self.select_if_lane(index, lane, candidate, chosen);
        }
        Ok(self.single(element, Scalar::Value(chosen)))
    }

    pub(super) fn insert_element(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let (vector, element) = self.vector(&operands[0])?;
        self.expect_type(&operands[1], element)?;
        let inserted = self.operand(&operands[1])?;
        let index = match self.lane_index(&operands[2], vector)? {
            LaneIndex::Known(lane) => return Ok(self.replace(vector, lane, inserted)),
            LaneIndex::Computed(index) => index,
        };
        let (inserted, start) = (self.lane(inserted, 0), self.scalars.len());
        if self.is_indexable(vector) {
            let packed = self.pack(vector);
            let changed = self.emit.gpu_like(GpuOp::InsertAt, &[packed, inserted, index]);
            return Ok(self.unpack(vector.ty, changed));
        }
        for lane in 0..vector.len as usize {
            let old = self.lane(vector, lane);
            let new = self.select_if_lane(index, lane, inserted, old);
            self.scalars.push(Scalar::Value(new));
        }
        Ok(self.since(vector.ty, start))
    }

    /// A copy of `whole` with `part` in place of the scalars from `first` on.
    fn replace(&mut self, whole: Lowered, first: usize, part: Lowered) -> Lowered {
        let copy = self.join(whole.ty, &[whole]);
        self.scalars.copy_within(part.range(), copy.start as usize + first);
        copy
    }

    pub(super) fn shuffle(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let (first, element) = self.vector(&operands[0])?;
        self.expect_type(&operands[1], first.ty)?;
        let (second, (mask, _)) = (self.operand(&operands[1])?, self.vector(&operands[2])?);
        let (length, start) = (u64::from(first.len), self.scalars.len());
        for lane in 0..mask.len as usize {
            let picked = match self.scalar(mask, lane) {
                Scalar::Constant(index) if index < length => self.scalar(first, index as usize),
                Scalar::Constant(index) if index < 2 * length => {
                    self.scalar(second, (index - length) as usize)
                }
                _ => bail!(
                    operands[2].at,
                    "a shuffle's mask must hold constants below {}",
                    2 * length
                ),
            };
            self.scalars.push(picked);
        }
        let ty = self.types.shaped_like(mask.ty, element);
        Ok(self.since(ty, start))
    }

    /// The member of an aggregate that a path of indices leads to.
    fn member(&self, mut value: Lowered, path: &[Operand]) -> Result<Lowered> {
        for index in path {
            let member = match index.term {
                Term::Bits(number) => self.types.member(value.ty, number),
                _ => None,
            };
            let Some(member) = member else {
                bail!(index.at, "this index names no member of `{}`", self.types.show(value.ty));
            };
            let count = self.layout(member.ty)?.scalars;
            value = value.part(member.ty, member.scalars_before as usize, count as usize);
        }
        Ok(value)
    }

    pub(super) fn extract_value(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let aggregate = self.operand(&operands[0])?;
        self.member(aggregate, &operands[1..])
    }

    pub(super) fn insert_value(&mut self, operands: &[Operand]) -> Result<Lowered> {
        let aggregate = self.operand(&operands[0])?;
        let member = self.member(aggregate, &operands[2..])?;
        self.expect_type(&operands[1], member.ty)?;
        let inserted = self.operand(&operands[1])?;
        Ok(self.replace(aggregate, (member.start - aggregate.start) as usize, inserted))
    }
}
