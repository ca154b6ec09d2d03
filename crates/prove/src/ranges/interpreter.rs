//! Runs a small part of Rust on symbolic values. Both sides of a branch are run, and merged.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use syn::spanned::Spanned;
use syn::{Block, Expr, FnArg, Lit, Pat, ReturnType, Stmt, Type, UnOp};

use super::source::{Source, type_name};
use super::standard;
use super::values::{Scope, Struct, Value, integer_type};
use crate::term::Term;

pub struct Interpreter<'a> {
    pub source: &'a Source,
    /// The function being proved. Others that have claims stand for those.
    pub subject: &'a str,
    /// Numbers that a range which is made from bounds and bits may be meant to hold.
    pub hints: Vec<Term>,
    pub facts: Vec<Term>,
    pub variables: usize,
}

/// One call of a function or a closure.
struct Frame<'a> {
    scope: Scope<'a>,
    /// When the code being run is reached, if nothing has returned.
    reached: Term,
    /// The earliest whose condition holds is the result.
    returns: Vec<(Term, Value<'a>)>,
}

fn path_name(path: &syn::Path) -> String {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::")
}

fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Gives literals the types that a declaration has for them.
fn conform<'a>(value: Value<'a>, ty: &Type) -> Result<Value<'a>> {
    match (&value, ty, integer_type(&type_name(ty))) {
        (Value::Untyped(_), _, Some(ty)) => value.cast(ty),
        (Value::Tuple(parts), Type::Tuple(types), _) => parts
            .iter()
            .zip(&types.elems)
            .map(|(part, ty)| conform(part.clone(), ty))
            .collect::<Result<_>>()
            .map(Value::Tuple),
        _ => Ok(value),
    }
}

impl<'a> Frame<'a> {
    fn new(scope: Scope<'a>) -> Self {
        Self { scope, reached: Term::truth(true), returns: Vec::new() }
    }

