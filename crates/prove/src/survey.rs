//! Attempts every rule of a set, on all cores, and gives each its verdict.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use cranelift_isle::sema::{Expr, Pattern, Rule, TermId};

use crate::report::{Family, Finding, Verdict};
use crate::rules::{Attempt, RuleSet};
use crate::solver::Solver;

/// The files whose rules are about floats, other lanes, ordering or the ABI.
const NOT_INTEGER: &[&str] = &[
    "float",
    "float_division",
    "floats",
    "conversions",
    "matrix",
    "subgroup",
    "reductions",
    "memory_model",
    "loads_to_lds",
    "inputs",
    "calls",
];
/// Contracts are evaluated by recursion.
const STACK_BYTES: usize = 256 << 20;

/// Each thread has a solver of its own.
pub(crate) fn in_parallel<Job: Sync, Done: Send>(
    jobs: &[Job],
    work: impl Fn(&Job, &mut Solver) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut solver = Solver::default();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < jobs.len());
        let run = |index| {
            solver.start_afresh();
            Ok((index, work(&jobs[index], &mut solver)?))
        };
        indices.map(run).collect::<Result<Vec<_>>>()
    };
    let mut done = Vec::new();
    std::thread::scope(|scope| {
        let start =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        let threads = (0..std::thread::available_parallelism()?.get())
            .map(start)
            .collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().try_for_each(|thread| {
            thread.join().expect("no proof panics").map(|some| done.extend(some))
        })
    })?;
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, done)| done).collect())
}

/// `wanted` is given each rule's place and term. The rules that those go through are reported too.
pub fn survey(set: &RuleSet, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Result<Vec<Finding>> {
    let rules: Vec<_> = set.rules().collect();
    let is_wanted =
        |rule: &Rule| wanted(&format!("{} {}", set.place(rule.pos), set.term_name(rule.root_term)));
    let attempts = in_parallel(&rules, |rule, solver| match is_wanted(rule) {
        true => {
            solver.is_hasty = set.is_excused(rule);
            set.attempt(rule, solver)
        }
        false => Ok(None),
    })?;
    let finding = |(rule, attempt): (&&Rule, &Option<Attempt>)| {
        let verdict = match attempt {
            Some(attempt) => attempt.verdict.clone(),
            None => verdict_by_use(set, rule, rules.iter().copied().zip(&attempts)),
        };
        let (file, line) = set.line(rule.pos);
        let is_other = NOT_INTEGER
            .iter()
            .any(|stem| Path::new(file).file_stem().is_some_and(|it| it == *stem));
        let family =
            if is_other || names_floats(set, rule) { Family::Other } else { Family::Integer };
        let name = set.term_name(rule.root_term).to_owned();
        let is_shown = is_wanted(rule) || !matches!(verdict, Verdict::Unproved(_));
        is_shown.then(|| Finding {
            file: file.to_owned(),
            line,
            name,
            family,
            is_excused: set.is_excused(rule),
            verdict,
        })
    };
    Ok(rules.iter().zip(&attempts).filter_map(finding).collect())
}

/// A rule whose term has no contract is as good as the proofs that go through it.
fn verdict_by_use<'a>(
    set: &RuleSet,
    rule: &Rule,
    attempts: impl Iterator<Item = (&'a Rule, &'a Option<Attempt>)>,
) -> Verdict {
    let attempts: Vec<_> =
        attempts.filter_map(|(user, attempt)| Some((user, attempt.as_ref()?))).collect();
    let users = || attempts.iter().filter(|(_, attempt)| attempt.through.contains(&rule.id));
    let is_proved = |attempt: &Attempt| matches!(attempt.verdict, Verdict::Proved);
    match users().find(|(_, attempt)| matches!(attempt.verdict, Verdict::Failed { .. })) {
        Some((user, _)) => {
            Verdict::Unproved(format!("the rule at {} fails through it", set.place(user.pos)))
        }
        None if users().any(|(_, attempt)| is_proved(attempt)) => Verdict::Proved,
        None if attempts
            .iter()
            .any(|(_, attempt)| is_proved(attempt) && attempt.approached.contains(&rule.id)) =>
        {
            Verdict::never_applies()
        }
        None => Verdict::Unproved(format!(
            "`{}` has no contract, and no proof goes through this rule",
            set.term_name(rule.root_term)
        )),
    }
}

/// Whether a rule names a float instruction.
fn names_floats(set: &RuleSet, rule: &Rule) -> bool {
    fn in_pattern(pattern: &Pattern, test: &impl Fn(TermId) -> bool) -> bool {
        match pattern {
            Pattern::BindPattern(_, _, inner) => in_pattern(inner, test),
            Pattern::Term(_, term, _) if test(*term) => true,
            Pattern::Term(_, _, parts) | Pattern::And(_, parts) => {
                parts.iter().any(|part| in_pattern(part, test))
            }
            _ => false,
        }
    }
    fn in_expr(expr: &Expr, test: &impl Fn(TermId) -> bool) -> bool {
        match expr {
            Expr::Term(_, term, args) => test(*term) || args.iter().any(|arg| in_expr(arg, test)),
            Expr::Let { bindings, body, .. } => {
                bindings.iter().map(|(_, _, value)| value).chain([body]).any(|it| in_expr(it, test))
            }
            _ => false,
        }
    }
    let is_float = |term| {
        set.term_name(term)
            .strip_prefix("Op.")
            .is_some_and(|name| ["f16", "f32", "f64"].iter().any(|ty| name.contains(ty)))
    };
    rule.args.iter().any(|pattern| in_pattern(pattern, &is_float)) || in_expr(&rule.rhs, &is_float)
}
