//! Parses the attributes and the metadata that matter, and skips the rest.
//!
//! Attribute groups and metadata nodes are defined after their uses. So a use that matters is
//! noted, a definition is only located, and the two meet once the whole file has been seen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::cursor::Cursor;
use super::loop_hints::unroll_count;
use crate::error::{Position, Result, bail};
use crate::lexer::{Token, plain_name, unquote};
use crate::syntax::{Flags, FunctionAttributes, GlobalId, ValueAttributes};

/// More tokens than a module flag with a number as its value has.
const LONGEST_FLAG: usize = 16;

/// What an attribute group or a metadata node says about which function or instruction.
#[derive(Clone, Copy)]
pub enum Reference {
    Attributes(u32),
    Declaration(GlobalId),
    WorkgroupSize(u32),
    Range(u32),
    Accuracy(u32),
    FencedSpaces(u32),
    /// By the branch's position.
    Loop(Position),
}

#[derive(Default)]
pub struct Deferred<'text> {
    /// Each use, with its `#0` or `!0` and its position.
    references: Vec<(Reference, &'text str, Position)>,
    /// Where each definition starts.
    definitions: Vec<(&'text str, Position)>,
}

impl Deferred<'_> {
    pub fn mark(&self) -> usize {
        self.references.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.references.truncate(mark);
    }
}

impl Parser<'_> {
    /// Looks through the rest of a declaration's line, without moving.
    pub(super) fn note_whether_it_returns(&mut self, global: GlobalId) {
        let line = self.cursor.rest_of_line().split(';').next().unwrap_or_default();
        if says_noreturn(line) {
            self.syntax.never_return.insert(global);
        } else if let Some(group) =
            line.split_ascii_whitespace().rfind(|word| word.starts_with('#'))
        {
            self.deferred.references.push((Reference::Declaration(global), group, self.cursor.at));
        }
    }

    /// Notes that the current `#0` or `!0` matters.
    pub(super) fn defer(&mut self, reference: Reference) {
        self.deferred.references.push((reference, self.cursor.text, self.cursor.at));
        self.cursor.advance();
    }

    pub(super) fn attribute_group(&mut self) -> Result<()> {
        self.cursor.advance();
        if self.cursor.token != Token::Hash {
            return self.cursor.expect(Token::Hash);
        }
        self.metadata_definition()
    }

    pub(super) fn metadata_definition(&mut self) -> Result<()> {
        self.deferred.definitions.push((self.cursor.text, self.cursor.at));
        self.cursor.skip_definition()
    }

    /// Reads the node after `!kind`: a number, or a node written in place.
    pub(super) fn attachment(&mut self, reference: Option<Reference>) -> Result<()> {
        let in_place = self.cursor.text == "!" || self.cursor.next_byte() == Some(b'(');
        match reference {
            Some(reference) if self.cursor.token == Token::Metadata => self.defer(reference),
            _ => self.cursor.expect(Token::Metadata)?,
        }
        if in_place { self.cursor.skip_group() } else { Ok(()) }
    }

    pub(super) fn resolve_deferred(&mut self, text: &str) -> Result<()> {
        let Deferred { references, definitions } = std::mem::take(&mut self.deferred);
        let pointers = ["llvm.amdgcn.implicitarg.ptr", "llvm.amdgcn.kernarg.segment.ptr"];
        self.syntax.has_version_4_arguments =
            pointers.iter().any(|name| self.global_names.contains_key(name))
                && code_object_version(text, &definitions).is_some_and(|version| version < 500);
        let definitions: FxHashMap<_, _> = definitions.into_iter().collect();
        if let Some(&list) = definitions.get("!llvm.printf.fmts") {
            let nodes = tokens(text, list).filter_map(|name| definitions.get(name));
            let strings = nodes.filter_map(|&at| tokens(text, at).find(|it| it.ends_with('"')));
            let entry = |token: &str| plain_name(unquote(token.trim_start_matches('!')));
            self.syntax.printf_entries = strings.map(entry).collect();
        }
        let mut groups = FxHashMap::default();
        for (reference, name, used_at) in references {
            // LLVM too takes a missing group as empty.
            let Some(at) =
                (if name == "!" { Some(used_at) } else { definitions.get(name).copied() })
            else {
                continue;
            };
            let mut cursor = Cursor::new(text, at);
            match reference {
                Reference::Attributes(function) => {
                    let group = match groups.get(name) {
                        Some(&group) => group,
                        None => read_group(&mut cursor)?,
                    };
                    groups.insert(name, group);
                    self.syntax.functions[function as usize].attributes.merge(group);
                }
                Reference::Declaration(global) => {
                    let group = cursor.rest_of_line().split('}').next().unwrap_or_default();
                    self.syntax.never_return.extend(says_noreturn(group).then_some(global));
                }
                Reference::WorkgroupSize(function) => {
                    let Some([Ok(x), Ok(y), Ok(z)]) = node(cursor).map(|node| node.map(str::parse))
                    else {
                        bail!(at, "`!reqd_work_group_size` needs three sizes");
                    };
                    let attributes = &mut self.syntax.functions[function as usize].attributes;
                    attributes.required_workgroup_size = Some([x, y, z]);
                }
                Reference::Range(instruction) => {
                    let max = node(cursor).and_then(|[low, high]| range_max(low, high));
                    self.syntax.instructions[instruction as usize].max = max;
                }
                Reference::Loop(branch) => {
                    let count = unroll_count(text, cursor, &definitions);
                    self.syntax.unroll_hints.extend(count.map(|count| (branch, count)));
                }
                Reference::FencedSpaces(instruction) => {
                    let flags = &mut self.syntax.instructions[instruction as usize].flags;
                    flags.set(Flags::ONLY_LDS, is_lds_tag(cursor));
                }
                Reference::Accuracy(instruction) => {
                    let ulps = node(cursor).and_then(|[ulps]| ulps.parse::<f32>().ok());
                    let loose = ulps.is_some_and(|ulps| ulps >= 2.5);
                    self.syntax.instructions[instruction as usize].flags.set(Flags::LOOSE, loose);
                }
            }
        }
        Ok(())
    }

    /// Reads the attributes of a parameter, an argument or a result, up to a word that `ends` them.
    pub(super) fn value_attributes(&mut self, ends: fn(&str) -> bool) -> Result<ValueAttributes> {
        let mut attributes = ValueAttributes::default();
        loop {
            match (self.cursor.token, self.cursor.text) {
                (Token::Word, "noundef") => self.cursor.advance(),
                (Token::Word, word) if !ends(word) => self.value_attribute(&mut attributes)?,
                (Token::String, _) => FunctionAttributes::default().read(&mut self.cursor)?,
                _ => return Ok(attributes),
            }
        }
    }

    fn value_attribute(&mut self, attributes: &mut ValueAttributes) -> Result<()> {
        let (at, word) = (self.cursor.at, self.cursor.text);
        match word {
            "noalias" => attributes.no_alias = true,
            "readonly" | "readnone" => attributes.read_only = true,
            "align" => {
                self.cursor.advance();
                attributes.align = Some(self.cursor.alignment()?);
                return Ok(());
            }
            "byref" | "byval" | "range" => {
                self.cursor.advance();
                if !self.cursor.eat(Token::OpenParen) {
                    bail!(at, "`{word}` needs a type, as in `{word}(i32)`");
                }
                let ty = self.ty()?;
                match word {
                    "byref" => attributes.by_reference = Some(ty),
                    "byval" => attributes.by_value = Some(ty),
                    _ => {
                        let low = self.cursor.word("a number")?;
                        self.cursor.expect(Token::Comma)?;
                        attributes.max = range_max(low, self.cursor.word("a number")?);
                    }
                }
                return self.cursor.expect(Token::CloseParen);
            }
            _ => {}
        }
        self.skip_attribute()
    }

    /// Skips a word, and its arguments in parentheses.
    pub(super) fn skip_attribute(&mut self) -> Result<()> {
        self.cursor.advance();
        if self.cursor.token == Token::OpenParen { self.cursor.skip_group() } else { Ok(()) }
    }
}

