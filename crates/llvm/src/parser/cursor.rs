//! The current token, and the small steps that every part of the grammar takes.

use std::ops::Range;
use std::str::FromStr;

use crate::error::{Position, Result, bail, error};
use crate::lexer::{Token, first_line, next_token, simple_token, unquote};

#[derive(Clone)]
pub struct Cursor<'text> {
    source: &'text str,
    /// Where the current token ends.
    end: usize,
    pub token: Token,
    pub text: &'text str,
    pub at: Position,
    /// Where the token before this one started.
    previous: Position,
}

impl<'text> Cursor<'text> {
    pub fn new(source: &'text str, at: Position) -> Self {
        let mut cursor =
            Self { source, end: at as usize, token: Token::End, text: "", at, previous: at };
        cursor.advance();
        cursor
    }

    #[inline(never)]
    pub fn advance(&mut self) {
        match simple_token(self.source.as_bytes(), self.end) {
            Some(found) => self.move_to(found),
            None => self.advance_slowly(),
        }
    }

    #[inline(never)]
    fn advance_slowly(&mut self) {
        self.move_to(next_token(self.source, self.end));
    }

    #[inline(always)]
    fn move_to(&mut self, (token, bytes): (Token, Range<usize>)) {
        (self.previous, self.at, self.end) = (self.at, bytes.start as Position, bytes.end);
        (self.token, self.text) = (token, self.source.get(bytes).unwrap_or_default());
    }

    /// The text after the current token.
    fn rest(&self) -> &'text str {
        &self.source[self.end..]
    }

    /// The text from `start` up to the current token.
    pub fn text_since(&self, start: Position) -> &'text str {
        &self.source[start as usize..self.at as usize]
    }

    pub fn rest_of_line(&self) -> &'text str {
        first_line(self.rest())
    }

    /// Reads `ptr addrspace(1)` and its like in one step, since they are a tenth of clang's text.
    #[inline]
    pub fn eat_pointer_type(&mut self) -> Option<u32> {
        const START: &[u8] = b"ptr addrspace(";
        let rest = self.source.as_bytes()[self.at as usize..].strip_prefix(START)?;
        let &[digit @ b'0'..=b'9', b')', ..] = rest else { return None };
        self.end = self.at as usize + START.len() + 2;
        self.advance();
        Some((digit - b'0').into())
    }

    /// Skips attributes that have no value, of which clang writes dozens, as far as is plainly safe.
    pub fn seek_attribute_with_value(&mut self) {
        let rest = &self.source.as_bytes()[self.at as usize..];
        let near = &rest[..rest.len().min(2048)];
        let Some(stop) = memchr::memchr3(b'=', b'}', b';', near) else { return };
        let is_in_string = memchr::memchr_iter(b'"', &near[..stop]).count() % 2 == 1;
        let skipped = match near[..=stop] {
            _ if is_in_string => None,
            [ref before @ .., b'"', b'='] => memchr::memrchr(b'"', before),
            [.., b'}'] => Some(stop),
            _ => None,
        };
        if let Some(skipped @ 1..) = skipped {
            self.end = self.at as usize + skipped;
            self.advance();
        }
    }

    /// Skips to the next name of a global, if it is plainly on this line.
    pub fn seek_global(&mut self) {
        let rest = self.rest().as_bytes();
        if let Some(length) =
            memchr::memchr3(b'@', b'"', b'\n', rest).filter(|&at| rest[at] == b'@')
        {
            self.end += length;
            self.advance();
        }
    }

    #[inline]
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

    #[inline]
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
                let rest = &self.source[self.at as usize..];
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
    #[inline]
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

    pub fn parenthesized_number<T: FromStr>(&mut self) -> Result<T> {
        self.expect(Token::OpenParen)?;
        let number = self.number()?;
        self.expect(Token::CloseParen)?;
        Ok(number)
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let at = self.at;
        let align: u64 =
            if self.token == Token::Word { self.number()? } else { self.parenthesized_number()? };
        if !align.is_power_of_two() {
            bail!(at, "the alignment {align} is not a power of two");
        }
        // LLVM's optimiser gives null the greatest alignment that there is, 2³².
        Ok(align.min(1 << 31) as u32)
    }

    /// The current name, without its sigil and its quotes.
    pub fn name(&self) -> &'text str {
        unquote(self.text.get(1..).unwrap_or(""))
    }

    /// The first byte after the current token.
    pub fn next_byte(&self) -> Option<u8> {
        self.source.as_bytes().get(self.end).copied()
    }

    #[inline]
    pub fn is_label(&self) -> bool {
        self.next_byte() == Some(b':') && matches!(self.token, Token::Word | Token::String)
    }

    pub fn starts_line(&self) -> bool {
        let since_previous = self.previous as usize..self.at as usize;
        self.token == Token::End || self.source.as_bytes()[since_previous].contains(&b'\n')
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
        let line = self.rest_of_line();
        let plainly_complete = line
            .trim_ascii_end()
            .trim_end_matches(|it: char| it.is_ascii_digit())
            .ends_with(['}', ')', '#'])
            && memchr::memchr(b';', line.as_bytes()).is_none()
            && !self.rest()[line.len()..].trim_ascii_start().starts_with([',', '}', ')']);
        if !plainly_complete {
            return self.skip_line();
        }
        self.end += line.len();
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
