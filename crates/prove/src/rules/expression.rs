//! Evaluates ISLE's language of contracts.
//!
//! An expression is `asserted` if it is about to be assumed. An equation then defines its unknown
//! side, which also gives that its shape.

use cranelift_isle::ast::{SpecExpr, SpecOp};

use super::path::{Path, Step, Stop, malformed};
use super::values::{Kind, Type, Val};
use crate::term::{Op, Term};

pub(super) type Scope<'a> = [(&'a str, Val)];

impl<'a> Path<'a> {
    pub(super) fn truth_of(
        &mut self,
        expr: &'a SpecExpr,
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Term> {
        self.eval(expr, scope, asserted).and_then(|value| self.truth(&value))
    }

    /// A later one is not looked at if an earlier one is false, so it may rely on those's shapes.
    pub(super) fn all_of(
        &mut self,
        exprs: &'a [SpecExpr],
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Term> {
        let mut all = Term::truth(true);
        for expr in exprs {
            if !all.is(false) {
                all = all.and(&self.truth_of(expr, scope, asserted)?);
            }
        }
        Ok(all)
    }

    pub(super) fn eval_each(&mut self, exprs: &'a [SpecExpr], scope: &Scope<'a>) -> Step<Vec<Val>> {
        exprs.iter().map(|expr| self.eval(expr, scope, false)).collect()
    }

    pub(super) fn eval(
        &mut self,
        expr: &'a SpecExpr,
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Val> {
        match expr {
            SpecExpr::ConstInt { val, .. } => Ok(Val::Number(*val)),
            SpecExpr::ConstBitVec { val, width, .. } => {
                Ok(Val::Bits(Term::constant(*width as u32, *val)))
            }
            SpecExpr::ConstBool { val, .. } => Ok(Val::truth(*val)),
            SpecExpr::Var { var, .. } => self.look_up(&var.0, scope),
            SpecExpr::Field { field, x, .. } => {
                self.eval(x, scope, false).and_then(|owner| self.field(&owner, &field.0))
            }
            SpecExpr::Discriminator { variant, x, .. } => {
                let value = self.eval(x, scope, false)?;
                Ok(Val::truth(*self.variant(&value)?.0 == variant.0))
            }
            SpecExpr::Enum { variant, args, .. } => {
                Ok(Val::Variant(variant.0.as_str().into(), self.eval_each(args, scope)?.into()))
            }
            SpecExpr::Struct { fields, .. } => {
                let fields = fields
                    .iter()
                    .map(|it| Ok((it.name.0.as_str(), self.eval(&it.value, scope, false)?)))
                    .collect::<Step<_>>()?;
                Ok(self.record("Outcome", fields))
            }
            SpecExpr::Match { x, arms, .. } => {
                let value = self.eval(x, scope, false)?;
                let (name, fields) = self.variant(&value)?;
                let arm = arms.iter().find(|arm| arm.variant.0 == *name || arm.variant.0 == "_");
                let arm = arm.ok_or_else(|| Stop::Unproved(format!("`{name}` has no meaning")))?;
                let bound = arm.args.iter().map(|name| name.0.as_str()).zip(fields.iter().cloned());
                self.eval(
                    &arm.body,
                    &scope.iter().cloned().chain(bound).collect::<Vec<_>>(),
                    asserted,
                )
            }
            SpecExpr::Let { defs, body, .. } => {
                let mut scope = scope.to_vec();
                for (name, value) in defs {
                    scope.push((&name.0, self.eval(value, &scope, false)?));
                }
                self.eval(body, &scope, asserted)
            }
            SpecExpr::With { decls, body, .. } => {
                let unknowns: Vec<_> = decls
                    .iter()
                    .map(|name| (name.0.as_str(), self.unknown(Kind::Dwords)))
                    .collect();
                self.eval(body, &[scope, &unknowns].concat(), asserted)
            }
            SpecExpr::Expand { name, args, .. } if self.set.macros.contains_key(&name.0) => {
                self.eval_each(args, scope).and_then(|args| self.expand(&name.0, args, asserted))
            }
            SpecExpr::Expand { name, args, .. } => self.builtin(&name.0, args, scope, asserted),
            SpecExpr::Op { op, args, .. } => self.operation(op, args, scope, asserted),
            _ => Err(Stop::Unproved(format!(
                "the expression at {} is not supported",
                self.set.place(expr.pos())
            ))),
        }
    }

    fn look_up(&mut self, name: &str, scope: &Scope<'a>) -> Step<Val> {
        let local = scope.iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value);
        if let Some(value) = local.or(self.changed_states.get(name)) {
            return Ok(value.clone());
        }
        let ty = name.strip_prefix('$').and_then(Type::parse).map(Val::Type);
        self.state(name)?
            .or(ty)
            .map_or_else(|| malformed(format!("a contract names the unknown `{name}`")), Ok)
    }

    /// Calls a macro.
    pub(super) fn expand(&mut self, name: &str, args: Vec<Val>, asserted: bool) -> Step<Val> {
        let Some(found) = self.set.macros.get(name) else {
            return Err(Stop::Unproved(format!("`{name}` has no meaning")));
        };
        if found.params.len() != args.len() {
            return malformed(format!(
                "`{name}` takes {} operands, not {}",
                found.params.len(),
                args.len()
            ));
        }
        let scope: Vec<_> = found.params.iter().map(|name| name.0.as_str()).zip(args).collect();
        self.eval(&found.body, &scope, asserted)
    }

    /// Those that don't evaluate all their operands.
    fn operation(
        &mut self,
        op: &SpecOp,
        args: &'a [SpecExpr],
        scope: &Scope<'a>,
        asserted: bool,
    ) -> Step<Val> {
        let truth = match (op, args) {
            (SpecOp::And, _) => self.all_of(args, scope, asserted)?,
            (SpecOp::Or, _) => {
                args.iter().try_fold(Term::truth(false), |any, arg| match any.is(true) {
                    true => Ok(any),
                    false => Ok(any.or(&self.truth_of(arg, scope, false)?)),
                })?
            }
            (SpecOp::Imp, [premise, conclusion]) => match self.truth_of(premise, scope, false)? {
                premise if premise.is(false) => Term::truth(true),
                premise => premise.implies(&self.truth_of(
                    conclusion,
                    scope,
                    asserted && premise.is(true),
                )?),
            },
            (SpecOp::If, [condition, yes, no]) => {
                let condition = self.truth_of(condition, scope, false)?;
                if condition.value().is_some() {
                    return self.eval(if condition.is(true) { yes } else { no }, scope, asserted);
                }
                let (yes, no) = (self.eval(yes, scope, false)?, self.eval(no, scope, false)?);
                let (yes, no) = self.alike(&yes, &no)?;
                condition.select(&yes, &no)
            }
            // How Cranelift's specifications name the high half of a product.
            (SpecOp::Eq, [SpecExpr::Op { op: SpecOp::Concat, args: halves, .. }, whole])
                if let [high, SpecExpr::Var { var, .. }] = &halves[..]
                    && self.look_up(&var.0, scope).is_ok_and(|low| self.open(&low).is_some()) =>
            {
                let [high, whole] = [high, whole]
                    .map(|it| self.eval(it, scope, false).and_then(|it| self.bits(&it)));
                let (high, whole) = (high?, whole?);
                high.eq(&whole.extract(whole.width() - high.width(), high.width()))
            }
            (SpecOp::Eq, [left, right]) => {
                let (left, right) =
                    (self.eval(left, scope, false)?, self.eval(right, scope, false)?);
                self.equal(&left, &right, asserted)?
            }
            (SpecOp::Switch, [subject, cases @ ..]) => {
                let subject = self.eval(subject, scope, false)?;
                for case in cases {
                    if let SpecExpr::Pair { l, r, .. } = case
                        && self
                            .eval(l, scope, false)
                            .and_then(|it| self.equal(&subject, &it, false))?
                            .is(true)
                    {
                        return self.eval(r, scope, asserted);
                    }
                }
                return malformed("no case of a `switch` holds");
            }
            _ => return self.eval_each(args, scope).and_then(|args| self.arithmetic(op, &args)),
        };
        Ok(Val::Bits(truth))
    }

    /// Vectors of unlike widths are unequal.
    pub(super) fn equal(&mut self, left: &Val, right: &Val, asserted: bool) -> Step<Term> {
        for (side, other) in [(left, right), (right, left)].into_iter().filter(|_| asserted) {
            if self.open_bits(side)?.is_some() {
                let value = self.plain(other)?;
                let Some((id, kind)) = self.open_bits(side)? else { break };
                let value = match (kind, value) {
                    (Kind::Bits(width), Val::Number(number)) => {
                        Val::Bits(Term::number(width, number))
                    }
                    (Kind::Bits(width), Val::Bits(term)) if term.width() != width => {
                        return Ok(Term::truth(false));
                    }
                    (Kind::Dwords, Val::Number(_)) => break,
                    (_, value) => value,
                };
                self.define(id, value);
                return Ok(Term::truth(true));
            }
        }
        Ok(match (self.plain(left)?, self.plain(right)?) {
            (Val::Type(left), Val::Type(right)) => Term::truth(left == right),
            (Val::Variant(left, first), Val::Variant(right, second)) if left == right => {
                let fields = first
                    .iter()
                    .zip(second.iter())
                    .map(|(left, right)| self.equal(left, right, asserted));
                Term::all(fields.collect::<Step<Vec<_>>>()?)
            }
            (Val::Variant(..) | Val::Type(_), _) | (_, Val::Variant(..) | Val::Type(_)) => {
                Term::truth(false)
            }
            (Val::Bits(left), Val::Bits(right)) if left.width() != right.width() => {
                Term::truth(false)
            }
            (left, right) => self.alike(&left, &right).map(|(left, right)| left.eq(&right))?,
        })
    }

    /// Two vectors of one width.
    fn alike(&mut self, left: &Val, right: &Val) -> Step<(Term, Term)> {
        match (self.plain(left)?, self.plain(right)?) {
            (Val::Number(number), Val::Bits(term)) => Ok((term.like(number), term)),
            (Val::Bits(term), Val::Number(number)) => Ok((term.clone(), term.like(number))),
            (left, right) => match (self.bits(&left)?, self.bits(&right)?) {
                (left, right) if left.width() == right.width() => Ok((left, right)),
                (left, right) => malformed(format!("{} bits meet {}", left.width(), right.width())),
            },
        }
    }

    fn arithmetic(&mut self, op: &SpecOp, args: &[Val]) -> Step<Val> {
        use SpecOp::*;
        let term = match (op, args) {
            (WidthOf, [only]) => return Ok(Val::Number(self.bits(only)?.width().into())),
            (Not | BVNot, [only]) => self.bits(only)?.not(),
            (BVNeg, [only]) => self.bits(only)?.negate(),
            (Popcnt, [only]) => self.bits(only)?.count_ones(),
            (Clz, [only]) => self.bits(only)?.leading_zeros(),
            (Cls, [only]) => {
                let bits = self.bits(only)?;
                bits.xor(&bits.sign().sign_extend(bits.width())).leading_zeros().sub(&bits.like(1))
            }
            (Rev, [only]) => self.bits(only)?.reverse(1),
            (Concat, parts) => Term::join(
                parts.iter().rev().map(|part| self.bits(part)).collect::<Step<Vec<_>>>()?,
            ),
            (Extract, [high, low, whole]) => {
                let (end, low, whole) = (
                    self.arithmetic(&Add, &[high.clone(), Val::Number(1)])?,
                    self.count(low)?,
                    self.bits(whole)?,
                );
                match self.count(&end)? {
                    end if low <= end && end <= whole.width() => whole.extract(low, end - low),
                    end => {
                        return malformed(format!(
                            "bits {low} to {end} of {} are taken",
                            whole.width()
                        ));
                    }
                }
            }
            (ZeroExt | SignExt | ConvTo | Int2BV, [width, narrow]) => {
                match (self.count(width)?, self.bits(narrow)?) {
                    (width, narrow)
                        if width < narrow.width() && matches!(op, ZeroExt | SignExt) =>
                    {
                        return malformed(format!(
                            "{} bits are extended to {width}",
                            narrow.width()
                        ));
                    }
                    (width, narrow) => narrow.resize(width, matches!(op, SignExt | Int2BV)),
                }
            }
            (Replicate, [part, count]) => {
                Term::join(vec![self.bits(part)?; self.count(count)? as usize])
            }
            (_, [left, right]) => {
                let (first, second) = self.alike(left, right)?;
                let result = binary(op, &first, &second)
                    .ok_or_else(|| Stop::Unproved(format!("`{op:?}` is not supported")))?;
                match (self.resolve(left), self.resolve(right), result.signed_value()) {
                    (Val::Number(_), Val::Number(_), Some(number)) if result.width() > 1 => {
                        return Ok(Val::Number(number));
                    }
                    _ => result,
                }
            }
            _ => return Err(Stop::Unproved(format!("`{op:?}` is not supported"))),
        };
        Ok(Val::Bits(term))
    }
}

/// The rules' numbers are vectors too, so `+` wraps and `<` is signed.
fn binary(op: &SpecOp, left: &Term, right: &Term) -> Option<Term> {
    use SpecOp::*;
    Some(match op {
        Add | BVAdd => left.add(right),
        BVSub => left.sub(right),
        Mul | BVMul => left.mul(right),
        BVAnd => left.and(right),
        BVOr => left.or(right),
        BVXor => left.xor(right),
        BVUdiv => left.binary(Op::Udiv, right),
        BVUrem => left.binary(Op::Urem, right),
        BVSdiv => left.divide_signed(Op::Udiv, right),
        BVSrem => left.divide_signed(Op::Urem, right),
        BVShl => left.binary(Op::Shl, right),
        BVLshr => left.binary(Op::Lshr, right),
        BVAshr => left.binary(Op::Ashr, right),
        Rotr => left.rotate_right(right),
        Rotl => left.rotate_right(&left.like(left.width().into()).sub(right)),
        Lt | BVSlt => left.signed_below(right),
        Gt | BVSgt => right.signed_below(left),
        Lte | BVSle => left.signed_at_most(right),
        Gte | BVSge => right.signed_at_most(left),
        BVUlt => left.below(right),
        BVUgt => right.below(left),
        BVUle => right.below(left).not(),
        BVUge => left.below(right).not(),
        _ => return None,
    })
}
