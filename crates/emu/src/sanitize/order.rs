//! Happens-before, as a graph.
//!
//! A wave's run is cut into segments wherever it releases or acquires. Barriers and atomics add
//! edges, always from a lower number to a higher. Vector clocks would cost each atomic as much as
//! there are waves, while the graph is searched only when two waves have touched the same byte.

use std::collections::BinaryHeap;

use amdgpu_object::{Site, SiteScope};
use rustc_hash::{FxHashMap, FxHashSet};

/// A segment, or a node that only joins two others. Node 0 is the start of the launch.
pub(super) type Node = u32;

const NO_WAVE: u32 = u32::MAX;

/// What is visible within the workgroup, and what beyond it.
#[derive(Clone, Copy, Default)]
struct Scoped {
    near: Node,
    far: Node,
}

#[derive(Default)]
struct Wave {
    now: Node,
    /// What its release fences have made ready for a relaxed atomic to publish.
    fenced: Scoped,
    /// What its relaxed atomics have seen, for an acquire fence to take.
    seen: Scoped,
    /// The nodes that are known to precede it, and those whose predecessors are yet to be added.
    known: FxHashSet<Node>,
    frontier: BinaryHeap<Node>,
}

#[derive(Default)]
pub(super) struct Order {
    predecessors: Vec<[Node; 2]>,
    /// For each node, its wave's number in the launch.
    owners: Vec<u32>,
    waves: Vec<Wave>,
    first_wave: u32,
    /// This workgroup's nodes start at the first. Those below the second are behind a barrier.
    pub workgroup_start: Node,
    last_barrier: Node,
    /// What has been released at each address.
    published: FxHashMap<u64, Scoped>,
}

impl Order {
    pub fn start_workgroup(&mut self, waves: usize) {
        self.first_wave += self.waves.len() as u32;
        self.workgroup_start = self.add([0, 0], NO_WAVE);
        self.last_barrier = self.workgroup_start;
        self.waves.clear();
        self.waves.resize_with(waves, Wave::default);
        (0..waves).for_each(|wave| self.advance(wave, 0));
    }

    pub fn now(&self, wave: usize) -> Node {
        self.waves[wave].now
    }

    /// The number in the launch of the wave that a segment belongs to.
    pub fn owner(&self, segment: Node) -> u32 {
        self.owners[segment as usize]
    }

    /// Whether the same wave, or a barrier, puts a segment before the present.
    #[inline]
    pub fn plainly_precedes(&self, segment: Node, wave: usize) -> bool {
        segment == 0
            || (self.workgroup_start..self.last_barrier).contains(&segment)
            || self.owner(segment) == self.first_wave + wave as u32
    }

    pub fn precedes(&mut self, segment: Node, wave: usize) -> bool {
        let Wave { now, known, frontier, .. } = &mut self.waves[wave];
        if known.insert(*now) {
            frontier.push(*now);
        }
        while let Some(&node) = frontier.peek().filter(|&&node| node > segment) {
            frontier.pop();
            let earlier = self.predecessors[node as usize];
            frontier.extend(earlier.into_iter().filter(|&node| known.insert(node)));
        }
        known.contains(&segment)
    }

    pub fn barrier(&mut self) {
        let (mut all, mut fenced, mut seen) = (0, 0, 0);
        for index in 0..self.waves.len() {
            let wave = &self.waves[index];
            let own = [wave.now, wave.fenced.far, wave.seen.far];
            [all, fenced, seen] =
                [self.join(all, own[0]), self.join(fenced, own[1]), self.join(seen, own[2])];
        }
        self.last_barrier = self.predecessors.len() as Node;
        for index in 0..self.waves.len() {
            self.advance(index, all);
            // Any wave may announce what all have flushed, and take what one has seen.
            (self.waves[index].fenced.far, self.waves[index].seen.far) = (fenced, seen);
        }
    }

    pub fn fence(&mut self, wave: usize, site: &Site) {
        let Some(scope @ (SiteScope::Workgroup | SiteScope::Device)) = site.scope else { return };
        if site.acquires {
            self.acquire(wave, self.waves[wave].seen, scope);
        }
        if site.releases {
            self.waves[wave].fenced = self.releasable(wave, scope);
            self.advance(wave, 0);
        }
    }

    /// The reading half of an atomic, which comes before the access itself is judged.
    pub fn observe(&mut self, wave: usize, site: &Site, address: u64) {
        let Some(scope @ (SiteScope::Workgroup | SiteScope::Device)) = site.scope else { return };
        let Some(published) = self.published.get(&address) else { return };
        let near = if published.near >= self.workgroup_start { published.near } else { 0 };
        let far = if scope == SiteScope::Device { published.far } else { 0 };
        if site.acquires {
            self.acquire(wave, Scoped { near, far }, scope);
        } else {
            let seen = self.waves[wave].seen;
            self.waves[wave].seen =
                Scoped { near: self.join(seen.near, near), far: self.join(seen.far, far) };
        }
    }

    /// The writing half of an atomic at these addresses.
    pub fn publish(&mut self, wave: usize, site: &Site, addresses: impl Iterator<Item = u64>) {
        let Some(scope @ (SiteScope::Workgroup | SiteScope::Device)) = site.scope else { return };
        let given =
            if site.releases { self.releasable(wave, scope) } else { self.waves[wave].fenced };
        let far = if scope == SiteScope::Device { given.far } else { 0 };
        for address in addresses.filter(|_| given.near != 0 || far != 0) {
            let old = self.published.get(&address).copied().unwrap_or_default();
            let near = if old.near >= self.workgroup_start { old.near } else { 0 };
            let new = Scoped { near: self.join(near, given.near), far: self.join(old.far, far) };
            self.published.insert(address, new);
        }
        if site.releases {
            self.advance(wave, 0);
        }
    }

    fn releasable(&self, wave: usize, scope: SiteScope) -> Scoped {
        let Wave { now, fenced, .. } = self.waves[wave];
        Scoped { near: now, far: if scope == SiteScope::Device { now } else { fenced.far } }
    }

    fn acquire(&mut self, wave: usize, from: Scoped, scope: SiteScope) {
        let taken = self.join(from.near, if scope == SiteScope::Device { from.far } else { 0 });
        if taken != 0 && self.predecessors[self.now(wave) as usize][1] != taken {
            self.advance(wave, taken);
        }
    }

    /// Starts a segment that follows the wave's last one, and `other`.
    fn advance(&mut self, wave: usize, other: Node) {
        self.waves[wave].now = self.add([self.now(wave), other], self.first_wave + wave as u32);
    }

    fn join(&mut self, first: Node, second: Node) -> Node {
        let (low, high) = (first.min(second), first.max(second));
        if low == 0 || low == high || self.predecessors[high as usize].contains(&low) {
            return high;
        }
        self.add([low, high], NO_WAVE)
    }

    fn add(&mut self, predecessors: [Node; 2], owner: u32) -> Node {
        self.predecessors.push(predecessors);
        self.owners.push(owner);
        self.predecessors.len() as Node - 1
    }
}
