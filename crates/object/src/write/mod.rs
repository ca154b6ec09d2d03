//! Writes a linked version 5 code object.
//!
//! It takes kernels and variables described by meaning, and derives descriptors, metadata, symbols
//! and relocations. No linker runs afterwards: references from code are resolved here, and the
//! loader only adds its base address to pointers in data.

mod elf;
mod kernel;
mod note;

use std::cmp::Reverse;

use amdgpu_isa::{CodeEnd, Gpu};

use self::elf::{File, Section, Symbol};
pub use self::kernel::KernelSpec;
use crate::read::MAX_IMAGE_BYTES;
use crate::{Descriptor, lines, sites};

/// The alignment of a kernel's first instruction.
const ENTRY_ALIGN: usize = 256;

/// A variable that ends in this many zeros is sparse: it gets a segment, so that they aren't stored.
const SPARSE_ZEROS: u64 = 1024;
/// ELF counts segments and sections in 16 bits.
const MAX_SPARSE_VARIABLES: usize = 1 << 15;

/// A constant table or a device global.
#[derive(Clone, Copy, Debug, Default)]
pub struct VariableSpec<'a> {
    /// Its symbol's name.
    pub name: &'a str,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment: a power of two.
    pub align: u32,
    /// Whether kernels or the host may write it.
    pub writable: bool,
    /// Its first bytes. The rest are zero.
    pub contents: &'a [u8],
    /// The addresses that it holds.
    pub pointers: &'a [DataPointer],
}

/// A variable's address, stored in 8 bytes of a variable.
#[derive(Clone, Copy, Debug)]
pub struct DataPointer {
    /// Where it is stored, from the start of the variable that holds it.
    pub offset: u64,
    /// The index of the variable that it points to.
    pub variable: usize,
    /// Added to that variable's address.
    pub addend: i64,
}

/// A 32-bit literal that is to hold half of `variable + addend - anchor`.
#[derive(Clone, Copy, Debug)]
pub struct CodeFixup {
    /// The literal's offset in the kernel's code.
    pub offset: u32,
    /// The offset whose address `s_getpc_b64` returned: that of the instruction after it.
    pub anchor: u32,
    /// The variable's index.
    pub variable: usize,
    /// Added to the variable's address.
    pub addend: i64,
    /// Whether it takes bits 63:32 of the distance, and not bits 31:0.
    pub high: bool,
}

/// Why a code object can't be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// A name is empty or holds a NUL.
    #[error("{0:?} cannot be the name of a symbol")]
    BadName(String),
    /// Two kernels, descriptors or variables share a name.
    #[error("the symbol `{0}` is defined twice")]
    DuplicateName(String),
    /// Code could not reach all data.
    #[error("code and variables take more than 2 GiB")]
    TooLarge,
    /// A kernel's or a variable's description contradicts itself.
    #[error("`{name}` {problem}")]
    Inconsistent {
        /// Its name.
        name: String,
        /// What is wrong with it.
        problem: &'static str,
    },
}

/// Returns the code object that holds `kernels`, `variables`, and these entries for `printf`.
pub fn write(
    gpu: Gpu,
    kernels: &[KernelSpec],
    variables: &[VariableSpec],
    formats: &[&str],
) -> Result<Vec<u8>, WriteError> {
    check_contents(kernels, variables)?;
    let (names, symbols) = name_symbols(kernels, variables)?;
    let code_bytes: usize = kernels.iter().map(|kernel| kernel.code.len()).sum();
    let pointer_count: usize = variables.iter().map(|variable| variable.pointers.len()).sum();
    let sparse = sparse_variables(variables);
    let file = File::new(4096 + 1024 * kernels.len() + code_bytes, sparse.len());
    let mut writer = Writer { file, symbols, kernels, variables, sparse };

    let Writer { file, symbols, .. } = &mut writer;
    file.append(Section::Note, 4, |file| note::append(&mut file.bytes, gpu, kernels, formats));
    file.reserve(Section::DynamicSymbols, 8, (symbols.len() + 1) * elf::SYMBOL_BYTES);
    file.append_hash(&names, symbols);
    file.append(Section::DynamicNames, 1, |file| file.bytes.extend_from_slice(&names));
    file.reserve(Section::Relocations, 8, pointer_count * elf::RELOCATION_BYTES);
    writer.append_constants();
    writer.append_text(gpu);
    writer.file.reserve(Section::Dynamic, 8, elf::DYNAMIC_ENTRIES * elf::DYNAMIC_BYTES);
    writer.append_globals()?;

    writer.link_kernels(gpu);
    writer.link_variables();
    for (index, symbol) in (1..).zip(&writer.symbols) {
        writer.file.set_symbol(index, symbol);
    }
    writer.append_descriptions()?;
    Ok(writer.file.finish(gpu.elf_flags()))
}

