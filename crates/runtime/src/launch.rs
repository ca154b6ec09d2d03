//! What goes into a launch, and what comes out.

use std::time::Duration;

use amdgpu_object::{DEFAULT_STACK_BYTES, LaunchShape};

use crate::Buffer;

/// A launch's shape and limits.
#[derive(Clone, Debug)]
pub struct Launch {
    pub(crate) shape: LaunchShape,
    pub(crate) stack_bytes: u32,
    pub(crate) timeout: Option<Duration>,
    pub(crate) instruction_limit: Option<u64>,
    pub(crate) throughput: bool,
    pub(crate) checks: Checks,
    pub(crate) trace: Option<([u32; 3], u32)>,
    pub(crate) profile: bool,
}

/// What the emulator takes for a fault. A GPU ignores this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Checks {
    /// As a GPU does, it lets waves race on LDS and reach past its end.
    Lenient,
    /// Whatever it can see at little cost.
    #[default]
    Strict,
    /// Also races, results that depend on uninitialised memory, divergent barriers and broken
    /// promises. It sees most in code that was compiled for the sanitizer.
    Sanitize,
}

impl Launch {
    /// `grid` workgroups in each dimension, of `block` work-items each.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        let shape = LaunchShape { grid, block, dynamic_lds_bytes: 0 };
        Self {
            shape,
            stack_bytes: DEFAULT_STACK_BYTES,
            timeout: None,
            instruction_limit: None,
            throughput: false,
            checks: Checks::default(),
            trace: None,
            profile: false,
        }
    }

    /// Gives each workgroup this much LDS after the kernel's static variables.
    #[must_use]
    pub fn with_dynamic_lds(mut self, bytes: u32) -> Self {
        self.shape.dynamic_lds_bytes = bytes;
        self
    }

    /// Gives each work-item this much stack beyond what the kernel declares, if it recurses or
    /// allocates at run time. The default is 16 KiB.
    #[must_use]
    pub fn with_stack_bytes(mut self, bytes: u32) -> Self {
        self.stack_bytes = bytes;
        self
    }

    /// On a GPU, gives up after waiting this long for the kernel. By default it waits for ever.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// On the emulator, gives up after this many instructions, counted over all waves.
    #[must_use]
    pub fn with_instruction_limit(mut self, instructions: u64) -> Self {
        self.instruction_limit = Some(instructions);
        self
    }

    /// On the emulator, checks the kernel more or less than by default.
    #[must_use]
    pub fn with_checks(mut self, checks: Checks) -> Self {
        self.checks = checks;
        self
    }

    /// On the emulator, prints each instruction of one wave of a workgroup to standard output, with
    /// its results and its source line.
    #[must_use]
    pub fn with_trace(mut self, workgroup: [u32; 3], wave: u32) -> Self {
        self.trace = Some((workgroup, wave));
        self
    }

    /// On the emulator, also works out [`Stats::throughput_cycles`], which can take seconds.
    #[must_use]
    pub fn with_throughput_model(mut self) -> Self {
        self.throughput = true;
        self
    }
}

/// An argument of a kernel. Numbers and `&Buffer` convert to it with `into`.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a>(pub(crate) ArgValue<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum ArgValue<'a> {
    /// The first `size` bytes.
    Number {
        bytes: [u8; 16],
        size: usize,
    },
    Bytes(&'a [u8]),
    Buffer(&'a Buffer),
    Lds(u32),
}

impl<'a> Arg<'a> {
    /// A value of any type, as its little-endian bytes.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(ArgValue::Bytes(bytes))
    }

    /// A device address that the caller owns, such as one from `hipMalloc` or one inside a
    /// [`Buffer`]. It must stay valid until the kernel has finished.
    pub fn address(address: u64) -> Self {
        address.into()
    }

    /// This much LDS for each workgroup, for an argument that points to LDS (OpenCL's `local`).
    pub fn lds(bytes: u32) -> Self {
        Self(ArgValue::Lds(bytes))
    }
}

impl<'a> From<&'a Buffer> for Arg<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self(ArgValue::Buffer(buffer))
    }
}

macro_rules! number_arguments {
    ($($number:ty),*) => {$(
        impl From<$number> for Arg<'_> {
            fn from(number: $number) -> Self {
                let (mut bytes, size) = ([0; 16], size_of::<$number>());
                bytes[..size].copy_from_slice(&number.to_le_bytes());
                Self(ArgValue::Number { bytes, size })
            }
        }
    )*};
}

number_arguments!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64);

/// What the code of one source line cost on the emulator, without the calls inlined into it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCost {
    /// The file and the line. None for the code that has no line.
    pub line: Option<(String, u32)>,
    /// Instructions issued, over all waves.
    pub instructions: u64,
    /// Its part of [`Stats::cycles`]. A wait for a load counts where the value is used.
    pub cycles: u64,
}

/// What the emulator counted during a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Instructions issued, over all waves.
    pub instructions: u64,
    /// Cycles under the emulator's model. They are not measured on a GPU.
    pub cycles: u64,
    /// How long one full compute unit would take, in another model. It is there only after
    /// [`Launch::with_throughput_model`].
    pub throughput_cycles: Option<u64>,
}
