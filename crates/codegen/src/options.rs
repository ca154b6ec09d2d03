//! Choices that apply to every kernel that a compiler sees.

/// How hard the compiler works on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OptLevel {
    /// Skip the optional passes.
    None,
    /// Make the fastest code.
    #[default]
    Speed,
}

/// A compiler's settings. The default optimises, verifies its input, and assumes that atomics go
/// to the device's own memory unless they say otherwise, as LLVM's do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    opt_level: OptLevel,
    pcie_atomics: bool,
    device_memory_atomics: bool,
    verifier: bool,
    sanitizer: bool,
    pub(crate) threads: usize,
    pub(crate) forced_waits: bool,
    pub(crate) register_checks: bool,
    pub(crate) max_sgprs: u16,
    pub(crate) max_vgprs: u16,
    pub(crate) max_agprs: u16,
    pub(crate) regalloc2_sees_all: bool,
    left_out: Vec<&'static str>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            opt_level: OptLevel::Speed,
            pcie_atomics: false,
            device_memory_atomics: false,
            verifier: true,
            sanitizer: false,
            threads: 1,
            forced_waits: false,
            register_checks: false,
            max_sgprs: u16::MAX,
            max_vgprs: u16::MAX,
            max_agprs: u16::MAX,
            regalloc2_sees_all: false,
            left_out: Vec::new(),
        }
    }
}

impl Options {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how hard the compiler works on the code.
    #[must_use]
    pub fn with_opt_level(mut self, level: OptLevel) -> Self {
        self.opt_level = level;
        self
    }

    /// Says that atomics may reach host memory over PCIe, which carries only add, exchange and
    /// compare-and-swap. The other operations then become compare-and-swap loops.
    #[must_use]
    pub fn with_pcie_atomics(mut self, enable: bool) -> Self {
        self.pcie_atomics = enable;
        self
    }

    /// Promises that every atomic reaches only the device's own coarse-grained memory, whatever it
    /// says itself. LLVM IR without AMDGPU's metadata then needs fewer compare-and-swap loops.
    /// [`Self::with_pcie_atomics`] overrides this.
    #[must_use]
    pub fn with_device_memory_atomics(mut self, enable: bool) -> Self {
        self.device_memory_atomics = enable;
        self
    }

    /// Turns Cranelift's verifier on or off. Without it compiling is faster, but a function that
    /// is not valid CLIF may panic or give wrong code.
    #[must_use]
    pub fn with_verifier(mut self, enable: bool) -> Self {
        self.verifier = enable;
        self
    }

    /// Has regalloc2 allocate every value, and not only block parameters and their arguments.
    /// That takes longer, and the code is no better.
    #[must_use]
    pub fn with_full_regalloc2(mut self, enable: bool) -> Self {
        self.regalloc2_sees_all = enable;
        self
    }

    /// Compiles for the emulator's sanitizer. Nothing is optimised, so that each access of the source
    /// is still there, and the code object says what each one promises. It also runs on a GPU.
    #[must_use]
    pub fn with_sanitizer(mut self, enable: bool) -> Self {
        self.sanitizer = enable;
        self
    }

    /// Spreads a module's kernels over up to this many threads, the caller's included. The others
    /// last for one call. The code object, or the error, is the same for any count.
    #[must_use]
    pub fn with_threads(mut self, count: usize) -> Self {
        self.threads = count.max(1);
        self
    }

    /// For debugging: waits for all memory operations before every instruction.
    #[doc(hidden)]
    #[must_use]
    pub fn with_forced_waits(mut self, enable: bool) -> Self {
        self.forced_waits = enable;
        self
    }

    /// For the fuzzers: checks the register allocator's result.
    #[doc(hidden)]
    #[must_use]
    #[cfg(feature = "inspect")]
    pub fn with_register_checks(mut self, enable: bool) -> Self {
        self.register_checks = enable;
        self
    }

    /// For the fuzzers: allows fewer registers than the GPU does, besides those that calls set aside.
    #[doc(hidden)]
    #[must_use]
    pub fn with_register_limits(mut self, sgprs: u16, vgprs: u16) -> Self {
        (self.max_sgprs, self.max_vgprs) = (sgprs, vgprs);
        self
    }

    /// For the fuzzers: the same for accumulation registers.
    #[doc(hidden)]
    #[must_use]
    pub fn with_accumulator_limit(mut self, agprs: u16) -> Self {
        self.max_agprs = agprs;
        self
    }

    /// For the fuzzers: the passes that [`Self::without_passes`] can leave out.
    #[doc(hidden)]
    pub const OPTIONAL_PASSES: &'static [&'static str] = crate::pipeline::OPTIONAL_PASSES;

    /// For the fuzzers: leaves out these optional passes.
    #[doc(hidden)]
    #[must_use]
    pub fn without_passes(mut self, names: &[&str]) -> Self {
        self.left_out =
            Self::OPTIONAL_PASSES.iter().copied().filter(|pass| names.contains(pass)).collect();
        self
    }

    /// Whether an optional pass runs.
    pub(crate) fn runs(&self, pass: &'static str) -> bool {
        debug_assert!(Self::OPTIONAL_PASSES.contains(&pass));
        self.optimises() && !self.left_out.contains(&pass)
    }

    pub(crate) fn optimises(&self) -> bool {
        self.opt_level != OptLevel::None && !self.sanitizer
    }

    /// Whether it compiles for the sanitizer.
    pub fn sanitizer(&self) -> bool {
        self.sanitizer
    }

    /// How hard the compiler works on the code.
    pub fn opt_level(&self) -> OptLevel {
        self.opt_level
    }

    /// Whether atomics may reach host memory over PCIe.
    pub fn pcie_atomics(&self) -> bool {
        self.pcie_atomics
    }

    /// Whether every atomic is promised to reach only the device's own coarse-grained memory.
    pub fn device_memory_atomics(&self) -> bool {
        self.device_memory_atomics
    }

    /// Whether Cranelift's verifier checks the input.
    pub fn verifier(&self) -> bool {
        self.verifier
    }
}
