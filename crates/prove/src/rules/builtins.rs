//! What contracts can say beyond ISLE's own operators. docs/proofs.md lists these.

use cranelift_isle::ast::SpecExpr;

use super::effects::Action;
use super::expression::Scope;
use super::path::{Path, Step, malformed};
use super::values::{Kind, Val};
use crate::term::Term;

impl<'a> Path<'a> {
    pub(super) fn builtin(
        &mut self,
        name: &str,
        args: &'a [SpecExpr],
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Val> {
        match (name, args) {
            ("for_each_lane", [proved, assumed]) => {
                self.eval(if self.is_proving { proved } else { assumed }, scope, asserted)
            }
            ("each", [count, SpecExpr::Macro { params, body, .. }])
                if let [index] = &params[..] =>
            {
                let count = self.eval(count, scope, false).and_then(|count| self.count(&count))?;
                let part = |number: u32| {
                    let scope = [scope, &[(index.0.as_str(), Val::Number(number.into()))]].concat();
                    self.eval(body, &scope, false).and_then(|part| self.bits(&part))
                };
                Ok(Val::Bits(Term::join((0..count).map(part).collect::<Step<Vec<_>>>()?)))
            }
            ("becomes", [SpecExpr::Var { var, .. }, value]) => {
                let value = self.eval(value, scope, false)?;
                self.changed_states.insert(&var.0, value);
                Ok(Val::truth(true))
            }
            ("cranelift", []) => self.as_cranelift_specifies(scope, asserted).map(Val::Bits),
            _ => self.eval_each(args, scope).and_then(|args| self.function(name, &args, asserted)),
        }
    }

    fn function(&mut self, name: &str, args: &[Val], asserted: bool) -> Step<Val> {
        let term = match (name, args) {
            ("is", [one, other]) => match self.open(one).filter(|_| asserted) {
                Some(id) if self.open(other) != Some(id) => {
                    self.define(id, other.clone());
                    Term::truth(true)
                }
                _ => self.same(one, other)?,
            },
            ("one_of", [subject, options @ ..]) => match self.open(subject).filter(|_| asserted) {
                Some(_) => {
                    let option = &options[self.choose(options.len())];
                    self.equal(subject, option, true)?
                }
                None => options.iter().try_fold(Term::truth(false), |any, option| {
                    Ok(any.or(&self.equal(subject, option, false)?))
                })?,
            },
            ("sized", [subject, widths @ ..]) => self.sized(subject, widths, asserted)?,
            ("cases", [subject, count]) => return self.cases(subject, count),
            ("decide", [condition]) => {
                let condition = self.truth(condition)?;
                Term::truth(self.decide(&condition))
            }
            ("anything", [width]) => self.count(width).map(|width| self.variable(width))?,
            ("opaque", [function, first, second]) => {
                let (name, first, second) =
                    (self.variant(function)?.0, self.bits(first)?, self.bits(second)?);
                let (key, width) = ((name, first.digest(), second.digest()), first.width());
                Term::variable(&format!("{key:x?}"), width)
            }
            ("lane", [vector, index]) => {
                return self.count(index).and_then(|index| self.lane(vector, index));
            }
            ("clif", [opcode, operands @ ..]) => return self.build_clif(opcode, operands),
            ("run", [op, operands @ ..]) => return self.run(op, "", operands),
            ("run_clamped", [op, operands @ ..]) => return self.run(op, "_clamped", operands),
            ("about", [op]) => return self.about(op),
            ("updated", [op, operands @ ..]) => return self.updated(op, operands),
            ("traps", [condition]) => {
                let condition = self.truth(condition)?;
                self.effects.trap_if(condition);
                Term::truth(true)
            }
            ("reads", [region, address, bytes]) => {
                let (address, bytes) = (self.bits(address)?, self.count(bytes)?);
                self.effects.read(region.clone(), address, bytes)?
            }
            ("writes" | "updates", [region, address, data]) => {
                let (address, data) = (self.bits(address)?, self.bits(data)?);
                self.effects.access(
                    if name == "writes" { Action::Write } else { Action::Update },
                    region.clone(),
                    address,
                    data,
                );
                Term::truth(true)
            }
            _ => return malformed(format!("there is no `{name}!` with {} operands", args.len())),
        };
        Ok(Val::Bits(term))
    }

    /// Whether two are one and the same. Records that are merely equal may be.
    pub(super) fn same(&mut self, one: &Val, other: &Val) -> Step<Term> {
        match (self.force(one)?, self.force(other)?) {
            (Val::Record(one), Val::Record(other)) if one == other => Ok(Term::truth(true)),
            (Val::Record(_), Val::Record(_)) if !self.is_proving => {
                Ok(self.equal(one, other, false)?.and(&self.variable(1)))
            }
            _ => self.equal(one, other, false),
        }
    }

    pub(super) fn sized(&mut self, subject: &Val, widths: &[Val], asserted: bool) -> Step<Term> {
        let widths = widths.iter().map(|width| self.count(width)).collect::<Step<Vec<_>>>()?;
        if asserted && let Some((id, Kind::Dwords)) = self.open_bits(subject)? {
            let width = widths[self.choose(widths.len())];
            let bits = self.variable(width);
            self.define(id, Val::Bits(bits));
        }
        Ok(Term::truth(widths.contains(&self.bits(subject)?.width())))
    }

    /// A number below `count`, as a constant on each path. That it is below must be known already.
    fn cases(&mut self, subject: &Val, count: &Val) -> Step<Val> {
        let count = self.count(count)?;
        // Ruling another rule out is not worth so many paths.
        if self.aside.is_some() {
            return Ok(subject.clone());
        }
        if self.open(subject).is_none()
            && let Some(number) = self.bits(subject)?.signed_value()
        {
            return Ok(Val::Number(number));
        }
        let number = Val::Number(self.choose(count as usize) as i128);
        self.equal(subject, &number, true).and_then(|fact| self.assume(fact))?;
        Ok(number)
    }
}
