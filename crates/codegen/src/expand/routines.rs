//! The functions that the compiler brings along: the math library, and 128-bit division.
//!
//! Each is built when a kernel first uses it, and kept for the next.

use std::borrow::Cow;

use cranelift_codegen::ir::{Inst, Type};

use crate::ir::context::Context;
use crate::ir::edges::normalise;
use crate::ir::edit::{instructions, resolve_aliases};
use crate::ir::inline::{Body, Inliner};
use crate::ir::symbols::{Callee, Symbols};
use crate::module::reference_name;
use crate::{Error, GpuOp, MathFn, Mode, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Routine {
    Math { function: MathFn, ty: Type, approximate: bool },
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
        let calls = calls.collect();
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

/// A routine calls only GPU operations that the rules lower.
fn build(routine: Routine) -> Result<Body<'static>, Error> {
    let mut func = match routine {
        Routine::Math { function, ty, approximate } => {
            super::math::function(function, ty, approximate)
        }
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
