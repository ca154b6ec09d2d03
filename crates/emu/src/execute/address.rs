//! Where a lane's access goes.

use amdgpu_isa::{FLAT_SCRATCH, Features, Inst, NULL, Operand, ScratchSetup};

use super::operand::{Place, Source, map};
use super::resource::Resource;
use super::{Machine, unknown};
use crate::alu::{Column, Denormals};
use crate::error::{Checked, FaultKind};
use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::mnemonic::{Mnemonic, Type};
use crate::start::{SCRATCH_BASE, scratch_wave_offset};
use crate::wave::{MAX_LANES, Wave, lanes};

/// Where each lane's access goes.
pub(super) struct Targets {
    /// An address in global memory, or an offset into LDS or into the lane's scratch.
    pub addresses: Column,
    pub lds_lanes: u64,
    pub scratch_lanes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Lds,
    Global,
    Flat,
    Scratch,
    /// Global memory through a resource, or scratch through the one that the kernel was given.
    Buffer,
}

pub(super) struct Addressing {
    pub space: Space,
    vector: Source,
    scalar: Option<Place>,
    /// A buffer instruction's scalar offset.
    scalar_offset: Place,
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
        let wide = matches!(space, Space::Global | Space::Flat) && scalar.is_none();
        let scalar_offset = if space == Space::Buffer { inst.srcs[3] } else { Operand::None };
        Ok(Self {
            space,
            vector: Source::new(inst.srcs[0], if wide { Type::U64 } else { Type::U32 })?,
            scalar,
            scalar_offset: Place::of(scalar_offset, Type::U32)?,
            features: machine.features,
        })
    }

    fn resource(&self, wave: &Wave) -> Option<Resource> {
        let (Space::Buffer, Some(Place::Scalar(first))) = (self.space, self.scalar) else {
            return None;
        };
        Some(Resource([0, 1, 2, 3].map(|word| wave.scalar(first + word, false) as u32)))
    }

    /// For an access that is checked against a buffer's bounds, the address at or before which each
    /// element of `size` bytes must end.
    pub fn end_of_buffer(&self, wave: &Wave, size: usize) -> Checked<Option<u64>> {
        let Some(resource) = self.resource(wave).filter(|it| !it.adds_lane()) else {
            return Ok(None);
        };
        let scalar_offset = self.scalar_offset.read(wave, false, 0);
        let limit = resource.limit(self.features.buffer_bounds, scalar_offset, size as u64)?;
        Ok(Some(limit.saturating_add(resource.base() + scalar_offset)))
    }

    /// The part of the address that all lanes share.
    fn base(&self, wave: &Wave) -> Checked<u64> {
        let Some(resource) = self.resource(wave) else {
            let read = |scalar: Place| scalar.read(wave, self.space == Space::Global, 0);
            return Ok(self.scalar.map_or(0, read));
        };
        let address = resource.base() + self.scalar_offset.read(wave, false, 0);
        if !resource.adds_lane() {
            return Ok(address);
        }
        // The resource's address and the scalar offset count the bytes of all lanes together.
        match address.checked_sub(SCRATCH_BASE + u64::from(scratch_wave_offset(wave))) {
            Some(offset) if offset <= u32::MAX.into() => Ok(offset / wave.size as u64),
            _ => Err(FaultKind::Unsupported.because(
                "a buffer resource may add the lane's number only for the wave's own scratch",
            )),
        }
    }

    /// The targets of the lanes in `exec`, which is not empty.
    pub fn locate(&self, wave: &Wave, exec: u64, offset: i32) -> Checked<Targets> {
        let base = self.base(wave)?;
        let mut targets = Targets { addresses: [0; MAX_LANES], lds_lanes: 0, scratch_lanes: 0 };
        let addresses = &mut targets.addresses[..wave.size];
        self.vector.fetch(wave, Denormals::Keep, addresses);
        let global = |vector: u64| base.wrapping_add(vector).wrapping_add_signed(offset.into());
        let local = |vector: u64| global(vector) & 0xffff_ffff;
        match self.space {
            Space::Global => map(addresses, global),
            Space::Lds => {
                targets.lds_lanes = exec;
                map(addresses, local);
            }
            Space::Buffer if self.resource(wave).is_some_and(Resource::adds_lane) => {
                targets.scratch_lanes = exec;
                map(addresses, local);
            }
            Space::Buffer => {
                map(addresses, |vector| {
                    base + u64::from((vector as u32).wrapping_add_signed(offset))
                });
            }
            Space::Scratch => {
                targets.scratch_lanes = exec;
                self.check_flat_scratch(wave)?;
                for lane in lanes(exec) {
                    let found = self.scratch_offset(base, addresses[lane], offset);
                    addresses[lane] = found.map_err(|violation| violation.in_lane(lane))? as u64;
                }
            }
            Space::Flat => {
                for lane in lanes(exec) {
                    // The aperture is chosen before the offset is added.
                    let vector = addresses[lane];
                    let is_in = |aperture: u64| u64::from(vector >> 32 == aperture >> 32);
                    let (in_lds, in_scratch) = (is_in(LDS_APERTURE), is_in(SCRATCH_APERTURE));
                    targets.lds_lanes |= in_lds << lane;
                    targets.scratch_lanes |= in_scratch << lane;
                    addresses[lane] =
                        if in_lds | in_scratch != 0 { local(vector) } else { global(vector) };
                }
                if targets.scratch_lanes != 0 {
                    self.check_flat_scratch(wave)?;
                }
            }
        }
        Ok(targets)
    }

    fn scratch_offset(&self, base: u64, vector: u64, offset: i32) -> Checked<i64> {
        let has_vector = matches!(self.vector.place, Place::Vector(_));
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
