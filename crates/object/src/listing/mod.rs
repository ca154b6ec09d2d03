//! A code object as assembly: code, descriptors, variables and metadata.
//!
//! `llvm-mc` and `ld.lld -shared` make an equivalent code object of it. The linker lays that out
//! differently, so every address is written as a symbol.

mod code;
mod descriptor;
mod yaml;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::{CodeObject, RelocationKind, Symbol, SymbolKind};

/// Loaders promise no more alignment than this.
const MAX_ALIGN_LOG2: u32 = 8;
const BYTES_PER_LINE: usize = 16;

impl CodeObject {
    /// All of it as assembly. What can't be decoded is written as data.
    pub fn listing(&self) -> impl fmt::Display {
        Listing::new(self)
    }
}

struct Listing<'a> {
    object: &'a CodeObject,
    /// Functions and variables, by address.
    symbols: Vec<&'a Symbol>,
    /// What each relocated pointer points at, by its own address.
    pointers: BTreeMap<u64, u64>,
    lines: crate::Lines,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { object, symbols, .. } = self;
        writeln!(out, "\t.amdgcn_target \"{}\"", object.gpu.target_id())?;
        writeln!(out, "\t.amdhsa_code_object_version {}\n\t.text", object.version)?;
        let of_kind = |kind| symbols.iter().filter(move |symbol| symbol.kind == kind);
        let kernel_sizes: BTreeMap<u64, u64> =
            object.kernels.iter().map(|kernel| (kernel.entry, kernel.code_bytes)).collect();
        for (index, function) in of_kind(SymbolKind::Function).enumerate() {
            let size = kernel_sizes.get(&function.address).copied().unwrap_or(function.size);
            declare(out, function, "function", size)?;
            let bytes = object.bytes_at(function.address, size).unwrap_or_default();
            code::write(out, self, function.address, bytes, index)?;
        }
        let end = object.gpu.features().code_end;
        writeln!(out, "\n\t.p2alignl {}, {:#x}", end.alignment.ilog2(), end.filler)?;
        writeln!(out, "\t.fill {}, 4, {:#x}\n\n\t.rodata", end.dwords, end.filler)?;
        for kernel in &object.kernels {
            descriptor::write(out, object.gpu, kernel)?;
        }
        of_kind(SymbolKind::Variable)
            .try_for_each(|variable| self.write_variable(out, variable))?;
        yaml::write_metadata(out, &object.notes)
    }
}

impl<'a> Listing<'a> {
    fn new(object: &'a CodeObject) -> Self {
        let mut symbols: Vec<_> =
            object.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Descriptor).collect();
        symbols.sort_by_key(|symbol| (symbol.address, symbol.size));
        let whole = object
            .relocations
            .iter()
            .filter(|relocation| relocation.kind == RelocationKind::Whole64);
        let pointers = whole.map(|relocation| (relocation.address, relocation.target)).collect();
        Self { object, symbols, pointers, lines: object.lines() }
    }

    /// The symbol that holds `address`, or else the nearest one, and the distance from its start.
    fn nearest(&self, address: u64) -> Option<(&Symbol, i64)> {
        let after = self.symbols.partition_point(|symbol| symbol.address <= address);
        let neighbours = self.symbols.iter().skip(after.saturating_sub(1)).take(2);
        let symbol = neighbours.min_by_key(|symbol| match address.checked_sub(symbol.address) {
            Some(offset) => offset.saturating_sub(symbol.size),
            None => symbol.address - address,
        })?;
        Some((symbol, address.wrapping_sub(symbol.address) as i64))
    }

    fn write_variable(&self, out: &mut impl Write, variable: &Symbol) -> fmt::Result {
        let (start, end) = (variable.address, variable.address + variable.size);
        let mut pointers = self.pointers.range(start..end).peekable();
        let writable = self.object.segment_at(start, 0).is_some_and(|segment| segment.writable);
        let section = match self.object.stored_bytes(start, variable.size) {
            [] if writable && pointers.peek().is_none() => ".bss",
            _ if writable => ".data",
            _ if pointers.peek().is_some() => ".section .data.rel.ro,\"aw\"",
            _ => ".rodata",
        };
        write!(out, "\n\t{section}")?;
        declare(out, variable, "object", variable.size)?;
        let mut written = start;
        for (&address, &target) in pointers {
            let Some((symbol, offset)) = self.nearest(target).filter(|_| address >= written) else {
                continue;
            };
            self.write_bytes(out, written, address - written)?;
            writeln!(out, "\t.quad {}{offset:+}", quoted(&symbol.name))?;
            written = address + 8;
        }
        self.write_bytes(out, written, end.saturating_sub(written))
    }

    fn write_bytes(&self, out: &mut impl Write, address: u64, size: u64) -> fmt::Result {
        let bytes = self.object.stored_bytes(address, size);
        let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        for line in bytes[..used].chunks(BYTES_PER_LINE) {
            let line: Vec<_> = line.iter().map(|byte| format!("{byte:#04x}")).collect();
            writeln!(out, "\t.byte {}", line.join(", "))?;
        }
        match size - used as u64 {
            0 => Ok(()),
            zeros => writeln!(out, "\t.zero {zeros}"),
        }
    }
}

fn declare(out: &mut impl Write, symbol: &Symbol, kind: &str, size: u64) -> fmt::Result {
    let name = quoted(&symbol.name);
    writeln!(out)?;
    if symbol.global {
        writeln!(out, "\t.globl {name}\n\t.protected {name}")?;
    }
    writeln!(out, "\t.type {name},@{kind}\n\t.size {name}, {size}")?;
    writeln!(out, "\t.p2align {}\n{name}:", symbol.address.trailing_zeros().min(MAX_ALIGN_LOG2))
}

/// A symbol's name as the assembler reads it.
fn quoted(name: &str) -> Cow<'_, str> {
    let starts_word = |character: char| character.is_ascii_alphabetic() || character == '_';
    let continues_word = |character: char| starts_word(character) || character.is_ascii_digit();
    if name.starts_with(starts_word) && name.chars().all(continues_word) {
        return name.into();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")).into()
}
