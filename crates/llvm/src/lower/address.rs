//! Pointers: `getelementptr`, casts between address spaces, and their bits.
//!
//! An address is kept as a base plus a constant, which becomes the offset of a load or a store.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::cranelift_codegen::packed_option::PackedOption;
use smallvec::SmallVec;

use super::Lowering;
use super::value::{Lanes, Lowered, Scalar, container};
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Flags, Instruction, Operand, Term};
use crate::types::{Type, TypeId, space};

/// What a flat null pointer becomes in LDS and on the stack, where 0 is a valid address.
const SEGMENT_NULL: u64 = u32::MAX as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// An `i32` if the home is a buffer, or LDS, even for a flat pointer.
    pub base: Value,
    pub offset: i32,
    pub home: Home,
    /// Whether an address in LDS or on the stack may be that space's null.
    pub nullable: bool,
    /// Set if the home is a buffer.
    pub resource: PackedOption<Value>,
}

/// The memory that a pointer is known to point into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Unknown,
    Global,
    Lds,
    Stack,
    Buffer,
}

impl Home {
    fn of(space: u32) -> Self {
        match space {
            space::FLAT => Self::Unknown,
            space::LDS => Self::Lds,
            space::PRIVATE => Self::Stack,
            space::BUFFER | space::RESOURCE => Self::Buffer,
            _ => Self::Global,
        }
    }
}

impl Address {
    /// The start of a variable or a stack slot.
    pub fn object(base: Value, home: Home) -> Self {
        Self { base, offset: 0, home, nullable: false, resource: None.into() }
    }
}

#[derive(Clone, Copy)]
struct Index<'a> {
    operand: &'a Operand,
    scale: i64,
}

