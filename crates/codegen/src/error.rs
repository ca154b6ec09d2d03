//! The one error type: what is wrong, and where.

use crate::module::{SourceLines, SourcePlace, function_name};
use cranelift_codegen::ir::{Function, Inst, SourceLoc};
use std::fmt;

/// Why a module could not be read or compiled.
///
/// The place is an instruction's [`SourceLoc`]. The text readers set that to a byte offset in
/// their input, which [`Error::report`] turns into a line and a column. A front end that builds
/// functions itself gets back whatever it passed to `set_srcloc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Whose fault an [`Error`] is, which decides whether another compiler is worth trying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is malformed or contradicts itself. No compiler would take it.
    BadInput,
    /// The input may be valid, but uses something that this compiler or this GPU lacks.
    Unsupported,
    /// The input is too large for this compiler or this GPU. A smaller one may fit.
    OverLimit,
    /// The compiler has a bug.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    function: Option<String>,
    location: SourceLoc,
    place: Option<SourcePlace>,
}

impl Error {
    /// An error about bad input, with no place. Front ends use this to report in the same form as
    /// the compiler.
    #[cold]
    #[inline(never)]
    pub fn new(message: impl Into<String>) -> Self {
        let (kind, location) = (ErrorKind::BadInput, SourceLoc::default());
        Self(Box::new(Details {
            kind,
            message: message.into(),
            function: None,
            location,
            place: None,
        }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(message).with_kind(ErrorKind::Unsupported)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn over_limit(message: impl Into<String>) -> Self {
        Self::new(message).with_kind(ErrorKind::OverLimit)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(format!("internal error: {cause}")).with_kind(ErrorKind::Internal)
    }

    /// Sets the kind.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Names the function at fault.
    #[must_use]
    pub fn with_function(mut self, name: impl Into<String>) -> Self {
        self.0.function = Some(name.into());
        self
    }

    /// Sets the place.
    #[must_use]
    pub fn with_source_loc(mut self, location: SourceLoc) -> Self {
        self.0.location = location;
        self
    }

    /// Has the error name the source line that its place stands for.
    pub(crate) fn with_source_lines(mut self, lines: &SourceLines) -> Self {
        self.0.place = lines.place(self.0.location).cloned();
        self
    }

    /// Places the error at a function's start.
    #[cold]
    #[inline(never)]
    pub(crate) fn in_function(self, func: &Function) -> Self {
        self.with_function(function_name(func)).with_source_loc(func.params.base_srcloc())
    }

    /// Places the error at an instruction. The optimiser drops the places of instructions that it
    /// rebuilds, so the next instruction that has one stands in for those.
    #[cold]
    #[inline(never)]
    pub(crate) fn at(self, func: &Function, inst: Inst) -> Self {
        let error = self.in_function(func);
        let location = std::iter::successors(Some(inst), |&inst| func.layout.next_inst(inst))
            .map(|inst| func.srcloc(inst))
            .find(|location| !location.is_default());
        match location {
            Some(location) => error.with_source_loc(location),
            None => error,
        }
    }

    /// Says which kernel needs the helper that is at fault.
    pub(crate) fn on_the_way_to(mut self, kernel: &crate::Kernel) -> Self {
        if self.function().is_some_and(|function| function != kernel.name()) {
            self.0.message += &format!(" (for the kernel `{}`)", kernel.name());
        }
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The kernel or helper at fault.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }

    /// The place, where it is known.
    pub fn source_loc(&self) -> Option<SourceLoc> {
        Some(self.0.location).filter(|location| !location.is_default())
    }

    /// The line and the column, both counted from 1, in the text that the module was read from.
    pub fn line_and_column(&self, source: &str) -> Option<(usize, usize)> {
        let before = source.get(..self.source_loc()?.bits() as usize)?;
        let before = before.trim_start_matches('\u{feff}');
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Some((before.matches('\n').count() + 1, before[line_start..].chars().count() + 1))
    }

    /// The error as `file:line:column: message`, followed by that line of `source` and a caret.
    pub fn report(&self, file: &str, source: &str) -> String {
        /// How many characters to show on either side of the caret.
        const CONTEXT: usize = 100;
        let Some((line, column)) = self.line_and_column(source) else {
            return format!("{file}: {self}");
        };
        let text = source.trim_start_matches('\u{feff}').lines().nth(line - 1).unwrap_or("");
        let skipped = (column - 1).saturating_sub(CONTEXT);
        let shown = text.chars().skip(skipped).take(2 * CONTEXT);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let caret = column - skipped;
        let mut error = self.clone();
        error.0.place.take_if(|place| *place == SourcePlace::new(file, line as u32, 0));
        format!("{file}:{line}:{column}: {error}\n  {}\n  {:>caret$}", shown.trim_end(), '^')
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = self.function() {
            write!(f, "in `{function}`: ")?;
        }
        f.write_str(self.message())?;
        self.0.place.as_ref().map_or(Ok(()), |place| write!(f, ", at {place}"))
    }
}

impl std::error::Error for Error {}
