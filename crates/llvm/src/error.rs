//! Errors, placed at a byte offset in the text.
//!
//! Text that LLVM would refuse too is bad input. Valid IR that is refused here is unsupported, or
//! over a limit.

use cranelift_amdgpu::cranelift_codegen::ir::SourceLoc;
use cranelift_amdgpu::{Error, ErrorKind};

/// A byte offset into the text.
pub type Position = u32;

pub type Result<T> = std::result::Result<T, Error>;

#[cold]
#[inline(never)]
pub fn error(at: Position, message: impl ToString) -> Error {
    Error::new(message.to_string()).with_source_loc(SourceLoc::new(at))
}

#[cold]
#[inline(never)]
pub fn error_of_kind(kind: ErrorKind, at: Position, message: impl ToString) -> Error {
    error(at, message).with_kind(kind)
}

/// Returns an error about bad input at a position, with a formatted message.
macro_rules! bail {
    ($at:expr, $($message:tt)+) => {
        return Err($crate::error::error($at, format_args!($($message)+)))
    };
}

/// Like [`bail`], for valid IR that can't be translated.
macro_rules! unsupported {
    ($at:expr, $($message:tt)+) => {{
        let kind = cranelift_amdgpu::ErrorKind::Unsupported;
        return Err($crate::error::error_of_kind(kind, $at, format_args!($($message)+)));
    }};
}

/// Like [`bail`], for valid IR that is too large.
macro_rules! over_limit {
    ($at:expr, $($message:tt)+) => {{
        let kind = cranelift_amdgpu::ErrorKind::OverLimit;
        return Err($crate::error::error_of_kind(kind, $at, format_args!($($message)+)));
    }};
}
pub(crate) use {bail, over_limit, unsupported};
