//! The statements about the transfer functions, each as facts and the goals that follow from them.

use std::rc::Rc;

use amdgpu_isa::{Flags, Op as Instruction};
use anyhow::{Result, bail};

use super::claims::{
    CLAIMS, Claim, Parameter, TYPE_WIDTHS, compares, contains, fits, membership, parts, parts_of,
    sharper_bounds,
};
use super::interpreter::Interpreter;
use super::values::{Struct, Value};
use crate::rules::{Datum, RuleSet, Trial, Type};
use crate::term::{Op, Term};

const CONDITIONS: [&str; 10] = [
    "Equal",
    "NotEqual",
    "SignedLessThan",
    "SignedLessThanOrEqual",
    "SignedGreaterThan",
    "SignedGreaterThanOrEqual",
    "UnsignedLessThan",
    "UnsignedLessThanOrEqual",
    "UnsignedGreaterThan",
    "UnsignedGreaterThanOrEqual",
];
const BINARY: [&str; 17] = [
    "Iadd", "Isub", "Imul", "Ishl", "Band", "Bor", "Bxor", "Ushr", "Sshr", "Rotl", "Rotr", "Smin",
    "Smax", "Umin", "Umax", "Umulhi", "Smulhi",
];
const UNARY: [&str; 12] = [
    "Sextend", "Uextend", "Ireduce", "Bnot", "Ineg", "Iabs", "Bmask", "Clz", "Ctz", "Popcnt",
    "Bswap", "Bitrev",
];
const QUERIES: [&str; 9] = [
    "Range::new",
    "Range::join",
    "Range::constant",
    "Range::truth",
    "Range::unsigned_bounds",
    "Range::signed_width",
    "Range::trailing_zeros",
    "Range::compare",
    "Known::of",
];

pub enum Theorem {
    Claim(&'static Claim),
    /// The claim of a shift, for amounts that are known.
    ConstantShift(&'static Claim),
    Query(&'static str),
    /// `binary` or `unary`, for one of CLIF's instructions.
    Clif(&'static str, &'static str),
    Division,
    /// `after`, for a machine instruction.
    Machine(Instruction),
}

/// One case of a theorem, as it is being stated.
pub struct Case<'a> {
    pub machine: Interpreter<'a>,
    pub set: &'a RuleSet,
    /// Which case it is. Each choice takes a digit.
    pub number: usize,
    /// How many cases there are.
    pub count: usize,
    /// What a counterexample shows.
    pub shown: Vec<(String, Vec<Term>)>,
}

impl Theorem {
    pub fn all() -> Vec<Self> {
        let clif = BINARY
            .map(|opcode| Self::Clif("binary", opcode))
            .into_iter()
            .chain(UNARY.map(|opcode| Self::Clif("unary", opcode)));
        let shifts =
            CLAIMS.iter().filter(|claim| claim.function.contains("shift")).map(Self::ConstantShift);
        let ranges = CLAIMS.iter().map(Self::Claim).chain(shifts).chain(QUERIES.map(Self::Query));
        ranges
            .chain(clif)
            .chain([Self::Division])
            .chain(Instruction::ALL.iter().copied().map(Self::Machine))
            .collect()
    }

    pub fn function(&self) -> &'static str {
        match self {
            Self::Claim(claim) | Self::ConstantShift(claim) => claim.function,
            Self::Query(function) | Self::Clif(function, _) => function,
            Self::Division => "divide",
            Self::Machine(_) => "after",
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Clif(function, opcode) => format!("{function}({opcode})"),
            Self::ConstantShift(claim) => format!("{} by a constant", claim.function),
            Self::Machine(op) => format!("after({})", op.name()),
            _ => self.function().to_owned(),
        }
    }

    /// The goals. There are none if the function claims nothing here.
    pub fn state(&self, case: &mut Case) -> Result<Vec<Term>> {
        match *self {
            Self::Claim(claim) => {
                let args = case.arguments(claim);
                case.claim(claim, &args)
            }
            Self::ConstantShift(claim) => {
                let amount = Term::constant(
                    64,
                    case.pick(&std::array::from_fn::<_, 64, _>(|amount| amount as u128)),
                );
                let parts = [amount.clone(), amount.clone(), amount.not(), amount.clone()];
                let args = [case.any_range().0, Interpreter::range_of(parts, vec![amount], None)];
                case.claim(claim, &args)
            }
            Self::Query(function) => case.query(function),
            Self::Clif("binary", opcode) => case.binary(opcode),
            Self::Clif(_, opcode) => case.unary(opcode),
            Self::Division => case.division(),
            Self::Machine(op) => case.after(op),
        }
    }
}

fn count<'a>(number: u32) -> Value<'a> {
    Value::Int(Term::constant(32, number.into()), false)
}

fn clif_value(bits: &Term) -> Datum {
    Datum::Record(
        "Value",
        vec![("type", integer(bits.width())), ("value", Datum::Bits(bits.clone()))],
    )
}

fn integer(bits: u32) -> Datum {
    Datum::Type(Type { lane_bits: bits, lanes: 1, is_float: false })
}

impl<'a> Case<'a> {
    fn pick<T: Copy + std::fmt::Debug>(&mut self, options: &[T]) -> T {
        let chosen = options[self.number / self.count % options.len()];
        self.count *= options.len();
        self.shown.push((format!("{chosen:?}"), Vec::new()));
        chosen
    }

