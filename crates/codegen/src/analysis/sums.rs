//! An address as a sum of scaled values and a constant.
//!
//! Two addresses with the same terms are a known distance apart. An extension is moved in through
//! 32-bit arithmetic that doesn't wrap, by a promise or by its ranges, so that `a[i + 1]` has the
//! terms of `a[i]`.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Subject;
use super::graph::Loop;
use super::ranges::Range;
use crate::GpuOp;
use crate::ir::edit::{constant, definition};
use crate::ir::promises::NoWrap;
use crate::sort::SortCompactly;

/// How many instructions are looked through for one address.
const MAX_STEPS: u32 = 32;

/// How a value is brought to the width of the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Extension {
    /// It is as wide, or wider.
    None,
    Sign,
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term {
    pub value: Value,
    pub extension: Extension,
    pub factor: i64,
}

impl Term {
    pub fn whole(value: Value) -> Self {
        Self { value, extension: Extension::None, factor: 1 }
    }
}

pub(crate) type Terms = SmallVec<[Term; 4]>;

/// A sum of sorted terms and a constant, modulo the width of its type.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sum {
    pub terms: Terms,
    pub offset: i64,
}

impl Sum {
    /// The finest form of `whole`, as an `i32` or an `i64`.
    pub fn of(subject: Subject, ty: Type, whole: Term) -> Self {
        Expansion::run(subject, ty, whole, None)
    }

    /// Takes apart only what mixes values that the loop changes with others.
    pub fn split_by_loop(subject: Subject, ty: Type, whole: Term, lp: Loop) -> Self {
        Expansion::run(subject, ty, whole, Some(lp))
    }
}

struct Expansion<'a> {
    subject: Subject<'a>,
    is_wide: bool,
    /// What this loop doesn't change stays whole.
    within: Option<Loop>,
    steps_left: u32,
    terms: Terms,
    offset: i64,
}

impl<'a> Expansion<'a> {
    fn run(subject: Subject<'a>, ty: Type, whole: Term, within: Option<Loop>) -> Sum {
        let (is_wide, terms) = (ty == I64, Terms::new());
        let mut this = Self { subject, is_wide, within, steps_left: MAX_STEPS, terms, offset: 0 };
        this.add(whole);
        let Self { mut terms, offset, .. } = this;
        let wrap = |number: i64| if is_wide { number } else { (number as i32).into() };
        terms.sort_compactly();
        terms.dedup_by(|later, earlier| {
            let is_same = (later.value, later.extension) == (earlier.value, earlier.extension);
            earlier.factor = earlier.factor.wrapping_add(if is_same { later.factor } else { 0 });
            is_same
        });
        terms.iter_mut().for_each(|term| term.factor = wrap(term.factor));
        terms.retain(|term| term.factor != 0);
        Sum { terms, offset: wrap(offset) }
    }

    fn range(&self, value: Value) -> Range {
        self.subject.ranges.of(self.subject.func, value)
    }

    fn add(&mut self, mut term: Term) {
        let Subject { func, graph, .. } = self.subject;
        term.value = func.dfg.resolve_aliases(term.value);
        if let Some(number) = self.number(term.value, term.extension) {
            self.offset = self.offset.wrapping_add(number.wrapping_mul(term.factor));
            return;
        }
        // One spelling for a value whose extensions agree.
        if term.extension == Extension::Sign && self.range(term.value).min >= 0 {
            term.extension = Extension::Zero;
        }
        let is_opaque = self.steps_left == 0
            || self.within.is_some_and(|lp| graph.is_invariant(func, lp, term.value));
        self.steps_left = self.steps_left.saturating_sub(1);
        let parts = definition(func, term.value).filter(|_| !is_opaque);
        if parts.and_then(|(inst, _)| self.add_parts(inst, term)).is_none() {
            self.terms.push(term);
        }
    }

    /// Adds a value that is known only here not to be negative. Only a constant inside it is worth
    /// the loss of that knowledge.
    fn add_non_negative(&mut self, term: Term) -> Option<()> {
        let func = self.subject.func;
        let (inst, _) = definition(func, term.value)?;
        constant(func, *func.dfg.inst_args(inst).get(1)?)?;
        let extension =
            if term.extension == Extension::None { term.extension } else { Extension::Sign };
        self.add_parts(inst, Term { extension, ..term })
    }

    fn number(&self, value: Value, extension: Extension) -> Option<i64> {
        let (func, number) = (self.subject.func, constant(self.subject.func, value)?);
        let unsigned = || Range::exactly(number).unsigned(func.dfg.value_type(value).bits()).min;
        Some(if extension == Extension::Zero { unsigned() } else { number })
    }

