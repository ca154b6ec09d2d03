//! The state of one wave: registers, scratch, modes and what it is waiting for.

use amdgpu_isa::{EXEC, M0, NULL};

use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Type, low_bits};
use crate::waits::Scoreboard;

pub(crate) const MAX_LANES: usize = 64;
/// 1,024 work-items in waves of 32.
pub(crate) const MAX_WAVES: usize = 32;
pub(crate) const SCALAR_REGISTERS: usize = 128;
/// AGPRs follow the VGPRs' numbers, wherever the descriptor puts them in the file.
pub(crate) const FIRST_AGPR: usize = 256;

/// One vector register.
pub(crate) type Row = [u32; MAX_LANES];

/// The indices of a mask's set bits, ascending.
pub(crate) fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The MODE register.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mode(pub u32);

impl Mode {
    pub const DENORMALS_SHIFT: u32 = 4;
    pub const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVFL: u32 = 1 << 23;

    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    /// f32 has the low two bits of each 4-bit field, and f16 and f64 share the high two.
    fn field(self, shift: u32, ty: Type) -> u32 {
        (self.0 >> (shift + if ty.bits == 32 { 0 } else { 2 })) & 3
    }

    /// Whether f32 rounds to nearest and keeps denormals.
    pub fn is_default_for_f32(self) -> bool {
        self.0 & 0x33 == 0x30
    }

    pub fn rounds_to_nearest(self, ty: Type) -> bool {
        self.field(0, ty) == 0
    }

    pub fn flushes_inputs(self, ty: Type) -> bool {
        self.field(Self::DENORMALS_SHIFT, ty) & 1 == 0
    }

    pub fn flushes_results(self, ty: Type) -> bool {
        self.field(Self::DENORMALS_SHIFT, ty) & 2 == 0
    }
}

/// How many registers of each file a kernel has, or an instruction needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct RegisterCounts {
    pub sgprs: usize,
    pub vgprs: usize,
    pub agprs: usize,
}

impl RegisterCounts {
    #[inline]
    pub fn must_hold(&self, needed: &Self) -> Checked {
        if needed.sgprs <= self.sgprs && needed.vgprs <= self.vgprs && needed.agprs <= self.agprs {
            return Ok(());
        }
        let (file, needed, declared) = match () {
            () if needed.sgprs > self.sgprs => ('s', needed.sgprs, self.sgprs),
            () if needed.vgprs > self.vgprs => ('v', needed.vgprs, self.vgprs),
            () => ('a', needed.agprs, self.agprs),
        };
        Err(FaultKind::UndeclaredRegister.because(format_args!(
            "{file}{} is past the {declared} registers that the kernel declares",
            needed - 1
        )))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Status {
    #[default]
    Running,
    /// It has just jumped back, which is where it may lose its turn.
    Looping,
    AtBarrier,
    Ended,
}

pub(crate) struct Wave {
    /// Its place in its workgroup.
    pub index: usize,
    pub size: usize,
    pub status: Status,
    /// The address of the next instruction.
    pub pc: u64,
    /// That of the one that is running, and that of the last jump.
    pub issued_at: u64,
    pub jumped_from: u64,
    pub scalars: [u32; SCALAR_REGISTERS],
    pub vectors: Vec<Row>,
    pub declared: RegisterCounts,
    pub scc: bool,
    pub mode: Mode,
    /// One bit each for the three sources and the result, where M0 is added to a VGPR's number.
    pub indexed_operands: u8,
    /// Lane after lane.
    pub scratch: Vec<u8>,
    pub scratch_per_lane: usize,
    pub has_dynamic_stack: bool,
    /// FLAT_SCRATCH, where it is not among the scalar registers.
    pub flat_scratch: [u32; 2],
    /// Whether it has arrived at the barrier that is not yet complete.
    pub signalled: bool,
    /// Whether a barrier has completed that it has not yet waited for.
    pub may_pass: bool,
    pub waits: Scoreboard,
    /// Modelled cycles since it started.
    pub clock: u64,
}

impl Default for Wave {
    fn default() -> Self {
        Self {
            index: 0,
            size: MAX_LANES,
            status: Status::Running,
            pc: 0,
            issued_at: 0,
            jumped_from: 0,
            scalars: [0; SCALAR_REGISTERS],
            vectors: Vec::new(),
            declared: RegisterCounts::default(),
            scc: false,
            mode: Mode::default(),
            indexed_operands: 0,
            scratch: Vec::new(),
            scratch_per_lane: 0,
            has_dynamic_stack: false,
            flat_scratch: [0; 2],
            signalled: false,
            may_pass: false,
            waits: Scoreboard::default(),
            clock: 0,
        }
    }
}

impl Wave {
    #[inline]
    pub fn scalar(&self, first: usize, wide: bool) -> u64 {
        let word = |index: usize| u64::from(self.scalars[index % SCALAR_REGISTERS]);
        if wide { word(first) | word(first + 1) << 32 } else { word(first) }
    }

    #[inline]
    pub fn set_scalar(&mut self, first: usize, wide: bool, value: u64) {
        if first != NULL.into() {
            self.scalars[first % SCALAR_REGISTERS] = value as u32;
            if wide {
                self.scalars[(first + 1) % SCALAR_REGISTERS] = (value >> 32) as u32;
            }
        }
    }

    #[inline]
    pub fn mask(&self, first: usize) -> u64 {
        self.scalar(first, self.size == 64)
    }

    #[inline]
    pub fn set_mask(&mut self, first: usize, mask: u64) {
        self.set_scalar(first, self.size == 64, mask);
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(EXEC.into())
    }

    pub fn all_lanes(&self) -> u64 {
        low_bits(self.size as u32)
    }

    pub fn m0(&self) -> u32 {
        self.scalars[usize::from(M0)]
    }

    /// One or two registers of a lane.
    #[inline]
    pub fn lane_value(&self, first: usize, wide: bool, lane: usize) -> u64 {
        let word = |row: usize| u64::from(self.vectors[row][lane]);
        if wide { word(first) | word(first + 1) << 32 } else { word(first) }
    }

    #[inline]
    pub fn set_lane_value(&mut self, first: usize, wide: bool, lane: usize, value: u64) {
        self.vectors[first][lane] = value as u32;
        if wide {
            self.vectors[first + 1][lane] = (value >> 32) as u32;
        }
    }
}
