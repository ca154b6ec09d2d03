//! Local variables other than arrays, which are `cranelift-frontend`'s.
//!
//! What a variable was last given is remembered until the next join, and reaches the builder only
//! at a branch. So constants and the lanes of vectors stay as they are, and most stores cost nothing.

use cranelift_amdgpu::cranelift_codegen::entity::EntityRef;
use cranelift_amdgpu::cranelift_frontend::Variable;
use pliron::r#type::TypeHandle;

use super::memory::{Pointer, address_type};
use super::numbers::Number;
use super::types::{Shape, Type};
use super::{Item, Result, Walk, refuse};

#[derive(Default)]
pub(super) struct Variables {
    all: Vec<Local>,
    /// The indices of those whose contents the builder lacks.
    unsaved: Vec<u32>,
    /// How many joins the walk has passed.
    joins: u32,
}

struct Local {
    ty: TypeHandle,
    /// The builder has one for each number or pointer in it, from this on. Few locals need them.
    first: Option<Variable>,
    /// With the count of joins at which it was so.
    contents: Option<(Item, u32)>,
    is_unsaved: bool,
}

impl Variables {
    /// The index that the next one gets.
    pub fn count(&self) -> u32 {
        self.all.len() as u32
    }

    /// Control may arrive here from elsewhere.
    pub fn forget(&mut self) {
        self.joins += 1;
    }

    /// Those from this index on have gone out of scope.
    pub fn discard_from(&mut self, first: u32) {
        self.unsaved.retain(|&index| index < first);
    }
}

impl Walk<'_> {
    pub(super) fn declare(&mut self, ty: TypeHandle) -> u32 {
        self.variables.all.push(Local { ty, first: None, contents: None, is_unsaved: false });
        self.variables.count() - 1
    }

    pub(super) fn set(&mut self, index: u32, item: Item) {
        let Variables { all, unsaved, joins } = &mut self.variables;
        let local = &mut all[index as usize];
        local.contents = Some((item, *joins));
        if !std::mem::replace(&mut local.is_unsaved, true) {
            unsaved.push(index);
        }
    }

    pub(super) fn get(&mut self, index: u32) -> Result<Item> {
        let Local { ty, contents, .. } = self.variables.all[index as usize];
        if let Some((item, _)) = contents.filter(|&(_, joins)| joins == self.variables.joins) {
            return Ok(item);
        }
        let mut next = self.first_register(index)?;
        let item = self.read_registers(ty, &mut next)?;
        self.variables.all[index as usize].contents = Some((item, self.variables.joins));
        Ok(item)
    }

    /// It must come before every branch.
    pub(super) fn save_variables(&mut self) -> Result<()> {
        while let Some(index) = self.variables.unsaved.pop() {
            let mut next = self.first_register(index)?;
            let local = &mut self.variables.all[index as usize];
            local.is_unsaved = false;
            if let Local { ty, contents: Some((item, _)), .. } = *local {
                self.write_registers(item, ty, &mut next)?;
            }
        }
        Ok(())
    }

    fn first_register(&mut self, index: u32) -> Result<Variable> {
        let Local { ty, first, .. } = self.variables.all[index as usize];
        let first = first.map_or_else(|| self.declare_registers(ty), Ok)?;
        self.variables.all[index as usize].first = Some(first);
        Ok(first)
    }

    fn declare_registers(&mut self, ty: TypeHandle) -> Result<Variable> {
        let (first, others, other) = match self.type_of(ty)? {
            Type::Number(shape) => {
                let part = self.part(ty, shape);
                (self.builder.declare_var(part.ty()), shape.lanes / part.lanes - 1, part.ty())
            }
            Type::Pointer { space, .. } => {
                return Ok(self.builder.declare_var(address_type(space)));
            }
            Type::Slice { pointer } => (self.declare_registers(pointer)?, 2, self.index().ty()),
            Type::Array { .. } => return refuse("a variable holds a buffer"),
        };
        (0..others).for_each(|_| _ = self.builder.declare_var(other));
        Ok(first)
    }

    /// What each of a number's variables holds. Wide lanes stay apart, unless they are a matrix's.
    fn part(&self, ty: TypeHandle, shape: Shape) -> Shape {
        let is_whole = shape.lanes == 1 || shape.scalar.ty().bits() == 16 || self.is_matrix(ty);
        if is_whole { shape } else { shape.scalar.by(1) }
    }

    fn read_registers(&mut self, ty: TypeHandle, next: &mut Variable) -> Result<Item> {
        let mut read = |walk: &mut Self| walk.builder.use_var(take(next));
        Ok(match self.type_of(ty)? {
            Type::Number(shape) if self.part(ty, shape) == shape => {
                Item::Number(Number::whole(shape, read(self)))
            }
            Type::Number(shape) => Item::Number(self.by_lanes(shape, |walk, _| read(walk))),
            Type::Pointer { space, .. } => Item::Pointer(Pointer::new(space, read(self))),
            Type::Slice { pointer } => {
                let pointer = self.read_registers(pointer, next)?;
                let [offset, length] = [(); 2].map(|()| {
                    Item::Number(Number::whole(
                        self.index().by(1),
                        self.builder.use_var(take(next)),
                    ))
                });
                self.group([pointer, offset, length])
            }
            Type::Array { .. } => return refuse("a variable holds a buffer"),
        })
    }

    fn write_registers(&mut self, item: Item, ty: TypeHandle, next: &mut Variable) -> Result<()> {
        let mut write = |walk: &mut Self, value| match walk.builder.try_def_var(take(next), value) {
            Ok(()) => Ok(()),
            Err(_) => refuse("a variable is given a value of another type"),
        };
        match (item, self.type_of(ty)?) {
            (Item::Number(number), Type::Number(shape)) if self.part(ty, shape) != shape => {
                (0..shape.lanes).try_for_each(|index| {
                    let lane = self.lane(number, index);
                    write(self, lane)
                })
            }
            (Item::Number(number), _) => {
                let value = self.value(number);
                write(self, value)
            }
            (Item::Pointer(pointer), _) => {
                let address = self.address(pointer);
                write(self, address)
            }
            (Item::Fields(start, count), _) => self
                .fields_of(start, count)
                .into_iter()
                .try_for_each(|field| self.write_registers(field, ty, next)),
            (Item::Variable(_), _) => {
                refuse("a variable holds the address of one that is no array")
            }
        }
    }
}

fn take(next: &mut Variable) -> Variable {
    std::mem::replace(next, Variable::new(next.index() + 1))
}
