//! Parses LLVM IR text, of today or of the years of typed pointers, into [`Syntax`].
//!
//! Most of a small file's bytes are attributes and metadata that nothing reads. Their definitions
//! are passed over without being split into tokens, and read later only if something that matters
//! refers to them.

mod attributes;
mod constant;
mod cursor;
mod float;
mod function;
mod instruction;
mod loop_hints;
mod refusal;
mod types;

use rustc_hash::FxHashMap;

use self::attributes::Deferred;
use self::cursor::Cursor;
use self::function::LocalNames;
use crate::error::{Position, Result, bail, over_limit, unsupported};
use crate::lexer::Token;
use crate::syntax::{Global, GlobalId, GlobalKind, Operand, Span, Syntax, Variable};
use crate::types::{Types, space};

struct Parser<'text> {
    cursor: Cursor<'text>,
    syntax: Syntax<'text>,
    types: Types<'text>,
    global_names: FxHashMap<&'text str, GlobalId>,
    /// The names of the function being parsed.
    local_names: LocalNames<'text>,
    /// The number that the next unnamed value or block gets.
    next_number: u32,
    /// Operands whose list is still open. Lists nest, and each must end up contiguous.
    open_operands: Vec<Operand>,
    deferred: Deferred<'text>,
    depth: u32,
}

pub fn parse(text: &str) -> Result<(Syntax<'_>, Types<'_>)> {
    // A guess that spares small files from growing their arrays.
    let instructions = (text.len() / 40).min(1024);
    let mut parser = Parser {
        cursor: Cursor::new(text, (text.len() - text.trim_start_matches('\u{feff}').len()) as u32),
        syntax: Syntax {
            globals: Vec::with_capacity(16),
            blocks: Vec::with_capacity(instructions / 4),
            locals: Vec::with_capacity(instructions),
            instructions: Vec::with_capacity(instructions),
            operands: Vec::with_capacity(2 * instructions),
            ..Syntax::default()
        },
        types: Types::new(),
        global_names: FxHashMap::with_capacity_and_hasher(14, Default::default()),
        local_names: LocalNames::default(),
        next_number: 0,
        open_operands: Vec::with_capacity(16),
        deferred: Deferred::default(),
        depth: 0,
    };
    while parser.cursor.token != Token::End {
        parser.item_or_refusal()?;
    }
    let undefined = |global: &&Global<'_>| {
        // LLVM declares its own intrinsics when a file doesn't.
        matches!(global.kind, GlobalKind::Undefined) && !global.name.starts_with("llvm.")
    };
    if let Some(global) = parser.syntax.globals.iter().find(undefined) {
        bail!(global.at, "`@{}` is neither defined nor declared", global.name);
    }
    parser.resolve_deferred(text)?;
    parser.types.lay_out();
    Ok((parser.syntax, parser.types))
}

impl<'text> Parser<'text> {
    fn top_level(&mut self) -> Result<()> {
        match (self.cursor.token, self.cursor.text) {
            (Token::Word, "define") => self.function(),
            (Token::Word, "declare") => self.declaration(),
            (Token::Word, "attributes") => self.attribute_group(),
            (Token::Word, "source_filename" | "deplibs" | "uselistorder" | "uselistorder_bb")
            | (Token::Caret, _) => self.cursor.skip_line(),
            (Token::Word, comdat) if comdat.starts_with('$') => self.cursor.skip_line(),
            (Token::Word, "target") => self.target(),
            (Token::Word, "module") => {
                unsupported!(self.cursor.at, "inline assembly (`module asm`) is not supported")
            }
            (Token::Local, _) => self.type_definition(),
            (Token::Global, _) => self.variable(),
            (Token::Metadata, _) => self.metadata_definition(),
            _ => Err(self.cursor.unexpected("a function, a variable, a type or metadata")),
        }
    }

    fn target(&mut self) -> Result<()> {
        self.cursor.advance();
        let is_triple = self.cursor.eat_word("triple");
        if !is_triple {
            self.cursor.expect_word("datalayout")?;
        }
        self.cursor.expect(Token::Equals)?;
        let at = self.cursor.at;
        let value = self.cursor.string()?;
        let is_ours = value.starts_with("amdgcn") || value.starts_with("amdgpu");
        if is_triple && !value.is_empty() && !is_ours {
            bail!(at, "this file is for the target `{value}`, not for `amdgcn`");
        }
        Ok(())
    }

