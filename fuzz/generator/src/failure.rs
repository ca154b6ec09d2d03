//! What a judge found wrong with a case.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Clone, Debug)]
pub struct Failure {
    /// What went wrong, without details, so that it stays the same while a case is reduced.
    pub kind: String,
    pub details: String,
}

impl Failure {
    pub(crate) fn new(kind: impl Into<String>, details: impl fmt::Display) -> Self {
        Self { kind: kind.into(), details: details.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.details)
    }
}

impl From<cranelift_amdgpu::Error> for Failure {
    fn from(error: cranelift_amdgpu::Error) -> Self {
        Self::new(format!("refused ({})", gist(error.message())), error)
    }
}

impl From<amdgpu_emu::Error> for Failure {
    fn from(error: amdgpu_emu::Error) -> Self {
        Self::new(format!("fault {:?}", error.fault_kind()), error)
    }
}

pub fn without_panic<T>(who: &str, work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Failure::new(format!("{who} panics ({})", gist(message)), message)
    })
}

/// The start of a message, without its numbers.
fn gist(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    line.chars().filter(|character| !character.is_ascii_digit()).take(60).collect()
}

/// Fails at the first 16 bytes that differ. `row_bytes` is how many each work-item has, if the
/// buffer is divided among them.
pub fn compare(
    name: &str,
    row_bytes: Option<u32>,
    expected: &[u8],
    actual: &[u8],
) -> Result<(), Failure> {
    let cells = expected.as_chunks().0.iter().zip(actual.as_chunks().0);
    let cells = cells.map(|(&expected, &actual)| [expected, actual].map(u128::from_le_bytes));
    let offsets = (0u32..).step_by(size_of::<u128>());
    let Some((offset, [expected, actual])) = offsets.zip(cells).find(|(_, [a, b])| a != b) else {
        return Ok(());
    };
    let place = match row_bytes {
        Some(row) => format!("{} of work-item {}", offset % row, offset / row),
        None => offset.to_string(),
    };
    let details = format!("{name} byte {place} starts {actual:#x}, not {expected:#x}");
    Err(Failure::new("wrong result", details))
}
