//! Loads, stores and atomics.
//!
//! A vector access takes effect as it is issued. This module checks it, and finds its bytes.

use std::mem::take;

use amdgpu_isa::{Inst, Operand};

use super::address::{Addressing, Space, Targets};
use super::atomic;
use super::operand::{Place, row_of, scalar_of};
use super::transfer::{Direction, Group, Half, Transfer};
use super::transpose::Transposition;
use super::{Context, Machine, Prepared, Shared, cross_lane, unknown};
use crate::alu::Column;
use crate::arrivals::Arrival;
use crate::error::{Checked, FaultKind, Violation};
use crate::memory::{Memory, Window};
use crate::mnemonic::{Mnemonic, Type};
use crate::sanitize::Region;
use crate::throughput::Accessed;
use crate::waits::Counted;
use crate::wave::{MAX_LANES, Wave, lanes};

pub(super) fn scalar_load(machine: &Machine, inst: &Inst, ty: Type) -> Checked<Prepared> {
    let base = Place::of(inst.srcs[0], Type::U64)?;
    let offset = Place::of(inst.srcs[1], Type::U32)?;
    let (first, immediate) = (scalar_of(inst.defs[0])?, i64::from(inst.mods.imm));
    let (size, counted) = (ty.bits as usize / 8, Counted::scalar_memory(machine.features));
    let prepared = Prepared::new(machine.costs.scalar, move |Context { wave, shared, .. }| {
        // Each term loses its low bits, not the sum.
        let aligned = |term: u64| term & !(size.min(4) as u64 - 1);
        let terms = [base.read(wave, true, 0), offset.read(wave, false, 0), immediate as u64];
        let address = terms.into_iter().map(aligned).fold(0, u64::wrapping_add);
        let mut bytes = [0; 64];
        shared.memory.scalar_load(address, &mut bytes[..size])?;
        wave.waits.note_scalar_read(counted.counter, address);
        for (index, word) in bytes[..size.max(4)].as_chunks().0.iter().enumerate() {
            wave.set_scalar(first + index, false, ty.extend(u32::from_le_bytes(*word).into()));
        }
        Ok(())
    });
    Ok(prepared.counted([Some(counted), None]))
}

/// The registers that one address is loaded to or stored from.
#[derive(Clone, Copy)]
struct Part {
    offset: i32,
    row: usize,
}

struct Access {
    addressing: Addressing,
    transfer: Transfer,
    first: Part,
    /// For LDS operations with two addresses.
    second: Option<Part>,
}

