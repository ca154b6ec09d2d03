//! Finds results that depend on memory that nothing wrote.
//!
//! Reading such memory is harmless if the value is dropped. So a launch that does is run again
//! with other bytes there, and a read is blamed only if global memory then ends up different.

use std::collections::BTreeSet;

use super::report::{Evidence, Problem};
use super::shadow::PAGE_BYTES;
use super::{Access, Region, Sanitizer};
use crate::device::Device;
use crate::error::Error;
use crate::memory::Memory;
use crate::wave::{Wave, lanes};

/// Each differs from garbage or from zeros in sign, in truth and as a float.
const SUBSTITUTES: [u8; 2] = [0xff, 0];
/// Bounds the number of runs.
const MAX_BLAMED: usize = 4;

/// The bytes that were replaced for one load, by offset.
#[derive(Default)]
pub(crate) struct Undo(Vec<(usize, u8)>);

impl Undo {
    pub fn apply(self, bytes: &mut [u8]) {
        self.0.into_iter().rev().for_each(|(offset, byte)| bytes[offset] = byte);
    }
}

impl Sanitizer {
    /// Prepares for an access to `bytes`. In global memory, `unwritten` are those that the host left.
    pub fn before(
        &mut self,
        wave: &Wave,
        access: &Access,
        bytes: &mut [u8],
        unwritten: &[bool],
    ) -> Undo {
        let mut undo = Undo::default();
        if access.region == Region::Global && access.writes {
            for lane in lanes(access.lanes) {
                for offset in [access.bytes(lane).start, access.bytes(lane).end - 1] {
                    let rest = &bytes[offset - offset % PAGE_BYTES..];
                    let original = &mut self.shadow.page(access.base + offset as u64).original;
                    original.get_or_insert_with(|| rest[..rest.len().min(PAGE_BYTES)].into());
                }
            }
        }
        let may_be_unwritten = access.region != Region::Global || !unwritten.is_empty();
        if !access.reads || !may_be_unwritten || self.site(wave, access).is_none() {
            return undo;
        }
        for lane in lanes(access.lanes) {
            if self.is_surely_written(wave, access, lane) {
                continue;
            }
            for (offset, address) in access.bytes(lane).zip(access.address(lane)..) {
                let mut write =
                    || self.shadow.page(address).cell(address as usize % PAGE_BYTES).write;
                let is_unwritten = match access.region {
                    Region::Scratch => !self.written_scratch[wave.index][offset],
                    Region::Lds => write().segment < self.order.workgroup_start.max(1),
                    Region::Global => unwritten[offset] && write().segment == 0,
                };
                if is_unwritten {
                    self.uninitialised_reads.insert(wave.issued_at);
                    let chosen =
                        self.substitute.as_ref().filter(|it| it.0.contains(&wave.issued_at));
                    let old = chosen.map(|&(_, byte)| std::mem::replace(&mut bytes[offset], byte));
                    undo.0.extend(old.filter(|_| !access.writes).map(|old| (offset, old)));
                }
            }
        }
        undo
    }

    /// Spares most accesses the look at each byte.
    #[inline]
    fn is_surely_written(&mut self, wave: &Wave, access: &Access, lane: usize) -> bool {
        if access.region == Region::Scratch {
            return !self.written_scratch[wave.index][access.bytes(lane)].contains(&false);
        }
        let (address, since) = (access.address(lane), self.order.workgroup_start.max(1));
        let cells = self.shadow.page(address).cells(address, access.size);
        address as usize % PAGE_BYTES + access.size <= PAGE_BYTES
            && cells.iter().all(|cell| cell.write.segment >= since)
    }

    /// Exchanges the pages that the run has written with what they held before it.
    fn swap_memory(&mut self, memory: &mut Memory) {
        for page in &mut self.shadow.pages {
            if let Some(saved) = &mut page.original
                && let Some(present) = memory.get_mut(page.address, saved.len())
            {
                present.swap_with_slice(saved);
            }
        }
    }

    /// With both runs' memory swapped out: a store of this one whose result the other lacks.
    fn differing_store(&self, other: &mut Self, memory: &Memory) -> Option<u64> {
        self.shadow.pages.iter().find_map(|page| {
            let ours = page.original.as_deref()?;
            let untouched = memory.get(page.address, ours.len())?;
            let theirs = other.shadow.page(page.address).original.as_deref().unwrap_or(untouched);
            let mut differing = (0..ours.len()).filter(|&at| ours[at] != theirs[at]);
            let write =
                differing.find_map(|at| Some(page.cell(at).write).filter(|it| it.segment != 0));
            write.map(|write| self.sites[write.site as usize].0)
        })
    }
}

/// A run under the sanitizer, and the instruction at which it faulted.
pub(crate) struct Run {
    pub sanitizer: Box<Sanitizer>,
    pub fault: Option<u64>,
}

/// Adds what it finds to `first`, and leaves memory as that run left it.
pub(crate) fn find_dependences(
    device: &mut Device,
    first: &mut Run,
    fresh: impl Fn() -> Sanitizer,
    run: impl Fn(&mut Device, Sanitizer) -> Result<Run, Error>,
) -> Result<(), Error> {
    let suspects: Vec<_> = first.sanitizer.uninitialised_reads.iter().copied().collect();
    first.sanitizer.swap_memory(device.memory());
    let mut effect_of = |reads: &[u64]| -> Result<Option<u64>, Error> {
        for byte in SUBSTITUTES {
            let substitute = Some((BTreeSet::from_iter(reads.iter().copied()), byte));
            let mut second = run(device, Sanitizer { substitute, ..fresh() })?;
            second.sanitizer.swap_memory(device.memory());
            let fault = first.fault.or(second.fault).filter(|_| first.fault != second.fault);
            let effect = fault
                .or_else(|| first.sanitizer.differing_store(&mut second.sanitizer, device.memory()))
                .or_else(|| {
                    second.sanitizer.differing_store(&mut first.sanitizer, device.memory())
                });
            if effect.is_some() {
                return Ok(effect);
            }
        }
        Ok(None)
    };
    let (mut pending, mut blamed) = (vec![&suspects[..]], Vec::new());
    while let Some(reads) = pending.pop().filter(|it| !it.is_empty() && blamed.len() < MAX_BLAMED) {
        match (effect_of(reads)?, reads) {
            (None, _) => {}
            (Some(effect), &[read]) => blamed.push([read, effect]),
            (Some(_), _) => pending.extend([&reads[reads.len() / 2..], &reads[..reads.len() / 2]]),
        }
    }
    first.sanitizer.swap_memory(device.memory());
    let findings =
        blamed.into_iter().map(|pair| ((Problem::Uninitialised, pair), Evidence::default()));
    first.sanitizer.found.extend(findings);
    Ok(())
}