impl VariableSpec<'_> {
    /// Its contents, up to the last byte that isn't zero.
    fn head(&self) -> &[u8] {
        &self.contents
            [..self.contents.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }

    fn section(&self) -> Section {
        if !self.writable {
            Section::Constants
        } else if self.pointers.is_empty() && self.head().is_empty() {
            Section::Zeroed
        } else {
            Section::Data
        }
    }
}

/// The indices of the variables that end in the most zeros, ascending.
fn sparse_variables(variables: &[VariableSpec]) -> Vec<usize> {
    let zeros = |index: usize| variables[index].size - variables[index].head().len() as u64;
    let mut sparse: Vec<_> = (0..variables.len())
        .filter(|&index| {
            zeros(index) >= SPARSE_ZEROS && variables[index].section() != Section::Zeroed
        })
        .collect();
    sparse.sort_by_cached_key(|&index| Reverse(zeros(index)));
    sparse.truncate(MAX_SPARSE_VARIABLES);
    sparse.sort_unstable();
    sparse
}

fn check_contents(kernels: &[KernelSpec], variables: &[VariableSpec]) -> Result<(), WriteError> {
    let require = |holds: bool, name: &str, problem| match holds {
        true => Ok(()),
        false => Err(WriteError::Inconsistent { name: name.to_owned(), problem }),
    };
    for KernelSpec { name, code, fixups, .. } in kernels {
        let fits = |fixup: &CodeFixup| {
            fixup.variable < variables.len() && fixup.offset as usize + 4 <= code.len()
        };
        require(code.len().is_multiple_of(4), name, "ends in part of an instruction")?;
        require(fixups.iter().all(fits), name, "has a misplaced reference to a variable")?;
    }
    let mut total: u64 = 0;
    for &VariableSpec { name, size, align, contents, pointers, .. } in variables {
        let fits = |pointer: &DataPointer| {
            pointer.variable < variables.len() && pointer.offset.saturating_add(8) <= size
        };
        require(align.is_power_of_two(), name, "has an alignment that is not a power of two")?;
        require(contents.len() as u64 <= size, name, "is smaller than its contents")?;
        require(pointers.iter().all(fits), name, "holds a misplaced pointer")?;
        total = total.saturating_add(size).saturating_add(align.into());
    }
    if total > MAX_IMAGE_BYTES { Err(WriteError::TooLarge) } else { Ok(()) }
}

/// Returns the string table, and symbols that have no address yet: one for each variable, then
/// each kernel's code and descriptor.
fn name_symbols(
    kernels: &[KernelSpec],
    variables: &[VariableSpec],
) -> Result<(Vec<u8>, Vec<Symbol>), WriteError> {
    let mut names = Vec::with_capacity(128);
    names.push(0);
    let mut symbols = Vec::with_capacity(variables.len() + 2 * kernels.len());
    let mut add = |name: &str, suffix: &str, section, size| {
        if name.is_empty() || name.contains('\0') {
            return Err(WriteError::BadName(name.to_owned()));
        }
        let start = names.len();
        [name, suffix, "\0"].iter().for_each(|part| names.extend_from_slice(part.as_bytes()));
        let name = start..names.len() - 1;
        symbols.push(Symbol { name, section, sparse_index: None, address: 0, size });
        Ok(())
    };
    for variable in variables {
        add(variable.name, "", variable.section(), variable.size as usize)?;
    }
    for kernel in kernels {
        add(kernel.name, "", Section::Text, kernel.code.len())?;
        add(kernel.name, ".kd", Section::Constants, Descriptor::BYTES)?;
    }
    let mut sorted: Vec<_> = symbols.iter().map(|symbol| &names[symbol.name.clone()]).collect();
    sorted.sort_unstable();
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(WriteError::DuplicateName(String::from_utf8_lossy(pair[0]).into_owned()));
    }
    Ok((names, symbols))
}

struct Writer<'a> {
    file: File,
    /// In the order of [`name_symbols`].
    symbols: Vec<Symbol>,
    kernels: &'a [KernelSpec<'a>],
    variables: &'a [VariableSpec<'a>],
    /// See [`sparse_variables`].
    sparse: Vec<usize>,
}

