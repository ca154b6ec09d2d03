//! Why a request was refused, or why a kernel was stopped.

use std::fmt;

use amdgpu_isa::Gpu;

/// A request that the device refused, or a launch that ended in a fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a code object.
    #[error(transparent)]
    Object(#[from] amdgpu_object::ReadError),
    /// The code object is for another GPU.
    #[error("the code object is for {object}, but the device is a {device}")]
    WrongGpu {
        /// The code object's target.
        object: Gpu,
        /// The device's GPU.
        device: Gpu,
    },
    /// The code object has no kernel of this name.
    #[error("the code object has no kernel `{0}`")]
    NoSuchKernel(String),
    /// A buffer of this size cannot be had.
    #[error("cannot allocate {0} bytes: a buffer holds at most 4 GiB")]
    TooLarge(u64),
    /// The host named memory that is not, or no longer, allocated.
    #[error("no buffer holds {bytes} bytes at {address:#x}")]
    BadAddress {
        /// The first byte.
        address: u64,
        /// How many bytes were asked for.
        bytes: u64,
    },
    /// The sizes or arguments are not those that the kernel's metadata asks for.
    #[error(transparent)]
    Launch(#[from] amdgpu_object::LaunchError),
    /// A GPU would not start this kernel: its descriptor is bad, or its workgroup does not fit.
    #[error("cannot launch `{kernel}`: {reason}")]
    Refused {
        /// The kernel's name.
        kernel: String,
        /// What does not fit.
        reason: String,
    },
    /// The kernel started, and was stopped.
    #[error(transparent)]
    Fault(Box<Fault>),
    /// The sanitizer found mistakes.
    #[error(transparent)]
    Mistakes(crate::Mistakes),
}

impl Error {
    /// The kind of fault, if a kernel was stopped by one.
    pub fn fault_kind(&self) -> Option<FaultKind> {
        match self {
            Self::Fault(fault) => Some(fault.kind),
            _ => None,
        }
    }
}

/// The rule that a kernel broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// The kernel trapped on purpose.
    Trap,
    /// An access outside a buffer, LDS or scratch.
    OutOfBounds,
    /// An access past the scratch of a kernel whose stack grows at run time.
    StackOverflow,
    /// A write to code, constants or arguments.
    ReadOnly,
    /// An atomic that is not aligned to its size.
    Misaligned,
    /// A register was used before the wait for its load.
    MissingWait,
    /// A register past those that the descriptor declares.
    UndeclaredRegister,
    /// Scratch was used without being set up, or in a way that the hardware gets wrong.
    BadScratch,
    /// Two waves touched the same LDS byte with nothing to order them.
    Race,
    /// No wave of a workgroup can go on.
    Deadlock,
    /// The launch issued more instructions than it was allowed.
    StepLimit,
    /// Bytes that are no instruction, or an instruction with operands that it cannot have.
    IllegalInstruction,
    /// Something that a GPU could do, but the emulator cannot.
    Unsupported,
}

/// Where and why a kernel was stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The rule that was broken.
    pub kind: FaultKind,
    /// What happened, in words.
    pub message: String,
    /// The kernel's name.
    pub kernel: String,
    /// The instruction's distance in bytes from the kernel's entry.
    pub offset: i64,
    /// The instruction as assembly, if it could be decoded.
    pub instruction: Option<String>,
    /// Its place in the source, if the code object has line tables.
    pub source: Option<String>,
    /// The workgroup's index in the grid.
    pub workgroup: [u32; 3],
    /// The wave's index in its workgroup.
    pub wave: u32,
    /// The lane, unless the whole wave is at fault.
    pub lane: Option<u32>,
    /// That lane's index in the workgroup.
    pub work_item: Option<[u32; 3]>,
    /// The address of a bad access to global memory.
    pub address: Option<u64>,
    /// Where that is, from the nearest buffer.
    pub neighbourhood: Option<String>,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.offset < 0 { '-' } else { '+' };
        write!(out, "{}, at {}{sign}{:#x}", self.message, self.kernel, self.offset.unsigned_abs())?;
        if let Some(instruction) = &self.instruction {
            write!(out, " `{instruction}`")?;
        }
        write!(out, " in workgroup {:?}, wave {}", self.workgroup, self.wave)?;
        self.lane.iter().try_for_each(|lane| write!(out, ", lane {lane}"))?;
        self.source.iter().try_for_each(|source| write!(out, "\n  at {source}"))?;
        self.work_item.iter().try_for_each(|item| write!(out, "\n  in work-item {item:?}"))?;
        self.neighbourhood.iter().try_for_each(|place| write!(out, "\n  the address is {place}"))
    }
}

impl std::error::Error for Fault {}

/// A fault as an instruction sees it. The dispatcher adds the place.
#[derive(Debug)]
pub(crate) struct Violation {
    pub kind: FaultKind,
    pub message: String,
    pub lane: Option<u32>,
    pub address: Option<u64>,
}

/// Boxed, so that the common result is one register.
pub(crate) type Checked<Value = ()> = Result<Value, Box<Violation>>;

impl FaultKind {
    #[cold]
    pub(crate) fn because(self, message: impl fmt::Display) -> Box<Violation> {
        Box::new(Violation { kind: self, message: message.to_string(), lane: None, address: None })
    }
}

impl Violation {
    pub fn at_address(mut self: Box<Self>, address: u64) -> Box<Self> {
        self.address = Some(address);
        self
    }

    pub fn in_lane(mut self: Box<Self>, lane: usize) -> Box<Self> {
        self.lane = Some(lane as u32);
        self
    }
}