/// What follows the name of the metadata that is defined there, up to its closing brace.
fn tokens(text: &str, at: Position) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::new(text, at);
    std::iter::from_fn(move || {
        cursor.advance();
        (!matches!(cursor.token, Token::CloseBrace | Token::End)).then_some(cursor.text)
    })
}

/// The value of the module flag, as in `!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}`.
fn code_object_version(text: &str, definitions: &[(&str, Position)]) -> Option<u32> {
    let &(_, list) = definitions.iter().find(|(name, _)| *name == "!llvm.module.flags")?;
    let flags: FxHashSet<_> = tokens(text, list).collect();
    definitions.iter().filter(|(name, _)| flags.contains(name)).find_map(|&(_, at)| {
        let keys = ["\"amdhsa_code_object_version\"", "\"amdgpu_code_object_version\""];
        let mut tokens = tokens(text, at).take(LONGEST_FLAG);
        tokens.find(|token| keys.iter().any(|key| token.ends_with(key)))?;
        tokens.last()?.parse().ok()
    })
}

fn says_noreturn(attributes: &str) -> bool {
    attributes.split([' ', '\t', '\r', '{', ')']).any(|word| word == "noreturn")
}

/// Whether a node is `!{!"amdgpu-synchronize-as", !"local"}`. Any other tags only relax a fence.
fn is_lds_tag(mut cursor: Cursor<'_>) -> bool {
    let tokens = std::iter::from_fn(|| {
        cursor.advance();
        (!matches!(cursor.token, Token::CloseBrace | Token::End)).then_some(cursor.text)
    });
    let strings: Vec<_> = tokens.take(LONGEST_FLAG).filter(|text| text.ends_with('"')).collect();
    matches!(strings[..], ["\"amdgpu-synchronize-as\"" | "\"amdgpu-as\"", "\"local\""])
}

