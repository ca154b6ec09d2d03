//! Decides whether some truths can all hold.
//!
//! Products and quotients of variables are too much for a solver that works bit by bit. So a query
//! with those is also put in two weaker ways, of which only the answer "no" counts.

mod bits;
mod integers;
mod process;
mod query;

use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashMap;

use self::process::{Process, Reply};
pub use self::query::{Example, Query};
use crate::term::{Op, Term};

/// Each way is tried briefly before any is tried at length.
const PATIENCE: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_secs(2), Duration::from_secs(60)];

pub enum Answer {
    Impossible,
    Possible(Example),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// Products and quotients are unknown functions, with a few laws.
    Opaque,
    /// Polynomials over the integers.
    Integers,
    Exact,
}

#[derive(Default)]
pub struct Solver {
    process: Option<Process>,
    /// The digests of queries that were impossible. Many paths end in the same one.
    refuted: rustc_hash::FxHashSet<u128>,
    /// The way that settled the last query. The next is often much like it.
    rescuer: Option<Encoding>,
    /// Whether only counterexamples that are quick to find are of interest.
    pub is_hasty: bool,
}

impl Solver {
    /// Fails if there is no solver.
    pub fn version() -> Result<String> {
        process::version()
    }

    /// What worked for other rules is no guide to the next.
    pub fn start_afresh(&mut self) {
        (self.rescuer, self.is_hasty) = (None, false);
    }

    pub fn check(&mut self, truths: &[Term]) -> Result<Answer> {
        let query = Query::new(truths);
        let whole = Term::all(query.truths.iter().cloned());
        if whole.is(false) || self.refuted.contains(&whole.digest()) {
            return Ok(Answer::Impossible);
        }
        if let Some(example) = query.example(FxHashMap::default()) {
            return Ok(Answer::Possible(example));
        }
        let parts = Term::parts(&query.truths);
        let mut encodings = match parts.iter().any(bits::is_nonlinear) {
            true => vec![Encoding::Opaque, Encoding::Integers, Encoding::Exact],
            false => vec![Encoding::Exact, Encoding::Integers],
        };
        encodings.sort_by_key(|&encoding| Some(encoding) != self.rescuer);
        for patience in PATIENCE.into_iter().take(if self.is_hasty { 1 } else { PATIENCE.len() }) {
            if patience == PATIENCE[1]
                && let Some(answer) = self.by_amounts(&query, &parts)?
            {
                return Ok(answer);
            }
            for encoding in encodings.clone() {
                let script = match encoding {
                    Encoding::Integers => integers::script(&query.truths),
                    _ => bits::script(&query.truths, &parts, encoding == Encoding::Opaque),
                };
                let reply = self.ask(&script, &parts, patience)?;
                match reply {
                    Reply::Unsatisfiable => {
                        self.refuted.insert(whole.digest());
                        self.rescuer = Some(encoding);
                        return Ok(Answer::Impossible);
                    }
                    Reply::Model(values) => match query.example(values) {
                        Some(example) => return Ok(Answer::Possible(example)),
                        None => encodings.retain(|&other| other != encoding),
                    },
                    Reply::Unknown => {}
                }
            }
        }
        Ok(Answer::Unknown)
    }

    /// Shifts by variables are slow to solve, and each amount alone is quick.
    fn by_amounts(&mut self, query: &Query, parts: &[Term]) -> Result<Option<Answer>> {
        let Some(shift) = parts.iter().find(|part| is_shift(part)) else { return Ok(None) };
        let (amount, width) = (&shift.args()[1], i128::from(shift.width()));
        for case in 0..=width {
            let is_case = if case < width {
                amount.eq(&amount.like(case))
            } else {
                amount.below(&amount.like(width)).not()
            };
            let (fixed, mut done) = (
                shift.args()[0].binary(shift.op().clone(), &amount.like(case)),
                FxHashMap::default(),
            );
            done.insert(shift.clone(), fixed);
            let truths: Vec<_> = query
                .truths
                .iter()
                .map(|truth| truth.substitute(&|_| None, &mut done))
                .chain([is_case])
                .collect();
            self.is_hasty = true;
            let answer = self.check(&truths);
            self.is_hasty = false;
            match answer? {
                Answer::Impossible => {}
                Answer::Possible(example) => {
                    return Ok(query.example(example.0).map(Answer::Possible));
                }
                Answer::Unknown => return Ok(None),
            }
        }
        Ok(Some(Answer::Impossible))
    }

    fn ask(&mut self, script: &str, parts: &[Term], patience: Duration) -> Result<Reply> {
        let mut process = self.process.take().map_or_else(Process::start, Ok)?;
        let reply = process.ask(script, parts, patience)?;
        // One that may still be thinking is dropped, which kills it.
        self.process = (!matches!(reply, Reply::Unknown)).then_some(process);
        Ok(reply)
    }
}

/// Those by constants are no longer shifts.
fn is_shift(term: &Term) -> bool {
    matches!(term.op(), Op::Shl | Op::Lshr | Op::Ashr)
}

/// What a term is called in a script.
fn name(term: &Term) -> String {
    format!("t{:x}", term.digest() as u64)
}
