//! The sanitizer: watches a launch's accesses and barriers for mistakes of the source program.
//!
//! docs/sanitizer.md has the rules. It never stops a kernel, and notes each pair of instructions once.

mod barriers;
mod order;
mod report;
mod shadow;
mod uninitialised;

use std::collections::{BTreeMap, BTreeSet};

use amdgpu_object::{Base, Site, SiteScope};
use rustc_hash::FxHashMap;

use self::barriers::Barriers;
use self::order::Order;
use self::report::{Evidence, Problem, Witness};
pub use self::report::{Mistake, Mistakes};
use self::shadow::{Cell, PAGE_BYTES, Record, Shadow};
pub(crate) use self::uninitialised::{Run, find_dependences};
use crate::alu::Column;
use crate::memory::{LDS_APERTURE, Memory};
use crate::program::Program;
use crate::wave::{Wave, lanes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    Global,
    Lds,
    Scratch,
}

/// What some lanes of an instruction do. It lies inside its memory.
pub(crate) struct Access<'a> {
    pub region: Region,
    pub lanes: u64,
    /// Offsets from `base`, which is 0 except in global memory. A lane's scratch follows the last's.
    pub offsets: &'a Column,
    pub base: u64,
    pub size: usize,
    pub reads: bool,
    pub writes: bool,
}

impl Access<'_> {
    fn address(&self, lane: usize) -> u64 {
        self.offsets[lane] + if self.region == Region::Lds { LDS_APERTURE } else { self.base }
    }

    fn bytes(&self, lane: usize) -> std::ops::Range<usize> {
        self.offsets[lane] as usize..self.offsets[lane] as usize + self.size
    }
}

#[derive(Default)]
pub(crate) struct Sanitizer {
    /// With each instruction's address.
    sites: Vec<(u64, Site)>,
    site_numbers: FxHashMap<u64, u32>,
    /// Whether the compiler listed the sites. Then other accesses are its own, such as spills.
    is_described: bool,
    /// Whether any site promises `noalias` or invariance.
    has_promises: bool,
    /// The buffers through which the kernel talks to the host.
    services: Vec<u64>,
    order: Order,
    shadow: Shadow,
    barriers: Barriers,
    /// Each wave's bytes of scratch memory that have been written.
    written_scratch: Vec<Vec<bool>>,
    /// The instructions that have read what nothing wrote.
    uninitialised_reads: BTreeSet<u64>,
    /// For a second run: which of those read this byte instead.
    substitute: Option<(BTreeSet<u64>, u8)>,
    found: BTreeMap<(Problem, [u64; 2]), Evidence>,
}

impl Sanitizer {
    pub fn new(program: &Program) -> Self {
        let listed = program.object.sites();
        let is_described = listed.is_some();
        let located = |site: Site| (program.base + u64::from(site.offset), site);
        let sites: Vec<_> = listed.into_iter().flatten().map(located).collect();
        Self {
            site_numbers: sites.iter().map(|&(pc, _)| pc).zip(0..).collect(),
            has_promises: sites.iter().any(|(_, site)| site.is_invariant || is_exclusive(site)),
            sites,
            is_described,
            ..Self::default()
        }
    }

    pub fn ignore(&mut self, buffers: &[u64]) {
        self.services = buffers.to_vec();
    }

    pub fn start_workgroup(&mut self, waves: &[Wave]) {
        self.order.start_workgroup(waves.len());
        self.barriers = Barriers::new(waves.iter().map(Wave::exec));
        self.written_scratch = waves.iter().map(|wave| vec![false; wave.scratch.len()]).collect();
    }

    pub fn end_workgroup(&mut self) {
        self.found.extend(self.barriers.end_workgroup().map(|key| (key, Evidence::default())));
    }

    pub fn arrive(&mut self, wave: &Wave) {
        // A barrier ignores EXEC, so other code may leave anything there.
        let lanes = if self.is_described { wave.exec() } else { u64::MAX };
        self.barriers.arrive(wave.index, lanes, wave.issued_at);
    }

    pub fn complete_barrier(&mut self) {
        self.order.barrier();
        self.found.extend(self.barriers.complete().map(|key| (key, Evidence::default())));
    }

    /// The wave is at an `s_nop`, which may stand for a fence.
    pub fn pause(&mut self, wave: &Wave) {
        if let Some(&number) = self.site_numbers.get(&wave.issued_at) {
            self.order.fence(wave.index, &self.sites[number as usize].1);
        }
    }

