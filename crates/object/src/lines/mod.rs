//! Source lines, which code objects hold as DWARF.

mod read;
mod write;

use std::fmt;
use std::sync::Arc;

pub use read::Lines;
pub(crate) use write::sections;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The file's path.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 if it is not known.
    pub column: u32,
    /// The function that holds it.
    pub function: Option<Arc<str>>,
}

/// A place, and then each call through which it was inlined. It is empty for code that has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place(pub Arc<[Frame]>);

/// The place of a kernel's code from this offset to that of the next row.
#[derive(Clone, Debug)]
pub struct Row {
    /// From the kernel's entry.
    pub offset: u32,
    /// Where that code comes from.
    pub place: Place,
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        if self.column == 0 { Ok(()) } else { write!(out, ":{}", self.column) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, frame)| {
            write!(out, "{}{frame}", if depth == 0 { "" } else { ", inlined at " })
        })
    }
}
