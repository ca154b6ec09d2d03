//! Arrays, pointers into them, and plain accesses.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{
    self, InstBuilder, MemFlagsData, Opcode, StackSlotData, StackSlotKind, Value, types,
};
use cranelift_amdgpu::{GpuBuilder, Variable};
use cubecl_core::ir::AddressSpace;
use cubecl_core::ir::attributes::IndexAttr;
use cubecl_core::ir::dialect::general::FreeOp;
use cubecl_core::ir::dialect::memory::{CopyOp, DeclareVariableOp, IndexOp, LoadOp, StoreOp};
use cubecl_core::ir::settings::ExecutionMode;
use pliron::builtin::attributes::UnitAttr;
use pliron::r#type::{TypeHandle, Typed};

use super::numbers::{Number, bits_of};
use super::types::{Scalar, Type};
use super::{Item, Op, Result, Table, Walk, refuse};

/// Longer arrays are filled or copied by a loop, and so stay in memory.
const MAX_UNROLLED_ELEMENTS: u64 = 1024;
const MAX_LOCAL_BYTES: u64 = 1 << 20;
/// The widest access to LDS needs this.
const LDS_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub space: AddressSpace,
    base: Value,
    offset: i32,
    /// In a checked launch, whether the index was in bounds. If not, `base` is the buffer's start.
    pub in_bounds: Option<Value>,
}

impl Pointer {
    pub fn new(space: AddressSpace, base: Value) -> Self {
        Self { space, base, offset: 0, in_bounds: None }
    }
}

pub(super) fn address_type(space: AddressSpace) -> ir::Type {
    if space == AddressSpace::Shared { types::I32 } else { types::I64 }
}

pub(super) fn register(table: &mut Table) {
    table.pure::<DeclareVariableOp>(|walk, op| walk.declaration(op).map(Some));
    table.pure::<IndexOp>(|walk, op| walk.element(op).map(|pointer| Some(Item::Pointer(pointer))));
    table
        .pure::<LoadOp>(|walk, op| walk.load(walk.operand(op, 0)?, walk.result_type(op)).map(Some));
    table.effect::<StoreOp>(|walk, op| {
        walk.store(walk.operand(op, 0)?, walk.operand(op, 1)?).map(|()| None)
    });
    table.effect::<CopyOp>(|walk, op| walk.copy(op).map(|()| None));
    // CubeCL's own AMD compilers don't reuse freed memory either.
    table.effect::<FreeOp>(|_, _| Ok(None));
}

