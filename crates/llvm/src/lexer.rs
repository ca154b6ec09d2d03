//! Splits LLVM IR text into tokens, without copying.
//!
//! Keywords, type names, numbers and labels are all [`Token::Word`]s. LLVM has hundreds of
//! keywords and adds more with each release, and the parser knows from its place in the grammar
//! which few can matter. So a token is known from its first byte, by one table. A generated lexer
//! measured slower, and this is the front end's hottest loop.

use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Word,
    /// `%name`, `%7` or `%"any text"`.
    Local,
    /// `@name`, `@7` or `@"any text"`.
    Global,
    /// `!name`, `!7`, or a lone `!`.
    Metadata,
    /// An attribute group such as `#0`, or a debug record such as `#dbg_value`.
    Hash,
    Equals,
    Comma,
    Colon,
    Star,
    Bar,
    Caret,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    OpenAngle,
    CloseAngle,
    String,
    /// A stray character, or a string that never ends.
    Invalid,
    End,
}

/// The token that each byte starts. A name goes on for as long as its bytes start words.
static STARTS: [Token; 256] = {
    let mut tokens = [Token::Invalid; 256];
    let mut byte = 0;
    while byte < tokens.len() {
        tokens[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'+' | b'$' | b'.' | b'_' => {
                Token::Word
            }
            b'%' => Token::Local,
            b'@' => Token::Global,
            b'!' => Token::Metadata,
            b'#' => Token::Hash,
            b'"' => Token::String,
            b'=' => Token::Equals,
            b',' => Token::Comma,
            b':' => Token::Colon,
            b'*' => Token::Star,
            b'|' => Token::Bar,
            b'^' => Token::Caret,
            b'(' => Token::OpenParen,
            b')' => Token::CloseParen,
            b'[' => Token::OpenBracket,
            b']' => Token::CloseBracket,
            b'{' => Token::OpenBrace,
            b'}' => Token::CloseBrace,
            b'<' => Token::OpenAngle,
            b'>' => Token::CloseAngle,
            _ => Token::Invalid,
        };
        byte += 1;
    }
    tokens
};

/// The commonest case of [`next_token`], without a loop or a call: at most one space or a new
/// line's indent, and then punctuation or a short name without quotes.
#[inline(always)]
pub fn simple_token(source: &[u8], from: usize) -> Option<(Token, Range<usize>)> {
    const WINDOW: usize = 24;
    let text = source.get(from..)?.first_chunk::<{ WINDOW + 3 }>()?;
    let blanks = if text.starts_with(b"\n  ") { 3 } else { usize::from(text[0] == b' ') };
    let (start, window) = (from + blanks, text[blanks..].first_chunk::<WINDOW>()?);
    let token = STARTS[usize::from(window[0])];
    let length = match token {
        Token::Word | Token::Local | Token::Global | Token::Metadata | Token::Hash => {
            let length =
                (1..WINDOW).find(|&index| STARTS[usize::from(window[index])] != Token::Word)?;
            Some(length).filter(|&length| length > 1 || token == Token::Word)?
        }
        Token::String | Token::Invalid | Token::End => return None,
        _ => 1,
    };
    Some((token, start..start + length))
}

/// The first token at or after `start`, and its bytes.
#[inline(always)]
pub fn next_token(source: &str, mut start: usize) -> (Token, Range<usize>) {
    let bytes = source.as_bytes();
    loop {
        let Some(&first) = bytes.get(start) else { return (Token::End, start..start) };
        if matches!(first, b' ' | b'\n') {
            start += 1;
            continue;
        }
        let (token, mut end) = (STARTS[usize::from(first)], start + 1);
        match token {
            Token::Word | Token::Local | Token::Global | Token::Metadata | Token::Hash => {
                while bytes.get(end).is_some_and(|&byte| STARTS[usize::from(byte)] == Token::Word) {
                    end += 1;
                }
                if end == start + 1 && matches!(token, Token::Local | Token::Global) {
                    return quoted(source, token, start, end);
                }
            }
            Token::String => return quoted(source, token, start, start),
            Token::Invalid => match blank_length(&source[start..]) {
                Some(length) => {
                    start += length;
                    continue;
                }
                None => end = source.ceil_char_boundary(end),
            },
            _ => {}
        }
        return (token, start..end);
    }
}

/// A token that goes on with a string at `quote`. LLVM writes a quote inside a string as `\22`,
/// so the next one always ends it.
fn quoted(source: &str, token: Token, start: usize, quote: usize) -> (Token, Range<usize>) {
    let Some(rest) = source[quote..].strip_prefix('"') else {
        return (Token::Invalid, start..quote);
    };
    match memchr::memchr(b'"', rest.as_bytes()) {
        Some(length) => (token, start..quote + length + 2),
        None => (Token::Invalid, start..quote + 1),
    }
}

/// The length of the comment or the white space that starts the text.
fn blank_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\t' | b'\r', ..] => Some(1),
        [b';', ..] => Some(first_line(text).len()),
        [b'/', b'*', ..] => Some(text[2..].find("*/")? + 4),
        _ => None,
    }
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
