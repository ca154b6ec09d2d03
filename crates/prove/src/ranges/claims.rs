//! What each operation on ranges promises. Each is proved, and the others' proofs then use it.

use std::rc::Rc;

use anyhow::{Context, Result};

use super::interpreter::Interpreter;
use super::values::{Struct, Value};
use crate::term::{Op, Term};

/// What a function takes.
#[derive(Clone, Copy)]
pub enum Parameter {
    Range,
    Number,
    /// One of these numbers of bits.
    Bits(&'static [u32]),
    Condition,
}

/// A range's `min`, `max`, `zeros` and `ones`.
pub type Parts = [Term; 4];

/// An operand in one use of a claim.
#[derive(Clone)]
pub struct Operand {
    /// A range's member, or a number extended to 64 bits.
    pub value: Term,
    pub parts: Option<Parts>,
    pub name: String,
}

/// If each range has its `value`, and the premise holds, the result has `member`.
pub struct Claim {
    pub function: &'static str,
    pub parameters: &'static [Parameter],
    /// Gives the premise and the member.
    pub member: fn(&[Operand]) -> (Term, Term),
    /// What callers also need to know of the result's bounds.
    pub bounds: fn(&[Operand], &Parts) -> Term,
}

/// One for each way in which a number can be outside.
pub fn membership([min, max, zeros, ones]: &Parts, number: &Term) -> [Term; 4] {
    [
        min.signed_at_most(number),
        number.signed_at_most(max),
        zeros.and(number).is_zero(),
        ones.and(&number.not()).is_zero(),
    ]
}

pub fn contains(parts: &Parts, number: &Term) -> Term {
    Term::all(membership(parts, number))
}

pub fn parts_of(values: impl IntoIterator<Item = Result<Term>>) -> Result<Parts> {
    values
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .try_into()
        .ok()
        .context("a range has four fields")
}

pub fn parts(range: &Value) -> Result<Parts> {
    parts_of(["min", "max", "zeros", "ones"].map(|name| range.field(name)?.term()))
}

fn always(member: Term) -> (Term, Term) {
    (Term::truth(true), member)
}

fn is_within(parts: &Parts, least: &Term, greatest: &Term) -> Term {
    least.signed_at_most(&parts[0]).and(&parts[1].signed_at_most(greatest))
}

fn unused(bits: &Term) -> Term {
    bits.like(64).sub(bits)
}

/// The low `bits` of a number, extended by `Ashr` or by `Lshr`.
fn extended(number: &Term, bits: &Term, how: Op) -> Term {
    number.binary(Op::Shl, &unused(bits)).binary(how, &unused(bits))
}

fn is_width(bits: &Term) -> Term {
    bits.sub(&bits.like(1)).below(&bits.like(32)).or(&bits.eq(&bits.like(64)))
}

pub fn fits(parts: &Parts, bits: &Term) -> Term {
    let greatest = bits.like(i64::MAX.into()).binary(Op::Lshr, &unused(bits));
    is_width(bits).and(&is_within(parts, &greatest.not(), &greatest))
}

impl Operand {
    fn range(&self) -> &Parts {
        self.parts.as_ref().expect("the claim's parameter is a range")
    }

