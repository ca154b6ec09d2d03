//! The runtime's one error type.

use std::fmt::Display;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// ROCm is not installed, or there is no such GPU.
    Unavailable,
    /// A code object, a name, a size or an argument is wrong. Nothing was run.
    InvalidInput,
    /// The device has too little memory.
    OutOfMemory,
    /// A kernel trapped.
    Trap,
    /// A kernel did something illegal, such as an access outside its buffers.
    Fault,
    /// A kernel passed its time-out or its instruction limit.
    TimedOut,
    /// ROCm reported a failure.
    Driver,
}

/// A request that failed, with its cause in words.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    pub(crate) is_stack_overflow: bool,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), is_stack_overflow: false }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether this is a [fault](ErrorKind::Fault) that a [larger stack](crate::Launch::with_stack_bytes)
    /// may cure. Only the emulator can tell.
    pub fn is_stack_overflow(&self) -> bool {
        self.is_stack_overflow
    }
}
