//! A kernel: a function, and what CLIF has no way to say about it.

use super::Argument;
use cranelift_codegen::ir::{Function, UserFuncName};

/// The most work-items that a workgroup can have.
pub(crate) const MAX_WORKGROUP_SIZE: u32 = 1024;

keywords! {
    /// A departure from CLIF's exact meaning that a kernel allows, for speed.
    pub enum Mode {
        /// `f32` denormals count as zero, in operands and in results.
        FlushF32Denormals = "flush_f32_denormals",
        /// `f16` and `f64` denormals count as zero. The hardware has one switch for both.
        FlushF16F64Denormals = "flush_f16_f64_denormals",
        /// A multiplication and an addition may fuse, rounding once.
        Fuse = "fuse",
        /// `fdiv` may multiply by an approximate reciprocal.
        ApproximateDivision = "approximate_division",
        /// `sqrt` need not round correctly.
        ApproximateSqrt = "approximate_sqrt",
        /// Math functions may use the hardware's approximations.
        ApproximateMath = "approximate_math",
        /// No operand or result is a NaN.
        NoNans = "no_nans",
        /// Integer division by zero and its overflow give any value instead of a trap.
        UncheckedDivision = "unchecked_division",
        /// A float that doesn't fit the integer type converts to any value instead of a trap.
        UncheckedConversion = "unchecked_conversion",
        /// Lanes may sum the floats that they add atomically to one address, and add that sum.
        ReassociateAtomics = "reassociate_atomics",
        /// A finite result that overflows `f16` or an 8-bit float becomes the largest finite value.
        /// One that is computed from constants may still be infinite.
        SaturateSmallFloats = "saturate_small_floats",
    }
}

/// A function that the host launches. It says what one work-item does, its parameters are the
/// launch's arguments, and it returns nothing.
#[derive(Clone, Debug)]
pub struct Kernel {
    name: String,
    pub(crate) function: Function,
    workgroup_size: Option<[u32; 3]>,
    max_workgroup_size: u32,
    min_occupancy: Option<u32>,
    max_occupancy: Option<u32>,
    /// Sparse, so that an index past the signature can be reported.
    pub(crate) arguments: std::collections::BTreeMap<usize, Argument>,
    modes: u32,
    preoptimised: bool,
}

impl Kernel {
    /// A kernel with the symbol `name`, which also replaces the function's own name.
    pub fn new(name: impl Into<String>, mut function: Function) -> Self {
        let name = name.into();
        function.name = UserFuncName::testcase(&name);
        Self {
            name,
            function,
            workgroup_size: None,
            max_workgroup_size: MAX_WORKGROUP_SIZE,
            min_occupancy: None,
            max_occupancy: None,
            arguments: Default::default(),
            modes: 0,
            preoptimised: false,
        }
    }

    /// Promises that every launch has workgroups of exactly this shape.
    #[must_use]
    pub fn with_workgroup_size(mut self, size: [u32; 3]) -> Self {
        self.workgroup_size = Some(size);
        self
    }

    /// Promises that no workgroup has more work-items than this; the default is 1,024. Smaller
    /// workgroups leave each work-item more registers.
    #[must_use]
    pub fn with_max_workgroup_size(mut self, work_items: u32) -> Self {
        self.max_workgroup_size = work_items;
        self
    }

    /// Asks for few enough registers that a SIMD holds this many waves. The kernel spills if it
    /// must. This is ignored if the GPU or the kernel's LDS allows fewer waves.
    #[must_use]
    pub fn with_min_occupancy(mut self, waves: u32) -> Self {
        self.min_occupancy = Some(waves);
        self
    }

    /// Asks that a SIMD hold at most this many waves, by claiming registers that the kernel may
    /// not need. This is ignored if no claim can do that, or a workgroup would not fit.
    #[must_use]
    pub fn with_max_occupancy(mut self, waves: u32) -> Self {
        self.max_occupancy = Some(waves);
        self
    }

    /// Describes the parameter at `index`. One that is not described is a plain value.
    #[must_use]
    pub fn with_argument(mut self, index: usize, argument: Argument) -> Self {
        self.arguments.insert(index, argument);
        self
    }

    /// Allows a departure from CLIF's exact meaning.
    #[must_use]
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.modes |= 1 << mode as u32;
        self
    }

    /// Says that an optimiser has been over the function, which makes it quicker to compile.
    /// Its loops are not unrolled, its branches keep their shape, and no load is searched for an
    /// earlier one. The meaning is the same either way.
    #[must_use]
    pub fn with_preoptimised(mut self, preoptimised: bool) -> Self {
        self.preoptimised = preoptimised;
        self
    }

    /// The name that the host launches it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What one work-item does.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The exact shape of its workgroups, if that was promised.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        self.workgroup_size
    }

    /// The most work-items in a workgroup. An exact shape overrides the stated maximum.
    pub fn max_workgroup_size(&self) -> u32 {
        match self.workgroup_size {
            Some([x, y, z]) => x.saturating_mul(y).saturating_mul(z),
            None => self.max_workgroup_size,
        }
    }

    /// The fewest waves that a SIMD should hold, if that was asked for.
    pub fn min_occupancy(&self) -> Option<u32> {
        self.min_occupancy
    }

    /// The most waves that a SIMD should hold, if that was asked for.
    pub fn max_occupancy(&self) -> Option<u32> {
        self.max_occupancy
    }

    /// The description of the parameter at `index`.
    pub fn argument(&self, index: usize) -> &Argument {
        static PLAIN: Argument = Argument::value();
        self.arguments.get(&index).unwrap_or(&PLAIN)
    }

    /// Whether an optimiser has been over the function.
    pub fn is_preoptimised(&self) -> bool {
        self.preoptimised
    }

    /// Whether the kernel allows `mode`.
    pub fn has_mode(&self, mode: Mode) -> bool {
        self.modes & (1 << mode as u32) != 0
    }
}
