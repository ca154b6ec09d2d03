//! Proves the transfer functions of ranges and known bits, from their Rust source.
//!
//! Each theorem says that if the operands' ranges have some numbers, the result's range has the
//! result of those numbers.

mod claims;
mod interpreter;
mod source;
mod standard;
mod theorems;
mod values;

use anyhow::Result;

use self::interpreter::Interpreter;
use self::source::Source;
use self::theorems::{Case, Theorem};
use crate::report::{Family, Finding, Verdict};
use crate::rules::RuleSet;
use crate::solver::{Answer, Solver};
use crate::survey::in_parallel;

/// The first reads another lane. The next two take the solver minutes. The others multiply, divide
/// or shift bounds, which is beyond it.
const EXCUSED: &[&str] = &[
    "after(v_readfirstlane_b32)",
    "Range::new",
    "Range::min_unsigned",
    "Range::multiply",
    "Range::high_product",
    "Range::divide_signed",
    "Range::divide_unsigned",
    "Range::remainder_signed",
    "Range::shift_left",
    "Range::shift_right_signed",
    "Range::shift_right_unsigned",
];

/// `wanted` is given each function's file and name.
pub fn prove_transfer_functions(
    set: &RuleSet,
    wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Vec<Finding>> {
    thread_local! {
        // Syntax trees can't be shared between threads.
        static SOURCE: Result<Source> = Source::parse();
    }
    let findings = in_parallel(&Theorem::all(), |theorem, solver| {
        SOURCE.with(|source| {
            let source = source.as_ref().map_err(|error| anyhow::anyhow!("{error}"))?;
            let (function, name) = (source.functions.get(theorem.function()), theorem.name());
            let (file, line) = function.map_or(("crates/codegen", 0), |it| {
                (it.file, it.signature.ident.span().start().line)
            });
            let is_excused = EXCUSED.contains(&name.as_str());
            solver.is_hasty = is_excused;
            let verdict = if wanted(&format!("{file}:{line} {name}")) {
                attempt(theorem, source, set, solver)?
            } else {
                None
            };
            Ok(verdict.map(|verdict| Finding {
                file: file.into(),
                line,
                name,
                family: Family::Transfer,
                is_excused,
                verdict,
            }))
        })
    })?;
    Ok(findings.into_iter().flatten().collect())
}

/// `None` if the function claims nothing.
fn attempt(
    theorem: &Theorem,
    source: &Source,
    set: &RuleSet,
    solver: &mut Solver,
) -> Result<Option<Verdict>> {
    let (mut number, mut count, mut has_goals) = (0, 1, false);
    while number < count {
        let machine = Interpreter {
            source,
            subject: theorem.function(),
            hints: Vec::new(),
            facts: Vec::new(),
            variables: 0,
        };
        let mut case = Case { machine, set, number, count: 1, shown: Vec::new() };
        let goals = match theorem.state(&mut case) {
            Ok(goals) => goals,
            Err(error) => return Ok(Some(Verdict::Unproved(error.to_string()))),
        };
        for goal in &goals {
            match solver.check(&[&case.machine.facts[..], &[goal.not()]].concat())? {
                Answer::Impossible => has_goals = true,
                Answer::Unknown => return Ok(Some(Verdict::Unproved("the solver gave up".into()))),
                Answer::Possible(example) => {
                    let spell = |(label, terms): &(String, Vec<_>)| {
                        terms
                            .iter()
                            .fold(label.clone(), |line, term| line + " " + &example.spell(term))
                    };
                    let counterexample = case.shown.iter().map(spell).collect();
                    return Ok(Some(Verdict::Failed {
                        fault: "what it gives may not hold of the result".into(),
                        counterexample,
                    }));
                }
            }
        }
        (number, count) = (number + 1, case.count);
    }
    Ok(has_goals.then_some(Verdict::Proved))
}
