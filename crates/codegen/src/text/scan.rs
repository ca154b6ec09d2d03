//! Separates a file into its directives and the CLIF that `cranelift-reader` may safely see.
//!
//! That reader was written for Cranelift's own tests. It rejects our `target` line, allocates up to
//! the largest entity number that it meets, and panics on some mistakes. So the header is blanked,
//! and those inputs are refused here. Every line keeps its number.

use super::{check_line_endings, is_word_byte, source_loc};
use crate::Error;
use rustc_hash::FxHashSet;

/// The longest text, which keeps every offset within a `SourceLoc`.
const MAX_TEXT_BYTES: usize = 1 << 28;
/// How many entities, beyond one for each byte of text, sparse numbering may make the reader create.
const SPARE_ENTITIES: u64 = 1 << 19;
/// The entities that the reader keeps in arrays indexed by their number.
const NUMBERED: [&str; 6] = ["v", "block", "ss", "gv", "sig", "fn"];

/// The text after a `;!`.
pub(super) struct Comment<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// The function that it is inside, or else the next one.
    pub function: usize,
}

#[derive(Default)]
pub(super) struct Scanned<'a> {
    pub clif: String,
    pub directives: Vec<Comment<'a>>,
    /// For each line, the offset of its first character that isn't blank.
    pub line_offsets: Vec<usize>,
}

pub(super) fn scan(text: &str) -> Result<Scanned<'_>, Error> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::over_limit(format!("the text is longer than {MAX_TEXT_BYTES} bytes")));
    }
    check_line_endings(text)?;
    let mut scanned = Scanned { clif: String::with_capacity(text.len() + 1), ..Scanned::default() };
    let mut guard = Guard { budget: SPARE_ENTITIES + text.len() as u64, ..Guard::default() };
    let mut in_header = true;
    let body = text.trim_start_matches('\u{feff}');
    let mut line_start = text.len() - body.len();
    for whole_line in body.split('\n') {
        let mut line = whole_line.trim_ascii_start();
        let indent = whole_line.len() - line.len();
        let mut offset = line_start + indent;
        line_start += whole_line.len() + 1;
        scanned.line_offsets.push(offset);
        // An instruction's place is where it stands in this text, whatever `@00c7` says.
        if let Some(marked) = line.strip_prefix('@') {
            let rest = marked.trim_start_matches(|c: char| c.is_ascii_hexdigit());
            offset += line.len() - rest.len();
            line = rest;
        }
        let (code, comment) = line.split_at(comment_start(line));
        if let Some(text) = comment.strip_prefix(";!") {
            let offset = offset + code.len() + 2;
            scanned.directives.push(Comment { text, offset, function: guard.functions });
        }
        in_header &= matches!(
            code.split_ascii_whitespace().next(),
            None | Some("test" | "target" | "set" | "feature")
        );
        if !in_header {
            guard.check_line(code, offset)?;
            scanned.clif.push_str(code);
        }
        scanned.clif.push('\n');
    }
    Ok(scanned)
}

/// The first `;` outside quotes, or the end.
fn comment_start(line: &str) -> usize {
    let mut quoted = false;
    let is_start = |byte| {
        quoted ^= byte == b'"';
        byte == b';' && !quoted
    };
    line.bytes().position(is_start).unwrap_or(line.len())
}

/// Watches the words of the CLIF for what would hurt the reader.
#[derive(Default)]
struct Guard<'a> {
    /// How many functions have ended.
    functions: usize,
    budget: u64,
    /// This function's largest number for each of [`NUMBERED`].
    largest: [u64; NUMBERED.len()],
    /// This function's values so far.
    defined: FxHashSet<u64>,
    /// The values at the end of the words so far, with only commas between them.
    pending: Vec<u64>,
    /// Whether the last token was a value.
    after_value: bool,
    /// The last word, even if it is on an earlier line.
    previous: &'a str,
}

