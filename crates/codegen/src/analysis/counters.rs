//! A loop's counters and the tests that end it, and from those how often it runs.
//!
//! The simplifier asks before it has been through a loop, so values here may still be aliases.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value};
use smallvec::SmallVec;

use super::graph::{Graph, Loop, Node};
use super::ranges::{Range, Ranges, transfer, width_of};
use crate::ir::edges::Edge;
use crate::ir::edit::{constant, definition};
use crate::ir::promises::NoWrap;
use crate::ir::symbols::Symbols;

/// How many of a loop's exits are looked at.
const MAX_EXITS: usize = 4;
/// How deep an expression may be for it to be evaluated in each iteration.
const MAX_DEPTH: u32 = 4;
/// How many iterations are taken one by one.
const MAX_STEPS: u32 = 256;
/// In how many iterations a test may go either way before the count is given up.
const MAX_UNDECIDED: u32 = 8;

/// Something that is true of two integers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub condition: IntCC,
    pub left: Value,
    pub right: Value,
}

impl Comparison {
    /// What is true when `inst` is an `icmp` with this outcome.
    pub fn of(func: &Function, inst: Inst, holds: bool) -> Option<Self> {
        let InstructionData::IntCompare { cond, args, .. } = func.dfg.insts[inst] else {
            return None;
        };
        let [left, right] = args.map(|arg| func.dfg.resolve_aliases(arg));
        width_of(func.dfg.value_type(left))?;
        Some(Self { condition: if holds { cond } else { cond.complement() }, left, right })
    }

    /// The same, with `value` on the left.
    pub fn about(self, value: Value) -> Option<Self> {
        let swapped = Self { condition: self.condition.swap_args(), left: value, right: self.left };
        if self.left == value { Some(self) } else { (self.right == value).then_some(swapped) }
    }

    /// The outcome of another comparison, if this one settles it.
    pub fn decides(self, other: Self) -> Option<bool> {
        let known = self.about(other.left).filter(|known| known.right == other.right)?;
        let (possible, wanted) = (outcomes(known.condition), outcomes(other.condition));
        if possible & wanted == 0 { Some(false) } else { (possible & !wanted == 0).then_some(true) }
    }
}

/// A bit for each way in which two integers can be ordered and satisfy `condition`: equal, or
/// below or above when signed and again when unsigned.
fn outcomes(condition: IntCC) -> u8 {
    use IntCC::*;
    match condition {
        Equal => 0b1_0000,
        SignedLessThan => 0b0_0011,
        SignedGreaterThan => 0b0_1100,
        UnsignedLessThan => 0b0_0101,
        UnsignedGreaterThan => 0b0_1010,
        _ => 0b1_1111 ^ outcomes(condition.complement()),
    }
}

/// A comparison that every iteration makes, and that ends the loop when it fails.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExitTest {
    pub stays: Comparison,
    /// The node that the loop is left for.
    pub exit: Node,
    /// Whether the branch tests nothing else.
    pub is_whole: bool,
}

pub(crate) fn exit_tests(func: &Function, graph: &Graph, lp: Loop) -> SmallVec<[ExitTest; 4]> {
    let mut tests = SmallVec::new();
    let exits = &graph.loops[lp].exits;
    // Tests stand at a loop's top or at its bottom.
    let ends = exits.iter().enumerate().filter(|&(i, _)| i < MAX_EXITS || i + 1 == exits.len());
    for (_, &exit) in ends {
        let tester = graph.nodes[exit].dominator;
        let Some((condition, leaves_if)) = graph.condition_into(func, exit) else { continue };
        let Some((inst, opcode)) = definition(func, condition) else { continue };
        if graph.nodes[tester].innermost_loop != Some(lp)
            || !graph.dominates(tester, graph.loops[lp].latch)
        {
            continue;
        }
        let mut add = |inst, is_whole| {
            let stays = Comparison::of(func, inst, !leaves_if);
            tests.extend(stays.map(|stays| ExitTest { stays, exit, is_whole }));
        };
        if opcode == if leaves_if { Opcode::Bor } else { Opcode::Band } {
            let parts = func.dfg.inst_args(inst).iter().filter_map(|&part| definition(func, part));
            parts.for_each(|(part, _)| add(part, false));
        } else {
            add(inst, true);
        }
    }
    tests
}

