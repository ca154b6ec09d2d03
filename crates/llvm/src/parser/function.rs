//! Parses function definitions: their parameters, their blocks and the names in them.

use rustc_hash::FxHashMap;

use super::Parser;
use super::attributes::Reference;
use super::types::starts_type;
use crate::error::{Position, Result, bail, unsupported};
use crate::lexer::{Token, unquote};
use crate::syntax::{
    Block, Definition, Function, FunctionAttributes, GlobalKind, Local, LocalId, Name, Opcode,
    Parameter, Span,
};
use crate::types::TypeId;

/// `%7` is a number, and `%"7"` is text.
#[inline(always)]
fn local_name(spelling: &str) -> Name<'_> {
    // Nine digits can't overflow. A longer number is as good a name as any text.
    let append = |number: u32, digit: u8| {
        let digit = digit.wrapping_sub(b'0');
        (digit < 10).then(|| 10 * number + u32::from(digit))
    };
    match (spelling.len() <= 9).then(|| spelling.bytes().try_fold(0, append)).flatten() {
        Some(number) => Name::Number(number),
        None => Name::Text(unquote(spelling)),
    }
}

/// The names of one function.
#[derive(Default)]
pub struct LocalNames<'text> {
    /// Clang numbers nearly everything, and small numbers need no hashing.
    numbered: Vec<Option<LocalId>>,
    others: FxHashMap<Name<'text>, Option<LocalId>>,
}

impl<'text> LocalNames<'text> {
    const SMALL: u32 = 1 << 12;

    #[inline(always)]
    fn entry(&mut self, name: Name<'text>) -> &mut Option<LocalId> {
        match name {
            Name::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            _ => self.other_entry(name),
        }
    }

    fn other_entry(&mut self, name: Name<'text>) -> &mut Option<LocalId> {
        if let Name::Number(number @ ..Self::SMALL) = name {
            self.numbered.resize((number as usize + 1).next_multiple_of(256), None);
            return &mut self.numbered[number as usize];
        }
        // Growing step by step would hash every name several times.
        if self.others.capacity() == 0 {
            self.others.reserve(200);
        }
        self.others.entry(name).or_default()
    }

    fn clear(&mut self) {
        self.numbered.clear();
        // Clearing takes as long as the largest function so far, which many small ones mustn't.
        self.others.clear();
        self.others.shrink_to(Self::SMALL as usize);
    }
}

impl<'text> Parser<'text> {
    pub(super) fn function(&mut self) -> Result<()> {
        self.cursor.advance();
        let is_kernel = self.calling_convention()?;
        let result = self.ty()?;
        let (at, global) = (self.cursor.at, self.global()?);
        let index = self.syntax.functions.len() as u32;
        self.define_global(global, at, GlobalKind::Function(index))?;

        self.local_names.clear();
        self.next_number = 0;
        let first_local = self.syntax.locals.len();
        let (parameters, is_variadic) = self.parameters()?;
        if is_kernel && is_variadic {
            bail!(at, "a kernel can't have variable arguments");
        }
        let attributes = self.function_attributes(index)?;
        let first_block = self.syntax.blocks.len();
        loop {
            self.block((self.syntax.blocks.len() - first_block) as u32)?;
            if self.cursor.eat(Token::CloseBrace) {
                break;
            }
        }

        let missing = |local: &&Local<'_>| local.definition == Definition::Missing;
        if let Some(local) = self.syntax.locals[first_local..].iter().find(missing) {
            bail!(local.at, "`{}` is never defined", local.name);
        }
        self.syntax.functions.push(Function {
            global,
            is_kernel,
            is_variadic,
            result,
            parameters,
            locals: Span::new(first_local, self.syntax.locals.len()),
            blocks: Span::new(first_block, self.syntax.blocks.len()),
            attributes,
        });
        Ok(())
    }

    /// Reads everything before the result type, and returns whether it declares a kernel.
    fn calling_convention(&mut self) -> Result<bool> {
        let mut is_kernel = false;
        while self.cursor.token == Token::Word && !starts_type(self.cursor.text) {
            match self.cursor.text {
                "amdgpu_kernel" | "spir_kernel" => is_kernel = true,
                "amdgpu_gfx" => {}
                shader if shader.starts_with("amdgpu_") => {
                    unsupported!(self.cursor.at, "graphics shaders (`{shader}`) are not supported")
                }
                _ => {}
            }
            self.skip_attribute()?;
        }
        Ok(is_kernel)
    }

