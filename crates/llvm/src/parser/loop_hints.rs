//! Reads what `!llvm.loop` says about unrolling. A hint that can't be read is no hint.

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use crate::error::Position;
use crate::lexer::Token;

/// More tokens than a loop's node has, with its source locations and all the hints that LLVM knows.
const LONGEST_NODE: usize = 64;

/// The count for `%unroll`. `node` is at the loop's node, and `definitions` locates the others.
pub fn unroll_count(
    text: &str,
    node: Cursor<'_>,
    definitions: &FxHashMap<&str, Position>,
) -> Option<u32> {
    let properties = members(node).filter_map(|(_, name)| definitions.get(name));
    let counts = properties.filter_map(|&at| property(members(Cursor::new(text, at))));
    // A loop that LLVM has unrolled keeps its request, and gains a ban.
    counts.min_by_key(|&count| count != 1)
}

fn members(mut cursor: Cursor<'_>) -> impl Iterator<Item = (Token, &str)> {
    let next = move || {
        cursor.advance();
        (cursor.token, cursor.text)
    };
    let tokens = std::iter::repeat_with(next).take(LONGEST_NODE);
    let inside =
        tokens.take_while(|(token, _)| !matches!(token, Token::CloseBrace | Token::OpenParen));
    inside.skip_while(|(token, _)| *token != Token::OpenBrace)
}

fn property<'a>(mut members: impl Iterator<Item = (Token, &'a str)>) -> Option<u32> {
    let (_, name) = members.find(|(_, text)| text.ends_with('"'))?;
    match name.trim_matches(['!', '"']).strip_prefix("llvm.loop.unroll.")? {
        "full" | "enable" => Some(0),
        "disable" => Some(1),
        "count" => members.find_map(|(_, text)| text.parse().ok()).filter(|&count| count > 0),
        _ => None,
    }
}