/// A parameter of a loop's header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recurrence {
    pub param: Value,
    /// Its value in the first iteration, and in the one after this.
    pub start: Value,
    pub next: Value,
}

pub(crate) fn recurrences(
    func: &Function,
    graph: &Graph,
    lp: Loop,
) -> impl Iterator<Item = Recurrence> {
    let passed = |edge: Edge| edge.values(func).map(|arg| func.dfg.resolve_aliases(arg));
    let [first, later] = graph.edges_into_header(lp).map(passed);
    let args = first.zip(later);
    let params = func.dfg.block_params(graph.header_block(lp)).iter();
    params.zip(args).map(|(&param, (start, next))| Recurrence { param, start, next })
}

/// A recurrence of the form `param op operand`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub inst: Inst,
    pub opcode: Opcode,
    pub operand: Value,
}

impl Recurrence {
    pub fn step(self, func: &Function) -> Option<Step> {
        let (inst, _) = definition(func, self.next)?;
        let InstructionData::Binary { opcode, args } = func.dfg.insts[inst] else { return None };
        match args.map(|arg| func.dfg.resolve_aliases(arg)) {
            [old, operand] if old == self.param => Some(Step { inst, opcode, operand }),
            [operand, old] if old == self.param && opcode == Opcode::Iadd => {
                Some(Step { inst, opcode, operand })
            }
            _ => None,
        }
    }

    /// What each iteration adds, if that is a constant.
    pub fn stride(self, func: &Function) -> Option<i64> {
        let step = self.step(func).filter(|step| step.opcode == Opcode::Iadd)?;
        constant(func, step.operand).filter(|&stride| stride != 0)
    }

    /// The values that it takes. `invariant` gives the range of a value that the loop doesn't change.
    pub(super) fn range(
        self,
        func: &Function,
        symbols: &Symbols,
        start: Range,
        bits: u32,
        tests: &[ExitTest],
        invariant: impl Fn(Value) -> Option<Range>,
    ) -> Range {
        let any = Range::of_width(bits);
        let of = |value| invariant(value).unwrap_or(any);
        let Some(Step { inst, opcode, operand }) = self.step(func) else { return any };
        let step = match opcode {
            Opcode::Iadd => of(operand),
            Opcode::Isub if of(operand).min > any.min => Range::exactly(0).subtract(of(operand)),
            Opcode::Ushr | Opcode::Sshr if start.min >= 0 => return Range::between(0, start.max),
            Opcode::Udiv | Opcode::Sdiv if start.min >= 0 && of(operand).min > 0 => {
                return Range::between(0, start.max);
            }
            _ => return any,
        };
        let kept_bits = super::ranges::low_mask(step.trailing_zeros().min(bits - 1));
        let aligned = any.meet(Range::with_bits(start.zeros & kept_bits, start.ones & kept_bits));
        // A falling counter is the complement of a rising one.
        let is_falling = step.min < 0;
        if is_falling && !step.is_within(any.min + 1, 0) {
            return aligned;
        }
        let mirror = |range: Range| if is_falling { range.not() } else { range };
        let start = mirror(start);
        let step = if is_falling { Range::exactly(0).subtract(step) } else { step };
        let never_wraps = symbols.promises.no_wrap[inst].contains(NoWrap::SIGNED);
        let mut greatest = never_wraps.then_some(any.max);
        for (tested, is_next) in [(self.param, false), (self.next, true)] {
            for stays in tests.iter().filter_map(|test| test.stays.about(tested)) {
                let condition =
                    if is_falling { stays.condition.swap_args() } else { stays.condition };
                // Complemented, the unsigned order starts among the negative numbers.
                let is_signed = condition != condition.unsigned() || condition == IntCC::NotEqual;
                let bound = mirror(of(stays.right));
                let is_fixed = invariant(stays.right).is_some();
                let limit = Limit { condition, bound, is_fixed, is_next };
                let found = limit.greatest(start, step).filter(|_| is_signed || !is_falling);
                let fits = |found: &i64| found.checked_add(step.max).is_some_and(|n| n <= any.max);
                // At the top, the last step is the one that gives the greatest value.
                let found = found.filter(|found| never_wraps || fits(found));
                let found = found.map(|last| match is_next {
                    true => last,
                    false => last.saturating_add(step.max).min(any.max).max(start.max),
                });
                greatest = greatest.into_iter().chain(found).min();
            }
        }
        greatest.map_or(aligned, |max| aligned.meet(mirror(Range::between(start.min, max))))
    }
}

