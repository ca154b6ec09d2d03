//! One way through a rule: a choice for every shape, what is then assumed, and what must be shown.
//!
//! A path is walked from the start for each combination of choices, so nothing is ever undone.

use cranelift_isle::sema::RuleId;
use rustc_hash::FxHashMap;

use super::RuleSet;
use super::effects::Effects;
use super::values::{Record, Unknown, Val};
use crate::term::Term;

/// Why a path ends early.
#[derive(Debug)]
pub(super) enum Stop {
    /// These choices can't all be made.
    Impossible,
    /// Shapes don't fit. That is a fault, if the path can be taken.
    Malformed(String),
    /// Something has no contract.
    Unproved(String),
}

pub(super) type Step<T> = Result<T, Stop>;

pub(super) fn malformed<T>(message: impl Into<String>) -> Step<T> {
    Err(Stop::Malformed(message.into()))
}

/// Each choice so far, with how many options it had.
#[derive(Default)]
pub(super) struct Choices(Vec<(usize, usize)>);

impl Choices {
    /// The next path's, in depth-first order.
    pub fn next(mut self) -> Option<Self> {
        while let Some((chosen, options)) = self.0.pop() {
            if chosen + 1 < options {
                self.0.push((chosen + 1, options));
                return Some(self);
            }
        }
        None
    }
}

pub(super) struct Goal {
    /// How many of the path's facts it may use.
    pub facts: usize,
    pub truth: Term,
    /// What is wrong if it doesn't hold.
    pub fault: String,
}

pub(super) struct Path<'a> {
    pub set: &'a RuleSet,
    pub choices: Choices,
    choices_made: usize,
    decided: Vec<(Term, bool)>,
    variables: usize,
    pub unknowns: Vec<Unknown<'a>>,
    pub records: Vec<Record<'a>>,
    pub states: FxHashMap<&'a str, Val>,
    /// What states have become since the rule began.
    pub changed_states: FxHashMap<&'a str, Val>,
    pub facts: Vec<Term>,
    pub goals: Vec<Goal>,
    pub effects: Effects,
    /// Whether contracts are being shown, and not assumed.
    pub is_proving: bool,
    /// While a rule of higher priority is being ruled out, the condition under which it has matched so far.
    pub aside: Option<Term>,
    /// The rules of terms without contracts that the path has gone through.
    pub through: Vec<RuleId>,
}

impl<'a> Path<'a> {
    pub fn new(set: &'a RuleSet, choices: Choices) -> Self {
        let (decided, unknowns, records, states, changed_states, facts, goals, effects, through) =
            Default::default();
        Self {
            set,
            choices,
            choices_made: 0,
            decided,
            variables: 0,
            unknowns,
            records,
            states,
            changed_states,
            facts,
            goals,
            effects,
            is_proving: false,
            aside: None,
            through,
        }
    }

    pub fn choose(&mut self, options: usize) -> usize {
        if self.choices_made == self.choices.0.len() {
            self.choices.0.push((0, options));
        }
        self.choices_made += 1;
        self.choices.0[self.choices_made - 1].0
    }

    /// Takes each way on a path of its own.
    pub fn decide(&mut self, condition: &Term) -> bool {
        if let Some(bit) = condition.value() {
            return bit == 1;
        }
        if let Some((_, holds)) = self.decided.iter().find(|(earlier, _)| earlier == condition) {
            return *holds;
        }
        let holds = self.choose(2) == 1;
        self.facts.push(condition.eq(&Term::truth(holds)));
        self.decided.push((condition.clone(), holds));
        holds
    }

    pub fn variable(&mut self, width: u32) -> Term {
        self.variables += 1;
        Term::variable(&format!("v{}", self.variables), width)
    }

    pub fn assume(&mut self, fact: Term) -> Step<()> {
        let fact = self.aside.as_ref().map_or(fact.clone(), |so_far| so_far.implies(&fact));
        if fact.is(false) {
            return Err(Stop::Impossible);
        }
        self.facts.push(fact);
        Ok(())
    }

    /// Adds a condition of the rule that is being matched. Returns whether that may go on.
    pub fn given(&mut self, condition: Term) -> bool {
        let is_possible = !condition.is(false);
        match &mut self.aside {
            Some(so_far) => *so_far = so_far.and(&condition),
            None => self.facts.push(condition),
        }
        is_possible
    }

    pub fn must(&mut self, truth: Term, fault: impl FnOnce() -> String) -> Step<()> {
        match truth.value() {
            _ if self.aside.is_some() => {}
            Some(0) => return malformed(fault()),
            Some(_) => {}
            None => self.goals.push(Goal { facts: self.facts.len(), truth, fault: fault() }),
        }
        Ok(())
    }
}
