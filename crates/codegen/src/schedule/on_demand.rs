//! Orders a region around its matrix products, with everything else as late as it can be.
//!
//! Front ends read all of a tile's factors from LDS, and then take one sum after another through all
//! its terms, so that every factor is live at once. Here a read waits for the first product that needs
//! it. If the products also go term by term through all the sums, few factors are live at a time.

use super::bundles::Class;
use super::walk::Region;
use crate::sort::SortCompactly;

/// The order of products that don't depend on each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Products {
    AsGiven,
    TermByTerm,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Products of one stage need no result of each other, except as their addend.
    stage: u32,
    /// How many products of its stage have added to its sum before.
    depth: u32,
    is_placed: bool,
}

#[derive(Default)]
pub(super) struct OnDemand {
    /// For each bundle of the region.
    nodes: Vec<Node>,
    /// In their new order.
    products: Vec<u32>,
    /// Reads of LDS that may not have been placed yet.
    reads: Vec<u32>,
    pending: Vec<usize>,
}

impl OnDemand {
    pub fn plan(&mut self, region: &Region, products: Products, plan: &mut Vec<u32>) {
        self.find_products(region);
        let start = region.range.start;
        if products == Products::TermByTerm {
            let node = |product: &u32| self.nodes[*product as usize - start];
            self.products
                .sort_compactly_by_key(|product| (node(product).stage, node(product).depth));
        }
        plan.clear();
        self.reads.clear();
        let mut next_product = 0;
        for bundle in region.range.clone() {
            match region.bundles.get(bundle).class {
                Class::Pure if region.is_product(bundle) => {
                    self.place(region, self.products[next_product] as usize, plan);
                    next_product += 1;
                }
                Class::Pure => {}
                Class::Load(Some(reach)) if reach.is_lds() => self.reads.push(bundle as u32),
                Class::Load(_) => self.place(region, bundle, plan),
                _ => {
                    for index in 0..self.reads.len() {
                        self.place(region, self.reads[index] as usize, plan);
                    }
                    self.reads.clear();
                    self.place(region, bundle, plan);
                }
            }
        }
        region.range.clone().for_each(|bundle| self.place(region, bundle, plan));
    }

    /// A stage also ends at whatever a load can't pass, since products take their loads along.
    fn find_products(&mut self, region: &Region) {
        self.nodes.clear();
        self.products.clear();
        let mut stage = 1;
        for bundle in region.range.clone() {
            let mut node = Node::default();
            for producer in region.producers(bundle) {
                let input = self.nodes[producer - region.range.start];
                if region.is_product(bundle) && input.stage == stage {
                    if region.is_product(producer) {
                        node.depth = input.depth + 1
                    } else {
                        stage += 1
                    }
                }
                node.stage = node.stage.max(input.stage);
            }
            match region.bundles.get(bundle).class {
                Class::Pure if region.is_product(bundle) => {
                    node.stage = stage;
                    self.products.push(bundle as u32);
                }
                Class::Pure | Class::Load(_) => {}
                _ => stage += 1,
            }
            self.nodes.push(node);
        }
    }

    /// Adds `bundle` to the plan, after whatever it still lacks.
    fn place(&mut self, region: &Region, bundle: usize, plan: &mut Vec<u32>) {
        let start = region.range.start;
        self.pending.push(bundle);
        while let Some(&last) = self.pending.last() {
            let missing = region.producers(last).filter(|&it| !self.nodes[it - start].is_placed);
            if let Some(producer) = missing.min() {
                self.pending.push(producer);
                continue;
            }
            self.pending.pop();
            if !std::mem::replace(&mut self.nodes[last - start].is_placed, true) {
                plan.push(last as u32);
            }
        }
    }
}
