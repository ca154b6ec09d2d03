//! The last accesses to each piece of LDS and of global memory, in pages that are made on demand.

use rustc_hash::FxHashMap;

use super::order::Node;

pub(super) const PAGE_BYTES: usize = 256;

/// The default is no access.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub segment: Node,
    pub site: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub write: Record,
    /// Whether that write left the bytes as they were, so that a read can't tell when it came.
    pub is_silent: bool,
    /// The oldest that nothing has superseded, and the latest.
    pub reads: [Record; 2],
}

pub(super) struct Page {
    pub address: u64,
    /// One for each dword, until an access takes less. Then one for each byte.
    cells: Vec<Cell>,
    /// What global memory held before the first write here.
    pub original: Option<Box<[u8]>>,
}

impl Page {
    /// The cells of the bytes that are in this page, from `address` on.
    #[inline]
    pub fn cells(&mut self, address: u64, size: usize) -> &mut [Cell] {
        let start = address as usize % PAGE_BYTES;
        let end = (start + size).min(PAGE_BYTES);
        if self.cells.len() < PAGE_BYTES {
            if (start | end).is_multiple_of(4) {
                return &mut self.cells[start / 4..end / 4];
            }
            self.cells = self.cells.iter().flat_map(|&cell| [cell; 4]).collect();
        }
        &mut self.cells[start..end]
    }

    pub fn cell(&self, offset: usize) -> &Cell {
        &self.cells[offset * self.cells.len() / PAGE_BYTES]
    }
}

#[derive(Default)]
pub(super) struct Shadow {
    pub pages: Vec<Page>,
    numbers: FxHashMap<u64, usize>,
    last: usize,
}

impl Shadow {
    #[inline]
    pub fn page(&mut self, address: u64) -> &mut Page {
        let address = address & !(PAGE_BYTES as u64 - 1);
        if self.pages.get(self.last).is_none_or(|page| page.address != address) {
            self.last = *self.numbers.entry(address).or_insert_with(|| {
                let cells = vec![Cell::default(); PAGE_BYTES / 4];
                self.pages.push(Page { address, cells, original: None });
                self.pages.len() - 1
            });
        }
        &mut self.pages[self.last]
    }
}
