//! Scalars and vectors, which become CLIF values only when something needs them.

use cranelift_amdgpu::cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, Value, types};
use cubecl_core::ir::attributes::{BoolAttr, FloatAttr, IndexAttr, ZeroAttr};
use cubecl_core::ir::dialect::general::{CopyOp, PoisonOp};
use pliron::attribute::Attribute;
use pliron::builtin::attributes::IntegerAttr;
use pliron::builtin::ops::ConstantOp;
use pliron::r#type::TypeHandle;

use super::inputs::Fact;
use super::types::{Scalar, Shape, Type};
use super::{Item, Op, Result, Table, Walk, refuse};

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub shape: Shape,
    pub held: Held,
}

#[derive(Clone, Copy)]
pub(super) enum Held {
    /// Every lane has these bits, zero-extended.
    Constant(u64),
    Whole(Value),
    /// Every lane is this scalar.
    Splat(Value),
    /// Where its lanes start in [`Walk::lanes`].
    Apart(u32),
}

impl Number {
    pub fn constant(shape: Shape, bits: u64) -> Self {
        Self { shape, held: Held::Constant(bits & u64::MAX >> (64 - shape.scalar.ty().bits())) }
    }

    pub fn whole(shape: Shape, value: Value) -> Self {
        Self { shape, held: Held::Whole(value) }
    }

    pub fn bits(self) -> Option<u64> {
        if let Held::Constant(bits) = self.held { Some(bits) } else { None }
    }

    /// As the result of an operation.
    pub fn done(self) -> Result<Option<Item>> {
        Ok(Some(Item::Number(self)))
    }
}

pub(super) fn register(table: &mut Table) {
    table.pure::<CopyOp>(|walk, op| walk.operand(op, 0).map(Some));
    table.pure::<PoisonOp>(|walk, op| walk.zero(walk.result_type(op)).map(Some));
    table.pure::<ConstantOp>(|walk, op| {
        let operation = op.deref(walk.context);
        let bits = operation.attributes.0.values().find_map(|it| bits_of(&**it));
        let Some(bits) = bits else { return refuse("a constant is no real number") };
        walk.constant_of_type(operation.get_type(0), bits).map(Some)
    });
}

pub(super) fn bits_of(attribute: &dyn Attribute) -> Option<u64> {
    let index = || attribute.downcast_ref::<IndexAttr>().map(|it| it.0 as u64);
    let integer = || attribute.downcast_ref::<IntegerAttr>().map(|it| it.value().to_u64());
    let float = || attribute.downcast_ref::<FloatAttr>().map(|it| it.val.to_bits() as u64);
    let truth = || attribute.downcast_ref::<BoolAttr>().map(|it| it.0.into());
    index()
        .or_else(integer)
        .or_else(float)
        .or_else(truth)
        .or_else(|| attribute.is::<ZeroAttr>().then_some(0))
}