pub(super) fn prepare(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    let features = machine.features;
    let addressing = Addressing::new(machine, inst, name)?;
    let returns = inst.defs[0] != Operand::None || name.stem == "load_lds";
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
        "load_lds" => {
            let (ty, direction) = (name.source, Direction::Load { half: None });
            let transfer = Transfer { ty, size: ty.bits as usize / 8, direction };
            let first = Part { offset: inst.mods.imm, row: 0 };
            let access = Access { addressing, transfer, first, second: None };
            let reach = features.lds_bytes.next_power_of_two();
            Prepared::new(machine.costs.memory(0), move |context| {
                access.load_to_lds(context, reach)
            })
        }
        _ => {
            let access = Access::new(machine, inst, addressing)?;
            let parts = 1 + usize::from(access.second.is_some());
            let cost = machine.costs.memory(parts * access.transfer.size.div_ceil(4));
            let transposition = Transposition::of(inst)?;
            Prepared::new(cost, move |context| {
                access.run(context)?;
                transposition.map_or(Ok(()), |transposition| transposition.run(context.wave))
            })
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
        let (direction, rows) = if has("load") || has("read") {
            let row = row_of(inst.defs[0])?;
            let kept = if machine.gpu.d16_loads_preserve() { !(0xffff << shift) } else { 0 };
            (
                Direction::Load { half: has("d16").then_some(Half { shift, kept }) },
                [row, row + size / 4],
            )
        } else if has("store") {
            let second = inst.srcs[if has("2addr") { 2 } else { 1 }];
            (Direction::Store { shift }, [row_of(inst.srcs[1])?, row_of(second)?])
        } else {
            let (direction, data) = Self::atomic(inst, size)?;
            (direction, [data; 2])
        };
        let imm = inst.mods.imm;
        let (first, second) = if has("2addr") {
            let stride = size as i32 * if has("stride64") { 64 } else { 1 };
            let part =
                |at: usize| Part { offset: ((imm >> (8 * at)) & 0xff) * stride, row: rows[at] };
            (part(0), Some(part(1)))
        } else {
            (Part { offset: imm, row: rows[0] }, None)
        };
        Ok(Self { addressing, transfer: Transfer { ty, size, direction }, first, second })
    }

    /// Also returns the row of the data.
    fn atomic(inst: &Inst, size: usize) -> Checked<(Direction, usize)> {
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
        Ok((Direction::Atomic { update, expected, returned }, data))
    }

    fn run(&self, Context { wave, shared, .. }: &mut Context) -> Checked {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        // Both come first, because a load may overwrite its own address.
        let locate = |part: Part| self.addressing.locate(wave, exec, part.offset);
        let (mut targets, second) = (locate(self.first)?, self.second.map(locate).transpose()?);
        self.run_first(wave, shared, exec, &mut targets)?;
        if let Some((mut targets, part)) = second.zip(self.second) {
            self.transfer.run_part(wave, shared, exec, &mut targets, part.row)?;
        }
        if self.transfer.is_atomic() {
            shared.races.synchronise(wave.index)?;
        }
        Ok(())
    }

    /// What is out of a buffer's range reads as zero, and is not written.
    fn run_first(
        &self,
        wave: &mut Wave,
        shared: &mut Shared,
        exec: u64,
        targets: &mut Targets,
    ) -> Checked {
        let (transfer, row) = (self.transfer, self.first.row);
        let size = if transfer.is_atomic() { transfer.size } else { transfer.size.min(4) };
        let Some(end) = self.addressing.end_of_buffer(wave, size)? else {
            return transfer.run_part(wave, shared, exec, targets, row);
        };
        let starts = targets.addresses;
        let passing_end = |among, bytes| lanes_where(&starts, among, |at| at + bytes as u64 > end);
        let cut = passing_end(exec, transfer.size);
        transfer.run_part(wave, shared, exec & !cut, targets, row)?;
        transfer.return_zero(Group { lanes: cut, row, reversed: false }, &mut wave.vectors);
        for index in 0..transfer.size / size {
            let inside = cut & !passing_end(cut, size * (index + 1));
            if inside != 0 {
                targets.addresses = starts.map(|start| start + (size * index) as u64);
                Transfer { size, ..transfer }.run_part(
                    wave,
                    shared,
                    inside,
                    targets,
                    row + index,
                )?;
            }
        }
        Ok(())
    }

    /// The lanes' data lands side by side, each padded to 4 or 16 bytes. M0 counts modulo `reach`.
    fn load_to_lds(&self, Context { wave, shared, .. }: &mut Context, reach: u32) -> Checked {
        let exec = wave.exec();
        if exec == 0 {
            return Ok(());
        }
        let mut sources = self.addressing.locate(wave, exec, self.first.offset)?;
        // The data passes through rows that stand in for registers.
        let registers = std::mem::replace(&mut wave.vectors, vec![[0; MAX_LANES]; 4]);
        let loaded = self.run_first(wave, shared, exec, &mut sources);
        let mut data = std::mem::replace(&mut wave.vectors, registers);
        loaded?;

        let size = self.transfer.size.max(4);
        let start = u64::from(wave.m0() % reach).wrapping_add_signed(self.first.offset.into());
        let addresses: Column = std::array::from_fn(|lane| {
            start.wrapping_add((lane * size.next_power_of_two()) as u64)
        });
        check_inside(&addresses, exec, size, shared.lds.len(), "LDS")?;
        let store = Transfer { direction: Direction::Store { shift: 0 }, size, ..self.transfer };
        let group = Group { lanes: exec, row: 0, reversed: false };
        let changed = store.run(group, &addresses, &mut shared.lds, &mut data);
        shared.changed |= changed != 0;
        for (touch, lanes) in store.touches(exec, changed) {
            shared.races.touch(wave.index, touch, lanes, &addresses, size)?;
        }
        if let Some(sanitizer) = &mut shared.sanitizer {
            sanitizer.after(wave, &store.seen_as(Region::Lds, exec, &addresses), changed);
        }
        let number = wave.waits.loads_issued;
        let arrival = Arrival { wave: wave.index, number, lanes: changed, addresses, size };
        shared.arrivals.add(arrival, shared.lds.len());
        shared.arrivals.settle(wave, &mut shared.races)
    }
}

