//! Global memory: buffers at 64-bit addresses, with nothing between them.
//!
//! Each buffer has a slot of the address space to itself, so finding it is a shift, and no 32-bit
//! offset leads from one small buffer into another. Every buffer of more than 256 bytes lies
//! across a multiple of 4 GiB, so that a lost carry in address arithmetic is a fault.

use std::collections::VecDeque;
use std::ops::Range;

use crate::error::{Checked, Error, FaultKind, Violation};
use crate::garbage;
use crate::scalar_cache::{StaleWords, Stamps};

const SLOT_BITS: u32 = 34;
/// The size of the largest buffer.
pub const MAX_BUFFER_BYTES: u64 = 1 << 32;
const ALIGNMENT: u64 = 256;
/// Freed slots rest until there are this many, so that a stale pointer finds nothing.
const RESTING_SLOTS: usize = 1024;
/// A scalar load may be widened past its buffer's end, up to a multiple of this.
const SCALAR_LINE_BYTES: usize = 64;

/// The flat addresses of LDS and scratch. Each aperture is 4 GiB long.
pub(crate) const LDS_APERTURE: u64 = 1 << 60;
pub(crate) const SCRATCH_APERTURE: u64 = 1 << 61;

/// What a kernel may do with a buffer.
pub(crate) enum Protection {
    Writable,
    /// Only these offsets may be written.
    ReadOnlyExcept(Vec<Range<usize>>),
}

struct Buffer {
    base: u64,
    bytes: Vec<u8>,
    protection: Protection,
    stale: StaleWords,
    /// The bytes that nothing has written. It is empty if none are, or if that is not known.
    unwritten: Vec<bool>,
}

impl Buffer {
    fn range(&self, address: u64, size: usize) -> Option<Range<usize>> {
        let start = address.checked_sub(self.base)? as usize;
        (start + size <= self.bytes.len()).then_some(start..start + size)
    }
}

/// A buffer, for the lanes of one access.
pub(crate) struct Window<'memory> {
    pub base: u64,
    pub bytes: &'memory mut [u8],
    pub unwritten: &'memory [bool],
    /// The offsets at which the same kind of access is valid.
    pub allowed: Range<usize>,
    stale: &'memory mut StaleWords,
    stamps: Stamps,
}

impl Window<'_> {
    #[inline]
    pub fn prepare_to_write(&mut self, range: Range<usize>) {
        self.stale.remember(self.stamps, self.bytes, range);
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    slots: Vec<Option<Buffer>>,
    freed: VecDeque<usize>,
    pub stamps: Stamps,
    /// Whether the sanitizer keeps track of what the kernel writes.
    pub is_watched: bool,
}

/// Slot 0 starts well above the null pointer.
fn slot_of(address: u64) -> usize {
    ((address >> SLOT_BITS) as usize).wrapping_sub(1)
}

impl Memory {
    /// Adds a buffer of zeros.
    pub fn allocate(&mut self, size: u64, protection: Protection) -> Result<u64, Error> {
        if size > MAX_BUFFER_BYTES {
            return Err(Error::TooLarge(size));
        }
        let rested = (self.freed.len() > RESTING_SLOTS).then(|| self.freed.pop_front()).flatten();
        let slot = rested.unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let line = ((slot as u64 + 1) << SLOT_BITS) + (2 << 32);
        // An odd multiple, so that the buffer is no better aligned than it is promised to be.
        let base = line - ((size / 2 / ALIGNMENT) | 1) * ALIGNMENT;
        let (bytes, stale) = (vec![0; size as usize], StaleWords::default());
        self.slots[slot] = Some(Buffer { base, bytes, protection, stale, unwritten: Vec::new() });
        Ok(base)
    }

    pub fn allocate_with(&mut self, contents: &[u8], protection: Protection) -> Result<u64, Error> {
        let address = self.allocate(contents.len() as u64, protection)?;
        self.get_mut(address, contents.len())
            .into_iter()
            .for_each(|bytes| bytes.copy_from_slice(contents));
        Ok(address)
    }

    pub fn allocate_unwritten(&mut self, size: u64) -> Result<u64, Error> {
        let address = self.allocate(size, Protection::Writable)?;
        self.slots[slot_of(address)]
            .iter_mut()
            .for_each(|it| it.unwritten = vec![true; size as usize]);
        Ok(address)
    }

