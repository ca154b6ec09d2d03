//! The GPU to compile for.

use crate::{Error, ErrorKind};
use amdgpu_isa::Gpu;
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use std::fmt;
use std::str::FromStr;
use target_lexicon::{
    Architecture, BinaryFormat, Environment, OperatingSystem, PointerWidth, Triple, Vendor,
};

/// A GPU, parsed from its name as ROCm reports it: `gfx1100`, `gfx90a:sramecc+:xnack-` or
/// `amdgcn-amd-amdhsa--gfx942`.
///
/// ```
/// let target: cranelift_amdgpu::Target = "gfx1100".parse()?;
/// assert_eq!(target.wave_size(), 32);
/// # Ok::<(), cranelift_amdgpu::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(pub(crate) Gpu);

impl Target {
    /// Every supported GPU.
    pub fn all() -> impl Iterator<Item = Self> {
        Gpu::all().map(Self)
    }

    /// The chip's name, such as `gfx90a`. `Display` adds its settings.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Products that have this chip, for people to read.
    pub fn products(&self) -> &'static str {
        self.0.products()
    }

    /// How many work-items run in lockstep: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.0.wave_size()
    }

    /// Whether a sum or a product of `f32x2` is one instruction, so that vectorising pays.
    pub fn has_packed_f32(&self) -> bool {
        self.0.has(amdgpu_isa::Op::v_pk_fma_f32)
    }

    /// The bit beside the cache bits with which LLVM marks a swizzled access. It is for this
    /// project's front ends.
    #[doc(hidden)]
    pub fn swizzle_bit(&self) -> u64 {
        if self.0.features().cache_policy == amdgpu_isa::CachePolicy::ScopeField {
            1 << 6
        } else {
            1 << 3
        }
    }

    /// `amdgcn-amd-amdhsa`.
    pub fn triple(&self) -> Triple {
        Triple {
            architecture: Architecture::AmdGcn,
            vendor: Vendor::Amd,
            operating_system: OperatingSystem::AmdHsa,
            environment: Environment::Unknown,
            binary_format: BinaryFormat::Elf,
        }
    }

    /// What `cranelift-frontend` needs to know about the target.
    pub fn frontend_config(&self) -> TargetFrontendConfig {
        TargetFrontendConfig {
            default_call_conv: CallConv::Fast,
            pointer_width: PointerWidth::U64,
            page_size_align_log2: 12,
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind =
            if name.starts_with("gfx") { ErrorKind::Unsupported } else { ErrorKind::BadInput };
        name.parse::<Gpu>().map(Self).map_err(|error| Error::new(error.to_string()).with_kind(kind))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
