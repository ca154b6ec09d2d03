//! Rust's values, with symbolic bits.

use std::rc::Rc;

use anyhow::{Result, bail};

use crate::term::Term;

pub type Scope<'a> = Vec<(String, Value<'a>)>;

#[derive(Clone)]
pub enum Value<'a> {
    /// With whether it is signed. A `bool` has one bit.
    Int(Term, bool),
    /// A literal, or what `into` gives: it takes the type of what it meets.
    Untyped(Term),
    /// Or an array.
    Tuple(Vec<Value<'a>>),
    Struct(Rc<Struct<'a>>),
    /// Whether it is `Some`, and of what.
    Option(Term, Box<Value<'a>>),
    /// An enum's variant, or a function.
    Name(String),
    Closure(&'a syn::ExprClosure, Rc<Scope<'a>>),
    /// What `return` gives, and what `None` holds.
    Never,
}

#[derive(Clone, Default)]
pub struct Struct<'a> {
    pub name: String,
    pub fields: Vec<(String, Value<'a>)>,
    /// For a range, the numbers that may be its members. Claims are applied to those.
    pub candidates: Vec<Term>,
    /// For a range, the bounds and bits that `Range::new` made it from.
    pub made_from: Option<Vec<Value<'a>>>,
}

/// The width and the signedness of one of Rust's integer types.
pub fn integer_type(name: &str) -> Option<(u32, bool)> {
    let width = name.strip_prefix(['i', 'u'])?;
    Some((if width == "size" { 64 } else { width.parse().ok()? }, name.starts_with('i')))
}

impl<'a> Value<'a> {
    pub fn truth(term: Term) -> Self {
        Self::Int(term, false)
    }

    pub fn number(number: i128) -> Self {
        Self::Untyped(Term::number(128, number))
    }

    pub fn some_if(condition: Term, value: Self) -> Self {
        Self::Option(condition, Box::new(value))
    }

    pub fn term(&self) -> Result<Term> {
        match self {
            Self::Int(term, _) | Self::Untyped(term) => Ok(term.clone()),
            _ => bail!("an integer is wanted"),
        }
    }

    /// As `as` does.
    pub fn cast(&self, (width, is_signed): (u32, bool)) -> Result<Self> {
        Ok(Self::Int(self.term()?.resize(width, !matches!(self, Self::Int(_, false))), is_signed))
    }

    pub fn field(&self, name: &str) -> Result<Self> {
        let found = match self {
            Self::Struct(it) => {
                it.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value)
            }
            Self::Tuple(parts) => name.parse().ok().and_then(|index: usize| parts.get(index)),
            _ => None,
        };
        found.cloned().ok_or_else(|| anyhow::anyhow!("there is no field `{name}`"))
    }

    /// Two integers in one type, and whether that is signed, if either has a type.
    pub fn alike(&self, other: &Self) -> Result<(Term, Term, Option<bool>)> {
        let ty = [self, other].into_iter().find_map(|it| {
            if let Self::Int(term, signed) = it { Some((term.width(), *signed)) } else { None }
        });
        let term = |value: &Self| ty.map_or(value.term(), |ty| value.cast(ty)?.term());
        Ok((term(self)?, term(other)?, ty.map(|(_, is_signed)| is_signed)))
    }

    pub fn typed(term: Term, is_signed: Option<bool>) -> Self {
        is_signed.map_or(Self::Untyped(term.clone()), |is_signed| Self::Int(term, is_signed))
    }

    /// `self` if the condition holds, or else `other`.
    pub fn or_unless(&self, condition: &Term, other: &Self) -> Result<Self> {
        let each = |one: &[Self], other: &[Self]| {
            one.iter()
                .zip(other)
                .map(|(one, other)| one.or_unless(condition, other))
                .collect::<Result<Vec<_>>>()
        };
        Ok(match (self, other) {
            _ if condition.is(true) => self.clone(),
            _ if condition.is(false) => other.clone(),
            (Self::Never, only) | (only, Self::Never) => only.clone(),
            (Self::Tuple(one), Self::Tuple(other)) => Self::Tuple(each(one, other)?),
            (Self::Option(has, one), Self::Option(other_has, other)) => {
                Self::some_if(condition.select(has, other_has), one.or_unless(condition, other)?)
            }
            (Self::Struct(one), Self::Struct(other)) => {
                let [first, second] = [one, other]
                    .map(|it| it.fields.iter().map(|(_, value)| value.clone()).collect::<Vec<_>>());
                let names = one.fields.iter().map(|(name, _)| name.clone());
                let fresh = other.candidates.iter().filter(|it| !one.candidates.contains(it));
                let made_from = Some(each(
                    one.made_from.as_ref().unwrap_or(&first),
                    other.made_from.as_ref().unwrap_or(&second),
                )?);
                let candidates = one.candidates.iter().chain(fresh).cloned().collect();
                Self::Struct(Rc::new(Struct {
                    name: one.name.clone(),
                    fields: names.zip(each(&first, &second)?).collect(),
                    candidates,
                    made_from,
                }))
            }
            _ => {
                let (one, other, is_signed) = self.alike(other)?;
                Self::typed(condition.select(&one, &other), is_signed)
            }
        })
    }

    pub fn equals(&self, other: &Self) -> Result<Term> {
        Ok(match (self, other) {
            (Self::Name(one), Self::Name(other)) => {
                Term::truth(one.rsplit("::").next() == other.rsplit("::").next())
            }
            (Self::Never, _) | (_, Self::Never) => Term::truth(true),
            (Self::Option(has, one), Self::Option(other_has, other)) => {
                has.eq(other_has).and(&has.implies(&one.equals(other)?))
            }
            _ => self.alike(other).map(|(one, other, _)| one.eq(&other))?,
        })
    }

    pub fn is_less(&self, other: &Self) -> Result<Term> {
        let (one, other, is_signed) = self.alike(other)?;
        Ok(if is_signed == Some(false) { one.below(&other) } else { one.signed_below(&other) })
    }
}