    /// A shift by this.
    fn shifts(&self, op: Op, number: &Term) -> (Term, Term) {
        (is_within(self.range(), &number.like(0), &number.like(63)), number.binary(op, &self.value))
    }
}

pub fn compares(condition: &str, left: &Term, right: &Term) -> Term {
    let below = if condition.starts_with("Signed") { Term::signed_below } else { Term::below };
    match (
        condition.contains("Less"),
        condition.contains("Greater"),
        condition.ends_with("OrEqual"),
    ) {
        (true, _, false) => below(left, right),
        (true, _, true) => below(right, left).not(),
        (_, true, false) => below(right, left),
        (_, true, true) => below(left, right).not(),
        _ => left.eq(right).eq(&Term::truth(condition == "Equal")),
    }
}

const fn claim(
    function: &'static str,
    parameters: &'static [Parameter],
    member: fn(&[Operand]) -> (Term, Term),
) -> Claim {
    Claim { function, parameters, member, bounds: |_, _| Term::truth(true) }
}

const TWO: &[Parameter] = &[Parameter::Range; 2];
/// 64, and those of a dword's fields.
const EVERY_WIDTH: Parameter = Parameter::Bits(&{
    let (mut widths, mut index) = ([64; 33], 0);
    while index < 32 {
        widths[index] = index as u32 + 1;
        index += 1;
    }
    widths
});
pub const TYPE_WIDTHS: &[u32] = &[8, 16, 32, 64];

/// Claims on two members, with no premise or with that of a division.
macro_rules! of_two {
    ($function:literal, |$x:ident, $y:ident| $member:expr $(, if $premise:expr)?) => {
        claim($function, TWO, |operands| {
            let ($x, $y) = (&operands[0].value, &operands[1].value);
            (Term::all([$($premise)?]), $member)
        })
    };
}

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    of_two!("Range::meet", |x, y| x.clone(), if x.eq(y)),
    of_two!("Range::add", |x, y| x.add(y)),
    of_two!("Range::subtract", |x, y| x.sub(y)),
    of_two!("Range::multiply", |x, y| x.mul(y)),
    of_two!("Range::or", |x, y| x.or(y)),
    of_two!("Range::xor", |x, y| x.xor(y)),
    of_two!("Range::min_signed", |x, y| x.signed_below(y).select(x, y)),
    of_two!("Range::max_signed", |x, y| x.signed_below(y).select(y, x)),
    of_two!("Range::min_unsigned", |x, y| x.below(y).select(x, y)),
    of_two!("Range::max_unsigned", |x, y| x.below(y).select(y, x)),
    of_two!("Range::divide_signed", |x, y| x.divide_signed(Op::Udiv, y), if y.is_zero().not()),
    of_two!("Range::divide_unsigned", |x, y| x.binary(Op::Udiv, y), if y.is_zero().not()),
    of_two!("Range::remainder_signed", |x, y| x.divide_signed(Op::Urem, y), if y.is_zero().not()),
    of_two!("Range::remainder_unsigned", |x, y| x.binary(Op::Urem, y), if y.is_zero().not()),
    Claim {
        bounds: |it, result| it[1].range()[0].sign().not().and(&it[1].range()[2].sign()).implies(&is_within(result, &result[0].like(0), &it[1].range()[1])),
        ..of_two!("Range::and", |x, y| x.and(y))
    },
    claim("Range::not", &[Parameter::Range], |it| always(it[0].value.not())),
    claim("Range::shift_left", TWO, |it| it[1].shifts(Op::Shl, &it[0].value)),
    claim("Range::shift_right_signed", TWO, |it| it[1].shifts(Op::Ashr, &it[0].value)),
    claim("Range::shift_right_unsigned", TWO, |it| it[1].shifts(Op::Lshr, &it[0].value)),
    Claim {
        bounds: |it, result| fits(result, &it[1].value),
        ..claim("Range::wrap", &[Parameter::Range, EVERY_WIDTH], |it| (is_width(&it[1].value), extended(&it[0].value, &it[1].value, Op::Ashr)))
    },
    claim("Range::unsigned", &[Parameter::Range, EVERY_WIDTH], |it| (fits(it[0].range(), &it[1].value), extended(&it[0].value, &it[1].value, Op::Lshr))),
    claim("Range::high_product", &[Parameter::Range, Parameter::Range, Parameter::Bits(TYPE_WIDTHS)], |it| {
        let [x, y] = [&it[0], &it[1]].map(|each| extended(&each.value, &it[2].value, Op::Lshr).zero_extend(128));
        let both_fit = fits(it[0].range(), &it[2].value).and(&fits(it[1].range(), &it[2].value));
        (both_fit, x.mul(&y).binary(Op::Lshr, &it[2].value.zero_extend(128)).low(64))
    }),
    claim("Range::promised_within", &[Parameter::Range, Parameter::Number, Parameter::Number], |it| {
        (it[1].value.signed_at_most(&it[0].value).and(&it[0].value.signed_at_most(&it[2].value)), it[0].value.clone())
    }),
    claim("Range::given", &[Parameter::Range, Parameter::Condition, Parameter::Range], |it| {
        (compares(&it[1].name, &it[0].value, &it[2].value), it[0].value.clone())
    }),
];

