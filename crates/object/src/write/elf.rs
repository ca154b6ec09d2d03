//! The ELF container: sections in, a linked shared object out.
//!
//! A section's address is its file offset, so addresses are known as soon as it is appended. The
//! exceptions are sparse variables, which come last, each with a section and a segment of its own.

use std::ops::Range;

use object::elf::{self, Dyn64, FileHeader64, ProgramHeader64, Rela64, SectionHeader64, Sym64};
use object::{I64, LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice};

use crate::read::{ELFOSABI_AMDGPU_HSA, RELATIVE64, VERSION_BIAS};

pub(super) const VERSION: u8 = 5;
/// Three loadable ones, the dynamic section and the note. Sparse variables add more.
const SEGMENT_COUNT: usize = 5;
pub(super) const DYNAMIC_ENTRIES: usize = 9;

/// The sections, by index. Only the last is left out when it is empty, so these indices are fixed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Note = 1,
    DynamicSymbols,
    Hash,
    DynamicNames,
    Constants,
    Text,
    Dynamic,
    Data,
    Zeroed,
    Symbols,
    Names,
    HeaderNames,
    Relocations,
}

const SECTION_COUNT: usize = Section::Relocations as usize + 1;

struct SectionKind {
    name: &'static str,
    kind: u32,
    flags: u32,
    link: Option<Section>,
    entry_bytes: usize,
}

impl Section {
    fn kind(self) -> SectionKind {
        use elf::*;
        let (read, write) = (SHF_ALLOC, SHF_ALLOC | SHF_WRITE);
        let plain =
            |name, kind, flags| SectionKind { name, kind, flags, link: None, entry_bytes: 0 };
        let table = |name, kind, flags, link, entry_bytes| SectionKind {
            link: Some(link),
            entry_bytes,
            ..plain(name, kind, flags)
        };
        match self {
            Self::Note => plain(".note", SHT_NOTE, read),
            Self::DynamicSymbols => {
                table(".dynsym", SHT_DYNSYM, read, Self::DynamicNames, SYMBOL_BYTES)
            }
            Self::Hash => table(".hash", SHT_HASH, read, Self::DynamicSymbols, 4),
            Self::DynamicNames => plain(".dynstr", SHT_STRTAB, read),
            Self::Relocations => {
                table(".rela.dyn", SHT_RELA, read, Self::DynamicSymbols, RELOCATION_BYTES)
            }
            Self::Constants => plain(".rodata", SHT_PROGBITS, read),
            Self::Text => plain(".text", SHT_PROGBITS, read | SHF_EXECINSTR),
            Self::Dynamic => {
                table(".dynamic", SHT_DYNAMIC, write, Self::DynamicNames, DYNAMIC_BYTES)
            }
            Self::Data => plain(".data", SHT_PROGBITS, write),
            Self::Zeroed => plain(".bss", SHT_NOBITS, write),
            Self::Symbols => table(".symtab", SHT_SYMTAB, 0, Self::Names, SYMBOL_BYTES),
            Self::Names => plain(".strtab", SHT_STRTAB, 0),
            Self::HeaderNames => plain(".shstrtab", SHT_STRTAB, 0),
        }
    }
}

pub(super) const SYMBOL_BYTES: usize = size_of::<Sym64<LE>>();
pub(super) const RELOCATION_BYTES: usize = size_of::<Rela64<LE>>();
pub(super) const DYNAMIC_BYTES: usize = size_of::<Dyn64<LE>>();

#[derive(Clone, Copy, Default)]
struct Extent {
    section: Option<Section>,
    start: usize,
    size: usize,
    align: usize,
}

impl Extent {
    fn end(self) -> usize {
        self.start + self.size
    }
}

/// A variable whose first bytes are in the file, and whose others the loader fills with zeros.
struct Sparse {
    /// The section that it is named after.
    like: Section,
    stored: Range<usize>,
    loaded: Range<usize>,
    align: usize,
}

/// A file that is being written.
pub(super) struct File {
    pub bytes: Vec<u8>,
    extents: [Extent; SECTION_COUNT],
    sparse: Vec<Sparse>,
    /// The names and the bytes of sections that are not loaded. Their headers come last.
    unloaded: Vec<(&'static str, Range<usize>)>,
}

impl File {
    pub fn new(capacity: usize, sparse_count: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        let segment_headers = (SEGMENT_COUNT + sparse_count) * size_of::<ProgramHeader64<LE>>();
        bytes.resize(size_of::<FileHeader64<LE>>() + segment_headers, 0);
        Self { bytes, extents: Default::default(), sparse: Vec::new(), unloaded: Vec::new() }
    }