/// A test of a rising counter.
struct Limit {
    condition: IntCC,
    bound: Range,
    /// Whether the bound is the same in every iteration.
    is_fixed: bool,
    /// Whether the counter is tested after its step.
    is_next: bool,
}

impl Limit {
    /// The greatest value from which the counter takes a step, as long as it doesn't wrap.
    fn greatest(&self, start: Range, step: Range) -> Option<i64> {
        let Self { condition, bound, is_fixed, is_next } = *self;
        let is_unsigned_safe = start.min >= 0 && bound.min >= 0;
        let passes = match condition {
            IntCC::SignedLessThan => bound.max.checked_sub(1)?,
            IntCC::SignedLessThanOrEqual => bound.max,
            IntCC::UnsignedLessThan if is_unsigned_safe => bound.max - 1,
            IntCC::UnsignedLessThanOrEqual if is_unsigned_safe => bound.max,
            IntCC::NotEqual if is_fixed && start.max.checked_add(is_next.into())? <= bound.min => {
                let stride = step.constant().filter(|&stride| stride > 0)?;
                let distance = bound.subtract(start);
                let hits = match distance.constant() {
                    Some(distance) => distance >= 0 && distance % stride == 0,
                    None => stride.count_ones() == 1 && distance.trailing_zeros() >= stride.ilog2(),
                };
                hits.then(|| bound.max.checked_sub(stride))??
            }
            _ => return None,
        };
        Some(if is_next { passes.max(start.max) } else { passes })
    }
}

/// How often one of a loop's tests lets it go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TripCount {
    /// It fails by the time that it has passed so often.
    pub passes: u32,
    /// Whether it never fails earlier.
    pub is_exact: bool,
}

impl ExitTest {
    /// None unless the test surely fails after at most `limit` passes.
    pub fn trip_count(
        self,
        func: &Function,
        symbols: &Symbols,
        graph: &Graph,
        ranges: &Ranges,
        lp: Loop,
        limit: u32,
    ) -> Option<TripCount> {
        let mut run = Run { func, symbols, graph, ranges, lp, counters: SmallVec::new() };
        let Comparison { condition, left, right } = self.stays;
        [left, right].into_iter().try_for_each(|value| run.gather(value, MAX_DEPTH))?;
        if let Some(passes) = run.count_directly(self.stays) {
            let passes = u32::try_from(passes).ok().filter(|&passes| passes <= limit)?;
            return Some(TripCount { passes, is_exact: true });
        }
        let mut undecided = 0;
        for passes in 0..=limit.min(MAX_STEPS) {
            match run.value(left).compare(condition, run.value(right)) {
                Some(false) => return Some(TripCount { passes, is_exact: undecided == 0 }),
                None if undecided == MAX_UNDECIDED => return None,
                outcome => undecided += u32::from(outcome.is_none()),
            }
            let next: SmallVec<[Range; 2]> =
                run.counters.iter().map(|(counter, _)| run.value(counter.next)).collect();
            if run.counters.iter().map(|(_, range)| range).eq(&next) {
                return None;
            }
            run.counters.iter_mut().zip(next).for_each(|((_, range), next)| *range = next);
        }
        None
    }
}