    /// Also returns whether more may follow.
    fn parameters(&mut self) -> Result<(Span, bool)> {
        let (first, mut is_variadic) = (self.syntax.parameters.len(), false);
        self.cursor.expect(Token::OpenParen)?;
        self.list(Token::CloseParen, |parser| {
            if parser.cursor.text == "..." {
                is_variadic = true;
                return parser.cursor.expect_word("...");
            }
            let ty = parser.ty()?;
            let attributes = parser.value_attributes(|_| false)?;
            let at = parser.cursor.at;
            let named = parser.cursor.token == Token::Local;
            let local = if named { Some(parser.local()?) } else { None };
            let local = parser.define_local(local, at, Definition::Parameter)?;
            parser.syntax.parameters.push(Parameter { local, ty, attributes });
            Ok(())
        })?;
        Ok((Span::new(first, self.syntax.parameters.len()), is_variadic))
    }

    /// Reads everything up to the body, and its opening brace.
    fn function_attributes(&mut self, function: u32) -> Result<FunctionAttributes> {
        let mut attributes = FunctionAttributes::default();
        while !self.cursor.eat(Token::OpenBrace) {
            match (self.cursor.token, self.cursor.text) {
                (Token::Hash, _) => self.defer(Reference::Attributes(function)),
                (Token::Metadata, "!reqd_work_group_size") => {
                    self.cursor.advance();
                    self.attachment(Some(Reference::WorkgroupSize(function)))?;
                }
                (Token::Metadata, _) => {
                    self.cursor.advance();
                    self.attachment(None)?;
                }
                (Token::String, _) => attributes.read(&mut self.cursor)?,
                (Token::Word, word @ ("noinline" | "optnone")) => {
                    attributes.never_inlined = word == "noinline";
                    self.cursor.advance();
                }
                (Token::Word, "define" | "declare") | (Token::End | Token::Local, _) => {
                    return Err(self.cursor.unexpected("`{`"));
                }
                _ => self.cursor.skip_group()?,
            }
        }
        Ok(attributes)
    }

    fn block(&mut self, number: u32) -> Result<()> {
        let at = self.cursor.at;
        let mut label = None;
        if self.cursor.is_label() {
            label = Some(self.intern_local(local_name(self.cursor.text), at));
            self.cursor.advance();
            self.cursor.advance();
        }
        self.define_local(label, at, Definition::Block(number))?;

        let first = self.syntax.instructions.len();
        while !self.statement()?.is_terminator() {}
        let instructions = Span::new(first, self.syntax.instructions.len());
        self.syntax.blocks.push(Block { instructions });
        Ok(())
    }

    /// Reads an instruction and the name of its result.
    fn statement(&mut self) -> Result<Opcode> {
        while self.cursor.token == Token::Hash && self.cursor.text.starts_with("#dbg_") {
            self.cursor.advance();
            self.cursor.skip_group()?;
        }
        let at = self.cursor.at;
        let mut result = None;
        if self.cursor.token == Token::Local {
            result = Some(self.local()?);
            self.cursor.expect(Token::Equals)?;
        } else if self.cursor.token == Token::CloseBrace || self.cursor.is_label() {
            bail!(at, "the block before this does not end in a terminator such as `br` or `ret`");
        }

        let mut instruction = self.instruction()?;
        let is_void = match instruction.opcode {
            Opcode::Store(_) | Opcode::Fence(_) => true,
            Opcode::Call => instruction.ty == TypeId::VOID,
            opcode => opcode.is_terminator(),
        };
        if !is_void {
            let definition = Definition::Instruction(self.syntax.instructions.len() as u32);
            instruction.result = Some(self.define_local(result, at, definition)?);
        } else if result.is_some() {
            bail!(at, "this instruction has no result to name");
        }
        self.syntax.instructions.push(instruction);
        Ok(instruction.opcode)
    }

    /// Reads `%name`, which may be defined later.
    #[inline]
    pub(super) fn local(&mut self) -> Result<LocalId> {
        let (at, spelling) = (self.cursor.at, self.cursor.text);
        self.cursor.expect(Token::Local)?;
        Ok(self.intern_local(local_name(&spelling[1..]), at))
    }

    #[inline(always)]
    fn intern_local(&mut self, name: Name<'text>, at: Position) -> LocalId {
        let locals = &mut self.syntax.locals;
        *self.local_names.entry(name).get_or_insert_with(|| {
            locals.push(Local { name, at, definition: Definition::Missing });
            LocalId(locals.len() as u32 - 1)
        })
    }

    /// Defines a name, or the next number if there is none.
    fn define_local(
        &mut self,
        id: Option<LocalId>,
        at: Position,
        definition: Definition,
    ) -> Result<LocalId> {
        let id = id.unwrap_or_else(|| self.intern_local(Name::Number(self.next_number), at));
        let local = &mut self.syntax.locals[id.0 as usize];
        if local.definition != Definition::Missing {
            bail!(at, "`{}` is defined twice", local.name);
        }
        local.definition = definition;
        if let Name::Number(number) = local.name {
            self.next_number = number.saturating_add(1);
        }
        Ok(id)
    }
}
