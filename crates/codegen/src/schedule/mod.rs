//! Orders the instructions of each lane block before registers are allocated.
//!
//! Needs a function with both graphs. Leaves each instruction in its blocks, after those that it
//! depends on.
//!
//! Two things decide how fast a kernel runs: how many waves fit, which falls as registers rise, and
//! how long each stalls. [`reduce_pressure`] frees registers where they would cost
//! occupancy. [`hide_latency`] then spends those that are free at that occupancy on issuing loads
//! early and together, and [`interleave`] what is left on filling stalls. [`loop_carried`] saves
//! copies on loops' back edges. All move whole [`bundles`], which keeps SCC, VCC and EXEC right.

mod bundles;
mod hide_latency;
mod interleave;
mod loop_carried;
mod pressure;
mod reduce_pressure;
#[cfg(test)]
mod tests;
pub(crate) mod timing;
mod walk;

use amdgpu_isa::Gpu;

use crate::ir::mir::{Function, Inst};
use bundles::Bundles;
use hide_latency::LatencyHider;
use interleave::{Interleaver, Setting};
use loop_carried::Replacements;
use pressure::{Demand, Pressure};
use reduce_pressure::PressureReducer;
use walk::{Region, Walk};

/// Loads are issued early only while this many SGPRs suffice, which costs no GPU any occupancy.
const SGPR_TARGET: i32 = 72;
/// A kernel takes the next lower occupancy rather than have fewer VGPRs than this for early loads.
const MIN_LOOKAHEAD: u32 = 4;

/// What limits a kernel's occupancy besides its registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub workgroup_size: u32,
    pub lds_bytes: u32,
}

impl Footprint {
    /// The most live VGPRs that are as good for occupancy as `live` of them.
    fn vgpr_target(self, gpu: Gpu, live: i32) -> i32 {
        // Tuples leave gaps in the file.
        let gaps = |registers: u32| 2 + registers / 16;
        let wanted = live.max(0) as u32 + MIN_LOOKAHEAD;
        let waves = gpu.occupancy(wanted + gaps(wanted), 0, self.lds_bytes, self.workgroup_size);
        let ceiling = gpu.vgprs_for_occupancy(waves).min(gpu.vgpr_budget(self.workgroup_size));
        (ceiling - gaps(ceiling)) as i32
    }
}

/// Keeps its storage from one kernel to the next.
#[derive(Default)]
pub(crate) struct Scheduler {
    bundles: Bundles,
    pressure: Pressure,
    reducer: PressureReducer,
    hider: LatencyHider,
    replaces: Replacements,
    interleaver: Interleaver,
    walk: Walk,
    /// The bundles in their new order.
    order: Vec<u32>,
    insts: Vec<Inst>,
}

impl Scheduler {
    pub fn run(&mut self, function: &mut Function, gpu: Gpu, footprint: Footprint) {
        self.analyse(function);
        let free = footprint.vgpr_target(gpu, 0);
        // Half of what is free is kept for early loads, if the code can be ordered that way.
        let comfortable = Demand { scalar: SGPR_TARGET, vector: free / 2 };
        if self.reducer.run(
            &self.bundles,
            &self.pressure,
            comfortable,
            &mut self.walk,
            &mut self.order,
        ) {
            self.reorder(function);
            self.analyse(function);
        }
        let vector = footprint.vgpr_target(gpu, self.pressure.peak().vector);
        let target =
            Demand { scalar: SGPR_TARGET, vector: vector - i32::from(function.whole_wave_vgprs) };
        self.hider.run(&self.bundles, &mut self.pressure, target, &mut self.order);
        loop_carried::run(
            function,
            &self.bundles,
            &self.pressure,
            &mut self.order,
            &mut self.replaces,
        );
        let setting =
            Setting { gpu, function, hider: &self.hider, replaces: &self.replaces, target };
        for range in self.bundles.regions().filter(|range| range.len() > 2) {
            let order = &mut self.order[range.clone()];
            let region = Region { bundles: &self.bundles, pressure: &self.pressure, range };
            self.interleaver.run(&setting, &region, &mut self.walk, order);
        }
        if !self.order.is_sorted() {
            self.reorder(function);
        }
    }

    fn analyse(&mut self, function: &Function) {
        self.bundles.build(function);
        self.pressure.measure(function, &self.bundles);
    }

    fn reorder(&mut self, function: &mut Function) {
        self.insts.clear();
        for &bundle in &self.order {
            self.insts.extend_from_slice(&function.insts[self.bundles.insts(bundle as usize)]);
        }
        std::mem::swap(&mut function.insts, &mut self.insts);
    }
}
