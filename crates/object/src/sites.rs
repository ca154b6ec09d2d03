//! What the sanitizer must know about memory instructions, and machine code doesn't say.
//!
//! A section that is never loaded holds one record of six little-endian words for each site:
//! its address, its flags, its scope, and its [`Base`] as a kind and two numbers.

use crate::CodeObject;

/// A table in another format would get another name.
pub(crate) const SECTION: &str = ".clif_amdgpu.sites";

/// Whom an atomic or a fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SiteScope {
    /// Its own wave.
    Wave,
    /// Its workgroup.
    Workgroup,
    /// The whole launch.
    Device,
}

/// What an address is computed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    /// The compiler can't tell.
    #[default]
    Unknown,
    /// A static LDS variable or a stack slot, or dynamic LDS.
    Local {
        /// Its offset in LDS or in a lane's scratch memory.
        start: u32,
        /// The offset after its last byte.
        end: u32,
    },
    /// A pointer among the kernel's arguments.
    Argument {
        /// Which one.
        index: u32,
        /// Whether it is promised never to be written through.
        readonly: bool,
        /// Whether it is promised to be the only way to whatever is written.
        noalias: bool,
    },
}

/// An access or a fence of the source program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// The instruction's offset: from the kernel's entry when written, and in the image when read.
    pub offset: u32,
    /// None for a plain access.
    pub scope: Option<SiteScope>,
    /// Whether it is a fence, which is an `s_nop`.
    pub is_fence: bool,
    /// Whether it orders what follows it.
    pub acquires: bool,
    /// Whether it orders what precedes it.
    pub releases: bool,
    /// Whether it is a load of memory that is promised not to change.
    pub is_invariant: bool,
    /// What its address points into.
    pub base: Base,
}

const SCOPES: [Option<SiteScope>; 4] =
    [None, Some(SiteScope::Wave), Some(SiteScope::Workgroup), Some(SiteScope::Device)];

fn pack(flags: &[bool]) -> u32 {
    flags.iter().rfold(0, |word, &flag| word << 1 | u32::from(flag))
}

fn unpack<const COUNT: usize>(word: u32) -> [bool; COUNT] {
    std::array::from_fn(|bit| word >> bit & 1 != 0)
}

impl Site {
    pub(crate) fn record(&self, entry: u32) -> impl Iterator<Item = u8> + use<> {
        let flags = pack(&[self.is_fence, self.acquires, self.releases, self.is_invariant]);
        let scope = self.scope.map_or(0, |scope| scope as u32 + 1);
        let base = match self.base {
            Base::Unknown => [0; 3],
            Base::Local { start, end } => [1, start, end],
            Base::Argument { index, readonly, noalias } => [2, index, pack(&[readonly, noalias])],
        };
        [entry + self.offset, flags, scope].into_iter().chain(base).flat_map(u32::to_le_bytes)
    }

    fn from_record(record: &[u8; 24]) -> Self {
        let [offset, flags, scope, kind, first, second] =
            std::array::from_fn(|index| u32::from_le_bytes(record.as_chunks().0[index]));
        let ([is_fence, acquires, releases, is_invariant], [readonly, noalias]) =
            (unpack(flags), unpack(second));
        let base = match kind {
            1 => Base::Local { start: first, end: second },
            2 => Base::Argument { index: first, readonly, noalias },
            _ => Base::Unknown,
        };
        let scope = SCOPES[scope as usize % SCOPES.len()];
        Self { offset, scope, is_fence, acquires, releases, is_invariant, base }
    }
}

impl CodeObject {
    /// None unless it was compiled for the sanitizer.
    pub fn sites(&self) -> Option<Vec<Site>> {
        Some(self.section(SECTION)?.as_chunks().0.iter().map(Site::from_record).collect())
    }
}
