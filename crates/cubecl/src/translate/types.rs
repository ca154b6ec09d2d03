//! CubeCL's types, as far as translating needs them.

use cranelift_amdgpu::SmallFloat;
use cranelift_amdgpu::cranelift_codegen::ir::{self, types};
use cubecl_core::ir::interfaces::ScalarType;
use cubecl_core::ir::types::aggregate::SliceType;
use cubecl_core::ir::types::{
    ArrayType, AtomicType, PointerType, RuntimeArrayType, VectorType, matrix::MatrixType,
};
use cubecl_core::ir::{AddressSpace, ElemType, FloatKind};
use pliron::printable::Printable;
use pliron::r#type::{TypeHandle, type_cast};

use super::{Op, Result, Walk, refuse};

/// The most that CLIF has.
const MAX_VECTOR_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    /// An `i8` that is 0 or 1.
    Bool,
    Signed(ir::Type),
    Unsigned(ir::Type),
    Float(ir::Type),
    Bfloat,
    Small(SmallFloat),
    /// A byte that holds a float which can only be moved.
    Opaque,
}

impl Scalar {
    pub const U32: Self = Self::Unsigned(types::I32);
    pub const F32: Self = Self::Float(types::F32);

    pub fn ty(self) -> ir::Type {
        match self {
            Self::Signed(ty) | Self::Unsigned(ty) | Self::Float(ty) => ty,
            Self::Bfloat => types::I16,
            Self::Bool | Self::Small(_) | Self::Opaque => types::I8,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Bool | Self::Signed(_) | Self::Unsigned(_))
    }

    pub fn by(self, lanes: u32) -> Shape {
        Shape { scalar: self, lanes }
    }
}

/// A scalar or a vector, whose lanes are a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub scalar: Scalar,
    pub lanes: u32,
}

impl Shape {
    pub fn ty(self) -> ir::Type {
        self.scalar.ty().by(self.lanes).expect("its type has been checked")
    }

    pub fn bytes(self) -> u32 {
        self.scalar.ty().bytes() * self.lanes
    }
}

#[derive(Clone, Copy)]
pub(super) enum Type {
    /// An atomic is its contents here, and a matrix is a lane's share of it.
    Number(Shape),
    Pointer {
        space: AddressSpace,
        pointee: TypeHandle,
    },
    /// A buffer has no length.
    Array {
        element: TypeHandle,
        length: Option<u32>,
    },
    /// A pointer to an array, an offset and a length.
    Slice {
        pointer: TypeHandle,
    },
}

impl Walk<'_> {
    pub(super) fn type_of(&mut self, handle: TypeHandle) -> Result<Type> {
        if let Some(&ty) = self.types.get(&handle) {
            return Ok(ty);
        }
        let ty = self.read_type(handle)?;
        self.types.insert(handle, ty);
        Ok(ty)
    }

    fn read_type(&mut self, handle: TypeHandle) -> Result<Type> {
        let context = self.context;
        let ty = handle.deref(context);
        let unsupported = |why: &str| refuse(format!("the type `{}` {why}", handle.disp(context)));
        Ok(if let Some(&PointerType { inner, address_space }) = ty.downcast_ref() {
            Type::Pointer { space: address_space, pointee: inner }
        } else if let Some(&RuntimeArrayType { inner }) = ty.downcast_ref() {
            Type::Array { element: inner, length: None }
        } else if let Some(&ArrayType { inner, length }) = ty.downcast_ref() {
            let Ok(length) = length.try_into() else { return unsupported("is too long") };
            Type::Array { element: inner, length: Some(length) }
        } else if let Some(&SliceType { base_ty }) = ty.downcast_ref() {
            Type::Slice { pointer: base_ty }
        } else if let Some(&AtomicType { inner }) = ty.downcast_ref() {
            self.type_of(inner)?
        } else if let Some(&VectorType { inner, vectorization }) = ty.downcast_ref() {
            let scalar = self.shape_of(inner)?.scalar;
            // A lane may widen to 8 bytes on the way through an operation.
            if !vectorization.is_power_of_two() || 8 * vectorization > MAX_VECTOR_BYTES {
                return unsupported("must have 1, 2, 4, 8, 16 or 32 lanes");
            }
            Type::Number(scalar.by(vectorization as u32))
        } else if let Some(matrix) = ty.downcast_ref::<MatrixType>() {
            Type::Number(self.shape_of(matrix.elem_ty)?.scalar.by(self.fragment(matrix)?.count()))
        } else if let Some(scalar) =
            type_cast::<dyn ScalarType>(&*ty).and_then(|it| self.scalar(it.elem_type(context)))
        {
            Type::Number(scalar.by(1))
        } else {
            return unsupported("is not supported on AMD GPUs");
        })
    }

    pub(super) fn scalar(&self, element: ElemType) -> Option<Scalar> {
        use FloatKind::*;
        let integer = || {
            ir::Type::int_with_byte_size(
                element.expand_size(self.kernel.settings.address_type) as u16
            )
        };
        Some(match element {
            ElemType::Bool => Scalar::Bool,
            ElemType::Int(_) => Scalar::Signed(integer()?),
            ElemType::UInt(_) | ElemType::Index => Scalar::Unsigned(integer()?),
            ElemType::Float(F16) => Scalar::Float(types::F16),
            ElemType::Float(F32 | Flex32 | TF32) => Scalar::F32,
            ElemType::Float(F64) => Scalar::Float(types::F64),
            ElemType::Float(BF16) => Scalar::Bfloat,
            ElemType::Float(E4M3) => Scalar::Small(SmallFloat::E4m3),
            ElemType::Float(E5M2) => Scalar::Small(SmallFloat::E5m2),
            ElemType::Float(E2M1x2 | E2M3 | E3M2 | UE8M0) => Scalar::Opaque,
            ElemType::Float(E2M1) | ElemType::Complex(_) => return None,
        })
    }

    /// CubeCL's `usize`.
    pub(super) fn index(&self) -> Scalar {
        Scalar::Unsigned(if self.kernel.settings.address_type.size() == 8 {
            types::I64
        } else {
            types::I32
        })
    }

    pub(super) fn shape_of(&mut self, handle: TypeHandle) -> Result<Shape> {
        match self.type_of(handle)? {
            Type::Number(shape) => Ok(shape),
            _ => refuse(format!("`{}` is used as a number", handle.disp(self.context))),
        }
    }

    pub(super) fn result_type(&self, op: Op) -> TypeHandle {
        op.deref(self.context).get_type(0)
    }

    pub(super) fn result_shape(&mut self, op: Op) -> Result<Shape> {
        self.shape_of(self.result_type(op))
    }

    pub(super) fn size_of(&mut self, handle: TypeHandle) -> Result<u64> {
        match self.type_of(handle)? {
            Type::Number(shape) => Ok(shape.bytes().into()),
            Type::Array { element, length: Some(length) } => {
                Ok(self.size_of(element)?.saturating_mul(length.into()))
            }
            _ => refuse(format!("`{}` can't be kept in memory", handle.disp(self.context))),
        }
    }
}
