//! Building vectors and slices, taking them apart, and summing across lanes.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Opcode};
use cubecl_core::ir::attributes::IndexAttr;
use cubecl_core::ir::dialect::vector::*;

use super::arithmetic::alike;
use super::numbers::{Held, Number, as_number};
use super::types::{Scalar, Type};
use super::{Item, Op, Result, Table, Walk, refuse};

pub(super) fn register(table: &mut Table) {
    table.pure::<CompositeConstructOp>(|walk, op| {
        let items = walk.operands(op)?;
        let Type::Number(shape) = walk.type_of(walk.result_type(op))? else {
            return Ok(Some(walk.group(items)));
        };
        let lanes = items.into_iter().map(as_number).collect::<Result<Vec<_>>>()?;
        walk.by_lanes(shape, |walk, index| walk.value(lanes[index as usize])).done()
    });
    table.pure::<CompositeExtractOp>(|walk, op| {
        let index = walk.constant_index(op)?;
        match walk.operand(op, 0)? {
            Item::Fields(start, count) if index < count => {
                Ok(Some(walk.fields[(start + index) as usize]))
            }
            Item::Number(vector) if index < vector.shape.lanes => {
                walk.extract(vector, index).done()
            }
            _ => refuse(format!("there is no element {index} to extract")),
        }
    });
    table.pure::<CompositeInsertOp>(|walk, op| {
        let (index, new) = (walk.constant_index(op)?, walk.operand(op, 1)?);
        match walk.operand(op, 0)? {
            Item::Fields(start, count) if index < count => {
                let mut fields = walk.fields_of(start, count);
                fields[index as usize] = new;
                Ok(Some(walk.group(fields)))
            }
            Item::Number(vector) if index < vector.shape.lanes => {
                walk.insert(vector, as_number(new)?, index).done()
            }
            _ => refuse(format!("there is no element {index} to replace")),
        }
    });
    table.pure::<VectorBroadcastOp>(|walk, op| {
        let lanes = walk.result_shape(op)?.lanes;
        walk.splat(walk.number(op, 0)?, lanes).done()
    });
    table.pure::<VectorExtractDynamicOp>(|walk, op| {
        let [vector, index] = walk.numbers(op)?;
        if let Some(index) = index.bits() {
            return walk.extract(vector, index as u32 % vector.shape.lanes).done();
        }
        let mut chosen = Item::Number(walk.extract(vector, 0));
        for lane in 1..vector.shape.lanes {
            let (is_meant, candidate) = (walk.names_lane(index, lane), walk.extract(vector, lane));
            chosen = walk.select(is_meant, Item::Number(candidate), chosen)?;
        }
        Ok(Some(chosen))
    });
    table.pure::<VectorInsertDynamicOp>(|walk, op| {
        let [vector, new, index] = walk.numbers(op)?;
        if let Some(index) = index.bits() {
            return walk.insert(vector, new, index as u32 % vector.shape.lanes).done();
        }
        let are_meant = walk.by_lanes(Scalar::Bool.by(vector.shape.lanes), |walk, lane| {
            let is_meant = walk.names_lane(index, lane);
            walk.value(is_meant)
        });
        let new = walk.splat(new, vector.shape.lanes);
        walk.select(are_meant, Item::Number(new), Item::Number(vector)).map(Some)
    });
    alike!(table, sum_of_lanes: ISumOp => None, FSumOp => None, SDotOp => Some(1), UDotOp => Some(1), FDotOp => Some(1));
    table.pure::<MagnitudeOp>(|walk, op| walk.magnitude(op)?.done());
    table.pure::<NormalizeOp>(|walk, op| {
        let (vector, length) = (walk.number(op, 0)?, walk.magnitude(op)?);
        let length = walk.splat(length, vector.shape.lanes);
        walk.float([vector, length], |walk, [x, y]| walk.builder.ins().fdiv(x, y))?.done()
    });
}

impl Walk<'_> {
    pub(super) fn constant_index(&self, op: Op) -> Result<u32> {
        let index = self.attribute::<IndexAttr>(op).and_then(|index| index.0.try_into().ok());
        index.map_or_else(|| refuse("a constant index is too large"), Ok)
    }

    fn names_lane(&mut self, index: Number, lane: u32) -> Number {
        self.compare(IntCC::Equal, index, Number::constant(index.shape, lane.into()))
    }

    fn insert(&mut self, vector: Number, new: Number, index: u32) -> Number {
        let new = self.value(new);
        match vector.held {
            Held::Whole(value)
                if vector.shape.lanes > 1 && vector.shape.scalar.ty().bits() < 32 =>
            {
                Number::whole(vector.shape, self.builder.ins().insertlane(value, new, index as u8))
            }
            _ => self.by_lanes(vector.shape, |walk, lane| {
                if lane == index { new } else { walk.lane(vector, lane) }
            }),
        }
    }

    /// Of the first operand, times the operand with the index `factor` if there is one.
    fn sum_of_lanes(&mut self, op: Op, factor: Option<usize>) -> Result<Number> {
        let mut terms = self.number(op, 0)?;
        let scalar = terms.shape.scalar;
        let mut factors = factor.map(|index| self.number(op, index)).transpose()?;
        let [mut add, mut multiply] = [Opcode::Iadd, Opcode::Imul];
        if !scalar.is_integer() {
            [add, multiply] = [Opcode::Fadd, Opcode::Fmul];
            (terms, factors) =
                (self.computable(terms)?, factors.map(|it| self.computable(it)).transpose()?);
        }
        if let Some(factors) = factors {
            terms = self.map(terms.shape.scalar, [terms, factors], |walk, [x, y]| {
                walk.binary(multiply, x, y)
            });
        }
        let mut sum = self.lane(terms, 0);
        for index in 1..terms.shape.lanes {
            let term = self.lane(terms, index);
            sum = self.binary(add, sum, term);
        }
        self.cast(Number::whole(terms.shape.scalar.by(1), sum), scalar)
    }

    fn magnitude(&mut self, op: Op) -> Result<Number> {
        let squares = self.sum_of_lanes(op, Some(0))?;
        self.float([squares], |walk, [x]| walk.builder.ins().sqrt(x))
    }
}
