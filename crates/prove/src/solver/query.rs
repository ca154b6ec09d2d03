//! Truths that must all hold, without the variables that they define.

use rustc_hash::FxHashMap;

use crate::term::{Op, Term};

pub struct Query {
    pub truths: Vec<Term>,
    /// Each may use the variables of later ones.
    definitions: Vec<(Term, Term)>,
}

/// Values of the variables, with which a query's truths hold.
pub struct Example(pub(super) FxHashMap<Term, Term>);

impl Example {
    /// A variable that didn't matter is 0.
    pub fn value_of(&self, term: &Term) -> Term {
        let value = |variable: &Term| {
            Some(self.0.get(variable).cloned().unwrap_or_else(|| variable.like(0)))
        };
        term.substitute(&value, &mut FxHashMap::default())
    }

    /// A term's value, for people to read.
    pub fn spell(&self, term: &Term) -> String {
        let value = self.value_of(term);
        let digits = value.split(4).rev().map(|digit| format!("{:x}", digit.value().unwrap_or(0)));
        if value.width() == 1 {
            value.is(true).to_string()
        } else {
            format!("0x{}", digits.collect::<String>())
        }
    }
}

impl Query {
    pub fn new(truths: &[Term]) -> Self {
        let mut query = Self { truths: Vec::new(), definitions: Vec::new() };
        truths.iter().for_each(|truth| query.add(truth));
        while let Some((variable, value)) =
            query.truths.iter().find_map(definition).or_else(|| query.idle_premise())
        {
            let (replace, mut done) =
                (|it: &Term| (*it == variable).then(|| value.clone()), FxHashMap::default());
            for truth in std::mem::take(&mut query.truths) {
                query.add(&truth.substitute(&replace, &mut done));
            }
            query.definitions.push((variable, value));
        }
        query
    }

    fn add(&mut self, truth: &Term) {
        match (truth.op(), truth.args()) {
            (Op::And, both) => both.iter().for_each(|each| self.add(each)),
            (Op::Not, [either]) if *either.op() == Op::Or => {
                either.args().iter().for_each(|each| self.add(&each.not()))
            }
            _ if truth.is(true) || self.truths.contains(truth) => {}
            _ => self.truths.push(truth.clone()),
        }
    }

    /// A term without the variables that the truths have defined.
    pub fn with_definitions(&self, term: &Term) -> Term {
        self.definitions.iter().fold(term.clone(), |term, (variable, value)| {
            term.substitute(
                &|it| (it == variable).then(|| value.clone()),
                &mut FxHashMap::default(),
            )
        })
    }

    /// A variable that is only the premise of one truth, and so may as well be false.
    fn idle_premise(&self) -> Option<(Term, Term)> {
        let parts = Term::parts(&self.truths);
        let is_used_once = |term: &Term| {
            parts.iter().flat_map(Term::args).chain(&self.truths).filter(|&it| it == term).count()
                == 1
        };
        let options = self
            .truths
            .iter()
            .filter(|truth| *truth.op() == Op::Or && is_used_once(truth))
            .flat_map(Term::args);
        let premises =
            options.filter(|it| *it.op() == Op::Not && is_used_once(it)).map(|it| &it.args()[0]);
        premises
            .filter(|it| matches!(it.op(), Op::Variable(_)))
            .find(|it| is_used_once(it))
            .map(|it| (it.clone(), Term::truth(false)))
    }

    /// Checks a solver's values, so that a weaker encoding's can be tried too.
    pub fn example(&self, values: FxHashMap<Term, Term>) -> Option<Example> {
        let mut example = Example(values);
        if !example.value_of(&Term::all(self.truths.iter().cloned())).is(true) {
            return None;
        }
        for (variable, value) in self.definitions.iter().rev() {
            let value = example.value_of(value);
            example.0.insert(variable.clone(), value);
        }
        Some(example)
    }
}

/// A variable that a truth fixes, or some of whose bits it does, and what that then is.
fn definition(truth: &Term) -> Option<(Term, Term)> {
    let solve = |side: &Term, value: &Term| {
        let (variable, low) = match side.op() {
            Op::Extract(low) => (&side.args()[0], *low),
            _ => (side, 0),
        };
        let Op::Variable(name) = variable.op() else { return None };
        let rest = |mark, width| Term::variable(&format!("{name}{mark}"), width);
        let whole = Term::join([
            rest('<', low),
            value.clone(),
            rest('>', variable.width() - low - side.width()),
        ]);
        (!Term::parts([value]).contains(variable)).then(|| (variable.clone(), whole))
    };
    match (truth.op(), truth.args()) {
        (Op::Equal, [left, right]) => {
            // A whole variable before part of one, and of two the later name, so that inputs stay.
            let mut ways = [(left, right), (right, left)];
            ways.sort_by_key(|(side, _)| {
                std::cmp::Reverse(if let Op::Variable(name) = side.op() {
                    Some(name.clone())
                } else {
                    None
                })
            });
            ways.into_iter().find_map(|(side, value)| solve(side, value))
        }
        (Op::Not, [negated]) => solve(negated, &Term::truth(false)),
        _ => solve(truth, &Term::truth(true)),
    }
}
