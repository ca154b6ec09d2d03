//! Reorders arithmetic in regions that need too many registers.
//!
//! Unrolled code often arrives with all its loads first and its sums last. Memory operations keep
//! their order here. Two orders for the rest are tried, and the one that needs the fewest registers
//! wins, or else the old one:
//!
//! - as it was, but whatever frees as many registers as it takes runs as soon as it can;
//! - the same, and whatever depends on a vector load runs right after the last load that it needs.
//!
//! Around matrix products, two [orders on demand](super::on_demand) are tried too. Only they move reads of LDS.

use super::bundles::Bundles;
use super::on_demand::{OnDemand, Products};
use super::pressure::{Demand, Pressure};
use super::walk::{Event, Region, Walk};

#[derive(Clone, Copy)]
enum Plan {
    AsGiven,
    Eager,
    OnDemand(Products),
}

/// The last two are only for regions with matrix products.
const PLANS: [Plan; 4] = [
    Plan::Eager,
    Plan::AsGiven,
    Plan::OnDemand(Products::AsGiven),
    Plan::OnDemand(Products::TermByTerm),
];

/// A bundle's place in the eager order.
#[derive(Clone, Copy, Default)]
struct Batch {
    /// The memory operation that it runs with.
    leader: u32,
    follows_load: bool,
}

#[derive(Default)]
pub(super) struct PressureReducer {
    /// For each bundle of the region.
    batches: Vec<Batch>,
    /// The order in which bundles run unless they are pulled forward.
    plan: Vec<u32>,
    result: Vec<u32>,
    candidates: Vec<u32>,
    on_demand: OnDemand,
}

impl PressureReducer {
    /// Returns whether anything moved, and if so sets `order`.
    pub fn run(
        &mut self,
        bundles: &Bundles,
        pressure: &Pressure,
        comfortable: Demand,
        walk: &mut Walk,
        order: &mut Vec<u32>,
    ) -> bool {
        if pressure.peak().is_within(comfortable) {
            return false;
        }
        order.clear();
        order.extend(0..bundles.count() as u32);
        let excess = |peak: Demand| {
            let over = (peak - comfortable).max(Demand::default());
            over.vector + over.scalar
        };
        for range in bundles.regions().filter(|range| range.len() > 2) {
            let region = Region { bundles, pressure, range: range.clone() };
            let demands = &pressure.after[range.clone()];
            let mut best =
                excess(demands.iter().fold(Demand::default(), |peak, &after| peak.max(after)));
            // No order changes what is live at the end.
            let least = excess(demands[demands.len() - 1]);
            let has_products =
                best > least && range.clone().any(|bundle| region.is_product(bundle));
            for &plan in &PLANS[..if has_products { PLANS.len() } else { 2 }] {
                if best <= least {
                    break;
                }
                walk.start(&region);
                self.plan.clear();
                self.plan.extend(range.start as u32..range.end as u32);
                match plan {
                    Plan::AsGiven => {}
                    Plan::Eager => self.plan_eagerly(&region, walk),
                    Plan::OnDemand(products) => {
                        self.on_demand.plan(&region, products, &mut self.plan)
                    }
                }
                let cost = excess(self.simulate(&region, walk));
                if cost < best {
                    best = cost;
                    order[range.clone()].copy_from_slice(&self.result);
                }
            }
        }
        !order.is_sorted()
    }

    fn plan_eagerly(&mut self, region: &Region, walk: &Walk) {
        let start = region.range.start;
        self.batches.clear();
        for bundle in region.range.clone() {
            let batch = if region.is_pure(bundle) {
                let inputs =
                    region.producers(bundle).map(|producer| self.batches[producer - start]);
                inputs.fold(Batch::default(), |batch, input| Batch {
                    leader: batch.leader.max(input.leader),
                    follows_load: batch.follows_load || input.follows_load,
                })
            } else {
                let is_vector = |&register| region.pressure.live_range(register).size.vector > 0;
                let follows_load = region.bundles.writes(bundle).iter().any(is_vector);
                Batch { leader: bundle as u32, follows_load }
            };
            self.batches.push(batch);
        }
        // Addresses and constants wait for their first reader.
        for bundle in region.range.clone().rev() {
            if region.is_pure(bundle) && !self.batches[bundle - start].follows_load {
                let leaders =
                    walk.consumers(bundle).map(|reader| self.batches[reader - start].leader);
                self.batches[bundle - start].leader = leaders.min().unwrap_or(u32::MAX);
            }
        }
        self.plan.sort_by_key(|&bundle| self.batches[bundle as usize - start].leader);
    }

    /// Runs the plan into `result`, and returns the most registers that are live.
    fn simulate(&mut self, region: &Region, walk: &mut Walk) -> Demand {
        let (mut live, mut peak) =
            (Demand::default(), Demand { scalar: i32::MIN / 2, vector: i32::MIN / 2 });
        self.result.clear();
        for &planned in &self.plan {
            let mut first = Some(planned);
            while let Some(number) = first.take().or_else(|| self.candidates.pop()) {
                let bundle = number as usize;
                if !walk.is_ready(bundle) || (number != planned && !region.is_pure(bundle)) {
                    continue;
                }
                let change = walk.change(bundle);
                if number != planned && !change.is_within(Demand::default()) {
                    continue;
                }
                self.result.push(number);
                live += change;
                peak = peak.max(live);
                walk.issue(region, bundle, |other, event| {
                    if !matches!(event, Event::HasInput { is_ready: false }) {
                        self.candidates.push(other as u32);
                    }
                });
            }
        }
        peak - live + region.pressure.after[region.range.end - 1]
    }
}
