//! The text form of a [`Module`](crate::Module): CLIF, with what CLIF can't say in `;!` comments.
//!
//! Because directives are comments, a file stays valid for Cranelift's own tools. `scan` separates
//! them from the CLIF, `directive` splits them into words, `read` builds the module, and `write`
//! prints one so that reading it back gives the same code.

mod directive;
mod read;
mod scan;
mod write;

#[cfg(test)]
mod tests;

use crate::Error;
use cranelift_codegen::ir::SourceLoc;

/// The newest `;! version` that this crate reads. It changes only if a stored file's meaning would.
const VERSION: u64 = 1;

/// `scan` has checked that offsets fit.
fn source_loc(offset: usize) -> SourceLoc {
    SourceLoc::new(offset as u32)
}

fn error_at(offset: usize, message: impl Into<String>) -> Error {
    Error::new(message).with_source_loc(source_loc(offset))
}

/// For this project's text readers: refuses lines that end in a lone CR, which a comment would run past.
#[doc(hidden)]
pub fn check_line_endings(text: &str) -> Result<(), Error> {
    let ends_line =
        |&at: &usize| !matches!(text.as_bytes().get(at + 1), None | Some(b'\r' | b'\n'));
    let message =
        "this line ends in a lone carriage return (CR): save the file with LF or CRLF line endings";
    match memchr::memchr_iter(b'\r', text.as_bytes()).find(ends_line) {
        Some(at) => Err(error_at(at, message)),
        None => Ok(()),
    }
}

/// Whether CLIF allows this byte in a name or a keyword.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
