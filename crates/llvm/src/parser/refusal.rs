//! Passes over a definition that holds something unsupported, which matters only to what needs it.

use cranelift_amdgpu::{Error, ErrorKind};

use super::Parser;
use crate::error::Result;
use crate::lexer::Token;
use crate::syntax::GlobalKind;

impl Parser<'_> {
    /// Parses a top-level item. Bad input stays an error of the whole file.
    pub(super) fn item_or_refusal(&mut self) -> Result<()> {
        let (start, references) = (self.cursor.clone(), self.deferred.mark());
        let error = match self.top_level() {
            Err(error) if error.kind() == ErrorKind::Unsupported => error,
            outcome => return outcome,
        };
        self.cursor = start;
        self.deferred.forget_since(references);
        self.open_operands.clear();
        match (self.cursor.token, self.cursor.text) {
            (Token::Word, "define") => self.refuse_function(error),
            (Token::Global, _) => {
                self.refuse_global(error.clone());
                self.syntax.refusals.push(error);
                self.cursor.skip_line()
            }
            (Token::Word, "module") => {
                self.syntax.refusals.push(error);
                self.cursor.skip_line()
            }
            _ => Err(error),
        }
    }

    fn refuse_global(&mut self, error: Error) {
        let global = self.intern_global();
        self.syntax.globals[global.0 as usize].kind = GlobalKind::Refused(error);
    }

    fn refuse_function(&mut self, mut error: Error) -> Result<()> {
        let mut is_entry = false;
        while self.cursor.token != Token::Global {
            let word = self.cursor.text;
            is_entry |=
                word == "spir_kernel" || word.starts_with("amdgpu_") && word != "amdgpu_gfx";
            self.cursor.skip_group()?;
        }
        if is_entry {
            error = error.with_function(crate::lexer::plain_name(self.cursor.name()));
            self.syntax.refusals.push(error.clone());
        }
        self.refuse_global(error);
        let mut follows_metadata = false;
        while self.cursor.token != Token::OpenBrace || follows_metadata {
            follows_metadata = self.cursor.text == "!";
            self.cursor.skip_group()?;
        }
        self.cursor.skip_group()
    }
}
