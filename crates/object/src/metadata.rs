//! The MessagePack note that tells a launcher each kernel's arguments and resources.

use rmpv::ValueRef;

use crate::ReadError;

/// Real metadata nests five deep. The decoder recurses, so deeper input is refused.
const MAX_DEPTH: usize = 32;

/// Declares an enum whose values the metadata spells as text.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its spelling in the metadata.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == name)
            }
        }
    };
}

spelled! {
    /// The memory that a pointer argument points to.
    AddressSpace {
        Global = "global",
        Constant = "constant",
        Generic = "generic",
        Local = "local",
        Private = "private",
        Region = "region",
    }
}

spelled! {
    /// What a kernel does through a pointer argument.
    Access {
        ReadOnly = "read_only",
        WriteOnly = "write_only",
        ReadWrite = "read_write",
    }
}

spelled! {
    /// An argument that the launcher supplies, in the order of their offsets.
    Hidden {
        BlockCountX = "hidden_block_count_x",
        BlockCountY = "hidden_block_count_y",
        BlockCountZ = "hidden_block_count_z",
        GroupSizeX = "hidden_group_size_x",
        GroupSizeY = "hidden_group_size_y",
        GroupSizeZ = "hidden_group_size_z",
        RemainderX = "hidden_remainder_x",
        RemainderY = "hidden_remainder_y",
        RemainderZ = "hidden_remainder_z",
        GlobalOffsetX = "hidden_global_offset_x",
        GlobalOffsetY = "hidden_global_offset_y",
        GlobalOffsetZ = "hidden_global_offset_z",
        GridDims = "hidden_grid_dims",
        PrintfBuffer = "hidden_printf_buffer",
        HostcallBuffer = "hidden_hostcall_buffer",
        MultigridSync = "hidden_multigrid_sync_arg",
        Heap = "hidden_heap_v1",
        DefaultQueue = "hidden_default_queue",
        CompletionAction = "hidden_completion_action",
        DynamicLdsSize = "hidden_dynamic_lds_size",
        PrivateBase = "hidden_private_base",
        SharedBase = "hidden_shared_base",
        QueuePointer = "hidden_queue_ptr",
        Padding = "hidden_none",
    }
}

impl Hidden {
    /// Where the hidden arguments start, after `explicit_bytes` of explicit ones.
    pub fn block_offset(explicit_bytes: u32) -> u32 {
        explicit_bytes.next_multiple_of(8)
    }

    /// Its offset from [`Self::block_offset`] in a version 5 or 6 code object.
    pub fn offset(self) -> u32 {
        self.place().0
    }

    /// Its size in bytes.
    pub fn size(self) -> u32 {
        self.place().1
    }

    fn place(self) -> (u32, u32) {
        match self {
            Self::BlockCountX => (0, 4),
            Self::BlockCountY => (4, 4),
            Self::BlockCountZ => (8, 4),
            Self::GroupSizeX => (12, 2),
            Self::GroupSizeY => (14, 2),
            Self::GroupSizeZ => (16, 2),
            Self::RemainderX => (18, 2),
            Self::RemainderY => (20, 2),
            Self::RemainderZ => (22, 2),
            Self::GlobalOffsetX => (40, 8),
            Self::GlobalOffsetY => (48, 8),
            Self::GlobalOffsetZ => (56, 8),
            Self::GridDims => (64, 2),
            Self::PrintfBuffer => (72, 8),
            Self::HostcallBuffer => (80, 8),
            Self::MultigridSync => (88, 8),
            Self::Heap => (96, 8),
            Self::DefaultQueue => (104, 8),
            Self::CompletionAction => (112, 8),
            Self::DynamicLdsSize => (120, 4),
            Self::PrivateBase => (192, 4),
            Self::SharedBase => (196, 4),
            Self::QueuePointer => (200, 8),
            Self::Padding => (208, 8),
        }
    }
}

/// What an argument holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ArgumentKind {
    /// Plain bytes.
    #[default]
    ByValue,
    /// A 64-bit address.
    GlobalBuffer,
    /// The 32-bit address of LDS that the launcher sets aside.
    DynamicSharedPointer,
    /// Supplied by the launcher.
    Hidden(Hidden),
    /// An image, sampler, pipe or queue.
    Opaque,
}

impl ArgumentKind {
    /// Its spelling in the metadata.
    pub fn name(self) -> &'static str {
        match self {
            Self::ByValue | Self::Opaque => "by_value",
            Self::GlobalBuffer => "global_buffer",
            Self::DynamicSharedPointer => "dynamic_shared_pointer",
            Self::Hidden(hidden) => hidden.name(),
        }
    }

    fn from_name(name: &str) -> Self {
        match name {
            "by_value" => Self::ByValue,
            "global_buffer" => Self::GlobalBuffer,
            "dynamic_shared_pointer" => Self::DynamicSharedPointer,
            _ if name.starts_with("hidden_") => {
                Self::Hidden(Hidden::from_name(name).unwrap_or(Hidden::Padding))
            }
            _ => Self::Opaque,
        }
    }
}

/// One argument of a kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its place among the argument bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What it holds.
    pub kind: ArgumentKind,
    /// Where it points, if it is a pointer.
    pub address_space: Option<AddressSpace>,
    /// What the kernel is known to do through it.
    pub access: Option<Access>,
    /// The alignment of what a [`ArgumentKind::DynamicSharedPointer`] points to.
    pub pointee_align: Option<u32>,
}

