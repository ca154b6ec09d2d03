//! Parses types.

use super::Parser;
use crate::error::{Result, bail, unsupported};
use crate::lexer::Token;
use crate::types::{Type, TypeId, space};

/// LLVM's own bound on the width of an integer.
const MAX_INTEGER_BITS: u32 = 1 << 23;

/// Whether a word starts a type, rather than an attribute before one.
pub fn starts_type(word: &str) -> bool {
    common_type(word).is_some()
        || matches!(word, "ptr" | "target")
        || is_foreign_type(word)
        || integer_width(word).is_some()
}

#[inline(always)]
fn common_type(word: &str) -> Option<TypeId> {
    Some(match word {
        "i32" => TypeId::I32,
        "i64" => TypeId::I64,
        "float" => TypeId::FLOAT,
        "i1" => TypeId::I1,
        "i8" => TypeId::I8,
        "i16" => TypeId::I16,
        "half" => TypeId::HALF,
        "bfloat" => TypeId::BFLOAT,
        "double" => TypeId::DOUBLE,
        "void" => TypeId::VOID,
        "label" => TypeId::LABEL,
        "metadata" => TypeId::METADATA,
        _ => return None,
    })
}

fn is_foreign_type(word: &str) -> bool {
    matches!(word, "fp128" | "x86_fp80" | "ppc_fp128" | "x86_mmx" | "x86_amx" | "token")
}

/// A byte type such as `b32` is an integer that may hold a pointer, as any of ours may.
fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix(['i', 'b'])?.parse().ok().filter(|bits| (1..=MAX_INTEGER_BITS).contains(bits))
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        Ok(self.type_and_result()?.0)
    }

    /// The type that a call returns, which it may write as the callee's whole signature.
    pub(super) fn call_result_type(&mut self) -> Result<TypeId> {
        Ok(self.type_and_result()?.1)
    }

    /// A type, and what it returns if it is a function's or a pointer to one. Otherwise, twice
    /// the same.
    #[inline(always)]
    fn type_and_result(&mut self) -> Result<(TypeId, TypeId)> {
        let ty = self.base_type()?;
        let goes_on = matches!(self.cursor.token, Token::Star | Token::OpenParen)
            || self.cursor.text == "addrspace";
        if goes_on { self.type_suffixes(ty) } else { Ok((ty, ty)) }
    }

    fn type_suffixes(&mut self, mut ty: TypeId) -> Result<(TypeId, TypeId)> {
        let mut result = None;
        loop {
            match self.cursor.token {
                Token::Star => {
                    self.cursor.advance();
                    ty = TypeId::FLAT_POINTER;
                }
                Token::Word if self.cursor.text == "addrspace" && !self.cursor.is_label() => {
                    self.cursor.advance();
                    let space = self.cursor.parenthesized_number()?;
                    // A call may name the callee's address space where no star follows.
                    if self.cursor.eat(Token::Star) {
                        ty = self.types.intern(Type::Pointer(space));
                    }
                }
                Token::OpenParen => {
                    self.cursor.skip_group()?;
                    (result, ty) = (Some(ty), TypeId::FUNCTION);
                }
                _ => return Ok((ty, result.unwrap_or(ty))),
            }
        }
    }

    #[inline(always)]
    fn base_type(&mut self) -> Result<TypeId> {
        if let Some(ty) = common_type(self.cursor.text) {
            self.cursor.advance();
            return Ok(ty);
        }
        self.pointer_or_uncommon_type()
    }

    fn pointer_or_uncommon_type(&mut self) -> Result<TypeId> {
        if let Some(space) = self.cursor.eat_pointer_type() {
            return Ok(self.types.intern(Type::Pointer(space)));
        }
        if self.cursor.eat_word("ptr") {
            let in_space = self.cursor.eat_word("addrspace");
            let space = if in_space { self.cursor.parenthesized_number()? } else { space::FLAT };
            return Ok(self.types.intern(Type::Pointer(space)));
        }
        self.nested(Self::uncommon_type)
    }

    fn uncommon_type(&mut self) -> Result<TypeId> {
        let (at, word) = (self.cursor.at, self.cursor.text);
        let ty = match self.cursor.token {
            Token::Local => {
                let name = self.cursor.name();
                self.cursor.advance();
                return Ok(self.types.named(name));
            }
            Token::OpenBrace => return self.struct_type(false),
            Token::OpenBracket => {
                self.cursor.advance();
                let length = self.cursor.number()?;
                self.cursor.expect_word("x")?;
                let element = self.ty()?;
                self.cursor.expect(Token::CloseBracket)?;
                Type::Array(length, element)
            }
            Token::OpenAngle => {
                self.cursor.advance();
                let packed = self.cursor.token == Token::OpenBrace;
                let ty = if packed { self.struct_type(true)? } else { self.vector_type()? };
                self.cursor.expect(Token::CloseAngle)?;
                return Ok(ty);
            }
            _ if word == "target" => unsupported!(at, "target extension types are not supported"),
            _ if is_foreign_type(word) => {
                self.cursor.advance();
                Type::Unsupported(word)
            }
            _ => return Ok(self.types.integer(self.cursor.keyword("a type", integer_width)?)),
        };
        Ok(self.types.intern(ty))
    }

    fn vector_type(&mut self) -> Result<TypeId> {
        let at = self.cursor.at;
        if self.cursor.text == "vscale" {
            unsupported!(at, "scalable vectors are not supported");
        }
        let length = self.cursor.number()?;
        self.cursor.expect_word("x")?;
        let element = self.ty()?;
        if let Type::Unsupported(name) = self.types.get(element) {
            unsupported!(at, "`{name}` is not supported");
        }
        if let Type::WideInt(bits) = self.types.get(element) {
            unsupported!(at, "a vector of `i{bits}` is not supported: a lane has at most 128 bits");
        }
        let is_fat = self.types.get(element) == Type::Pointer(space::BUFFER);
        if length == 0 || self.types.scalar_bits(element).is_none() && !is_fat {
            bail!(at, "there is no vector of {length} x `{}`", self.types.show(element));
        }
        Ok(self.types.intern(Type::Vector(length, element)))
    }

    fn struct_type(&mut self, packed: bool) -> Result<TypeId> {
        self.cursor.advance();
        let mut members = Vec::new();
        self.list(Token::CloseBrace, |parser| parser.ty().map(|ty| members.push(ty)))?;
        Ok(self.types.literal_struct(members, packed))
    }
}
