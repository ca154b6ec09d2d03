//! For each value, what is computed from it, so that facts spread in time linear in the function.

use crate::ir::edit::{branch_arguments, instructions};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Function, Inst, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum User {
    /// It is an operand of this instruction.
    Inst(Inst),
    /// A branch passes it to this block parameter.
    Param(Value),
}

const END: u32 = u32::MAX;

/// One linked list for each value, all in one array.
#[derive(Default)]
pub(crate) struct Uses {
    first: Vec<u32>,
    links: Vec<(User, u32)>,
}

impl Uses {
    /// The function must have no aliases.
    pub fn compute(&mut self, func: &Function) {
        self.reset(func);
        for inst in instructions(func) {
            for &value in func.dfg.inst_args(inst) {
                self.add(value, User::Inst(inst));
            }
            for (value, param) in branch_arguments(func, inst) {
                self.add(value, User::Param(param));
            }
        }
    }

    pub fn reset(&mut self, func: &Function) {
        self.links.clear();
        self.first.clear();
        self.first.resize(func.dfg.num_values(), END);
    }

    pub fn add(&mut self, value: Value, user: User) {
        let next = std::mem::replace(&mut self.first[value.index()], self.links.len() as u32);
        self.links.push((user, next));
    }

    pub fn users(&self, value: Value) -> impl Iterator<Item = User> {
        let first = self.links.get(self.first[value.index()] as usize);
        std::iter::successors(first, |link| self.links.get(link.1 as usize)).map(|link| link.0)
    }
}
