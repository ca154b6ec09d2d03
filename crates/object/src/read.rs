//! Reads a linked code object from any bytes.
//!
//! Everything is checked once, in [`CodeObject::parse`]: afterwards each segment lies in the file,
//! and each kernel, descriptor and relocation lies in a segment.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use amdgpu_isa::{Gpu, GpuError, Setting};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex, elf};

use crate::metadata::parse_note;
use crate::{Descriptor, KernelMetadata};

type Header = elf::FileHeader64<LE>;
type Sections<'data> = object::read::elf::SectionTable<'data, Header>;

pub(crate) const NOTE_OWNER: &[u8] = b"AMDGPU";
pub(crate) const NOTE_METADATA: u32 = 32;
pub(crate) const RELATIVE64: u32 = 13;
/// A code object's version is its ELF ABI version plus this.
pub(crate) const VERSION_BIAS: u8 = 2;
/// Code reaches its data by signed 32-bit distances.
pub(crate) const MAX_IMAGE_BYTES: u64 = 1 << 31;

/// Why some bytes are not a usable code object.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The ELF container is broken.
    #[error("not a valid ELF file: {0}")]
    Elf(#[from] object::Error),
    /// It is for another machine or system.
    #[error("not an HSA code object for an AMD GPU")]
    NotHsa,
    /// It has not been linked.
    #[error("not a linked code object: link it with `ld.lld -shared`")]
    NotLinked,
    /// Its version is not 4, 5 or 6.
    #[error("code object version {0} is not supported: 4, 5 and 6 are")]
    Version(u32),
    /// Its GPU is not supported.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The note is broken.
    #[error("bad metadata: {0}")]
    Metadata(String),
    /// Its parts don't fit together.
    #[error("bad code object: {0}")]
    Layout(String),
}

/// A part of the file that the loader copies to the GPU.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Its address, from the start of the loaded image.
    pub address: u64,
    /// Its size when loaded. What the file doesn't hold is zero.
    pub size: u64,
    /// Whether kernels may write it.
    pub writable: bool,
    /// Whether it holds code.
    pub executable: bool,
    file_range: Range<usize>,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A kernel or a function that kernels call.
    Function,
    /// A kernel's descriptor.
    Descriptor,
    /// A constant table or a device global.
    Variable,
}

/// A function or object that the code object defines.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// Its address, from the start of the loaded image.
    pub address: u64,
    /// Its size in bytes.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether the host can look it up.
    pub global: bool,
}

/// Which bits of an address a relocation stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// Bits 31:0.
    Low32,
    /// Bits 63:32.
    High32,
    /// All of them.
    Whole64,
}

/// A place where the loader stores an address.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// The place, from the start of the loaded image.
    pub address: u64,
    /// What it is to point at, from the start of the loaded image.
    pub target: u64,
    /// Which bits are stored.
    pub kind: RelocationKind,
}

impl RelocationKind {
    fn bytes(self) -> usize {
        if self == Self::Whole64 { 8 } else { 4 }
    }
}

/// A kernel of a code object.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name, arguments and resources.
    pub metadata: KernelMetadata,
    /// How its waves start.
    pub descriptor: Descriptor,
    /// The descriptor's address, from the start of the loaded image.
    pub descriptor_address: u64,
    /// The first instruction's address, from the start of the loaded image.
    pub entry: u64,
    /// The size of its code.
    pub code_bytes: u64,
}

/// A code object that has been read and checked.
#[derive(Clone, Debug)]
pub struct CodeObject {
    /// 4, 5 or 6.
    pub version: u32,
    /// The ELF header's flags: the GPU and its features.
    pub e_flags: u32,
    /// The GPU that the flags name.
    pub gpu: Gpu,
    /// The target as the note spells it, such as `amdgcn-amd-amdhsa--gfx1100`.
    pub target_id: Option<String>,
    /// The loadable segments, ascending.
    pub segments: Vec<Segment>,
    /// The defined functions and objects.
    pub symbols: Vec<Symbol>,
    /// What the loader patches.
    pub relocations: Vec<Relocation>,
    /// The kernels, in the note's order.
    pub kernels: Vec<Kernel>,
    /// The entries that describe what its kernels [print](crate::printf).
    pub printf: Vec<String>,
    /// The MessagePack of each metadata note.
    pub(crate) notes: Vec<Vec<u8>>,
    file: Vec<u8>,
}