    /// The site of an access that is the program's own.
    fn site(&mut self, wave: &Wave, access: &Access) -> Option<u32> {
        if access.region == Region::Global && self.services.contains(&access.base) {
            return None;
        }
        if !self.is_described && !self.site_numbers.contains_key(&wave.issued_at) {
            // With no order or scope to go by, an atomic is taken to have the strongest.
            let is_atomic = access.reads && access.writes;
            let scope = is_atomic.then_some(SiteScope::Device);
            let site = Site { scope, acquires: is_atomic, releases: is_atomic, ..Site::default() };
            self.site_numbers.insert(wave.issued_at, self.sites.len() as u32);
            self.sites.push((wave.issued_at, site));
        }
        self.site_numbers.get(&wave.issued_at).copied()
    }

    /// Judges an access that has been made. `changed` are the lanes that changed memory.
    pub fn after(&mut self, wave: &Wave, access: &Access, changed: u64) {
        if access.region == Region::Scratch && access.writes {
            let written = &mut self.written_scratch[wave.index];
            lanes(access.lanes).for_each(|lane| written[access.bytes(lane)].fill(true));
        }
        let Some(number) = self.site(wave, access).filter(|_| access.lanes != 0) else { return };
        let site = self.sites[number as usize].1;
        self.check_base(wave, access, site.base);
        if access.region == Region::Scratch {
            return;
        }
        if access.writes {
            self.barriers.store(wave.index, access.lanes, wave.issued_at);
        }
        let addresses = || lanes(access.lanes).map(|lane| access.address(lane));
        if access.reads && site.scope.is_some() {
            addresses().for_each(|address| self.order.observe(wave.index, &site, address));
        }
        let (record, mut previous) =
            (Record { segment: self.order.now(wave.index), site: number }, 0);
        let mut shadow = std::mem::take(&mut self.shadow);
        for lane in lanes(access.lanes) {
            let (mut address, changes) = (access.address(lane), changed >> lane & 1 != 0);
            let end = address + access.size as u64;
            if std::mem::replace(&mut previous, address) == address && !changes {
                continue;
            }
            while address < end {
                let touch = Touch { wave: wave.index, lane, address, record, access, changes };
                for cell in shadow.page(address).cells(address, (end - address) as usize) {
                    self.touch(cell, &touch);
                }
                address = (address + 1).next_multiple_of(PAGE_BYTES as u64);
            }
        }
        self.shadow = shadow;
        if access.writes && site.scope.is_some() {
            self.order.publish(wave.index, &site, addresses());
        }
    }

    fn check_base(&mut self, wave: &Wave, access: &Access, base: Base) {
        let stride = if access.region == Region::Scratch { wave.scratch_per_lane } else { 0 };
        let own_offset = |lane: usize| access.offsets[lane] - (lane * stride) as u64;
        let (problem, lane, address) = match base {
            Base::Local { start, end } if access.region != Region::Global => {
                let inside =
                    u64::from(start)..(u64::from(end) + 1).saturating_sub(access.size as u64);
                let mut outside =
                    lanes(access.lanes).filter(|&it| !inside.contains(&own_offset(it)));
                let Some(lane) = outside.next() else { return };
                let is_lds = access.region == Region::Lds;
                let size = (end != u32::MAX).then(|| end.saturating_sub(start));
                (
                    Problem::Outside { is_lds, size },
                    lane,
                    own_offset(lane).wrapping_sub(start.into()),
                )
            }
            Base::Argument { index, readonly: true, .. }
                if access.writes && access.region == Region::Global =>
            {
                let lane = access.lanes.trailing_zeros() as usize;
                (Problem::ReadOnly(index), lane, access.address(lane))
            }
            _ => return,
        };
        let witnesses = [self.witness(wave.index, lane, access), None];
        self.found.entry((problem, [wave.issued_at; 2])).or_insert(Evidence { address, witnesses });
    }

    fn witness(&self, wave: usize, lane: usize, access: &Access) -> Option<Witness> {
        let wave = self.order.owner(self.order.now(wave));
        Some(Witness { wave, lane: Some(lane), writes: access.writes })
    }