    /// Any range of integers of the member's width that has it.
    fn range_with(&mut self, member: &Term) -> Value<'a> {
        let (parts, member) = (
            [(); 4].map(|()| self.machine.variable(member.width()).sign_extend(64)),
            member.sign_extend(64),
        );
        self.machine.facts.push(contains(&parts, &member));
        self.shown.push((
            "a member, then min, max, zeros and ones:".into(),
            [std::slice::from_ref(&member), &parts[..]].concat(),
        ));
        Interpreter::range_of(parts, vec![member], None)
    }

    /// The same, with whatever is said of the bits above that width.
    fn typed_range_with(&mut self, member: &Term) -> Result<Value<'a>> {
        let range = self.range_with(&member.sign_extend(64));
        self.machine.facts.push(fits(&parts(&range)?, &Term::constant(64, member.width().into())));
        Ok(range)
    }

    fn any_range(&mut self) -> (Value<'a>, Term) {
        let member = self.machine.variable(64);
        (self.range_with(&member), member)
    }

    fn arguments(&mut self, claim: &Claim) -> Vec<Value<'a>> {
        let argument = |parameter: &Parameter| match parameter {
            Parameter::Range => self.any_range().0,
            Parameter::Number => Value::Int(self.machine.variable(64), true),
            Parameter::Bits(widths) => count(self.pick(widths)),
            Parameter::Condition => Value::Name(self.pick(&CONDITIONS).into()),
        };
        claim.parameters.iter().map(argument).collect()
    }

    fn claim(&mut self, claim: &Claim, args: &[Value<'a>]) -> Result<Vec<Term>> {
        let operands = args.iter().map(Interpreter::operands).collect::<Result<Vec<_>>>()?.concat();
        let (premise, member) = (claim.member)(&operands);
        self.machine.facts.push(premise);
        self.machine.hints.push(member.clone());
        let result = self.machine.call(claim.function, args)?;
        Ok([Self::has(&result, &member)?, vec![(claim.bounds)(&operands, &parts(&result)?)]]
            .concat())
    }

    /// What `Range::new` makes has whatever it was told to, so each of those facts is a goal apart.
    fn has(range: &Value, member: &Term) -> Result<Vec<Term>> {
        let told = match range {
            Value::Struct(it) if let Some(args) = &it.made_from => {
                parts_of(args.iter().map(Value::term))?
            }
            _ => parts(range)?,
        };
        Ok(membership(&told, member).into())
    }

    fn query(&mut self, function: &str) -> Result<Vec<Term>> {
        let (range, x) = self.any_range();
        let is_right = |answer: Value<'a>, truth: &Term| match answer {
            Value::Option(has, value) => {
                Ok(vec![has.implies(&value.equals(&Value::Int(truth.clone(), true))?)])
            }
            _ => bail!("`{function}` gives no option"),
        };
        let mut ask = |args: &[Value<'a>]| self.machine.call(function, args);
        match function {
            "Range::new" => {
                let given = ["min", "max", "zeros", "ones"]
                    .map(|name| range.field(name))
                    .into_iter()
                    .collect::<Result<Vec<_>>>()?;
                let (made, given) = (parts(&ask(&given)?)?, parts(&range)?);
                Ok([&membership(&made, &x)[..], &sharper_bounds(&made, &given)].concat())
            }
            "Range::constant" => is_right(ask(&[range])?, &x),
            "Range::truth" => is_right(ask(&[range])?, &x.is_zero().not()),
            "Range::unsigned_bounds" => {
                let bounds = ask(&[range])?;
                Ok(vec![
                    x.below(&bounds.field("0")?.term()?).not(),
                    bounds.field("1")?.term()?.below(&x).not(),
                ])
            }
            "Range::signed_width" => {
                let top =
                    x.binary(Op::Ashr, &ask(&[range])?.term()?.zero_extend(64).sub(&x.like(1)));
                Ok(vec![top.is_zero().or(&top.not().is_zero())])
            }
            "Range::trailing_zeros" => Ok(vec![
                x.reverse(1).leading_zeros().below(&ask(&[range])?.term()?.zero_extend(64)).not(),
            ]),
            "Known::of" => {
                let (known, dword) = (ask(&[range])?, x.low(32));
                let greatest =
                    self.machine.call("Known::greatest", std::slice::from_ref(&known))?.term()?;
                let back = self.machine.call("Known::range", &[known])?;
                Ok([
                    Self::has(&back, &dword.sign_extend(64))?,
                    vec![greatest.below(&dword.zero_extend(64)).not()],
                ]
                .concat())
            }
            "Range::join" => {
                let (other, y) = self.any_range();
                let joined = self.machine.call(function, &[range, other])?;
                Ok([Self::has(&joined, &x)?, Self::has(&joined, &y)?].concat())
            }
            _ => {
                let ((other, y), condition) = (self.any_range(), self.pick(&CONDITIONS));
                is_right(
                    self.machine.call(function, &[range, Value::Name(condition.into()), other])?,
                    &compares(condition, &x, &y),
                )
            }
        }
    }

    /// What an expression of the contracts' language gives.
    fn meaning(&mut self, text: &str, variables: &[(&'static str, Datum)]) -> Result<Term> {
        let expr = Trial::parse(text)?;
        let states =
            vec![("wave64", false.into()), ("own_lane", Datum::Bits(Term::constant(6, 0)))];
        Trial { set: self.set, states }.evaluate(&expr, variables)
    }

    /// As its callers do, it cuts the range to the result's width.
    fn holds(&mut self, range: Value<'a>, result: &Term) -> Result<Vec<Term>> {
        let wrapped = self.machine.call("Range::wrap", &[range, count(result.width())])?;
        Ok(vec![contains(&parts(&wrapped)?, &result.sign_extend(64))])
    }

    fn operands(&mut self, bits: u32) -> Result<([Term; 2], [Value<'a>; 2])> {
        let [x, y] = [(); 2].map(|()| self.machine.variable(bits));
        Ok(([x.clone(), y.clone()], [self.typed_range_with(&x)?, self.typed_range_with(&y)?]))
    }

    fn binary(&mut self, opcode: &str) -> Result<Vec<Term>> {
        let bits = self.pick(TYPE_WIDTHS);
        let promise = self.pick(
            &["NONE", "SIGNED", "UNSIGNED"][..if BINARY[..4].contains(&opcode) { 3 } else { 1 }],
        );
        let ([x, y], [left, right]) = self.operands(bits)?;
        let variables = [("ty", integer(bits)), ("x", clif_value(&x)), ("y", clif_value(&y))];
        let result = self.meaning(&format!("(clif! (Opcode.{opcode}) ty x y)"), &variables)?;
        if promise != "NONE" {
            let is_kept = self.meaning(
                &format!("(is_exact! (Opcode.{opcode}) {} x y)", promise == "SIGNED"),
                &variables,
            )?;
            self.machine.facts.push(is_kept);
        }
        self.machine.hints.push(result.sign_extend(64));
        let range = self.machine.call(
            "binary",
            &[Value::Name(opcode.into()), count(bits), Value::Name(promise.into()), left, right],
        )?;
        self.holds(range, &result)
    }

    fn unary(&mut self, opcode: &str) -> Result<Vec<Term>> {
        let from = self.pick(&TYPE_WIDTHS[usize::from(opcode == "Bswap")..]);
        let to = if opcode.ends_with("extend") || opcode == "Ireduce" {
            self.pick(TYPE_WIDTHS)
        } else {
            from
        };
        if opcode.ends_with("extend") && to <= from || opcode == "Ireduce" && to >= from {
            return Ok(Vec::new());
        }
        let ([x, _], [operand, _]) = self.operands(from)?;
        let result = self.meaning(
            &format!("(clif! (Opcode.{opcode}) ty x)"),
            &[("ty", integer(to)), ("x", clif_value(&x))],
        )?;
        self.machine.hints.extend([result.sign_extend(64), result.zero_extend(64)]);
        let range =
            self.machine.call("unary", &[Value::Name(opcode.into()), count(from), operand])?;
        self.holds(range, &result)
    }

    fn division(&mut self) -> Result<Vec<Term>> {
        let (bits, is_signed, is_remainder) =
            (self.pick(TYPE_WIDTHS), self.pick(&[false, true]), self.pick(&[false, true]));
        let ([x, y], [dividend, divisor]) = self.operands(bits)?;
        // The solver can't see that a signed quotient is the same at any width.
        let variables = [
            ("x", Datum::Bits(x.resize(64, is_signed))),
            ("y", Datum::Bits(y.resize(64, is_signed))),
        ];
        let result = self.meaning(
            &format!("({}! {is_signed} x y)", if is_remainder { "remainder" } else { "quotient" }),
            &variables,
        )?;
        self.machine.facts.push(y.is_zero().not());
        let fields = [("is_signed", is_signed), ("is_remainder", is_remainder)]
            .map(|(name, holds)| (name.to_owned(), Value::truth(Term::truth(holds))));
        let division =
            Value::Struct(Rc::new(Struct { fields: fields.into(), ..Struct::default() }));
        let range = self.machine.call("divide", &[division, count(bits), dividend, divisor])?;
        self.holds(range, &result.low(bits))
    }

    fn after(&mut self, op: Instruction) -> Result<Vec<Term>> {
        let widths = op
            .info()
            .srcs
            .iter()
            .map(|source| 32 * u32::from(source.value.dwords(32)))
            .chain(op.is(Flags::READS_SCC).then_some(1));
        let operands: Vec<_> =
            widths.chain([32; 3]).take(3).map(|width| self.machine.variable(width)).collect();
        let ranges = Value::Tuple(
            operands.iter().map(|operand| self.range_with(&operand.resize(32, false))).collect(),
        );
        let variables: Vec<_> =
            ["a", "b", "c"].into_iter().zip(operands.iter().cloned().map(Datum::Bits)).collect();
        let result = self.meaning(&format!("(dword! (run! (Op.{}) a b c))", op.name()), &variables);
        self.machine.hints.extend(result.iter().map(|result| result.sign_extend(64)));
        // `v_bcnt_u32_b32` adds to this.
        self.machine.hints.extend(
            op.name().starts_with("v_bcnt").then(|| operands[0].count_ones().zero_extend(64)),
        );
        match self.machine.call("after", &[Value::Name(op.name().into()), ranges])? {
            Value::Option(has, range) if !has.is(false) => {
                Ok(self.holds(*range, &result?)?.iter().map(|goal| has.implies(goal)).collect())
            }
            _ => Ok(Vec::new()),
        }
    }
}
