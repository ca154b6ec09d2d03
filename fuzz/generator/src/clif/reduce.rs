//! Makes a failing case small.
//!
//! It tries one simplification after another, and keeps each that leaves a valid kernel with a
//! defined result and the same kind of failure.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{BlockArg, Function, Inst, InstBuilder, Value};
use cranelift_codegen::settings::{self, Flags};
use cranelift_codegen::{Context, verify_function};

use super::Case;
use crate::{Failure, Setup};

/// Returns the smallest case that was found in time to fail as `case` does.
pub fn reduce(case: &Case, failure: &Failure, patience: Duration) -> Case {
    let deadline = Instant::now() + patience;
    let mut reducer = Reducer { best: case.clone(), kind: &failure.kind };
    loop {
        reducer.shrink_launch();
        let mut progressed = false;
        let layout = &function_of(&reducer.best).layout;
        let insts: Vec<Inst> =
            layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
        for &inst in insts.iter().rev().take_while(|_| Instant::now() < deadline) {
            let edits = edits(function_of(&reducer.best), inst);
            progressed |= edits.into_iter().any(|edit| reducer.try_edit(inst, edit));
        }
        if !progressed {
            return reducer.best;
        }
    }
}

#[derive(Clone, Copy)]
enum Edit {
    Remove,
    /// Uses this value in place of the result.
    Forward(Value),
    Constant(i64),
    /// Always takes the branch's edge of this index.
    Jump(usize),
    Return,
}

fn edits(function: &Function, inst: Inst) -> Vec<Edit> {
    let dfg = &function.dfg;
    let opcode = dfg.insts[inst].opcode();
    let edges = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables).len();
    match *dfg.inst_results(inst) {
        _ if function.layout.inst_block(inst).is_none() => Vec::new(),
        _ if edges == 1 => vec![Edit::Return],
        _ if opcode.is_terminator() => (0..edges).map(Edit::Jump).collect(),
        [result] if !dfg.inst_args(inst).is_empty() => {
            let ty = dfg.value_type(result);
            let alike = dfg.inst_args(inst).iter().filter(|&&value| dfg.value_type(value) == ty);
            let mut edits = vec![Edit::Remove];
            edits.extend(alike.copied().map(Edit::Forward));
            if ty.is_int() && ty.bits() <= 64 || ty == F32 || ty == F64 {
                edits.extend([0, 1].map(Edit::Constant));
            }
            edits
        }
        _ => vec![Edit::Remove],
    }
}

struct Reducer<'a> {
    best: Case,
    kind: &'a str,
}

impl Reducer<'_> {
    fn shrink_launch(&mut self) {
        self.try_setup(Setup { registers: None, ..self.best.setup.clone() });
        self.try_setup(Setup { outlines: 0, ..self.best.setup.clone() });
        self.try_setup(Setup { workgroups: 1, ..self.best.setup.clone() });
        for workgroup_size in [1, 2, 3, 5, 9, 17, 33, 65] {
            if workgroup_size < self.best.setup.workgroup_size {
                self.try_setup(Setup { workgroup_size, ..self.best.setup.clone() });
            }
        }
    }

    fn try_setup(&mut self, setup: Setup) -> bool {
        let case = Case { setup, ..self.best.clone() };
        self.try_case(case.with_function(function_of(&case).clone()))
    }

    fn try_edit(&mut self, inst: Inst, edit: Edit) -> bool {
        let mut function = function_of(&self.best).clone();
        apply(&mut function, inst, edit);
        cleaned(function).is_some_and(|function| self.try_case(self.best.with_function(function)))
    }

    fn try_case(&mut self, case: Case) -> bool {
        let fails_alike = case.check().is_err_and(|failure| failure.kind == self.kind);
        let is_kept = fails_alike && (self.kind.contains("reference") || case.is_defined());
        if is_kept {
            self.best = case;
        }
        is_kept
    }
}

fn apply(function: &mut Function, inst: Inst, edit: Edit) {
    match edit {
        Edit::Remove => function.layout.remove_inst(inst),
        Edit::Forward(value) => {
            let result = function.dfg.first_result(inst);
            function.dfg.clear_results(inst);
            function.dfg.change_to_alias(result, value);
            function.layout.remove_inst(inst);
        }
        Edit::Constant(number) => {
            match function.dfg.value_type(function.dfg.first_result(inst)) {
                F32 => function.replace(inst).f32const(number as f32),
                F64 => function.replace(inst).f64const(number as f64),
                ty => function.replace(inst).iconst(ty, number),
            };
        }
        Edit::Jump(index) => {
            let dfg = &function.dfg;
            let edge =
                dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables)[index];
            let block = edge.block(&dfg.value_lists);
            let arguments: Vec<BlockArg> = edge.args(&dfg.value_lists).collect();
            function.replace(inst).jump(block, &arguments);
        }
        Edit::Return => {
            function.replace(inst).return_(&[]);
        }
    }
}

/// The function without unreachable and dead code, if it is valid.
fn cleaned(function: Function) -> Option<Function> {
    let flags = Flags::new(settings::builder());
    let mut context = Context::for_function(function);
    context.flowgraph();
    context.eliminate_unreachable_code(&flags).ok()?;
    context.remove_constant_phis(&flags).ok()?;
    let mut function = context.func;
    function.dfg.resolve_all_aliases();
    while remove_unused(&mut function) {}
    verify_function(&function, &flags).is_ok().then_some(function)
}

/// Removes the pure instructions whose results nobody uses, and says whether there were any.
fn remove_unused(function: &mut Function) -> bool {
    let (dfg, layout) = (&function.dfg, &function.layout);
    let mut insts: Vec<Inst> =
        layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
    let used: HashSet<Value> = insts.iter().flat_map(|&inst| dfg.inst_values(inst)).collect();
    insts.retain(|&inst| {
        let opcode = dfg.insts[inst].opcode();
        let is_pure = !(opcode.can_store() || opcode.can_trap() || opcode.is_call());
        is_pure
            && dfg.has_results(inst)
            && !dfg.inst_results(inst).iter().any(|it| used.contains(it))
    });
    insts.iter().for_each(|&inst| function.layout.remove_inst(inst));
    !insts.is_empty()
}

fn function_of(case: &Case) -> &Function {
    case.module.kernels()[0].function()
}
