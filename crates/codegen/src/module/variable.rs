//! Memory that a module declares.

use cranelift_codegen::ir::{SourceLoc, Type, types};

keywords! {
    /// Where a variable lives.
    pub enum VariableKind {
        /// In LDS, once for each workgroup. It starts as garbage.
        Lds = "lds",
        /// At the start of the LDS that the launch adds. All such variables share one address.
        DynamicLds = "dynamic_lds",
        /// In device memory that never changes.
        Constant = "constant",
        /// In device memory that keeps its contents between launches.
        Global = "global",
    }
}

impl VariableKind {
    /// The type of an address of this kind: `i32` in LDS, `i64` elsewhere.
    pub fn address_type(self) -> Type {
        if self.is_lds() { types::I32 } else { types::I64 }
    }

    pub(crate) fn is_lds(self) -> bool {
        matches!(self, Self::Lds | Self::DynamicLds)
    }
}

/// Eight bytes of an initialiser that the loader fills with another variable's address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InitialPointer {
    pub offset: u64,
    pub target: String,
    pub addend: i64,
}

/// Named memory. Its address is the `symbol_value` of `symbol %name`, which
/// [`GpuBuilder::variable_address`](crate::GpuBuilder::variable_address) builds.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) kind: VariableKind,
    pub(crate) size: u64,
    pub(crate) align: u32,
    /// The first bytes. The rest are zero.
    pub(crate) bytes: Vec<u8>,
    pub(crate) pointers: Vec<InitialPointer>,
    /// Where the text declares it.
    pub(crate) location: SourceLoc,
}

impl Variable {
    /// Enough for the widest access.
    pub(crate) const DEFAULT_ALIGN: u32 = 16;

    pub(crate) fn new(name: String, kind: VariableKind, size: u64) -> Self {
        let (align, location) = (Self::DEFAULT_ALIGN, SourceLoc::default());
        Self { name, kind, size, align, bytes: Vec::new(), pointers: Vec::new(), location }
    }

    /// `size` bytes of LDS. Only kernels that use it pay for it.
    pub fn lds(name: impl Into<String>, size: u64) -> Self {
        Self::new(name.into(), VariableKind::Lds, size)
    }

    /// The LDS whose size the launch chooses.
    pub fn dynamic_lds(name: impl Into<String>) -> Self {
        Self::new(name.into(), VariableKind::DynamicLds, 0)
    }

    /// A read-only table that holds `bytes`.
    pub fn constant(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::new(name.into(), VariableKind::Constant, bytes.len() as u64).with_bytes(bytes)
    }

    /// `size` writable bytes of device memory, which start as zeros.
    pub fn global(name: impl Into<String>, size: u64) -> Self {
        Self::new(name.into(), VariableKind::Global, size)
    }

    /// Aligns the variable; the default is 16. Outside LDS the most is 256.
    #[must_use]
    pub fn with_align(mut self, bytes: u32) -> Self {
        self.align = bytes;
        self
    }

    /// Sets the size, so that a constant can end in zeros without listing them.
    #[must_use]
    pub fn with_size(mut self, bytes: u64) -> Self {
        self.size = bytes;
        self
    }

    /// Sets the first bytes of a constant or a global.
    #[must_use]
    pub fn with_bytes(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.bytes = bytes.into();
        self
    }

    /// Starts the eight bytes at `offset` as the address of the constant or global `target`, plus
    /// `addend`.
    #[must_use]
    pub fn with_pointer(mut self, offset: u64, target: impl Into<String>, addend: i64) -> Self {
        self.pointers.push(InitialPointer { offset, target: target.into(), addend });
        self
    }

    /// Its name in CLIF and, in device memory, its symbol.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it lives.
    pub fn kind(&self) -> VariableKind {
        self.kind
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl Variable {
    /// `reason` continues a sentence that starts with its name.
    pub(crate) fn error(&self, reason: &str) -> crate::Error {
        let message =
            format!("{} `%{}` {reason}", crate::keyword::Keyword::word(self.kind), self.name);
        crate::Error::new(message).with_source_loc(self.location)
    }
}
