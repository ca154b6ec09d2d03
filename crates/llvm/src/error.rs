//! Errors, placed at a byte offset in the text.

use cranelift_amdgpu::Error;
use cranelift_amdgpu::cranelift_codegen::ir::SourceLoc;

/// A byte offset into the text.
pub type Position = u32;

pub type Result<T> = std::result::Result<T, Error>;

#[cold]
pub fn error(at: Position, message: impl ToString) -> Error {
    Error::new(message.to_string()).with_source_loc(SourceLoc::new(at))
}

/// Returns an error at a position, with a formatted message.
macro_rules! bail {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::error::error($at, format_args!($($message)+)))
    };
}
pub(crate) use bail;