    /// The flags of a buffer's bytes from this one on, if it has any.
    pub fn unwritten_from(&mut self, address: u64) -> &mut [bool] {
        let buffer = self.slots.get_mut(slot_of(address)).and_then(Option::as_mut);
        let flags =
            buffer.and_then(|it| it.unwritten.get_mut(address.checked_sub(it.base)? as usize..));
        flags.unwrap_or_default()
    }

    /// The start and the size of the buffer that is nearest to an address.
    pub fn nearest(&self, address: u64) -> Option<(u64, u64)> {
        let extents = self.slots.iter().flatten().map(|it| (it.base, it.bytes.len() as u64));
        extents.min_by_key(|&(start, size)| address.abs_diff(address.clamp(start, start + size)))
    }

    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        let slot = slot_of(address);
        let held = self.slots.get_mut(slot);
        held.and_then(|held| held.take_if(|buffer| buffer.base == address))
            .ok_or(Error::BadAddress { address, bytes: 0 })?;
        self.freed.push_back(slot);
        Ok(())
    }

    fn buffer(&self, address: u64) -> Option<&Buffer> {
        self.slots.get(slot_of(address))?.as_ref()
    }

    pub fn get(&self, address: u64, size: usize) -> Option<&[u8]> {
        let buffer = self.buffer(address)?;
        Some(&buffer.bytes[buffer.range(address, size)?])
    }

    /// The host's access, which no protection stops.
    pub fn get_mut(&mut self, address: u64, size: usize) -> Option<&mut [u8]> {
        let buffer = self.slots.get_mut(slot_of(address))?.as_mut()?;
        let range = buffer.range(address, size)?;
        Some(&mut buffer.bytes[range])
    }

    /// Checks one lane's access, and returns its buffer.
    pub fn open(&mut self, address: u64, size: usize, writes: bool) -> Checked<Window<'_>> {
        let Some(Some(buffer)) = self.slots.get_mut(slot_of(address)) else {
            return Err(outside(None, address, size));
        };
        let range =
            buffer.range(address, size).ok_or_else(|| outside(Some(buffer), address, size))?;
        let allowed = match &buffer.protection {
            Protection::ReadOnlyExcept(parts) if writes => {
                let part =
                    parts.iter().find(|part| part.start <= range.start && range.end <= part.end);
                let message = format_args!("write to read-only memory at {address:#x}");
                part.ok_or_else(|| FaultKind::ReadOnly.because(message).at_address(address))?
                    .clone()
            }
            _ => 0..buffer.bytes.len(),
        };
        let Buffer { base, bytes, stale, unwritten, .. } = buffer;
        if writes && !self.is_watched {
            unwritten.clear();
        }
        Ok(Window { base: *base, bytes, unwritten, allowed, stale, stamps: self.stamps })
    }

    /// Compilers round a scalar load up to a size that exists, so one that starts inside a buffer
    /// may end a little outside. That part reads as garbage.
    pub fn scalar_load(&self, address: u64, into: &mut [u8]) -> Checked {
        let buffer = self.buffer(address);
        let fault = || outside(buffer, address, into.len());
        let found = buffer.ok_or_else(fault)?;
        let start = found.range(address, 1).ok_or_else(fault)?.start;
        if start + into.len() > found.bytes.len().next_multiple_of(SCALAR_LINE_BYTES) {
            return Err(fault());
        }
        let (inside, excess) = into.split_at_mut(into.len().min(found.bytes.len() - start));
        inside.copy_from_slice(&found.bytes[start..start + inside.len()]);
        found.stale.restore(self.stamps, start, inside);
        for (index, byte) in excess.iter_mut().enumerate() {
            *byte = garbage::word(index as u32) as u8;
        }
        Ok(())
    }
}

#[cold]
fn outside(nearest: Option<&Buffer>, address: u64, size: usize) -> Box<Violation> {
    FaultKind::OutOfBounds
        .because(match nearest {
            Some(Buffer { base, bytes, .. }) => format!(
                "{size}-byte access at offset {} of the {}-byte buffer at {base:#x}",
                address.wrapping_sub(*base) as i64,
                bytes.len()
            ),
            None => format!("{size}-byte access at {address:#x}, which is in no buffer"),
        })
        .at_address(address)
}
