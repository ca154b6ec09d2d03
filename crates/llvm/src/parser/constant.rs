//! Parses operands: names, literals, aggregates and constant expressions.

use super::Parser;
use super::instruction::opcode;
use crate::error::{Result, bail, over_limit, unsupported};
use crate::lexer::Token;
use crate::limits;
use crate::syntax::{Instruction, Opcode, Operand, Term};
use crate::types::{Type, TypeId, limb_widths};

/// Whether a word starts a value, rather than an attribute before one.
pub fn starts_value(word: &str) -> bool {
    !word.starts_with(|first: char| first.is_ascii_alphabetic())
        || matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison")
        || matches!(word, "zeroinitializer" | "splat" | "c" | "asm" | "blockaddress")
        || word.get(1..3) == Some("0x")
        || opcode(word).is_some()
}

impl Parser<'_> {
    /// Reads a type and a value of it, and adds it to the open list.
    pub(super) fn push_typed_operand(&mut self) -> Result<TypeId> {
        let ty = self.ty()?;
        self.push_operand(ty)?;
        Ok(ty)
    }

    pub(super) fn push_operand(&mut self, ty: TypeId) -> Result<()> {
        let at = self.cursor.at;
        // Constants are the only thing that nests, and they can't mention locals.
        let operand = if self.cursor.token == Token::Local && self.depth == 0 {
            Operand { ty, at, term: Term::Local(self.local()?) }
        } else {
            self.constant(ty)?
        };
        self.open_operands.push(operand);
        Ok(())
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Result<Operand> {
        let at = self.cursor.at;
        let term = match (self.cursor.token, self.cursor.text) {
            (Token::Global, _) => Term::Global(self.global()?),
            (Token::OpenBracket | Token::OpenBrace | Token::OpenAngle, _) => {
                self.nested(Self::members)?
            }
            (Token::Word, word) if word.as_bytes()[0].is_ascii_alphabetic() => {
                self.named_constant(ty)?
            }
            (Token::Word, _) => self.literal(ty)?,
            _ => return Err(self.cursor.unexpected("a constant")),
        };
        Ok(Operand { ty, at, term })
    }

    fn named_constant(&mut self, ty: TypeId) -> Result<Term> {
        let at = self.cursor.at;
        let term = match self.cursor.text {
            "undef" | "poison" => Term::Undefined,
            "zeroinitializer" | "none" => Term::Zero,
            "null" if matches!(self.types.get(ty), Type::Pointer(_)) => Term::Zero,
            "true" if ty == TypeId::I1 => Term::Bits(1),
            "false" if ty == TypeId::I1 => Term::Bits(0),
            "asm" => return self.assembly(),
            word @ ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth") => {
                unsupported!(at, "`{word}` is not supported")
            }
            "c" => {
                self.cursor.advance();
                self.syntax.strings.push(self.cursor.string()?);
                return Ok(Term::String(self.syntax.strings.len() as u32 - 1));
            }
            "splat" => {
                self.cursor.advance();
                self.cursor.expect(Token::OpenParen)?;
                let mark = self.open_operands.len();
                self.nested(Self::push_typed_operand)?;
                self.cursor.expect(Token::CloseParen)?;
                return Ok(Term::Splat(self.close_operands(mark).start));
            }
            word => {
                return match opcode(word) {
                    Some(opcode) => self.nested(|parser| parser.expression(opcode)),
                    None => self.literal(ty),
                };
            }
        };
        self.cursor.advance();
        Ok(term)
    }

    /// `asm`, its flags, its text and its constraints.
    fn assembly(&mut self) -> Result<Term> {
        self.cursor.advance();
        let flags = ["sideeffect", "alignstack"].map(|flag| self.cursor.eat_word(flag));
        if let word @ ("inteldialect" | "unwind") = self.cursor.text {
            unsupported!(self.cursor.at, "`{word}` inline assembly is not supported");
        }
        self.syntax.strings.push(self.cursor.string()?);
        self.cursor.expect(Token::Comma)?;
        self.syntax.strings.push(self.cursor.string()?);
        Ok(Term::Assembly { text: self.syntax.strings.len() as u32 - 2, is_volatile: flags[0] })
    }

    fn literal(&mut self, ty: TypeId) -> Result<Term> {
        let word = self.cursor.text;
        let term = match self.types.get(ty) {
            Type::WideInt(bits) if bits > limits::INTEGER_BITS => over_limit!(
                self.cursor.at,
                "`i{bits}` passes the limit of {} bits",
                limits::INTEGER_BITS
            ),
            Type::WideInt(bits) => limbs(word, bits).map(|limbs| {
                let (mark, at) = (self.open_operands.len(), self.cursor.at);
                for (limb, width) in limbs.into_iter().zip(limb_widths(bits)) {
                    let term = Term::Bits(u64::from(limb & u32::MAX >> (32 - width)));
                    self.open_operands.push(Operand { ty: self.types.limb(width), at, term });
                }
                Term::Limbs(self.close_operands(mark))
            }),
            Type::Int(bits @ ..=64) => {
                integer(word).map(|value| Term::Bits(value as u64 & (u64::MAX >> (64 - bits))))
            }
            Type::Int(bits) => integer(word).map(|value| {
                self.syntax.wide_integers.push(value & (u128::MAX >> (128 - bits)));
                Term::Wide(self.syntax.wide_integers.len() as u32 - 1)
            }),
            Type::Unsupported(name) => unsupported!(self.cursor.at, "`{name}` is not supported"),
            _ => self.float(ty)?.map(Term::Bits),
        };
        let Some(term) = term else {
            let expected = format!("a value of type `{}`", self.types.show(ty));
            return Err(self.cursor.unexpected(&expected));
        };
        self.cursor.advance();
        Ok(term)
    }

    fn members(&mut self) -> Result<Term> {
        let open = self.cursor.token;
        self.cursor.advance();
        let packed = open == Token::OpenAngle && self.cursor.eat(Token::OpenBrace);
        let close = match open {
            Token::OpenBracket => Token::CloseBracket,
            Token::OpenAngle if !packed => Token::CloseAngle,
            _ => Token::CloseBrace,
        };
        let mark = self.open_operands.len();
        self.list(close, |parser| parser.push_typed_operand().map(drop))?;
        if packed {
            self.cursor.expect(Token::CloseAngle)?;
        }
        Ok(Term::Members(self.close_operands(mark)))
    }

    /// A constant expression is a pure instruction with its operands in parentheses.
    fn expression(&mut self, opcode: Opcode) -> Result<Term> {
        let mut expression = Instruction::new(opcode, self.cursor.at);
        self.cursor.advance();
        self.flags_and_predicate(&mut expression)?;
        self.cursor.expect(Token::OpenParen)?;
        let mark = self.open_operands.len();
        let count = match opcode {
            Opcode::GetElementPtr => {
                self.element_address(&mut expression)?;
                0
            }
            Opcode::Cast(_) => {
                self.cast(&mut expression)?;
                0
            }
            Opcode::Int(_) | Opcode::Float(_) | Opcode::ICmp(_) | Opcode::FCmp(_) => 2,
            Opcode::ExtractElement => 2,
            Opcode::Select | Opcode::InsertElement | Opcode::ShuffleVector => 3,
            _ => bail!(expression.at, "this instruction can't be a constant expression"),
        };
        self.push_typed_operands(count)?;
        self.cursor.expect(Token::CloseParen)?;
        expression.operands = self.close_operands(mark);
        self.syntax.expressions.push(expression);
        Ok(Term::Expression(self.syntax.expressions.len() as u32 - 1))
    }
}

/// An integer in two's complement.
#[inline]
fn integer(word: &str) -> Option<u128> {
    if let Ok(small) = word.parse::<i64>() {
        return Some(i128::from(small) as u128);
    }
    match word.strip_prefix("u0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok(),
        None => word.parse().ok().or_else(|| word.parse::<i128>().ok().map(|value| value as u128)),
    }
}

/// The same in as many limbs as hold `bits`.
fn limbs(word: &str, bits: u32) -> Option<Vec<u32>> {
    let (digits, radix) = word.strip_prefix("u0x").map_or((word, 10), |digits| (digits, 16));
    let negated = digits.strip_prefix('-');
    let digits =
        Some(negated.unwrap_or(digits)).filter(|it| (1..=bits as usize).contains(&it.len()))?;
    let mut limbs = vec![0_u32; bits.div_ceil(32) as usize];
    for digit in digits.chars() {
        let digit = i64::from(digit.to_digit(radix)?);
        let mut carry = if negated.is_some() { -digit } else { digit };
        for limb in &mut limbs {
            carry += i64::from(*limb) * i64::from(radix);
            (*limb, carry) = (carry as u32, carry >> 32);
        }
    }
    Some(limbs)
}