impl CodeObject {
    /// Reads and checks `file`.
    pub fn parse(file: &[u8]) -> Result<Self, ReadError> {
        // `object` wants its headers aligned, which a slice of a larger file need not be.
        let file = file.to_vec();
        let header = Header::parse(&*file)?;
        let version = check_header(header)?;
        let sections = header.sections(LE, &*file)?;
        let mut object = Self {
            version,
            e_flags: header.e_flags(LE),
            gpu: Gpu::from_elf_flags(header.e_flags(LE))?,
            target_id: None,
            segments: read_segments(header, &file)?,
            symbols: read_symbols(&sections, &file)?,
            relocations: read_relocations(&sections, &file)?,
            kernels: Vec::new(),
            printf: Vec::new(),
            notes: Vec::new(),
            file: Vec::new(),
        };
        let metadata = object.read_notes(&sections, &file)?;
        object.file = file;
        object.kernels = object.locate_kernels(metadata)?;
        object.check_addresses()?;
        Ok(object)
    }

    /// Whether `device` is its chip, and contradicts no setting that its code relies on.
    pub fn runs_on(&self, device: Gpu) -> bool {
        let agree = |code, device| code == device || code == Setting::Any || device == Setting::Any;
        self.gpu.name() == device.name()
            && agree(self.gpu.xnack(), device.xnack())
            && agree(self.gpu.sramecc(), device.sramecc())
    }

    /// The bytes that it was read from.
    pub fn file(&self) -> &[u8] {
        &self.file
    }