    /// Pads with zeros, and returns the aligned address.
    pub fn align(&mut self, align: usize) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(align), 0);
        self.bytes.len()
    }

    /// Appends a section with the contents that `fill` appends.
    pub fn append(&mut self, section: Section, align: usize, fill: impl FnOnce(&mut Self)) {
        let start = self.align(align);
        fill(self);
        self.extents[section as usize] =
            Extent { section: Some(section), start, size: self.bytes.len() - start, align };
    }

    /// Appends a section of zeros, to be filled once later addresses are known.
    pub fn reserve(&mut self, section: Section, align: usize, size: usize) {
        self.append(section, align, |file| file.bytes.resize(file.bytes.len() + size, 0));
    }

    /// Ends the fixed sections with memory that starts as zeros and takes no room in the file.
    pub fn append_zeroed(&mut self, align: usize, size: usize) -> usize {
        let (section, start) = (Section::Zeroed, self.align(align));
        self.extents[section as usize] = Extent { section: Some(section), start, size, align };
        start
    }

    /// Places `symbol` after all that is loaded so far. Only `contents` take room in the file.
    pub fn append_sparse(&mut self, symbol: &mut Symbol, align: usize, contents: &[u8]) {
        symbol.address = self.image_end().next_multiple_of(align);
        symbol.sparse_index = Some(self.sparse.len());
        let start = self.align(align);
        self.bytes.extend_from_slice(contents);
        let (stored, loaded) =
            (start..self.bytes.len(), symbol.address..symbol.address + symbol.size);
        self.sparse.push(Sparse { like: symbol.section, stored, loaded, align });
    }

    pub fn append_unloaded(&mut self, name: &'static str, contents: impl IntoIterator<Item = u8>) {
        let start = self.bytes.len();
        self.bytes.extend(contents);
        self.unloaded.push((name, start..self.bytes.len()));
    }

    pub fn image_end(&self) -> usize {
        let fixed = self.extents[Section::Zeroed as usize].end();
        self.sparse.last().map_or(fixed, |last| last.loaded.end)
    }

    /// How many section headers come before those of sparse variables.
    fn fixed_section_count(&self) -> usize {
        SECTION_COUNT - usize::from(self.extents[Section::Relocations as usize].size == 0)
    }

    pub fn patch(&mut self, address: usize, contents: &[u8]) {
        self.bytes[address..][..contents.len()].copy_from_slice(contents);
    }

    pub fn address(&self, section: Section) -> usize {
        self.extents[section as usize].start
    }

    /// Defines a global symbol. Index 0 is the null symbol.
    pub fn set_symbol(&mut self, index: usize, symbol: &Symbol) {
        let kind = if symbol.section == Section::Text { elf::STT_FUNC } else { elf::STT_OBJECT };
        let own_section = symbol.sparse_index.map(|index| self.fixed_section_count() + index);
        let entry = Sym64 {
            st_name: U32::new(LE, symbol.name.start as u32),
            st_info: elf::STB_GLOBAL << 4 | kind,
            st_other: elf::STV_PROTECTED,
            st_shndx: U16::new(LE, own_section.unwrap_or(symbol.section as usize) as u16),
            st_value: wide(symbol.address),
            st_size: wide(symbol.size),
        };
        self.patch(self.address(Section::DynamicSymbols) + index * SYMBOL_BYTES, bytes_of(&entry));
    }

    /// Has the loader store the address of `target` at `place`.
    pub fn set_relocation(&mut self, index: usize, place: usize, target: i64) {
        let entry = Rela64 {
            r_offset: wide(place),
            r_info: U64::new(LE, RELATIVE64.into()),
            r_addend: I64::new(LE, target),
        };
        self.patch(self.address(Section::Relocations) + index * RELOCATION_BYTES, bytes_of(&entry));
    }

    /// Appends the table in which `.dynsym`'s names are looked up.
    pub fn append_hash(&mut self, names: &[u8], symbols: &[Symbol]) {
        let count = symbols.len() + 1;
        let mut table = vec![U32::new(LE, 0); 2 + 2 * count];
        let (sizes, links) = table.split_at_mut(2);
        sizes.fill(U32::new(LE, count as u32));
        let (buckets, chains) = links.split_at_mut(count);
        for (index, symbol) in (1..).zip(symbols) {
            let bucket = &mut buckets[elf::hash(&names[symbol.name.clone()]) as usize % count];
            chains[index] = std::mem::replace(bucket, U32::new(LE, index as u32));
        }
        self.append(Section::Hash, 4, |file| file.bytes.extend_from_slice(bytes_of_slice(&table)));
    }

    /// Adds what describes the sections: the dynamic table, `.symtab` and all headers.
    pub fn finish(mut self, e_flags: u32) -> Vec<u8> {
        self.fill_dynamic();
        // Some readers refuse an empty table of relocations.
        let relocations = &mut self.extents[Section::Relocations as usize];
        relocations.section.take_if(|_| relocations.size == 0);
        // ROCr reads `.symtab`, and other loaders `.dynsym`.
        for (section, original) in
            [(Section::Symbols, Section::DynamicSymbols), (Section::Names, Section::DynamicNames)]
        {
            let original = self.extents[original as usize];
            self.append(section, original.align, |file| {
                file.bytes.extend_from_within(original.start..original.end());
            });
        }
        let section_headers = self.append_section_headers();
        self.fill_headers(e_flags, section_headers);
        self.bytes
    }

    fn fill_dynamic(&mut self) {
        let extent = |section: Section| self.extents[section as usize];
        let entries: [_; DYNAMIC_ENTRIES] = [
            (elf::DT_SYMTAB, extent(Section::DynamicSymbols).start),
            (elf::DT_SYMENT, SYMBOL_BYTES),
            (elf::DT_STRTAB, extent(Section::DynamicNames).start),
            (elf::DT_STRSZ, extent(Section::DynamicNames).size),
            (elf::DT_HASH, extent(Section::Hash).start),
            (elf::DT_RELA, extent(Section::Relocations).start),
            (elf::DT_RELASZ, extent(Section::Relocations).size),
            (elf::DT_RELAENT, RELOCATION_BYTES),
            (elf::DT_NULL, 0),
        ];
        let entries = entries
            .map(|(tag, value)| Dyn64 { d_tag: U64::new(LE, tag.into()), d_val: wide(value) });
        self.patch(self.address(Section::Dynamic), bytes_of_slice(&entries));
    }

    /// The headers come last because loaders that are given no length infer it from them.
    fn append_section_headers(&mut self) -> usize {
        let mut name_offsets = [0; SECTION_COUNT];
        let mut unloaded_names = Vec::new();
        let listed = self.extents.map(|extent| extent.section);
        self.append(Section::HeaderNames, 1, |file| {
            let start = file.bytes.len();
            file.bytes.push(0);
            for section in listed.into_iter().flatten().chain([Section::HeaderNames]) {
                name_offsets[section as usize] = (file.bytes.len() - start) as u32;
                file.bytes.extend_from_slice(section.kind().name.as_bytes());
                file.bytes.push(0);
            }
            for (name, _) in &file.unloaded {
                unloaded_names.push((file.bytes.len() - start) as u32);
                file.bytes.extend(name.bytes().chain([0]));
            }
        });
        let start = self.align(8);
        self.bytes.resize(start + size_of::<SectionHeader64<LE>>(), 0);
        let fixed = self.extents.iter().filter_map(|extent| {
            Some((extent.section?, extent.section?.kind().kind, extent.start, *extent))
        });
        let sparse = self.sparse.iter().map(|Sparse { like, stored, loaded, align }| {
            let (kind, size) = match stored.len() {
                0 => (elf::SHT_NOBITS, loaded.len()),
                size => (elf::SHT_PROGBITS, size),
            };
            let extent = Extent { section: Some(*like), start: stored.start, size, align: *align };
            (*like, kind, loaded.start, extent)
        });
        for (section, kind, address, extent) in fixed.chain(sparse) {
            let SectionKind { flags, link, entry_bytes, .. } = section.kind();
            // A symbol table says here where its global symbols start.
            let info = matches!(kind, elf::SHT_SYMTAB | elf::SHT_DYNSYM);
            self.bytes.extend_from_slice(bytes_of(&SectionHeader64 {
                sh_name: U32::new(LE, name_offsets[section as usize]),
                sh_type: U32::new(LE, kind),
                sh_flags: U64::new(LE, flags.into()),
                sh_addr: wide(if flags & elf::SHF_ALLOC != 0 { address } else { 0 }),
                sh_offset: wide(extent.start),
                sh_size: wide(extent.size),
                sh_link: U32::new(LE, link.map_or(0, |link| link as u32)),
                sh_info: U32::new(LE, info.into()),
                sh_addralign: wide(extent.align),
                sh_entsize: wide(entry_bytes),
            }));
        }
        for (name, (_, stored)) in unloaded_names.into_iter().zip(&self.unloaded) {
            self.bytes.extend_from_slice(bytes_of(&SectionHeader64 {
                sh_name: U32::new(LE, name),
                sh_type: U32::new(LE, elf::SHT_PROGBITS),
                sh_flags: wide(0),
                sh_addr: wide(0),
                sh_offset: wide(stored.start),
                sh_size: wide(stored.len()),
                sh_link: U32::new(LE, 0),
                sh_info: U32::new(LE, 0),
                sh_addralign: wide(1),
                sh_entsize: wide(0),
            }));
        }
        start
    }

    fn fill_headers(&mut self, e_flags: u32, section_headers: usize) {
        use elf::{PF_R, PF_W, PF_X, PT_DYNAMIC, PT_LOAD, PT_NOTE};
        let [note, constants, text, dynamic, zeroed] =
            [Section::Note, Section::Constants, Section::Text, Section::Dynamic, Section::Zeroed]
                .map(|section| self.extents[section as usize]);
        let load_align = self.extents.iter().map(|extent| extent.align).max().unwrap_or(1);
        let segment = |kind, flags, start: usize, stored_end, end, align| ProgramHeader64 {
            p_type: U32::new(LE, kind),
            p_flags: U32::new(LE, flags),
            p_offset: wide(start),
            p_vaddr: wide(start),
            p_paddr: wide(start),
            p_filesz: wide(stored_end - start),
            p_memsz: wide(end - start),
            p_align: wide(align),
        };
        let [read_only, code, writable, others @ ..]: [_; SEGMENT_COUNT] = [
            segment(PT_LOAD, PF_R, 0, constants.end(), constants.end(), load_align),
            segment(PT_LOAD, PF_R | PF_X, text.start, text.end(), text.end(), load_align),
            segment(PT_LOAD, PF_R | PF_W, dynamic.start, zeroed.start, zeroed.end(), load_align),
            segment(
                PT_DYNAMIC,
                PF_R | PF_W,
                dynamic.start,
                dynamic.end(),
                dynamic.end(),
                dynamic.align,
            ),
            segment(PT_NOTE, PF_R, note.start, note.end(), note.end(), note.align),
        ];
        let sparse = self.sparse.iter().map(|Sparse { like, stored, loaded, align }| {
            let flags = if *like == Section::Constants { PF_R } else { PF_R | PF_W };
            ProgramHeader64 {
                p_offset: wide(stored.start),
                ..segment(
                    PT_LOAD,
                    flags,
                    loaded.start,
                    loaded.start + stored.len(),
                    loaded.end,
                    *align,
                )
            }
        });
        let segments: Vec<_> =
            [read_only, code, writable].into_iter().chain(sparse).chain(others).collect();
        let narrow = |value: usize| U16::new(LE, value as u16);
        let header_bytes = size_of::<FileHeader64<LE>>();
        let header = FileHeader64 {
            e_ident: elf::Ident {
                magic: elf::ELFMAG,
                class: elf::ELFCLASS64,
                data: elf::ELFDATA2LSB,
                version: elf::EV_CURRENT,
                os_abi: ELFOSABI_AMDGPU_HSA,
                abi_version: VERSION - VERSION_BIAS,
                padding: [0; 7],
            },
            e_type: U16::new(LE, elf::ET_DYN),
            e_machine: U16::new(LE, elf::EM_AMDGPU),
            e_version: U32::new(LE, elf::EV_CURRENT.into()),
            e_entry: wide(0),
            e_phoff: wide(header_bytes),
            e_shoff: wide(section_headers),
            e_flags: U32::new(LE, e_flags),
            e_ehsize: narrow(header_bytes),
            e_phentsize: narrow(size_of::<ProgramHeader64<LE>>()),
            e_phnum: narrow(segments.len()),
            e_shentsize: narrow(size_of::<SectionHeader64<LE>>()),
            e_shnum: narrow(self.fixed_section_count() + self.sparse.len() + self.unloaded.len()),
            e_shstrndx: narrow(Section::HeaderNames as usize),
        };
        self.patch(0, bytes_of(&header));
        self.patch(header_bytes, bytes_of_slice(&segments));
    }
}

/// A global symbol.
pub(super) struct Symbol {
    /// Its place in the string table, without the final NUL.
    pub name: Range<usize>,
    pub section: Section,
    /// Which sparse variable it is, if it is one.
    pub sparse_index: Option<usize>,
    pub address: usize,
    pub size: usize,
}

fn wide(value: usize) -> U64<LE> {
    U64::new(LE, value as u64)
}
