//! The current token, and the small steps that every part of the grammar takes.

use std::str::FromStr;

use logos::{Lexer, Logos};

use crate::error::{Position, Result, bail, error};
use crate::lexer::{Token, first_line, unquote};

pub struct Cursor<'text> {
    lexer: Lexer<'text, Token>,
    pub token: Token,
    pub text: &'text str,
    pub at: Position,
    /// Where the token before this one started.
    previous: Position,
}

impl<'text> Cursor<'text> {
    pub fn new(source: &'text str, at: Position) -> Self {
        let mut lexer = Token::lexer(source);
        lexer.bump(at as usize);
        let mut cursor = Self { lexer, token: Token::End, text: "", at, previous: at };
        cursor.advance();
        cursor
    }

    pub fn advance(&mut self) {
        self.previous = self.at;
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Invalid));
        self.text = self.lexer.slice();
        self.at = self.lexer.span().start as Position;
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    /// Only a word can be spelled like one, so the text alone decides.
    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text == word && !self.is_label();
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: Token) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(describe(token))) }
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(&format!("`{word}`"))) }
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> cranelift_amdgpu::Error {
        let found = match self.token {
            Token::End => "the end of the file".to_owned(),
            Token::Invalid if self.text.ends_with('"') => "a string that never ends".to_owned(),
            _ => {
                let rest = &self.lexer.source()[self.at as usize..];
                let shown = &rest[..rest.ceil_char_boundary(self.text.len().min(40))];
                format!("`{}`", first_line(shown).replace(char::is_control, "\u{fffd}"))
            }
        };
        error(self.at, format_args!("expected {expected}, found {found}"))
    }

    /// Reads any word. `expected` says what it should be.
    pub fn word(&mut self, expected: &str) -> Result<&'text str> {
        let text = self.text;
        if self.eat(Token::Word) { Ok(text) } else { Err(self.unexpected(expected)) }
    }

    /// Reads a word that `meaning` knows.
    pub fn keyword<T>(&mut self, expected: &str, meaning: fn(&str) -> Option<T>) -> Result<T> {
        let meaning = meaning(self.text).ok_or_else(|| self.unexpected(expected))?;
        self.advance();
        Ok(meaning)
    }

    pub fn string(&mut self) -> Result<&'text str> {
        let text = self.text;
        self.expect(Token::String)?;
        Ok(unquote(text))
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.keyword("a number within range", |text| text.parse().ok())
    }

    pub fn parenthesized_number(&mut self) -> Result<u32> {
        self.expect(Token::OpenParen)?;
        let number = self.number()?;
        self.expect(Token::CloseParen)?;
        Ok(number)
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let at = self.at;
        let align: u32 =
            if self.token == Token::Word { self.number()? } else { self.parenthesized_number()? };
        if !align.is_power_of_two() {
            bail!(at, "the alignment {align} is not a power of two");
        }
        Ok(align)
    }

    /// The current name, without its sigil and its quotes.
    pub fn name(&self) -> &'text str {
        unquote(self.text.get(1..).unwrap_or(""))
    }

    /// The first byte after the current token.
    pub fn next_byte(&self) -> Option<u8> {
        self.lexer.source().as_bytes().get(self.lexer.span().end).copied()
    }

    pub fn is_label(&self) -> bool {
        self.next_byte() == Some(b':') && matches!(self.token, Token::Word | Token::String)
    }

    pub fn starts_line(&self) -> bool {
        let since_previous = self.previous as usize..self.at as usize;
        self.token == Token::End || self.lexer.source().as_bytes()[since_previous].contains(&b'\n')
    }

    /// Skips one token, or everything up to the bracket that closes it.
    pub fn skip_group(&mut self) -> Result<()> {
        let mut depth = 0_u32;
        loop {
            match self.token {
                Token::OpenParen | Token::OpenBracket | Token::OpenBrace => depth += 1,
                Token::CloseParen | Token::CloseBracket | Token::CloseBrace if depth > 0 => {
                    depth -= 1;
                }
                Token::End | Token::Invalid if depth > 0 => {
                    return Err(self.unexpected("a closing bracket"));
                }
                Token::CloseParen
                | Token::CloseBracket
                | Token::CloseBrace
                | Token::End
                | Token::Invalid => return Err(self.unexpected("the rest of the construct")),
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips to the next comma or line.
    pub fn skip_clause(&mut self) -> Result<()> {
        self.skip_group()?;
        while self.token != Token::Comma && !self.starts_line() {
            self.skip_group()?;
        }
        Ok(())
    }

    /// Skips to the first line that starts outside all brackets.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_group()?;
        while !self.starts_line() {
            self.skip_group()?;
        }
        Ok(())
    }

    /// Like [`Self::skip_line`], but makes no tokens of a line that is plainly complete.
    pub fn skip_definition(&mut self) -> Result<()> {
        let line = first_line(self.lexer.remainder());
        let plainly_complete = line.trim_ascii_end().ends_with(['}', ')'])
            && memchr::memchr(b';', line.as_bytes()).is_none()
            && !self.lexer.remainder()[line.len()..]
                .trim_ascii_start()
                .starts_with([',', '}', ')']);
        if !plainly_complete {
            return self.skip_line();
        }
        self.lexer.bump(line.len());
        self.advance();
        Ok(())
    }
}

fn describe(token: Token) -> &'static str {
    match token {
        Token::Local => "a name such as `%x`",
        Token::Global => "a name such as `@x`",
        Token::Metadata => "metadata",
        Token::Hash => "an attribute group such as `#0`",
        Token::String => "a string",
        Token::Equals => "`=`",
        Token::Comma => "`,`",
        Token::OpenParen => "`(`",
        Token::CloseParen => "`)`",
        Token::OpenBracket => "`[`",
        Token::CloseBracket => "`]`",
        Token::OpenBrace => "`{`",
        Token::CloseBrace => "`}`",
        Token::OpenAngle => "`<`",
        Token::CloseAngle => "`>`",
        _ => "something else",
    }
}