    pub(crate) fn section(&self, name: &str) -> Option<&[u8]> {
        let sections = Header::parse(&*self.file).ok()?.sections(LE, &*self.file).ok()?;
        sections.section_by_name(LE, name.as_bytes())?.1.data(LE, &*self.file).ok()
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.metadata.name == name)
    }

    /// The symbol called `name`.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.iter().find(|symbol| symbol.name == name)
    }

    /// The code of one of this object's kernels.
    pub fn code(&self, kernel: &Kernel) -> &[u8] {
        self.bytes_at(kernel.entry, kernel.code_bytes).unwrap_or_default()
    }

    /// The file's bytes for an address range, before relocation, if it holds all of them.
    pub fn bytes_at(&self, address: u64, size: u64) -> Option<&[u8]> {
        let segment = self.segment_at(address, size)?;
        let start = (address - segment.address) as usize;
        self.file[segment.file_range.clone()].get(start..start + size as usize)
    }

    /// The start of an address range, as far as the file holds it. The rest is zero.
    pub(crate) fn stored_bytes(&self, address: u64, size: u64) -> &[u8] {
        let Some(segment) = self.segment_at(address, size) else { return &[] };
        let start = (address - segment.address) as usize;
        let rest = self.file[segment.file_range.clone()].get(start..).unwrap_or_default();
        &rest[..rest.len().min(size as usize)]
    }

    /// The segment that holds all of an address range.
    pub fn segment_at(&self, address: u64, size: u64) -> Option<&Segment> {
        let after = self.segments.partition_point(|segment| segment.address <= address);
        let segment = self.segments.get(after.checked_sub(1)?)?;
        (address.checked_add(size)? <= segment.address + segment.size).then_some(segment)
    }

    /// The size of [`Self::image`], at most 2 GiB.
    pub fn image_bytes(&self) -> u64 {
        self.segments.last().map_or(0, |segment| segment.address + segment.size)
    }

    /// The memory that a loader makes of it at `base`: segments in place, relocations applied.
    pub fn image(&self, base: u64) -> Vec<u8> {
        let mut image = vec![0; self.image_bytes() as usize];
        for segment in &self.segments {
            let contents = &self.file[segment.file_range.clone()];
            image[segment.address as usize..][..contents.len()].copy_from_slice(contents);
        }
        for relocation in &self.relocations {
            let target = base.wrapping_add(relocation.target).to_le_bytes();
            let stored = match relocation.kind {
                RelocationKind::Low32 => &target[..4],
                RelocationKind::High32 => &target[4..],
                RelocationKind::Whole64 => &target[..],
            };
            image[relocation.address as usize..][..stored.len()].copy_from_slice(stored);
        }
        image
    }

    /// Linking several objects leaves one note for each.
    fn read_notes(
        &mut self,
        sections: &Sections,
        file: &[u8],
    ) -> Result<Vec<KernelMetadata>, ReadError> {
        let mut kernels = Vec::new();
        for section in sections.iter() {
            let Some(mut notes) = section.notes(LE, file)? else { continue };
            while let Some(note) = notes.next()? {
                if note.name() == NOTE_OWNER && note.n_type(LE) == NOTE_METADATA {
                    self.notes.push(note.desc().to_vec());
                    let note = parse_note(note.desc())?;
                    self.target_id = note.target;
                    self.printf.extend(note.printf);
                    kernels.extend(note.kernels);
                }
            }
        }
        Ok(kernels)
    }

    fn locate_kernels(&self, metadata: Vec<KernelMetadata>) -> Result<Vec<Kernel>, ReadError> {
        let of_kind = |kind| self.symbols.iter().filter(move |symbol| symbol.kind == kind);
        let descriptors: HashMap<&str, u64> =
            of_kind(SymbolKind::Descriptor).map(|symbol| (&*symbol.name, symbol.address)).collect();
        let function_sizes: BTreeMap<u64, u64> =
            of_kind(SymbolKind::Function).map(|symbol| (symbol.address, symbol.size)).collect();
        let locate = |metadata: KernelMetadata| {
            let missing =
                |part| ReadError::Layout(format!("kernel `{}` has no {part}", metadata.name));
            let &descriptor_address =
                descriptors.get(&*metadata.symbol).ok_or_else(|| missing("descriptor symbol"))?;
            let stored = self.bytes_at(descriptor_address, Descriptor::BYTES as u64);
            let stored =
                stored.and_then(<[u8]>::first_chunk).ok_or_else(|| missing("descriptor"))?;
            let descriptor = Descriptor::from_bytes(stored);
            let entry = descriptor_address.wrapping_add_signed(descriptor.entry_offset);
            let code_bytes =
                self.code_size(entry, &function_sizes).ok_or_else(|| missing("code"))?;
            Ok(Kernel { metadata, descriptor, descriptor_address, entry, code_bytes })
        };
        metadata.into_iter().map(locate).collect()
    }

    /// Hand-written assembly often gives no size, and then the code runs to the next function.
    fn code_size(&self, entry: u64, function_sizes: &BTreeMap<u64, u64>) -> Option<u64> {
        let segment = self.segment_at(entry, 0).filter(|segment| segment.executable)?;
        let size = match function_sizes.get(&entry) {
            Some(&size) if size != 0 => size,
            _ => {
                let end = segment.address + segment.size;
                let next = function_sizes.range(entry + 1..).next();
                next.map_or(end, |(&next, _)| next.min(end)) - entry
            }
        };
        self.bytes_at(entry, size).map(|_| size)
    }

    fn check_addresses(&self) -> Result<(), ReadError> {
        let outside = |address, size| self.segment_at(address, size).is_none();
        for Relocation { address, kind, .. } in &self.relocations {
            if outside(*address, kind.bytes() as u64) {
                let problem = format!("the relocation at {address:#x} is in no segment");
                return Err(ReadError::Layout(problem));
            }
        }
        for Symbol { name, address, size, .. } in &self.symbols {
            if outside(*address, *size) {
                return Err(ReadError::Layout(format!("symbol `{name}` is in no segment")));
            }
        }
        Ok(())
    }
}

/// Returns the code object's version.
fn check_header(header: &Header) -> Result<u32, ReadError> {
    header.endian()?;
    if header.e_machine(LE) != elf::EM_AMDGPU || header.e_ident.os_abi != ELFOSABI_AMDGPU_HSA {
        return Err(ReadError::NotHsa);
    }
    if header.e_type(LE) != elf::ET_DYN {
        return Err(ReadError::NotLinked);
    }
    match u32::from(header.e_ident.abi_version) + u32::from(VERSION_BIAS) {
        version @ 4..=6 => Ok(version),
        version => Err(ReadError::Version(version)),
    }
}

