//! Proves that an allocated kernel does what its function does.
//!
//! It shares no logic with allocation. It reads the function and the finished instructions, and is
//! told only which instruction each item is or precedes. Two things are shown:
//!
//! 1. [`shape`]: the kernel is the function's instructions in order, on legal registers, and each
//!    vector move lies where EXEC is its lane block's mask.
//! 2. [`flow`]: on every path, each source holds the value that the function names. Scalars are
//!    followed on the wave's graph and vectors on the lane's.

mod flow;
mod names;
mod shape;

use amdgpu_isa::{self as isa, Gpu};

use super::emit::Origin;
use crate::ir::mir::allocated::{Item, Kernel};
use crate::ir::mir::verify::Verdict;
use crate::ir::mir::{self, Function};

#[derive(Clone, Copy)]
struct Subject<'a> {
    function: &'a Function,
    gpu: Gpu,
    kernel: &'a Kernel,
    origins: &'a [Origin],
}

pub(super) fn check(function: &Function, gpu: Gpu, kernel: &Kernel, origins: &[Origin]) -> Verdict {
    let subject = Subject { function, gpu, kernel, origins };
    shape::check(subject)?;
    flow::check(subject)
}

/// An operand of the function, and what it became.
type Pair = (mir::Operand, isa::Operand);

impl Subject<'_> {
    /// The results and the sources of an item that is one of the function's instructions.
    fn operands(&self, item: usize) -> (Vec<Pair>, Vec<Pair>) {
        let inst = &self.function.insts[self.origins[item].position as usize];
        let zip = |list, actual: &[isa::Operand]| {
            self.function.list(list).iter().copied().zip(actual.iter().copied()).collect()
        };
        match &self.kernel.items[item] {
            Item::Inst(actual) => (zip(inst.defs, &actual.defs), zip(inst.srcs, &actual.srcs)),
            Item::Pseudo { def, .. } => (zip(inst.defs, &[*def]), Vec::new()),
        }
    }

    fn blame(&self, item: usize, fault: impl std::fmt::Display) -> String {
        let (position, what) = (self.origins[item].position, &self.kernel.items[item]);
        format!("at instruction {position}, {fault}: `{what}`")
    }
}
