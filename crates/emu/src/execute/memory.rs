//! Loads, stores and atomics.
//!
//! Memory has no caches here: an access takes effect as it is issued, lane after lane.

use amdgpu_isa::{Inst, Operand};

use super::address::{Addressing, Location, Space};
use super::atomic::{self, Update};
use super::operand::{Place, row_of, scalar_of};
use super::{Context, Machine, Prepared, Shared, cross_lane, unknown};
use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Mnemonic, Type};
use crate::races::Touch;
use crate::waits::Counted;
use crate::wave::{Wave, lanes};

pub(super) fn scalar_load(machine: &Machine, inst: &Inst, ty: Type) -> Checked<Prepared> {
    let base = Place::of(inst.srcs[0], Type::U64)?;
    let offset = Place::of(inst.srcs[1], Type::U32)?;
    let (first, immediate) = (scalar_of(inst.defs[0])?, i64::from(inst.mods.imm));
    let size = ty.bits as usize / 8;
    let prepared = Prepared::new(machine.costs.scalar, move |Context { wave, shared, .. }| {
        // Each term loses its low bits, not the sum.
        let aligned = |term: u64| term & !(size.min(4) as u64 - 1);
        let terms = [base.read(wave, true, 0), offset.read(wave, false, 0), immediate as u64];
        let address = terms.into_iter().map(aligned).fold(0, u64::wrapping_add);
        let mut bytes = [0; 64];
        shared.memory.scalar_load(address, &mut bytes[..size])?;
        for (index, word) in bytes[..size.max(4)].as_chunks().0.iter().enumerate() {
            wave.set_scalar(first + index, false, ty.extend(u32::from_le_bytes(*word).into()));
        }
        Ok(())
    });
    Ok(prepared.counted([Some(Counted::scalar_memory(machine.features)), None]))
}

/// The registers that one address is loaded to or stored from.
#[derive(Clone, Copy)]
struct Part {
    offset: i32,
    row: usize,
}

/// The half of a register that a `d16` load writes.
#[derive(Clone, Copy)]
struct Half {
    shift: u32,
    /// The bits that it leaves alone. With ECC, memory writes whole registers.
    kept: u32,
}

enum Transfer {
    Load { half: Option<Half> },
    Store { shift: u32 },
    Atomic { update: Update, expected: Option<usize>, returned: Option<usize> },
}

struct Access {
    addressing: Addressing,
    /// What one lane moves at one address.
    ty: Type,
    size: usize,
    parts: Vec<Part>,
    transfer: Transfer,
}

pub(super) fn prepare(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    let features = machine.features;
    let addressing = Addressing::new(machine, inst, name)?;
    let returns = inst.defs[0] != Operand::None;
    let counting = match addressing.space {
        Space::Lds => [Some(Counted::lds(features)), None],
        Space::Flat => Counted::flat(features, returns).map(Some),
        _ => [Some(Counted::vector_memory(features, returns)), None],
    };
    let prepared = match name.stem {
        "swizzle" | "permute" | "bpermute" => cross_lane::through_lds(machine, inst, name)?,
        // Cache control. RDNA4 counts it like the access that it resembles.
        "inv" | "wb" | "wbinv" if addressing.space == Space::Global => {
            let counting = [Some(Counted::vector_memory(features, name.stem == "inv")), None];
            return Ok(Prepared::nothing(machine.costs.scalar).counted(counting));
        }
        "gl0_inv" | "gl1_inv" | "wbinvl1" | "wbinvl1_vol" | "wbl2" | "invl2" | "inv" => {
            return Ok(Prepared::nothing(machine.costs.scalar));
        }
        _ => {
            let access = Access::new(machine, inst, addressing)?;
            let cost = machine.costs.memory(access.parts.len() * access.size.div_ceil(4));
            Prepared::new(cost, move |context| access.run(context))
        }
    };
    Ok(prepared.counted(counting))
}

impl Access {
    fn new(machine: &Machine, inst: &Inst, addressing: Addressing) -> Checked<Self> {
        // The type is not always last: `ds_load_u8_d16_hi`, `global_load_d16_hi_u8`.
        let words = || inst.op.name().split('_').skip(1);
        let has = |word| words().any(|found| found == word);
        let ty = words().find_map(Type::parse).ok_or_else(|| unknown(inst))?;
        let size = if has("pk") { 4 } else { ty.bits as usize / 8 };
        let shift = if has("hi") { 16 } else { 0 };
        let (transfer, rows) = if has("load") {
            let row = row_of(inst.defs[0])?;
            let kept = if machine.gpu.d16_loads_preserve() { !(0xffff << shift) } else { 0 };
            (
                Transfer::Load { half: has("d16").then_some(Half { shift, kept }) },
                [row, row + size / 4],
            )
        } else if has("store") {
            let second = inst.srcs[if has("2addr") { 2 } else { 1 }];
            (Transfer::Store { shift }, [row_of(inst.srcs[1])?, row_of(second)?])
        } else {
            let (transfer, data) = Self::atomic(inst, size)?;
            (transfer, [data; 2])
        };
        let imm = inst.mods.imm;
        let parts = if has("2addr") {
            let stride = size as i32 * if has("stride64") { 64 } else { 1 };
            let offsets = [imm & 0xff, (imm >> 8) & 0xff];
            (0..2).map(|at| Part { offset: offsets[at] * stride, row: rows[at] }).collect()
        } else {
            vec![Part { offset: imm, row: rows[0] }]
        };
        Ok(Self { addressing, ty, size, parts, transfer })
    }

