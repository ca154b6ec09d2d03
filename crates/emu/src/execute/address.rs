//! Where a lane's access goes.

use amdgpu_isa::{FLAT_SCRATCH, Features, Inst, NULL, Operand, ScratchSetup};

use super::operand::{Place, Source, map};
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
    /// Scratch, through the buffer resource that the kernel was given.
    Buffer,
}

pub(super) struct Addressing {
    pub space: Space,
    vector: Source,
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
        let wide = matches!(space, Space::Global | Space::Flat) && scalar.is_none();
        let wave_offset = if space == Space::Buffer { inst.srcs[3] } else { Operand::None };
        Ok(Self {
            space,
            vector: Source::new(inst.srcs[0], if wide { Type::U64 } else { Type::U32 })?,
            scalar,
            wave_offset: Place::of(wave_offset, Type::U32)?,
            features: machine.features,
        })
    }

    /// The part of the address that all lanes share.
    fn base(&self, wave: &Wave) -> Checked<u64> {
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
            Space::Buffer => {
                targets.scratch_lanes = exec;
                map(addresses, local);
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