impl Walk<'_> {
    /// The type that an operand points to.
    pub(super) fn pointee(&mut self, op: Op, index: usize) -> Result<TypeHandle> {
        let ty = op.deref(self.context).get_operand(index).get_type(self.context);
        self.target_of(ty).map(|(_, pointee)| pointee)
    }

    pub(super) fn target_of(&mut self, pointer: TypeHandle) -> Result<(AddressSpace, TypeHandle)> {
        match self.type_of(pointer)? {
            Type::Pointer { space, pointee } => Ok((space, pointee)),
            _ => refuse("a value that is no pointer is used as one"),
        }
    }

    pub(super) fn pointer(&self, op: Op, index: usize) -> Result<Pointer> {
        match self.operand(op, index)? {
            Item::Pointer(pointer) => Ok(pointer),
            _ => refuse(
                "a value that is not in memory is indexed, or used as an atomic or a matrix's source",
            ),
        }
    }

    pub(super) fn address(&mut self, pointer: Pointer) -> Value {
        if pointer.offset == 0 {
            return pointer.base;
        }
        let offset = self.bits(address_type(pointer.space), pointer.offset as u64);
        self.builder.ins().iadd(pointer.base, offset)
    }

    fn declaration(&mut self, op: Op) -> Result<Item> {
        let (space, ty) = self.target_of(self.result_type(op))?;
        let attributes = &op.deref(self.context).attributes.0;
        // The only index is the alignment.
        let initial =
            attributes.values().filter(|it| !it.is::<IndexAttr>()).find_map(|it| bits_of(&**it));
        let array = match self.type_of(ty)? {
            Type::Array { element, length } => Some((element, length.unwrap_or(0))),
            _ if space == AddressSpace::Shared => None,
            _ => {
                let variable = self.declare(ty);
                if let Some(bits) = initial {
                    let initial = self.constant_of_type(ty, bits)?;
                    self.set(variable, initial);
                }
                return Ok(Item::Variable(variable));
            }
        };
        let (size, align) =
            (self.size_of(ty)?, u64::from(self.constant_index(op)?).next_power_of_two());
        let base = if space == AddressSpace::Shared {
            self.shared(size, align)
        } else {
            self.stack_slot(size, align)?
        };
        let pointer = Pointer::new(space, base);
        if let (Some((element, length)), Some(bits)) = (array, initial) {
            let (value, size) = (self.constant_of_type(element, bits)?, self.size_of(element)?);
            self.each_element(length.into(), |walk, index| {
                let element = walk.advance(pointer, index, size)?;
                walk.store(Item::Pointer(element), value)
            })?;
        }
        Ok(Item::Pointer(pointer))
    }

    fn shared(&mut self, size: u64, align: u64) -> Value {
        self.shared_bytes =
            self.shared_bytes.next_multiple_of(align as usize).saturating_add(size as usize);
        // Only where that takes no padding.
        let align =
            if size.is_multiple_of(LDS_ALIGNMENT) { align.max(LDS_ALIGNMENT) } else { align };
        let name = format!("shared{}", self.module.variables().len());
        let variable = Variable::lds(name, size).with_align(align as u32);
        let address = self.builder.variable_address(&variable);
        self.module.add_variable(variable);
        address
    }

    fn stack_slot(&mut self, size: u64, align: u64) -> Result<Value> {
        if size > MAX_LOCAL_BYTES {
            return refuse(format!(
                "a local array has {size} bytes, and the limit is {MAX_LOCAL_BYTES}"
            ));
        }
        let data = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            size as u32,
            align.min(16).ilog2() as u8,
        );
        let slot = self.builder.create_sized_stack_slot(data);
        Ok(self.builder.ins().stack_addr(types::I64, slot, 0))
    }

    fn each_element(
        &mut self,
        count: u64,
        mut visit: impl FnMut(&mut Self, Number) -> Result<()>,
    ) -> Result<()> {
        let index = |index| Number::constant(Scalar::U32.by(1), index);
        if count <= MAX_UNROLLED_ELEMENTS {
            return (0..count).try_for_each(|element| visit(self, index(element)));
        }
        self.count_up([index(0), index(count), index(1)], visit)
    }

    fn element(&mut self, op: Op) -> Result<Pointer> {
        let (mut array, mut index) = (self.pointer(op, 0)?, self.number(op, 1)?);
        let (_, element) = self.target_of(self.result_type(op))?;
        let size = self.size_of(element)?;
        let mode = self.kernel.settings.execution_mode;
        if let AddressSpace::Global(buffer) = array.space
            && mode != ExecutionMode::Unchecked
            && op.deref(self.context).attributes.0.values().any(|it| it.is::<UnitAttr>())
        {
            let length = self.buffer_length_in(buffer, size)?;
            let in_bounds = self.compare(IntCC::UnsignedLessThan, index, length);
            array.in_bounds = Some(self.value(in_bounds));
            if mode == ExecutionMode::Validate {
                self.report_unless(in_bounds, buffer, [index, length])?;
            }
            let first = Item::Number(Number::constant(index.shape, 0));
            index = self
                .select(in_bounds, Item::Number(index), first)
                .and_then(super::numbers::as_number)?;
        }
        self.advance(array, index, size)
    }

    fn report_unless(
        &mut self,
        in_bounds: Number,
        buffer: usize,
        numbers: [Number; 2],
    ) -> Result<()> {
        let kernel = self.kernel.settings.kernel_name.replace('%', "%%");
        let format = format!(
            "[VALIDATION {kernel}]: the index %llu is outside buffer {buffer}, whose length is %llu\n"
        );
        let outside = self.compare(IntCC::Equal, in_bounds, Number::constant(in_bounds.shape, 0));
        let outside = self.value(outside);
        self.only_if(Some(outside), |walk| walk.print(&format, &numbers).map(|()| None)).map(drop)
    }

    /// The pointer `index` elements of this size further on.
    fn advance(&mut self, pointer: Pointer, index: Number, size: u64) -> Result<Pointer> {
        let folded = index.bits().and_then(|index| i32::try_from(index.checked_mul(size)?).ok());
        if let Some(offset) = folded.and_then(|bytes| bytes.checked_add(pointer.offset)) {
            return Ok(Pointer { offset, ..pointer });
        }
        let index = self.cast(index, Scalar::Unsigned(address_type(pointer.space)))?;
        let bytes = self.integer(Opcode::Imul, index, Number::constant(index.shape, size));
        let bytes = self.value(bytes);
        Ok(Pointer { base: self.builder.ins().iadd(pointer.base, bytes), ..pointer })
    }

    /// What is out of bounds reads as zero.
    pub(super) fn load(&mut self, from: Item, ty: TypeHandle) -> Result<Item> {
        let pointer = match from {
            Item::Variable(variable) => return self.get(variable),
            Item::Pointer(pointer) => pointer,
            _ => return refuse("a value that is no pointer is loaded from"),
        };
        if let Type::Array { element, length: Some(length) } = self.type_of(ty)? {
            let size = self.size_of(element)?;
            let load = |index: u32| {
                let pointer =
                    self.advance(pointer, Number::constant(Scalar::U32.by(1), index.into()), size)?;
                self.load(Item::Pointer(pointer), element)
            };
            let elements = (0..length).map(load).collect::<Result<Vec<_>>>()?;
            return Ok(self.group(elements));
        }
        let shape = self.shape_of(ty)?;
        self.note_read(pointer);
        let loaded = match pointer.space {
            AddressSpace::Local if shape.scalar.ty().bits() >= 32 => {
                self.by_lanes(shape, |walk, lane| {
                    let ty = shape.scalar.ty();
                    walk.builder.ins().load(
                        ty,
                        MemFlagsData::trusted(),
                        pointer.base,
                        pointer.offset + (lane * ty.bytes()) as i32,
                    )
                })
            }
            _ => Number::whole(
                shape,
                self.builder.ins().load(
                    shape.ty(),
                    MemFlagsData::trusted(),
                    pointer.base,
                    pointer.offset,
                ),
            ),
        };
        let Some(in_bounds) = pointer.in_bounds else { return Ok(Item::Number(loaded)) };
        let in_bounds = Number::whole(Scalar::Bool.by(1), in_bounds);
        self.select(in_bounds, Item::Number(loaded), Item::Number(Number::constant(shape, 0)))
    }

    /// What is out of bounds is not written.
    pub(super) fn store(&mut self, to: Item, item: Item) -> Result<()> {
        match (to, item) {
            (Item::Variable(variable), _) => self.set(variable, item),
            // A local array is bound for registers, which hold wide lanes apart.
            (
                Item::Pointer(pointer @ Pointer { space: AddressSpace::Local, .. }),
                Item::Number(number),
            ) if number.shape.scalar.ty().bits() >= 32 => {
                for index in 0..number.shape.lanes {
                    let (lane, offset) =
                        (self.lane(number, index), index * number.shape.scalar.ty().bytes());
                    self.builder.ins().store(
                        MemFlagsData::trusted(),
                        lane,
                        pointer.base,
                        pointer.offset + offset as i32,
                    );
                }
            }
            (Item::Pointer(pointer), Item::Number(number)) => {
                self.note_write(pointer);
                let value = self.value(number);
                self.only_if(pointer.in_bounds, |walk| {
                    walk.builder.ins().store(
                        MemFlagsData::trusted(),
                        value,
                        pointer.base,
                        pointer.offset,
                    );
                    Ok(None)
                })?;
            }
            (Item::Pointer(mut pointer), Item::Fields(start, count)) => {
                for element in self.fields_of(start, count) {
                    self.store(Item::Pointer(pointer), element)?;
                    let size = super::numbers::as_number(element)?.shape.bytes();
                    pointer =
                        self.advance(pointer, Number::constant(Scalar::U32.by(1), 1), size.into())?;
                }
            }
            _ => return refuse("a pointer is stored in memory"),
        }
        Ok(())
    }

    fn copy(&mut self, op: Op) -> Result<()> {
        let (ty, count) = (self.pointee(op, 0)?, self.constant_index(op)?);
        if count == 1 {
            let item = self.load(self.operand(op, 0)?, ty)?;
            return self.store(self.operand(op, 1)?, item);
        }
        let (from, to, size) = (self.pointer(op, 0)?, self.pointer(op, 1)?, self.size_of(ty)?);
        self.each_element(count.into(), |walk, index| {
            let (from, to) = (walk.advance(from, index, size)?, walk.advance(to, index, size)?);
            let item = walk.load(Item::Pointer(from), ty)?;
            walk.store(Item::Pointer(to), item)
        })
    }
}
