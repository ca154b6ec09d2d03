//! The passes from CLIF to CLIF, on either side of Cranelift's optimiser.
//!
//! They take a kernel as its author wrote it, and leave one function that the lowering rules cover:
//! no calls but GPU operations, vectors and `i128` only as bundles of dwords, only native atomics,
//! and an address space for every access. A pass runs only if checking saw what it deals with.

mod arithmetic;
mod atomics;
mod check;
mod dead_code;
mod edit;
mod inline;
mod int128;
mod lds_addresses;
mod link;
mod memory;
mod operations;
mod pointers;
mod routines;
mod slots;
mod symbols;
mod unroll;
mod uses;
mod vectors;
mod wide;

#[cfg(test)]
mod tests;

pub(crate) use edit::{Emit, resolve_aliases};
pub(crate) use link::Linker;
pub(crate) use pointers::{Pointers, Space};
pub(crate) use symbols::Symbols;

use crate::{Error, Kernel, OptLevel, Target};
use cranelift_codegen::Context;
use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Configurable, Flags};
use pointers::Origins;
use routines::Routines;
use uses::Uses;

/// What the passes keep between kernels.
pub(crate) struct Preparer {
    flags: Flags,
    routines: Routines,
    uses: Uses,
}

impl Default for Preparer {
    fn default() -> Self {
        let mut flags = settings::builder();
        flags.set("enable_verifier", "false").expect("Cranelift has this setting");
        Self { flags: Flags::new(flags), routines: Routines::default(), uses: Uses::default() }
    }
}

impl Preparer {
    /// Puts the kernel at `index` in `context.func`, ready for the optimiser.
    pub fn before_optimiser(
        &mut self,
        linker: &mut Linker,
        index: usize,
        target: Target,
        context: &mut Context,
    ) -> Result<Symbols, Error> {
        let (module, kernel) = (linker.module, &linker.module.kernels[index]);
        let optimise = linker.options.opt_level() != OptLevel::None;
        context.clear();
        let mut symbols = linker.link(index, &mut context.func, &self.flags)?;
        let needs = symbols.needs;
        let splits = needs.wide_types && wide::needs_splitting(&context.func);
        if needs.helpers || needs.stack || splits || needs.lds_apertures {
            self.clean_up(context)?;
        }
        if needs.narrow_stack {
            let origins = Origins::compute(&context.func, &symbols, module, kernel, &mut self.uses);
            slots::widen_addresses(&mut context.func, &mut symbols, &origins)?;
        }
        if optimise {
            self.promote_slots(context, &mut symbols);
            if !kernel.is_preoptimised() && unroll::has_work(&context.func, &symbols) {
                self.clean_up(context)?;
                unroll::run(&mut context.func, &symbols);
                // Indices that were counters are constants now.
                self.clean_up(context)?;
                self.promote_slots(context, &mut symbols);
            }
        }
        // Promoted slots may have become vectors.
        if splits || (needs.stack && symbols.needs.wide_types) {
            self.split_wide_types(context, &mut symbols, kernel, target)?;
        }
        operations::simplify(&mut context.func, &mut symbols, kernel, target);
        if needs.lds_apertures && optimise {
            resolve_aliases(&mut context.func);
            let origins = Origins::compute(&context.func, &symbols, module, kernel, &mut self.uses);
            lds_addresses::narrow(&mut context.func, &mut symbols, &origins);
        }
        if symbols.needs.routines {
            self.routines.inline(&mut context.func, &mut symbols, kernel, &self.flags)?;
        }
        if needs.stack || splits || needs.lds_apertures {
            dead_code::remove(&mut context.func, &symbols, &mut self.uses);
        }
        resolve_aliases(&mut context.func);
        Ok(symbols)
    }

    /// Finishes the optimised kernel at `index`, which has no aliases, and says where each of its
    /// accesses goes.
    pub fn after_optimiser(
        &mut self,
        linker: &mut Linker,
        index: usize,
        target: Target,
        func: &mut Function,
        symbols: &mut Symbols,
    ) -> Result<Pointers, Error> {
        let (module, kernel) = (linker.module, &linker.module.kernels[index]);
        if symbols.needs.atomics {
            let pointers = Pointers::compute(func, symbols, module, kernel, &mut self.uses);
            let hardware = atomics::Hardware { target, kernel, options: linker.options };
            atomics::expand(func, symbols, &pointers, &hardware)?;
        }
        // The optimiser's rules make some operations on vectors and `i128` anew.
        if symbols.needs.wide_types && wide::needs_splitting(func) {
            let order = edit::reverse_postorder(func);
            vectors::split(func, symbols, &order, target)?;
            int128::split(func, symbols, kernel, &order)?;
            dead_code::remove(func, symbols, &mut self.uses);
        }
        if symbols.needs.constant_operands {
            check::constant_operands(func, symbols)?;
        }
        Ok(Pointers::compute(func, symbols, module, kernel, &mut self.uses))
    }

    /// Drops unreachable blocks and trivial parameters, and leaves the graph and dominators valid.
    fn clean_up(&self, context: &mut Context) -> Result<(), Error> {
        resolve_aliases(&mut context.func);
        context.flowgraph();
        let result = context.eliminate_unreachable_code(&self.flags);
        let result = result.and_then(|()| context.remove_constant_phis(&self.flags));
        resolve_aliases(&mut context.func);
        result.map_err(|error| Error::internal(error).in_function(&context.func))
    }

    fn promote_slots(&mut self, context: &mut Context, symbols: &mut Symbols) {
        for _ in 0..slots::MAX_ROUNDS {
            if !(symbols.needs.stack && slots::promote(context, symbols, &mut self.uses)) {
                return;
            }
        }
    }

    fn split_wide_types(
        &mut self,
        context: &mut Context,
        symbols: &mut Symbols,
        kernel: &Kernel,
        target: Target,
    ) -> Result<(), Error> {
        let order = edit::reverse_postorder(&context.func);
        vectors::split(&mut context.func, symbols, &order, target)?;
        let divisions = int128::split(&mut context.func, symbols, kernel, &order)?;
        if !divisions.is_empty() {
            self.routines.inline_divisions(&mut context.func, symbols, divisions, &self.flags)?;
            self.clean_up(context)?;
            let order = edit::reverse_postorder(&context.func);
            int128::split(&mut context.func, symbols, kernel, &order)?;
        }
        Ok(())
    }
}
