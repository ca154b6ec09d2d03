//! What the [`SourceLoc`]s of a module's instructions stand for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use amdgpu_object::{Frame, Place};
use cranelift_codegen::ir::SourceLoc;

use crate::{Error, Module};

/// Calls past this many, counted from the innermost, are left out of a place.
const MAX_INLINING: usize = 64;

/// A place in a source file, with the calls through which it was inlined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourcePlace(pub(crate) Place);

impl SourcePlace {
    /// Lines and columns count from 1. A column of 0 is unknown.
    pub fn new(file: impl Into<Arc<str>>, line: u32, column: u32) -> Self {
        Self(Place([Frame { file: file.into(), line, column, function: None }].into()))
    }

    /// Says that this is in `function`, which was inlined at `call`.
    #[must_use]
    pub fn inlined(self, function: &str, call: &Self) -> Self {
        let mut frames = self.0.0.to_vec();
        frames.last_mut().into_iter().for_each(|frame| frame.function = Some(function.into()));
        Self(Place(frames.into_iter().chain(call.0.0.iter().cloned()).take(MAX_INLINING).collect()))
    }
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// The place that each [`SourceLoc`] stands for. A [module](crate::Module::set_source_lines) that
/// has these is compiled with DWARF line tables.
///
/// ```
/// use cranelift_amdgpu::cranelift_codegen::ir::SourceLoc;
/// use cranelift_amdgpu::{SourceLines, SourcePlace};
///
/// let mut lines = SourceLines::new();
/// lines.insert(SourceLoc::new(7), SourcePlace::new("model.py", 31, 5));
/// assert_eq!(lines.place(SourceLoc::new(7)).unwrap().to_string(), "model.py:31:5");
/// ```
#[derive(Clone, Debug, Default)]
pub struct SourceLines {
    starts: BTreeMap<u32, SourcePlace>,
}

impl SourceLines {
    /// No location has a place yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The lines of the CLIF that [`Module::parse`](crate::Module::parse) was given. An instruction
    /// that starts with a location, such as `@002a`, has that number for its line.
    pub fn of_clif(file: &str, text: &str) -> Self {
        let (mut lines, file, mut offset) = (Self::new(), Arc::<str>::from(file), 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let stated = line.split_whitespace().next().and_then(|word| word.strip_prefix('@'));
            let stated = stated.and_then(|digits| u32::from_str_radix(digits, 16).ok());
            let place = SourcePlace::new(file.clone(), stated.unwrap_or(number), 0);
            lines.insert(SourceLoc::new(offset as u32), place);
            offset += line.len();
        }
        lines
    }

    /// Gives a place to this location, and to greater ones up to the next that has its own.
    pub fn insert(&mut self, location: SourceLoc, place: SourcePlace) {
        self.starts.insert(location.bits(), place);
    }

    /// Gives these to the module that was read, or to the error that reading it gave.
    pub fn describe(self, read: Result<Module, Error>) -> Result<Module, Error> {
        let mut module = read.map_err(|error| error.with_source_lines(&self))?;
        module.set_source_lines(self);
        Ok(module)
    }

    /// The place that a location stands for.
    pub fn place(&self, location: SourceLoc) -> Option<&SourcePlace> {
        let (_, place) = self.starts.range(..=location.bits()).next_back()?;
        (!location.is_default()).then_some(place)
    }
}