pub(crate) const ELFOSABI_AMDGPU_HSA: u8 = 64;

fn read_segments(header: &Header, file: &[u8]) -> Result<Vec<Segment>, ReadError> {
    let mut segments = Vec::new();
    let mut previous_end = 0;
    for segment in header.program_headers(LE, file)? {
        if segment.p_type(LE) != elf::PT_LOAD {
            continue;
        }
        let (address, size) = (segment.p_vaddr(LE), segment.p_memsz(LE));
        let bad = |problem| ReadError::Layout(format!("the segment at {address:#x} {problem}"));
        let (offset, stored) = segment.file_range(LE);
        if stored > size || offset.saturating_add(stored) > file.len() as u64 {
            return Err(bad("is cut short"));
        }
        if address < previous_end {
            return Err(bad("is out of order"));
        }
        previous_end = address.saturating_add(size);
        if previous_end > MAX_IMAGE_BYTES {
            return Err(bad("ends past 2 GiB"));
        }
        segments.push(Segment {
            address,
            size,
            writable: segment.p_flags(LE) & elf::PF_W != 0,
            executable: segment.p_flags(LE) & elf::PF_X != 0,
            file_range: offset as usize..(offset + stored) as usize,
        });
    }
    Ok(segments)
}

fn read_symbols(sections: &Sections, file: &[u8]) -> Result<Vec<Symbol>, ReadError> {
    let mut table = sections.symbols(LE, file, elf::SHT_SYMTAB)?;
    if table.is_empty() {
        table = sections.symbols(LE, file, elf::SHT_DYNSYM)?;
    }
    let mut symbols = Vec::new();
    for symbol in table.iter() {
        if matches!(symbol.st_shndx(LE), elf::SHN_UNDEF | elf::SHN_LORESERVE..) {
            continue;
        }
        let name = String::from_utf8_lossy(table.symbol_name(LE, symbol)?).into_owned();
        let size = symbol.st_size(LE);
        let is_descriptor = name.ends_with(".kd") && size == Descriptor::BYTES as u64;
        let kind = match symbol.st_type() {
            elf::STT_FUNC => SymbolKind::Function,
            elf::STT_OBJECT if is_descriptor => SymbolKind::Descriptor,
            elf::STT_OBJECT => SymbolKind::Variable,
            _ => continue,
        };
        let global = !symbol.is_local();
        symbols.push(Symbol { name, address: symbol.st_value(LE), size, kind, global });
    }
    Ok(symbols)
}

fn read_relocations(sections: &Sections, file: &[u8]) -> Result<Vec<Relocation>, ReadError> {
    let mut relocations = Vec::new();
    for section in sections.iter() {
        // A linker can be told to keep relocations that it has already applied. Those aren't loaded.
        if section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) == 0 || section.sh_size(LE) == 0 {
            continue;
        }
        let Some((entries, link)) = section.rela(LE, file)? else { continue };
        let symbols = sections.symbol_table_by_index(LE, file, link)?;
        for entry in entries {
            let kind = match entry.r_type(LE, false) {
                0 => continue,
                1 | 6 => RelocationKind::Low32,
                2 => RelocationKind::High32,
                3 | RELATIVE64 => RelocationKind::Whole64,
                other => {
                    return Err(ReadError::Layout(format!("no loader applies relocation {other}")));
                }
            };
            let mut target = entry.r_addend(LE) as u64;
            if let index @ 1.. = entry.r_sym(LE, false) {
                let symbol = symbols.symbol(SymbolIndex(index as usize))?;
                if symbol.is_undefined(LE) {
                    let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?);
                    return Err(ReadError::Layout(format!("symbol `{name}` is not defined")));
                }
                target = target.wrapping_add(symbol.st_value(LE));
            }
            relocations.push(Relocation { address: entry.r_offset(LE), target, kind });
        }
    }
    Ok(relocations)
}
