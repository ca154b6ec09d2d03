//! Makes branches reach any distance.
//!
//! A branch reaches 128 KiB. Where that is too little, the code is cut into stretches, and an
//! island of `s_branch` instructions goes between each two. A far branch hops from island to
//! island. Unlike a computed jump this needs no register, and leaves SCC alone.

use rustc_hash::FxHashMap;

use crate::Error;

/// The bytes of code between two islands. The rest of a branch's reach is left for the islands,
/// and is enough for 12,000 targets each.
pub(super) const STRETCH: u32 = 32 * 1024;

const BRANCH_BYTES: u32 = 4;

/// A branch instruction and its target, as offsets in the code.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub at: u32,
    pub target: u32,
}

impl Branch {
    /// The instruction's immediate: dwords from the next instruction.
    pub fn distance(self) -> Option<i16> {
        let bytes = i64::from(self.target) - i64::from(self.at + BRANCH_BYTES);
        i16::try_from(bytes / 4).ok()
    }

    pub fn patch(self, code: &mut [u8]) -> Result<(), Error> {
        let distance = self.distance().ok_or_else(|| {
            Error::over_limit("branches to more than 12,000 targets cross one place in the code")
        })?;
        code[self.at as usize..][..2].copy_from_slice(&distance.to_le_bytes());
        Ok(())
    }
}

struct Island {
    /// The offset, in the code without islands, of the instruction that follows it.
    cut: u32,
    /// The final target of each of its branches.
    targets: Vec<u32>,
    /// The bytes of this island and all earlier ones.
    shift: u32,
}

/// Where the islands go, and what is on them. All offsets taken are those without islands.
pub(super) struct Islands {
    islands: Vec<Island>,
    /// The index in `targets`, by island and final target.
    slots: FxHashMap<(usize, u32), u32>,
}

impl Islands {
    /// `cuts` are the ascending offsets at which the code may be cut.
    pub fn plan(cuts: &[u32], branches: &[Branch]) -> Self {
        let islands = cuts.iter().map(|&cut| Island { cut, targets: Vec::new(), shift: 0 });
        let mut plan = Self { islands: islands.collect(), slots: FxHashMap::default() };
        for branch in branches {
            let mut hop = plan.first_hop(*branch);
            while let Some(index) = hop.filter(|&at| !plan.slots.contains_key(&(at, branch.target)))
            {
                let targets = &mut plan.islands[index].targets;
                plan.slots.insert((index, branch.target), targets.len() as u32);
                targets.push(branch.target);
                hop = plan.next_hop(index, branch.target);
            }
        }
        let mut shift = 0;
        for island in &mut plan.islands {
            if !island.targets.is_empty() {
                // One more branch takes the wave over the island.
                shift += (island.targets.len() as u32 + 1) * BRANCH_BYTES;
            }
            island.shift = shift;
        }
        plan
    }

    /// Where an instruction ends up.
    pub fn moved(&self, offset: u32) -> u32 {
        offset + self.stretch_of(offset).checked_sub(1).map_or(0, |last| self.islands[last].shift)
    }

    /// Returns the code with its islands, and every branch patched. `jump` is an `s_branch`.
    pub fn build(&self, code: &[u8], branches: &[Branch], jump: &[u8]) -> Result<Vec<u8>, Error> {
        let mut built = Vec::with_capacity(self.moved(code.len() as u32) as usize);
        let mut copied = 0;
        for (index, island) in self.islands.iter().enumerate() {
            if island.targets.is_empty() {
                continue;
            }
            built.extend_from_slice(&code[copied..island.cut as usize]);
            copied = island.cut as usize;
            let hops = island.targets.iter().map(|&to| self.stop(self.next_hop(index, to), to));
            for target in [self.moved(island.cut)].into_iter().chain(hops) {
                let at = built.len() as u32;
                built.extend_from_slice(jump);
                Branch { at, target }.patch(&mut built)?;
            }
        }
        built.extend_from_slice(&code[copied..]);
        for &branch in branches {
            let target = self.stop(self.first_hop(branch), branch.target);
            Branch { at: self.moved(branch.at), target }.patch(&mut built)?;
        }
        Ok(built)
    }

    /// Stretch `n` lies between islands `n - 1` and `n`.
    fn stretch_of(&self, offset: u32) -> usize {
        self.islands.partition_point(|island| island.cut <= offset)
    }

    fn first_hop(&self, branch: Branch) -> Option<usize> {
        let (from, to) = (self.stretch_of(branch.at), self.stretch_of(branch.target));
        (from.abs_diff(to) > 1).then(|| if from < to { from } else { from - 1 })
    }

    fn next_hop(&self, island: usize, target: u32) -> Option<usize> {
        match self.stretch_of(target) {
            stretch if stretch > island + 1 => Some(island + 1),
            stretch if stretch < island => Some(island - 1),
            _ => None,
        }
    }

    /// The new offset of the branch to `target` on the island `hop`, or else of `target` itself.
    fn stop(&self, hop: Option<usize>, target: u32) -> u32 {
        let Some(index) = hop else { return self.moved(target) };
        let island = &self.islands[index];
        let from_end = island.targets.len() as u32 - self.slots[&(index, target)];
        self.moved(island.cut) - from_end * BRANCH_BYTES
    }
}
