//! Cooperative matrices, and products whose registers a kernel fills itself.

use cranelift_amdgpu::{Fragment, GpuBuilder, Major, MatrixProduct};
use cubecl_core::ir::Builtin;
use cubecl_core::ir::dialect::matrix::*;
use cubecl_core::ir::types::{
    MatrixIdent, MatrixLayout, MatrixScope, MatrixShape, matrix::MatrixType,
};
use pliron::builtin::op_interfaces::{SingleBlockRegionInterface, SymbolOpInterface};
use pliron::builtin::ops::FuncOp;
use pliron::linked_list::ContainsLinkedList;
use pliron::operation::Operation;
use pliron::printable::Printable;
use pliron::r#type::TypeHandle;

use super::numbers::{Number, as_number};
use super::types::{Scalar, Shape, Type};
use super::{Item, Op, Result, Table, Walk, refuse};
use crate::features::elem_type;

pub(super) fn register(table: &mut Table) {
    table.effect::<FillOp>(|walk, op| {
        let shape = walk.matrix_operand(op, 0)?.1;
        let element = walk.cast(walk.number(op, 1)?, shape.scalar)?;
        let filled = walk.splat(element, shape.lanes);
        walk.write_matrix(op, 0, filled)
    });
    table.effect::<LoadOp>(|walk, op| {
        let (fragment, shape) = walk.matrix_operand(op, 0)?;
        let major = major(walk.as_kind::<LoadOp>(op).layout(walk.context).0)?;
        let (source, stride) =
            (walk.pointer(op, 1)?, walk.value_as(walk.number(op, 2)?, Scalar::U32)?);
        walk.note_read(source);
        let address = walk.address(source);
        let loaded = walk.builder.load_fragment(fragment, major, address, stride);
        walk.write_matrix(op, 0, Number::whole(shape, loaded))
    });
    table.effect::<StoreOp>(|walk, op| {
        let (fragment, matrix) = (walk.matrix_operand(op, 0)?.0, walk.read_matrix(op, 0)?);
        let major = major(walk.as_kind::<StoreOp>(op).layout(walk.context).0)?;
        let (destination, stride) =
            (walk.pointer(op, 1)?, walk.value_as(walk.number(op, 2)?, Scalar::U32)?);
        walk.note_write(destination);
        let (address, value) = (walk.address(destination), walk.value(matrix));
        walk.builder.store_fragment(fragment, major, address, stride, value);
        Ok(None)
    });
    table.effect::<MultiplyAccumulateOp>(|walk, op| {
        let operands =
            [walk.read_matrix(op, 0)?, walk.read_matrix(op, 1)?, walk.read_matrix(op, 2)?];
        let left = walk.pointee(op, 0)?;
        let result = walk.multiply(walk.matrix_type(left)?.shape, operands)?;
        let sum = walk.matrix_operand(op, 3)?.1.scalar;
        let result = walk.cast(result, sum)?;
        walk.write_matrix(op, 3, result)
    });
    table.effect::<CastOp>(|walk, op| {
        let ((from, _), (to, shape)) = (walk.matrix_operand(op, 0)?, walk.matrix_operand(op, 1)?);
        let places = |fragment: Fragment| {
            (0..walk.target.wave_size()).flat_map(move |lane| {
                (0..fragment.count()).map(move |index| fragment.position(lane, index))
            })
        };
        if !places(from).eq(places(to)) {
            return refuse("a matrix is cast to one whose elements are in other lanes");
        }
        let matrix = walk.read_matrix(op, 0)?;
        let cast = walk.cast(matrix, shape.scalar)?;
        walk.write_matrix(op, 1, cast)
    });
    table.effect::<ElementwiseOp>(|walk, op| walk.each_matrix_element(op));
    table.pure::<RowIndexOp>(|walk, op| {
        let matrix = *walk.as_kind::<RowIndexOp>(op).matrix_ty(walk.context).0.deref(walk.context);
        walk.matrix_position(walk.fragment(&matrix)?, walk.numbers(op)?)?[0].done()
    });
    table.pure::<ColIndexOp>(|walk, op| {
        let matrix = *walk.as_kind::<ColIndexOp>(op).matrix_ty(walk.context).0.deref(walk.context);
        walk.matrix_position(walk.fragment(&matrix)?, walk.numbers(op)?)?[1].done()
    });
    table.effect::<MmaManualOp>(|walk, op| walk.multiply_arrays(op).map(|()| None));
}

