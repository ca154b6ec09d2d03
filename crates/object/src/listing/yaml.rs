//! The metadata notes as the YAML that the assembler takes, with every key that they hold.

use std::fmt::{self, Write};

use rmpv::ValueRef;

use crate::metadata::decode;

/// The assembler takes one document, so the later notes' kernels join the first note's.
pub(super) fn write_metadata(out: &mut impl Write, notes: &[Vec<u8>]) -> fmt::Result {
    let mut documents = notes.iter().filter_map(|note| decode(note).ok());
    let Some(mut merged) = documents.next() else { return Ok(()) };
    for mut document in documents {
        if let (Some(all), Some(more)) = (kernels_of(&mut merged), kernels_of(&mut document)) {
            all.append(more);
        }
    }
    write!(out, "\n\t.amdgpu_metadata\n---")?;
    write_value(out, &merged, 0, false)?;
    writeln!(out, "\n...\n\t.end_amdgpu_metadata")
}

fn kernels_of<'a, 'note>(
    document: &'a mut ValueRef<'note>,
) -> Option<&'a mut Vec<ValueRef<'note>>> {
    let ValueRef::Map(entries) = document else { return None };
    match entries.iter_mut().find(|(key, _)| *key == "amdhsa.kernels".into())? {
        (_, ValueRef::Array(kernels)) => Some(kernels),
        _ => None,
    }
}

/// Writes what follows a `key:` or a `-`. The decoder has limited the depth.
fn write_value(
    out: &mut impl Write,
    value: &ValueRef,
    indent: usize,
    after_dash: bool,
) -> fmt::Result {
    match value {
        ValueRef::Map(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                match index {
                    0 if after_dash => out.write_char(' ')?,
                    _ => write!(out, "\n{:indent$}", "")?,
                }
                write_scalar(out, key)?;
                out.write_char(':')?;
                write_value(out, value, indent + 2, false)?;
            }
            Ok(())
        }
        ValueRef::Array(items) if !items.is_empty() => items.iter().try_for_each(|item| {
            write!(out, "\n{:indent$}-", "")?;
            write_value(out, item, indent + 2, true)
        }),
        _ => out.write_char(' ').and_then(|()| write_scalar(out, value)),
    }
}

fn write_scalar(out: &mut impl Write, value: &ValueRef) -> fmt::Result {
    let ValueRef::String(text) = value else { return write!(out, "{value}") };
    let text = String::from_utf8_lossy(text.as_bytes());
    // Without a tag, `n` would be read as false and `123` as a number, even in quotes.
    let is_word = |text: &str| {
        text.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character))
    };
    let is_keyword =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"]
            .contains(&&*text.to_lowercase());
    let starts_with_letter = text
        .trim_start_matches(['.', '_'])
        .starts_with(|character: char| character.is_ascii_alphabetic());
    if is_word(&text) && starts_with_letter && !is_keyword {
        return out.write_str(&text);
    }
    out.write_str("!str \"")?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(out, "\\{character}")?,
            // The assembler would take `;` for the start of a comment.
            _ if character.is_control() || character == ';' => {
                write!(out, "\\x{:02x}", u32::from(character))?
            }
            _ => out.write_char(character)?,
        }
    }
    out.write_char('"')
}
