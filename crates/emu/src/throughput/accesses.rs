//! How long the addresses of one access keep LDS or the vector cache busy.

use amdgpu_isa::Gpu;

use crate::alu::Column;
use crate::wave::lanes;

/// LDS and RDNA's vector cache both serve a dword from each of this many banks in a cycle.
const BANKS: u64 = 32;
const LINE_BYTES: u64 = 128;
/// RDNA's vector cache looks up this many lines in a cycle.
const LINES_PER_CYCLE: usize = 4;

/// An access, with its active lanes sorted by where they go.
pub(crate) struct Accessed<'run> {
    pub addresses: &'run Column,
    pub bytes: u64,
    /// Whether lanes with one address take turns.
    pub is_atomic: bool,
    pub global_lanes: u64,
    pub lds_lanes: u64,
    pub scratch_lanes: u64,
}

impl Accessed<'_> {
    pub(super) fn cycles(&self, gpu: Gpu) -> u32 {
        let cache = |accessed: &Accessed, among| match gpu.wave_size() {
            64 => accessed.cdna_cache(among),
            _ => accessed.rdna_cache(among),
        };
        let mut cycles = self.lds(gpu);
        if self.global_lanes != 0 {
            cycles += cache(self, self.global_lanes);
        }
        if self.scratch_lanes != 0 {
            // Scratch interleaves the lanes' dwords, so each dword is an access of its own.
            let row = u64::from(gpu.wave_size());
            let addresses: Column = std::array::from_fn(|lane| {
                (self.addresses[lane] / 4)
                    .wrapping_mul(row)
                    .wrapping_add(lane as u64)
                    .wrapping_mul(4)
            });
            let dword = Accessed { addresses: &addresses, bytes: 4, ..*self };
            cycles += self.dwords() as u32 * cache(&dword, self.scratch_lanes);
        }
        cycles
    }

    fn dwords(&self) -> u64 {
        self.bytes.div_ceil(4)
    }

    /// The most dwords that these lanes want from one bank.
    fn bank_conflicts(&self, among: u64) -> u32 {
        let dwords = |lane: usize| (0..self.dwords()).map(move |at| self.addresses[lane] / 4 + at);
        let mut wanted: Vec<u64> = lanes(among).flat_map(dwords).collect();
        if !self.is_atomic {
            wanted.sort_unstable();
            wanted.dedup();
        }
        let mut banks = [0; BANKS as usize];
        wanted.iter().for_each(|dword| banks[(dword % BANKS) as usize] += 1);
        banks.into_iter().max().unwrap_or(0)
    }

    /// LDS takes as many lanes at a time as its banks could serve.
    fn lds(&self, gpu: Gpu) -> u32 {
        let together = (BANKS / self.dwords().next_power_of_two()) as u32;
        runs(self.lds_lanes, together, gpu.wave_size()).map(|run| self.bank_conflicts(run)).sum()
    }

    fn rdna_cache(&self, among: u64) -> u32 {
        let mut lines: Vec<_> =
            lanes(among).map(|lane| self.addresses[lane] / LINE_BYTES).collect();
        lines.sort_unstable();
        lines.dedup();
        self.bank_conflicts(among).max(lines.len().div_ceil(LINES_PER_CYCLE) as u32)
    }

    /// CDNA's cache takes 16 lanes in a cycle if they want neighbouring dwords, and otherwise four.
    fn cdna_cache(&self, among: u64) -> u32 {
        let span = |run: u64| {
            let addresses = || lanes(run).map(|lane| self.addresses[lane]);
            addresses()
                .max()
                .unwrap_or(0)
                .abs_diff(addresses().min().unwrap_or(0))
                .saturating_add(self.bytes)
        };
        let quad = |run: u64| {
            let mut elements: Vec<_> =
                lanes(run).map(|lane| self.addresses[lane] / self.bytes.max(4)).collect();
            if !self.is_atomic {
                elements.sort_unstable();
                elements.dedup();
            }
            let in_bank = |bank| elements.iter().filter(|&element| element % 4 == bank).count();
            let conflicts = (0..4).map(in_bank).max().unwrap_or(0) as u32;
            conflicts.max(if span(run) > 64 { 2 } else { 1 })
        };
        let sixteen = |run: u64| {
            let is_dense = self.bytes <= 4 && !self.is_atomic && span(run) <= 64;
            if is_dense { 1 } else { runs(run, 4, 64).map(quad).sum() }
        };
        runs(among, 16, 64).map(sixteen).sum()
    }
}

