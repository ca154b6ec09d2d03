//! The functions that the compiler brings along: the math library, and 128-bit division.
//!
//! Each is built when a kernel first uses it, and kept for the next.

use std::borrow::Cow;

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{Function, Inst, InstBuilder, Type, Value};
use rustc_hash::FxHashMap;

use crate::ir::context::Context;
use crate::ir::declare::{import, signature};
use crate::ir::edges::normalise;
use crate::ir::edit::{cursor_at, instructions, replace_inst, resolve_aliases};
use crate::ir::inline::{Body, Inliner};
use crate::ir::symbols::{Callee, Symbols};
use crate::module::reference_name;
use crate::{Error, GpuOp, MathFn, Mode, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Routine {
    Math { function: MathFn, ty: Type, approximate: bool },
    SineAndCosine(Type),
    Divide128,
}

#[derive(Default)]
pub(crate) struct Routines(Vec<(Routine, Body<'static>)>);

impl Routines {
    /// Inlines every call of a math function.
    pub fn run(&mut self, cx: &mut Context) -> Result<bool, Error> {
        let Context { func, symbols, kernel, .. } = cx;
        if !symbols.needs.routines {
            return Ok(false);
        }
        let approximate = kernel.has_mode(Mode::ApproximateMath);
        let calls = instructions(func).filter_map(|inst| {
            let GpuOp::Math(function) = symbols.op_of(func, inst)? else { return None };
            let ty = func.dfg.value_type(func.dfg.first_result(inst));
            Some((inst, Routine::Math { function, ty, approximate }))
        });
        let mut calls = calls.collect();
        pair_sines_with_cosines(func, &mut calls);
        self.inline_calls(cx, calls)
    }

    /// Inlines these calls, which take two `i128` and give their unsigned quotient and remainder.
    pub fn inline_divisions(&mut self, cx: &mut Context, calls: Vec<Inst>) -> Result<bool, Error> {
        self.inline_calls(cx, calls.into_iter().map(|call| (call, Routine::Divide128)).collect())
    }

    fn inline_calls(
        &mut self,
        cx: &mut Context,
        calls: Vec<(Inst, Routine)>,
    ) -> Result<bool, Error> {
        if calls.is_empty() {
            return Ok(false);
        }
        let mut inliner = Inliner::default();
        for (call, routine) in calls.into_iter().rev() {
            let index = self.0.iter().position(|(built, _)| *built == routine);
            let index = index.unwrap_or(self.0.len());
            if index == self.0.len() {
                self.0.push((routine, build(routine)?));
            }
            let _copies = inliner.inline(cx.func, cx.symbols, call, index, &self.0[index].1)?;
        }
        resolve_aliases(cx.func);
        normalise(cx.func, cx.graph);
        Ok(true)
    }
}

/// A call for a routine to take the place of. Its operands and results all have one type.
pub(super) fn call_with_two_results(cursor: &mut FuncCursor, operands: &[Value]) -> Inst {
    let ty = cursor.func.dfg.value_type(operands[0]);
    let routine = import(cursor.func, "routine", signature(&vec![ty; operands.len()], &[ty; 2]));
    cursor.ins().call(routine, operands)
}

/// Where a block takes both of one angle, puts one call in the place of the two.
fn pair_sines_with_cosines(func: &mut Function, calls: &mut Vec<(Inst, Routine)>) {
    let mut waiting = FxHashMap::default();
    for index in 0..calls.len() {
        let (
            call,
            Routine::Math { function: function @ (MathFn::Sin | MathFn::Cos), ty, approximate },
        ) = calls[index]
        else {
            continue;
        };
        if !(ty == F64 || ty == F32 && !approximate) {
            continue;
        }
        let (place, is_sine) =
            ((func.layout.inst_block(call), func.dfg.inst_args(call)[0]), function == MathFn::Sin);
        let Some(earlier) = waiting.remove(&(place, !is_sine)) else {
            waiting.insert((place, is_sine), index);
            continue;
        };
        let first = calls[earlier].0;
        let joint = call_with_two_results(&mut cursor_at(func, first), &[place.1]);
        calls[earlier] = (joint, Routine::SineAndCosine(ty));
        let both = [0, 1].map(|index| func.dfg.inst_results(joint)[index]);
        replace_inst(func, first, &[both[usize::from(is_sine)]]);
        replace_inst(func, call, &[both[usize::from(!is_sine)]]);
    }
    calls.retain(|&(call, _)| func.layout.inst_block(call).is_some());
}

/// A routine calls only GPU operations that the rules lower.
fn build(routine: Routine) -> Result<Body<'static>, Error> {
    let mut func = match routine {
        Routine::Math { function, ty, approximate } => {
            super::math::function(function, ty, approximate)
        }
        Routine::SineAndCosine(ty) => super::math::sine_and_cosine(ty),
        Routine::Divide128 => Module::parse(include_str!("divide128.clif"))?.helpers.remove(0),
    };
    // Its instructions take the place of the call.
    func.srclocs.clear();
    let mut symbols = Symbols::default();
    for (callee, declared) in &func.dfg.ext_funcs {
        let op = GpuOp::from_name(&reference_name(&declared.name, &func.params));
        symbols.callees[callee] = op.map(Callee::Op);
    }
    Ok(Body { func: Cow::Owned(func), symbols })
}
