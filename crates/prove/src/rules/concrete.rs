//! Evaluates contracts on given values, so that tests can hold them against what they describe.

use anyhow::{Result, anyhow, bail};
use cranelift_isle::ast::{Def, SpecExpr};
use cranelift_isle::{lexer::Lexer, parser};

use super::RuleSet;
use super::matching::scope_of;
use super::path::{Choices, Path, Step, Stop};
use super::values::{Type, Val};
use crate::solver::Query;
use crate::term::Term;

/// A value without variables.
#[derive(Clone, Debug)]
pub enum Datum {
    Bits(Term),
    Type(Type),
    Variant(String, Vec<Datum>),
    /// Of a model, with some of its fields.
    Record(&'static str, Vec<(&'static str, Datum)>),
}

impl From<i64> for Datum {
    fn from(number: i64) -> Self {
        Self::Bits(Term::number(64, number.into()))
    }
}

impl From<bool> for Datum {
    fn from(holds: bool) -> Self {
        Self::Bits(Term::truth(holds))
    }
}

impl Datum {
    /// An enum's variant that has no fields, by its `Debug` name.
    pub fn variant(value: impl std::fmt::Debug) -> Self {
        Self::Variant(format!("{value:?}"), Vec::new())
    }
}

/// The rules' contracts, on one GPU and in one kernel.
pub struct Trial<'a> {
    pub set: &'a RuleSet,
    /// The values of the contracts' states.
    pub states: Vec<(&'static str, Datum)>,
}

impl<'a> Trial<'a> {
    fn path(&self) -> Path<'a> {
        let mut path = Path::new(self.set, Choices::default());
        for (name, datum) in &self.states {
            let value = path.lift(datum);
            path.states.insert(name, value);
        }
        path
    }

    /// Parses an expression of the contracts' language.
    pub fn parse(text: &str) -> Result<SpecExpr> {
        let text = format!("(macro (it) {text})");
        match Lexer::new(0, &text)
            .and_then(parser::parse)
            .map_err(|error| anyhow!("{error:?}"))?
            .pop()
        {
            Some(Def::SpecMacro(it)) => Ok(it.body),
            _ => bail!("`{text}` is no expression"),
        }
    }

    /// An expression's bits. They are no constant if the hardware leaves them open.
    pub fn evaluate(&self, expr: &'a SpecExpr, variables: &[(&'a str, Datum)]) -> Result<Term> {
        let mut path = self.path();
        let scope: Vec<_> =
            variables.iter().map(|(name, datum)| (*name, path.lift(datum))).collect();
        let bits = explain(path.eval(expr, &scope, false).and_then(|value| path.bits(&value)))?;
        Ok(defined(&path, &bits))
    }

    /// Whether the states are as proofs assume them to be.
    pub fn states_are_possible(&self) -> Result<bool> {
        let mut path = self.path();
        let each = self
            .states
            .iter()
            .map(|(name, _)| explain(path.truth_of(&self.set.states[*name].default, &[], false)));
        Ok(Term::all(each.collect::<Result<Vec<_>>>()?).is(true))
    }

    /// Whether a constructor may be given these operands.
    pub fn allows(&self, term: &str, args: &[Datum]) -> Result<bool> {
        Ok(self.clauses(term, args, &true.into(), |contract| &contract.requires)?.is(true))
    }

    /// Whether an extractor must match `subject`, if its contract says exactly when it does.
    pub fn must_match(&self, term: &str, subject: &Datum) -> Result<Option<bool>> {
        let is_exact = !explain(self.path().contract(term))?.matches.is_empty();
        Ok(Some(self.clauses(term, &[], subject, |contract| &contract.matches)?.is(true))
            .filter(|_| is_exact))
    }

    /// Whether a constructor may give this result, or an extractor these operands.
    pub fn provides(&self, term: &str, args: &[Datum], result: &Datum) -> Result<bool> {
        Ok(self.clauses(term, args, result, |contract| &contract.provides)?.is(true))
    }

    fn clauses(
        &self,
        term: &str,
        args: &[Datum],
        result: &Datum,
        pick: impl Fn(&'a cranelift_isle::ast::Spec) -> &'a Vec<SpecExpr>,
    ) -> Result<Term> {
        let mut path = self.path();
        path.is_proving = true;
        let contract = explain(path.contract(term))?;
        let (args, result): (Vec<_>, _) =
            (args.iter().map(|arg| path.lift(arg)).collect(), path.lift(result));
        let truth =
            explain(path.all_of(pick(contract), &scope_of(contract, &args, &result), false))?;
        Ok(defined(&path, &truth))
    }
}

/// Instructions that a contract builds define their results by facts.
fn defined(path: &Path, term: &Term) -> Term {
    Query::new(&path.facts).with_definitions(term)
}

fn explain<T>(step: Step<T>) -> Result<T> {
    step.map_err(|stop| match stop {
        Stop::Impossible => anyhow!("the values contradict a contract"),
        Stop::Malformed(reason) | Stop::Unproved(reason) => anyhow!(reason),
    })
}

impl Path<'_> {
    fn lift(&mut self, datum: &Datum) -> Val {
        match datum {
            Datum::Bits(term) => Val::Bits(term.clone()),
            Datum::Type(ty) => Val::Type(*ty),
            Datum::Variant(name, fields) => Val::Variant(
                name.as_str().into(),
                fields.iter().map(|field| self.lift(field)).collect(),
            ),
            Datum::Record(model, fields) => {
                let fields = fields.iter().map(|(name, field)| (*name, self.lift(field))).collect();
                self.record(model, fields)
            }
        }
    }
}