/// The lanes of `among`, in runs of `length` neighbours. Empty runs are left out.
fn runs(among: u64, length: u32, wave_size: u32) -> impl Iterator<Item = u64> {
    let run = move |first: u32| among & (((1_u64 << length) - 1) << first);
    (0..wave_size).step_by(length as usize).map(run).filter(|&run| run != 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cycles of a whole wave's access, with `stride` bytes from each lane to the next.
    fn cycles(gpu: &str, space: &str, bytes: u64, stride: u64) -> u32 {
        let gpu: Gpu = gpu.parse().unwrap();
        let all_if = |name| if space == name { u64::MAX >> (64 - gpu.wave_size()) } else { 0 };
        let accessed = Accessed {
            addresses: &std::array::from_fn(|lane| lane as u64 * stride),
            bytes,
            is_atomic: false,
            global_lanes: all_if("global"),
            lds_lanes: all_if("lds"),
            scratch_lanes: all_if("scratch"),
        };
        accessed.cycles(gpu)
    }

    /// The mean and the worst relative error against cycles for 32 lanes, at strides from 0 dwords up.
    fn errors(gpu: &str, halves: f64, measured: [f64; 34]) -> [u32; 2] {
        let error = |(stride, measured): (u64, f64)| {
            (f64::from(cycles(gpu, "global", 4, stride * 4)) / halves / measured - 1.0).abs()
        };
        let errors = (0..).zip(measured).map(error);
        [errors.clone().sum::<f64>() / 34.0, errors.fold(0.0, f64::max)]
            .map(|error| (error * 100.0).round() as u32)
    }

    /// The measurements are those of `gpu-strides` in te42kyfo/gpu-benches.
    #[test]
    fn strided_loads_cost_about_what_was_measured() {
        let rdna2 = [
            1.0, 1.0, 2.0, 2.0, 4.0, 2.0, 2.0, 2.0, 8.0, 3.0, 3.0, 3.0, 4.0, 4.0, 4.0, 4.0, 15.9,
            5.0, 5.0, 5.0, 5.4, 6.0, 6.0, 6.0, 8.0, 7.0, 7.0, 7.0, 7.1, 8.0, 8.0, 8.0, 31.9, 8.0,
        ];
        let mi210 = [
            2.2, 2.2, 16.1, 8.1, 32.2, 14.1, 16.1, 14.1, 32.2, 14.1, 16.1, 14.1, 32.2, 14.1, 16.1,
            24.2, 32.2, 24.2, 16.1, 14.1, 32.2, 14.1, 16.1, 14.1, 32.2, 14.1, 16.1, 14.1, 32.2,
            14.1, 16.1, 24.2, 32.2, 24.2,
        ];
        assert_eq!(
            [errors("gfx1030", 1.0, rdna2), errors("gfx90a", 2.0, mi210)],
            [[2, 50], [10, 43]]
        );
    }

    #[test]
    fn lds_banks_conflict_unless_lanes_share_a_dword() {
        let by_stride = [0, 4, 8, 128, 132].map(|stride| cycles("gfx1100", "lds", 4, stride));
        assert_eq!(by_stride, [1, 1, 2, 32, 1]);
        assert_eq!([16, 32].map(|stride| cycles("gfx942", "lds", 16, stride)), [8, 16]);
    }

    #[test]
    fn one_offset_of_scratch_is_coalesced() {
        assert_eq!(cycles("gfx1100", "scratch", 16, 0), 4 * cycles("gfx1100", "global", 4, 4));
        assert_eq!(cycles("gfx1100", "scratch", 4, 4), 8);
    }
}
