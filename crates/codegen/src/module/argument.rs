//! A kernel's arguments, and where they lie in the kernarg segment.

use super::Kernel;
use crate::{Error, ErrorKind};
use cranelift_codegen::ir::{ArgumentPurpose, Type, types};

/// The most bytes that a kernel's arguments may take.
pub(crate) const MAX_KERNARG_BYTES: u32 = 1 << 16;

/// How the host passes an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// A number or a vector, of the parameter's type.
    Value,
    /// An `i64` address in global memory.
    Pointer,
    /// The `i32` address of LDS that the launch allocates, as for OpenCL's `local` arguments.
    LdsPointer,
    /// This many bytes, copied at launch. The parameter is their read-only `i64` address.
    Bytes(u32),
}

/// What a [`Kernel`] knows about one of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub(crate) kind: ArgumentKind,
    pub(crate) name: Option<String>,
    pub(crate) readonly: bool,
    pub(crate) noalias: bool,
    /// The alignment of what a pointer points to.
    pub(crate) align: Option<u32>,
    pub(crate) kernarg_offset: Option<u32>,
    pub(crate) kernarg_align: Option<u32>,
}

impl Argument {
    const fn new(kind: ArgumentKind) -> Self {
        Self {
            kind,
            name: None,
            readonly: false,
            noalias: false,
            align: None,
            kernarg_offset: None,
            kernarg_align: None,
        }
    }

    /// See [`ArgumentKind::Value`].
    pub const fn value() -> Self {
        Self::new(ArgumentKind::Value)
    }

    /// See [`ArgumentKind::Pointer`].
    pub const fn pointer() -> Self {
        Self::new(ArgumentKind::Pointer)
    }

    /// See [`ArgumentKind::LdsPointer`].
    pub const fn lds_pointer() -> Self {
        Self::new(ArgumentKind::LdsPointer)
    }

    /// See [`ArgumentKind::Bytes`].
    pub const fn bytes(size: u32) -> Self {
        Self::new(ArgumentKind::Bytes(size))
    }

    /// Names the argument in the code object's metadata.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Promises that the kernel never writes through this pointer. Together with
    /// [`with_noalias`](Self::with_noalias), that makes its memory constant for the launch.
    #[must_use]
    pub fn with_readonly(mut self) -> Self {
        self.readonly = true;
        self
    }

    /// Promises, as C's `restrict` does, that memory which is reached through this pointer and is
    /// written during the launch is reached through no other.
    #[must_use]
    pub fn with_noalias(mut self) -> Self {
        self.noalias = true;
        self
    }

    /// Promises that the pointer is a multiple of `bytes`.
    #[must_use]
    pub fn with_align(mut self, bytes: u32) -> Self {
        self.align = Some(bytes);
        self
    }

    /// Puts the argument at this byte of the kernarg segment, instead of the next aligned one.
    #[must_use]
    pub fn with_kernarg_offset(mut self, offset: u32) -> Self {
        self.kernarg_offset = Some(offset);
        self
    }

    /// Aligns the argument in the kernarg segment. The default is a value's own size, and 8 for
    /// [`Argument::bytes`].
    #[must_use]
    pub fn with_kernarg_align(mut self, bytes: u32) -> Self {
        self.kernarg_align = Some(bytes);
        self
    }

    /// How the host passes it.
    pub fn kind(&self) -> ArgumentKind {
        self.kind
    }

    /// Its name in the metadata.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Checks the description against the parameter's type, and gives its size and alignment.
    fn size_and_align(&self, ty: Type) -> Result<(u32, u32), String> {
        let needed = match self.kind {
            ArgumentKind::Value => ty,
            ArgumentKind::Pointer | ArgumentKind::Bytes(_) => types::I64,
            ArgumentKind::LdsPointer => types::I32,
        };
        if ty != needed {
            return Err(format!("is an address, so its type must be {needed}, not {ty}"));
        }
        let is_pointer = matches!(self.kind, ArgumentKind::Pointer | ArgumentKind::LdsPointer);
        if !is_pointer && (self.readonly || self.noalias || self.align.is_some()) {
            return Err("is no pointer, so it can't be `readonly`, `noalias` or `align`".into());
        }
        let mut alignments = [self.align, self.kernarg_align].into_iter().flatten();
        if let Some(align) = alignments.find(|align| !align.is_power_of_two()) {
            return Err(format!("has the alignment {align}, which is not a power of two"));
        }
        let (size, natural) = match self.kind {
            ArgumentKind::Bytes(size) => (size, 8),
            _ => (ty.bytes(), ty.bytes().max(1)),
        };
        // An explicit offset is aligned to no more than it happens to be.
        let lowest_bit = 1 << self.kernarg_offset.unwrap_or(0).trailing_zeros().min(31);
        Ok((size, self.kernarg_align.unwrap_or(natural.min(lowest_bit))))
    }
}

/// Where one argument lies in the kernarg segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KernargSlot {
    pub offset: u32,
    pub size: u32,
}

/// Where a kernel's explicit arguments lie. The hidden ones follow, 8-aligned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct KernargLayout {
    /// One for each parameter, ascending.
    pub slots: Vec<KernargSlot>,
    /// The end of the last argument.
    pub size: u32,
    /// The largest alignment, and at least 4.
    pub align: u32,
}

impl Kernel {
    /// Lays out the arguments, and checks their descriptions against the signature.
    pub(crate) fn kernarg_layout(&self) -> Result<KernargLayout, Error> {
        let params = &self.function.signature.params;
        let fault = |index: usize, reason: String| {
            Error::new(format!("argument {index} {reason}")).in_function(&self.function)
        };
        if let Some((&index, _)) = self.arguments.range(params.len()..).next() {
            return Err(fault(index, format!("does not exist: the kernel has {}", params.len())));
        }
        let slots = Vec::with_capacity(params.len());
        let mut layout = KernargLayout { slots, size: 0, align: 4 };
        for (index, param) in params.iter().enumerate() {
            if !matches!(param.purpose, ArgumentPurpose::Normal | ArgumentPurpose::VMContext) {
                let error = fault(index, format!("is `{}`, a CPU convention", param.purpose));
                return Err(error.with_kind(ErrorKind::Unsupported));
            }
            let argument = self.argument(index);
            let (size, align) =
                argument.size_and_align(param.value_type).map_err(|why| fault(index, why))?;
            let offset = argument.kernarg_offset.unwrap_or(layout.size.next_multiple_of(align));
            if offset < layout.size {
                return Err(fault(index, format!("at offset {offset} overlaps the one before")));
            }
            if !offset.is_multiple_of(align) {
                return Err(fault(index, format!("at offset {offset} is not {align}-aligned")));
            }
            layout.size = offset.saturating_add(size);
            layout.align = layout.align.max(align);
            if layout.size.max(align) > MAX_KERNARG_BYTES {
                let error = fault(index, format!("passes the limit of {MAX_KERNARG_BYTES} bytes"));
                return Err(error.with_kind(ErrorKind::OverLimit));
            }
            layout.slots.push(KernargSlot { offset, size });
        }
        Ok(layout)
    }
}
