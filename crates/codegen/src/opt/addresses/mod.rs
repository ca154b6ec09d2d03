//! The passes that make addresses cheaper. Neither changes where an access goes.
//!
//! They leave flat accesses alone: the hardware picks the memory from the base, before it adds the
//! offset. They leave scratch alone too, whose offsets most GPUs can use only with a known sign.

pub(crate) mod share;
pub(crate) mod strength;

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{InstBuilder, Type, Value};

use crate::analysis::sums::{Extension, Term};
use crate::ir::edit::Emit;

/// `sum + term`, or only the term.
fn add_term(cursor: &mut FuncCursor, ty: Type, sum: Option<Value>, term: Term) -> Value {
    let value = cursor.func.dfg.resolve_aliases(term.value);
    let mut value = cursor.resize(ty, value, term.extension == Extension::Sign);
    if term.factor != 1 {
        let factor = cursor.integer(ty, term.factor);
        value = cursor.ins().imul(value, factor);
    }
    sum.map_or(value, |sum| cursor.ins().iadd(sum, value))
}

/// Pointers come first, so that each index is added to a base.
fn base_first(term: &Term) -> (bool, Value) {
    (term.extension != Extension::None || term.factor != 1, term.value)
}
