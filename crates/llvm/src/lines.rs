//! Reads `!dbg` locations. It is a pass of its own over the text, so translating pays nothing for it.

use std::path::Path;
use std::sync::Arc;

use cranelift_amdgpu::cranelift_codegen::ir::SourceLoc;
use cranelift_amdgpu::{SourceLines, SourcePlace};
use rustc_hash::FxHashMap;

use crate::lexer::{Token, next_token, unescape};

/// Bounds the chains of scopes and of inlined calls, which in bad input may be cycles.
const MAX_DEPTH: usize = 64;

/// The places of the module that [`translate`](crate::translate) makes of `text`, for
/// [`Module::set_source_lines`](cranelift_amdgpu::Module::set_source_lines).
///
/// They are those that `!dbg` gives, with their inlining. A function without debug information gets
/// the lines of `text`, under the name `file`.
pub fn source_lines(file: &str, text: &str) -> SourceLines {
    let mut nodes = Nodes::default();
    for line in text.lines() {
        let mut tokens = tokens(line);
        if let [Some((Token::Metadata, name)), Some((Token::Equals, _))] =
            [tokens.next(), tokens.next()]
        {
            nodes.definitions.insert(name, line);
        }
    }
    let (mut lines, file) = (SourceLines::new(), Arc::<str>::from(file));
    let (mut offset, mut is_described) = (0, false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let mut attachments = tokens(line).skip_while(|&(_, word)| word != "!dbg");
        let place = attachments.nth(1).and_then(|(_, node)| nodes.place(node, 0));
        match tokens(line).next() {
            Some((Token::Word, "define")) => is_described = place.is_some(),
            Some((Token::Global | Token::Metadata, _)) => is_described = false,
            _ => {}
        }
        let own = || (!is_described).then(|| SourcePlace::new(file.clone(), number, 0));
        if let Some(place) = place.or_else(own) {
            lines.insert(SourceLoc::new(offset as u32), place);
        }
        offset += line.len();
    }
    lines
}

fn tokens(line: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let (token, bytes) = next_token(line, position);
        position = bytes.end;
        (!matches!(token, Token::End | Token::Invalid)).then(|| (token, &line[bytes]))
    })
}

#[derive(Default)]
struct Nodes<'a> {
    /// The line that defines each.
    definitions: FxHashMap<&'a str, &'a str>,
    places: FxHashMap<&'a str, Option<SourcePlace>>,
}

impl<'a> Nodes<'a> {
    fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        let mut rest = tokens(self.definitions.get(node)?).skip_while(|&(_, word)| word != name);
        rest.nth(2).map(|(_, value)| value)
    }

    fn text(&self, node: &str, name: &str) -> Option<String> {
        let quoted = self.field(node, name)?.strip_prefix('"')?.strip_suffix('"')?;
        Some(String::from_utf8_lossy(&unescape(quoted)).into_owned())
    }

    /// A node, and the scopes around it.
    fn scopes(&self, node: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(node), |node| self.field(node, "scope")).take(MAX_DEPTH)
    }

    fn place(&mut self, node: &'a str, depth: usize) -> Option<SourcePlace> {
        if let Some(known) = self.places.get(node) {
            return known.clone();
        }
        let call = self.field(node, "inlinedAt").filter(|_| depth < MAX_DEPTH);
        let call = call.and_then(|call| self.place(call, depth + 1));
        let place = match (self.own_place(node), call) {
            (Some(own), Some(call)) => {
                let function = self.scopes(node).find_map(|scope| self.text(scope, "name"));
                Some(own.inlined(&function.unwrap_or_default(), &call))
            }
            (own, call) => own.or(call),
        };
        self.places.insert(node, place.clone());
        place
    }

    /// Line 0 is LLVM's way of saying that there is none.
    fn own_place(&self, node: &'a str) -> Option<SourcePlace> {
        let number = |name| self.field(node, name)?.parse::<u32>().ok();
        let line = number("line").filter(|&line| line != 0)?;
        let file = self.scopes(node).find_map(|scope| self.field(scope, "file"))?;
        let folder = self.text(file, "directory").filter(|folder| folder != ".");
        let path = Path::new(&folder.unwrap_or_default()).join(self.text(file, "filename")?);
        Some(SourcePlace::new(path.to_string_lossy(), line, number("column").unwrap_or(0)))
    }
}
