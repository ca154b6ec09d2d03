//! The operators, and as much of Rust's standard library as the transfer functions use.

use anyhow::{Result, bail};
use syn::BinOp;

use super::interpreter::Interpreter;
use super::values::{Value, integer_type};
use crate::term::{Op, Term};

/// Arithmetic wraps, as it does in a release build.
pub fn binary<'a>(op: &BinOp, left: &Value<'a>, right: &Value<'a>) -> Result<Value<'a>> {
    let truth = match op {
        BinOp::Eq(_) => left.equals(right)?,
        BinOp::Ne(_) => left.equals(right)?.not(),
        BinOp::Lt(_) => left.is_less(right)?,
        BinOp::Gt(_) => right.is_less(left)?,
        BinOp::Le(_) => right.is_less(left)?.not(),
        BinOp::Ge(_) => left.is_less(right)?.not(),
        BinOp::Shl(_) | BinOp::Shr(_) => {
            let (bits, _, is_signed) = left.alike(left)?;
            let amount = right
                .term()?
                .resize(bits.width(), false)
                .and(&bits.like((bits.width() - 1).into()));
            let right = if is_signed == Some(false) { Op::Lshr } else { Op::Ashr };
            return Ok(Value::typed(
                bits.binary(if matches!(op, BinOp::Shl(_)) { Op::Shl } else { right }, &amount),
                is_signed,
            ));
        }
        _ => {
            let (left, right, is_signed) = left.alike(right)?;
            let op = match op {
                BinOp::Add(_) => Op::Add,
                BinOp::Sub(_) => Op::Sub,
                BinOp::Mul(_) => Op::Mul,
                BinOp::Div(_) => Op::Udiv,
                BinOp::Rem(_) => Op::Urem,
                BinOp::And(_) | BinOp::BitAnd(_) => Op::And,
                BinOp::Or(_) | BinOp::BitOr(_) => Op::Or,
                BinOp::BitXor(_) => Op::Xor,
                _ => bail!("an operator is not supported"),
            };
            let divides_signed = matches!(op, Op::Udiv | Op::Urem) && is_signed != Some(false);
            return Ok(Value::typed(
                if divides_signed {
                    left.divide_signed(op, &right)
                } else {
                    left.binary(op, &right)
                },
                is_signed,
            ));
        }
    };
    Ok(Value::truth(truth))
}

/// `u64::MAX` and its like.
pub fn limit<'a>(ty: &str, name: &str) -> Option<Value<'a>> {
    let (width, is_signed) = integer_type(ty)?;
    let least = Term::constant(width, u128::from(is_signed) << (width - 1));
    ["MIN", "MAX"]
        .contains(&name)
        .then(|| Value::Int(if name == "MIN" { least } else { least.not() }, is_signed))
}

impl<'a> Interpreter<'a> {
    /// A function of an integer type, such as `i64::from`.
    pub(super) fn associated(
        &mut self,
        ty: (u32, bool),
        name: &str,
        args: &[Value<'a>],
    ) -> Result<Value<'a>> {
        match (name, args) {
            ("from", [value]) => value.cast(ty),
            ("try_from", [value]) => Ok(Value::some_if(
                value.equals(&self.method("into", &[value.cast(ty)?])?)?,
                value.cast(ty)?,
            )),
            ("from_le_bytes", [Value::Tuple(bytes)]) => {
                let bytes =
                    bytes.iter().map(|byte| Ok(byte.term()?.low(8))).collect::<Result<Vec<_>>>()?;
                Ok(Value::Int(Term::join(bytes), ty.1))
            }
            _ => self.method(name, args),
        }
    }

