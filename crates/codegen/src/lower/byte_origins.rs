//! Follows the bytes of a dword back through the instructions that only move them.
//!
//! Lanes of 8 and 16 bits are taken out and put in one at a time. Seen as bytes of their original
//! dwords, most such chains are one permute, or none.

use amdgpu_isa::Op;

use super::Lowering;
use super::operands::Src;
use super::rules::{Context, Shuffle};

/// Bounds the work for each byte.
const MAX_DEPTH: usize = 6;
/// The selector with which `v_perm_b32` gives a zero.
const ZERO: u32 = 0x0c;

impl Lowering<'_> {
    /// `old` with `size` bytes from `first` on replaced by those of `new`, if two dwords hold all
    /// the bytes of that.
    pub(super) fn shuffle_for_insert(
        &mut self,
        size: u32,
        old: Src,
        first: u32,
        new: Src,
    ) -> Option<Shuffle> {
        let (mut sources, mut selectors) = ([None; 2], 0);
        for byte in 0..4 {
            let origin = match (first..first + size).contains(&byte) {
                true => self.origin(new, byte - first),
                false => self.origin(old, byte),
            };
            let selector = match origin {
                None => ZERO,
                Some((dword, index)) => {
                    let pool = &self.builder.pool;
                    let is_free = |held: &Option<Src>| held.is_none_or(|it| pool.same(it, dword));
                    let side = sources.iter().position(is_free)?;
                    sources[side] = Some(dword);
                    4 * side as u32 + index
                }
            };
            selectors |= selector << (8 * byte);
        }
        let low = sources[0]?;
        Some(Shuffle::Of { high: sources[1].unwrap_or(low), low, selectors: selectors.into() })
    }

    /// The dword that a byte came from, and its index there. None if it is zero.
    fn origin(&mut self, mut dword: Src, mut index: u32) -> Option<(Src, u32)> {
        for _ in 0..MAX_DEPTH {
            if self.has_none_of(dword, 0xff << (8 * index)) {
                return None;
            }
            let Some((op, first, second, third)) = self.came_from(dword) else { break };
            let mut byte_of = |src| Some(self.known(src)? as u32 >> (8 * index) & 0xff);
            (dword, index) = match (op, byte_of(second), byte_of(third)) {
                (Op::v_perm_b32, _, Some(selector @ 0..4)) => (second, selector),
                (Op::v_perm_b32, _, Some(selector @ 4..8)) => (first, selector - 4),
                (Op::v_and_b32, Some(0xff), _) => (first, index),
                // The bytes that were shifted in are known to be zero.
                (Op::v_lshrrev_b32, ..) if let Some(by @ (8 | 16 | 24)) = self.known(first) => {
                    (second, index + by as u32 / 8)
                }
                _ => break,
            };
        }
        Some((dword, index))
    }
}
