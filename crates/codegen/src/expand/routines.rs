//! The functions that the compiler brings along: the math library, and 128-bit division.
//!
//! Each is built when a kernel first uses it, and kept for the next.

use crate::ir::edit::instructions;
use crate::ir::inline::{Body, Inliner};
use crate::ir::symbols::Symbols;
use crate::prepare::check;
use crate::prepare::link::Names;
use crate::{Error, GpuOp, Kernel, MathFn, Mode, Module};
use cranelift_codegen::ir::{Function, Inst, Type};
use cranelift_codegen::settings::Flags;
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Routine {
    Math { function: MathFn, ty: Type, approximate: bool },
    Divide128,
}

#[derive(Default)]
pub(crate) struct Routines(Vec<(Routine, Body<'static>)>);

impl Routines {
    /// Inlines every call of a math function.
    pub fn inline(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        kernel: &Kernel,
        flags: &Flags,
    ) -> Result<(), Error> {
        let approximate = kernel.has_mode(Mode::ApproximateMath);
        let calls = instructions(func).filter_map(|inst| {
            let GpuOp::Math(function) = symbols.op_of(func, inst)? else { return None };
            let ty = func.dfg.value_type(func.dfg.first_result(inst));
            Some((inst, Routine::Math { function, ty, approximate }))
        });
        let calls = calls.collect();
        self.inline_calls(func, symbols, calls, flags)
    }

    /// Inlines these calls, which take two `i128` and give their unsigned quotient and remainder.
    pub fn inline_divisions(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        calls: Vec<Inst>,
        flags: &Flags,
    ) -> Result<(), Error> {
        let calls = calls.into_iter().map(|call| (call, Routine::Divide128)).collect();
        self.inline_calls(func, symbols, calls, flags)
    }

    fn inline_calls(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        calls: Vec<(Inst, Routine)>,
        flags: &Flags,
    ) -> Result<(), Error> {
        let mut inliner = Inliner::default();
        for (call, routine) in calls.into_iter().rev() {
            let index = self.0.iter().position(|(built, _)| *built == routine);
            let index = index.unwrap_or(self.0.len());
            if index == self.0.len() {
                self.0.push((routine, build(routine, flags)?));
            }
            let _copies = inliner.inline(func, symbols, call, index, &self.0[index].1)?;
        }
        Ok(())
    }
}

fn build(routine: Routine, flags: &Flags) -> Result<Body<'static>, Error> {
    let mut func = match routine {
        Routine::Math { function, ty, approximate } => {
            super::math::function(function, ty, approximate)
        }
        Routine::Divide128 => Module::parse(include_str!("divide128.clif"))?.helpers.remove(0),
    };
    // Its instructions take the place of the call.
    func.srclocs.clear();
    if cfg!(debug_assertions) {
        check::verify(&func, flags)?;
    }
    let symbols = check::resolve(&func, &Names::default())?;
    Ok(Body { func: Cow::Owned(func), symbols })
}