    /// The receiver is the first argument.
    pub(super) fn method(&mut self, name: &str, args: &[Value<'a>]) -> Result<Value<'a>> {
        use Value::*;
        Ok(match (name, args) {
            (_, [Struct(receiver), ..]) => {
                self.call(&format!("{}::{name}", receiver.name), args)?
            }
            ("then", [Int(holds, _), make]) => {
                Value::some_if(holds.clone(), self.apply(make, &[])?)
            }
            ("then_some", [Int(holds, _), value]) => Value::some_if(holds.clone(), value.clone()),
            ("ok", [option]) => option.clone(),
            ("map", [Option(has, value), function]) => {
                Value::some_if(has.clone(), self.apply(function, &[*value.clone()])?)
            }
            ("map", [Tuple(parts), function]) => Tuple(
                parts
                    .iter()
                    .map(|part| self.apply(function, std::slice::from_ref(part)))
                    .collect::<Result<_>>()?,
            ),
            ("map_or", [Option(has, value), default, function]) => {
                self.apply(function, &[*value.clone()])?.or_unless(has, default)?
            }
            ("unwrap_or", [Option(has, value), default]) => value.or_unless(has, default)?,
            ("filter", [Option(has, value), test]) => {
                Option(has.and(&self.apply(test, &[*value.clone()])?.term()?), value.clone())
            }
            ("and", [Option(has, _), Option(other_has, other)]) => {
                Option(has.and(other_has), other.clone())
            }
            ("zip", [Option(has, one), Option(other_has, other)]) => {
                Value::some_if(has.and(other_has), Tuple(vec![*one.clone(), *other.clone()]))
            }
            // A half-open range is a pair, and so are flags a name.
            ("contains", [Tuple(ends), value]) => {
                Value::truth(value.is_less(&ends[0])?.not().and(&value.is_less(&ends[1])?))
            }
            ("contains", [flags @ Name(_), flag]) => Value::truth(flags.equals(flag)?),
            ("into", [value]) => Untyped(value.cast((128, true))?.term()?),
            ("min", [one, other]) => one.or_unless(&one.is_less(other)?, other)?,
            ("max", [one, other]) => other.or_unless(&one.is_less(other)?, one)?,
            ("clamp", [value, least, greatest]) => {
                let raised = self.method("max", &[value.clone(), least.clone()])?;
                self.method("min", &[raised, greatest.clone()])?
            }
            ("checked_shr", [Int(bits, false), by]) => Value::some_if(
                by.is_less(&Value::number(bits.width().into()))?,
                binary(&BinOp::Shr(Default::default()), &args[0], by)?,
            ),
            (_, [Int(bits, is_signed)]) => of_one(name, bits, *is_signed)?,
            (_, [one, other]) => of_two(name, one, other)?,
            _ => bail!("the method `{name}` is not supported"),
        })
    }
}

fn of_one<'a>(name: &str, bits: &Term, is_signed: bool) -> Result<Value<'a>> {
    let count = match name {
        "leading_zeros" => bits.leading_zeros(),
        "leading_ones" => bits.not().leading_zeros(),
        "trailing_zeros" => bits.reverse(1).leading_zeros(),
        "trailing_ones" => bits.not().reverse(1).leading_zeros(),
        "count_ones" => bits.count_ones(),
        "swap_bytes" => return Ok(Value::Int(bits.reverse(8), is_signed)),
        "reverse_bits" => return Ok(Value::Int(bits.reverse(1), is_signed)),
        "to_le_bytes" => {
            return Ok(Value::Tuple(bits.split(8).map(|byte| Value::Int(byte, false)).collect()));
        }
        _ => bail!("the method `{name}` is not supported"),
    };
    Ok(Value::Int(count.resize(32, false), false))
}

fn of_two<'a>(name: &str, one: &Value<'a>, other: &Value<'a>) -> Result<Value<'a>> {
    let (left, right, Some(is_signed)) = one.alike(other)? else {
        bail!("`{name}` is called on literals")
    };
    let (width, int) = (left.width(), |term| Value::Int(term, is_signed));
    let (op, wide) = match name.split_once('_') {
        Some((_, "add")) => (Op::Add, width + 2),
        Some((_, "sub")) => (Op::Sub, width + 2),
        Some((_, "mul")) => (Op::Mul, 2 * width),
        Some(("abs", "diff")) => {
            return Ok(Value::Int(
                one.is_less(other)?.select(&right.sub(&left), &left.sub(&right)),
                false,
            ));
        }
        Some(("checked", "div")) if is_signed => {
            let overflows =
                left.eq(&Term::constant(width, 1 << (width - 1))).and(&right.eq(&right.like(-1)));
            return Ok(Value::some_if(
                right.is_zero().or(&overflows).not(),
                int(left.divide_signed(Op::Udiv, &right)),
            ));
        }
        _ => bail!("the method `{name}` is not supported"),
    };
    let exact = left.resize(wide, is_signed).binary(op, &right.resize(wide, is_signed));
    let (wrapped, least) =
        (exact.low(width), Term::constant(width, u128::from(is_signed) << (width - 1)));
    let fits = wrapped.resize(wide, is_signed).eq(&exact);
    Ok(match name.split('_').next() {
        Some("wrapping") => int(wrapped),
        Some("checked") => Value::some_if(fits, int(wrapped)),
        Some("saturating") => {
            int(fits.select(&wrapped, &exact.sign().select(&least, &least.not())))
        }
        _ => bail!("the method `{name}` is not supported"),
    })
}