    fn type_definition(&mut self) -> Result<()> {
        let (at, name) = (self.cursor.at, self.cursor.name());
        self.cursor.advance();
        self.cursor.expect(Token::Equals)?;
        self.cursor.expect_word("type")?;
        if !self.cursor.eat_word("opaque") {
            let definition = self.ty()?;
            if !self.types.define(name, definition) {
                bail!(at, "the type `%{name}` is defined twice");
            }
        }
        Ok(())
    }

    fn variable(&mut self) -> Result<()> {
        let (at, global) = (self.cursor.at, self.global()?);
        self.cursor.expect(Token::Equals)?;
        let (mut space, mut external, mut exported, mut host_writes) =
            (space::FLAT, false, true, false);
        let constant = loop {
            match self.cursor.word("`global` or `constant`")? {
                "global" => break false,
                "constant" => break !host_writes,
                "alias" => return self.alias(global, at),
                "ifunc" => unsupported!(at, "`ifunc` is not supported"),
                "thread_local" => unsupported!(at, "`thread_local` variables are not supported"),
                "addrspace" => space = self.cursor.parenthesized_number()?,
                "external" | "extern_weak" => external = true,
                "internal" | "private" | "appending" => exported = false,
                "externally_initialized" => host_writes = true,
                _ => {}
            }
        };
        let ty = self.ty()?;
        let initializer = if external { None } else { Some(self.constant(ty)?) };
        let mut align = None;
        while self.cursor.eat(Token::Comma) {
            if self.cursor.eat_word("align") {
                align = Some(self.cursor.alignment()?);
            } else {
                self.cursor.skip_clause()?;
            }
        }
        self.cursor.eat(Token::Hash);
        let variable = Variable { ty, space, align, constant, exported, initializer };
        self.define_global(global, at, GlobalKind::Variable(variable))
    }

    fn alias(&mut self, global: GlobalId, at: Position) -> Result<()> {
        self.ty()?;
        self.cursor.expect(Token::Comma)?;
        let ty = self.ty()?;
        let target = self.constant(ty)?;
        self.define_global(global, at, GlobalKind::Alias(target))
    }

    /// Every call spells out its own types, so a declaration gives only a name.
    fn declaration(&mut self) -> Result<()> {
        self.cursor.seek_global();
        while self.cursor.token != Token::Global {
            self.cursor.skip_group()?;
        }
        let (at, global) = (self.cursor.at, self.intern_global());
        if !self.syntax[global].name.starts_with("llvm.") {
            self.note_whether_it_returns(global);
        }
        self.cursor.skip_definition()?;
        if matches!(self.syntax[global].kind, GlobalKind::Declaration) {
            return Ok(());
        }
        self.define_global(global, at, GlobalKind::Declaration)
    }

    /// Reads `@name`, which may be defined later.
    fn global(&mut self) -> Result<GlobalId> {
        let global = self.intern_global();
        self.cursor.expect(Token::Global).map(|()| global)
    }

    fn intern_global(&mut self) -> GlobalId {
        let (at, name) = (self.cursor.at, self.cursor.name());
        let globals = &mut self.syntax.globals;
        *self.global_names.entry(name).or_insert_with(|| {
            globals.push(Global { name, at, kind: GlobalKind::Undefined });
            GlobalId(globals.len() as u32 - 1)
        })
    }

    fn define_global(&mut self, id: GlobalId, at: Position, kind: GlobalKind) -> Result<()> {
        let global = &mut self.syntax.globals[id.0 as usize];
        if !matches!(global.kind, GlobalKind::Undefined) {
            bail!(at, "`@{}` is defined twice", global.name);
        }
        (global.at, global.kind) = (at, kind);
        Ok(())
    }

    /// Moves the operands opened since `mark` to their final place.
    fn close_operands(&mut self, mark: usize) -> Span {
        let start = self.syntax.operands.len();
        self.open_operands[mark..].iter().for_each(|&operand| self.syntax.operands.push(operand));
        self.open_operands.truncate(mark);
        Span::new(start, self.syntax.operands.len())
    }

    /// Parses something that may contain itself, within the limit on nesting.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let limit = crate::limits::NESTING;
        if self.depth == limit {
            over_limit!(self.cursor.at, "types and constants may nest only {limit} levels deep");
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Parses items separated by commas, and the token that closes them.
    fn list(&mut self, close: Token, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.cursor.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.cursor.eat(Token::Comma) {
                return self.cursor.expect(close);
            }
        }
    }
}
