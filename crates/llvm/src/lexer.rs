//! Splits LLVM IR text into tokens, without copying.
//!
//! Keywords, type names, numbers and labels are all [`Token::Word`]s. LLVM has hundreds of
//! keywords and adds more with each release, and the parser knows from its place in the grammar
//! which few can matter.

use std::borrow::Cow;

use logos::{Lexer, Logos, Skip};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
pub enum Token {
    #[regex(r"[-+a-zA-Z$._0-9]+")]
    Word,
    /// `%name`, `%7` or `%"any text"`.
    #[regex(r"%[-a-zA-Z$._0-9]+")]
    #[token("%\"", rest_of_string)]
    Local,
    /// `@name`, `@7` or `@"any text"`.
    #[regex(r"@[-a-zA-Z$._0-9]+")]
    #[token("@\"", rest_of_string)]
    Global,
    /// `!name`, `!7`, or a lone `!`.
    #[regex(r"![-a-zA-Z$._0-9\\]*")]
    Metadata,
    /// An attribute group such as `#0`, or a debug record such as `#dbg_value`.
    #[regex(r"#[a-z_0-9]+")]
    Hash,
    #[token("\"", rest_of_string)]
    String,
    #[token("=")]
    Equals,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("*")]
    Star,
    #[token("|")]
    Bar,
    #[token("^")]
    Caret,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    OpenAngle,
    #[token(">")]
    CloseAngle,
    /// Skipped, so the parser never sees one.
    #[token(";", rest_of_line)]
    #[token("/*", rest_of_block_comment)]
    Comment,
    /// A stray character, or a string that never ends.
    Invalid,
    End,
}

/// LLVM writes a quote inside a string as `\22`, so the next quote always ends it.
fn rest_of_string(lexer: &mut Lexer<'_, Token>) -> bool {
    let end = lexer.remainder().find('"');
    end.inspect(|end| lexer.bump(end + 1)).is_some()
}

fn rest_of_line(lexer: &mut Lexer<'_, Token>) -> Skip {
    lexer.bump(first_line(lexer.remainder()).len());
    Skip
}

fn rest_of_block_comment(lexer: &mut Lexer<'_, Token>) -> Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
    Skip
}

/// The text up to its first newline.
pub fn first_line(text: &str) -> &str {
    &text[..memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())]
}

/// The text between quotes, or all of it if it has none.
pub fn unquote(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// The bytes that a string stands for: `\\` is a backslash and `\41` is the byte 0x41.
pub fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return Cow::Borrowed(text.as_bytes());
    }
    let hex_digit = |digit: u8| char::from(digit).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (hex_digit(high), hex_digit(low)) {
                (Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// A name as its owner spelled it before LLVM escaped it.
pub fn plain_name(name: &str) -> String {
    String::from_utf8_lossy(&unescape(name)).into_owned()
}