    /// `stored` gives the bytes of one lane of a plain store to LDS.
    pub fn check_lanes(&mut self, wave: &Wave, access: &Access, stored: impl Fn(usize) -> u128) {
        let mut offsets = lanes(access.lanes).map(|lane| access.offsets[lane]);
        if offsets.by_ref().is_sorted_by(|low, high| low < high) {
            return;
        }
        let site = self.site(wave, access).map(|number| self.sites[number as usize].1);
        let mut order: Vec<_> = lanes(access.lanes).collect();
        order.sort_by_key(|&lane| access.offsets[lane]);
        let clashes = |&&[one, other]: &&[usize; 2]| {
            access.offsets[one] == access.offsets[other] && stored(one) != stored(other)
        };
        if let Some(&pair) = order.array_windows().find(clashes)
            && site.is_some_and(|site| site.scope.is_none())
        {
            let witnesses = pair.map(|lane| self.witness(wave.index, lane, access));
            let evidence = Evidence { address: access.address(pair[0]), witnesses };
            self.found.entry((Problem::Lanes, [wave.issued_at; 2])).or_insert(evidence);
        }
    }

    #[inline]
    fn touch(&mut self, cell: &mut Cell, touch: &Touch) {
        let &Touch { wave, record, access, changes, .. } = touch;
        if access.region == Region::Lds {
            let start = self.order.workgroup_start;
            if cell.write.segment.max(cell.reads[0].segment).max(cell.reads[1].segment) < start {
                *cell = Cell::default();
            }
        }
        if changes || !access.writes && !cell.is_silent {
            self.compare(cell.write, true, touch);
        }
        if changes {
            cell.reads.into_iter().for_each(|read| self.compare(read, false, touch));
        }
        let is_behind = |earlier: Record| self.order.plainly_precedes(earlier.segment, wave);
        if !access.writes {
            cell.reads[usize::from(!is_behind(cell.reads[0]))] = record;
        } else if changes || cell.write.segment == 0 || !is_behind(cell.write) {
            (cell.write, cell.is_silent) = (record, !changes);
        }
    }

    /// One of the two accesses is a write.
    #[inline]
    fn compare(&mut self, earlier: Record, was_write: bool, touch: &Touch) {
        let is_behind = self.order.plainly_precedes(earlier.segment, touch.wave);
        if is_behind && !self.has_promises || earlier.segment == 0 {
            return;
        }
        let [(first_pc, first), (second_pc, second)] =
            [earlier, touch.record].map(|record| self.sites[record.site as usize]);
        let needed = match earlier.segment < self.order.workgroup_start {
            true => SiteScope::Device,
            false => SiteScope::Workgroup,
        };
        // A load to LDS has one site, whose base is that of its source.
        let is_global = touch.access.region == Region::Global;
        let problem = match (first.base, second.base) {
            _ if first.is_invariant || second.is_invariant => Problem::Invariant,
            (Base::Argument { index: one, .. }, Base::Argument { index: other, .. })
                if is_global && one != other && (is_exclusive(&first) || is_exclusive(&second)) =>
            {
                Problem::Alias(if is_exclusive(&first) { [one, other] } else { [other, one] })
            }
            _ if is_behind || first.scope.min(second.scope) >= Some(needed) => return,
            // Without sites, an atomic load or store looks like a plain one.
            _ if !self.is_described && first.scope.max(second.scope).is_some() => return,
            _ if first.scope.and(second.scope).is_some() => Problem::NarrowScope,
            _ => Problem::Race,
        };
        let key = (problem, [first_pc, second_pc]);
        let is_race = matches!(problem, Problem::Race | Problem::NarrowScope);
        if self.found.contains_key(&key)
            || is_race && self.order.precedes(earlier.segment, touch.wave)
        {
            return;
        }
        let before =
            Witness { wave: self.order.owner(earlier.segment), lane: None, writes: was_write };
        let witnesses = [Some(before), self.witness(touch.wave, touch.lane, touch.access)];
        self.found.insert(key, Evidence { address: touch.address, witnesses });
    }

    /// Tells `memory` which of its uninitialised bytes the launch has written.
    pub fn mark_written(&self, memory: &mut Memory) {
        for page in self.shadow.pages.iter().filter(|page| page.original.is_some()) {
            let unwritten = memory.unwritten_from(page.address).iter_mut().take(PAGE_BYTES);
            unwritten.enumerate().for_each(|(at, flag)| *flag &= page.cell(at).write.segment == 0);
        }
    }
}

/// One lane's access to one page.
struct Touch<'a> {
    wave: usize,
    lane: usize,
    address: u64,
    record: Record,
    access: &'a Access<'a>,
    changes: bool,
}

fn is_exclusive(site: &Site) -> bool {
    matches!(site.base, Base::Argument { noalias: true, .. })
}