/// Runs the part of a loop that a test depends on, with ranges in place of numbers.
struct Run<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    graph: &'a Graph,
    ranges: &'a Ranges,
    lp: Loop,
    counters: SmallVec<[(Recurrence, Range); 2]>,
}

impl Run<'_> {
    /// Finds the counters that `value` is computed from. Fails if it depends on anything else that
    /// changes.
    fn gather(&mut self, value: Value, depth: u32) -> Option<()> {
        let Self { func, graph, lp, .. } = *self;
        width_of(func.dfg.value_type(value))?;
        if graph.is_invariant(func, lp, value) || self.counter(value).is_some() {
            return Some(());
        }
        if let Some((inst, opcode)) = definition(func, value) {
            let depth = depth.checked_sub(1).filter(|_| !opcode.can_load())?;
            let is_plain = !opcode.is_call() && func.dfg.inst_results(inst).len() == 1;
            is_plain.then_some(())?;
            return func.dfg.inst_args(inst).iter().try_for_each(|&arg| self.gather(arg, depth));
        }
        let counter = recurrences(func, graph, lp).find(|counter| counter.param == value)?;
        (self.counters.len() < self.counters.inline_size()).then_some(())?;
        self.counters.push((counter, self.ranges.of(func, counter.start)));
        self.gather(counter.next, MAX_DEPTH)
    }

    fn counter(&self, param: Value) -> Option<Range> {
        self.counters.iter().find(|(counter, _)| counter.param == param).map(|&(_, range)| range)
    }

    fn value(&self, value: Value) -> Range {
        let Self { func, symbols, graph, ranges, lp, .. } = *self;
        match definition(func, value) {
            _ if graph.is_invariant(func, lp, value) => ranges.of(func, value),
            Some((inst, _)) => {
                let bits = func.dfg.value_type(value).bits();
                transfer(func, symbols, inst, bits, |operand| self.value(operand))
            }
            None => self.counter(value).expect("every counter was gathered"),
        }
    }

    /// The count for a constant stride between constants, which may be too many steps to take.
    fn count_directly(&self, stays: Comparison) -> Option<i64> {
        use IntCC::*;
        let &[(counter, _)] = &self.counters[..] else { return None };
        let stays = stays.about(counter.param).or(stays.about(counter.next))?;
        let (stride, first) = (counter.stride(self.func)?, self.value(stays.left).constant()?);
        let bound = constant(self.func, stays.right)?;
        let is_plain = stays.condition != stays.condition.unsigned() || first.min(bound) >= 0;
        let end = match (stays.condition, stride.cmp(&0)) {
            (NotEqual, _) if bound.checked_sub(first)?.checked_rem(stride)? == 0 => bound,
            _ if !is_plain => return None,
            (SignedLessThan | UnsignedLessThan, Ordering::Greater) => bound,
            (SignedGreaterThan | UnsignedGreaterThan, Ordering::Less) => bound,
            (SignedLessThanOrEqual | UnsignedLessThanOrEqual, Ordering::Greater) => {
                bound.checked_add(1)?
            }
            (SignedGreaterThanOrEqual | UnsignedGreaterThanOrEqual, Ordering::Less) => {
                bound.checked_sub(1)?
            }
            _ => return None,
        };
        let distance = end.checked_sub(first)?.checked_mul(stride.signum())?;
        let passes = u64::try_from(distance).ok()?.div_ceil(stride.unsigned_abs()) as i64;
        // The value that fails the test must not have wrapped.
        let last = Range::exactly(passes.checked_mul(stride)?.checked_add(first)?);
        let fails = last.compare(stays.condition, Range::exactly(bound)) == Some(false);
        (fails && last.fits(self.func.dfg.value_type(counter.param).bits())).then_some(passes)
    }
}
