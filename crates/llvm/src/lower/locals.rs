//! Scalar `alloca`s whose address goes nowhere, which is how producers spell a local variable.
//!
//! They are half of an unoptimised file, and most only give a value a name. A load that plainly has
//! the value of an earlier access becomes that value, and a variable with no other loads needs no
//! slot. Building CLIF for those only to promote it took a tenth of the compile time. Whatever would
//! need a block parameter stays a slot, for the compiler to promote.

use cranelift_amdgpu::cranelift_codegen::ir::types::I64;

use super::Lowering;
use super::graph::Graph;
use super::value::{Lowered, Scalar};
use crate::error::Result;
use crate::syntax::{
    Cast, Flags, Function, GlobalKind, Instruction, LocalId, Opcode, Operand, Syntax, Term,
};
use crate::types::{Type, TypeId, Types, space};

#[derive(Clone, Copy)]
struct Variable {
    ty: TypeId,
    escapes: bool,
    /// Whether it is stored more than once, or after the entry block.
    changes: bool,
    is_stored: bool,
    /// Whether some load follows no access on its block's only way in.
    is_read_afar: bool,
    /// The block of the latest store, or of a load that had to read the slot.
    known_in: Option<usize>,
    value: Option<Lowered>,
}

impl Variable {
    fn has_slot(&self) -> bool {
        self.changes && self.is_read_afar
    }

    fn is_known(&self, graph: &Graph, block: usize) -> bool {
        self.known_in.is_some_and(|known| graph.only_way_passes(block, known))
    }
}

#[derive(Default)]
pub struct Locals {
    first_local: u32,
    /// The variable that each local of the function points to.
    pointees: Vec<Option<u32>>,
    variables: Vec<Variable>,
}

impl Locals {
    pub fn new(syntax: &Syntax<'_>, types: &Types<'_>, function: &Function, graph: &Graph) -> Self {
        let mut locals = Self { first_local: function.locals.start, ..Self::default() };
        let blocks = &syntax.blocks[function.blocks.range()];
        for alloca in syntax.instructions(&blocks[0]) {
            if let (Opcode::Alloca(space::PRIVATE | space::FLAT), Some(local)) =
                (alloca.opcode, alloca.result)
                && alloca.operands.len() == 0
                && types.scalar_bits(alloca.ty).is_some()
            {
                locals.pointees.resize(function.locals.len(), None);
                locals.declare(local, alloca.ty);
            }
        }
        if !locals.variables.is_empty() {
            for &block in &graph.order {
                for instruction in syntax.instructions(&blocks[block]) {
                    locals.survey(syntax, graph, block, instruction);
                }
            }
            let variables = &mut locals.variables;
            variables.iter_mut().for_each(|variable| variable.known_in = None);
            for pointee in &mut locals.pointees {
                *pointee = pointee.filter(|&index| !variables[index as usize].escapes);
            }
        }
        locals
    }

    fn declare(&mut self, local: LocalId, ty: TypeId) {
        self.pointees[(local.0 - self.first_local) as usize] = Some(self.variables.len() as u32);
        self.variables.push(Variable {
            ty,
            escapes: false,
            changes: false,
            is_stored: false,
            is_read_afar: false,
            known_in: None,
            value: None,
        });
    }

    fn of_local(&self, local: LocalId) -> Option<usize> {
        (*self.pointees.get((local.0 - self.first_local) as usize)?).map(|index| index as usize)
    }

    fn of(&self, pointer: &Operand) -> Option<usize> {
        if let Term::Local(local) = pointer.term { self.of_local(local) } else { None }
    }

    pub fn contains(&self, pointer: &Operand) -> bool {
        self.of(pointer).is_some()
    }