/// What `Range::new` promises, if `number` has the bounds and the bits that it was given.
fn is_sharpened(result: &Parts, given: &Parts, number: &Term) -> Term {
    contains(given, number)
        .implies(&contains(result, number).and(&Term::all(sharper_bounds(result, given))))
}

pub fn sharper_bounds(result: &Parts, given: &Parts) -> [Term; 3] {
    let keeps_sign = given[2].sign().implies(&result[0].sign().not());
    [given[0].signed_at_most(&result[0]), result[1].signed_at_most(&given[1]), keeps_sign]
}

impl<'a> Interpreter<'a> {
    pub fn variable(&mut self, width: u32) -> Term {
        self.variables += 1;
        Term::variable(&format!("r{}", self.variables), width)
    }

    pub fn range_of(
        parts: Parts,
        candidates: Vec<Term>,
        made_from: Option<Vec<Value<'a>>>,
    ) -> Value<'a> {
        let fields = ["min", "max", "zeros", "ones"]
            .into_iter()
            .zip(parts)
            .map(|(name, part)| (name.into(), Value::Int(part, name.starts_with('m'))));
        Value::Struct(Rc::new(Struct {
            name: "Range".into(),
            fields: fields.collect(),
            candidates,
            made_from,
        }))
    }

    /// The operands that a value can be in a use of a claim.
    pub fn operands(value: &Value<'a>) -> Result<Vec<Operand>> {
        let operand =
            |value: Term, parts, name: &str| Operand { value, parts, name: name.to_owned() };
        Ok(match value {
            Value::Struct(range) => range
                .candidates
                .iter()
                .map(|it| Ok(operand(it.clone(), Some(parts(value)?), "")))
                .collect::<Result<_>>()?,
            Value::Name(name) => vec![operand(Term::truth(true), None, name)],
            _ => vec![operand(value.cast((64, true))?.term()?, None, "")],
        })
    }

    /// A range of which only a claim is known, if the function has one.
    pub(super) fn by_claim(
        &mut self,
        function: &str,
        args: &[Value<'a>],
    ) -> Result<Option<Value<'a>>> {
        let result = [(); 4].map(|()| self.variable(64));
        if function == "Range::new" {
            let given = parts_of(args.iter().map(Value::term))?;
            self.facts.extend(self.hints.iter().map(|hint| is_sharpened(&result, &given, hint)));
            return Ok(Some(Self::range_of(result, self.hints.clone(), Some(args.to_vec()))));
        }
        if let ("Range::join", [Value::Struct(one), Value::Struct(other)]) = (function, args) {
            let (subject, candidates) = (
                std::mem::replace(&mut self.subject, "Range::join"),
                [&one.candidates[..], &other.candidates].concat(),
            );
            let joined = self.call(function, args);
            self.subject = subject;
            return Ok(Some(Self::range_of(parts(&joined?)?, candidates, None)));
        }
        let Some(claim) = CLAIMS.iter().find(|claim| claim.function == function) else {
            return Ok(None);
        };
        let mut uses = vec![Vec::new()];
        for arg in args {
            let options = Self::operands(arg)?;
            uses = uses
                .iter()
                .flat_map(|earlier| {
                    options.iter().map(move |last| [earlier, std::slice::from_ref(last)].concat())
                })
                .collect();
        }
        let mut candidates = Vec::new();
        for operands in uses {
            let (premise, member) = (claim.member)(&operands);
            let members =
                operands.iter().filter_map(|it| Some(contains(it.parts.as_ref()?, &it.value)));
            let promise = contains(&result, &member).and(&(claim.bounds)(&operands, &result));
            self.facts.push(Term::all(members).and(&premise).implies(&promise));
            candidates.extend((!candidates.contains(&member)).then_some(member));
        }
        Ok(Some(Self::range_of(result, candidates, None)))
    }
}
