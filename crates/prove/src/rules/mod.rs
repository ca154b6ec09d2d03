//! Proves ISLE rules against their terms' contracts.

mod builtins;
mod clif;
mod concrete;
mod effects;
mod expression;
mod load;
mod machine;
mod matching;
mod path;
mod values;

use std::collections::BTreeSet;

use anyhow::Result;
use cranelift_isle::sema::{Rule, RuleId};

pub use self::concrete::{Datum, Trial};
pub use self::load::RuleSet;
use self::matching::Bindings;
use self::path::{Choices, Goal, Path, Stop};
pub use self::values::Type;
use crate::report::Verdict;
use crate::solver::{Answer, Example, Solver};
use crate::term::Term;

/// What became of a rule, and of the rules without contracts that it goes through.
pub struct Attempt {
    pub verdict: Verdict,
    /// Those on a path that can be taken. For a failure, those on the path that fails.
    pub through: BTreeSet<RuleId>,
    /// Those whose patterns fit on some path, whether or not that can be taken.
    pub approached: BTreeSet<RuleId>,
}

impl RuleSet {
    /// `None` if the rule's term has no contract.
    pub fn attempt(&self, rule: &Rule, solver: &mut Solver) -> Result<Option<Attempt>> {
        let name = self.term_name(rule.root_term);
        let Some(contract) = self.contracts.get(name) else { return Ok(None) };
        let (mut taken, mut approached) = (BTreeSet::new(), BTreeSet::new());
        let ended =
            |verdict, through| Ok(Some(Attempt { verdict, through, approached: BTreeSet::new() }));
        if contract.provides.is_empty() {
            return ended(
                Verdict::Unproved(format!("the contract of `{name}` promises nothing")),
                taken,
            );
        }
        let (mut choices, mut gap, mut is_undecided) = (Some(Choices::default()), None, false);
        while let Some(chosen) = choices {
            let (mut path, mut bindings) = (Path::new(self, chosen), Bindings::new());
            let outcome = path.prove(rule, contract, &mut bindings);
            if let Err(Stop::Malformed(fault)) = &outcome {
                path.goals.push(Goal {
                    facts: path.facts.len(),
                    truth: Term::truth(false),
                    fault: fault.clone(),
                });
            }
            for goal in path.goals.iter().filter(|_| !matches!(outcome, Err(Stop::Impossible))) {
                match solver.check(&[&path.facts[..goal.facts], &[goal.truth.not()]].concat())? {
                    Answer::Impossible => {}
                    Answer::Possible(example) => {
                        return ended(
                            path.failure(rule, &bindings, goal, &example),
                            path.through.iter().copied().collect(),
                        );
                    }
                    Answer::Unknown => {
                        return ended(Verdict::Unproved("the solver gave up".into()), taken);
                    }
                }
            }
            let rules: Vec<_> = path.through.iter().copied().chain([rule.id]).collect();
            match outcome {
                Err(Stop::Unproved(reason)) => gap = gap.or(Some(reason)),
                Ok(()) if rules.iter().any(|rule| !taken.contains(rule)) => {
                    approached.extend(&rules);
                    match solver.check(&path.facts)? {
                        Answer::Impossible => {}
                        Answer::Possible(_) => taken.extend(rules),
                        Answer::Unknown => is_undecided = true,
                    }
                }
                _ => {}
            }
            choices = path.choices.next().filter(|_| gap.is_none());
        }
        let verdict = match gap {
            Some(reason) => Verdict::Unproved(reason),
            None if taken.contains(&rule.id) => Verdict::Proved,
            None if is_undecided => {
                Verdict::Unproved("the solver found no input that meets its conditions".into())
            }
            None => Verdict::never_applies(),
        };
        Ok(Some(Attempt { verdict, through: taken, approached }))
    }
}

impl Path<'_> {
    fn failure(&self, rule: &Rule, bindings: &Bindings, goal: &Goal, example: &Example) -> Verdict {
        let set = self.set;
        let names = rule
            .vars
            .iter()
            .map(|variable| set.types.syms[variable.name.index()].as_str())
            .chain(["result"]);
        let mut states: Vec<_> =
            self.states.iter().map(|(name, value)| (*name, Some(value))).collect();
        states.sort_by_key(|(name, _)| *name);
        let variables = names
            .zip(bindings.iter().map(Option::as_ref))
            .chain(states.into_iter().filter(|(name, _)| !name.contains("offset")));
        let spell = |term: &Term| example.spell(term);
        let values = variables.filter_map(|(name, value)| {
            Some(format!("{name} = {}", self.describe(value?, &spell)?))
        });
        let through = self.through.iter().map(|&id| set.rule(id)).map(|it| {
            format!("through `{}` at {}", set.term_name(it.root_term), set.place(it.pos))
        });
        Verdict::Failed {
            fault: goal.fault.clone(),
            counterexample: values.chain(through).collect(),
        }
    }
}