    /// Fails, before it has added anything, if the term must stay whole.
    fn add_parts(&mut self, inst: Inst, term: Term) -> Option<()> {
        let Subject { func, symbols, .. } = self.subject;
        let (opcode, [left, right]) = match func.dfg.insts[inst] {
            InstructionData::Binary { opcode, args } => (opcode, args),
            InstructionData::Unary { opcode, arg } => return self.add_resized(opcode, arg, term),
            InstructionData::Call { func_ref, .. } if symbols.op(func_ref) == GpuOp::AtMost => {
                let value = func.dfg.inst_args(inst)[0];
                let narrow = match func.dfg.insts[definition(func, value)?.0] {
                    InstructionData::Unary { opcode: Opcode::Uextend, arg } => arg,
                    _ => value,
                };
                let largest = Range::of_width(func.dfg.value_type(narrow).bits()).max;
                self.range(term.value).is_within(0, largest).then_some(())?;
                let extension = if narrow == value { term.extension } else { Extension::Zero };
                return self.add_non_negative(Term { value: narrow, extension, ..term });
            }
            _ => return None,
        };
        let extension = term.extension_of_operands(self.subject, inst)?;
        let part = |value, factor: i64| Term {
            value,
            extension,
            factor: term.factor.wrapping_mul(factor),
        };
        match opcode {
            Opcode::Iadd | Opcode::Bor => self.add(part(right, 1)),
            // A difference of addresses is no address, so it stays whole.
            Opcode::Isub if self.range(right).fits(48) => self.add(part(right, -1)),
            Opcode::Imul => {
                return self.number(right, extension).map(|by| self.add(part(left, by)));
            }
            Opcode::Ishl => {
                let by = constant(func, right)? & i64::from(func.dfg.value_type(left).bits() - 1);
                self.add(part(left, 1 << by));
                return Some(());
            }
            _ => return None,
        }
        self.add(part(left, 1));
        Some(())
    }

    fn add_resized(&mut self, opcode: Opcode, value: Value, term: Term) -> Option<()> {
        let func = self.subject.func;
        let from = func.dfg.value_type(value);
        let extension = match (opcode, term.extension) {
            (Opcode::Uextend | Opcode::Sextend, _) if !self.is_wide && from == I32 => {
                Extension::None
            }
            (Opcode::Uextend, _) => Extension::Zero,
            (Opcode::Sextend, Extension::None | Extension::Sign) => Extension::Sign,
            (Opcode::Ireduce, Extension::None) if from == I64 => Extension::None,
            _ => return None,
        };
        let is_non_negative = self.range(term.value).is_within(0, Range::of_width(from.bits()).max);
        let inner = Term { value, extension, ..term };
        if !is_non_negative || self.range(value).min >= 0 || self.add_non_negative(inner).is_none()
        {
            self.add(inner);
        }
        Some(())
    }
}

impl Term {
    /// How to extend the operands of `inst`, which defines the value, for the same result. An
    /// extension distributes over arithmetic that doesn't wrap in the extension's sense.
    pub fn extension_of_operands(self, subject: Subject, inst: Inst) -> Option<Extension> {
        let Subject { func, symbols, ranges, .. } = subject;
        let InstructionData::Binary { opcode, args } = func.dfg.insts[inst] else { return None };
        let (promise, range) = (symbols.promises.no_wrap[inst], |value| ranges.of(func, value));
        match opcode {
            Opcode::Bor => {
                let is_sum = promise.is_all() || !range(args[0]).zeros & !range(args[1]).zeros == 0;
                return is_sum.then_some(self.extension);
            }
            Opcode::Iadd | Opcode::Isub | Opcode::Imul | Opcode::Ishl => {}
            _ => return None,
        }
        let wants = |extension| self.extension == extension || range(self.value).min >= 0;
        if self.extension == Extension::None {
            return Some(Extension::None);
        } else if promise.contains(NoWrap::SIGNED) && wants(Extension::Sign) {
            return Some(Extension::Sign);
        }
        let (bits, [first, second]) = (func.dfg.value_type(self.value).bits(), args.map(range));
        let exact = match opcode {
            Opcode::Iadd => first.add(second),
            Opcode::Isub => first.subtract(second),
            Opcode::Imul => first.multiply(second),
            _ => first.shift_left(second.and(Range::exactly(i64::from(bits) - 1))),
        };
        if exact.fits(bits) && wants(Extension::Sign) {
            return Some(Extension::Sign);
        }
        let stays_unsigned = first.min.min(second.min) >= 0 && exact.is_within(0, (1 << bits) - 1);
        let stays = promise.contains(NoWrap::UNSIGNED) || stays_unsigned;
        (stays && wants(Extension::Zero)).then_some(Extension::Zero)
    }
}