impl Walk<'_> {
    pub(super) fn zero(&mut self, ty: TypeHandle) -> Result<Item> {
        self.constant_of_type(ty, 0)
    }

    pub(super) fn constant_of_type(&mut self, ty: TypeHandle, bits: u64) -> Result<Item> {
        if let Type::Array { element, length: Some(length) } = self.type_of(ty)? {
            let element = self.constant_of_type(element, bits)?;
            return Ok(self.group(std::iter::repeat_n(element, length as usize)));
        }
        Ok(Item::Number(Number::constant(self.shape_of(ty)?, bits)))
    }

    pub(super) fn number(&self, op: Op, index: usize) -> Result<Number> {
        as_number(self.operand(op, index)?)
    }

    pub(super) fn numbers<const N: usize>(&self, op: Op) -> Result<[Number; N]> {
        let mut numbers = [self.number(op, 0)?; N];
        for (index, number) in numbers.iter_mut().enumerate().skip(1) {
            *number = self.number(op, index)?;
        }
        Ok(numbers)
    }

    /// A scalar constant.
    pub(super) fn bits(&mut self, ty: ir::Type, bits: u64) -> Value {
        let bits = bits & u64::MAX >> (64 - ty.bits());
        self.once(Fact::Constant(ty, bits), |walk| match ty {
            types::F16 => walk.builder.ins().f16const(Ieee16::with_bits(bits as u16)),
            types::F32 => walk.builder.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => walk.builder.ins().f64const(Ieee64::with_bits(bits)),
            _ => walk.builder.ins().iconst(ty, bits as i64),
        })
    }

    /// The scalar or the vector.
    pub(super) fn value(&mut self, number: Number) -> Value {
        if let Held::Whole(value) = number.held {
            return value;
        }
        let first = self.lane(number, 0);
        if number.shape.lanes == 1 {
            return first;
        }
        let mut vector = self.builder.ins().splat(number.shape.ty(), first);
        for index in 1..number.shape.lanes {
            let lane = self.lane(number, index);
            if lane != first {
                vector = self.builder.ins().insertlane(vector, lane, index as u8);
            }
        }
        vector
    }

    /// A scalar stands for each lane.
    pub(super) fn lane(&mut self, number: Number, index: u32) -> Value {
        match number.held {
            Held::Constant(bits) => self.bits(number.shape.scalar.ty(), bits),
            Held::Whole(value) if number.shape.lanes > 1 => {
                self.builder.ins().extractlane(value, index as u8)
            }
            Held::Whole(value) | Held::Splat(value) => value,
            Held::Apart(start) => self.lanes[(start + index) as usize],
        }
    }

    pub(super) fn extract(&mut self, vector: Number, index: u32) -> Number {
        let shape = vector.shape.scalar.by(1);
        match vector.held {
            Held::Constant(_) => Number { shape, ..vector },
            _ => Number::whole(shape, self.lane(vector, index)),
        }
    }

    pub(super) fn splat(&mut self, scalar: Number, lanes: u32) -> Number {
        let held = match scalar.held {
            _ if scalar.shape.lanes == lanes => return scalar,
            Held::Constant(_) => scalar.held,
            _ => Held::Splat(self.lane(scalar, 0)),
        };
        Number { shape: scalar.shape.scalar.by(lanes), held }
    }

    pub(super) fn by_lanes(
        &mut self,
        shape: Shape,
        mut lane: impl FnMut(&mut Self, u32) -> Value,
    ) -> Number {
        if shape.lanes == 1 {
            return Number::whole(shape, lane(self, 0));
        }
        // Making a lane may add others.
        let lanes: smallvec::SmallVec<[Value; 16]> =
            (0..shape.lanes).map(|index| lane(self, index)).collect();
        let held = Held::Apart(self.lanes.len() as u32);
        self.lanes.extend(lanes);
        Number { shape, held }
    }

    /// Applies `emit` to each lane of the operands.
    pub(super) fn map<const N: usize>(
        &mut self,
        result: Scalar,
        operands: [Number; N],
        mut emit: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Number {
        let lanes = operands.iter().map(|it| it.shape.lanes).max().unwrap_or(1);
        self.by_lanes(result.by(lanes), |walk, index| {
            let lanes = operands.map(|operand| walk.lane(operand, index));
            emit(walk, lanes)
        })
    }

    /// The same for an `emit` that also takes vectors. It gets those only if their lanes can pair
    /// up in one instruction, since the compiler optimises scalars best.
    pub(super) fn map_packed<const N: usize>(
        &mut self,
        operands: [Number; N],
        mut emit: impl FnMut(&mut Self, [Value; N]) -> Value,
    ) -> Number {
        let shape = operands[0].shape;
        if shape.scalar.ty().bits() != 16 || operands.iter().any(|it| it.shape != shape) {
            return self.map(shape.scalar, operands, emit);
        }
        let values = operands.map(|operand| self.value(operand));
        Number::whole(shape, emit(self, values))
    }
}

pub(super) fn as_number(item: Item) -> Result<Number> {
    match item {
        Item::Number(number) => Ok(number),
        _ => refuse("a pointer or an array is used as a number"),
    }
}
