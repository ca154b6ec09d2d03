//! The 64-byte kernel descriptor, which tells the hardware how to start a wave.
//!
//! [`Descriptor`] keeps the words as stored, so that a checker sees reserved bits too, and names
//! each field through an accessor.

use amdgpu_isa::Gpu;

use crate::InputSgpr;

/// A run of bits in one of the descriptor's words.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    shift: u32,
    width: u32,
}

impl Field {
    const fn new(shift: u32, width: u32) -> Self {
        Self { shift, width }
    }

    /// `value`, moved to this field's bits.
    pub(crate) fn place(self, value: impl Into<u32>) -> u32 {
        let value = value.into();
        debug_assert!(value >> self.width == 0, "{value} overflows a descriptor field");
        value << self.shift
    }

    fn get(self, word: u32) -> u32 {
        (word >> self.shift) & ((1 << self.width) - 1)
    }
}

pub(crate) mod rsrc1 {
    use super::Field;
    pub const VGPR_GRANULES: Field = Field::new(0, 6);
    pub const SGPR_GRANULES: Field = Field::new(6, 4);
    pub const ROUND_MODES: Field = Field::new(12, 4);
    pub const DENORMALS_32: Field = Field::new(16, 2);
    pub const DENORMALS_16_64: Field = Field::new(18, 2);
    pub const DX10_CLAMP: Field = Field::new(21, 1);
    pub const IEEE_MODE: Field = Field::new(23, 1);
    pub const FP16_OVERFLOW: Field = Field::new(26, 1);
    pub const WGP_MODE: Field = Field::new(29, 1);
    pub const MEMORY_ORDERED: Field = Field::new(30, 1);
    pub const FORWARD_PROGRESS: Field = Field::new(31, 1);
}

pub(crate) mod rsrc2 {
    use super::Field;
    pub const SCRATCH: Field = Field::new(0, 1);
    pub const USER_SGPR_COUNT: Field = Field::new(1, 5);
    /// One bit each for the workgroup's X, Y, Z and its info word.
    pub const SYSTEM_SGPRS: Field = Field::new(7, 4);
    pub const WORKITEM_IDS: Field = Field::new(11, 2);
}

pub(crate) mod rsrc3 {
    use super::Field;
    pub const ACCUM_OFFSET: Field = Field::new(0, 6);
}

pub(crate) mod properties {
    use super::Field;
    pub const USER_SGPRS: Field = Field::new(0, 7);
    pub const WAVE32: Field = Field::new(10, 1);
    pub const DYNAMIC_STACK: Field = Field::new(11, 1);
}

const PRELOAD_LENGTH: Field = Field::new(0, 7);
const PRELOAD_OFFSET: Field = Field::new(7, 9);

/// What float instructions do with denormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Denormals {
    /// Inputs and results are flushed to zero.
    Flush = 0,
    /// Only results are flushed.
    FlushResults = 1,
    /// Only inputs are flushed.
    FlushInputs = 2,
    /// Nothing is flushed.
    #[default]
    Keep = 3,
}

impl Denormals {
    fn from_bits(bits: u32) -> Self {
        [Self::Flush, Self::FlushResults, Self::FlushInputs, Self::Keep][bits as usize]
    }
}

/// A kernel descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor {
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch per lane.
    pub scratch_bytes: u32,
    /// The size of the arguments, hidden ones included.
    pub kernarg_bytes: u32,
    /// The distance from the descriptor to the first instruction.
    pub entry_offset: i64,
    /// `COMPUTE_PGM_RSRC1`: register counts and float modes.
    pub rsrc1: u32,
    /// `COMPUTE_PGM_RSRC2`: the registers that are set up per wave.
    pub rsrc2: u32,
    /// `COMPUTE_PGM_RSRC3`: differs between families.
    pub rsrc3: u32,
    /// The user SGPRs and the wave size.
    pub properties: u16,
    /// The arguments that are copied to SGPRs.
    pub kernarg_preload: u16,
}

impl Descriptor {
    /// Its size in a code object, and also its alignment.
    pub const BYTES: usize = 64;

    /// The unit of [`Self::vgpr_granules`] on CDNA, and on RDNA in wave32.
    pub const VGPR_GRANULE: u32 = 8;

    /// The unit of [`Self::sgpr_granules`].
    pub const SGPR_GRANULE: u32 = 8;

