//! Programs that were written against version 0.1.0, and files that it wrote.
//!
//! All of this passes with that version. If it fails with a later one, mend the later one.

mod commands;
mod operations;
mod rust;