/// A byte offset: a sum of scaled indices and a constant.
#[derive(Default)]
struct Offset<'a> {
    indices: SmallVec<[Index<'a>; 4]>,
    constant: i64,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn space(&self, operand: &Operand) -> Result<u32> {
        match self.types.get(operand.ty) {
            Type::Pointer(space::RESOURCE) => {
                unsupported!(
                    operand.at,
                    "only the buffer intrinsics take a pointer in address space 8"
                )
            }
            Type::Pointer(space) => Ok(space),
            _ => Err(self.wrong_type(operand, "a pointer")),
        }
    }

    pub(super) fn pointer(&mut self, operand: &Operand) -> Result<Address> {
        let (space, value) = (self.space(operand)?, self.operand(operand)?);
        Ok(self.address(value, 0, space))
    }

    pub(super) fn address(&mut self, pointers: Lowered, lane: usize, space: u32) -> Address {
        if space == space::BUFFER {
            return self.buffer_address(pointers, lane);
        }
        match self.scalar(pointers, lane) {
            Scalar::Address(address) => address,
            _ => Address {
                nullable: true,
                ..Address::object(self.lane(pointers, lane), Home::of(space))
            },
        }
    }

    /// The address to access, which for LDS is an `i32` whatever the pointer's type.
    pub(super) fn effective_address(&mut self, address: Address) -> Value {
        self.emit.add_constant(address.base, address.offset.into())
    }

    /// The CLIF value of a pointer of type `ty`.
    pub(super) fn address_value(&mut self, address: Address, ty: TypeId) -> Value {
        let sum = self.effective_address(address);
        let flat = match address.home {
            _ if ty != TypeId::FLAT_POINTER => return sum,
            Home::Unknown | Home::Global | Home::Buffer => return sum,
            Home::Lds => self.emit.gpu(GpuOp::LdsToFlat, I64, &[sum]),
            Home::Stack => sum,
        };
        if !address.nullable {
            return flat;
        }
        let in_segment = match address.home {
            Home::Lds => sum,
            _ => self.emit.gpu(GpuOp::FlatToScratch, I32, &[sum]),
        };
        let is_null = self.emit.compare_constant(IntCC::Equal, in_segment, SEGMENT_NULL.into());
        let null = self.emit.constant(I64, 0);
        self.emit.ins().select(is_null, null, flat)
    }

    pub(super) fn change_space(
        &mut self,
        pointers: Lowered,
        lane: usize,
        from: u32,
        to: u32,
    ) -> Result<Scalar> {
        let (source, target) = (Home::of(from), Home::of(to));
        if source != target && source != Home::Unknown && target != Home::Unknown
            || [source, target].contains(&Home::Buffer)
        {
            unsupported!(self.emit.at, "a pointer can't be cast from address space {from} to {to}");
        }
        let null = |home| if matches!(home, Home::Lds | Home::Stack) { SEGMENT_NULL } else { 0 };
        if self.scalar(pointers, lane) == Scalar::Constant(null(source)) {
            return Ok(Scalar::Constant(null(target)));
        }
        let address = self.address(pointers, lane, from);
        if target == Home::Unknown || target == address.home {
            return Ok(Scalar::Address(address));
        }
        let flat = self.lane(pointers, lane);
        let narrow = match target {
            Home::Lds => GpuOp::FlatToLds,
            Home::Stack => GpuOp::FlatToScratch,
            _ => return Ok(Scalar::Value(self.emit.gpu_like(GpuOp::Global, &[flat]))),
        };
        let offset = self.emit.gpu(narrow, I32, &[flat]);
        let null = self.emit.constant(I32, SEGMENT_NULL);
        let is_null = self.emit.compare_constant(IntCC::Equal, flat, 0);
        let offset = self.emit.ins().select(is_null, null, offset);
        Ok(Scalar::Value(match target {
            Home::Lds => offset,
            _ => self.emit.gpu(GpuOp::ScratchToFlat, I64, &[offset]),
        }))
    }

    /// The integer type that pointers of this type have in memory. Other types are their own.
    pub(super) fn bits_type(&mut self, ty: TypeId) -> TypeId {
        if !matches!(self.types.get(self.types.lanes(ty).1), Type::Pointer(_)) {
            return ty;
        }
        let integer = match self.lane_bits(ty) {
            32 => TypeId::I32,
            128 => TypeId::I128,
            _ => TypeId::I64,
        };
        self.types.shaped_like(ty, integer)
    }

    /// Pointers as the integers that they are in memory. Other values are unchanged.
    pub(super) fn pointers_to_bits(&mut self, value: Lowered) -> Lowered {
        let Type::Pointer(space) = self.types.get(self.types.lanes(value.ty).1) else {
            return value;
        };
        let start = self.scalars.len();
        for lane in 0..value.len as usize {
            let bits = match self.scalar(value, lane) {
                constant @ Scalar::Constant(_) => constant,
                _ if space == space::PRIVATE => {
                    let flat = self.lane(value, lane);
                    Scalar::Value(self.emit.gpu(GpuOp::FlatToScratch, I32, &[flat]))
                }
                _ => Scalar::Value(self.lane(value, lane)),
            };
            self.scalars.push(bits);
        }
        let ty = self.bits_type(value.ty);
        self.since(ty, start)
    }

    /// The inverse of [`Self::pointers_to_bits`].
    pub(super) fn bits_to_pointers(&mut self, bits: Lowered, ty: TypeId) -> Lowered {
        let op = match self.types.get(self.types.lanes(ty).1) {
            Type::Pointer(space::PRIVATE) => GpuOp::ScratchToFlat,
            Type::Pointer(space::GLOBAL | space::CONSTANT) => GpuOp::Global,
            _ => return Lowered { ty, ..bits },
        };
        self.map(ty, [bits], Lanes::Singly, |emit, bits| emit.gpu(op, I64, &bits))
    }

    pub(super) fn element_address(
        &mut self,
        instruction: &Instruction,
        operands: &'a [Operand],
    ) -> Result<Lowered> {
        let pointer = self.types.lanes(operands[0].ty).1;
        let space = self.space(&Operand { ty: pointer, ..operands[0] })?;
        let pointers = self.pointers(&operands[0])?;
        let offset = self.element_offset(instruction.ty, &operands[1..])?;

        // Any vector among the operands makes a vector of addresses.
        let mut ty = operands[0].ty;
        for index in operands[1..].iter().filter(|index| self.types.lanes(index.ty).1 != index.ty) {
            if ty != pointer && self.types.lanes(ty).0 != self.types.lanes(index.ty).0 {
                return Err(self.wrong_type(index, "as many indices as pointers"));
            }
            ty = index.ty;
        }
        let ty = self.types.shaped_like(ty, pointer);

        let in_bounds = instruction.flags.contains(Flags::NO_SIGNED_WRAP);
        if space == space::BUFFER {
            let mut scalars = SmallVec::<[Scalar; 4]>::new();
            for lane in 0..self.types.lanes(ty).0 {
                let address = self.buffer_address(pointers, lane);
                let address = self.advance(address, &offset, lane, in_bounds)?;
                let resource = Scalar::Value(address.resource.expect("it is in a buffer"));
                scalars.extend([Scalar::Address(address), resource]);
                self.check_budget()?;
            }
            let ty = self.held_as(ty);
            return Ok(self.collect(ty, scalars.into_iter()));
        }
        let mut addresses = SmallVec::<[Scalar; 4]>::new();
        for lane in 0..self.count_scalars(ty)? {
            let mut address = self.address(pointers, lane, space);
            let from_segment =
                space == space::FLAT && matches!(address.home, Home::Lds | Home::Stack);
            if from_segment && address.nullable && !in_bounds {
                // Null may be moved off zero here, so it has to become a flat null first.
                address = Address::object(self.lane(pointers, lane), Home::Unknown);
            }
            addresses.push(Scalar::Address(self.advance(address, &offset, lane, in_bounds)?));
            self.check_budget()?;
        }
        Ok(self.collect(ty, addresses.into_iter()))
    }

    fn element_offset(&mut self, mut ty: TypeId, indices: &'a [Operand]) -> Result<Offset<'a>> {
        let mut offset = Offset::default();
        for (position, operand) in indices.iter().enumerate() {
            let bits = self.integer_bits(operand)?;
            let value = self.operand(operand)?;
            match self.types.get(ty) {
                _ if position == 0 => {}
                Type::Array(_, element) | Type::Vector(_, element) => ty = element,
                _ => {
                    let member = match self.scalar(value, 0) {
                        Scalar::Constant(index) => self.types.member(ty, index),
                        _ => None,
                    };
                    let Some(member) = member else {
                        bail!(
                            operand.at,
                            "this index names no member of `{}`",
                            self.types.show(ty)
                        );
                    };
                    offset.constant = offset.constant.wrapping_add(member.offset as i64);
                    ty = member.ty;
                    continue;
                }
            }
            let scale = self.layout(ty)?.size as i64;
            if let Term::Bits(number) = operand.term {
                let spare = 64u32.saturating_sub(bits);
                let number = ((number << spare) as i64) >> spare;
                offset.constant = offset.constant.wrapping_add(number.wrapping_mul(scale));
            } else {
                offset.indices.push(Index { operand, scale });
            }
        }
        Ok(offset)
    }

    fn advance(
        &mut self,
        address: Address,
        offset: &Offset<'_>,
        lane: usize,
        in_bounds: bool,
    ) -> Result<Address> {
        let width = if matches!(address.home, Home::Unknown | Home::Global) { 64 } else { 32 };
        let mut base = address.base;
        for index in offset.indices.iter().filter(|index| index.scale != 0) {
            let indices = self.operand(index.operand)?;
            let (value, bits) = (self.lane(indices, lane), self.lane_bits(indices.ty));
            let value = self.emit.convert(value, bits, width, true);
            let mut bytes = match u64::try_from(index.scale) {
                Ok(scale) if scale.is_power_of_two() && scale.ilog2() < width => {
                    self.emit.shift_left(value, scale.ilog2())
                }
                _ => {
                    let scale = self.emit.constant(container(width), index.scale as u64);
                    self.emit.ins().imul(value, scale)
                }
            };
            if address.home == Home::Stack {
                bytes = self.emit.ins().sextend(I64, bytes);
            }
            base = self.emit.ins().iadd(base, bytes);
        }
        let constant = offset.constant.wrapping_add(address.offset.into());
        // A flat access finds its memory from the base alone, so that must be inside the object.
        let may_stay_apart =
            address.home != Home::Unknown || (in_bounds && offset.indices.is_empty());
        Ok(match i32::try_from(constant) {
            Ok(offset) if may_stay_apart => Address { base, offset, ..address },
            _ if width == 32 => Address { base, offset: constant as i32, ..address },
            _ => Address { base: self.emit.add_constant(base, constant), offset: 0, ..address },
        })
    }

    /// The address `bytes` further on in the same object.
    pub(super) fn displace(&mut self, address: Address, bytes: u64) -> Address {
        let offset = i64::from(address.offset).wrapping_add(bytes as i64);
        match i32::try_from(offset) {
            Ok(offset) => Address { offset, ..address },
            Err(_) => {
                Address { base: self.emit.add_constant(address.base, offset), offset: 0, ..address }
            }
        }
    }
}