impl<'a> Guard<'a> {
    fn check_line(&mut self, code: &'a str, offset: usize) -> Result<(), Error> {
        let mut start = 0;
        while let Some(&first) = code.as_bytes().get(start) {
            let rest = &code.as_bytes()[start + 1..];
            let word_end = || rest.iter().position(|&b| !is_word_byte(b)).unwrap_or(rest.len());
            let place = |error: Error| error.with_source_loc(source_loc(offset + start));
            let fault = |message: String| place(Error::new(message));
            start += 1 + match first {
                _ if first.is_ascii_whitespace() => 0,
                b'%' => word_end(),
                b'"' => {
                    let end = rest.iter().position(|&byte| byte == b'"');
                    1 + end.ok_or_else(|| fault("this string has no closing quote".into()))?
                }
                _ if is_word_byte(first) => {
                    let length = word_end();
                    self.check_word(&code[start..=start + length]).map_err(place)?;
                    length
                }
                _ if first.is_ascii_graphic() && !b"@#".contains(&first) => {
                    self.check_punctuation(first, rest.first()).map_err(fault)?;
                    0
                }
                _ => {
                    let character = code[start..].chars().next().unwrap_or_default();
                    return Err(fault(format!("unexpected character {character:?}")));
                }
            };
        }
        Ok(())
    }

    fn check_punctuation(&mut self, byte: u8, next: Option<&u8>) -> Result<(), String> {
        let after_value = std::mem::take(&mut self.after_value);
        match byte {
            b',' if after_value => return Ok(()),
            // A negative offset, as in `v1-8`.
            b'-' if next != Some(&b'>') => {}
            // `v1, v2 =`, `v1 -> v0` and `v1: i32` are the ways to define a value.
            b'=' | b'-' | b':' if after_value => {
                if let Some(value) = self.pending.iter().find(|&&v| !self.defined.insert(v)) {
                    return Err(format!("v{value} is defined twice"));
                }
            }
            b'}' => {
                self.functions += 1;
                self.largest = Default::default();
                self.defined = FxHashSet::default();
            }
            _ => {}
        }
        self.pending.clear();
        Ok(())
    }

    fn check_word(&mut self, word: &'a str) -> Result<(), Error> {
        let previous = std::mem::replace(&mut self.previous, word);
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = word[stem.len()..].parse::<u64>().ok();
        if self.after_value || stem != "v" {
            self.pending.clear();
        }
        self.after_value = stem == "v";
        match (stem, number) {
            ("dt" | "dss", Some(_)) | ("dyn_scale_target_const", None) => {
                Err(Error::unsupported("dynamic vector types are not supported on a GPU"))
            }
            ("try_call" | "try_call_indirect" | "get_exception_handler_address", None) => {
                Err(Error::unsupported(format!("exceptions (`{word}`) are not supported on a GPU")))
            }
            ("userextname", Some(_)) => {
                Err(Error::unsupported("write this name as `u0:1` or `%name`"))
            }
            (_, Some(number)) if NUMBERED.contains(&stem) => self.check_number(stem, number),
            _ => check_constant(previous, word).map_err(Error::new),
        }
    }

    fn check_number(&mut self, stem: &str, number: u64) -> Result<(), Error> {
        if self.after_value {
            self.pending.push(number);
        }
        for (_, largest) in NUMBERED.iter().zip(&mut self.largest).filter(|(s, _)| **s == stem) {
            let growth = number.saturating_sub(*largest);
            let too_sparse = || {
                Error::over_limit(format!(
                    "the number of {stem}{number} is too large for this file"
                ))
            };
            self.budget = self.budget.checked_sub(growth).ok_or_else(too_sparse)?;
            *largest += growth;
        }
        Ok(())
    }
}

/// Refuses a hexadecimal constant with more digits than the vector type before it has room for.
fn check_constant(previous: &str, word: &str) -> Result<(), String> {
    let Some(digits) = word.strip_prefix("0x") else { return Ok(()) };
    let Some(shape) = previous.strip_prefix(['i', 'f']) else { return Ok(()) };
    let bits = shape.split('x').try_fold(1u64, |bits, n| bits.checked_mul(n.parse().ok()?));
    let digit_count = digits.bytes().filter(|&byte| byte != b'_').count() as u64;
    // A scalar's type comes before an `iconst`'s number, which the reader checks itself.
    match bits {
        Some(bits) if shape.contains('x') && digit_count * 4 > bits => {
            Err(format!("this constant is wider than {previous}"))
        }
        _ => Ok(()),
    }
}