impl Writer<'_> {
    fn append_constants(&mut self) {
        let align = self.alignment(Section::Constants).max(Descriptor::BYTES);
        self.file.append(Section::Constants, align, |file| {
            for [_, descriptor] in self.symbols[self.variables.len()..].as_chunks_mut().0 {
                descriptor.address = file.bytes.len();
                file.bytes.extend_from_slice(&[0; Descriptor::BYTES]);
            }
            append_variables(
                file,
                Section::Constants,
                self.variables,
                &self.sparse,
                &mut self.symbols,
            );
        });
    }

    fn append_text(&mut self, gpu: Gpu) {
        let CodeEnd { alignment, dwords, filler } = gpu.features().code_end;
        let pad_to = |file: &mut File, end: usize| {
            let start = file.bytes.len();
            file.bytes.resize(end, 0);
            file.bytes[start..].as_chunks_mut().0.fill(filler.to_le_bytes());
        };
        self.file.append(Section::Text, ENTRY_ALIGN, |file| {
            let symbols = self.symbols[self.variables.len()..].as_chunks_mut().0;
            for (kernel, [code, _]) in self.kernels.iter().zip(symbols) {
                code.address = file.bytes.len().next_multiple_of(ENTRY_ALIGN);
                pad_to(file, code.address);
                file.bytes.extend_from_slice(kernel.code);
            }
            pad_to(
                file,
                file.bytes.len().next_multiple_of(alignment as usize) + 4 * dwords as usize,
            );
        });
    }

    fn append_globals(&mut self) -> Result<(), WriteError> {
        self.file.append(Section::Data, self.alignment(Section::Data), |file| {
            append_variables(file, Section::Data, self.variables, &self.sparse, &mut self.symbols);
        });
        let align = self.alignment(Section::Zeroed);
        let start = self.file.align(align);
        let mut end = start;
        for (variable, symbol) in self.variables.iter().zip(&mut self.symbols) {
            if symbol.section == Section::Zeroed {
                symbol.address = end.next_multiple_of(variable.align as usize);
                end = symbol.address + symbol.size;
            }
        }
        self.file.append_zeroed(align, end - start);
        for &index in &self.sparse {
            let variable = &self.variables[index];
            self.file.append_sparse(
                &mut self.symbols[index],
                variable.align as usize,
                variable.head(),
            );
        }
        if self.file.image_end() as u64 > MAX_IMAGE_BYTES {
            Err(WriteError::TooLarge)
        } else {
            Ok(())
        }
    }

    /// The largest alignment among a section's variables.
    fn alignment(&self, section: Section) -> usize {
        let all = self.variables.iter().zip(&self.symbols);
        let members = all.filter(|(_, symbol)| symbol.section == section);
        members.map(|(variable, _)| variable.align as usize).max().unwrap_or(1)
    }

    fn link_kernels(&mut self, gpu: Gpu) {
        let symbols = self.symbols[self.variables.len()..].as_chunks().0;
        for (kernel, [code, descriptor]) in self.kernels.iter().zip(symbols) {
            let entry_offset = (code.address - descriptor.address) as i64;
            let contents = Descriptor { entry_offset, ..kernel.descriptor(gpu) };
            self.file.patch(descriptor.address, &contents.to_bytes());
            for fixup in kernel.fixups {
                let anchor = code.address as i64 + i64::from(fixup.anchor);
                let variable = self.symbols[fixup.variable].address as i64;
                let distance = (variable - anchor).wrapping_add(fixup.addend);
                let half = if fixup.high { distance >> 32 } else { distance } as u32;
                self.file.patch(code.address + fixup.offset as usize, &half.to_le_bytes());
            }
        }
    }

    /// The sections that only tools read.
    fn append_descriptions(&mut self) -> Result<(), WriteError> {
        if self.kernels.iter().all(|kernel| kernel.lines.is_empty() && kernel.sites.is_none()) {
            return Ok(());
        }
        let entries = self.symbols[self.variables.len()..].iter().step_by(2);
        let kernels: Vec<_> = entries.map(|code| code.address as u64).zip(self.kernels).collect();
        for (name, contents) in lines::sections(&kernels).map_err(|_| WriteError::TooLarge)? {
            self.file.append_unloaded(name, contents);
        }
        if self.kernels.iter().any(|kernel| kernel.sites.is_some()) {
            let records = kernels.iter().flat_map(|&(entry, kernel)| {
                kernel.sites.into_iter().flatten().flat_map(move |site| site.record(entry as u32))
            });
            self.file.append_unloaded(sites::SECTION, records);
        }
        Ok(())
    }

    fn link_variables(&mut self) {
        let mut index = 0;
        for (variable, symbol) in self.variables.iter().zip(&self.symbols) {
            for pointer in variable.pointers {
                let target = self.symbols[pointer.variable].address as i64;
                let place = symbol.address + pointer.offset as usize;
                self.file.set_relocation(index, place, target.wrapping_add(pointer.addend));
                index += 1;
            }
        }
    }
}

fn append_variables(
    file: &mut File,
    section: Section,
    variables: &[VariableSpec],
    sparse: &[usize],
    symbols: &mut [Symbol],
) {
    for (index, (variable, symbol)) in variables.iter().zip(symbols).enumerate() {
        if symbol.section == section && sparse.binary_search(&index).is_err() {
            symbol.address = file.align(variable.align as usize);
            file.bytes.extend_from_slice(variable.contents);
            file.bytes.resize(symbol.address + symbol.size, 0);
        }
    }
}
