//! Intrinsics that rearrange, number or search the lanes of vectors.

use cranelift_amdgpu::cranelift_codegen::ir::InstBuilder;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;

use crate::error::{Result, bail};
use crate::lower::Lowering;
use crate::lower::value::{Lowered, Scalar};
use crate::syntax::{IntOp, Operand, Term};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq)]
pub enum LaneFn {
    Step,
    Reverse,
    Extract,
    Insert,
    /// A negative position counts from the right.
    Splice,
    SpliceRight,
    Interleave,
    Deinterleave,
    ActiveMask,
    TrailingZeros,
    LastActive,
}

/// What follows `llvm.`, or `llvm.experimental.` in older releases.
pub fn look_up(name: &str) -> Option<LaneFn> {
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    Some(match name.trim_end_matches(|last| ('2'..='8').contains(&last)) {
        "stepvector" => LaneFn::Step,
        "vector.reverse" => LaneFn::Reverse,
        "vector.extract" => LaneFn::Extract,
        "vector.insert" => LaneFn::Insert,
        "vector.splice" | "vector.splice.left" => LaneFn::Splice,
        "vector.splice.right" => LaneFn::SpliceRight,
        "vector.interleave" => LaneFn::Interleave,
        "vector.deinterleave" => LaneFn::Deinterleave,
        "get.active.lane.mask" => LaneFn::ActiveMask,
        "cttz.elts" => LaneFn::TrailingZeros,
        "vector.extract.last.active" => LaneFn::LastActive,
        _ => return None,
    })
}

impl Lowering<'_, '_> {
    pub(super) fn lane_function(
        &mut self,
        function: LaneFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let (count, element) = self.types.lanes(result);
        let lanes: Vec<Scalar> = match function {
            LaneFn::Step => {
                let bits = self.integer_bits(&self.result_like(result))?;
                (0..count as u64).map(|lane| Scalar::Constant(lane % (1 << bits.min(63)))).collect()
            }
            LaneFn::ActiveMask => self.active_mask(result, arguments)?,
            LaneFn::TrailingZeros | LaneFn::LastActive => {
                return self.search_lanes(function, result, arguments);
            }
            LaneFn::Deinterleave => return self.deinterleave(result, arguments),
            _ => self.rearranged(function, element, count, arguments)?,
        };
        if lanes.len() != count {
            bail!(self.emit.at, "these arguments don't give a `{}`", self.types.show(result));
        }
        Ok(self.collect(result, lanes.into_iter()))
    }

    /// For errors about the result's type.
    fn result_like(&self, ty: TypeId) -> Operand {
        Operand { ty, at: self.emit.at, term: Term::Undefined }
    }

    pub(super) fn lanes_of(
        &mut self,
        arguments: &[Operand],
        index: usize,
        element: TypeId,
    ) -> Result<Vec<Scalar>> {
        let argument = self.argument_at(arguments, index)?;
        match self.vector(argument)? {
            (vector, found) if found == element => Ok(self.scalars[vector.range()].to_vec()),
            _ => {
                Err(self
                    .wrong_type(argument, &format!("a vector of `{}`", self.types.show(element))))
            }
        }
    }

