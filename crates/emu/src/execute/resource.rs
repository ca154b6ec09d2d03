//! Buffer resources: the four SGPRs that say where a buffer is, and which offsets are in range.

use amdgpu_isa::BufferBounds;

use crate::error::{Checked, FaultKind};

/// The bit of the last word that adds the lane's number to the index. Scratch memory has it.
pub(crate) const ADDS_LANE: u32 = 1 << 23;

#[derive(Clone, Copy)]
pub(super) struct Resource(pub [u32; 4]);

impl Resource {
    pub fn base(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1] & 0xffff) << 32
    }

    pub fn adds_lane(self) -> bool {
        self.0[3] & ADDS_LANE != 0
    }

    /// The offset at or before which an element of `size` bytes must end. An element is an atomic's
    /// operand, or at most a dword of any other access.
    pub fn limit(self, bounds: BufferBounds, scalar_offset: u64, size: u64) -> Checked<u64> {
        let [_, high, records, flags] = self.0;
        let (stride, records) = (u64::from(high >> 16 & 0x3fff), u64::from(records));
        let (format, is_swizzled) = match bounds {
            BufferBounds::Size => (flags >> 15 & 0xf, false),
            BufferBounds::SelectedByStart => (flags >> 12 & 0x7f, high >> 31 != 0),
            BufferBounds::SelectedByEnd => (flags >> 12 & 0x3f, false),
        };
        if flags >> 30 != 0 || is_swizzled {
            let message = "only buffer resources of type 0 that are not swizzled are emulated";
            return Err(FaultKind::Unsupported.because(message));
        }
        // A resource without a format is unbound.
        if format == 0 || records == 0 {
            return Ok(0);
        }
        Ok(match (bounds, flags >> 28 & 3) {
            (BufferBounds::Size, _) | (_, 3) => records.saturating_sub(scalar_offset),
            (BufferBounds::SelectedByStart, 0) if stride == 0 => records + size - 1,
            (BufferBounds::SelectedByStart, 0) => stride + size - 1,
            (BufferBounds::SelectedByEnd, 0) => stride,
            // The others test the index, which is 0.
            _ => u64::MAX,
        })
    }
}
