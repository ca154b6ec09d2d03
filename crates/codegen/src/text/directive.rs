//! One `;!` line as a keyword and its words: `flag`, `%name`, `key=value` or `key="any text"`.
//!
//! The reader takes the words that it knows, and any that remain are an error.

use super::scan::Comment;
use super::{error_at, is_word_byte};
use crate::Error;
use std::collections::VecDeque;
use std::fmt::{self, Write};

pub(super) struct Word<'a> {
    pub text: &'a str,
    value: Option<String>,
    pub offset: usize,
}

impl Word<'_> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        error_at(self.offset, message)
    }
}

pub(super) struct Directive<'a> {
    pub keyword: Word<'a>,
    words: VecDeque<Word<'a>>,
}

impl<'a> Directive<'a> {
    pub fn parse(comment: &Comment<'a>) -> Result<Self, Error> {
        let mut words = VecDeque::new();
        let mut rest = comment.text.trim_start();
        while !rest.is_empty() && !rest.starts_with(';') {
            let offset = comment.offset + comment.text.len() - rest.len();
            let text = take_until(&mut rest, &['=', ';']);
            let mut value = None;
            if let Some(after) = rest.strip_prefix("=\"") {
                rest = after;
                value = Some(take_quoted(&mut rest).map_err(|why| error_at(offset, why))?);
            } else if let Some(after) = rest.strip_prefix('=') {
                rest = after;
                value = Some(take_until(&mut rest, &[';']).to_owned());
            }
            words.push_back(Word { text, value, offset });
            rest = rest.trim_start();
        }
        let keyword = words.pop_front().filter(|word| word.value.is_none());
        let keyword = keyword.ok_or_else(|| error_at(comment.offset, "expected a directive"))?;
        Ok(Self { keyword, words })
    }

    /// Takes the next word, if it has no `=`.
    pub fn next_plain(&mut self) -> Option<Word<'a>> {
        self.words.pop_front_if(|word| word.value.is_none())
    }

    /// Takes the next word, which is required.
    pub fn expect(&mut self, what: &str) -> Result<Word<'a>, Error> {
        self.next_plain().ok_or_else(|| self.missing(what))
    }

    pub fn missing(&self, what: &str) -> Error {
        self.keyword.error(format!("`{}` needs {what}", self.keyword.text))
    }

    /// Takes the next word, a `%name`.
    pub fn label(&mut self) -> Result<&'a str, Error> {
        let word = self.expect("a `%name`")?;
        let label = word.text.strip_prefix('%').filter(|name| is_label(name));
        label.ok_or_else(|| word.error("expected a `%name` of ASCII letters, digits and `_`"))
    }

    fn take(&mut self, key: &str, has_value: bool) -> Option<Word<'a>> {
        let matches = |word: &Word| word.text == key && word.value.is_some() == has_value;
        self.words.remove(self.words.iter().position(matches)?)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.take(name, false).is_some()
    }

    pub fn text(&mut self, key: &str) -> Option<String> {
        self.take(key, true)?.value
    }

    /// Takes `key=value`, where `parse` reads the value as `what`.
    pub fn parsed<T>(
        &mut self,
        key: &str,
        what: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let Some(word) = self.take(key, true) else { return Ok(None) };
        let parsed = word.value.as_deref().and_then(parse);
        parsed.map(Some).ok_or_else(|| word.error(format!("`{key}` must be {what}")))
    }

    pub fn number<T: TryFrom<i128>>(&mut self, key: &str) -> Result<Option<T>, Error> {
        self.parsed(key, &format!("a number that fits {}", std::any::type_name::<T>()), integer)
    }

    /// Checks that every word was understood.
    pub fn finish(self) -> Result<(), Error> {
        let Some(word) = self.words.front() else { return Ok(()) };
        let equals = if word.value.is_some() { "=" } else { "" };
        let keyword = self.keyword.text;
        Err(word.error(format!("`{}{equals}` is unknown or repeated in `{keyword}`", word.text)))
    }
}

/// A decimal or `0x` integer.
pub(super) fn integer<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    T::try_from(sign * i128::from(u64::from_str_radix(digits, radix).ok()?)).ok()
}

/// Whether CLIF can spell this name after a `%`.
pub(super) fn is_label(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(is_word_byte)
}

fn take_until<'a>(rest: &mut &'a str, ends: &[char]) -> &'a str {
    let end = rest.find(|c: char| c.is_whitespace() || ends.contains(&c)).unwrap_or(rest.len());
    let (taken, after) = rest.split_at(end);
    *rest = after;
    taken
}

/// Reads up to and including the closing quote.
fn take_quoted(rest: &mut &str) -> Result<String, &'static str> {
    const BAD_ESCAPE: &str = r#"the escapes are `\\`, `\"` and `\u{hex}`"#;
    let mut text = String::new();
    let mut chars = rest.chars();
    loop {
        match chars.next().ok_or("this string has no closing quote")? {
            '"' => break,
            '\\' => match (chars.next(), chars.as_str().strip_prefix('{')) {
                (Some(escaped @ ('"' | '\\')), _) => text.push(escaped),
                (Some('u'), Some(braced)) => {
                    let (digits, after) = braced.split_once('}').ok_or(BAD_ESCAPE)?;
                    let code = u32::from_str_radix(digits, 16).ok();
                    text.push(code.and_then(char::from_u32).ok_or(BAD_ESCAPE)?);
                    chars = after.chars();
                }
                _ => return Err(BAD_ESCAPE),
            },
            plain => text.push(plain),
        }
    }
    *rest = chars.as_str();
    Ok(text)
}

/// Any text as a directive's value, in quotes if it needs them.
pub(super) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_label(self.0) {
            return f.write_str(self.0);
        }
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                _ if character.is_control() => write!(f, "{}", character.escape_unicode())?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}