impl Transfer {
    /// Takes the lanes in groups that go to the same piece of memory.
    fn run_part(
        &self,
        wave: &mut Wave,
        shared: &mut Shared,
        exec: u64,
        targets: &mut Targets,
        row: usize,
    ) -> Checked {
        let Targets { addresses, lds_lanes, scratch_lanes } = targets;
        let (size, reversed) = (self.size, shared.reversed);
        if self.is_atomic() {
            check_atomic(addresses, exec, *scratch_lanes, size)?;
        }
        if let Some(recorder) = &mut shared.recorder {
            recorder.access(&Accessed {
                addresses,
                bytes: size as u64,
                is_atomic: self.is_atomic(),
                global_lanes: exec & !*lds_lanes & !*scratch_lanes,
                lds_lanes: *lds_lanes,
                scratch_lanes: *scratch_lanes,
            });
        }
        let group = |lanes| Group { lanes, row, reversed };
        if *lds_lanes != 0 {
            let mut inside = *lds_lanes;
            if !shared.check_lds_bounds {
                let end = shared.lds.len() as u64;
                inside &= !lanes_where(addresses, inside, |offset| offset + size as u64 > end);
                self.return_zero(group(*lds_lanes & !inside), &mut wave.vectors);
            }
            check_inside(addresses, inside, size, shared.lds.len(), "LDS")?;
            shared.arrivals.settle(wave, &mut shared.races)?;
            shared.arrivals.must_have_arrived(inside, addresses, size)?;
            let (sanitizer, lds) = (shared.sanitizer.as_deref_mut(), &mut shared.lds[..]);
            let access = self.seen_as(Region::Lds, inside, addresses);
            let changed = self.run_watched(sanitizer, group(inside), access, (lds, &[]), wave);
            shared.changed |= changed != 0;
            for (touch, lanes) in self.touches(inside, changed) {
                shared.races.touch(wave.index, touch, lanes, addresses, size)?;
            }
        }
        if *scratch_lanes != 0 {
            check_inside(addresses, *scratch_lanes, size, wave.scratch_per_lane, "scratch")
                .map_err(|fault| if wave.has_dynamic_stack { overflow(fault) } else { fault })?;
            lanes(*scratch_lanes)
                .for_each(|lane| addresses[lane] += (lane * wave.scratch_per_lane) as u64);
            let (sanitizer, mut scratch) =
                (shared.sanitizer.as_deref_mut(), take(&mut wave.scratch));
            let access = self.seen_as(Region::Scratch, *scratch_lanes, addresses);
            let changed = self.run_watched(
                sanitizer,
                group(*scratch_lanes),
                access,
                (&mut scratch, &[]),
                wave,
            );
            wave.scratch = scratch;
            shared.changed |= changed != 0;
        }
        let mut remaining = exec & !*lds_lanes & !*scratch_lanes;
        if self.writes() && remaining != 0 {
            check_not_being_read(wave, addresses, remaining, size)?;
        }
        while remaining != 0 {
            let (mut window, together) =
                self.open_buffer(&mut shared.memory, addresses, remaining, reversed)?;
            remaining &= !together;
            for lane in lanes(together) {
                addresses[lane] -= window.base;
                if self.writes() {
                    window.prepare_to_write(
                        addresses[lane] as usize..addresses[lane] as usize + size,
                    );
                }
            }
            let (sanitizer, memory) =
                (shared.sanitizer.as_deref_mut(), (window.bytes, window.unwritten));
            let mut access = self.seen_as(Region::Global, together, addresses);
            access.base = window.base;
            shared.changed |=
                self.run_watched(sanitizer, group(together), access, memory, wave) != 0;
        }
        Ok(())
    }