    /// Reads the stored form.
    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        Self {
            lds_bytes: word(0),
            scratch_bytes: word(4),
            kernarg_bytes: word(8),
            entry_offset: i64::from(word(16)) | i64::from(word(20)) << 32,
            rsrc3: word(44),
            rsrc1: word(48),
            rsrc2: word(52),
            properties: word(56) as u16,
            kernarg_preload: (word(56) >> 16) as u16,
        }
    }

    /// The stored form.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let mut put = |offset: usize, value: &[u8]| {
            bytes[offset..offset + value.len()].copy_from_slice(value);
        };
        put(0, &self.lds_bytes.to_le_bytes());
        put(4, &self.scratch_bytes.to_le_bytes());
        put(8, &self.kernarg_bytes.to_le_bytes());
        put(16, &self.entry_offset.to_le_bytes());
        put(44, &self.rsrc3.to_le_bytes());
        put(48, &self.rsrc1.to_le_bytes());
        put(52, &self.rsrc2.to_le_bytes());
        put(56, &self.properties.to_le_bytes());
        put(58, &self.kernarg_preload.to_le_bytes());
        bytes
    }

    /// The VGPRs allocated, AGPRs included, in the GPU's descriptor granules.
    pub fn vgpr_granules(&self) -> u32 {
        rsrc1::VGPR_GRANULES.get(self.rsrc1) + 1
    }

    /// The SGPRs allocated, in eights. Meaningless where every wave gets all SGPRs.
    pub fn sgpr_granules(&self) -> u32 {
        rsrc1::SGPR_GRANULES.get(self.rsrc1) + 1
    }

    /// Where the AGPRs start in the unified register file, on GPUs that have one.
    pub fn accum_offset(&self) -> u32 {
        (rsrc3::ACCUM_OFFSET.get(self.rsrc3) + 1) * 4
    }

    /// The rounding modes: bits 1:0 for f32, bits 3:2 for f16 and f64. 0 is to nearest even.
    pub fn round_modes(&self) -> u32 {
        rsrc1::ROUND_MODES.get(self.rsrc1)
    }

    /// The denormal mode of f32.
    pub fn denormals_32(&self) -> Denormals {
        Denormals::from_bits(rsrc1::DENORMALS_32.get(self.rsrc1))
    }

    /// The denormal mode of f16 and f64.
    pub fn denormals_16_64(&self) -> Denormals {
        Denormals::from_bits(rsrc1::DENORMALS_16_64.get(self.rsrc1))
    }

    /// Whether results that overflow f16 saturate.
    pub fn fp16_overflow(&self) -> bool {
        rsrc1::FP16_OVERFLOW.get(self.rsrc1) != 0
    }

    /// Whether clamping turns NaN into 0, on GPUs where that is a mode.
    pub fn dx10_clamp(&self) -> bool {
        rsrc1::DX10_CLAMP.get(self.rsrc1) != 0
    }

    /// Whether signalling NaNs are quieted, on GPUs where that is a mode.
    pub fn ieee_mode(&self) -> bool {
        rsrc1::IEEE_MODE.get(self.rsrc1) != 0
    }

    /// Whether a workgroup may spread over both compute units of a workgroup processor.
    pub fn wgp_mode(&self) -> bool {
        rsrc1::WGP_MODE.get(self.rsrc1) != 0
    }

    /// Whether loads of different kinds return in order.
    pub fn memory_ordered(&self) -> bool {
        rsrc1::MEMORY_ORDERED.get(self.rsrc1) != 0
    }

    /// Whether waves are scheduled so that each makes progress.
    pub fn forward_progress(&self) -> bool {
        rsrc1::FORWARD_PROGRESS.get(self.rsrc1) != 0
    }

    /// Whether the wave gets scratch memory.
    pub fn scratch_enabled(&self) -> bool {
        rsrc2::SCRATCH.get(self.rsrc2) != 0
    }

    /// The number of user SGPRs, padding included: the first system SGPR.
    pub fn user_sgpr_count(&self) -> u32 {
        rsrc2::USER_SGPR_COUNT.get(self.rsrc2)
    }

    /// Whether `input` is asked for. [`InputSgpr::ScratchWaveOffset`] shares its bit with
    /// [`Self::scratch_enabled`], and takes no SGPR where the hardware sets up scratch.
    pub fn enables(&self, input: InputSgpr) -> bool {
        let user = properties::USER_SGPRS.get(self.properties.into());
        let system = rsrc2::SYSTEM_SGPRS.get(self.rsrc2) | u32::from(self.scratch_enabled()) << 4;
        (user | system << InputSgpr::USER.len()) >> input as u32 & 1 != 0
    }

    /// How many of the work-item's IDs are set up: 1 to 3, or 4 in a bad descriptor.
    pub fn workitem_dimensions(&self) -> u32 {
        rsrc2::WORKITEM_IDS.get(self.rsrc2) + 1
    }

    /// The lanes of a wave: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        if properties::WAVE32.get(self.properties.into()) != 0 { 32 } else { 64 }
    }

    /// Whether the kernel may need more scratch than `scratch_bytes`.
    pub fn uses_dynamic_stack(&self) -> bool {
        properties::DYNAMIC_STACK.get(self.properties.into()) != 0
    }

    /// A lane's scratch memory in a launch that offers `stack_bytes` to a stack without a bound.
    pub fn scratch_with_stack(&self, gpu: Gpu, stack_bytes: u32) -> Result<u32, String> {
        let stack = if self.uses_dynamic_stack() { stack_bytes } else { 0 };
        let needed = u64::from(self.scratch_bytes) + u64::from(stack).next_multiple_of(4);
        let limit = gpu.features().max_scratch_bytes;
        let too_much = || {
            format!("it needs {needed} bytes of scratch memory a lane, and the limit is {limit}")
        };
        u32::try_from(needed).ok().filter(|&needed| needed <= limit).ok_or_else(too_much)
    }

    /// The dwords of the arguments that are copied to the SGPRs after the enabled user SGPRs.
    pub fn preloaded_kernarg_dwords(&self) -> std::ops::Range<u32> {
        let first = PRELOAD_OFFSET.get(self.kernarg_preload.into());
        first..first + PRELOAD_LENGTH.get(self.kernarg_preload.into())
    }
}