/// The largest value of a half-open range, unless it wraps or is too large to be of use.
fn range_max(low: &str, high: &str) -> Option<u32> {
    let (low, high): (u32, u32) = (low.parse().ok()?, high.parse().ok()?);
    (low < high).then(|| high - 1)
}

/// The literals of a node that holds exactly `COUNT` numbers.
fn node<const COUNT: usize>(mut cursor: Cursor<'_>) -> Option<[&str; COUNT]> {
    // Before the brace stand at most `!0 = distinct !`.
    for _ in 0..4 {
        if cursor.token != Token::OpenBrace {
            cursor.advance();
        }
    }
    let mut literals = [""; COUNT];
    let mut separator = Token::OpenBrace;
    for literal in &mut literals {
        (cursor.eat(separator) && cursor.eat(Token::Word)).then_some(())?;
        *literal = cursor.word("a number").ok()?;
        separator = Token::Comma;
    }
    cursor.eat(Token::CloseBrace).then_some(literals)
}

fn read_group(cursor: &mut Cursor<'_>) -> Result<FunctionAttributes> {
    let mut attributes = FunctionAttributes::default();
    cursor.advance();
    cursor.expect(Token::Equals)?;
    attributes.read_bare(cursor.rest_of_line());
    cursor.expect(Token::OpenBrace)?;
    loop {
        cursor.seek_attribute_with_value();
        match cursor.token {
            Token::CloseBrace => return Ok(attributes),
            Token::String => attributes.read(cursor)?,
            _ => cursor.skip_group()?,
        }
    }
}

impl FunctionAttributes {
    /// Reads `"key"` or `"key"="value"`.
    pub(super) fn read(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let key = cursor.string()?;
        if !cursor.eat(Token::Equals) {
            return Ok(());
        }
        let (at, value) = (cursor.at, cursor.string()?);
        // Flushing is only a licence, so it is taken when inputs and results both have it.
        let flushes = || Some(value.split(',').all(|mode| mode == "preserve-sign"));
        match key {
            "amdgpu-flat-work-group-size" => {
                let max = value.split_once(',').and_then(|(_, max)| max.trim().parse().ok());
                if max.is_none() {
                    bail!(at, "`{key}` needs a minimum and a maximum, as in \"1,256\"");
                }
                self.max_workgroup_size = max;
            }
            "amdgpu-waves-per-eu" => {
                let counts: Vec<_> = value.split(',').map(|count| count.trim().parse()).collect();
                self.waves = match counts[..] {
                    [Ok(least)] => Some((least, None)),
                    [Ok(least), Ok(most)] => Some((least, Some(most))),
                    _ => bail!(at, "`{key}` needs a minimum and perhaps a maximum, as in \"2,4\""),
                };
            }
            "denormal-fp-math" => self.flush_denormals = flushes(),
            "denormal-fp-math-f32" => self.flush_f32_denormals = flushes(),
            "target-features" => {
                let sizes = [("+wavefrontsize64", 64), ("+wavefrontsize32", 32)];
                self.wave_size = sizes.iter().find(|it| value.contains(it.0)).map(|it| it.1);
            }
            "amdgpu-unsafe-fp-atomics" => self.unsafe_float_atomics = value == "true",
            "uniform-work-group-size" => self.uniform_workgroups = value == "true",
            _ => {}
        }
        Ok(())
    }

    /// Finds the attributes that newer versions write without `=`. Both only allow faster code.
    fn read_bare(&mut self, group: &str) {
        let group = group.split_once('}').map_or("", |(group, _)| group);
        self.uniform_workgroups = group.contains("\"uniform-work-group-size\" ");
        let has = |word| group.split([' ', '\t', '{']).any(|it| it == word);
        self.never_inlined = group.contains("noinline") && has("noinline") && !has("optnone");
        let modes = group.split_once(" denormal_fpenv(").and_then(|(_, rest)| rest.split_once(')'));
        for modes in modes.into_iter().flat_map(|(list, _)| list.split(',')) {
            let (field, modes) = match modes.split_once("float:") {
                Some((_, modes)) => (&mut self.flush_f32_denormals, modes),
                None => (&mut self.flush_denormals, modes),
            };
            *field = Some(modes.split('|').all(|mode| mode.trim() == "preservesign"));
        }
    }

    fn merge(&mut self, group: Self) {
        self.max_workgroup_size = self.max_workgroup_size.or(group.max_workgroup_size);
        self.waves = self.waves.or(group.waves);
        self.flush_denormals = self.flush_denormals.or(group.flush_denormals);
        self.flush_f32_denormals = self.flush_f32_denormals.or(group.flush_f32_denormals);
        self.wave_size = self.wave_size.or(group.wave_size);
        self.unsafe_float_atomics |= group.unsafe_float_atomics;
        self.uniform_workgroups |= group.uniform_workgroups;
        self.never_inlined |= group.never_inlined;
    }
}
