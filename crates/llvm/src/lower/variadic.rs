//! Functions with variable arguments. As in LLVM, the caller lays those out on its stack, each at a
//! multiple of four bytes, and a `va_list` is a flat pointer to the next.

use cranelift_amdgpu::cranelift_codegen::ir::Value;

use super::Lowering;
use super::memory::Place;
use super::value::{Lowered, Scalar};
use crate::error::{Result, bail};
use crate::syntax::Operand;
use crate::types::TypeId;

const SLOT_ALIGN: u64 = 4;

impl Lowering<'_, '_> {
    /// The flat address of a copy of the arguments.
    pub(super) fn pass_variable_arguments(&mut self, arguments: &[Operand]) -> Result<Value> {
        let (mut offsets, mut size) = (Vec::new(), 0_u64);
        for argument in arguments {
            offsets.push(size);
            size = size.saturating_add(self.layout(argument.ty)?.size.next_multiple_of(SLOT_ALIGN));
        }
        let start = Place::new(self.stack_slot(size, SLOT_ALIGN)?, SLOT_ALIGN);
        for (argument, offset) in arguments.iter().zip(offsets) {
            let (value, place) = (self.operand(argument)?, self.further(start, offset));
            self.write_value(place, value);
        }
        Ok(self.address_value(start.address, TypeId::FLAT_POINTER))
    }

    fn list_place(&mut self, arguments: &[Operand], index: usize) -> Result<Place> {
        Ok(Place::new(self.pointer(self.argument_at(arguments, index)?)?, SLOT_ALIGN))
    }

    pub(super) fn start_list(&mut self, arguments: &[Operand]) -> Result<()> {
        let Some(first) = self.variable_arguments else {
            bail!(self.emit.at, "`va_start` needs a function with variable arguments");
        };
        let list = self.list_place(arguments, 0)?;
        self.write_value(list, first);
        Ok(())
    }

    pub(super) fn copy_list(&mut self, arguments: &[Operand]) -> Result<()> {
        let (to, from) = (self.list_place(arguments, 0)?, self.list_place(arguments, 1)?);
        let next = self.read_value(from, TypeId::FLAT_POINTER)?;
        self.write_value(to, next);
        Ok(())
    }

    /// The `va_arg` instruction.
    pub(super) fn next_argument(&mut self, ty: TypeId, operands: &[Operand]) -> Result<Lowered> {
        let list = self.list_place(operands, 0)?;
        let next = self.read_value(list, TypeId::FLAT_POINTER)?;
        let place = Place::new(self.address(next, 0, crate::types::space::FLAT), SLOT_ALIGN);
        let after = self.further(place, self.layout(ty)?.size.next_multiple_of(SLOT_ALIGN));
        let after = self.single(TypeId::FLAT_POINTER, Scalar::Address(after.address));
        self.write_value(list, after);
        self.read_value(place, ty)
    }
}