    /// The buffer of the first of `remaining`, and those lanes that validly access it.
    fn open_buffer<'memory>(
        &self,
        memory: &'memory mut Memory,
        addresses: &Column,
        remaining: u64,
        reversed: bool,
    ) -> Checked<(Window<'memory>, u64)> {
        let (size, writes) = (self.size, self.writes());
        let first = if reversed { remaining.ilog2() } else { remaining.trailing_zeros() } as usize;
        let window = memory
            .open(addresses[first], size, writes)
            .map_err(|violation| violation.in_lane(first))?;
        let (start, span) =
            (window.base + window.allowed.start as u64, (window.allowed.len() - size) as u64);
        let outside =
            lanes_where(addresses, remaining, |address| address.wrapping_sub(start) > span);
        Ok((window, remaining & !outside))
    }
}

/// Those of `among` whose address passes `test`, which is expected to be none.
#[inline]
fn lanes_where(addresses: &Column, among: u64, test: impl Fn(u64) -> bool) -> u64 {
    let used = &addresses[..64 - among.leading_zeros() as usize];
    if !used.iter().any(|&address| test(address)) {
        return 0;
    }
    lanes(among).filter(|&lane| test(addresses[lane])).map(|lane| 1 << lane).sum()
}

fn check_inside(offsets: &Column, among: u64, size: usize, length: usize, space: &str) -> Checked {
    let limit = (length + 1).saturating_sub(size) as u64;
    match lanes(lanes_where(offsets, among, |offset| offset >= limit)).next() {
        None => Ok(()),
        Some(lane) => {
            let offset = offsets[lane] as i64;
            let message =
                format_args!("{size}-byte access at offset {offset} of {length} bytes of {space}");
            Err(FaultKind::OutOfBounds.because(message).in_lane(lane))
        }
    }
}

fn overflow(mut fault: Box<Violation>) -> Box<Violation> {
    fault.kind = FaultKind::StackOverflow;
    fault.message.insert_str(0, "stack overflow: ");
    fault
}

/// The scalar and the vector path to memory are not ordered, so a store can overtake a load.
fn check_not_being_read(wave: &Wave, addresses: &Column, among: u64, size: usize) -> Checked {
    for read in wave.waits.scalar_reads() {
        let covering =
            lanes_where(addresses, among, |address| read.wrapping_sub(address) < size as u64);
        if let Some(lane) = lanes(covering).next() {
            let message = "memory is overwritten before a wait for the scalar load that reads it";
            return Err(FaultKind::MissingWait.because(message).in_lane(lane).at_address(read));
        }
    }
    Ok(())
}

/// Every space starts well aligned, so an offset will do for an address.
fn check_atomic(addresses: &Column, exec: u64, scratch_lanes: u64, size: usize) -> Checked {
    let misaligned = lanes_where(addresses, exec, |address| address & (size as u64 - 1) != 0);
    if let Some(lane) = lanes(misaligned).next() {
        let message = format_args!("the address of a {size}-byte atomic is not aligned");
        return Err(FaultKind::Misaligned.because(message).in_lane(lane));
    }
    match lanes(scratch_lanes).next().filter(|_| size == 8) {
        Some(lane) => Err(FaultKind::BadScratch
            .because("64-bit atomics do not work on scratch")
            .in_lane(lane)),
        None => Ok(()),
    }
}
