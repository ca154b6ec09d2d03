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
mod on_demand;
mod pressure;
mod reduce_pressure;
#[cfg(test)]
mod tests;
pub(crate) mod timing;
mod walk;

use amdgpu_isa::{Flags, Gpu};

use crate::ir::mir::{Function, Inst, Kind, Part};
use crate::regalloc::Limits;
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
/// The more are `live`, the fewer waves there are to hide each other's loads.
fn min_lookahead(live: u32) -> u32 {
    (live / 8).max(4)
}

/// What limits a kernel's occupancy and its registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub workgroup_size: u32,
    pub lds_bytes: u32,
    pub limits: Limits,
    pub max_waves: u32,
}

impl Footprint {
    /// The most live vector registers that are as good for occupancy as `live` of them. Of those,
    /// `accumulators` could be AGPRs at no cost.
    fn target(self, gpu: Gpu, live: i32, accumulators: u32) -> Demand {
        // Tuples leave gaps in the file.
        let gaps = |registers: u32| 2 + registers / 16;
        let wanted = live.max(0) as u32 + min_lookahead(live.max(0) as u32);
        let waves = gpu.occupancy(wanted + gaps(wanted), 0, self.lds_bytes, self.workgroup_size);
        let Limits { sgprs, vgprs, agprs } = self.limits;
        let needs_agprs = live > vgprs.into();
        let agprs = if needs_agprs { accumulators.min(agprs.into()) } else { 0 };
        let ceiling =
            gpu.vgprs_for_occupancy(waves.min(self.max_waves)).min(u32::from(vgprs) + agprs);
        Demand {
            scalar: SGPR_TARGET.min(i32::from(sgprs) * 3 / 4),
            vector: ceiling as i32 - gaps(ceiling) as i32,
        }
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
        let free = footprint.target(gpu, 0, 0);
        // Half of what is free is kept for early loads, if the code can be ordered that way.
        let comfortable = Demand { vector: free.vector / 2, ..free };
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
        let (peak, accumulators) = (self.pressure.peak().vector, self.accumulators(function));
        let mut target = footprint.target(gpu, peak, accumulators);
        target.vector -= i32::from(function.whole_wave_vgprs);
        if accumulators > 0 {
            // Factors that are read on demand would each be waited for, which costs more than a spill.
            target.vector = target.vector.max(peak);
        }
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

    /// The dwords of all chains of matrix instructions that add to each other's results.
    fn accumulators(&self, function: &Function) -> u32 {
        let is_matrix =
            |inst: &&Inst| matches!(inst.kind, Kind::Machine(op, _) if op.is(Flags::MATRIX));
        let addends = function
            .insts
            .iter()
            .filter(is_matrix)
            .filter_map(|inst| function.list(inst.srcs)[2].part());
        let starts_chain = |addend: &Part| {
            let range = self.pressure.live_range(addend.vreg);
            !range.is_result
                || !is_matrix(&&function.insts[self.bundles.insts(range.start as usize).start])
        };
        addends.filter(starts_chain).map(|addend| u32::from(addend.width)).sum()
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
