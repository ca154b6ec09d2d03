//! Pointers in address space 7: an offset into a buffer, and that buffer's resource.
//!
//! A vector of them is held as an array, since a vector's lanes are single scalars everywhere else.
//! So it fails every use that doesn't go through [`Lowering::pointers`].

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{Error, ErrorKind};
use smallvec::{SmallVec, smallvec};

use super::Lowering;
use super::address::{Address, Home};
use super::memory::Place;
use super::value::{Lowered, Scalar};
use crate::error::{Position, Result, error_of_kind, unsupported};
use crate::syntax::{Cast, Operand};
use crate::types::{Type, TypeId, space};

impl Address {
    pub fn in_buffer(resource: Value, offset: Value) -> Self {
        Self { resource: resource.into(), ..Self::object(offset, Home::Buffer) }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn buffer_pointer(&mut self, offset: Scalar, resource: Scalar) -> Lowered {
        let ty = self.types.derive(|types| types.intern(Type::Pointer(space::BUFFER)));
        self.collect(ty, [offset, resource].into_iter())
    }

    pub(super) fn is_vector_of_buffer_pointers(&self, ty: TypeId) -> bool {
        matches!(self.types.get(ty), Type::Vector(_, lane) if self.types.get(lane) == Type::Pointer(space::BUFFER))
    }

    #[cold]
    pub(super) fn refuse_vector_of_buffer_pointers(&self, at: Position) -> Error {
        let message = "vectors of pointers in address space 7 are supported only from \
                       `getelementptr` to a gather or a scatter";
        error_of_kind(ErrorKind::Unsupported, at, message)
    }

    pub(super) fn held_as(&mut self, ty: TypeId) -> TypeId {
        if !self.is_vector_of_buffer_pointers(ty) {
            return ty;
        }
        let (count, pointer) = self.types.lanes(ty);
        self.types.derive(|types| types.intern(Type::Array(count as u64, pointer)))
    }

    /// An operand that is a pointer or a vector of them, in any address space.
    #[inline]
    pub(super) fn pointers(&mut self, operand: &Operand) -> Result<Lowered> {
        let ty = self.held_as(operand.ty);
        self.operand(&Operand { ty, ..*operand })
    }

    /// A single pointer stands for all lanes.
    pub(super) fn buffer_address(&mut self, pointers: Lowered, lane: usize) -> Address {
        let pointer = pointers.part(pointers.ty, if pointers.len == 2 { 0 } else { 2 * lane }, 2);
        if let Scalar::Address(address @ Address { home: Home::Buffer, .. }) =
            self.scalar(pointer, 0)
        {
            return address;
        }
        let [offset, resource] = self.offset_and_resource(pointer);
        Address::in_buffer(resource, offset)
    }

    fn offset_and_resource(&mut self, pointer: Lowered) -> [Value; 2] {
        [(0, TypeId::I32), (1, TypeId::I128)]
            .map(|(at, ty)| self.materialize(self.scalar(pointer, at), ty))
    }

    /// The operands that every buffer operation starts with, if the place is in a buffer.
    pub(super) fn buffer_operands(&mut self, place: Place) -> Option<SmallVec<[Value; 6]>> {
        let resource = place.address.resource.expand()?;
        let offset = self.effective_address(place.address);
        let scalar_offset = place.scalar_offset.unwrap_or_else(|| self.emit.constant(I32, 0));
        Some(smallvec![
            resource,
            offset,
            scalar_offset,
            self.emit.constant(I32, place.cache.into())
        ])
    }

    /// One of the types is such a pointer. As an integer it has 160 bits, with the offset lowest.
    pub(super) fn cast_buffer_pointer(
        &mut self,
        cast: Cast,
        value: Lowered,
        to: TypeId,
    ) -> Result<Lowered> {
        Ok(match (cast, self.types.get(value.ty), self.types.get(to)) {
            (Cast::Bits, ..) if value.ty == to => value,
            (Cast::AddressSpace, Type::Pointer(space::RESOURCE), _) => {
                self.buffer_pointer(Scalar::Constant(0), self.scalar(value, 0))
            }
            (Cast::PtrToInt, _, Type::Int(_)) => {
                let [offset, resource] = self.offset_and_resource(value);
                self.read_bit_string(&smallvec![(offset, 32), (resource, 128)], to)
            }
            _ => {
                let (from, to) = (self.types.show(value.ty), self.types.show(to));
                unsupported!(self.emit.at, "this cast from `{from}` to `{to}` is not supported")
            }
        })
    }

    pub(super) fn compare_buffer_pointers(
        &mut self,
        condition: IntCC,
        pointers: [Lowered; 2],
    ) -> Result<Lowered> {
        let [left, right] = pointers.map(|pointer| self.offset_and_resource(pointer));
        let [offsets, resources] =
            [0, 1].map(|at| self.emit.ins().icmp(condition, left[at], right[at]));
        let holds = match condition {
            IntCC::Equal => self.emit.ins().band(offsets, resources),
            IntCC::NotEqual => self.emit.ins().bor(offsets, resources),
            _ => unsupported!(
                self.emit.at,
                "pointers in address space 7 can only be tested for equality"
            ),
        };
        Ok(self.single(TypeId::I1, Scalar::Value(holds)))
    }
}
