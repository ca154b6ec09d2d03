//! Where a lane's access goes, and whether it may go there.

use amdgpu_isa::{FLAT_SCRATCH, Features, Inst, NULL, Operand, ScratchSetup};

use super::operand::Place;
use super::{Machine, Shared, unknown};
use crate::error::{Checked, FaultKind};
use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::mnemonic::{Mnemonic, Type};
use crate::start::{SCRATCH_BASE, scratch_wave_offset};
use crate::wave::Wave;

#[derive(Clone, Copy)]
pub(super) enum Location {
    Global(u64),
    Lds(u32),
    /// From the start of the lane's scratch.
    Scratch(i64),
}

impl Location {
    /// Every space starts well aligned.
    pub fn is_aligned(self, size: usize) -> bool {
        let address = match self {
            Self::Global(address) => address,
            Self::Lds(address) => address.into(),
            Self::Scratch(offset) => offset as u64,
        };
        address.is_multiple_of(size as u64)
    }

    #[inline]
    pub fn bytes<'memory>(
        self,
        shared: &'memory mut Shared,
        scratch: &'memory mut [u8],
        size: usize,
        writes: bool,
    ) -> Checked<&'memory mut [u8]> {
        let (space, name, offset) = match self {
            Self::Global(address) => return shared.memory.access(address, size, writes),
            Self::Lds(address) => (&mut shared.lds[..], "LDS", address.into()),
            Self::Scratch(offset) => (scratch, "scratch", offset),
        };
        let length = space.len();
        let tail = space.get_mut(offset as usize..);
        tail.and_then(|tail| tail.get_mut(..size)).ok_or_else(|| {
            FaultKind::OutOfBounds.because(format_args!(
                "{size}-byte access at offset {offset} of {length} bytes of {name}"
            ))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Lds,
    Global,
    Flat,
    Scratch,
    /// Scratch, through the buffer resource that the kernel was given.
    Buffer,
}

pub(super) struct Addressing {
    pub space: Space,
    vector: Place,
    /// Whether the vector address has 64 bits.
    wide: bool,
    scalar: Option<Place>,
    /// A buffer instruction's scalar offset.
    wave_offset: Place,
    features: &'static Features,
}

impl Addressing {
    pub fn new(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Self> {
        let space = match name.unit {
            "ds" => Space::Lds,
            "global" => Space::Global,
            "flat" => Space::Flat,
            "scratch" => Space::Scratch,
            "buffer" => Space::Buffer,
            _ => return Err(unknown(inst)),
        };
        let scalar = match inst.srcs[2] {
            Operand::Scalar(regs) if regs.first != NULL => Some(Place::Scalar(regs.first.into())),
            _ => None,
        };
        let wave_offset = if space == Space::Buffer { inst.srcs[3] } else { Operand::None };
        Ok(Self {
            space,
            vector: Place::of(inst.srcs[0], Type::U32)?,
            wide: matches!(space, Space::Global | Space::Flat) && scalar.is_none(),
            scalar,
            wave_offset: Place::of(wave_offset, Type::U32)?,
            features: machine.features,
        })
    }

    /// The part of the address that all lanes share.
    pub fn base(&self, wave: &Wave) -> Checked<u64> {
        let Some(scalar) = self.scalar else { return Ok(0) };
        if self.space != Space::Buffer {
            return Ok(scalar.read(wave, self.space == Space::Global, 0));
        }
        // The resource's address and the scalar offset count the bytes of all lanes together.
        let address = scalar.read(wave, true, 0) & 0xffff_ffff_ffff;
        let address = address + self.wave_offset.read(wave, false, 0);
        match address.checked_sub(SCRATCH_BASE + u64::from(scratch_wave_offset(wave))) {
            Some(offset) if offset <= u32::MAX.into() => Ok(offset / wave.size as u64),
            _ => Err(FaultKind::Unsupported
                .because("buffer instructions are emulated only on the wave's own scratch")),
        }
    }

    #[inline]
    pub fn locate(&self, wave: &Wave, base: u64, lane: usize, offset: i32) -> Checked<Location> {
        let vector = self.vector.read(wave, self.wide, lane);
        let low = (vector as u32).wrapping_add_signed(offset);
        Ok(match self.space {
            Space::Lds => Location::Lds(low),
            // The aperture is chosen before the offset is added.
            Space::Flat if vector >> 32 == LDS_APERTURE >> 32 => Location::Lds(low),
            Space::Flat if vector >> 32 == SCRATCH_APERTURE >> 32 => {
                self.check_flat_scratch(wave)?;
                Location::Scratch(low.into())
            }
            Space::Global | Space::Flat => {
                Location::Global(base.wrapping_add(vector).wrapping_add_signed(offset.into()))
            }
            Space::Buffer => Location::Scratch(low.wrapping_add(base as u32).into()),
            Space::Scratch => Location::Scratch(self.scratch_offset(wave, base, vector, offset)?),
        })
    }

    fn scratch_offset(&self, wave: &Wave, base: u64, vector: u64, offset: i32) -> Checked<i64> {
        self.check_flat_scratch(wave)?;
        let has_vector = matches!(self.vector, Place::Vector(_));
        if self.scalar.is_some() {
            if !self.features.scratch.negative_offsets && offset < 0 {
                return Err(FaultKind::BadScratch
                    .because("a negative scratch offset from a scalar base faults on this GPU"));
            }
            let carries = (vector & 3) + (base.wrapping_add_signed(offset.into()) & 3) > 3;
            if self.features.scratch.sgpr_plus_vgpr_carry_bug && has_vector && carries {
                return Err(FaultKind::BadScratch
                    .because("this GPU loses the carry out of bit 1 of a scratch address"));
            }
        }
        let sum = (base + vector) as i64 + i64::from(offset);
        Ok(if self.features.scratch.signed_base { (sum as i32).into() } else { sum })
    }

    fn check_flat_scratch(&self, wave: &Wave) -> Checked {
        let held = match self.features.scratch.setup {
            ScratchSetup::Architected => return Ok(()),
            ScratchSetup::Sgprs => wave.scalar(FLAT_SCRATCH.into(), true),
            ScratchSetup::Setreg => {
                u64::from(wave.flat_scratch[0]) | u64::from(wave.flat_scratch[1]) << 32
            }
        };
        if held != SCRATCH_BASE + u64::from(scratch_wave_offset(wave)) {
            return Err(FaultKind::BadScratch.because("flat_scratch is not this wave's scratch"));
        }
        Ok(())
    }
}