    fn finish(self, last: Value<'a>) -> Result<Value<'a>> {
        self.returns
            .iter()
            .rev()
            .try_fold(last, |later, (condition, value)| value.or_unless(condition, &later))
    }

    /// With `Self` spelled out.
    fn qualify(&self, path: &syn::Path) -> String {
        match self.scope.first() {
            Some((this, Value::Name(owner))) if this == "Self" => {
                path_name(path).replacen("Self", owner, 1)
            }
            _ => path_name(path),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn call(&mut self, name: &str, args: &[Value<'a>]) -> Result<Value<'a>> {
        let (owner, last) = name.rsplit_once("::").unwrap_or(("", name));
        if let Some(ty) = integer_type(owner) {
            return self.associated(ty, last, args);
        }
        let function = self
            .source
            .functions
            .get(name)
            .with_context(|| format!("there is no function `{name}`"))?;
        let (mut frame, mut typed) =
            (Frame::new(vec![("Self".into(), Value::Name(owner.into()))]), Vec::new());
        for (input, arg) in function.signature.inputs.iter().zip(args) {
            match input {
                FnArg::Receiver(_) => {
                    typed.push(arg.clone());
                    frame.scope.push(("self".into(), arg.clone()));
                }
                FnArg::Typed(input) => {
                    typed.push(conform(arg.clone(), &input.ty)?);
                    self.test(&input.pat, &typed[typed.len() - 1], &mut frame)?;
                }
            }
        }
        if name != self.subject
            && let Some(result) = self.by_claim(name, &typed)?
        {
            return Ok(result);
        }
        let last = self.block(&function.body, &mut frame)?;
        let result = frame.finish(last)?;
        if let ReturnType::Type(_, ty) = &function.signature.output {
            conform(result, ty)
        } else {
            Ok(result)
        }
    }

    pub(super) fn apply(&mut self, function: &Value<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
        match function {
            _ if args.iter().any(|arg| matches!(arg, Value::Never)) => Ok(Value::Never),
            Value::Name(name) if name == "Some" => {
                Ok(Value::some_if(Term::truth(true), args[0].clone()))
            }
            Value::Name(name) => self.call(name, args),
            Value::Closure(closure, scope) => {
                let mut frame = Frame::new(scope.to_vec());
                closure
                    .inputs
                    .iter()
                    .zip(args)
                    .try_for_each(|(input, arg)| self.test(input, arg, &mut frame).map(drop))?;
                let last = self.eval(&closure.body, &mut frame)?;
                frame.finish(last)
            }
            _ => bail!("only functions can be called"),
        }
    }

    fn block(&mut self, block: &'a Block, frame: &mut Frame<'a>) -> Result<Value<'a>> {
        let (outer, mut last) = (frame.scope.len(), Value::Never);
        for statement in &block.stmts {
            match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    let value = self.eval(&init.expr, frame)?;
                    self.test(pat, &value, frame)?;
                }
                Stmt::Expr(expr, semicolon) => {
                    last = Some(self.eval(expr, frame)?)
                        .filter(|_| semicolon.is_none())
                        .unwrap_or(Value::Never)
                }
                Stmt::Item(_) => {}
                _ => bail!(
                    "the statement in line {} is not supported",
                    statement.span().start().line
                ),
            }
            // What follows a return that is always taken may make no sense.
            if frame.returns.last().is_some_and(|(condition, _)| condition.is(true)) {
                break;
            }
        }
        frame.scope.truncate(outer);
        Ok(last)
    }

    /// Whether a value matches. The pattern's names are bound either way.
    fn test(&mut self, pattern: &'a Pat, value: &Value<'a>, frame: &mut Frame<'a>) -> Result<Term> {
        let mut each = |this: &mut Self, parts: Vec<(&'a Pat, Value<'a>)>| {
            parts
                .iter()
                .map(|(pattern, value)| this.test(pattern, value, frame))
                .collect::<Result<Vec<_>>>()
        };
        Ok(match (pattern, value) {
            (Pat::Wild(_), _) => Term::truth(true),
            (Pat::Type(it), _) => self.test(&it.pat, &conform(value.clone(), &it.ty)?, frame)?,
            (Pat::Ident(it), Value::Option(has, _)) if it.ident == "None" => has.not(),
            // Instructions' names are in lower case, and all begin alike.
            (Pat::Ident(it), Value::Name(_)) if is_variant(&it.ident.to_string()) => {
                value.equals(&Value::Name(it.ident.to_string()))?
            }
            (Pat::Ident(it), _) => {
                frame.scope.push((it.ident.to_string(), value.clone()));
                Term::truth(true)
            }
            (Pat::Path(it), _) => value.equals(&Value::Name(path_name(&it.path)))?,
            (Pat::Lit(it), _) => value.equals(&literal(&it.lit)?)?,
            (Pat::Range(it), _) => {
                let ends = self.range(it, frame)?;
                self.method("contains", &[ends, value.clone()])?.term()?
            }
            (Pat::Or(it), _) => Term::all(
                each(self, it.cases.iter().map(|case| (case, value.clone())).collect())?
                    .iter()
                    .map(Term::not),
            )
            .not(),
            (
                Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }),
                Value::Tuple(parts),
            ) => Term::all(each(self, elems.iter().zip(parts.iter().cloned()).collect())?),
            (Pat::TupleStruct(it), Value::Option(has, inner)) => {
                has.and(&self.test(&it.elems[0], inner, frame)?)
            }
            (Pat::Struct(it), _) => {
                let fields = it
                    .fields
                    .iter()
                    .map(|field| Ok((&*field.pat, value.field(&member_name(&field.member))?)));
                Term::all(each(self, fields.collect::<Result<_>>()?)?)
            }
            _ => bail!("the pattern in line {} is not supported", pattern.span().start().line),
        })
    }