    /// Also returns the row of the data.
    fn atomic(inst: &Inst, size: usize) -> Checked<(Transfer, usize)> {
        let name = Mnemonic::parse(inst.op.name());
        let name = name.strip("atomic_").unwrap_or(name);
        let stem = name.stem.strip_suffix("_rtn").unwrap_or(name.stem);
        let update = atomic::update(Mnemonic { stem, ..name }).ok_or_else(|| unknown(inst))?;
        let first = row_of(inst.srcs[1])?;
        let (data, expected) = match stem {
            "cmpswap" => (first, Some(first + size / 4)),
            "cmpstore" => (first, Some(row_of(inst.srcs[2])?)),
            _ => (first, None),
        };
        let returned = (inst.defs[0] != Operand::None).then(|| row_of(inst.defs[0])).transpose()?;
        Ok((Transfer::Atomic { update, expected, returned }, data))
    }

    fn run(&self, Context { wave, shared, .. }: &mut Context) -> Checked {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        let base = self.addressing.base(wave)?;
        let (order, flip) = if shared.reversed { (exec.reverse_bits(), 63) } else { (exec, 0) };
        for lane in lanes(order).map(|lane| lane ^ flip) {
            self.run_lane(wave, shared, base, lane).map_err(|violation| violation.in_lane(lane))?;
        }
        if matches!(self.transfer, Transfer::Atomic { .. }) {
            shared.races.synchronise(wave.index);
        }
        Ok(())
    }

    #[inline]
    fn run_lane(&self, wave: &mut Wave, shared: &mut Shared, base: u64, lane: usize) -> Checked {
        // A load may overwrite its own address.
        let mut locations = [Location::Lds(0); 2];
        for (location, part) in locations.iter_mut().zip(&self.parts) {
            *location = self.addressing.locate(wave, base, lane, part.offset)?;
        }
        for (location, part) in locations.into_iter().zip(&self.parts) {
            let touch = match self.transfer {
                Transfer::Load { half } => {
                    self.load(wave, shared, lane, location, part.row, half)?
                }
                Transfer::Store { shift } => {
                    self.store(wave, shared, lane, location, part.row, shift)?
                }
                Transfer::Atomic { .. } => self.update(wave, shared, lane, location, part.row)?,
            };
            if let Location::Lds(address) = location {
                shared.races.touch(wave.index, address as usize, self.size, touch)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn load(
        &self,
        wave: &mut Wave,
        shared: &mut Shared,
        lane: usize,
        location: Location,
        row: usize,
        half: Option<Half>,
    ) -> Checked<Touch> {
        let scratch = &mut wave.scratch[lane * wave.scratch_per_lane..][..wave.scratch_per_lane];
        let bytes = location.bytes(shared, scratch, self.size, false)?;
        if self.size >= 4 {
            for (row, word) in wave.vectors[row..].iter_mut().zip(bytes.as_chunks().0) {
                row[lane] = u32::from_le_bytes(*word);
            }
            return Ok(Touch::Read);
        }
        let (value, register) =
            (self.ty.extend(little_endian(bytes)) as u32, &mut wave.vectors[row][lane]);
        *register = match half {
            None => value,
            Some(Half { shift, kept }) => (*register & kept) | (value & 0xffff) << shift,
        };
        Ok(Touch::Read)
    }

    #[inline]
    fn store(
        &self,
        wave: &mut Wave,
        shared: &mut Shared,
        lane: usize,
        location: Location,
        row: usize,
        shift: u32,
    ) -> Checked<Touch> {
        let scratch = &mut wave.scratch[lane * wave.scratch_per_lane..][..wave.scratch_per_lane];
        let (words, tail) = location.bytes(shared, scratch, self.size, true)?.as_chunks_mut::<4>();
        let mut changed = false;
        for (word, row) in words.iter_mut().zip(&wave.vectors[row..]) {
            changed |= std::mem::replace(word, row[lane].to_le_bytes()) != *word;
        }
        for (byte, new) in tail.iter_mut().zip((wave.vectors[row][lane] >> shift).to_le_bytes()) {
            changed |= std::mem::replace(byte, new) != new;
        }
        shared.changed |= changed;
        Ok(if changed { Touch::Write } else { Touch::Rewrite })
    }

    fn update(
        &self,
        wave: &mut Wave,
        shared: &mut Shared,
        lane: usize,
        location: Location,
        row: usize,
    ) -> Checked<Touch> {
        let Transfer::Atomic { update, expected, returned } = self.transfer else {
            return Ok(Touch::Read);
        };
        let (size, wide) = (self.size, self.size == 8);
        if !location.is_aligned(size) {
            let message = format_args!("the address of a {size}-byte atomic is not aligned");
            return Err(FaultKind::Misaligned.because(message));
        }
        if wide && matches!(location, Location::Scratch(_)) {
            return Err(FaultKind::BadScratch.because("64-bit atomics do not work on scratch"));
        }
        let data = wave.lane_value(row, wide, lane);
        let expected = expected.map_or(0, |row| wave.lane_value(row, wide, lane));
        let scratch = &mut wave.scratch[lane * wave.scratch_per_lane..][..wave.scratch_per_lane];
        let bytes = location.bytes(shared, scratch, size, true)?;
        let old = little_endian(bytes);
        bytes.copy_from_slice(&update(self.ty, old, data, expected).to_le_bytes()[..size]);
        shared.changed |= little_endian(bytes) != old;
        if let Some(row) = returned {
            wave.set_lane_value(row, wide, lane, old);
        }
        Ok(Touch::Atomic)
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