/// What the note says about one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelMetadata {
    /// The kernel's name.
    pub name: String,
    /// The name of its descriptor's symbol.
    pub symbol: String,
    /// Its arguments, hidden ones included. Each lies within `kernarg_bytes`.
    pub arguments: Vec<Argument>,
    /// The size of all arguments.
    pub kernarg_bytes: u32,
    /// Their alignment.
    pub kernarg_align: u32,
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch per lane.
    pub scratch_bytes: u32,
    /// The lanes of a wave.
    pub wave_size: u32,
    /// SGPRs used, with those that the hardware keeps at the top (VCC and others).
    pub sgprs: u32,
    /// VGPRs used, with the AGPRs where they share a file.
    pub vgprs: u32,
    /// AGPRs used.
    pub agprs: u32,
    /// The most work-items that a workgroup may have.
    pub max_workgroup_size: u32,
    /// The one workgroup size allowed, if there is only one.
    pub required_workgroup_size: Option<[u32; 3]>,
}

impl KernelMetadata {
    /// The arguments that the caller supplies.
    pub fn explicit_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
    }
}

/// The contents of one note.
pub(crate) struct Note {
    pub target: Option<String>,
    pub kernels: Vec<KernelMetadata>,
    pub printf: Vec<String>,
}

pub(crate) fn decode(mut bytes: &[u8]) -> Result<ValueRef<'_>, ReadError> {
    rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_DEPTH)
        .map_err(|error| ReadError::Metadata(error.to_string()))
}

pub(crate) fn parse_note(bytes: &[u8]) -> Result<Note, ReadError> {
    let root = decode(bytes)?;
    let root = Map::new(&root)?;
    let kernels = root.array("amdhsa.kernels").iter().map(parse_kernel);
    Ok(Note {
        target: root.text("amdhsa.target").ok().map(str::to_owned),
        kernels: kernels.collect::<Result<_, _>>()?,
        printf: root.array("amdhsa.printf").iter().filter_map(as_text).map(str::to_owned).collect(),
    })
}

fn parse_kernel(value: &ValueRef) -> Result<KernelMetadata, ReadError> {
    let map = Map::new(value)?;
    let required_size: Option<Vec<u32>> =
        map.array(".reqd_workgroup_size").iter().map(as_number).collect();
    let mut kernel = KernelMetadata {
        name: map.text(".name")?.to_owned(),
        symbol: map.text(".symbol")?.to_owned(),
        arguments: map.array(".args").iter().map(parse_argument).collect::<Result<_, _>>()?,
        kernarg_bytes: map.number(".kernarg_segment_size")?,
        kernarg_align: map.number(".kernarg_segment_align")?,
        lds_bytes: map.number(".group_segment_fixed_size")?,
        scratch_bytes: map.number(".private_segment_fixed_size")?,
        wave_size: map.number(".wavefront_size")?,
        sgprs: map.number(".sgpr_count")?,
        vgprs: map.number(".vgpr_count")?,
        agprs: map.number(".agpr_count").unwrap_or(0),
        max_workgroup_size: map.number(".max_flat_workgroup_size")?,
        required_workgroup_size: required_size.and_then(|size| size.try_into().ok()),
    };
    // Told to shorten the hidden arguments, LLVM still lists those that it cut off.
    kernel.arguments.retain(|argument| {
        !matches!(argument.kind, ArgumentKind::Hidden(_))
            || argument.offset.saturating_add(argument.size) <= kernel.kernarg_bytes
    });
    for (index, argument) in kernel.arguments.iter().enumerate() {
        if argument.offset.checked_add(argument.size).is_none_or(|end| end > kernel.kernarg_bytes) {
            return Err(ReadError::Metadata(format!(
                "argument {index} of `{}` lies outside its {} bytes of arguments",
                kernel.name, kernel.kernarg_bytes
            )));
        }
    }
    Ok(kernel)
}

fn parse_argument(value: &ValueRef) -> Result<Argument, ReadError> {
    let map = Map::new(value)?;
    Ok(Argument {
        name: map.text(".name").ok().map(str::to_owned),
        offset: map.number(".offset")?,
        size: map.number(".size")?,
        kind: ArgumentKind::from_name(map.text(".value_kind")?),
        address_space: map.text(".address_space").ok().and_then(AddressSpace::from_name),
        access: map.text(".actual_access").ok().and_then(Access::from_name),
        pointee_align: map.number(".pointee_align").ok(),
    })
}

fn as_number(value: &ValueRef) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn as_text<'a>(value: &'a ValueRef) -> Option<&'a str> {
    match value {
        ValueRef::String(text) => text.as_str(),
        _ => None,
    }
}

struct Map<'a>(&'a [(ValueRef<'a>, ValueRef<'a>)]);

impl<'a> Map<'a> {
    fn new(value: &'a ValueRef<'a>) -> Result<Self, ReadError> {
        match value {
            ValueRef::Map(entries) => Ok(Self(entries)),
            _ => Err(ReadError::Metadata("expected a map".to_owned())),
        }
    }

    fn get(&self, key: &str) -> Option<&'a ValueRef<'a>> {
        self.0.iter().find(|(name, _)| as_text(name) == Some(key)).map(|(_, value)| value)
    }

    fn number(&self, key: &str) -> Result<u32, ReadError> {
        let number = self.get(key).and_then(as_number);
        number.ok_or_else(|| ReadError::Metadata(format!("`{key}` is missing or not a number")))
    }

    fn text(&self, key: &str) -> Result<&'a str, ReadError> {
        let text = self.get(key).and_then(as_text);
        text.ok_or_else(|| ReadError::Metadata(format!("`{key}` is missing or not text")))
    }

    /// An absent array is an empty one.
    fn array(&self, key: &str) -> &'a [ValueRef<'a>] {
        self.get(key).and_then(ValueRef::as_array).map_or(&[], Vec::as_slice)
    }
}