    /// No lanes if a position is out of range.
    fn rearranged(
        &mut self,
        function: LaneFn,
        element: TypeId,
        count: usize,
        arguments: &[Operand],
    ) -> Result<Vec<Scalar>> {
        let mut lanes = self.lanes_of(arguments, 0, element)?;
        let from = |lanes: Vec<Scalar>, first| lanes.into_iter().skip(first).take(count).collect();
        Ok(match function {
            LaneFn::Reverse => lanes.into_iter().rev().collect(),
            LaneFn::Extract => from(lanes, self.immediate_at(arguments, 1)? as usize),
            LaneFn::Insert => {
                let (part, first) =
                    (self.lanes_of(arguments, 1, element)?, self.immediate_at(arguments, 2)?);
                let place =
                    lanes.get_mut(first as usize..).and_then(|rest| rest.get_mut(..part.len()));
                let fits = place.map(|place| place.copy_from_slice(&part)).is_some();
                if fits { lanes } else { Vec::new() }
            }
            LaneFn::Interleave => {
                let rows =
                    (0..arguments.len()).map(|index| self.lanes_of(arguments, index, element));
                let rows = rows.collect::<Result<Vec<_>>>()?;
                (0..lanes.len())
                    .flat_map(|lane| rows.iter().filter_map(move |row| row.get(lane).copied()))
                    .collect()
            }
            _ => {
                lanes.extend(self.lanes_of(arguments, 1, element)?);
                let position = self.immediate_at(arguments, 2)? as i32;
                let is_from_right = function == LaneFn::SpliceRight || position < 0;
                let distance = position.unsigned_abs() as usize;
                from(lanes, if is_from_right { count.wrapping_sub(distance) } else { distance })
            }
        })
    }

    fn deinterleave(&mut self, result: TypeId, arguments: &[Operand]) -> Result<Lowered> {
        let (vector, element) = self.vector(self.argument_at(arguments, 0)?)?;
        let fields = self.types.fields(result);
        let (rows, length) = (fields.len(), vector.len as usize / fields.len().max(1));
        let is_row = |ty| self.types.get(ty) == Type::Vector(length as u32, element);
        if rows * length != vector.len as usize || !fields.iter().all(|field| is_row(field.ty)) {
            bail!(self.emit.at, "this vector can't be dealt into a `{}`", self.types.show(result));
        }
        let lane = |index| self.scalar(vector, index % length * rows + index / length);
        let lanes: Vec<_> = (0..rows * length).map(lane).collect();
        Ok(self.collect(result, lanes.into_iter()))
    }

    fn active_mask(&mut self, result: TypeId, arguments: &[Operand]) -> Result<Vec<Scalar>> {
        let (count, element) = self.types.lanes(result);
        self.expect_type(&self.result_like(element), TypeId::I1)?;
        let first = self.argument_at(arguments, 0)?;
        let bits = self.integer_bits(first)?;
        let [base, end] = self.scalar_arguments(arguments, [self.types.lanes(first.ty).1; 2])?;
        let emit = &mut self.emit;
        let end = emit.ins().umax(end, base);
        let left = emit.integer(IntOp::Sub, bits, end, base);
        let is_active = |lane: usize| match (lane as u128).unbounded_shr(bits) {
            0 => {
                Scalar::Value(emit.compare_constant(IntCC::UnsignedGreaterThan, left, lane as i128))
            }
            _ => Scalar::Constant(0),
        };
        Ok((0..count).map(is_active).collect())
    }

    fn search_lanes(
        &mut self,
        function: LaneFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let (vector, element) = self.vector(self.argument_at(arguments, 0)?)?;
        if function == LaneFn::LastActive {
            let mask = self.types.shaped_like(vector.ty, TypeId::I1);
            let [_, mask, mut found] = self.arguments(arguments, [vector.ty, mask, element])?;
            for lane in 0..vector.len as usize {
                let is_active = self.lane(mask, lane);
                found = self.choose(is_active, [vector.part(element, lane, 1), found]);
            }
            return Ok(found);
        }
        self.integer_bits(&arguments[0])?;
        let bits = self.integer_bits(&self.result_like(result))?;
        let mut first = self.emit.constant(I32, vector.len.into());
        for lane in (0..vector.len).rev() {
            let (value, number) =
                (self.lane(vector, lane as usize), self.emit.constant(I32, lane.into()));
            let is_set = self.emit.compare_constant(IntCC::NotEqual, value, 0);
            first = self.emit.ins().select(is_set, number, first);
        }
        let first = self.emit.convert(first, 32, bits, false);
        Ok(self.unpack(self.types.lanes(result).1, first))
    }
}