    fn survey(&mut self, syntax: &Syntax<'_>, graph: &Graph, block: usize, user: &Instruction) {
        let operands = syntax.operands(user.operands);
        let is_plain = !user.flags.contains(Flags::VOLATILE);
        for (position, operand) in operands.iter().enumerate() {
            let Some(index) = self.of(operand) else { continue };
            let variable = &mut self.variables[index];
            match (user.opcode, user.result) {
                (Opcode::Load(None), _) if is_plain && user.ty == variable.ty => {
                    if !variable.is_known(graph, block) {
                        (variable.is_read_afar, variable.known_in) = (true, Some(block));
                    }
                }
                (Opcode::Store(None), _)
                    if is_plain && position == 1 && operands[0].ty == variable.ty =>
                {
                    variable.changes |= variable.is_stored || block != 0;
                    (variable.is_stored, variable.known_in) = (true, Some(block));
                }
                // A phi could use a later block's cast before the survey has come to it.
                (Opcode::Cast(Cast::AddressSpace), Some(local))
                    if block == 0 && user.ty == TypeId::FLAT_POINTER && operand.ty != user.ty =>
                {
                    self.pointees[(local.0 - self.first_local) as usize] = Some(index as u32);
                }
                (Opcode::Call, _) if marks_lifetime(syntax, &operands[0]) => {}
                _ => variable.escapes = true,
            }
        }
    }
}

fn marks_lifetime(syntax: &Syntax<'_>, callee: &Operand) -> bool {
    let Term::Global(global) = callee.term else { return false };
    matches!(syntax[global].kind, GlobalKind::Declaration | GlobalKind::Undefined)
        && syntax[global].name.starts_with("llvm.lifetime.")
}

impl Lowering<'_, '_> {
    /// What stands for the address of a variable without a slot. Nothing looks at more than its type.
    pub(super) fn unused_address(&mut self, instruction: &Instruction) -> Result<Option<Lowered>> {
        let index = instruction.result.and_then(|local| self.locals.of_local(local));
        let Some(variable) = index.map(|it| self.locals.variables[it]).filter(|it| !it.has_slot())
        else {
            return Ok(None);
        };
        let ty = if let Opcode::Alloca(space) = instruction.opcode {
            self.count_scalars(variable.ty)?;
            self.types.intern(Type::Pointer(space))
        } else {
            self.operand(&self.syntax.operands(instruction.operands)[0])?;
            instruction.ty
        };
        Ok(Some(self.single(ty, Scalar::Constant(0))))
    }

    /// None if the pointer is not to such a variable.
    pub(super) fn load_local(
        &mut self,
        load: &Instruction,
        pointer: &Operand,
    ) -> Result<Option<Lowered>> {
        let Some(index) = self.locals.of(pointer) else { return Ok(None) };
        let variable = self.locals.variables[index];
        if !variable.has_slot() || variable.is_known(&self.graph, self.block) {
            self.operand(pointer)?;
            let undefined = || self.single(load.ty, Scalar::Constant(0));
            return Ok(Some(variable.value.unwrap_or_else(undefined)));
        }
        let place = self.place(load, pointer, load.ty)?;
        let value = match self.types.get(load.ty) {
            // Once the slot is promoted, the compiler sees where the pointer came from.
            Type::Pointer(space::GLOBAL | space::CONSTANT) => {
                let address = self.read(place, I64);
                self.single(load.ty, Scalar::Value(address))
            }
            _ => self.read_value(place, load.ty)?,
        };
        self.remember(index, value);
        Ok(Some(value))
    }

    /// Says whether the store is then done.
    pub(super) fn store_local(&mut self, pointer: &Operand, value: Lowered) -> Result<bool> {
        let Some(index) = self.locals.of(pointer) else { return Ok(false) };
        self.operand(pointer)?;
        self.remember(index, value);
        Ok(!self.locals.variables[index].has_slot())
    }

    fn remember(&mut self, index: usize, value: Lowered) {
        let variable = &mut self.locals.variables[index];
        (variable.known_in, variable.value) = (Some(self.block), Some(value));
    }
}