    fn range(&mut self, range: &'a syn::ExprRange, frame: &mut Frame<'a>) -> Result<Value<'a>> {
        let (Some(start), Some(end), syn::RangeLimits::HalfOpen(_)) =
            (&range.start, &range.end, range.limits)
        else {
            bail!("only half-open ranges are supported");
        };
        Ok(Value::Tuple(vec![self.eval(start, frame)?, self.eval(end, frame)?]))
    }

    fn eval_each(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        frame: &mut Frame<'a>,
    ) -> Result<Vec<Value<'a>>> {
        exprs.into_iter().map(|expr| self.eval(expr, frame)).collect()
    }

    /// Runs code that is reached only under a condition.
    fn under(
        &mut self,
        condition: &Term,
        frame: &mut Frame<'a>,
        run: impl FnOnce(&mut Self, &mut Frame<'a>) -> Result<Value<'a>>,
    ) -> Result<Value<'a>> {
        let outer = frame.reached.clone();
        frame.reached = outer.and(condition);
        let value = if frame.reached.is(false) { Ok(Value::Never) } else { run(self, frame) };
        frame.reached = outer;
        value
    }

    fn arms(
        &mut self,
        subject: &Value<'a>,
        arms: &'a [syn::Arm],
        frame: &mut Frame<'a>,
    ) -> Result<Value<'a>> {
        let Some((arm, later)) = arms.split_first() else { return Ok(Value::Never) };
        let outer = frame.scope.len();
        let mut condition = self.test(&arm.pat, subject, frame)?;
        if let Some((_, guard)) = arm.guard.as_ref().filter(|_| !condition.is(false)) {
            condition = condition.and(&self.eval(guard, frame)?.term()?);
        }
        let value = self.under(&condition, frame, |this, frame| this.eval(&arm.body, frame))?;
        frame.scope.truncate(outer);
        value.or_unless(
            &condition,
            &self.under(&condition.not(), frame, |this, frame| this.arms(subject, later, frame))?,
        )
    }

    fn assign(&mut self, place: &'a Expr, value: &Value<'a>, frame: &mut Frame<'a>) -> Result<()> {
        match (place, value) {
            (Expr::Tuple(places), Value::Tuple(parts)) => places
                .elems
                .iter()
                .zip(parts)
                .try_for_each(|(place, part)| self.assign(place, part, frame)),
            (Expr::Path(path), _)
                if let Some((_, old)) =
                    frame.scope.iter_mut().rfind(|(name, _)| path.path.is_ident(name)) =>
            {
                *old = value.or_unless(&frame.reached, old)?;
                Ok(())
            }
            _ => bail!("the assignment in line {} is not supported", place.span().start().line),
        }
    }

    fn named(&mut self, name: String, frame: &Frame<'a>) -> Result<Value<'a>> {
        let (owner, last) = name.rsplit_once("::").unwrap_or(("", &name));
        if let Some((ty, expr)) = self.source.constants.get(&name) {
            return conform(
                self.eval(expr, &mut Frame::new(vec![("Self".into(), Value::Name(owner.into()))]))?,
                ty,
            );
        }
        let local =
            frame.scope.iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value.clone());
        let none = (name == "None").then(|| Value::some_if(Term::truth(false), Value::Never));
        Ok(local.or(none).or(standard::limit(owner, last)).unwrap_or(Value::Name(name)))
    }

    fn literal_struct(
        &mut self,
        literal: &'a syn::ExprStruct,
        frame: &mut Frame<'a>,
    ) -> Result<Value<'a>> {
        let (name, mut fields) = (frame.qualify(&literal.path), Vec::new());
        for declared in &self
            .source
            .structs
            .get(&name)
            .with_context(|| format!("there is no struct `{name}`"))?
            .fields
        {
            let field = declared.ident.as_ref().map(ToString::to_string).unwrap_or_default();
            let value = match (
                literal.fields.iter().find(|given| member_name(&given.member) == field),
                &literal.rest,
            ) {
                (Some(given), _) => self.eval(&given.expr, frame)?,
                (None, rest) => {
                    self.eval(rest.as_ref().context("a field is missing")?, frame)?.field(&field)?
                }
            };
            fields.push((field, conform(value, &declared.ty)?));
        }
        // A range of one number has that.
        let only =
            fields[0].1.term().ok().filter(|min| fields[1].1.term().is_ok_and(|max| max == *min));
        let candidates = only.map_or(self.hints.clone(), |number| vec![number]);
        Ok(Value::Struct(Rc::new(Struct { name, fields, candidates, made_from: None })))
    }

    fn eval(&mut self, expr: &'a Expr, frame: &mut Frame<'a>) -> Result<Value<'a>> {
        Ok(match expr {
            Expr::Lit(it) => literal(&it.lit)?,
            Expr::Paren(it) => self.eval(&it.expr, frame)?,
            Expr::Path(it) => self.named(frame.qualify(&it.path), frame)?,
            Expr::Block(it) => self.block(&it.block, frame)?,
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                Value::Tuple(self.eval_each(elems, frame)?)
            }
            Expr::Range(it) => self.range(it, frame)?,
            Expr::Struct(it) => self.literal_struct(it, frame)?,
            Expr::Closure(it) => Value::Closure(it, Rc::new(frame.scope.clone())),
            Expr::Field(it) => self.eval(&it.base, frame)?.field(&member_name(&it.member))?,
            Expr::Cast(it) => self
                .eval(&it.expr, frame)?
                .cast(integer_type(&type_name(&it.ty)).context("a cast is to no integer")?)?,
            Expr::Binary(it) => standard::binary(
                &it.op,
                &self.eval(&it.left, frame)?,
                &self.eval(&it.right, frame)?,
            )?,
            Expr::Unary(it) => {
                let value = self.eval(&it.expr, frame)?;
                let (term, _, is_signed) = value.alike(&value)?;
                Value::typed(
                    if let UnOp::Not(_) = it.op { term.not() } else { term.negate() },
                    is_signed,
                )
            }
            Expr::Index(it) => {
                let (Value::Tuple(parts), index) =
                    (self.eval(&it.expr, frame)?, self.eval(&it.index, frame)?)
                else {
                    bail!("only arrays have indices")
                };
                parts.iter().zip(0..).try_fold(Value::Never, |other, (part, number)| {
                    part.or_unless(&index.equals(&Value::number(number))?, &other)
                })?
            }
            Expr::Call(it) => {
                let (function, args) =
                    (self.eval(&it.func, frame)?, self.eval_each(&it.args, frame)?);
                self.apply(&function, &args)?
            }
            Expr::MethodCall(it) => {
                let args = self.eval_each([&*it.receiver].into_iter().chain(&it.args), frame)?;
                self.method(&it.method.to_string(), &args)?
            }
            Expr::If(it) => {
                let condition = self.eval(&it.cond, frame)?.term()?;
                let yes = self
                    .under(&condition, frame, |this, frame| this.block(&it.then_branch, frame))?;
                let otherwise = |this: &mut Self, frame: &mut _| {
                    it.else_branch.as_ref().map_or(Ok(Value::Never), |(_, no)| this.eval(no, frame))
                };
                yes.or_unless(&condition, &self.under(&condition.not(), frame, otherwise)?)?
            }
            Expr::Match(it) => self
                .eval(&it.expr, frame)
                .and_then(|subject| self.arms(&subject, &it.arms, frame))?,
            Expr::Macro(it) if it.mac.path.is_ident("matches") => {
                let (subject, names) = it.mac.parse_body_with(parse_matches)?;
                let subject = self.named(subject.to_string(), frame)?;
                let tests = names
                    .iter()
                    .map(|name| subject.equals(&Value::Name(name.to_string())).map(|it| it.not()));
                Value::truth(Term::all(tests.collect::<Result<Vec<_>>>()?).not())
            }
            Expr::Assign(it) => self
                .eval(&it.right, frame)
                .and_then(|value| self.assign(&it.left, &value, frame))
                .map(|()| Value::Never)?,
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                let value = self.eval(value, frame)?;
                frame.returns.push((frame.reached.clone(), value));
                Value::Never
            }
            Expr::Try(it) if let Value::Option(has, value) = self.eval(&it.expr, frame)? => {
                frame.returns.push((
                    frame.reached.and(&has.not()),
                    Value::some_if(Term::truth(false), Value::Never),
                ));
                *value
            }
            _ => bail!("the expression in line {} is not supported", expr.span().start().line),
        })
    }
}

fn is_variant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) || name.starts_with("s_") || name.starts_with("v_")
}

/// A variable, and the variants that it may be.
fn parse_matches(input: syn::parse::ParseStream) -> syn::Result<(syn::Ident, Vec<syn::Ident>)> {
    let (subject, _): (_, syn::Token![,]) = (input.parse()?, input.parse()?);
    let names = syn::punctuated::Punctuated::<_, syn::Token![|]>::parse_separated_nonempty(input)?;
    Ok((subject, names.into_iter().collect()))
}

fn literal<'a>(literal: &Lit) -> Result<Value<'a>> {
    match literal {
        Lit::Bool(it) => Ok(Value::truth(Term::truth(it.value))),
        Lit::Int(it) => {
            let number = Value::number(it.base10_parse()?);
            integer_type(it.suffix()).map_or(Ok(number.clone()), |ty| number.cast(ty))
        }
        _ => bail!("only integers are supported"),
    }
}
