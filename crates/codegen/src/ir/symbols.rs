//! What a function's calls and symbols refer to, so that no later pass looks at a name.

use super::promises::Promises;
use crate::GpuOp;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{FuncRef, Function, GlobalValue, Inst, InstructionData, Type};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Op(GpuOp),
    /// An index among the module's kernels, its helpers, and then the compiler's own.
    Function(usize),
}

/// What a `symbol_value` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// An operation with no operands. As a symbol it is cheaper to look at than as a call.
    Input(GpuOp),
    /// The address of the module's variable with this index.
    Variable(usize),
}

impl Symbol {
    pub fn input(self) -> Option<GpuOp> {
        if let Self::Input(op) = self { Some(op) } else { None }
    }

    pub fn variable(self) -> Option<usize> {
        if let Self::Variable(index) = self { Some(index) } else { None }
    }
}

/// Which passes a function may need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub helpers: bool,
    /// Function pointers or `%printf`, for which the compiler makes helpers.
    pub own_helpers: bool,
    /// It is one of the functions of a kernel that has real calls.
    pub calls: bool,
    pub is_callee: bool,
    /// It is compiled for the sanitizer.
    pub sanitizer: bool,
    pub dynamic_stack: bool,
    pub saves_stack: bool,
    pub exits: bool,
    pub stack: bool,
    /// `stack_addr.i32`.
    pub narrow_stack: bool,
    /// Vectors, `i128` or `f128`.
    pub wide_types: bool,
    pub lds_apertures: bool,
    pub routines: bool,
    pub atomics: bool,
    pub buffers: bool,
    pub loads_to_lds: bool,
    pub constant_operands: bool,
    /// Operations that are a few others, which `expand/operations.rs` writes out.
    pub composites: bool,
}

impl Needs {
    pub fn include(&mut self, other: Self) {
        self.helpers |= other.helpers;
        self.dynamic_stack |= other.dynamic_stack;
        self.saves_stack |= other.saves_stack;
        self.exits |= other.exits;
        self.stack |= other.stack;
        self.narrow_stack |= other.narrow_stack;
        self.wide_types |= other.wide_types;
        self.lds_apertures |= other.lds_apertures;
        self.routines |= other.routines;
        self.atomics |= other.atomics;
        self.buffers |= other.buffers;
        self.loads_to_lds |= other.loads_to_lds;
        self.composites |= other.composites;
        self.constant_operands |= other.constant_operands;
    }
}

/// Covers the references that instructions use; a function may declare others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbols {
    pub(crate) callees: SecondaryMap<FuncRef, Option<Callee>>,
    pub(crate) globals: SecondaryMap<GlobalValue, Option<Symbol>>,
    pub(crate) needs: Needs,
    pub(crate) promises: Promises,
    /// The operations that passes have declared.
    imports: SmallVec<[(GpuOp, FuncRef); 8]>,
}

impl Symbols {
    /// The operation that a prepared function calls through `callee`.
    pub fn op(&self, callee: FuncRef) -> GpuOp {
        match self.callees[callee] {
            Some(Callee::Op(op)) => op,
            _ => unreachable!("a prepared function calls only GPU operations"),
        }
    }

    /// The operation that `inst` calls, if it is such a call.
    pub fn op_of(&self, func: &Function, inst: Inst) -> Option<GpuOp> {
        match self.callee_of(func, inst)? {
            Callee::Op(op) => Some(op),
            Callee::Function(_) => None,
        }
    }

    /// The same, or the input whose `symbol_value` it is.
    pub fn operation(&self, func: &Function, inst: Inst) -> Option<GpuOp> {
        match func.dfg.insts[inst] {
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                self.symbol(global_value).input()
            }
            _ => self.op_of(func, inst),
        }
    }

    /// What a `symbol_value` of a prepared function gives. It has no offset.
    pub fn symbol(&self, global: GlobalValue) -> Symbol {
        self.globals[global].expect("linking resolved every symbol in use")
    }

    pub(crate) fn callee_of(&self, func: &Function, inst: Inst) -> Option<Callee> {
        match func.dfg.insts[inst] {
            InstructionData::Call { func_ref, .. } => self.callees[func_ref],
            _ => None,
        }
    }

    /// A reference to `op` with these types, for a pass that emits a call to it.
    pub fn import(
        &mut self,
        func: &mut Function,
        op: GpuOp,
        params: &[Type],
        result: Option<Type>,
    ) -> FuncRef {
        let same_op = self.imports.iter().filter(|(imported, _)| *imported == op);
        let mut callees = same_op.map(|&(_, callee)| callee);
        if let Some(callee) = callees.find(|&f| crate::gpu::has_types(func, f, params, result)) {
            return callee;
        }
        drop(callees);
        let callee = op.declare(func, params, result);
        self.callees[callee] = Some(Callee::Op(op));
        self.imports.push((op, callee));
        callee
    }
}
