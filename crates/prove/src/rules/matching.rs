//! Walks a rule: its patterns, its conditions and what it builds.
//!
//! A term that has a contract stands for that. One without is followed into each of its rules.

use cranelift_isle::ast::Spec;
use cranelift_isle::sema::{self, Expr, ExtractorKind, Pattern, Rule, TermId, TermKind};

use super::path::{Path, Step, Stop};
use super::values::{Kind, Type, Val};
use crate::term::Term;

/// Only a recursive term without a contract goes through more.
const MAX_RULES_ON_PATH: usize = 200;

/// The values of a rule's variables.
pub(super) type Bindings = Vec<Option<Val>>;

/// The term's name comes first, for `cranelift!`.
pub(super) fn scope_of<'a>(contract: &'a Spec, args: &[Val], result: &Val) -> Vec<(&'a str, Val)> {
    let names = contract.args.iter().map(|name| name.0.as_str());
    [("", Val::variant(&contract.term.0)), ("result", result.clone())]
        .into_iter()
        .chain(names.zip(args.iter().cloned()))
        .collect()
}

impl<'a> Path<'a> {
    pub(super) fn contract(&self, name: &str) -> Step<&'a Spec> {
        self.set
            .contracts
            .get(name)
            .ok_or_else(|| Stop::Unproved(format!("`{name}` has no contract")))
    }

    fn term(&self, id: TermId) -> &'a sema::Term {
        &self.set.terms.terms[id.index()]
    }

    fn any(&mut self, ty: sema::TypeId) -> Val {
        self.unknown(Kind::Named(self.set.type_name(ty)))
    }

    /// Sets the goals under which a rule keeps its term's contract.
    pub(super) fn prove(
        &mut self,
        rule: &'a Rule,
        contract: &'a Spec,
        bindings: &mut Bindings,
    ) -> Step<()> {
        let args: Vec<_> =
            self.term(rule.root_term).arg_tys.iter().map(|&ty| self.any(ty)).collect();
        let scope = scope_of(contract, &args, &Val::truth(true));
        self.all_of(&contract.requires, &scope, true).and_then(|fact| self.assume(fact))?;
        self.select(rule, &args, bindings)?;
        self.effects.is_emitting = true;
        let result = self.build(&rule.rhs, bindings)?;
        (self.effects.is_emitting, self.is_proving) = (false, true);
        self.changed_states.clear();
        bindings.push(Some(result.clone()));
        let scope = scope_of(contract, &args, &result);
        for clause in &contract.provides {
            let (truth, set) = (self.truth_of(clause, &scope, false)?, self.set);
            let [trap, _] = self.effects.traps();
            self.must(trap.or(&truth), || {
                format!("it breaks the contract at {}", set.place(clause.pos()))
            })?;
        }
        self.compare_effects()
    }

    /// Assumes that this is the rule that fires.
    fn select(&mut self, rule: &'a Rule, args: &[Val], bindings: &mut Bindings) -> Step<()> {
        if !self.applies(rule, args, bindings)? {
            return Err(Stop::Impossible);
        }
        let set = self.set;
        for other in set.rules_of[&rule.root_term]
            .iter()
            .map(|&id| set.rule(id))
            .filter(|other| other.prio > rule.prio)
        {
            self.aside = Some(Term::truth(true));
            let applies = self.applies(other, args, &mut Vec::new());
            let condition = self.aside.take().expect("it was just set");
            match applies {
                Ok(true) => self.assume(condition.not())?,
                Ok(false) | Err(Stop::Unproved(_) | Stop::Malformed(_)) => {}
                Err(Stop::Impossible) => return Err(Stop::Impossible),
            }
        }
        Ok(())
    }

    /// For a rule that is being ruled out, `false` also means that its conditions aren't known exactly.
    fn applies(&mut self, rule: &'a Rule, args: &[Val], bindings: &mut Bindings) -> Step<bool> {
        *bindings = vec![None; rule.vars.len()];
        if !self.match_each(&rule.args, args, bindings)? {
            return Ok(false);
        }
        for condition in &rule.iflets {
            let value = self.build(&condition.rhs, bindings)?;
            if !self.matches(&condition.lhs, &value, bindings)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn match_each(
        &mut self,
        patterns: &'a [Pattern],
        values: &[Val],
        bindings: &mut Bindings,
    ) -> Step<bool> {
        for (pattern, value) in patterns.iter().zip(values) {
            if !self.matches(pattern, value, bindings)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The one value that a pattern matches, if that is plain to see.
    fn literal(&mut self, pattern: &'a Pattern, bindings: &Bindings) -> Step<Option<Val>> {
        Ok(match pattern {
            Pattern::Var(_, variable) => bindings[variable.index()].clone(),
            Pattern::ConstBool(_, holds) => Some(Val::truth(*holds)),
            Pattern::ConstInt(_, number) => Some(Val::Bits(Term::number(64, *number))),
            Pattern::ConstPrim(_, name) => Some(self.constant(*name)?),
            _ => None,
        })
    }

    fn constant(&self, name: sema::Sym) -> Step<Val> {
        let name = &self.set.types.syms[name.index()];
        Type::parse(name)
            .map(Val::Type)
            .ok_or_else(|| Stop::Unproved(format!("`${name}` has no contract")))
    }

    /// Makes an unknown what a pattern wants it to be, which spares a path for all that it isn't.
    fn suggest(&mut self, pattern: &'a Pattern, value: &Val, bindings: &Bindings) -> Step<()> {
        let Some(id) = self.open(value).filter(|_| self.aside.is_none()) else { return Ok(()) };
        match (pattern, self.literal(pattern, bindings)?) {
            (_, Some(literal)) if self.open(&literal) != Some(id) => self.define(id, literal),
            (Pattern::BindPattern(_, _, inner), _) => self.suggest(inner, value, bindings)?,
            (Pattern::Term(_, term, _), _) if let Some(name) = self.plain_variant(*term) => {
                let variant = self.any_variant(name, &self.term(*term).arg_tys, false);
                self.define(id, variant);
            }
            _ => {}
        }
        Ok(())
    }

    /// The name of an enum's variant, unless that is seen through a contract.
    fn plain_variant(&self, term: TermId) -> Option<&'a str> {
        let name = self.set.term_name(term);
        let is_plain = self.term(term).is_enum_variant() && !self.set.contracts.contains_key(name);
        name.rsplit('.').next().filter(|_| is_plain)
    }

    fn matches(
        &mut self,
        pattern: &'a Pattern,
        value: &Val,
        bindings: &mut Bindings,
    ) -> Step<bool> {
        self.suggest(pattern, value, bindings)?;
        if let Some(literal) = self.literal(pattern, bindings)? {
            let condition = self.same(value, &literal)?;
            return Ok(self.given(condition));
        }
        match pattern {
            Pattern::BindPattern(_, variable, inner) => {
                bindings[variable.index()] = Some(value.clone());
                self.matches(inner, value, bindings)
            }
            Pattern::And(_, patterns) => {
                self.match_each(patterns, &vec![value.clone(); patterns.len()], bindings)
            }
            Pattern::Term(_, term, patterns) if let Some(wanted) = self.plain_variant(*term) => {
                let (name, fields) = self.variant(value)?;
                Ok(*name == *wanted && self.match_each(patterns, &fields, bindings)?)
            }
            Pattern::Term(_, term, patterns) => {
                match self.extract(*term, value, patterns, bindings)? {
                    Some(parts) => self.match_each(patterns, &parts, bindings),
                    None => Ok(false),
                }
            }
            _ => Ok(true),
        }
    }

    /// In an extractor's contract, `result` is what is matched, and the operands are what it gives.
    fn extract(
        &mut self,
        id: TermId,
        subject: &Val,
        patterns: &'a [Pattern],
        bindings: &Bindings,
    ) -> Step<Option<Vec<Val>>> {
        let (set, term) = (self.set, self.term(id));
        let name = set.term_name(id);
        let is_form = set.forms.contains(name);
        let record = match set.type_name(term.ret_ty) {
            "Value" | "Inst" | "Src" | "ValueSlice"
                if let Val::Record(record) = self.force(subject)? =>
            {
                Some(record)
            }
            _ => None,
        };
        for (earlier, parts) in record.iter().flat_map(|&record| &self.records[record].extracted) {
            if *earlier == name || is_form && set.forms.contains(*earlier) {
                return Ok((*earlier == name).then(|| parts.clone()));
            }
        }
        let contract = self.contract(name)?;
        let is_infallible = matches!(
            term.kind,
            TermKind::Decl {
                extractor_kind: Some(ExtractorKind::ExternalExtractor { infallible: true, .. }),
                ..
            }
        );
        if self.aside.is_some() && !is_infallible && (is_form || contract.matches.is_empty()) {
            return Ok(None);
        }
        let parts: Vec<_> = term.arg_tys.iter().map(|&ty| self.any(ty)).collect();
        patterns
            .iter()
            .zip(&parts)
            .try_for_each(|(pattern, part)| self.suggest(pattern, part, bindings))?;
        if is_form && contract.args.first().is_some_and(|first| first.0 == "ty") {
            self.field(subject, "type")
                .and_then(|ty| self.equal(&ty, &parts[0], true))
                .and_then(|fact| self.assume(fact))?;
        }
        let scope = scope_of(contract, &parts, subject);
        let condition = self.all_of(&contract.matches, &scope, self.aside.is_none())?;
        if !self.given(condition) {
            return Ok(None);
        }
        self.all_of(&contract.provides, &scope, true).and_then(|fact| self.assume(fact))?;
        if let (Some(record), None) = (record, &self.aside) {
            self.records[record].extracted.push((name, parts.clone()));
        }
        Ok(Some(parts))
    }

    fn build(&mut self, expr: &'a Expr, bindings: &mut Bindings) -> Step<Val> {
        match expr {
            Expr::Var(_, variable) => {
                Ok(bindings[variable.index()].clone().expect("ISLE has checked the scopes"))
            }
            Expr::ConstBool(_, holds) => Ok(Val::truth(*holds)),
            Expr::ConstInt(_, number) => Ok(Val::Bits(Term::number(64, *number))),
            Expr::ConstPrim(_, name) => self.constant(*name),
            Expr::Let { bindings: definitions, body, .. } => {
                for (variable, _, value) in definitions {
                    bindings[variable.index()] = Some(self.build(value, bindings)?);
                }
                self.build(body, bindings)
            }
            Expr::Term(_, term, args) => {
                let args =
                    args.iter().map(|arg| self.build(arg, bindings)).collect::<Step<Vec<_>>>()?;
                self.call(*term, &args)
            }
        }
    }

    fn call(&mut self, id: TermId, args: &[Val]) -> Step<Val> {
        let (set, term) = (self.set, self.term(id));
        let name = set.term_name(id);
        if let Some(variant) = self.plain_variant(id) {
            return Ok(Val::Variant(variant.into(), args.into()));
        }
        let contract = match (self.contract(name), set.rules_of.get(&id)) {
            (Ok(_), _) if self.aside.is_some() && term.is_partial() => {
                return Err(Stop::Unproved(format!("`{name}` may fail")));
            }
            (Err(_), Some(rules))
                if self.aside.is_none() && self.through.len() < MAX_RULES_ON_PATH =>
            {
                let (rule, mut bindings) = (set.rule(rules[self.choose(rules.len())]), Vec::new());
                self.select(rule, args, &mut bindings)?;
                self.through.push(rule.id);
                return self.build(&rule.rhs, &mut bindings);
            }
            (contract, _) => contract?,
        };
        let result = self.any(term.ret_ty);
        let scope = scope_of(contract, args, &result);
        let is_allowed = self.all_of(&contract.requires, &scope, false)?;
        self.must(is_allowed.clone(), || {
            format!("it doesn't give `{name}` what that requires at {}", set.place(contract.pos))
        })?;
        if is_allowed.is(false) {
            return Err(Stop::Unproved(format!("`{name}` is not defined here")));
        }
        let fact = self.all_of(&contract.matches, &scope, true)?.and(&self.all_of(
            &contract.provides,
            &scope,
            true,
        )?);
        // What is wrong with its shapes is so on any path.
        self.assume(if fact.is(false) { fact } else { is_allowed.implies(&fact) })?;
        Ok(result)
    }
}