fn major(layout: MatrixLayout) -> Result<Major> {
    match layout {
        MatrixLayout::RowMajor => Ok(Major::Row),
        MatrixLayout::ColMajor => Ok(Major::Column),
        MatrixLayout::Undefined => refuse("a matrix is loaded or stored without a layout"),
    }
}

fn share(product: MatrixProduct, ident: MatrixIdent) -> Fragment {
    match ident {
        MatrixIdent::A => product.a(),
        MatrixIdent::B => product.b(),
        MatrixIdent::Accumulator => product.c(),
    }
}

impl Walk<'_> {
    pub(super) fn is_matrix(&self, ty: TypeHandle) -> bool {
        ty.deref(self.context).is::<MatrixType>()
    }

    fn matrix_type(&self, ty: TypeHandle) -> Result<MatrixType> {
        ty.deref(self.context)
            .downcast_ref()
            .copied()
            .map_or_else(|| refuse("a matrix operand is no matrix"), Ok)
    }

    fn scalar_of(&self, fragment: Fragment) -> Option<Scalar> {
        self.scalar(elem_type(fragment.element())?)
    }

    /// A lane's share of a matrix. Only its own two dimensions count.
    pub(super) fn fragment(&self, matrix: &MatrixType) -> Result<Fragment> {
        let &MatrixType { ident, shape, elem_ty, scope, .. } = matrix;
        let element = pliron::r#type::type_cast::<dyn cubecl_core::ir::interfaces::ScalarType>(
            &*elem_ty.deref(self.context),
        )
        .and_then(|it| self.scalar(it.elem_type(self.context)));
        let suits = |product: &MatrixProduct| {
            let [m, n, k] = product.shape().map(|size| size as usize);
            let has_shape = match ident {
                MatrixIdent::A => (m, k) == (shape.m, shape.k),
                MatrixIdent::B => (k, n) == (shape.k, shape.n),
                MatrixIdent::Accumulator => (m, n) == (shape.m, shape.n),
            };
            scope == MatrixScope::Plane
                && has_shape
                && self.scalar_of(share(*product, ident)) == element
        };
        let product = self.target.matrix_products().find(suits);
        let missing = || {
            refuse(format!("{} has no product for `{}`", self.target, matrix.disp(self.context)))
        };
        product.map_or_else(missing, |product| Ok(share(product, ident)))
    }

    fn matrix_operand(&mut self, op: Op, index: usize) -> Result<(Fragment, Shape)> {
        let ty = self.pointee(op, index)?;
        Ok((self.fragment(&self.matrix_type(ty)?)?, self.shape_of(ty)?))
    }

    fn read_matrix(&mut self, op: Op, index: usize) -> Result<Number> {
        let ty = self.pointee(op, index)?;
        self.load(self.operand(op, index)?, ty).and_then(as_number)
    }

    fn write_matrix(&mut self, op: Op, index: usize, matrix: Number) -> Result<Option<Item>> {
        self.store(self.operand(op, index)?, Item::Number(matrix)).map(|()| None)
    }

    fn multiply(
        &mut self,
        MatrixShape { m, n, k }: MatrixShape,
        operands: [Number; 3],
    ) -> Result<Number> {
        let shapes = operands.map(|it| Some(it.shape));
        let product = self.target.matrix_products().find(|product| {
            let shares = [product.a(), product.b(), product.c()];
            product.shape().map(|size| size as usize) == [m, n, k]
                && shares.map(|it| Some(self.scalar_of(it)?.by(it.count()))) == shapes
        });
        let Some(product) = product else {
            let [a, b, c] = operands.map(|it| it.shape.scalar);
            return refuse(format!(
                "{} has no {m}x{n}x{k} product of {a:?} and {b:?} into {c:?}",
                self.target
            ));
        };
        let values = operands.map(|it| self.value(it));
        Ok(Number::whole(operands[2].shape, self.builder.multiply_matrices(product, values)))
    }

    fn matrix_position(
        &mut self,
        fragment: Fragment,
        [lane, index]: [Number; 2],
    ) -> Result<[Number; 2]> {
        let (lane, index) = (self.value_as(lane, Scalar::U32)?, self.value_as(index, Scalar::U32)?);
        Ok(self
            .builder
            .fragment_position(fragment, lane, index)
            .map(|it| Number::whole(Scalar::U32.by(1), it)))
    }

    /// An array of vectors as one vector.
    fn join(&mut self, array: Item) -> Result<Number> {
        let Item::Fields(start, count @ 1..) = array else {
            return refuse("a product's registers are no array");
        };
        let parts =
            self.fields_of(start, count).into_iter().map(as_number).collect::<Result<Vec<_>>>()?;
        let Shape { scalar, lanes } = parts[0].shape;
        if count == 1 {
            return Ok(parts[0]);
        }
        Ok(self.by_lanes(scalar.by(count * lanes), |walk, index| {
            walk.lane(parts[(index / lanes) as usize], index % lanes)
        }))
    }

    fn multiply_arrays(&mut self, op: Op) -> Result<()> {
        let operands = [
            self.join(self.operand(op, 0)?)?,
            self.join(self.operand(op, 1)?)?,
            self.join(self.operand(op, 2)?)?,
        ];
        let result =
            self.multiply(self.as_kind::<MmaManualOp>(op).shape(self.context).0, operands)?;
        let array = self.pointee(op, 3)?;
        let Type::Array { element, .. } = self.type_of(array)? else {
            return refuse("a product's result is no array");
        };
        let shape = self.shape_of(element)?;
        let part = |part| {
            Item::Number(
                self.by_lanes(shape, |walk, lane| walk.lane(result, part * shape.lanes + lane)),
            )
        };
        let parts: Vec<_> = (0..result.shape.lanes / shape.lanes).map(part).collect();
        let parts = self.group(parts);
        self.store(self.operand(op, 3)?, parts)
    }

    /// The closure is written out for each of the lane's elements.
    fn each_matrix_element(&mut self, op: Op) -> Result<Option<Item>> {
        let (context, name) =
            (self.context, self.as_kind::<ElementwiseOp>(op).closure(self.context));
        let functions =
            self.kernel.body.state().module.get_body(context, 0).deref(context).iter(context);
        let closure = functions
            .filter_map(|op| Operation::get_op::<FuncOp>(op, context))
            .find(|it| it.get_symbol_name(context) == name);
        let Some(body) = closure.map(|it| it.get_entry_block(context)) else {
            return refuse(format!("there is no function `{name}`"));
        };
        let ((fragment, shape), matrix) = (self.matrix_operand(op, 0)?, self.read_matrix(op, 0)?);
        let (captures, lane) =
            (self.operands(op)?.split_off(2), self.builtin(Builtin::UnitPosPlane)?);
        let mut results = Vec::new();
        for index in 0..shape.lanes {
            let [row, column] =
                self.matrix_position(fragment, [lane, Number::constant(lane.shape, index.into())])?;
            let own = [row, column, self.extract(matrix, index)].map(Item::Number);
            self.items.extend(
                body.deref(context)
                    .arguments()
                    .zip(own.into_iter().chain(captures.iter().copied())),
            );
            self.region(body)?;
            results.push(self.outcome(body)?);
        }
        let mapped = self.by_lanes(shape, |walk, index| walk.value(results[index as usize]));
        self.write_matrix(op, 1, mapped)
    }
}
